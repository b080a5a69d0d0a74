//! Combos: a holder that switches within its pool keeps its ticket.

use crate::fight::*;

const FULL: Status = Status::Refused(Refusal::Full);

/// Switches, and lets a tick answer if the follow-up has to wait. No time passes.
#[track_caller]
fn follow_up(fight: &mut Fight, agent: Agent, next: Ask) -> Ticket {
    if fight.switch(agent, next).is_waiting() {
        fight.settle();
    }
    fight.switch(agent, next).ticket().expect("the follow-up is held")
}

#[test]
fn a_cheaper_move_is_held_at_once_and_gives_the_difference_back() {
    for (mut fight, pool) in fights(WAYS, budget(3).gap_after_release(ms(500)).refill(ms(500))) {
        let slam = fight.take(A, ask(pool).cost(3));
        assert_eq!(fight.switch(A, ask(pool)), Status::Held(Ticket { cost: 1, ..slam }));
        fight.take(B, ask(pool).cost(2));
        assert_eq!((fight.used(pool), fight.ended()), (3, vec![]));
    }
}

#[test]
fn a_dearer_move_that_has_room_is_held_on_the_spot_or_at_the_next_tick() {
    for (mut fight, level) in fights(WAYS, budget(3)) {
        let target = fight.child(level, budget(3));
        let (jab, slam) = (fight.take(A, ask(target)), ask(target).cost(3));
        if fight.way(level) == Grant::AtTick {
            assert_eq!(fight.switch(A, slam), WAITING);
            fight.settle();
            assert_eq!(fight.events().collect::<Vec<_>>(), [Event::Granted { agent: A, pool: target }]);
        }
        assert_eq!(fight.switch(A, slam), Status::Held(Ticket { cost: 3, ..jab }));
        assert_eq!([level, target].map(|pool| fight.used(pool)), [3; 2]);
        assert_eq!(fight.release(A, jab), Outcome::Done);
        fight.settle();
        assert_eq!([level, target].map(|pool| fight.used(pool)), [0; 2]);
    }
}

#[test]
fn a_combo_keeps_its_lock_and_its_lease_and_is_one_turn() {
    for (mut fight, pool) in fights(WAYS, budget(3).locked_lease(ms(1_000))) {
        let first = fight.take(A, ask(pool).cost(2));
        fight.lock(A, pool).unwrap();
        for cost in [3, 1, 2] {
            fight.step(ms(100));
            assert_eq!(follow_up(&mut fight, A, ask(pool).cost(cost)), Ticket { cost, ..first });
            assert!(fight.is_locked(A, first));
        }
        fight.ends_at(ms(1_000), A, End::Expired);
        assert_eq!(fight.agent_stats(A, Lane::ATTACK).unwrap().turns, 1);
    }
}

#[test]
fn a_follow_up_cannot_name_a_new_lease() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        fight.take(A, ask(pool).lease(ms(400)));
        follow_up(&mut fight, A, ask(pool).cost(2).lease(FOREVER));
        fight.ends_at(ms(400), A, End::Expired);
    }
}

#[test]
fn a_follow_up_passes_a_gap_and_starts_no_gap_or_pressure() {
    for (mut fight, pool) in fights(WAYS, budget(9).gap_after_grant(ms(300)).pressure(3, 0, ms(9_000))) {
        fight.take(A, ask(pool));
        fight.step(ms(200));
        follow_up(&mut fight, A, ask(pool).cost(5));
        fight.settle();
        assert_eq!(fight.stats(pool).pressure, 1);
        fight.take_at(ms(300), B, ask(pool));
    }
}

#[test]
fn with_no_line_a_move_that_has_no_room_is_refused_and_the_ticket_stands() {
    let (mut fight, pool) = fight(budget(2).grant(Grant::SpotOrRefuse));
    let jab = fight.take(A, ask(pool));
    fight.take(B, ask(pool));
    fight.unchanged_by(|fight| assert_eq!(fight.switch(A, ask(pool).cost(2)), FULL));
    assert_eq!(fight.request(A, ask(pool)), Status::Held(jab));
}

#[test]
fn a_follow_up_waits_ahead_of_the_line_while_the_old_ticket_stands() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(3)) {
        let ([jab, ..], slam) = ([A, B, C].map(|agent| fight.take(agent, ask(pool))), ask(pool).cost(3));
        fight.join_in_turn(&[D], ask(pool).priority(5_000));
        assert_eq!(fight.switch(A, slam), WAITING);
        for (holder, granted) in [(B, vec![]), (C, vec![A])] {
            assert_eq!([fight.switch(A, slam), fight.request(A, slam)], [WAITING; 2]);
            assert_eq!([fight.status(A, pool), fight.request(A, ask(pool))], [Status::Held(jab); 2]);
            fight.release(holder, pool);
            fight.step(ms(16));
            assert_eq!(fight.granted(), granted);
        }
        assert_eq!(fight.request(A, slam), Status::Held(Ticket { cost: 3, ..jab }));
        assert_eq!(fight.drain(pool), [D]);
    }
}

