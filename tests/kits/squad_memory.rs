//! What a squad remembers of its enemy, and the pause after being eluded.

use std::sync::Barrier;
use std::thread;

use combat_tokens::kit::{KitError, Sighting};

use crate::*;

const HERE: [f32; 3] = [1.0, -2.5, 300.0];

#[test]
fn any_members_sighting_is_the_squads() {
    let (mut arbiter, squad, members) = grunts::<3>();
    assert_eq!(squad.last_sighting(), None);
    for (second, member) in (0..).zip(members) {
        let position = [second as f32, 2.0, -3.0];
        squad.sight(&arbiter, member, position).unwrap();
        step(&mut arbiter, secs(1));
        assert_eq!(squad.last_sighting(), Some(Sighting { position, at: secs(second) }));
    }
}

#[test]
fn bad_sightings_and_those_of_another_enemy_are_not_kept() {
    let (mut arbiter, mut squad, [leader, stray]) = grunts();
    squad.set_enemy_of(&mut arbiter, stray, Some(GUARD)).unwrap();
    step(&mut arbiter, secs(6));
    let before = squad.clone();
    assert_eq!(squad.sight(&arbiter, stray, HERE), Ok(()));
    assert!(!squad.take_pause(&arbiter, stray, false));
    assert_eq!(squad.sight(&arbiter, Agent::new(9, 0), HERE), Err(KitError::NotAMember));
    for bad in [f32::NAN, f32::NEG_INFINITY] {
        assert_eq!(squad.sight(&arbiter, leader, [0.0, 0.0, bad]), Err(KitError::NotFinite));
    }
    assert_eq!(squad, before);
}

#[test]
fn the_squad_is_eluded_after_more_than_five_seconds_unseen() {
    let (mut arbiter, squad, [grunt, _]) = grunts();
    step(&mut arbiter, secs(3));
    squad.sight(&arbiter, grunt, HERE).unwrap();
    step(&mut arbiter, secs(5));
    assert!(!squad.is_eluded(&arbiter));
    step(&mut arbiter, Duration::from_nanos(1));
    assert!(squad.is_eluded(&arbiter));
}

#[test]
fn the_first_member_that_the_enemy_is_not_facing_uses_up_the_pause() {
    let (mut arbiter, squad, [faced, behind, late]) = grunts();
    assert!(!squad.take_pause(&arbiter, behind, false));
    for _ in 0..2 {
        step(&mut arbiter, secs(6));
        squad.sight(&arbiter, faced, HERE).unwrap();
        assert!(!squad.take_pause(&arbiter, faced, true));
        step(&mut arbiter, FRAME);
        assert!(squad.is_eluded(&arbiter), "a sighting alone does not clear it");
        assert!(squad.take_pause(&arbiter, behind, false));
        assert!(!squad.take_pause(&arbiter, late, false) && !squad.is_eluded(&arbiter));
    }
}

#[test]
fn a_new_enemy_clears_the_memory_and_a_new_leader_does_not() {
    let (mut arbiter, mut squad, [leader, ..]) = grunts::<3>();
    squad.sight(&arbiter, leader, HERE).unwrap();
    step(&mut arbiter, secs(6));
    squad.leave(&mut arbiter, leader).unwrap();
    assert!(squad.is_eluded(&arbiter) && squad.last_sighting().is_some());

    squad.set_enemy(&mut arbiter, Some(GUARD)).unwrap();
    assert!(!squad.is_eluded(&arbiter) && squad.last_sighting().is_none());
    squad.set_enemy(&mut arbiter, None).unwrap();
    step(&mut arbiter, secs(6));
    assert!(!squad.is_eluded(&arbiter));
}

#[test]
fn of_parallel_jobs_exactly_one_pauses() {
    let (mut arbiter, squad, members) = grunts::<4>();
    for _ in 0..200 {
        arbiter.tick(secs(6));
        let (view, start) = (arbiter.view(), Barrier::new(members.len()));
        let job = |member| {
            start.wait();
            squad.sight(&view, member, HERE).unwrap();
            squad.take_pause(&view, member, false)
        };
        let paused = thread::scope(|scope| members.map(|it| scope.spawn(move || job(it))).map(|it| it.join().unwrap()));
        assert_eq!(paused.into_iter().filter(|&paused| paused).count(), 1);
    }
}
