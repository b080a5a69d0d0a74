//! A pool that is shut, or has no capacity, may stay so for good. Waiting for one costs nobody a turn elsewhere.

use crate::support::*;

const LENGTH: Duration = secs(20);

/// Games in which the second pool given is stopped for as long as they last, in each of the two ways.
fn stopped_games() -> impl Iterator<Item = (Game, Pool, Pool)> {
    [1, 0].into_iter().flat_map(|capacity| {
        games(WAYS, LENGTH).map(move |(mut game, way)| {
            let level = game.arbiter.add_pool(budget(8).grant(way)).unwrap();
            let fire = game.arbiter.add_child(level, budget(capacity)).unwrap();
            game.cues.extend((capacity != 0).then_some((ms(0), Cue::Shut(fire, LENGTH))));
            (game, level, fire)
        })
    })
}

/// How many attacks the enemy at `who` began while the pool was stopped.
fn began(seen: &crate::harness::record::Record, who: usize) -> usize {
    seen.starts([who]).into_iter().filter(|&at| at < LENGTH).count()
}

#[test]
fn a_mage_holds_no_room_on_its_player() {
    for cost in [1, 2] {
        for (mut game, level, fire) in stopped_games() {
            let player = game.arbiter.add_child(level, budget(2)).unwrap();
            let embers = game.arbiter.add_child(fire, budget(2)).unwrap();
            let fireball = game.arbiter.add_crossing(player, embers, budget(2)).unwrap();
            let mage = Enemy { arrives: ms(200), thinks_every: ms(200), ..fighter(fireball, cost, 500) };
            let seen = watch(game, [fighter(player, 1, 300), fighter(player, 1, 800), mage]);
            assert!(began(&seen, 0) >= 38 && began(&seen, 1) >= 19, "{:?}", seen.finished());
        }
    }
}

#[test]
fn a_finisher_holds_no_room_on_its_player() {
    for (mut room, level) in roots(LINES, budget(8)) {
        let [player, fire] = [2, 2].map(|capacity| room.add_child(level, budget(capacity)).unwrap());
        let fireball = room.add_crossing(player, fire, budget(2)).unwrap();
        room.shut(fire, Duration::MAX).unwrap();
        room.wins_at_once(A, Ask::new(player));
        assert!(room.switch(A, Ask::new(fireball).cost(2)).is_waiting());
        room.wins_at_once(B, Ask::new(player));
    }
}

#[test]
fn a_heavy_fallback_gets_its_turns() {
    for (mut game, level, fire) in stopped_games() {
        let player = game.arbiter.add_child(level, budget(2)).unwrap();
        let cost = if game.arbiter.rules(level).unwrap().grant == Grant::SpotOrRefuse { 1 } else { 2 };
        let slam = Move { pool: Some(player), ..Move::new(cost, ms(300)) };
        let mage = Enemy { arrives: ms(200), ..Enemy::new(fire, [Move::new(1, ms(300)), slam]) };
        let seen = watch(game, [mage, fighter(player, 1, 330), fighter(player, 1, 470), fighter(player, 1, 590)]);
        assert!(began(&seen, 0) >= 4, "{:?}", seen.finished());
    }
}

#[test]
fn an_enemy_that_insists_takes_its_fallback_again() {
    for (mut room, level) in roots(LINES, budget(8)) {
        let [fire, player] = [1, 1].map(|capacity| room.add_child(level, budget(capacity)).unwrap());
        let fire_or_sword = Ask::new(fire).fallback_to(player);
        room.wins_at_once(B, Ask::new(fire));
        for _ in 0..4 {
            let sword = room.ticket(A, fire_or_sword);
            room.release(A, sword);
            room.step();
        }
        room.kept_out(ms(200), A, fire_or_sword);
        room.shut(fire, Duration::MAX).unwrap();
        assert_eq!(room.ticket(A, fire_or_sword).pool, player);
    }
}

#[test]
fn a_shared_cooldown_is_not_kept_for_an_enemy_that_cannot_use_it() {
    for (mut game, level, fire) in stopped_games() {
        let roar = game.add_cooldown(Scope::Shared, ms(500));
        let mage = Enemy { arrives: ms(200), ..fighter(fire, 1, 300).cooling(roar) };
        let seen = watch(game, [fighter(level, 1, 300).cooling(roar), mage]);
        assert!(began(&seen, 0) >= 25, "{:?}", seen.finished());
    }
}
