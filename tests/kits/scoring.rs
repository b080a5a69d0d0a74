//! Turning view, range and rest into a priority.

use combat_tokens::PoolRules;
use combat_tokens::kit::Scoring;

use crate::*;

#[test]
fn view_range_and_rest_each_count_up_to_a_bound() {
    let score = |dot, distance, rest| Scoring::default().priority(dot, distance, Some(Duration::from_millis(rest)));
    assert_eq!([0.5, 0.51].map(|dot| score(dot, 1.5, 0)), [0, 2_000]);
    assert_eq!([0.5, 2.5, 6.0, 1e9].map(|distance| score(0.0, distance, 0)), [-1_000, -1_000, -4_500, -30_000]);
    assert_eq!([999, 1_000, 4_000, u64::MAX].map(|rest| score(0.0, 1.5, rest)), [0, 500, 2_000, 5_000]);
}

#[test]
fn bad_floats_score_as_badly_placed_and_large_weights_saturate() {
    let scoring = Scoring::default();
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(scoring.priority(f32::NAN, bad, None), -25_000);
        assert_eq!(Scoring { best_range: bad, ..scoring }.priority(f32::NAN, bad, None), -25_000);
        assert_eq!(Scoring { range_penalty: 0, ..scoring }.priority(f32::NAN, bad, None), 5_000);
    }
    let most = u32::MAX;
    let huge = Scoring { view_bonus: most, max_range_penalty: most, rest_bonus: most, max_rest_bonus: most, ..scoring };
    assert_eq!(huge.priority(1.0, 1.5, Some(Duration::MAX)), i32::MAX);
    assert_eq!(huge.priority(0.0, 1e30, Some(Duration::ZERO)), i32::MIN);
}

#[test]
fn only_a_completed_attack_restarts_the_rest() {
    let (mut arbiter, [finished, staggered]) = fight();
    let ask = Ask::new(arbiter.add_pool(PoolRules::budget(2)).unwrap());
    for _ in 0..2 {
        let _ = [finished, staggered].map(|agent| arbiter.request(agent, ask));
        step(&mut arbiter, FRAME);
    }
    arbiter.release(finished, ask.pool());
    arbiter.revoke(staggered);
    step(&mut arbiter, secs(2));
    let scored = [finished, staggered].map(|agent| Scoring::default().apply(&arbiter, agent, ask, 0.0, 1.5));
    assert_eq!(scored, [ask.priority(1_000), ask.priority(5_000)]);
}

#[test]
fn an_adjacent_enemy_in_view_passes_a_line_of_far_ones() {
    let (mut arbiter, [crowd @ .., adjacent]) = fight::<30>();
    let (pool, scoring) = (arbiter.add_pool(PoolRules::budget(0)).unwrap(), Scoring::default());
    for agent in crowd {
        assert!(arbiter.request(agent, scoring.apply(&arbiter, agent, Ask::new(pool), -1.0, 12.0)).is_waiting());
    }
    step(&mut arbiter, secs(10));
    assert!(arbiter.request(adjacent, scoring.apply(&arbiter, adjacent, Ask::new(pool), 0.9, 1.5)).is_waiting());
    arbiter.set_capacity(pool, 1).unwrap();
    step(&mut arbiter, FRAME);
    assert!(arbiter.holds(adjacent, pool));
}

#[test]
fn off_screen_agents_keep_to_cheap_attacks() {
    let (mut arbiter, [seen, unseen]) = fight();
    let slam_or_jab = Ask::new(arbiter.add_pool(PoolRules::budget(9)).unwrap()).cost(3).fallback().cost(1);
    let scoring = Scoring { off_screen_cost: 1, ..Scoring::default() };
    let costs = |arbiter: &Fight| {
        let ask = |agent, dot| arbiter.request(agent, scoring.apply(arbiter, agent, slam_or_jab, dot, 2.0));
        [ask(seen, 0.9), ask(unseen, 0.1)].map(|status| status.ticket().map(|ticket| ticket.cost))
    };
    assert_eq!(costs(&arbiter), [None, None]);
    step(&mut arbiter, FRAME);
    assert_eq!(costs(&arbiter), [Some(3), Some(1)]);
}
