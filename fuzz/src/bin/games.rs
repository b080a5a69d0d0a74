//! Random games, judged only by what their enemies see.

#![no_main]

#[path = "../../../tests/games/harness/mod.rs"]
mod harness;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    harness::check(harness::draw::game(bytes)).unwrap_or_else(|failure| panic!("{failure}"));
});
