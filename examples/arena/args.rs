//! The command line.

use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use lexopt::prelude::*;

use crate::room::ROOM_SIZE;
use crate::setups::{SETUPS, Setup};

const DEFAULT_SEED: u64 = 1;
const DEFAULT_SECONDS: u32 = 30;
const MAX_AGENTS: u64 = 100_000;
const MAX_SECONDS: u32 = 3_600;

pub enum Command {
    Help,
    Fight(Options),
}

pub struct Options {
    pub setup: &'static Setup,
    pub agents: usize,
    pub seed: u64,
    pub seconds: u32,
    pub svg: Option<PathBuf>,
}

pub fn parse(args: impl IntoIterator<Item: Into<OsString>>) -> Result<Command, lexopt::Error> {
    let (mut setup, mut agents, mut seed, mut seconds, mut svg) =
        (&SETUPS[0], None, DEFAULT_SEED, DEFAULT_SECONDS, None);
    let mut parser = lexopt::Parser::from_args(args);
    while let Some(arg) = parser.next()? {
        match arg {
            Short('h') | Long("help") => return Ok(Command::Help),
            Long("setup") => setup = find_setup(&parser.value()?.string()?)?,
            Long("agents") => agents = Some(number("--agents", parser.value()?, 1..=MAX_AGENTS)? as usize),
            Long("seed") => seed = number("--seed", parser.value()?, 0..=u64::MAX)?,
            Long("seconds") => seconds = number("--seconds", parser.value()?, 1..=MAX_SECONDS.into())? as u32,
            Long("svg") => svg = Some(parser.value()?.into()),
            _ => return Err(arg.unexpected()),
        }
    }
    Ok(Command::Fight(Options { setup, agents: agents.unwrap_or(setup.agents), seed, seconds, svg }))
}

fn find_setup(name: &str) -> Result<&'static Setup, String> {
    SETUPS.iter().find(|setup| setup.name == name).ok_or_else(|| {
        let names: Vec<_> = SETUPS.iter().map(|setup| setup.name).collect();
        format!("there is no setup {name:?}; choose from {}", names.join(", "))
    })
}

fn number(option: &str, text: OsString, range: RangeInclusive<u64>) -> Result<u64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number
        .ok_or_else(|| format!("{option} takes a whole number from {} to {}, not {text:?}", range.start(), range.end()))
}

pub fn help(out: &mut impl Write) -> io::Result<()> {
    let default_setup = SETUPS[0].name;
    writeln!(
        out,
        "Runs a headless 2D fight and shows who attacked when.

Usage: cargo run --release --example arena -- [OPTIONS]

Options:
  --setup NAME  One of the setups below (default {default_setup})
  --agents N    Enemies, 1 to {MAX_AGENTS} (default: the setup's own number). Over {ROOM_SIZE}, they are
                shared among rooms, each with its own player and pools, and a summary is printed
  --seed N      The same seed gives the same fight (default {DEFAULT_SEED}). In flanks, threads race for a
                flank, so that fight may vary
  --seconds N   Game time, 1 to {MAX_SECONDS} (default {DEFAULT_SECONDS})
  --svg FILE    Also draw the first room's timeline
  -h, --help    Print this

Setups:"
    )?;
    SETUPS.iter().try_for_each(|setup| writeln!(out, "  {:<7} {}", setup.name, setup.about))
}
