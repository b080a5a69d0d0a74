//! Plays a game with enemies as games write them, and judges only what those enemies saw.
//!
//! A [`Game`] is rules and a cast. Playing it gives a [`Record`], and the judge reads nothing else. This folder uses
//! only the public API and `std`, so it can be copied into another crate.

mod describe;
pub mod draw;
pub mod game;
pub mod judge;
mod play;
pub mod record;

use game::Game;
use record::Record;

/// Plays and judges a game. An error has the first verdict, the rules, the cast and the moments before the fault.
pub fn check(game: Game) -> Result<(), String> {
    explain(&game.play())
}

/// The same for a game that has been played.
pub fn explain(record: &Record) -> Result<(), String> {
    judge::judge(record).map_err(|verdict| describe::failure(record, &verdict))
}
