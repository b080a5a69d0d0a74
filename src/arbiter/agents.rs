//! Adding and removing agents.

use super::ArbiterIn;
use crate::api::error::Error;
use crate::api::handle::{Agent, Lane, Pool};
use crate::api::status::End;
use crate::fight::Fight;
use crate::store::storage::{Storage, StorageMut};
use crate::tick::agents::vacate;

impl<S: StorageMut> ArbiterIn<S> {
    /// Lets an agent make claims. Any agent at its index is removed first, and nothing of its history is kept.
    ///
    /// An agent from [`spawn_agent`](Self::spawn_agent) is never replaced: its index is refused.
    pub fn add_agent(&mut self, agent: Agent) -> Result<(), Error> {
        let (fight, index) = (&mut self.fight, agent.index() as usize);
        if index >= fight.rows.agent_count() {
            return Err(Error::IndexOutOfRange);
        }
        if fight.keys.has_index(index) {
            return Err(Error::IndexTaken);
        }
        if fight.rows.is_live(index) {
            vacate(fight, index, End::Removed);
        }
        fight.rows.occupy(agent);
        Ok(())
    }

    /// Adds an agent at the lowest free index, and keeps a key of the game's with it: an entity's id, or a pointer.
    ///
    /// A removed agent's index is free at once, unless an event names that agent or will. It is then free when a tick
    /// has replaced the event, which takes two ticks at most. Keys need not differ.
    ///
    /// ```
    /// # use combat_tokens::Arbiter;
    /// let mut arbiter = Arbiter::<64, 8>::new();
    /// let grunt = arbiter.spawn_agent(0xC0FFEE)?;
    /// assert_eq!(arbiter.key_of(grunt), Some(0xC0FFEE));
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    pub fn spawn_agent(&mut self, key: u64) -> Result<Agent, Error> {
        let agent = self.fight.keys.hand_out(&self.fight.rows, key).ok_or(Error::AgentTableFull)?;
        self.fight.rows.occupy(agent);
        Ok(agent)
    }

    /// Gives an agent from [`spawn_agent`](Self::spawn_agent) another key, as when a load has given its entity a new id.
    ///
    /// An agent from `add_agent` has none, and is refused as unknown.
    pub fn set_key(&mut self, agent: Agent, key: u64) -> Result<(), Error> {
        let (index, _) = self.fight.rows.find(agent, Lane::ATTACK)?;
        self.fight.keys.has_index(index).then(|| self.fight.keys.put(index, key)).ok_or(Error::UnknownAgent)
    }

    /// Death or despawn: ends all of the agent's claims, locked or not. No event reports it.
    pub fn remove_agent(&mut self, agent: Agent) -> Result<(), Error> {
        let (index, _) = self.fight.rows.find(agent, Lane::ATTACK)?;
        vacate(&mut self.fight, index, End::Removed);
        Ok(())
    }

    /// Removes every agent that the engine no longer has. The next tick reports each claim that this ends.
    ///
    /// It asks about all agents, including those from [`spawn_agent`](Self::spawn_agent).
    pub fn sweep(&mut self, mut is_alive: impl FnMut(Agent) -> bool) {
        self.sweep_with(|_, agent| is_alive(agent));
    }

    /// The same as [`sweep`](Self::sweep), but asks by key. It leaves the agents that have none.
    pub fn sweep_keys(&mut self, mut is_alive: impl FnMut(u64) -> bool) {
        self.sweep_with(|fight, agent| fight.keys.of(&fight.rows, agent).is_none_or(&mut is_alive));
    }

    fn sweep_with(&mut self, mut is_alive: impl FnMut(&Fight<S>, Agent) -> bool) {
        let (fight, mut from) = (&mut self.fight, 0);
        while let Some(index) = fight.rows.next_used(from) {
            if fight.rows.is_live(index) && !is_alive(fight, fight.rows.agent_in(index)) {
                vacate(fight, index, End::Swept);
            }
            from = index + 1;
        }
    }

    /// Ties an agent to a pool, in place of any other, or with `None` unties it. Removing the agent unties it too.
    ///
    /// Once the last of a pool's ties is gone, and no ticket of its own is locked, a tick removes it. Until then each
    /// tick shuts it. So a squad's pool goes with its last member. For a target's pools, see [`set_owner`](Self::set_owner).
    pub fn tie(&mut self, agent: Agent, pool: Option<Pool>) -> Result<(), Error> {
        let (index, _) = self.fight.rows.find(agent, Lane::ATTACK)?;
        let pool = pool.map(|pool| self.fight.pools.id_of(pool)).transpose()?;
        self.fight.ties.set(index, pool);
        Ok(())
    }

    /// Gives a pool an owner, in place of any other, so that a target's pools go when it does.
    ///
    /// An agent may own any number of pools beside its own [tie](Self::tie). The owner counts as one of the pool's ties,
    /// so `None` lets the pool go just as removing the owner does.
    pub fn set_owner(&mut self, pool: Pool, owner: Option<Agent>) -> Result<(), Error> {
        let id = self.fight.pools.id_of(pool)?;
        let owner = owner.map(|agent| self.fight.rows.find(agent, Lane::ATTACK)).transpose()?;
        self.fight.ties.set_owner(id, owner.map(|(index, _)| index));
        Ok(())
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// Whether this agent has been added, and not removed or replaced.
    #[inline]
    pub fn has_agent(&self, agent: Agent) -> bool {
        self.fight.rows.find(agent, Lane::ATTACK).is_ok()
    }

    /// The key that [`spawn_agent`](Self::spawn_agent) was given.
    ///
    /// A removed agent keeps its key while one of the [`events`](Self::events) names it, or one of the next tick's will.
    #[inline]
    pub fn key_of(&self, agent: Agent) -> Option<u64> {
        self.fight.keys.of(&self.fight.rows, agent)
    }

    /// The agent that [owns](Self::set_owner) the pool.
    pub fn owner(&self, pool: Pool) -> Result<Option<Agent>, Error> {
        let fight = &self.fight;
        fight.pools.id_of(pool).map(|id| fight.ties.owner_of(id).map(|index| fight.rows.agent_in(index)))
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
