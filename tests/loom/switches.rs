//! Switches, which count the old ticket as credit before they own it.
//!
//! A loss is news only to an ask of the pool that it was from, so a switch to another that comes too late is `Barred`.

use combat_tokens::{Ask, Grant, Pool, PoolRules, Slots};

use crate::race::{A, B, Small, answer, ask, given, held_by_a, hold, said, spot};
use crate::supply::siblings;

/// `A` holds the left of two siblings, and with it all of their root.
fn holding_left(arbiter: &mut Small) -> [Pool; 2] {
    let [left, right] = siblings(arbiter, spot(1));
    hold(arbiter, A, Ask::new(left));
    [left, right]
}

fn switch(arbiter: &Small, ask: Ask) -> String {
    answer(arbiter.switch(A, ask))
}

#[test]
fn a_switch_against_a_claim_for_the_new_pool() {
    given(|arbiter| {
        held_by_a(arbiter, spot(1));
        arbiter.add_pool(spot(1)).unwrap()
    })
    .race(
        &[|arbiter, &new| switch(arbiter, Ask::new(new)), |arbiter, &new| ask(arbiter, B, new)],
        &["holds in 1 | Full => A holds in 1", "Full | holds in 1 => A holds, B holds in 1"],
    );
}

#[test]
fn a_switch_never_lets_go_of_a_shared_ancestor() {
    given(holding_left).race(
        &[|arbiter, &[_, right]| switch(arbiter, Ask::new(right)), |arbiter, &[left, _]| ask(arbiter, B, left)],
        &["holds in 2 | Full => A holds in 2"],
    );
}

#[test]
fn a_switch_whose_ancestors_a_revoke_refunds_and_another_claims() {
    given(holding_left).race(
        &[
            |arbiter, &[_, right]| switch(arbiter, Ask::new(right)),
            |arbiter, &[left, _]| said(arbiter.revoke(A)) + ", " + &ask(arbiter, B, left),
        ],
        &[
            "Barred | done, holds in 1 => B holds in 1, A revoked",
            "holds in 2 | done, holds in 1 => B holds in 1, A revoked",
            // The switch has yet to refund the pool that it left.
            "holds in 2 | done, Full => A revoked",
        ],
    );
}

#[test]
fn a_switch_whose_slot_a_revoke_frees_and_another_takes() {
    given(|arbiter| held_by_a(arbiter, PoolRules::slots(Slots::first(1)).capacity(3).grant(Grant::SpotOrRefuse))).race(
        &[
            |arbiter, &pool| switch(arbiter, Ask::new(pool).cost(2)),
            |arbiter, &pool| said(arbiter.revoke(A)) + ", " + &ask(arbiter, B, pool),
        ],
        &["Lost(Revoked) | done, holds => B holds, A revoked", "holds cost 2 | done, holds => B holds, A revoked"],
    );
}

#[test]
fn a_switch_against_a_release() {
    given(holding_left).race(
        &[
            |arbiter, &[_, right]| switch(arbiter, Ask::new(right)),
            |arbiter, &[left, _]| said(arbiter.release(A, left)),
        ],
        &[
            "holds in 2 | done => A holds in 2",
            "holds in 2 | NoClaim => A holds in 2",
            // The release has yet to refund the root.
            "Full | done => idle",
        ],
    );
}

#[test]
fn a_switch_against_a_lock() {
    given(holding_left).race(
        &[|arbiter, &[_, right]| switch(arbiter, Ask::new(right)), |arbiter, &[left, _]| said(arbiter.lock(A, left))],
        &["holds in 2 | NoClaim => A holds in 2", "Locked | done => A holds in 1"],
    );
}

#[test]
fn two_switches_do_not_spend_one_credit_twice() {
    given(|arbiter| held_by_a(arbiter, spot(6))).race(
        &[
            |arbiter, &pool| switch(arbiter, Ask::new(pool).cost(2)),
            |arbiter, &pool| switch(arbiter, Ask::new(pool).cost(3)),
        ],
        &[
            "holds cost 2 | holds cost 3 => A holds cost 2",
            "holds cost 2 | holds cost 3 => A holds cost 3",
            "holds cost 2 | Contended => A holds cost 2",
            "Contended | holds cost 3 => A holds cost 3",
        ],
    );
}

#[test]
fn a_switch_into_a_line_against_a_revoke() {
    given(|arbiter| {
        held_by_a(arbiter, spot(1));
        arbiter.add_pool(PoolRules::budget(1)).unwrap()
    })
    .race(
        &[|arbiter, &new| switch(arbiter, Ask::new(new)), |arbiter, _| said(arbiter.revoke(A))],
        &["waits | done => A revoked", "Barred | done => A revoked"],
    );
}
