//! Finding the first of a line some of whose waiters keep changing their priorities.
//!
//! Sorting such a waiter has the tick hear of its next rescore, so only one that is about to be served is sorted.

use super::Lines;
use super::entries::Place;
use crate::rows::Rows;
use crate::rows::watch::Bounds;
use crate::shape::{VARIED, unless_left_out};
use crate::store::heap::{Key, Keyed};
use crate::store::storage::{Storage, StorageMut};

/// After this many passes over a line in one tick, all of it is sorted, so that many grants are not quadratic.
const PASSES: u8 = 3;

/// What has been done with a line's loose waiters in one round.
#[derive(Default)]
pub(super) struct Look {
    round: u32,
    passes: u8,
    /// No loose waiter is ahead of the first sorted one.
    is_settled: bool,
}

impl<S: Storage> Lines<S> {
    #[inline(always)]
    pub(super) fn has_loose(&self, id: usize) -> bool {
        unless_left_out::<S, _>(VARIED, false, || self.queues[id].loose.first().is_some())
    }

    #[inline(always)]
    fn may_have_loose_first(&self, id: usize) -> bool {
        self.has_loose(id) && !(self.looks[id].is_settled && self.looks[id].round == self.header.round)
    }
}

impl<S: StorageMut> Lines<S> {
    /// Makes a sorted waiter loose if its priority has changed. Returns whether it did.
    #[inline(always)]
    pub fn loosen(&mut self, id: usize, row: usize, priority: i32) -> bool {
        let (filing, old) = (self.entries.filings[row], self.entries[row].weight);
        let changed = filing.place() == Place::Sorted && old != priority;
        if changed {
            self.dequeue(id, row);
            // With the old weight, so that the next pass sees the change too.
            self.enqueue(id, row, Some(old), filing.is_strict(), filing.is_on_cooldown());
        }
        changed
    }

    #[inline(always)]
    pub(super) fn look_again(&mut self, id: usize) {
        self.looks[id].is_settled = false;
    }

    /// The first row of a queue. It is sorted by the time that this returns.
    #[inline(always)]
    pub fn first(&mut self, rows: &Rows<S>, id: usize) -> Option<usize> {
        if self.may_have_loose_first(id) {
            if let Some(first) = self.pass_over_loose(rows, id) {
                self.sort(rows, id, first.id as usize);
            }
            self.looks[id].is_settled = true;
        }
        self.queues[id].sorted.first()
    }

    /// The key of that row, which may stay loose.
    #[inline(always)]
    pub(super) fn first_key(&mut self, rows: &Rows<S>, id: usize) -> Option<Key> {
        let loose = if self.may_have_loose_first(id) { self.pass_over_loose(rows, id) } else { None };
        Key::first_of(self.queues[id].sorted.first().map(|row| self.entries.key(row)), loose)
    }

    /// Sorts each loose row whose priority has stood still since the last tick's pass, and returns the first of the rest.
    #[inline(never)]
    fn pass_over_loose(&mut self, rows: &Rows<S>, id: usize) -> Option<Key> {
        let (round, look) = (self.header.round, &mut self.looks[id]);
        let passes = if look.round == round { look.passes } else { 0 };
        *look = Look { round, passes: passes.saturating_add(1), is_settled: false };
        let sorts = passes == 0 || passes >= PASSES;
        let (mut next, mut first) = (self.queues[id].loose.first(), None::<Key>);
        while let Some(row) = next {
            next = self.entries[row].node.links.next.get();
            let priority = rows.priority(row);
            if core::mem::replace(&mut self.entries[row].weight, priority) == priority && sorts {
                self.sort(rows, id, row);
            } else if first.is_none_or(|first| self.entries.key(row).is_before(first)) {
                first = Some(self.entries.key(row));
            }
        }
        first
    }

    #[inline(never)]
    pub(super) fn sort(&mut self, rows: &Rows<S>, id: usize, row: usize) {
        let queue = &mut self.queues[id];
        queue.loose.remove(&mut self.entries, row);
        self.entries.filings[row] = self.entries.filings[row].moved_to(Place::Sorted);
        queue.sorted.push(&mut self.entries, row);
        rows.set_bounds(row, Bounds::just(self.entries[row].weight));
    }
}
