//! Short cuts for the commonest cycle: a plain ask joins, is granted and is released, on a pool with no rule but its
//! budget.
//!
//! Each does just what the general step would, in a straight line, or changes nothing and returns false. With the rules
//! left out, a cycle touches few cache lines and runs half of the instructions.

use crate::state::claim::{Claim, ENDED, PLAIN, State};
use crate::state::log::{Change, Notice};
use crate::state::pool::{GAP, SHUT, Traits};
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Agent;
use crate::types::status::End;

impl<S: StorageMut> ArbiterIn<S> {
    #[inline(always)]
    pub(super) fn settle_bare(&mut self, row: usize) -> bool {
        let (claim, book) = (self.hot[row].claim(), &self.books[row]);
        if self.pools.all().get(claim.pool()).is_none_or(|pool| pool.is(Traits::NOT_BARE)) || book.delayed {
            return false;
        }
        let (booked, agent) = (book.claim, self.agent_in(row));
        if claim.is_just(State::Waiting, PLAIN) && booked == claim.off_the_books() {
            self.join_bare(row, claim, agent);
        } else if claim == booked.released() && booked.is_just(State::Held, 0) {
            self.release_bare(row, booked, agent);
        } else {
            return false;
        }
        true
    }

    #[inline(always)]
    fn join_bare(&mut self, row: usize, claim: Claim, agent: Agent) {
        let (id, now) = (claim.pool(), self.header.now);
        let book = &mut self.books[row];
        (book.claim, book.since, book.passed) = (claim.with(PLAIN, false), now, 0);
        let key = book.fair_key(row, now);
        let pool = &mut self.pools[id];
        pool.line.push(&mut self.books, row, key);
        pool.lined += 1;
        // A full pool is woken by the refund that makes room.
        if pool.supply().out() < pool.capacity {
            self.woken().insert::<ALONE>(id);
        }
        self.record(agent, id, Change::Joined);
    }

    /// The lease's timer is left to run: the next grant almost always replaces it.
    #[inline(always)]
    fn release_bare(&mut self, row: usize, booked: Claim, agent: Agent) {
        let (id, now) = (booked.pool(), self.header.now);
        let pool = &mut self.pools[id];
        let supply = pool.supply().0 - u64::from(booked.cost());
        pool.word.set(supply);
        pool.holders.remove(&mut self.books, row);
        pool.time_idleness(supply as u16 == 0, now);
        self.woken().insert::<ALONE>(id);
        self.books[row].claim = booked.off_the_books();
        self.records[row].finished_at.set(now + 1);
        self.hot[row].word.set(booked.idle(None).with(ENDED, false).0);
        self.record(agent, id, Change::Ended(End::Released));
    }

    /// Grants from the front for as long as plain asks fit. True if the pool needs no more serving.
    #[inline(always)]
    pub(super) fn serve_bare(&mut self, id: usize) -> bool {
        if self.pools[id].is(Traits::NOT_BARE) {
            return false;
        }
        let (mut supply, now) = (self.pools[id].supply(), self.header.now);
        loop {
            let pool = &mut self.pools[id];
            let room = pool.capacity.saturating_sub(supply.out());
            let Some(row) = pool.line.first().filter(|_| room != 0 && !supply.has(GAP | SHUT)) else { return true };
            let old = self.hot[row].claim();
            if !old.has(PLAIN) || old.cost() > room || old.serial() == u16::MAX {
                return false;
            }
            let claim = old.granted(Claim::share(id, old.cost(), 0, false), State::Granted);
            supply.0 += u64::from(old.cost());
            pool.line.remove(&mut self.books, row);
            pool.lined -= 1;
            pool.holders.push(&mut self.books, row);
            pool.time_idleness(false, now);
            pool.word.set(supply.0);
            pool.peak.raise::<ALONE>(supply.out());
            let lease_ends = pool.least_lease().after(now);
            self.row_timers().set(row, lease_ends);
            self.hot[row].word.set(claim.with(PLAIN, true).0);
            self.end_wait(row);
            self.stamp_grant(row, id);
            (self.books[row].claim, self.books[row].since) = (claim.in_state(State::Held), now);
            let agent = self.agent_in(row);
            self.record(agent, id, Change::Granted);
            self.announce(Notice { agent, what: Notice::what(self.handle(id), None) });
        }
    }
}
