//! Follow-ups, which change what a ticket draws and keep its serial.

use combat_tokens::{Ask, Grant, Pool, PoolRules};

use crate::race::{A, B, Small, answer, ask, given, hold, said, spot};

fn holding(arbiter: &mut Small, rules: PoolRules, cost: u16) -> Pool {
    let pool = arbiter.add_pool(rules).unwrap();
    hold(arbiter, A, Ask::new(pool).cost(cost));
    pool
}

fn follow_up(arbiter: &Small, pool: Pool, cost: u16) -> String {
    answer(arbiter.switch(A, Ask::new(pool).cost(cost)))
}

#[test]
fn a_dearer_follow_up_against_a_revoke() {
    for (rules, answer) in [(spot(2), "holds cost 2"), (PoolRules::budget(2), "waits")] {
        given(move |arbiter| holding(arbiter, rules, 1)).race(
            &[|arbiter, &pool| follow_up(arbiter, pool, 2), |arbiter, _| said(arbiter.revoke(A))],
            &[&format!("{answer} | done => A revoked"), "Lost(Revoked) | done => A revoked"],
        );
    }
}

#[test]
fn a_cheaper_follow_up_against_a_revoke() {
    for rules in [spot(2), PoolRules::budget(2)] {
        given(move |arbiter| holding(arbiter, rules, 2)).race(
            &[|arbiter, &pool| follow_up(arbiter, pool, 1), |arbiter, _| said(arbiter.revoke(A))],
            &["holds | done => A revoked", "Lost(Revoked) | done => A revoked"],
        );
    }
}

#[test]
fn a_dearer_follow_up_against_a_claim() {
    let queue = PoolRules::budget(2).grant(Grant::SpotOrQueue);
    let endings = [
        (spot(2), ["holds cost 2 | Full => A holds cost 2", "Full | holds => A holds, B holds"]),
        (queue, ["holds cost 2 | waits => A holds cost 2, B waits", "waits | holds => A holds, B holds"]),
    ];
    for (rules, endings) in endings {
        given(move |arbiter| holding(arbiter, rules, 1))
            .race(&[|arbiter, &pool| follow_up(arbiter, pool, 2), |arbiter, &pool| ask(arbiter, B, pool)], &endings);
    }
}

#[test]
fn a_follow_up_at_the_tick_goes_before_a_claim_in_either_order() {
    given(|arbiter| holding(arbiter, PoolRules::budget(2), 1)).race(
        &[|arbiter, &pool| follow_up(arbiter, pool, 2), |arbiter, &pool| ask(arbiter, B, pool)],
        &["waits | waits => A holds cost 2, B waits"],
    );
}

#[test]
fn a_cheaper_follow_up_against_a_claim_for_what_it_frees() {
    given(|arbiter| holding(arbiter, spot(2), 2)).race(
        &[|arbiter, &pool| follow_up(arbiter, pool, 1), |arbiter, &pool| ask(arbiter, B, pool)],
        &["holds | holds => A holds, B holds", "holds | Full => A holds"],
    );
}

#[test]
fn a_follow_up_against_a_release() {
    given(|arbiter| holding(arbiter, spot(2), 1)).race(
        &[|arbiter, &pool| follow_up(arbiter, pool, 2), |arbiter, &pool| said(arbiter.release(A, pool))],
        &[
            "holds cost 2 | done => idle",
            "holds cost 2 | done => A holds cost 2",
            // The release has yet to refund the ticket.
            "Full | done => idle",
        ],
    );
}

#[test]
fn a_lock_outlasts_a_follow_up() {
    given(|arbiter| holding(arbiter, spot(2), 1))
        .afterwards(|arbiter, &pool| arbiter.is_locked(A, pool).to_string())
        .race(
            &[|arbiter, &pool| follow_up(arbiter, pool, 2), |arbiter, &pool| said(arbiter.lock(A, pool))],
            &["holds cost 2 | done | true => A holds cost 2"],
        );
}
