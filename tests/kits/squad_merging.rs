//! Squads that merge, and a squad's own cap.

use combat_tokens::kit::KitError;
use combat_tokens::{Grant, Pool, PoolRules};

use super::*;

/// A level of 3, two targets of 2 each, and a squad's cap of `squad`.
fn level(arbiter: &mut Fight, squad: u16) -> ([Enemy; 2], Pool) {
    let level = arbiter.add_pool(PoolRules::budget(3).grant(Grant::SpotOrRefuse)).unwrap();
    let targets = [1, 2].map(|id| Enemy { id, cap: Some(arbiter.add_child(level, PoolRules::budget(2)).unwrap()) });
    (targets, arbiter.add_child(level, PoolRules::budget(squad)).unwrap())
}

#[test]
fn a_split_squad_keeps_to_its_own_cap_each_targets_and_the_levels() {
    for (own, on_each) in [(1, [1, 0]), (2, [2, 0]), (5, [2, 1])] {
        let (mut arbiter, members) = fight::<5>();
        let (targets, cap) = level(&mut arbiter, own);
        let mut squad = squad_of(&mut arbiter, &members, SquadRules::default(), targets[0]);
        squad.set_cap(&mut arbiter, Some(cap)).unwrap();
        members[3..].iter().for_each(|&member| squad.set_enemy_of(&mut arbiter, member, Some(targets[1])).unwrap());
        assert_eq!(shooters(&arbiter, &squad), on_each.iter().sum::<u16>().into());
        assert_eq!(targets.map(|target| arbiter.pool_stats(target.cap.unwrap()).unwrap().in_use), on_each);
        step(&mut arbiter, FRAME);
    }
}

#[test]
fn a_new_cap_ends_no_swing_and_counts_those_under_way() {
    let (mut arbiter, members) = fight::<3>();
    let (targets, cap) = level(&mut arbiter, 1);
    let mut squad = squad_of(&mut arbiter, &members, SquadRules::default(), targets[0]);
    let swings = [0, 1].map(|at| squad.claim(&arbiter, members[at], engage()).ticket().unwrap());
    squad.set_cap(&mut arbiter, Some(cap)).unwrap();
    step(&mut arbiter, FRAME);
    assert_eq!((arbiter.events().len(), arbiter.pool_stats(cap).unwrap().in_use), (0, 2));
    assert!(arbiter.release(members[0], swings[0]).is_done());
    assert_eq!(squad.claim(&arbiter, members[2], engage()), Status::Refused(Refusal::Full));

    let mut bytes = vec![0; squad.snapshot_size()];
    squad.save(&mut bytes).unwrap();
    let mut copy = Squad::new(SquadRules::default()).unwrap();
    copy.restore(&bytes).unwrap();
    assert_eq!((copy.cap(), &copy), (Some(cap), &squad));

    squad.set_cap(&mut arbiter, None).unwrap();
    assert!(arbiter.holds(members[1], swings[1]) && squad.claim(&arbiter, members[2], engage()).is_held());
}

#[test]
fn a_cap_in_another_tree_changes_nothing() {
    let (mut arbiter, members) = fight::<2>();
    let (targets, _) = level(&mut arbiter, 1);
    let elsewhere = arbiter.add_pool(PoolRules::budget(1)).unwrap();
    let mut squad = squad_of(&mut arbiter, &members, SquadRules::default(), targets[0]);
    let before = (arbiter.state_hash(), squad.clone());
    assert_eq!(squad.set_cap(&mut arbiter, Some(elsewhere)), Err(Error::OtherTree.into()));
    assert_eq!((arbiter.state_hash(), squad), before);
}

#[test]
fn merged_squads_finish_their_swings_and_then_share_one_set_of_slots() {
    let (mut arbiter, members) = fight::<5>();
    let mut squad = squad_of(&mut arbiter, &members[..3], SquadRules::default(), PLAYER);
    let mut other = squad_of(&mut arbiter, &members[3..], SquadRules::default(), PLAYER);
    assert_eq!((shooters(&arbiter, &squad), shooters(&arbiter, &other)), (2, 2));
    arbiter.lock(members[3], other.pool_of(members[3]).unwrap()).unwrap();

    squad.merge(&mut arbiter, &mut other).unwrap();
    step(&mut arbiter, FRAME);
    assert_eq!((squad.members().len(), other.members().len(), arbiter.pools().count()), (5, 0, 1));
    assert_eq!((arbiter.events().len(), shooters(&arbiter, &squad)), (0, 4));
    assert!(squad.claim(&arbiter, members[3], engage()).ticket().unwrap().bypassed);
    assert!(arbiter.is_locked(members[3], squad.pool_of(members[3]).unwrap()));

    // Those whose slots clashed are not renewed.
    for _ in 0..31 {
        shooters(&arbiter, &squad);
        step(&mut arbiter, secs(1));
    }
    assert_eq!(shooters(&arbiter, &squad), 2);
}

#[test]
fn a_merged_squad_keeps_each_members_enemy() {
    let (mut arbiter, members) = fight::<4>();
    let mut squad = squad_of(&mut arbiter, &members[..2], SquadRules::default(), PLAYER);
    let mut other = squad_of(&mut arbiter, &members[2..], SquadRules::default(), GUARD);
    let swing = other.claim(&arbiter, members[2], engage()).ticket().unwrap();
    squad.merge(&mut arbiter, &mut other).unwrap();
    step(&mut arbiter, FRAME);
    assert_eq!(members.map(|member| squad.enemy_of(member).unwrap()), [PLAYER.id, PLAYER.id, GUARD.id, GUARD.id]);
    assert!(squad.is_split() && arbiter.holds(members[2], swing));
    assert_eq!(arbiter.pools().count(), 2);
}

#[test]
fn a_merge_that_cannot_be_changes_neither_squad() {
    let (mut arbiter, members) = fight::<8>();
    let (targets, _) = level(&mut arbiter, 1);
    let mut squad = squad_of(&mut arbiter, &members[..3], SquadRules::default(), PLAYER);
    let too_many = squad_of(&mut arbiter, &members[3..6], SquadRules::default(), PLAYER);
    let under_a_cap = squad_of(&mut arbiter, &members[6..], SquadRules::default(), targets[0]);
    for (mut other, error) in [(too_many, KitError::SquadFull), (under_a_cap, KitError::CapDiffers)] {
        let before = (arbiter.state_hash(), squad.clone(), other.clone());
        assert_eq!(squad.merge(&mut arbiter, &mut other), Err(error));
        assert_eq!((arbiter.state_hash(), squad.clone(), other), before);
    }
}
