//! The awkward moments: asking again, switching, losing a ticket, late calls and costs that cannot fit.

use crate::fight::*;

const BUSY: Status = Status::Refused(Refusal::Busy);
const BARRED: Status = Status::Refused(Refusal::Barred);

#[test]
fn asking_again_changes_nothing_and_never_extends_a_lease() {
    let (mut fight, pool) = fight(budget(2));
    let (plain, detailed) = (ask(pool), ask(pool).priority(5).lease(ms(20_000)));
    let tickets = [fight.take(A, plain), fight.take(B, detailed)];
    fight.join_in_turn(&[C], plain);
    fight.join_in_turn(&[D], detailed);
    fight.step(ms(9_000));
    fight.unchanged_by(|fight| {
        assert_eq!([fight.request(A, plain), fight.request(B, detailed)], tickets.map(Status::Held));
        assert_eq!([fight.request(C, plain), fight.request(D, detailed)], [WAITING; 2]);
    });
    assert!(fight.request(A, plain.lease(FOREVER)).is_held());
    fight.ends_at(ms(10_000), A, End::Expired);
}

#[test]
fn a_waiters_new_terms_replace_the_old_and_it_keeps_its_place() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(3)) {
        fight.take(A, ask(pool).cost(3));
        fight.join_in_turn(&[C, B], ask(pool));
        fight.join_in_turn(&[C], ask(pool).cost(3));
        fight.release(A, pool);
        fight.settle();
        assert_eq!((fight.granted(), fight.used(pool)), (vec![C], 3));
    }
}

#[test]
fn a_holder_that_asks_for_anything_else_is_busy() {
    for (mut fight, pool) in fights(WAYS, slots(4)) {
        let other = fight.beside(pool, budget(1));
        let slam = fight.add_cooldown(Scope::Shared, ms(1_000)).unwrap();
        let jab = ask(pool).cost(2).slots(Slots::first(2));
        let ticket = fight.take(A, jab);
        fight.unchanged_by(|fight| {
            for another in [jab.cost(1), jab.cost(3), jab.slots(Slots::only(3)), jab.cooldown(slam), ask(other)] {
                assert_eq!(fight.request(A, another), BUSY);
            }
            assert_eq!(fight.request(A, jab.slots(Slots::only(0))), Status::Held(ticket));
        });
    }
}

#[test]
fn a_waiter_that_asks_another_pool_in_the_lane_is_busy() {
    let (mut fight, pool) = fight(budget(0));
    let other = fight.pool(budget(1).grant(Grant::SpotOrRefuse));
    fight.join(&[A], ask(pool));
    fight.unchanged_by(|fight| assert_eq!(fight.request(A, ask(other)), BUSY));
}

#[test]
fn a_switch_keeps_the_time_already_waited() {
    for (mut fight, first) in fights(WAYS_WITH_A_LINE, budget(0)) {
        let second = fight.beside(first, budget(0));
        fight.join_in_turn(&[C], ask(second));
        fight.join_in_turn(&[B], ask(first));
        fight.join_in_turn(&[A], ask(second));
        assert_eq!(fight.switch(B, ask(second)), WAITING);
        fight.settle();
        assert_eq!((fight.line(first), fight.line(second)), (vec![], vec![C, B, A]));
    }
}

#[test]
fn a_switch_is_free_if_nothing_changed_and_a_locked_ticket_stays_in_its_pool() {
    for (mut fight, pool) in fights(WAYS, budget(2)) {
        let other = fight.beside(pool, budget(1));
        let ticket = fight.take(A, ask(pool));
        fight.unchanged_by(|fight| assert_eq!(fight.switch(A, ask(pool)), Status::Held(ticket)));
        fight.lock(A, pool).unwrap();
        fight.unchanged_by(|fight| {
            assert_eq!(fight.switch(A, ask(pool)), Status::Held(ticket));
            assert_eq!(fight.switch(A, ask(other)), Status::Refused(Refusal::Locked));
        });
    }
}

#[test]
fn a_switch_on_the_spot_is_not_charged_twice_by_a_shared_ancestor() {
    for (mut fight, level) in fights(WAYS_ON_THE_SPOT, budget(3)) {
        let [first, second] = [(); 2].map(|()| fight.child(level, budget(3)));
        let old = fight.take(A, ask(first).cost(3));
        for cost in [3, 1, 2] {
            assert!(fight.switch(A, ask(second).cost(cost)).is_held());
            assert_eq!([level, first, second].map(|pool| fight.used(pool)), [cost, 0, cost]);
        }
        assert!(!fight.holds(A, old));
        fight.settle();
        assert_eq!((fight.used(level), fight.ended()), (2, vec![]));
    }
}

