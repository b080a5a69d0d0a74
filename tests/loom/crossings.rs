//! Claims and follow-ups that draw on a second pool.

use combat_tokens::{Ask, Grant, Pool, PoolRules};

use crate::race::{A, B, C, Small, answer, ask, given, hold, said, spot};

/// In rows 1 to 3, under a level.
struct Pools {
    player: Pool,
    fire: Pool,
    fireball: Pool,
}

fn pools(arbiter: &mut Small, level: PoolRules) -> Pools {
    let level = arbiter.add_pool(level).unwrap();
    let [player, fire] = [(); 2].map(|()| arbiter.add_child(level, PoolRules::budget(1)).unwrap());
    Pools { player, fire, fireball: arbiter.add_crossing(player, fire, PoolRules::budget(1)).unwrap() }
}

fn swinging(arbiter: &mut Small, level: PoolRules) -> Pools {
    let pools = pools(arbiter, level);
    hold(arbiter, A, Ask::new(pools.player));
    pools
}

fn follow_up(arbiter: &Small, pool: Pool) -> String {
    answer(arbiter.switch(A, Ask::new(pool)))
}

#[test]
fn a_crossing_that_loses_its_second_pool_gives_back_its_first() {
    given(|arbiter| pools(arbiter, spot(3))).afterwards(|arbiter, pools| ask(arbiter, C, pools.player)).race(
        &[|arbiter, pools| ask(arbiter, A, pools.fireball), |arbiter, pools| ask(arbiter, B, pools.fire)],
        &["holds in 3 | Full | Full => A holds in 3", "Full | holds in 2 | holds in 1 => B holds in 2, C holds in 1"],
    );
}

#[test]
fn a_choice_that_loses_its_pool_falls_back_to_another() {
    given(|arbiter| pools(arbiter, spot(3))).race(
        &[
            |arbiter, pools| answer(arbiter.request(A, Ask::new(pools.fireball).fallback_to(pools.player))),
            |arbiter, pools| ask(arbiter, B, pools.fire),
        ],
        &["holds in 3 | Full => A holds in 3", "holds in 1 | holds in 2 => A holds in 1, B holds in 2"],
    );
}

#[test]
fn a_follow_up_into_a_crossing_against_a_revoke() {
    for (level, answer) in [(spot(3), "holds in 3"), (PoolRules::budget(3).grant(Grant::AtTick), "waits")] {
        given(move |arbiter| swinging(arbiter, level)).race(
            &[|arbiter, pools| follow_up(arbiter, pools.fireball), |arbiter, _| said(arbiter.revoke(A))],
            &[&format!("{answer} | done => A revoked"), "Barred | done => A revoked"],
        );
    }
}

#[test]
fn a_follow_up_into_a_crossing_against_a_claim_on_its_second_pool() {
    given(|arbiter| swinging(arbiter, spot(3))).race(
        &[|arbiter, pools| follow_up(arbiter, pools.fireball), |arbiter, pools| ask(arbiter, B, pools.fire)],
        &["holds in 3 | Full => A holds in 3", "Full | holds in 2 => A holds in 1, B holds in 2"],
    );
}
