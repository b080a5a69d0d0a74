//! Random games, judged only by what their enemies see.
//!
//! `GAMES=20000` sets how many are played, and `GAME=17` plays the one with that seed.

mod further_verdicts;
mod harness;
mod verdicts;

use std::fmt::Write;

use harness::draw::{self, Dice};
use harness::game::{Cue, Enemy, Game, Move, ms};

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

fn bytes(seed: u64) -> [u8; 1_024] {
    let mut bytes = [0; 1_024];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Plays `count` games, unless a setting says otherwise.
fn play_many(count: u64, check: fn(&[u8]) -> Result<(), String>) {
    let seeds = setting("GAME").map_or(0..setting("GAMES").unwrap_or(count), |seed| seed..seed + 1);
    let (mut first, mut headlines) = (None, String::new());
    for seed in seeds {
        let checked = std::panic::catch_unwind(|| check(&bytes(seed)));
        if let Err(failure) = checked.unwrap_or_else(|_| Err("a panic".into())) {
            let _ = writeln!(headlines, "GAME={seed} {}", failure.lines().next().unwrap());
            first.get_or_insert(failure);
        }
    }
    assert!(first.is_none(), "\n{headlines}\nThe first of these:\n{}", first.unwrap());
}

#[test]
fn random_games_look_right() {
    play_many(100, |bytes| harness::check(draw::game(bytes)));
}

#[test]
fn random_games_with_the_further_rules_look_right() {
    play_many(50, |bytes| harness::check(draw::further::game(bytes)));
}

#[test]
fn nobody_can_tell_that_a_game_was_reloaded() {
    play_many(4, |bytes| {
        let [straight, mut reloaded] = [(); 2].map(|()| draw::further::game(bytes));
        reloaded.cues.extend((1..=12).map(|nth| (ms(nth * 470), Cue::Reload)));
        let [straight, reloaded] = [straight, reloaded].map(|game| game.play().log);
        let parting = straight.iter().zip(&reloaded).find(|(one, other)| one != other);
        parting.map_or(Ok(()), |parting| Err(format!("the games part at {parting:?}")))
    });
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
