//! A loss that the next tick must report. The row is barred until then, and its claim word still has the pool's row.
//!
//! The agent or the pool may be removed meanwhile, but not before the loss is taken in. So that is when their generations
//! are put by, in the row's time, which no call writes while the row is barred.

use super::Rows;
use super::record::Ending;
use crate::api::handle::{Agent, Pool};
use crate::store::storage::{Storage, StorageMut};

/// Beside the ending: the generations have been put by.
const KEPT: u8 = 1 << 7;

/// Of the agent and the pool that a report or a transition names.
#[derive(Clone, Copy, Default)]
pub(crate) struct Generations {
    pub agent: u32,
    pub pool: u32,
}

impl Generations {
    pub fn names(self, rows: &Rows<impl Storage>, row: usize, pool: usize) -> (Agent, Pool) {
        (Agent::new(rows.index_of(row) as u32, self.agent), Pool::new(pool, self.pool, rows.lane_of(row)))
    }
}

impl<S: Storage> Rows<S> {
    #[inline(always)]
    pub fn report(&self, row: usize) -> Option<Ending> {
        Some(self.records[row].report.get()).filter(|&bits| bits != 0).map(|bits| Ending::from_bits(bits & !KEPT))
    }

    pub fn set_report(&self, row: usize, loss: Ending) {
        let report = &self.records[row].report;
        report.set(report.get() & KEPT | loss.to_bits());
    }

    /// With `None`, they are still those of the row's agent and its claim's pool.
    #[inline(always)]
    pub fn kept_generations(&self, row: usize) -> Option<Generations> {
        let unpack = |word: u64| Generations { agent: word as u32, pool: (word >> 32) as u32 };
        (self.records[row].report.get() & KEPT != 0).then(|| unpack(self.time(row)))
    }
}

impl<S: StorageMut> Rows<S> {
    /// For a row that has a report.
    pub fn keep_generations(&mut self, row: usize, Generations { agent, pool }: Generations) {
        self.set_time(row, u64::from(pool) << 32 | u64::from(agent));
        self.records[row].report.set(self.records[row].report.get() | KEPT);
    }

    pub fn clear_report(&mut self, row: usize) {
        self.set_time(row, 0);
        self.records[row].report.set(0);
    }
}
