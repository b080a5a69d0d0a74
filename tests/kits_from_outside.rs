//! Compiles the kits' source as a game's own code, which fails if they use anything of the arbiter's that is not public.
//!
//! They share two files with it that know nothing of tickets: the snapshot envelope and the atomics.

#![cfg(not(loom))]
#![allow(dead_code, unused_imports, missing_docs, reason = "one test uses little of the kits")]

use combat_tokens::*;
use envelope::SnapshotError;

#[path = "../src/envelope.rs"]
mod envelope;
#[path = "../src/kit/mod.rs"]
mod kit;
#[path = "../src/store"]
mod store {
    pub mod sync;
}

#[test]
fn a_ring_that_is_compiled_outside_is_the_librarys() {
    let mut arbiters = [Arbiter::<4, 2>::new(), Arbiter::<4, 2>::new()];
    let outside = kit::Ring::new(&mut arbiters[0], kit::RingRules::default()).unwrap();
    let inside = combat_tokens::kit::Ring::new(&mut arbiters[1], Default::default()).unwrap();
    assert_eq!((outside.grid(), outside.attacks()), (inside.grid(), inside.attacks()));
    assert_eq!(arbiters[0].state_hash(), arbiters[1].state_hash());
}
