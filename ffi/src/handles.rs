//! Names for agents, pools, lanes, cooldowns, slots, tickets and claims.

use combat_tokens::{Agent, Pool, Slots, Ticket};

/// A supply of tickets. Zero names no pool, and a handle is dead once its pool is removed.
pub type ct_pool = u64;

/// A timer that a grant starts, and that asks name. Zero names none.
pub type ct_cooldown = u16;

/// A set of slots: bit N is slot N.
pub type ct_slots = u32;

/// What a claim is for. An agent has at most one claim in each lane.
pub type ct_lane = u8;

/// The default lane, and the one that `ct_revoke` ends.
pub const CT_LANE_ATTACK: ct_lane = 0;
/// The lane for places around a target.
pub const CT_LANE_POSITION: ct_lane = 1;
/// The lane for barks and dialogue.
pub const CT_LANE_VOICE: ct_lane = 2;
/// In place of a lane: none.
pub const CT_NO_LANE: ct_lane = 255;
/// In place of a slot's number: none.
pub const CT_NO_SLOT: u8 = 255;
/// In place of an agent's index: nobody.
pub const CT_NOBODY: u32 = 0xFFFF_FFFF;

pub(crate) fn optional_pool(pool: ct_pool) -> Option<Pool> {
    (pool != 0).then(|| Pool::from_bits(pool))
}

pub(crate) fn slot_set(slots: ct_slots) -> Slots {
    Slots::from_bits_retain(slots)
}

/// An enemy, named by the engine's own entity id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct ct_agent {
    /// Below `ct_sizes.agents`.
    pub index: u32,
    /// Any number. Generations are compared for equality only.
    pub generation: u32,
}

impl From<ct_agent> for Agent {
    #[inline(always)]
    fn from(agent: ct_agent) -> Self {
        Self::new(agent.index, agent.generation)
    }
}

impl From<Agent> for ct_agent {
    #[inline(always)]
    fn from(agent: Agent) -> Self {
        Self { index: agent.index(), generation: agent.generation() }
    }
}

impl From<Option<Agent>> for ct_agent {
    fn from(agent: Option<Agent>) -> Self {
        agent.map_or(Self { index: CT_NOBODY, generation: 0 }, Self::from)
    }
}

/// One grant to one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_ticket {
    /// Who holds it.
    pub agent: ct_agent,
    /// The pool of the choice that was granted.
    pub pool: ct_pool,
    /// It counts up with each of the agent's turns in this lane, wrapping.
    pub serial: u16,
    /// The units that it draws, after clamping.
    pub cost: u16,
    /// The number of its slot, or `CT_NO_SLOT`.
    pub slot: u8,
    /// Which choice was granted: 0 for the ask itself, 1 for its first fallback, and so on.
    pub choice: u8,
    /// 1 if the pool was bypassed, so that the ticket draws only on the pools above it.
    pub bypassed: u8,
}

impl From<Option<Ticket>> for ct_ticket {
    #[inline]
    fn from(ticket: Option<Ticket>) -> Self {
        let Some(Ticket { agent, pool, serial, cost, slot, choice, bypassed }) = ticket else {
            return Self { agent: None.into(), pool: 0, serial: 0, cost: 0, slot: CT_NO_SLOT, choice: 0, bypassed: 0 };
        };
        let slot = slot.unwrap_or(CT_NO_SLOT);
        Self { agent: agent.into(), pool: pool.to_bits(), serial, cost, slot, choice, bypassed: bypassed.into() }
    }
}

/// How a `ct_claim` names its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_naming {
    /// By `pool`.
    CT_BY_POOL,
    /// By `lane`, on any pool.
    CT_BY_LANE,
    /// By `pool` and `serial`: that grant and no later one.
    CT_BY_TICKET,
}

/// Names an agent's ticket or place in line. With only `agent` and `pool` set, it names the claim on that pool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct ct_claim {
    /// Whose claim.
    pub agent: ct_agent,
    /// The pool of the ticket or the offer, or of the ask that waits.
    pub pool: ct_pool,
    /// A `ct_naming`.
    pub naming: u32,
    /// The ticket's serial.
    pub serial: u16,
    /// The lane.
    pub lane: ct_lane,
}

/// `on_claim!(claim, arbiter.method(more))` is `Ok(arbiter.method(agent, which, more))`, or a code for a bad naming.
///
/// Each naming has its own copy of the call, since one that takes any `Which` is much slower.
macro_rules! on_claim {
    ($claim:expr, $arbiter:ident.$method:ident($($more:expr)?)) => {{
        use combat_tokens::{Lane, Pool, Ticket};
        use $crate::handles::ct_naming::*;
        let ct_claim { agent, pool, naming, serial, lane } = $claim;
        let (agent, pool) = (agent.into(), Pool::from_bits(pool));
        if naming == CT_BY_POOL as u32 {
            Ok($arbiter.$method(agent, pool, $($more)?))
        } else if naming == CT_BY_LANE as u32 {
            Ok($arbiter.$method(agent, Lane(lane), $($more)?))
        } else if naming == CT_BY_TICKET as u32 {
            // The other fields describe a ticket, and play no part in naming it.
            let ticket = Ticket { agent, pool, serial, cost: 0, slot: None, choice: 0, bypassed: false };
            Ok($arbiter.$method(agent, ticket, $($more)?))
        } else {
            Err(ct_code::CT_ERROR_OUT_OF_RANGE)
        }
    }};
}

pub(crate) use on_claim;

/// Names the agent's claim on a pool. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_on_pool(agent: ct_agent, pool: ct_pool) -> ct_claim {
    ct_claim { agent, pool, ..ct_claim::default() }
}

/// Names the agent's claim in a lane, on any pool. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_in_lane(agent: ct_agent, lane: ct_lane) -> ct_claim {
    ct_claim { agent, lane, naming: ct_naming::CT_BY_LANE as u32, ..ct_claim::default() }
}

/// Names one grant and no later one, for a call that may come late, as from an animation event. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_of_ticket(ticket: ct_ticket) -> ct_claim {
    ct_claim { serial: ticket.serial, naming: ct_naming::CT_BY_TICKET as u32, ..ct_on_pool(ticket.agent, ticket.pool) }
}

/// A pool's row, which is below `ct_sizes.pools`: an index for your own tables. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_pool_index(pool: ct_pool) -> u16 {
    Pool::from_bits(pool).index()
}

/// The lane of a pool's claims. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_pool_lane(pool: ct_pool) -> ct_lane {
    Pool::from_bits(pool).lane().0
}
