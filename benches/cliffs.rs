//! Work that must not grow with what did not change. Each scene is timed at two sizes, and should cost the same at both.

mod support;

use std::hint::black_box;
use std::time::Duration;

use combat_tokens::kit::Flanks;
use combat_tokens::{Arbiter, Ask, Pool, PoolRules, Scope, Slots};
use criterion::{Criterion, criterion_group, criterion_main};
use support::{FRAME, agent};

type Large = Arbiter<131_072, 32_768, 2>;

const SIZES: [u32; 2] = [1_000, 100_000];
const LONG: Duration = Duration::from_secs(1_000_000_000);
/// No ticket ends by itself, however many frames are timed.
const TWO: PoolRules = PoolRules::budget(2).lease(LONG);

/// `prepare` gets an arbiter with that many agents, and returns what is to be timed.
fn time<F: FnMut(&mut Large)>(criterion: &mut Criterion, name: &str, prepare: impl Fn(&mut Large, u32) -> F) {
    for agents in SIZES {
        let mut arbiter = Large::boxed();
        (0..agents).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
        let mut work = prepare(&mut arbiter, agents);
        criterion.bench_function(&format!("cliff/{name}/{agents}"), |bencher| bencher.iter(|| work(&mut arbiter)));
    }
}

/// Everyone asks until the tickets are taken and the rest wait.
fn settle(arbiter: &mut Large, agents: u32, ask: impl Fn(u32) -> Ask) {
    for _ in 0..3 {
        (0..agents).for_each(|index| _ = arbiter.request(agent(index), ask(index)));
        arbiter.tick(FRAME);
    }
}

/// A pool for each five agents, by agent.
fn fives(arbiter: &mut Large, agents: u32, mut add_pool: impl FnMut(&mut Large) -> Pool) -> Vec<Pool> {
    (0..agents / 5).flat_map(|_| [add_pool(arbiter); 5]).collect()
}

/// Each agent's pool in a tree that allows stealing, and whose root has room for two.
fn contested(arbiter: &mut Large, agents: u32, wide: bool) -> Vec<Pool> {
    let root = arbiter.add_pool(TWO.steal(700, Duration::ZERO)).unwrap();
    let child = |arbiter: &mut Large| arbiter.add_child(root, TWO).unwrap();
    let pools = if wide { fives(arbiter, agents, child) } else { vec![root; agents as usize] };
    settle(arbiter, agents, |index| Ask::new(pools[index as usize]).priority(1));
    pools
}

fn quiet_ticks(criterion: &mut Criterion) {
    for (name, scope) in [("personal", Scope::Personal), ("shared", Scope::Shared)] {
        time(criterion, &format!("quiet, waiters name a {name} cooldown"), |arbiter, agents| {
            let cooldown = arbiter.add_cooldown(scope, Duration::from_secs(6)).unwrap();
            let pools = fives(arbiter, agents, |arbiter| arbiter.add_pool(TWO).unwrap());
            let ask = |index: u32| Ask::new(pools[index as usize]);
            settle(arbiter, agents, |index| if index % 5 < 2 { ask(index) } else { ask(index).cooldown(cooldown) });
            |arbiter: &mut Large| arbiter.tick(FRAME)
        });
    }
    time(criterion, "quiet, thieves wait", |arbiter, agents| {
        let pools = fives(arbiter, agents, |arbiter| arbiter.add_pool(TWO.steal(700, LONG)).unwrap());
        settle(arbiter, agents, |index| Ask::new(pools[index as usize]));
        settle(arbiter, agents, |index| Ask::new(pools[index as usize]).priority(index as i32 % 5 * 500));
        |arbiter: &mut Large| arbiter.tick(FRAME)
    });
}

