//! Bad input gets a named code and changes nothing.

use std::ffi::CStr;
use std::mem::zeroed;
use std::ptr::null;

use super::*;

/// Checks that `call` fails with `expected`, in a fight where agent 0 holds the pool, and leaves the fight alone.
#[track_caller]
fn refused(expected: ct_code, call: impl FnOnce(*mut ct_arbiter, ct_pool) -> ct_code) {
    let fight = Fight::new();
    let pool = fight.pool(ct_default_rules(1));
    fight.request(0, pool);
    fight.tick(0.25);
    assert_eq!(fight.request(0, pool).code, CT_OK);
    let before = fight.hash();
    assert_eq!(call(fight.0, pool), expected);
    assert_eq!(fight.hash(), before);
}

#[track_caller]
fn rules_refused(expected: ct_code, spoil: impl Fn(&mut ct_rules)) {
    let mut rules = ct_default_rules(2);
    spoil(&mut rules);
    refused(expected, |arbiter, _| unsafe { ct_add_pool(arbiter, &rules, &mut 0) });
    refused(expected, |arbiter, pool| unsafe { ct_set_rules(arbiter, pool, &rules) });
    assert_eq!(unsafe { ct_check_rules(&rules, SIZES.lanes) }, expected);
}

#[track_caller]
fn terms_refused(expected: ct_code, spoil: impl Fn(&mut ct_terms)) {
    let mut terms = ct_default_terms();
    spoil(&mut terms);
    for call in [ct_request, ct_switch] {
        refused(expected, |arbiter, pool| unsafe {
            answer(|out| call(arbiter, &ct_ask { terms: &terms, ..ct_default_ask(agent(1), pool) }, out)).code
        });
    }
}

#[test]
fn a_block_must_be_whole_and_aligned() {
    let fight = Fight::sized(ct_sizes { agents: 16, ..SIZES });
    let (block, before) = (fight.0.cast::<std::ffi::c_void>(), fight.hash());
    unsafe {
        let ct_layout { size, align } = get(|out| ct_get_layout(SIZES, out));
        assert_eq!(size % align, 0);
        let mut out = null_mut();
        assert_eq!(ct_init(null_mut(), size, SIZES, &mut out), CT_ERROR_NULL_POINTER);
        assert_eq!(ct_init(block, size, SIZES, null_mut()), CT_ERROR_NULL_POINTER);
        for short in [0, 1, size - 1] {
            assert_eq!(ct_init(block, short, SIZES, &mut out), CT_ERROR_MEMORY_TOO_SHORT);
        }
        for offset in 1..align {
            assert_eq!(ct_init(block.byte_add(offset), size, SIZES, &mut out), CT_ERROR_MEMORY_MISALIGNED);
        }
        for sizes in [zeroed(), ct_sizes { agents: usize::MAX, ..SIZES }, ct_sizes { lanes: 9, ..SIZES }] {
            assert_eq!(ct_get_layout(sizes, &mut zeroed()), CT_ERROR_BAD_SIZES);
            assert_eq!(ct_init(block, size, sizes, &mut out), CT_ERROR_BAD_SIZES);
        }
        assert!(out.is_null());
    }
    assert_eq!(fight.hash(), before);
}

#[test]
fn a_moved_or_cleared_block_is_not_an_arbiter() {
    let (first, second) = (Fight::new(), Fight::new());
    unsafe {
        second.0.cast::<u8>().copy_from(first.0.cast(), first.1.size());
        assert_eq!(ct_tick(second.0, 0.0), CT_ERROR_NOT_AN_ARBITER);
        assert!(!ct_has_agent(second.0, agent(0)) && ct_has_agent(first.0, agent(0)));
        first.0.cast::<u8>().write_bytes(0, first.1.size());
        assert_eq!(ct_revoke(first.0, agent(0)), CT_ERROR_NOT_AN_ARBITER);
    }
}

#[test]
fn null_and_misaligned_pointers_are_refused_before_anything_changes() {
    let (rules, mut spare) = (ct_default_rules(1), [0u64; 16]);
    let odd = spare.as_mut_ptr().wrapping_byte_add(1);
    let ask = |pool| ct_default_ask(agent(1), pool);
    unsafe {
        for (code, bad) in [(CT_ERROR_NULL_POINTER, null_mut()), (CT_ERROR_MISALIGNED_POINTER, odd)] {
            refused(code, |_, _| ct_tick(bad.cast(), 0.0));
            refused(code, |_, pool| answer(|out| ct_request(bad.cast(), &ask(pool), out)).code);
            refused(code, |arbiter, _| answer(|out| ct_request(arbiter, bad.cast(), out)).code);
            refused(code, |arbiter, _| ct_add_pool(arbiter, bad.cast(), &mut 0));
            refused(code, |arbiter, _| ct_add_pool(arbiter, &rules, bad));
            refused(code, |arbiter, pool| ct_request_many(arbiter, &ask(pool), 1, bad.cast(), &mut 0));
            refused(code, |arbiter, pool| ct_request_many(arbiter, &ask(pool), 1, &mut zeroed(), bad.cast()));
            refused(code, |arbiter, _| ct_list_agents(arbiter, 0, bad.cast(), 1, &mut 0));
            refused(code, |arbiter, _| ct_copy(arbiter, bad.cast()));
        }
        refused(CT_ERROR_MISALIGNED_POINTER, |arbiter, pool| ct_request(arbiter, &ask(pool), odd.cast()));
        refused(CT_ERROR_NULL_POINTER, |arbiter, _| ct_sweep(arbiter, None, null_mut()));
        refused(CT_ERROR_NULL_POINTER, |arbiter, pool| {
            ct_release_many(arbiter, &ct_on_pool(agent(0), pool), 1, null_mut())
        });
        refused(CT_OK, |arbiter, _| ct_request_many(arbiter, null(), 0, null_mut(), &mut 0));
    }
}

