//! The fight of `frame.c`, step for step, on the Rust API with sizes known at compile time.

use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Pool, PoolRules};

const AGENTS: usize = 10_000;
const GROUP: usize = 5;
const WHEEL: usize = 128;
const FRAME: Duration = Duration::from_nanos(16_666_667);

/// Everything but the arbiter.
struct Schedule {
    /// For each coming frame, the first agent of a list that `next` links.
    done: [u32; WHEEL],
    ready: [u32; WHEEL],
    next: [u32; AGENTS],
    dice: u64,
    frame: usize,
}

const NOBODY: u32 = u32::MAX;

impl Schedule {
    fn later(&mut self, least: u32, spread: u32) -> usize {
        self.dice ^= self.dice << 13;
        self.dice ^= self.dice >> 7;
        self.dice ^= self.dice << 17;
        (self.frame + (least + (self.dice >> 32) as u32 % spread) as usize) % WHEEL
    }

    fn attack(&mut self, index: u32) {
        let at = self.later(30, 60);
        self.next[index as usize] = std::mem::replace(&mut self.done[at], index);
    }

    fn rest(&mut self, index: u32, least: u32, spread: u32) {
        let at = self.later(least, spread);
        self.next[index as usize] = std::mem::replace(&mut self.ready[at], index);
    }
}

/// What `frame.c` holds a pointer to.
pub struct Fight {
    arbiter: Box<Arbiter<AGENTS, { AGENTS / GROUP }, 1>>,
    pools: Vec<Pool>,
    waiting: Vec<(Agent, Pool)>,
    granted: Vec<usize>,
    schedule: Schedule,
}

/// A fight at its first frame.
#[unsafe(no_mangle)]
pub extern "C" fn rust_fight_new() -> Box<Fight> {
    let mut arbiter = Arbiter::boxed();
    let pools = (0..AGENTS / GROUP).map(|_| arbiter.add_pool(PoolRules::budget(2)).unwrap()).collect();
    let empty = [NOBODY; WHEEL];
    let mut schedule = Schedule { done: empty, ready: empty, next: [NOBODY; AGENTS], dice: 1, frame: 0 };
    for index in 0..AGENTS as u32 {
        arbiter.add_agent(Agent::new(index, 1)).unwrap();
        schedule.rest(index, 0, 120);
    }
    Box::new(Fight { arbiter, pools, waiting: Vec::new(), granted: Vec::new(), schedule })
}

/// Runs one frame.
#[unsafe(no_mangle)]
pub extern "C" fn rust_fight_frame(fight: &mut Fight) {
    let Fight { arbiter, pools, waiting, granted, schedule } = fight;
    let (arbiter, now) = (&mut **arbiter, schedule.frame % WHEEL);
    let mut index = std::mem::replace(&mut schedule.done[now], NOBODY);
    while index != NOBODY {
        arbiter.release(Agent::new(index, 1), pools[index as usize / GROUP]);
        let next = schedule.next[index as usize];
        schedule.rest(index, 10, 30);
        index = next;
    }
    index = std::mem::replace(&mut schedule.ready[now], NOBODY);
    while index != NOBODY {
        waiting.push((Agent::new(index, 1), pools[index as usize / GROUP]));
        index = schedule.next[index as usize];
    }
    for (at, &(agent, pool)) in waiting.iter().enumerate() {
        if arbiter.request(agent, Ask::new(pool)).is_held() {
            granted.push(at);
        }
    }
    while let Some(at) = granted.pop() {
        schedule.attack(waiting.swap_remove(at).0.index());
    }
    arbiter.tick(FRAME);
    schedule.frame += 1;
}

/// Ends the fight, and returns the hash of its state.
#[unsafe(no_mangle)]
pub extern "C" fn rust_fight_end(mut fight: Box<Fight>) -> u64 {
    fight.arbiter.state_hash()
}
