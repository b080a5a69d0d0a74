//! Random games, judged only by what their enemies see.
//!
//! `GAMES=20000` sets how many are played, and `GAME=17` plays the one with that seed.

mod harness;
mod verdicts;

use std::fmt::Write;

use harness::draw::{self, Dice};
use harness::game::{Enemy, Game, Move, ms};

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn bytes(seed: u64) -> [u8; 1_024] {
    let mut bytes = [0; 1_024];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

#[test]
fn random_games_look_right() {
    let seeds = setting("GAME").map_or(0..setting("GAMES").unwrap_or(100), |seed| seed..seed + 1);
    let (mut first, mut headlines) = (None, String::new());
    for seed in seeds {
        let checked = std::panic::catch_unwind(|| harness::check(draw::game(&bytes(seed))));
        if let Err(failure) = checked.unwrap_or_else(|_| Err("a panic".into())) {
            let _ = writeln!(headlines, "GAME={seed} {}", failure.lines().next().unwrap());
            first.get_or_insert(failure);
        }
    }
    assert!(first.is_none(), "\n{headlines}\nThe first of these:\n{}", first.unwrap());
}

/// The manual's example: fixed rules and cast, with the frame rate, update order and mishaps left to the dice.
fn trolls_and_grunts(bytes: &[u8]) -> Game {
    let dice = &mut Dice(bytes);
    let mut game = draw::empty(dice);
    let player = game.arbiter.add_pool(combat_tokens::PoolRules::budget(5).gap_after_grant(ms(200))).unwrap();
    game.add_enemy(Enemy { thinks_every: ms(500), ..Enemy::new(player, [Move::new(4, ms(1_200))]) });
    (0..4).for_each(|_| game.add_enemy(Enemy::new(player, [Move::new(2, ms(600))])));
    draw::cues(dice, &mut game);
    game
}

#[test]
fn a_game_of_ones_own_looks_right() {
    for seed in 0..4 {
        harness::check(trolls_and_grunts(&bytes(seed))).unwrap_or_else(|failure| panic!("seed {seed}: {failure}"));
    }
}
