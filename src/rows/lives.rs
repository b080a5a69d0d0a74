//! Which indices have agents, and what one agent leaves to the next at its index.

use core::ops::Range;

use super::Rows;
use super::claim::{BARRED, Claim, State};
use crate::api::handle::Agent;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// A respawn may have its predecessor's id, so its ticket serials must start past any that one had.
#[derive(Clone, Copy, Default)]
pub(crate) struct Serials {
    /// The turns that all removed agents had, wrapping.
    pub retired: u16,
    /// The same as of the last tick, so that the order of spawns and deaths within a frame does not show.
    pub first: u16,
}

impl<S: Storage> Rows<S> {
    #[inline(always)]
    pub fn is_live(&self, index: usize) -> bool {
        !self.claim(index).is(State::Vacant)
    }

    /// The lowest index from `from` on that has an agent, or had one since the last tick.
    pub fn next_used(&self, from: usize) -> Option<usize> {
        self.used.next(from)
    }

    pub fn used(&self) -> impl Iterator<Item = usize> + Clone {
        self.used.iter()
    }

    /// The first run of indices from `from` on that these rows or `other` use.
    pub fn next_run(&self, other: &Rows<impl Storage>, from: usize) -> Option<Range<usize>> {
        let start = self.used.next(from).into_iter().chain(other.used.next(from)).min()?;
        let either = |at: usize| self.used.word(at) | other.used.word(at);
        let mut end = start + (either(start / 64) >> (start % 64)).trailing_ones() as usize;
        while end.is_multiple_of(64) && either(end / 64) & 1 != 0 {
            end += either(end / 64).trailing_ones() as usize;
        }
        // Each word of the set is copied whole, so a run takes in the rest of its last word.
        let rest = if end.is_multiple_of(64) { 0 } else { either(end / 64) >> (end % 64) };
        Some(start..end + (u64::BITS - rest.leading_zeros()) as usize)
    }

    /// The serial that each of an index's rows had before its first turn.
    pub fn first_serial(&self, index: usize) -> u16 {
        self.known(index).serial().wrapping_sub(self.records[index].turns.get() as u16)
    }

    pub fn serials(&self) -> Serials {
        *self.serials
    }
}

impl<S: StorageMut> Rows<S> {
    /// Gives a vacant index to `agent`.
    pub fn occupy(&mut self, agent: Agent) {
        let index = agent.index() as usize;
        if !self.used.contains(index) {
            self.set_first_serial(index, self.serials.first);
        }
        self.of_index(index).for_each(|row| self.set_claim(row, self.claim(row).in_state(State::Idle)));
        self.generations[index] = agent.generation();
        self.used.insert::<ALONE>(index);
    }

    /// Empties an index that has no claim. Only a serial, and any loss that is yet to be reported, last until the tick.
    pub fn vacate(&mut self, index: usize) {
        let turns = self.of_index(index).fold(0u16, |sum, row| sum.wrapping_add(self.records[row].turns.get() as u16));
        let next_serial = self.first_serial(index).wrapping_add(turns);
        self.serials.retired = self.serials.retired.wrapping_add(turns);
        for row in self.of_index(index) {
            let (old, report) = (self.claim(row), self.records[row].report.get());
            (self.hot[row], self.priorities[row], self.memos[row], self.reissues_at[row], self.records[row]) =
                Default::default();
            self.set_claim(row, old.idle(None).in_state(State::Vacant).with(BARRED, report != 0));
            self.records[row].report.set(report);
            self.timers.set(row, 0);
        }
        self.set_first_serial(index, next_serial);
    }

    /// The tick's last look at a vacant row.
    pub fn retire(&mut self, row: usize) {
        self.set_claim(row, Claim::default());
        self.records[row].known = Claim::default();
        self.used.remove(self.index_of(row));
    }

    #[inline(always)]
    pub fn start_frame(&mut self) {
        self.serials.first = self.serials.retired;
    }

    /// For a restore.
    pub fn load_index(&mut self, index: usize, generation: u32) {
        self.load_generation(index, generation);
        self.used.insert::<ALONE>(index);
    }

    pub fn load_generation(&mut self, index: usize, generation: u32) {
        self.generations[index] = generation;
    }

    /// For an index whose rows have had no turn.
    pub fn set_first_serial(&mut self, index: usize, serial: u16) {
        for row in self.of_index(index) {
            let claim = self.claim(row).with_serial(serial);
            self.set_claim(row, claim);
            self.records[row].known = claim.serial_alone();
        }
    }

    pub fn load_serials(&mut self, serials: Serials) {
        *self.serials = serials;
    }
}
