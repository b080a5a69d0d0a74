//! When a row next needs a look.
//!
//! A timer is only a reminder. It may fire early, and looking at a row with nothing due changes nothing.

use crate::state::claim::{BARRED, Claim, State};
use crate::state::storage::{Storage, StorageMut};
use crate::state::tables::ArbiterIn;
use crate::types::status::End;
use crate::types::terms::{Field, GIVE_UP_AFTER, LEASE, ReadTerms};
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
        let lease = self.asked_limit(row, claim, LEASE).unwrap_or(rules.lease);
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
}
