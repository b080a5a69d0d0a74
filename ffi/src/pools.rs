//! Pools, and the director's dials.

use combat_tokens::Pool;

use crate::arbiter::{ct_arbiter, exclusive, shared};
use crate::code::ct_code;
use crate::handles::{ct_pool, ct_slots, optional_pool, slot_set};
use crate::pointer::{give, give_list, input, run};
use crate::rules::ct_rules;
use crate::time::duration;

/// Adds a pool with no parent. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_add_pool(arbiter: *mut ct_arbiter, rules: *const ct_rules, pool: *mut ct_pool) -> ct_code {
    give(pool, || Ok(exclusive(arbiter)?.add_pool(input(rules)?.try_into()?)?.to_bits()))
}

/// Adds a pool below `parent`. A grant draws on a pool and all above it, or on none.
///
/// The child inherits each `CT_SETTING_*` that it leaves unset, and cannot set another `lane`, `grant` or `order`.
/// Pools nest eight deep, and one pool on each path may have slots. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_add_child(
    arbiter: *mut ct_arbiter,
    parent: ct_pool,
    rules: *const ct_rules,
    pool: *mut ct_pool,
) -> ct_code {
    give(pool, || Ok(exclusive(arbiter)?.add_child(Pool::from_bits(parent), input(rules)?.try_into()?)?.to_bits()))
}

/// Adds a pool below two others of one tree, for limits that cross. A grant draws on both, or on neither.
///
/// It inherits from `parent`, and waits in that line, so make that the one that more pools share. It can have no
/// children, and goes when either parent does. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_add_crossing(
    arbiter: *mut ct_arbiter,
    parent: ct_pool,
    second: ct_pool,
    rules: *const ct_rules,
    pool: *mut ct_pool,
) -> ct_code {
    let (parent, second) = (Pool::from_bits(parent), Pool::from_bits(second));
    give(pool, || Ok(exclusive(arbiter)?.add_crossing(parent, second, input(rules)?.try_into()?)?.to_bits()))
}

/// Moves a pool, with all below it, under another `parent`, or zero for none. No ticket or place in line is lost.
///
/// An excess is treated as after a lowered capacity. A ticket whose slot is taken in its new place goes on as bypassed.
/// The pool inherits from its new parent, whose lane must be its own. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_move_pool(arbiter: *mut ct_arbiter, pool: ct_pool, parent: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.move_pool(Pool::from_bits(pool), optional_pool(parent))))
}

/// Moves the tickets, waiters and ties of `from` to `into`, as `ct_move_pool` would, and removes `from`.
///
/// Neither may have children. Agents ask `into` from now on, and each `ct_ticket` stays good. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_merge_pools(arbiter: *mut ct_arbiter, from: ct_pool, into: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.merge_pools(Pool::from_bits(from), Pool::from_bits(into))))
}

/// Removes a pool and all below it. The next tick reports each claim that this ends. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_remove_pool(arbiter: *mut ct_arbiter, pool: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.remove_pool(Pool::from_bits(pool))))
}

/// Replaces a live pool's rules, all but its lane. Those below inherit from them. No ticket is lost. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_rules(arbiter: *mut ct_arbiter, pool: ct_pool, rules: *const ct_rules) -> ct_code {
    run(|| {
        let (arbiter, pool) = (exclusive(arbiter)?, Pool::from_bits(pool));
        let rules = input(rules)?.replacing(arbiter.rules(pool).unwrap_or_default())?;
        Ok(arbiter.set_rules(pool, rules))
    })
}

/// A pool's rules with what it inherits filled in, ready to change and pass to `ct_set_rules`. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_rules(arbiter: *const ct_arbiter, pool: ct_pool, rules: *mut ct_rules) -> ct_code {
    give(rules, || Ok(ct_rules::as_they_stand(shared(arbiter)?.rules(Pool::from_bits(pool))?)))
}

/// The pool above this one, or zero. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_parent(arbiter: *const ct_arbiter, pool: ct_pool, parent: *mut ct_pool) -> ct_code {
    give(parent, || Ok(shared(arbiter)?.parent(Pool::from_bits(pool))?.map_or(0, Pool::to_bits)))
}

/// The other pool above a crossing, or zero. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_second_parent(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    second: *mut ct_pool,
) -> ct_code {
    give(second, || Ok(shared(arbiter)?.second_parent(Pool::from_bits(pool))?.map_or(0, Pool::to_bits)))
}

/// Every pool, by index. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_list_pools(
    arbiter: *const ct_arbiter,
    skip: usize,
    pools: *mut ct_pool,
    capacity: usize,
    count: *mut usize,
) -> ct_code {
    run(|| give_list(shared(arbiter)?.pools().map(Pool::to_bits), skip, pools, capacity, count))
}

/// How many more pools and cooldowns there is room for. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_spare_pools(arbiter: *const ct_arbiter, spare: *mut usize) -> ct_code {
    give(spare, || Ok(shared(arbiter)?.spare_pools()))
}

/// The difficulty dial. Lowering it evicts nobody; `ct_revoke_excess` does that. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_capacity(arbiter: *mut ct_arbiter, pool: ct_pool, capacity: u16) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.set_capacity(Pool::from_bits(pool), capacity)))
}

/// Grants none of these slots, and all the others. It evicts nobody. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_blocked(arbiter: *mut ct_arbiter, pool: ct_pool, slots: ct_slots) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.set_blocked(Pool::from_bits(pool), slot_set(slots))))
}

/// While `bypassed` is not zero, the pool's new tickets draw only on the pools above it. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_bypass(arbiter: *mut ct_arbiter, pool: ct_pool, bypassed: u32) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.set_bypass(Pool::from_bits(pool), bypassed != 0)))
}

/// Grants nothing from a pool for `time`, as for grace after a hit. Tickets and places are kept, and offers go back.
/// Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_shut(arbiter: *mut ct_arbiter, pool: ct_pool, time: f64) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.shut(Pool::from_bits(pool), duration(time)?)))
}

/// Ends a `ct_shut` now. A running gap is not cut short. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_reopen(arbiter: *mut ct_arbiter, pool: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.reopen(Pool::from_bits(pool))))
}

/// Ends every ticket from a pool and those below it, locked or not. Waiters keep their places. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_revoke_pool(arbiter: *mut ct_arbiter, pool: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.revoke_pool(Pool::from_bits(pool))))
}

/// Ends every wait and offer in a pool and those below it, as for a cutscene. Tickets stand.
///
/// The next tick reports them as revoked. To keep those who ask again waiting, `ct_shut` the pool. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_clear_line(arbiter: *mut ct_arbiter, pool: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.clear_line(Pool::from_bits(pool))))
}

/// Ends the tickets that hold blocked slots, then others until the pool is within its capacity. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_revoke_excess(arbiter: *mut ct_arbiter, pool: ct_pool) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.revoke_excess(Pool::from_bits(pool))))
}

/// Seeds the draws from ranges of gaps and cooldowns, and for shuffles. The default is 0. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_seed(arbiter: *mut ct_arbiter, seed: u64) -> ct_code {
    run(|| {
        exclusive(arbiter)?.set_seed(seed);
        Ok(ct_code::CT_OK)
    })
}
