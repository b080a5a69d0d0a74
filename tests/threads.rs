//! Mixed calls on more threads than cores, against a count of holders that the test keeps for itself.
//!
//! `checks/threads` runs the full size, and `checks/tsan` runs the small one under ThreadSanitizer.

#![cfg(not(loom))]

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Cooldown, Grant, Lane, Pool, PoolRules, Scope, Slots, Ticket, View};
use fastrand::Rng;

/// Each of these has one thread to itself, so it knows when its ticket begins and ends, and is counted.
const LONERS: u32 = 32;
/// Any thread makes any call for any of these, so their tickets are counted only between frames.
const CROWD: u32 = 4;
const FRAME: Duration = Duration::from_millis(16);
const TREES: [Grant; 3] = [Grant::SpotOrRefuse, Grant::SpotOrQueue, Grant::AtTick];

type Fight = Arbiter<{ (LONERS + CROWD) as usize }, 20, 2>;

/// A pool, and what the test has seen taken from it. The counts are relaxed, so that they order nothing themselves.
struct Tally {
    pool: Pool,
    parent: Option<usize>,
    rules: PoolRules,
    units: AtomicU32,
    slots: AtomicU32,
    grants: AtomicU32,
}

/// A plain counter that only the holder of a pool's one unit touches: a data race if a ticket fails to order memory.
struct Guarded(Pool, UnsafeCell<u32>);

// SAFETY: the pool has one holder at a time, which is what the test and ThreadSanitizer check.
unsafe impl Sync for Guarded {}

struct Stage {
    tallies: Vec<Tally>,
    cooldowns: [Cooldown; 2],
    guarded: Guarded,
    guarded_turns: AtomicU32,
}

impl Stage {
    fn new(arbiter: &mut Fight) -> Self {
        let mut tallies = Vec::new();
        for grant in TREES {
            let root = tallies.len();
            let paced = PoolRules::budget(4).gap_after_grant(FRAME).gap_after_revoke(FRAME).refill(FRAME);
            let below = [PoolRules::budget(4), PoolRules::slots(Slots::first(3)), paced];
            for (parent, rules) in [(None, PoolRules::budget(6))].into_iter().chain(below.map(|it| (Some(root), it))) {
                // No lease runs out and no delay starts, so only a call ends a ticket and the pools stay busy.
                let rules = rules.grant(grant).lease(Duration::MAX).reissue(Duration::ZERO);
                let pool = match parent.map(|at: usize| &tallies[at]) {
                    Some(&Tally { pool, .. }) => arbiter.add_child(pool, rules).unwrap(),
                    None => arbiter.add_pool(rules).unwrap(),
                };
                tallies.push(Tally { pool, parent, rules, units: 0.into(), slots: 0.into(), grants: 0.into() });
            }
        }
        let door = PoolRules::budget(1).lane(Lane::POSITION).grant(Grant::SpotOrRefuse).reissue(Duration::ZERO);
        let guarded = Guarded(arbiter.add_pool(door).unwrap(), 0.into());
        let cooldowns = [Scope::Personal, Scope::Shared].map(|scope| arbiter.add_cooldown(scope, FRAME).unwrap());
        (0..LONERS + CROWD).for_each(|index| arbiter.add_agent(Agent::new(index, 0)).unwrap());
        Self { tallies, cooldowns, guarded, guarded_turns: 0.into() }
    }

    fn path(&self, pool: Pool) -> impl Iterator<Item = &Tally> {
        std::iter::successors(self.tallies.get(usize::from(pool.index())), |tally| Some(&self.tallies[tally.parent?]))
    }

    /// Counts a ticket after its grant.
    fn count(&self, ticket: Ticket) {
        for tally in self.path(ticket.pool) {
            let units = tally.units.fetch_add(ticket.cost.into(), Relaxed) + u32::from(ticket.cost);
            assert!(units <= tally.rules.capacity.into(), "{:?} has {units} units out", tally.pool);
            let slot = slot_in(tally, ticket);
            assert_eq!(tally.slots.fetch_or(slot, Relaxed) & slot, 0, "a slot of {:?} has two holders", tally.pool);
        }
    }

    /// Stops counting a ticket before the call that may end it.
    fn discount(&self, ticket: Ticket) {
        for tally in self.path(ticket.pool) {
            tally.units.fetch_sub(ticket.cost.into(), Relaxed);
            tally.slots.fetch_and(!slot_in(tally, ticket), Relaxed);
        }
    }

    fn any_ask(&self, random: &mut Rng) -> Ask {
        // Half of all asks go to the first tree, which has no line and so turns over many times in a frame.
        let among = if random.bool() { self.tallies.len() / TREES.len() } else { self.tallies.len() };
        let ask = Ask::new(self.tallies[random.usize(..among)].pool).cost(random.u16(1..=3));
        match random.u8(..8) {
            0 => ask.cooldown(self.cooldowns[random.usize(..2)]).fallback(),
            1 => ask.priority(random.i32(..)).near(random.u16(..)),
            _ => ask,
        }
    }

