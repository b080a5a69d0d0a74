//! What holds in every setup.

use std::collections::BTreeSet;

use super::{SEEDS, first_room, play_on};
use crate::fight::Fight;
use crate::record::Mark;
use crate::setups::SETUPS;

fn audit(fight: &mut Fight) {
    if fight.frame().is_multiple_of(25) {
        assert_eq!(fight.arbiter.audit(), Ok(()), "in frame {}", fight.frame());
    }
}

fn assert_caps_held(fight: &Fight, command: &str) {
    for gauge in fight.rooms.iter().flat_map(|room| &room.record.gauges) {
        assert_eq!(gauge.frames_over_cap, 0, "{command}: {gauge:?}");
    }
}

#[test]
fn no_cap_is_passed_and_everyone_gets_turns() {
    for setup in SETUPS {
        for seed in SEEDS {
            let command = format!("--setup {} --seed {seed}", setup.name);
            let fight = play_on(2, &command, audit);
            assert_caps_held(&fight, &command);
            for row in first_room(fight).rows {
                assert!(row.turns >= 2, "{command}: {row:?}");
            }
        }
    }
}

#[test]
fn lone_enemies_and_crowded_rooms_keep_the_caps() {
    for setup in SETUPS {
        for agents in [1, 2, 39] {
            let command = format!("--setup {} --agents {agents} --seconds 10", setup.name);
            let fight = play_on(2, &command, audit);
            assert_caps_held(&fight, &command);
            assert_eq!(fight.rooms.iter().map(|room| room.record.rows.len()).sum::<usize>(), agents);
            assert!(fight.rooms.iter().all(|room| room.record.hits > 0), "{command}");
        }
    }
}

#[test]
fn the_game_notices_a_pool_that_gives_more_than_the_cap() {
    let fight = play_on(1, "--setup pack", |fight| {
        fight.arbiter.set_capacity(fight.rooms[0].players[0].pool, 3).unwrap();
    });
    let gauge = &first_room(fight).gauges[0];
    assert_eq!((gauge.peak, gauge.cap), (3, Some(2)));
    assert!(gauge.frames_over_cap > 0);
}

#[test]
fn a_seed_gives_one_fight_on_any_number_of_threads() {
    for setup in SETUPS.iter().filter(|setup| setup.name != "flanks") {
        let play = |threads, seed| {
            first_room(play_on(threads, &format!("--setup {} --seed {seed} --seconds 10", setup.name), |_| {}))
        };
        let alone = play(1, 7);
        assert!(alone == play(3, 7), "{}", setup.name);
        assert!(alone != play(1, 8), "{}", setup.name);
    }
}

#[test]
fn the_dead_respawn_under_reused_ids() {
    let mut agents = BTreeSet::new();
    let record = first_room(play_on(1, "--setup boss", |fight| agents.extend(fight.arbiter.agents())));
    assert!(record.marks[&Mark::Killed] >= 2);
    assert!(agents.len() > record.rows.len());
    assert!(agents.iter().all(|agent| (agent.index() as usize) < record.rows.len()));
}
