//! Squads merge, a pool moves under another cap, and a cutscene empties the line.

use crate::support::*;

/// Two squads under one cap. `A` holds from the first and `B` from the second, both locked.
fn squads(ways: impl IntoIterator<Item = Grant>, rules: PoolRules) -> impl Iterator<Item = (Room, Pool, [Pool; 2])> {
    roots(ways, budget(4)).map(move |(mut room, cap)| {
        let squads = [A, B].map(|leader| {
            let squad = room.add_child(cap, rules).unwrap();
            room.wins_at_once(leader, Ask::new(squad));
            room.lock(leader, squad).unwrap();
            squad
        });
        (room, cap, squads)
    })
}

#[test]
fn a_merge_loses_no_ticket_and_the_excess_drains() {
    for (mut room, cap, [red, blue]) in squads(WAYS, budget(1)) {
        let ticket = room.ticket(A, Ask::new(red));
        room.merge_pools(red, blue).unwrap();
        room.reload();
        room.step();
        assert_eq!((room.events().len(), room.rules(red)), (0, Err(Error::UnknownPool)));
        assert!(room.is_locked(A, blue) && room.is_locked(B, blue));
        assert_eq!([blue, cap].map(|pool| room.in_use(pool)), [2, 2]);
        assert!(room.release(A, ticket).is_done());
        room.kept_out(ms(200), C, Ask::new(blue));
        room.release(B, blue);
        room.wins_at_once(C, Ask::new(blue));
    }
}

#[test]
fn merged_waiters_keep_their_places() {
    for (mut room, _, [red, blue]) in squads(LINES, budget(1)) {
        room.kept_out(ms(100), D, Ask::new(red));
        room.kept_out(ms(100), C, Ask::new(blue));
        room.merge_pools(red, blue).unwrap();
        [A, B].into_iter().for_each(|agent| assert!(room.release(agent, blue).is_done()));
        room.wins_at_once(D, Ask::new(blue));
        assert!(room.request(C, Ask::new(blue)).is_waiting());
    }
}

#[test]
fn a_ticket_whose_slot_clashes_goes_on_as_bypassed_and_is_not_renewed() {
    for (mut room, _, [red, blue]) in squads(WAYS, PoolRules::slots(Slots::first(2)).lease(secs(1))) {
        [(A, red), (B, blue)].into_iter().for_each(|(agent, squad)| room.unlock(agent, squad).unwrap());
        room.merge_pools(red, blue).unwrap();
        room.reload();
        let plan = Ask::new(blue).renew(true);
        let tickets = [A, B, C].map(|agent| room.ticket(agent, plan));
        assert_eq!(tickets.map(|it| (it.slot, it.bypassed)), [(None, true), (Some(0), false), (Some(1), false)]);
        let lasted = room.until(|arbiter| arbiter.request(B, plan).is_held() && !arbiter.request(A, plan).is_held());
        assert!(lasted > ms(800) && lasted < ms(1_100), "{lasted:?}");
    }
}

#[test]
fn a_pool_takes_its_tickets_and_its_line_to_another_cap() {
    for (mut room, old, [red, _]) in squads(WAYS, budget(2)) {
        let way = room.rules(old).unwrap().grant;
        let new = room.add_pool(budget(1).grant(way)).unwrap();
        room.wins_at_once(C, Ask::new(new));
        room.kept_out(ms(100), D, Ask::new(red).cost(2));
        room.move_pool(red, Some(new)).unwrap();
        room.reload();
        room.step();
        assert_eq!((room.parent(red), room.events().len()), (Ok(Some(new)), 0));
        assert_eq!([old, new].map(|pool| room.in_use(pool)), [1, 2]);
        assert!(room.is_locked(A, red) && room.release(A, red).is_done());
        room.kept_out(ms(200), D, Ask::new(red));
        room.move_pool(red, None).unwrap();
        room.wins_at_once(D, Ask::new(red));
    }
}

#[test]
fn a_ticket_survives_a_move_to_a_cap_that_grants_another_way() {
    for way in WAYS {
        for (mut room, old, [red, _]) in squads(WAYS, budget(1)) {
            let new = room.add_pool(budget(1).grant(way)).unwrap();
            room.move_pool(red, Some(new)).unwrap();
            room.kept_out(ms(100), C, Ask::new(new));
            assert!(room.release(A, red).is_done());
            room.wins_at_once(C, Ask::new(new));
            room.reload();
            assert_eq!([old, new, red].map(|pool| room.in_use(pool)), [1, 1, 0]);
        }
    }
}

#[test]
fn a_cutscene_empties_the_line_and_lets_attacks_finish() {
    for (mut room, cap, [red, blue]) in squads(LINES, budget(1)) {
        room.kept_out(ms(100), C, Ask::new(red));
        room.kept_out(ms(100), D, Ask::new(blue));
        room.release(B, blue);
        room.step();
        room.clear_line(cap).unwrap();
        room.reload();
        room.step();
        assert_eq!([A, C, D].map(|agent| room.told(agent)), [None, Some(End::Revoked), Some(End::Revoked)]);
        assert_eq!((room.line_length(cap), room.in_use(cap)), (Ok(0), 1));
        assert!(room.is_locked(A, red));
        room.wins_at_once(D, Ask::new(blue));
    }
}

#[test]
fn a_bad_move_or_merge_is_refused_and_changes_nothing() {
    let (mut room, cap, [red, blue]) = squads(WAYS, PoolRules::slots(Slots::first(2))).next().unwrap();
    let fire = room.add_child(cap, budget(1)).unwrap();
    let fireball = room.add_crossing(blue, fire, budget(1)).unwrap();
    let voices = room.add_pool(kit::talk_gate()).unwrap();
    let giants = [C, D].map(|giant| {
        let pool = room.add_pool(budget(40_000)).unwrap();
        room.wins_at_once(giant, Ask::new(pool).cost(40_000));
        pool
    });
    let gone = room.add_pool(budget(1)).unwrap();
    room.remove_pool(gone).unwrap();
    let before = room.state_hash();
    for (pool, parent, error) in [
        (cap, Some(red), Error::OwnAncestor),
        (cap, Some(cap), Error::OwnAncestor),
        (red, Some(voices), Error::LaneChanged),
        (red, Some(blue), Error::SlotsTwice),
        (red, Some(gone), Error::UnknownPool),
        (fire, None, Error::OtherTree),
        (giants[0], Some(fireball), Error::NotALeaf),
        (giants[0], Some(giants[1]), Error::TooManyUnits),
    ] {
        assert_eq!(room.move_pool(pool, parent), Err(error));
    }
    for (from, into, error) in [
        (cap, giants[0], Error::NotALeaf),
        (red, cap, Error::NotALeaf),
        (fire, red, Error::NotALeaf),
        (red, voices, Error::LaneChanged),
        (gone, red, Error::UnknownPool),
        (giants[0], giants[1], Error::TooManyUnits),
    ] {
        assert_eq!(room.merge_pools(from, into), Err(error));
    }
    assert_eq!((room.clear_line(gone), room.merge_pools(red, red)), (Err(Error::UnknownPool), Ok(())));
    assert_eq!(room.state_hash(), before);
}
