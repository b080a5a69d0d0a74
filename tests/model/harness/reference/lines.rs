//! "Line order" and "Granting": one pass over every waiter.

use combat_tokens::{Event, Order, Pool, Ticket};

use super::fit::{Attempt, Block, Fit, Miss, Occasion};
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
    /// The waiters that have been looked at for a group.
    pub gathered: Vec<RowId>,
}

impl Model {
    pub fn key(&self, claim: &Claim) -> Key {
        let id = (claim.pool.lane(), claim.agent.index());
        let (&Record { priority, last_turn, .. }, arrival) = (&self.rows[&id].record, claim.standing.arrival);
        let priority = if self.rows[&id].claim.is_some() { priority } else { 0 };
        match self.pool(claim.pool).rules.order {
            Order::Fair | Order::FirstCome => (0, arrival - Time::from(priority) * MILLISECOND, last_turn, id),
            Order::StrictPriority => (-i64::from(priority), arrival, last_turn, id),
        }
    }

    /// The rows whose claims pass a test.
    pub fn in_line_order(&self, test: impl Fn(&Claim) -> bool) -> Vec<RowId> {
        let mut line = self.rows_where(test);
        line.sort_by_key(|&id| self.key(self.claim(id)));
        line
    }

    pub fn serve_lines(&mut self, holds: Holds, events: &mut Vec<Event>) {
        let mut round = Round { holds, aside: Vec::new(), passable: Vec::new(), gathered: Vec::new() };
        for id in self.in_line_order(|claim| claim.place == Place::InLine || claim.parked_on().is_some()) {
            if round.gathered.contains(&id) {
                continue;
            }
            self.wake_if_cooldown_is_free(id, &round.holds);
            let &Claim { pool, place, .. } = self.claim(id);
            match () {
                () if place != Place::InLine => {}
                () if self.path(pool).iter().any(|&pool| self.is_closed(pool, &round.holds)) => {}
                () if self.is_group(pool) => events.extend(self.serve_group(pool, &mut round)),
                () => events.extend(self.serve_waiter(id, &mut round)),
            }
        }
    }

    fn serve_waiter(&mut self, id: RowId, round: &mut Round) -> Option<Event> {
        let terms = self.claim(id).terms.clone();
        let attempt = Attempt { holds: &round.holds, ..Attempt::new(id, &terms, Occasion::Line) };
        let insists = self.insists(attempt);
        let misses = match self.try_choices(attempt) {
            Ok(fit) if self.leaves_a_cooldown(id, &terms, fit) => return None,
            Ok(fit) => return Some(self.offer_in_turn(id, fit, self.is_crowded_out(attempt, fit), round)),
            Err(misses) => misses,
        };
        self.reach_if(insists && terms.choices.len() > 1, Reach::Insisted);
        match self.most_telling(&misses) {
            Miss::Blocked(block) => _ = self.set_aside(id, block, insists, round),
            _ => self.serve_resting(id, &misses, round),
        }
        None
    }

    pub fn offer_in_turn(&mut self, id: RowId, fit: Fit, crowded_out: bool, round: &mut Round) -> Event {
        let event = self.make_offer(id, fit, crowded_out);
        let ticket = self.claim(id).draw().expect("the offer was just made");
        self.end_jumps(ticket, |_, at| round.aside.iter().any(|pool| usize::from(pool.index()) == at));
        self.pass_those_aside(ticket, round);
        event
    }

    /// Deals with a waiter that has no choice that fits, and none that is blocked.
    pub fn serve_resting(&mut self, id: RowId, misses: &[Miss], round: &mut Round) {
        match self.most_telling(misses) {
            _ if misses.iter().any(|miss| matches!(miss, Miss::Cooling { .. })) => {
                self.serve_cooling(id, misses, round)
            }
            Miss::Rests { until, .. } => self.claim_mut(id).place = Place::Parked { until, on: None },
            _ => self.claim_mut(id).place = Place::Parked { until: NEVER, on: None },
        }
    }

    /// Returns how many the pool has set aside.
    fn count_aside(&self, pool: Pool, round: &mut Round) -> usize {
        round.aside.push(pool);
        let count = round.aside.iter().filter(|&&at| at == pool).count();
        round.holds.closed.extend((count > self.pool(pool).rules.look_ahead.waiters.into()).then_some(pool));
        count
    }

    /// Returns whether the waiter holds what it needs.
    pub fn set_aside(&mut self, id: RowId, block: Block, insists: bool, round: &mut Round) -> bool {
        let [own, second] = self.branches(block.wanted.pool);
        let at_second = second.contains(&block.at);
        let at_closed_second = at_second && self.is_closed(block.at, &round.holds);
        self.reach_if(
            at_second,
            if at_closed_second { Reach::BlockedAtClosedSecondPool } else { Reach::BlockedAtOpenSecondPool },
        );
        let is_first = self.count_aside(block.at, round) == 1;
        let (&Claim { pool, standing, .. }, needs) = (self.claim(id), self.needs(block));
        let Some(&highest) = needs.iter().rfind(|pool| !at_closed_second || own.contains(pool)) else { return false };
        let long_passed = standing.passes >= self.pool(highest).rules.look_ahead.passes;
        let is_strict = self.pool(pool).rules.order == Order::StrictPriority;
        let is_overdue = long_passed
            || insists
            || standing.misses >= self.pool(pool).bound()
            || is_strict
            || at_second && !at_closed_second;
        let holds = is_overdue && (is_first || !at_closed_second);
        if holds {
            self.hold(&needs, block.wanted, &mut round.holds);
            self.reach_if(long_passed && standing.passes > 0, Reach::OverdueHeld);
            self.reach_if(block.wanted.slot.is_some(), Reach::OverdueHeldSlot);
        } else if !is_overdue {
            round.passable.push((id, highest));
        }
        holds
    }

    fn pass_those_aside(&mut self, ticket: Ticket, round: &mut Round) {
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
