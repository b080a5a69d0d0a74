//! The usual ways to do this by hand. Each allows two attackers in a pool, and none is thread-safe.

use std::collections::VecDeque;

use crate::support::Pacer;

const ATTACKERS: usize = 2;
const NOBODY: u32 = u32::MAX;

pub fn pool_of_each(agents: u32, group: u32) -> Vec<u32> {
    (0..agents).map(|agent| agent / group).collect()
}

/// Two bits for each pool. It has no expiry, line or fairness, so it is the floor for polling.
pub struct Bitmask {
    pool_of: Vec<u32>,
    taken: Vec<u8>,
    bit_of: Vec<u8>,
}

impl Bitmask {
    pub fn new(agents: u32, group: u32) -> Self {
        Self {
            pool_of: pool_of_each(agents, group),
            taken: vec![0; agents.div_ceil(group) as usize],
            bit_of: vec![0; agents as usize],
        }
    }
}

impl Pacer for Bitmask {
    fn ask(&mut self, agent: u32) -> bool {
        let taken = &mut self.taken[self.pool_of[agent as usize] as usize];
        let slot = taken.trailing_ones() as usize;
        if slot < ATTACKERS {
            *taken |= 1 << slot;
            self.bit_of[agent as usize] = 1 << slot;
        }
        slot < ATTACKERS
    }

    fn release(&mut self, agent: u32) {
        self.taken[self.pool_of[agent as usize] as usize] ^= self.bit_of[agent as usize];
    }

    fn tick(&mut self, _granted: &mut Vec<u32>) {}
}

/// A table of leases for each pool, scanned by every call and every tick. It has expiry, but no line or fairness.
///
/// The table is no longer than the capacity, which is the best case for a scan.
pub struct Director {
    pool_of: Vec<u32>,
    /// The holder, and the frames that it has left.
    leases: Vec<[(u32, u32); ATTACKERS]>,
}

impl Director {
    pub fn new(agents: u32, group: u32) -> Self {
        Self {
            pool_of: pool_of_each(agents, group),
            leases: vec![[(NOBODY, 0); ATTACKERS]; agents.div_ceil(group) as usize],
        }
    }

    fn lease_of(&mut self, agent: u32, holder: u32) -> Option<&mut (u32, u32)> {
        self.leases[self.pool_of[agent as usize] as usize].iter_mut().find(|lease| lease.0 == holder)
    }
}

impl Pacer for Director {
    fn ask(&mut self, agent: u32) -> bool {
        self.lease_of(agent, agent).is_some()
            || self.lease_of(agent, NOBODY).map(|lease| *lease = (agent, 600)).is_some()
    }

    fn release(&mut self, agent: u32) {
        if let Some(lease) = self.lease_of(agent, agent) {
            lease.0 = NOBODY;
        }
    }

    fn tick(&mut self, _granted: &mut Vec<u32>) {
        for (holder, frames_left) in self.leases.as_flattened_mut() {
            *frames_left = frames_left.saturating_sub(1);
            *holder = if *frames_left == 0 { NOBODY } else { *holder };
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Idle,
    Queued,
    Holding,
}

/// A first-come queue for each pool, with a state for each agent so that no call searches. It has no expiry.
pub struct Queue {
    pool_of: Vec<u32>,
    standing: Vec<Standing>,
    /// The attackers, and the line.
    pools: Vec<(usize, VecDeque<u32>)>,
}

impl Queue {
    pub fn new(agents: u32, group: u32) -> Self {
        let pools = vec![(0, VecDeque::new()); agents.div_ceil(group) as usize];
        Self { pool_of: pool_of_each(agents, group), standing: vec![Standing::Idle; agents as usize], pools }
    }
}

impl Pacer for Queue {
    fn ask(&mut self, agent: u32) -> bool {
        let standing = &mut self.standing[agent as usize];
        if *standing == Standing::Idle {
            *standing = Standing::Queued;
            self.pools[self.pool_of[agent as usize] as usize].1.push_back(agent);
        }
        *standing == Standing::Holding
    }

    fn release(&mut self, agent: u32) {
        self.standing[agent as usize] = Standing::Idle;
        self.pools[self.pool_of[agent as usize] as usize].0 -= 1;
    }

    fn tick(&mut self, _granted: &mut Vec<u32>) {
        for (attackers, line) in &mut self.pools {
            while *attackers < ATTACKERS
                && let Some(agent) = line.pop_front()
            {
                *attackers += 1;
                self.standing[agent as usize] = Standing::Holding;
            }
        }
    }
}
