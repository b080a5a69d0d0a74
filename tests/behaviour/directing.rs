//! Cutting in: shutting a pool, revoking its tickets, and replacing its rules mid-fight.

use crate::fight::*;

#[test]
fn a_shut_covers_the_pools_below_evicts_nobody_and_the_longer_one_stands() {
    for (mut fight, level) in fights(WAYS, budget(2)) {
        let target = fight.child(level, budget(2));
        fight.take(A, ask(target));
        fight.step(ms(50));
        for time in [100, 400, 200, 0] {
            fight.shut(level, ms(time)).unwrap();
        }
        fight.take_at(ms(450), B, ask(target));
        fight.unchanged_by(|fight| fight.shut(level, NO_TIME).unwrap());
        assert!(fight.holds(A, target));
    }
}

#[test]
fn a_finisher_shuts_a_pool_until_it_is_reopened() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        fight.shut(pool, FOREVER).unwrap();
        fight.step(FOREVER);
        assert_eq!(fight.try_take(A, ask(pool)), None);
        fight.reopen(pool).unwrap();
        fight.attack(A, ask(pool));
        fight.shut(pool, ms(10)).unwrap();
        let opens = fight.now() + ms(10);
        fight.take_at(opens, B, ask(pool));
    }
}

#[test]
fn reopening_does_not_cut_a_gap_short() {
    for (mut fight, pool) in fights(WAYS, budget(2).gap_after_grant(ms(300))) {
        fight.take(A, ask(pool));
        fight.shut(pool, FOREVER).unwrap();
        assert_eq!(fight.would_grant(B, ask(pool)).unwrap_err().reason, Refusal::Shut);
        fight.reopen(pool).unwrap();
        fight.take_at(ms(300), B, ask(pool));
    }
}

#[test]
fn revoking_a_pool_ends_every_ticket_below_it_and_keeps_the_line() {
    for (mut fight, level) in fights(WAYS_WITH_A_LINE, budget(3)) {
        let target = fight.child(level, budget(2));
        let squad = fight.child(target, budget(2));
        for (agent, pool) in [(A, target), (B, squad), (C, level)] {
            fight.take(agent, ask(pool));
        }
        fight.lock(B, squad).unwrap();
        fight.join_in_turn(&[E, D], ask(squad).cost(2));
        fight.revoke_pool(target).unwrap();
        assert!(!fight.holds(A, target) && !fight.holds(B, squad) && fight.holds(C, level));
        fight.settle();
        assert_eq!((fight.ended(), fight.granted()), (vec![(A, End::Revoked), (B, End::Revoked)], vec![E]));
    }
}

#[test]
fn revoking_the_excess_takes_the_unlocked_then_the_lowest_priority_then_the_longest_held() {
    for (mut fight, level) in fights(WAYS, budget(4)) {
        let target = fight.child(level, budget(4));
        for (agent, pool, priority) in [(A, level, -9), (C, target, 5), (B, level, 5), (D, target, 1)] {
            fight.take(agent, ask(pool).priority(priority));
            fight.step(ms(1));
        }
        fight.lock(A, level).unwrap();
        fight.settle();
        fight.unchanged_by(|fight| fight.revoke_excess(level).unwrap());
        for (capacity, victim) in [(3, D), (2, C), (1, B), (0, A)] {
            fight.set_capacity(level, capacity).unwrap();
            fight.revoke_excess(level).unwrap();
            fight.settle();
            assert_eq!(fight.ended(), [(victim, End::Revoked)]);
        }
    }
}

#[test]
fn revoking_the_excess_takes_blocked_slots_first_and_spares_bypassed_tickets() {
    for (mut fight, ring) in fights(WAYS, slots(3)) {
        fight.set_bypass(ring, true).unwrap();
        fight.take(A, ask(ring).priority(-1));
        fight.set_bypass(ring, false).unwrap();
        for agent in [B, C, D] {
            fight.take(agent, ask(ring));
        }
        fight.lock(D, ring).unwrap();
        fight.set_blocked(ring, Slots::only(2)).unwrap();
        fight.set_capacity(ring, 1).unwrap();
        fight.revoke_excess(ring).unwrap();
        fight.settle();
        assert_eq!(fight.holding(ring), [A, C]);
    }
}

