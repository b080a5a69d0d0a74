//! Gaps, the reissue delay, gradual refill and the pressure meter.

use std::collections::BTreeSet;

use crate::fight::*;

#[test]
fn a_gap_after_a_grant_spaces_the_starts_of_attacks_that_overlap() {
    for (mut fight, pool) in fights(WAYS, budget(3).gap_after_grant(ms(150))) {
        fight.step(ms(50));
        fight.take(A, ask(pool));
        fight.take_at(ms(200), B, ask(pool));
        fight.release(A, pool);
        fight.take_at(ms(350), C, ask(pool));
    }
}

#[test]
fn a_gap_after_a_grant_lets_one_waiter_through_in_a_tick() {
    let (mut fight, pool) = fight(budget(3).gap_after_grant(INSTANT));
    fight.join(&[A, B, C], ask(pool));
    for agent in [A, B, C] {
        fight.step(ms(16));
        assert_eq!(fight.granted(), [agent]);
        assert!(fight.holds(agent, pool));
    }
}

#[test]
fn each_kind_of_end_has_its_own_gap() {
    let gaps = budget(2).gap_after_release(ms(100)).gap_after_revoke(ms(200)).gap_after_removal(ms(300));
    let ends: [(Deed, u64); 7] = [
        (|fight, pool| _ = fight.release(A, pool), 100),
        (|fight, _| _ = fight.revoke(A), 200),
        (|fight, pool| fight.revoke_pool(pool).unwrap(), 200),
        (|fight, _| fight.remove_agent(A).unwrap(), 300),
        (|fight, _| fight.add_agent(Agent::new(0, 1)).unwrap(), 300),
        (|fight, _| fight.sweep(|agent| agent != A), 300),
        (|fight, _| fight.step_to(ms(10_000)), 400),
    ];
    for (end, gap) in ends {
        for (mut fight, pool) in fights(WAYS, gaps.gap_after_expiry(ms(400))) {
            fight.take(A, ask(pool));
            fight.step(ms(50));
            end(&mut fight, pool);
            let opens = fight.now() + ms(gap);
            fight.take_at(opens, B, ask(pool));
        }
    }
}

#[test]
fn a_claim_that_never_became_an_attack_starts_no_gap() {
    let gaps = budget(1).gap_after_release(ms(900)).gap_after_revoke(ms(900)).gap_after_removal(ms(900));
    let (mut fight, pool) = fight(gaps.gap_after_expiry(ms(900)).refill(ms(900)).reissue(ms(900)));
    fight.join_in_turn(&[A, B, C, D, E], ask(pool));
    fight.release_with_gap(A, pool, ms(900));
    fight.release(B, pool);
    fight.revoke(C);
    fight.remove_agent(D).unwrap();
    fight.settle();
    assert_eq!(fight.granted(), [E]);
    fight.take_at(ms(505), A, ask(pool));
}

#[test]
fn a_release_may_name_a_longer_or_a_shorter_gap_than_the_rules() {
    for (mut fight, pool) in fights(WAYS, budget(1).gap_after_release(ms(100))) {
        fight.take(A, ask(pool));
        fight.release_with_gap(A, pool, ms(700));
        fight.take_at(ms(700), B, ask(pool));
        fight.release_with_gap(B, pool, NO_TIME);
        fight.attack(C, ask(pool));
        fight.take_at(ms(800), D, ask(pool));
    }
}

#[test]
fn a_named_gap_is_the_asked_pools_and_those_above_keep_their_own() {
    for (mut fight, level) in fights(WAYS, budget(2).gap_after_release(ms(100))) {
        let [first, second] = [(); 2].map(|()| fight.child(level, budget(1)));
        fight.take(A, ask(first));
        fight.release_with_gap(A, first, ms(700));
        fight.take_at(ms(100), B, ask(second));
        fight.take_at(ms(700), C, ask(first));
    }
}

#[test]
fn a_release_keeps_its_gap_when_the_agent_rejoins_and_leaves_in_the_same_frame() {
    let (mut fight, pool) = fight(budget(1).gap_after_release(ms(100)));
    fight.attack(A, ask(pool));
    fight.join(&[A], ask(pool));
    fight.revoke(A);
    fight.take_at(ms(100), B, ask(pool));
}

