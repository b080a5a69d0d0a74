//! A clearly better waiter takes unlocked tickets.

use crate::fight::*;

/// A pool where any higher priority steals, with these holders' costs and priorities, from A on.
fn held_by(capacity: u16, holders: &[(u16, i32)]) -> (Fight, Pool) {
    let (mut fight, pool) = fight(budget(capacity).steal(0, NO_TIME));
    for (agent, &(cost, priority)) in fight.crowd(holders.len() as u32).into_iter().zip(holders) {
        fight.take(agent, ask(pool).cost(cost).priority(priority));
    }
    (fight, pool)
}

/// Has one more agent ask, and returns whom the next tick robs.
fn robbed_by(fight: &mut Fight, thief: Ask) -> Vec<Agent> {
    let newcomer = agent(fight.agents().count() as u32);
    fight.add_agent(newcomer).unwrap();
    fight.join_in_turn(&[newcomer], thief);
    assert!(fight.ended().iter().all(|&(_, reason)| reason == End::Stolen));
    let mut robbed: Vec<_> = fight.ended().into_iter().map(|(victim, _)| victim).collect();
    robbed.sort();
    // An offer cannot be robbed, so the newcomer takes any that it has.
    fight.holds(newcomer, thief.pool());
    robbed
}

#[test]
fn nothing_is_stolen_by_default() {
    let (mut fight, pool) = fight(budget(1));
    fight.take(A, ask(pool).priority(i32::MIN));
    assert_eq!(robbed_by(&mut fight, ask(pool).priority(i32::MAX)), []);
}

#[test]
fn the_thief_must_lead_by_more_than_the_margin_and_the_victim_is_told() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1).steal(500, NO_TIME)) {
        fight.take(A, ask(pool).priority(-200));
        fight.join_in_turn(&[B], ask(pool).priority(300));
        assert_eq!(fight.holding(pool), [A]);
        fight.join_in_turn(&[B], ask(pool).priority(301));
        assert_eq!((fight.ended(), fight.granted()), (vec![(A, End::Stolen)], vec![B]));
        assert_eq!(fight.lock(A, pool), Err(Refusal::Lost(End::Stolen)));
        assert_eq!(fight.request(A, ask(pool)), Status::Waiting { lost: Some(End::Stolen) });
    }
}

#[test]
fn the_margin_spans_the_whole_range_of_priorities() {
    for (margin, robbed) in [(u32::MAX, vec![]), (u32::MAX - 1, vec![A])] {
        let (mut fight, pool) = fight(budget(1).steal(margin, NO_TIME));
        fight.take(A, ask(pool).priority(i32::MIN));
        assert_eq!(robbed_by(&mut fight, ask(pool).priority(i32::MAX)), robbed);
    }
}

#[test]
fn a_ticket_is_safe_for_the_least_holding_time_which_a_refresh_does_not_extend() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1).steal(0, ms(700))) {
        fight.step(ms(100));
        fight.take(A, ask(pool));
        fight.join_in_turn(&[B], ask(pool).priority(1));
        fight.refresh(A, pool).unwrap();
        fight.ends_at(ms(800), A, End::Stolen);
    }
}

#[test]
fn a_ticket_is_never_stolen_at_the_moment_of_its_grant() {
    let (mut fight, pool) = held_by(1, &[(1, 0)]);
    fight.join(&[B], ask(pool).priority(1));
    fight.ends_at(INSTANT, A, End::Stolen);
}

#[test]
fn rivals_whose_scores_swap_every_frame_do_not_trade_the_ticket_every_frame() {
    for (rules, steals) in [(budget(1).steal(100, NO_TIME), 0), (budget(1).steal(0, ms(250)), 3)] {
        let (mut fight, pool) = fight(rules);
        for frame in 0..100 {
            for (agent, phase) in [(A, 0), (B, 1)] {
                let _ = fight.request(agent, ask(pool).priority((frame + phase) % 2 * 100));
            }
            fight.step(ms(10));
        }
        assert_eq!(fight.stats(pool).steals, steals);
    }
}

#[test]
fn a_holder_whose_score_falls_is_robbed_and_one_whose_score_rises_is_not() {
    let (mut fight, pool) = held_by(1, &[(1, 0)]);
    assert!(fight.request(A, ask(pool).priority(10)).is_held());
    assert_eq!(robbed_by(&mut fight, ask(pool).priority(5)), []);
    assert!(fight.request(A, ask(pool).priority(4)).is_held());
    fight.settle();
    assert_eq!(fight.ended(), [(A, End::Stolen)]);
}

#[test]
fn a_lock_stops_a_thief_until_the_gap_in_the_combo() {
    let (mut fight, pool) = held_by(1, &[(1, 0)]);
    fight.lock(A, pool).unwrap();
    assert_eq!(robbed_by(&mut fight, ask(pool).priority(i32::MAX)), []);
    fight.unlock(A, pool).unwrap();
    fight.settle();
    assert_eq!(fight.ended(), [(A, End::Stolen)]);
}