#[test]
fn zeroed_settings_and_kits_are_refused() {
    rules_refused(CT_ERROR_NOT_INITIALISED, |rules| *rules = ct_rules { capacity: 2, ..unsafe { zeroed() } });
    terms_refused(CT_ERROR_NOT_INITIALISED, |terms| *terms = unsafe { zeroed() });
    let calls: [fn(*mut ct_arbiter, ct_pool) -> ct_code; 6] = unsafe {
        [
            |_, _| ct_score(&zeroed(), 0.0, 0.0, 0.0, &mut 0),
            |_, _| ct_squad_init(&mut zeroed(), &zeroed()),
            |arbiter, _| ct_ring_init(arbiter, &mut zeroed(), &zeroed()),
            |arbiter, _| ct_squad_join(arbiter, &mut zeroed(), agent(0)),
            |arbiter, _| ct_ring_leave(arbiter, &zeroed(), agent(0)),
            |arbiter, _| ct_tree_release(arbiter, &mut zeroed()),
        ]
    };
    calls.into_iter().for_each(|call| refused(CT_ERROR_NOT_INITIALISED, call));
    refused(CT_ERROR_ZERO_COST, |arbiter, pool| unsafe {
        ct_request(arbiter, &ct_ask { agent: agent(1), pool, ..zeroed() }, null_mut())
    });
}

#[test]
fn numbers_out_of_range_are_refused() {
    for bad in [3, 256, u32::MAX] {
        rules_refused(CT_ERROR_OUT_OF_RANGE, |rules| rules.grant = bad);
        rules_refused(CT_ERROR_OUT_OF_RANGE, |rules| rules.order = bad);
        let squad = ct_squad_rules { split: bad, ..ct_default_squad_rules() };
        let calls: [&dyn Fn(*mut ct_arbiter, ct_pool) -> ct_code; 4] = unsafe {
            [
                &|arbiter, _| ct_add_cooldown(arbiter, bad, zeroed(), &mut 0),
                &|arbiter, pool| ct_release(arbiter, ct_claim { naming: bad, ..ct_on_pool(agent(0), pool) }),
                &|arbiter, _| ct_ring_launch(arbiter, &zeroed(), agent(0), bad),
                &|_, _| ct_squad_init(&mut zeroed(), &squad),
            ]
        };
        calls.into_iter().for_each(|call| refused(CT_ERROR_OUT_OF_RANGE, call));
    }
    terms_refused(CT_ERROR_OUT_OF_RANGE, |terms| terms.bearing = 65_536);
    terms_refused(CT_ERROR_OUT_OF_RANGE, |terms| terms.bearing = -2);
    terms_refused(CT_ERROR_TOO_MANY_FALLBACKS, |terms| terms.fallback_count = 4);
    terms_refused(CT_ERROR_UNKNOWN_COOLDOWN, |terms| terms.cooldowns[2] = 9);
    rules_refused(CT_ERROR_OUT_OF_RANGE, |rules| rules.set = CT_SETTING_SHOVE << 1);
    rules_refused(CT_ERROR_OUT_OF_RANGE, |rules| rules.inherited = 1 << 31);
    rules_refused(CT_ERROR_UNKNOWN_LANE, |rules| rules.lane = CT_NO_LANE);
    rules_refused(CT_ERROR_BAD_PRESSURE, |rules| rules.pressure_decay = 1.0);
    rules_refused(CT_ERROR_REVERSED_RANGE, |rules| rules.gap_after_release.min = 1.0);
    unsafe {
        refused(CT_ERROR_OUT_OF_RANGE, |arbiter, _| ct_revoke_for(arbiter, agent(0), [0; 9].as_ptr(), 9, 0.0));
        refused(CT_ERROR_OUT_OF_RANGE, |arbiter, _| ct_list_agents(arbiter, 0, &mut agent(0), usize::MAX, &mut 0));
    }
}

