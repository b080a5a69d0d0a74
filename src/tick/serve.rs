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
use crate::claims::block::Block;
use crate::claims::fit::{Want, no_credit};
use crate::state::claim::PLAIN;
use crate::state::heap::{Heap, Key};
use crate::state::pool::{GAP, LINE, SHUT, Traits};
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::rules::Grant;
use crate::types::terms::{Plain, ReadTerms};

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
}
