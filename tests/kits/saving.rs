//! Saving and restoring each kit beside its arbiter.

use combat_tokens::kit::{Bearing, Flanks, Launch, NodeStatus, Ring, RingRules, Sighting, TreeNodes};
use combat_tokens::{Lane, Pool, PoolRules, Slots, SnapshotError};
use xxhash_rust::xxh64::xxh64;

use crate::*;

/// A squad, a ring, flanks and tree nodes, as each version of the format has them.
const VERSION_1: [&[u8]; 4] = [
    include_bytes!("fixtures/squad-v1.bin"),
    include_bytes!("fixtures/ring-v1.bin"),
    include_bytes!("fixtures/flanks-v1.bin"),
    include_bytes!("fixtures/tree-nodes-v1.bin"),
];
const VERSION_2: [&[u8]; 4] = [
    include_bytes!("fixtures/squad-v2.bin"),
    include_bytes!("fixtures/ring-v2.bin"),
    include_bytes!("fixtures/flanks-v2.bin"),
    include_bytes!("fixtures/tree-nodes-v2.bin"),
];
const VERSIONS: [(u64, [&[u8]; 4]); 2] = [(1, VERSION_1), (2, VERSION_2)];

macro_rules! saved {
    ($value:expr) => {{
        let mut bytes = vec![0; $value.snapshot_size()];
        let needed = bytes.len();
        assert_eq!($value.save(&mut bytes[1..]), Err(SnapshotError::BufferTooShort { needed }));
        assert_eq!($value.save(&mut bytes), Ok(needed));
        bytes
    }};
}

/// Every kit at once: agents 0 to 4 are a squad, 5 to 8 use a ring, 9 and 10 flank, and 11 runs a tree.
struct Scene {
    arbiter: Box<Fight>,
    squad: Squad,
    ring: Ring,
    flanks: Flanks,
    nodes: TreeNodes,
}

impl Scene {
    fn new() -> Self {
        let (mut arbiter, agents) = fight::<12>();
        let squad = squad_of(&mut arbiter, &agents[..5], SquadRules::default(), PLAYER);
        let ring = Ring::new(&mut arbiter, RingRules::default()).unwrap();
        let flanks = Flanks::new(&mut arbiter, Slots::first(2)).unwrap();
        Self { arbiter, squad, ring, flanks, nodes: TreeNodes::new(agents[11]) }
    }

    fn reloaded(&mut self) -> Self {
        let (mut arbiter, mut squad) = (Fight::boxed(), Squad::new(*self.squad.rules()).unwrap());
        arbiter.restore(&saved!(self.arbiter)).unwrap();
        squad.restore(&saved!(self.squad)).unwrap();
        let (ring, flanks) =
            (Ring::restore(&saved!(self.ring)).unwrap(), Flanks::restore(&saved!(self.flanks)).unwrap());
        Self { arbiter, squad, ring, flanks, nodes: TreeNodes::restore(&saved!(self.nodes)).unwrap() }
    }

    /// Makes the call that `seed` picks, and returns its answer.
    fn act(&mut self, seed: u64) -> String {
        let (Self { arbiter, squad, ring, flanks, nodes }, mut random) = (self, fastrand::Rng::with_seed(seed));
        let [grunt, soldier, flanker] = [0..5, 5..9, 9..11].map(|range| Agent::new(random.u32(range), 0));
        let swing = Ask::new(ring.attacks()).cost(4);
        let answer: &dyn std::fmt::Debug = match random.u8(..18) {
            0..2 => &squad.claim(arbiter, grunt, engage()),
            2 => &squad.release(arbiter, grunt),
            3 => &squad.set_enemy_of(arbiter, grunt, [PLAYER, PLAYER, GUARD].get(random.usize(..4)).copied()),
            4 => &squad.sight(arbiter, grunt, [random.f32(); 3]),
            5 => &(squad.take_pause(arbiter, grunt, random.bool()), squad.last_sighting()),
            6..8 => &ring.approach(arbiter, soldier, 4, Bearing(random.u16(..)), random.i32(..5_000)),
            8 => &ring.attack(arbiter, soldier, swing),
            9 => &ring.launch(arbiter, soldier, Launch::HandBack),
            10 => &ring.finish(arbiter, soldier),
            11 => &flanks.claim(arbiter, flanker, Slots::only(random.u8(..2))),
            12 => &nodes.wait_for(arbiter, swing),
            13 => &nodes.after_tick(arbiter),
            14 => &step(arbiter, secs(random.u64(..5))),
            _ => &step(arbiter, FRAME),
        };
        format!("{answer:?}")
    }
}

#[test]
fn a_game_that_is_reloaded_after_every_call_plays_as_if_never_saved() {
    let (mut plain, mut reloaded) = (Scene::new(), Scene::new());
    for seed in 0..1_500 {
        assert_eq!(reloaded.act(seed), plain.act(seed), "call {seed}");
        reloaded = reloaded.reloaded();
        assert_eq!((&reloaded.squad, reloaded.nodes), (&plain.squad, plain.nodes));
        assert_eq!(reloaded.arbiter.state_hash(), plain.arbiter.state_hash());
    }
}

