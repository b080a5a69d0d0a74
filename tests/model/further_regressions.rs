//! Faults that the model has found in the further rules, each cut down to a few calls.

use core::time::Duration;

use combat_tokens::{Agent, Ask, Error, Grant, Lane, PoolRules, Refusal, Scope, Slots, Status};

use crate::harness::director::Subject;
use crate::regressions::{FIRST, FRAME, SECOND, fight};

const THIRD: Agent = Agent::new(2, 0);
const NO_LINE: PoolRules = PoolRules::budget(9).grant(Grant::SpotOrRefuse);

/// Both agents ask, and the tick that follows answers.
fn both_ask(arbiter: &mut Subject, ask: Ask) {
    let _ = (arbiter.request(FIRST, ask), arbiter.request(SECOND, ask));
    arbiter.tick(FRAME);
}

#[test]
fn a_request_on_the_terms_of_a_follow_up_across_a_crossing_is_waiting() {
    let (mut arbiter, level) = fight(PoolRules::budget(2));
    let fire = arbiter.add_child(level, PoolRules::budget(1)).unwrap();
    let finisher = Ask::new(arbiter.add_crossing(level, fire, PoolRules::default()).unwrap());
    both_ask(&mut arbiter, Ask::new(level));
    assert!(arbiter.holds(FIRST, level) && arbiter.switch(FIRST, finisher).is_waiting());
    assert!(arbiter.request(FIRST, finisher).is_waiting());
}

#[test]
fn a_groups_cooldown_starts_when_the_last_of_them_is_done() {
    let (mut arbiter, pool) = fight(PoolRules::budget(2).together(2));
    let rest = arbiter.add_cooldown_from_end(Scope::Shared, FRAME).unwrap();
    (0..2).for_each(|_| both_ask(&mut arbiter, Ask::new(pool).cooldown(rest)));
    let left = [FIRST, SECOND].map(|agent| {
        assert!(arbiter.release(agent, pool).is_done());
        arbiter.tick(Duration::ZERO);
        arbiter.cooldown_left(agent, rest).unwrap()
    });
    assert_eq!(left, [Duration::MAX, FRAME]);
}

#[test]
fn a_cooldown_that_has_been_set_to_last_for_ever_can_be_set_again() {
    let (mut arbiter, _) = fight(PoolRules::default());
    let rest = arbiter.add_cooldown_from_end(Scope::Shared, FRAME).unwrap();
    [Duration::MAX, FRAME].into_iter().for_each(|left| arbiter.set_cooldown_left(FIRST, rest, left).unwrap());
    assert_eq!(arbiter.cooldown_left(FIRST, rest), Ok(FRAME));
}

#[test]
fn a_cooldown_that_a_broken_group_frees_goes_to_its_queue_in_that_tick() {
    let (mut arbiter, pincer) = fight(PoolRules::budget(2).together(2));
    let alone = arbiter.add_pool(PoolRules::default()).unwrap();
    let grenade = arbiter.add_cooldown(Scope::Shared, FRAME).unwrap();
    arbiter.add_agent(THIRD).unwrap();
    let _ = arbiter.request(THIRD, Ask::new(alone).cooldown(grenade));
    both_ask(&mut arbiter, Ask::new(pincer).cooldown(grenade));
    arbiter.release(SECOND, pincer);
    arbiter.tick(FRAME);
    assert!(arbiter.holds(THIRD, alone));
}

#[test]
fn a_move_or_a_timer_that_is_refused_changes_nothing() {
    let (mut arbiter, one) = fight(PoolRules::default().grant(Grant::SpotOrQueue));
    let other = arbiter.add_pool(PoolRules::default().grant(Grant::SpotOrQueue)).unwrap();
    let timers = [(); 5].map(|()| arbiter.add_cooldown(Scope::Personal, FRAME).unwrap());
    timers[..4].iter().for_each(|&timer| arbiter.set_cooldown_left(FIRST, timer, FRAME).unwrap());
    for (agent, pool) in [(FIRST, one), (SECOND, other)] {
        assert!(arbiter.request(agent, Ask::new(pool).cost(40_000)).is_held());
    }
    let before = arbiter.state_hash();
    assert_eq!(arbiter.move_pool(one, Some(one)), Err(Error::OwnAncestor));
    assert_eq!(arbiter.move_pool(one, Some(other)), Err(Error::TooManyUnits));
    assert_eq!(arbiter.merge_pools(one, other), Err(Error::TooManyUnits));
    assert_eq!(arbiter.set_cooldown_left(FIRST, timers[4], FRAME), Err(Error::TooManyCooldowns));
    assert_eq!(arbiter.state_hash(), before);
}

