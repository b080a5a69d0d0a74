//! Random games.

mod cast;
mod dice;
pub mod further;
mod kits;
mod rules;

use combat_tokens::Scope;

use super::game::{Cue, Enemy, Game, Mishap, Releases, Updates, ms};
use cast::Habits;
pub use dice::Dice;

/// A game with random rules, cast and cues.
pub fn game(bytes: &[u8]) -> Game {
    let dice = &mut Dice(bytes);
    let mut game = empty(dice);
    for _ in 0..dice.pick(&[0, 0, 1, 2, 3]) {
        let time = rules::delay(dice, 3_000);
        game.add_cooldown(dice.pick(&[Scope::Shared, Scope::Personal]), time);
    }
    let habits = Habits::draw(dice, &game);
    match dice.between(0, 15) {
        0..=6 => free_for_all(dice, &mut game, &habits),
        7 => (0..2).for_each(|_| free_for_all(dice, &mut game, &habits)),
        8 => equals(dice, &mut game, &habits),
        9 | 10 => kits::squads(dice, &mut game, &habits),
        11 | 12 => kits::rings(dice, &mut game, &habits),
        13 => kits::flanks(dice, &mut game, &habits),
        14 => kits::talk(dice, &mut game, &habits),
        _ => {
            kits::squads(dice, &mut game, &habits);
            free_for_all(dice, &mut game, &habits);
        }
    }
    cues(dice, &mut game);
    game
}

/// A game with a random frame rate and order of updates, and nothing in it.
pub fn empty(dice: &mut Dice) -> Game {
    let mut game = Game::new(dice.pick(&[60, 60, 60, 60, 30, 30, 30, 10, 10, 15, 20, 50, 120, 144, 240, 1_000]));
    game.length = ms(if game.rate > 200 { 6_000 } else { 20_000 });
    game.updates = dice.pick(&[Updates::Forward, Updates::Backward, Updates::Shuffled]);
    game.releases = dice.pick(&[Releases::InUpdate, Releases::BeforeClaims, Releases::AfterClaims]);
    game.arbiter.set_seed(dice.between(0, 255) as u64);
    game
}

/// Adds random flinches, sleeps, deaths and moments of grace to a game that has its cast.
pub fn cues(dice: &mut Dice, game: &mut Game) {
    let pools: Vec<_> = game.arbiter.pools().collect();
    for _ in 0..dice.pick(&[0, 0, 2, 6, 20]) {
        let (at, who) = (dice.time(0, game.length.as_millis() as u64), dice.between(0, game.cast.len() - 1));
        let cue = match dice.between(0, 15) {
            0..=4 => Cue::Enemy(who, Mishap::Flinch(dice.time(0, 600))),
            5..=7 => Cue::Enemy(who, Mishap::Sleep(dice.time(200, 12_000))),
            8 | 9 => Cue::Enemy(who, Mishap::OutOfRange(dice.time(50, 3_000))),
            10 => Cue::Enemy(who, Mishap::ChangeOfMind),
            11 => Cue::Enemy(who, Mishap::Freeze),
            12 | 13 => Cue::Enemy(who, Mishap::Respawn),
            14 => Cue::Shut(dice.pick(&pools), dice.time(100, 2_000)),
            _ => Cue::Shut(dice.pick(&pools), dice.time(100, 20_000)),
        };
        game.cues.push((at, cue));
    }
}

/// A tree of pools, and enemies of a few kinds. The first kind may be a crowd.
fn free_for_all(dice: &mut Dice, game: &mut Game, habits: &Habits) {
    let pools = rules::tree(dice, game);
    let mut crowd = game.cast.is_empty() && game.rate <= 60 && dice.one_in(24);
    for _ in 0..dice.between(1, 5) {
        let pool = dice.pick(&pools);
        let kind = habits.fighter(dice, &game.arbiter, pool);
        for _ in 0..if std::mem::take(&mut crowd) { 36 } else { dice.pick(&[1, 1, 2, 3]) }.min(64 - game.cast.len()) {
            let arrives = dice.maybe(3, |dice| dice.time(0, 3_000)).unwrap_or_default();
            game.add_enemy(Enemy { arrives, ..kind.clone() });
        }
    }
}

/// Enemies that are all alike, and arrive together.
fn equals(dice: &mut Dice, game: &mut Game, habits: &Habits) {
    let pool = *rules::tree(dice, game).last().unwrap();
    let kind = habits.fighter(dice, &game.arbiter, pool);
    (0..dice.between(2, 9)).for_each(|_| game.add_enemy(kind.clone()));
}
