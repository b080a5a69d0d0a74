//! The fuzz targets. They are in one library so that the generic core is compiled once for all of them.

mod c_calls;
mod c_kits;
mod c_values;
mod encounter_calls;
mod encounter_files;
#[allow(dead_code, reason = "only the seeded tests ask what their scripts reached")]
#[path = "../../tests/model/harness/mod.rs"]
mod harness;
mod squad_calls;

use harness::compare::{Mirrored, Modelled};
use harness::director::{Checked, Player, Subject, run};
use harness::forge::{Forged, aged, seal, try_restore, words};
use harness::guarantees::{Counted, Drained};
use harness::palette::Palette;
use harness::script::{Die, Script};

fn must(checked: Checked) {
    checked.unwrap_or_else(|fault| panic!("{fault}"));
}

fn play(bytes: &[u8], palette: Palette, mut player: impl Player) {
    must(run(&Script::from_bytes(bytes), palette, &mut player));
}

/// After any fight, removing everyone or waiting returns every pool to full, and a new agent is granted.
pub fn leak(bytes: &[u8]) {
    play(bytes, Palette::RANGED, Drained(Subject::boxed()));
}

/// Capacities, slots and ancestors hold with extreme values, and with counters that are about to wrap.
pub fn overflow(bytes: &[u8]) {
    let [now, pools, script @ ..] = bytes else { return };
    let now = Die(*now).of(&[0, i64::MAX as u64 - 100_000_000, i64::MAX as u64 - (1 << 54), i64::MAX as u64]);

    play(script, Palette::EXTREME, Counted::new(aged(now, Die(*pools).of(&[0, u32::MAX - 1]))));
}

/// The library does what the reference model does.
pub fn model(bytes: &[u8]) {
    let [palette, script @ ..] = bytes else { return };
    play(script, Palette::modelled(Die(*palette)), Modelled::new(Subject::boxed()));
}

/// A restored fight goes on as the original does, and any other bytes are refused or make a sound fight.
pub fn snapshot(bytes: &[u8]) {
    let [mode, rest @ ..] = bytes else { return };
    let palette = if Die(*mode).is_high() { Palette::EXTREME } else { Palette::RANGED };
    match mode % 4 {
        0 => play(rest, palette, Mirrored::default()),
        1 | 2 => play(rest, palette, Forged::default()),
        _ => {
            let mut arbiter = Subject::boxed();
            let first = words(&harness::compare::save(&mut arbiter))[0];
            for bytes in [rest, &seal(first, &words(rest))] {
                must(try_restore(&mut arbiter, bytes).map(drop));
            }
            must(harness::guarantees::remove_everyone(&mut arbiter));
        }
    }
}

/// Squads keep their rosters, slots and caps, and leave no pool behind.
pub fn squads(bytes: &[u8]) {
    must(squad_calls::run(bytes));
}

/// Any file is refused or can be played, and a reload or a restore loses nothing.
pub fn encounter(bytes: &[u8]) {
    encounter_calls::run(bytes);
}

/// The C interface takes any values, writes only where it may, and changes nothing when it answers with an error.
pub fn ffi(bytes: &[u8]) {
    c_calls::run(bytes);
}