fn one_change(criterion: &mut Criterion) {
    for (name, wide) in [("large pool", false), ("wide tree", true)] {
        time(criterion, &format!("rescore in a {name}"), |arbiter, agents| {
            let (pools, mut score) = (contested(arbiter, agents, wide), 0);
            move |arbiter: &mut Large| {
                score = 1 + score % 100;
                let _ = arbiter.request(agent(agents / 2), Ask::new(pools[agents as usize / 2]).priority(score));
                arbiter.tick(FRAME);
            }
        });
        time(criterion, &format!("release in a {name}"), |arbiter, agents| {
            let (pools, mut holder) = (contested(arbiter, agents, wide), agent(0));
            move |arbiter: &mut Large| {
                let pool = pools[holder.index() as usize];
                assert!(arbiter.release(holder, pool).is_done());
                let _ = arbiter.request(holder, Ask::new(pool).priority(1));
                arbiter.tick(FRAME);
                holder = support::granted(arbiter.events()).next().unwrap();
                assert!(arbiter.holds(holder, pools[holder.index() as usize]));
            }
        });
    }
    time(criterion, "a shared cooldown ends", |arbiter, agents| {
        let cooldown = arbiter.add_cooldown(Scope::Shared, FRAME).unwrap();
        let pools = fives(arbiter, agents, |arbiter| arbiter.add_pool(TWO).unwrap());
        let ask = move |index: u32| Ask::new(pools[index as usize]).cooldown(cooldown);
        settle(arbiter, agents, &ask);
        move |arbiter: &mut Large| {
            for granted in support::granted(arbiter.events()) {
                let ticket = arbiter.request(granted, ask(granted.index())).ticket().unwrap();
                arbiter.release(granted, ticket);
                let _ = arbiter.request(granted, ask(granted.index()));
            }
            arbiter.tick(FRAME);
        }
    });
    time(criterion, "the same rules", |arbiter, agents| {
        let pool = contested(arbiter, agents, false)[0];
        let rules = arbiter.rules(pool).unwrap();
        move |arbiter: &mut Large| arbiter.set_rules(pool, rules).unwrap()
    });
}

/// A pool of five among strangers who have all just asked, so that no tick has seen their calls.
fn mid_frame(arbiter: &mut Large, agents: u32) -> Pool {
    let pools = fives(arbiter, agents, |arbiter| arbiter.add_pool(TWO).unwrap());
    settle(arbiter, 5, |_| Ask::new(pools[0]));
    (5..agents).for_each(|index| _ = arbiter.request(agent(index), Ask::new(pools[index as usize])));
    pools[0]
}

fn queries(criterion: &mut Criterion) {
    time(criterion, "holders", |arbiter, agents| {
        let pool = mid_frame(arbiter, agents);
        move |arbiter: &mut Large| assert_eq!(arbiter.holders(pool).count(), 2)
    });
    time(criterion, "would_grant", |arbiter, agents| {
        let pool = mid_frame(arbiter, agents);
        move |arbiter: &mut Large| assert!(arbiter.would_grant(agent(4), Ask::new(pool)).is_err())
    });
    time(criterion, "a flank's holder", |arbiter, agents| {
        mid_frame(arbiter, agents);
        let flanks = Flanks::new(arbiter, Slots::first(2)).unwrap();
        assert!(flanks.claim(arbiter, agent(0), Slots::first(1)).is_held());
        move |arbiter: &mut Large| assert_eq!(flanks.holder(arbiter, Slots::first(1)), Some(agent(0)))
    });
    // It checks every claim, so it should grow as the agents do, and no faster.
    time(criterion, "audit of everyone", |arbiter, agents| {
        mid_frame(arbiter, agents);
        |arbiter: &mut Large| arbiter.audit().unwrap()
    });
}

/// Leaves a hundred agents, spread up to the highest index.
fn thin_out(arbiter: &mut Large, agents: u32) {
    arbiter.sweep(|agent| agent.index() % (agents / 100) == 0);
    arbiter.tick(FRAME);
}

fn sparse_indices(criterion: &mut Criterion) {
    time(criterion, "sparse copy_from", |arbiter, agents| {
        thin_out(arbiter, agents);
        let mut copy = Large::boxed();
        move |arbiter: &mut Large| copy.copy_from(arbiter).unwrap()
    });
    time(criterion, "sparse state_hash", |arbiter, agents| {
        thin_out(arbiter, agents);
        |arbiter: &mut Large| _ = black_box(arbiter.state_hash())
    });
    time(criterion, "sparse sweep", |arbiter, agents| {
        thin_out(arbiter, agents);
        |arbiter: &mut Large| arbiter.sweep(|_| black_box(true))
    });
}

criterion_group!(name = benches; config = support::criterion(); targets = quiet_ticks, one_change, queries, sparse_indices);
criterion_main!(benches);
