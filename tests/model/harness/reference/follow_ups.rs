//! "Follow-ups": a holder's switch within its pool, at the call and at the tick.

use combat_tokens::{Error, Event, Grant, Pool, Refusal, Ticket};

use super::super::call::{Choice, Terms};
use super::fit::{Attempt, Fit, Miss, Occasion};
use super::holds::Holds;
use super::reach::Reach;
use super::row::{Claim, FollowUp, Lack, Place, Row, RowId};
use super::state::{Model, ensure};
use super::time::Time;

impl Model {
    /// Whether a `switch` to these terms is a follow-up.
    pub fn is_follow_up(&self, id: RowId, terms: &Terms) -> Result<bool, Error> {
        let Some(held) = self.rows[&id].lease().map(|lease| lease.ticket.pool) else { return Ok(false) };
        let follows_up = terms.names(held) || self.are_crossed(held, terms.pool());
        let joins_a_group = terms.pools().any(|pool| pool != held && self.is_group(pool));
        ensure(!follows_up || !joins_a_group, Error::BadGroup).map(|()| follows_up)
    }

    /// The changed ticket, or None if the follow-up waits.
    pub fn follow_up(&mut self, id: RowId, terms: &Terms) -> Result<Option<Ticket>, Refusal> {
        if std::mem::take(&mut self.claim_mut(id).follow_up_turned_down) {
            return Err(Refusal::Full);
        }
        let claim = self.claim(id).clone();
        let (old, grant) = (claim.draw().expect("the row has a ticket"), self.pool(claim.pool).rules.grant);
        let own = claim.cooldowns();
        let attempt = Attempt { spared: &[id], ..Attempt::new(id, terms, Occasion::FollowUp) };
        if let Some(fit) = self.fit_within(attempt, old, own) {
            let ticket = self.shrink(id, old, fit);
            let new = terms.choices[fit.choice].cooldowns.iter().copied().filter(|name| !own.contains(name));
            self.start_cooldowns(id, &new.collect::<Vec<_>>());
            self.change_ticket(id, ticket, terms);
            self.reach(Reach::FollowUpWithinTicket);
            return Ok(Some(ticket));
        }
        match self.fit(Attempt { occasion: Occasion::FollowUpOnTheSpot, ..attempt }) {
            Ok(fit) if grant != Grant::AtTick && !self.takes_owed_slot(id, fit) && !self.enters_owed_pool(id, fit) => {
                self.reach(Reach::FollowUpOnTheSpot);
                Ok(Some(self.grant_follow_up(id, fit, terms)))
            }
            fit if grant == Grant::SpotOrRefuse => Err(fit.map_or_else(Miss::refusal, |_| Refusal::Line)),
            _ => {
                self.mark_line(claim.pool);
                let claim = self.claim_mut(id);
                (claim.terms, claim.follow_up, claim.outgrown) = (terms.clone(), Some(FollowUp { place: None }), true);
                Ok(None)
            }
        }
    }

    fn grant_follow_up(&mut self, id: RowId, fit: Fit, terms: &Terms) -> Ticket {
        let ticket = Ticket { serial: self.rows[&id].serial, ..self.next_ticket(id, fit) };
        self.change_ticket(id, ticket, terms);
        self.note_peaks(ticket);
        self.start_cooldowns(id, &terms.choices[fit.choice].cooldowns);
        ticket
    }

    fn change_ticket(&mut self, id: RowId, ticket: Ticket, terms: &Terms) {
        self.row(id).lease_mut().expect("the row has a ticket").ticket = ticket;
        self.reach_if(ticket.pool != self.claim(id).pool, Reach::FollowUpMovedTicket);
        let claim = self.claim_mut(id);
        (claim.pool, claim.terms, claim.follow_up, claim.outgrown) = (ticket.pool, terms.clone(), None, false);
    }

    pub fn turn_down_follow_up(&mut self, id: RowId) {
        let claim = self.claim_mut(id);
        (claim.follow_up, claim.follow_up_turned_down) = (None, true);
        self.reach(Reach::FollowUpTurnedDown);
    }

