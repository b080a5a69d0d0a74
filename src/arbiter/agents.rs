//! Adding and removing agents.

use super::ArbiterIn;
use crate::api::error::Error;
use crate::api::handle::{Agent, Lane, Pool};
use crate::api::status::End;
use crate::store::storage::{Storage, StorageMut};
use crate::tick::agents::vacate;

impl<S: StorageMut> ArbiterIn<S> {
    /// Lets an agent make claims. Any agent at its index is removed first, and nothing of its history is kept.
    pub fn add_agent(&mut self, agent: Agent) -> Result<(), Error> {
        let (fight, index) = (&mut self.fight, agent.index() as usize);
        if index >= fight.rows.agent_count() {
            return Err(Error::IndexOutOfRange);
        }
        if fight.rows.is_live(index) {
            vacate(fight, index, End::Removed);
        }
        fight.rows.occupy(agent);
        Ok(())
    }

    /// Death or despawn: ends all of the agent's claims, locked or not. No event reports it.
    pub fn remove_agent(&mut self, agent: Agent) -> Result<(), Error> {
        let (index, _) = self.fight.rows.find(agent, Lane::ATTACK)?;
        vacate(&mut self.fight, index, End::Removed);
        Ok(())
    }

    /// Removes every agent that the engine no longer has. The next tick reports each claim that this ends.
    pub fn sweep(&mut self, mut is_alive: impl FnMut(Agent) -> bool) {
        let (fight, mut from) = (&mut self.fight, 0);
        while let Some(index) = fight.rows.next_used(from) {
            if fight.rows.is_live(index) && !is_alive(fight.rows.agent_in(index)) {
                vacate(fight, index, End::Swept);
            }
            from = index + 1;
        }
    }

    /// Ties an agent to a pool, in place of any other, or with `None` unties it. Removing the agent unties it too.
    ///
    /// Once the last of a pool's ties is gone, and no ticket of its own is locked, a tick removes it. So a squad's pool
    /// goes with its last member, and a target's with the target.
    pub fn tie(&mut self, agent: Agent, pool: Option<Pool>) -> Result<(), Error> {
        let (index, _) = self.fight.rows.find(agent, Lane::ATTACK)?;
        let pool = pool.map(|pool| self.fight.pools.id_of(pool)).transpose()?;
        self.fight.ties.set(index, pool);
        Ok(())
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// Whether this agent has been added, and not removed or replaced.
    #[inline]
    pub fn has_agent(&self, agent: Agent) -> bool {
        self.fight.rows.find(agent, Lane::ATTACK).is_ok()
    }

    /// Whether the agent is [tied](Self::tie) to the pool.
    #[inline(always)]
    pub fn is_tied(&self, agent: Agent, pool: Pool) -> bool {
        self.has_agent(agent)
            && self.fight.ties.pool_of(agent.index() as usize) == Some(pool.id())
            && self.fight.pools.find(pool).is_ok()
    }

    /// Every agent, by index.
    pub fn agents(&self) -> impl Iterator<Item = Agent> + Clone {
        let rows = &self.fight.rows;
        rows.used().filter(|&index| rows.is_live(index)).map(|index| rows.agent_in(index))
    }
}
