//! A shared cooldown goes round all who name it, whatever their pools, and does not lie unused.

use crate::support::*;

#[test]
fn a_shared_cooldown_is_used_while_its_oldest_waiter_has_no_room() {
    for (mut game, way) in games(LINES, secs(120)) {
        let [here, there] = [(); 2].map(|()| game.arbiter.add_pool(budget(1).grant(way)).unwrap());
        let roar = game.add_cooldown(Scope::Shared, secs(1));
        let cast =
            [fighter(here, 1, 400).cooling(roar), fighter(there, 1, 400).cooling(roar), fighter(there, 1, 7_700)];
        let seen = watch(game, cast);
        let silence = seen.starts([0, 1]).windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
        assert!(silence < secs(3) && seen.finished()[1] >= 2, "{silence:?} of silence, and {:?}", seen.finished());
    }
}

#[test]
fn a_waiter_whose_pool_seldom_opens_still_gets_a_shared_cooldown() {
    // Some lengths of attack fall into step with the cooldown, so that it is always running when the pool opens.
    for (pause, lasts) in [(secs(12), 1_800), (secs(8), 2_000), (secs(15), 900)] {
        for slow in [budget(1).gap_after_release(pause), budget(1).refill(pause)] {
            for (mut game, way) in games(LINES, secs(900)).filter(|(game, _)| game.rate <= 20) {
                let [slow, quick] = [slow, budget(1)].map(|rules| game.arbiter.add_pool(rules.grant(way)).unwrap());
                let roar = game.add_cooldown(Scope::Shared, secs(4));
                let [distant, near] = [slow, quick].map(|pool| fighter(pool, 1, lasts).cooling(roar));
                let finished = watch(game, [fighter(slow, 1, lasts), distant, near]).finished();
                assert!(finished[1] * 8 > finished[0], "{finished:?}");
            }
        }
    }
}

#[test]
fn a_pool_with_no_line_gets_a_cooldown_that_a_line_also_wants() {
    for (mut game, way) in games(LINES, secs(20)) {
        let [lined, squad] = [way, Grant::SpotOrRefuse].map(|way| game.arbiter.add_pool(budget(2).grant(way)).unwrap());
        let grenade = game.add_cooldown(Scope::Shared, secs(1));
        watch(game, [lined, squad].map(|pool| fighter(pool, 1, 400).cooling(grenade))).assert_shared();
    }
}

#[test]
fn no_room_is_held_for_a_waiter_while_others_have_its_cooldown_first() {
    for (mut game, way) in games(LINES, secs(40)) {
        let [lined, squad] = [way, Grant::SpotOrRefuse].map(|way| game.arbiter.add_pool(budget(1).grant(way)).unwrap());
        let grenade = game.add_cooldown(Scope::Shared, secs(2));
        let latecomer = Enemy { arrives: ms(500), ..fighter(lined, 1, 400).cooling(grenade) };
        let grunts = std::iter::repeat_n(fighter(squad, 1, 100).cooling(grenade), 12);
        let seen = watch(game, [fighter(lined, 1, 300), latecomer].into_iter().chain(grunts));
        // The pool may fall silent once for each of the latecomer's attacks.
        let silences = seen.starts([0, 1]).windows(2).filter(|pair| pair[1] - pair[0] > secs(1)).count();
        let attacks = seen.finished()[1];
        assert!(attacks >= 1 && silences <= attacks + 1, "{silences} silences for {attacks} attacks");
    }
}

#[test]
fn an_enemy_that_never_has_to_queue_leaves_a_cooldown_to_one_with_no_line() {
    for (mut game, _) in games([Grant::SpotOrQueue], secs(20)) {
        let ways = [Grant::SpotOrQueue, Grant::SpotOrRefuse];
        let [lined, squad] = ways.map(|way| game.arbiter.add_pool(budget(2).grant(way)).unwrap());
        let grenade = game.add_cooldown(Scope::Shared, ms(990));
        // Each of its attacks is over just after the cooldown, and so it always finds that free.
        let quick = fighter(lined, 1, 1_000).cooling(grenade);
        let slow = Enemy { arrives: ms(300), thinks_every: ms(200), ..fighter(squad, 1, 400).cooling(grenade) };
        watch(game, [quick, slow]).assert_shared();
    }
}

/// The second enemy has room only now and then, and the third takes the cooldown as soon as it ends.
fn a_busy_pool_and_an_empty_one_share_a_cooldown(busy: Grant, empty: Grant) {
    for lasts in [700, 1_000, 1_300] {
        for (mut game, _) in games([busy], secs(30)) {
            let [busy, empty] = [busy, empty].map(|way| game.arbiter.add_pool(budget(1).grant(way)).unwrap());
            let grenade = game.add_cooldown(Scope::Shared, ms(2_300));
            let [here, there] = [busy, empty].map(|pool| fighter(pool, 1, 500).cooling(grenade));
            watch(game, [fighter(busy, 1, lasts), here, there, fighter(busy, 1, lasts)]);
        }
    }
}

#[test]
fn a_waiter_in_a_busy_line_gets_a_cooldown_that_is_also_won_on_the_spot() {
    a_busy_pool_and_an_empty_one_share_a_cooldown(Grant::AtTick, Grant::SpotOrRefuse);
}

#[test]
fn with_no_line_an_enemy_gets_its_room_and_its_cooldown_together() {
    a_busy_pool_and_an_empty_one_share_a_cooldown(Grant::SpotOrRefuse, Grant::SpotOrRefuse);
}

#[test]
fn a_waiter_that_is_always_robbed_does_not_keep_a_cooldown_from_one_with_no_line() {
    for (mut game, way) in games(LINES, secs(20)) {
        let strict = budget(1).order(Order::StrictPriority).steal(0, ms(50)).grant(way);
        let [player, squad] =
            [strict, budget(1).grant(Grant::SpotOrRefuse)].map(|it| game.arbiter.add_pool(it).unwrap());
        let grenade = game.add_cooldown(Scope::Shared, ms(700));
        let rat = Enemy { priority: -1_500, ..fighter(player, 1, 2_000).cooling(grenade) };
        let boss = Enemy { rests: ms(900), ..fighter(player, 1, 100) };
        let grunt = Enemy { arrives: secs(1), thinks_every: ms(250), ..fighter(squad, 1, 300).cooling(grenade) };
        let finished = watch(game, [grunt, rat, boss]).finished();
        assert!(finished[0] >= 8, "{finished:?}");
    }
}