    /// One call of any kind. Returns the ticket that the agent is then known to have.
    fn call(&self, arbiter: View<'_>, agent: Agent, random: &mut Rng) -> Option<Ticket> {
        let lane = Lane::ATTACK;
        match random.u16(..4_000) {
            0 => _ = arbiter.revoke(agent),
            1..10 => _ = arbiter.release_with_gap(agent, lane, Duration::ZERO),
            10..200 => _ = arbiter.lock(agent, lane),
            200..400 => _ = arbiter.unlock(agent, lane),
            400..600 => _ = arbiter.refresh(agent, lane),
            600..700 => _ = arbiter.holds(agent, lane),
            700..1_800 => _ = arbiter.release(agent, lane),
            1_800..2_600 => _ = arbiter.switch(agent, self.any_ask(random)),
            _ => _ = arbiter.request(agent, self.any_ask(random)),
        }
        arbiter.status(agent, lane).ticket()
    }

    fn pass_the_door(&self, arbiter: View<'_>, agent: Agent) {
        let Guarded(door, turns) = &self.guarded;
        if let Some(ticket) = arbiter.request(agent, Ask::new(*door)).ticket() {
            // SAFETY: see `Guarded`.
            unsafe { *turns.get() += 1 };
            self.guarded_turns.fetch_add(1, Relaxed);
            arbiter.release(agent, ticket);
        }
    }

    /// One thread's share of a frame.
    fn work(&self, arbiter: View<'_>, own: &[Agent], calls: u32, mut random: Rng) {
        let mut held: Vec<_> = own.iter().map(|&agent| arbiter.status(agent, Lane::ATTACK).ticket()).collect();
        held.iter().flatten().for_each(|&ticket| self.count(ticket));
        for _ in 0..calls {
            let at = random.usize(..own.len());
            match random.u8(..8) {
                0 => self.pass_the_door(arbiter, own[at]),
                1..4 => _ = self.call(arbiter, Agent::new(LONERS + random.u32(..CROWD), 0), &mut random),
                _ => {
                    let old = held[at].inspect(|&ticket| self.discount(ticket));
                    held[at] = self.call(arbiter, own[at], &mut random).inspect(|&ticket| self.count(ticket));
                    if let Some(new) = held[at].filter(|&new| Some(new) != old) {
                        self.tallies[usize::from(new.pool.index())].grants.fetch_add(1, Relaxed);
                    }
                }
            }
        }
        held.iter().flatten().for_each(|&ticket| self.discount(ticket));
    }

    /// Just after a tick, every ticket and offer is counted, and the counts must be the pools' own.
    fn reconcile(&self, arbiter: &Fight) {
        assert_eq!(arbiter.audit(), Ok(()));
        let roots = self.tallies.iter().filter(|tally| tally.parent.is_none());
        let offers = roots.flat_map(|root| arbiter.holders(root.pool)).filter(|holder| holder.offered);
        let offers: Vec<_> = offers.map(|holder| holder.ticket).collect();
        let held = arbiter.agents().filter_map(|agent| arbiter.status(agent, Lane::ATTACK).ticket());
        let tickets = || held.clone().chain(offers.iter().copied());
        tickets().for_each(|ticket| self.count(ticket));
        for Tally { pool, units, .. } in &self.tallies {
            assert_eq!(u32::from(arbiter.pool_stats(*pool).unwrap().in_use), units.load(Relaxed), "{pool:?}");
        }
        tickets().for_each(|ticket| self.discount(ticket));
    }
}

fn slot_in(tally: &Tally, ticket: Ticket) -> u32 {
    ticket.slot.map_or(0, |slot| Slots::only(slot).bits() & tally.rules.slots.bits())
}

/// Runs on one more thread than there are cores, from 8 to one for each loner.
fn fight(frames: u32, calls_in_a_frame: u32) {
    let threads = (thread::available_parallelism().unwrap().get() + 1).clamp(8, LONERS as usize);
    let (mut arbiter, mut random) = (Fight::boxed(), Rng::with_seed(7));
    let mut stage = Stage::new(&mut arbiter);
    for _ in 0..frames {
        thread::scope(|scope| {
            for first in 0..threads as u32 {
                let own: Vec<_> = (first..LONERS).step_by(threads).map(|index| Agent::new(index, 0)).collect();
                let (stage, arbiter, random) = (&stage, arbiter.view(), random.fork());
                scope.spawn(move || stage.work(arbiter, &own, calls_in_a_frame.div_ceil(threads as u32), random));
            }
        });
        assert_eq!(arbiter.audit(), Ok(()));
        arbiter.tick(FRAME);
        stage.reconcile(&arbiter);
    }

    arbiter.agents().for_each(|agent| _ = arbiter.release_all(agent));
    arbiter.tick(Duration::from_secs(1));
    for Tally { pool, rules, .. } in &stage.tallies {
        let stats = arbiter.pool_stats(*pool).unwrap();
        assert_eq!((stats.in_use, stats.refilling), (0, 0), "{pool:?} leaked");
        assert!((1..=rules.capacity).contains(&stats.peak), "{pool:?} peaked at {}", stats.peak);
    }
    let grants: u32 = stage.tallies.iter().map(|tally| tally.grants.load(Relaxed)).sum();
    assert!(grants > frames * calls_in_a_frame / 1_000, "only {grants} grants were counted");
    assert_eq!(*stage.guarded.1.get_mut(), stage.guarded_turns.into_inner());
}

#[test]
fn no_pool_overflows_or_leaks_in_a_short_fight() {
    fight(50, 8_000);
}

#[test]
#[ignore = "slow in a debug build: checks/threads runs it"]
fn no_pool_overflows_or_leaks_in_ten_million_calls() {
    fight(100, 100_000);
}