#[test]
fn a_switch_on_the_spot_passes_a_line_only_if_it_takes_no_more_from_it() {
    let (mut fight, pool) = fight(budget(4).grant(Grant::SpotOrQueue));
    let child = fight.child(pool, budget(4));
    fight.take(A, ask(pool).cost(2));
    fight.join_in_turn(&[B], ask(pool).cost(4));
    assert_eq!(fight.switch(A, ask(child).cost(3)), Status::Refused(Refusal::Line));
    assert!(fight.switch(A, ask(child).cost(2)).is_held());
}

#[test]
fn a_switch_at_the_tick_gives_the_old_ticket_up_at_once() {
    let (mut fight, pool) = fight(budget(1));
    let full = fight.pool(budget(0));
    fight.take(A, ask(pool));
    fight.join(&[B], ask(pool));
    assert_eq!(fight.switch(A, ask(full)), WAITING);
    assert!(!fight.holds(A, pool));
    fight.settle();
    assert_eq!((fight.granted(), fight.ended(), fight.line(full)), (vec![B], vec![], vec![A]));
}

#[test]
fn a_switch_starts_no_gap_refill_or_reissue_delay() {
    for (mut fight, pool) in fights(WAYS, budget(1).gap_after_release(ms(500)).refill(ms(500)).reissue(ms(500))) {
        let other = fight.beside(pool, budget(1));
        fight.take(A, ask(pool));
        let _ = fight.switch(A, ask(other));
        fight.take(A, ask(other));
        fight.take(B, ask(pool));
    }
}

#[test]
fn a_grant_that_is_not_picked_up_goes_back_after_half_a_second() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1)) {
        fight.take(C, ask(pool));
        fight.join_in_turn(&[A, B], ask(pool));
        fight.release(C, pool);
        fight.step_to(ms(100));
        fight.ends_at(ms(600), A, End::Unclaimed);
        assert_eq!((fight.granted(), fight.stats(pool).expiries), (vec![B], 0));
        assert_eq!(fight.request(A, ask(pool)), Status::Waiting { lost: Some(End::Unclaimed) });
    }
}

#[test]
fn the_request_after_a_loss_is_never_held_and_gives_the_reason_once() {
    for (mut fight, pool) in fights(WAYS, budget(5)) {
        fight.take(A, ask(pool));
        fight.step(ms(10_000));
        fight.step(ms(16));
        let status = fight.request(A, ask(pool));
        assert_eq!((status.is_held(), status.lost()), (false, Some(End::Expired)));
        assert_eq!(status.is_waiting(), fight.way(pool) != Grant::SpotOrRefuse);
        assert_eq!(fight.request(A, ask(pool)).lost(), None);
        fight.take(A, ask(pool));
    }
}

#[test]
fn a_revoked_agent_is_refused_until_the_next_tick_whichever_call_came_first() {
    for (mut fight, pool) in fights(WAYS, budget(5)) {
        let _ = fight.request(A, ask(pool));
        fight.revoke(A);
        fight.revoke(B);
        assert_eq!(fight.request(A, ask(pool)), Status::Refused(Refusal::Lost(End::Revoked)));
        assert_eq!([A, B].map(|agent| fight.request(agent, ask(pool))), [BARRED; 2]);
        fight.settle();
        assert_eq!((fight.granted(), fight.ended()), (vec![], vec![(A, End::Revoked)]));
        fight.take(A, ask(pool));
        fight.take(B, ask(pool));
    }
}

#[test]
fn a_longer_revoke_bars_the_lanes_that_it_names_and_is_not_cut_short() {
    for (mut fight, attacks) in fights(WAYS, budget(1)) {
        let [ring, voice] = [Lane::POSITION, Lane::VOICE].map(|lane| fight.beside(attacks, budget(1).lane(lane)));
        fight.take(A, ask(ring));
        fight.step(ms(100));
        assert_eq!(fight.revoke_for(A, &[Lane::ATTACK, Lane::POSITION], ms(700)), Outcome::Done);
        fight.step(ms(100));
        assert_eq!(fight.ended(), [(A, End::Revoked)]);
        fight.revoke(A);
        fight.take(A, ask(voice));
        assert_eq!(fight.try_take(A, ask(ring)), None);
        fight.take_at(ms(800), A, ask(attacks));
        fight.take(A, ask(ring));
    }
}

