//! An arbiter with a cast of agents, short ways to look at it, and an audit after every tick.

use std::ops::{Deref, DerefMut};
pub use std::time::Duration;

pub use combat_tokens::*;

pub const AGENTS: usize = 320;
pub const POOLS: usize = 16;

pub const A: Agent = agent(0);
pub const B: Agent = agent(1);
pub const C: Agent = agent(2);
pub const D: Agent = agent(3);
pub const E: Agent = agent(4);
/// How many agents a new fight has.
pub const CAST: u32 = 8;

pub const WAYS: [Grant; 3] = [Grant::AtTick, Grant::SpotOrQueue, Grant::SpotOrRefuse];
pub const WAYS_WITH_A_LINE: [Grant; 2] = [Grant::AtTick, Grant::SpotOrQueue];
pub const WAYS_ON_THE_SPOT: [Grant; 2] = [Grant::SpotOrQueue, Grant::SpotOrRefuse];

pub const WAITING: Status = Status::Waiting { lost: None };
/// The smallest step of the clock.
pub const INSTANT: Duration = Duration::from_nanos(1);
pub const NO_TIME: Duration = Duration::ZERO;
pub const FOREVER: Duration = Duration::MAX;

pub const fn agent(index: u32) -> Agent {
    Agent::new(index, 0)
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub const fn budget(capacity: u16) -> PoolRules {
    PoolRules::budget(capacity)
}

pub fn slots(count: u8) -> PoolRules {
    PoolRules::slots(Slots::first(count))
}

pub const fn ask(pool: Pool) -> Ask {
    Ask::new(pool)
}

/// Something that a game does to a fight and one of its pools.
pub type Deed = fn(&mut Fight, Pool);

pub struct Fight(Box<Arbiter<AGENTS, POOLS>>);

impl Deref for Fight {
    type Target = Arbiter<AGENTS, POOLS>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Fight {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// A fight with one pool.
pub fn fight(rules: PoolRules) -> (Fight, Pool) {
    let mut fight = Fight(Arbiter::boxed());
    fight.crowd(CAST);
    let pool = fight.pool(rules);
    (fight, pool)
}

/// A fresh fight for each way to grant. A failing test's output ends with the way that failed.
pub fn fights(ways: impl IntoIterator<Item = Grant>, rules: PoolRules) -> impl Iterator<Item = (Fight, Pool)> {
    ways.into_iter().inspect(|way| println!("granting {way:?}")).map(move |way| fight(rules.grant(way)))
}

impl Fight {
    /// Has agents `0..count` in the fight, and returns them.
    pub fn crowd(&mut self, count: u32) -> Vec<Agent> {
        let crowd: Vec<_> = (0..count).map(agent).collect();
        for &agent in &crowd {
            if !self.has_agent(agent) {
                self.add_agent(agent).unwrap();
            }
        }
        crowd
    }

    #[track_caller]
    pub fn pool(&mut self, rules: PoolRules) -> Pool {
        self.add_pool(rules).unwrap()
    }

    /// Another root that grants in the same way as `like`.
    #[track_caller]
    pub fn beside(&mut self, like: Pool, rules: PoolRules) -> Pool {
        self.pool(rules.grant(self.way(like)))
    }

    #[track_caller]
    pub fn child(&mut self, parent: Pool, rules: PoolRules) -> Pool {
        self.add_child(parent, rules).unwrap()
    }

    pub fn way(&self, pool: Pool) -> Grant {
        self.rules(pool).unwrap().grant
    }

    #[track_caller]
    pub fn step(&mut self, dt: Duration) {
        self.tick(dt);
        assert_eq!(self.audit(), Ok(()));
    }

    /// A tick in which no time passes.
    #[track_caller]
    pub fn settle(&mut self) {
        self.step(NO_TIME);
    }

    #[track_caller]
    pub fn step_to(&mut self, time: Duration) {
        self.step(time - self.now());
    }

    /// Asks, and lets a tick answer if the agent is put in line. No time passes.
    #[track_caller]
    pub fn try_take(&mut self, agent: Agent, ask: Ask) -> Option<Ticket> {
        if self.request(agent, ask).is_waiting() {
            self.settle();
        }
        self.request(agent, ask).ticket()
    }

    #[track_caller]
    pub fn take(&mut self, agent: Agent, ask: Ask) -> Ticket {
        let ticket = self.try_take(agent, ask);
        ticket.unwrap_or_else(|| panic!("{agent:?} got no ticket: {:?}", self.would_grant(agent, ask)))
    }

    /// A whole attack, in no time.
    #[track_caller]
    pub fn attack(&mut self, agent: Agent, ask: Ask) -> Ticket {
        let ticket = self.take(agent, ask);
        assert_eq!(self.release(agent, ticket), Outcome::Done);
        ticket
    }

    #[track_caller]
    pub fn join(&self, agents: &[Agent], ask: Ask) {
        for &agent in agents {
            assert_eq!(self.request(agent, ask), WAITING, "{agent:?}");
        }
    }

    /// Has the agents join one after another, a millisecond apart.
    #[track_caller]
    pub fn join_in_turn(&mut self, agents: &[Agent], ask: Ask) {
        for &agent in agents {
            self.join(&[agent], ask);
            self.step(ms(1));
        }
    }

    /// Asserts that the agent gets its ticket at `time`, and not an instant sooner.
    #[track_caller]
    pub fn take_at(&mut self, time: Duration, agent: Agent, ask: Ask) -> Ticket {
        self.step_to(time - INSTANT);
        assert_eq!(self.try_take(agent, ask), None, "granted before {time:?}");
        self.step(INSTANT);
        self.take(agent, ask)
    }

    /// Asserts that the agent's claim ends at `time`, and not an instant sooner, and is reported once.
    #[track_caller]
    pub fn ends_at(&mut self, time: Duration, agent: Agent, reason: End) {
        self.step_to(time - INSTANT);
        assert_eq!(self.ended(), [], "ended before {time:?}");
        self.step(INSTANT);
        assert_eq!(self.ended(), [(agent, reason)]);
    }

    /// Runs calls that must leave the state as it was, both now and after the next tick.
    #[track_caller]
    pub fn unchanged_by(&mut self, calls: impl FnOnce(&mut Self)) {
        let mut untouched = self.reloaded();
        calls(self);
        assert_eq!(self.state_hash(), untouched.state_hash(), "the state changed");
        self.settle();
        untouched.settle();
        assert_eq!(self.state_hash(), untouched.state_hash(), "the next tick differs");
    }

    /// Asserts that a pool with no line refuses the ask, and gives up nothing. It only remembers whose turn is due.
    #[track_caller]
    pub fn turns_away(&mut self, agent: Agent, ask: Ask, why: Refusal) {
        let supplies =
            |fight: &Self| fight.pools().map(|pool| (fight.stats(pool), fight.availability(pool))).collect::<Vec<_>>();
        let before = supplies(self);
        assert_eq!((self.request(agent, ask), supplies(self)), (Status::Refused(why), before));
        self.unchanged_by(|fight| assert_eq!(fight.request(agent, ask), Status::Refused(why)));
    }

    /// The fight after a save, and a load into a new arbiter.
    #[track_caller]
    pub fn reloaded(&mut self) -> Self {
        let mut bytes = vec![0; self.snapshot_size()];
        self.save(&mut bytes).unwrap();
        let mut loaded = Self(Arbiter::boxed());
        loaded.restore(&bytes).unwrap();
        loaded
    }

    /// Whom the last tick granted, in order.
    pub fn granted(&self) -> Vec<Agent> {
        self.events()
            .filter_map(|event| if let Event::Granted { agent, .. } = event { Some(agent) } else { None })
            .collect()
    }

    /// The ends that the last tick reported, in order.
    pub fn ended(&self) -> Vec<(Agent, End)> {
        let end = |event| if let Event::Ended { agent, reason, .. } = event { Some((agent, reason)) } else { None };
        self.events().filter_map(end).collect()
    }

    pub fn holding(&self, pool: Pool) -> Vec<Agent> {
        self.holders(pool).map(|holder| holder.ticket.agent).collect()
    }

    pub fn line(&self, pool: Pool) -> Vec<Agent> {
        self.waiters(pool).map(|waiter| waiter.agent).collect()
    }

    pub fn stats(&self, pool: Pool) -> PoolStats {
        self.pool_stats(pool).unwrap()
    }

    pub fn used(&self, pool: Pool) -> u16 {
        self.stats(pool).in_use
    }

    /// Has each holder leave, over and over, until nobody is granted. Returns who was granted, in order.
    #[track_caller]
    pub fn drain(&mut self, pool: Pool) -> Vec<Agent> {
        let mut served = Vec::new();
        loop {
            for holder in self.holding(pool) {
                self.release(holder, pool.lane());
            }
            self.settle();
            if self.granted().is_empty() {
                return served;
            }
            served.extend(self.granted());
        }
    }
}
