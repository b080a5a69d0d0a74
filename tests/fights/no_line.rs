//! Pools that refuse, and keep no line, still share out their turns.

use crate::support::*;

const NO_LINE: Grant = Grant::SpotOrRefuse;

#[test]
fn turns_go_round_in_any_update_order() {
    for (supply, enemies) in [(budget(1), 3), (budget(2), 5), (budget(3), 10), (PoolRules::slots(Slots::first(2)), 7)] {
        for (mut game, way) in games([NO_LINE], secs(40)) {
            let pool = game.arbiter.add_pool(supply.grant(way)).unwrap();
            watch(game, vec![fighter(pool, 1, 1_000); enemies]).assert_shared();
        }
    }
}

#[test]
fn turns_go_round_under_a_cap() {
    for (mut game, way) in games([NO_LINE], secs(60)) {
        let level = game.arbiter.add_pool(budget(2).grant(way)).unwrap();
        let players = [(); 3].map(|()| game.arbiter.add_child(level, budget(2).grant(way)).unwrap());
        watch(game, players.into_iter().flat_map(|pool| vec![fighter(pool, 1, 800); 3])).assert_shared();
    }
}

#[test]
fn four_asks_a_second_are_enough() {
    for (mut game, way) in games([NO_LINE], secs(60)) {
        let pool = game.arbiter.add_pool(budget(1).grant(way)).unwrap();
        let cast = [0, 0, 250, 0, 100].map(|period| Enemy { thinks_every: ms(period), ..fighter(pool, 1, 700) });
        watch(game, cast).assert_shared();
    }
}

#[test]
fn an_explicit_reissue_is_the_only_delay() {
    for delay in [0, 500] {
        for (mut room, pool) in rooms([NO_LINE], budget(1).reissue(ms(delay))) {
            for _ in 0..3 {
                room.win(A, Ask::new(pool));
                assert!(!room.request(B, Ask::new(pool)).is_held());
                room.pass(secs(1));
                room.release(A, pool);
                room.wins_after(ms(delay), A, Ask::new(pool));
            }
        }
    }
}

#[test]
fn an_enemy_gets_a_slot_and_a_child_pool_that_are_never_free_together() {
    let [front, back] = [0, 1].map(Slots::only);
    for pause in [0, 450] {
        for (mut game, way) in games([NO_LINE], secs(20)) {
            let player =
                game.arbiter.add_pool(PoolRules::slots(front | back).grant(way).gap_after_grant(ms(pause))).unwrap();
            let elites = game.arbiter.add_child(player, budget(1)).unwrap();
            let pawn = fighter(player, 1, 1_400).on(front);
            let archer = Enemy { arrives: ms(400), ..fighter(elites, 1, 900).on(back) };
            let captain = Enemy { arrives: ms(600), thinks_every: ms(100), ..fighter(elites, 1, 1_000).on(front) };
            watch(game, [captain, pawn.clone(), archer.clone(), pawn, archer]);
        }
    }
}
