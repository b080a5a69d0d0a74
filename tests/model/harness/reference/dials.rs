//! What the game does to a pool in the middle of a fight.

use combat_tokens::{End, Error, Pool, Ticket};

use super::reach::Reach;
use super::row::{Claim, Place, RowId, slot_bit};
use super::rules::checks;
use super::state::{Model, ensure};
use super::time::Time;

impl Model {
    pub fn shut(&mut self, pool: Pool, span: Time) -> Result<(), Error> {
        if self.now + span > self.check_pool(pool)?.shut_until.max(self.now) {
            self.pool_mut(pool).shut_until = self.now + span;
            self.send_offers_back(pool, |_| true);
        }
        Ok(())
    }

    pub fn reopen(&mut self, pool: Pool) -> Result<(), Error> {
        self.check_pool(pool)?;
        self.pool_mut(pool).shut_until = 0;
        Ok(())
    }

    pub fn set_capacity(&mut self, pool: Pool, capacity: u16) -> Result<(), Error> {
        checks(&self.check_pool(pool)?.rules.capacity(capacity)).into_iter().collect::<Result<(), _>>()?;
        let state = self.pool_mut(pool);
        state.own.capacity = capacity;
        if std::mem::replace(&mut state.rules.capacity, capacity) != capacity {
            self.after_new_supply(pool, self.out(pool) > capacity.into());
        }
        Ok(())
    }

    pub fn set_blocked(&mut self, pool: Pool, slots: u32) -> Result<(), Error> {
        self.check_pool(pool)?;
        if std::mem::replace(&mut self.pool_mut(pool).blocked, slots) != slots {
            self.after_new_supply(pool, false);
        }
        Ok(())
    }

    pub fn set_bypass(&mut self, pool: Pool, bypassed: bool) -> Result<(), Error> {
        self.check_pool(pool)?;
        ensure(!bypassed || self.family(pool).len() == 1, Error::BypassedParent)?;
        if std::mem::replace(&mut self.pool_mut(pool).bypassed, bypassed) != bypassed {
            self.after_new_supply(pool, true);
        }
        Ok(())
    }

    fn after_new_supply(&mut self, pool: Pool, all: bool) {
        let state = self.pool(pool);
        let blocked = if state.has_slots() { state.blocked } else { 0 };
        self.send_offers_back(pool, |ticket| all || slot_bit(ticket) & blocked != 0);
        self.file_parked_again(pool);
    }

    pub fn send_offers_back(&mut self, top: Pool, test: impl Fn(Ticket) -> bool) {
        let chosen = |claim: &Claim| claim.offer().is_some_and(|offer| test(offer.ticket));
        for id in self.rows_where(|claim| chosen(claim) && self.is_under(claim.pool, top)) {
            self.send_offer_back(id, Reach::OfferBackForGame);
        }
    }

    /// Whether a wait or an offer is under the pool, or names a pool that is.
    pub fn asks_under(&self, claim: &Claim, top: Pool) -> bool {
        claim.terms.pools().any(|pool| self.is_under(pool, top))
    }

    pub fn file_parked_again(&mut self, top: Pool) {
        self.file_again(
            self.rows_where(|claim| matches!(claim.place, Place::Parked { .. }) && self.asks_under(claim, top)),
        );
    }

    pub fn file_again(&mut self, ids: Vec<RowId>) {
        ids.into_iter().for_each(|id| self.claim_mut(id).place = Place::Unfiled);
    }

    pub fn revoke_pool(&mut self, pool: Pool) -> Result<(), Error> {
        self.check_pool(pool)?;
        self.take_in_calls();
        self.send_offers_back(pool, |_| true);
        self.end_now(self.rows_where(|claim| claim.lease().is_some() && self.is_under(claim.pool, pool)), End::Revoked);
        Ok(())
    }

    pub fn revoke_excess(&mut self, pool: Pool) -> Result<(), Error> {
        let state = self.check_pool(pool)?;
        let (rules, blocked) = (state.rules, if state.ever_had_slots { !state.unblocked() } else { 0 });
        self.take_in_calls();
        let mut holders = self.rows_where(|claim| claim.lease().is_some_and(|lease| self.draws_on(lease.ticket, pool)));
        holders.sort_by_key(|&id| self.claim(id).lease().map(|lease| (lease.locked, self.priority(id), lease.started)));
        let is_blocked =
            |id: &RowId| self.claim(*id).lease().is_some_and(|lease| slot_bit(lease.ticket) & blocked != 0);
        let (on_blocked_slots, others): (Vec<_>, Vec<_>) = holders.into_iter().partition(is_blocked);
        self.end_now(on_blocked_slots, End::Revoked);
        for id in others {
            if self.usage(pool, &[]).0 > rules.capacity.into() {
                self.end_now(vec![id], End::Revoked);
            }
        }
        Ok(())
    }

    /// Ends claims and takes them in at once.
    pub fn end_now(&mut self, ids: Vec<RowId>, end: End) {
        ids.into_iter().for_each(|id| self.end(id, end, None));
        self.take_in_rows();
    }
}
