//! Rings, under their default rules.

use combat_tokens::kit::{Bearing, Launch, Ring, RingRules};

use crate::harness::game::Creature;
use crate::support::*;

const LAUNCHES: [Launch; 2] = [Launch::KeepPosition, Launch::HandBack];

fn creature(ring: Ring, weight: u16, launch: Launch, waits_at: Option<f32>) -> Enemy {
    let via = Via::Ring(Creature { ring, weight, launch, waits_at });
    Enemy { via, locks_after: Some(Duration::ZERO), ..fighter(ring.attacks(), 5, 1_000) }
}

/// Default rings, at the lower frame rates.
fn rings(length: Duration) -> impl Iterator<Item = (Game, Ring)> {
    games([Grant::AtTick], length).filter(|(game, _)| game.rate <= 60).map(|(mut game, _)| {
        let ring = Ring::new(&mut *game.arbiter, RingRules::default()).unwrap();
        (game, ring)
    })
}

#[test]
fn more_creatures_than_fit_share_the_attacks() {
    for (launch, waits_at) in LAUNCHES.into_iter().flat_map(|launch| [(launch, None), (launch, Some(7.0))]) {
        for (game, ring) in rings(secs(120)) {
            watch(game, vec![creature(ring, 4, launch, waits_at); 6]).assert_shared();
        }
    }
}

#[test]
fn a_heavy_or_far_creature_gets_in_whether_or_not_those_inside_attack() {
    for (weight, far, idle) in [(12, 3.0, false), (4, 40.0, false), (12, 3.0, true), (4, 40.0, true), (12, 40.0, true)]
    {
        for (game, ring) in rings(secs(150)) {
            let mut inside = creature(ring, 4, Launch::KeepPosition, Some(2.0));
            inside.moves.retain(|_| !idle);
            let outside = Enemy { arrives: secs(1), ..creature(ring, weight, Launch::KeepPosition, Some(far)) };
            let starts = watch(game, vec![inside; 3].into_iter().chain([outside])).starts([3]);
            assert!(starts.len() >= 2 && starts[0] < secs(60), "weight {weight}, {far} away: {starts:?}");
        }
    }
}

/// A ring of one position, from which `A` has just launched a swing.
fn mid_swing(rate: u32, launch: Launch) -> (Room, Ring) {
    let mut room = Room::new(rate);
    let ring = Ring::new(&mut *room, RingRules { positions: 1, ..RingRules::default() }).unwrap();
    room.until(|arbiter| ring.approach(arbiter, A, 4, Bearing(0), 0).is_held());
    room.until(|arbiter| ring.attack(arbiter, A, Ask::new(ring.attacks())).is_held());
    ring.launch(&*room, A, launch).unwrap();
    (room, ring)
}

#[test]
fn a_launched_swing_outlasts_any_thief() {
    for (rate, launch) in [10, 60, 144].into_iter().flat_map(|rate| LAUNCHES.map(|launch| (rate, launch))) {
        let (mut room, ring) = mid_swing(rate, launch);
        for frame in 0..4 * rate {
            // With the position handed back, it wins another in mid-swing, and that is the one to be stolen.
            let _ = ring.approach(&*room, A, 4, Bearing(0), 0);
            if frame > rate / 2 {
                let _ = ring.approach(&*room, B, 4, Bearing(0), 50_000);
            }
            room.step();
            assert!(room.holds(A, ring.attacks()), "{launch:?} at {rate} Hz, frame {frame}");
        }
    }
}

#[test]
fn a_lost_attack_unlocks_its_position_with_no_call() {
    let losses: [fn(&mut Room, Ring); 3] = [
        |room, _| _ = room.revoke(A),
        |room, _| _ = room.revoke_for(A, &[Lane::ATTACK], secs(5)),
        |room, ring| room.revoke_pool(ring.attacks()).unwrap(),
    ];
    for (rate, lose) in [10, 60, 144].into_iter().flat_map(|rate| losses.map(|lose| (rate, lose))) {
        let (mut room, ring) = mid_swing(rate, Launch::KeepPosition);
        lose(&mut room, ring);
        let waited = room.until(|arbiter| ring.approach(arbiter, B, 4, Bearing(0), 50_000).is_held());
        assert!(waited < ms(1_500), "{waited:?} at {rate} Hz");
    }
}