#[test]
fn on_the_spot_nobody_takes_the_room_that_a_follow_up_waits_for() {
    let (mut fight, pool) = fight(budget(3).grant(Grant::SpotOrQueue));
    fight.take(A, ask(pool));
    fight.take(B, ask(pool));
    assert_eq!(fight.switch(A, ask(pool).cost(3)), WAITING);
    fight.join_in_turn(&[C], ask(pool));
    fight.join_in_turn(&[D], ask(pool));
    assert_eq!(fight.holding(pool), [A, B]);
}

#[test]
fn of_two_follow_ups_that_wait_for_each_other_the_later_is_turned_down_once() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(2)) {
        let (jabs, slam) = ([A, B].map(|agent| fight.take(agent, ask(pool))), ask(pool).cost(2));
        for agent in [B, A] {
            assert_eq!(fight.switch(agent, slam), WAITING);
            fight.step(ms(16));
        }
        assert_eq!([A, B].map(|agent| fight.switch(agent, slam)), [FULL, WAITING]);
        assert_eq!(fight.request(A, ask(pool)), Status::Held(jabs[0]));
        fight.release(A, pool);
        assert_eq!(follow_up(&mut fight, B, slam), Ticket { cost: 2, ..jabs[1] });
    }
}

#[test]
fn a_follow_up_ends_with_its_ticket_or_when_the_agent_settles_for_less() {
    let ends: [Deed; 4] = [
        |fight, pool| _ = fight.release(A, pool),
        |fight, _| _ = fight.revoke(A),
        |fight, _| fight.remove_agent(A).unwrap(),
        |fight, pool| assert!(fight.switch(A, ask(pool)).is_held()),
    ];
    for end in ends {
        for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(3)) {
            fight.take(A, ask(pool));
            fight.take(B, ask(pool));
            assert_eq!(fight.switch(A, ask(pool).cost(3)), WAITING);
            assert_eq!(fight.try_take(C, ask(pool)), None);
            end(&mut fight, pool);
            fight.settle();
            assert_eq!(fight.granted(), [C]);
        }
    }
}

#[test]
fn a_follow_up_starts_its_own_cooldown_and_is_not_stopped_by_its_tickets() {
    for scope in [Scope::Personal, Scope::Shared] {
        for (mut fight, pool) in fights(WAYS, budget(2).reissue(NO_TIME)) {
            let [opener, finisher] = [(); 2].map(|()| fight.add_cooldown(scope, ms(500)).unwrap());
            fight.take(A, ask(pool).cost(2).cooldown(opener));
            fight.step(ms(100));
            assert!(fight.switch(A, ask(pool).cooldown(opener)).is_held());
            follow_up(&mut fight, A, ask(pool).cooldown(finisher));
            for (time, cooldown) in [(500, opener), (600, finisher)] {
                fight.release(A, pool);
                fight.take_at(ms(time), A, ask(pool).cooldown(cooldown));
            }
        }
    }
}

#[test]
fn a_fallback_that_fits_within_the_ticket_is_held_at_once() {
    for (mut fight, pool) in fights(WAYS, budget(3)) {
        let ticket = fight.take(A, ask(pool).cost(2));
        fight.take(B, ask(pool));
        assert_eq!(
            fight.switch(A, ask(pool).cost(3).fallback()),
            Status::Held(Ticket { cost: 1, choice: 1, ..ticket })
        );
    }
}

#[test]
fn a_follow_up_trades_its_slot() {
    for (mut fight, squad) in fights(WAYS, slots(2)) {
        let engage = fight.take(A, ask(squad));
        assert_eq!(follow_up(&mut fight, A, ask(squad).slots(Slots::only(1))), Ticket { slot: Some(1), ..engage });
        assert_eq!(fight.take(B, ask(squad)).slot, Some(0));
    }
}

#[test]
fn a_follow_up_that_waits_survives_a_load_but_not_the_loss_of_the_line() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(2)) {
        let ([jab, _], slam) = ([A, B].map(|agent| fight.take(agent, ask(pool))), ask(pool).cost(2));
        assert_eq!(fight.switch(A, slam), WAITING);
        fight.step(ms(16));
        let mut loaded = fight.reloaded();
        loaded.release(B, pool);
        loaded.settle();
        assert_eq!(loaded.status(A, pool), Status::Held(Ticket { cost: 2, ..jab }));

        fight.set_rules(pool, budget(9).grant(Grant::SpotOrRefuse)).unwrap();
        assert_eq!((fight.switch(A, slam), fight.status(A, pool)), (FULL, Status::Held(jab)));
    }
}
