//! Flank claims for planners. To C, a set of flanks is just its pool.

use combat_tokens::Pool;
use combat_tokens::kit::Flanks;

use crate::arbiter::{ct_arbiter, exclusive, shared, with_live_pool};
use crate::ask::ct_status;
use crate::claims::give_status;
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_pool, ct_slots, slot_set};
use crate::pointer::give;

/// Adds a pool with a slot for each flank. It is in `CT_LANE_POSITION`, grants on the spot, and has a lease of 3 s.
///
/// `ct_release`, `ct_would_grant` and the rest work on it as on any pool. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_add_flanks(arbiter: *mut ct_arbiter, flanks: ct_slots, pool: *mut ct_pool) -> ct_code {
    give(pool, || Ok(Flanks::new(exclusive(arbiter)?, slot_set(flanks))?.pool.to_bits()))
}

/// Claims one of `flanks`, or renews the one that is held. Call it every frame while the plan lasts.
///
/// It answers as `ct_switch` does. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_flanks_claim(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    agent: ct_agent,
    flanks: ct_slots,
    status: *mut ct_status,
) -> ct_code {
    let sides = Flanks { pool: Pool::from_bits(pool) };
    give_status(status, || Ok(sides.claim(shared(arbiter)?, agent.into(), slot_set(flanks))))
}

/// The flanks that are free or the agent's own. It takes constant time: replan when it changes. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_flanks_get_available(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    agent: ct_agent,
    flanks: *mut ct_slots,
) -> ct_code {
    give(flanks, || {
        let (arbiter, pool) = with_live_pool(arbiter, pool)?;
        Ok(Flanks { pool }.available(arbiter, agent.into()).bits())
    })
}

/// A planning cost: `base` if any of `flanks` is available, and otherwise ten times that. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_flanks_get_cost(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    agent: ct_agent,
    flanks: ct_slots,
    base: u32,
    cost: *mut u32,
) -> ct_code {
    give(cost, || {
        let (arbiter, pool) = with_live_pool(arbiter, pool)?;
        Ok(Flanks { pool }.cost(arbiter, agent.into(), slot_set(flanks), base))
    })
}

/// Of those who hold any of `flanks`, the one with the lowest index, or `CT_NOBODY`. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_flanks_get_holder(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    flanks: ct_slots,
    holder: *mut ct_agent,
) -> ct_code {
    give(holder, || {
        let (arbiter, pool) = with_live_pool(arbiter, pool)?;
        Ok(Flanks { pool }.holder(arbiter, slot_set(flanks)).into())
    })
}
