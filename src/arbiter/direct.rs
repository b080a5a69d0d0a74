//! The director's dials: what a game turns in the middle of a fight.

use core::time::Duration;

use bitflags::Flags;

use super::ArbiterIn;
use crate::api::error::Error;
use crate::api::handle::{Pool, Slots};
use crate::api::time::Span;
use crate::pools::Traits;
use crate::store::storage::StorageMut;
use crate::tick::{reshape, retune};

impl<S: StorageMut> ArbiterIn<S> {
    /// The difficulty dial. Lowering it evicts nobody; [`revoke_excess`](Self::revoke_excess) does that.
    pub fn set_capacity(&mut self, pool: Pool, capacity: u16) -> Result<(), Error> {
        let (id, fight) = (self.fight.pools.id_of(pool)?, &mut self.fight);
        if fight.pools[id].capacity != capacity {
            let rules = fight.pools.rules(id).capacity(capacity);
            rules.check(fight.sizes().lanes)?;
            fight.pools.set_rules(id, &rules);
            if fight.pools[id].supply().out() > capacity {
                retune::take_back_offers(fight, id, |_| true);
            }
            retune::reconsider(fight, id);
        }
        Ok(())
    }

    /// Grants none of these slots, as where terrain covers a position, and all the others. It evicts nobody.
    pub fn set_blocked(&mut self, pool: Pool, slots: impl Flags<Bits: Into<u32>>) -> Result<(), Error> {
        let (id, blocked, fight) = (self.fight.pools.id_of(pool)?, Slots::of(slots).bits(), &mut self.fight);
        if fight.pools.blocked(id) != blocked {
            fight.pools.set_blocked(id, blocked);
            retune::take_back_offers(fight, id, |offer| fight.pools.overlap(Some(offer), id).taken() & blocked != 0);
            retune::reconsider(fight, id);
        }
        Ok(())
    }

    /// While a pool is bypassed, its new tickets draw only on the pools above it: for a lone or a split squad.
    ///
    /// Tickets that are already out stay as they were granted. A pool with children cannot be bypassed.
    pub fn set_bypass(&mut self, pool: Pool, bypassed: bool) -> Result<(), Error> {
        let (id, fight) = (self.fight.pools.id_of(pool)?, &mut self.fight);
        if bypassed && (fight.pools[id].is(Traits::HAS_CHILDREN) || fight.pools.first_crossing(id).is_some()) {
            return Err(Error::BypassedParent);
        }
        if fight.pools[id].is(Traits::BYPASSED) != bypassed {
            fight.pools.set_bypassed(id, bypassed);
            retune::take_back_offers(fight, id, |_| true);
            retune::reconsider(fight, id);
        }
        Ok(())
    }

    /// Lets no attack begin in a pool for `time`, as for grace after a hit. `Duration::MAX` lasts until it is reopened.
    ///
    /// Tickets and places in line are kept, and offers go back. If the pool is already shut for longer, that stands.
    pub fn shut(&mut self, pool: Pool, time: Duration) -> Result<(), Error> {
        self.fight.pools.id_of(pool).map(|id| retune::shut(&mut self.fight, id, Span::new(time)))
    }

    /// Ends a [`shut`](Self::shut) now. A running gap is not cut short.
    pub fn reopen(&mut self, pool: Pool) -> Result<(), Error> {
        let id = self.fight.pools.id_of(pool)?;
        self.fight.pools.set_shut(id, 0, 0);
        Ok(())
    }

    /// Ends every ticket from a pool and those below it, locked or not. The next tick reports them.
    ///
    /// Waiters keep their places, and so do those with offers. They are granted as usual, unless the pool is also
    /// [`shut`](Self::shut).
    pub fn revoke_pool(&mut self, pool: Pool) -> Result<(), Error> {
        self.fight.pools.id_of(pool).map(|id| retune::revoke_all(&mut self.fight, id))
    }

    /// Ends every wait and offer in a pool and those below it, as for a cutscene. The next tick reports them as revoked.
    ///
    /// Tickets stand. A waiter that asks again soon has its old place, so [`shut`](Self::shut) the pool to keep it quiet.
    pub fn clear_line(&mut self, pool: Pool) -> Result<(), Error> {
        self.fight.pools.id_of(pool).map(|id| reshape::clear_line(&mut self.fight, id))
    }

    /// Ends the tickets that hold blocked slots, then others until the pool is within its capacity.
    ///
    /// The unlocked go first, then the lowest priority, then the longest held. The next tick reports them.
    pub fn revoke_excess(&mut self, pool: Pool) -> Result<(), Error> {
        self.fight.pools.id_of(pool).map(|id| retune::revoke_excess(&mut self.fight, id))
    }

    /// Seeds the draws from ranges, spreads and shuffles. The default is 0.
    pub fn set_seed(&mut self, seed: u64) {
        retune::set_seed(&mut self.fight, seed);
    }
}
