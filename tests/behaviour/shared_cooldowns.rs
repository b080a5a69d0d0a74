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
