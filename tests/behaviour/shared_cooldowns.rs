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
    // It misses four rounds, then waits up to one more and an attack: a turn at least every 7 s.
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

/// A has waited since time 0 for a slam of 100 ms and for room, which E takes up. B slams elsewhere as often as it can,
/// and has just done so ahead of A for the last of `misses` times. Returns A's ask and B's.
fn missed(rules: PoolRules, misses: u64) -> (Fight, Ask, Ask) {
    let (mut fight, busy) = fight(rules);
    let quiet = fight.pool(budget(1));
    let slam = ask(quiet).cooldown(fight.add_cooldown(Scope::Shared, ms(100)).unwrap());
    let heavy = slam.of(busy).cost(2);
    fight.take(E, ask(busy).lease(FOREVER));
    fight.attack(B, slam);
    fight.join(&[A], heavy);
    for round in 1..=misses {
        fight.take_at(ms(100 * round), B, slam);
        fight.release(B, quiet);
    }
    fight.settle();
    (fight, heavy, slam)
}

#[test]
fn room_is_held_until_the_cooldown_ends_for_a_waiter_that_has_missed_its_rounds_and_no_sooner() {
    for (rules, rounds) in [(budget(2), 4), (budget(2).look_ahead(32, 1), 4), (budget(2).look_ahead(32, 6), 6)] {
        for way in WAYS_WITH_A_LINE {
            for (misses, held) in [(rounds - 1, false), (rounds, true)] {
                let (mut fight, heavy, slam) = missed(rules.grant(way), misses);
                fight.release(E, Lane::ATTACK);
                assert_eq!(fight.try_take(C, ask(heavy.pool())).is_none(), held, "{way:?}, {misses} misses");
                fight.join(&[B], slam);
                fight.step(ms(100));
                assert_eq!(fight.granted(), if held { [A] } else { [B] });
            }
        }
    }
}

#[test]
fn a_cooldown_never_lies_idle_for_a_waiter_that_has_no_room() {
    let (mut fight, _, slam) = missed(budget(2), 20);
    let no_line = fight.pool(budget(1).grant(Grant::SpotOrRefuse));
    fight.take_at(ms(2_100), C, slam.of(no_line));
}

#[test]
fn a_hold_does_not_bind_a_waiter_ahead() {
    let (mut fight, heavy, _) = missed(budget(2), 4);
    fight.release(E, Lane::ATTACK);
    assert_eq!(fight.try_take(D, ask(heavy.pool()).priority(400)), None);
    fight.take(D, ask(heavy.pool()).priority(401));
}

#[test]
fn a_hold_ends_when_its_waiter_leaves_rejoins_steps_aside_or_dies() {
    let ends: [fn(&mut Fight, Ask); 4] = [
        |fight, _| _ = fight.release(A, Lane::ATTACK),
        |fight, heavy| {
            fight.release(A, Lane::ATTACK);
            fight.join(&[A], heavy);
        },
        |fight, heavy| fight.join(&[A], heavy.ready(false)),
        |fight, _| fight.remove_agent(A).unwrap(),
    ];
    for end in ends {
        let (mut fight, heavy, _) = missed(budget(2), 4);
        fight.release(E, Lane::ATTACK);
        assert_eq!(fight.try_take(C, ask(heavy.pool())), None);
        end(&mut fight, heavy);
        fight.settle();
        assert_eq!(fight.granted(), [C]);
    }
}

#[test]
fn nothing_is_held_for_a_waiter_that_rests_on_a_cooldown_of_its_own() {
    let (mut fight, pool) = fight(budget(1));
    let own = ask(pool).cooldown(fight.add_cooldown(Scope::Personal, ms(1_000)).unwrap());
    let slam = fight.add_cooldown(Scope::Shared, ms(100)).unwrap();
    fight.attack(A, own);
    fight.join(&[A], own.cooldown(slam));
    fight.attack(B, ask(pool).cooldown(slam));
    for round in 1..10 {
        fight.take_at(ms(100 * round), B, ask(pool).cooldown(slam));
        fight.release(B, pool);
    }
    fight.join(&[B], ask(pool).cooldown(slam));
    fight.take_at(ms(1_000), A, own.cooldown(slam));
}
