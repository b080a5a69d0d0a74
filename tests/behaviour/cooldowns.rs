//! Cooldowns on one attack: for this agent, this creature type, or everyone.

use crate::fight::*;

fn cooldown(fight: &mut Fight, scope: Scope, millis: u64) -> Cooldown {
    fight.add_cooldown(scope, ms(millis)).unwrap()
}

#[test]
fn a_personal_cooldown_runs_from_the_grant_while_its_agent_does_other_things() {
    for (mut fight, pool) in fights(WAYS, budget(2).reissue(NO_TIME)) {
        let grenade = ask(pool).cooldown(cooldown(&mut fight, Scope::Personal, 6_000));
        fight.step(ms(100));
        fight.take(A, grenade);
        fight.step(ms(900));
        fight.release(A, pool);
        fight.attack(B, grenade);
        assert_eq!(fight.attack(A, grenade.fallback()).choice, 1);
        fight.take_at(ms(6_100), A, grenade);
        fight.take_at(ms(7_000), B, grenade);
    }
}

#[test]
fn one_attack_can_cool_for_its_agent_its_type_and_everyone() {
    for (mut fight, pool) in fights(WAYS, budget(9)) {
        let [own, trolls, ogres, everyone] =
            [(Scope::Personal, 900), (Scope::Shared, 400), (Scope::Shared, 400), (Scope::Shared, 100)]
                .map(|(scope, time)| cooldown(&mut fight, scope, time));
        let slam = |kind| ask(pool).cooldown(own).cooldown(kind).cooldown(everyone).cooldown(own);
        fight.attack(A, slam(trolls));
        fight.take_at(ms(100), C, slam(ogres));
        fight.take_at(ms(400), B, slam(trolls));
        fight.take_at(ms(900), A, slam(trolls));
    }
}

#[test]
fn one_slam_among_four_players_goes_round_in_line_order() {
    let (mut fight, first) = fight(budget(1));
    let players = [first, fight.pool(budget(1)), fight.pool(budget(1)), fight.pool(budget(1))];
    let slam = cooldown(&mut fight, Scope::Shared, 100);
    for (index, priority) in [2, 1, 4, 3].into_iter().enumerate() {
        fight.join(&[agent(index as u32)], ask(players[index]).cooldown(slam).priority(priority));
    }
    for next in [C, D, A, B] {
        fight.step(ms(100));
        assert_eq!(fight.granted(), [next]);
        assert!(fight.holds(next, Lane::ATTACK));
    }
}

#[test]
fn a_tree_that_wins_one_cooldown_does_not_jump_the_line_for_another() {
    let (mut fight, first) = fight(budget(9));
    let second = fight.pool(budget(9));
    let [slam, roar] = [(); 2].map(|()| cooldown(&mut fight, Scope::Shared, 100));
    fight.join(&[A], ask(first).cooldown(slam));
    fight.join(&[B], ask(second).cooldown(roar));
    fight.join(&[C], ask(first).cooldown(roar));
    fight.join(&[D], ask(first));
    fight.settle();
    assert_eq!((fight.holding(first), fight.holding(second)), (vec![A, D], vec![B]));
}

#[test]
fn a_cooldown_holds_across_lanes_and_ways_to_grant() {
    for scope in [Scope::Personal, Scope::Shared] {
        for (mut fight, attacks) in fights(WAYS, budget(1)) {
            let voice = fight.pool(budget(1).lane(Lane::VOICE).grant(Grant::SpotOrRefuse));
            let roar = cooldown(&mut fight, scope, 300);
            fight.take(A, ask(attacks).cooldown(roar));
            fight.turns_away(A, ask(voice).cooldown(roar), Refusal::Cooling);
            fight.take_at(ms(300), A, ask(voice).cooldown(roar));
        }
    }
}

#[test]
fn a_cooling_agent_does_not_block_the_line_and_keeps_its_place() {
    for scope in [Scope::Personal, Scope::Shared] {
        for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1).first_come()) {
            let slam = ask(pool).cooldown(cooldown(&mut fight, scope, 300));
            fight.attack(D, slam);
            fight.join_in_turn(&[D], slam);
            fight.take(C, ask(pool));
            fight.join_in_turn(&[B, A], ask(pool));
            fight.step_to(ms(300));
            assert_eq!(fight.drain(pool), [D, B, A]);
        }
    }
}

