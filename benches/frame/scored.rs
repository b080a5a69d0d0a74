//! Everyone gives a new score in each frame. Two in each pool may attack, the best first, and a far better waiter steals.

use std::hint::select_unpredictable;
use std::mem::replace;

use combat_tokens::{Arbiter, Ask, Pool, PoolRules};

use crate::baselines::pool_of_each;
use crate::support::{FRAME, agent, populate};
use crate::watched::Referee;

const ATTACKERS: u8 = 2;
/// A thief's score must lead by more than this.
const MARGIN: i32 = 1_500;
/// An attack cannot be stolen until it is this old.
const SAFE_FRAMES: u32 = 30;

/// Swings between 0 and 2,048 and back in 512 frames, as a distance to a moving player would. Each agent has its own phase.
#[inline(always)]
fn score(agent: u32, frame: u32) -> i32 {
    let phase = agent.wrapping_mul(0x9E37_79B1) >> 20;
    (phase.wrapping_add(frame.wrapping_mul(8)) % 4_096).abs_diff(2_048) as i32
}

pub struct Scored<const AGENTS: usize, const POOLS: usize> {
    arbiter: Box<Arbiter<AGENTS, POOLS>>,
    pools: Vec<Pool>,
}

impl<const AGENTS: usize, const POOLS: usize> Scored<AGENTS, POOLS> {
    pub fn new(agents: u32, size: u32) -> Self {
        let mut arbiter = Arbiter::boxed();
        let rules = PoolRules::budget(ATTACKERS.into()).steal(MARGIN as u32, FRAME * SAFE_FRAMES);
        let pools = populate(&mut arbiter, agents, size, |arbiter| arbiter.add_pool(rules).unwrap());
        Self { arbiter, pools }
    }
}

impl<const AGENTS: usize, const POOLS: usize> Referee for Scored<AGENTS, POOLS> {
    #[inline(always)]
    fn may_start(&mut self, index: u32, frame: u32) -> bool {
        self.arbiter.request(agent(index), Ask::new(self.pools[index as usize]).priority(score(index, frame))).is_held()
    }

    #[inline(always)]
    fn may_go_on(&mut self, index: u32, frame: u32) -> bool {
        let held = self.may_start(index, frame);
        if !held {
            // The ask has put it back in line, and it must recover first.
            self.release(index);
        }
        held
    }

    #[inline(always)]
    fn release(&mut self, index: u32) {
        self.arbiter.release(agent(index), self.pools[index as usize]);
    }

    fn tick(&mut self, _frame: u32) {
        self.arbiter.tick(FRAME);
    }
}

#[derive(Clone, Copy)]
struct Entrant {
    score: i32,
    agent: u32,
}

/// What one frame's asks have shown of a pool.
#[derive(Clone, Copy)]
struct Contest {
    best_waiter: Entrant,
    /// Of the attackers that may be robbed.
    weakest_attacker: Entrant,
}

impl Contest {
    const EMPTY: Self =
        Self { best_waiter: Entrant { score: -1, agent: 0 }, weakest_attacker: Entrant { score: i32::MAX, agent: 0 } };
}

/// The asks find each pool's best waiter and weakest attacker, and the tick grants or steals once in each pool.
///
/// Waiting earns nothing, so a low score starves. It has no expiry, and is not thread-safe.
pub struct ByHand {
    pool_of: Vec<u32>,
    attackers: Vec<u8>,
    contests: Vec<Contest>,
    /// For each agent, the frame in which its attack starts, or `IDLE`.
    starts_at: Vec<u32>,
}

const IDLE: u32 = u32::MAX;

impl ByHand {
    pub fn new(agents: u32, size: u32) -> Self {
        let pools = agents.div_ceil(size) as usize;
        Self {
            pool_of: pool_of_each(agents, size),
            attackers: vec![0; pools],
            contests: vec![Contest::EMPTY; pools],
            starts_at: vec![IDLE; agents as usize],
        }
    }

    #[inline(always)]
    fn contest(&mut self, agent: u32) -> &mut Contest {
        &mut self.contests[self.pool_of[agent as usize] as usize]
    }
}

impl Referee for ByHand {
    #[inline(always)]
    fn may_start(&mut self, agent: u32, frame: u32) -> bool {
        let granted = self.starts_at[agent as usize] != IDLE;
        if !granted {
            let (entrant, best) = (Entrant { score: score(agent, frame), agent }, &mut self.contest(agent).best_waiter);
            *best = select_unpredictable(entrant.score > best.score, entrant, *best);
        }
        granted
    }

    #[inline(always)]
    fn may_go_on(&mut self, agent: u32, frame: u32) -> bool {
        let started_at = self.starts_at[agent as usize];
        if started_at != IDLE {
            let score = select_unpredictable(frame - started_at >= SAFE_FRAMES, score(agent, frame), i32::MAX);
            let weakest = &mut self.contest(agent).weakest_attacker;
            *weakest = select_unpredictable(score < weakest.score, Entrant { score, agent }, *weakest);
        }
        started_at != IDLE
    }

    #[inline(always)]
    fn release(&mut self, agent: u32) {
        // It may have been robbed since it last asked.
        if replace(&mut self.starts_at[agent as usize], IDLE) != IDLE {
            self.attackers[self.pool_of[agent as usize] as usize] -= 1;
        }
    }

    fn tick(&mut self, frame: u32) {
        for (contest, attackers) in self.contests.iter_mut().zip(&mut self.attackers) {
            let Contest { best_waiter, weakest_attacker } = replace(contest, Contest::EMPTY);
            if best_waiter.score < 0 {
                continue;
            } else if *attackers < ATTACKERS {
                *attackers += 1;
            } else if best_waiter.score - MARGIN > weakest_attacker.score {
                self.starts_at[weakest_attacker.agent as usize] = IDLE;
            } else {
                continue;
            }
            self.starts_at[best_waiter.agent as usize] = frame + 1;
        }
    }
}
