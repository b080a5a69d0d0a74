//! Calls that race with the acceptance of a group's offers.

use combat_tokens::{Ask, Grant, Pool, PoolRules};

use crate::race::{A, B, FRAME, Given, ask, given, said};

/// For each way of granting that has a line, a pool that has made offers to `A` and `B`. `B` may have accepted.
fn offered(b_accepts: bool) -> [Given<Pool>; 2] {
    [Grant::AtTick, Grant::SpotOrQueue].map(|grant| {
        given(move |arbiter| {
            let pool = arbiter.add_pool(PoolRules::budget(2).together(2).grant(grant)).unwrap();
            assert!([A, B].into_iter().all(|agent| arbiter.request(agent, Ask::new(pool)).is_waiting()));
            arbiter.tick(FRAME);
            assert!(!b_accepts || arbiter.request(B, Ask::new(pool)).is_waiting());
            pool
        })
    })
}

#[test]
fn two_that_accept_at_once_both_hold_after_the_tick() {
    for given in offered(false) {
        given.race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| arbiter.holds(B, pool).to_string()],
            &["waits | false => A holds, B holds"],
        );
    }
}

#[test]
fn the_last_to_accept_against_its_own_revoke() {
    for given in offered(true) {
        given.race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, _| said(arbiter.revoke(A))],
            &["waits | done => B waits, A revoked", "Lost(Revoked) | done => B waits, A revoked"],
        );
    }
}

#[test]
fn the_last_to_accept_against_its_own_release() {
    for given in offered(true) {
        given.race(
            &[|arbiter, &pool| arbiter.holds(A, pool).to_string(), |arbiter, &pool| said(arbiter.release(A, pool))],
            &["false | done => B waits"],
        );
    }
}

#[test]
fn the_last_to_accept_against_its_partners_release() {
    for given in offered(true) {
        given.race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| said(arbiter.release(B, pool))],
            &["waits | done => A waits"],
        );
    }
}
