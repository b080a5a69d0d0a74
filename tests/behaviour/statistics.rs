//! Counts of choices, lapsed offers and waiters.

use crate::fight::*;

fn record(fight: &Fight, agent: Agent) -> (u32, [u16; 4], u16) {
    let stats = fight.agent_stats(agent, Lane::ATTACK).unwrap();
    (stats.turns, stats.choices, stats.lapsed)
}

#[test]
fn turns_are_counted_by_choice_at_once_and_across_a_load() {
    for (mut fight, pool) in fights(WAYS, budget(4).reissue(NO_TIME)) {
        let attacks = ask(pool).cost(4).fallback().cost(3).fallback().cost(2).fallback();
        for limit in [4, 3, 3, 2, 2, 2, 1, 1, 1, 1] {
            fight.attack(A, attacks.max_cost(limit));
        }
        let expected = (10, [1, 2, 3, 4], 0);
        assert_eq!([record(&fight.reloaded(), A), record(&fight, A)], [expected; 2]);
        fight.settle();
        assert_eq!(record(&fight, A), expected);
        fight.add_agent(A).unwrap();
        assert_eq!(record(&fight, A), (0, [0; 4], 0));
    }
}

#[test]
fn a_follow_up_does_not_change_the_choice_that_a_turn_counts_for() {
    for (mut fight, pool) in fights(WAYS, budget(2)) {
        fight.take(A, ask(pool).cost(2));
        assert_eq!(fight.switch(A, ask(pool).cost(3).fallback()).ticket().unwrap().choice, 1);
        fight.settle();
        assert_eq!(record(&fight, A), (1, [1, 0, 0, 0], 0));
    }
}

#[test]
fn an_offer_that_lapses_is_no_turn_and_counts_for_its_agent_and_every_pool_on_the_path() {
    let (mut fight, level) = fight(budget(1));
    let [target, other] = [(); 2].map(|()| fight.child(level, budget(1)));
    for lapsed in 1..=3 {
        assert!(fight.request(A, ask(target)).is_waiting());
        fight.settle();
        assert_eq!(record(&fight, A), (0, [0; 4], lapsed - 1));
        fight.step(ms(60_000));
        assert_eq!(record(&fight, A), (0, [0; 4], lapsed));
    }
    let loaded = fight.reloaded();
    assert_eq!([level, target, other].map(|pool| loaded.stats(pool).lapsed), [3, 3, 0]);
    assert_eq!((record(&loaded, A), loaded.stats(level).expiries), ((0, [0; 4], 3), 0));
}

#[test]
fn an_offer_that_is_taken_back_or_turned_down_has_not_lapsed() {
    let (mut fight, pool) = fight(budget(2));
    fight.join_in_turn(&[A, B], ask(pool));
    fight.release(A, pool);
    fight.shut(pool, FOREVER).unwrap();
    fight.step(ms(1_000));
    assert_eq!(([A, B].map(|agent| record(&fight, agent)), fight.stats(pool).lapsed), ([(0, [0; 4], 0); 2], 0));
}

#[test]
fn waiters_are_counted_in_and_below_a_pool_as_of_the_last_tick() {
    for (mut fight, level) in fights(WAYS_WITH_A_LINE, budget(0)) {
        let target = fight.child(level, budget(9));
        let assert_lines = |fight: &Fight, lengths: [u32; 2]| {
            assert_eq!([level, target].map(|pool| fight.stats(pool).waiters), lengths);
            assert_eq!([level, target].map(|pool| fight.line_length(pool)), lengths.map(Ok));
        };
        fight.join(&[A, B], ask(target));
        fight.join(&[C], ask(level));
        fight.join(&[D], ask(target).ready(false));
        assert_lines(&fight, [0, 0]);
        fight.settle();
        fight.release(B, target);
        assert_lines(&fight, [3, 2]);
        fight.settle();
        assert_lines(&fight.reloaded(), [2, 1]);
        fight.set_capacity(level, 1).unwrap();
        fight.settle();
        assert_lines(&fight, [1, 0]);
    }
}
