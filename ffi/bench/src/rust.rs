//! Rust's side, at its fastest: sizes known at compile time, and every call inlined into its loop.

use std::ffi::c_void;
use std::hint::black_box;
use std::slice;
use std::time::Duration;

use combat_tokens::kit::{Enemy, HalfLifeSlots, Squad, SquadRules};
use combat_tokens::{Agent, Arbiter, Ask, Pool, PoolRules, Scope};

use crate::{Asker, Game, Side};

const GROUP: u32 = 5;
const PLAIN: u32 = Game::Plain as u32;
const SQUAD: u32 = Game::Squad as u32;
const SCORED: u32 = Game::Scored as u32;

fn score(agent: u32, frame: u32) -> i32 {
    ((((agent.wrapping_mul(2_654_435_761) >> 20) + frame * 8) & 4_095) as i32 - 2_048).abs()
}

/// The asker holds the agent's index and generation, then its pool's bits or its squad's position.
fn agent_of(asker: &Asker) -> Agent {
    Agent::new(asker[0] as u32, (asker[0] >> 32) as u32)
}

struct State<const AGENTS: usize, const POOLS: usize, const GAME: u32> {
    arbiter: Box<Arbiter<AGENTS, POOLS, 1>>,
    squads: Vec<Squad>,
    engage_or_throw: Ask,
}

impl<const AGENTS: usize, const POOLS: usize, const GAME: u32> State<AGENTS, POOLS, GAME> {
    const SIDE: Side = Side {
        name: c"Rust".as_ptr(),
        start: Self::start,
        ask: Self::ask,
        release: Self::release,
        tick: Self::tick,
        end: Self::end,
    };

    unsafe extern "C" fn start(_: Game, agents: u32, askers: *mut Asker) -> *mut c_void {
        let mut state = Box::new(Self { arbiter: Arbiter::boxed(), squads: Vec::new(), engage_or_throw: Squad::ASK });
        for first in (0..agents).step_by(GROUP as usize) {
            let members = (first..first + GROUP).map(|index| Agent::new(index, 1));
            let group = state.add_group(members.clone());
            members.for_each(|agent| askers.add(agent.index() as usize).write([1 << 32 | agent.index() as u64, group]));
        }
        if GAME == SQUAD {
            let reload = state.arbiter.add_cooldown(Scope::Personal, Duration::from_secs(6)).unwrap();
            let ask = Squad::ASK.slots(HalfLifeSlots::GRUNT_ENGAGE).fallback().slots(HalfLifeSlots::GRUNT_GRENADE);
            // Known only at run time, as a designer's data would be.
            state.engage_or_throw = black_box(ask.cooldown(reload));
        }
        Box::into_raw(state).cast()
    }

    fn add_group(&mut self, members: impl Iterator<Item = Agent> + Clone) -> u64 {
        let (arbiter, two) = (&mut *self.arbiter, PoolRules::budget(2));
        members.clone().for_each(|agent| arbiter.add_agent(agent).unwrap());
        if GAME != SQUAD {
            let rules = if GAME == SCORED { two.steal(1_500, Duration::from_millis(500)) } else { two };
            return arbiter.add_pool(rules).unwrap().to_bits();
        }
        let mut squad = Squad::new(SquadRules::default()).unwrap();
        members.for_each(|agent| squad.join(arbiter, agent).unwrap());
        squad.set_enemy(arbiter, Some(Enemy { id: 1, cap: None })).unwrap();
        self.squads.push(squad);
        self.squads.len() as u64 - 1
    }

    unsafe extern "C" fn ask(
        state: *mut c_void,
        askers: *const Asker,
        count: usize,
        frame: u32,
        held: bool,
        positions: *mut u32,
    ) -> usize {
        let state = &*state.cast::<Self>();
        let (arbiter, squads, engage_or_throw) = (&*state.arbiter, &state.squads[..], state.engage_or_throw);
        let mut found = 0;
        for (position, asker) in (0..).zip(slice::from_raw_parts(askers, count)) {
            let (agent, plain) = (agent_of(asker), Ask::new(Pool::from_bits(asker[1])));
            let holds = match GAME {
                PLAIN => arbiter.request(agent, plain).is_held(),
                SQUAD => squads[asker[1] as usize].claim(arbiter, agent, engage_or_throw).is_held(),
                _ => arbiter.request(agent, plain.priority(score(agent.index(), frame))).is_held(),
            };
            if holds == held {
                positions.add(found).write(position);
                found += 1;
            }
        }
        found
    }

    unsafe extern "C" fn release(state: *mut c_void, askers: *const Asker, count: usize) {
        let Self { arbiter, squads, .. } = &*state.cast();
        for asker in slice::from_raw_parts(askers, count) {
            match GAME {
                SQUAD => squads[asker[1] as usize].release(&**arbiter, agent_of(asker)),
                _ => arbiter.release(agent_of(asker), Pool::from_bits(asker[1])),
            };
        }
    }

    unsafe extern "C" fn tick(state: *mut c_void) {
        (*state.cast::<Self>()).arbiter.tick(Duration::from_nanos(16_666_667));
    }

    unsafe extern "C" fn end(state: *mut c_void) -> u64 {
        Box::from_raw(state.cast::<Self>()).arbiter.state_hash()
    }
}

fn sized<const GAME: u32>(agents: u32) -> Side {
    if agents <= 1_000 { State::<1_000, 201, GAME>::SIDE } else { State::<10_000, 2_001, GAME>::SIDE }
}

pub fn side(game: Game, agents: u32) -> Side {
    match game {
        Game::Plain => sized::<PLAIN>(agents),
        Game::Squad => sized::<SQUAD>(agents),
        Game::Scored => sized::<SCORED>(agents),
    }
}
