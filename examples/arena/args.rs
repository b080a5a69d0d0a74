//! The command line.

use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use lexopt::prelude::*;

use crate::director::Trouble;
use crate::room::ROOM_SIZE;
use crate::script;
use crate::setups::{Preset, SETUPS, Setup};

const DEFAULT_SEED: u64 = 1;
const DEFAULT_SECONDS: u32 = 30;
const MAX_AGENTS: u64 = 100_000;
const MAX_SECONDS: u64 = 3_600;

pub enum Command {
    Help,
    Fight(Options),
}

pub struct Options {
    pub setup: Setup,
    pub agents: usize,
    pub seed: u64,
    pub seconds: u32,
    pub svg: Option<PathBuf>,
}

pub fn parse(args: impl IntoIterator<Item: Into<OsString>>) -> Result<Command, String> {
    let given = Given::parse(args).map_err(|error| format!("{error}\nTry --help."))?;
    let Some(Given { preset, rules, difficulty, agents, seed, seconds, svg }) = given else { return Ok(Command::Help) };
    let setup = match rules {
        Some(path) => {
            let text = fs::read_to_string(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
            script::setup(&path.display().to_string().replace(char::is_control, "?"), &text, difficulty.as_deref())?
        }
        None => preset.unwrap_or(&SETUPS[0]).setup(difficulty.as_deref())?,
    };
    let (seed, seconds) = (seed.unwrap_or(DEFAULT_SEED), seconds.unwrap_or(DEFAULT_SECONDS));
    Ok(Command::Fight(Options { agents: agents.unwrap_or(setup.agents), setup, seed, seconds, svg }))
}

#[derive(Default)]
struct Given {
    preset: Option<&'static Preset>,
    rules: Option<PathBuf>,
    difficulty: Option<String>,
    agents: Option<usize>,
    seed: Option<u64>,
    seconds: Option<u32>,
    svg: Option<PathBuf>,
}

impl Given {
    /// `None` is a call for help.
    fn parse(args: impl IntoIterator<Item: Into<OsString>>) -> Result<Option<Self>, lexopt::Error> {
        let (mut given, mut parser) = (Self::default(), lexopt::Parser::from_args(args));
        while let Some(arg) = parser.next()? {
            match arg {
                Short('h') | Long("help") => return Ok(None),
                Long("setup") => given.preset = Some(find_preset(&parser.value()?.string()?)?),
                Long("rules") => given.rules = Some(parser.value()?.into()),
                Long("difficulty") => given.difficulty = Some(parser.value()?.string()?),
                Long("agents") => given.agents = Some(number("--agents", parser.value()?, 1..=MAX_AGENTS)? as usize),
                Long("seed") => given.seed = Some(number("--seed", parser.value()?, 0..=u64::MAX)?),
                Long("seconds") => given.seconds = Some(number("--seconds", parser.value()?, 1..=MAX_SECONDS)? as u32),
                Long("svg") => given.svg = Some(parser.value()?.into()),
                _ => return Err(arg.unexpected()),
            }
        }
        if given.preset.is_some() && given.rules.is_some() {
            return Err("give --setup or --rules, and not both".into());
        }
        Ok(Some(given))
    }
}

fn find_preset(name: &str) -> Result<&'static Preset, String> {
    SETUPS.iter().find(|preset| preset.name == name).ok_or_else(|| {
        let names: Vec<_> = SETUPS.iter().map(|preset| preset.name).collect();
        format!("there is no setup {name:?}; choose from {}", names.join(", "))
    })
}

fn number(option: &str, text: OsString, range: RangeInclusive<u64>) -> Result<u64, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number
        .ok_or_else(|| format!("{option} takes a whole number from {} to {}, not {text:?}", range.start(), range.end()))
}

pub fn help(out: &mut impl Write) -> Result<(), Trouble> {
    let default_setup = SETUPS[0].name;
    writeln!(
        out,
        "Runs a headless 2D fight and shows who attacked when.

Usage: cargo run --release --example arena -- [OPTIONS]

Options:
  --setup NAME  One of the setups below (default {default_setup})
  --rules FILE  Play your own TOML file. Start from a copy of one in examples/encounters
  --difficulty NAME
                One of the file's difficulties (default: its plain settings)
  --agents N    Enemies, 1 to {MAX_AGENTS} (default: the setup's own number). Over {ROOM_SIZE}, they are
                shared among rooms, each with its own player and pools, and a summary is printed
  --seed N      The same seed gives the same fight (default {DEFAULT_SEED}). In flanks, threads race for a
                flank, so that fight may vary
  --seconds N   Game time, 1 to {MAX_SECONDS} (default {DEFAULT_SECONDS})
  --svg FILE    Also draw the first room's timeline
  -h, --help    Print this

Setups:"
    )?;
    SETUPS.iter().try_for_each(|preset| Ok(writeln!(out, "  {:<7} {}", preset.name, preset.setup(None)?.about)?))
}
