//! Claims that race for a cooldown that runs from the end of the attack.

use std::time::Duration;

use combat_tokens::{Ask, Cooldown, Pool, Scope};

use crate::pacing::ask_cooled;
use crate::race::{A, B, SECOND, Small, given, hold, said, spot};

fn roomy(arbiter: &mut Small, scope: Scope) -> (Pool, Cooldown) {
    (arbiter.add_pool(spot(2)).unwrap(), arbiter.add_cooldown_from_end(scope, SECOND).unwrap())
}

#[test]
fn one_of_two_claims_holds_it() {
    given(|arbiter| roomy(arbiter, Scope::Shared))
        .afterwards(|arbiter, &(_, slam)| (arbiter.cooldown_left(A, slam) == Ok(Duration::MAX)).to_string())
        .race(
            &[
                |arbiter, &(pool, slam)| ask_cooled(arbiter, A, pool, slam),
                |arbiter, &(pool, slam)| ask_cooled(arbiter, B, pool, slam),
            ],
            &[
                "holds | Cooling | true => A holds",
                "holds | Contended | true => A holds",
                "Cooling | holds | true => B holds",
                "Contended | holds | true => B holds",
            ],
        );
}

#[test]
fn no_claim_slips_between_a_release_and_its_cooldown() {
    let held = |scope| {
        given(move |arbiter| {
            let (pool, slam) = roomy(arbiter, scope);
            hold(arbiter, A, Ask::new(pool).cooldown(slam));
            // From the grant, it would be over by now.
            arbiter.tick(2 * SECOND);
            (pool, slam, if scope == Scope::Shared { B } else { A })
        })
    };
    for (scope, endings) in [
        (Scope::Shared, &["done | Cooling => idle"][..]),
        (Scope::Personal, &["done | Cooling => idle", "done | holds => idle"]),
    ] {
        held(scope).race(
            &[
                |arbiter, &(pool, ..)| said(arbiter.release(A, pool)),
                |arbiter, &(pool, slam, rival)| ask_cooled(arbiter, rival, pool, slam),
            ],
            endings,
        );
    }
}

#[test]
fn a_claim_that_loses_to_a_revoke_does_not_hold_it() {
    given(|arbiter| roomy(arbiter, Scope::Shared))
        .afterwards(|arbiter, &(pool, slam)| ask_cooled(arbiter, B, pool, slam))
        .race(
            &[|arbiter, &(pool, slam)| ask_cooled(arbiter, A, pool, slam), |arbiter, _| said(arbiter.revoke(A))],
            &["holds | done | Cooling => A revoked", "Barred | done | holds => B holds"],
        );
}
