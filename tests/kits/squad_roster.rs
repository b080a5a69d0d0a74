//! Joining, leaving, dying and changing enemies.

use std::collections::HashSet;

use combat_tokens::kit::{KitError, Recruit, Split};
use combat_tokens::{Grant, Lane, PoolRules};

use crate::*;

fn capped(arbiter: &mut Fight, enemy: Enemy) -> Enemy {
    Enemy { cap: Some(arbiter.add_pool(PoolRules::budget(3).grant(Grant::SpotOrRefuse)).unwrap()), ..enemy }
}

/// Checks that `call` fails as `expected`, and changes neither the squad nor the arbiter.
fn refuses(
    arbiter: &mut Fight,
    squad: &mut Squad,
    expected: impl Into<KitError>,
    call: impl FnOnce(&mut Squad, &mut Fight) -> Result<(), KitError>,
) {
    let before = (squad.clone(), arbiter.state_hash());
    assert_eq!(call(squad, arbiter), Err(expected.into()));
    assert_eq!((squad.clone(), arbiter.state_hash()), before);
}

#[test]
fn bad_rules_are_refused() {
    let rules = SquadRules::default();
    for size in [0, 17] {
        assert_eq!(Squad::new(SquadRules { size, ..rules }), Err(KitError::BadSize));
    }
    for radius in [-1.0, f32::NAN] {
        assert_eq!(Squad::new(SquadRules { radius, ..rules }), Err(KitError::BadRadius));
    }
}

#[test]
fn a_squad_holds_five_by_default_and_only_live_agents() {
    let (mut arbiter, agents) = fight::<6>();
    let mut squad = squad_of(&mut arbiter, &agents[..5], SquadRules::default(), PLAYER);
    refuses(&mut arbiter, &mut squad, KitError::SquadFull, |squad, arbiter| squad.join(arbiter, agents[5]));
    refuses(&mut arbiter, &mut squad, Error::UnknownAgent, |squad, arbiter| squad.join(arbiter, Agent::new(0, 9)));
    refuses(&mut arbiter, &mut squad, KitError::NotAMember, |squad, arbiter| squad.leave(arbiter, agents[5]));
    refuses(&mut arbiter, &mut squad, KitError::NotAMember, |squad, arbiter| {
        squad.set_enemy_of(arbiter, agents[5], None)
    });
    assert_eq!(squad.claim(&arbiter, agents[5], engage()), Status::Refused(Error::UnknownAgent.into()));
    assert_eq!(squad.join(&mut arbiter, agents[2]), Ok(()));
    assert!(squad.members().eq(agents[..5].iter().copied()));

    arbiter.remove_agent(agents[1]).unwrap();
    squad.join(&mut arbiter, agents[5]).unwrap();
    assert_eq!(squad.enemy_of(agents[5]), Some(PLAYER.id));
}

#[test]
fn recruiting_takes_the_same_class_within_the_radius_until_full() {
    let (mut arbiter, agents) = fight::<11>();
    let recruit = |at: usize, kind, position| Recruit { agent: agents[at], kind, position };
    let leader = recruit(0, 7, [0.0, 0.0, 100.0]);
    let candidates = [
        leader,
        recruit(1, 8, [1.0, 0.0, 100.0]),
        recruit(2, 7, [0.0, 0.0, 1_124.0]),
        recruit(3, 7, [0.0, 0.0, 1_124.1]),
        recruit(4, 7, [800.0, 800.0, 100.0]),
        recruit(5, 7, [f32::NAN, 0.0, 100.0]),
        recruit(6, 7, [0.0, f32::INFINITY, 100.0]),
        Recruit { agent: Agent::new(30, 0), ..leader },
        recruit(7, 7, [-5.0; 3]),
        recruit(8, 7, [5.0; 3]),
        recruit(9, 7, [6.0; 3]),
        recruit(10, 7, [7.0; 3]),
    ];
    let mut squad = Squad::new(SquadRules::default()).unwrap();
    refuses(&mut arbiter, &mut squad, KitError::NotFinite, |squad, arbiter| {
        squad.recruit(arbiter, candidates[5], candidates).map(drop)
    });
    assert_eq!(squad.recruit(&mut arbiter, leader, candidates), Ok(4));
    assert!(squad.members().eq([0, 2, 7, 8, 9].map(|at| agents[at])));
}

