//! Claiming a squad's slots.

use std::sync::Barrier;
use std::thread;

use combat_tokens::kit::Split;
use combat_tokens::{Delay, End, Event, Grant, Lane, Order, PoolRules, Scope};

use crate::*;

/// The published run: when a plan ends a grunt releases and asks again, then shoots for 5 ticks or hides for 3.
fn shooting_ticks(rules: SquadRules, dt: Duration) -> [u32; 5] {
    let (mut arbiter, members) = fight::<5>();
    let squad = squad_of(&mut arbiter, &members, rules, PLAYER);
    let (mut plan_ends, mut shots) = ([0; 5], [0; 5]);
    for now in 0..1_000 {
        for (at, grunt) in members.into_iter().enumerate() {
            if now >= plan_ends[at] {
                squad.release(&arbiter, grunt);
                plan_ends[at] = now + if squad.claim(&arbiter, grunt, Squad::ASK).is_held() { 5 } else { 3 };
            }
            shots[at] += u32::from(arbiter.holds(grunt, Lane::ATTACK));
        }
        arbiter.tick(dt);
    }
    shots
}

fn with_reissue(slots: HalfLifeSlots, delay: Duration) -> SquadRules {
    let rules = SquadRules::with_slots(slots);
    SquadRules { pool: rules.pool.reissue(delay), ..rules }
}

#[test]
fn the_published_runs_are_reproduced() {
    let two = HalfLifeSlots::GRUNT_ENGAGE;
    assert_eq!(shooting_ticks(with_reissue(HalfLifeSlots::all(), Duration::ZERO), FRAME), [1_000; 5]);
    assert_eq!(shooting_ticks(with_reissue(two, Duration::ZERO), FRAME), [1_000, 1_000, 0, 0, 0]);
    assert_eq!(shooting_ticks(with_reissue(two, 2 * FRAME), FRAME), [295, 295, 295, 295, 292]);
}

#[test]
fn with_default_rules_five_grunts_in_a_fixed_order_all_shoot() {
    for millis in [4, 8, 16, 33, 50, 100, 250] {
        let shots = shooting_ticks(SquadRules::with_slots(HalfLifeSlots::GRUNT_ENGAGE), Duration::from_millis(millis));
        let (least, most) = (shots.iter().min().unwrap(), shots.iter().max().unwrap());
        assert!(*least >= 100 && least * 10 >= most * 9, "{millis} ms frames: {shots:?}");
    }
}

#[test]
fn each_species_takes_its_own_bits_lowest_first() {
    let (mut arbiter, members) = fight::<16>();
    let squad = squad_of(&mut arbiter, &members, SquadRules { size: 16, ..SquadRules::default() }, PLAYER);
    let mut members = members.into_iter();
    let mut bits_of = |slots, asks| -> Vec<u32> {
        let claims = members.by_ref().take(asks).map(|member| squad.claim(&arbiter, member, Squad::ASK.slots(slots)));
        claims.filter_map(Status::ticket).map(|ticket| HalfLifeSlots::held_by(ticket).bits()).collect()
    };
    assert_eq!(bits_of(HalfLifeSlots::GRUNT_ENGAGE, 3), [0x001, 0x002]);
    assert_eq!(bits_of(HalfLifeSlots::GRUNT_GRENADE, 3), [0x004, 0x008]);
    assert_eq!(bits_of(HalfLifeSlots::ALIEN_HORNET, 3), [0x010, 0x020]);
    assert_eq!(bits_of(HalfLifeSlots::ALIEN_CHASE, 2), [0x040]);
    assert_eq!(bits_of(HalfLifeSlots::HOUNDEYE_ATTACK, 4), [0x080, 0x100, 0x200]);
    assert_eq!(bits_of(HalfLifeSlots::SPLIT, 1), []);
}

#[test]
fn a_game_defines_its_own_slots() {
    bitflags::bitflags! {
        #[derive(Clone, Copy)]
        struct Wolf: u8 { const BITE = 0b01; const HOWL = 0b10; }
    }
    let (mut arbiter, wolves) = fight::<3>();
    let pack = squad_of(&mut arbiter, &wolves, SquadRules::with_slots(Wolf::all()), PLAYER);
    let ask = Squad::ASK.slots(Wolf::HOWL).fallback().slots(Wolf::BITE);
    let slots = wolves.map(|wolf| pack.claim(&arbiter, wolf, ask).ticket().and_then(|ticket| ticket.slot));
    assert_eq!(slots, [Some(1), Some(0), None]);
}

