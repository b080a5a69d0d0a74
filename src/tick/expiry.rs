//! What falls due: leases, pickups, bars and parked waiters for rows; gaps and refills for pools.
//!
//! A timer is only a reminder to look. It may fire early, and looking at a row with nothing due changes nothing.

use crate::state::claim::{BARRED, Claim, State};
use crate::state::log::Notice;
use crate::state::pool::{GAP, SHUT, Supply};
use crate::state::storage::{Storage, StorageMut};
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Agent;
use crate::types::status::End;
use crate::types::terms::{Field, GIVE_UP_AFTER, HOLD_FOR, ReadTerms};
use crate::types::time::{Instant, NEVER, Span};

impl<S: Storage> ArbiterIn<S> {
    #[inline(always)]
    fn asked_limit(&self, row: usize, claim: Claim, limit: Field) -> Option<Span> {
        self.terms_of(row, claim).limit(limit)
    }

    #[inline(always)]
    pub(super) fn gives_up_at(&self, row: usize, claim: Claim) -> Instant {
        self.asked_limit(row, claim, GIVE_UP_AFTER).map_or(NEVER, |limit| limit.after(self.books[row].since))
    }

    /// When and how a ticket ends if nothing else happens, given that its lease began at `start`.
    #[inline(always)]
    pub(crate) fn ticket_deadline(&self, row: usize, claim: Claim, start: Instant) -> (Instant, End) {
        let rules = &self.details[claim.pool()].rules;
        let lease = self.asked_limit(row, claim, HOLD_FOR).unwrap_or(rules.lease);
        let lease = if claim.is(State::Locked) { rules.lease_when_locked(lease) } else { lease };
        let mut deadline = (lease.after(start), End::Expired);
        if claim.is(State::Granted) {
            for sooner in [(rules.pickup.after(start), End::Unclaimed), (self.gives_up_at(row, claim), End::GaveUp)] {
                deadline = if sooner.0 <= deadline.0 { sooner } else { deadline };
            }
        }
        deadline
    }

    /// No later than the first thing that can fall due for a settled row.
    #[inline(always)]
    pub(crate) fn next_look(&self, row: usize, claim: Claim) -> Instant {
        if claim.is_holding() {
            self.ticket_deadline(row, claim, self.books[row].since).0
        } else if claim.is(State::Waiting) {
            let wakes_at = if self.books[row].parked { self.books[row].node.key.time } else { NEVER };
            wakes_at.min(self.gives_up_at(row, claim))
        } else if claim.has(BARRED) {
            0
        } else {
            NEVER
        }
    }

    pub(crate) fn lease_start(&self, row: usize) -> Instant {
        self.books[row].since.max(self.notes[row].renewed_at.get())
    }
}

impl<S: StorageMut> ArbiterIn<S> {
    #[inline(never)]
    pub(crate) fn arm(&mut self, row: usize) {
        let deadline = self.next_look(row, self.hot[row].claim());
        self.row_timers().set(row, deadline);
    }

    /// The pickup timer is set a tick late. By then most grants are picked up, and never need it.
    #[inline(always)]
    pub(super) fn time_pickups(&mut self) {
        for at in 0..self.header.events as usize {
            let notice = self.notices[at];
            if let Ok(row) = self.row_at(notice.agent.index(), notice.pool().lane())
                && self.hot[row].claim().is(State::Granted)
            {
                self.arm(row);
            }
        }
    }

    #[inline(always)]
    pub(super) fn expire(&mut self) {
        self.fire_timers();
        self.drain(Self::changed, |arbiter, rows| rows.iter().for_each(|row| arbiter.review(row)));
        self.drain(Self::stirred, |arbiter, pools| pools.iter().for_each(|pool| arbiter.attend(pool)));
    }

    #[inline(never)]
    fn review(&mut self, row: usize) {
        let (claim, now) = (self.hot[row].claim(), self.header.now);
        if claim.is_holding() {
            match self.ticket_deadline(row, claim, self.lease_start(row)) {
                (deadline, end) if deadline <= now => self.seize_then(row, end, Self::report),
                (deadline, _) => self.row_timers().set(row, deadline),
            }
        } else if !claim.is_active() {
            self.report(row);
        } else if self.gives_up_at(row, claim) <= now {
            self.seize_then(row, End::GaveUp, Self::report);
        } else {
            if self.books[row].parked && self.books[row].node.key.time <= now {
                self.unfile(row);
                self.file(row, claim);
            }
            self.arm(row);
        }
    }

    /// Announces how an idle row's last claim ended, and lifts its bar when the time is up.
    pub(super) fn report(&mut self, row: usize) {
        let notes = &self.notes[row];
        let (what, barred_until) = (notes.report.get(), notes.barred_until.get());
        if what != 0 {
            notes.report.set(0);
            self.announce(Notice { agent: Agent::new(self.index_of(row) as u32, notes.report_generation.get()), what });
        }
        let barred = barred_until > self.header.now;
        self.hot[row].word.set(self.hot[row].claim().with(BARRED, barred).0);
        self.row_timers().set(row, if barred { barred_until } else { NEVER });
    }

    /// Reopens and refills a pool as far as is due, and has its line looked at.
    #[inline(never)]
    fn attend(&mut self, id: usize) {
        let (pool, detail, now) = (&self.pools[id], &self.details[id], self.header.now);
        let (mut supply, mut deadline) = (pool.supply(), NEVER);
        for (flag, until) in [(GAP, detail.opens_at.get()), (SHUT, detail.shut_until)] {
            if until <= now {
                supply = Supply(supply.0 & !flag);
            } else {
                deadline = deadline.min(until);
            }
        }
        let (refilling, each) = (detail.refilling.get(), detail.rules.refill);
        if refilling != 0 {
            let due = now
                .checked_sub(detail.refill_at.get())
                .map_or(0, |late| late.checked_div(each.0).map_or(u64::MAX, |more| more + 1));
            let units = due.min(refilling.into()) as u16;
            supply = Supply(supply.0 - u64::from(units));
            detail.refilling.set(refilling - units);
            detail.refill_at.set(each.times(units).after(detail.refill_at.get()));
            if units < refilling {
                deadline = deadline.min(detail.refill_at.get());
            }
        }
        pool.word.update::<ALONE>(|_| supply.0);
        if detail.kept_until != 0 && self.review_keep(id) {
            deadline = now;
        }
        self.pool_timers().set(id, deadline);
        self.wake(id);
    }
}
