//! "Line order" and "Granting": one pass over every waiter.

use combat_tokens::{Event, Order, Pool};

use super::fit::{Attempt, Block, Miss, Occasion};
use super::holds::Holds;
use super::reach::Reach;
use super::row::{Claim, Place, Record, RowId};
use super::state::Model;
use super::time::{MILLISECOND, NEVER, Time};

/// A place in line. Lower goes first.
pub type Key = (i64, Time, Time, RowId);

/// What lasts only while a tick serves the lines.
pub struct Round {
    pub holds: Holds,
    /// The blocking pool of each waiter that is set aside.
    aside: Vec<Pool>,
    /// Each waiter that later offers may pass, with the highest pool that it needs.
    passable: Vec<(RowId, Pool)>,
}

impl Model {
    pub fn key(&self, claim: &Claim) -> Key {
        let id = (claim.pool.lane(), claim.agent.index());
        let (&Record { priority, last_turn, .. }, arrival) = (&self.rows[&id].record, claim.standing.arrival);
        match self.pool(claim.pool).rules.order {
            Order::Fair | Order::FirstCome => (0, arrival - Time::from(priority) * MILLISECOND, last_turn, id),
            Order::StrictPriority => (-i64::from(priority), arrival, last_turn, id),
        }
    }

    pub fn serve_lines(&mut self, holds: Holds, events: &mut Vec<Event>) {
        let mut round = Round { holds, aside: Vec::new(), passable: Vec::new() };
        let mut line = self.rows_where(|claim| claim.place == Place::InLine || claim.parked_on().is_some());
        line.sort_by_key(|&id| self.key(self.claim(id)));
        for id in line {
            self.wake_if_cooldown_is_free(id, &round.holds);
            let claim = self.claim(id);
            if claim.place == Place::InLine
                && !self.path(claim.pool).iter().any(|&pool| self.is_closed(pool, &round.holds))
            {
                events.extend(self.serve_waiter(id, &mut round));
            }
        }
    }

    fn serve_waiter(&mut self, id: RowId, round: &mut Round) -> Option<Event> {
        let Claim { pool, terms, .. } = self.claim(id).clone();
        let attempt = Attempt { holds: &round.holds, ..Attempt::new(id, pool, &terms, Occasion::Line) };
        let insists = self.insists(attempt);
        let misses = match self.try_choices(attempt) {
            Ok(fit) if self.leaves_a_cooldown(id, fit) => return None,
            Ok(fit) => {
                let event = self.make_offer(id, fit, self.is_crowded_out(attempt, fit));
                self.pass_those_aside(id, round);
                return Some(event);
            }
            Err(misses) => misses,
        };
        self.reach_if(insists && terms.choices.len() > 1, Reach::Insisted);
        match self.most_telling(&misses) {
            Miss::Blocked(block) => self.set_aside(id, block, insists, round),
            _ if misses.iter().any(|miss| matches!(miss, Miss::Cooling { .. })) => {
                self.serve_cooling(id, &misses, round)
            }
            Miss::Rests { until, .. } => self.claim_mut(id).place = Place::Parked { until, on: None },
            _ => self.claim_mut(id).place = Place::Parked { until: NEVER, on: None },
        }
        None
    }

    pub fn set_aside(&mut self, id: RowId, block: Block, insists: bool, round: &mut Round) {
        round.aside.push(block.at);
        if round.aside.iter().filter(|&&at| at == block.at).count()
            > self.pool(block.at).rules.look_ahead.waiters.into()
        {
            round.holds.closed.push(block.at);
        }
        let &Claim { pool, standing, .. } = self.claim(id);
        let needs = self.needs(pool, block);
        let Some(&highest) = needs.last() else { return };
        let long_passed = standing.passes >= self.pool(highest).rules.look_ahead.passes;
        let is_strict = self.pool(pool).rules.order == Order::StrictPriority;
        if long_passed || insists || standing.misses >= self.pool(pool).bound() || is_strict {
            self.hold(&needs, block.wanted, &mut round.holds);
            self.reach_if(long_passed && standing.passes > 0, Reach::OverdueHeld);
            self.reach_if(block.wanted.slot.is_some(), Reach::OverdueHeldSlot);
        } else {
            round.passable.push((id, highest));
        }
    }

    fn pass_those_aside(&mut self, offered: RowId, round: &mut Round) {
        let ticket = self.claim(offered).draw().expect("the offer was just made");
        for &(id, highest) in &round.passable {
            if self.draws_on(ticket, highest) {
                let limit = self.pool(highest).rules.look_ahead.passes;
                let passes = &mut self.claim_mut(id).standing.passes;
                *passes = passes.saturating_add(1);
                round.holds.closed.extend((*passes >= limit).then_some(highest));
            }
        }
    }
}