#[test]
fn one_call_tries_engage_then_a_grenade_that_is_not_cooling() {
    let (mut arbiter, squad, members) = grunts::<5>();
    let cooldown = arbiter.add_cooldown(Scope::Personal, secs(6)).unwrap();
    let ask = engage().fallback().slots(HalfLifeSlots::GRUNT_GRENADE).cooldown(cooldown);
    let plans = |arbiter: &Fight| members.map(|grunt| squad.claim(arbiter, grunt, ask).ticket().map(|it| it.choice));
    assert_eq!(plans(&arbiter), [Some(0), Some(0), Some(1), Some(1), None]);

    squad.release(&arbiter, members[2]);
    squad.release(&arbiter, members[3]);
    step(&mut arbiter, secs(5));
    assert_eq!(plans(&arbiter), [Some(0), Some(0), None, None, Some(1)]);
    step(&mut arbiter, secs(1));
    assert_eq!(plans(&arbiter), [Some(0), Some(0), Some(1), None, Some(1)]);
}

#[test]
fn a_second_claim_leaks_no_bit() {
    let (arbiter, squad, [first, ..]) = grunts::<3>();
    let in_use = || arbiter.pool_stats(squad.pool_of(first).unwrap()).unwrap().in_use;
    let ticket = squad.claim(&arbiter, first, engage());
    assert_eq!(squad.claim(&arbiter, first, engage()), ticket);
    assert_eq!(in_use(), 1);

    let grenade = squad.claim(&arbiter, first, Squad::ASK.slots(HalfLifeSlots::GRUNT_GRENADE));
    assert_eq!(grenade.ticket().unwrap().slot, Some(2));
    assert_eq!(in_use(), 1);
}

#[test]
fn a_slot_lasts_while_it_is_claimed_and_a_forgotten_one_heals() {
    let (mut arbiter, squad, [faithful, forgetful, third]) = grunts();
    let ticket = squad.claim(&arbiter, faithful, engage());
    assert!(squad.claim(&arbiter, forgetful, engage()).is_held());
    for second in 1..=60 {
        step(&mut arbiter, secs(1));
        assert_eq!(squad.claim(&arbiter, faithful, engage()), ticket);
        assert_eq!(squad.claim(&arbiter, third, engage()).is_held(), second >= 10);
        if second == 10 {
            assert_eq!(squad.claim(&arbiter, forgetful, engage()).lost(), Some(End::Expired));
        }
    }
}

#[test]
fn a_lone_monster_always_succeeds_even_just_after_a_release() {
    for split in [Split::BypassSlots, Split::SlotsPerEnemy] {
        let (mut arbiter, [grunt]) = fight();
        let squad = squad_of(&mut arbiter, &[grunt], SquadRules { split, ..SquadRules::default() }, PLAYER);
        for _ in 0..3 {
            assert_eq!(squad.claim(&arbiter, grunt, engage()).ticket().unwrap().bypassed, split == Split::BypassSlots);
            squad.release(&arbiter, grunt);
        }
    }
}

#[test]
fn members_of_a_split_squad_always_succeed_and_say_so() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    assert_eq!(shooters(&arbiter, &squad), 2);
    squad.set_enemy_of(&mut arbiter, members[0], Some(GUARD)).unwrap();
    assert!(squad.is_split());
    assert_eq!(shooters(&arbiter, &squad), 5);

    squad.release(&arbiter, members[4]);
    let ticket = squad.claim(&arbiter, members[4], engage()).ticket().unwrap();
    assert_eq!(HalfLifeSlots::held_by(ticket).bits(), 0x400);
}

#[test]
fn tickets_from_a_split_run_out_once_the_squad_is_whole() {
    let (mut arbiter, mut squad, members) = grunts::<5>();
    squad.set_enemy_of(&mut arbiter, members[4], Some(GUARD)).unwrap();
    for _ in 0..20 {
        assert_eq!(shooters(&arbiter, &squad), 5);
        step(&mut arbiter, secs(1));
    }
    squad.set_enemy(&mut arbiter, Some(PLAYER)).unwrap();
    assert_eq!(shooters(&arbiter, &squad), 5, "nobody is evicted");
    for _ in 0..11 {
        step(&mut arbiter, secs(1));
        shooters(&arbiter, &squad);
    }
    assert_eq!(shooters(&arbiter, &squad), 2);
}

