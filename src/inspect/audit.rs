//! Checks the arbiter against itself.

use core::fmt;

use crate::state::claim::{BARRED, ENDED, State, WRITING};
use crate::state::pool::{GAP, GRANTING, SHUT, Traits};
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Lane, Pool};
use crate::types::rules::Grant;

/// The invariant that an [audit](ArbiterIn::audit) found broken. Any of these is a bug in this library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Broken {
    /// A pool's units in use are not the sum of its live leases.
    Usage(Pool),
    /// A slot has two holders, or is marked taken with none.
    Slots(Pool),
    /// A pool's line is out of order, miscounted, or has someone in it who does not wait there.
    Line(Pool),
    /// A pool or cooldown is closed, and nothing will reopen it.
    Stuck(Pool),
    /// A claim differs from the books, and the tick has not been told.
    Books(Agent, Lane),
    /// A claim has a time limit, and no timer for it.
    Timer(Agent, Lane),
    /// A call was left half done.
    Unfinished(Agent, Lane),
    /// A claim on the books is in no pool's line or list of holders.
    Unlisted,
}

impl fmt::Display for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = match self {
            Self::Usage(_) => "usage is not the sum of live leases",
            Self::Slots(_) => "taken slots do not match their holders",
            Self::Line(_) => "the line is out of order or miscounted",
            Self::Stuck(_) => "closed, with nothing to reopen it",
            Self::Books(..) => "the claim differs from the books",
            Self::Timer(..) => "a time limit has no timer",
            Self::Unfinished(..) => "a call was left half done",
            Self::Unlisted => "a claim is in no pool's line or list of holders",
        };
        match self {
            Self::Usage(pool) | Self::Slots(pool) | Self::Line(pool) | Self::Stuck(pool) => {
                write!(f, "pool {}: ", pool.index())?
            }
            Self::Books(agent, lane) | Self::Timer(agent, lane) | Self::Unfinished(agent, lane) => {
                write!(f, "agent {}, lane {}: ", agent.index(), lane.0)?;
            }
            Self::Unlisted => {}
        }
        f.write_str(fault)
    }
}

impl core::error::Error for Broken {}

fn ensure(holds: bool, broken: Broken) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(broken) }
}

impl<S: Storage> ArbiterIn<S> {
    /// Checks every invariant, and names the first that is broken. For tests and fuzzers: it visits every row in use.
    ///
    /// Call it at any time when no other thread is in a call.
    pub fn audit(&self) -> Result<(), Broken> {
        let mut listed = 0;
        for id in (0..self.header.pool_end as usize).filter(|&id| !self.pools[id].is_vacant()) {
            self.audit_supply(id)?;
            listed += self.audit_lists(id)?;
        }
        let mut booked = 0;
        for index in 0..self.header.agent_end as usize {
            for (lane, row) in self.rows_at(index).enumerate() {
                self.audit_row(row, self.agent_in(row), Lane(lane as u8))?;
                booked += usize::from(self.books[row].claim.is_active());
            }
        }
        ensure(listed == booked, Broken::Unlisted)
    }

    fn audit_supply(&self, id: usize) -> Result<(), Broken> {
        let (pool, detail, supply) = (self.handle(id), &self.details[id], self.pools[id].supply());
        let (mut units, mut slots) = (u64::from(detail.refilling.get()), 0);
        for drawn in self.leases_below(id).map(|lease| self.overlap(Some(lease.claim), id)) {
            ensure(slots & drawn.taken() == 0, Broken::Slots(pool))?;
            (units, slots) = (units + u64::from(drawn.out()), slots | drawn.taken());
        }
        ensure(units == supply.out().into(), Broken::Usage(pool))?;
        ensure(slots == supply.taken(), Broken::Slots(pool))?;
        let timer = if self.stirred().contains(id) { 0 } else { !self.pool_deadlines[id] };
        let closures = [
            (supply.has(GAP), detail.opens_at.get()),
            (supply.has(SHUT), detail.shut_until),
            (detail.refilling.get() != 0, detail.refill_at.get()),
        ];
        let timed = closures.into_iter().all(|(closed, until)| !closed || timer <= until);
        ensure(timed && !supply.has(GRANTING), Broken::Stuck(pool))
    }

