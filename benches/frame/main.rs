//! The cost of a whole frame of three games, beside baselines. `10000x5` is 10,000 agents in pools of five.

mod baselines;
mod scored;
mod squad;
#[path = "../support/mod.rs"]
mod support;
mod watched;

use std::cell::{LazyCell, RefCell};

use baselines::{Bitmask, Director, Queue};
use combat_tokens::{Arbiter, Ask, PoolRules};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, criterion_group, criterion_main};
use scored::Scored;
use squad::Squads;
use support::{FRAME, Fight, Pacer, agent, populate, squads};
use watched::{Referee, WatchedFight};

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

/// A game on the arbiter and by hand. The times compare only if the two get about as many attacks done.
fn rivals<O: Referee, H: Referee>(
    criterion: &mut Criterion,
    game: &str,
    (agents, size): (u32, u32),
    ours: fn(u32, u32) -> O,
    by_hand: fn(u32, u32) -> H,
) {
    let name = format!("frame/{game} {agents}x{size}");
    let fights = LazyCell::new(|| {
        let fights = (WatchedFight::new(ours(agents, size), agents), WatchedFight::new(by_hand(agents, size), agents));
        let turns = [fights.0.turns, fights.1.turns];
        assert!(turns[0].abs_diff(turns[1]) * 20 < turns[0], "{name}: {turns:?} turns are over 5% apart");
        RefCell::new(fights)
    });
    let mut group = criterion.benchmark_group(&name);
    group.bench_function("polled", |bencher| {
        let fight = &mut fights.borrow_mut().0;
        bencher.iter(|| fight.step());
    });
    group.bench_function("by hand", |bencher| {
        let fight = &mut fights.borrow_mut().1;
        bencher.iter(|| fight.step());
    });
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
    rivals(criterion, "squad", (1_000, 5), Squads::<1_024, 512>::new, squad::ByHand::new);
    rivals(criterion, "squad", (10_000, 5), Squads::<16_384, 4_096>::new, squad::ByHand::new);
    rivals(criterion, "scored", (1_000, 5), Scored::<1_024, 512>::new, scored::ByHand::new);
    for size in [5, 100] {
        rivals(criterion, "scored", (10_000, size), Scored::<16_384, 4_096>::new, scored::ByHand::new);
    }
    idle::<1_024, 512>(criterion, 1_000);
    idle::<131_072, 32_768>(criterion, 100_000);
}

criterion_group!(name = benches; config = support::criterion(); targets = frames);
criterion_main!(benches);
