//! An offer's life: made, then taken, sent back or left to lapse.

use combat_tokens::{Event, Setting, Ticket};

use super::super::call::Terms;
use super::fit::{Attempt, Fit, Occasion};
use super::reach::Reach;
use super::row::{Claim, Offer, Place, Refund, RowId};
use super::state::Model;
use super::time::{MILLISECOND, Time, time};

/// Patience is in whole milliseconds, up to 65,535.
pub fn as_patience(time: Time) -> Time {
    (time / MILLISECOND).min(65_535) * MILLISECOND
}

impl Model {
    pub fn make_offer(&mut self, id: RowId, fit: Fit, crowded_out: bool) -> Event {
        let ticket = self.next_ticket(id, fit);
        let (number, long_passed) =
            (self.next_number(ticket.pool), self.claim(id).standing.passes >= self.pool(ticket.pool).bound());
        let offer = Offer { ticket, made: self.now, number, lasts: None, crowded_out, long_passed, accepted: false };
        self.count_misses(id, fit);
        self.note_wait(id);
        self.reach_if(fit.pool != self.claim(id).terms.pool(), Reach::OfferFromAnotherPool);
        let claim = self.claim_mut(id);
        (claim.pool, claim.place) = (fit.pool, Place::Offered(offer));
        self.note_peaks(ticket);
        if fit.jumps {
            self.count_jump(ticket);
        }
        self.take_in_row(id);
        Event::Granted { agent: ticket.agent, pool: ticket.pool }
    }

    /// A call that would take the row's offer, if it has one.
    pub fn answer_offer(&mut self, id: RowId) -> Option<Ticket> {
        if self.is_group(self.rows[&id].offer()?.ticket.pool) {
            self.accept_offer(id);
            return None;
        }
        Some(self.take_offer(id))
    }

    pub fn take_offer(&mut self, id: RowId) -> Ticket {
        let offer = self.rows[&id].offer().expect("the row has an offer");
        self.take_offer_as(id, offer, offer.ticket)
    }

    fn take_offer_as(&mut self, id: RowId, offer: Offer, ticket: Ticket) -> Ticket {
        self.reach(Reach::OfferTaken);
        self.start_turn(id, ticket, offer.crowded_out && ticket.choice > 0);
        let cooldowns = self.claim(id).cooldowns().to_vec();
        self.start_cooldowns(id, &cooldowns);
        let stood = self.now - offer.made;
        let row = self.row(id);
        row.taken = Some(offer);
        if row.record.patience > 0 {
            row.record.patience = as_patience((row.record.patience * 3 / 4).max(2 * stood));
        }
        ticket
    }

    /// Whether an offer may be taken on other terms at all.
    pub fn may_change_terms(&self, offered: &Claim, terms: &Terms) -> bool {
        !self.is_group(offered.pool) && (terms.urgent || !offered.terms.urgent)
    }

    /// Takes the offer for a choice that fits within it, or sends it back.
    pub fn answer_offer_on_new_terms(&mut self, id: RowId, terms: &Terms) -> Option<Ticket> {
        let claim = self.claim(id);
        let offer = claim.offer().expect("the row has an offer");
        let within = self.fit_within(Attempt::new(id, terms, Occasion::Line), offer.ticket, claim.cooldowns());
        let (within, home) = (within.filter(|_| self.may_change_terms(claim, terms)), self.meeting(terms));
        let claim = self.claim_mut(id);
        (claim.terms, claim.home) = (terms.clone(), home);
        let Some(fit) = within else {
            self.send_offer_back(id, Reach::OfferBackForNewTerms);
            self.mark_line(offer.ticket.pool);
            return None;
        };
        self.reach(Reach::OfferTakenOnNewTerms);
        let ticket = self.shrink(id, offer.ticket, fit);
        Some(self.take_offer_as(id, offer, ticket))
    }

    /// The ticket for a choice that fits within it. The units that it does not need go back.
    pub fn shrink(&mut self, id: RowId, ticket: Ticket, fit: Fit) -> Ticket {
        let surplus = Ticket { cost: ticket.cost - fit.cost, slot: None, ..ticket };
        self.give_back(id, Refund { ticket: surplus, end: None, named_gap: None });
        Ticket { cost: fit.cost, choice: fit.choice as u8, ..ticket }
    }

    /// The row waits in its old place, and nothing is reported.
    pub fn send_offer_back(&mut self, id: RowId, why: Reach) {
        let ticket = self.rows[&id].offer().expect("the row has an offer").ticket;
        let claim = self.claim_mut(id);
        (claim.pool, claim.place) = (claim.home, Place::Unfiled);
        self.give_back(id, Refund { ticket, end: None, named_gap: None });
        self.reach(why);
    }

    /// The same, taken in at once and counted as a pass.
    pub fn pass_offer_by(&mut self, id: RowId, why: Reach) {
        let misses = !self.shared(self.claim(id).cooldowns()).is_empty();
        self.send_offer_back(id, why);
        let standing = &mut self.claim_mut(id).standing;
        standing.passes = standing.passes.saturating_add(1);
        standing.misses = standing.misses.saturating_add(misses.into());
        self.take_in_row(id);
    }

    /// "How long an offer lasts".
    pub fn time_new_offers(&mut self) {
        for id in self.rows_where(|claim| claim.offer().is_some_and(|offer| offer.lasts.is_none())) {
            let &Claim { pool, standing, came_back, .. } = self.claim(id);
            let tree = &self.pool(self.root(pool)).tree;
            let has_pickup = self.path(pool).into_iter().any(|pool| self.pool(pool).own.is_set(Setting::Pickup));
            let may_be_asleep = Some(standing.arrival) <= tree.last_lapse && !came_back && !has_pickup;
            let (pickup, patience) = (time(self.pool(pool).rules.pickup), self.rows[&id].record.patience);
            let lasts = if may_be_asleep { (500 * MILLISECOND) >> tree.lapses } else { pickup.max(patience) };
            self.reach_if(may_be_asleep, Reach::OfferShortened);
            self.reach_if(lasts > pickup, Reach::OfferLengthened);
            if let Place::Offered(offer) = &mut self.claim_mut(id).place {
                offer.lasts = Some(lasts);
            }
        }
    }

    /// Counts an `Unclaimed` offer.
    pub fn count_lapse(&mut self, id: RowId, claim: &Claim) {
        let now = self.now;
        let tree = self.tree_mut(claim.pool);
        tree.lapses = if Some(claim.standing.arrival) <= tree.last_lapse { (tree.lapses + 1).min(32) } else { 1 };
        tree.last_lapse = Some(now);
        self.path(claim.pool).into_iter().for_each(|pool| self.pool_mut(pool).counts.lapsed += 1);
        let record = &mut self.row(id).record;
        record.lapsed = record.lapsed.saturating_add(1);
        self.reach(Reach::OfferLapsed);
    }
}