#[test]
fn victims_go_by_lowest_priority_then_oldest_grant_then_lowest_index() {
    let (mut fight, pool) = held_by(4, &[]);
    for (agent, priority, then) in [(C, 5, ms(1)), (B, 5, NO_TIME), (A, 5, ms(1)), (D, -5, NO_TIME)] {
        fight.take(agent, ask(pool).priority(priority));
        fight.step(then);
    }
    for victim in [D, C, A, B] {
        assert_eq!(robbed_by(&mut fight, ask(pool).priority(10)), [victim]);
    }
}

#[test]
fn nobody_is_robbed_unless_the_whole_cost_is_then_met() {
    let (mut fight, pool) = held_by(4, &[(1, 0), (1, 0), (1, 20)]);
    assert_eq!(robbed_by(&mut fight, ask(pool).cost(4).priority(10)), []);
    assert_eq!(robbed_by(&mut fight, ask(pool).cost(3).priority(10)), [A, B]);
    assert_eq!((fight.used(pool), fight.stats(pool).steals), (4, 2));
}

#[test]
fn a_victim_that_a_larger_one_makes_needless_is_spared() {
    let (mut fight, pool) = held_by(5, &[(1, 0), (1, 1), (3, 2)]);
    assert_eq!(robbed_by(&mut fight, ask(pool).cost(4).priority(10)), [A, C]);
}

#[test]
fn what_the_thief_leaves_goes_to_the_front_of_the_line_at_the_next_tick() {
    let (mut fight, pool) = held_by(3, &[(3, 0)]);
    fight.join(&[B], ask(pool));
    fight.step(ms(100));
    fight.join_in_turn(&[D], ask(pool).cost(2));
    fight.join_in_turn(&[C], ask(pool).priority(10));
    assert_eq!((fight.ended(), fight.granted()), (vec![(A, End::Stolen)], vec![C]));
    fight.settle();
    assert_eq!(fight.granted(), [B]);
}

#[test]
fn a_steal_starts_no_gap_or_refill_and_is_no_completed_attack() {
    let rules = budget(2).steal(0, NO_TIME).refill(ms(500)).reissue(ms(500));
    let (mut fight, pool) = fight(rules.gap_after_release(ms(500)).gap_after_revoke(ms(500)));
    fight.take(A, ask(pool).cost(2));
    assert_eq!(robbed_by(&mut fight, ask(pool).priority(1)), [A]);
    fight.take(A, ask(pool));
    assert_eq!(fight.agent_stats(A, Lane::ATTACK).unwrap().since_last_attack, None);
}

#[test]
fn a_thief_waits_out_a_gap_and_a_shut_and_gets_nothing_from_capacity_zero() {
    let (mut fight, pool) = fight(budget(1).steal(0, NO_TIME).gap_after_grant(ms(300)));
    fight.take(A, ask(pool));
    fight.join(&[B], ask(pool).priority(1));
    fight.ends_at(ms(300), A, End::Stolen);
    assert!(fight.holds(B, pool));
    fight.shut(pool, ms(400)).unwrap();
    fight.join(&[C], ask(pool).priority(2));
    fight.ends_at(ms(700), B, End::Stolen);
    assert!(fight.holds(C, pool));
    fight.set_capacity(pool, 0).unwrap();
    fight.step(ms(400));
    assert_eq!(robbed_by(&mut fight, ask(pool).priority(3)), []);
}

#[test]
fn a_thief_over_a_lowered_capacity_must_bring_the_pool_within_it() {
    let (mut fight, pool) = held_by(3, &[(1, 0); 3]);
    fight.set_capacity(pool, 2).unwrap();
    assert_eq!(robbed_by(&mut fight, ask(pool).priority(1)), [A, B]);
}

#[test]
fn a_thief_robs_at_most_16_holders() {
    for (cost, victims) in [(16, 16), (17, 0)] {
        let (mut fight, pool) = held_by(20, &[(1, 0); 20]);
        assert_eq!(robbed_by(&mut fight, ask(pool).cost(cost).priority(1)).len(), victims);
    }
}

#[test]
fn a_tree_makes_32_steals_in_a_tick_and_the_rest_in_the_next() {
    let (mut fight, pool) = held_by(40, &[(1, 0); 40]);
    let crowd = fight.crowd(80);
    fight.join(&crowd[40..], ask(pool).priority(1));
    for thieves in [&crowd[40..72], &crowd[72..]] {
        fight.step(ms(1));
        assert_eq!(fight.granted(), thieves);
    }
}

#[test]
fn a_thief_robs_the_holder_of_the_slot_that_it_needs() {
    let (mut fight, ring) = fight(slots(3).steal(0, NO_TIME));
    for (agent, priority) in [(A, 0), (B, 1), (C, 2)] {
        fight.take(agent, ask(ring).priority(priority));
    }
    fight.set_blocked(ring, Slots::only(1)).unwrap();
    assert_eq!(robbed_by(&mut fight, ask(ring).slots(Slots::only(1) | Slots::only(2)).priority(9)), [C]);
}

#[test]
fn a_thief_that_needs_a_slot_and_room_robs_for_both() {
    let (mut fight, ring) = fight(slots(3).capacity(3).steal(0, NO_TIME));
    for agent in [A, B, C] {
        fight.take(agent, ask(ring));
    }
    assert_eq!(robbed_by(&mut fight, ask(ring).slots(Slots::only(2)).cost(2).priority(1)), [A, C]);
}