#[test]
fn nan_and_negative_times_are_refused() {
    let fields: [fn(&mut ct_rules) -> &mut f64; 14] = [
        |rules| &mut rules.lease,
        |rules| &mut rules.locked_lease,
        |rules| &mut rules.pickup,
        |rules| &mut rules.reissue,
        |rules| &mut rules.gap_after_grant.min,
        |rules| &mut rules.gap_after_release.max,
        |rules| &mut rules.gap_after_revoke.min,
        |rules| &mut rules.gap_after_removal.max,
        |rules| &mut rules.gap_after_expiry.min,
        |rules| &mut rules.refill,
        |rules| &mut rules.pressure_decay,
        |rules| &mut rules.steal_after,
        |rules| &mut rules.shove_after,
        |rules| &mut rules.shove_rest,
    ];
    for bad in [f64::NAN, -1.0, -1e-12, f64::NEG_INFINITY] {
        fields.iter().for_each(|field| rules_refused(CT_ERROR_BAD_TIME, |rules| *field(rules) = bad));
        terms_refused(CT_ERROR_BAD_TIME, |terms| terms.lease = bad);
        terms_refused(CT_ERROR_BAD_TIME, |terms| terms.give_up_after = bad);
        let calls: [&dyn Fn(*mut ct_arbiter, ct_pool) -> ct_code; 5] = unsafe {
            [
                &|arbiter, _| ct_tick(arbiter, bad),
                &|arbiter, pool| ct_shut(arbiter, pool, bad),
                &|arbiter, pool| ct_release_with_gap(arbiter, ct_on_pool(agent(0), pool), bad),
                &|arbiter, _| ct_revoke_for(arbiter, agent(0), &CT_LANE_ATTACK, 1, bad),
                &|arbiter, _| ct_add_cooldown(arbiter, 0, ct_delay { min: 0.0, max: bad }, &mut 0),
            ]
        };
        calls.into_iter().for_each(|call| refused(CT_ERROR_BAD_TIME, call));
    }
    rules_refused(CT_ERROR_BAD_TIME, |rules| rules.lease = CT_UNSET);
}

#[test]
fn stale_handles_are_refused() {
    let ghost = ct_agent { generation: 6, ..agent(0) };
    unsafe {
        refused(CT_ERROR_UNKNOWN_AGENT, |arbiter, pool| ct_release(arbiter, ct_on_pool(ghost, pool)));
        refused(CT_ERROR_INDEX_OUT_OF_RANGE, |arbiter, _| ct_add_agent(arbiter, agent(8)));
        refused(CT_ERROR_UNKNOWN_COOLDOWN, |arbiter, _| ct_set_cooldown(arbiter, 0, zeroed()));
        for bit in 0..56 {
            refused(CT_ERROR_UNKNOWN_POOL, |arbiter, pool| {
                ct_request(arbiter, &ct_default_ask(agent(0), pool ^ 1 << bit), null_mut())
            });
        }
        refused(CT_REFUSED_NO_CLAIM, |arbiter, pool| {
            let ticket = answer(|out| ct_get_status(arbiter, ct_on_pool(agent(0), pool), out)).ticket;
            ct_release(arbiter, ct_of_ticket(ct_ticket { serial: ticket.serial - 1, ..ticket }))
        });
        let fight = Fight::new();
        let dead = fight.pool(ct_default_rules(1));
        assert_eq!(ct_remove_pool(fight.0, dead), CT_OK);
        assert_eq!(ct_pool_index(fight.pool(ct_default_rules(1))), ct_pool_index(dead));
        assert_eq!(fight.request(0, dead).code, CT_ERROR_UNKNOWN_POOL);
        assert_eq!(ct_list_holders(fight.0, dead, 0, null_mut(), 0, &mut 0), CT_ERROR_UNKNOWN_POOL);
    }
}

#[test]
fn a_bad_snapshot_is_named() {
    let other = Fight::sized(ct_sizes { agents: 9, ..SIZES });
    unsafe {
        let mut bytes = saved(|bytes, capacity, size| ct_save(other.0, bytes, capacity, size));
        let mut needed = zeroed();
        let mut restore = |expected, bytes: &[u8]| {
            refused(expected, |arbiter, _| ct_restore(arbiter, bytes.as_ptr().cast(), bytes.len(), &mut needed));
        };
        restore(CT_ERROR_SNAPSHOT_TOO_LARGE, &bytes);
        restore(CT_ERROR_SNAPSHOT_TRUNCATED, &bytes[..40]);
        bytes[30] ^= 1;
        restore(CT_ERROR_SNAPSHOT_BAD_CHECKSUM, &bytes);
        assert_eq!(needed.agents, 9);
        refused(CT_ERROR_BAD_SIZES, |arbiter, _| ct_copy(arbiter, other.0));
        refused(CT_OK, |arbiter, _| ct_copy(arbiter, arbiter));
    }
}

#[test]
fn codes_and_ends_have_names() {
    let text = |name| unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    assert_eq!(text(ct_code_name(CT_ERROR_BAD_TIME as u32)), "CT_ERROR_BAD_TIME");
    assert_eq!(text(ct_end_name(ct_end::CT_END_STOLEN as u32)), "CT_END_STOLEN");
    assert_eq!([ct_code_name(256), ct_end_name(99)].map(text), ["unknown"; 2]);
}
