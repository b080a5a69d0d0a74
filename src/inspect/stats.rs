//! Counts and times for agents and pools, and the history.

use core::time::Duration;

use crate::state::claim::State;
use crate::state::log::Transition;
use crate::state::pool::{GAP, SHUT, Traits};
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::error::Error;
use crate::types::handle::{Agent, Lane, Pool, Slots};
use crate::types::time::Span;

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
    /// Its grants, up to this moment.
    pub turns: u32,
    /// Its longest time in line, the present wait included.
    pub longest_wait: Duration,
    /// The time since it last released a ticket that it had picked up. A ticket that was taken away does not count.
    pub since_last_attack: Option<Duration>,
}

/// A pool's state and record. Tickets from the pools below it count too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PoolStats {
    /// Its budget.
    pub capacity: u16,
    /// The units in live leases.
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
}

impl<S: Storage> ArbiterIn<S> {
    /// What a pool can give: now if it grants on the spot, and otherwise as of the last tick.
    pub fn availability(&self, pool: Pool) -> Result<Availability, Error> {
        let mut free = Availability { units: u16::MAX, slots: Slots::empty(), open: true };
        for pool in self.path(self.id_of(pool)?).map(|id| &self.pools[id]) {
            let (supply, bypassed) = (pool.supply(), pool.is(Traits::BYPASSED));
            free.open &= !supply.has(if bypassed { SHUT } else { SHUT | GAP });
            if !bypassed {
                free.units = free.units.min(pool.capacity.saturating_sub(supply.out()));
                free.slots |= Slots::from_bits_retain(pool.open_slots & !supply.taken());
            }
        }
        Ok(free)
    }

    /// An agent's turns and waits in a lane.
    pub fn agent_stats(&self, agent: Agent, lane: Lane) -> Result<AgentStats, Error> {
        let row = self.row_of(agent, lane)?;
        let (claim, book, notes, now) = (self.hot[row].claim(), &self.books[row], &self.notes[row], self.header.now);
        let waiting = book.claim.is(State::Waiting) && !book.replaced;
        let waited = if waiting { Span::between(book.since, now) } else { Span::ZERO };
        let finished_at = self.finished_at(row, claim).checked_sub(1);
        Ok(AgentStats {
            turns: u32::from(notes.laps.get()) << 16 | u32::from(claim.serial()),
            longest_wait: self.records[row].longest_wait.max(waited).into(),
            since_last_attack: finished_at.map(|at| Span::between(at, now).into()),
        })
    }

    /// A pool's use, peak, idle time and losses.
    pub fn pool_stats(&self, pool: Pool) -> Result<PoolStats, Error> {
        let id = self.id_of(pool)?;
        let (pool, detail, now) = (&self.pools[id], &self.details[id], self.header.now);
        let until_calm = detail.calm_at.get().saturating_sub(now);
        let pressure = detail.rules.pressure.map_or(0, |meter| until_calm.div_ceil(meter.decay.0.max(1)));
        let idle = if pool.is(Traits::IDLE) { now.wrapping_sub(pool.idle_clock) } else { pool.idle_clock };
        Ok(PoolStats {
            capacity: pool.capacity,
            in_use: self.in_use(id),
            refilling: detail.refilling.get(),
            pressure: pressure.try_into().unwrap_or(u32::MAX),
            peak: pool.peak.get(),
            idle: Duration::from_nanos(idle),
            expiries: detail.expiries,
            steals: detail.steals,
        })
    }

    /// The last 128 transitions, oldest first, as ticks took them in. It is in no snapshot and no hash.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = Transition> + Clone {
        self.history.iter()
    }
}
