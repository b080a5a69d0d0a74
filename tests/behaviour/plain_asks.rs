//! A plain ask on a pool with no other rule skips most steps, but must check and count as any other does.

use crate::fight::*;

#[test]
fn a_dead_agents_plain_calls_do_not_reach_its_successor() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        let dead = Agent::new(A.index(), A.generation() + 1);
        let refused = Refusal::Invalid(Error::UnknownAgent);
        fight.unchanged_by(|fight| assert_eq!(fight.request(dead, ask(pool)), Status::Refused(refused)));
        fight.take(A, ask(pool));
        fight.settle();
        fight.unchanged_by(|fight| assert_eq!(fight.release(dead, Lane::ATTACK), Outcome::Refused(refused)));
    }
}

#[test]
fn the_time_since_an_attack_is_exact_even_if_the_agent_asks_again_at_once() {
    for rules in [budget(1), slots(1)] {
        for (mut fight, pool) in fights(WAYS, rules) {
            fight.step(ms(7));
            fight.take(A, ask(pool));
            fight.settle();
            fight.release(A, pool);
            let _ = fight.request(A, ask(pool));
            fight.step(ms(30));
            assert_eq!(fight.agent_stats(A, Lane::ATTACK).unwrap().since_last_attack, Some(ms(30)));
        }
    }
}

#[test]
fn a_pool_is_idle_from_its_last_release_and_not_from_its_first() {
    let (mut fight, pool) = fight(budget(2));
    for agent in [A, B] {
        fight.take(agent, ask(pool));
    }
    for (agent, idle) in [(A, NO_TIME), (B, ms(50))] {
        fight.release(agent, pool);
        fight.step(ms(50));
        assert_eq!(fight.pool_stats(pool).unwrap().idle, idle);
    }
}

#[test]
fn a_reissue_delay_from_one_pool_holds_in_a_pool_that_has_none() {
    let (mut fight, strict) = fight(budget(1).reissue(ms(300)));
    let bare = fight.pool(budget(1));
    fight.attack(A, ask(strict));
    fight.step(ms(100));
    fight.take_at(ms(300), A, ask(bare));
}

#[test]
fn a_tie_in_a_new_pool_goes_to_whoever_was_granted_longest_ago_in_any() {
    let (mut fight, busy) = fight(budget(1));
    let [quiet, new] = [(); 2].map(|()| fight.pool(budget(1)));
    for agent in [C, C, C, B] {
        fight.attack(agent, ask(busy));
    }
    fight.step(ms(1));
    fight.attack(A, ask(quiet));
    fight.join(&[A, B], ask(new));
    fight.settle();
    assert_eq!(fight.granted(), [B]);
}
