//! Asking again: `poll`, and asks that renew their lease.

use crate::fight::*;

#[test]
fn poll_answers_a_repeated_ask_as_request_does() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(2)) {
        let slam = ask(pool).cost(2);
        let ticket = fight.take(A, slam);
        fight.join_in_turn(&[B], slam);
        fight.unchanged_by(|fight| {
            assert_eq!([A, B].map(|agent| fight.poll(agent, slam)), [Some(Status::Held(ticket)), Some(WAITING)]);
        });
    }
}

#[test]
fn poll_does_nothing_with_a_new_ask() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        let other = fight.beside(pool, budget(1));
        fight.take(A, ask(pool));
        assert_eq!(fight.try_take(B, ask(pool)), None);
        fight.unchanged_by(|fight| {
            assert_eq!([pool, other].map(|pool| fight.poll(C, ask(pool))), [None; 2]);
            for new in [ask(other), ask(pool).cost(2), ask(pool).ready(false), ask(pool).fallback()] {
                assert_eq!([A, B].map(|agent| fight.poll(agent, new)), [None; 2]);
            }
        });
    }
}

#[test]
fn poll_never_answers_for_a_claim_that_has_ended() {
    let ends: [Deed; 6] = [
        |fight, pool| _ = fight.release(A, pool),
        |fight, _| _ = fight.revoke(A),
        |fight, _| fight.remove_agent(A).unwrap(),
        |fight, _| fight.add_agent(Agent::new(0, 1)).unwrap(),
        |fight, pool| fight.remove_pool(pool).unwrap(),
        |fight, _| fight.step(ms(10_000)),
    ];
    for end in ends {
        for (mut fight, pool) in fights(WAYS, budget(1)) {
            fight.take(A, ask(pool));
            fight.settle();
            end(&mut fight, pool);
            assert_eq!([A, Agent::new(0, 1)].map(|agent| fight.poll(agent, ask(pool))), [None; 2]);
        }
    }
}

#[test]
fn poll_does_not_repeat_a_refusal_once_there_is_room() {
    let (mut fight, pool) = fight(budget(1).grant(Grant::SpotOrRefuse));
    fight.take(A, ask(pool));
    for _ in 0..2 {
        assert_eq!(fight.request(B, ask(pool)), Status::Refused(Refusal::Full));
        fight.step(ms(16));
    }
    fight.release(A, pool);
    assert_eq!(fight.poll(B, ask(pool)), None);
    assert!(fight.request(B, ask(pool)).is_held());
}

#[test]
fn poll_stores_a_new_priority() {
    let (mut fight, pool) = fight(budget(0));
    fight.join_in_turn(&[A, B], ask(pool).priority(1));
    assert_eq!(fight.poll(B, ask(pool).priority(100)), Some(WAITING));
    fight.settle();
    assert_eq!(fight.line(pool), [B, A]);
}

#[test]
fn a_renewing_ask_keeps_its_ticket_until_a_lease_after_the_last_by_any_call() {
    type Call = fn(&Fight, Ask) -> Option<Status>;
    let calls: [Call; 3] = [
        |fight, ask| Some(fight.request(A, ask)),
        |fight, ask| Some(fight.switch(A, ask)),
        |fight, ask| fight.poll(A, ask),
    ];
    for call in calls {
        for (mut fight, pool) in fights(WAYS, budget(1).lease(ms(1_000))) {
            let fire = ask(pool).renew(true);
            let ticket = fight.take(A, fire);
            for _ in 0..5 {
                fight.step(ms(900));
                assert_eq!(call(&fight, fire), Some(Status::Held(ticket)));
            }
            fight.ends_at(ms(5_500), A, End::Expired);
        }
    }
}

#[test]
fn only_the_asks_that_say_so_renew() {
    for (mut fight, pool) in fights(WAYS, budget(1).lease(ms(1_000))) {
        let ticket = fight.take(A, ask(pool));
        for renew in [true, false] {
            fight.step(ms(400));
            assert_eq!(fight.request(A, ask(pool).renew(renew)), Status::Held(ticket));
        }
        assert!(fight.holds(A, pool));
        fight.ends_at(ms(1_400), A, End::Expired);
    }
}

#[test]
fn renewing_keeps_a_lock_and_does_not_put_off_a_thief() {
    let (mut fight, pool) = fight(budget(2).locked_lease(ms(2_000)).steal(0, ms(700)));
    let fire = ask(pool).renew(true);
    let tickets = [A, B].map(|agent| fight.take(agent, fire));
    fight.lock(B, pool).unwrap();
    fight.join(&[C], ask(pool).priority(1));
    fight.step(ms(600));
    assert_eq!([A, B].map(|agent| fight.request(agent, fire)), tickets.map(Status::Held));
    fight.ends_at(ms(700), A, End::Stolen);
    fight.attack(C, ask(pool));
    fight.ends_at(ms(2_600), B, End::Expired);
}

#[test]
fn a_bypassed_ticket_is_renewed_only_while_its_pool_is_bypassed() {
    for (mut fight, squad) in fights(WAYS, budget(0).lease(ms(1_000))) {
        let fire = ask(squad).renew(true);
        fight.set_bypass(squad, true).unwrap();
        let ticket = fight.take(A, fire);
        for bypassed in [true, false] {
            fight.step(ms(400));
            fight.set_bypass(squad, bypassed).unwrap();
            assert_eq!(fight.request(A, fire), Status::Held(ticket));
        }
        fight.ends_at(ms(1_400), A, End::Expired);
    }
}
