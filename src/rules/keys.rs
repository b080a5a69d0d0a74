//! Agents that the arbiter hands out, each with a key of the game's.
//!
//! A key is stored at its agent's index. So while an event names a removed agent, or will, its index stays taken.

use crate::api::handle::Agent;
use crate::log::Log;
use crate::rows::Rows;
use crate::store::extent::{AgentWords, One, PerAgent};
use crate::store::marks::{Cursor, Marks, group_shift, ones};
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::store::table::{Table, tables};

/// How many groups the indices are split into, so that a search can pass over those that are full.
const GROUPS: usize = 64 * 64;

#[derive(Default)]
struct State {
    /// Generations count down from the top, far from an engine's own, so that a stale id of either kind matches nothing.
    last_generation: u32,
    /// Whether `named` has taken in the last tick's events. That waits for a removal, so that ticks do not pay for it.
    events_noted: bool,
    /// A bit for each group that a search found full, until an index in it is freed. In halves, as `Default` stops at 32.
    full: [[u64; 32]; 2],
}

tables! {
    struct Keys {
        state: Table<S, State, One>,
        /// Valid only for the indices in `keyed`.
        keys: Table<S, u64, PerAgent>,
        keyed: Marks<S, AgentWords>,
        /// The keyed indices that an event names, or will. Those of removed agents are all here.
        named: Marks<S, AgentWords>,
    }
}

/// Whether the next tick will report a loss of the index's latest agent.
fn has_report(rows: &Rows<impl Storage>, index: usize) -> bool {
    let generation = rows.agent_in(index).generation();
    let is_its = |row| rows.kept_generations(row).is_none_or(|kept| kept.agent == generation);
    rows.of_index(index).any(|row| rows.report(row).is_some() && is_its(row))
}

impl<S: Storage> Keys<S> {
    #[inline]
    pub fn has_index(&self, index: usize) -> bool {
        self.keyed.contains(index)
    }

    #[inline]
    pub fn of(&self, rows: &Rows<S>, agent: Agent) -> Option<u64> {
        let index = agent.index() as usize;
        (self.has_index(index) && rows.agent_in(index) == agent).then(|| self.keys[index])
    }

    /// Each key and its index, in order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, u64)> {
        self.keyed.iter().map(|index| (index, self.keys[index]))
    }

    /// The lowest index from `from` on that may keep a removed agent's key.
    pub fn next_named(&self, from: usize) -> Option<usize> {
        self.named.next(from)
    }

    pub fn last_generation(&self) -> u32 {
        self.state.last_generation
    }

    /// A group is `1 << shift` words of 64 indices.
    fn shift(&self) -> u32 {
        group_shift(self.keys.all().len().div_ceil(64), GROUPS)
    }

    fn free_in(&self, rows: &Rows<S>, group: usize) -> Option<usize> {
        let words = group << self.shift()..(group + 1) << self.shift();
        let mut unkeyed = words.flat_map(|word| ones(!self.keyed.word(word)).map(move |bit| word * 64 + bit));
        unkeyed.find(|&index| index >= rows.agent_count() || !rows.is_live(index))
    }
}

impl<S: StorageMut> Keys<S> {
    /// Stores a key at the lowest free index, and names the agent that is to have that index.
    pub fn hand_out(&mut self, rows: &Rows<S>, key: u64) -> Option<Agent> {
        let index = self.lowest_free(rows).filter(|&index| index < rows.agent_count())?;
        self.put(index, key);
        self.state.last_generation = self.state.last_generation.wrapping_sub(1);
        Some(Agent::new(index as u32, self.state.last_generation))
    }

    fn lowest_free(&mut self, rows: &Rows<S>) -> Option<usize> {
        loop {
            let (at, full) = self.state.full.as_flattened().iter().enumerate().find(|(_, full)| **full != u64::MAX)?;
            let group = at * 64 + full.trailing_ones() as usize;
            match self.free_in(rows, group) {
                None => *self.full_word(group) |= 1 << (group % 64),
                found => return found,
            }
        }
    }

    fn full_word(&mut self, group: usize) -> &mut u64 {
        &mut self.state.full[group / 64 / 32 % 2][group / 64 % 32]
    }

    pub fn put(&mut self, index: usize, key: u64) {
        self.keys[index] = key;
        self.keyed.insert::<ALONE>(index);
    }

    fn free(&mut self, index: usize) {
        let group = (index / 64) >> self.shift();
        *self.full_word(group) &= !(1 << (group % 64));
        self.keyed.remove(index);
    }

    /// For an index whose agent, of either kind, has just been removed.
    pub fn vacate(&mut self, rows: &Rows<S>, log: &Log<S>, index: usize) {
        if self.has_index(index) {
            self.note_events(rows, log);
            if has_report(rows, index) || self.named.contains(index) {
                return self.named.insert::<ALONE>(index);
            }
        }
        self.free(index);
    }

    fn note_events(&mut self, rows: &Rows<S>, log: &Log<S>) {
        if !core::mem::replace(&mut self.state.events_noted, true) {
            let agents = (0..log.event_count()).map(|at| log.names(at).0);
            let keyed = agents.filter(|&agent| self.of(rows, agent).is_some());
            keyed.for_each(|agent| self.named.insert::<ALONE>(agent.index() as usize));
        }
    }

    /// The last tick's events are about to go, and with them the keys that were kept only for their sake.
    #[inline(always)]
    pub fn start_frame(&mut self, rows: &Rows<S>) {
        if self.state.events_noted || !self.named.is_empty() {
            self.forget_events(rows);
        }
    }

    #[inline(never)]
    fn forget_events(&mut self, rows: &Rows<S>) {
        self.state.events_noted = false;
        let mut cursor = Cursor::default();
        while let Some(index) = cursor.next(&self.named) {
            if rows.is_live(index) {
                self.named.remove(index);
            } else if !has_report(rows, index) {
                self.named.remove(index);
                self.free(index);
            }
        }
    }

    /// For a restore, once the agents are in. `generation` is a removed agent's.
    pub fn load(&mut self, rows: &mut Rows<S>, index: usize, generation: u32, key: u64) {
        self.put(index, key);
        if !rows.is_live(index) {
            rows.load_generation(index, generation);
            self.named.insert::<ALONE>(index);
        }
    }

    pub fn load_generation(&mut self, last: u32) {
        self.state.last_generation = last;
    }
}