#[test]
fn slots_per_enemy_keep_the_cap_while_split() {
    let (mut arbiter, members) = fight::<7>();
    let rules = SquadRules { size: 7, split: Split::SlotsPerEnemy, ..SquadRules::default() };
    let mut squad = squad_of(&mut arbiter, &members, rules, PLAYER);
    for &member in &members[4..] {
        squad.set_enemy_of(&mut arbiter, member, Some(GUARD)).unwrap();
    }
    let held = members.map(|member| squad.claim(&arbiter, member, engage()).is_held());
    assert_eq!(held, [true, true, false, false, true, true, false]);
}

#[test]
fn lone_split_and_whole_squads_all_respect_the_targets_cap() {
    let (mut arbiter, agents) = fight::<9>();
    let cap = arbiter.add_pool(PoolRules::budget(6).grant(Grant::SpotOrRefuse)).unwrap();
    let (player, rules) = (Enemy { cap: Some(cap), ..PLAYER }, SquadRules::default());
    let whole = squad_of(&mut arbiter, &agents[..3], rules, player);
    let mut split = squad_of(&mut arbiter, &agents[3..7], rules, player);
    split.set_enemy_of(&mut arbiter, agents[6], Some(GUARD)).unwrap();
    let lone = [7, 8].map(|at| squad_of(&mut arbiter, &agents[at..=at], rules, player));

    assert_eq!([&whole, &split, &lone[0], &lone[1]].map(|squad| shooters(&arbiter, squad)), [2, 4, 1, 0]);
    assert_eq!(lone[1].claim(&arbiter, agents[8], engage()), Status::Refused(Refusal::Full));

    lone[0].release(&arbiter, agents[7]);
    assert_eq!(lone[0].claim(&arbiter, agents[7], engage()), Status::Refused(Refusal::Reissue), "it takes turns");
    assert_eq!(shooters(&arbiter, &lone[1]), 1);
}

#[test]
fn under_a_cap_the_squad_grants_as_the_cap_does_and_keeps_its_other_rules() {
    let (mut arbiter, members) = fight::<5>();
    let cap = arbiter.add_pool(PoolRules::budget(4).lane(Lane::VOICE).order(Order::FirstCome)).unwrap();
    let rules = SquadRules { pool: SquadRules::default().pool.gap_after_release(secs(1)), ..SquadRules::default() };
    let squad = squad_of(&mut arbiter, &members, rules, Enemy { cap: Some(cap), ..PLAYER });
    assert_eq!(arbiter.rules(squad.pool_of(members[0]).unwrap()).unwrap().gaps.release, Delay::from(secs(1)));

    assert_eq!(shooters(&arbiter, &squad), 0);
    step(&mut arbiter, FRAME);
    assert!(arbiter.events().all(|event| matches!(event, Event::Granted { pool, .. } if pool.lane() == Lane::VOICE)));
    assert_eq!(shooters(&arbiter, &squad), 2);
}

#[test]
fn parallel_claims_never_share_a_slot() {
    let (mut arbiter, members) = fight::<4>();
    let rules = with_reissue(HalfLifeSlots::GRUNT_ENGAGE, Duration::ZERO);
    let squad = squad_of(&mut arbiter, &members, rules, PLAYER);
    let (view, barrier) = (arbiter.view(), Barrier::new(members.len()));
    let run = |member| {
        let round = |_| {
            let slot = squad.claim(&view, member, engage()).ticket().and_then(|ticket| ticket.slot);
            barrier.wait();
            squad.release(&view, member);
            barrier.wait();
            slot
        };
        (0..300).map(round).collect::<Vec<_>>()
    };
    let jobs =
        thread::scope(|scope| members.map(|member| scope.spawn(move || run(member))).map(|job| job.join().unwrap()));
    for round in 0..300 {
        let mut slots: Vec<_> = jobs.iter().filter_map(|job| job[round]).collect();
        slots.sort_unstable();
        assert_eq!(slots, [0, 1]);
    }
    step(&mut arbiter, FRAME);
}
