//! What falls due: leases, pickups, bars and parked waiters for rows; gaps and refills for pools.

use crate::state::claim::BARRED;
use crate::state::log::Notice;
use crate::state::pool::{GAP, SHUT, Supply};
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Agent;
use crate::types::status::End;
use crate::types::time::NEVER;

impl<S: StorageMut> ArbiterIn<S> {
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
