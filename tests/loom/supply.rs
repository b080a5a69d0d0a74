//! Agents that race for what a pool has left.

use combat_tokens::{Agent, Ask, Grant, Pool, PoolRules, Slots};
use loom::cell::UnsafeCell;

use crate::race::{A, B, C, SECOND, Small, answer, ask, given, held_by_a, said, spot, with_and_without_slots};

fn slots(count: u8) -> PoolRules {
    PoolRules::slots(Slots::first(count)).grant(Grant::SpotOrRefuse)
}

#[test]
fn last_unit() {
    for rules in with_and_without_slots(spot(1)) {
        given(move |arbiter| arbiter.add_pool(rules).unwrap()).race(
            &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| ask(arbiter, B, pool)],
            &["holds | Full => A holds", "Full | holds => B holds"],
        );
    }
}

#[test]
fn last_slot() {
    given(|arbiter| held_by_a(arbiter, slots(2))).race(
        &[|arbiter, &pool| ask(arbiter, B, pool), |arbiter, &pool| ask(arbiter, C, pool)],
        &[
            "holds slot 1 | SlotsTaken => A holds, B holds slot 1",
            "SlotsTaken | holds slot 1 => A holds, C holds slot 1",
        ],
    );
}

#[test]
fn the_loser_of_a_slot_takes_the_next() {
    given(|arbiter| arbiter.add_pool(slots(2)).unwrap()).race(
        &[|arbiter, &pool| ask(arbiter, A, pool), |arbiter, &pool| ask(arbiter, B, pool)],
        &["holds | holds slot 1 => A holds, B holds slot 1", "holds slot 1 | holds => A holds slot 1, B holds"],
    );
}

#[test]
fn weighted_claims_with_a_fallback() {
    given(|arbiter| arbiter.add_pool(spot(4)).unwrap()).race(
        &[
            |arbiter, &pool| answer(arbiter.request(A, Ask::new(pool).cost(3))),
            |arbiter, &pool| answer(arbiter.request(B, Ask::new(pool).cost(2).fallback())),
        ],
        &["holds cost 3 | holds => A holds cost 3, B holds", "Full | holds cost 2 => B holds cost 2"],
    );
}

/// Two children of one unit each, in rows 1 and 2, below `root`.
pub fn siblings(arbiter: &mut Small, root: PoolRules) -> [Pool; 2] {
    let root = arbiter.add_pool(root).unwrap();
    [(); 2].map(|()| arbiter.add_child(root, spot(1)).unwrap())
}

#[test]
fn nested_claims_roll_back() {
    given(|arbiter| siblings(arbiter, spot(1))).race(
        &[|arbiter, &[left, _]| ask(arbiter, A, left), |arbiter, &[_, right]| ask(arbiter, B, right)],
        &["holds in 1 | Full => A holds in 1", "Full | holds in 2 => B holds in 2"],
    );
}

#[test]
fn a_rollback_starts_no_gap() {
    given(|arbiter| {
        let root = arbiter.add_pool(spot(1)).unwrap();
        [root, arbiter.add_child(root, spot(1).gap_after_grant(SECOND)).unwrap()]
    })
    .race(
        &[|arbiter, &[root, _]| ask(arbiter, A, root), |arbiter, &[_, child]| ask(arbiter, B, child)],
        &["holds | Full => A holds", "Full | holds in 1 => B holds in 1, gap"],
    );
}

#[test]
fn a_claim_against_a_forming_line() {
    given(|arbiter| held_by_a(arbiter, PoolRules::budget(2).grant(Grant::SpotOrQueue))).race(
        &[|arbiter, &pool| answer(arbiter.request(B, Ask::new(pool).cost(2))), |arbiter, &pool| ask(arbiter, C, pool)],
        // Behind the line, C gets its offer only by the tick's look-ahead.
        &["waits | holds => A holds, B waits, C holds", "waits | waits => A holds, B waits, C offered"],
    );
}

#[test]
fn a_line_that_forms_as_the_holder_leaves_is_served() {
    given(|arbiter| held_by_a(arbiter, PoolRules::budget(1).grant(Grant::SpotOrQueue))).race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, B, pool)],
        &["done | holds => B holds", "done | waits => B offered"],
    );
}

#[test]
fn a_release_lets_no_claim_jump_the_line() {
    given(|arbiter| {
        let pool = held_by_a(arbiter, PoolRules::budget(1).grant(Grant::SpotOrQueue));
        assert!(arbiter.request(B, Ask::new(pool)).is_waiting());
        pool
    })
    .race(
        &[|arbiter, &pool| said(arbiter.release(A, pool)), |arbiter, &pool| ask(arbiter, C, pool)],
        &["done | waits => B offered, C waits"],
    );
}

#[test]
fn calls_at_the_tick_have_one_ending() {
    given(|arbiter| held_by_a(arbiter, PoolRules::budget(1))).race(
        &[
            |arbiter, &pool| said(arbiter.release(A, pool)),
            |arbiter, &pool| ask(arbiter, B, pool) + ", " + &ask(arbiter, C, pool),
        ],
        &["done | waits, waits => B offered, C waits"],
    );
}

/// Something of the game's that only a pool's one holder touches.
struct Guarded(Pool, UnsafeCell<u32>);

// SAFETY: loom checks each access, which is the point of the model.
unsafe impl Sync for Guarded {}

#[test]
fn the_next_holder_sees_what_the_last_one_wrote() {
    fn take_a_turn(arbiter: &Small, agent: Agent, Guarded(pool, turns): &Guarded) -> String {
        if !arbiter.request(agent, Ask::new(*pool)).is_held() {
            return "refused".into();
        }
        // SAFETY: as above.
        let earlier = turns.with_mut(|turns| unsafe { turns.replace(turns.read() + 1) });
        arbiter.release(agent, *pool);
        format!("saw {earlier}")
    }
    for rules in with_and_without_slots(spot(1)) {
        given(move |arbiter| {
            let pool = arbiter.add_pool(rules).unwrap();
            // An agent's first call in a frame marks its row for the tick, which would order the two threads by itself.
            for agent in [A, B] {
                assert_eq!(ask(arbiter, agent, pool), "holds");
                arbiter.release(agent, pool);
            }
            Guarded(pool, UnsafeCell::new(0))
        })
        .race(
            &[|arbiter, guarded| take_a_turn(arbiter, A, guarded), |arbiter, guarded| take_a_turn(arbiter, B, guarded)],
            &["saw 0 | refused => idle", "refused | saw 0 => idle", "saw 0 | saw 1 => idle", "saw 1 | saw 0 => idle"],
        );
    }
}
