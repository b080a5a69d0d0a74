//! The director's dials: what a game turns in the middle of a fight.

use core::time::Duration;

use bitflags::Flags;

use crate::state::heap::Heap;
use crate::state::pool::{SHUT, Traits};
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::error::Error;
use crate::types::handle::{Pool, Slots};
use crate::types::status::End;
use crate::types::time::Span;

impl<S: StorageMut> ArbiterIn<S> {
    /// The difficulty dial. Lowering it evicts nobody; [`revoke_excess`](Self::revoke_excess) does that.
    pub fn set_capacity(&mut self, pool: Pool, capacity: u16) -> Result<(), Error> {
        let id = self.id_of(pool)?;
        if self.pools[id].capacity != capacity {
            self.details[id].rules.capacity(capacity).check(self.sizes().lanes)?;
            (self.pools[id].capacity, self.details[id].rules.capacity) = (capacity, capacity);
            self.reconsider(id);
        }
        Ok(())
    }

    /// Grants none of these slots, as where terrain covers a position, and all the others. It evicts nobody.
    pub fn set_blocked(&mut self, pool: Pool, slots: impl Flags<Bits: Into<u32>>) -> Result<(), Error> {
        let (id, blocked) = (self.id_of(pool)?, Slots::of(slots).bits());
        if self.details[id].blocked != blocked {
            self.details[id].blocked = blocked;
            self.pools[id].open_slots = self.details[id].rules.slots.bits() & !blocked;
            self.reconsider(id);
        }
        Ok(())
    }

    /// While a pool is bypassed, its new tickets draw only on the pools above it: for a lone or a split squad.
    ///
    /// Tickets that are already out stay as they were granted. A pool with children cannot be bypassed.
    pub fn set_bypass(&mut self, pool: Pool, bypassed: bool) -> Result<(), Error> {
        let id = self.id_of(pool)?;
        if bypassed && self.pools[id].is(Traits::HAS_CHILDREN) {
            return Err(Error::BypassedParent);
        }
        if self.pools[id].is(Traits::BYPASSED) != bypassed {
            self.pools[id].traits.toggle(Traits::BYPASSED);
            self.reconsider(id);
        }
        Ok(())
    }

    /// Grants nothing from a pool for `time`, as for grace after a hit. `Duration::MAX` lasts until it is reopened.
    ///
    /// Tickets and places in line are kept. If the pool is already shut for longer, that stands.
    pub fn shut(&mut self, pool: Pool, time: Duration) -> Result<(), Error> {
        let (id, until) = (self.id_of(pool)?, Span::new(time).after(self.header.now));
        if until > self.header.now.max(self.details[id].shut_until) {
            self.details[id].shut_until = until;
            self.pools[id].word.insert::<ALONE>(SHUT);
            self.stirred().insert::<ALONE>(id);
        }
        Ok(())
    }

    /// Ends a [`shut`](Self::shut) now. A running gap is not cut short.
    pub fn reopen(&mut self, pool: Pool) -> Result<(), Error> {
        let id = self.id_of(pool)?;
        self.details[id].shut_until = 0;
        self.pools[id].word.update::<ALONE>(|word| word & !SHUT);
        self.stirred().insert::<ALONE>(id);
        Ok(())
    }

    /// Ends every ticket from a pool and those below it, locked or not. The next tick reports them.
    ///
    /// Waiters keep their places and are granted as usual, unless the pool is also [`shut`](Self::shut).
    pub fn revoke_pool(&mut self, pool: Pool) -> Result<(), Error> {
        let top = self.id_of(pool)?;
        self.take_in();
        self.for_subtree(top, |arbiter, id| arbiter.end_tickets(id, End::Revoked));
        Ok(())
    }

    /// Ends the tickets that hold blocked slots, then others until the pool is within its capacity.
    ///
    /// The unlocked go first, then the lowest priority, then the longest held. The next tick reports them.
    pub fn revoke_excess(&mut self, pool: Pool) -> Result<(), Error> {
        let top = self.id_of(pool)?;
        self.take_in();
        let mut by_loss = Heap::default();
        self.for_subtree(top, |arbiter, id| {
            while let Some(row) = arbiter.pools[id].holders.pop(&mut arbiter.books) {
                let mut key = arbiter.victim_key(row);
                key.tier += if arbiter.holds_closed_slot(row, top) { 0 } else { 2 };
                by_loss.push(&mut arbiter.books, row, key);
            }
        });
        while let Some(row) = by_loss.pop(&mut self.books) {
            let claim = self.books[row].claim;
            self.pools[claim.pool()].holders.push(&mut self.books, row);
            let over = self.in_use(top) > self.pools[top].capacity && self.overlap(Some(claim), top).out() != 0;
            if over || self.holds_closed_slot(row, top) {
                self.seize(row, End::Revoked);
            }
        }
        Ok(())
    }

    fn holds_closed_slot(&self, row: usize, pool: usize) -> bool {
        self.overlap(Some(self.books[row].claim), pool).taken() & !self.pools[pool].open_slots != 0
    }

    /// Seeds the draws from ranges of gaps and cooldowns. The default is 0.
    pub fn set_seed(&mut self, seed: u64) {
        self.header.seed = seed;
    }
}