/// The talk gate's closed time after each of 200 lines.
fn silences(way: Grant, seed: u64, gate: impl Into<Delay>) -> Vec<Duration> {
    let (mut fight, voice) = fight(budget(1).lane(Lane::VOICE).grant(way).gap_after_grant(gate));
    fight.set_seed(seed);
    let speak = |line: u32| {
        fight.attack(agent(line % 4), ask(voice));
        fight.settle();
        let silence = fight.would_grant(E, ask(voice)).unwrap_err().remaining.unwrap();
        fight.tick(silence);
        silence
    };
    (0..200).map(speak).collect()
}

#[test]
fn the_talk_gate_draws_evenly_from_its_range_and_the_seed_decides_the_draws() {
    let gate = || ms(1_500)..=ms(2_000);
    let drawn = silences(Grant::AtTick, 7, gate());
    assert!(drawn.iter().all(|silence| gate().contains(silence)));
    assert_eq!(drawn.iter().collect::<BTreeSet<_>>().len(), drawn.len());
    for fifth in 15..20 {
        let count = drawn.iter().filter(|silence| silence.as_millis() / 100 == fifth).count();
        assert!((20..=60).contains(&count), "{count} of 200 in one fifth of the range");
    }
    assert_eq!(WAYS.map(|way| silences(way, 7, gate()) == drawn), [true; 3]);
    assert_ne!(silences(Grant::AtTick, 8, gate()), drawn);
}

#[test]
fn a_range_includes_both_its_ends() {
    let drawn = silences(Grant::AtTick, 0, ms(5)..=ms(5) + INSTANT);
    assert_eq!(BTreeSet::from_iter(drawn), [ms(5), ms(5) + INSTANT].into());
}

#[test]
fn pools_lanes_generations_and_kinds_of_gap_each_draw_for_themselves() {
    let range = || ms(1)..=ms(1_000);
    let (on_grant, on_release) = (budget(1).gap_after_grant(range()), budget(1).gap_after_release(range()));
    let draw = |rules, row: usize, agent| {
        let (mut fight, first) = fight(rules);
        let pool = [first, fight.pool(rules)][row];
        fight.add_agent(agent).unwrap();
        fight.attack(agent, ask(pool));
        fight.settle();
        fight.would_grant(E, ask(pool)).unwrap_err().remaining
    };
    let drawn = [
        draw(on_grant, 0, A),
        draw(on_grant, 1, A),
        draw(on_grant, 0, B),
        draw(on_grant, 0, Agent::new(0, 1)),
        draw(on_grant.lane(Lane::VOICE), 0, A),
        draw(on_release, 0, A),
        draw(on_release.lane(Lane::POSITION), 0, A),
    ];
    assert_eq!(BTreeSet::from(drawn).len(), drawn.len());
}

#[test]
fn the_reissue_delay_is_on_by_default_only_where_there_is_no_line() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        fight.attack(A, ask(pool));
        if fight.way(pool) == Grant::SpotOrRefuse {
            assert_eq!(fight.request(A, ask(pool)), Status::Refused(Refusal::Reissue));
            fight.take_at(ms(100), A, ask(pool));
        } else {
            fight.take(A, ask(pool));
        }
    }
}

#[test]
fn the_reissue_delay_rests_one_agent_in_the_whole_lane_and_holds_nobody_up() {
    for (mut fight, pool) in fights(WAYS, budget(1).reissue(ms(400))) {
        let (other, voice) = (fight.beside(pool, budget(2)), fight.beside(pool, budget(1).lane(Lane::VOICE)));
        fight.take(A, ask(pool));
        fight.step(ms(50));
        fight.release(A, pool);
        assert_eq!(fight.try_take(A, ask(other)), None);
        fight.take(B, ask(other));
        fight.take(A, ask(voice));
        fight.take_at(ms(450), A, ask(other));
    }
}

#[test]
fn released_units_come_back_one_at_a_time() {
    for (mut fight, pool) in fights(WAYS, budget(3).refill(ms(200))) {
        fight.take(A, ask(pool).cost(3));
        fight.step(ms(50));
        fight.release(A, pool);
        fight.take_at(ms(250), B, ask(pool));
        assert_eq!((fight.used(pool), fight.stats(pool).refilling), (1, 2));
        fight.take_at(ms(650), C, ask(pool).cost(2));
    }
}

