//! One loom model for each race that the API allows, on the real core. Run them with `checks/loom`.

#![cfg(loom)]

mod crossings;
mod ends;
mod follow_ups;
mod groups;
mod held_cooldowns;
mod offers;
mod one_agent;
mod pacing;
mod race;
mod repeats;
mod squads;
mod supply;
mod switches;
mod urgent;
