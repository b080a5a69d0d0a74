//! Squads, rings, flanks, scores and tree nodes through their C functions.

use std::mem::zeroed;
use std::ptr::null;

use combat_tokens::kit::HalfLifeSlots;
use combat_tokens_ffi::ct_node::*;

use super::*;

#[test]
fn the_slot_constants_are_the_kits() {
    let in_c = [
        CT_SLOTS_GRUNT_ENGAGE,
        CT_SLOTS_GRUNT_GRENADE,
        CT_SLOTS_ALIEN_HORNET,
        CT_SLOTS_ALIEN_CHASE,
        CT_SLOTS_HOUNDEYE_ATTACK,
    ];
    let in_rust = HalfLifeSlots::all().difference(HalfLifeSlots::SPLIT);
    assert!(in_rust.iter().map(|slots| slots.bits()).eq(in_c));
}

#[test]
fn a_squad_recruits_shares_slots_remembers_and_splits() {
    let fight = Fight::new();
    let (arbiter, rules) = (fight.0, ct_squad_rules { size: 4, radius: 10.0, ..ct_default_squad_rules() });
    let engage = ct_terms { slots: CT_SLOTS_GRUNT_ENGAGE, ..ct_default_terms() };
    let recruit = |index, kind, x| ct_recruit { agent: agent(index), kind, position: ct_point { xyz: [x, 0.0, 0.0] } };
    let near = [recruit(1, 1, 5.0), recruit(2, 1, 9.0), recruit(3, 2, 1.0), recruit(4, 1, 11.0)];
    unsafe {
        let mut memory = get(|out| ct_squad_init(out, &rules));
        let squad = &raw mut memory;
        assert_eq!(get(|out| ct_squad_get_rules(squad, out)), rules);
        assert_eq!(get(|out| ct_squad_recruit(arbiter, squad, recruit(0, 1, 0.0), near.as_ptr(), 4, out)), 2);
        assert_eq!([3, 4].map(|index| ct_squad_join(arbiter, squad, agent(index))), [CT_OK, CT_ERROR_SQUAD_FULL]);
        let cap = fight.pool(ct_rules { grant: rules.pool.grant, ..ct_default_rules(5) });
        assert_eq!(ct_squad_set_enemy(arbiter, squad, &ct_enemy { id: 9, cap }), CT_OK);
        let claim = |index| {
            ct_squad_claim(arbiter, squad, &ct_ask { terms: &engage, ..ct_default_ask(agent(index), 0) }, null_mut())
        };
        assert_eq!([0, 1, 2].map(claim), [CT_OK, CT_OK, CT_REFUSED_SLOTS_TAKEN]);
        assert_eq!([ct_squad_release(arbiter, squad, agent(1)), claim(2)], [CT_OK; 2]);

        let seen_position = ct_point { xyz: [1.0, 2.0, 3.0] };
        fight.tick(1.0);
        assert_eq!(ct_squad_sight(arbiter, squad, agent(1), seen_position), CT_OK);
        fight.tick(6.0);
        assert_eq!(ct_squad_set_enemy_of(arbiter, squad, agent(3), &ct_enemy { id: 8, cap: 0 }), CT_OK);
        let (leader, has_enemy, split, eluded) = (agent(0), true, true, true);
        let state = ct_squad_state { leader, enemy: 9, seen_at: 1.0, seen_position, has_enemy, split, eluded };
        assert_eq!(get(|out| ct_squad_get_state(arbiter, squad, out)), state);

        let bytes = saved(|bytes, capacity, size| ct_squad_save(squad, bytes, capacity, size));
        let mut restored = get(|out| ct_squad_init(out, &rules));
        assert_eq!(ct_squad_restore(&mut restored, bytes.as_ptr().cast(), bytes.len()), CT_OK);
        assert_eq!(get(|out| ct_squad_get_state(arbiter, &restored, out)), state);
        let pauses = [256, 0, 0].map(|faces| get(|out| ct_squad_take_pause(arbiter, squad, agent(1), faces, out)));
        assert_eq!(pauses, [false, true, false]);

        assert_eq!([ct_remove_agent(arbiter, agent(0)), ct_squad_update(arbiter, squad)], [CT_OK; 2]);
        assert_eq!([1, 1].map(|index| ct_squad_leave(arbiter, squad, agent(index))), [CT_OK, CT_ERROR_NOT_A_MEMBER]);
        let members = list(|skip, out, room, count| ct_squad_list_members(squad, skip, out, room, count));
        assert!(members.iter().map(|member| (member.agent, member.enemy)).eq([(agent(2), 9), (agent(3), 8)]));
        assert_eq!(get(|out| ct_get_parent(arbiter, members[0].pool, out)), cap);
        assert_eq!([ct_squad_set_enemy(arbiter, squad, null()), claim(2)], [CT_OK, CT_REFUSED_NOT_READY]);
        assert_eq!(ct_squad_disband(arbiter, squad), CT_OK);
        assert_eq!(get(|out| ct_squad_get_state(arbiter, squad, out)).leader.index, CT_NOBODY);
    }
}

