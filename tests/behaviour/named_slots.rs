//! Slots: a game's own flags, preferences, bearings and blocked slots.

use crate::fight::*;

bitflags::bitflags! {
    /// Half-Life's slot bits.
    #[derive(Clone, Copy)]
    struct Squad: u16 {
        const ENGAGE = 0x003;
        const GRENADE = 0x00C;
        const HORNET = 0x030;
        const CHASE = 0x040;
        const HOUND = 0x380;
    }
}

#[test]
fn each_kind_of_claim_takes_its_lowest_free_bit_until_none_is_left() {
    let kinds: [(_, &[u8]); 5] = [
        (Squad::HOUND, &[7, 8, 9]),
        (Squad::GRENADE, &[2, 3]),
        (Squad::ENGAGE, &[0, 1]),
        (Squad::CHASE, &[6]),
        (Squad::HORNET, &[4, 5]),
    ];
    for (mut fight, squad) in fights(WAYS, PoolRules::slots(Squad::all())) {
        let mut monsters = fight.crowd(15).into_iter();
        for (kind, bits) in kinds {
            for &bit in bits {
                assert_eq!(fight.take(monsters.next().unwrap(), ask(squad).slots(kind)).slot, Some(bit));
            }
            assert_eq!(fight.try_take(monsters.next().unwrap(), ask(squad).slots(kind)), None);
        }
    }
}

#[test]
fn grunts_engage_else_throw_a_grenade_else_hide() {
    for (mut fight, squad) in fights(WAYS, PoolRules::slots(Squad::all())) {
        let plan = ask(squad).slots(Squad::ENGAGE).fallback().slots(Squad::GRENADE);
        let engages = [A, B, C, D, E].map(|grunt| Some(fight.try_take(grunt, plan)?.has_slot(Squad::ENGAGE)));
        assert_eq!(engages, [Some(true), Some(true), Some(false), Some(false), None]);
        fight.release(B, squad);
        assert_eq!(fight.take(E, plan).slot, Some(1));
    }
}

#[test]
fn a_pool_has_up_to_32_slots() {
    for (mut fight, pool) in fights(WAYS, slots(32)) {
        let taken: Vec<_> = fight.crowd(33).into_iter().map(|agent| fight.try_take(agent, ask(pool))?.slot).collect();
        assert_eq!(taken, (0..32).map(Some).chain([None]).collect::<Vec<_>>());
    }
}

#[test]
fn a_pool_of_no_slots_grants_nothing() {
    let (mut fight, pool) = fight(slots(0));
    assert_eq!(fight.try_take(A, ask(pool)), None);
}

#[test]
fn a_pool_with_slots_and_a_budget_needs_both() {
    for (mut fight, pool) in fights(WAYS, slots(2).capacity(5)) {
        fight.take(A, ask(pool).cost(3));
        assert_eq!(fight.try_take(B, ask(pool).cost(3)), None);
        assert_eq!(fight.take(B, ask(pool)).slot, Some(1));
        assert_eq!(fight.try_take(C, ask(pool)), None);
    }
}

#[test]
fn a_preferred_slot_is_taken_only_if_it_is_free_and_acceptable() {
    for (mut fight, pool) in fights(WAYS, slots(4)) {
        let prefers = |slot| ask(pool).prefer(Slots::only(slot));
        let asks = [(A, prefers(2)), (B, prefers(2)), (C, prefers(3).slots(Slots::first(2)))];
        assert_eq!(asks.map(|(agent, ask)| fight.take(agent, ask).slot), [2, 0, 1].map(Some));
    }
}

#[test]
fn a_bearing_takes_the_nearest_slot_round_the_circle_and_a_tie_takes_the_lower() {
    let (mut fight, ring) = fight(slots(8));
    for (bearing, slot) in [(0, 0), (4_096, 0), (4_097, 1), (32_768, 4), (61_439, 7), (61_440, 0), (u16::MAX, 0)] {
        assert_eq!(fight.attack(A, ask(ring).near(bearing)).slot, Some(slot), "bearing {bearing}");
    }
    assert_eq!([A, B, C, D].map(|agent| fight.take(agent, ask(ring).near(65_000)).slot), [0, 7, 1, 6].map(Some));
    assert_eq!(fight.take(E, ask(ring).near(0).prefer(Slots::only(4) | Slots::only(5))).slot, Some(5));
}

#[test]
fn a_blocked_slot_is_not_granted_and_its_waiter_holds_nobody_up() {
    for (mut fight, ring) in fights(WAYS_WITH_A_LINE, slots(3).first_come()) {
        fight.take(A, ask(ring));
        fight.set_blocked(ring, Slots::first(2)).unwrap();
        fight.join_in_turn(&[B], ask(ring).slots(Slots::only(1)));
        assert_eq!((fight.take(C, ask(ring)).slot, fight.holds(A, ring)), (Some(2), true));
        fight.set_blocked(ring, Slots::empty()).unwrap();
        fight.settle();
        assert_eq!(fight.granted(), [B]);
    }
}

#[test]
fn a_ticket_from_a_child_holds_its_parents_slot() {
    for (mut fight, ring) in fights(WAYS, slots(2)) {
        let [melee, ranged] = [(); 2].map(|()| fight.child(ring, budget(2)));
        assert_eq!(fight.take(A, ask(melee).slots(Slots::only(1))).slot, Some(1));
        assert_eq!(fight.take(B, ask(ranged)).slot, Some(0));
        assert_eq!(fight.try_take(C, ask(melee)), None);
        fight.revoke(A);
        assert_eq!(fight.take(C, ask(melee)).slot, Some(1));
    }
}

#[test]
fn a_switch_on_the_spot_trades_one_slot_for_another_or_keeps_its_own() {
    for (mut fight, ring) in fights(WAYS_ON_THE_SPOT, slots(3)) {
        fight.take(A, ask(ring));
        fight.take(B, ask(ring));
        let to = |slot| ask(ring).slots(Slots::only(slot));
        let blocked =
            if fight.way(ring) == Grant::SpotOrQueue { WAITING } else { Status::Refused(Refusal::SlotsTaken) };
        assert_eq!((fight.switch(A, to(1)), fight.status(A, ring).ticket().unwrap().slot), (blocked, Some(0)));
        assert_eq!(fight.switch(A, to(2)).ticket().unwrap().slot, Some(2));
        assert_eq!(fight.switch(A, to(2).cost(2)).ticket().unwrap().slot, Some(2));
        assert_eq!((fight.availability(ring).unwrap().slots, fight.used(ring)), (Slots::only(0), 3));
        fight.settle();
    }
}
