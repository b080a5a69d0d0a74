//! What the model remembers, and what follows from it by counting.

use core::time::Duration;
use std::collections::{BTreeMap, HashMap};

use combat_tokens::{Agent, Cooldown, End, Error, Event, Lane, Pool, PoolRules, Scope, Span, Ticket};

use super::super::call::Terms;
use super::super::director::{AGENTS, LANES};

/// Nanoseconds, so wide that nothing overflows.
pub type Time = i128;

pub const NEVER: Time = 1 << 100;
pub const MILLISECOND: Time = 1_000_000;
pub const DAY: Time = 86_400_000 * MILLISECOND;

pub fn time(span: impl Into<Span>) -> Time {
    let span = span.into();
    if span == Span::FOREVER { NEVER } else { span.0.into() }
}

pub fn duration(time: Time) -> Duration {
    Duration::from_nanos(time as u64)
}

/// A lane and an agent's index: rows sort in the order in which a tick visits them.
pub type RowId = (Lane, u32);

/// The number of a tick, and a place among that tick's grants in one tree.
pub type Turn = (u64, u32);

/// A place in line. Lower goes first.
pub type Key = (i64, Time, Turn, RowId);

#[derive(Default)]
pub struct Model {
    pub now: Time,
    pub ticks: u64,
    pub agents: BTreeMap<u32, AgentState>,
    pub rows: BTreeMap<RowId, Row>,
    /// Pools are never forgotten, so that no handle is given out twice.
    pub dead_pools: Vec<Pool>,
    pub pools: Vec<PoolState>,
    pub cooldowns: HashMap<Cooldown, CooldownState>,
}

#[derive(Default)]
pub struct AgentState {
    pub agent: Agent,
    pub timers: HashMap<Cooldown, Time>,
    pub close: Option<(Pool, Time)>,
    pub next_shove: Time,
}

pub struct CooldownState {
    pub row: usize,
    pub scope: Scope,
    pub length: Time,
    pub shared_until: Time,
    pub kept: Option<Keep>,
}

/// The waiter that a shared cooldown is kept for.
#[derive(Clone, Copy)]
pub struct Keep {
    pub key: Key,
    pub arrival: Time,
    pub until: Time,
}

#[derive(Clone)]
pub struct PoolState {
    pub handle: Pool,
    pub parent: Option<Pool>,
    pub rules: PoolRules,
    /// Tickets may still hold slots that new rules took away.
    pub ever_had_slots: bool,
    pub blocked: u32,
    pub bypassed: bool,
    pub shut_until: Time,
    pub gap_until: Time,
    /// When the pressure meter will have fallen to zero.
    pub calm_at: Time,
    pub refilling: u16,
    pub next_refill: Time,
    pub has_line: bool,
    pub last_turn: Turn,
    pub peak: u16,
    pub idle: Time,
    pub expiries: u32,
    pub steals: u32,
}

#[derive(Default)]
pub struct Row {
    pub claim: Option<Claim>,
    /// The claim as it was last taken in.
    pub booked: Option<Claim>,
    /// A ticket that has ended and is yet to be refunded.
    pub owed: Option<Refund>,
    /// What the agent has yet to hear of.
    pub loss: Option<(Pool, End)>,
    /// What the next tick will report.
    pub report: Option<Event>,
    pub barred_until: Option<Time>,
    /// Grants on the spot that are yet to be taken in.
    pub spot_grants: u32,
    /// The pool of the row's latest claim.
    pub last_pool: Option<Pool>,
    pub record: Record,
}

/// The part of a row that starts afresh with each agent.
#[derive(Default)]
pub struct Record {
    pub turns: u32,
    pub last_turn: Turn,
    pub longest_wait: Time,
    pub last_attack: Option<Time>,
    pub reissue_at: Time,
}

#[derive(Clone)]
pub struct Claim {
    pub agent: Agent,
    pub pool: Pool,
    pub terms: Terms,
    pub arrival: Time,
    pub passed: u8,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// A waiter that the next take-in will file.
    Unfiled,
    InLine(Key),
    Parked {
        until: Time,
    },
    Holding(Lease),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Lease {
    pub ticket: Ticket,
    pub granted: Time,
    pub renewed: Time,
    pub picked_up: bool,
    pub locked: bool,
    /// It was won on the spot, and is yet to be taken in.
    pub fresh: bool,
}

#[derive(Clone, Copy)]
pub struct Refund {
    pub ticket: Ticket,
    pub end: End,
    pub named_gap: Option<Time>,
}

impl Claim {
    pub fn key(&self) -> Option<Key> {
        if let Place::InLine(key) = self.place { Some(key) } else { None }
    }

    pub fn lease(&self) -> Option<Lease> {
        if let Place::Holding(lease) = self.place { Some(lease) } else { None }
    }
}

impl Row {
    pub fn lease(&self) -> Option<Lease> {
        self.claim.as_ref()?.lease()
    }

