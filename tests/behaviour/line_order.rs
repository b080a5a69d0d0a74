//! Who goes next: ties, priority, stepping aside and giving up.

use crate::fight::*;

#[test]
fn nobody_is_overtaken_by_a_later_equal_ask() {
    for order in [Order::Fair, Order::FirstCome, Order::StrictPriority] {
        for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1).order(order)) {
            fight.attack(D, ask(pool));
            fight.take(E, ask(pool));
            fight.join_in_turn(&[D, B, C, A], ask(pool));
            assert_eq!(fight.drain(pool), [D, B, C, A]);
        }
    }
}

#[test]
fn a_tie_goes_to_whoever_was_granted_longest_ago_or_under_first_come_to_the_lowest_index() {
    let by_last_grant = [D, C, A, B];
    for (order, served) in
        [(Order::Fair, by_last_grant), (Order::StrictPriority, by_last_grant), (Order::FirstCome, [A, B, C, D])]
    {
        for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1).order(order)) {
            for agent in [C, A, B] {
                fight.attack(agent, ask(pool));
                fight.settle();
            }
            fight.take(E, ask(pool));
            fight.join(&[B, A, D, C], ask(pool));
            assert_eq!(fight.drain(pool), served, "{order:?}");
        }
    }
}

#[test]
fn grants_of_one_tick_break_later_ties_in_the_order_that_they_were_made() {
    let (mut fight, pool) = fight(budget(0));
    fight.join_in_turn(&[C, A, B], ask(pool));
    fight.set_capacity(pool, 3).unwrap();
    fight.settle();
    assert_eq!(fight.granted(), [C, A, B]);
    for agent in [A, B, C] {
        fight.attack(agent, ask(pool));
    }
    fight.join(&[A, B, C], ask(pool));
    fight.settle();
    assert_eq!(fight.granted(), [C, A, B]);
}

#[test]
fn a_respawn_does_not_inherit_its_predecessors_last_grant() {
    let (mut fight, pool) = fight(budget(1));
    fight.attack(A, ask(pool));
    fight.attack(B, ask(pool));
    let respawned = Agent::new(1, 1);
    fight.add_agent(respawned).unwrap();
    fight.join(&[A, respawned], ask(pool));
    assert_eq!(fight.drain(pool), [respawned, A]);
}

#[test]
fn priority_is_a_head_start_in_milliseconds() {
    for order in [Order::Fair, Order::FirstCome] {
        for (later_by, served) in [(ms(300) - INSTANT, [B, A]), (ms(300), [A, B])] {
            let (mut fight, pool) = fight(budget(1).order(order));
            fight.take(E, ask(pool));
            fight.join(&[A], ask(pool).priority(-100));
            fight.step(later_by);
            fight.join(&[B], ask(pool).priority(200));
            assert_eq!(fight.drain(pool), served);
        }
    }
}

/// When a mob first attacks, while two minibosses take turns for 100 ms each.
fn mobs_first_turn(order: Order) -> Option<Duration> {
    let (mut fight, pool) = fight(budget(1).order(order));
    fight.join(&[C], ask(pool));
    (0..50).find_map(|_| {
        for miniboss in [A, B] {
            if fight.request(miniboss, ask(pool).priority(1_000)).is_held() {
                fight.release(miniboss, pool);
                fight.join(&[miniboss], ask(pool).priority(1_000));
            }
        }
        fight.step(ms(100));
        fight.holds(C, pool).then(|| fight.now())
    })
}

#[test]
fn a_low_priority_gets_its_turn_once_it_has_waited_out_the_head_start_unless_priority_is_strict() {
    // The last miniboss to pass it joined at 900 ms, and is granted at 1,100.
    assert_eq!(mobs_first_turn(Order::Fair), Some(ms(1_200)));
    assert_eq!(mobs_first_turn(Order::StrictPriority), None);
}

#[test]
fn strict_priority_spans_the_whole_range() {
    let (mut fight, pool) = fight(budget(1).order(Order::StrictPriority).lease(FOREVER));
    fight.take(agent(5), ask(pool));
    for (agent, priority) in [(A, i32::MIN), (B, -1), (C, 0), (D, 1), (E, i32::MAX)] {
        fight.join(&[agent], ask(pool).priority(priority));
        fight.step(FOREVER);
    }
    assert_eq!(fight.drain(pool), [E, D, C, B, A]);
}

