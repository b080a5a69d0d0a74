//! Ending claims, and adding and removing agents and pools.

use crate::fight::*;

/// A fight in which A holds an attack ticket and a position, and waits to speak.
fn busy_in_every_lane() -> (Fight, [Pool; 3]) {
    let (mut fight, attacks) = fight(budget(1));
    let (ring, voice) = (fight.pool(budget(1).lane(Lane::POSITION)), fight.pool(budget(0).lane(Lane::VOICE)));
    fight.take(A, ask(attacks));
    fight.take(A, ask(ring));
    fight.join_in_turn(&[A], ask(voice));
    (fight, [attacks, ring, voice])
}

#[test]
fn a_claim_is_named_by_its_pool_its_lane_or_its_ticket() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        let other = fight.beside(pool, budget(1));
        for (form, agent) in [A, B, C].into_iter().enumerate() {
            let ticket = fight.take(agent, ask(pool));
            let which = [Which::from(pool), Lane::ATTACK.into(), ticket.into()][form];
            assert!(fight.holds(agent, which));
            assert_eq!(fight.status(agent, which), Status::Held(ticket));
            assert!(!fight.holds(agent, other) && !fight.holds(agent, Lane::VOICE) && !fight.holds(D, which));
            assert_eq!(fight.release(agent, other), Outcome::Refused(Refusal::NoClaim));
            assert_eq!(fight.release(agent, which), Outcome::Done);
            assert_eq!(fight.release(agent, which), Outcome::Refused(Refusal::NoClaim));
            assert_eq!(fight.status(agent, which), Status::Refused(Refusal::NoClaim));
        }
    }
}

#[test]
fn a_release_leaves_the_line_and_asking_again_starts_at_the_back() {
    for (mut fight, pool) in fights(WAYS_WITH_A_LINE, budget(1)) {
        fight.take(E, ask(pool));
        fight.join_in_turn(&[A, B, C], ask(pool));
        assert_eq!(fight.status(A, pool), WAITING);
        assert_eq!([A, B].map(|agent| fight.release(agent, pool)), [Outcome::Done; 2]);
        fight.join(&[A], ask(pool));
        assert_eq!(fight.drain(pool), [C, A]);
    }
}

#[test]
fn release_all_ends_the_claims_in_every_lane_and_reports_nothing() {
    let (mut fight, pools) = busy_in_every_lane();
    assert_eq!(fight.release_all(A), Outcome::Done);
    assert_eq!(fight.release_all(B), Outcome::Done);
    fight.settle();
    assert_eq!(pools.map(|pool| fight.status(A, pool)), [Status::Refused(Refusal::NoClaim); 3]);
    assert_eq!((pools.map(|pool| fight.used(pool)), fight.ended()), ([0; 3], vec![]));
}

#[test]
fn a_revoke_ends_only_the_attack_claim() {
    let (mut fight, [attacks, ring, voice]) = busy_in_every_lane();
    assert_eq!(fight.revoke(A), Outcome::Done);
    assert_eq!(fight.status(A, attacks), Status::Refused(Refusal::Lost(End::Revoked)));
    assert!(fight.holds(A, ring) && fight.status(A, voice).is_waiting());
    fight.settle();
    assert_eq!(fight.events().collect::<Vec<_>>(), [Event::Ended { agent: A, pool: attacks, reason: End::Revoked }]);
}

#[test]
fn a_revoke_frees_the_ticket_with_no_gap_refill_or_reissue_delay() {
    let rules = budget(1).gap_after_release(ms(500)).refill(ms(500)).reissue(ms(500));
    for (mut fight, pool) in fights(WAYS, rules) {
        fight.take(A, ask(pool));
        fight.revoke(A);
        fight.take(B, ask(pool));
        fight.revoke(B);
        fight.settle();
        assert_eq!(fight.request(A, ask(pool)).lost(), Some(End::Revoked));
        fight.take(A, ask(pool));
    }
}

#[test]
fn removing_or_replacing_an_agent_ends_all_its_claims_in_silence() {
    for replaced in [false, true] {
        let (mut fight, pools) = busy_in_every_lane();
        fight.join(&[B], ask(pools[0]));
        if replaced { fight.add_agent(Agent::new(0, 1)) } else { fight.remove_agent(A) }.unwrap();
        fight.settle();
        assert_eq!((fight.granted(), fight.ended()), (vec![B], vec![]));
        assert_eq!((fight.used(pools[1]), fight.line(pools[2])), (0, vec![]));
        assert_eq!((fight.has_agent(A), fight.has_agent(Agent::new(0, 1))), (false, replaced));
    }
}

