//! The latest transitions, for whoever debugs a fight.
//!
//! A large tick overwrites most of them at once, so one is written with rows alone. The generations are put by only when
//! an agent or a pool is about to be removed.

use core::ops::Range;
use core::time::Duration;

use crate::api::handle::{Agent, Pool};
use crate::api::status::End;
use crate::api::time::Instant;
use crate::pools::Pools;
use crate::rows::Rows;
use crate::rows::report::Generations;
use crate::store::extent::One;
use crate::store::storage::{Storage, StorageMut};
use crate::store::table::{Table, tables};

const LENGTH: usize = 128;

#[derive(Clone, Copy, Default)]
struct Entry {
    at: Instant,
    row: u32,
    pool: u16,
    change: Change,
}

impl Entry {
    fn generations_now<S: Storage>(self, rows: &Rows<S>, pools: &Pools<S>) -> Generations {
        let (agent, pool) = (rows.agent_in(self.row as usize), pools.handle(self.pool.into()));
        Generations { agent: agent.generation(), pool: pool.generation() }
    }
}

#[derive(Default)]
struct Counts {
    /// How many transitions there have ever been.
    all: u64,
    /// How many of them have had their generations put by.
    kept: u64,
}

/// In quarters, since `Default` stops at 32.
type Ring<T> = [[T; LENGTH / 4]; 4];

tables! {
    struct History {
        counts: Table<S, Counts, One>,
        entries: Table<S, Ring<Entry>, One>,
        generations: Table<S, Ring<Generations>, One>,
    }
}

impl<S: Storage> History<S> {
    fn latest(&self) -> Range<u64> {
        self.counts.all.saturating_sub(LENGTH as u64)..self.counts.all
    }

    pub fn iter(&self, rows: &Rows<S>, pools: &Pools<S>) -> impl DoubleEndedIterator<Item = Transition> + Clone {
        self.latest().map(|nth| {
            let entry = self.entries.as_flattened()[nth as usize % LENGTH];
            let generations = if nth < self.counts.kept {
                self.generations.as_flattened()[nth as usize % LENGTH]
            } else {
                entry.generations_now(rows, pools)
            };
            let (agent, pool) = generations.names(rows, entry.row as usize, entry.pool.into());
            Transition { at: entry.at, agent, pool, change: entry.change }
        })
    }
}

impl<S: StorageMut> History<S> {
    #[inline(always)]
    pub fn record(&mut self, at: Instant, row: usize, pool: usize, change: Change) {
        let nth = self.counts.all;
        self.entries.as_flattened_mut()[nth as usize % LENGTH] =
            Entry { at, row: row as u32, pool: pool as u16, change };
        self.counts.all = nth.wrapping_add(1);
    }

    /// Call it before an agent or a pool is removed.
    pub fn keep_generations(&mut self, rows: &Rows<S>, pools: &Pools<S>) {
        for nth in self.latest().start.max(self.counts.kept)..self.counts.all {
            let at = nth as usize % LENGTH;
            self.generations.as_flattened_mut()[at] = self.entries.as_flattened()[at].generations_now(rows, pools);
        }
        self.counts.kept = self.counts.all;
    }
}

/// What happened to a claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Change {
    /// It joined the line, moved to another pool's, or went back to its place from an offer.
    #[default]
    Joined,
    /// Its turn began: it took an offer, or was granted on the spot.
    Granted,
    /// It was locked.
    Locked,
    /// It was unlocked.
    Unlocked,
    /// It ended.
    Ended(End),
    /// This many tickets were granted on the spot and ended between two ticks. The pool is the last that was asked.
    BriefTurns(u16),
    /// The tick made it an offer.
    Offered,
}

/// One entry of the [history](crate::ArbiterIn::history).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transition {
    pub(crate) at: Instant,
    /// Whose claim it was.
    pub agent: Agent,
    /// The pool that it asked.
    pub pool: Pool,
    /// What happened.
    pub change: Change,
}

impl Transition {
    /// The game time at which it happened.
    pub fn at(&self) -> Duration {
        Duration::from_nanos(self.at)
    }
}
