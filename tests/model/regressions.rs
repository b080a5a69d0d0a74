//! Faults that the model and the fuzz targets have found, each cut down to a few calls.

use core::time::Duration;

use combat_tokens::kit::{Bearing, Ring, RingRules};
use combat_tokens::{Agent, Ask, Error, Grant, Lane, Order, Outcome, Pool, PoolRules, Scope, Status};

use crate::harness::compare::save;
use crate::harness::director::{POOLS, Subject};

pub const FRAME: Duration = Duration::from_millis(10);
pub const FIRST: Agent = Agent::new(0, 0);
pub const SECOND: Agent = Agent::new(1, 0);

/// Two agents and one pool.
pub fn fight(rules: PoolRules) -> (Box<Subject>, Pool) {
    let mut arbiter = Subject::boxed();
    [FIRST, SECOND].into_iter().for_each(|agent| arbiter.add_agent(agent).unwrap());
    let pool = arbiter.add_pool(rules).unwrap();
    (arbiter, pool)
}

#[test]
fn the_longest_wait_does_not_dip_when_a_waiter_leaves() {
    let (mut arbiter, pool) = fight(PoolRules::budget(0));
    assert!(arbiter.request(FIRST, Ask::new(pool)).is_waiting());
    arbiter.tick(FRAME);
    arbiter.release(FIRST, pool);
    assert_eq!(arbiter.agent_stats(FIRST, Lane::ATTACK).unwrap().longest_wait, FRAME);
}

#[test]
fn would_grant_knows_that_a_line_does_not_block_an_even_switch() {
    let (mut arbiter, pool) = fight(PoolRules::budget(1).grant(Grant::SpotOrQueue).look_ahead(0, 0));
    assert!(arbiter.request(FIRST, Ask::new(pool)).is_held());
    assert!(arbiter.request(SECOND, Ask::new(pool)).is_waiting());
    arbiter.tick(FRAME);
    let clamped = Ask::new(pool).cost(2);
    assert_eq!(arbiter.would_grant(FIRST, clamped), Ok(()));
    assert!(arbiter.switch(FIRST, clamped).is_held());
}

#[test]
fn would_grant_lets_a_ticket_cover_an_ask_with_a_bad_fallback() {
    let (arbiter, pool) = fight(PoolRules::budget(1).grant(Grant::SpotOrRefuse));
    assert!(arbiter.request(FIRST, Ask::new(pool)).is_held());
    let ask = Ask::new(pool).fallback().cost(0);
    assert_eq!(arbiter.would_grant(FIRST, ask), Ok(()));
    assert!(arbiter.switch(FIRST, ask).is_held());
}

#[test]
fn an_old_tickets_refresh_is_not_in_the_hash_of_a_new_one() {
    let (mut arbiter, pool) = fight(PoolRules::budget(1).grant(Grant::SpotOrQueue));
    arbiter.tick(FRAME);
    assert!(arbiter.request(FIRST, Ask::new(pool)).is_held());
    arbiter.refresh(FIRST, pool).unwrap();
    arbiter.release(FIRST, pool);
    let mut restored = Subject::boxed();
    restored.restore(&save(&mut arbiter)).unwrap();
    assert_eq!(restored.request(FIRST, Ask::new(pool)), arbiter.request(FIRST, Ask::new(pool)));
    assert_eq!(restored.state_hash(), arbiter.state_hash());
}

#[test]
fn a_cooldown_is_not_kept_for_a_waiter_that_no_longer_names_it() {
    let (mut arbiter, open) = fight(PoolRules::budget(1));
    let crowded = arbiter.add_pool(PoolRules::budget(1).look_ahead(0, 0)).unwrap();
    let grenade = arbiter.add_cooldown(Scope::Shared, 3 * FRAME).unwrap();
    let throw = Ask::new(open).cooldown(grenade);
    let _ = (arbiter.request(FIRST, throw), arbiter.request(SECOND, throw.of(crowded)));
    arbiter.tick(FRAME);
    assert!(arbiter.holds(FIRST, open));
    arbiter.release(FIRST, open);
    arbiter.set_capacity(crowded, 0).unwrap();
    let _ = (arbiter.request(FIRST, throw), arbiter.request(SECOND, Ask::new(crowded)));
    arbiter.tick(3 * FRAME);
    assert!(arbiter.holds(FIRST, open));
}

#[test]
fn a_ring_that_is_refused_changes_nothing() {
    let usual = RingRules::default();
    let in_one_lane = RingRules { grid: usual.grid.lane(Lane::ATTACK), ..usual };
    for (rules, rows_taken) in [(in_one_lane, 0), (usual, POOLS - 1)] {
        let mut arbiter = Subject::boxed();
        (0..rows_taken).for_each(|_| _ = arbiter.add_pool(PoolRules::default()).unwrap());
        let before = arbiter.state_hash();
        assert!(Ring::new(&mut arbiter, rules).is_err());
        assert_eq!(arbiter.state_hash(), before);
    }
}

