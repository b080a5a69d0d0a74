//! The limits on stealing, which random scripts are too small to meet, against the reference model.

use core::time::Duration;

use combat_tokens::{End, Event, PoolRules};

use crate::harness::call::{Answer, Call, Choice, Terms};
use crate::harness::compare::Modelled;
use crate::harness::director::{Player, Subject, cast};

/// Fills a pool with 35 holders, lets in thieves of one cost, and counts the tickets stolen in each of two ticks.
fn stolen(thieves: usize, cost: u16) -> [usize; 2] {
    let mut fight = Modelled::new(Subject::boxed());
    let mut play = |call| fight.play(&call).unwrap();
    let rules = PoolRules::budget(35).steal(0, Duration::ZERO);
    let Answer::NewPool(Ok(pool)) = play(Call::AddPool(None, rules)) else { panic!("the rules are sound") };
    let terms = |cost, priority| Terms {
        choices: vec![Choice { cost, slots: u32::MAX, cooldowns: Vec::new() }],
        prefer: 0,
        near: None,
        priority,
        hold_for: None,
        give_up_after: None,
        max_cost: u16::MAX,
    };
    let tick = Call::Tick(Duration::from_millis(10));
    for (at, agent) in cast(35 + thieves).into_iter().enumerate() {
        if at == 35 {
            play(tick.clone());
        }
        play(Call::AddAgent(agent));
        play(Call::Request(agent, pool, if at < 35 { terms(1, 0) } else { terms(cost, 1) }));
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
