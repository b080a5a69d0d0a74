//! A ring of positions around one target, and the attacks made from them.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use combat_tokens::Pool;
use combat_tokens::kit::{Bearing, Launch, Ring, RingRules};

use super::score::ct_bearing;
use crate::arbiter::{ct_arbiter, exclusive, shared};
use crate::ask::{ct_ask, ct_status};
use crate::claims::give_status;
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_pool, ct_slots, optional_pool, slot_set};
use crate::opaque::{Opaque, give_kit, kit};
use crate::pointer::{give, input, inputs, run};
use crate::rules::{ct_rules, variant};
use crate::snapshot::give_snapshot;

/// Evenly spaced positions around one target, and the attacks made from them. It takes two of `ct_sizes.pools`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ct_ring {
    /// Not for reading or writing.
    pub opaque: [MaybeUninit<u64>; 6],
}

impl Opaque for ct_ring {
    type Kit = Ring;
}

/// A ring's size, and the rules of its two pools. Start from `ct_default_ring_rules`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_ring_rules {
    /// The pool of positions, whose `slots` and `supports` the ring sets. By default 12 units, with stealing.
    pub grid: ct_rules,
    /// The pool of attacks. By default 10 units.
    pub attacks: ct_rules,
    /// A pool above the attacks, which take its lane, grant and order. Default zero: none.
    pub cap: ct_pool,
    /// How many positions there are: 1 to 32. Default 8.
    pub positions: u8,
}

/// The default rules for a ring. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_default_ring_rules() -> ct_ring_rules {
    let RingRules { positions, grid, attacks, cap } = RingRules::default();
    ct_ring_rules { grid: grid.into(), attacks: attacks.into(), cap: cap.map_or(0, Pool::to_bits), positions }
}

/// Makes a ring, and adds both of its pools or neither. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_init(
    arbiter: *mut ct_arbiter,
    ring: *mut ct_ring,
    rules: *const ct_ring_rules,
) -> ct_code {
    give_kit(ring, || {
        let &ct_ring_rules { ref grid, ref attacks, cap, positions } = input(rules)?;
        let rules =
            RingRules { positions, grid: grid.try_into()?, attacks: attacks.try_into()?, cap: optional_pool(cap) };
        Ok(Ring::new(exclusive(arbiter)?, rules)?)
    })
}

/// The target is gone: removes both pools. The next tick reports each claim that ended. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_remove(arbiter: *mut ct_arbiter, ring: *const ct_ring) -> ct_code {
    run(|| Ok(kit(ring)?.remove(exclusive(arbiter)?)))
}

/// What a ring is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_ring_parts {
    /// The pool of positions. A ticket's slot is its position.
    pub grid: ct_pool,
    /// The pool of attacks.
    pub attacks: ct_pool,
    /// How many positions there are.
    pub positions: u8,
}

/// A ring's pools, for any call that takes one. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_get_parts(ring: *const ct_ring, parts: *mut ct_ring_parts) -> ct_code {
    give(parts, || {
        let ring = kit(ring)?;
        Ok(ct_ring_parts {
            grid: ring.grid().to_bits(),
            attacks: ring.attacks().to_bits(),
            positions: ring.positions(),
        })
    })
}

/// Where a position is. Position 0 is at bearing 0. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_get_bearing(ring: *const ct_ring, position: u8, bearing: *mut ct_bearing) -> ct_code {
    give(bearing, || Ok(kit(ring)?.bearing_of(position).ok_or(ct_code::CT_ERROR_OUT_OF_RANGE)?.0))
}

/// The position nearest to a bearing, free or not. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_get_position(ring: *const ct_ring, bearing: ct_bearing, position: *mut u8) -> ct_code {
    give(position, || Ok(kit(ring)?.position_at(Bearing(bearing))))
}

