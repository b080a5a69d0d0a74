//! A headless 2D fight: `cargo run --release --example arena -- --help`.
//!
//! To see the library in use, read `enemy.rs` (the agent), `fight.rs` (the frame) and `setups/` (the rules).

mod args;
mod clock;
mod creature;
mod director;
mod enemy;
mod fight;
mod player;
mod record;
mod report;
mod room;
mod setups;
mod svg;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, fs};

use args::Command;
use fight::Fight;

fn main() -> ExitCode {
    match run(env::args_os().skip(1), &mut io::stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("arena: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: impl IntoIterator<Item: Into<OsString>>, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let options = match args::parse(args).map_err(|error| format!("{error}\nTry --help."))? {
        Command::Help => return Ok(args::help(out)?),
        Command::Fight(options) => options,
    };
    let mut fight = Fight::new(&options)?;
    while !fight.is_over() {
        fight.step()?;
    }
    if let Some(path) = &options.svg {
        let mut picture = Vec::new();
        svg::draw(&mut picture, &options, &fight.rooms[0].record)?;
        fs::write(path, picture).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(report::print(out, &options, &fight)?)
}