#[test]
fn a_ring_gives_a_position_and_then_an_attack() {
    let fight = Fight::new();
    let (arbiter, soldier) = (fight.0, agent(0));
    unsafe {
        let first = get(|out| ct_ring_init(arbiter, out, &ct_default_ring_rules()));
        let bytes = saved(|bytes, capacity, size| ct_ring_save(&first, bytes, capacity, size));
        let ring = &get(|out| ct_ring_restore(out, bytes.as_ptr().cast(), bytes.len()));
        let ct_ring_parts { grid, attacks, positions } = get(|out| ct_ring_get_parts(ring, out));
        assert_eq!((ct_pool_lane(grid), ct_pool_lane(attacks), positions), (CT_LANE_POSITION, CT_LANE_ATTACK, 8));
        let north = get(|out| ct_bearing_from_offset(0.0, 7.0, out));
        assert_eq!(get(|out| ct_ring_get_position(ring, north, out)), 2);
        assert_eq!(get(|out| ct_ring_get_bearing(ring, 2, out)), north);
        assert_eq!(ct_ring_get_bearing(ring, 8, &mut 0), CT_ERROR_OUT_OF_RANGE);

        assert_eq!(
            [ct_ring_set_blocked(arbiter, ring, 0b110), ct_ring_set_capacities(arbiter, ring, 12, 4)],
            [CT_OK; 2]
        );
        let approach = || answer(|out| ct_ring_approach(arbiter, ring, soldier, 4, north, 0, out));
        let attack =
            || answer(|out| ct_ring_attack(arbiter, ring, &ct_ask { cost: 5, ..ct_default_ask(soldier, 0) }, out));
        assert_eq!([approach().code, attack().code], [CT_WAITING, CT_REFUSED_NO_CLAIM]);
        fight.tick(0.1);
        assert_eq!((approach().ticket.slot, attack().code), (3, CT_WAITING));
        fight.tick(0.1);
        assert_eq!(attack().ticket.cost, 4);
        for (launch, keeps) in [(ct_launch::CT_LAUNCH_KEEP_POSITION, true), (ct_launch::CT_LAUNCH_HAND_BACK, false)] {
            assert_eq!(ct_ring_launch(arbiter, ring, soldier, launch as u32), CT_OK);
            assert_eq!(ct_holds(arbiter, ct_on_pool(soldier, grid)), keeps);
        }
        assert_eq!(ct_ring_finish(arbiter, ring, soldier), CT_OK);
        assert_eq!([approach().code, ct_ring_leave(arbiter, ring, soldier)], [CT_WAITING, CT_OK]);
        assert_eq!([ct_ring_remove(arbiter, ring), approach().code], [CT_OK, CT_ERROR_UNKNOWN_POOL]);
    }
}