    pub fn lease_mut(&mut self) -> Option<&mut Lease> {
        if let Place::Holding(lease) = &mut self.claim.as_mut()?.place { Some(lease) } else { None }
    }

    pub fn is_barred(&self) -> bool {
        self.barred_until.is_some() || self.report.is_some()
    }
}

pub fn lanes() -> impl Iterator<Item = Lane> {
    (0..LANES as u8).map(Lane)
}

pub fn check_lane(lane: Lane) -> Result<(), Error> {
    if usize::from(lane.0) < LANES { Ok(()) } else { Err(Error::UnknownLane) }
}

pub fn check_index(agent: Agent) -> Result<(), Error> {
    if (agent.index() as usize) < AGENTS { Ok(()) } else { Err(Error::IndexOutOfRange) }
}

pub fn slot_bit(ticket: Ticket) -> u32 {
    ticket.slot.map_or(0, |slot| 1 << slot)
}

impl Model {
    pub fn check_agent(&self, agent: Agent) -> Result<(), Error> {
        check_index(agent)?;
        self.agents.get(&agent.index()).filter(|known| known.agent == agent).map(|_| ()).ok_or(Error::UnknownAgent)
    }

    pub fn check_row(&self, agent: Agent, lane: Lane) -> Result<(), Error> {
        check_index(agent).and(check_lane(lane)).and(self.check_agent(agent))
    }

    pub fn check_pool(&self, pool: Pool) -> Result<&PoolState, Error> {
        self.pools.iter().find(|known| known.handle == pool).ok_or(Error::UnknownPool)
    }

    pub fn pool(&self, pool: Pool) -> &PoolState {
        self.check_pool(pool).expect("the pool is live")
    }

    pub fn pool_mut(&mut self, pool: Pool) -> &mut PoolState {
        self.pools.iter_mut().find(|known| known.handle == pool).expect("the pool is live")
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

    pub fn row_ids(&self) -> Vec<RowId> {
        self.rows.keys().copied().collect()
    }

    /// The rows whose claims pass a test.
    pub fn rows_where(&self, test: impl Fn(&Claim) -> bool) -> Vec<RowId> {
        self.rows.iter().filter(|(_, row)| row.claim.as_ref().is_some_and(&test)).map(|(&id, _)| id).collect()
    }

    /// The pool and all above it.
    pub fn path(&self, pool: Pool) -> Vec<Pool> {
        std::iter::successors(Some(pool), |&pool| self.pool(pool).parent).collect()
    }

    pub fn root(&self, pool: Pool) -> Pool {
        self.pool(pool).parent.map_or(pool, |parent| self.root(parent))
    }

    pub fn is_within(&self, pool: Pool, top: Pool) -> bool {
        pool == top || self.pool(pool).parent.is_some_and(|parent| self.is_within(parent, top))
    }

    /// The pool and all below it.
    pub fn family(&self, top: Pool) -> Vec<Pool> {
        self.pools.iter().map(|pool| pool.handle).filter(|&pool| self.is_within(pool, top)).collect()
    }

    pub fn draws_on(&self, ticket: Ticket, pool: Pool) -> bool {
        self.is_within(ticket.pool, pool) && !(ticket.bypassed && ticket.pool == pool)
    }

    pub fn drawn_pools(&self, ticket: Ticket) -> Vec<Pool> {
        self.path(ticket.pool).into_iter().filter(|&pool| self.draws_on(ticket, pool)).collect()
    }

    /// The units and slots that are out of a pool, but for the tickets in `spared`.
    pub fn usage(&self, pool: Pool, spared: &[Ticket]) -> (u32, u32) {
        let tickets = self
            .rows
            .values()
            .flat_map(|row| [row.lease().map(|lease| lease.ticket), row.owed.map(|owed| owed.ticket)]);
        let tickets = tickets.flatten().filter(|ticket| !spared.contains(ticket) && self.draws_on(*ticket, pool));
        tickets.fold((0, 0), |(units, slots), ticket| (units + u32::from(ticket.cost), slots | slot_bit(ticket)))
    }

    pub fn room(&self, pool: Pool, spared: &[Ticket]) -> u32 {
        let state = self.pool(pool);
        u32::from(state.rules.capacity).saturating_sub(self.usage(pool, spared).0 + u32::from(state.refilling))
    }

    pub fn free_slots(&self, pool: Pool, spared: &[Ticket]) -> u32 {
        self.pool(pool).unblocked() & !self.usage(pool, spared).1
    }
}

impl PoolState {
    pub fn has_slots(&self) -> bool {
        !self.rules.slots.is_empty()
    }

    pub fn unblocked(&self) -> u32 {
        self.rules.slots.bits() & !self.blocked
    }

    pub fn start_gap(&mut self, until: Time) {
        self.gap_until = self.gap_until.max(until);
    }

    /// The meter in whole units: one that has begun to fall still counts.
    pub fn pressure(&self, now: Time) -> Time {
        self.rules.pressure.map_or(0, |meter| ((self.calm_at - now).max(0) + time(meter.decay) - 1) / time(meter.decay))
    }
}
