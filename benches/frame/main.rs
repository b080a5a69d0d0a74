//! The cost of a whole frame, beside three baselines. `10000x5` is 10,000 agents in pools of five.

mod baselines;
#[path = "../support/mod.rs"]
mod support;

use baselines::{Bitmask, Director, Queue};
use combat_tokens::{Arbiter, Ask, PoolRules};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use support::{FRAME, Fight, Pacer, agent, populate, squads};

fn time<P: Pacer>(group: &mut BenchmarkGroup<'_, WallTime>, name: &str, build: impl Fn() -> Fight<P>) {
    let mut fight = None;
    group.bench_function(name, |bencher| {
        let fight = fight.get_or_insert_with(&build);
        bencher.iter(|| fight.step());
    });
}

fn scene<const AGENTS: usize, const POOLS: usize>(criterion: &mut Criterion, agents: u32, size: u32) {
    let group = &mut criterion.benchmark_group(format!("frame/{agents}x{size}"));
    time(group, "polled", || squads::<AGENTS, POOLS, true>(agents, size));
    time(group, "events", || squads::<AGENTS, POOLS, false>(agents, size));
    time(group, "bitmask", || Fight::new(Bitmask::new(agents, size), agents));
    time(group, "director", || Fight::new(Director::new(agents, size), agents));
    time(group, "queue", || Fight::new(Queue::new(agents, size), agents));
}

/// A tick in which nothing changes, with two agents in five holding and the rest in line.
fn idle<const AGENTS: usize, const POOLS: usize>(criterion: &mut Criterion, agents: u32) {
    let mut arbiter = Arbiter::<AGENTS, POOLS>::boxed();
    let rules = PoolRules::budget(2).lease(FRAME * u32::MAX);
    let pools = populate(&mut arbiter, agents, 5, |arbiter| arbiter.add_pool(rules).unwrap());
    for _ in 0..2 {
        for (index, &pool) in (0..).zip(&pools) {
            let _ = arbiter.request(agent(index), Ask::new(pool));
        }
        arbiter.tick(FRAME);
    }
    criterion.bench_function(&format!("idle tick/{agents}"), |bencher| bencher.iter(|| arbiter.tick(FRAME / 1_000)));
}

fn frames(criterion: &mut Criterion) {
    scene::<1_024, 512>(criterion, 1_000, 5);
    for size in [5, 100, 10_000] {
        scene::<16_384, 4_096>(criterion, 10_000, size);
    }
    scene::<131_072, 32_768>(criterion, 100_000, 5);
    idle::<1_024, 512>(criterion, 1_000);
    idle::<131_072, 32_768>(criterion, 100_000);
}

criterion_group!(name = benches; config = support::criterion(); targets = frames);
criterion_main!(benches);
