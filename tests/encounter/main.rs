//! Whole encounters, read from designers' files.

#![cfg(not(any(loom, target_family = "wasm")))]

mod asking;
mod crossing;
mod errors;
mod formats;
mod limits;
mod reloading;
mod retuning;
mod saving;
mod siege;

use std::time::Duration;

use combat_tokens::encounter::{Design, Encounter, Owner};
use combat_tokens::{Agent, Arbiter};

const SIEGE: &str = include_str!("fixtures/siege.toml");
const FRAME: Duration = ms(20);

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn read(text: &str) -> Result<Box<Design>, toml::de::Error> {
    Design::read(toml::Deserializer::parse(text)?, toml::Deserializer::parse(text)?).map(Box::new)
}

#[track_caller]
fn design(text: &str) -> Box<Design> {
    read(text).unwrap_or_else(|error| panic!("{error}"))
}

/// The siege with one passage replaced.
#[track_caller]
fn edited(old: &str, new: &str) -> String {
    assert_eq!(SIEGE.matches(old).count(), 1, "{old}");
    SIEGE.replace(old, new)
}

fn agent(index: u32) -> Agent {
    Agent::new(index, 0)
}

/// An encounter in an arbiter that has 16 agents, with two players.
struct Game {
    arbiter: Box<Arbiter<16, 32>>,
    encounter: Box<Encounter<6>>,
    players: [Owner; 2],
}

impl Game {
    fn new(design: &Design) -> Self {
        let (mut arbiter, mut encounter) = (Arbiter::boxed(), Box::<Encounter<6>>::default());
        (0..16).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
        encounter.load(&mut arbiter, design).unwrap();
        let players = [(); 2].map(|()| encounter.add_target(&mut arbiter).unwrap());
        Self { arbiter, encounter, players }
    }

    /// A squad of grunts that fights the first player.
    fn add_grunts(&mut self, members: impl IntoIterator<Item = u32>) -> Owner {
        let grunts = self.encounter.add_squad(&mut self.arbiter, "grunts").unwrap();
        let enemy = self.encounter.enemy(grunts, self.players[0]).unwrap();
        let squad = self.encounter.squad_mut(grunts).unwrap();
        members.into_iter().for_each(|index| squad.join(&mut self.arbiter, agent(index)).unwrap());
        squad.set_enemy(&mut self.arbiter, Some(enemy)).unwrap();
        grunts
    }

    fn ask(&self, attack: &str) -> combat_tokens::Ask {
        self.encounter.ask(self.encounter.attack(attack).unwrap(), self.players[0])
    }

    fn rules(&self, pool: &str) -> combat_tokens::PoolRules {
        self.arbiter.rules(self.encounter.pool(pool, self.players[0]).unwrap()).unwrap()
    }

    fn set_difficulty(&mut self, name: Option<&str>) {
        self.encounter.set_difficulty(&mut self.arbiter, name).unwrap();
    }

    fn snapshot(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.encounter.snapshot_size()];
        self.encounter.save(&mut bytes).unwrap();
        bytes
    }

    /// All that a refused call must leave as it was.
    fn state(&mut self) -> (u64, Vec<u8>) {
        (self.arbiter.state_hash(), self.snapshot())
    }
}
