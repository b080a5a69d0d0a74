//! Keeping the lines of a tree in one order.
//!
//! Each pool has a heap of its own waiters, and a heap of its children, each under the key of its first waiter. A
//! child in which nothing can be granted is unlinked from that heap until something in it changes, so a tick never
//! looks at it.

use crate::state::claim::{Claim, PLAIN};
use crate::state::heap::Key;
use crate::state::pool::Traits;
use crate::state::storage::{Storage, StorageMut};
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::rules::Order;
use crate::types::terms::ReadTerms;
use crate::types::time::{Instant, NEVER};

impl<S: Storage> ArbiterIn<S> {
    /// The place in `pool`'s line of a row that joined at `since`.
    #[inline(always)]
    pub(crate) fn key_for(&self, row: usize, pool: usize, since: Instant, priority: i32) -> Key {
        let fair = self.books[row].fair_key(row, since);
        let time = fair.time.wrapping_add_signed(-i64::from(priority) * 1_000_000);
        match self.pools[pool].order {
            Order::Fair => Key { time, ..fair },
            Order::FirstCome => Key { time, serial: 0, ..fair },
            Order::StrictPriority => Key { tier: i32::MAX.abs_diff(priority), ..fair },
        }
    }

    /// The key of the first waiter in a pool and its linked children.
    #[inline(always)]
    pub(crate) fn first_key(&self, id: usize) -> Option<Key> {
        let own = self.pools[id].line.first().map(|row| self.books[row].node.key);
        if !self.pools[id].is(Traits::HAS_CHILDREN) {
            return own;
        }
        own.into_iter().chain(self.details[id].branches.first().map(|child| self.details[child].node.key)).min()
    }
}

impl<S: StorageMut> ArbiterIn<S> {
    /// Puts a booked waiter in line, or parks it if it cannot act yet.
    #[inline(always)]
    pub(super) fn file(&mut self, row: usize, claim: Claim) {
        let (mut priority, mut wakes_at) = (0, 0);
        if self.books[row].delayed {
            wakes_at = self.notes[row].reissue_at.get();
        }
        if !claim.has(PLAIN) {
            let terms = &self.terms[row];
            priority = terms.priority();
            wakes_at = if terms.allowed().next().is_some() { wakes_at } else { NEVER };
        }
        if wakes_at > self.header.now {
            self.park(row, wakes_at);
        } else {
            self.line_up(row, self.key_for(row, claim.pool(), self.books[row].since, priority));
        }
    }

    #[inline(always)]
    pub(crate) fn line_up(&mut self, row: usize, key: Key) {
        let pool = self.books[row].claim.pool();
        self.pools[pool].line.push(&mut self.books, row, key);
        let root = self.wake(pool);
        self.pools[root].lined += 1;
    }

    pub(crate) fn park(&mut self, row: usize, until: Instant) {
        self.books[row].parked = true;
        self.books[row].node.key.time = until;
        let pool = self.books[row].claim.pool();
        self.details[pool].parked.push(&mut self.books, row);
    }

    /// Undoes `file`.
    #[inline(always)]
    pub(super) fn unfile(&mut self, row: usize) {
        let pool = self.books[row].claim.pool();
        if core::mem::take(&mut self.books[row].parked) {
            self.details[pool].parked.remove(&mut self.books, row);
        } else {
            self.pools[pool].line.remove(&mut self.books, row);
            let root = self.wake(pool);
            self.pools[root].lined -= 1;
        }
    }

    /// Takes a waiter out of the line while its tree is being served.
    #[inline(always)]
    pub(super) fn step_out(&mut self, row: usize, pool: usize) {
        self.pools[pool].line.remove(&mut self.books, row);
        self.rekey(pool);
    }

    /// Has the next serving look at a pool's line. Returns its root.
    #[inline(always)]
    pub(crate) fn wake(&mut self, pool: usize) -> usize {
        let root = if self.pools[pool].parent().is_some() { self.link_up(pool, None) } else { pool };
        self.woken().insert::<ALONE>(root);
        root
    }

    /// Links each pool from `pool` up, short of `stop` or the root, and returns where it stopped.
    #[inline(never)]
    pub(super) fn link_up(&mut self, mut pool: usize, stop: Option<usize>) -> usize {
        while let Some(parent) = self.pools[pool].parent().filter(|_| Some(pool) != stop) {
            self.set_branch(parent, pool, self.first_key(pool));
            pool = parent;
        }
        pool
    }

    /// After a change to a pool's line, corrects the keys above it without linking anything new.
    #[inline(always)]
    pub(super) fn rekey(&mut self, mut pool: usize) {
        while let Some(parent) = self.pools[pool].parent().filter(|_| self.pools[pool].is(Traits::LINKED)) {
            self.set_branch(parent, pool, self.first_key(pool));
            pool = parent;
        }
    }

    /// Links `child` under `key`, or unlinks it.
    #[inline(never)]
    pub(super) fn set_branch(&mut self, parent: usize, child: usize, key: Option<Key>) {
        let linked = self.pools[child].is(Traits::LINKED).then(|| self.details[child].node.key);
        if linked == key {
            return;
        }
        let mut branches = self.details[parent].branches;
        if linked.is_some() {
            branches.remove(&mut self.details, child);
        }
        if let Some(key) = key {
            branches.push(&mut self.details, child, key);
        }
        self.details[parent].branches = branches;
        self.pools[child].traits.set(Traits::LINKED, key.is_some());
    }
}
