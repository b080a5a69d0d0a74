//! What the model remembers, and how handles find it.

use std::collections::{BTreeMap, HashMap, HashSet};

use combat_tokens::{Agent, Cooldown, Error, Event, Lane, Pool, Scope};

use super::super::director::{AGENTS, LANES};
use super::pool::PoolState;
use super::reach::Reach;
use super::row::{Claim, Row, RowId};
use super::time::Time;

#[derive(Default)]
pub struct Model {
    pub now: Time,
    pub seed: u64,
    pub follow_ups_taken_in: u64,
    pub agents: BTreeMap<u32, AgentState>,
    pub rows: BTreeMap<RowId, Row>,
    pub pools: Vec<PoolState>,
    /// Pools are never forgotten, so that no handle is given out twice.
    pub dead_pools: Vec<Pool>,
    pub cooldowns: HashMap<Cooldown, CooldownState>,
    /// The turns that removed agents had, wrapping.
    pub turns_of_removed: u16,
    /// The same as of the last tick.
    pub turns_as_of_tick: u16,
    /// Each index whose agent was removed since, and where its successor's serials start.
    pub just_removed: HashMap<u32, u16>,
    /// Every agent that was ever handed out, and its key.
    pub spawned: Vec<(Agent, u64)>,
    /// The last tick's.
    pub events: Vec<Event>,
    pub reached: HashSet<Reach>,
}

#[derive(Default)]
pub struct AgentState {
    pub agent: Agent,
    pub first_serial: u16,
    pub timers: HashMap<Cooldown, Time>,
    pub held: Vec<Held>,
    pub close: Option<(Pool, Time)>,
    pub next_shove: Time,
    pub tie: Option<Pool>,
}

/// A cooldown that starts when the end of a ticket is taken in.
pub struct Held {
    pub name: Cooldown,
    pub lane: Lane,
    /// The ticket has ended.
    pub is_over: bool,
}

pub struct CooldownState {
    pub row: usize,
    pub scope: Scope,
    pub length: Time,
    pub from_end: bool,
    pub shared_until: Time,
    /// The last row to be made an offer that names it, or the first of a group.
    pub promised_to: Option<RowId>,
    /// As a pool's.
    pub jumps: u8,
    /// The waiter that misses it if it goes to someone behind.
    pub next: Option<RowId>,
}

pub fn lanes() -> impl Iterator<Item = Lane> {
    (0..LANES as u8).map(Lane)
}

pub fn ensure(holds: bool, error: Error) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(error) }
}

pub fn check_lane(lane: Lane) -> Result<(), Error> {
    ensure(usize::from(lane.0) < LANES, Error::UnknownLane)
}

pub fn check_index(agent: Agent) -> Result<(), Error> {
    ensure((agent.index() as usize) < AGENTS, Error::IndexOutOfRange)
}

impl Model {
    pub fn check_agent(&self, agent: Agent) -> Result<(), Error> {
        check_index(agent)?;
        ensure(self.agents.get(&agent.index()).is_some_and(|known| known.agent == agent), Error::UnknownAgent)
    }

    pub fn check_row(&self, agent: Agent, lane: Lane) -> Result<(), Error> {
        check_index(agent).and(check_lane(lane)).and(self.check_agent(agent))
    }

    pub fn check_pool(&self, pool: Pool) -> Result<&PoolState, Error> {
        self.pools.iter().find(|known| known.handle == pool).ok_or(Error::UnknownPool)
    }

    pub fn check_cooldown(&self, name: Cooldown) -> Result<(), Error> {
        ensure(self.cooldowns.contains_key(&name), Error::UnknownCooldown)
    }

    pub fn pool(&self, pool: Pool) -> &PoolState {
        self.check_pool(pool).expect("the pool is live")
    }

    pub fn pool_mut(&mut self, pool: Pool) -> &mut PoolState {
        self.pools.iter_mut().find(|known| known.handle == pool).expect("the pool is live")
    }

    pub fn cooldown_mut(&mut self, name: Cooldown) -> &mut CooldownState {
        self.cooldowns.get_mut(&name).expect("the ask was checked")
    }

    pub fn agent_mut(&mut self, index: u32) -> &mut AgentState {
        self.agents.get_mut(&index).expect("the agent is live")
    }

    pub fn row(&mut self, id: RowId) -> &mut Row {
        self.rows.get_mut(&id).expect("an agent has had this index")
    }

    pub fn claim(&self, id: RowId) -> &Claim {
        self.rows[&id].claim.as_ref().expect("the row has a claim")
    }

    pub fn claim_mut(&mut self, id: RowId) -> &mut Claim {
        self.row(id).claim.as_mut().expect("the row has a claim")
    }

    pub fn priority(&self, id: RowId) -> i32 {
        self.rows[&id].record.priority
    }

    pub fn row_ids(&self) -> Vec<RowId> {
        self.rows.keys().copied().collect()
    }

    /// The rows whose claims pass a test.
    pub fn rows_where(&self, test: impl Fn(&Claim) -> bool) -> Vec<RowId> {
        self.rows.iter().filter(|(_, row)| row.claim.as_ref().is_some_and(&test)).map(|(&id, _)| id).collect()
    }

    /// Every claim as it was last taken in.
    pub fn seen(&self) -> impl Iterator<Item = &Claim> {
        self.rows.values().filter_map(|row| row.seen.as_ref())
    }
}
