//! What an arbiter has one of: the clock, the counters, and how far its tables have been used.

use core::ops::Range;

use super::heap::Heap;
use super::storage::Sizes;
use super::timers::BLOCK;
use crate::types::time::Instant;

#[derive(Default)]
pub(crate) struct Header {
    pub now: Instant,
    pub ticks: u64,
    pub seed: u64,
    /// The generation of the last pool added. One counter serves all rows, so a snapshot needs no dead pools.
    pub generation: u32,
    /// How many of `notices` are the last tick's events.
    pub events: u32,
    /// No agent has had an index this high.
    pub agent_end: u32,
    /// No pool has had a row this high.
    pub pool_end: u32,
    /// The free rows below `pool_end`.
    pub vacancies: Heap,
}

/// Evenly spaced runs of rows.
pub(super) struct Runs {
    count: usize,
    stride: usize,
    len: usize,
}

impl Runs {
    fn first(len: usize) -> Self {
        Self { count: 1, stride: 0, len }
    }

    pub fn ranges(self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count).map(move |run| run * self.stride..run * self.stride + self.len)
    }
}

/// The part of each kind of table that either of two arbiters has used. The rest is empty in both.
pub(super) struct Used {
    sizes: Sizes,
    agents: usize,
    pools: usize,
    events: usize,
}

impl Used {
    pub fn by(sizes: Sizes, [a, b]: [&Header; 2]) -> Self {
        let (agents, pools) = (a.agent_end.max(b.agent_end) as usize, a.pool_end.max(b.pool_end) as usize);
        Self { sizes, agents, pools, events: a.events.max(b.events) as usize }
    }

    pub fn none(&self) -> Runs {
        Runs::first(0)
    }

    pub fn single(&self) -> Runs {
        Runs::first(1)
    }

    pub fn agents(&self) -> Runs {
        Runs::first(self.agents)
    }

    pub fn pools(&self) -> Runs {
        Runs::first(self.pools)
    }

    pub fn events(&self) -> Runs {
        Runs::first(self.events)
    }

    pub fn lanes(&self) -> Runs {
        Runs { count: self.sizes.lanes, stride: self.sizes.agents, len: self.agents }
    }

    /// The words of the pools' marks and timers.
    pub fn pool_index(&self) -> Runs {
        Runs::first(self.sizes.pools.div_ceil(BLOCK) + 1)
    }

    /// The words of the rows' marks and timers.
    pub fn row_index(&self) -> Runs {
        Runs::first((self.sizes.agents * self.sizes.lanes).div_ceil(BLOCK) + 1)
    }
}
