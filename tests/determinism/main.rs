//! The same calls give the same fight: in any order, on any number of threads, and across a save or a copy.

#![cfg(not(loom))]

mod every_field;
mod fixture;
mod format;
mod golden;
mod rule;
mod scene;
mod snapshots;

/// The size that the scene is played in.
type Fight = combat_tokens::Arbiter<{ scene::AGENTS }, { scene::POOLS }>;
