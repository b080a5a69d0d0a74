//! Who holds a pool's tickets, and who waits for them.

use core::iter;
use core::time::Duration;

use arrayvec::ArrayVec;
use heapless::binary_heap::{BinaryHeap, Max};

use crate::state::claim::{Claim, ENDED, State};
use crate::state::heap::Key;
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Pool, Ticket};
use crate::types::rules::Grant;
use crate::types::time::{Instant, Span};

/// One of a pool's [holders](ArbiterIn::holders).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holder {
    /// Who holds what, from which pool.
    pub ticket: Ticket,
    /// Whether it is locked.
    pub locked: bool,
    /// The time since its grant.
    pub held_for: Duration,
}

/// One of a pool's [waiters](ArbiterIn::waiters).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Waiter {
    /// Who waits.
    pub agent: Agent,
    /// The pool that it asked.
    pub pool: Pool,
    /// The time since it joined the line.
    pub waited: Duration,
    /// It has stepped aside, being cooling or not ready. It keeps its place.
    pub aside: bool,
}

/// A ticket that a pool's word counts.
#[derive(Clone, Copy)]
pub(super) struct Lease {
    pub row: usize,
    pub agent: Agent,
    pub claim: Claim,
    pub since: Instant,
}

impl<S: Storage> ArbiterIn<S> {
    /// The holders of a pool and of the pools below it, by index. A dead pool has none.
    ///
    /// A pool that grants at the tick answers as of the last tick. One that grants on the spot is up to date.
    pub fn holders(&self, pool: Pool) -> impl Iterator<Item = Holder> {
        let top = self.id_of(pool).ok();
        let rows = move || top.into_iter().flat_map(|top| self.leases_below(top)).map(|lease| lease.row);
        let on_the_spot = top.is_some_and(|top| self.pools[top].grant != Grant::AtTick);
        ascending(rows).filter_map(move |row| self.lease_in(row, on_the_spot)).map(|lease| Holder {
            ticket: lease.claim.ticket(lease.agent, self.handle(lease.claim.pool())),
            locked: lease.claim.is(State::Locked),
            held_for: Span::between(lease.since, self.header.now).into(),
        })
    }

    /// The waiters of a pool and of the pools below it, as of the last tick: the line in order, then those aside.
    ///
    /// Every 32 items cost one pass over all the waiters, so take the first few of a long line.
    pub fn waiters(&self, pool: Pool) -> impl Iterator<Item = Waiter> {
        let top = self.id_of(pool).ok();
        let keys = move || {
            let lined =
                top.into_iter().flat_map(|top| self.lined_below(top)).map(|row| (false, self.books[row].node.key));
            let parked = top.into_iter().flat_map(|top| self.parked_below(top));
            lined.chain(parked.map(|row| (true, Key { time: self.books[row].since, id: row as u32, ..Key::default() })))
        };
        ascending(keys).map(|(aside, Key { id, .. })| {
            let (row, book) = (id as usize, &self.books[id as usize]);
            let waited = Span::between(book.since, self.header.now).into();
            Waiter { agent: self.booked_agent(row), pool: self.handle(book.claim.pool()), waited, aside }
        })
    }

    pub(super) fn lined_below(&self, top: usize) -> impl Iterator<Item = usize> {
        self.subtree(top).flat_map(|id| self.pools[id].line.iter(&self.books))
    }

    pub(super) fn parked_below(&self, top: usize) -> impl Iterator<Item = usize> {
        self.subtree(top).flat_map(|id| self.details[id].parked.iter(&self.books))
    }

    pub(super) fn leases_below(&self, top: usize) -> impl Iterator<Item = Lease> {
        let on_the_spot = self.pools[top].grant != Grant::AtTick;
        let booked = self.holders_below(top).filter(move |&row| !(on_the_spot && self.changed().contains(row)));
        let changed = on_the_spot.then(|| self.changed().iter()).into_iter().flatten();
        let leases = booked.chain(changed).filter_map(move |row| self.lease_in(row, on_the_spot));
        leases.filter(move |lease| self.path(lease.claim.pool()).any(|id| id == top))
    }

    pub(super) fn lease_in(&self, row: usize, on_the_spot: bool) -> Option<Lease> {
        let (book, claim) = (&self.books[row], self.hot[row].claim());
        let lease = if on_the_spot {
            let booked = book.claim.is_holding() && !claim.has(ENDED);
            Lease { row, agent: self.agent_in(row), claim, since: if booked { book.since } else { self.header.now } }
        } else {
            Lease { row, agent: self.booked_agent(row), claim: book.claim, since: book.since }
        };
        lease.claim.is_holding().then_some(lease)
    }
}

/// The distinct items of `items()` in order, with no allocation: each pass finds the next batch.
fn ascending<T: Ord + Copy, I: Iterator<Item = T>>(items: impl Fn() -> I) -> impl Iterator<Item = T> {
    const BATCH: usize = 32;
    let (mut batch, mut last, mut more) = (ArrayVec::<T, BATCH>::new(), None, true);
    iter::from_fn(move || {
        if batch.is_empty() && more {
            let mut least = BinaryHeap::<T, Max, BATCH>::new();
            for item in items().filter(|&item| Some(item) > last) {
                if least.is_full() && least.peek() > Some(&item) {
                    least.pop();
                }
                let _ = least.push(item);
            }
            more = least.is_full();
            while least.pop().is_some_and(|item| batch.try_push(item).is_ok()) {}
        }
        batch.pop().inspect(|&item| last = Some(item))
    })
}
