//! Positions around a target, attacks from them, and bearings.

use std::f64::consts::TAU;

use combat_tokens::kit::{Bearing, KitError, Launch, Ring, RingRules};
use combat_tokens::{End, Grant, Lane, Outcome, PoolRules, Slots};

use crate::*;

const NO_POSITION: Status = Status::Refused(Refusal::NoClaim);
const EAST: Bearing = Bearing(0);

fn ringed<const N: usize>() -> (Box<Fight>, Ring, [Agent; N]) {
    let (mut arbiter, agents) = fight();
    let ring = Ring::new(&mut arbiter, RingRules::default()).unwrap();
    (arbiter, ring, agents)
}

/// The position that a creature has a frame after it first asks.
fn place(arbiter: &mut Fight, ring: Ring, agent: Agent, weight: u16, bearing: Bearing) -> Option<u8> {
    let _ = ring.approach(arbiter, agent, weight, bearing, 0);
    step(arbiter, FRAME);
    ring.approach(arbiter, agent, weight, bearing, 0).ticket()?.slot
}

/// The weight of the attack that a creature has a frame after it first asks.
fn strike(arbiter: &mut Fight, ring: Ring, agent: Agent, ask: Ask) -> Option<u16> {
    let _ = ring.attack(arbiter, agent, ask);
    step(arbiter, FRAME);
    Some(ring.attack(arbiter, agent, ask).ticket()?.cost)
}

/// A troll that fills the grid and holds an attack, and a rival that is far better placed.
fn contested() -> (Box<Fight>, Ring, [Agent; 2]) {
    let (mut arbiter, ring, [troll, rival]) = ringed();
    place(&mut arbiter, ring, troll, 12, EAST).unwrap();
    strike(&mut arbiter, ring, troll, Ask::new(ring.attacks())).unwrap();
    assert!(ring.approach(&arbiter, rival, 4, EAST, 5_000).is_waiting());
    (arbiter, ring, [troll, rival])
}

#[test]
fn the_published_soldiers_and_troll() {
    let (mut arbiter, ring, [soldier, troll, outsider]) = ringed();
    assert!(place(&mut arbiter, ring, soldier, 4, EAST).is_some());
    assert!(place(&mut arbiter, ring, troll, 8, EAST).is_some());
    assert_eq!(place(&mut arbiter, ring, outsider, 4, EAST), None);

    let ask = Ask::new(ring.attacks());
    assert_eq!(strike(&mut arbiter, ring, troll, ask.cost(6)), Some(6));
    assert_eq!(strike(&mut arbiter, ring, soldier, ask.cost(5)), None);
    assert_eq!(strike(&mut arbiter, ring, soldier, ask.cost(5).fallback().cost(3)), Some(3));
    assert_eq!(ring.attack(&arbiter, outsider, ask), NO_POSITION);

    ring.set_capacities(&mut arbiter, 16, 14).unwrap();
    assert!(place(&mut arbiter, ring, outsider, 4, EAST).is_some());
    assert_eq!(strike(&mut arbiter, ring, outsider, ask.cost(5).fallback().cost(3)), Some(5));
}

#[test]
fn the_nearest_free_position_is_assigned_and_the_ninth_waits_outside() {
    let (mut arbiter, ring, creatures) = ringed::<9>();
    let just_short_of_east = Bearing::from_offset(10.0, -1.0).unwrap();
    let places = creatures.map(|creature| place(&mut arbiter, ring, creature, 1, just_short_of_east));
    assert_eq!(places[..8], [0, 7, 1, 6, 2, 5, 3, 4].map(Some));
    assert!(ring.approach(&arbiter, creatures[8], 1, EAST, 0).is_waiting());
}

#[test]
fn a_position_lasts_while_it_is_approached_and_lapses_with_its_attack() {
    let (mut arbiter, ring, [soldier]) = ringed();
    let ask = Ask::new(ring.attacks()).lease(secs(60));
    assert_eq!(place(&mut arbiter, ring, soldier, 4, EAST), Some(0));
    for second in 0..30 {
        step(&mut arbiter, secs(1));
        assert_eq!(ring.approach(&arbiter, soldier, 4, Bearing(second * 2_000), 0).ticket().unwrap().slot, Some(0));
    }
    strike(&mut arbiter, ring, soldier, ask).unwrap();
    step(&mut arbiter, secs(10));
    assert_eq!(ring.attack(&arbiter, soldier, ask).lost(), Some(End::Unsupported));
}

#[test]
fn a_stolen_position_ends_the_attack_and_says_so_once() {
    let (mut arbiter, ring, [troll, rival]) = contested();
    step(&mut arbiter, secs(1));
    assert!(arbiter.holds(rival, ring.grid()));
    step(&mut arbiter, FRAME);
    let ask = Ask::new(ring.attacks());
    assert_eq!(ring.attack(&arbiter, troll, ask), Status::Refused(Refusal::Lost(End::Unsupported)));
    assert_eq!(ring.attack(&arbiter, troll, ask), NO_POSITION);
    assert!(ring.launch(&arbiter, troll, Launch::KeepPosition).is_err());
    step(&mut arbiter, FRAME);
    assert_eq!(arbiter.pool_stats(ring.attacks()).unwrap().in_use, 0);
}