#[test]
fn a_row_that_lacks_a_slot_of_a_second_pool_is_yielded_only_that_slot() {
    let (mut arbiter, level) = fight(NO_LINE);
    let sides = arbiter.add_child(level, PoolRules::slots(Slots::first(2))).unwrap();
    let crossing = arbiter.add_crossing(level, sides, PoolRules::default()).unwrap();
    let [left, right] = [0, 1].map(|slot| Ask::new(sides).slots(Slots::only(slot)));
    assert!(arbiter.request(FIRST, left).is_held());
    assert_eq!(arbiter.request(SECOND, left.of(crossing)), Status::Refused(Refusal::SlotsTaken));
    arbiter.tick(FRAME);
    arbiter.add_agent(THIRD).unwrap();
    assert!(arbiter.request(THIRD, Ask::new(level)).is_held());
    assert!(arbiter.switch(THIRD, right).is_held());
}

#[test]
fn a_cooldown_is_kept_for_a_hungry_row_as_soon_as_it_names_it() {
    let (mut arbiter, open) = fight(NO_LINE);
    let full = arbiter.add_pool(NO_LINE.capacity(1)).unwrap();
    let grenade = arbiter.add_cooldown(Scope::Shared, FRAME).unwrap();
    arbiter.add_agent(THIRD).unwrap();
    assert!(arbiter.request(THIRD, Ask::new(full)).is_held());
    let _ = arbiter.request(FIRST, Ask::new(full));
    arbiter.tick(4 * FRAME);
    let _ = arbiter.request(FIRST, Ask::new(full).cooldown(grenade));
    assert_eq!(arbiter.request(SECOND, Ask::new(open).cooldown(grenade)), Status::Refused(Refusal::Line));
}

#[test]
fn a_lone_waiter_of_a_full_group_pool_lacks_partners() {
    let (mut arbiter, level) = fight(PoolRules::budget(2));
    let pincer = arbiter.add_child(level, PoolRules::budget(2).together(2)).unwrap();
    let _ = (arbiter.request(FIRST, Ask::new(level).cost(2)), arbiter.request(SECOND, Ask::new(pincer)));
    arbiter.tick(FRAME);
    assert_eq!(arbiter.explain(SECOND, Lane::ATTACK).unwrap_err().reason, Refusal::Partners);
}

#[test]
fn a_move_has_stored_terms_checked_again() {
    let (mut arbiter, level) = fight(NO_LINE.capacity(0));
    let sides = arbiter.add_child(level, PoolRules::slots(Slots::first(2))).unwrap();
    let left = Ask::new(arbiter.add_child(sides, PoolRules::default()).unwrap()).slots(Slots::only(0));
    assert_eq!(arbiter.request(FIRST, left), Status::Refused(Refusal::Full));
    arbiter.move_pool(left.pool(), Some(level)).unwrap();
    assert_eq!(arbiter.request(FIRST, left), Status::Refused(Error::NoSuchSlot.into()));
}

#[test]
fn a_ticket_from_a_fallback_outlasts_the_asks_own_pool() {
    let (mut arbiter, level) = fight(NO_LINE);
    let empty = arbiter.add_child(level, PoolRules::budget(0)).unwrap();
    let ask = Ask::new(empty).fallback_to(level);
    let held = arbiter.request(FIRST, ask);
    arbiter.remove_pool(empty).unwrap();
    assert!(held.is_held());
    assert_eq!([arbiter.request(FIRST, ask), arbiter.request(FIRST, ask.priority(1))], [held; 2]);
}

