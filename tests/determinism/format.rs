//! The bytes of a snapshot, read and written here from `docs/snapshot-format.md` alone.

use std::collections::BTreeSet;
use std::time::Duration;

use combat_tokens::{Agent, Ask, PoolRules, SnapshotError};
use xxhash_rust::xxh64::xxh64;

use crate::every_field::{self, Large};
use crate::snapshots::saved;
use crate::{Fight, fixture};

/// How many fields each kind of record has, from kind 1.
const FIELDS: [u32; 11] = [6, 56, 19, 44, 6, 3, 2, 13, 31, 2, 3];
const FIELDS_IN_VERSION_1: [u32; 6] = [4, 37, 10, 31, 3, 8];

fn first_word(version: u8) -> u64 {
    u64::from_le_bytes([b'C', b'T', b'K', b'A', version, 0, 0, 0])
}

fn checksum(version: u8, body: &[u64]) -> u64 {
    let first = [first_word(version)];
    if version == 1 {
        let step = |hash: u64, word: &u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        return first.iter().chain(body).fold(0, step);
    }
    let bytes = |block: &[u64]| block.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    [&first[..]].into_iter().chain(body.chunks(64)).fold(0, |hash, block| xxh64(&bytes(block), hash))
}

fn seal(version: u8, body: &[u64]) -> Vec<u8> {
    let words = [&[first_word(version), 8 * (body.len() as u64 + 3)], body, &[checksum(version, body)]].concat();
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

fn body(bytes: &[u8]) -> Vec<u64> {
    bytes[16..bytes.len() - 8].as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
}

/// A record, from the numbers and values of its fields that are not zero.
fn record(kind: u64, fields: &[(u32, u64)]) -> Vec<u64> {
    let head = fields.iter().fold(kind, |head, (at, _)| head | 1 << (8 + at));
    [head].into_iter().chain(fields.iter().map(|&(_, value)| value)).collect()
}

#[test]
fn the_bytes_and_the_hash_are_as_the_manual_says() {
    const MS: u64 = 1_000_000;
    let (holder, waiter) = (Agent::new(0, 7), Agent::new(5, 0));
    let mut arbiter = Fight::boxed();
    let pool = arbiter.add_pool(PoolRules::budget(2)).unwrap();
    for (agent, priority) in [(holder, 0), (waiter, -3)] {
        arbiter.add_agent(agent).unwrap();
        assert!(arbiter.request(agent, Ask::new(pool).cost(2).priority(priority)).is_waiting());
    }
    arbiter.tick(Duration::from_millis(16));

    let (first_turn, waiting, offered) = (16 * MS + 1, (0, 1), (0, 2));
    let rules = [(24, 2 << 32), (25, 0xFFFF | 4 << 16), (26, 1_000 << 32), (27, 10_000 * MS), (29, 500 * MS)];
    let shove = [(34, 500 * MS), (35, 2_000 * MS)];
    let claim = |state| record(8, &[state, (3, 2)]);
    let records = [
        record(1, &[(0, 16 * MS), (2, 1)]),
        record(2, &[&[(2, 1), (15, first_turn), (16, 2), (17, 16 * MS)], &rules[..], &shove].concat()),
        record(3, &[(1, 7)]),
        [record(4, &[(7, 16 * MS), (27, first_turn)]), claim(offered), claim(offered), record(9, &[(6, 2)])].concat(),
        record(3, &[(0, 5)]),
        [record(4, &[(0, 5)]), claim(waiting), claim(waiting), record(9, &[(0, u64::from(-3_i32 as u32)), (6, 2)])]
            .concat(),
        record(5, &[(1, 7), (4, 1)]),
    ];
    assert_eq!(body(&saved(&mut arbiter)), records.concat());
    assert_eq!(saved(&mut arbiter), seal(2, &records.concat()));
    assert_eq!(arbiter.state_hash(), checksum(2, &records.concat()));
}

/// Each field that a snapshot has: its record's kind, its number and its value.
pub fn fields(bytes: &[u8]) -> Vec<(u8, u32, u64)> {
    let (mut words, mut fields) = (body(bytes).into_iter(), Vec::new());
    while let Some(head) = words.next() {
        let present = (0..56).filter(|field| head >> (8 + field) & 1 != 0);
        fields.extend(present.map(|field| (head as u8, field, words.next().unwrap())));
    }
    fields
}

#[test]
fn the_fixtures_use_every_field() {
    let today = saved(&mut every_field::fight());
    let versions = [(fixture::VERSION_1, &FIELDS_IN_VERSION_1[..]), (fixture::VERSION_2, &FIELDS), (&today, &FIELDS)];
    for (bytes, counts) in versions {
        let used: BTreeSet<_> = fields(bytes).into_iter().map(|(kind, field, _)| (kind, field)).collect();
        let all = (1..).zip(counts).flat_map(|(kind, &count)| (0..count).map(move |field| (kind, field))).collect();
        assert_eq!(used.symmetric_difference(&all).collect::<Vec<_>>(), [&(0, 0); 0]);
    }
    let flags =
        |of| fields(fixture::VERSION_1).into_iter().filter(move |it| (it.0, it.1) == of).fold(0, |all, it| all | it.2);
    assert_eq!([(2, 3), (4, 10)].map(flags), [0b11_1111, 0b111]);
}

/// A fixture with `bits` set in one field of its first record of `kind`.
fn with_bits(bytes: &[u8], kind: u8, field: u32, bits: u64) -> Vec<u8> {
    let (mut words, mut at) = (body(bytes), 0);
    while words[at] as u8 != kind {
        at += 1 + (words[at] >> 8).count_ones() as usize;
    }
    let place = at + 1 + (words[at] >> 8 & ((1 << field) - 1)).count_ones() as usize;
    if words[at] >> (8 + field) & 1 == 0 {
        words[at] |= 1 << (8 + field);
        words.insert(place, 0);
    }
    words[place] |= bits;
    seal(bytes[4], &words)
}

fn assert_inconsistent(bytes: &[u8], changes: impl IntoIterator<Item = (u8, u32, u64)>) {
    let mut arbiter = Large::boxed();
    for (kind, field, bits) in changes {
        let restored = arbiter.restore(&with_bits(bytes, kind, field, bits));
        assert_eq!(restored, Err(SnapshotError::Inconsistent), "kind {kind}, field {field}, bits {bits:#X}");
    }
}

#[test]
fn unknown_fields_are_refused() {
    for (bytes, counts) in [(fixture::VERSION_1, &FIELDS_IN_VERSION_1[..]), (fixture::VERSION_2, &FIELDS)] {
        let with_room = (1..).zip(counts).filter(|&(_, &count)| count < 56);
        assert_inconsistent(bytes, with_room.flat_map(|(kind, &count)| [(kind, count, 1), (kind, 55, 1)]));
    }
}

#[test]
fn unknown_bits_are_refused() {
    let pools = [
        (2, 0, 1 << 16),
        (2, 1, 5),
        (2, 48, 2),
        (2, 49, 8),
        (2, 5, 2),
        (2, 23, 1 << 10),
        (2, 24, 3 << 56),
        (2, 24, 3 << 58),
    ];
    let rows = [(3, 6, 1 << 8), (4, 17, 2), (4, 37, 13), (4, 40, 13), (5, 5, 1 << 4)];
    let claims = [(8, 0, 8), (8, 4, 4), (8, 5, 64), (8, 7, 4), (8, 8, 13), (8, 9, 9), (9, 1, 1 << 17)];
    assert_inconsistent(fixture::VERSION_2, [&pools[..], &rows, &claims].concat());
    assert_inconsistent(fixture::VERSION_1, [(2, 3, 1 << 6), (4, 2, 1 << 4), (4, 3, 1 << 4), (4, 10, 1 << 3)]);
}

#[test]
fn unknown_lanes_are_refused() {
    assert_inconsistent(
        fixture::VERSION_2,
        [(2, 24, 8 << 48), (2, 24, 9 << 52), (4, 1, 8), (5, 2, 8), (6, 2, 8), (7, 1, 8)],
    );
    assert_inconsistent(fixture::VERSION_1, [(2, 15, 8 << 48), (4, 1, 8), (5, 2, 8 << 56), (6, 2, 8)]);
    // One that another arbiter could have is only too large for this one.
    let restored = Large::boxed().restore(&with_bits(fixture::VERSION_2, 5, 2, 4));
    assert!(matches!(restored, Err(SnapshotError::TooLarge { needed }) if needed.lanes > 4), "{restored:?}");
}

#[test]
fn records_out_of_order_or_of_an_unknown_shape_are_refused() {
    let [clock, first, second] = [record(1, &[]), record(3, &[]), record(3, &[(0, 1)])];
    let restore = |records: &[&[u64]]| Fight::boxed().restore(&seal(2, &records.concat()));
    assert_eq!(restore(&[&clock, &first, &second]), Ok(()));
    let faults: [&[&[u64]]; 8] = [
        &[],
        &[&first],
        &[&clock, &clock],
        &[&clock, &second, &first],
        &[&clock, &first, &first],
        &[&clock, &record(12, &[])],
        &[&clock, &record(3, &[(15, 1)])],
        &[&clock, &second[..1]],
    ];
    for records in faults {
        assert_eq!(restore(records), Err(SnapshotError::Inconsistent), "{records:?}");
    }
}

#[test]
fn an_owner_must_be_a_live_agent_and_the_only_owner_of_a_pool() {
    let mut arbiter = Fight::boxed();
    arbiter.add_pool(PoolRules::budget(1)).unwrap();
    let opening = body(&saved(&mut arbiter));
    let [first, second, owned_by_first, owned_by_second] =
        [record(3, &[]), record(3, &[(0, 1)]), record(10, &[]), record(10, &[(0, 1)])];
    let mut restore = |records: &[&[u64]]| arbiter.restore(&seal(2, &[opening.clone(), records.concat()].concat()));
    assert_eq!(restore(&[&first, &second, &owned_by_second]), Ok(()));
    let faults: [&[&[u64]]; 3] = [
        &[&first, &owned_by_second],
        &[&first, &owned_by_first, &second, &owned_by_second],
        &[&first, &record(10, &[(1, 1)])],
    ];
    for records in faults {
        assert_eq!(restore(records), Err(SnapshotError::Inconsistent), "{records:?}");
    }
}

#[test]
fn a_change_under_a_good_checksum_is_refused_or_leaves_a_sound_fight() {
    [fixture::VERSION_1, fixture::VERSION_2].into_iter().for_each(assert_changes_are_refused_or_sound);
}

fn assert_changes_are_refused_or_sound(bytes: &[u8]) {
    let (mut words, mut arbiter, mut random) = (body(bytes), Large::boxed(), fastrand::Rng::with_seed(3));
    let (mut refused, mut again, mut buffer) = (0, Large::boxed(), vec![0; 1 << 16]);
    for at in 0..words.len() {
        for bit in [0, random.u32(1..8), random.u32(8..32), random.u32(32..64)] {
            words[at] ^= 1 << bit;
            let before = arbiter.state_hash();
            if arbiter.restore(&seal(bytes[4], &words)).is_ok() {
                assert_eq!(arbiter.audit(), Ok(()), "word {at}, bit {bit}");
                let size = arbiter.save(&mut buffer).unwrap();
                assert_eq!(again.restore(&buffer[..size]), Ok(()), "word {at}, bit {bit}, saved again");
                arbiter.tick(Duration::from_secs(1));
                assert_eq!(arbiter.audit(), Ok(()), "word {at}, bit {bit}, a tick later");
            } else {
                assert_eq!(arbiter.state_hash(), before, "word {at}, bit {bit}");
                refused += 1;
            }
            words[at] ^= 1 << bit;
        }
    }
    assert!((words.len() / 2..words.len() * 7 / 2).contains(&refused), "{refused} were refused");
}
