//! One scene, one hash.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::{iter, thread};

use combat_tokens::{Agent, End, Event, Grant, Ticket, View};

use crate::Fight;
use crate::format::fields;
use crate::rule::{self, Rule};
use crate::scene::{self, FRAMES, GOLDEN_HASH, Scene};
use crate::snapshots::saved;

/// One agent's calls, as a digest of their answers. Digests add up to the same in any order.
fn act(scene: &Scene, arbiter: View<'_>, agent: Agent) -> u64 {
    let mut answers = DefaultHasher::new();
    (scene.frame, agent).hash(&mut answers);
    scene.act(arbiter, agent, &mut answers);
    answers.finish() >> 32
}

/// Asserts that the scene reaches the golden hash, and answers as in index order, when `jobs` makes the calls.
fn assert_golden(mut jobs: impl FnMut(&Scene, View<'_>, &mut [Agent]) -> u64) {
    let mut twin = Fight::boxed();
    let mut in_order = Scene::new(&mut twin, Grant::AtTick, None);
    let hash = scene::play(&mut Fight::boxed(), Grant::AtTick, |scene, arbiter| {
        let expected: u64 = twin.agents().map(|agent| act(&in_order, twin.view(), agent)).sum();
        assert_eq!(jobs(scene, arbiter, &mut arbiter.agents().collect::<Vec<_>>()), expected, "frame {}", scene.frame);
        in_order.end_frame(&mut twin);
    });
    assert_eq!(hash, GOLDEN_HASH, "the hash is {hash:#018X}");
}

fn on_threads(count: usize) {
    assert_golden(|scene, arbiter, agents| {
        let share = |first| agents.iter().skip(first).step_by(count).map(|&agent| act(scene, arbiter, agent)).sum();
        thread::scope(|scope| {
            let threads: Vec<_> = (0..count).map(|first| scope.spawn(move || -> u64 { share(first) })).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).sum()
        })
    });
}

#[test]
fn the_golden_hash_on_one_thread() {
    on_threads(1);
}

#[test]
fn the_golden_hash_on_two_threads() {
    on_threads(2);
}

#[test]
fn the_golden_hash_on_eight_threads() {
    on_threads(8);
}

#[test]
fn the_golden_hash_in_shuffled_call_order() {
    let mut random = fastrand::Rng::with_seed(1);
    assert_golden(|scene, arbiter, agents| {
        random.shuffle(agents);
        agents.iter().map(|&agent| act(scene, arbiter, agent)).sum()
    });
}

#[test]
fn the_golden_hash_with_extra_queries() {
    let mut random = fastrand::Rng::with_seed(2);
    assert_golden(|scene, arbiter, agents| {
        let act_after_queries = |&agent: &Agent| {
            if random.u8(..8) == 0 {
                scene.query(arbiter, agents[random.usize(..agents.len())], &mut DefaultHasher::new());
            }
            act(scene, arbiter, agent)
        };
        agents.iter().rev().map(act_after_queries).sum()
    });
}

/// Each frame's events, each with what its agent then has.
fn story(left_out: Option<Rule>) -> impl Iterator<Item = Vec<(Event, Option<Ticket>)>> {
    let mut arbiter = Fight::boxed();
    let mut scene = Scene::new(&mut arbiter, Grant::AtTick, left_out);
    let frame = move || {
        scene.act_in_order(arbiter.view(), &mut DefaultHasher::new());
        scene.end_frame(&mut arbiter);
        let told = |event| {
            let (Event::Granted { agent, pool } | Event::Ended { agent, pool, .. }) = event;
            (event, arbiter.holders(pool).map(|holder| holder.ticket).find(|ticket| ticket.agent == agent))
        };
        arbiter.events().map(told).collect()
    };
    iter::repeat_with(frame).take(FRAMES as usize)
}

#[test]
fn leaving_out_any_one_rule_changes_the_fight() {
    let whole: Vec<_> = story(None).collect();
    let idle: Vec<_> = rule::ALL.iter().filter(|&&rule| story(Some(rule)).eq(whole.iter().cloned())).collect();
    assert!(idle.is_empty(), "{idle:?} never mattered");
}

#[test]
fn the_scene_takes_claims_away_for_every_reason() {
    use End::*;
    let reason = |(event, _)| if let Event::Ended { reason, .. } = event { Some(reason) } else { None };
    let reported: HashSet<_> = story(None).flatten().filter_map(reason).collect();
    assert_eq!(reported, [Revoked, Expired, Unclaimed, GaveUp, Stolen, Swept, PoolRemoved, Unsupported].into());
}

/// No setting turns this rule off, so it is seen in the snapshots.
#[test]
fn the_scene_has_a_waiter_next_for_a_shared_cooldown() {
    const NEXT: u8 = 6;
    let mut arbiter = Fight::boxed();
    let mut scene = Scene::new(&mut arbiter, Grant::AtTick, None);
    assert!((0..FRAMES).any(|_| {
        scene.act_in_order(arbiter.view(), &mut DefaultHasher::new());
        scene.end_frame(&mut arbiter);
        fields(&saved(&mut arbiter)).iter().any(|&(kind, ..)| kind == NEXT)
    }));
}