#[test]
fn the_leaders_death_promotes_a_member_and_keeps_leases_and_cap() {
    let (mut arbiter, mut squad, [leader, second, ..]) = grunts::<5>();
    assert_eq!(shooters(&arbiter, &squad), 2);
    let ticket = squad.claim(&arbiter, second, engage());
    arbiter.remove_agent(leader).unwrap();
    squad.update(&mut arbiter);
    assert_eq!(squad.leader(), Some(second));
    assert_eq!(squad.claim(&arbiter, second, engage()), ticket);
    assert_eq!(shooters(&arbiter, &squad), 2, "the dead leader's slot is taken up, and no more");
}

#[test]
fn a_dead_member_no_longer_splits_the_squad() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    squad.set_enemy_of(&mut arbiter, members[2], Some(GUARD)).unwrap();
    arbiter.add_agent(Agent::new(members[2].index(), 1)).unwrap();
    squad.update(&mut arbiter);
    assert!(!squad.is_split() && squad.members().all(|member| member.index() != 2));
    assert_eq!((shooters(&arbiter, &squad), arbiter.pools().count()), (2, 1));
}

#[test]
fn leaving_gives_the_slot_back_and_the_last_member_is_lone() {
    let (mut arbiter, mut squad, [first, second, third]) = grunts();
    assert_eq!(shooters(&arbiter, &squad), 2);
    squad.leave(&mut arbiter, first).unwrap();
    assert!(!arbiter.holds(first, Lane::ATTACK));
    assert!(!squad.claim(&arbiter, third, engage()).ticket().unwrap().bypassed);

    squad.leave(&mut arbiter, third).unwrap();
    squad.release(&arbiter, second);
    assert!(squad.claim(&arbiter, second, engage()).ticket().unwrap().bypassed);
}

#[test]
fn members_with_no_enemy_are_not_ready_and_split_nothing() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    squad.set_enemy_of(&mut arbiter, members[0], None).unwrap();
    assert_eq!(squad.claim(&arbiter, members[0], engage()), Status::Refused(Refusal::NotReady));
    assert_eq!((squad.is_split(), squad.enemy(), shooters(&arbiter, &squad)), (false, Some(PLAYER.id), 2));
}

#[test]
fn retargeting_one_at_a_time_ends_with_one_pool_and_the_cap() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    assert_eq!(shooters(&arbiter, &squad), 2);
    for member in members {
        squad.set_enemy_of(&mut arbiter, member, Some(GUARD)).unwrap();
        assert_eq!(squad.is_split(), member != members[4]);
        assert!(!arbiter.holds(member, Lane::ATTACK));
    }
    assert_eq!((shooters(&arbiter, &squad), arbiter.pools().count()), (2, 1));
    step(&mut arbiter, FRAME);
    assert_eq!(arbiter.events().len(), 0, "a change of plan is no loss");
}

#[test]
fn naming_the_same_enemy_again_changes_nothing() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    shooters(&arbiter, &squad);
    squad.sight(&arbiter, members[0], [1.0; 3]).unwrap();
    let before = (squad.clone(), arbiter.state_hash());
    squad.set_enemy(&mut arbiter, Some(PLAYER)).unwrap();
    squad.update(&mut arbiter);
    assert_eq!((squad, arbiter.state_hash()), before);
}

#[test]
fn an_enemy_whose_cap_was_removed_is_forgotten() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    let guard = capped(&mut arbiter, GUARD);
    squad.set_enemy_of(&mut arbiter, members[4], Some(guard)).unwrap();
    arbiter.remove_pool(guard.cap.unwrap()).unwrap();
    assert_eq!(squad.claim(&arbiter, members[4], engage()), DEAD_POOL);
    refuses(&mut arbiter, &mut squad, Error::UnknownPool, |squad, arbiter| squad.set_enemy(arbiter, Some(guard)));

    squad.update(&mut arbiter);
    assert_eq!((squad.enemy_of(members[4]), shooters(&arbiter, &squad)), (None, 2));
}

#[test]
fn one_enemy_has_one_cap() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    let player = capped(&mut arbiter, PLAYER);
    refuses(&mut arbiter, &mut squad, KitError::CapDiffers, |squad, arbiter| {
        squad.set_enemy_of(arbiter, members[0], Some(player))
    });
    squad.set_enemy(&mut arbiter, Some(player)).unwrap();
    assert_eq!(arbiter.parent(squad.pool_of(members[0]).unwrap()), Ok(player.cap));
    assert_eq!(arbiter.pools().count(), 2);
}

