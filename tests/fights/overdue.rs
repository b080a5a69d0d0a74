//! In a line, everyone gets what it lacks in the end, and room does not lie idle meanwhile.

use crate::harness::record::Deed;
use crate::support::*;

const FRONT: Slots = Slots::only(0);
const BACK: Slots = Slots::only(1);

#[test]
fn a_waiter_gets_a_slot_and_a_child_pool_that_are_never_free_together() {
    for (mut game, way) in games(LINES, secs(90)) {
        let player = game.arbiter.add_pool(PoolRules::slots(FRONT | BACK).grant(way)).unwrap();
        let elites = game.arbiter.add_child(player, budget(1).grant(way)).unwrap();
        let pawn = fighter(player, 1, 1_000).on(FRONT);
        let archer = Enemy { arrives: ms(400), ..fighter(elites, 1, 1_000).on(BACK) };
        let captain = Enemy { arrives: ms(600), ..fighter(elites, 1, 1_000).on(FRONT) };
        let finished = watch(game, [captain, pawn.clone(), archer.clone(), pawn, archer]).finished();
        assert!(finished[0] * 8 > finished[1], "{finished:?}");
    }
}

/// Forty wait for the pool's busy part. One, who comes last, wants a part that is free.
#[test]
fn a_crowd_hides_neither_a_free_slot_nor_a_free_child_pool() {
    for by_slot in [true, false] {
        for (mut game, way) in games(LINES, secs(10)).filter(|(game, _)| game.rate <= 30) {
            let supply = if by_slot { PoolRules::slots(FRONT | BACK) } else { budget(2) };
            let top = game.arbiter.add_pool(supply.grant(way)).unwrap();
            let [crowd, loner] = [FRONT, BACK].map(|slot| match by_slot {
                true => fighter(top, 1, 1_000).on(slot),
                false => fighter(game.arbiter.add_child(top, budget(1).grant(way)).unwrap(), 1, 1_000),
            });
            let starts = watch(game, vec![crowd; 40].into_iter().chain([loner])).starts([40]);
            assert!(starts.len() > 4 && starts.windows(2).all(|pair| pair[1] - pair[0] <= ms(1_300)), "{starts:?}");
        }
    }
}

#[test]
fn a_crowd_does_not_hide_a_thief() {
    for (mut room, pool) in rooms(LINES, budget(1).steal(1_000, ms(500)).lease(secs(60))) {
        room.win(A, Ask::new(pool));
        (2..64).for_each(|index| assert!(room.request(agent(index), Ask::new(pool)).is_waiting()));
        room.pass(secs(8));
        room.wins_at_once(B, Ask::new(pool).priority(5_000));
    }
}

#[test]
fn the_often_robbed_finish_some_attacks_whether_or_not_they_lock() {
    for locks_after in [Some(ms(800)), None] {
        for (mut game, way) in games(LINES, secs(120)) {
            let pool = game.arbiter.add_pool(budget(1).grant(way).steal(1_000, ms(400))).unwrap();
            let cast = [0, 1_500].map(|priority| Enemy { priority, locks_after, ..fighter(pool, 1, 1_400) });
            let finished = watch(game, cast).finished();
            assert!(finished[0] * 12 > finished[1], "{finished:?}");
        }
    }
}

#[test]
fn a_boss_slams_about_one_turn_in_five_in_a_busy_pool() {
    for by_slot in [false, true] {
        for (mut game, way) in games(LINES, secs(120)) {
            let supply = if by_slot { PoolRules::slots(FRONT | BACK) } else { budget(4) };
            let pool = game.arbiter.add_pool(supply.grant(way)).unwrap();
            let wanted = |millis| Move { slots: by_slot.then_some(FRONT), ..Move::new(1, ms(millis)) };
            let slam = Move { cost: if by_slot { 1 } else { 4 }, ..wanted(1_100) };
            let boss = Enemy::new(pool, [slam, Move::new(1, ms(1_100))]);
            let mobs = [700, 900, 1_300].map(|millis| Enemy::new(pool, [wanted(millis)]));
            let seen = watch(game, [boss].into_iter().chain(mobs));
            let (slams, turns) =
                (seen.count(0, |deed| matches!(deed, Deed::Starts { choice: 0, .. })), seen.starts([0]).len());
            assert!(slams * 7 >= turns && slams * 2 <= turns, "{slams} slams in {turns} turns");
        }
    }
}

#[test]
fn under_strict_priority_nobody_takes_room_that_a_better_waits_for() {
    let strict = |rules: PoolRules| rules.order(Order::StrictPriority);
    for (mut game, way) in games(LINES, secs(10)) {
        let level = game.arbiter.add_pool(strict(budget(3).grant(way))).unwrap();
        let minions = game.arbiter.add_child(level, strict(budget(3).grant(way))).unwrap();
        let boss = Enemy { arrives: ms(300), rests: secs(3), priority: 1, ..fighter(level, 3, 1_000) };
        let late = [level, minions].map(|pool| Enemy { arrives: ms(600), ..fighter(pool, 1, 200) });
        let seen = watch(game, [fighter(minions, 1, 2_000), boss].into_iter().chain(late));
        assert!(seen.starts([1])[0] < seen.starts([2, 3])[0]);
    }
}

#[test]
fn a_thief_does_not_keep_its_pool_from_an_older_waiter() {
    for (mut game, way) in games(LINES, secs(10)) {
        let player = game.arbiter.add_pool(budget(2).steal(300, ms(250)).grant(way)).unwrap();
        let elites = game.arbiter.add_child(player, budget(1).gap_after_release(ms(320))).unwrap();
        let boss = Enemy { priority: 500, ..fighter(elites, 1, 670) };
        watch(game, [fighter(player, 1, 110), fighter(player, 1, 500), fighter(elites, 1, 740), boss]);
    }
}

#[test]
fn a_thief_does_not_keep_its_pool_from_a_lesser_thief() {
    for (mut game, way) in games(LINES, secs(10)) {
        let player = game.arbiter.add_pool(budget(2).steal(300, ms(250)).grant(way)).unwrap();
        let elites = game.arbiter.add_child(player, budget(1).refill(ms(320))).unwrap();
        let rats = [110, 500].map(|lasts| Enemy { priority: -1_500, ..fighter(player, 1, lasts) });
        let boss = Enemy { priority: 500, ..fighter(elites, 1, 670) };
        watch(game, rats.into_iter().chain([fighter(elites, 1, 740), boss]));
    }
}

#[test]
fn a_thief_does_not_keep_a_shared_cooldown_from_an_enemy_with_no_line() {
    for (mut game, way) in games(LINES, secs(30)) {
        let slam = game.add_cooldown(Scope::Shared, ms(1_000));
        let player = game.arbiter.add_pool(budget(1).steal(300, ms(50)).grant(way)).unwrap();
        let squad = game.arbiter.add_pool(budget(1).grant(Grant::SpotOrRefuse)).unwrap();
        let boss = Enemy { priority: 2_000, ..fighter(player, 1, 200).cooling(slam) };
        let pawns = [fighter(player, 1, 330), fighter(player, 1, 470)];
        let slams = watch(game, [fighter(squad, 1, 300).cooling(slam), boss].into_iter().chain(pawns)).finished();
        assert!(slams[0] >= 10 && slams[1] >= 10, "{slams:?}");
    }
}