#[test]
fn a_restored_squad_still_has_its_slots_taken() {
    let mut scene = Scene::new();
    let [first, second, third] = [0, 1, 2].map(|index| Agent::new(index, 0));
    assert_eq!(shooters(&scene.arbiter, &scene.squad), 2);
    let Scene { arbiter, squad, .. } = scene.reloaded();
    assert_eq!(squad.claim(&arbiter, third, engage()), Status::Refused(Refusal::SlotsTaken));
    assert!(arbiter.holds(first, Lane::ATTACK) && arbiter.holds(second, Lane::ATTACK));
}

/// An envelope made from the manual's description alone.
fn sealed(version: u64, tag: &[u8; 4], body: &[u64]) -> Vec<u8> {
    let first = version << 32 | u64::from(u32::from_le_bytes(*tag));
    let absorb = |hash: u64, word: &u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bytes = |words: &[u64]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let checksum = match version {
        1 => [first].iter().chain(body).fold(0, absorb),
        _ => body.chunks(64).fold(xxh64(&bytes(&[first]), 0), |hash, block| xxh64(&bytes(block), hash)),
    };
    bytes(&[&[first, 8 * (body.len() as u64 + 3)], body, &[checksum]].concat())
}

fn handle(index: u64, generation: u64, lane: u64) -> u64 {
    lane << 56 | index << 32 | generation
}

/// Eluded, and seen again at 6 s at (1, -2, 0.5). Agent 4v1 fights enemy 1, 7v0 fights enemy 2, and 9v0 nobody.
fn squad_body(version: u64) -> Vec<u64> {
    let memory = [6_000_000_000 << 1 | 1, 6_000_000_001, 0xC000_0000_3F80_0000, 0x3F00_0000];
    let members = [[1 << 32 | 4, 1, handle(0, 1, 0), 0], [7, 2, handle(1, 2, 0), 0], [9, 0, 0, 0]];
    memory
        .into_iter()
        .chain(members.into_iter().flat_map(|words| words.into_iter().take(member_words(version))))
        .collect()
}

/// Version 2 adds the pool in which the member is finishing a swing. Only if there is one does its enemy follow.
fn member_words(version: u64) -> usize {
    if version == 1 { 3 } else { 4 }
}

#[test]
fn the_fixtures_are_what_the_manual_describes() {
    for (version, [squad, ring, flanks, nodes]) in VERSIONS {
        assert_eq!(squad, sealed(version, b"CTKS", &squad_body(version)));
        assert_eq!(ring, sealed(version, b"CTKR", &[handle(3, 4, 1), handle(2, 3, 0), 8]));
        assert_eq!(flanks, sealed(version, b"CTKF", &[handle(4, 5, 1)]));
        assert_eq!(nodes, sealed(version, b"CTKT", &[9, handle(5, 6, 0), 1]));
    }
}

#[test]
fn version_2_is_written_and_every_version_is_read() {
    let (mut arbiter, members) = (Fight::boxed(), [Agent::new(4, 1), Agent::new(7, 0), Agent::new(9, 0)]);
    members.iter().for_each(|&member| arbiter.add_agent(member).unwrap());
    let mut squad = squad_of(&mut arbiter, &members, SquadRules::default(), PLAYER);
    squad.set_enemy_of(&mut arbiter, members[1], Some(GUARD)).unwrap();
    squad.set_enemy_of(&mut arbiter, members[2], None).unwrap();
    step(&mut arbiter, secs(6));
    squad.sight(&arbiter, members[0], [1.0, -2.0, 0.5]).unwrap();
    let ring = Ring::new(&mut arbiter, RingRules::default()).unwrap();
    let flanks = Flanks::new(&mut arbiter, Slots::first(2)).unwrap();
    let (mut nodes, pool) = (TreeNodes::new(members[2]), arbiter.add_pool(PoolRules::budget(1)).unwrap());
    assert_eq!(nodes.request(&arbiter, Ask::new(pool)), NodeStatus::Failure);
    assert_eq!([saved!(squad), saved!(ring), saved!(flanks), saved!(nodes)], VERSION_2);

    for (_, [squad_bytes, ring_bytes, flanks_bytes, nodes_bytes]) in VERSIONS {
        let mut loaded = Squad::new(SquadRules::default()).unwrap();
        loaded.restore(squad_bytes).unwrap();
        assert_eq!(loaded.last_sighting(), Some(Sighting { position: [1.0, -2.0, 0.5], at: secs(6) }));
        assert!(loaded == squad && loaded.is_eluded(&arbiter));
        assert_eq!((Ring::restore(ring_bytes), Flanks::restore(flanks_bytes)), (Ok(ring), Ok(flanks)));
        assert_eq!(TreeNodes::restore(nodes_bytes), Ok(nodes));
    }
}

