//! One loom model for each race that the API allows, on the real core. Run them with `checks/loom`.

#![cfg(loom)]

mod ends;
mod one_agent;
mod pacing;
mod race;
mod squads;
mod supply;
mod switches;