#[test]
fn an_agent_runs_four_cooldowns_at_once_and_a_fifth_waits_for_the_first_to_end() {
    for (mut fight, pool) in fights(WAYS, budget(1).reissue(NO_TIME)) {
        let [fifth, four @ ..] =
            [900, 400, 200, 300, 500].map(|time| ask(pool).cooldown(cooldown(&mut fight, Scope::Personal, time)));
        for attack in four {
            fight.attack(A, attack);
        }
        fight.take_at(ms(200), A, fifth);
        for (time, attack) in [(300, four[2]), (400, four[0]), (500, four[3]), (1_100, fifth)] {
            fight.release(A, pool);
            fight.take_at(ms(time), A, attack);
        }
    }
}

#[test]
fn a_choice_with_two_personal_cooldowns_needs_two_spare_timers() {
    let (mut fight, pool) = fight(budget(1));
    let [first, second, three @ ..] = [900, 900, 200, 300, 400].map(|time| cooldown(&mut fight, Scope::Personal, time));
    fight.attack(A, three.into_iter().fold(ask(pool), Ask::cooldown));
    fight.take_at(ms(200), A, ask(pool).cooldown(first).cooldown(second));
}

#[test]
fn only_the_granted_choice_starts_its_cooldowns() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        let [slam, jab] = [(); 2].map(|()| cooldown(&mut fight, Scope::Shared, 300));
        fight.take(A, ask(pool).cost(2));
        assert_eq!(fight.attack(B, ask(pool).cost(2).cooldown(slam).fallback().cooldown(jab)).choice, 1);
        fight.attack(C, ask(pool).cooldown(slam));
        fight.take_at(ms(300), D, ask(pool).cooldown(jab));
    }
}

#[test]
fn an_ask_whose_choices_all_cool_wakes_for_the_first_to_be_ready() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        let [slow, quick] = [500, 200].map(|time| cooldown(&mut fight, Scope::Shared, time));
        fight.attack(A, ask(pool).cooldown(slow).cooldown(quick));
        assert_eq!(fight.take_at(ms(200), B, ask(pool).cooldown(slow).fallback().cooldown(quick)).choice, 1);
    }
}

#[test]
fn a_waiter_whose_fallback_does_not_fit_is_granted_when_its_first_choice_has_cooled() {
    for (mut fight, level) in fights(WAYS, budget(9)) {
        let pool = fight.child(level, budget(3));
        let dart = cooldown(&mut fight, Scope::Shared, 300);
        fight.take(A, ask(pool).cooldown(dart));
        assert_eq!(fight.take_at(ms(300), B, ask(pool).cooldown(dart).fallback().cost(3)).choice, 0);
    }
}

#[test]
fn a_stagger_does_not_refund_a_cooldown_and_a_death_does_not_end_a_shared_one() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        let slam = ask(pool).cooldown(cooldown(&mut fight, Scope::Shared, 300));
        fight.take(A, slam);
        fight.revoke(A);
        fight.remove_agent(A).unwrap();
        fight.take_at(ms(300), B, slam);
    }
}

#[test]
fn a_range_gives_each_agent_its_own_time() {
    let (mut fight, pool) = fight(budget(9));
    let range = ms(2_000)..=ms(5_000);
    let launcher = ask(pool).cooldown(fight.add_cooldown(Scope::Personal, range.clone()).unwrap());
    let mut times = [A, B, C, D, E].map(|grunt| {
        fight.attack(grunt, launcher);
        (fight.would_grant(grunt, launcher).unwrap_err().remaining.unwrap(), grunt)
    });
    times.sort();
    for (time, grunt) in times {
        assert!(range.contains(&time));
        fight.take_at(time, grunt, launcher);
    }
}

#[test]
fn a_new_length_applies_from_the_next_start() {
    for scope in [Scope::Personal, Scope::Shared] {
        let (mut fight, pool) = fight(budget(1));
        let slam = cooldown(&mut fight, scope, 500);
        fight.attack(A, ask(pool).cooldown(slam));
        fight.set_cooldown(slam, ms(100)).unwrap();
        for time in [500, 600] {
            fight.take_at(ms(time), A, ask(pool).cooldown(slam));
            fight.release(A, pool);
        }
    }
}
