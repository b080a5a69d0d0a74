//! Bringing the books into line with the claim words. Every start and end of a claim passes through here.

use crate::state::agent::Ending;
use crate::state::claim::{Claim, ENDED, State};
use crate::state::log::Change;
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::rules::Grant;
use crate::types::status::End;
use crate::types::time::Span;

/// A grant's serial is its tick, above its place among that tick's grants in its tree.
const GRANTS_IN_A_TICK_BITS: u32 = 24;

impl<S: StorageMut> ArbiterIn<S> {
    #[inline(never)]
    pub(super) fn settle(&mut self, row: usize) {
        let mut claim = self.hot[row].claim();
        if claim.has(ENDED) {
            self.write_owed_notes(row, claim);
            claim = claim.noted().with(ENDED, false);
            self.hot[row].word.set(claim.0);
            if self.books[row].claim.is_active() {
                self.close(row);
            }
            self.books[row].delayed = true;
        }
        self.books[row].delayed = self.books[row].delayed && self.notes[row].reissue_at.get() > self.header.now;
        let booked = self.books[row].claim;
        let new_ticket = claim.is_holding() && !booked.is_holding();
        let brief_turns = claim.serial().wrapping_sub(booked.serial()).wrapping_sub(new_ticket.into());
        if brief_turns != 0 {
            self.stamp_grant(row, self.root_of(claim.pool()));
            self.record(self.agent_in(row), claim.pool(), Change::BriefTurns(brief_turns));
        }
        if claim.is(State::Waiting) {
            self.admit(row, booked, claim);
        } else if claim.is_holding() {
            if new_ticket {
                self.enroll(row, self.root_of(claim.pool()), claim.in_state(State::Held));
            }
            self.update_holder(row, claim);
        } else {
            self.books[row].claim = claim.off_the_books();
        }
        self.arm(row);
    }

    /// Files a new waiter, or one whose pool or terms have changed.
    #[inline(always)]
    fn admit(&mut self, row: usize, booked: Claim, claim: Claim) {
        if booked.is_active() {
            self.unfile(row);
        } else {
            self.books[row].since = self.header.now;
        }
        self.books[row].claim = claim.booked();
        if !booked.is_active() || booked.pool() != claim.pool() {
            self.books[row].passed = 0;
            self.record(self.agent_in(row), claim.pool(), Change::Joined);
        }
        self.file(row, claim);
    }

    fn update_holder(&mut self, row: usize, claim: Claim) {
        if claim.is(State::Locked) != self.books[row].claim.is(State::Locked) {
            self.books[row].claim = claim.booked();
            let change = if claim.is(State::Locked) { Change::Locked } else { Change::Unlocked };
            self.record(self.agent_in(row), claim.pool(), change);
        }
        self.wake(claim.pool());
    }

    /// Puts a new ticket on the books.
    #[inline(always)]
    pub(super) fn enroll(&mut self, row: usize, root: usize, claim: Claim) {
        (self.books[row].claim, self.books[row].since) = (claim.booked(), self.header.now);
        self.pools[claim.pool()].holders.push(&mut self.books, row);
        self.stamp_grant(row, root);
        self.time_idleness(claim);
        self.record(self.agent_in(row), claim.pool(), Change::Granted);
    }

    /// The order in which trees are served must not show in a serial, so each tree counts for itself.
    #[inline(always)]
    pub(super) fn stamp_grant(&mut self, row: usize, root: usize) {
        let serial = self.pools[root].last_grant.wrapping_add(1).max(self.header.ticks << GRANTS_IN_A_TICK_BITS);
        (self.pools[root].last_grant, self.books[row].last_grant) = (serial, serial);
    }

    /// Takes an ended claim off the books.
    #[inline(always)]
    fn close(&mut self, row: usize) {
        let (booked, agent) = (self.books[row].claim, self.booked_agent(row));
        let (pool, ending) = (booked.pool(), Ending::from_bits(self.notes[row].ending.get()));
        if booked.is_holding() {
            self.pools[pool].holders.remove(&mut self.books, row);
            if self.pools[pool].grant == Grant::AtTick {
                self.refund::<ALONE>(|| agent, booked, None, ending);
            }
            self.time_idleness(booked);
            self.wake(pool);
        } else {
            self.unfile(row);
            if !self.books[row].replaced {
                self.end_wait(row);
            }
        }
        if matches!(ending.end, End::Expired | End::Stolen) {
            self.count_loss(pool, ending.end);
        }
        (self.books[row].claim, self.books[row].replaced) = (booked.off_the_books(), false);
        self.record(agent, pool, Change::Ended(ending.end));
    }

    #[inline(always)]
    pub(super) fn end_wait(&mut self, row: usize) {
        let waited = Span::between(self.books[row].since, self.header.now);
        self.records[row].longest_wait = self.records[row].longest_wait.max(waited);
    }

    fn count_loss(&mut self, pool: usize, end: End) {
        let mut next = Some(pool);
        while let Some(id) = next {
            let detail = &mut self.details[id];
            let count = if end == End::Expired { &mut detail.expiries } else { &mut detail.steals };
            *count = count.saturating_add(1);
            next = self.pools[id].parent();
        }
    }

    /// Starts or stops the idle clock of each pool that `claim` has just drawn on or left.
    #[inline(always)]
    fn time_idleness(&mut self, claim: Claim) {
        let mut next = self.drawn_on(claim).start();
        while let Some(id) = next {
            let (idle, now) = (self.in_use(id) == 0, self.header.now);
            self.pools[id].time_idleness(idle, now);
            next = self.pools[id].parent();
        }
    }

    /// Takes a claim away and settles it at once, with all that it supported. The books must be up to date.
    pub(crate) fn seize(&mut self, row: usize, end: End) {
        self.seize_then(row, end, |_, _| {});
    }

    pub(super) fn seize_then(&mut self, row: usize, end: End, mut then: impl FnMut(&mut Self, usize)) {
        let mut next = Some((row, end));
        while let Some((row, end)) = next.filter(|&(row, _)| self.hot[row].claim().is_active()) {
            next = self.take_away::<ALONE>(row, end).map(|row| (row, End::Unsupported));
            self.settle(row);
            then(self, row);
        }
    }
}
