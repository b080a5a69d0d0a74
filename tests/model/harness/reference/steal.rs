//! "Stealing".

use core::cmp::Reverse;

use combat_tokens::{End, Event, Order, Pool, Refusal, Ticket};

use super::fit::{Attempt, Block, Fit, Miss, Occasion};
use super::holds::Holds;
use super::reach::Reach;
use super::row::{Claim, Place, RowId, row_of, slot_bit};
use super::state::Model;
use super::time::time;

impl Model {
    /// The tickets of the rows in `followed_up` are safe.
    pub fn serve_thieves(&mut self, followed_up: &[RowId], events: &mut Vec<Event>) {
        let mut unsupported = Vec::new();
        for thief in self.thieves(followed_up) {
            let Some((fit, victims)) = self.plan_steal(thief, &self.safe(followed_up)) else { continue };
            if self.leaves_a_cooldown(thief, &self.claim(thief).terms, fit) {
                continue;
            }
            if let Some(first) = self.passed_by_steal(thief, &victims) {
                if self.claim(first).standing.passes >= self.pool(self.claim(thief).pool).bound() {
                    continue;
                }
                self.claim_mut(first).standing.passes += 1;
            }
            unsupported.extend(victims.into_iter().filter_map(|victim| self.rob(victim, events)));
            events.push(self.make_offer(thief, fit, false));
        }
        unsupported.into_iter().for_each(|id| self.end_unsupported(id, End::Stolen));
    }

    /// The first in line in or below the thief's own pool, if that is ahead of it and it robs outside that pool.
    fn passed_by_steal(&self, thief: RowId, victims: &[RowId]) -> Option<RowId> {
        let pool = self.claim(thief).pool;
        let robs_outside = victims.iter().any(|&victim| !self.is_within(self.claim(victim).pool, pool));
        let is_open = |own| {
            !self.path(own).into_iter().take_while(|&it| it != pool).any(|it| self.admits_nothing(it, Holds::NONE))
        };
        let line = self.in_line_order(|claim| {
            claim.place == Place::InLine && self.is_within(claim.pool, pool) && is_open(claim.pool)
        });
        let first = line.first().copied().filter(|&first| first != thief);
        first.filter(|_| robs_outside && self.pool(pool).rules.order != Order::StrictPriority)
    }

    /// Returns the row that has lost its support.
    pub fn rob(&mut self, victim: RowId, events: &mut Vec<Event>) -> Option<RowId> {
        let unsupported = self.end_alone(victim, End::Stolen, None);
        self.take_in_row(victim);
        events.extend(self.row(victim).report.take());
        unsupported
    }

    fn thieves(&mut self, followed_up: &[RowId]) -> Vec<RowId> {
        let (mut able, safe) = (
            self.rows_where(|claim| claim.place == Place::InLine && !self.is_group(claim.pool)),
            self.safe(followed_up),
        );
        able.retain(|&id| self.plan_steal(id, followed_up).is_some() || self.plan_steal(id, &safe).is_some());
        let unhindered = able.len();
        able.retain(|&id| self.plan_steal(id, &safe).is_some());
        self.reach_if(able.len() < unhindered, Reach::TicketProtected);
        able.sort_by_key(|&id| (Reverse(self.priority(id)), self.key(self.claim(id))));
        let mut trees: Vec<Pool> = Vec::new();
        able.retain(|&id| {
            let root = self.root(self.claim(id).pool);
            trees.push(root);
            trees.iter().filter(|&&tree| tree == root).count() <= 32
        });
        able
    }

    /// The rows whose tickets are protected, and those in `followed_up`.
    fn safe(&self, followed_up: &[RowId]) -> Vec<RowId> {
        let mut protected = self.rows_where(|claim| self.pool(claim.pool).rules.order != Order::StrictPriority);
        protected.retain(|&id| self.is_often_robbed(id));
        [&protected, followed_up].concat()
    }

    pub fn is_often_robbed(&self, id: RowId) -> bool {
        self.rows[&id].record.robbed >= self.pool(self.claim(id).pool).bound()
    }

    /// The offer that a waiter could have, and the rows that it would rob.
    fn plan_steal(&self, id: RowId, safe: &[RowId]) -> Option<(Fit, Vec<RowId>)> {
        let mut prey = self.rows_where(|holder| self.can_rob(id, holder));
        prey.retain(|id| !safe.contains(id));
        self.plan_robbery(Attempt::new(id, &self.claim(id).terms, Occasion::Line), prey)
    }

    /// The same, given those that it may rob.
    pub fn plan_robbery(&self, thief: Attempt<'_>, mut prey: Vec<RowId>) -> Option<(Fit, Vec<RowId>)> {
        let began = |claim: &Claim| claim.lease().map_or(claim.joined, |lease| lease.started);
        prey.sort_by_key(|&id| (self.priority(id), began(self.claim(id))));
        (0..thief.terms.choices.len())
            .filter(|_| !prey.is_empty())
            .find_map(|choice| self.plan_for_choice(thief, choice, &prey))
    }

    fn plan_for_choice(&self, thief: Attempt<'_>, choice: usize, prey: &[RowId]) -> Option<(Fit, Vec<RowId>)> {
        let fit_without = |victims: &[RowId]| self.fit_choice(Attempt { spared: victims, ..thief }, choice);
        let mut victims = Vec::new();
        while let Err(miss) = fit_without(&victims) {
            let Miss::Blocked(Block { why: why @ (Refusal::Full | Refusal::SlotsTaken), at, .. }) = miss else {
                return None;
            };
            let wanted = thief.terms.choices[choice].slots & self.pool(at).unblocked();
            let eases = |ticket: Ticket| {
                [ticket.pool, self.claim(thief.id).pool].into_iter().all(|pool| self.is_within(pool, at))
                    && self.draws_on(ticket, at)
                    && (why == Refusal::Full || slot_bit(ticket) & wanted != 0)
            };
            let mut left = prey.iter().filter(|id| !victims.contains(*id)).filter_map(|&id| self.claim(id).draw());
            victims.push(row_of(left.find(|&ticket| eases(ticket))?));
        }
        if !(1..=16).contains(&victims.len()) {
            return None;
        }
        for at in (0..victims.len()).rev() {
            let victim = victims.remove(at);
            if fit_without(&victims).is_err() {
                victims.insert(at, victim);
            }
        }
        Some((fit_without(&victims).ok()?, victims))
    }

    /// Whether the claim is an unlocked ticket from an earlier time.
    pub fn is_exposed(&self, holder: &Claim) -> bool {
        holder.lease().is_some_and(|lease| !lease.locked && lease.started < self.now)
    }

    fn can_rob(&self, thief: RowId, holder: &Claim) -> bool {
        let Some(lease) = holder.lease().filter(|_| self.is_exposed(holder)) else { return false };
        let mut shared =
            self.path(self.claim(thief).pool).into_iter().filter(|&pool| self.is_within(holder.pool, pool));
        shared.find_map(|pool| self.pool(pool).rules.steal).is_some_and(|rule| {
            let lead = i64::from(self.priority(thief)) - i64::from(self.priority(row_of(lease.ticket)));
            lead > rule.margin.into() && self.now - lease.started >= time(rule.after)
        })
    }
}
