//! The worst frames: everyone does the same thing at once. Each is the calls and the tick that follows.

mod support;

use std::time::{Duration, Instant};

use combat_tokens::{Arbiter, Ask, Pool, PoolRules};
use criterion::{Criterion, criterion_group, criterion_main};
use support::{FRAME, agent};

type Large = Arbiter<131_072, 32_768, 1>;

/// Everyone asks, for the pool and with the priority that `pool` and `random` give.
fn all_ask(arbiter: &mut Large, agents: u32, pool: impl Fn(u32) -> Pool, random: &mut fastrand::Rng) {
    for index in 0..agents {
        let _ = arbiter.switch(agent(index), Ask::new(pool(index)).priority(random.i32(0..10_000)));
    }
    arbiter.tick(FRAME);
}

/// Times `frame`, each time on a fresh copy of what `prepare` has made. That returns the pools that `frame` gets.
fn time(
    criterion: &mut Criterion,
    name: &str,
    prepare: impl Fn(&mut Large, u32, &mut fastrand::Rng) -> Vec<Pool>,
    frame: impl Fn(&mut Large, u32, &[Pool], &mut fastrand::Rng),
) {
    for agents in [1_000, 10_000, 100_000] {
        let (mut start, mut arbiter, mut random) = (Large::boxed(), Large::boxed(), fastrand::Rng::with_seed(1));
        (0..agents).for_each(|index| start.add_agent(agent(index)).unwrap());
        let pools = prepare(&mut start, agents, &mut random);
        let mut once = || {
            arbiter.copy_from(&mut start).unwrap();
            let started = Instant::now();
            frame(&mut arbiter, agents, &pools, &mut random);
            started.elapsed()
        };
        let name = format!("worst/{name}/{agents}");
        criterion.bench_function(&name, |bencher| bencher.iter_custom(|rounds| (0..rounds).map(|_| once()).sum()));
    }
}

fn two_pools(arbiter: &mut Large, capacity: u32) -> Vec<Pool> {
    (0..2).map(|_| arbiter.add_pool(PoolRules::budget(capacity as u16)).unwrap()).collect()
}

fn one_line(arbiter: &mut Large, agents: u32, random: &mut fastrand::Rng) -> Vec<Pool> {
    let pools = two_pools(arbiter, 2);
    all_ask(arbiter, agents, |_| pools[0], random);
    pools
}

fn all_holding(arbiter: &mut Large, agents: u32, random: &mut fastrand::Rng) -> Vec<Pool> {
    let pools = two_pools(arbiter, agents / 2);
    (0..2).for_each(|_| all_ask(arbiter, agents, |index| pools[index as usize % 2], random));
    pools
}

/// A parent with room for one in five, then a child for each five.
fn family(arbiter: &mut Large, agents: u32, _: &mut fastrand::Rng) -> Vec<Pool> {
    let parent = arbiter.add_pool(PoolRules::budget((agents / 5) as u16)).unwrap();
    let children = (0..agents / 5).map(|_| arbiter.add_child(parent, PoolRules::budget(2)).unwrap());
    [parent].into_iter().chain(children).collect()
}

fn children_ask(arbiter: &mut Large, agents: u32, pools: &[Pool], random: &mut fastrand::Rng) {
    all_ask(arbiter, agents, |index| pools[1 + index as usize / 5], random);
}

fn worst(criterion: &mut Criterion) {
    let ask_of = |at: usize| {
        move |arbiter: &mut Large, agents, pools: &[Pool], random: &mut fastrand::Rng| {
            all_ask(arbiter, agents, |_| pools[at], random);
        }
    };
    time(criterion, "join", |arbiter, _, _| two_pools(arbiter, 2), ask_of(0));
    time(criterion, "rescore", one_line, ask_of(0));
    time(criterion, "switch", one_line, ask_of(1));
    time(criterion, "expire", all_holding, |arbiter, agents, _, _| {
        arbiter.tick(Duration::from_secs(11));
        assert_eq!(arbiter.events().len(), agents as usize);
    });
    time(criterion, "remove", one_line, |arbiter, agents, _, _| {
        (0..agents).for_each(|index| arbiter.remove_agent(agent(index)).unwrap());
        arbiter.tick(FRAME);
    });
    time(criterion, "children", family, children_ask);
    let busy_family = |arbiter: &mut Large, agents, random: &mut fastrand::Rng| {
        let pools = family(arbiter, agents, random);
        children_ask(arbiter, agents, &pools, random);
        pools
    };
    time(criterion, "remove children", busy_family, |arbiter, _, pools, _| {
        pools[1..].iter().for_each(|&child| arbiter.remove_pool(child).unwrap());
        arbiter.tick(FRAME);
    });
}

criterion_group!(name = benches; config = support::criterion(); targets = worst);
criterion_main!(benches);