#[test]
fn a_body_of_one_block_or_more_is_sealed_as_the_manual_describes() {
    for size in [15, 16] {
        let members = (0..size).flat_map(|index| [index.into(), 0, 0, 0]);
        let bytes = sealed(2, b"CTKS", &[0; 4].into_iter().chain(members).collect::<Vec<_>>());
        let mut squad = Squad::new(SquadRules { size, ..SquadRules::default() }).unwrap();
        squad.restore(&bytes).unwrap();
        assert_eq!(saved!(squad), bytes);
    }
}

/// Why a squad refuses `bytes`, having checked that it is untouched.
fn squad_error(bytes: &[u8]) -> Option<SnapshotError> {
    let mut squad = Squad::new(SquadRules { size: 4, ..SquadRules::default() }).unwrap();
    squad.restore(VERSION_2[0]).unwrap();
    let (before, error) = (squad.clone(), squad.restore(bytes).err());
    assert!(error.is_none() || squad == before);
    error
}

#[test]
fn every_truncation_every_changed_byte_and_every_other_kind_is_refused() {
    type Load = fn(&[u8]) -> Option<SnapshotError>;
    let loads: [Load; 4] = [
        squad_error,
        |bytes| Ring::restore(bytes).err(),
        |bytes| Flanks::restore(bytes).err(),
        |bytes| TreeNodes::restore(bytes).err(),
    ];
    for (_, kinds) in VERSIONS {
        for (good, error_of) in kinds.into_iter().zip(loads) {
            for at in 0..good.len() {
                assert_eq!(error_of(&good[..at]), Some(SnapshotError::Truncated));
                let mut bytes = good.to_vec();
                for change in 1..=255 {
                    bytes[at] = good[at] ^ change;
                    assert!(error_of(&bytes).is_some(), "byte {at} ^ {change}");
                }
            }
            for other in kinds {
                assert_eq!(error_of(other), (other != good).then_some(SnapshotError::WrongKind));
            }
        }
    }
}

#[test]
fn contents_that_no_kit_could_have_written_are_refused() {
    for (version, _) in VERSIONS {
        assert_impossible_contents_are_refused(version);
    }
    // The last member finishes a swing: its pool, and then its enemy.
    let finishing = |words: &[u64]| squad_error(&sealed(2, b"CTKS", &[&squad_body(2)[..15], words].concat()));
    let (inconsistent, pool) = (Some(SnapshotError::Inconsistent), handle(2, 3, 0));
    assert_eq!([&[pool, 5][..], &[pool], &[1 << 48, 5]].map(finishing), [None, inconsistent, inconsistent]);
}

fn assert_impossible_contents_are_refused(version: u64) {
    let sealed = |tag, body: &[u64]| sealed(version, tag, body);
    let words = member_words(version);
    let member = |place: usize| 4 + place * words;
    let (inconsistent, pool) = (Some(SnapshotError::Inconsistent), handle(0, 1, 0));
    let no_handle = 1 << 48;
    assert_eq!(Pool::from_bits(no_handle).to_bits(), 0);
    let edits = [
        ("seen after the last contact", 1, 6_000_000_002),
        ("a position with no time", 1, 0),
        ("a NaN position", 3, f32::NAN.to_bits().into()),
        ("stray bits", 3, 1 << 32),
        ("a member twice", member(2), 7),
        ("one enemy with two pools", member(1) + 1, 1),
        ("two enemies with one pool", member(1) + 2, pool),
        ("an enemy with no pool", member(2) + 1, 5),
        ("no handle", member(0) + 2, no_handle),
    ];
    for (what, at, word) in edits {
        let mut body = squad_body(version);
        body[at] = word;
        assert_eq!(squad_error(&sealed(b"CTKS", &body)), inconsistent, "{what}");
    }
    let with = |more: &[u64]| squad_error(&sealed(b"CTKS", &[&squad_body(version), more].concat()));
    let (fourth, fifth) = (&[20, 0, 0, 0][..words], &[21, 0, 0, 0][..words]);
    assert_eq!(
        [with(fourth), with(&fourth[..words - 1]), with(&[fourth, fifth].concat())],
        [None, inconsistent, inconsistent]
    );
    assert_eq!(squad_error(&sealed(b"CTKS", &squad_body(version)[..4])), inconsistent, "a sighting of nobody");

    let grid = handle(1, 2, 1);
    for body in [&[grid, pool, 0][..], &[grid, pool, 33], &[grid, pool, 264], &[pool, pool, 8], &[0, grid, 8], &[grid]]
    {
        assert_eq!(Ring::restore(&sealed(b"CTKR", body)).err(), inconsistent);
    }
    for body in [&[0][..], &[], &[grid, 0]] {
        assert_eq!(Flanks::restore(&sealed(b"CTKF", body)).err(), inconsistent);
    }
    for body in [&[9, pool, 2][..], &[9, no_handle, 0], &[9, pool, 0, 1 << 16], &[9, 0, 0, 1]] {
        assert_eq!(TreeNodes::restore(&sealed(b"CTKT", body)).err(), inconsistent);
    }
    assert_eq!(TreeNodes::restore(&sealed(b"CTKT", &[9, pool, 0, 1])).is_ok(), version >= 2);
}
