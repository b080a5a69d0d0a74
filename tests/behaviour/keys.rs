//! Agents that the arbiter hands out, and pools that go with their owner.

use std::collections::HashSet;

use crate::fight::*;

fn keys_of_events(arbiter: View<'_>) -> Vec<Option<u64>> {
    arbiter.events().map(|(Event::Granted { agent, .. } | Event::Ended { agent, .. })| arbiter.key_of(agent)).collect()
}

#[test]
fn a_full_arbiter_respawns_without_a_tick_and_no_handle_comes_back() {
    let mut arbiter = Arbiter::<64, 1>::new();
    let mut agents: Vec<_> = (0..64).map(|key| arbiter.spawn_agent(key).unwrap()).collect();
    let (mut seen, hash): (HashSet<_>, _) = (agents.iter().copied().collect(), arbiter.state_hash());
    assert_eq!((arbiter.spawn_agent(64), arbiter.state_hash()), (Err(Error::AgentTableFull), hash));
    for key in 64..1_064 {
        let old = agents[key as usize * 7 % 64];
        arbiter.remove_agent(old).unwrap();
        let new = arbiter.spawn_agent(key).unwrap();
        assert_eq!((new.index(), arbiter.key_of(new), arbiter.key_of(old)), (old.index(), Some(key), None));
        assert!(seen.insert(new) && !arbiter.has_agent(old));
        agents[new.index() as usize] = new;
    }
}

#[test]
fn the_lowest_free_index_is_found_in_an_arbiter_of_any_size() {
    const COUNT: u32 = 270_000;
    let mut arbiter = Arbiter::<{ COUNT as usize }, 1, 1>::boxed();
    (0..COUNT).step_by(3).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
    let spawned = std::iter::from_fn(|| arbiter.spawn_agent(0).ok()).map(Agent::index);
    assert!(spawned.eq((0..COUNT).filter(|index| index % 3 != 0)));
    let freed = [0, 64, 4_095, 4_096, 262_144, COUNT - 1];
    arbiter.sweep(|agent| !freed.contains(&agent.index()));
    assert!(std::iter::from_fn(|| arbiter.spawn_agent(0).ok()).map(Agent::index).eq(freed));
}

#[test]
fn a_key_lasts_as_long_as_the_event_that_names_its_removed_agent() {
    let mut arbiter = Arbiter::<1, 1>::new();
    let (pool, grunt) = (arbiter.add_pool(budget(1)).unwrap(), arbiter.spawn_agent(7).unwrap());
    assert!(arbiter.request(grunt, ask(pool)).is_waiting());
    arbiter.tick(ms(16));
    arbiter.remove_agent(grunt).unwrap();
    assert_eq!((arbiter.spawn_agent(8), arbiter.add_agent(A)), (Err(Error::AgentTableFull), Err(Error::IndexTaken)));
    assert_eq!(keys_of_events(arbiter.view()), [Some(7)]);
    arbiter.tick(ms(16));
    assert_eq!((arbiter.key_of(grunt), arbiter.spawn_agent(8).map(Agent::index)), (None, Ok(0)));
}

/// Far from any live index, and with one swept agent's key kept for its report.
fn with_a_swept_agent(key: u64) -> (Fight, Agent) {
    let (mut fight, pool) = fight(budget(1));
    fight.crowd(200);
    let grunt = fight.spawn_agent(key).unwrap();
    fight.take(grunt, ask(pool));
    fight.sweep(|agent| agent == grunt);
    fight.sweep_keys(|_| false);
    (fight, grunt)
}

#[test]
fn a_swept_agents_key_is_there_for_its_report_in_copies_and_loads_too() {
    for ticks_before in 0..2 {
        let ((mut original, grunt), (mut copy, _)) = (with_a_swept_agent(7), fight(budget(1)));
        (0..ticks_before).for_each(|_| original.step(ms(16)));
        copy.copy_from(&mut original).unwrap();
        for mut fight in [original.reloaded(), copy, original] {
            (ticks_before..1).for_each(|_| fight.step(ms(16)));
            assert_eq!(keys_of_events(fight.view()), [Some(7)]);
            fight.step(ms(16));
            assert_eq!(fight.key_of(grunt), None);
            assert_eq!(fight.spawn_agent(8), Ok(Agent::new(0, u32::MAX - 1)));
        }
    }
}

