//! Expiry, refresh, lock and unlock.

use crate::fight::*;

#[test]
fn a_forgotten_ticket_expires_after_ten_seconds_and_the_next_agent_gets_it() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        fight.step(ms(300));
        fight.take(A, ask(pool));
        fight.take_at(ms(10_300), B, ask(pool));
        assert_eq!((fight.ended(), fight.stats(pool).expiries), (vec![(A, End::Expired)], 1));
    }
}

#[test]
fn a_lease_counts_from_the_pickup_and_not_from_the_request_or_the_offer() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1)) {
        let brief = ask(pool).lease(ms(1_000));
        fight.take(A, ask(pool));
        fight.join(&[B], brief);
        fight.step(ms(5_000));
        fight.release(A, pool);
        fight.step(ms(16));
        fight.step(ms(100));
        assert!(fight.request(B, brief).is_held());
        fight.ends_at(ms(6_116), B, End::Expired);
    }
}

#[test]
fn an_ask_may_set_a_shorter_or_a_longer_lease_than_the_pools() {
    for (mut fight, pool) in fights(WAYS, budget(3).lease(ms(2_000))) {
        fight.take(A, ask(pool).lease(ms(3_000)));
        fight.take(B, ask(pool));
        fight.take(C, ask(pool).lease(ms(1_000)));
        for (time, agent) in [(1_000, C), (2_000, B), (3_000, A)] {
            fight.ends_at(ms(time), agent, End::Expired);
        }
    }
}

#[test]
fn a_lease_may_last_for_ever() {
    for (mut fight, pool) in fights(WAYS, budget(2).lease(FOREVER)) {
        fight.take(A, ask(pool));
        fight.take(B, ask(pool));
        fight.lock(B, pool).unwrap();
        fight.step(FOREVER);
        assert_eq!(fight.holding(pool), [A, B]);
    }
}

#[test]
fn a_pause_runs_no_lease_down() {
    let (mut fight, pool) = fight(budget(1).lease(INSTANT));
    fight.take(A, ask(pool));
    (0..100).for_each(|_| fight.settle());
    assert_eq!((fight.holds(A, pool), fight.now()), (true, NO_TIME));
}

#[test]
fn a_refresh_starts_the_lease_again_for_this_ticket_only() {
    for (mut fight, pool) in fights(WAYS, budget(1).lease(ms(1_000))) {
        fight.take(A, ask(pool));
        fight.step(ms(900));
        assert_eq!(fight.refresh(A, pool), Ok(()));
        fight.ends_at(ms(1_900), A, End::Expired);
        assert_eq!(fight.refresh(A, pool), Err(Refusal::Lost(End::Expired)));
    }
}

#[test]
fn a_locked_ticket_lasts_thirty_seconds_from_its_grant_unless_the_rules_say_otherwise() {
    let cases =
        [(budget(1), 30_000), (budget(1).locked_lease(ms(12_000)), 12_000), (budget(1).lease(ms(45_000)), 45_000)];
    for (rules, limit) in cases {
        for (mut fight, pool) in fights(WAYS, rules) {
            fight.take(A, ask(pool));
            fight.step(ms(1_000));
            assert_eq!(fight.lock(A, pool), Ok(()));
            fight.ends_at(ms(limit), A, End::Expired);
        }
    }
}

#[test]
fn a_locked_lease_may_be_the_shorter_one() {
    let (mut fight, pool) = fight(budget(1).locked_lease(ms(2_000)));
    fight.take(A, ask(pool));
    fight.step(ms(1_000));
    fight.lock(A, pool).unwrap();
    fight.ends_at(ms(2_000), A, End::Expired);
}

#[test]
fn asking_again_and_refreshing_keep_a_lock() {
    let (mut fight, pool) = fight(budget(1));
    let ticket = fight.take(A, ask(pool));
    fight.lock(A, ticket).unwrap();
    fight.step(ms(5_000));
    assert_eq!(fight.request(A, ask(pool).priority(7)), Status::Held(ticket));
    assert_eq!((fight.refresh(A, ticket), fight.lock(A, ticket)), (Ok(()), Ok(())));
    fight.ends_at(ms(35_000), A, End::Expired);
}

#[test]
fn unlocking_brings_the_ordinary_lease_back() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        fight.take(A, ask(pool));
        fight.lock(A, pool).unwrap();
        fight.step(ms(1_000));
        assert_eq!(fight.unlock(A, pool), Ok(()));
        fight.ends_at(ms(10_000), A, End::Expired);
    }
}

#[test]
fn a_lock_fails_without_a_ticket() {
    let (mut fight, pool) = fight(budget(1));
    fight.take(A, ask(pool));
    fight.join(&[B], ask(pool));
    fight.revoke(A);
    fight.unchanged_by(|fight| {
        assert_eq!(fight.lock(A, pool), Err(Refusal::Lost(End::Revoked)));
        for agent in [B, C] {
            assert_eq!([fight.lock(agent, pool), fight.refresh(agent, pool)], [Err(Refusal::NoClaim); 2]);
            assert_eq!(fight.unlock(agent, pool), Err(Refusal::NoClaim));
        }
    });
}

#[test]
fn holds_lock_unlock_and_refresh_take_an_offer_but_looking_does_not() {
    let (mut fight, pool) = fight(budget(5));
    fight.join(&[A, B, C, D, E], ask(pool));
    fight.settle();
    fight.lock(A, pool).unwrap();
    fight.unlock(B, pool).unwrap();
    fight.refresh(C, pool).unwrap();
    assert!(fight.holds(E, pool));
    assert_eq!((fight.status(D, pool), fight.is_locked(D, pool)), (WAITING, false));
    fight.ends_at(ms(500), D, End::Unclaimed);
}

#[test]
fn an_offer_ends_by_whichever_limit_comes_first_and_the_lease_is_not_one() {
    for (lease, pickup, give_up, time, reason) in [
        (100, 200, 300, 200, End::Unclaimed),
        (300, 100, 200, 100, End::Unclaimed),
        (200, 300, 100, 100, End::GaveUp),
        (100, 100, 300, 100, End::Unclaimed),
        (100, 100, 100, 100, End::GaveUp),
    ] {
        let (mut fight, pool) = fight(budget(1).lease(ms(lease)).pickup(ms(pickup)));
        fight.join(&[A], ask(pool).give_up_after(ms(give_up)));
        fight.settle();
        fight.ends_at(ms(time), A, reason);
    }
}