#[test]
fn a_ring_call_with_bad_input_leaves_a_locked_position_alone() {
    let (mut arbiter, _) = fight(PoolRules::default());
    let ring = Ring::new(&mut arbiter, RingRules::default()).unwrap();
    let _ = ring.approach(&arbiter, FIRST, 1, Bearing(0), 0);
    arbiter.tick(FRAME);
    arbiter.lock(FIRST, ring.grid()).unwrap();
    arbiter.remove_pool(ring.attacks()).unwrap();
    let before = arbiter.state_hash();
    assert_eq!(ring.approach(&arbiter, FIRST, 0, Bearing(0), 0), Status::Refused(Error::ZeroCost.into()));
    assert_eq!(ring.finish(&arbiter, FIRST), Outcome::Refused(Error::UnknownPool.into()));
    assert_eq!(arbiter.state_hash(), before);
}

#[test]
fn removing_what_is_left_of_a_ring_is_no_error() {
    let (mut arbiter, _) = fight(PoolRules::default());
    let ring = Ring::new(&mut arbiter, RingRules::default()).unwrap();
    arbiter.remove_pool(ring.grid()).unwrap();
    assert_eq!([ring.remove(&mut arbiter), ring.remove(&mut arbiter)], [Ok(()), Err(Error::UnknownPool)]);
}

#[test]
fn a_child_in_a_removed_roots_row_is_not_served_as_a_root() {
    let (mut arbiter, removed) = fight(PoolRules::budget(1));
    let root = arbiter.add_pool(PoolRules::budget(1)).unwrap();
    let _ = arbiter.request(SECOND, Ask::new(removed));
    arbiter.remove_pool(removed).unwrap();
    let child = arbiter.add_child(root, PoolRules::budget(1)).unwrap();
    assert_eq!(child.index(), removed.index());
    let _ = arbiter.request(FIRST, Ask::new(child));
    arbiter.tick(FRAME);
    assert!(arbiter.holds(FIRST, child));
    assert_eq!(arbiter.audit(), Ok(()));
}

#[test]
fn a_ticket_whose_serial_has_gone_full_circle_since_the_tick_is_taken_in() {
    let (mut arbiter, pool) = fight(PoolRules::budget(1).grant(Grant::SpotOrQueue));
    for _ in 0..=u16::MAX {
        arbiter.release(FIRST, pool);
        assert!(arbiter.request(FIRST, Ask::new(pool)).is_held());
    }
    arbiter.tick(FRAME);
    assert_eq!((arbiter.audit(), arbiter.holders(pool).count()), (Ok(()), 1));
}

#[test]
fn the_time_of_an_old_loss_is_not_in_the_hash_of_a_new_one() {
    let (mut arbiter, pool) = fight(PoolRules::budget(1).lease(FRAME).grant(Grant::SpotOrQueue));
    assert!(arbiter.request(FIRST, Ask::new(pool)).is_held());
    arbiter.tick(FRAME);
    assert!(arbiter.request(FIRST, Ask::new(pool)).is_waiting());
    let mut restored = Subject::boxed();
    restored.restore(&save(&mut arbiter)).unwrap();
    assert_eq!(restored.revoke(FIRST), arbiter.revoke(FIRST));
    assert_eq!(restored.state_hash(), arbiter.state_hash());
}

#[test]
fn a_release_ends_a_run_of_robberies_though_another_claim_ended_first_in_that_frame() {
    let (mut arbiter, pool) = fight(PoolRules::budget(1).steal(0, Duration::ZERO).grant(Grant::SpotOrQueue));
    let other = arbiter.add_pool(PoolRules::budget(1).grant(Grant::SpotOrQueue)).unwrap();
    let (victim, thief) = (Ask::new(pool), Ask::new(pool).priority(1));
    let is_robbed = |arbiter: &mut Subject| {
        while !arbiter.request(FIRST, victim).is_held() {
            arbiter.tick(FRAME);
        }
        assert!(arbiter.request(SECOND, thief).is_waiting());
        arbiter.tick(FRAME);
        let has_robbed = arbiter.holds(SECOND, pool);
        arbiter.release(SECOND, pool);
        has_robbed
    };
    assert_eq!([(); 5].map(|()| is_robbed(&mut arbiter)), [true, true, true, true, false]);
    assert!(arbiter.switch(FIRST, Ask::new(other)).is_held() && arbiter.release(FIRST, other).is_done());
    assert!(is_robbed(&mut arbiter));
}

#[test]
fn a_waiter_that_is_rescored_twice_gets_ahead_of_one_that_holds_the_room() {
    for is_nested in [false, true] {
        let rules = PoolRules::budget(4).order(Order::StrictPriority);
        let (mut arbiter, root) = fight(rules);
        let pool = if is_nested { arbiter.add_child(root, rules).unwrap() } else { root };
        let holder = Agent::new(2, 0);
        arbiter.add_agent(holder).unwrap();
        let [light, heavy] = [2, 3].map(|cost| Ask::new(pool).cost(cost));
        let _ = arbiter.request(holder, light);
        arbiter.tick(FRAME);
        assert!(arbiter.holds(holder, pool) && arbiter.request(FIRST, heavy.priority(10)).is_waiting());
        for priority in [1, 2, 20] {
            assert!(arbiter.request(SECOND, light.priority(priority)).is_waiting());
            arbiter.tick(FRAME);
        }
        assert!(arbiter.holds(SECOND, pool), "nested: {is_nested}");
    }
}