#[test]
fn a_pool_that_a_waiter_from_outside_has_closed_opens_again() {
    let (mut arbiter, level) = fight(PoolRules::budget(9).look_ahead(0, 1).grant(Grant::SpotOrQueue));
    let [near, far] = [3, 0].map(|units| arbiter.add_child(level, PoolRules::budget(units)).unwrap());
    arbiter.add_agent(THIRD).unwrap();
    assert!(arbiter.request(THIRD, Ask::new(near)).is_held());
    let _ = arbiter.request(FIRST, Ask::new(near).cost(3).fallback_to(far));
    let _ = arbiter.request(SECOND, Ask::new(near));
    arbiter.tick(FRAME);
    arbiter.release(FIRST, Lane::ATTACK);
    assert!(!arbiter.holds(SECOND, near));
    arbiter.tick(FRAME);
    assert!(arbiter.holds(SECOND, near));
}

#[test]
fn a_cooldown_in_a_removed_ones_row_is_not_taken_for_it() {
    let (mut arbiter, pool) = fight(PoolRules::default());
    let personal = arbiter.add_cooldown(Scope::Personal, FRAME).unwrap();
    let _ = arbiter.request(FIRST, Ask::new(pool).cooldown(personal));
    arbiter.release(FIRST, pool);
    arbiter.remove_cooldown(personal).unwrap();
    assert_eq!(arbiter.add_cooldown(Scope::Shared, FRAME), Ok(personal));
    both_ask(&mut arbiter, Ask::new(pool).cooldown(personal));
    assert_eq!(arbiter.holders(pool).count(), 1);
}

#[test]
fn a_cooldown_that_an_interruption_frees_goes_to_its_queue_in_that_tick() {
    let (mut arbiter, gate) = fight(PoolRules::budget(1).interrupt(true));
    let elsewhere = arbiter.add_pool(PoolRules::default()).unwrap();
    let bark = arbiter.add_cooldown(Scope::Shared, FRAME).unwrap();
    arbiter.add_agent(THIRD).unwrap();
    let _ = arbiter.request(FIRST, Ask::new(gate).cooldown(bark));
    let _ = arbiter.request(SECOND, Ask::new(elsewhere).cooldown(bark).priority(5_000).ready(false));
    arbiter.tick(FRAME);
    let _ = arbiter.request(SECOND, Ask::new(elsewhere).cooldown(bark).priority(5_000));
    arbiter.tick(FRAME);
    let _ = arbiter.request(THIRD, Ask::new(gate).urgent(true));
    arbiter.tick(FRAME);
    assert!(arbiter.holds(THIRD, gate) && arbiter.holds(SECOND, elsewhere));
}

#[test]
fn a_remembered_refusal_does_not_hide_a_removed_fallback() {
    let (mut arbiter, level) = fight(NO_LINE);
    let other = arbiter.add_child(level, PoolRules::default()).unwrap();
    let ask = Ask::new(level).fallback_to(other).ready(false);
    assert_eq!(arbiter.request(FIRST, ask), Status::Refused(Refusal::NotReady));
    arbiter.remove_pool(other).unwrap();
    assert_eq!(arbiter.request(FIRST, ask), Status::Refused(Error::UnknownPool.into()));
}

#[test]
fn a_group_that_waits_has_its_turn_before_one_that_comes_back_from_a_cooldown() {
    let (mut arbiter, pool) = fight(PoolRules::budget(4).together(2));
    let roar = arbiter.add_cooldown(Scope::Shared, 2 * FRAME).unwrap();
    let (light, heavy) = (Ask::new(pool).cooldown(roar), Ask::new(pool).cost(2));
    both_ask(&mut arbiter, light);
    for (index, ask) in [(2, heavy), (3, light), (4, heavy)] {
        arbiter.add_agent(Agent::new(index, 0)).unwrap();
        let _ = arbiter.request(Agent::new(index, 0), ask);
    }
    both_ask(&mut arbiter, light);
    arbiter.release(FIRST, pool);
    (0..2).for_each(|_| arbiter.tick(FRAME));
    assert_eq!(arbiter.holders(pool).count(), 1);
}