#[test]
fn a_respawn_under_a_reused_index_inherits_nothing() {
    for (mut fight, pool) in fights(WAYS, budget(1).reissue(ms(1_000))) {
        let grenade = ask(pool).cooldown(fight.add_cooldown(Scope::Personal, ms(6_000)).unwrap());
        fight.attack(A, grenade);
        fight.revoke_for(A, &[Lane::ATTACK], ms(1_000));
        let respawned = Agent::new(0, u32::MAX);
        fight.add_agent(respawned).unwrap();
        let fresh = AgentStats { turns: 0, choices: [0; 4], lapsed: 0, longest_wait: NO_TIME, since_last_attack: None };
        assert_eq!(fight.agent_stats(respawned, Lane::ATTACK), Ok(fresh));
        assert_eq!(fight.take(respawned, grenade).agent, respawned);
    }
}

#[test]
fn generations_may_wrap() {
    let (mut fight, pool) = fight(budget(1));
    let last_index = AGENTS as u32 - 1;
    for generation in [0xFFF, 0, u32::MAX, 0] {
        let agent = Agent::new(last_index, generation);
        fight.add_agent(agent).unwrap();
        fight.take(agent, ask(pool));
        assert_eq!((fight.holding(pool), fight.agents().last()), (vec![agent], Some(agent)));
    }
}

#[test]
fn an_end_is_reported_even_if_its_agent_is_replaced_first() {
    for (mut fight, pool) in fights(WAYS, budget(1)) {
        let other = fight.beside(pool, budget(1));
        fight.take(A, ask(pool));
        fight.remove_pool(pool).unwrap();
        let respawned = Agent::new(0, 1);
        fight.add_agent(respawned).unwrap();
        fight.settle();
        assert_eq!(fight.ended(), [(A, End::PoolRemoved)]);
        assert_eq!(fight.request(respawned, ask(other)).lost(), None);
    }
}

#[test]
fn a_stagger_and_a_death_in_one_frame_are_a_death() {
    for (mut fight, pool) in fights(WAYS, budget(1).gap_after_revoke(ms(100)).gap_after_removal(ms(300))) {
        fight.take(A, ask(pool));
        fight.revoke(A);
        let respawned = Agent::new(0, 1);
        fight.add_agent(respawned).unwrap();
        fight.settle();
        assert_eq!((fight.ended(), fight.request(respawned, ask(pool)).lost()), (vec![], None));
        fight.take_at(ms(300), respawned, ask(pool));
    }
}

#[test]
fn a_sweep_removes_the_missing_and_reports_each_of_their_claims() {
    let (mut fight, _) = busy_in_every_lane();
    fight.sweep(|agent| agent == B || agent == D);
    assert_eq!(fight.agents().collect::<Vec<_>>(), [B, D]);
    fight.settle();
    assert_eq!(fight.ended(), [(A, End::Swept); 3]);
}

#[test]
fn a_removed_pools_row_is_reused_under_a_new_handle() {
    let (mut fight, old) = fight(budget(1));
    let kept = fight.pool(budget(1));
    fight.shut(old, FOREVER).unwrap();
    fight.remove_pool(old).unwrap();
    let new = fight.pool(budget(1));
    assert_eq!((new.index(), fight.pools().collect::<Vec<_>>()), (old.index(), vec![new, kept]));
    assert_eq!(Pool::from_bits(new.to_bits()), new);
    fight.take(A, ask(new));
    assert!(!fight.holds(A, old));
    assert_eq!(fight.release(A, old), Outcome::Refused(Error::UnknownPool.into()));
}

#[test]
fn events_last_for_one_tick_and_the_loop_may_make_calls() {
    let (mut fight, pool) = fight(budget(2));
    fight.join(&[A, B], ask(pool));
    fight.settle();
    for event in fight.events() {
        let Event::Granted { agent, pool } = event else { panic!("{event:?}") };
        assert!(fight.request(agent, ask(pool)).is_held());
        fight.release(agent, pool);
    }
    assert_eq!(fight.granted(), [A, B]);
    fight.settle();
    assert_eq!(fight.events().len(), 0);
}

#[test]
fn one_tick_can_report_every_agent_in_every_lane() {
    let (mut fight, _) = fight(budget(1));
    let crowd = fight.crowd(AGENTS as u32);
    for lane in [Lane::ATTACK, Lane::POSITION, Lane::VOICE] {
        let pool = fight.pool(PoolRules::default().lane(lane));
        fight.join(&crowd, ask(pool));
    }
    fight.settle();
    assert_eq!(fight.granted().len(), 3 * AGENTS);
    fight.step(ms(500));
    assert_eq!(fight.ended().len(), 3 * AGENTS);
}
