//! Step 1 of the tick: the pools hear of the calls, and waiters are filed.

use combat_tokens::{End, Order};

use super::offers::as_patience;
use super::reach::Reach;
use super::row::{Claim, Place, RowId, Seniority};
use super::state::Model;
use super::time::NEVER;

impl Model {
    pub fn take_in_calls(&mut self) {
        self.take_in_rows();
        self.time_new_offers();
    }

    pub fn take_in_rows(&mut self) {
        self.row_ids().into_iter().for_each(|id| self.take_in_row(id));
    }

    pub fn take_in_row(&mut self, id: RowId) {
        self.take_in_turns(id);
        self.take_in_hunger(id);
        std::mem::take(&mut self.row(id).owed).into_iter().for_each(|refund| self.refund(refund));
        self.start_held_cooldowns(id);
        if self.row(id).lost_ticket.take().is_some() {
            self.unlock_supporters(id);
        }
        if self.rows[&id].claim.is_some() {
            self.take_in_claim(id);
        }
        let row = self.row(id);
        (row.seen, row.ended, row.record.last_attack_seen) = (row.claim.clone(), false, row.record.last_attack);
    }

    fn take_in_turns(&mut self, id: RowId) {
        if let Some(offer) = self.row(id).taken.take() {
            self.pace_after_grant(offer.ticket);
            self.row(id).record.last_turn = offer.number;
        }
        let row = self.row(id);
        if let (true, Some(pool)) = (std::mem::take(&mut row.won_on_the_spot), row.last_pool) {
            self.row(id).record.last_turn = self.next_number(pool);
        }
    }

    fn take_in_claim(&mut self, id: RowId) {
        let seen = self.rows[&id].seen.as_ref();
        let old_place = seen.and_then(|seen| seen.follow_up.as_ref()?.place);
        let &Claim { pool, ref terms, .. } = self.claim(id);
        let has_stayed = seen.is_some_and(|seen| seen.pool == pool || seen.offer().is_some() && terms.names(seen.pool));
        self.follow_ups_taken_in += 1;
        let last_place = self.follow_ups_taken_in;
        let seniority = self.row(id).record.seniority.take();
        let claim = self.claim_mut(id);
        if let Some(follow_up) = &mut claim.follow_up {
            follow_up.place = old_place.filter(|_| !claim.is_new).or(Some(last_place));
        }
        if !has_stayed && claim.waits() {
            (claim.standing.passes, claim.standing.misses) = (0, 0);
        }
        let is_new_wait = std::mem::take(&mut claim.is_new) && claim.waits();
        if is_new_wait && !seniority.is_some_and(|seniority| self.restore_seniority(id, seniority)) {
            self.shuffle(id);
        }
        if self.claim(id).place == Place::Unfiled {
            self.file(id);
        }
    }

    /// Returns whether the row keeps it.
    fn restore_seniority(&mut self, id: RowId, Seniority { standing, loss }: Seniority) -> bool {
        let (memory, absence) = (self.pool(self.claim(id).pool).memory(), self.now - loss.at);
        let (remembered, lapsed) = (absence <= memory, loss.end == End::Unclaimed);
        if remembered && lapsed {
            let patience = &mut self.row(id).record.patience;
            *patience = as_patience((2 * absence).min(memory)).max(*patience);
        }
        if !remembered || self.claim(id).terms.give_up_after.is_some() {
            self.reach(Reach::SeniorityLost);
            return false;
        }
        self.reach(Reach::SeniorityKept);
        let claim = self.claim_mut(id);
        (claim.standing, claim.came_back) = (standing, lapsed);
        true
    }

    pub fn file(&mut self, id: RowId) {
        let (Claim { pool, terms, .. }, reissue_at) = (self.claim(id), self.rows[&id].record.reissue_at);
        let place = match () {
            () if terms.choices.iter().all(|choice| choice.cost > terms.max_cost) => {
                Place::Parked { until: NEVER, on: None }
            }
            () if reissue_at > self.now => Place::Parked { until: reissue_at, on: None },
            () => Place::InLine,
        };
        if self.pool(*pool).rules.order == Order::FirstCome {
            self.row(id).record.last_turn = 0;
        }
        self.claim_mut(id).place = place;
    }
}
