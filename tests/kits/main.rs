//! The ready-made systems in `combat_tokens::kit`, through the public API.

mod doom;
mod flanks;
mod ring;
mod saving;
mod scoring;
mod squad_memory;
mod squad_merging;
mod squad_roster;
mod squad_slots;
mod squad_swings;
mod talk;
mod tree;

use std::time::Duration;

use combat_tokens::kit::{Enemy, HalfLifeSlots, Squad, SquadRules};
use combat_tokens::{Agent, Arbiter, Ask, Error, Refusal, Status};

const POOLS: usize = 20;
const FRAME: Duration = Duration::from_millis(20);
const PLAYER: Enemy = Enemy { id: 1, cap: None };
const GUARD: Enemy = Enemy { id: 2, cap: None };
const DEAD_POOL: Status = Status::Refused(Refusal::Invalid(Error::UnknownPool));

type Fight = Arbiter<32, POOLS>;

fn fight<const N: usize>() -> (Box<Fight>, [Agent; N]) {
    let mut arbiter = Fight::boxed();
    let agents = std::array::from_fn(|index| Agent::new(index as u32, 0));
    for agent in agents {
        arbiter.add_agent(agent).unwrap();
    }
    (arbiter, agents)
}

/// Ticks, and checks the core's invariants.
fn step(arbiter: &mut Fight, dt: Duration) {
    arbiter.tick(dt);
    arbiter.audit().unwrap();
}

fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn squad_of(arbiter: &mut Fight, members: &[Agent], rules: SquadRules, enemy: Enemy) -> Squad {
    let mut squad = Squad::new(rules).unwrap();
    for &member in members {
        squad.join(arbiter, member).unwrap();
    }
    squad.set_enemy(arbiter, Some(enemy)).unwrap();
    squad
}

/// A default squad that fights the player.
fn grunts<const N: usize>() -> (Box<Fight>, Squad, [Agent; N]) {
    let (mut arbiter, members) = fight();
    let squad = squad_of(&mut arbiter, &members, SquadRules::default(), PLAYER);
    (arbiter, squad, members)
}

fn engage() -> Ask {
    Squad::ASK.slots(HalfLifeSlots::GRUNT_ENGAGE)
}

/// Each member asks to engage. Returns how many may.
fn shooters(arbiter: &Fight, squad: &Squad) -> usize {
    squad.members().filter(|&member| squad.claim(arbiter, member, engage()).is_held()).count()
}
