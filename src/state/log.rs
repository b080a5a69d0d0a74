//! What ticks write down: events for the game, and history for whoever debugs it.

use core::time::Duration;

use crate::types::handle::{Agent, Pool};
use crate::types::status::{End, Event};
use crate::types::time::Instant;

/// How many transitions the history keeps.
const HISTORY: usize = 128;

/// An [`Event`] in 16 bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notice {
    pub agent: Agent,
    /// The pool's bits, with the reason for an end in bits 48..56.
    pub what: u64,
}

impl Notice {
    #[inline(always)]
    pub fn what(pool: Pool, end: Option<End>) -> u64 {
        pool.to_bits() | end.map_or(0, |end| end as u64) << 48
    }

    #[inline(always)]
    pub fn pool_in(what: u64) -> Pool {
        Pool::from_bits(what & !(0xFF << 48))
    }

    #[inline(always)]
    pub fn end_in(what: u64) -> Option<End> {
        End::from_code((what >> 48) as u8)
    }

    #[inline(always)]
    pub fn pool(self) -> Pool {
        Self::pool_in(self.what)
    }

    #[inline(always)]
    pub fn end(self) -> Option<End> {
        Self::end_in(self.what)
    }

    #[inline(always)]
    pub fn event(self) -> Event {
        let (agent, pool) = (self.agent, self.pool());
        self.end().map_or(Event::Granted { agent, pool }, |reason| Event::Ended { agent, pool, reason })
    }
}

/// The latest transitions, in a ring.
#[derive(Default)]
pub(crate) struct History {
    entries: [[Entry; HISTORY / 4]; 4],
    /// How many there have ever been.
    count: u64,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    at: Instant,
    agent: Agent,
    pool: u64,
    change: Change,
}

impl History {
    #[inline(always)]
    pub fn push(&mut self, at: Instant, agent: Agent, pool: Pool, change: Change) {
        self.entries.as_flattened_mut()[self.count as usize % HISTORY] =
            Entry { at, agent, pool: pool.to_bits(), change };
        self.count = self.count.wrapping_add(1);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Transition> + Clone {
        (self.count.saturating_sub(HISTORY as u64)..self.count).map(|nth| {
            let Entry { at, agent, pool, change } = self.entries.as_flattened()[nth as usize % HISTORY];
            Transition { at, agent, pool: Pool::from_bits(pool), change }
        })
    }
}

/// What happened to a claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Change {
    /// It joined the line, or moved to another pool's.
    #[default]
    Joined,
    /// It was granted, from the line or on the spot.
    Granted,
    /// It was locked.
    Locked,
    /// It was unlocked.
    Unlocked,
    /// It ended.
    Ended(End),
    /// This many tickets were granted on the spot and ended between two ticks. The pool is the last that was asked.
    BriefTurns(u16),
}

/// One entry of the [history](crate::ArbiterIn::history).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Transition {
    pub(crate) at: Instant,
    /// Whose claim it was.
    pub agent: Agent,
    /// The pool that it asked.
    pub pool: Pool,
    /// What happened.
    pub change: Change,
}

impl Transition {
    /// The game time at which it happened.
    pub fn at(&self) -> Duration {
        Duration::from_nanos(self.at)
    }
}
