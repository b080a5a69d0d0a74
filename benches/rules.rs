//! What each rule adds to a polled frame of 10,000 agents in pools of five.

mod support;

use std::time::Duration;

use combat_tokens::{Ask, Grant, Order, Pool, PoolRules, Scope, Slots};
use criterion::{Criterion, criterion_group, criterion_main};
use support::{Fight, Medium, Ours, Pacer, agent, plain, populate};

const AGENTS: u32 = 10_000;
const TWO: PoolRules = PoolRules::budget(2);

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// `build` makes what the scene needs in the arbiter, and returns the parent of its pools, if any, and the asks.
fn scene<F: Fn(Pool, u32, u32) -> Ask>(
    rules: PoolRules,
    build: impl FnOnce(&mut Medium) -> (Option<Pool>, F),
) -> Fight<Ours<F, 16_384, 4_096, true>> {
    let mut arbiter = Medium::boxed();
    let (parent, ask) = build(&mut arbiter);
    let pools = populate(&mut arbiter, AGENTS, 5, |arbiter| match parent {
        Some(parent) => arbiter.add_child(parent, rules).unwrap(),
        None => arbiter.add_pool(rules).unwrap(),
    });
    Fight::new(Ours { arbiter, pools, ask, frame: 0 }, AGENTS)
}

fn time<P: Pacer>(criterion: &mut Criterion, name: &str, build: impl Fn() -> Fight<P>, between: impl Fn(&mut P)) {
    let mut fight = None;
    criterion.bench_function(&format!("rule/{name}"), |bencher| {
        let fight = fight.get_or_insert_with(&build);
        bencher.iter(|| {
            between(&mut fight.pacer);
            fight.step();
        });
    });
}

fn flat(criterion: &mut Criterion, name: &str, rules: PoolRules, ask: impl Fn(Pool, u32, u32) -> Ask + Copy) {
    time(criterion, name, || scene(rules, |_| (None, ask)), |_| {});
}

fn pool_rules(criterion: &mut Criterion) {
    for (name, rules) in [
        ("none", TWO),
        ("slots", PoolRules::slots(Slots::first(2))),
        ("first come", TWO.first_come()),
        ("spot or queue", TWO.grant(Grant::SpotOrQueue)),
        ("spot or refuse", TWO.grant(Grant::SpotOrRefuse)),
        ("reissue", TWO.reissue(millis(500))),
        ("gap after release", TWO.gap_after_release(millis(50)..=millis(150))),
        ("gap after grant", TWO.gap_after_grant(millis(100))),
        ("refill", TWO.refill(millis(100))),
        ("pressure", TWO.pressure(4, 1, millis(600))),
    ] {
        flat(criterion, name, rules, plain);
    }
    let nested = |arbiter: &mut Medium| (Some(arbiter.add_pool(PoolRules::budget(3_800)).unwrap()), plain);
    time(criterion, "nested", || scene(TWO, nested), |_| {});
}

fn ask_rules(criterion: &mut Criterion) {
    let ranked = |pool, index: u32, _| Ask::new(pool).priority(index as i32 % 5 * 300);
    flat(criterion, "run-time cost", TWO, |pool, index, _| Ask::new(pool).cost(1 + (index / AGENTS) as u16));
    flat(criterion, "priority", TWO, ranked);
    flat(criterion, "strict priority", TWO.order(Order::StrictPriority), ranked);
    flat(criterion, "stealing", TWO.steal(700, millis(400)), ranked);
    flat(criterion, "rescored every frame", TWO, |pool, index, frame| {
        Ask::new(pool).priority(((index + frame) % 97) as i32)
    });
    flat(criterion, "fallbacks", PoolRules::budget(3), |pool, _, _| Ask::new(pool).cost(2).fallback());
    flat(criterion, "look-ahead", PoolRules::budget(3), |pool, index, _| Ask::new(pool).cost(1 + index as u16 % 2));
    flat(criterion, "stepping aside", TWO, |pool, index, frame| Ask::new(pool).ready((index + frame) % 120 < 90));
    flat(criterion, "giving up", TWO, |pool, _, _| Ask::new(pool).give_up_after(millis(1_000)));
    for (name, scope) in [("personal cooldown", Scope::Personal), ("shared cooldown", Scope::Shared)] {
        let cooled = |arbiter: &mut Medium| {
            let cooldown = arbiter.add_cooldown(scope, millis(6_000)).unwrap();
            (None, move |pool, _, _| Ask::new(pool).cooldown(cooldown).fallback())
        };
        time(criterion, name, || scene(TWO, cooled), |_| {});
    }
}

/// Rescoring, fallbacks, cooldowns, stealing and nesting in one fight.
fn combined(criterion: &mut Criterion) {
    let (cap, squad) = (PoolRules::budget(5_700), PoolRules::budget(3).steal(700, millis(400)));
    for (name, cap) in [("combined", cap), ("combined, stealing across the tree", cap.steal(700, millis(400)))] {
        let build = |arbiter: &mut Medium| {
            let lunge = arbiter.add_cooldown(Scope::Personal, millis(4_000)).unwrap();
            let ask = move |pool, index: u32, frame| {
                let score = index % 5 * 300 + (index + frame) % 97;
                Ask::new(pool).priority(score as i32).cost(2).cooldown(lunge).fallback()
            };
            (Some(arbiter.add_pool(cap).unwrap()), ask)
        };
        time(criterion, name, || scene(squad, build), |_| {});
    }
}

fn calls_between_ticks(criterion: &mut Criterion) {
    let build = || scene(TWO, |_| (None, plain));
    time(criterion, "shove", build, |ours| {
        for (index, &pool) in (0..).zip(&ours.pools) {
            let _ = ours.arbiter.shove(agent(index), pool, 100 * (index % 100));
        }
    });
    time(criterion, "lock and unlock", build, |ours| {
        for index in (ours.frame % 30..AGENTS).step_by(30) {
            let (agent, pool) = (agent(index), ours.pools[index as usize]);
            let _ =
                if ours.frame % 60 < 30 { ours.arbiter.lock(agent, pool) } else { ours.arbiter.unlock(agent, pool) };
        }
    });
    time(criterion, "shut", build, |ours| {
        for index in (ours.frame % 120 * 5..AGENTS).step_by(600) {
            ours.arbiter.shut(ours.pools[index as usize], millis(130)).unwrap();
        }
    });
}

criterion_group!(name = benches; config = support::criterion(); targets = pool_rules, ask_rules, combined, calls_between_ticks);
criterion_main!(benches);
