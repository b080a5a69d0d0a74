//! Corners that random scripts seldom or never meet, against the reference model.

use core::time::Duration;

use combat_tokens::{End, Event, Lane, Pool, PoolRules, Scope};

use crate::harness::call::{Answer, Call, Choice, Terms};
use crate::harness::compare::Modelled;
use crate::harness::director::{Player, Subject, cast};
use crate::harness::reference::Reach;

fn terms(pool: Pool, cost: u16, priority: i32) -> Terms {
    let choices = vec![Choice { pool, cost, slots: u32::MAX, cooldowns: Vec::new() }];
    Terms {
        choices,
        prefer: 0,
        near: None,
        priority,
        lease: None,
        give_up_after: None,
        max_cost: u16::MAX,
        renew: false,
        urgent: false,
    }
}

fn add_pool(fight: &mut Modelled, parent: Option<Pool>, rules: PoolRules) -> Pool {
    let Ok(Answer::NewPool(Ok(pool))) = fight.play(&Call::AddPool(parent, rules)) else {
        panic!("the rules are sound")
    };
    pool
}

/// Fills a pool with 35 holders, lets in thieves of one cost, and counts the tickets stolen in each of two ticks.
fn stolen(thieves: usize, cost: u16) -> [usize; 2] {
    let mut fight = Modelled::new(Subject::boxed());
    let pool = add_pool(&mut fight, None, PoolRules::budget(35).steal(0, Duration::ZERO));
    let mut play = |call| fight.play(&call).unwrap();
    let tick = Call::Tick(Duration::from_millis(10));
    for (at, agent) in cast(35 + thieves).into_iter().enumerate() {
        if at == 35 {
            play(tick.clone());
            cast(35).into_iter().for_each(|holder| _ = play(Call::Holds(holder, pool.into())));
        }
        play(Call::AddAgent(agent));
        play(Call::Request(agent, if at < 35 { terms(pool, 1, 0) } else { terms(pool, cost, 1) }));
    }
    [(); 2].map(|()| {
        let Answer::Events(events) = play(tick.clone()) else { unreachable!() };
        events.iter().filter(|event| matches!(event, Event::Ended { reason: End::Stolen, .. })).count()
    })
}

#[test]
fn a_thief_robs_at_most_16() {
    assert_eq!([stolen(1, 16), stolen(1, 17)], [[16, 0], [0, 0]]);
}

#[test]
fn steals_past_32_wait_for_the_next_tick() {
    assert_eq!(stolen(35, 1), [32, 3]);
}

#[test]
fn a_root_stops_holding_room_for_a_waiter_whose_own_pool_has_filled() {
    let mut fight = Modelled::new(Subject::boxed());
    let root = add_pool(&mut fight, None, PoolRules::budget(5).look_ahead(8, 1));
    let leaf = add_pool(&mut fight, Some(root), PoolRules::budget(3));
    // The second has no room at the root, and the third takes its room in the leaf. The last waits behind it.
    let asks = [(root, 3), (leaf, 3), (leaf, 1), (root, 1)];
    for (agent, (pool, cost)) in cast(4).into_iter().zip(asks) {
        fight.play(&Call::AddAgent(agent)).and(fight.play(&Call::Request(agent, terms(pool, cost, 0)))).unwrap();
    }
    let holders = [(); 2].map(|()| {
        fight.play(&Call::Tick(Duration::from_millis(10))).unwrap();
        fight.arbiter().holders(root).map(|holder| holder.ticket.agent.index()).collect::<Vec<_>>()
    });
    assert_eq!(holders, [&[0, 2][..], &[0, 2, 3]]);
}

#[test]
fn a_waiter_that_keeps_missing_a_cooldown_has_room_held_for_it() {
    let (mut fight, frame) = (Modelled::new(Subject::boxed()), Duration::from_millis(10));
    let [crowded, open] = [(); 2].map(|()| add_pool(&mut fight, None, PoolRules::budget(2).look_ahead(8, 1)));
    let Ok(Answer::NewCooldown(Ok(grenade))) = fight.play(&Call::AddCooldown(Scope::Shared, (2 * frame).into())) else {
        panic!("there is room")
    };
    let mut asks = [terms(crowded, 1, 0), terms(crowded, 2, 0), terms(open, 1, 0)];
    asks[1..].iter_mut().for_each(|terms| terms.choices[0].cooldowns.push(grenade));
    let (agents, mut play) = (cast(3), |call| fight.play(&call).unwrap());
    agents.iter().for_each(|&agent| _ = play(Call::AddAgent(agent)));
    for at in 0..40 {
        agents.iter().zip(&asks).for_each(|(&agent, terms)| _ = play(Call::Request(agent, terms.clone())));
        // The first keeps its ticket until the second has missed the cooldown often.
        for &agent in [&agents[2]].into_iter().chain(agents.first().filter(|_| at == 30)) {
            if play(Call::Holds(agent, Lane::ATTACK.into())) == Answer::Holds(true) {
                play(Call::ReleaseAll(agent));
            }
        }
        play(Call::Tick(frame));
    }
    assert!(fight.model.reached.contains(&Reach::OverdueForCooldown));
    assert_eq!(fight.arbiter().agent_stats(agents[1], Lane::ATTACK).unwrap().turns, 1);
}

#[test]
fn an_overdue_group_holds_room_for_all_its_members() {
    let mut fight = Modelled::new(Subject::boxed());
    let root = add_pool(&mut fight, None, PoolRules::budget(4).look_ahead(8, 0));
    let pincer = add_pool(&mut fight, Some(root), PoolRules::budget(4).together(2));
    // One member's share would leave room for the last.
    for (agent, (pool, cost)) in cast(4).into_iter().zip([(root, 1), (pincer, 2), (pincer, 2), (root, 1)]) {
        fight.play(&Call::AddAgent(agent)).and(fight.play(&Call::Request(agent, terms(pool, cost, 0)))).unwrap();
    }
    fight.play(&Call::Tick(Duration::from_millis(10))).unwrap();
    assert!(fight.model.reached.contains(&Reach::GroupHeld));
    assert_eq!(fight.arbiter().holders(root).count(), 1);
}

/// What needs a lock at just the right moment.
pub const LOCKS: [Reach; 3] = [Reach::LockOutlastedSupport, Reach::SupportUnlocked, Reach::AbandonedPoolKeptByLock];

#[test]
fn a_lock_outlasts_its_support_and_its_pools_last_tie() {
    let (mut fight, frame, agent) = (Modelled::new(Subject::boxed()), Duration::from_millis(10), cast(1)[0]);
    let attacks = add_pool(&mut fight, None, PoolRules::budget(1).locked_lease(3 * frame));
    let place = PoolRules::budget(1).lane(Lane(1)).supports(Lane::ATTACK).lease(frame);
    let (brief, locked) = (add_pool(&mut fight, None, place), add_pool(&mut fight, None, place.lane(Lane(2))));
    let mut calls = vec![Call::AddAgent(agent), Call::Tie(agent, Some(attacks))];
    calls.extend([attacks, brief, locked].map(|pool| Call::Request(agent, terms(pool, 1, 0))));
    calls.extend([Call::Tick(frame), Call::Holds(agent, brief.into()), Call::Tie(agent, None)]);
    calls.extend([attacks, locked].map(|pool| Call::Lock(agent, pool.into())));
    calls.extend(vec![Call::Tick(frame); 4]);
    calls.iter().for_each(|call| _ = fight.play(call).unwrap());
    assert!(LOCKS.iter().all(|reach| fight.model.reached.contains(reach)));
    assert!(fight.arbiter().rules(attacks).is_err());
}