#[test]
fn an_adjacent_enemy_passes_a_line_of_hundreds_and_falls_back_when_its_score_does() {
    let (mut fight, pool) = fight(budget(0));
    let crowd = fight.crowd(300);
    for group in crowd.chunks(30) {
        fight.join(group, ask(pool));
        fight.step(ms(60_000));
    }
    for (priority, place) in [(600_000, 0), (0, 299), (150_000, 210), (i32::MAX, 0)] {
        fight.join(&crowd[299..], ask(pool).priority(priority));
        fight.step(ms(16));
        assert_eq!(fight.line(pool).iter().position(|&waiter| waiter == crowd[299]), Some(place));
    }
}

#[test]
fn a_waiter_that_is_not_ready_holds_nobody_up_and_keeps_its_place() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1).first_come()) {
        fight.take(E, ask(pool));
        fight.join_in_turn(&[D, C, B, A], ask(pool));
        fight.join(&[D], ask(pool).ready(false));
        fight.release(E, pool);
        fight.settle();
        assert_eq!(fight.granted(), [C]);
        fight.join(&[D], ask(pool).ready(true));
        assert_eq!(fight.drain(pool), [D, B, A]);
    }
}

#[test]
fn a_waiter_that_is_not_ready_does_not_stop_grants_on_the_spot() {
    let (mut fight, pool) = fight(budget(2).grant(Grant::SpotOrQueue));
    fight.join(&[A], ask(pool).ready(false));
    assert!(fight.request(B, ask(pool)).is_held());
    fight.settle();
    assert!(fight.request(C, ask(pool)).is_held());
}

#[test]
fn with_no_line_an_agent_that_is_not_ready_is_refused() {
    let (fight, pool) = fight(budget(1).grant(Grant::SpotOrRefuse));
    assert_eq!(fight.request(A, ask(pool).ready(false)), Status::Refused(Refusal::NotReady));
}

#[test]
fn a_bark_gives_up_on_time_and_does_not_rejoin_by_itself() {
    for ready in [true, false] {
        for (mut fight, voice) in fights(WAYS_WITH_A_LINE, budget(1).lane(Lane::VOICE)) {
            let bark = ask(voice).give_up_after(ms(400));
            fight.take(B, ask(voice));
            fight.step(ms(100));
            fight.join_in_turn(&[A], bark);
            fight.join(&[A], bark.priority(50).ready(ready));
            fight.ends_at(ms(500), A, End::GaveUp);
            assert_eq!(fight.request(A, bark), Status::Refused(Refusal::Lost(End::GaveUp)));
            assert_eq!(fight.drain(voice), []);
        }
    }
}

#[test]
fn a_bark_is_not_granted_on_the_tick_that_it_gives_up() {
    let (mut fight, voice) = fight(budget(1));
    fight.join(&[A], ask(voice).give_up_after(ms(16)));
    fight.step(ms(16));
    assert_eq!((fight.granted(), fight.ended()), (vec![], vec![(A, End::GaveUp)]));
}

#[test]
fn a_bark_granted_in_time_must_also_be_picked_up_in_time_and_then_plays_out() {
    let (mut fight, voice) = fight(budget(2));
    let bark = ask(voice).give_up_after(ms(400));
    fight.join(&[A, B], bark);
    fight.step(ms(300));
    assert!(fight.request(B, bark).is_held());
    fight.ends_at(ms(400), A, End::GaveUp);
    fight.ends_at(ms(10_300), B, End::Expired);
}

#[test]
fn a_kept_ask_can_step_aside_and_back_and_keeps_its_limit_on_cost() {
    let (_, pool) = fight(budget(1));
    let cheap = ask(pool).cost(3).fallback().max_cost(1);
    assert_eq!(cheap.ready(false).ready(true), cheap);
    assert_eq!(ask(pool).ready(false).max_cost(2).ready(true), ask(pool).max_cost(2));
}
