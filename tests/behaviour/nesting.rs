//! Several limits at once: trees of pools, bypasses, and claims that rest on other claims.

use crate::fight::*;

#[test]
fn a_grant_draws_on_every_ancestor_or_on_none() {
    for tight in 0..4 {
        for (mut fight, level) in fights(WAYS, budget(3)) {
            let mut path = [level; 4];
            for depth in 1..4 {
                path[depth] = fight.child(path[depth - 1], budget(3));
                assert_eq!(fight.parent(path[depth]), Ok(Some(path[depth - 1])));
            }
            fight.set_capacity(path[tight], 2).unwrap();
            fight.take(A, ask(path[3]));
            assert_eq!(fight.try_take(B, ask(path[3]).cost(2)), None);
            assert_eq!(path.map(|pool| fight.used(pool)), [1; 4]);
            fight.release(A, path[3]);
            fight.take(B, ask(path[3]).cost(2));
            assert_eq!(path.map(|pool| fight.used(pool)), [2; 4]);
        }
    }
}

#[test]
fn a_refusal_above_starts_no_gap_or_cooldown_below() {
    let (mut fight, level) = fight(budget(1).grant(Grant::SpotOrRefuse));
    let target = fight.child(level, budget(1).gap_after_grant(ms(500)).gap_after_release(ms(500)).refill(ms(500)));
    let slam = ask(target).cooldown(fight.add_cooldown(Scope::Shared, ms(500)).unwrap());
    fight.take(A, ask(level));
    fight.turns_away(B, slam, Refusal::Full);
    fight.release(A, level);
    assert!(fight.request(B, slam).is_held());
}

#[test]
fn waiters_all_over_a_tree_are_served_in_one_order() {
    for (mut fight, level) in fights(WAYS_WITH_A_LINE, budget(1)) {
        let [first, second] = [(); 2].map(|()| fight.child(level, budget(1)));
        let squad = fight.child(first, budget(1));
        fight.take(agent(5), ask(level));
        for (agent, pool) in [(E, squad), (D, second), (C, level), (B, squad)] {
            fight.join_in_turn(&[agent], ask(pool));
        }
        fight.join_in_turn(&[A], ask(first).priority(3));
        assert_eq!(fight.line(level), [E, A, D, C, B]);
        assert_eq!(fight.drain(level), [E, A, D, C, B]);
    }
}

#[test]
fn a_full_shut_or_resting_child_does_not_hold_up_its_sibling_and_is_served_when_it_opens() {
    for rules in [budget(1).lease(ms(300)), budget(2).gap_after_grant(ms(300)), slots(1).lease(ms(300))] {
        for (mut fight, level) in fights(WAYS_WITH_A_LINE, budget(9).first_come()) {
            let target = fight.child(level, budget(9).first_come());
            let [closed, shut, open] = [rules, budget(1), budget(1)].map(|rules| fight.child(target, rules));
            fight.shut(shut, ms(400)).unwrap();
            fight.take(A, ask(closed));
            fight.join_in_turn(&[B], ask(closed));
            fight.join_in_turn(&[C], ask(shut));
            fight.take(D, ask(open));
            fight.take_at(ms(300), B, ask(closed));
            fight.take_at(ms(400), C, ask(shut));
        }
    }
}

#[test]
fn on_the_spot_a_line_for_one_target_costs_its_sibling_one_tick_at_most() {
    let (mut fight, level) = fight(budget(2).grant(Grant::SpotOrQueue));
    let [first, second] = [(); 2].map(|()| fight.child(level, budget(1)));
    fight.take(A, ask(first));
    fight.join(&[B], ask(first));
    fight.join_in_turn(&[C], ask(second));
    assert_eq!(fight.granted(), [C]);
}

#[test]
fn leases_and_pickups_are_the_asked_pools() {
    let (mut fight, level) = fight(budget(2).lease(ms(10)).pickup(ms(10)));
    let target = fight.child(level, budget(2).lease(ms(300)).pickup(ms(200)));
    fight.join(&[B], ask(target));
    fight.take(A, ask(target));
    fight.ends_at(ms(200), B, End::Unclaimed);
    fight.ends_at(ms(300), A, End::Expired);
}

