//! An order that the player cannot learn.

use std::collections::BTreeSet;

use crate::harness::record::Record;
use crate::support::*;

fn five_take_turns(mut game: Game, rules: PoolRules, seed: u64) -> Record {
    game.arbiter.set_seed(seed);
    let pool = game.arbiter.add_pool(rules).unwrap();
    watch(game, vec![fighter(pool, 1, 300); 5])
}

/// How many different pairs came one after the other.
fn successions(seen: &Record) -> usize {
    seen.order().windows(2).collect::<BTreeSet<_>>().len()
}

#[test]
fn a_shuffle_breaks_the_cycle_and_costs_no_turns() {
    for ((plain, way), (shuffled, _)) in games(LINES, secs(30)).zip(games(LINES, secs(30))) {
        let plain = five_take_turns(plain, budget(1).grant(way), 1);
        let shuffled = five_take_turns(shuffled, budget(1).grant(way).shuffle(secs(2)), 1);
        assert!(successions(&plain) == 5 && successions(&shuffled) >= 15, "{:?}", shuffled.order());
        assert!(shuffled.silence(secs(30)) <= plain.silence(secs(30)));
        shuffled.assert_shared();
    }
}

#[test]
fn the_seed_alone_decides_the_order() {
    let order = |seed, reloads: bool| {
        let mut game = Game::new(30);
        game.cues.extend(reloads.then_some((secs(7), Cue::Reload)));
        five_take_turns(game, budget(1).shuffle(secs(2)), seed).order()
    };
    assert_eq!(order(1, false), order(1, true));
    assert_ne!(order(1, false), order(2, false));
}

#[test]
fn a_shuffle_delays_nobody_who_has_room() {
    for (mut room, pool) in rooms(LINES, budget(1).shuffle(secs(60))) {
        room.wins_at_once(A, Ask::new(pool));
        room.kept_out(ms(100), B, Ask::new(pool));
        room.reload();
        room.release(A, pool);
        room.wins_at_once(B, Ask::new(pool));
    }
}
