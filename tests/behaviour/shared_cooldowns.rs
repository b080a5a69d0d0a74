//! Nobody starves for a shared cooldown.

use crate::fight::*;

/// Each agent asks every 10 ms frame for a minute, and attacks for 48 frames. Returns their turns.
fn turns<const N: usize>(fight: &mut Fight, asks: [(Ask, u32); N]) -> [u32; N] {
    let (mut turns, mut ends) = ([0; N], [None; N]);
    for frame in 0..6_000 {
        for (at, (ask, first_frame)) in asks.into_iter().enumerate() {
            let agent = agent(at as u32);
            if ends[at] == Some(frame) {
                fight.release(agent, ask.pool());
                ends[at] = None;
            } else if ends[at].is_none() && frame >= first_frame && fight.request(agent, ask).is_held() {
                (turns[at], ends[at]) = (turns[at] + 1, Some(frame + 48));
            }
        }
        fight.tick(ms(10));
    }
    turns
}

#[test]
fn the_attacker_of_a_busy_player_still_gets_the_slam() {
    let (mut fight, busy) = fight(budget(1));
    let quiet = fight.pool(budget(1));
    let slam = fight.add_cooldown(Scope::Shared, ms(1_000)).unwrap();
    let asks = [ask(busy), ask(busy), ask(busy).cooldown(slam), ask(quiet).cooldown(slam)];
    let [first, second, at_busy, at_quiet] = turns(&mut fight, asks.map(|ask| (ask, 0)));
    // It waits four rounds, then up to one more and an attack: a turn at least every 7 s. Without a keep it gets one.
    assert!(at_busy >= 8 && at_quiet >= 40 && first.min(second) >= 50, "{first} {second} {at_busy} {at_quiet}");
}

#[test]
fn an_attack_that_needs_two_cooldowns_gets_both_though_others_keep_them_out_of_step() {
    let (mut fight, pool) = fight(budget(3));
    let [x, y] = [(); 2].map(|()| fight.add_cooldown(Scope::Shared, ms(1_000)).unwrap());
    let asks = [(ask(pool).cooldown(x), 0), (ask(pool).cooldown(y), 50), (ask(pool).cooldown(x).cooldown(y), 60)];
    let [with_x, with_y, with_both] = turns(&mut fight, asks);
    assert!(with_both >= 8 && with_x.min(with_y) >= 20, "{with_x} {with_y} {with_both}");
}

/// A has waited since time 0 for a slam of 100 ms and for room, which E takes up. At `missed_at`, B slams elsewhere.
/// Returns A's ask and B's.
fn missed(rules: PoolRules, missed_at: Duration) -> (Fight, Ask, Ask) {
    let (mut fight, busy) = fight(rules);
    let quiet = fight.pool(budget(1));
    let slam = ask(quiet).cooldown(fight.add_cooldown(Scope::Shared, ms(100)).unwrap());
    let heavy = slam.of(busy).cost(2);
    fight.take(E, ask(busy).lease(FOREVER));
    fight.join(&[A], heavy);
    fight.step(missed_at);
    fight.attack(B, slam);
    fight.settle();
    (fight, heavy, slam)
}

#[test]
fn a_cooldown_is_kept_for_a_waiter_that_has_waited_its_rounds_and_no_sooner() {
    for (rules, rounds) in [(budget(2), ms(400)), (budget(2).look_ahead(32, 1), ms(100))] {
        for (missed_at, kept) in [(rounds - INSTANT, false), (rounds, true)] {
            let (mut fight, heavy, slam) = missed(rules, missed_at);
            fight.step(ms(100));
            assert_eq!(fight.try_take(B, slam).is_none(), kept);
            fight.release(E, Lane::ATTACK);
            assert_eq!(fight.try_take(A, heavy).is_some(), kept);
        }
    }
}

#[test]
fn a_keep_runs_out_one_lease_after_the_cooldown_is_ready() {
    let (mut fight, _, slam) = missed(budget(2).lease(ms(250)), ms(400));
    fight.take_at(ms(750), B, slam);
}

#[test]
fn a_keep_holds_against_grants_on_the_spot_but_not_against_a_waiter_ahead() {
    let (mut fight, _, slam) = missed(budget(2), ms(400));
    let no_line = fight.pool(budget(1).grant(Grant::SpotOrRefuse));
    fight.step(ms(100));
    assert_eq!(fight.request(C, slam.of(no_line)), Status::Refused(Refusal::Cooling));
    assert_eq!(fight.try_take(D, slam.priority(500)), None);
    fight.take(D, slam.priority(501));
}

#[test]
fn a_keep_ends_when_its_waiter_leaves_rejoins_or_steps_aside() {
    for (leaves, then_ready) in [(true, None), (true, Some(true)), (false, Some(false))] {
        let (mut fight, heavy, slam) = missed(budget(2), ms(400));
        if leaves {
            fight.release(A, Lane::ATTACK);
        }
        if let Some(ready) = then_ready {
            fight.join(&[A], heavy.ready(ready));
        }
        fight.take_at(ms(500), B, slam);
    }
}

#[test]
fn those_kept_waiting_look_again_a_round_later() {
    let (mut fight, _, slam) = missed(budget(2), ms(400));
    fight.step(ms(100));
    assert_eq!(fight.try_take(B, slam), None);
    fight.remove_agent(A).unwrap();
    fight.take_at(ms(600), B, slam);
}

#[test]
fn a_cooldown_is_not_kept_for_a_waiter_that_will_rest_for_more_than_a_round() {
    for (own_time, kept) in [(ms(500), true), (ms(500) + INSTANT, false)] {
        let (mut fight, pool) = fight(budget(2));
        let own = ask(pool).cooldown(fight.add_cooldown(Scope::Personal, own_time).unwrap());
        let slam = fight.add_cooldown(Scope::Shared, ms(100)).unwrap();
        fight.attack(A, own);
        fight.join(&[A], own.ready(false));
        fight.step(ms(400));
        fight.join(&[A], own.cooldown(slam));
        fight.settle();
        assert_eq!(fight.try_take(B, ask(pool).cooldown(slam)).is_none(), kept);
    }
}
