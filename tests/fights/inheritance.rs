//! No setting on a parent is ignored.

use crate::support::*;

/// A room, and a pool two levels below `top`. The pool between them sets nothing.
fn family(top: PoolRules, bottom: PoolRules) -> (Room, Ask) {
    let mut room = Room::new(50);
    let top = room.add_pool(top).unwrap();
    let middle = room.add_child(top, budget(1)).unwrap();
    let bottom = room.add_child(middle, bottom).unwrap();
    (room, Ask::new(bottom))
}

fn time_held(room: &mut Room, ask: Ask, locked: bool) -> Duration {
    room.win(A, ask);
    assert!(!locked || room.lock(A, ask.pool()).is_ok());
    room.until(|arbiter| !arbiter.holds(A, ask.pool()))
}

#[test]
fn leases_are_inherited() {
    for (way, locked, lease) in WAYS.into_iter().flat_map(|way| [(way, false, 15), (way, true, 45)]) {
        let (mut room, ask) = family(budget(1).grant(way).lease(secs(15)).locked_lease(secs(45)), budget(1));
        assert_eq!(time_held(&mut room, ask, locked), secs(lease));
    }
}

#[test]
fn a_value_that_was_set_wins_even_if_it_is_the_default() {
    let (mut room, ask) = family(budget(1).lease(secs(15)), budget(1).lease(secs(10)));
    assert_eq!(time_held(&mut room, ask, false), secs(10));
}

#[test]
fn a_change_to_the_parent_reaches_the_child() {
    let (mut room, ask) = family(budget(1), budget(1));
    let top = room.pools().next().unwrap();
    room.set_rules(top, budget(1).lease(secs(2))).unwrap();
    assert_eq!(time_held(&mut room, ask, false), secs(2));
}

#[test]
fn lane_and_grant_are_inherited() {
    let (room, ask) = family(budget(1).lane(Lane::VOICE).grant(Grant::SpotOrRefuse), budget(1));
    assert!(room.request(A, ask).is_held() && room.explain(A, Lane::VOICE).is_ok());
    assert!(matches!(room.request(B, ask), Status::Refused(_)));
}

#[test]
fn order_is_inherited() {
    let (mut room, ask) = family(budget(1).order(Order::StrictPriority), budget(1));
    room.win(A, ask);
    assert!(room.request(B, ask).is_waiting());
    room.pass(secs(1));
    room.release(A, ask.pool());
    room.wins_at_once(C, ask.priority(1));
}

#[test]
fn pickup_is_inherited() {
    let (mut room, ask) = family(budget(1).pickup(secs(2)), budget(1));
    room.offer(A, ask);
    room.wins_after(secs(2), B, ask);
}

#[test]
fn reissue_is_inherited() {
    for way in WAYS {
        let (mut room, ask) = family(budget(1).grant(way).reissue(secs(2)), budget(1));
        room.win(A, ask);
        room.release(A, ask.pool());
        room.wins_after(secs(2), A, ask);
    }
}

#[test]
fn support_is_inherited() {
    let (mut room, position) = family(budget(1).lane(Lane::POSITION).supports(Lane::ATTACK), budget(1));
    let attacks = room.add_pool(budget(1)).unwrap();
    room.win(A, position);
    room.win(A, Ask::new(attacks));
    room.revoke_pool(position.pool()).unwrap();
    room.step();
    assert!(!room.holds(A, attacks));
}

#[test]
fn shove_is_inherited() {
    let (mut room, ask) = family(budget(1).shove(3_000, secs(1), secs(2)), budget(1));
    let waited = room.until(|arbiter| arbiter.shove(A, ask.pool(), 2_500).is_ok());
    assert!((secs(1)..ms(1_100)).contains(&waited), "{waited:?}");
}

#[test]
fn a_child_from_a_format_1_snapshot_keeps_its_own_values() {
    let mut arbiter = Arbiter::<256, 32, 8>::boxed();
    arbiter.restore(include_bytes!("../determinism/fixtures/version-1.bin")).unwrap();
    let (child, parent) = arbiter.pools().find_map(|pool| Some((pool, arbiter.parent(pool).unwrap()?))).unwrap();
    let before = arbiter.rules(child).unwrap();
    arbiter.set_rules(parent, arbiter.rules(parent).unwrap().lease(secs(77))).unwrap();
    assert_eq!(arbiter.rules(child).unwrap(), before);
}
