//! Several choices in one ask.

use crate::fight::*;

fn choice(ticket: Ticket) -> (u8, u16) {
    (ticket.choice, ticket.cost)
}

#[test]
fn the_first_of_four_choices_that_fits_is_granted() {
    for (room, granted) in [(8, (0, 8)), (7, (1, 5)), (5, (1, 5)), (4, (2, 3)), (2, (3, 1))] {
        for (mut fight, pool) in fights(WAYS, budget(10)) {
            let attacks = ask(pool).cost(8).fallback().cost(5).fallback().cost(3).fallback();
            fight.take(A, ask(pool).cost(10 - room));
            let ticket = fight.take(B, attacks);
            assert_eq!((choice(ticket), fight.used(pool)), (granted, 10 - room + granted.1));
            fight.unchanged_by(|fight| assert_eq!(fight.request(B, attacks), Status::Held(ticket)));
        }
    }
}

#[test]
fn the_choice_is_made_at_the_grant() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(10)) {
        let lunge_or_swing = ask(pool).cost(5).fallback().cost(3);
        fight.take(A, ask(pool).cost(10));
        fight.join_in_turn(&[B, C], lunge_or_swing);
        fight.release(A, pool);
        fight.set_capacity(pool, 9).unwrap();
        assert_eq!([B, C].map(|agent| choice(fight.take(agent, lunge_or_swing))), [(0, 5), (1, 3)]);
    }
}

#[test]
fn a_holder_keeps_its_choice_when_a_better_one_comes_free() {
    for (mut fight, pool) in fights(WAYS, budget(10)) {
        let lunge_or_swing = ask(pool).cost(5).fallback().cost(3);
        fight.take(A, ask(pool).cost(6));
        fight.take(B, lunge_or_swing);
        fight.release(A, pool);
        fight.settle();
        assert_eq!(choice(fight.take(B, lunge_or_swing)), (1, 3));
        assert_eq!(choice(fight.take(B, ask(pool).cost(3))), (0, 3));
        assert_eq!(fight.request(B, ask(pool).cost(5)), Status::Refused(Refusal::Busy));
    }
}

#[test]
fn a_ticket_for_the_last_fallback_does_not_cover_an_ask_that_dropped_it() {
    let (mut fight, pool) = fight(budget(3));
    fight.take(A, ask(pool).cost(2));
    assert_eq!(choice(fight.take(B, ask(pool).cost(3).fallback().cost(2).fallback())), (2, 1));
    assert_eq!(fight.request(B, ask(pool).cost(3).fallback().cost(2)), Status::Refused(Refusal::Busy));
}

#[test]
fn an_enemy_off_screen_is_kept_to_cheap_attacks() {
    for (mut fight, pool) in fights(WAYS, budget(10)) {
        let slam_or_jab = ask(pool).cost(3).fallback().cost(2);
        assert_eq!(choice(fight.take(A, slam_or_jab.max_cost(3))), (0, 3));
        assert_eq!(choice(fight.take(B, slam_or_jab.max_cost(2))), (1, 2));
        assert_eq!(fight.try_take(C, slam_or_jab.max_cost(1)), None);
        assert_eq!(fight.try_take(C, slam_or_jab.max_cost(1).ready(true)), None);
        assert_eq!(choice(fight.take(C, slam_or_jab)), (0, 3));
    }
}

#[test]
fn a_choice_is_clamped_when_its_fallback_is_above_the_highest_cost() {
    for (mut fight, pool) in fights(WAYS, budget(2)) {
        assert_eq!(choice(fight.take(A, ask(pool).cost(3).fallback().cost(5).max_cost(4))), (0, 2));
    }
}

#[test]
fn a_refusal_gives_the_block_of_the_choice_that_got_furthest() {
    let (mut fight, level) = fight(budget(3).grant(Grant::SpotOrRefuse));
    let squad = fight.child(level, slots(2).capacity(3));
    let cooling = fight.add_cooldown(Scope::Shared, ms(100)).unwrap();
    let [taken, free] = [0, 1].map(Slots::only);
    fight.take(A, ask(squad).slots(taken).cooldown(cooling));
    fight.take(B, ask(level).cost(2));
    for (choices, reason, pool) in [
        (ask(squad).cooldown(cooling).fallback().slots(taken), Refusal::SlotsTaken, squad),
        (ask(squad).slots(taken).fallback().cooldown(cooling), Refusal::SlotsTaken, squad),
        (ask(squad).slots(taken).fallback().slots(free).cost(3), Refusal::Full, squad),
        (ask(squad).slots(free).cost(3).fallback().slots(taken), Refusal::Full, squad),
        (ask(squad).cost(3).fallback().cost(1), Refusal::Full, level),
        (ask(squad).cost(1).fallback().cost(3), Refusal::Full, level),
    ] {
        assert_eq!(fight.request(C, choices), Status::Refused(reason));
        assert_eq!(fight.would_grant(C, choices).unwrap_err().pool, Some(pool));
    }
}