#[test]
fn new_rules_keep_every_ticket_and_govern_its_release_in_any_change_of_way() {
    for way in WAYS {
        for (mut fight, level) in fights(WAYS, budget(2)) {
            let target = fight.child(level, budget(2));
            let tickets = [A, B].map(|agent| fight.take(agent, ask(target)));
            fight.release(B, target);
            let rules = budget(1).grant(way).gap_after_release(ms(300));
            fight.set_rules(level, rules).unwrap();
            fight.step(ms(50));
            assert_eq!((fight.rules(level), fight.way(target), fight.used(level)), (Ok(rules), way, 1));
            assert_eq!(fight.release(A, tickets[0]), Outcome::Done);
            fight.take_at(ms(350), C, ask(target));
        }
    }
}

#[test]
fn a_shorter_lease_starts_from_the_change_and_a_longer_one_from_the_grant() {
    for (lease, expiry) in [(1_000, 6_000), (10_000, 10_000), (20_000, 20_000)] {
        let (mut fight, pool) = fight(budget(1));
        fight.take(A, ask(pool));
        fight.step(ms(5_000));
        fight.set_rules(pool, budget(1).lease(ms(lease))).unwrap();
        fight.ends_at(ms(expiry), A, End::Expired);
    }
}

#[test]
fn a_new_order_sorts_those_who_already_wait_all_over_the_tree() {
    let (mut fight, level) = fight(budget(0));
    let target = fight.child(level, budget(1));
    fight.join(&[A], ask(target));
    fight.step(ms(100));
    fight.join_in_turn(&[B], ask(target).priority(1));
    fight.set_rules(level, budget(1).order(Order::StrictPriority)).unwrap();
    assert_eq!(fight.drain(level), [B, A]);
}

#[test]
fn rules_with_no_line_tell_the_waiters() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(2)) {
        fight.take(A, ask(pool));
        fight.join_in_turn(&[B], ask(pool).cost(2));
        fight.join(&[C], ask(pool).ready(false));
        fight.set_rules(pool, budget(2).grant(Grant::SpotOrRefuse)).unwrap();
        assert!(fight.request(D, ask(pool)).is_held());
        fight.settle();
        assert_eq!(fight.ended(), [(B, End::PoolRemoved), (C, End::PoolRemoved)]);
    }
}

#[test]
fn stealing_can_be_turned_on_and_off_mid_fight() {
    let (mut fight, level) = fight(budget(1));
    let target = fight.child(level, budget(1));
    fight.take(A, ask(target));
    fight.join_in_turn(&[B], ask(target).priority(1));
    fight.set_rules(level, budget(1).steal(0, NO_TIME)).unwrap();
    fight.settle();
    assert_eq!(fight.holding(level), [B]);
    fight.set_rules(level, budget(1)).unwrap();
    fight.join_in_turn(&[C], ask(target).priority(2));
    assert_eq!(fight.holding(level), [B]);
}

#[test]
fn units_that_are_refilling_follow_a_new_rate_and_none_is_lost() {
    for (mut fight, pool) in fights(WAYS, budget(4).refill(ms(9_000))) {
        let rules = fight.rules(pool).unwrap();
        fight.attack(A, ask(pool).cost(4));
        fight.set_rules(pool, rules.refill(ms(100))).unwrap();
        fight.take_at(ms(200), B, ask(pool).cost(2));
        fight.set_rules(pool, rules.refill(NO_TIME)).unwrap();
        fight.settle();
        fight.take(C, ask(pool).cost(2));
    }
}

#[test]
fn slots_can_be_added_and_taken_away_under_live_tickets() {
    for (mut fight, pool) in fights(WAYS, budget(9)) {
        let way = fight.way(pool);
        fight.take(A, ask(pool));
        fight.set_rules(pool, slots(1).grant(way)).unwrap();
        assert_eq!(fight.take(B, ask(pool)).slot, Some(0));
        fight.set_rules(pool, budget(9).grant(way)).unwrap();
        assert_eq!(fight.take(C, ask(pool)).slot, None);
        fight.set_rules(pool, slots(1).grant(way)).unwrap();
        fight.release(A, pool);
        fight.release(C, pool);
        assert_eq!(fight.try_take(D, ask(pool)), None);
        fight.release(B, pool);
        assert_eq!(fight.take(D, ask(pool)).slot, Some(0));
    }
}