#[test]
fn an_old_ticket_changes_nothing() {
    for (mut fight, pool) in fights(WAYS, budget(1).reissue(NO_TIME)) {
        let old = fight.attack(A, ask(pool));
        let new = fight.take(A, ask(pool));
        fight.step(ms(100));
        fight.unchanged_by(|fight| {
            let ends = [fight.release(A, old), fight.release_with_gap(A, old, ms(100))];
            assert_eq!(ends, [Outcome::Refused(Refusal::NoClaim); 2]);
            assert_eq!([fight.lock(A, old), fight.unlock(A, old), fight.refresh(A, old)], [Err(Refusal::NoClaim); 3]);
        });
        assert!(fight.holds(A, new) && !fight.holds(A, old));
    }
}

#[test]
fn an_old_ticket_does_not_take_its_agent_out_of_line() {
    let (mut fight, pool) = fight(budget(1));
    let old = fight.attack(A, ask(pool));
    fight.join(&[A], ask(pool));
    fight.unchanged_by(|fight| assert_eq!(fight.release(A, old), Outcome::Refused(Refusal::NoClaim)));
}

#[test]
fn a_cost_is_clamped_to_the_smallest_capacity_on_the_path() {
    for (mut fight, level) in fights(WAYS, budget(5)) {
        let target = fight.child(level, budget(3));
        let squad = fight.child(target, budget(4));
        let ticket = fight.take(A, ask(squad).cost(9));
        assert_eq!((ticket.cost, [level, target, squad].map(|pool| fight.used(pool))), (3, [3; 3]));
        assert_eq!(fight.request(A, ask(squad).cost(9)), Status::Held(ticket));
        assert_eq!(fight.request(A, ask(squad).cost(3)), BUSY);
    }
}

#[test]
fn the_clamp_is_made_at_the_grant() {
    let (mut fight, pool) = fight(budget(2));
    fight.take(A, ask(pool));
    fight.join_in_turn(&[B], ask(pool).cost(9));
    fight.set_capacity(pool, 4).unwrap();
    fight.release(A, pool);
    assert_eq!(fight.take(B, ask(pool).cost(9)).cost, 4);
}

#[test]
fn a_choice_with_a_fallback_is_not_clamped() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        for (agent, [first, second], granted) in [(A, [4, 2], (1, 2)), (B, [3, 2], (0, 3)), (C, [9, 8], (1, 3))] {
            let ticket = fight.attack(agent, ask(pool).cost(first).fallback().cost(second));
            assert_eq!((ticket.choice, ticket.cost), granted);
        }
    }
}

#[test]
fn capacity_zero_grants_nothing() {
    for (mut fight, closed) in fights(WAYS, budget(0)) {
        let below = fight.child(closed, budget(1));
        assert_eq!([fight.try_take(A, ask(closed)), fight.try_take(B, ask(below))], [None; 2]);
    }
}

#[test]
fn rows_that_a_removed_or_revoked_pool_ends_take_no_claim_until_they_are_reported() {
    for reason in [End::PoolRemoved, End::Revoked] {
        for (mut fight, pool) in fights(WAYS, budget(1)) {
            let other = fight.beside(pool, budget(1));
            fight.take(A, ask(pool));
            if reason == End::Revoked { fight.revoke_pool(pool) } else { fight.remove_pool(pool) }.unwrap();
            assert_eq!(fight.status(A, Lane::ATTACK), Status::Refused(Refusal::Lost(reason)));
            assert_eq!(fight.request(A, ask(other)), BARRED);
            fight.settle();
            assert_eq!(fight.events().collect::<Vec<_>>(), [Event::Ended { agent: A, pool, reason }]);
            fight.take(A, ask(other));
        }
    }
}

#[test]
fn a_swept_row_takes_no_claim_until_it_is_reported() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        fight.take(A, ask(pool));
        fight.sweep(|agent| agent != A);
        let respawned = Agent::new(0, 1);
        fight.add_agent(respawned).unwrap();
        assert_eq!(fight.request(respawned, ask(pool)), BARRED);
        fight.settle();
        assert_eq!(fight.ended(), [(A, End::Swept)]);
        fight.take(respawned, ask(pool));
    }
}
