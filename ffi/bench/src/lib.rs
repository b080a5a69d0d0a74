//! Times three games through other languages, against Rust. `race.h` describes the games and what a side supplies.
//!
//! One game loop drives every side. They take turns in one process, and must end with the same state hash.

#![allow(unsafe_op_in_unsafe_fn, reason = "every unsafe call relies on the contract in race.h")]

mod fight;
mod rust;

use std::ffi::{CStr, c_char, c_void};

use cpu_time::ThreadTime;

use self::fight::Fight;

const WARM_UP_FRAMES: u32 = 600;
/// A turn's frames times its agents: a few milliseconds.
const TURN: u32 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
enum Game {
    Plain,
    Squad,
    Scored,
}

/// Only its side knows what is in it.
type Asker = [u64; 2];

/// As in `race.h`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Side {
    name: *const c_char,
    start: unsafe extern "C" fn(Game, u32, *mut Asker) -> *mut c_void,
    ask: unsafe extern "C" fn(*mut c_void, *const Asker, usize, u32, bool, *mut u32) -> usize,
    release: unsafe extern "C" fn(*mut c_void, *const Asker, usize),
    tick: unsafe extern "C" fn(*mut c_void),
    end: unsafe extern "C" fn(*mut c_void) -> u64,
}

unsafe fn micros_a_frame(fight: &mut Fight, frames: u32) -> f64 {
    let start = ThreadTime::now();
    (0..frames).for_each(|_| fight.frame());
    start.elapsed().as_secs_f64() * 1e6 / f64::from(frames)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints one row. Returns whether every side fought the same fight.
unsafe fn heat(game: Game, agents: u32, others: &[Side], rounds: u32) -> bool {
    let sides = [&[rust::side(game, agents)], others].concat();
    let mut fights = Vec::from_iter(sides.iter().map(|&side| Fight::new(side, game, agents)));
    let mut round = |frames| Vec::from_iter(fights.iter_mut().map(|fight| micros_a_frame(fight, frames)));
    round(WARM_UP_FRAMES);
    let times = Vec::from_iter((0..rounds.max(1)).map(|_| round(TURN / agents)));

    print!("| {game:?} | {agents} | {:.1} µs |", median(times.iter().map(|round| round[0])));
    (1..sides.len()).for_each(|side| print!(" {:.2} |", median(times.iter().map(|round| round[side] / round[0]))));
    println!();
    let hashes = Vec::from_iter(fights.into_iter().map(|fight| fight.end()));
    let mut strays = sides.iter().zip(&hashes).filter(|&(_, hash)| *hash != hashes[0]);
    strays.next().inspect(|(side, _)| eprintln!("{:?} fought another fight", CStr::from_ptr(side.name))).is_none()
}

/// Prints Rust's median time for a frame, and the median ratio of each side's to it.
///
/// # Safety
///
/// `sides` points to `count` sides that do as `race.h` says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn race(sides: *const Side, count: usize, rounds: u32) -> bool {
    let sides = std::slice::from_raw_parts(sides, count);
    let names = Vec::from_iter(sides.iter().map(|side| CStr::from_ptr(side.name).to_string_lossy()));
    println!("| Game | Agents | Rust | {} |\n|{}", names.join(" | "), "---|".repeat(3 + count));
    let mut heats =
        [Game::Plain, Game::Squad, Game::Scored].into_iter().flat_map(|game| [(game, 1_000), (game, 10_000)]);
    heats.all(|(game, agents)| heat(game, agents, sides, rounds))
}
