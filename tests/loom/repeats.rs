//! Asks that are answered from what the row remembers, against calls that make that stale.

use combat_tokens::{Ask, Grant, Pool, PoolRules, Slots};

use crate::one_agent::ask_for;
use crate::race::{A, B, C, FRAME, Small, answer, ask, given, held_by_a, said, spot};

/// `A` has asked for two units and slot 2, and a tick has taken that in.
fn asked(arbiter: &mut Small, grant: Grant) -> Pool {
    let pool = arbiter.add_pool(PoolRules::slots(Slots::first(4)).grant(grant)).unwrap();
    if grant == Grant::AtTick {
        arbiter.shut(pool, 2 * FRAME).unwrap();
    }
    ask_for(arbiter, pool, 2);
    arbiter.tick(FRAME);
    pool
}

fn follow_up(arbiter: &Small, pool: Pool) -> String {
    answer(arbiter.switch(A, Ask::new(pool).cost(3).slots(Slots::only(3))))
}

#[test]
fn a_waiters_repeat_against_a_change_of_terms() {
    given(|arbiter| asked(arbiter, Grant::AtTick)).race(
        &[|arbiter, &pool| ask_for(arbiter, pool, 2), |arbiter, &pool| ask_for(arbiter, pool, 3)],
        &[
            "waits | waits => A offered cost 2 slot 2",
            "waits | waits => A offered cost 3 slot 3",
            "Contended | waits => A offered cost 3 slot 3",
        ],
    );
}

#[test]
fn a_holders_repeat_never_gets_the_follow_ups_ticket() {
    given(|arbiter| asked(arbiter, Grant::SpotOrRefuse)).race(
        &[|arbiter, &pool| ask_for(arbiter, pool, 2), |arbiter, &pool| follow_up(arbiter, pool)],
        &[
            "holds cost 2 slot 2 | holds cost 3 slot 3 => A holds cost 3 slot 3",
            "Busy | holds cost 3 slot 3 => A holds cost 3 slot 3",
            "Contended | holds cost 3 slot 3 => A holds cost 3 slot 3",
        ],
    );
}

#[test]
fn an_ask_on_the_new_terms_never_gets_the_old_ticket() {
    given(|arbiter| asked(arbiter, Grant::SpotOrRefuse)).race(
        &[|arbiter, &pool| ask_for(arbiter, pool, 3), |arbiter, &pool| follow_up(arbiter, pool)],
        &[
            "holds cost 3 slot 3 | holds cost 3 slot 3 => A holds cost 3 slot 3",
            "Busy | holds cost 3 slot 3 => A holds cost 3 slot 3",
            "Contended | holds cost 3 slot 3 => A holds cost 3 slot 3",
        ],
    );
}

#[test]
fn a_remembered_refusal_does_not_outlast_a_release() {
    for refused_before in [false, true] {
        given(move |arbiter| {
            let pool = held_by_a(arbiter, spot(1));
            assert!(!refused_before || ask(arbiter, B, pool) == "Full");
            pool
        })
        .afterwards(|arbiter, &pool| ask(arbiter, B, pool))
        .race(
            &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, B, pool)],
            &["done | Full | holds => B holds", "done | holds | holds => B holds"],
        );
    }
}

#[test]
fn a_refusal_for_a_ticket_that_came_and_went_is_not_remembered() {
    given(|arbiter| arbiter.add_pool(spot(1)).unwrap()).afterwards(|arbiter, &pool| ask(arbiter, B, pool)).race(
        &[
            |arbiter, &pool| ask(arbiter, A, pool) + ", " + &said(arbiter.release(A, pool)),
            |arbiter, &pool| ask(arbiter, B, pool),
        ],
        &[
            "holds, done | Full | holds => B holds",
            "holds, done | holds | holds => B holds",
            "Full, NoClaim | holds | holds => B holds",
        ],
    );
}

#[test]
fn a_refusal_against_the_same_agents_grant_hides_no_holder() {
    given(|arbiter| {
        let pool = arbiter.add_pool(spot(3)).unwrap();
        assert_eq!([B, C].map(|agent| ask(arbiter, agent, pool)), ["holds"; 2]);
        pool
    })
    .race(
        &[|arbiter, &pool| answer(arbiter.request(A, Ask::new(pool).cost(2))), |arbiter, &pool| ask(arbiter, A, pool)],
        &[
            "Full | holds => A holds, B holds, C holds",
            "Busy | holds => A holds, B holds, C holds",
            "Contended | holds => A holds, B holds, C holds",
            "Full | Contended => B holds, C holds",
        ],
    );
}