#[test]
fn a_launched_attack_keeps_its_position_from_thieves_until_it_is_finished() {
    let (mut arbiter, ring, [troll, rival]) = contested();
    ring.launch(&arbiter, troll, Launch::KeepPosition).unwrap();
    step(&mut arbiter, secs(2));
    assert!(ring.approach(&arbiter, troll, 12, EAST, 0).is_held());
    step(&mut arbiter, secs(2));
    assert!(arbiter.holds(troll, ring.grid()) && arbiter.holds(troll, ring.attacks()));

    assert_eq!(ring.finish(&arbiter, troll), Outcome::Done);
    step(&mut arbiter, FRAME);
    assert!(arbiter.holds(rival, ring.grid()));
}

#[test]
fn a_staggered_attackers_position_can_be_stolen_again() {
    let (mut arbiter, ring, [troll, rival]) = contested();
    ring.launch(&arbiter, troll, Launch::KeepPosition).unwrap();
    step(&mut arbiter, secs(2));
    arbiter.revoke(troll);
    assert!(ring.approach(&arbiter, troll, 12, EAST, 0).is_held());
    step(&mut arbiter, FRAME);
    assert!(arbiter.holds(rival, ring.grid()));
}

#[test]
fn handing_positions_back_rotates_the_attackers() {
    let attacks_with = |launch, frames| {
        let (mut arbiter, ring, soldiers) = ringed::<6>();
        let (ask, mut swings_end) = (Ask::new(ring.attacks()).cost(3), [None; 6]);
        for frame in 0..frames {
            for (soldier, ends) in soldiers.into_iter().zip(&mut swings_end) {
                if ends.is_some() {
                    assert!(ring.attack(&arbiter, soldier, ask).is_held(), "a swing outlives its position");
                    ends.take_if(|ends| frame == *ends).map(|_| ring.finish(&arbiter, soldier));
                } else if ring.approach(&arbiter, soldier, 4, EAST, 0).is_held()
                    && ring.attack(&arbiter, soldier, ask).is_held()
                {
                    ring.launch(&arbiter, soldier, launch).unwrap();
                    *ends = Some(frame + 10);
                }
            }
            step(&mut arbiter, FRAME);
        }
        soldiers.map(|soldier| arbiter.agent_stats(soldier, Lane::ATTACK).unwrap().turns)
    };
    // A position that is kept turns over only with its lease, which is 500 frames.
    let attackers = |frames| attacks_with(Launch::KeepPosition, frames).map(|turns| turns > 0);
    assert_eq!([500, 600].map(attackers), [[true, true, true, false, false, false], [true; 6]]);
    let turns = attacks_with(Launch::HandBack, 600);
    assert!(turns.iter().all(|&it| it > 20 && it.abs_diff(turns[0]) <= 1), "{turns:?}");
}

#[test]
fn giving_up_the_position_gives_up_the_attack() {
    let (mut arbiter, ring, [troll, _]) = contested();
    assert_eq!(ring.leave(&arbiter, troll), Outcome::Done);
    assert!(!arbiter.holds(troll, ring.grid()) && !arbiter.holds(troll, ring.attacks()));
    assert_eq!(ring.leave(&arbiter, troll), Outcome::Refused(Refusal::NoClaim));

    place(&mut arbiter, ring, troll, 8, EAST).unwrap();
    assert!(ring.attack(&arbiter, troll, Ask::new(ring.attacks())).is_waiting());
    arbiter.release(troll, ring.grid());
    assert_eq!(ring.attack(&arbiter, troll, Ask::new(ring.attacks())), NO_POSITION);
    step(&mut arbiter, FRAME);
    assert!(!arbiter.holds(troll, ring.attacks()));
}

#[test]
fn terrain_moves_a_holder_to_the_nearest_open_position() {
    let (mut arbiter, ring, [walled, clear]) = ringed();
    place(&mut arbiter, ring, walled, 4, EAST).unwrap();
    place(&mut arbiter, ring, clear, 4, Bearing(0x8000)).unwrap();
    strike(&mut arbiter, ring, walled, Ask::new(ring.attacks())).unwrap();
    ring.set_blocked(&mut arbiter, Slots::first(2)).unwrap();
    assert!(!arbiter.holds(walled, ring.attacks()) && arbiter.holds(clear, ring.grid()));
    step(&mut arbiter, FRAME);
    assert_eq!(place(&mut arbiter, ring, walled, 4, EAST), Some(7));

    ring.set_capacities(&mut arbiter, 4, 10).unwrap();
    ring.set_blocked(&mut arbiter, Slots::first(2)).unwrap();
    assert_eq!(arbiter.holders(ring.grid()).count(), 2, "neither call evicts from an open position");

    // Still over capacity once the covered holder has gone.
    ring.set_capacities(&mut arbiter, 1, 10).unwrap();
    ring.set_blocked(&mut arbiter, Slots::only(7)).unwrap();
    assert!(!arbiter.holds(walled, ring.grid()) && arbiter.holds(clear, ring.grid()));
}

