//! The setups. Each is pools, a cast and perhaps a small director; the enemies' code is the same in all.

mod flanks;
mod grunts;
mod pacing;
mod ring;

use combat_tokens::kit::KitError;

use crate::director::{Stage, Tokens};

pub struct Setup {
    pub name: &'static str,
    pub about: &'static str,
    /// The default number of enemies.
    pub agents: usize,
    /// Builds one room for so many enemies.
    pub stage: fn(&mut Tokens, usize) -> Result<Stage, KitError>,
}

/// The first is the default.
pub const SETUPS: &[Setup] = &[
    Setup {
        name: "pack",
        about: "Wolves attack two at a time, and a better placed wolf steals the ticket",
        agents: 5,
        stage: pacing::pack,
    },
    Setup { name: "none", about: "Wolves attack with no limit", agents: 5, stage: pacing::none },
    Setup {
        name: "duel",
        about: "Knights attack one at a time, with a pause after each attack",
        agents: 4,
        stage: pacing::duel,
    },
    Setup {
        name: "boss",
        about: "An ogre and its imps share a budget of 4, and the ogre goes first",
        agents: 6,
        stage: pacing::boss,
    },
    Setup {
        name: "coop",
        about: "Two players face two knights each at most, and three in all",
        agents: 8,
        stage: pacing::coop,
    },
    Setup {
        name: "ramp",
        about: "The budget rises from 1 to 4, and a pressure meter forces breathers",
        agents: 8,
        stage: pacing::ramp,
    },
    Setup {
        name: "grunts",
        about: "Each squad has two slots for shooting and two for grenades",
        agents: 5,
        stage: grunts::stage,
    },
    Setup {
        name: "ring",
        about: "Trolls and soldiers take weighted places in a ring, and attack from there",
        agents: 6,
        stage: ring::stage,
    },
    Setup {
        name: "flanks",
        about: "One raider on each flank, and the rest shoot from the back",
        agents: 5,
        stage: flanks::stage,
    },
];
