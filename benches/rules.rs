//! What each rule adds to a polled frame of 10,000 agents in pools of five.

mod support;

use std::time::Duration;

use combat_tokens::{Arbiter, Ask, Grant, Order, Pool, PoolRules, Scope, Slots};
use criterion::{Criterion, criterion_group, criterion_main};
use support::{Fight, Ours, Pacer, agent, plain, populate};

type Medium = Arbiter<16_384, 8_192>;

const AGENTS: u32 = 10_000;
const TWO: PoolRules = PoolRules::budget(2);

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// `build` makes what the scene needs in the arbiter, and returns the parent of its pools, if any, and the asks.
fn scene<F: Fn(Pool, u32, u32) -> Ask>(
    rules: PoolRules,
    build: impl FnOnce(&mut Medium) -> (Option<Pool>, F),
) -> Fight<Ours<F, 16_384, 8_192, true>> {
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
        ("minimum", TWO.gap_after_release(millis(300)).minimum(1)),
        ("together", TWO.together(2)),
        ("shuffle", TWO.shuffle(millis(1_000))),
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
    let urgent = |pool, index: u32, _| Ask::new(pool).urgent(index.is_multiple_of(10));
    flat(criterion, "urgent, with headroom", TWO.headroom(1), urgent);
    flat(criterion, "urgent, interrupting", TWO.interrupt(true), urgent);
    let cooldowns = [
        ("personal cooldown", Scope::Personal, false),
        ("shared cooldown", Scope::Shared, false),
        ("cooldown from the end", Scope::Personal, true),
    ];
    for (name, scope, from_end) in cooldowns {
        let cooled = |arbiter: &mut Medium| {
            let add = if from_end { Medium::add_cooldown_from_end } else { Medium::add_cooldown };
            let cooldown = add(arbiter, scope, millis(6_000)).unwrap();
            (None, move |pool, _, _| Ask::new(pool).cooldown(cooldown).fallback())
        };
        time(criterion, name, || scene(TWO, cooled), |_| {});
    }
}

/// Rooms of two players and ten enemies. `furnish` adds any other pools, and returns the two that each enemy may ask.
fn rooms(
    criterion: &mut Criterion,
    name: &str,
    furnish: impl Fn(&mut Medium, Pool, [Pool; 2]) -> [[Pool; 2]; 10],
    ask: impl Fn(Pool, Pool) -> Ask + Copy,
) {
    let build = || {
        let (mut arbiter, mut pairs) = (Medium::boxed(), Vec::new());
        populate(&mut arbiter, AGENTS, 10, |arbiter| {
            let room = arbiter.add_pool(PoolRules::default()).unwrap();
            let players = [(); 2].map(|()| arbiter.add_child(room, TWO).unwrap());
            pairs.extend(furnish(arbiter, room, players));
            room
        });
        let (pools, others): (_, Vec<_>) = pairs.into_iter().map(|[first, other]| (first, other)).unzip();
        let ask = move |pool, index: u32, _| ask(pool, others[index as usize]);
        Fight::new(Ours::<_, 16_384, 8_192, true> { arbiter, pools, ask, frame: 0 }, AGENTS)
    };
    time(criterion, name, build, |_| {});
}

fn several_pools(criterion: &mut Criterion) {
    let two_throw_fire = |arbiter: &mut Medium, room, players: [Pool; 2]| {
        let fireballs = arbiter.add_child(room, PoolRules::budget(1)).unwrap();
        let crossings = players.map(|player| arbiter.add_crossing(fireballs, player, PoolRules::default()).unwrap());
        std::array::from_fn(|nth| [if nth < 2 { crossings } else { players }[nth % 2]; 2])
    };
    rooms(criterion, "crossing", two_throw_fire, |pool, _| Ask::new(pool));
    let either =
        |_: &mut Medium, _, players: [Pool; 2]| std::array::from_fn(|nth| [players[nth % 2], players[1 - nth % 2]]);
    rooms(criterion, "choices in two pools", either, |first, other| Ask::new(first).fallback_to(other));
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
    time(
        criterion,
        "combos",
        || scene(PoolRules::budget(3), |_| (None, plain)),
        |ours| {
            for index in (ours.frame % 30..AGENTS).step_by(30) {
                let (agent, pool) = (agent(index), ours.pools[index as usize]);
                if ours.arbiter.status(agent, pool).is_held() {
                    let _ = ours.arbiter.switch(agent, Ask::new(pool).cost(1 + (ours.frame / 30 % 2) as u16));
                }
            }
        },
    );
    let under_a_cap = |arbiter: &mut Medium| (Some(arbiter.add_pool(PoolRules::default()).unwrap()), plain);
    time(
        criterion,
        "moving pools",
        || scene(TWO, under_a_cap),
        |ours| {
            let cap = ours.arbiter.pools().next().filter(|_| ours.frame % 240 < 120);
            for index in (ours.frame % 120 * 5..AGENTS).step_by(600) {
                ours.arbiter.move_pool(ours.pools[index as usize], cap).unwrap();
            }
        },
    );
    time(criterion, "clearing lines", build, |ours| {
        for index in (ours.frame % 120 * 5..AGENTS).step_by(600) {
            ours.arbiter.clear_line(ours.pools[index as usize]).unwrap();
        }
    });
    time(criterion, "shut", build, |ours| {
        for index in (ours.frame % 120 * 5..AGENTS).step_by(600) {
            ours.arbiter.shut(ours.pools[index as usize], millis(130)).unwrap();
        }
    });
}

criterion_group!(name = benches; config = support::criterion(); targets = pool_rules, ask_rules, several_pools, combined, calls_between_ticks);
criterion_main!(benches);
