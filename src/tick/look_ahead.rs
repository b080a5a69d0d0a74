//! Setting aside the waiters that do not fit, and holding room for one that has been passed too often.

use crate::claims::block::Block;
use crate::state::list::Link;
use crate::state::pool::Traits;
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::status::Refusal;

/// The two lists in `Detail::aside`.
const TOO_LARGE: usize = 0;
const NO_SLOT: usize = 1;

impl<S: StorageMut> ArbiterIn<S> {
    pub(super) fn set_aside(&mut self, root: usize, row: usize, Block { at, why, .. }: Block) {
        if !self.pools[at].is(Traits::SKIPPING) && at != root {
            self.details[at].next_skipping = core::mem::replace(&mut self.details[root].next_skipping, Link::to(at));
        }
        self.pools[root].traits.insert(Traits::TIDY_UP);
        let detail = &mut self.details[at];
        detail.aside[if why == Refusal::Full { TOO_LARGE } else { NO_SLOT }].push(&mut self.books, row);
        detail.skipped += 1;
        let limits = detail.rules.look_ahead;
        let reserved = detail.skipped > limits.waiters.into() || self.books[row].passed >= limits.passes;
        self.pools[at].traits.insert(if reserved { Traits::SKIPPING | Traits::RESERVED } else { Traits::SKIPPING });
    }

    /// After a grant from `pool`: it has passed everyone who is waiting for room on its path.
    #[inline(never)]
    pub(super) fn count_passes(&mut self, pool: usize) {
        let mut next = Some(pool);
        while let Some(id) = next {
            if self.pools[id].is(Traits::SKIPPING) {
                // With less room below, those set aside may now be blocked elsewhere, and let others in.
                self.stirred().insert::<ALONE>(id);
                let mut waiter = self.details[id].aside[TOO_LARGE].first();
                while let Some(row) = waiter {
                    let book = &mut self.books[row];
                    (book.passed, waiter) = (book.passed.saturating_add(1), book.node.links.next.get());
                    if book.passed >= self.details[id].rules.look_ahead.passes {
                        self.pools[id].traits.insert(Traits::RESERVED);
                    }
                }
            }
            next = self.pools[id].parent();
        }
    }

    /// Puts everyone who was set aside back in line. The pool that blocked them stays unlinked, unless `look_again`.
    #[inline(never)]
    pub(super) fn tidy_up(&mut self, root: usize, look_again: bool) {
        let mut next = Some(root);
        while let Some(id) = next {
            let detail = &mut self.details[id];
            (next, detail.skipped) = (core::mem::take(&mut detail.next_skipping).get(), 0);
            for mut list in core::mem::take(&mut detail.aside) {
                while let Some(row) = list.pop(&mut self.books) {
                    let (pool, key) = (self.books[row].claim.pool(), self.books[row].node.key);
                    self.pools[pool].line.push(&mut self.books, row, key);
                    let stopped = self.link_up(pool, Some(id).filter(|_| !look_again));
                    self.rekey(stopped);
                }
            }
            self.pools[id].traits.remove(Traits::SKIPPING | Traits::RESERVED | Traits::TIDY_UP);
        }
    }
}
