//! The setups. Each is a designer's file, or a little code for what a file cannot say. The enemies are the same in all.

mod flanks;
mod grunts;
mod ramp;

use combat_tokens::kit::KitError;

use crate::director::{Stage, Tokens, Trouble};
use crate::script;

/// The most pools and cooldowns that a setup in code adds for one room.
const POOLS_A_ROOM: usize = 8;

/// Builds one room for so many enemies.
type Staging = Box<dyn Fn(&mut Tokens, usize) -> Result<Stage, Trouble> + Send + Sync>;

pub struct Setup {
    pub name: String,
    pub about: String,
    /// The default number of enemies.
    pub agents: usize,
    pub pools_a_room: usize,
    /// Those that a file names, so that the report can tell of any that never fired.
    pub attacks: Vec<String>,
    pub stage: Staging,
}

/// A setup that comes with the arena.
pub struct Preset {
    pub name: &'static str,
    source: Source,
}

enum Source {
    File(&'static str),
    Code { about: &'static str, agents: usize, stage: fn(&mut Tokens, usize) -> Result<Stage, KitError> },
}

macro_rules! from_file {
    ($name:literal) => {
        Preset { name: $name, source: Source::File(include_str!(concat!("../../encounters/", $name, ".toml"))) }
    };
}

/// The first is the default.
pub const SETUPS: &[Preset] = &[
    from_file!("pack"),
    from_file!("none"),
    from_file!("duel"),
    from_file!("boss"),
    from_file!("coop"),
    from_file!("ring"),
    from_file!("ambush"),
    from_file!("melee"),
    from_file!("shooter"),
    Preset {
        name: "ramp",
        source: Source::Code {
            about: "The budget rises from 1 to 4, and a pressure meter forces breathers",
            agents: 8,
            stage: ramp::stage,
        },
    },
    Preset {
        name: "grunts",
        source: Source::Code {
            about: "Each squad has two slots for shooting and two for grenades",
            agents: 5,
            stage: grunts::stage,
        },
    },
    Preset {
        name: "flanks",
        source: Source::Code {
            about: "One raider on each flank, and the rest shoot from the back",
            agents: 5,
            stage: flanks::stage,
        },
    },
];

impl Preset {
    pub fn setup(&self, difficulty: Option<&str>) -> Result<Setup, String> {
        match self.source {
            Source::File(text) => script::setup(self.name, text, difficulty),
            Source::Code { .. } if difficulty.is_some() => Err(format!("{} has no difficulties", self.name)),
            Source::Code { about, agents, stage } => Ok(Setup {
                name: self.name.into(),
                about: about.into(),
                agents,
                pools_a_room: POOLS_A_ROOM,
                attacks: Vec::new(),
                stage: Box::new(move |arbiter, seats| Ok(stage(arbiter, seats)?)),
            }),
        }
    }
}