#[test]
fn a_rollback_or_a_load_drops_the_keys_of_the_future_that_it_undoes() {
    let undo: [fn(&mut Fight, &mut Fight); 2] = [
        |fight, past| fight.copy_from(past).unwrap(),
        |fight, past| {
            let mut bytes = vec![0; past.snapshot_size()];
            past.save(&mut bytes).and_then(|_| fight.restore(&bytes)).unwrap();
        },
    ];
    for undo in undo {
        let ((mut future, grunt), (mut past, _)) = (with_a_swept_agent(7), fight(budget(1)));
        future.step(ms(16));
        undo(&mut future, &mut past);
        assert_eq!((future.key_of(grunt), future.add_agent(agent(grunt.index()))), (None, Ok(())));
    }
}

#[test]
fn the_two_kinds_of_agent_never_take_each_others_place() {
    let (mut fight, _) = fight(budget(1));
    let spawned = fight.spawn_agent(7).unwrap();
    assert_eq!(spawned.index(), CAST);
    fight.unchanged_by(|fight| assert_eq!(fight.add_agent(agent(CAST)), Err(Error::IndexTaken)));
    assert_eq!([A, agent(CAST), agent(u32::MAX)].map(|agent| fight.key_of(agent)), [None; 3]);
    fight.unchanged_by(|fight| assert_eq!(fight.set_key(A, 1), Err(Error::UnknownAgent)));

    fight.remove_agent(A).unwrap();
    let heir = fight.spawn_agent(1).unwrap();
    fight.set_key(heir, 8).unwrap();
    assert!(heir.index() == A.index() && !fight.has_agent(A));
    fight.sweep_keys(|key| key == 8);
    assert_eq!([B, heir, spawned].map(|agent| fight.has_agent(agent)), [true, true, false]);
    assert_eq!((fight.add_agent(agent(CAST)), fight.key_of(agent(CAST))), (Ok(()), None));
}

#[test]
fn a_target_takes_its_pools_in_every_lane_along_and_leaves_its_squads() {
    let (mut fight, squad) = fight(budget(1));
    let owned = [Lane::POSITION, Lane::ATTACK, Lane::VOICE].map(|lane| fight.pool(budget(1).lane(lane)));
    [E, D].into_iter().for_each(|member| fight.tie(member, Some(squad)).unwrap());
    [1, 2, 0].into_iter().for_each(|at| fight.set_owner(owned[at], Some(E)).unwrap());
    fight.take(A, ask(owned[1]));
    let mut fight = fight.reloaded();
    assert_eq!(owned.map(|pool| fight.owner(pool)), [Ok(Some(E)); 3]);
    fight.remove_agent(E).unwrap();
    (0..2).for_each(|_| fight.step(ms(16)));
    assert_eq!((fight.pools().collect::<Vec<_>>(), fight.ended()), (vec![squad], vec![(A, End::PoolRemoved)]));
}

#[test]
fn a_pool_stays_while_it_has_an_owner_or_a_tie() {
    let (mut fight, pool) = fight(budget(1));
    let deeds: [Deed; 4] = [
        |fight, pool| fight.set_owner(pool, Some(A)).and(fight.set_owner(pool, Some(B))).unwrap(),
        |fight, _| fight.remove_agent(A).unwrap(),
        |fight, pool| fight.tie(C, Some(pool)).and(fight.tie(C, None)).unwrap(),
        |fight, pool| fight.tie(C, Some(pool)).and(fight.set_owner(pool, None)).unwrap(),
    ];
    for deed in deeds {
        deed(&mut fight, pool);
        fight.step(ms(16));
        assert!(fight.rules(pool).is_ok());
    }
    fight.unchanged_by(|fight| assert_eq!(fight.set_owner(pool, Some(A)), Err(Error::UnknownAgent)));
    fight.remove_agent(C).unwrap();
    fight.step(ms(16));
    assert_eq!((fight.owner(pool), fight.set_owner(pool, None)), (Err(Error::UnknownPool), Err(Error::UnknownPool)));
}

#[test]
fn the_next_pool_in_a_removed_pools_row_has_no_owner() {
    let (mut fight, old) = fight(budget(1));
    fight.set_owner(old, Some(A)).and(fight.remove_pool(old)).unwrap();
    let new = fight.pool(budget(1));
    fight.remove_agent(A).unwrap();
    fight.step(ms(16));
    assert_eq!((new.index(), fight.owner(new)), (old.index(), Ok(None)));
}