#[test]
fn a_bypass_lifts_only_the_squads_own_limits_and_the_ticket_says_so() {
    for (mut fight, level) in fights(WAYS, budget(4)) {
        let squad = fight.child(level, slots(1).capacity(1).gap_after_grant(ms(500)));
        assert!(!fight.take(A, ask(squad)).bypassed);
        assert_eq!(fight.try_take(B, ask(squad).cost(3)), None);
        fight.set_bypass(squad, true).unwrap();
        let ticket = fight.take(B, ask(squad).cost(3));
        assert_eq!((ticket.bypassed, ticket.cost, ticket.slot), (true, 3, None));
        assert_eq!((fight.used(level), fight.used(squad)), (4, 1));
        assert_eq!(fight.try_take(C, ask(squad)), None);

        fight.set_bypass(squad, false).unwrap();
        fight.release_with_gap(B, squad, ms(9_000));
        fight.settle();
        assert_eq!((fight.used(level), fight.used(squad)), (1, 1));
        fight.release(A, squad);
        assert!(!fight.take_at(ms(500), C, ask(squad)).bypassed);
    }
}

#[test]
fn a_bypassed_pool_can_still_be_shut() {
    for (mut fight, squad) in fights(WAYS, budget(0)) {
        fight.set_bypass(squad, true).unwrap();
        fight.shut(squad, ms(100)).unwrap();
        fight.take_at(ms(100), A, ask(squad));
    }
}

/// A holds a position on a ring that supports its attack, which in turn supports its war cry.
fn supported(way: Grant, ring: PoolRules) -> (Fight, [Pool; 3]) {
    let (mut fight, ring) = fight(ring.grant(way).lane(Lane::POSITION).supports(Lane::ATTACK));
    let attacks = fight.beside(ring, budget(1).supports(Lane::VOICE));
    let pools = [ring, attacks, fight.beside(ring, budget(1).lane(Lane::VOICE))];
    for pool in pools {
        fight.take(A, ask(pool));
    }
    (fight, pools)
}

#[test]
fn losing_a_position_loses_all_that_it_supported() {
    let losses: [(Deed, End); 4] = [
        (|fight, _| _ = fight.revoke_for(A, &[Lane::POSITION], NO_TIME), End::Revoked),
        (|fight, ring| fight.revoke_pool(ring).unwrap(), End::Revoked),
        (|fight, ring| fight.remove_pool(ring).unwrap(), End::PoolRemoved),
        (|_, _| {}, End::Expired),
    ];
    for way in WAYS {
        for (lose, reason) in losses {
            let (mut fight, pools) = supported(way, budget(1).lease(ms(100)));
            lose(&mut fight, pools[0]);
            fight.step(ms(100));
            assert_eq!(fight.events().len(), 3);
            let lost = pools.map(|pool| fight.status(A, pool.lane()).lost());
            assert_eq!(lost, [reason, End::Unsupported, End::Unsupported].map(Some));
        }
    }
}

#[test]
fn a_stolen_position_ends_the_attack_at_once_and_the_next_tick_reports_that() {
    let (mut fight, [ring, attacks, _]) = supported(Grant::AtTick, budget(1).steal(0, NO_TIME));
    fight.join_in_turn(&[B], ask(ring).priority(1));
    assert_eq!((fight.ended(), fight.holds(A, attacks)), (vec![(A, End::Stolen)], false));
    fight.join_in_turn(&[B], ask(attacks));
    assert_eq!((fight.ended(), fight.granted()), (vec![(A, End::Unsupported); 2], vec![B]));
}

#[test]
fn lanes_that_one_revoke_names_all_end_as_revoked() {
    let (fight, pools) = supported(Grant::AtTick, budget(1));
    fight.revoke_for(A, &[Lane::POSITION, Lane::ATTACK], NO_TIME);
    assert_eq!(
        pools.map(|pool| fight.status(A, pool).lost()),
        [End::Revoked, End::Revoked, End::Unsupported].map(Some)
    );
}

#[test]
fn releasing_a_position_or_losing_a_place_in_line_for_one_keeps_the_attack() {
    let (mut fight, [ring, attacks, _]) = supported(Grant::AtTick, budget(1));
    fight.release(A, ring);
    fight.join(&[A], ask(ring));
    fight.revoke_for(A, &[Lane::POSITION], NO_TIME);
    fight.settle();
    assert!(fight.holds(A, attacks));
}

#[test]
fn the_choice_that_gets_highest_gives_the_reason() {
    let (mut fight, level) = fight(budget(9).grant(Grant::SpotOrRefuse));
    let target = fight.child(level, budget(2));
    fight.take(A, ask(target));
    fight.shut(level, FOREVER).unwrap();
    assert_eq!(fight.request(B, ask(target).cost(2).fallback()), Status::Refused(Refusal::Shut));
}

#[test]
fn a_root_that_once_had_a_minimum_grants_after_it_is_moved_under_a_cap() {
    let (mut fight, level) = fight(budget(1));
    let target = fight.pool(budget(2).minimum(1));
    fight.set_rules(target, budget(2)).unwrap();
    fight.move_pool(target, Some(level)).unwrap();
    fight.take(A, ask(target));
    assert_eq!(fight.try_take(B, ask(target)), None);
}
