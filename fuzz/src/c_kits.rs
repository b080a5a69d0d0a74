//! Calls the C interface's kits, which start out uninitialised.

#![allow(unsafe_op_in_unsafe_fn, reason = "every line is a call under the one contract")]

use std::ffi::c_void;
use std::ptr::null_mut;

use combat_tokens_ffi::ct_code::CT_OK;
use combat_tokens_ffi::*;

use crate::c_values::{Fenced, Values};
use crate::harness::forge::{seal, words};

pub struct Kits([Fenced; 4]);

impl Kits {
    pub fn new() -> Self {
        Self(
            [size_of::<ct_squad>(), size_of::<ct_squad>(), size_of::<ct_ring>(), size_of::<ct_tree>()]
                .map(|size| Fenced::new(size, 8)),
        )
    }

    pub unsafe fn call(&mut self, v: &mut Values<'_>, a: *mut ct_arbiter, n: usize) -> ct_code {
        let [squad, other, ring, tree] = &mut self.0;
        let (squad, ring, tree) = (v.spoil(squad.pointer()), v.spoil(ring.pointer()), v.spoil(tree.pointer()));
        let code = match v.die().below(6) {
            0 => squad_call(v, a, [squad, other.pointer()], n),
            1 => squad_call(v, a, [other.pointer(), squad], n),
            2 | 3 => ring_call(v, a, ring, n),
            4 => tree_call(v, a, tree, n),
            _ => stateless_call(v, a),
        };
        self.0.iter().for_each(Fenced::check);
        code
    }
}

fn float(v: &mut Values<'_>) -> f32 {
    v.mostly(&[0.0, 1.0, -0.5, 2_000.0, 3.0, f32::NAN, f32::INFINITY, f32::MAX, f32::MIN_POSITIVE])
}

fn point(v: &mut Values<'_>) -> ct_point {
    ct_point { xyz: [float(v), 0.0, 1.0] }
}

fn recruit(v: &mut Values<'_>) -> ct_recruit {
    ct_recruit { agent: v.agent(), kind: v.mostly(&[0, 0, 1]), position: point(v) }
}

fn enemy(v: &mut Values<'_>) -> ct_enemy {
    ct_enemy { id: v.mostly(&[0, 1]), cap: v.pool_or_none() }
}

/// Saves a kit, and restores it from those bytes or from an edit of them whose checksum holds.
unsafe fn reload<K>(
    v: &mut Values<'_>,
    kit: *mut K,
    save: unsafe extern "C" fn(*const K, *mut c_void, usize, *mut usize) -> ct_code,
    restore: unsafe extern "C" fn(*mut K, *const c_void, usize) -> ct_code,
) -> ct_code {
    let (capacity, mut size) = (v.mostly(&[1_024u16, 1_024, 31, 0]).into(), 0);
    let bytes = v.room::<u8>(capacity);
    let code = save(kit, bytes.cast(), capacity, &mut size);
    if code != CT_OK {
        return code;
    }
    assert_eq!(restore(kit, bytes.cast(), size), CT_OK);
    let mut words = words(std::slice::from_raw_parts(bytes, size));
    let [first, _, body @ .., _] = &mut words[..] else { unreachable!() };
    let word = &mut body[v.die().below(body.len())];
    *word ^= v.mostly(&[0, 0, 1, 2, 1 << 32, 1 << 56]);
    restore(kit, seal(*first, body).as_ptr().cast(), size)
}

unsafe fn squad_call(v: &mut Values<'_>, a: *mut ct_arbiter, [squad, other]: [*mut ct_squad; 2], n: usize) -> ct_code {
    match v.die().below(16) {
        0 => {
            let rules = v.input(1, |v| {
                let usual = ct_default_squad_rules();
                let pool = if v.die().is_high() { v.rules() } else { usual.pool };
                let (split, size) = (v.mostly(&[0, 1]), v.mostly(&[5, 1, 16, 17]));
                ct_squad_rules { pool, eluded_after: v.time(), radius: float(v), split, size }
            });
            if n == 1 { ct_squad_set_rules(a, squad, rules) } else { ct_squad_init(squad, rules) }
        }
        1..=3 => [ct_squad_join, ct_squad_join, ct_squad_leave][n % 3](a, squad, v.agent()),
        4 => ct_squad_recruit(a, squad, recruit(v), v.input(n, recruit), n, v.out()),
        5 if n == 3 => ct_squad_merge(a, squad, v.die().of(&[other, other, squad])),
        5 if n == 4 => ct_squad_set_cap(a, squad, v.pool_or_none()),
        5 => [ct_squad_disband, ct_squad_update][n.min(1)](a, squad),
        6 => ct_squad_set_enemy(a, squad, v.input(1, enemy)),
        7 => ct_squad_set_enemy_of(a, squad, v.agent(), v.input(1, enemy)),
        8 if v.die().is_high() => {
            let askers = v.input(n, |v| ct_squad_ask { squad: v.spoil(squad), member: v.agent() });
            ct_squad_claim_each(a, v.prepared(), askers, v.priorities(n), n, v.outputs(n))
        }
        8 => ct_squad_claim(a, squad, v.input(1, Values::ask), v.out()),
        9 => ct_squad_release(a, squad, v.agent()),
        10 => ct_squad_sight(a, squad, v.agent(), point(v)),
        11 => ct_squad_take_pause(a, squad, v.agent(), v.mostly(&[0, 1]), v.out()),
        12 => ct_squad_get_state(a, squad, v.out()),
        13 if n > 2 => ct_squad_get_cap(squad, v.out()),
        13 => ct_squad_get_rules(squad, v.out()),
        14 => ct_squad_list_members(squad, v.mostly(&[0, 1]), v.outputs(n), n, v.out()),
        _ => reload(v, squad, ct_squad_save, ct_squad_restore),
    }
}

