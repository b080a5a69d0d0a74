//! Counts and times for agents and pools.

use core::time::Duration;

use crate::api::handle::Slots;
use crate::api::time::{Instant, Span};
use crate::fight::Fight;
use crate::pools::supply::{GAP, PENDING, SHUT};
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::rows::claim::State;
use crate::store::storage::Storage;

/// What a pool can give. It is cheap to read and to compare, so a planner can replan when it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Availability {
    /// The least room in the pool and those above it.
    pub units: u16,
    /// The slots that are neither taken nor blocked.
    pub slots: Slots,
    /// No pool on the path is shut or in a gap.
    pub open: bool,
}

/// An agent's record in one lane, since it was added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AgentStats {
    /// The turns that it has begun, up to this moment. An offer that it did not take is none.
    pub turns: u32,
    /// How many of those were with each choice of its ask, wrapping at 65,536.
    pub choices: [u16; 4],
    /// The offers that it let lapse, up to 65,535: the sign of an agent that sleeps in line.
    pub lapsed: u16,
    /// Its longest time in line, the present wait included.
    pub longest_wait: Duration,
    /// The time since it last released a ticket. One that was taken away does not count.
    pub since_last_attack: Option<Duration>,
}

/// A pool's state and record. Tickets from the pools below it count too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoolStats {
    /// Its budget.
    pub capacity: u16,
    /// The units in tickets and offers.
    pub in_use: u16,
    /// Released units that have yet to come back.
    pub refilling: u16,
    /// The pressure meter.
    pub pressure: u32,
    /// The most units that were ever in use.
    pub peak: u16,
    /// The game time that it has spent with nothing in use.
    pub idle: Duration,
    /// Leases that ran out: the sign of a forgotten release.
    pub expiries: u32,
    /// Tickets that were stolen.
    pub steals: u32,
    /// Offers that lapsed.
    pub lapsed: u32,
    /// How many are in line, as of the last tick. Those that have stepped aside do not count.
    pub waiters: u32,
}

#[inline]
pub(crate) fn availability(pools: &Pools<impl Storage>, id: usize) -> Availability {
    let mut free = Availability { units: u16::MAX, slots: Slots::empty(), open: true };
    for pool in pools.reach(id) {
        let (supply, pool) = (pools.on_offer(pool), &pools[pool]);
        let bypassed = pool.is(Traits::BYPASSED);
        free.open &= !supply.has(if bypassed { SHUT } else { SHUT | GAP | PENDING });
        if !bypassed {
            free.units = free.units.min(pool.capacity.saturating_sub(supply.out()));
            free.slots |= Slots::from_bits_retain(pool.open_slots & !supply.taken());
        }
    }
    free
}

#[inline]
pub(crate) fn is_short(f: &Fight<impl Storage>, id: usize) -> bool {
    f.pools.in_use(id) < f.pools.rules(id).minimum && f.lines.waiting(id) == 0 && !f.pools[id].supply().has(SHUT)
}

#[inline]
pub(crate) fn of_row(rows: &Rows<impl Storage>, row: usize, now: Instant) -> AgentStats {
    let record = rows.record(row);
    let turns = record.turns.get().wrapping_add(rows.claim(row).serial().wrapping_sub(record.known.serial()).into());
    let [second, third, fourth] = record.fallbacks.each_ref().map(|count| count.get());
    let waited = if record.known.is(State::Waiting) { Span::between(record.since, now) } else { Span::ZERO };
    AgentStats {
        turns,
        choices: [(turns as u16).wrapping_sub(second).wrapping_sub(third).wrapping_sub(fourth), second, third, fourth],
        lapsed: record.lapsed,
        longest_wait: record.longest_wait.max(waited).into(),
        since_last_attack: rows.finished_at(row, now).checked_sub(1).map(|at| Span::between(at, now).into()),
    }
}

pub(crate) fn of_pool(f: &Fight<impl Storage>, id: usize) -> PoolStats {
    let (pacing, tally) = (f.pools.pacing(id), f.pools.tally(id, f.clock.now));
    PoolStats {
        capacity: f.pools[id].capacity,
        in_use: f.pools.in_use(id),
        refilling: pacing.refill.units.get(),
        pressure: f.pools.rules(id).pressure.map_or(0, |rule| pacing.meter.level(rule, f.clock.now)),
        peak: tally.peak,
        idle: Duration::from_nanos(tally.idle.0),
        expiries: tally.losses.expiries,
        steals: tally.losses.steals,
        lapsed: tally.losses.lapsed,
        waiters: f.lines.waiting(id),
    }
}
