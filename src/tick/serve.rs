//! Granting from the lines.
//!
//! Each tree is served in line order, leaving out waiters below a closed pool. A waiter is granted, robs someone, is
//! parked, or is set aside at the pool that blocks it. That pool closes for the rest of the tick once it has set aside
//! more than its look-ahead allows, or once one of them has been passed too often. So a waiter is passed a bounded
//! number of times, and nobody starves.
//!
//! Only woken trees and linked children are looked at. That must never show: the result is that of looking at every
//! waiter at every tick. Wherever a second look could end differently, the pool is stirred for the next tick.

use super::steal::STEALS_IN_A_TICK;
use crate::claims::fit::{Block, Want, no_credit};
use crate::state::claim::{Claim, PLAIN, State};
use crate::state::heap::{Heap, Key};
use crate::state::list::Link;
use crate::state::log::Notice;
use crate::state::pool::{GAP, LINE, SHUT, Traits};
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::rules::Grant;
use crate::types::status::Refusal;
use crate::types::terms::{GIVE_UP_AFTER, HOLD_FOR, Plain, ReadTerms};
use crate::types::time::Span;

/// The two lists in `Detail::aside`.
const TOO_LARGE: usize = 0;
const NO_SLOT: usize = 1;

impl<S: StorageMut> ArbiterIn<S> {
    #[inline(always)]
    pub(super) fn serve(&mut self) {
        let first_event = self.header.events;
        // Trees meet only at cooldowns. Waiters that name one are taken in line order across all trees, or the first
        // tree would win every shared cooldown.
        let (mut contenders, mut thieves) = (Heap::default(), false);
        self.drain(Self::woken, |arbiter, roots| {
            arbiter.prefetch_fronts(roots);
            for root in roots.iter() {
                if !arbiter.serve_bare(root) {
                    thieves |= arbiter.pools[root].is(Traits::THIEVES);
                    arbiter.pools[root].steals_left = STEALS_IN_A_TICK;
                    arbiter.serve_tree(root, false, &mut contenders);
                }
            }
        });
        while let Some(root) = contenders.pop(&mut self.details) {
            self.serve_tree(root, true, &mut contenders);
        }
        if thieves {
            self.end_what_the_robbed_supported(first_event);
        }
    }

    /// Serves a tree until it is done, or until it must join `contenders` and wait for its turn.
    #[inline(never)]
    fn serve_tree(&mut self, root: usize, mut has_turn: bool, contenders: &mut Heap) {
        while let Some(key) = self.front(root) {
            let row = key.id as usize;
            let claim = self.hot[row].claim();
            if !has_turn && self.terms_of(row, claim).names_cooldown() {
                return contenders.push(&mut self.details, root, key);
            }
            let (pool, terms) = (claim.pool(), &self.terms[row]);
            let chosen = if claim.has(PLAIN) {
                self.choose(Want { row, pool, terms: Plain(claim.cost()) }, no_credit, false)
            } else {
                self.choose(Want { row, pool, terms }, no_credit, false)
            };
            match chosen {
                Ok(share) => self.grant(root, row, share),
                Err(block) => self.pass_over(root, row, block),
            }
            has_turn = false;
        }
        if self.pools[root].is(Traits::TIDY_UP) {
            self.tidy_up(root, false);
        }
        let root = &self.pools[root];
        if root.grant == Grant::SpotOrQueue {
            root.word.update::<ALONE>(|word| if root.lined == 0 { word & !LINE } else { word | LINE });
        }
    }

    /// The first waiter that has no closed pool on its path.
    #[inline(always)]
    fn front(&mut self, root: usize) -> Option<Key> {
        let thieves = self.pools[root].is(Traits::THIEVES);
        if self.is_closed(root, thieves) {
            return None;
        }
        loop {
            let key = self.first_key(root)?;
            if !self.pools[root].is(Traits::HAS_CHILDREN) {
                return Some(key);
            }
            let path = self.path(self.books[key.id as usize].claim.pool());
            let closed = path.filter(|&id| self.is_closed(id, thieves)).last();
            let Some((closed, parent)) = closed.and_then(|id| Some((id, self.pools[id].parent()?))) else {
                return Some(key);
            };
            self.set_branch(parent, closed, None);
            self.rekey(parent);
        }
    }

    #[inline(always)]
    fn is_closed(&self, id: usize, thieves: bool) -> bool {
        let pool = &self.pools[id];
        let supply = pool.supply();
        if pool.is(Traits::BYPASSED) {
            return supply.has(SHUT);
        }
        let full = supply.out() >= pool.capacity || pool.is(Traits::SLOTS) && pool.open_slots & !supply.taken() == 0;
        full && (!thieves || pool.capacity == 0) || supply.has(GAP | SHUT) || pool.is(Traits::RESERVED)
    }

    #[inline]
    pub(super) fn grant(&mut self, root: usize, row: usize, share: Claim) {
        let (old, pool, now) = (self.hot[row].claim(), share.pool(), self.header.now);
        let terms = self.terms_of(row, old);
        let (choice, hold_for) = (terms.choice(share.choice()), terms.limit(HOLD_FOR));
        // With a clamped cost in the word, the cost that the agent will go on asking for has to be stored.
        let plain = old.has(PLAIN) && share.cost() == choice.cost;
        if plain != old.has(PLAIN) || terms.limit(GIVE_UP_AFTER).is_some() {
            // The time to give up counts from `since`, which is about to move to the grant.
            let mut kept = terms.copied();
            let left = terms.limit(GIVE_UP_AFTER).map(|limit| Span::between(now, limit.after(self.books[row].since)));
            kept.set(GIVE_UP_AFTER, left.unwrap_or_default().0);
            self.terms[row].set(&kept);
        }
        self.step_out(row, pool);
        self.pools[root].lined -= 1;
        self.end_wait(row);
        let claim = old.granted(share, State::Granted).with(PLAIN, plain);
        let _always_fits = self.draw::<ALONE>(share, None);
        self.hot[row].word.set(claim.0);
        self.commit::<ALONE>(row, claim, choice);
        self.enroll(row, root, claim);
        let lease_ends = hold_for.unwrap_or(self.pools[pool].least_lease()).after(now);
        self.row_timers().set(row, lease_ends);
        self.announce(Notice { agent: self.agent_in(row), what: Notice::what(self.handle(pool), None) });
        if self.pools[root].is(Traits::TIDY_UP) {
            self.count_passes(pool);
        }
    }

    #[inline(always)]
    fn step_out(&mut self, row: usize, pool: usize) {
        self.pools[pool].line.remove(&mut self.books, row);
        self.rekey(pool);
    }

    /// Deals with a waiter that does not fit.
    #[inline(never)]
    fn pass_over(&mut self, root: usize, row: usize, block: Block) {
        let claim = self.hot[row].claim();
        if block.is_resting() {
            self.step_out(row, claim.pool());
            self.pools[root].lined -= 1;
            self.keep_cooldowns(row, block.until);
            self.park(row, block.until);
            return self.arm(row);
        }
        if self.pools[root].is(Traits::THIEVES) && self.steal(root, row, block.at) {
            return;
        }
        if self.terms_of(row, claim).names_cooldown() {
            // Cooldowns start and end without waking this pool.
            self.stirred().insert::<ALONE>(block.at);
        }
        self.step_out(row, claim.pool());
        self.set_aside(root, row, block);
    }

    fn set_aside(&mut self, root: usize, row: usize, Block { at, why, .. }: Block) {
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
    fn count_passes(&mut self, pool: usize) {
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
