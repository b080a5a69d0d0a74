//! Queries for planners: what a pool can give, what is in an agent's way, and the figures for each.

use combat_tokens::{AgentStats, Availability, Cooldown, Lane, Obstacle, Pool, PoolStats, Status};

use crate::arbiter::{ct_arbiter, shared};
use crate::ask::ct_ask;
use crate::code::{ct_code, ct_end};
use crate::handles::{ct_agent, ct_cooldown, ct_lane, ct_pool, ct_slots};
use crate::pointer::{Optional, give, input, run};
use crate::time::{seconds, seconds_or_unset};

/// What a pool can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_availability {
    /// The slots that are neither taken nor blocked.
    pub slots: ct_slots,
    /// The least room in the pool and those above it.
    pub units: u16,
    /// No pool on the path is shut or in a gap.
    pub open: bool,
}

/// What a pool can give: now if it grants on the spot, and otherwise as of the last tick. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_availability(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    availability: *mut ct_availability,
) -> ct_code {
    give(availability, || {
        let Availability { units, slots, open } = shared(arbiter)?.availability(Pool::from_bits(pool))?;
        Ok(ct_availability { slots: slots.bits(), units, open })
    })
}

/// How many are in line in a pool and below it, as of the last tick, leaving out those aside. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_line_length(arbiter: *const ct_arbiter, pool: ct_pool, length: *mut u32) -> ct_code {
    give(length, || Ok(shared(arbiter)?.line_length(Pool::from_bits(pool))?))
}

/// Whether a pool is below its `minimum`, is not shut, and has nobody in line: the time to press someone to attack.
/// Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_is_short(arbiter: *const ct_arbiter, pool: ct_pool, is_short: *mut bool) -> ct_code {
    give(is_short, || Ok(shared(arbiter)?.is_short(Pool::from_bits(pool))?))
}

/// What stands between an agent and a ticket.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_obstacle {
    /// The pool that is in the way, which may be above the one that was asked, or zero.
    pub pool: ct_pool,
    /// How long it lasts, or `CT_UNSET`.
    pub remaining: f64,
    /// Of those who hold what the agent needs, the one whose lease ends first, or `CT_NOBODY`.
    pub holder: ct_agent,
    /// The first of those who are ahead, or `CT_NOBODY`.
    pub first_in_line: ct_agent,
    /// How many are ahead in that pool's line. `CT_REFUSED_LINE` with none means that the next tick should grant.
    pub ahead: u32,
    /// The cooldown that is in the way, or zero.
    pub cooldown: ct_cooldown,
    /// With `CT_REFUSED_LOST`, why.
    pub lost: ct_end,
}

pub(crate) unsafe fn give_obstacle(out: *mut ct_obstacle, found: Result<(), Obstacle>) -> Result<ct_code, ct_code> {
    let out = Optional::new(out)?;
    let Err(Obstacle { reason, pool, cooldown, holder, remaining, ahead, first_in_line }) = found else {
        return Ok(ct_code::CT_OK);
    };
    out.write(ct_obstacle {
        pool: pool.map_or(0, Pool::to_bits),
        remaining: seconds_or_unset(remaining),
        holder: holder.into(),
        first_in_line: first_in_line.into(),
        ahead,
        cooldown: cooldown.map_or(0, Cooldown::to_bits),
        lost: Status::Refused(reason).lost().into(),
    });
    Ok(reason.into())
}

/// `CT_OK` if the agent has a ticket in the lane, and otherwise why not. It takes time in proportion to the line.
///
/// With a `CT_REFUSED_*` code, `obstacle`, or null, gets the details. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_explain(
    arbiter: *const ct_arbiter,
    agent: ct_agent,
    lane: ct_lane,
    obstacle: *mut ct_obstacle,
) -> ct_code {
    run(|| give_obstacle(obstacle, shared(arbiter)?.explain(agent.into(), Lane(lane)).map(drop)))
}

/// `CT_OK` if this ask would be granted as things stand, on the spot or at the next tick. It asks for nothing.
///
/// With a `CT_REFUSED_*` code, `obstacle`, or null, gets the details. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_would_grant(
    arbiter: *const ct_arbiter,
    ask: *const ct_ask,
    obstacle: *mut ct_obstacle,
) -> ct_code {
    run(|| {
        let (arbiter, ask) = (shared(arbiter)?, input(ask)?);
        give_obstacle(obstacle, arbiter.would_grant(ask.agent.into(), ask.whole()?))
    })
}

/// An agent's record in one lane, since it was added.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_agent_stats {
    /// Its longest time in line, the present wait included.
    pub longest_wait: f64,
    /// The time since it last released a ticket, or `CT_UNSET`.
    pub since_last_attack: f64,
    /// The turns that it has begun. An offer that it did not take is none.
    pub turns: u32,
    /// How many of those were with each choice of its ask, wrapping.
    pub choices: [u16; 4],
    /// The offers that it let lapse, up to 65,535: the sign of an agent that sleeps in line.
    pub lapsed: u16,
}

/// An agent's turns and waits in a lane. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_agent_stats(
    arbiter: *const ct_arbiter,
    agent: ct_agent,
    lane: ct_lane,
    stats: *mut ct_agent_stats,
) -> ct_code {
    give(stats, || {
        let AgentStats { turns, choices, lapsed, longest_wait, since_last_attack } =
            shared(arbiter)?.agent_stats(agent.into(), Lane(lane))?;
        let (longest_wait, since_last_attack) = (seconds(longest_wait), seconds_or_unset(since_last_attack));
        Ok(ct_agent_stats { longest_wait, since_last_attack, turns, choices, lapsed })
    })
}

/// A pool's state and record. Tickets from the pools below it count too.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_pool_stats {
    /// Its budget.
    pub capacity: u16,
    /// The units in tickets and offers.
    pub in_use: u16,
    /// Released units that have yet to come back.
    pub refilling: u16,
    /// The most units that were ever in use.
    pub peak: u16,
    /// The time that it has spent with nothing in use.
    pub idle: f64,
    /// The pressure meter.
    pub pressure: u32,
    /// Leases that ran out: the sign of a forgotten release.
    pub expiries: u32,
    /// Tickets that were stolen.
    pub steals: u32,
    /// Offers that lapsed.
    pub lapsed: u32,
    /// As from `ct_get_line_length`.
    pub waiters: u32,
}

/// A pool's use, peak, line, idle time and losses. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_pool_stats(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    stats: *mut ct_pool_stats,
) -> ct_code {
    give(stats, || {
        let PoolStats { capacity, in_use, refilling, pressure, peak, idle, expiries, steals, lapsed, waiters } =
            shared(arbiter)?.pool_stats(Pool::from_bits(pool))?;
        let idle = seconds(idle);
        Ok(ct_pool_stats { capacity, in_use, refilling, peak, idle, pressure, expiries, steals, lapsed, waiters })
    })
}