/// Asks for the free position nearest to `bearing`, or keeps the one that the agent has. Call it every frame.
///
/// Each call renews the position, but only while nobody waits outside.
/// `weight` counts against the grid's capacity. It answers as `ct_request` does. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_approach(
    arbiter: *const ct_arbiter,
    ring: *const ct_ring,
    agent: ct_agent,
    weight: u16,
    bearing: ct_bearing,
    priority: i32,
    status: *mut ct_status,
) -> ct_code {
    give_status(status, || Ok(kit(ring)?.approach(shared(arbiter)?, agent.into(), weight, Bearing(bearing), priority)))
}

/// A `ct_request` to the ring's attacks, whatever pool `ask` names. With no position it is refused. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_attack(
    arbiter: *const ct_arbiter,
    ring: *const ct_ring,
    ask: *const ct_ask,
    status: *mut ct_status,
) -> ct_code {
    give_status(status, || {
        let ask = input(ask)?;
        Ok(kit(ring)?.attack(shared(arbiter)?, ask.agent.into(), ask.whole()?))
    })
}

/// What launching an attack does with the attacker's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_launch {
    /// It is locked until the attack is finished.
    CT_LAUNCH_KEEP_POSITION,
    /// It is handed back at once, so that attackers rotate.
    CT_LAUNCH_HAND_BACK,
}

fn launch_number(launch: Launch) -> u32 {
    (match launch {
        Launch::KeepPosition => ct_launch::CT_LAUNCH_KEEP_POSITION,
        Launch::HandBack => ct_launch::CT_LAUNCH_HAND_BACK,
    }) as u32
}

/// Locks the attack. Unless this returns `CT_OK`, the swing must not start. `launch` is a `ct_launch`. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_launch(
    arbiter: *const ct_arbiter,
    ring: *const ct_ring,
    agent: ct_agent,
    launch: u32,
) -> ct_code {
    run(|| {
        let launch = variant(launch, &[Launch::KeepPosition, Launch::HandBack], launch_number)?;
        Ok(kit(ring)?.launch(shared(arbiter)?, agent.into(), launch))
    })
}

/// Ends the attack claim. A position that was kept can be stolen again. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_finish(arbiter: *const ct_arbiter, ring: *const ct_ring, agent: ct_agent) -> ct_code {
    run(|| Ok(kit(ring)?.finish(shared(arbiter)?, agent.into())))
}

/// Gives up the position and the attack, or the places in line for them. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_leave(arbiter: *const ct_arbiter, ring: *const ct_ring, agent: ct_agent) -> ct_code {
    run(|| Ok(kit(ring)?.leave(shared(arbiter)?, agent.into())))
}

/// Terrain covers these positions, and no others. Their holders are revoked. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_set_blocked(
    arbiter: *mut ct_arbiter,
    ring: *const ct_ring,
    positions: ct_slots,
) -> ct_code {
    run(|| Ok(kit(ring)?.set_blocked(exclusive(arbiter)?, slot_set(positions))))
}

/// The difficulty dial. Lowering it evicts nobody. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_set_capacities(
    arbiter: *mut ct_arbiter,
    ring: *const ct_ring,
    grid: u16,
    attacks: u16,
) -> ct_code {
    run(|| Ok(kit(ring)?.set_capacities(exclusive(arbiter)?, grid, attacks)))
}

/// Retunes both pools or neither, with rules as in `ct_ring_rules`. The ring keeps its positions and its cap, which
/// `ct_set_rules` on its grid would not. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_set_rules(
    arbiter: *mut ct_arbiter,
    ring: *const ct_ring,
    grid: *const ct_rules,
    attacks: *const ct_rules,
) -> ct_code {
    run(|| Ok(kit(ring)?.set_rules(exclusive(arbiter)?, input(grid)?.try_into()?, input(attacks)?.try_into()?)))
}

/// Writes the ring to `bytes`, as `ct_save` does. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_save(
    ring: *const ct_ring,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| {
        let ring = kit(ring)?;
        give_snapshot(bytes, capacity, size, |bytes| ring.save(bytes))
    })
}

/// Makes the ring that `ct_ring_save` wrote. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_ring_restore(ring: *mut ct_ring, bytes: *const c_void, size: usize) -> ct_code {
    give_kit(ring, || Ok(Ring::restore(inputs(bytes.cast(), size)?)?))
}
