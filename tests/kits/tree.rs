//! The behaviour-tree nodes.

use combat_tokens::kit::NodeStatus::{Failure, Running, Success};
use combat_tokens::kit::TreeNodes;
use combat_tokens::{Grant, Lane, PoolRules};

use crate::*;

fn duel<const N: usize>(grant: Grant) -> (Box<Fight>, Ask, [TreeNodes; N], [Agent; N]) {
    let (mut arbiter, agents) = fight();
    let ask = Ask::new(arbiter.add_pool(PoolRules::budget(1).grant(grant)).unwrap());
    (arbiter, ask, agents.map(TreeNodes::new), agents)
}

#[test]
fn wait_for_succeeds_once_the_holder_gives_back_however_the_pool_grants() {
    for grant in [Grant::AtTick, Grant::SpotOrQueue, Grant::SpotOrRefuse] {
        let (mut arbiter, ask, [mut first, mut second], _) = duel(grant);
        assert_eq!(first.request(&arbiter, ask), (grant != Grant::AtTick).into());
        assert_eq!(second.request(&arbiter, ask), Failure);
        step(&mut arbiter, FRAME);
        assert_eq!([first.wait_for(&arbiter, ask), second.wait_for(&arbiter, ask)], [Success, Running]);
        assert_eq!([first.holds(&arbiter), second.holds(&arbiter)], [Success, Failure]);
        first.release(&arbiter);
        step(&mut arbiter, FRAME);
        assert_eq!([first.holds(&arbiter), second.wait_for(&arbiter, ask)], [Failure, Success]);
    }
}

#[test]
fn a_failed_request_keeps_its_place_and_an_aborted_one_does_not() {
    for aborts in [false, true] {
        let (mut arbiter, ask, [mut holder, mut early, mut late], agents) = duel(Grant::SpotOrQueue);
        assert_eq!([holder.request(&arbiter, ask), early.request(&arbiter, ask)], [Success, Failure]);
        step(&mut arbiter, FRAME);
        assert_eq!(late.request(&arbiter, ask), Failure);
        if aborts {
            early.release(&arbiter);
        }
        holder.release(&arbiter);
        step(&mut arbiter, FRAME);
        assert_eq!(agents.map(|agent| arbiter.holds(agent, ask.pool())), [false, !aborts, aborts]);
    }
}

#[test]
fn after_tick_withdraws_the_claim_of_a_tree_that_moved_on() {
    let (mut arbiter, ask, [mut holder, mut waiter], agents) = duel(Grant::SpotOrQueue);
    assert_eq!([holder.request(&arbiter, ask), waiter.request(&arbiter, ask)], [Success, Failure]);
    for _ in 0..3 {
        holder.after_tick(&arbiter);
        waiter.after_tick(&arbiter);
        step(&mut arbiter, FRAME);
        assert!(arbiter.status(agents[1], ask.pool()).is_waiting());
        assert_eq!([holder.holds(&arbiter), waiter.wait_for(&arbiter, ask)], [Success, Running]);
    }
    for _ in 0..2 {
        holder.after_tick(&arbiter);
        waiter.after_tick(&arbiter);
        step(&mut arbiter, FRAME);
    }
    assert_eq!((arbiter.events().len(), arbiter.pool_stats(ask.pool()).unwrap().in_use), (0, 0));
}

#[test]
fn the_condition_fails_once_the_ticket_is_taken_away_and_waiting_goes_on() {
    let (mut arbiter, ask, [mut nodes], [agent]) = duel(Grant::SpotOrRefuse);
    assert_eq!(nodes.request(&arbiter, ask), Success);
    arbiter.revoke(agent);
    assert_eq!([nodes.holds(&arbiter), nodes.wait_for(&arbiter, ask)], [Failure, Running]);
    step(&mut arbiter, FRAME);
    assert_eq!(nodes.wait_for(&arbiter, ask), Success);
}

#[test]
fn wait_for_fails_when_waiting_cannot_help() {
    let (mut arbiter, ask, [mut holder, mut waiter], _) = duel(Grant::SpotOrQueue);
    let impatient = ask.give_up_after(secs(1));
    assert_eq!([holder.request(&arbiter, ask), waiter.wait_for(&arbiter, impatient)], [Success, Running]);
    step(&mut arbiter, secs(1));
    assert_eq!(waiter.wait_for(&arbiter, impatient), Failure);
    assert_eq!([holder.wait_for(&arbiter, ask.cost(0)), holder.holds(&arbiter)], [Failure, Success]);
    arbiter.remove_pool(ask.pool()).unwrap();
    assert_eq!(waiter.wait_for(&arbiter, ask), Failure);
}

#[test]
fn another_branchs_ask_replaces_the_claim() {
    let (mut arbiter, [agent]) = fight();
    let rules = PoolRules::budget(5).grant(Grant::SpotOrQueue);
    let [melee, ranged, voice] = [rules, rules, rules.lane(Lane::VOICE)].map(|rules| arbiter.add_pool(rules).unwrap());
    let mut nodes = TreeNodes::new(agent);
    for (pool, cost, in_use) in
        [(melee, 1, [1, 0, 0]), (melee, 3, [3, 0, 0]), (ranged, 1, [0, 1, 0]), (voice, 2, [0, 0, 2])]
    {
        assert_eq!(nodes.request(&arbiter, Ask::new(pool).cost(cost)), Success);
        assert_eq!([melee, ranged, voice].map(|pool| arbiter.pool_stats(pool).unwrap().in_use), in_use);
    }
}

#[test]
fn a_claim_that_other_code_made_is_left_alone() {
    let (arbiter, ask, [mut nodes], [agent]) = duel(Grant::SpotOrQueue);
    assert!(arbiter.request(agent, ask).is_held());
    assert_eq!([nodes.wait_for(&arbiter, ask.cost(2)), nodes.holds(&arbiter)], [Failure, Failure]);
    nodes.release(&arbiter);
    assert!(arbiter.holds(agent, ask.pool()));
}

#[test]
fn a_ticket_is_held_and_given_back_after_its_pool_has_been_merged() {
    for grant in [Grant::AtTick, Grant::SpotOrQueue] {
        let (mut arbiter, ask, [mut nodes], _) = duel(grant);
        let merged = arbiter.add_pool(PoolRules::budget(1).grant(grant)).unwrap();
        if nodes.wait_for(&arbiter, ask) == Running {
            step(&mut arbiter, FRAME);
            assert_eq!(nodes.holds(&arbiter), Success);
        }
        arbiter.merge_pools(ask.pool(), merged).unwrap();
        assert_eq!(nodes.holds(&arbiter), Success);
        nodes.release(&arbiter);
        step(&mut arbiter, FRAME);
        assert_eq!(arbiter.pool_stats(merged).unwrap().in_use, 0);
    }
}

#[test]
fn a_later_ticket_is_left_alone_when_the_pool_has_gone() {
    let (mut arbiter, ask, [mut nodes], [agent]) = duel(Grant::SpotOrQueue);
    let other = arbiter.add_pool(PoolRules::budget(1).grant(Grant::SpotOrQueue)).unwrap();
    assert_eq!(nodes.request(&arbiter, ask), Success);
    arbiter.remove_pool(ask.pool()).unwrap();
    step(&mut arbiter, FRAME);
    assert!(arbiter.request(agent, Ask::new(other)).is_held());
    assert_eq!(nodes.holds(&arbiter), Failure);
    nodes.release(&arbiter);
    assert!(arbiter.holds(agent, other));
}
