//! The proximity override.

use crate::fight::*;

/// Asserts that A, staying `distance` away, may shove at `time` and not an instant sooner.
#[track_caller]
fn shoves_at(fight: &mut Fight, time: Duration, pool: Pool, distance: u32) {
    assert!(fight.shove(A, pool, distance).is_err());
    fight.step_to(time - INSTANT);
    assert!(fight.shove(A, pool, distance).is_err(), "shoved before {time:?}");
    fight.step(INSTANT);
    assert_eq!(fight.shove(A, pool, distance), Ok(()));
}

#[test]
fn an_agent_within_a_metre_for_over_half_a_second_shoves_once_and_then_rests() {
    for (rules, distance, after, rest) in
        [(budget(0), 999, 500, 2_000), (budget(0).shove(2_500, ms(100), ms(700)), 2_499, 100, 700)]
    {
        for (mut fight, pool) in fights(WAYS, rules) {
            fight.step(ms(40));
            shoves_at(&mut fight, ms(40 + after) + INSTANT, pool, distance);
            assert_eq!(fight.shove(A, pool, distance), Err(Refusal::Cooling));
            shoves_at(&mut fight, ms(40 + after + rest) + INSTANT, pool, distance);
        }
    }
}

#[test]
fn a_shove_is_outside_the_budget_and_keeps_the_place_in_line() {
    let (mut fight, pool) = fight(budget(1).gap_after_grant(ms(1_000)));
    fight.take(D, ask(pool));
    fight.join_in_turn(&[C, A, B], ask(pool));
    shoves_at(&mut fight, ms(503) + INSTANT, pool, 0);
    fight.settle();
    assert_eq!((fight.holding(pool), fight.line(pool)), (vec![D], vec![C, A, B]));
}

#[test]
fn stepping_back_to_a_metre_starts_the_count_again_but_does_not_end_the_rest() {
    let (mut fight, pool) = fight(budget(0));
    assert_eq!(fight.shove(A, pool, 0), Err(Refusal::NotReady));
    for (stepped_back, shove) in [(600, 1_100), (1_200, 3_100)] {
        fight.step_to(ms(stepped_back));
        assert_eq!(fight.shove(A, pool, 1_000), Err(Refusal::NotReady));
        shoves_at(&mut fight, ms(shove) + INSTANT, pool, 0);
    }
}

#[test]
fn time_beside_one_target_does_not_count_for_another() {
    let (mut fight, first) = fight(budget(0));
    let second = fight.pool(budget(0));
    assert_eq!(fight.shove(A, first, 0), Err(Refusal::NotReady));
    fight.step(ms(400));
    shoves_at(&mut fight, ms(900) + INSTANT, second, 0);
}

#[test]
fn a_holder_does_not_shove_and_its_time_does_not_count() {
    let (mut fight, pool) = fight(budget(1));
    assert_eq!(fight.shove(A, pool, 0), Err(Refusal::NotReady));
    fight.take(A, ask(pool));
    fight.step(ms(600));
    assert_eq!(fight.shove(A, pool, 0), Err(Refusal::Busy));
    fight.release(A, pool);
    shoves_at(&mut fight, ms(1_100) + INSTANT, pool, 0);
}

#[test]
fn there_is_no_shove_while_staggered_or_during_grace() {
    let (mut fight, level) = fight(budget(0));
    let target = fight.child(level, budget(0));
    assert_eq!(fight.shove(A, target, 0), Err(Refusal::NotReady));
    fight.revoke_for(A, &[Lane::ATTACK], ms(700));
    fight.shut(level, ms(800)).unwrap();
    for (time, refusal) in [(600, Refusal::Barred), (700, Refusal::Shut)] {
        fight.step_to(ms(time));
        assert_eq!(fight.shove(A, target, 0), Err(refusal));
    }
    shoves_at(&mut fight, ms(800), target, 0);
}

#[test]
fn with_no_rest_there_is_still_one_shove_a_frame_and_with_no_reach_there_is_none() {
    for (reach, shoves) in [(1, 1), (0, 0)] {
        let (mut fight, pool) = fight(budget(0).shove(reach, NO_TIME, NO_TIME));
        assert_eq!(fight.shove(A, pool, 0), Err(Refusal::NotReady));
        for _ in 0..3 {
            fight.step(INSTANT);
            assert_eq!((0..5).filter(|_| fight.shove(A, pool, 0).is_ok()).count(), shoves);
        }
    }
}

#[test]
fn being_far_from_one_player_does_not_stop_a_shove_at_the_other() {
    let (mut fight, near) = fight(budget(0));
    let far = fight.pool(budget(0));
    assert_eq!([fight.shove(A, near, 0), fight.shove(A, far, 9_000)], [Err(Refusal::NotReady); 2]);
    fight.step(ms(100));
    shoves_at(&mut fight, ms(500) + INSTANT, near, 0);
}
