//! Who holds a pool's tickets, and who waits for them.

use core::iter;
use core::time::Duration;

use arrayvec::ArrayVec;
use heapless::binary_heap::{BinaryHeap, Max};

use crate::api::handle::{Agent, Pool, Ticket};
use crate::api::time::{Instant, Span};
use crate::fight::Fight;
use crate::rows::claim::{Claim, ENDED, State};
use crate::store::heap::Key;
use crate::store::storage::Storage;
use crate::tick::offer;

/// One of a pool's [holders](crate::ArbiterIn::holders).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Holder {
    /// Who holds what, from which pool.
    pub ticket: Ticket,
    /// Whether it is locked.
    pub locked: bool,
    /// It is an offer that the agent has yet to take, and `ticket` is what it would get.
    pub offered: bool,
    /// The time since its turn began, or since the offer was made.
    pub held_for: Duration,
}

/// One of a pool's [waiters](crate::ArbiterIn::waiters).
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

/// A ticket or an offer that a pool's word counts.
#[derive(Clone, Copy)]
pub(crate) struct Lease {
    pub row: usize,
    pub claim: Claim,
    pub since: Instant,
}

/// What a row draws from pools that grant on the spot, or from those that do not.
pub(super) fn lease_in(f: &Fight<impl Storage>, row: usize, on_the_spot: bool) -> Option<Lease> {
    let known = f.rows.known(row);
    let claim = if on_the_spot { f.rows.claim(row) } else { known };
    let since = match claim.state() {
        State::Offered => offer::made_at(f, row),
        _ if known.is_ticket() && !claim.has(ENDED) => f.rows.record(row).since,
        _ => f.clock.now,
    };
    (claim.draws() && f.pools.gate(claim.pool()).is_on_the_spot() == on_the_spot).then_some(Lease { row, claim, since })
}

/// Whether the row has a ticket from `pool` that is in no list yet.
fn is_new(f: &Fight<impl Storage>, row: usize, pool: usize) -> bool {
    let claim = f.rows.claim(row);
    claim.is_ticket() && claim.pool() == pool && has_left_list(f, row)
}

/// Whether a row's claim is no longer the one for which a pool lists it as a holder.
fn has_left_list(f: &Fight<impl Storage>, row: usize) -> bool {
    let (claim, known) = (f.rows.claim(row), f.rows.known(row));
    claim.has(ENDED) || !known.draws() || known.pool() != claim.pool()
}

/// The rows that a pool has granted on the spot since the tick, the latest first. The chain leads astray from a row that
/// has moved on.
fn chain(f: &Fight<impl Storage>, pool: usize) -> impl Iterator<Item = usize> {
    let row_in = |link: u32| (link as usize).checked_sub(1).map(|row| row.min(f.rows.count() - 1));
    iter::successors(row_in(f.pools[pool].last_granted.get()), move |&row| row_in(f.rows.link(row)))
}

fn is_chain_whole(f: &Fight<impl Storage>, pool: usize) -> bool {
    // A row that was granted twice makes a loop. Bypassed tickets draw no units here, and a squad has up to 16.
    let longest = usize::from(f.pools.in_use(pool)) + 16;
    let is_linked = |row| f.rows.link(row) as usize <= f.rows.count();
    chain(f, pool).enumerate().all(|(at, row)| at < longest && is_new(f, row, pool) && is_linked(row))
}

pub(crate) fn leases_below(f: &Fight<impl Storage>, top: usize) -> impl Iterator<Item = Lease> {
    let on_the_spot = f.pools.gate(top).is_on_the_spot();
    let listed = f
        .pools
        .drawing_on(top)
        .flat_map(move |id| f.lines.holders(id).filter(move |&row| !(on_the_spot && has_left_list(f, row))));
    let chained = on_the_spot && f.pools.drawing_on(top).all(|id| is_chain_whole(f, id));
    let by_chain =
        chained.then(|| f.pools.drawing_on(top).flat_map(|id| chain(f, id).take(1 << 16))).into_iter().flatten();
    let by_marks = (on_the_spot && !chained).then(|| f.rows.changed.iter()).into_iter().flatten().filter(move |&row| {
        let pool = f.rows.claim(row).pool();
        is_new(f, row, pool) && f.pools.reach(pool).any(|id| id == top)
    });
    listed.chain(by_chain).chain(by_marks).filter_map(move |row| lease_in(f, row, on_the_spot))
}

pub(crate) fn holders(f: &Fight<impl Storage>, top: usize) -> impl Iterator<Item = Holder> {
    let on_the_spot = f.pools.gate(top).is_on_the_spot();
    let rows = in_row_order(move || leases_below(f, top).map(|lease| lease.row));
    rows.filter_map(move |row| lease_in(f, row, on_the_spot)).map(|Lease { row, claim, since }| Holder {
        ticket: f.ticket(row, if claim.is_ticket() { claim } else { claim.with_next_serial() }),
        locked: claim.is(State::Locked),
        offered: !claim.is_ticket(),
        held_for: Span::between(since, f.clock.now).into(),
    })
}

pub(super) fn lined_below(f: &Fight<impl Storage>, top: usize) -> impl Iterator<Item = usize> {
    f.pools.subtree(top).flat_map(|id| f.lines.queued(id))
}

pub(super) fn parked_below(f: &Fight<impl Storage>, top: usize) -> impl Iterator<Item = usize> {
    f.pools.subtree(top).flat_map(|id| f.lines.parked(id))
}

pub(crate) fn waiters(f: &Fight<impl Storage>, top: usize) -> impl Iterator<Item = Waiter> {
    let keys = move || {
        let by_wait = |row| Key { time: f.rows.record(row).since, id: row as u32, ..Key::default() };
        let parked = parked_below(f, top).map(move |row| (true, by_wait(row)));
        lined_below(f, top).map(|row| (false, offer::key_of(f, row))).chain(parked)
    };
    ascending(keys).map(|(aside, key)| {
        let (row, record) = (key.id as usize, f.rows.record(key.id as usize));
        let waited = Span::between(record.since, f.clock.now).into();
        Waiter { agent: f.rows.agent_in(row), pool: f.pools.handle(record.known.pool()), waited, aside }
    })
}

/// The distinct rows of `rows()` in order, with no allocation: each pass marks those in a window of 8,192.
fn in_row_order<I: Iterator<Item = usize>>(rows: impl Fn() -> I) -> impl Iterator<Item = usize> {
    const WORDS: usize = 128;
    let (mut window, mut start, mut word, mut words) = ([0u64; WORDS], 0, 0, 0);
    let mut next_start = rows().min();
    iter::from_fn(move || {
        loop {
            if let Some(bits) = window.get_mut(word).filter(|_| word < words) {
                let lowest = bits.trailing_zeros() as usize;
                *bits &= bits.wrapping_sub(1);
                if lowest < 64 {
                    return Some(start + word * 64 + lowest);
                }
                word += 1;
                continue;
            }
            (start, word, words) = (next_start.take()?, 0, 0);
            for offset in rows().filter_map(|row| row.checked_sub(start)) {
                match window.get_mut(offset / 64) {
                    Some(bits) => (*bits, words) = (*bits | 1 << (offset % 64), words.max(offset / 64 + 1)),
                    None => next_start = Some(next_start.unwrap_or(usize::MAX).min(start + offset)),
                }
            }
        }
    })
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
