//! A saved game in each format version. Every later release must open them, so a released file never changes.

use std::fmt::Write;
use std::time::Duration;

use combat_tokens::{ArbiterIn, Holder, Lane, PoolStats, Storage, Ticket};

use crate::every_field::{self, Large};
use crate::snapshots::saved;

pub const VERSION_1: &[u8] = include_bytes!("fixtures/version-1.bin");
pub const VERSION_2: &[u8] = include_bytes!("fixtures/version-2.bin");

fn opened(bytes: &[u8]) -> Box<Large> {
    let mut arbiter = Large::boxed();
    arbiter.restore(bytes).unwrap();
    arbiter
}

/// All that queries tell of a fight, but its history.
pub fn describe(arbiter: &ArbiterIn<impl Storage>) -> Vec<String> {
    let pools = arbiter.pools().map(|pool| {
        let (holders, waiters): (Vec<_>, Vec<_>) = (arbiter.holders(pool).collect(), arbiter.waiters(pool).collect());
        let state = (arbiter.parent(pool), arbiter.rules(pool), arbiter.pool_stats(pool), arbiter.availability(pool));
        format!("{pool:?} {state:?} {holders:?} {waiters:?}")
    });
    let rows = arbiter.agents().flat_map(|agent| (0..3).map(move |lane| (agent, Lane(lane))));
    let rows = rows.map(|(agent, lane)| {
        format!("{agent:?} {lane:?} {:?} {:?}", arbiter.explain(agent, lane), arbiter.agent_stats(agent, lane))
    });
    pools.chain(rows).chain([format!("{:?} {:?}", arbiter.now(), arbiter.events().collect::<Vec<_>>())]).collect()
}

fn assert_goes_on_the_same_when_saved(mut original: Box<Large>) {
    let mut restored = opened(&saved(&mut original));
    for frame in 0..40 {
        assert_eq!(restored.audit(), Ok(()));
        describe(&restored).into_iter().zip(describe(&original)).for_each(|(a, b)| assert_eq!(a, b, "frame {frame}"));
        assert_eq!(restored.state_hash(), original.state_hash(), "frame {frame}");
        [&mut original, &mut restored].into_iter().for_each(|arbiter| arbiter.tick(Duration::from_millis(20 * frame)));
    }
}

/// Each pool's tickets and places, in terms that every release has.
fn tickets_and_places(arbiter: &Large, text: &mut String) {
    writeln!(text, "at {:?}", arbiter.now()).unwrap();
    for pool in arbiter.pools() {
        let PoolStats { in_use, refilling, .. } = arbiter.pool_stats(pool).unwrap();
        let open = arbiter.availability(pool).unwrap().open;
        writeln!(text, "pool {}: in use {in_use}, refilling {refilling}, open {open}", pool.index()).unwrap();
        for Holder { ticket: Ticket { agent, serial, cost, slot, .. }, locked, .. } in arbiter.holders(pool) {
            writeln!(text, "  {} has #{serial}: cost {cost}, slot {slot:?}, locked {locked}", agent.index()).unwrap();
        }
        arbiter.waiters(pool).for_each(|waiter| writeln!(text, "  {} waits", waiter.agent.index()).unwrap());
    }
}

/// From the fourth frame on, every holder releases at once. The text is from the release that wrote the file.
#[test]
fn the_version_1_fixture_goes_on_with_the_same_tickets_and_places() {
    let (mut arbiter, mut text) = (opened(VERSION_1), String::new());
    for frame in 0..12 {
        tickets_and_places(&arbiter, &mut text);
        for (agent, lane) in arbiter.agents().flat_map(|agent| (0..3).map(move |lane| (agent, Lane(lane)))) {
            if frame >= 3 && arbiter.holds(agent, lane) {
                arbiter.release(agent, lane);
            }
        }
        arbiter.tick(Duration::from_millis(20 * frame));
    }
    assert_eq!(text.lines().collect::<Vec<_>>(), include_str!("fixtures/version-1.txt").lines().collect::<Vec<_>>());
}

#[test]
fn the_version_1_fixture_saves_again() {
    assert_goes_on_the_same_when_saved(opened(VERSION_1));
}

#[test]
fn the_version_2_fixture_opens_whole() {
    assert_eq!(saved(&mut opened(VERSION_2)), VERSION_2);
    assert_goes_on_the_same_when_saved(opened(VERSION_2));
}

#[test]
fn a_fight_that_uses_every_field_goes_on_the_same_when_saved() {
    assert_goes_on_the_same_when_saved(every_field::fight());
}

#[test]
#[ignore = "rewrites the fixture: only for a format that has not been released"]
fn write_the_version_2_fixture() {
    let path = std::path::Path::new(file!()).with_file_name("fixtures/version-2.bin");
    std::fs::write(path, saved(&mut every_field::fight())).unwrap();
}
