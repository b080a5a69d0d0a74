//! The bytes of a snapshot, read and written here from `docs/snapshots.md` alone.

use std::collections::BTreeMap;
use std::time::Duration;

use combat_tokens::{Agent, Ask, PoolRules, SnapshotError};

use crate::snapshots::saved;
use crate::{Fight, fixture};

const FIRST_WORD: u64 = u64::from_le_bytes(*b"CTKA\x01\0\0\0");
/// How many fields each kind of record has, from kind 1.
const FIELDS: [u32; 6] = [4, 37, 10, 31, 3, 8];

fn checksum(body: &[u64]) -> u64 {
    let step = |hash: u64, word: &u64| (hash.rotate_left(29) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    body.iter().fold(step(0, &FIRST_WORD), step)
}

fn seal(body: &[u64]) -> Vec<u8> {
    let words = [&[FIRST_WORD, 8 * (body.len() as u64 + 3)], body, &[checksum(body)]].concat();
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

    let (first_grant, first_ticket, cost) = (1 << 24, 1 << 48, 2 << 16);
    let (waiting, granted, held, plain) = (2, 3, 4, 1 << 3);
    let rules = [(15, 2 << 32), (16, 32 | 4 << 16), (17, 1_000 << 32), (18, 10_000 * MS), (20, 500 * MS)];
    let shove = [(25, 500 * MS), (26, 2_000 * MS)];
    let ticket = [(2, first_ticket | cost | plain | granted), (3, first_ticket | cost | held), (4, 7), (5, 16 * MS)];
    let place = [(0, 5), (2, cost | waiting), (3, cost | waiting), (8, (1 << 52) + 3 * MS)];
    let records = [
        record(1, &[(0, 16 * MS), (1, 1), (3, 1)]),
        record(2, &[&[(1, 1), (10, first_grant), (11, 2), (12, 16 * MS)], &rules[..], &shove].concat()),
        record(3, &[(1, 7)]),
        record(4, &[&ticket[..], &[(6, first_grant), (20, 16 * MS)]].concat()),
        record(3, &[(0, 5)]),
        record(4, &[&place[..], &[(21, u64::from(-3_i32 as u32)), (25, 2)]].concat()),
        record(5, &[(1, 7), (2, 1)]),
    ];
    assert_eq!(body(&saved(&mut arbiter)), records.concat());
    assert_eq!(saved(&mut arbiter), seal(&records.concat()));
    assert_eq!(arbiter.state_hash(), checksum(&records.concat()));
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
fn the_fixture_uses_every_field_and_flag() {
    let mut used = BTreeMap::new();
    for (kind, field, value) in fields(fixture::VERSION_1) {
        *used.entry((kind, field)).or_insert(0) |= value;
    }
    let all = (1..).zip(FIELDS).flat_map(|(kind, count)| (0..count).map(move |field| (kind, field)));
    assert_eq!(used.keys().copied().collect::<Vec<_>>(), all.collect::<Vec<_>>());
    assert_eq!([used[&(2, 3)], used[&(4, 10)]], [0b11_1111, 0b111]);
}

#[test]
fn records_out_of_order_or_of_an_unknown_shape_are_refused() {
    let [clock, first, second] = [record(1, &[]), record(3, &[]), record(3, &[(0, 1)])];
    let restore = |records: &[&[u64]]| Fight::boxed().restore(&seal(&records.concat()));
    assert_eq!(restore(&[&clock, &first, &second]), Ok(()));
    let faults: [&[&[u64]]; 8] = [
        &[],
        &[&first],
        &[&clock, &clock],
        &[&clock, &second, &first],
        &[&clock, &first, &first],
        &[&clock, &record(7, &[])],
        &[&clock, &record(3, &[(10, 1)])],
        &[&clock, &second[..1]],
    ];
    for records in faults {
        assert_eq!(restore(records), Err(SnapshotError::Inconsistent), "{records:?}");
    }
}

#[test]
fn a_change_under_a_good_checksum_is_refused_or_leaves_a_sound_fight() {
    let (mut words, mut arbiter, mut random) = (body(fixture::VERSION_1), Fight::boxed(), fastrand::Rng::with_seed(3));
    let mut refused = 0;
    for at in 0..words.len() {
        for bit in [0, random.u32(1..8), random.u32(8..32), random.u32(32..64)] {
            words[at] ^= 1 << bit;
            let before = arbiter.state_hash();
            if arbiter.restore(&seal(&words)).is_ok() {
                assert_eq!(arbiter.audit(), Ok(()), "word {at}, bit {bit}");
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