    /// Returns how many rows the pool lists.
    fn audit_lists(&self, id: usize) -> Result<usize, Broken> {
        let (pool, broken) = (&self.pools[id], Broken::Line(self.handle(id)));
        let first = pool.line.first().map(|row| self.books[row].node.key);
        let lined = pool.line.iter(&self.books).map(|row| (row, State::Waiting, false));
        let parked = self.details[id].parked.iter(&self.books).map(|row| (row, State::Waiting, true));
        let holding = pool.holders.iter(&self.books).map(|row| (row, State::Held, false));
        let mut listed = 0;
        for (row, state, parked) in lined.chain(parked).chain(holding) {
            let (book, in_line) = (&self.books[row], state == State::Waiting && !parked);
            let belongs =
                book.claim.is_active() && book.claim.pool() == id && book.claim.is_holding() == (state == State::Held);
            ensure(belongs && self.books[row].parked == parked && (!in_line || first <= Some(book.node.key)), broken)?;
            listed += 1;
        }
        ensure(pool.parent().is_some() || pool.lined as usize == self.lined_below(id).count(), broken)?;
        ensure(!pool.is(Traits::LINKED) || self.first_key(id) == Some(self.details[id].node.key), broken)?;
        ensure(!pool.is(Traits::SKIPPING | Traits::RESERVED | Traits::TIDY_UP), broken)?;
        Ok(listed)
    }

    fn audit_row(&self, row: usize, agent: Agent, lane: Lane) -> Result<(), Broken> {
        let (claim, booked) = (self.hot[row].claim(), self.books[row].claim);
        let reserved = self.personal[agent.index() as usize].reserved.get() != 0;
        ensure(!claim.has(WRITING) && !reserved, Broken::Unfinished(agent, lane))?;
        let on_live_pool = !claim.is_active() || self.pools[claim.pool()].generation != 0;
        let new_ticket = claim.is_holding() && (claim.has(ENDED) || !booked.is_holding());
        let charged = !new_ticket || self.pools[claim.pool()].grant != Grant::AtTick;
        let changed = self.changed().contains(row);
        let agrees = !claim.has(ENDED)
            && claim.is_active() == booked.is_active()
            && (!claim.is_active() || claim.booked() == booked);
        ensure(on_live_pool && charged && (changed || agrees), Broken::Books(agent, lane))?;
        // This tick's grants get their pickup timers at the next.
        let exempt = changed || claim.is(State::Granted) && self.books[row].since == self.header.now;
        let due = if claim.is_holding() {
            self.ticket_deadline(row, claim, self.lease_start(row)).0
        } else if claim.has(BARRED) && self.notes[row].report.get() == 0 {
            self.notes[row].barred_until.get()
        } else {
            self.next_look(row, claim)
        };
        ensure(exempt || !self.row_deadlines[row] <= due, Broken::Timer(agent, lane))
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use core::time::Duration;

    use super::*;
    use crate::state::list::List;
    use crate::{Arbiter, Ask, PoolRules, Slots};

    const HOLDER: Agent = Agent::new(0, 0);

    /// Audits a pool with one holder and two waiters, after `damage`.
    fn audit_after(damage: impl FnOnce(&mut Arbiter<4, 2>)) -> (Pool, Broken) {
        let mut arbiter = Arbiter::<4, 2>::new();
        let pool = arbiter.add_pool(PoolRules::slots(Slots::first(1))).unwrap();
        for agent in (0..3).map(|index| Agent::new(index, 0)) {
            arbiter.add_agent(agent).unwrap();
            assert!(arbiter.request(agent, Ask::new(pool)).is_waiting());
        }
        (0..2).for_each(|_| arbiter.tick(Duration::from_millis(1)));
        assert_eq!(arbiter.audit(), Ok(()));
        damage(&mut arbiter);
        (pool, arbiter.audit().unwrap_err())
    }

    #[test]
    fn each_planted_fault_is_named() {
        let flip =
            |bits| move |arbiter: &mut Arbiter<4, 2>| arbiter.pools[0].word.set(arbiter.pools[0].word.get() ^ bits);
        let (pool, broken) = audit_after(flip(1));
        assert_eq!(broken, Broken::Usage(pool));
        assert_eq!(alloc::format!("{broken}"), "pool 0: usage is not the sum of live leases");
        assert_eq!(audit_after(flip(1 << 33)).1, Broken::Slots(pool));
        assert_eq!(audit_after(flip(GAP)).1, Broken::Stuck(pool));
        assert_eq!(audit_after(|arbiter| arbiter.books[2].node.key.time = 0).1, Broken::Line(pool));
        assert_eq!(audit_after(|arbiter| arbiter.row_deadlines[0] = 0).1, Broken::Timer(HOLDER, Lane::ATTACK));
        let set = |flag| move |arbiter: &mut Arbiter<4, 2>| arbiter.hot[0].word.set(arbiter.hot[0].word.get() | flag);
        assert_eq!(audit_after(set(WRITING)).1, Broken::Unfinished(HOLDER, Lane::ATTACK));
        assert_eq!(audit_after(set(1 << 60)).1, Broken::Books(HOLDER, Lane::ATTACK));
        let drop_holder = |arbiter: &mut Arbiter<4, 2>| {
            arbiter.pools[0].holders = List::default();
            arbiter.pools[0].word.set(0);
        };
        assert_eq!(audit_after(drop_holder).1, Broken::Unlisted);
    }
}
