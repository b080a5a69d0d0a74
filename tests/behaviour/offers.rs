//! A grant from a line is an offer: it holds room, and the turn starts when the agent takes it.

use crate::fight::*;

#[test]
fn an_offer_holds_room_and_no_query_calls_it_held() {
    let (mut fight, pool) = fight(budget(1));
    fight.join_in_turn(&[A, B], ask(pool));
    let offered = |fight: &Fight| fight.holders(pool).map(|holder| holder.offered).collect::<Vec<_>>();
    fight.unchanged_by(|fight| {
        assert_eq!((fight.used(pool), offered(fight), fight.status(A, pool)), (1, vec![true], WAITING));
        assert_eq!(fight.explain(A, Lane::ATTACK).unwrap_err().reason, Refusal::Offered);
        assert!(fight.table(pool).to_string().contains("offered"));
    });
    assert!(fight.holds(A, pool));
    fight.settle();
    assert_eq!((offered(&fight), fight.status(A, pool).is_held()), (vec![false], true));
}

#[test]
fn a_gap_and_a_cooldown_start_when_the_offer_is_taken() {
    for by_gap in [true, false] {
        let (mut fight, pool) = fight(budget(2).gap_after_grant(if by_gap { ms(300) } else { NO_TIME }));
        let slam =
            ask(pool).cooldown(fight.add_cooldown(Scope::Shared, if by_gap { NO_TIME } else { ms(300) }).unwrap());
        fight.join(&[A, B], slam);
        fight.settle();
        fight.step(ms(400));
        assert_eq!(fight.holding(pool), [A]);
        assert!(fight.holds(A, pool));
        fight.take_at(ms(700), B, slam);
    }
}

#[test]
fn an_offer_that_is_not_taken_starts_nothing() {
    let (mut fight, pool) = fight(budget(1).gap_after_grant(ms(9_000)).pressure(1, 0, ms(9_000)));
    let slam = ask(pool).cooldown(fight.add_cooldown(Scope::Shared, ms(9_000)).unwrap());
    fight.join(&[A, B], slam);
    fight.settle();
    fight.take_at(ms(500), B, slam);
}

#[test]
fn a_shut_takes_an_offer_back_in_silence_and_its_agent_keeps_its_place() {
    let (mut fight, pool) = fight(budget(1));
    fight.join_in_turn(&[B, A], ask(pool));
    fight.shut(pool, ms(100)).unwrap();
    assert!(!fight.holds(B, pool));
    fight.step(ms(50));
    assert_eq!((fight.ended(), fight.used(pool), fight.line(pool)), (vec![], 0, vec![B, A]));
    fight.take_at(ms(102), B, ask(pool));
}

#[test]
fn an_offer_is_taken_on_any_terms_that_fit_within_it() {
    let (mut fight, pool) = fight(budget(3));
    fight.join_in_turn(&[A, B], ask(pool).cost(2));
    let ticket = fight.request(A, ask(pool).cost(3).fallback()).ticket().unwrap();
    fight.settle();
    assert_eq!((ticket.choice, ticket.cost, fight.granted()), (1, 1, vec![B]));
}

#[test]
fn on_other_terms_the_offer_goes_back_and_its_agent_keeps_its_place() {
    let (mut fight, pool) = fight(budget(2));
    fight.take(E, ask(pool));
    fight.join_in_turn(&[C, B, A], ask(pool));
    fight.join_in_turn(&[C], ask(pool).ready(false));
    assert_eq!(fight.granted(), [B]);
    fight.join(&[B, C], ask(pool).cost(2));
    fight.release(E, pool);
    fight.settle();
    assert_eq!((fight.granted(), fight.line(pool)), (vec![C], vec![B, A]));
}