unsafe fn ring_call(v: &mut Values<'_>, a: *mut ct_arbiter, ring: *mut ct_ring, n: usize) -> ct_code {
    match v.die().below(14) {
        0 => {
            let rules = v.input(1, |v| {
                let usual = ct_default_ring_rules();
                let [grid, attacks] = [usual.grid, usual.attacks].map(|usual| if n == 0 { v.rules() } else { usual });
                ct_ring_rules { grid, attacks, cap: v.pool_or_none(), positions: v.mostly(&[8, 1, 32, 0]) }
            });
            ct_ring_init(a, ring, rules)
        }
        1 | 2 => ct_ring_approach(a, ring, v.agent(), v.mostly(&[4, 8, 0]), v.mostly(&[0]), v.mostly(&[0]), v.out()),
        3 | 4 => ct_ring_attack(a, ring, v.input(1, Values::ask), v.out()),
        5 => ct_ring_launch(a, ring, v.agent(), v.mostly(&[0, 1, 2])),
        6 => [ct_ring_finish, ct_ring_leave][n % 2](a, ring, v.agent()),
        7 => ct_ring_set_blocked(a, ring, v.slots()),
        8 if n == 1 => ct_ring_set_rules(a, ring, v.input(1, Values::rules), v.input(1, Values::rules)),
        8 => ct_ring_set_capacities(a, ring, v.mostly(&[12, 0]), v.mostly(&[10, 0])),
        9 => ct_ring_get_parts(ring, v.out()),
        10 => ct_ring_get_bearing(ring, v.mostly(&[0, 7, 8]), v.out()),
        11 => ct_ring_get_position(ring, v.mostly(&[0, u16::MAX]), v.out()),
        12 => ct_ring_remove(a, ring),
        _ => reload(v, ring, ct_ring_save, ct_ring_restore),
    }
}

unsafe fn tree_call(v: &mut Values<'_>, a: *mut ct_arbiter, tree: *mut ct_tree, n: usize) -> ct_code {
    match v.die().below(6) {
        0 => ct_tree_init(tree, v.agent()),
        1 | 2 => [ct_tree_request, ct_tree_wait_for][n % 2](a, tree, v.input(1, Values::ask), v.out()),
        3 => ct_tree_holds(a, tree, v.out()),
        4 => [ct_tree_release, ct_tree_after_tick][n % 2](a, tree),
        _ => reload(v, tree, ct_tree_save, ct_tree_restore),
    }
}

fn scoring(v: &mut Values<'_>) -> ct_scoring {
    let usual = ct_default_scoring();
    let (view_above, best_range) = (float(v), float(v));
    let [view_bonus, range_penalty, max_range_penalty, rest_bonus, max_rest_bonus] =
        [(); 5].map(|()| v.mostly(&[0, 100, u32::MAX]));
    let odd = ct_scoring { view_above, best_range, view_bonus, range_penalty, max_range_penalty, ..usual };
    if v.die().is_high() { ct_scoring { rest_bonus, max_rest_bonus, ..odd } } else { usual }
}

unsafe fn stateless_call(v: &mut Values<'_>, a: *mut ct_arbiter) -> ct_code {
    match v.die().below(9) {
        0 => {
            let mut pool = 0;
            let code = ct_add_flanks(a, v.slots(), &mut pool);
            v.pools.extend((code == CT_OK).then_some(pool));
            code
        }
        1 => ct_flanks_claim(a, v.pool(), v.agent(), v.slots(), null_mut()),
        2 => ct_flanks_get_available(a, v.pool(), v.agent(), v.out()),
        3 => ct_flanks_get_cost(a, v.pool(), v.agent(), v.slots(), v.mostly(&[1, u32::MAX]), v.out()),
        4 => ct_flanks_get_holder(a, v.pool(), v.slots(), v.out()),
        5 => ct_score(v.input(1, scoring), float(v), float(v), v.time(), v.out()),
        6 => ct_request_scored(a, v.input(1, Values::ask), v.input(1, scoring), float(v), float(v), v.out()),
        7 => ct_bearing_from_radians(float(v), v.out()),
        _ => ct_bearing_from_offset(float(v), float(v), v.out()),
    }
}
