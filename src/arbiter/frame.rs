//! Ending a frame, and reading what it did.

use core::time::Duration;

use super::ArbiterIn;
use crate::api::status::Event;
use crate::store::storage::{Storage, StorageMut};
use crate::tick;

impl<S: StorageMut> ArbiterIn<S> {
    /// Ends a frame that took `dt` of game time, at most 30 days. With zero, time stands still and grants go on.
    ///
    /// Calls made since the last tick are stamped with that tick's time. The cost follows what changed or fell due.
    pub fn tick(&mut self, dt: Duration) {
        tick::tick(&mut self.fight, dt.into());
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// What the last tick did: every offer, and every end that an agent did not ask for, once each.
    ///
    /// The next tick replaces them. The loop may call `holds`, `request` and `release`.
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
    ///         assert!(arbiter.holds(agent, pool));
    ///     }
    /// }
    /// # assert_eq!(arbiter.events().len(), 1);
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    #[inline]
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + Clone {
        self.fight.log.events()
    }

    /// The game time that ticks have added up. It stops at 292 years.
    #[inline]
    pub fn now(&self) -> Duration {
        Duration::from_nanos(self.fight.clock.now)
    }
}
