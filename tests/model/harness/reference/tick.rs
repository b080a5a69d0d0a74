//! "The tick": its steps in order, and what falls due in step 3.

use combat_tokens::{End, Event, Grant};

use super::holds::Holds;
use super::reach::Reach;
use super::row::{Claim, Place};
use super::state::Model;
use super::time::{DAY, MILLISECOND, NEVER, SECOND, Time, frame, time};

impl Model {
    pub fn tick(&mut self, dt: Time) -> Vec<Event> {
        for pool in self.abandoned_pools() {
            self.shut(pool, dt.min(30 * DAY) + MILLISECOND).expect("the pool is live");
        }
        self.take_in_calls();
        self.row_ids().into_iter().for_each(|id| self.expire_hunger(id));
        self.turns_as_of_tick = self.turns_of_removed;
        self.just_removed.clear();
        let earlier = self.now;
        self.advance(frame(dt.min(30 * DAY)));
        self.expire();
        let (mut events, mut holds) = (self.take_reports(), Holds::default());
        self.settle_groups(&mut events);
        let followed_up = self.serve_follow_ups(earlier, &mut holds, &mut events);
        self.serve_urgent(&followed_up, &holds, &mut events);
        self.serve_lines(holds, &mut events);
        self.serve_thieves(&followed_up, &mut events);
        self.remove_abandoned_pools();
        self.take_in_rows();
        self.mark_lines();
        self.events.clone_from(&events);
        events
    }

    fn advance(&mut self, dt: Time) {
        for at in 0..self.pools.len() {
            if self.usage(self.pools[at].handle, &[]).0 == 0 {
                self.pools[at].counts.idle += dt;
            }
        }
        self.now += dt;
    }

    fn expire(&mut self) {
        let now = self.now;
        // Twice, since a loss may unlock a ticket in an earlier lane whose ordinary lease is over.
        for id in self.row_ids().repeat(2) {
            let Some(claim) = &self.rows[&id].claim else { continue };
            let (due, end) = self.deadline(claim);
            if due <= now {
                self.end(id, end, None);
                self.take_in_row(id);
            } else if matches!(claim.place, Place::Parked { until, .. } if until <= now) {
                self.file(id);
            }
        }
        self.take_in_rows();
        self.rows.values_mut().for_each(|row| _ = row.barred_until.take_if(|until| *until <= now));
        for pool in &mut self.pools {
            while pool.refilling > 0 && pool.next_refill <= now {
                pool.refilling -= 1;
                pool.next_refill += time(pool.rules.refill);
            }
        }
        self.send_back_offers_in_gaps();
        self.count_misses_without_offers();
    }

    /// When the claim ends if nothing else happens, and as what.
    fn deadline(&self, claim: &Claim) -> (Time, End) {
        let rules = self.pool(claim.pool).rules;
        if let Some(lease) = claim.lease() {
            let ordinary = claim.terms.lease.map_or(time(rules.lease), time);
            let locked = rules.locked_lease.map_or(ordinary.max(30 * SECOND), time);
            return (lease.renewed + if lease.locked { locked } else { ordinary }, End::Expired);
        }
        let give_up = claim.joined + claim.terms.give_up_after.map_or(NEVER, time);
        match claim
            .offer()
            .filter(|offer| !offer.accepted)
            .map(|offer| offer.made + offer.lasts.expect("step 1 worked it out"))
        {
            Some(lapse) if lapse < give_up => (lapse, End::Unclaimed),
            _ => (give_up, End::GaveUp),
        }
    }

    fn send_back_offers_in_gaps(&mut self) {
        let mut pools: Vec<_> =
            self.pools.iter().filter(|pool| pool.gap_until > self.now).map(|pool| pool.handle).collect();
        pools.sort_by_key(|pool| pool.index());
        for pool in pools {
            let draws_on_it = |claim: &Claim| claim.offer().is_some_and(|offer| self.draws_on(offer.ticket, pool));
            let offered = self.rows_where(|claim| draws_on_it(claim) && !claim.terms.urgent).into_iter();
            let (needed, others): (Vec<_>, Vec<_>) = offered
                .partition(|&id| self.usage(pool, &self.with_partners(id)).0 < self.pool(pool).rules.minimum.into());
            self.reach_if(!needed.is_empty(), Reach::OfferOutlastedGap);
            others.into_iter().for_each(|id| self.pass_offer_by(id, Reach::OfferBackForGap));
        }
    }

    fn take_reports(&mut self) -> Vec<Event> {
        self.rows.values_mut().filter_map(|row| row.report.take()).collect()
    }

    fn mark_lines(&mut self) {
        for at in 0..self.pools.len() {
            let (root, grant) = (self.pools[at].handle, self.pools[at].rules.grant);
            let wants_room = |claim: &Claim| claim.place == Place::InLine || claim.follow_up.is_some();
            let line = self.rows_where(|claim| wants_room(claim) && self.root(claim.pool) == root);
            self.pools[at].tree.has_line = grant == Grant::SpotOrQueue && !line.is_empty();
        }
    }
}
