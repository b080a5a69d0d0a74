//! The golden scene with no `std`. The library is generic, so only a use like this compiles its code for a target.

#![no_std]
#![allow(dead_code, reason = "the scene is shared with the determinism tests")]

#[path = "../../../tests/determinism/rule.rs"]
mod rule;
#[path = "../../../tests/determinism/scene.rs"]
mod scene;

use combat_tokens::{Arbiter, Grant};
pub use scene::GOLDEN_HASH;

pub type Fight = Arbiter<{ scene::AGENTS }, { scene::POOLS }>;

/// The standard hashers differ between platforms, so only the state hash is compared.
struct Unheard;

impl core::hash::Hasher for Unheard {
    fn write(&mut self, _answer: &[u8]) {}

    fn finish(&self) -> u64 {
        0
    }
}

pub fn play(arbiter: &mut Fight) -> u64 {
    scene::play(arbiter, Grant::AtTick, |scene, view| scene.act_in_order(view, &mut Unheard))
}
