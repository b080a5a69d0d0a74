//! Random games, judged only by what their enemies see.

#![no_main]

#[allow(dead_code, reason = "only the seeded tests reload a game")]
#[path = "../../../tests/games/harness/mod.rs"]
mod harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [kind, dice @ ..] = bytes else { return };
    let draw = if kind % 2 == 0 { harness::draw::game } else { harness::draw::further::game };
    harness::check(draw(dice)).unwrap_or_else(|failure| panic!("{failure}"));
});
