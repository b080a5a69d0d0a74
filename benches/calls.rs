//! Single calls, beside a semaphore and a mutex; and saving, restoring, copying and hashing.

mod support;

use std::hint::black_box;
use std::sync::{Barrier, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use combat_tokens::{Arbiter, Ask, Grant, Pool, PoolRules};
use criterion::{Criterion, criterion_group, criterion_main};
use support::{FRAME, Medium, agent, populate, squads};
use tokio::sync::Semaphore;

const ON_THE_SPOT: PoolRules = PoolRules::budget(2).grant(Grant::SpotOrRefuse).reissue(Duration::ZERO);

fn with_pools(agents: u32, rules: PoolRules) -> (Box<Medium>, Vec<Pool>) {
    let mut arbiter = Medium::boxed();
    let pools = populate(&mut arbiter, agents, 5, |arbiter| arbiter.add_pool(rules).unwrap());
    (arbiter, pools)
}

#[inline(always)]
fn claim_and_release(arbiter: &Medium, index: u32, pool: Pool) {
    assert!(arbiter.request(agent(index), Ask::new(pool)).is_held());
    arbiter.release(agent(index), pool);
}

fn uncontended(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("claim and release");
    let (arbiter, pools) = with_pools(5, ON_THE_SPOT);
    group.bench_function("arbiter", |bencher| {
        bencher.iter(|| claim_and_release(&arbiter, black_box(0), black_box(pools[0])))
    });
    let semaphore = Semaphore::new(2);
    group.bench_function("semaphore", |bencher| bencher.iter(|| drop(black_box(&semaphore).try_acquire().unwrap())));
}

fn polls(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("poll");
    let (mut arbiter, pools) = with_pools(5, PoolRules::budget(0));
    let (pool, urgent) = (pools[0], Ask::new(pools[0]).priority(100).fallback());
    assert!(arbiter.request(agent(0), Ask::new(pool)).is_waiting() && arbiter.request(agent(1), urgent).is_waiting());
    arbiter.tick(FRAME);
    group.bench_function("plain", |bencher| {
        bencher.iter(|| arbiter.request(agent(black_box(0)), Ask::new(pool)).is_held())
    });
    group.bench_function("with terms", |bencher| {
        bencher.iter(|| arbiter.request(agent(black_box(1)), urgent).is_held())
    });
    group.bench_function("holds", |bencher| bencher.iter(|| arbiter.holds(agent(black_box(0)), pool)));
}

/// The time for two threads to make `rounds` calls each, on their own halves of 10,000 agents.
fn on_two_threads(rounds: u64, call: impl Fn(u32) + Sync) -> Duration {
    let start = Barrier::new(2);
    let work = |first: u32| {
        start.wait();
        let started = Instant::now();
        (first..first + 5_000).cycle().take(rounds as usize).for_each(&call);
        started.elapsed()
    };
    thread::scope(|scope| {
        let other = scope.spawn(|| work(5_000));
        work(0).max(other.join().unwrap())
    })
}

fn two_threads(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("two threads");
    let (arbiter, pools) = with_pools(10_000, ON_THE_SPOT);
    let lock_free = |index| claim_and_release(&arbiter, index, pools[index as usize]);
    group.bench_function("arbiter", |bencher| bencher.iter_custom(|rounds| on_two_threads(rounds, lock_free)));
    let shared = Mutex::new(arbiter);
    let locked = |index| {
        let pool = pools[index as usize];
        assert!(shared.lock().unwrap().request(agent(index), Ask::new(pool)).is_held());
        shared.lock().unwrap().release(agent(index), pool);
    };
    group.bench_function("mutex", |bencher| bencher.iter_custom(|rounds| on_two_threads(rounds, locked)));
}

fn snapshots<const AGENTS: usize, const POOLS: usize>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("snapshot/{AGENTS}"));
    let mut arbiter = squads::<AGENTS, POOLS, true>(AGENTS as u32, 5).pacer.arbiter;
    let (mut other, mut bytes) = (Arbiter::<AGENTS, POOLS>::boxed(), vec![0; arbiter.snapshot_size()]);
    arbiter.save(&mut bytes).unwrap();
    group.bench_function("save", |bencher| bencher.iter(|| arbiter.save(&mut bytes).unwrap()));
    group.bench_function("restore", |bencher| bencher.iter(|| other.restore(&bytes).unwrap()));
    group.bench_function("hash", |bencher| bencher.iter(|| arbiter.state_hash()));
    group.bench_function("copy", |bencher| bencher.iter(|| other.copy_from(&mut arbiter).unwrap()));
    let (from, mut to) = (vec![1u8; size_of_val(&*arbiter)], vec![2u8; size_of_val(&*arbiter)]);
    group.bench_function("memcpy", |bencher| bencher.iter(|| black_box(&mut to).copy_from_slice(&from)));
}

criterion_group! {
    name = benches;
    config = support::criterion();
    targets = uncontended, polls, two_threads, snapshots::<100, 20>, snapshots::<10_000, 2_000>
}
criterion_main!(benches);
