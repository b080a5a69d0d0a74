//! The last tick's events.

use core::ops::Range;

use crate::api::handle::{Agent, Lane, Pool};
use crate::api::status::{End, Event};
use crate::store::extent::{One, PerEvent};
use crate::store::storage::{Storage, StorageMut};
use crate::store::table::{Table, tables};

/// An [`Event`] in 14 bytes.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(2))]
struct Notice {
    /// The agent's index in bits 0..24, the lane in 24..28, and the reason for an end above.
    who: u32,
    agent_generation: u32,
    pool_generation: u32,
    pool: u16,
}

impl Notice {
    #[inline(always)]
    fn names(self) -> (Agent, Pool) {
        let pool = Pool::new(self.pool.into(), self.pool_generation, Lane((self.who >> 24 & 15) as u8));
        (Agent::new(self.who & 0xFF_FFFF, self.agent_generation), pool)
    }

    #[inline(always)]
    fn event(self) -> Event {
        let ((agent, pool), end) = (self.names(), End::from_code((self.who >> 28) as u8));
        end.map_or(Event::Granted { agent, pool }, |reason| Event::Ended { agent, pool, reason })
    }
}

#[derive(Default)]
struct Counts {
    events: u32,
    /// How many of the events have been handed out by `unreviewed`.
    reviewed: u32,
}

tables! {
    struct Log {
        counts: Table<S, Counts, One>,
        /// A row has at most one, so they always fit.
        notices: Table<S, Notice, PerEvent>,
    }
}

impl<S: Storage> Log<S> {
    #[inline(always)]
    pub fn event_count(&self) -> usize {
        self.counts.events as usize
    }

    #[inline(always)]
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + Clone {
        self.notices.all().get(..self.event_count()).unwrap_or_default().iter().map(|notice| notice.event())
    }

    /// The agent and the pool of an event.
    #[inline(always)]
    pub fn names(&self, at: usize) -> (Agent, Pool) {
        self.notices[at].names()
    }

    pub fn event(&self, at: usize) -> Option<Event> {
        self.notices.all().get(at).map(|notice| notice.event())
    }
}

impl<S: StorageMut> Log<S> {
    #[inline(always)]
    pub fn clear_events(&mut self) {
        (self.counts.events, self.counts.reviewed) = (0, 0);
    }

    /// The positions of the events that this has not given before.
    #[inline(always)]
    pub fn unreviewed(&mut self) -> Range<usize> {
        let events = self.counts.events;
        core::mem::replace(&mut self.counts.reviewed, events) as usize..events as usize
    }

    /// Reports an end, or with none a grant.
    #[inline(always)]
    pub fn announce(&mut self, agent: Agent, pool: Pool, end: Option<End>) {
        let at = self.event_count();
        self.notices[at] = Notice {
            who: agent.index() | u32::from(pool.lane().0) << 24 | end.map_or(0, |end| end as u32) << 28,
            agent_generation: agent.generation(),
            pool_generation: pool.generation(),
            pool: pool.index(),
        };
        self.counts.events += 1;
    }

    /// Sorts the events from `first` on. It is a Shell sort, since `core`'s sorts can reach a panic.
    pub fn sort_events<K: Ord>(&mut self, first: usize, key: impl Fn(Agent, Pool) -> K) {
        let (end, key) = (self.event_count(), |notice: Notice| key(notice.names().0, notice.names().1));
        let mut gap = end.saturating_sub(first);
        while gap > 1 {
            gap = (gap * 5 / 11).max(1);
            for mut at in first + gap..end {
                let notice = self.notices[at];
                while at >= first + gap && key(self.notices[at - gap]) > key(notice) {
                    self.notices[at] = self.notices[at - gap];
                    at -= gap;
                }
                self.notices[at] = notice;
            }
        }
    }
}
