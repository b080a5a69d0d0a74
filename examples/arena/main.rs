//! A headless 2D fight: `cargo run --release --example arena -- --help`.
//!
//! To see the library in use, read `enemy.rs` (the agent), `fight.rs` (the frame), `script/` (a designer's file at work)
//! and `../encounters/` (the rules).

mod args;
mod clock;
mod creature;
mod desk;
mod director;
mod enemy;
mod fight;
mod player;
mod record;
mod report;
mod room;
mod script;
mod setups;
mod svg;
#[cfg(test)]
mod tests;
mod warnings;
mod watch;

use std::env;
use std::error::Error;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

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
    let options = match args::parse(args)? {
        Command::Help => return args::help(out),
        Command::Fight(options) => options,
    };
    let cannot_write = |path: &Path, error| format!("cannot write {}: {error}", path.display());
    // Opened first, so that a bad path does not cost a long fight.
    let picture = match &options.svg {
        Some(path) => Some((path, File::create(path).map_err(|error| cannot_write(path, error))?)),
        None => None,
    };
    let mut fight = Fight::new(&options)?;
    while !fight.is_over() {
        fight.step()?;
    }
    if let Some((path, file)) = picture {
        let mut file = BufWriter::new(file);
        let drawn = svg::draw(&mut file, &options, &fight.rooms[0].record).and_then(|()| file.flush());
        drawn.map_err(|error| cannot_write(path, error))?;
    }
    Ok(report::print(out, &options, &fight)?)
}