    /// Grants, turns down or holds for each follow-up. Returns the rows that it granted.
    pub fn serve_follow_ups(&mut self, earlier: Time, holds: &mut Holds, events: &mut Vec<Event>) -> Vec<RowId> {
        let mut ids = self.rows_where(|claim| claim.follow_up.is_some());
        ids.sort_by_key(|&id| self.claim(id).follow_up.as_ref().map(|follow_up| follow_up.place));
        let (mut granted, mut left_waiting) = (Vec::new(), Vec::new());
        for id in ids {
            let Claim { agent, terms, .. } = self.claim(id).clone();
            let attempt = Attempt { spared: &[id], ..Attempt::new(id, &terms, Occasion::FollowUp) };
            match self.fit(attempt) {
                Ok(fit) if self.enters_owed_pool(id, fit) => self.turn_down_follow_up(id),
                Ok(fit)
                    if self.has_just_cooled(&terms.choices[fit.choice], earlier)
                        || self.leaves_a_cooldown(id, &terms, fit)
                        || self.takes_owed_slot(id, fit) =>
                {
                    self.reach(Reach::FollowUpGaveWay);
                }
                Ok(fit) => {
                    self.grant_follow_up(id, fit, &terms);
                    events.push(Event::Granted { agent, pool: fit.pool });
                    granted.push(id);
                    self.reach(Reach::FollowUpAtTheTick);
                }
                Err(Miss::Blocked(_)) if self.is_deadlocked(attempt, &left_waiting) => self.turn_down_follow_up(id),
                Err(Miss::Blocked(block)) => {
                    self.hold(&self.needs(block), block.wanted, holds);
                    left_waiting.push(id);
                    self.reach(Reach::FollowUpHeld);
                }
                Err(_) => left_waiting.push(id),
            }
            self.take_in_row(id);
        }
        granted
    }

    /// In the tick in which a shared cooldown ends, the lines go first.
    fn has_just_cooled(&self, choice: &Choice, earlier: Time) -> bool {
        self.shared(&choice.cooldowns).iter().any(|name| self.cooldowns[name].shared_until > earlier)
    }

    /// Whether the holder would move to a slot that someone in line has wanted since before its last attack ended.
    fn takes_owed_slot(&self, id: RowId, fit: Fit) -> bool {
        let held = self.claim(id).draw().expect("the row has a ticket");
        let (Some(top), Some(slot)) = (self.pool_with_slots(fit.pool), fit.slot) else { return false };
        let is_owed = |row: &Row| {
            row.seen.as_ref().is_some_and(|seen| {
                let terms = &row.claim.as_ref().unwrap_or(seen).terms;
                seen.place == Place::InLine
                    && self.is_within(seen.pool, top)
                    && Some(seen.standing.arrival) < self.rows[&id].record.last_attack_seen
                    && terms.choices.iter().any(|choice| choice.slots >> slot & 1 == 1)
            })
        };
        (fit.slot != held.slot || !self.draws_on(held, top)) && self.rows.values().any(is_owed)
    }

    /// The same for a pool that it would begin to draw on.
    fn enters_owed_pool(&self, id: RowId, fit: Fit) -> bool {
        let wanted_since = |row: &Row, pool: Pool| {
            let refused = row.record.turned_away.as_ref().filter(|last| last.lacks.is_some());
            let wants_it = row.claim.as_ref().is_some_and(|claim| claim.waits() && self.asks_under(claim, pool))
                || refused.is_some_and(|last| last.terms.pools().any(|asked| self.is_under(asked, pool)));
            let in_line =
                row.seen.as_ref().filter(|seen| seen.place == Place::InLine && self.root(seen.pool) == self.root(pool));
            let hunger = row.record.hunger.filter(|hunger| {
                matches!(hunger.lacks, Lack::Pool { at, .. } if at == pool || wants_it && self.root(at) == self.root(pool))
            });
            in_line.filter(|_| wants_it).map(|seen| seen.standing.arrival).or(hunger.map(|hunger| hunger.since))
        };
        let mut new = self.counted_path(fit.pool).into_iter().filter(|&pool| !self.is_under(self.claim(id).pool, pool));
        new.any(|pool| {
            let mut others =
                self.rows.iter().filter(|&(&other, _)| other != id).filter_map(|(_, row)| wanted_since(row, pool));
            others.any(|since| Some(since) < self.rows[&id].record.last_attack_seen)
        })
    }

    /// Whether the follow-up waits for tickets that will stand for as long as their own follow-ups wait.
    fn is_deadlocked(&self, attempt: Attempt<'_>, left_waiting: &[RowId]) -> bool {
        let others: Vec<_> = self.row_ids().into_iter().filter(|id| !left_waiting.contains(id)).collect();
        self.fit(Attempt { spared: &others, occasion: Occasion::FollowUpAtLast, ..attempt })
            .is_err_and(Miss::is_for_room_or_slot)
    }
}
