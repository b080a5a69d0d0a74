//! Two threads that speak for the same agent. One is `Contended` if it finds the other storing new terms.

use std::time::Duration;

use combat_tokens::{Ask, Pool, PoolRules, Slots};

use crate::race::{A, FRAME, SECOND, Small, answer, ask, given, held_by_a, said, spot, with_and_without_slots};

#[test]
fn the_same_ask_twice_draws_once() {
    given(|arbiter| arbiter.add_pool(spot(2)).unwrap()).race(
        &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| ask(arbiter, A, pool)],
        &["holds | holds => A holds", "holds | Contended => A holds", "Contended | holds => A holds"],
    );
}

#[test]
fn asks_of_two_pools_win_one_ticket() {
    for rules in with_and_without_slots(spot(1)) {
        given(move |arbiter| [(); 2].map(|()| arbiter.add_pool(rules).unwrap())).race(
            &[|arbiter, &[left, _]| ask(arbiter, A, left), |arbiter, &[_, right]| ask(arbiter, A, right)],
            &[
                "holds | Busy => A holds",
                "Busy | holds in 1 => A holds in 1",
                "holds | Contended => A holds",
                "Contended | holds in 1 => A holds in 1",
            ],
        );
    }
}

/// Asks whose cost and slot are stored in different words, so that a mix of two would show in the grant.
pub fn ask_for(arbiter: &Small, pool: Pool, cost_and_slot: u8) -> String {
    answer(arbiter.request(A, Ask::new(pool).cost(cost_and_slot.into()).slots(Slots::only(cost_and_slot))))
}

#[test]
fn two_asks_never_mix_their_terms() {
    given(|arbiter| arbiter.add_pool(PoolRules::slots(Slots::first(4))).unwrap()).race(
        &[|arbiter, &pool| ask_for(arbiter, pool, 2), |arbiter, &pool| ask_for(arbiter, pool, 3)],
        &[
            "waits | waits => A offered cost 2 slot 2",
            "waits | waits => A offered cost 3 slot 3",
            "waits | Contended => A offered cost 2 slot 2",
            "Contended | waits => A offered cost 3 slot 3",
        ],
    );
}

#[test]
fn a_revoke_does_not_wait_for_terms_to_be_stored() {
    given(|arbiter| arbiter.add_pool(PoolRules::slots(Slots::first(4))).unwrap()).race(
        &[|arbiter, &pool| ask_for(arbiter, pool, 2), |arbiter, _| said(arbiter.revoke(A))],
        &["waits | done => A revoked", "Barred | done => idle"],
    );
}

#[test]
fn a_new_priority_against_a_release() {
    given(|arbiter| held_by_a(arbiter, PoolRules::budget(1))).race(
        &[
            |arbiter, &pool| answer(arbiter.request(A, Ask::new(pool).priority(5))),
            |arbiter, &pool| said(arbiter.release(A, pool)),
        ],
        &["holds | done => idle", "waits | done => A offered"],
    );
}

#[test]
fn a_release_at_the_tick_against_the_next_request() {
    given(|arbiter| held_by_a(arbiter, PoolRules::budget(1))).race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, A, pool)],
        &["done | holds => idle", "done | waits => A offered"],
    );
}

#[test]
fn a_loss_is_told_once() {
    given(|arbiter| {
        let pool = held_by_a(arbiter, spot(1));
        arbiter.revoke(A);
        pool
    })
    .race(
        &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| ask(arbiter, A, pool)],
        &["Lost(Revoked) | Barred => A revoked", "Barred | Lost(Revoked) => A revoked"],
    );
}

#[test]
fn a_request_cannot_slip_between_a_release_and_its_reissue_delay() {
    for rules in with_and_without_slots(spot(2).reissue(SECOND)) {
        given(move |arbiter| held_by_a(arbiter, rules)).race(
            &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, A, pool)],
            &["done | holds => idle", "done | Reissue => idle"],
        );
    }
}

#[test]
fn one_shove_for_two_reports() {
    given(|arbiter| {
        let pool = arbiter.add_pool(spot(1).shove(1_000, Duration::ZERO, SECOND)).unwrap();
        assert!(arbiter.shove(A, pool, 0).is_err());
        arbiter.tick(FRAME);
        pool
    })
    .race(
        &[|arbiter, &pool| said(arbiter.shove(A, pool, 0)), |arbiter, &pool| said(arbiter.shove(A, pool, 0))],
        &["done | Cooling => idle", "Cooling | done => idle"],
    );
}
