//! "Urgent asks": jumping the line, and interrupting.

use combat_tokens::{End, Event, Ticket};

use super::fit::{Attempt, Fit, Occasion};
use super::holds::Holds;
use super::reach::Reach;
use super::row::{Claim, Lack, Place, RowId, row_of};
use super::state::Model;

impl Model {
    /// The first choice that can jump.
    pub fn jump(&self, attempt: Attempt<'_>) -> Option<Fit> {
        self.may_jump(attempt).then(|| self.try_choices(attempt).ok())?
    }

    fn may_jump(&self, attempt: Attempt<'_>) -> bool {
        attempt.terms.urgent && !self.is_group(attempt.terms.pool())
    }

    /// Whether a choice that would jump must leave the turn to others.
    pub fn is_kept_from_jumping(&self, attempt: Attempt<'_>, fit: Fit) -> bool {
        let (drawn, root) = (self.counted_path(fit.pool), self.root(fit.pool));
        let on_the_spot = attempt.occasion == Occasion::JumpOnTheSpot;
        let others = || self.rows.iter().filter(|&(&id, _)| id != attempt.id).map(|(_, row)| row);
        let others_wait = if on_the_spot {
            let mut lacks = others().filter_map(|row| row.record.hunger).map(|hunger| hunger.lacks);
            self.pool(root).tree.has_line || lacks.any(|it| matches!(it, Lack::Pool { at, .. } if drawn.contains(&at)))
        } else {
            others()
                .filter_map(|row| row.seen.as_ref())
                .any(|it| it.place == Place::InLine && self.root(it.pool) == root)
        };
        let named = &attempt.terms.choices[fit.choice].cooldowns;
        let cooldown_is_wanted = || {
            self.seen().filter_map(Claim::parked_on).any(|name| named.contains(&name))
                || self.leaves_a_cooldown(attempt.id, attempt.terms, fit)
        };
        let has_had_its_run = drawn.iter().map(|&pool| self.pool(pool)).any(|pool| pool.jumps >= pool.bound())
            || named.iter().any(|name| self.cooldowns[name].jumps >= 4);
        others_wait && has_had_its_run
            || drawn.iter().any(|&pool| self.guards_an_offer(pool))
            || !on_the_spot && cooldown_is_wanted()
    }

    /// Counts an offer, or a grant on the spot, that jumped.
    pub fn count_jump(&mut self, ticket: Ticket) {
        for name in self.shared(self.claim(row_of(ticket)).cooldowns()) {
            let jumps = &mut self.cooldown_mut(name).jumps;
            *jumps = jumps.saturating_add(1);
        }
        for drawn in self.drawn_pools(ticket) {
            let (out, pool) = (self.usage(drawn, &[]).0, self.pool_mut(drawn));
            pool.jumps = pool.jumps.saturating_add(1);
            let (used_headroom, at_bound) = (out > pool.rules.capacity.into(), pool.jumps >= pool.bound());
            self.reach_if(used_headroom, Reach::UsedHeadroom);
            self.reach_if(at_bound, Reach::JumpedToTheBound);
        }
    }

    /// For one that did not, and that `has_passed` someone at some pools or cooldowns, which it is told by row.
    pub fn end_jumps(&mut self, ticket: Ticket, has_passed: impl Fn(&Self, usize) -> bool) {
        for drawn in self.drawn_pools(ticket) {
            if !has_passed(self, drawn.index().into()) {
                self.pool_mut(drawn).jumps = 0;
            }
        }
        for name in self.shared(self.claim(row_of(ticket)).cooldowns()) {
            if !has_passed(self, self.cooldowns[&name].row) {
                self.cooldown_mut(name).jumps = 0;
            }
        }
    }

    /// The tickets of the rows in `followed_up` are safe.
    pub fn serve_urgent(&mut self, followed_up: &[RowId], holds: &Holds, events: &mut Vec<Event>) {
        let mut able = self.in_line_order(|claim| claim.place == Place::InLine && claim.terms.urgent);
        able.retain(|&id| self.plan_jump(id, followed_up, holds).is_some());
        let mut unsupported = Vec::new();
        for id in able {
            let Some((fit, victims)) = self.plan_jump(id, followed_up, holds) else { continue };
            let attempt = Attempt { holds, ..Attempt::new(id, &self.claim(id).terms, Occasion::Jump) };
            let crowded_out = victims.is_empty() && self.is_crowded_out(attempt, fit);
            for victim in victims {
                if self.rows[&victim].offer().is_some() {
                    self.pass_offer_by(victim, Reach::OfferInterrupted);
                } else {
                    unsupported.extend(self.rob(victim, events));
                    self.reach(Reach::TicketInterrupted);
                }
            }
            events.push(self.make_offer(id, fit, crowded_out));
            self.reach(Reach::JumpedAtTheTick);
        }
        for id in unsupported {
            self.end_unsupported(id, End::Stolen);
            self.take_in_row(id);
        }
    }

    /// The offer that an urgent waiter could have, and the rows that it would interrupt.
    fn plan_jump(&self, id: RowId, followed_up: &[RowId], holds: &Holds) -> Option<(Fit, Vec<RowId>)> {
        let claim = self.claim(id);
        let attempt = Attempt { holds, ..Attempt::new(id, &claim.terms, Occasion::Jump) };
        self.jump(attempt).map(|fit| (fit, Vec::new())).or_else(|| {
            let mut prey = self.rows_where(|victim| self.may_jump(attempt) && self.can_interrupt(claim, victim));
            prey.retain(|id| {
                !followed_up.contains(id) && (self.rows[id].offer().is_some() || !self.is_often_robbed(*id))
            });
            self.plan_robbery(attempt, prey)
        })
    }

    fn can_interrupt(&self, thief: &Claim, victim: &Claim) -> bool {
        let allows_it = |pool| self.pool(pool).rules.interrupt && self.is_within(victim.pool, pool);
        (victim.offer().is_some_and(|offer| !offer.long_passed) || self.is_exposed(victim))
            && !victim.terms.urgent
            && self.path(thief.pool).into_iter().any(allows_it)
    }
}
