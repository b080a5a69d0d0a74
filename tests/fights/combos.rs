//! A holder that switches within its pool keeps its turn.

use crate::harness::record::Deed;
use crate::support::*;

#[test]
fn a_follow_up_that_needs_no_more_is_held_at_once_locked_or_not() {
    for locked in [false, true] {
        for (mut room, pool) in rooms(WAYS, budget(3).gap_after_grant(secs(5))) {
            let slam = Ask::new(pool).cost(3);
            room.win(A, slam);
            assert!(!room.request(B, slam).is_held() && (!locked || room.lock(A, pool).is_ok()));
            room.pass(ms(500));
            for cost in [2, 1] {
                assert_eq!(room.switch(A, Ask::new(pool).cost(cost)).ticket().map(|it| it.cost), Some(cost));
            }
        }
    }
}

#[test]
fn a_heavier_follow_up_goes_ahead_of_the_line() {
    for (mut room, pool) in rooms(LINES, budget(2)) {
        let jab = Ask::new(pool);
        [A, B].into_iter().for_each(|agent| room.wins_at_once(agent, jab));
        assert!(room.request(C, jab).is_waiting());
        room.pass(secs(1));
        assert!(!room.switch(A, jab.cost(2)).is_held());
        room.step();
        room.release(B, pool);
        assert!(room.until(|arbiter| arbiter.switch(A, jab.cost(2)).is_held()) <= room.frame * 2);
        assert!(!room.request(C, jab).is_held());
    }
}

#[test]
fn an_endless_combo_ends_with_its_first_lease() {
    for (mut room, pool) in rooms(LINES, budget(2).lease(secs(2))) {
        room.win(A, Ask::new(pool));
        let mut costs = [2, 1].into_iter().cycle();
        let waited = room.until(|arbiter| {
            let _ = arbiter.switch(A, Ask::new(pool).cost(costs.next().unwrap()));
            arbiter.request(B, Ask::new(pool).cost(2)).is_held()
        });
        assert!(waited < ms(2_200), "{waited:?}");
    }
}

#[test]
fn every_combo_connects_in_a_busy_pool() {
    for (mut game, way) in games(WAYS, secs(30)) {
        let pool = game.arbiter.add_pool(budget(2).grant(way)).unwrap();
        let seen = watch(game, vec![Enemy { follow_up: Some(Move::new(1, ms(300))), ..fighter(pool, 2, 500) }; 4]);
        for (who, finished) in seen.finished().into_iter().enumerate() {
            assert!(seen.count(who, |deed| matches!(deed, Deed::FollowsUp { .. })) >= finished);
        }
    }
}

#[test]
fn finishers_do_not_keep_a_shared_cooldown_from_a_waiter() {
    for (mut game, way) in games(WAYS, secs(20)) {
        let pool = game.arbiter.add_pool(budget(1).grant(way)).unwrap();
        let slam = game.add_cooldown(Scope::Shared, ms(900));
        let finisher = Move { cooldown: Some(slam), ..Move::new(1, ms(300)) };
        let duellist = Enemy { follow_up: Some(finisher), ..fighter(pool, 1, 700) };
        watch(game, [duellist.clone(), duellist, Enemy { arrives: secs(2), ..fighter(pool, 1, 500).cooling(slam) }]);
    }
}

#[test]
fn finishers_do_not_keep_a_slot_from_a_waiter() {
    for (mut game, way) in games(LINES, secs(20)) {
        let pool = game.arbiter.add_pool(PoolRules::slots(Slots::first(3)).grant(way)).unwrap();
        let front = Slots::only(2);
        let finisher = Move { slots: Some(front), ..Move::new(1, ms(700)) };
        let duellist =
            |arrives| Enemy { follow_up: Some(finisher), arrives, ..fighter(pool, 1, 500).on(Slots::first(2)) };
        watch(
            game,
            [duellist(ms(0)), duellist(ms(600)), Enemy { arrives: secs(2), ..fighter(pool, 1, 500).on(front) }],
        );
    }
}

#[test]
fn finishers_do_not_keep_a_shared_cooldown_from_an_enemy_with_no_line() {
    for (mut game, way) in games(WAYS, secs(20)) {
        let [player, squad] =
            [way, Grant::SpotOrRefuse].map(|way| game.arbiter.add_pool(budget(4).grant(way)).unwrap());
        let slam = game.add_cooldown(Scope::Shared, ms(900));
        let finisher = Move { cooldown: Some(slam), ..Move::new(1, ms(100)) };
        let duellist = |lasts| Enemy { follow_up: Some(finisher), ..fighter(player, 1, lasts) };
        let grunt = Enemy { arrives: secs(2), thinks_every: ms(250), ..fighter(squad, 1, 500).cooling(slam) };
        let finished = watch(game, [grunt, duellist(100), duellist(130), duellist(170)]).finished();
        assert!(finished[0] >= 6, "{finished:?}");
    }
}