#[test]
fn a_taken_flank_costs_others_more() {
    let fight = Fight::new();
    let (left, right) = (1, 2);
    unsafe {
        assert_eq!(ct_add_flanks(fight.0, 0, &mut 0), CT_ERROR_BAD_SLOT_COUNT);
        let pool = get(|out| ct_add_flanks(fight.0, left | right, out));
        assert_eq!(ct_flanks_claim(fight.0, pool, agent(0), left, null_mut()), CT_OK);
        assert_eq!(get(|out| ct_flanks_get_available(fight.0, pool, agent(1), out)), right);
        let cost = |flank| get(|out| ct_flanks_get_cost(fight.0, pool, agent(1), flank, 4, out));
        assert_eq!([left, right].map(cost), [40, 4]);
        let holder = |flank| get(|out| ct_flanks_get_holder(fight.0, pool, flank, out)).index;
        assert_eq!([left, right].map(holder), [0, CT_NOBODY]);
    }
}

#[test]
fn the_better_score_goes_first() {
    let (fight, scoring) = (Fight::new(), ct_default_scoring());
    let pool = fight.pool(ct_default_rules(1));
    unsafe {
        assert_eq!([CT_UNSET, 2.0].map(|rest| get(|out| ct_score(&scoring, 0.9, 6.0, rest, out))), [2_500, -1_500]);
        let ask = |index, distance| {
            ct_request_scored(fight.0, &ct_default_ask(agent(index), pool), &scoring, 0.9, distance, null_mut())
        };
        assert_eq!([ask(0, 9.0), ask(1, 1.5)], [CT_WAITING; 2]);
        fight.tick(0.1);
        assert_eq!([ask(0, 9.0), ask(1, 1.5)], [CT_WAITING, CT_OK]);

        assert_eq!(ct_bearing_from_radians(f32::NAN, &mut 0), CT_ERROR_NOT_FINITE);
        let way = ct_direction_of(get(|out| ct_bearing_from_radians(0.5, out)));
        assert!([way.radians - 0.5, way.x - 0.5_f32.cos(), way.y - 0.5_f32.sin()].iter().all(|off| off.abs() < 1e-3));
    }
}

#[test]
fn tree_nodes_wait_hold_and_let_go() {
    let fight = Fight::new();
    let (arbiter, ask) = (fight.0, ct_default_ask(agent(0), fight.pool(ct_default_rules(1))));
    unsafe {
        let mut tree = get(|out| ct_tree_init(out, agent(0)));
        assert_eq!(get(|out| ct_tree_request(arbiter, &mut tree, &ask, out)), CT_NODE_FAILURE);
        assert_eq!(get(|out| ct_tree_wait_for(arbiter, &mut tree, &ask, out)), CT_NODE_RUNNING);
        fight.tick(0.1);
        let bytes = saved(|bytes, capacity, size| ct_tree_save(&tree, bytes, capacity, size));
        tree = zeroed();
        assert_eq!(ct_tree_restore(&mut tree, bytes.as_ptr().cast(), bytes.len()), CT_OK);
        assert_eq!(get(|out| ct_tree_holds(arbiter, &mut tree, out)), CT_NODE_SUCCESS);
        for still_held in [true, false] {
            assert_eq!(ct_tree_after_tick(arbiter, &mut tree), CT_OK);
            assert_eq!(ct_holds(arbiter, ct_in_lane(agent(0), CT_LANE_ATTACK)), still_held);
        }
        assert_eq!(get(|out| ct_tree_wait_for(arbiter, &mut tree, &ask, out)), CT_NODE_RUNNING);
        assert_eq!(ct_tree_release(arbiter, &mut tree), CT_OK);
        assert_eq!(ct_get_status(arbiter, ct_in_lane(agent(0), CT_LANE_ATTACK), null_mut()), CT_REFUSED_NO_CLAIM);
    }
}
