//! Calls that race with the taking of an offer.

use combat_tokens::{Agent, Ask, Cooldown, Grant, Lane, Pool, PoolRules, Scope};

use crate::pacing::ask_cooled;
use crate::race::{A, B, C, FRAME, SECOND, Small, answer, ask, given, said, spot};

/// A pool for each way of granting that has a line.
fn with_a_line(capacity: u16) -> [PoolRules; 2] {
    [Grant::AtTick, Grant::SpotOrQueue].map(|grant| PoolRules::budget(capacity).grant(grant))
}

/// A new pool that has made `A` an offer for `terms`.
fn offered_to_a(arbiter: &mut Small, rules: PoolRules, terms: impl Fn(Ask) -> Ask) -> Pool {
    let pool = arbiter.add_pool(rules).unwrap();
    // Shut, so that the ask joins the line even on the spot.
    arbiter.shut(pool, FRAME).unwrap();
    assert!(arbiter.request(A, terms(Ask::new(pool))).is_waiting());
    arbiter.tick(FRAME);
    assert!(arbiter.holders(pool).any(|holder| holder.offered));
    pool
}

fn take(arbiter: &Small, pool: Pool) -> String {
    arbiter.holds(A, pool).to_string()
}

fn turns(arbiter: &Small) -> String {
    format!("turns {}", arbiter.agent_stats(A, Lane::ATTACK).unwrap().turns)
}

#[test]
fn a_take_against_a_revoke_starts_a_gap_only_if_it_won() {
    for rules in with_a_line(1) {
        given(move |arbiter| offered_to_a(arbiter, rules.gap_after_grant(SECOND), |ask| ask)).race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, _| said(arbiter.revoke(A))],
            &["holds | done => A revoked, gap", "Lost(Revoked) | done => A revoked"],
        );
    }
}

#[test]
fn a_take_against_a_release_is_an_attack_only_if_it_won() {
    for rules in with_a_line(1) {
        given(move |arbiter| offered_to_a(arbiter, rules.gap_after_release(SECOND), |ask| ask))
            .afterwards(|arbiter, _| turns(arbiter))
            .race(
                &[|arbiter, &pool| take(arbiter, pool), |arbiter, &pool| said(arbiter.release(A, pool))],
                &["true | done | turns 1 => gap", "false | done | turns 0 => idle"],
            );
    }
}

#[test]
fn two_takes_start_one_turn() {
    for rules in with_a_line(1) {
        given(move |arbiter| offered_to_a(arbiter, rules, |ask| ask)).afterwards(|arbiter, _| turns(arbiter)).race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| take(arbiter, pool)],
            &["holds | true | turns 1 => A holds"],
        );
    }
}

#[test]
fn a_take_of_part_against_a_take_of_all() {
    for rules in with_a_line(3) {
        given(move |arbiter| offered_to_a(arbiter, rules, |ask| ask.cost(3))).race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| take(arbiter, pool)],
            &["holds | true => A holds", "Busy | true => A holds cost 3"],
        );
    }
}

#[test]
fn a_take_against_an_ask_that_sends_the_offer_back() {
    for rules in with_a_line(2) {
        given(move |arbiter| offered_to_a(arbiter, rules, |ask| ask)).race(
            &[
                |arbiter, &pool| answer(arbiter.request(A, Ask::new(pool).cost(2))),
                |arbiter, &pool| take(arbiter, pool),
            ],
            &["waits | false => A offered cost 2", "Busy | true => A holds"],
        );
    }
}

#[test]
fn an_offer_that_is_given_up_against_a_claim_on_the_spot() {
    given(|arbiter| offered_to_a(arbiter, PoolRules::budget(1).grant(Grant::SpotOrQueue), |ask| ask)).race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, C, pool)],
        &["done | holds => C holds", "done | waits => C offered"],
    );
}

/// An offer to `A` in row 0, which names the cooldown if `named`, and a pool with no line in the other lane.
fn offer_and_cooldown(arbiter: &mut Small, scope: Scope, named: bool) -> ([Pool; 2], Cooldown) {
    let [first, other] = [spot(1), spot(1).lane(Lane::POSITION)].map(|rules| arbiter.add_pool(rules).unwrap());
    let cooldown = arbiter.add_cooldown(scope, SECOND).unwrap();
    arbiter.remove_pool(first).unwrap();
    let terms = |ask: Ask| if named { ask.cooldown(cooldown) } else { ask };
    ([offered_to_a(arbiter, PoolRules::budget(1), terms), other], cooldown)
}

#[test]
fn no_reservation_slips_between_a_take_and_its_cooldown() {
    for (scope, rival) in [(Scope::Shared, B), (Scope::Personal, A)] {
        given(move |arbiter| (offer_and_cooldown(arbiter, scope, true), rival)).race(
            &[
                |arbiter, &(([pool, _], _), _)| take(arbiter, pool),
                |arbiter, &(([_, other], cooldown), rival): &(_, Agent)| ask_cooled(arbiter, rival, other, cooldown),
            ],
            &["true | Cooling => A holds"],
        );
    }
}

#[test]
fn a_take_that_adds_a_personal_cooldown_against_the_other_lane() {
    given(|arbiter| offer_and_cooldown(arbiter, Scope::Personal, false)).race(
        &[
            |arbiter, &([pool, _], cooldown)| ask_cooled(arbiter, A, pool, cooldown),
            |arbiter, &([_, other], cooldown)| ask_cooled(arbiter, A, other, cooldown),
        ],
        &[
            "holds | Cooling => A holds",
            "holds | Contended => A holds",
            "waits | holds in 1 => A waits, A holds in 1",
            "Contended | holds in 1 => A offered, A holds in 1",
        ],
    );
}
