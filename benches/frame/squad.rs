//! Half-Life's squads: two members may engage, and two more may throw a grenade, each once in six seconds.

use std::hint::black_box;

use combat_tokens::kit::{Enemy, HalfLifeSlots, Squad, SquadRules};
use combat_tokens::{Arbiter, Ask, Scope};

use crate::baselines::pool_of_each;
use crate::support::{FRAME, agent};
use crate::watched::Referee;

const RELOAD_FRAMES: u32 = 360;

pub struct Squads<const AGENTS: usize, const POOLS: usize> {
    arbiter: Box<Arbiter<AGENTS, POOLS>>,
    squads: Vec<Squad>,
    squad_of: Vec<u32>,
    engage_or_throw: Ask,
}

impl<const AGENTS: usize, const POOLS: usize> Squads<AGENTS, POOLS> {
    pub fn new(agents: u32, size: u32) -> Self {
        let mut arbiter = Arbiter::boxed();
        let mut squads = vec![Squad::new(SquadRules::default()).unwrap(); agents.div_ceil(size) as usize];
        let squad_of = pool_of_each(agents, size);
        for (index, &squad) in (0..).zip(&squad_of) {
            arbiter.add_agent(agent(index)).unwrap();
            squads[squad as usize].join(&mut arbiter, agent(index)).unwrap();
        }
        for squad in &mut squads {
            squad.set_enemy(&mut arbiter, Some(Enemy { id: 1, cap: None })).unwrap();
        }
        let reload = arbiter.add_cooldown(Scope::Personal, FRAME * RELOAD_FRAMES).unwrap();
        let engage = Squad::ASK.slots(HalfLifeSlots::GRUNT_ENGAGE);
        // Known only at run time, as a designer's data would be.
        let engage_or_throw = black_box(engage.fallback().slots(HalfLifeSlots::GRUNT_GRENADE).cooldown(reload));
        Self { arbiter, squads, squad_of, engage_or_throw }
    }

    #[inline(always)]
    fn squad(&self, index: u32) -> &Squad {
        &self.squads[self.squad_of[index as usize] as usize]
    }
}

impl<const AGENTS: usize, const POOLS: usize> Referee for Squads<AGENTS, POOLS> {
    #[inline(always)]
    fn may_start(&mut self, index: u32, _frame: u32) -> bool {
        self.squad(index).claim(&self.arbiter, agent(index), self.engage_or_throw).is_held()
    }

    #[inline(always)]
    fn may_go_on(&mut self, index: u32, frame: u32) -> bool {
        self.may_start(index, frame)
    }

    #[inline(always)]
    fn release(&mut self, index: u32) {
        self.squad(index).release(&self.arbiter, agent(index));
    }

    fn tick(&mut self, _frame: u32) {
        self.arbiter.tick(FRAME);
    }
}

#[derive(Clone, Copy)]
enum Role {
    Engage,
    Throw,
}

/// Two counts for each squad. It has no expiry or fairness, and is not thread-safe.
pub struct ByHand {
    squad_of: Vec<u32>,
    /// For each squad, how many have each role.
    counts: Vec<[u8; 2]>,
    roles: Vec<Option<Role>>,
    reloaded_at: Vec<u32>,
}

impl ByHand {
    pub fn new(agents: u32, size: u32) -> Self {
        Self {
            squad_of: pool_of_each(agents, size),
            counts: vec![[0; 2]; agents.div_ceil(size) as usize],
            roles: vec![None; agents as usize],
            reloaded_at: vec![0; agents as usize],
        }
    }
}

impl Referee for ByHand {
    #[inline(always)]
    fn may_start(&mut self, agent: u32, frame: u32) -> bool {
        let agent = agent as usize;
        let counts = &mut self.counts[self.squad_of[agent] as usize];
        let role = if counts[Role::Engage as usize] < 2 {
            Role::Engage
        } else if self.reloaded_at[agent] <= frame && counts[Role::Throw as usize] < 2 {
            self.reloaded_at[agent] = frame + RELOAD_FRAMES;
            Role::Throw
        } else {
            return false;
        };
        counts[role as usize] += 1;
        self.roles[agent] = Some(role);
        true
    }

    #[inline(always)]
    fn may_go_on(&mut self, agent: u32, _frame: u32) -> bool {
        self.roles[agent as usize].is_some()
    }

    #[inline(always)]
    fn release(&mut self, agent: u32) {
        if let Some(role) = self.roles[agent as usize].take() {
            self.counts[self.squad_of[agent as usize] as usize][role as usize] -= 1;
        }
    }

    fn tick(&mut self, _frame: u32) {}
}
