//! Calls that race to end, keep or follow one ticket.

use combat_tokens::{Ask, Lane, PoolRules};

use crate::race::{A, B, SECOND, ask, given, held_by_a, hold, said, spot, with_and_without_slots};

#[test]
fn release_against_revoke() {
    for rules in [spot(1), PoolRules::budget(1)].into_iter().flat_map(with_and_without_slots) {
        given(move |arbiter| held_by_a(arbiter, rules)).race(
            &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, _| said(arbiter.revoke(A))],
            &["done | done => idle", "Lost(Revoked) | done => A revoked"],
        );
    }
}

#[test]
fn only_the_end_that_won_starts_its_gap() {
    given(|arbiter| held_by_a(arbiter, PoolRules::budget(1).gap_after_release(SECOND))).race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, _| said(arbiter.revoke(A))],
        &["done | done => gap", "Lost(Revoked) | done => A revoked"],
    );
}

#[test]
fn release_against_release() {
    for rules in with_and_without_slots(spot(1)) {
        given(move |arbiter| held_by_a(arbiter, rules)).race(
            &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| said(arbiter.release(A, pool))],
            &["done | NoClaim => idle", "NoClaim | done => idle"],
        );
    }
}

#[test]
fn revoke_against_revoke_reports_once() {
    given(|arbiter| held_by_a(arbiter, spot(1))).race(
        &[|arbiter, _| said(arbiter.revoke(A)), |arbiter, _| said(arbiter.revoke(A))],
        &["done | done => A revoked"],
    );
}

#[test]
fn release_against_claim() {
    for rules in with_and_without_slots(spot(1)) {
        given(move |arbiter| held_by_a(arbiter, rules)).race(
            &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, B, pool)],
            &["done | holds => B holds", "done | Full => idle"],
        );
    }
}

#[test]
fn revoke_against_the_agents_own_claim() {
    for rules in with_and_without_slots(spot(1)) {
        given(move |arbiter| arbiter.add_pool(rules).unwrap()).race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, _| said(arbiter.revoke(A))],
            &["holds | done => A revoked", "Barred | done => idle"],
        );
    }
}

#[test]
fn lock_against_revoke() {
    given(|arbiter| held_by_a(arbiter, spot(1))).race(
        &[|arbiter, &pool| said(arbiter.lock(A, pool)), |arbiter, _| said(arbiter.revoke(A))],
        &["done | done => A revoked", "Lost(Revoked) | done => A revoked"],
    );
}

#[test]
fn refresh_against_revoke() {
    given(|arbiter| held_by_a(arbiter, spot(1))).race(
        &[|arbiter, &pool| said(arbiter.refresh(A, pool)), |arbiter, _| said(arbiter.revoke(A))],
        &["done | done => A revoked", "Lost(Revoked) | done => A revoked"],
    );
}

#[test]
fn release_against_the_revoke_of_what_supports_it() {
    given(|arbiter| {
        held_by_a(arbiter, spot(1).supports(Lane::POSITION));
        held_by_a(arbiter, spot(1).lane(Lane::POSITION))
    })
    .race(
        &[|arbiter, &place| said(arbiter.release(A, place)), |arbiter, _| said(arbiter.revoke(A))],
        &["done | done => A revoked", "Lost(Unsupported) | done => A revoked, A support lost"],
    );
}

#[test]
fn a_late_release_spares_the_next_ticket() {
    given(|arbiter| {
        let pool = arbiter.add_pool(spot(1)).unwrap();
        hold(arbiter, A, Ask::new(pool))
    })
    .race(
        &[
            |arbiter, &old| said(arbiter.release(A, old)),
            |arbiter, &old| said(arbiter.release(A, old)) + ", " + &ask(arbiter, A, old.pool),
        ],
        &[
            "NoClaim | done, holds => A holds",
            "done | NoClaim, holds => A holds",
            // The first release has ended the ticket, and has yet to refund it.
            "done | NoClaim, Full => idle",
        ],
    );
}
