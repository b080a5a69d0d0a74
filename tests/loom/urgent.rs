//! Claims on the spot that may pass a pool's capacity or its pacing, but only so far.

use combat_tokens::{Agent, Ask, Pool};

use crate::race::{A, B, C, SECOND, Small, answer, ask, given, held_by_a, said, spot};

fn urgent(arbiter: &Small, agent: Agent, pool: Pool) -> String {
    answer(arbiter.request(agent, Ask::new(pool).urgent(true)))
}

#[test]
fn two_urgent_claims_for_one_unit_of_headroom() {
    given(|arbiter| held_by_a(arbiter, spot(1).headroom(1))).race(
        &[|arbiter, &pool| urgent(arbiter, B, pool), |arbiter, &pool| urgent(arbiter, C, pool)],
        &["holds | Full => A holds, B holds", "Full | holds => A holds, C holds"],
    );
}

#[test]
fn an_ordinary_claim_never_gets_the_headroom() {
    given(|arbiter| arbiter.add_pool(spot(1).headroom(1)).unwrap()).race(
        &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| urgent(arbiter, B, pool)],
        &["holds | holds => A holds, B holds", "Full | holds => B holds"],
    );
}

#[test]
fn a_minimum_lets_one_through_a_gap_or_a_refill() {
    for (rules, endings) in [
        (spot(3).gap_after_release(SECOND), ["holds | Gap => B holds, gap", "Gap | holds => C holds, gap"]),
        (spot(1).refill(SECOND), ["holds | Full => B holds", "Full | holds => C holds"]),
    ] {
        given(move |arbiter| {
            let pool = held_by_a(arbiter, rules.minimum(1));
            arbiter.release(A, pool);
            pool
        })
        .race(&[|arbiter, &pool| ask(arbiter, B, pool), |arbiter, &pool| ask(arbiter, C, pool)], &endings);
    }
}

#[test]
fn a_release_that_leaves_a_pool_short_against_a_claim() {
    given(|arbiter| held_by_a(arbiter, spot(1).minimum(1).refill(SECOND))).race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, B, pool)],
        &["done | holds => B holds", "done | Full => idle"],
    );
}
