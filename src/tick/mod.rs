//! The tick: it takes in the calls, advances the clock, expires what is due, then grants, once.

mod bare;
mod books;
mod deadlines;
mod expiry;
mod grant;
mod keep;
mod ledger;
mod line;
mod look_ahead;
mod prefetch;
mod serve;
pub(crate) mod steal;

use core::time::Duration;

use crate::state::log::Notice;
use crate::state::storage::{Storage, StorageMut};
use crate::state::tables::ArbiterIn;
use crate::types::status::Event;
use crate::types::time::{LAST_INSTANT, Span};

/// The most that one tick advances, so that one wild `dt` cannot use the clock up.
const LONGEST_STEP: Span = Span::millis(30 * 24 * 60 * 60 * 1_000);

impl<S: StorageMut> ArbiterIn<S> {
    /// Ends a frame that took `dt` of game time, at most 30 days. With zero, time stands still and grants go on.
    ///
    /// Calls made since the last tick are stamped with that tick's time. The cost follows what changed or fell due.
    pub fn tick(&mut self, dt: Duration) {
        self.take_in();
        self.time_pickups();
        self.header.events = 0;
        self.header.ticks = self.header.ticks.wrapping_add(1);
        self.header.now = Span::new(dt).min(LONGEST_STEP).after(self.header.now).min(LAST_INSTANT);
        self.expire();
        self.serve();
    }

    /// Takes in the calls made so far, in row order.
    pub(crate) fn take_in(&mut self) {
        self.drain(Self::changed, |arbiter, rows| {
            arbiter.prefetch_changed(rows);
            for row in rows.iter() {
                if !arbiter.settle_bare(row) {
                    arbiter.settle(row);
                }
            }
        });
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// What the last tick did: every grant from a line, and every end that an agent did not ask for, once each.
    ///
    /// The next tick replaces them. The loop may call `request` and `release`.
    ///
    /// ```
    /// # use combat_tokens::{Agent, Arbiter, Ask, Event, PoolRules};
    /// # use core::time::Duration;
    /// # let mut arbiter = Arbiter::<8, 2>::new();
    /// # let player = arbiter.add_pool(PoolRules::budget(1))?;
    /// # let grunt = Agent::new(0, 0);
    /// # arbiter.add_agent(grunt)?;
    /// let _ = arbiter.request(grunt, Ask::new(player));
    /// arbiter.tick(Duration::from_millis(16));
    /// for event in arbiter.events() {
    ///     if let Event::Granted { agent, pool } = event {
    ///         assert!(arbiter.request(agent, Ask::new(pool)).is_held());
    ///     }
    /// }
    /// # assert_eq!(arbiter.events().len(), 1);
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    #[inline]
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + Clone {
        self.last_notices().iter().map(|notice| notice.event())
    }

    /// The game time that ticks have added up. It stops at 292 years.
    #[inline]
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.header.now)
    }

    #[inline(always)]
    pub(crate) fn last_notices(&self) -> &[Notice] {
        self.notices.all().get(..self.header.events as usize).unwrap_or_default()
    }
}
