//! The three ways to grant, budgets, and the capacity dial.

use crate::fight::*;

#[test]
fn at_the_tick_everyone_waits_and_the_tick_fills_the_budget() {
    let (mut fight, pool) = fight(budget(2));
    fight.join(&[A, B, C], ask(pool));
    assert!(!fight.holds(A, pool));
    assert_eq!(fight.used(pool), 0);
    fight.step(ms(16));
    assert_eq!(fight.events().collect::<Vec<_>>(), [A, B].map(|agent| Event::Granted { agent, pool }));
    let ticket = Ticket { agent: A, pool, serial: 1, cost: 1, slot: None, choice: 0, bypassed: false };
    assert_eq!(fight.request(A, ask(pool)), Status::Held(ticket));
    assert_eq!(fight.request(C, ask(pool)), WAITING);
    assert_eq!(fight.used(pool), 2);
}

#[test]
fn at_the_tick_a_release_is_refunded_by_the_tick() {
    let (mut fight, pool) = fight(budget(2));
    fight.attack(A, ask(pool).cost(2));
    assert_eq!((fight.holds(A, pool), fight.used(pool)), (false, 2));
    fight.settle();
    assert_eq!((fight.used(pool), fight.events().len()), (0, 0));
}

#[test]
fn on_the_spot_grants_and_refunds_need_no_tick_and_make_no_event() {
    for (mut fight, pool) in fights(WAYS_ON_THE_SPOT, budget(3)) {
        assert!(fight.request(A, ask(pool).cost(3)).is_held());
        assert_eq!(fight.used(pool), 3);
        fight.release(A, pool);
        assert!(fight.request(B, ask(pool).cost(2)).is_held());
        fight.step(ms(16));
        assert_eq!((fight.used(pool), fight.events().len()), (2, 0));
    }
}

#[test]
fn with_no_line_a_refusal_never_becomes_a_claim() {
    let (mut fight, pool) = fight(budget(1).grant(Grant::SpotOrRefuse));
    fight.take(A, ask(pool));
    fight.turns_away(B, ask(pool), Refusal::Full);
    fight.release(A, pool);
    fight.step(ms(16));
    assert_eq!((fight.holding(pool), fight.line(pool)), (vec![], vec![]));
}

#[test]
fn on_the_spot_nobody_jumps_a_line_and_grants_resume_once_it_is_gone() {
    let (mut fight, pool) = fight(budget(1).grant(Grant::SpotOrQueue));
    fight.take(A, ask(pool));
    fight.join(&[B], ask(pool));
    fight.release(A, pool);
    fight.join(&[C], ask(pool));
    fight.step(ms(16));
    assert_eq!(fight.granted(), [B]);
    fight.release(B, pool);
    fight.join(&[D], ask(pool));
    assert_eq!(fight.drain(pool), [C, D]);
    assert!(fight.request(E, ask(pool)).is_held());
}

#[test]
fn on_the_spot_grants_resume_after_the_only_waiter_leaves() {
    let (mut fight, pool) = fight(budget(2).grant(Grant::SpotOrQueue));
    fight.take(A, ask(pool));
    fight.join(&[B], ask(pool).cost(2));
    fight.release(B, pool);
    fight.settle();
    assert!(fight.request(C, ask(pool)).is_held());
}

#[test]
fn a_budget_is_filled_to_the_last_unit_and_no_further() {
    for (mut fight, pool) in fights(WAYS, budget(u16::MAX)) {
        fight.take(A, ask(pool).cost(u16::MAX - 2));
        assert_eq!(fight.try_take(B, ask(pool).cost(3)), None);
        fight.take(B, ask(pool).cost(2));
        assert_eq!(fight.try_take(C, ask(pool).cost(u16::MAX)), None);
        assert_eq!(fight.try_take(C, ask(pool)), None);
        assert_eq!(fight.used(pool), u16::MAX);
    }
}

#[test]
fn lowering_the_capacity_evicts_nobody_and_admits_nobody_until_use_falls() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        for agent in [A, B, C] {
            fight.take(agent, ask(pool));
        }
        fight.set_capacity(pool, 1).unwrap();
        fight.step(ms(16));
        assert_eq!((fight.holding(pool), fight.ended()), (vec![A, B, C], vec![]));
        for agent in [A, B, C] {
            assert_eq!(fight.try_take(D, ask(pool)), None);
            fight.release(agent, pool);
        }
        fight.take(D, ask(pool));
    }
}

#[test]
fn raising_the_capacity_serves_the_line_with_no_further_call() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(0)) {
        fight.join_in_turn(&[C, B, A], ask(pool));
        fight.set_capacity(pool, 2).unwrap();
        fight.settle();
        assert_eq!(fight.granted(), [C, B]);
        assert_eq!(fight.rules(pool).unwrap().capacity, 2);
    }
}

#[test]
fn a_ticket_is_refunded_at_the_cost_that_it_was_granted() {
    for (mut fight, pool) in fights(WAYS, budget(2)) {
        fight.take(A, ask(pool).cost(5));
        fight.set_capacity(pool, 10).unwrap();
        fight.take(B, ask(pool).cost(7));
        fight.release(A, pool);
        fight.settle();
        assert_eq!(fight.used(pool), 7);
    }
}

#[test]
fn amalurs_grid_takes_a_soldier_and_a_troll_and_its_attacks_a_charge_and_a_swing() {
    let (troll, soldier, second_soldier) = (A, B, C);
    for (mut fight, attacks) in fights(WAYS, budget(10)) {
        let grid = fight.beside(attacks, budget(12).lane(Lane::POSITION));
        fight.take(soldier, ask(grid).cost(4));
        fight.take(troll, ask(grid).cost(8));
        assert_eq!(fight.try_take(second_soldier, ask(grid).cost(4)), None);

        fight.take(troll, ask(attacks).cost(6));
        assert_eq!(fight.try_take(soldier, ask(attacks).cost(5)), None);
        fight.take(soldier, ask(attacks).cost(3));
        assert_eq!((fight.used(grid), fight.used(attacks)), (12, 9));
    }
}

#[test]
fn jobs_on_other_threads_share_one_budget_through_views() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        let view = fight.view();
        std::thread::scope(|jobs| {
            for index in 0..CAST {
                jobs.spawn(move || view.request(agent(index), ask(pool)));
            }
        });
        fight.settle();
        assert_eq!(fight.holding(pool).len(), 3);
    }
}
