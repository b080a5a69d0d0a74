//! Agents coming and going, and their ties to pools.

use combat_tokens::{Agent, End, Error, Event, Grant, Pool};

use super::super::director::AGENTS;
use super::reach::Reach;
use super::row::{Claim, Record, Refund, RowId};
use super::state::{AgentState, Model, check_index, ensure, lanes};

impl Model {
    pub fn add_agent(&mut self, agent: Agent) -> Result<(), Error> {
        check_index(agent)?;
        let index = agent.index();
        ensure(!self.keeps_key_at(index), Error::IndexTaken)?;
        // An engine may pick the id of an agent that was once handed out.
        self.spawned.iter_mut().filter(|(old, _)| *old == agent).for_each(|(old, _)| *old = Agent::new(u32::MAX, 0));
        lanes().for_each(|lane| _ = self.rows.entry((lane, index)).or_default());
        if self.agents.contains_key(&index) {
            self.clear_index(index, End::Removed);
        }
        let first_serial = self.just_removed.get(&index).copied().unwrap_or(self.turns_as_of_tick);
        lanes().for_each(|lane| self.row((lane, index)).serial = first_serial);
        self.agents.insert(index, AgentState { agent, first_serial, ..AgentState::default() });
        Ok(())
    }

    pub fn spawn_agent(&mut self, key: u64) -> Result<Agent, Error> {
        let is_free = |index: &u32| !self.agents.contains_key(index) && !self.keeps_key_at(*index);
        let index = (0..AGENTS as u32).find(is_free).ok_or(Error::AgentTableFull)?;
        let agent = Agent::new(index, u32::MAX - self.spawned.len() as u32);
        self.add_agent(agent)?;
        self.spawned.push((agent, key));
        Ok(agent)
    }

    pub fn set_key(&mut self, agent: Agent, key: u64) -> Result<(), Error> {
        self.check_agent(agent)?;
        self.spawned.iter_mut().find(|(keyed, _)| *keyed == agent).map(|it| it.1 = key).ok_or(Error::UnknownAgent)
    }

    pub fn key_of(&mut self, agent: Agent) -> Option<u64> {
        let key = self.keys().find(|&(keyed, _)| keyed == agent).map(|(_, key)| key);
        self.reach_if(key.is_some() && self.check_agent(agent).is_err(), Reach::KeyOutlivedAgent);
        key
    }

    /// Those of live agents, and of agents that an event names or will.
    fn keys(&self) -> impl Iterator<Item = (Agent, u64)> {
        self.spawned.iter().copied().filter(|&(keyed, _)| {
            let mut events = self.events.iter().chain(self.rows.values().filter_map(|row| row.report.as_ref()));
            self.check_agent(keyed).is_ok()
                || events.any(|&(Event::Granted { agent, .. } | Event::Ended { agent, .. })| agent == keyed)
        })
    }

    fn keeps_key_at(&self, index: u32) -> bool {
        self.keys().any(|(agent, _)| agent.index() == index)
    }

    pub fn sweep_key(&mut self, gone: u64) {
        self.sweep(&self.keys().filter(|&(_, key)| key == gone).map(|(agent, _)| agent).collect::<Vec<_>>());
    }

    pub fn remove_agent(&mut self, agent: Agent) -> Result<(), Error> {
        self.check_agent(agent).map(|()| self.clear_index(agent.index(), End::Removed))
    }

    pub fn sweep(&mut self, gone: &[Agent]) {
        let swept: Vec<_> = self.agents.values().map(|own| own.agent).filter(|agent| gone.contains(agent)).collect();
        swept.into_iter().for_each(|agent| self.clear_index(agent.index(), End::Swept));
    }

    fn clear_index(&mut self, index: u32, end: End) {
        for id in lanes().map(|lane| (lane, index)) {
            self.turn_stagger_into_kill(id, end);
            self.end_alone(id, end, None);
        }
        let turns = lanes().map(|lane| self.rows[&(lane, index)].record.turns).sum::<u32>() as u16;
        self.turns_of_removed = self.turns_of_removed.wrapping_add(turns);
        self.just_removed.insert(index, self.agents[&index].first_serial.wrapping_add(turns));
        for id in lanes().map(|lane| (lane, index)) {
            self.take_in_row(id);
            let row = self.row(id);
            (row.loss, row.barred_until, row.record) = (None, None, Record::default());
        }
        self.agents.remove(&index);
        let owned = self.pools.iter_mut().filter_map(|pool| pool.owner.take_if(|owner| owner.index() == index)).count();
        self.reach_if(owned > 0, Reach::OwnerLeft);
    }

    /// A ticket that was revoked and not yet taken in ends as its agent does.
    fn turn_stagger_into_kill(&mut self, id: RowId, end: End) {
        let row = self.row(id);
        let (Some(ticket), Some(Event::Ended { agent, pool, reason: End::Revoked })) = (row.lost_ticket, row.report)
        else {
            return;
        };
        row.report = (end == End::Swept).then_some(Event::Ended { agent, pool, reason: end });
        row.owed.iter_mut().filter(|owed| owed.end == Some(End::Revoked)).for_each(|owed| owed.end = Some(end));
        if self.pool(pool).rules.grant != Grant::AtTick {
            self.refund(Refund { ticket, end: Some(end), named_gap: None });
        }
    }

    pub fn tie(&mut self, agent: Agent, pool: Option<Pool>) -> Result<(), Error> {
        self.check_agent(agent)?;
        if let Some(pool) = pool {
            self.check_pool(pool)?;
            self.pool_mut(pool).ever_had_ties = true;
        }
        self.agent_mut(agent.index()).tie = pool;
        Ok(())
    }

    pub fn set_owner(&mut self, pool: Pool, owner: Option<Agent>) -> Result<(), Error> {
        self.check_pool(pool)?;
        owner.map_or(Ok(()), |agent| self.check_agent(agent))?;
        self.pool_mut(pool).ever_had_ties |= owner.is_some();
        self.pool_mut(pool).owner = owner;
        Ok(())
    }

    pub fn abandoned_pools(&self) -> Vec<Pool> {
        let mut pools: Vec<_> = self.pools.iter().filter(|pool| pool.ever_had_ties).map(|pool| pool.handle).collect();
        pools.retain(|&pool| self.agents.values().all(|own| own.tie != Some(pool)));
        pools.retain(|&pool| self.pool(pool).owner.is_none());
        pools.sort_by_key(|pool| pool.index());
        pools
    }

    /// Step 5 of the tick.
    pub fn remove_abandoned_pools(&mut self) {
        for pool in self.abandoned_pools() {
            let locks_it = |claim: &Claim| claim.pool == pool && claim.lease().is_some_and(|lease| lease.locked);
            if !self.rows_where(locks_it).is_empty() {
                self.reach(Reach::AbandonedPoolKeptByLock);
            } else if self.check_pool(pool).is_ok() {
                self.remove_family(pool);
                self.reach(Reach::AbandonedPoolRemoved);
            }
        }
    }
}
