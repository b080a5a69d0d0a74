//! The fight that the benchmarks share: an attack lasts 30 to 89 frames, and recovery 10 to 39.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Event, Pool, PoolRules};
use criterion::Criterion;

pub const FRAME: Duration = Duration::from_nanos(16_666_667);

/// Room for the 10,000-agent scenes.
pub type Medium = Arbiter<16_384, 4_096>;

/// Short runs, so that the whole suite takes minutes.
pub fn criterion() -> Criterion {
    Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(800))
        .sample_size(20)
}

pub fn agent(index: u32) -> Agent {
    Agent::new(index, 1)
}

pub fn granted(events: impl Iterator<Item = Event>) -> impl Iterator<Item = Agent> {
    events.filter_map(|event| match event {
        Event::Granted { agent, .. } => Some(agent),
        Event::Ended { .. } => None,
    })
}

/// Whatever decides who attacks: the arbiter, or a baseline.
pub trait Pacer {
    /// Whether `ask` answers a waiter that has not been named by `tick`.
    const POLLED: bool = true;

    fn ask(&mut self, agent: u32) -> bool;
    fn release(&mut self, agent: u32);
    /// Adds the agents that it granted to `granted`, unless they poll.
    fn tick(&mut self, granted: &mut Vec<u32>);
}

/// The arbiter, with each agent's pool. `ask` builds an agent's ask from its pool, its index and the frame.
pub struct Ours<F, const AGENTS: usize, const POOLS: usize, const POLLED: bool> {
    pub arbiter: Box<Arbiter<AGENTS, POOLS>>,
    pub pools: Vec<Pool>,
    pub ask: F,
    pub frame: u32,
}

impl<F: Fn(Pool, u32, u32) -> Ask, const AGENTS: usize, const POOLS: usize, const POLLED: bool> Pacer
    for Ours<F, AGENTS, POOLS, POLLED>
{
    const POLLED: bool = POLLED;

    #[inline(always)]
    fn ask(&mut self, index: u32) -> bool {
        self.arbiter.request(agent(index), (self.ask)(self.pools[index as usize], index, self.frame)).is_held()
    }

    #[inline(always)]
    fn release(&mut self, index: u32) {
        self.arbiter.release(agent(index), self.pools[index as usize]);
    }

    fn tick(&mut self, granted: &mut Vec<u32>) {
        self.arbiter.tick(FRAME);
        self.frame += 1;
        if !POLLED {
            granted.extend(self::granted(self.arbiter.events()).map(Agent::index));
        }
    }
}

pub fn plain(pool: Pool, _agent: u32, _frame: u32) -> Ask {
    Ask::new(pool)
}

/// Adds `agents` agents, and a pool from `add_pool` for each `group` of them. Returns each agent's pool.
pub fn populate<const AGENTS: usize, const POOLS: usize>(
    arbiter: &mut Arbiter<AGENTS, POOLS>,
    agents: u32,
    group: u32,
    mut add_pool: impl FnMut(&mut Arbiter<AGENTS, POOLS>) -> Pool,
) -> Vec<Pool> {
    let pools: Vec<Pool> = (0..agents.div_ceil(group)).map(|_| add_pool(arbiter)).collect();
    (0..agents).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
    (0..agents).map(|index| pools[(index / group) as usize]).collect()
}

/// The plain scene: pools of `group` agents, two of whom may attack.
pub fn squads<const AGENTS: usize, const POOLS: usize, const POLLED: bool>(
    agents: u32,
    group: u32,
) -> Fight<Ours<impl Fn(Pool, u32, u32) -> Ask, AGENTS, POOLS, POLLED>> {
    let mut arbiter = Arbiter::boxed();
    let pools = populate(&mut arbiter, agents, group, |arbiter| arbiter.add_pool(PoolRules::budget(2)).unwrap());
    Fight::new(Ours { arbiter, pools, ask: plain, frame: 0 }, agents)
}

/// How many frames ahead the fight schedules.
const HORIZON: usize = 128;

pub struct Fight<P> {
    pub pacer: P,
    asking: Vec<u32>,
    attack_ends: [Vec<u32>; HORIZON],
    recovery_ends: [Vec<u32>; HORIZON],
    random: fastrand::Rng,
    frame: usize,
    pub turns: u64,
}

impl<P: Pacer> Fight<P> {
    /// A fight that has run for ten seconds, and so is in its stride.
    pub fn new(pacer: P, agents: u32) -> Self {
        let (attack_ends, mut recovery_ends) = ([const { Vec::new() }; HORIZON], [const { Vec::new() }; HORIZON]);
        let mut random = fastrand::Rng::with_seed(1);
        (0..agents).for_each(|agent| recovery_ends[random.usize(..120)].push(agent));
        let mut fight = Self { pacer, asking: Vec::new(), attack_ends, recovery_ends, random, frame: 0, turns: 0 };
        (0..600).for_each(|_| fight.step());
        assert!(fight.turns > 0, "a scene in which nobody attacks measures nothing");
        fight
    }

    pub fn step(&mut self) {
        let Self { pacer, asking, attack_ends, recovery_ends, random, frame, turns } = self;
        for agent in attack_ends[*frame % HORIZON].drain(..) {
            pacer.release(agent);
            recovery_ends[(*frame + random.usize(10..40)) % HORIZON].push(agent);
        }
        asking.append(&mut recovery_ends[*frame % HORIZON]);
        // Not `retain`, whose bookkeeping costs as much as a poll.
        let (line, mut kept) = (&mut asking[..], 0);
        for at in 0..line.len() {
            let agent = line[at];
            if pacer.ask(agent) {
                *turns += 1;
                attack_ends[(*frame + random.usize(30..90)) % HORIZON].push(agent);
            } else if P::POLLED {
                line[kept] = agent;
                kept += 1;
            }
        }
        asking.truncate(kept);
        pacer.tick(asking);
        *frame += 1;
    }
}
