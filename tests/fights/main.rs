//! What a player would see, in set fights. Each module is one topic, and each test stands for a whole kind of fault.

#[allow(dead_code, reason = "the random games use the rest")]
#[path = "../games/harness/mod.rs"]
mod harness;
mod support;

mod choices;
mod combos;
mod cooldown_control;
mod crossings;
mod inheritance;
mod minimums;
mod mishaps;
mod no_line;
mod offers;
mod overdue;
mod pincers;
mod regrouping;
mod rings;
mod shared_cooldowns;
mod shuffles;
mod squads;
mod statistics;
mod stopped_pools;
mod thinkers;
mod urgent;
