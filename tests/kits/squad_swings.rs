//! A member whose enemy changes in the middle of a swing.

use combat_tokens::{Grant, Lane, Outcome, Pool, PoolRules, Ticket};

use crate::*;

/// A squad against a player with a cap of one, which its first member has taken and locked.
fn mid_swing() -> (Box<Fight>, Squad, [Agent; 3], Pool, Ticket) {
    let (mut arbiter, members) = fight();
    let cap = arbiter.add_pool(PoolRules::budget(1).grant(Grant::SpotOrRefuse)).unwrap();
    let squad = squad_of(&mut arbiter, &members, SquadRules::default(), Enemy { cap: Some(cap), ..PLAYER });
    let swing = squad.claim(&arbiter, members[0], engage()).ticket().unwrap();
    arbiter.lock(members[0], swing).unwrap();
    (arbiter, squad, members, cap, swing)
}

fn reloaded(squad: &Squad) -> Squad {
    let (mut bytes, mut loaded) = (vec![0; squad.snapshot_size()], Squad::new(*squad.rules()).unwrap());
    squad.save(&mut bytes).unwrap();
    loaded.restore(&bytes).unwrap();
    loaded
}

fn in_use(arbiter: &Fight, pool: Pool) -> u16 {
    arbiter.pool_stats(pool).unwrap().in_use
}

#[test]
fn a_locked_swing_stands_and_counts_against_the_old_cap_until_it_is_released() {
    for enemy in [Some(GUARD), None] {
        let (mut arbiter, mut squad, [first, ..], cap, swing) = mid_swing();
        squad.set_enemy(&mut arbiter, enemy).unwrap();
        for _ in 0..3 {
            assert_eq!((squad.claim(&arbiter, first, engage()), in_use(&arbiter, cap)), (Status::Held(swing), 1));
            step(&mut arbiter, FRAME);
            squad.update(&mut arbiter);
        }
        assert_eq!(squad.release(&arbiter, first), Outcome::Done);
        step(&mut arbiter, secs(1));
        assert_eq!((in_use(&arbiter, cap), arbiter.rules(swing.pool)), (0, Err(Error::UnknownPool)));
        assert_eq!(squad.claim(&arbiter, first, engage()).ticket().map(|ticket| ticket.pool), squad.pool_of(first));
    }
}

#[test]
fn once_it_is_unlocked_the_next_claim_is_against_the_new_enemy() {
    let (mut arbiter, mut squad, [first, ..], cap, swing) = mid_swing();
    squad.set_enemy(&mut arbiter, Some(GUARD)).unwrap();
    arbiter.unlock(first, swing).unwrap();
    assert_eq!(squad.claim(&arbiter, first, engage()).ticket().map(|ticket| ticket.pool), squad.pool_of(first));
    step(&mut arbiter, FRAME);
    assert_eq!((in_use(&arbiter, cap), arbiter.pools().count(), arbiter.events().len()), (0, 2, 0));
}

#[test]
fn once_it_is_unlocked_a_member_with_no_enemy_has_no_ticket() {
    let (mut arbiter, mut squad, [first, ..], cap, swing) = mid_swing();
    squad.set_enemy(&mut arbiter, None).unwrap();
    arbiter.unlock(first, swing).unwrap();
    assert_eq!(squad.claim(&arbiter, first, engage()), Status::Refused(combat_tokens::Refusal::NotReady));
    assert_eq!(in_use(&arbiter, cap), 0);
}

#[test]
fn a_swing_outlasts_several_changes_of_enemy() {
    let (mut arbiter, mut squad, [first, ..], cap, swing) = mid_swing();
    for enemy in [Some(GUARD), None, Some(Enemy { cap: Some(cap), ..PLAYER })] {
        squad.set_enemy(&mut arbiter, enemy).unwrap();
        step(&mut arbiter, FRAME);
        assert_eq!(squad.claim(&arbiter, first, engage()), Status::Held(swing));
    }
    assert_eq!(shooters(&arbiter, &squad), 1, "the swing still fills the cap");
    squad.release(&arbiter, first);
    step(&mut arbiter, FRAME);
    assert_eq!(arbiter.pools().count(), 2);
}

#[test]
fn the_old_pool_stays_for_squadmates_who_still_fight_that_enemy() {
    let (mut arbiter, mut squad, [first, second, _], _, swing) = mid_swing();
    squad.set_enemy_of(&mut arbiter, first, Some(GUARD)).unwrap();
    assert_eq!(squad.claim(&arbiter, first, engage()), Status::Held(swing));
    assert_eq!(squad.claim(&arbiter, second, engage()), Status::Refused(Refusal::Full));
    squad.release(&arbiter, first);
    step(&mut arbiter, FRAME);
    assert_eq!(squad.claim(&arbiter, second, engage()).ticket().unwrap().pool, swing.pool);
}

#[test]
fn a_stagger_a_death_or_leaving_ends_the_swing_and_the_old_pool() {
    let ends: [fn(&mut Fight, &mut Squad, Agent); 3] = [
        |arbiter, _, member| _ = arbiter.revoke(member),
        |arbiter, _, member| arbiter.remove_agent(member).unwrap(),
        |arbiter, squad, member| squad.leave(arbiter, member).unwrap(),
    ];
    for end in ends {
        let (mut arbiter, mut squad, [first, ..], cap, _) = mid_swing();
        squad.set_enemy(&mut arbiter, Some(GUARD)).unwrap();
        end(&mut arbiter, &mut squad, first);
        step(&mut arbiter, FRAME);
        assert_eq!((arbiter.holds(first, Lane::ATTACK), in_use(&arbiter, cap), arbiter.pools().count()), (false, 0, 2));
    }
}

#[test]
fn a_swing_survives_a_save() {
    let (mut arbiter, mut squad, [first, ..], _, swing) = mid_swing();
    squad.set_enemy(&mut arbiter, Some(GUARD)).unwrap();
    let loaded = reloaded(&squad);
    assert_eq!((&loaded, loaded.claim(&arbiter, first, engage())), (&squad, Status::Held(swing)));
    assert_eq!(loaded.release(&arbiter, first), Outcome::Done);
}

#[test]
fn a_dropped_squad_leaves_no_pool_once_its_members_are_removed() {
    let (mut arbiter, mut squad, members, cap, _) = mid_swing();
    squad.set_enemy(&mut arbiter, Some(GUARD)).unwrap();
    drop(squad);
    members.into_iter().for_each(|member| arbiter.remove_agent(member).unwrap());
    step(&mut arbiter, FRAME);
    assert_eq!(arbiter.pools().collect::<Vec<_>>(), [cap]);
}

#[test]
fn swings_still_have_their_slots_when_the_old_enemy_comes_back_even_after_a_save() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    assert_eq!(shooters(&arbiter, &squad), 2);
    members[..2].iter().for_each(|&member| arbiter.lock(member, Lane::ATTACK).unwrap());
    squad.set_enemy(&mut arbiter, None).unwrap();
    step(&mut arbiter, FRAME);
    let mut squad = reloaded(&squad);
    squad.set_enemy(&mut arbiter, Some(PLAYER)).unwrap();
    step(&mut arbiter, FRAME);
    assert_eq!((shooters(&arbiter, &squad), arbiter.pools().count()), (2, 1));
}