#[test]
fn a_second_release_refills_after_the_first_and_an_idle_pool_banks_no_time() {
    for (mut fight, pool) in fights(WAYS, budget(3).refill(ms(200))) {
        fight.take(A, ask(pool).cost(2));
        fight.take(B, ask(pool));
        fight.release(A, pool);
        fight.step(ms(100));
        fight.release(B, pool);
        fight.take_at(ms(600), C, ask(pool).cost(3));
        fight.step_to(ms(5_000));
        fight.release(C, pool);
        fight.take_at(ms(5_200), D, ask(pool));
        fight.step(FOREVER);
        assert_eq!(fight.availability(pool).unwrap().units, 3);
    }
}

#[test]
fn a_refill_delays_only_the_units_and_only_in_its_own_pool() {
    for (mut fight, level) in fights(WAYS, budget(2)) {
        let ring = fight.child(level, slots(1).capacity(2).refill(ms(200)));
        fight.attack(A, ask(ring));
        fight.attack(B, ask(ring));
        fight.attack(C, ask(level).cost(2));
        fight.take_at(ms(200), D, ask(ring));
    }
}

#[test]
fn pressure_closes_the_pool_at_the_high_mark_and_reopens_it_at_the_low() {
    for (mut fight, pool) in fights(WAYS, budget(9).pressure(5, 2, ms(100))) {
        fight.take(A, ask(pool).cost(3));
        fight.take(B, ask(pool));
        fight.settle();
        assert_eq!((fight.stats(pool).pressure, fight.availability(pool).unwrap().open), (4, true));
        fight.take(C, ask(pool));
        fight.settle();
        assert_eq!((fight.stats(pool).pressure, fight.availability(pool).unwrap().open), (5, false));
        fight.take_at(ms(300), D, ask(pool));
        fight.settle();
        assert_eq!((fight.stats(pool).pressure, fight.holding(pool)), (3, vec![A, B, C, D]));
    }
}

#[test]
fn pressure_decays_to_zero_and_no_further_and_a_heavy_overshoots_the_mark() {
    for (mut fight, pool) in fights(WAYS, budget(9).pressure(3, 0, ms(100))) {
        fight.attack(A, ask(pool).cost(2));
        for (time, meter) in [(ms(100) - INSTANT, 2), (ms(100), 1), (ms(200), 0), (ms(5_000), 0)] {
            fight.step_to(time);
            assert_eq!(fight.stats(pool).pressure, meter);
        }
        fight.attack(B, ask(pool).cost(7));
        fight.take_at(ms(5_700), C, ask(pool));
    }
}

#[test]
fn pressure_on_the_level_counts_every_target_and_the_longer_pause_stands() {
    for (gap, opens) in [(100, 1_000), (2_000, 4_000)] {
        for (mut fight, level) in fights(WAYS, budget(9).pressure(4, 2, ms(500)).gap_after_grant(ms(gap))) {
            let [first, second] = [(); 2].map(|()| fight.child(level, budget(9)));
            fight.take(A, ask(first).cost(2));
            fight.take_at(ms(gap), B, ask(second).cost(2));
            fight.take_at(ms(opens), C, ask(first));
        }
    }
}

#[test]
fn refill_on_slots_needs_a_budget_to_withhold() {
    let (mut fight, _) = fight(budget(1));
    let rules = PoolRules::slots(Slots::first(2)).refill(ms(1_000));
    assert_eq!(fight.add_pool(rules), Err(Error::NeedsBudget));
    let pool = fight.add_pool(rules.capacity(2)).unwrap();
    assert_eq!(fight.set_capacity(pool, u16::MAX), Err(Error::NeedsBudget));
}

#[test]
fn the_slowest_meter_still_closes_its_pool_and_a_slower_one_is_refused() {
    let hour = ms(3_600_000);
    let (mut fight, pool) = fight(budget(9).pressure(2, 1, hour));
    assert_eq!(fight.add_pool(budget(9).pressure(2, 1, hour + INSTANT)), Err(Error::BadPressure));
    fight.attack(A, ask(pool).cost(2));
    fight.take_at(hour, B, ask(pool));
}