#[test]
fn a_full_pool_table_leaves_nothing_half_done() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    assert_eq!(shooters(&arbiter, &squad), 2);
    while arbiter.add_pool(PoolRules::default()).is_ok() {}
    refuses(&mut arbiter, &mut squad, Error::PoolTableFull, |squad, arbiter| squad.set_enemy(arbiter, Some(GUARD)));
    refuses(&mut arbiter, &mut squad, Error::PoolTableFull, |squad, arbiter| {
        squad.set_enemy_of(arbiter, members[0], Some(GUARD))
    });
}

#[test]
fn disbanding_frees_every_pool_and_refunds_the_cap() {
    let (mut arbiter, members) = fight::<16>();
    let player = capped(&mut arbiter, PLAYER);
    let mut squad = squad_of(&mut arbiter, &members, SquadRules { size: 16, ..SquadRules::default() }, player);
    for &member in &members[1..] {
        squad
            .set_enemy_of(&mut arbiter, member, Some(Enemy { id: 100 + u64::from(member.index()), ..player }))
            .unwrap();
    }
    assert_eq!((shooters(&arbiter, &squad), arbiter.pools().count()), (3, 17));
    squad.disband(&mut arbiter);
    step(&mut arbiter, FRAME);
    assert_eq!((squad.leader(), arbiter.pools().count()), (None, 1));
    assert_eq!(arbiter.pool_stats(player.cap.unwrap()).unwrap().in_use, 0);
}

#[test]
fn any_mix_of_calls_keeps_one_pool_for_each_enemy_and_no_stray_claim() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut arbiter, mut agents) = fight::<7>();
        let split = if seed % 2 == 0 { Split::BypassSlots } else { Split::SlotsPerEnemy };
        let mut squad = Squad::new(SquadRules { split, ..SquadRules::default() }).unwrap();
        let mut enemies = [PLAYER, GUARD, capped(&mut arbiter, Enemy { id: 3, cap: None })];
        for _ in 0..300 {
            let (at, enemy) = (random.usize(..agents.len()), enemies.get(random.usize(..4)).copied());
            match random.u8(..12) {
                0..3 => drop(squad.join(&mut arbiter, agents[at])),
                3 => drop(squad.leave(&mut arbiter, agents[at])),
                4 => {
                    let refused = (enemy.is_some() && squad.leader().is_none()).then_some(KitError::SquadEmpty);
                    assert_eq!(squad.set_enemy(&mut arbiter, enemy).err(), refused);
                }
                5..7 => drop(squad.set_enemy_of(&mut arbiter, agents[at], enemy)),
                7 => {
                    agents[at] = Agent::new(at as u32, agents[at].generation() + 1);
                    arbiter.add_agent(agents[at]).unwrap();
                    squad.update(&mut arbiter);
                }
                8 => {
                    arbiter.remove_pool(enemies[2].cap.unwrap()).unwrap();
                    enemies[2] = capped(&mut arbiter, enemies[2]);
                    squad.update(&mut arbiter);
                }
                9 => drop(squad.release(&arbiter, agents[at])),
                _ => step(&mut arbiter, 10 * FRAME),
            }
            let fought: HashSet<_> = squad.members().filter_map(|member| squad.enemy_of(member)).collect();
            assert_eq!((arbiter.pools().count(), squad.is_split()), (1 + fought.len(), fought.len() > 1));
            let lifted = split == Split::BypassSlots && (fought.len() > 1 || squad.members().len() == 1);
            for agent in agents {
                let old = arbiter.status(agent, Lane::ATTACK).ticket();
                assert!(old.is_none_or(|ticket| Some(ticket.pool) == squad.pool_of(agent)), "seed {seed}");
                let new = squad.claim(&arbiter, agent, engage()).ticket().filter(|_| old.is_none());
                assert!(new.is_none_or(|ticket| ticket.bypassed == lifted), "seed {seed}");
            }
        }
    }
}

#[test]
fn an_empty_squad_says_that_it_cannot_take_an_enemy() {
    let (mut arbiter, []) = fight();
    let mut squad = Squad::new(SquadRules::default()).unwrap();
    let enemy = Some(Enemy { id: 1, cap: None });
    refuses(&mut arbiter, &mut squad, KitError::SquadEmpty, |squad, arbiter| squad.set_enemy(arbiter, enemy));
    assert_eq!(squad.set_enemy(&mut arbiter, None), Ok(()));
}