#[test]
fn a_fallback_that_fits_is_taken_before_anyone_is_robbed() {
    let (mut fight, pool) = held_by(3, &[(2, 0)]);
    assert_eq!(robbed_by(&mut fight, ask(pool).cost(3).fallback().priority(1)), []);
    assert_eq!(fight.used(pool), 3);
}

#[test]
fn a_thief_robs_for_its_first_choice_that_is_not_cooling_and_can_be_met() {
    let (mut fight, pool) = held_by(4, &[(1, 0); 3]);
    let slam = fight.add_cooldown(Scope::Shared, ms(100)).unwrap();
    fight.take(D, ask(pool).cooldown(slam).priority(9));
    let choices = ask(pool).cost(3).cooldown(slam).fallback().cost(4).fallback().cost(2).fallback().priority(1);
    assert_eq!(robbed_by(&mut fight, choices), [A, B]);
    assert_eq!(fight.take(agent(CAST), choices).choice, 2);
}

#[test]
fn a_rule_on_the_level_lets_one_target_rob_another_but_only_where_it_helps() {
    let (mut fight, level) = fight(budget(3).steal(0, NO_TIME));
    let [first, second] = [2, 3].map(|capacity| fight.child(level, budget(capacity)));
    fight.take(A, ask(second).priority(0));
    fight.take(B, ask(first).priority(1));
    fight.take(C, ask(first).priority(2));
    assert_eq!(robbed_by(&mut fight, ask(first).priority(9)), [B]);
    assert_eq!(robbed_by(&mut fight, ask(second).cost(2).priority(9)), [A, C]);
    assert_eq!([level, first, second].map(|pool| fight.stats(pool).steals), [3, 2, 1]);
}

#[test]
fn a_rule_on_one_target_reaches_only_its_own_holders_even_when_the_level_is_what_is_full() {
    let (mut fight, level) = fight(budget(2));
    let [ruthless, polite] = [budget(9).steal(0, NO_TIME), budget(9)].map(|rules| fight.child(level, rules));
    fight.take(A, ask(polite).priority(0));
    fight.take(B, ask(ruthless).priority(1));
    assert_eq!(robbed_by(&mut fight, ask(polite).priority(9)), []);
    assert_eq!(robbed_by(&mut fight, ask(ruthless).priority(5)), [B]);
    assert_eq!(robbed_by(&mut fight, ask(ruthless).priority(5)), []);
}

#[test]
fn the_lowest_rule_that_thief_and_holder_share_decides() {
    let (mut fight, level) = fight(budget(2).steal(0, NO_TIME));
    let [guarded, other] = [budget(9).steal(100, NO_TIME), budget(9)].map(|rules| fight.child(level, rules));
    fight.take(A, ask(guarded).priority(0));
    fight.take(B, ask(other).priority(1));
    assert_eq!(robbed_by(&mut fight, ask(guarded).priority(50)), [B]);
    assert_eq!(robbed_by(&mut fight, ask(other).priority(50)), [A]);
}

#[test]
fn a_waiter_keeps_its_place_however_often_thieves_rob_each_other() {
    let (mut fight, pool) = held_by(1, &[(1, 0)]);
    fight.join(&[B], ask(pool));
    fight.step(ms(100));
    let steals =
        (1..10).take_while(|&priority| !robbed_by(&mut fight, ask(pool).priority(priority)).is_empty()).count();
    assert_eq!((steals, fight.drain(pool)[0]), (9, B));
}

#[test]
fn an_agent_that_is_robbed_four_times_running_gets_to_finish_its_next_attack() {
    let (mut fight, pool) = held_by(1, &[(1, 0)]);
    for robbed in [true, true, true, true, false, true] {
        fight.join_in_turn(&[B], ask(pool).priority(5_000));
        assert_eq!(fight.holds(B, pool), robbed);
        fight.release(B, pool);
        fight.release(A, pool);
        fight.take(A, ask(pool));
    }
}

#[test]
fn an_offer_cannot_be_robbed_until_it_is_taken() {
    let (mut fight, pool) = held_by(1, &[]);
    fight.join_in_turn(&[A], ask(pool));
    assert_eq!(robbed_by(&mut fight, ask(pool).priority(1)), []);
    assert!(fight.holds(A, pool));
    fight.ends_at(ms(2) + INSTANT, A, End::Stolen);
}

#[test]
fn a_thief_that_needs_one_slot_goes_straight_to_its_holder_past_twenty_worse_ones() {
    let (mut fight, pool) = fight(slots(21).steal(0, NO_TIME));
    let crowd = fight.crowd(22);
    for (priority, &holder) in (0..21).zip(&crowd) {
        fight.take(holder, ask(pool).priority(priority));
    }
    fight.step(ms(1));
    assert_eq!(fight.take(crowd[21], ask(pool).slots(Slots::only(20)).priority(99)).slot, Some(20));
    assert_eq!(fight.pool_stats(pool).unwrap().steals, 1);
}