#[test]
fn two_rings_share_a_level_wide_cap() {
    let (mut arbiter, soldiers) = fight::<2>();
    let level = arbiter.add_pool(PoolRules::budget(8).grant(Grant::SpotOrRefuse)).unwrap();
    let weights = soldiers.map(|soldier| {
        let ring = Ring::new(&mut arbiter, RingRules { cap: Some(level), ..RingRules::default() }).unwrap();
        place(&mut arbiter, ring, soldier, 4, EAST).unwrap();
        strike(&mut arbiter, ring, soldier, Ask::new(ring.attacks()).cost(5).fallback().cost(3))
    });
    assert_eq!(weights, [Some(5), Some(3)]);
}

#[test]
fn a_ring_is_added_whole_or_not_at_all() {
    let (mut arbiter, []) = fight();
    let rules = RingRules::default();
    for positions in [0, 33] {
        assert_eq!(Ring::new(&mut arbiter, RingRules { positions, ..rules }), Err(KitError::BadSlotCount));
    }
    let one_lane = RingRules { grid: PoolRules::budget(12), ..rules };
    assert_eq!(Ring::new(&mut arbiter, one_lane), Err(Error::SupportsItself.into()));
    for _ in 1..POOLS {
        arbiter.add_pool(PoolRules::default()).unwrap();
    }
    assert_eq!(Ring::new(&mut arbiter, rules), Err(Error::PoolTableFull.into()));
    assert_eq!(arbiter.pools().count(), POOLS - 1);
}

#[test]
fn a_removed_ring_refuses_every_call() {
    let (mut arbiter, ring, [troll, _]) = contested();
    ring.remove(&mut arbiter).unwrap();
    step(&mut arbiter, FRAME);
    assert_eq!((arbiter.pools().count(), arbiter.events().len()), (0, 3));
    assert_eq!(ring.approach(&arbiter, troll, 4, EAST, 0), DEAD_POOL);
    assert_eq!(ring.attack(&arbiter, troll, Ask::new(ring.attacks())), DEAD_POOL);
    assert_eq!(ring.set_capacities(&mut arbiter, 1, 1), Err(Error::UnknownPool));
    assert_eq!(ring.remove(&mut arbiter), Err(Error::UnknownPool));
}

#[test]
fn positions_and_bearings_convert_as_the_grant_does() {
    let (mut arbiter, [agent]) = fight();
    let grid = PoolRules::budget(1).lane(Lane::POSITION).grant(Grant::SpotOrRefuse).reissue(Duration::ZERO);
    for positions in 1..=32 {
        let ring = Ring::new(&mut arbiter, RingRules { positions, grid, ..RingRules::default() }).unwrap();
        assert_eq!([positions, u8::MAX].map(|beyond| ring.bearing_of(beyond)), [None, None]);
        for position in 0..positions {
            let centre = ring.bearing_of(position).unwrap();
            assert_eq!(ring.position_at(centre), position);
            let edge = centre.0.wrapping_add(0x8000 / u16::from(positions));
            for bearing in (-2..=2).map(|nudge| Bearing(edge.wrapping_add_signed(nudge))) {
                let ticket = ring.approach(&arbiter, agent, 1, bearing, 0).ticket().unwrap();
                assert_eq!(ticket.slot, Some(ring.position_at(bearing)));
                ring.leave(&arbiter, agent);
            }
        }
        ring.remove(&mut arbiter).unwrap();
    }
}

#[test]
fn every_bearing_agrees_with_the_standard_librarys_trigonometry() {
    for bearing in (0..=u16::MAX).map(Bearing) {
        let (sin, cos) = (f64::from(bearing.0) / 65_536.0 * TAU).sin_cos();
        let [x, y] = bearing.offset().map(f64::from);
        assert!((x - cos).abs() < 1e-5 && (y - sin).abs() < 1e-5, "{bearing:?}");
        assert_eq!(Bearing::from_radians(bearing.radians()), Some(bearing));
        for scale in [1e-30, 3.0, 3e38] {
            assert_eq!(Bearing::from_offset((cos * scale) as f32, (sin * scale) as f32), Some(bearing));
        }
    }
}

#[test]
fn a_bearing_needs_finite_numbers() {
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(
            [Bearing::from_radians(bad), Bearing::from_offset(bad, 1.0), Bearing::from_offset(1.0, bad)],
            [None; 3]
        );
    }
    assert_eq!(Bearing::from_offset(0.0, -0.0), Some(EAST));
    assert_eq!(Bearing::from_radians((-2.25 * TAU) as f32), Some(Bearing(0xC000)));
    assert!(Bearing::from_radians(f32::MAX).is_some());
}
