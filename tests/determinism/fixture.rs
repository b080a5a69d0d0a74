//! A saved game in format version 1. Every later release must open it, so the file never changes.

use std::time::Duration;

use combat_tokens::{Agent, Ask, Grant, Lane, Order, PoolRules, Scope, Slots};

use crate::Fight;
use crate::snapshots::saved;

pub const VERSION_1: &[u8] = include_bytes!("fixtures/version-1.bin");

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// The fight that was saved, in the middle of a frame.
fn original() -> Box<Fight> {
    let mut arbiter = Fight::boxed();
    arbiter.set_seed(0x5EED);
    let agents = [0, 1, 2, 3, 4, 5, 6, 7, 8, 11].map(|index| Agent::new(index, 100 + index));
    agents.into_iter().for_each(|agent| arbiter.add_agent(agent).unwrap());
    let [veteran, thief, victim, heavy, light, sleeper, fallen, stunned, talker, listener] = agents;

    let unused = arbiter.add_pool(PoolRules::budget(1)).unwrap();
    let strict = |capacity| PoolRules::budget(capacity).order(Order::StrictPriority);
    let level = arbiter.add_pool(strict(4).steal(10, ms(1)).pressure(90, 20, ms(700)).lease(ms(900))).unwrap();
    let squad = arbiter.add_child(level, PoolRules::slots(Slots::first(4)).order(Order::StrictPriority)).unwrap();
    let lone = arbiter.add_child(level, strict(1).lease(ms(20))).unwrap();
    let ring = arbiter.add_pool(PoolRules::default().lane(Lane::POSITION).grant(Grant::SpotOrQueue)).unwrap();
    let paced = (PoolRules::budget(3).lane(Lane::VOICE).grant(Grant::SpotOrQueue).supports(Lane::POSITION))
        .locked_lease(ms(4_000))
        .pickup(ms(300))
        .reissue(ms(2_000))
        .refill(ms(800))
        .look_ahead(5, 2)
        .shove(1_500, ms(10), ms(3_000))
        .gap_after_grant(ms(1)..=ms(2))
        .gap_after_release(ms(200)..=ms(300))
        .gap_after_revoke(ms(3)..=ms(4))
        .gap_after_removal(ms(5)..=ms(6))
        .gap_after_expiry(ms(7)..=ms(8));
    let voice = arbiter.add_pool(paced).unwrap();
    let barks = arbiter.add_pool(strict(1).lane(Lane::VOICE).look_ahead(5, 0)).unwrap();
    let personal = [1, 2, 3, 4].map(|seconds| arbiter.add_cooldown(Scope::Personal, ms(1_000 * seconds)).unwrap());
    let shared = arbiter.add_cooldown(Scope::Shared, ms(5_000)).unwrap();
    arbiter.remove_pool(unused).unwrap();
    arbiter.set_bypass(lone, true).unwrap();
    arbiter.set_blocked(squad, Slots::only(0)).unwrap();

    let ask = |arbiter: &Fight, agent, ask| _ = arbiter.request(agent, ask);
    // Enough turns to wrap the ticket serial.
    for turn in 0..=u16::MAX {
        ask(&arbiter, veteran, Ask::new(ring));
        arbiter.release(veteran, ring);
        if turn == 60_000 {
            arbiter.tick(ms(16));
        }
    }
    ask(&arbiter, veteran, Ask::new(ring).cooldown(personal[0]).cooldown(personal[1]).cooldown(personal[2]));
    ask(&arbiter, veteran, Ask::new(lone).cooldown(personal[3]).cooldown(shared));
    ask(&arbiter, victim, Ask::new(squad).cost(3));
    ask(&arbiter, talker, Ask::new(voice));
    ask(&arbiter, light, Ask::new(barks));
    assert!(arbiter.shove(listener, voice, 0).is_err());
    (0..2).for_each(|_| arbiter.tick(ms(16)));
    ask(&arbiter, thief, Ask::new(squad).cost(2).priority(500));
    arbiter.release(light, barks);
    ask(&arbiter, light, Ask::new(barks).cooldown(shared).priority(7));
    ask(&arbiter, fallen, Ask::new(ring));
    ask(&arbiter, stunned, Ask::new(ring));
    arbiter.tick(ms(16));
    let choices =
        Ask::new(squad).cost(3).slots(Slots::first(3)).fallback().cost(3).fallback().cost(4).slots(Slots::only(3));
    let choices = choices.fallback().cost(3).prefer(Slots::only(2)).near(9_000);
    ask(&arbiter, heavy, choices.priority(5).lease(ms(250)).give_up_after(ms(9_000)).max_cost(7));
    ask(&arbiter, light, Ask::new(squad));
    ask(&arbiter, sleeper, Ask::new(lone).ready(false));
    arbiter.tick(ms(16));
    arbiter.tick(ms(16));
    ask(&arbiter, victim, Ask::new(squad).cost(3));
    ask(&arbiter, stunned, Ask::new(lone));
    arbiter.tick(ms(16));

    // Calls that no tick has taken in.
    arbiter.lock(thief, squad).unwrap();
    arbiter.refresh(thief, squad).unwrap();
    arbiter.release_with_gap(talker, voice, ms(150));
    ask(&arbiter, listener, Ask::new(voice));
    arbiter.shove(listener, voice, 0).unwrap();
    ask(&arbiter, sleeper, Ask::new(lone));
    arbiter.revoke_for(stunned, &[Lane::POSITION], ms(400));
    arbiter.remove_agent(fallen).unwrap();
    arbiter.shut(level, ms(100)).unwrap();
    arbiter
}

/// All that queries tell of a fight, but its history.
fn describe(arbiter: &Fight) -> Vec<String> {
    let pools = arbiter.pools().map(|pool| {
        let (holders, waiters): (Vec<_>, Vec<_>) = (arbiter.holders(pool).collect(), arbiter.waiters(pool).collect());
        let state = (arbiter.parent(pool), arbiter.rules(pool), arbiter.pool_stats(pool), arbiter.availability(pool));
        format!("{pool:?} {state:?} {holders:?} {waiters:?}")
    });
    let rows = arbiter.agents().flat_map(|agent| (0..3).map(move |lane| (agent, Lane(lane))));
    let rows = rows.map(|(agent, lane)| {
        format!("{agent:?} {lane:?} {:?} {:?}", arbiter.explain(agent, lane), arbiter.agent_stats(agent, lane))
    });
    pools.chain(rows).chain([format!("{:?} {:?}", arbiter.now(), arbiter.events().collect::<Vec<_>>())]).collect()
}

#[test]
fn the_version_1_fixture_opens_whole() {
    let (mut original, mut restored) = (original(), Fight::boxed());
    restored.restore(VERSION_1).unwrap();
    assert_eq!(saved(&mut restored), VERSION_1);
    for frame in 0..40 {
        assert_eq!(restored.audit(), Ok(()));
        assert_eq!(describe(&restored), describe(&original), "frame {frame}");
        assert_eq!(restored.state_hash(), original.state_hash(), "frame {frame}");
        [&mut original, &mut restored].into_iter().for_each(|arbiter| arbiter.tick(ms(20 * frame)));
    }
}
