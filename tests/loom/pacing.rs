//! Claims that race with the start of a gap, a refill or a cooldown.

use combat_tokens::{Agent, Ask, Cooldown, Lane, Pool, Scope};

use crate::race::{A, B, SECOND, Small, answer, ask, given, held_by_a, hold, said, spot};

#[test]
fn a_release_that_starts_a_gap_against_a_claim() {
    given(|arbiter| held_by_a(arbiter, spot(1).gap_after_release(SECOND))).race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, B, pool)],
        &["done | Full => gap", "done | Gap => gap"],
    );
}

#[test]
fn the_longer_of_two_named_gaps_stands() {
    given(|arbiter| {
        let pool = held_by_a(arbiter, spot(2));
        hold(arbiter, B, Ask::new(pool));
        pool
    })
    .race(
        &[
            |arbiter, &pool| said(arbiter.release_with_gap(A, pool, SECOND)),
            |arbiter, &pool| said(arbiter.release_with_gap(B, pool, SECOND / 1_000)),
        ],
        &["done | done => gap"],
    );
}

#[test]
fn a_release_that_starts_a_refill_against_a_claim() {
    given(|arbiter| held_by_a(arbiter, spot(1).refill(SECOND))).race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, B, pool)],
        &["done | Full => idle"],
    );
}

#[test]
fn a_gap_from_the_grant_lets_one_in() {
    given(|arbiter| arbiter.add_pool(spot(2).gap_after_grant(SECOND)).unwrap()).race(
        &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| ask(arbiter, B, pool)],
        &[
            "holds | Gap => A holds, gap",
            "holds | Contended => A holds, gap",
            "Gap | holds => B holds, gap",
            "Contended | holds => B holds, gap",
        ],
    );
}

#[test]
fn two_grants_both_raise_the_pressure() {
    given(|arbiter| arbiter.add_pool(spot(2).pressure(2, 0, SECOND)).unwrap()).race(
        &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| ask(arbiter, B, pool)],
        &["holds | holds => A holds, B holds, gap", "holds | Contended => A holds", "Contended | holds => B holds"],
    );
}

/// A pool in each lane, in rows 0 and 1, and a cooldown.
fn two_lanes(arbiter: &mut Small, scope: Scope) -> ([Pool; 2], Cooldown) {
    let rules = [spot(1), spot(1).lane(Lane::POSITION)];
    (rules.map(|rules| arbiter.add_pool(rules).unwrap()), arbiter.add_cooldown(scope, SECOND).unwrap())
}

pub fn ask_cooled(arbiter: &Small, agent: Agent, pool: Pool, cooldown: Cooldown) -> String {
    answer(arbiter.request(agent, Ask::new(pool).cooldown(cooldown)))
}

/// `A` asks in one lane and `rival` in the other, both naming one cooldown.
fn one_gets_the_cooldown(scope: Scope, rival: Agent, rival_holds: &str) {
    given(move |arbiter| (two_lanes(arbiter, scope), rival)).race(
        &[
            |arbiter, &(([left, _], cooldown), _)| ask_cooled(arbiter, A, left, cooldown),
            |arbiter, &(([_, right], cooldown), rival)| ask_cooled(arbiter, rival, right, cooldown),
        ],
        &[
            "holds | Cooling => A holds",
            "holds | Contended => A holds",
            &format!("Cooling | holds in 1 => {rival_holds}"),
            &format!("Contended | holds in 1 => {rival_holds}"),
        ],
    );
}

#[test]
fn a_shared_cooldown_lets_one_agent_in() {
    one_gets_the_cooldown(Scope::Shared, B, "B holds in 1");
}

#[test]
fn a_personal_cooldown_lets_one_lane_in() {
    one_gets_the_cooldown(Scope::Personal, A, "A holds in 1");
}

#[test]
fn cooldowns_reserved_in_opposite_orders_do_not_deadlock() {
    given(|arbiter| {
        let (pools, first) = two_lanes(arbiter, Scope::Shared);
        (pools, first, arbiter.add_cooldown(Scope::Shared, SECOND).unwrap())
    })
    .race(
        &[
            |arbiter, &([left, _], one, two)| answer(arbiter.request(A, Ask::new(left).cooldown(one).cooldown(two))),
            |arbiter, &([_, right], one, two)| answer(arbiter.request(B, Ask::new(right).cooldown(two).cooldown(one))),
        ],
        &[
            "holds | Cooling => A holds",
            "holds | Contended => A holds",
            "Cooling | holds in 1 => B holds in 1",
            "Contended | holds in 1 => B holds in 1",
            "Contended | Contended => idle",
        ],
    );
}

#[test]
fn a_claim_that_loses_to_a_revoke_starts_no_cooldown() {
    given(|arbiter| two_lanes(arbiter, Scope::Shared)).race(
        &[
            |arbiter, &([pool, _], cooldown)| {
                ask_cooled(arbiter, A, pool, cooldown) + ", " + &ask_cooled(arbiter, B, pool, cooldown)
            },
            |arbiter, _| said(arbiter.revoke(A)),
        ],
        &["holds, Cooling | done => A revoked", "Barred, holds | done => B holds"],
    );
}
