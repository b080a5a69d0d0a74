//! Looking past a waiter that is too large, and holding room for it in the end.

use crate::fight::*;

/// How many light attacks in a row get past a heavy that waits for the whole of `contested`, of which A holds a unit.
fn passes(fight: &mut Fight, contested: Pool, lights: Pool) -> usize {
    fight.join_in_turn(&[B], ask(contested).cost(3));
    (0..20).take_while(|_| fight.try_take(C, ask(lights)).map(|ticket| fight.release(C, ticket)).is_some()).count()
}

#[test]
fn light_attacks_pass_a_heavy_a_set_number_of_times_and_then_room_is_held_for_it() {
    for (rules, expected) in [(budget(3), 4), (budget(3).look_ahead(8, 1), 1), (budget(3).look_ahead(8, 0), 0)] {
        for (mut fight, pool) in fights(WAYS_WITH_A_LINE, rules) {
            fight.take(A, ask(pool));
            assert_eq!(passes(&mut fight, pool, pool), expected);
            assert_eq!(fight.drain(pool), [B, C]);
        }
    }
}

#[test]
fn the_bound_on_passes_holds_within_one_tick() {
    let (mut fight, pool) = fight(budget(10));
    let crowd = fight.crowd(CAST);
    fight.take(A, ask(pool));
    fight.join(&[B], ask(pool).cost(10));
    fight.join(&crowd[2..], ask(pool));
    fight.settle();
    assert_eq!(fight.granted(), crowd[2..6]);
}

#[test]
fn with_no_look_ahead_the_head_of_the_line_blocks_it() {
    for rules in [budget(3).first_come(), budget(3).look_ahead(0, 4)] {
        for (mut fight, pool) in fights(WAYS_WITH_A_LINE, rules) {
            fight.take(A, ask(pool));
            assert_eq!(passes(&mut fight, pool, pool), 0);
        }
    }
}

#[test]
fn a_tick_skips_as_many_waiters_as_the_rule_allows_and_no_more() {
    for (rules, limit) in [(budget(2).look_ahead(32, 4), 32), (budget(2).look_ahead(3, 4), 3)] {
        for heavies in [limit, limit + 1] {
            let (mut fight, pool) = fight(rules);
            let crowd = fight.crowd(heavies + 2);
            fight.take(A, ask(pool));
            fight.join(&crowd[2..], ask(pool).cost(2));
            fight.step(ms(1));
            assert_eq!(fight.would_grant(B, ask(pool)).is_ok(), heavies == limit);
            assert_eq!(fight.try_take(B, ask(pool)).is_some(), heavies == limit);
        }
    }
}

#[test]
fn by_default_no_crowd_of_heavies_hides_a_light_attack() {
    let (mut fight, pool) = fight(budget(2));
    let crowd = fight.crowd(AGENTS as u32);
    fight.take(A, ask(pool));
    fight.join(&crowd[2..], ask(pool).cost(2));
    fight.step(ms(1));
    assert_eq!(fight.would_grant(B, ask(pool)), Ok(()));
    fight.take(B, ask(pool));
}

#[test]
fn room_is_no_longer_held_once_the_heavy_leaves_or_steps_aside() {
    for leaves in [true, false] {
        let (mut fight, pool) = fight(budget(3));
        fight.take(A, ask(pool));
        assert_eq!(passes(&mut fight, pool, pool), 4);
        if leaves {
            fight.release(B, pool);
        } else {
            fight.join(&[B], ask(pool).cost(3).ready(false));
        }
        fight.settle();
        assert_eq!(fight.granted(), [C]);
    }
}

#[test]
fn the_count_of_passes_survives_a_new_score_but_not_leaving_the_line() {
    let (mut fight, pool) = fight(budget(3));
    fight.take(A, ask(pool));
    assert_eq!(passes(&mut fight, pool, pool), 4);
    fight.join_in_turn(&[B], ask(pool).cost(3).priority(1));
    assert_eq!(fight.granted(), []);
    fight.release(B, pool);
    fight.release(C, pool);
    assert_eq!(passes(&mut fight, pool, pool), 4);
}

#[test]
fn the_count_of_passes_starts_again_on_another_pool() {
    let (mut fight, first) = fight(budget(3));
    let second = fight.pool(budget(3));
    fight.take(A, ask(first));
    fight.take(D, ask(second));
    assert_eq!(passes(&mut fight, first, first), 4);
    fight.release(C, first);
    assert_eq!(fight.switch(B, ask(second).cost(3)), WAITING);
    assert_eq!(passes(&mut fight, second, second), 4);
}

#[test]
fn room_is_held_in_a_shared_ancestor_against_its_other_children() {
    let (mut fight, level) = fight(budget(3));
    let [first, second] = [(); 2].map(|()| fight.child(level, budget(3)));
    fight.take(A, ask(second));
    assert_eq!(passes(&mut fight, first, second), 4);
    assert_eq!(fight.drain(level), [B, C]);
}

#[test]
fn a_heavy_that_its_own_pool_blocks_holds_no_room_from_a_sibling() {
    let (mut fight, level) = fight(budget(9));
    let [first, second] = [(); 2].map(|()| fight.child(level, budget(3)));
    fight.take(A, ask(first));
    assert_eq!(passes(&mut fight, first, second), 20);
    fight.take(C, ask(first));
}

#[test]
fn a_waiter_for_a_taken_slot_never_holds_up_those_who_want_another() {
    let (mut fight, pool) = fight(slots(2));
    fight.take(A, ask(pool).slots(Slots::only(0)));
    fight.join_in_turn(&[B], ask(pool).slots(Slots::only(0)));
    for _ in 0..20 {
        assert_eq!(fight.attack(C, ask(pool)).slot, Some(1));
    }
}
