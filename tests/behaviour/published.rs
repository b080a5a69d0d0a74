//! The published experiments' figures, from the drivers that the `published` example prints.

use crate::fight::*;
use crate::tickets::{Setup, Tally, first_come_and_default};
use crate::{slots, tickets};

fn setup(name: &str) -> Setup {
    tickets::published().into_iter().find(|&(named, _)| named == name).unwrap().1
}

fn run(name: &str) -> Tally {
    setup(name).run().unwrap()
}

#[test]
fn the_ticket_scheduler_gives_the_published_turns_and_peaks() {
    for (name, turns, peak) in [
        ("no limit", [112; 5], 5),
        ("capacity 2, first come", [84, 83, 56, 56, 55], 2),
        ("capacity 2, on the spot", [75, 75, 74, 74, 74], 2),
        ("capacity 1, first come", [34, 34, 33, 33, 33], 1),
        ("budget 4, costs 1 1 1 3 3", [84, 83, 56, 56, 55], 3),
        ("one holder, gap of 4", [23, 22, 22, 22, 22], 1),
    ] {
        let tally = run(name);
        assert_eq!((tally.peak(), tally.turns), (peak, turns.to_vec()), "{name}");
    }
}

#[test]
fn heavies_never_overlap_and_the_whole_budget_is_used() {
    let tally = run("budget 4, costs 1 1 1 3 3");
    assert_eq!((tally.peak_heavies, tally.peak_cost), (1, 4));
}

#[test]
fn raising_the_capacity_halfway_raises_the_peak() {
    assert_eq!(run("capacity 1, then 3").peaks, [1, 3]);
}

#[test]
fn a_gap_of_four_frames_is_the_shortest_lull() {
    assert_eq!(run("one holder, gap of 4").shortest_lull, Some(4));
}

#[test]
fn first_come_order_gives_the_published_sweep() {
    let sweep: [&[u32]; 6] = [
        &[100, 100, 100],
        &[84, 84, 83, 83],
        &[84, 83, 56, 56, 55],
        &[56, 56, 56, 56, 55, 55],
        &[56, 56, 55, 42, 42, 42, 41],
        &[42, 42, 42, 42, 42, 42, 41, 41],
    ];
    for turns in sweep {
        assert_eq!(first_come_and_default(turns.len(), 2).unwrap()[0].turns, turns);
    }
}

#[test]
fn default_rules_even_out_the_uneven_groups() {
    for expected in [&[66, 67, 67, 67, 67][..], &[47, 47, 48, 48, 48, 48, 48]] {
        let mut turns = Setup::new(expected.len(), budget(2)).run().unwrap().turns;
        turns.sort_unstable();
        assert_eq!(turns, expected);
    }
}

#[test]
fn agents_that_sleep_until_their_event_fare_as_those_that_poll() {
    for (name, setup) in tickets::published() {
        let polled = setup.run();
        assert_eq!(Setup { polled: false, ..setup }.run(), polled, "{name}");
    }
}

#[test]
fn squad_slots_give_the_published_shooting_ticks() {
    let results = slots::published().map(|(_, rules)| slots::run(rules).unwrap());
    assert_eq!(results, [([1000; 5], 5), ([1000, 1000, 0, 0, 0], 2), ([295, 295, 295, 295, 292], 2)]);
}

fn assert_fair(capacities: [u16; 4]) {
    for capacity in capacities {
        for agents in 2..=64 {
            let [first_come, fair] = first_come_and_default(agents, capacity).unwrap();
            let case = format!("{agents} agents, capacity {capacity}: {fair:?}");
            assert!(fair.spread() <= 1, "{case}");
            assert!(fair.total() >= first_come.total(), "{case}");
            assert_eq!(fair.peak(), capacity.min(agents as u16), "{case}");
        }
    }
}

// Two tests, so that they run side by side.
#[test]
fn turns_differ_by_at_most_one_at_odd_capacities() {
    assert_fair([1, 3, 5, 7]);
}

#[test]
fn turns_differ_by_at_most_one_at_even_capacities() {
    assert_fair([2, 4, 6, 8]);
}
