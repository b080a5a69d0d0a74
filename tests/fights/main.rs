//! What a player would see, in set fights. Each module is one topic, and each test stands for a whole kind of fault.

#[allow(dead_code, reason = "the random games use the rest")]
#[path = "../games/harness/mod.rs"]
mod harness;
mod support;

mod combos;
mod inheritance;
mod mishaps;
mod no_line;
mod offers;
mod overdue;
mod rings;
mod shared_cooldowns;
mod squads;
mod statistics;
mod thinkers;
