//! The calls that ask for a ticket.

use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::ask::Ask;
use crate::types::handle::Agent;
use crate::types::status::Status;
use crate::types::terms::ReadTerms;

impl<S: Storage> ArbiterIn<S> {
    /// Asks for a ticket, or picks one up. Call it every frame, or once to join the line and once on each event.
    ///
    /// | The agent | Result |
    /// |---|---|
    /// | waits, same terms | Nothing is written. |
    /// | waits, other terms | The new terms replace the old, and it keeps its place. |
    /// | holds a ticket that covers a choice | Held. Only a new priority is taken; the lease is not extended. |
    /// | holds another ticket, or has a claim on another pool in the lane | Refused as [`Busy`](crate::Refusal::Busy). |
    /// | lost its last claim | Never held, and [`Status::lost`] gives the reason, once. |
    ///
    /// A ticket covers a choice that has the cost and cooldowns that it was granted for, and accepts its slot.
    ///
    /// ```
    /// # use combat_tokens::{Agent, Arbiter, Ask, PoolRules};
    /// # use core::time::Duration;
    /// # let mut arbiter = Arbiter::<8, 2>::new();
    /// # let player = arbiter.add_pool(PoolRules::budget(1))?;
    /// # let grunt = Agent::new(0, 0);
    /// # arbiter.add_agent(grunt)?;
    /// assert!(arbiter.request(grunt, Ask::new(player)).is_waiting());
    /// arbiter.tick(Duration::from_millis(16));
    /// assert!(arbiter.request(grunt, Ask::new(player)).is_held());
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    #[inline(always)]
    pub fn request(&self, agent: Agent, ask: Ask) -> Status {
        match ask.error {
            Some(error) => Status::Refused(error.into()),
            None if ask.terms.is_plain() => self.request_plain(agent, ask.pool, ask.terms.choice(0).cost),
            None if self.waits_on(agent, ask.pool, &ask.terms) => Status::Waiting { lost: None },
            // A copy, so that only this rare branch needs the ask in memory.
            None => self.claim(agent, ask.pool, &ask.terms.copied(), false),
        }
    }

    /// A [`request`](Self::request) that may change the pool or the terms of the agent's claim in the lane.
    ///
    /// A waiter keeps the time that it has waited. A holder whose ticket covers the ask keeps it, and a locked one is
    /// refused. Otherwise, if the new pool grants at the tick, the old ticket goes at once and the agent joins the line.
    /// If it grants on the spot, the old ticket goes only once the new one is won, and pools that both draw on are not
    /// charged twice. A switch starts no gap, refill or reissue delay for the old ticket.
    #[inline]
    pub fn switch(&self, agent: Agent, ask: Ask) -> Status {
        match ask.error {
            Some(error) => Status::Refused(error.into()),
            None => self.claim(agent, ask.pool, &ask.terms.copied(), true),
        }
    }
}
