//! "Shared cooldowns": how waiters take turns at one.

use super::super::call::Terms;
use super::fit::{Attempt, Fit, Miss, Occasion};
use super::holds::Holds;
use super::lines::Round;
use super::reach::Reach;
use super::row::{Claim, Lack, Place, RowId};
use super::state::Model;
use super::time::NEVER;

impl Model {
    /// Deals with a waiter that has a cooling choice and no blocked one.
    pub fn serve_cooling(&mut self, id: RowId, misses: &[Miss], round: &mut Round) {
        let cooling =
            |miss: &Miss| if let Miss::Cooling { on, wanted, .. } = *miss { Some((on, wanted)) } else { None };
        let cooling: Vec<_> = misses.iter().filter_map(cooling).collect();
        let (Claim { pool, terms, standing, .. }, (first, wanted)) = (self.claim(id).clone(), cooling[0]);
        if standing.misses >= self.pool(pool).bound() {
            self.reach(Reach::OverdueForCooldown);
            let attempt = Attempt { holds: &round.holds, ..Attempt::new(id, &terms, Occasion::Line) };
            match self.check_pools(attempt, wanted) {
                Err(block) => _ = self.set_aside(id, block, false, round),
                Ok(fit) if self.leaves_a_cooldown(id, &terms, fit) => {}
                Ok(fit) => {
                    self.hold(&self.counted_path(fit.pool), fit, &mut round.holds);
                    let shared = self.shared(&terms.choices[fit.choice].cooldowns);
                    round.holds.cooldowns.extend(shared.into_iter().filter(|&name| name != first));
                }
            }
        } else if cooling.iter().all(|&(on, _)| on == first) {
            let rests =
                misses.iter().filter_map(|miss| if let Miss::Rests { until, .. } = *miss { Some(until) } else { None });
            let claim = self.claim_mut(id);
            claim.standing.passes = 0;
            claim.place = Place::Parked { until: rests.min().unwrap_or(NEVER), on: Some(first) };
            self.reach(Reach::ParkedOnCooldown);
        }
    }

    pub fn wake_if_cooldown_is_free(&mut self, id: RowId, holds: &Holds) {
        if let Some(name) = self.claim(id).parked_on().filter(|&name| self.cools_until(name, holds).is_none()) {
            self.claim_mut(id).place = Place::InLine;
            self.cooldown_mut(name).next.get_or_insert(id);
        }
    }

    /// Whoever is next for a cooldown that is running has missed: it was started with no offer.
    pub fn count_misses_without_offers(&mut self) {
        let running: Vec<_> = self.cooldowns.keys().copied().filter(|&name| self.runs_until(name).is_some()).collect();
        for name in running {
            let Some(next) = self.cooldown_mut(name).next.take() else { continue };
            if let Some(claim) = self.row(next).claim.as_mut().filter(|claim| claim.waits()) {
                claim.standing.misses = claim.standing.misses.saturating_add(1);
            }
        }
    }

    /// Whether a waiter leaves one of the choice's shared cooldowns to a row that has no line to wait in.
    pub fn leaves_a_cooldown(&self, id: RowId, terms: &Terms, fit: Fit) -> bool {
        let arrival = self.rows[&id].claim.as_ref().map_or(self.now, |claim| claim.standing.arrival);
        let arrival = arrival.max(self.rows[&id].record.last_turn);
        self.shared(&terms.choices[fit.choice].cooldowns).into_iter().any(|name| {
            let mut hungers = self.rows.values().filter_map(|row| row.record.hunger);
            hungers.any(|hunger| hunger.lacks == Lack::Cooldown(name) && hunger.since < arrival)
                || self.is_kept_from(id, name)
        })
    }

    /// An offer is going to `winner`: whoever was next for one of its cooldowns, and is ahead of it, has missed.
    pub fn count_misses(&mut self, winner: RowId, fit: Fit) {
        let key = self.key(self.claim(winner));
        for name in self.shared(&self.claim(winner).terms.choices[fit.choice].cooldowns) {
            self.cooldown_mut(name).promised_to = self.promised_to(name).or(Some(winner));
            let Some(next) = self.cooldown_mut(name).next.take() else { continue };
            if self.rows[&next].claim.as_ref().is_some_and(|claim| claim.waits() && self.key(claim) < key) {
                let misses = &mut self.claim_mut(next).standing.misses;
                *misses = misses.saturating_add(1);
                self.reach(Reach::MissedCooldown);
            }
        }
    }
}
