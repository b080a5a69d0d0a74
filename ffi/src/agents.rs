//! Agents, their keys, and the pools that go when they do.

use core::ffi::{c_int, c_void};

use combat_tokens::Pool;

use crate::arbiter::{ct_arbiter, exclusive, shared};
use crate::code::ct_code;
use crate::handles::{CT_NOBODY, ct_agent, ct_pool, optional_pool};
use crate::pointer::{give, give_list, run};

/// Lets an agent make claims. Any agent at its index is removed first, but one from `ct_spawn_agent` is never
/// replaced: that is `CT_ERROR_INDEX_TAKEN`. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_add_agent(arbiter: *mut ct_arbiter, agent: ct_agent) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.add_agent(agent.into())))
}

/// Adds an agent at the lowest free index, and keeps a key of yours with it: an entity's id, or a pointer.
///
/// A removed agent's index is free once no event names that agent or will, two ticks later at most. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_spawn_agent(arbiter: *mut ct_arbiter, key: u64, agent: *mut ct_agent) -> ct_code {
    give(agent, || Ok(exclusive(arbiter)?.spawn_agent(key)?.into()))
}

/// The key of an agent from `ct_spawn_agent`. Any other is `CT_ERROR_UNKNOWN_AGENT`.
///
/// A removed agent keeps its key while an event names it, or one of the next tick's will. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_key(arbiter: *const ct_arbiter, agent: ct_agent, key: *mut u64) -> ct_code {
    give(key, || shared(arbiter)?.key_of(agent.into()).ok_or(ct_code::CT_ERROR_UNKNOWN_AGENT))
}

/// Gives an agent from `ct_spawn_agent` another key, as after a load that has moved its entity. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_key(arbiter: *mut ct_arbiter, agent: ct_agent, key: u64) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.set_key(agent.into(), key)))
}

/// Death or despawn: ends all of the agent's claims, locked or not. No event reports it. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_remove_agent(arbiter: *mut ct_arbiter, agent: ct_agent) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.remove_agent(agent.into())))
}

/// Removes each agent for which `is_alive` returns zero. The next tick reports the claims that this ends.
///
/// `is_alive` gets `context`, which is yours or null. It must not throw, or use this arbiter. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_sweep(
    arbiter: *mut ct_arbiter,
    is_alive: Option<unsafe extern "C" fn(context: *mut c_void, agent: ct_agent) -> c_int>,
    context: *mut c_void,
) -> ct_code {
    run(|| {
        let is_alive = is_alive.ok_or(ct_code::CT_ERROR_NULL_POINTER)?;
        exclusive(arbiter)?.sweep(|agent| is_alive(context, agent.into()) != 0);
        Ok(ct_code::CT_OK)
    })
}

/// `ct_sweep` by key. It leaves the agents that have none. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_sweep_keys(
    arbiter: *mut ct_arbiter,
    is_alive: Option<unsafe extern "C" fn(context: *mut c_void, key: u64) -> c_int>,
    context: *mut c_void,
) -> ct_code {
    run(|| {
        let is_alive = is_alive.ok_or(ct_code::CT_ERROR_NULL_POINTER)?;
        exclusive(arbiter)?.sweep_keys(|key| is_alive(context, key) != 0);
        Ok(ct_code::CT_OK)
    })
}

/// Ties an agent to a pool, in place of any other, or with zero unties it. Removing the agent unties it too.
///
/// Once the last of a pool's ties is gone, and no ticket of its own is locked, a tick removes it. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tie(arbiter: *mut ct_arbiter, agent: ct_agent, pool: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.tie(agent.into(), optional_pool(pool))))
}

/// Gives a pool an owner, in place of any other, so that a target's pools go when it does. An agent may own many.
///
/// The owner counts as one of the pool's ties. With an index of `CT_NOBODY`, that tie is gone. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_owner(arbiter: *mut ct_arbiter, pool: ct_pool, owner: ct_agent) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.set_owner(Pool::from_bits(pool), (owner.index != CT_NOBODY).then(|| owner.into()))))
}

/// The pool's owner. If it has none, the index is `CT_NOBODY`. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_owner(arbiter: *const ct_arbiter, pool: ct_pool, owner: *mut ct_agent) -> ct_code {
    give(owner, || Ok(shared(arbiter)?.owner(Pool::from_bits(pool))?.into()))
}

/// Whether the agent was added, and not removed or replaced. False for any bad input. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_has_agent(arbiter: *const ct_arbiter, agent: ct_agent) -> bool {
    shared(arbiter).is_ok_and(|arbiter| arbiter.has_agent(agent.into()))
}

/// Every agent, by index. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_list_agents(
    arbiter: *const ct_arbiter,
    skip: usize,
    agents: *mut ct_agent,
    capacity: usize,
    count: *mut usize,
) -> ct_code {
    run(|| give_list(shared(arbiter)?.agents(), skip, agents, capacity, count))
}
