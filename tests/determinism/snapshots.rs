//! Saving, restoring and copying a fight.

use std::hash::{DefaultHasher, Hasher};
use std::mem::MaybeUninit;
use std::time::Duration;

use combat_tokens::{Agent, ArbiterIn, Ask, Error, Grant, Lane, Placed, PoolRules, Sizes, SnapshotError, StorageMut};

use crate::every_field::Large;
use crate::scene::{AGENTS, FRAMES, POOLS, Scene};
use crate::{Fight, fixture};

const SIZES: Sizes = Sizes { agents: AGENTS, pools: POOLS, lanes: 3 };
const FIXTURES: [&[u8]; 2] = [fixture::VERSION_1, fixture::VERSION_2];

pub fn saved(arbiter: &mut ArbiterIn<impl StorageMut>) -> Vec<u8> {
    let mut bytes = vec![0; arbiter.snapshot_size()];
    assert_eq!(arbiter.save(&mut bytes), Ok(bytes.len()));
    bytes
}

fn placed(sizes: Sizes) -> ArbiterIn<Placed<'static>> {
    let layout = ArbiterIn::layout(sizes).unwrap();
    let memory = vec![MaybeUninit::uninit(); layout.size() + layout.align()].leak();
    let start = memory.as_ptr().align_offset(layout.align());
    ArbiterIn::place(&mut memory[start..], sizes).unwrap()
}

/// The moments of a frame: before each agent acts, before the director does, and before the tick.
const MOMENTS: usize = AGENTS + 2;

/// Plays one frame, with `interruption` at `moment`. Returns a digest of all answers, and the state hash.
fn frame<S: StorageMut>(
    scene: &mut Scene,
    arbiter: &mut ArbiterIn<S>,
    moment: usize,
    mut interruption: impl FnMut(&mut ArbiterIn<S>),
) -> (u64, u64) {
    let (mut answers, agents) = (DefaultHasher::new(), arbiter.agents().collect::<Vec<_>>());
    for now in 0..MOMENTS {
        if now == moment {
            interruption(arbiter);
            scene.query(arbiter.view(), agents[now % agents.len()], &mut answers);
        }
        match agents.get(now) {
            Some(&agent) => scene.act(arbiter.view(), agent, &mut answers),
            None if now == AGENTS => scene.direct(arbiter),
            None if now > AGENTS => scene.tick(arbiter),
            None => {}
        }
    }
    (answers.finish(), arbiter.state_hash())
}

/// Asserts that the scene goes the same way if, once in each frame, `transfer` moves it to an arbiter that had a past.
fn assert_continues(grant: Grant, sizes: Sizes, transfer: fn(&mut ArbiterIn<Placed>, &mut ArbiterIn<Placed>)) {
    let (mut steady, mut moved, mut spare) = (Fight::boxed(), placed(SIZES), placed(sizes));
    spare.restore(fixture::VERSION_1).unwrap();
    let mut scenes = [Scene::new(&mut steady, grant, None), Scene::new(&mut moved, grant, None)];
    let mut random = fastrand::Rng::with_seed(4);
    for number in 0..FRAMES {
        // The first and last moments have the most to save, so they come up most.
        let moment = [0, MOMENTS - 1, random.usize(..MOMENTS)][random.usize(..3)];
        let interrupted = frame(&mut scenes[1], &mut moved, moment, |from| {
            transfer(from, &mut spare);
            assert_eq!(spare.audit(), Ok(()));
            for (theirs, ours) in fixture::describe(&spare).into_iter().zip(fixture::describe(from)) {
                assert_eq!(theirs, ours, "frame {number}, moment {moment}");
            }
            std::mem::swap(from, &mut spare);
        });
        assert_eq!(interrupted, frame(&mut scenes[0], &mut steady, moment, |_| {}), "frame {number}, moment {moment}");
    }
}

#[test]
fn a_fight_saved_at_any_moment_continues_exactly_in_a_larger_arbiter() {
    for grant in [Grant::AtTick, Grant::SpotOrQueue] {
        assert_continues(grant, Sizes { agents: 5_000, pools: 70, lanes: 5 }, |from, to| {
            to.restore(&saved(from)).unwrap()
        });
    }
}

#[test]
fn a_fight_copied_at_any_moment_continues_exactly() {
    for grant in [Grant::AtTick, Grant::SpotOrQueue] {
        assert_continues(grant, SIZES, |from, to| {
            to.copy_from(from).unwrap();
            assert!(to.history().eq(from.history()));
        });
    }
}

fn fixture_fight() -> Box<Fight> {
    let mut arbiter = Fight::boxed();
    arbiter.restore(fixture::VERSION_1).unwrap();
    arbiter
}

#[test]
fn a_copy_or_a_restore_leaves_nothing_of_a_larger_fight() {
    let overwrites: [fn(&mut Fight); 2] = [
        |used| used.copy_from(&mut Fight::boxed()).unwrap(),
        |used| used.restore(&saved(&mut Fight::boxed())).unwrap(),
    ];
    for overwrite in overwrites {
        let (mut used, mut fresh) = (fixture_fight(), Fight::boxed());
        overwrite(&mut used);
        let [ours, theirs] = [&mut used, &mut fresh].map(|arbiter| {
            let mut scene = Scene::new(arbiter, Grant::AtTick, None);
            (0..30).map(|_| frame(&mut scene, arbiter, 0, |_| {})).collect::<Vec<_>>()
        });
        assert_eq!(ours, theirs);
    }
}

#[test]
fn a_copy_between_other_sizes_is_refused() {
    let mut arbiter = fixture_fight();
    let before = saved(&mut arbiter);
    for sizes in
        [Sizes { agents: AGENTS + 1, ..SIZES }, Sizes { pools: POOLS - 1, ..SIZES }, Sizes { lanes: 2, ..SIZES }]
    {
        assert_eq!(arbiter.copy_from(&mut placed(sizes)), Err(Error::BadSizes));
    }
    assert_eq!(saved(&mut arbiter), before);
}

#[test]
fn a_smaller_arbiter_is_told_the_sizes_that_it_needs() {
    let needed = Sizes { agents: 12, pools: 12, lanes: 3 };
    for sizes in [Sizes { agents: 11, ..needed }, Sizes { pools: 11, ..needed }, Sizes { lanes: 2, ..needed }] {
        let mut arbiter = placed(sizes);
        arbiter.add_pool(PoolRules::budget(1)).unwrap();
        let before = saved(&mut arbiter);
        assert_eq!(arbiter.restore(fixture::VERSION_1), Err(SnapshotError::TooLarge { needed }));
        assert_eq!(saved(&mut arbiter), before);
    }
    assert_eq!(placed(needed).restore(fixture::VERSION_1), Ok(()));
}

#[test]
fn the_size_follows_the_live_agents_and_pools() {
    let mut arbiter = placed(Sizes { agents: 5_000, pools: 500, lanes: 8 });
    let empty = arbiter.snapshot_size();
    assert_eq!(empty, Fight::boxed().snapshot_size());
    let agents: Vec<_> = (1..=100).map(|at| Agent::new(at * 49, 1)).collect();
    agents.iter().for_each(|&agent| arbiter.add_agent(agent).unwrap());
    assert_eq!(arbiter.snapshot_size(), empty + 100 * 24);

    let pools: Vec<_> = (0..50).map(|_| arbiter.add_pool(PoolRules::budget(1)).unwrap()).collect();
    agents.iter().zip(pools.iter().cycle()).for_each(|(&agent, &pool)| _ = arbiter.request(agent, Ask::new(pool)));
    arbiter.tick(Duration::from_millis(16));
    let fighting = arbiter.snapshot_size();
    assert!(fighting < 100 * 144 + 50 * 128, "{fighting} bytes");

    agents.iter().for_each(|&agent| arbiter.remove_agent(agent).unwrap());
    pools.iter().for_each(|&pool| arbiter.remove_pool(pool).unwrap());
    arbiter.tick(Duration::from_millis(16));
    // What is left is the time and the last pool's generation.
    assert_eq!(arbiter.snapshot_size(), empty + 2 * 8);
}

#[test]
fn a_short_buffer_is_told_the_size_that_it_needs() {
    let (mut arbiter, needed) = (Large::boxed(), fixture::VERSION_2.len());
    arbiter.restore(fixture::VERSION_2).unwrap();
    let mut bytes = vec![0xA5; needed + 9];
    for length in [0, 7, 24, needed - 8, needed - 1] {
        assert_eq!(arbiter.save(&mut bytes[..length]), Err(SnapshotError::BufferTooShort { needed }));
    }
    assert_eq!(arbiter.save(&mut bytes), Ok(needed));
    assert_eq!(bytes.split_at(needed), (fixture::VERSION_2, &[0xA5; 9][..]));
}

/// Runs `attempts` on an arbiter in the middle of a fight, and asserts that the fight goes on as without them.
fn assert_untouched(attempts: impl FnOnce(&mut Fight)) {
    let [mut tried, mut spared] = [(); 2].map(|()| Fight::boxed());
    let mut scenes = [&mut tried, &mut spared].map(|arbiter| Scene::new(arbiter, Grant::AtTick, None));
    let mut attempts = Some(attempts);
    for number in 0..30 {
        let attempt = |arbiter: &mut Fight| _ = attempts.take_if(|_| number == 15).map(|attempts| attempts(arbiter));
        assert_eq!(frame(&mut scenes[0], &mut tried, 20, attempt), frame(&mut scenes[1], &mut spared, 20, |_| {}));
    }
    assert!(attempts.is_none() && tried.history().eq(spared.history()));
}

#[test]
fn every_truncation_is_refused() {
    assert_untouched(|arbiter| {
        for bytes in FIXTURES {
            for length in 0..bytes.len() {
                assert_eq!(arbiter.restore(&bytes[..length]), Err(SnapshotError::Truncated), "{length} bytes");
            }
        }
    });
}

#[test]
fn bytes_after_the_end_are_refused() {
    assert_untouched(|arbiter| {
        for (bytes, extra) in FIXTURES.into_iter().flat_map(|bytes| (1..=16).map(move |extra| (bytes, extra))) {
            let longer = [bytes, &[0; 16][..extra]].concat();
            assert_eq!(arbiter.restore(&longer), Err(SnapshotError::TrailingBytes));
        }
    });
}

/// Asserts that each change to each byte is refused, with the error for that part of the snapshot.
fn assert_changes_are_refused(mut bytes: Vec<u8>, flips: &[u8]) {
    assert_untouched(|arbiter| {
        for (at, flip) in (0..bytes.len()).flat_map(|at| flips.iter().map(move |&flip| (at, flip))) {
            bytes[at] ^= flip;
            let version = u32::from_le_bytes(bytes[4..8].try_into().unwrap());
            let length = u64::from_le_bytes(bytes[8..16].try_into().unwrap());
            let expected = match at {
                0..4 => SnapshotError::WrongKind,
                4..8 if version > 2 => SnapshotError::NewerVersion(version),
                8..16 if length > bytes.len() as u64 => SnapshotError::Truncated,
                8..16 => SnapshotError::TrailingBytes,
                _ => SnapshotError::BadChecksum,
            };
            assert_eq!(arbiter.restore(&bytes), Err(expected), "byte {at} ^ {flip:#X}");
            bytes[at] ^= flip;
        }
    });
}

#[test]
fn every_single_byte_change_is_refused() {
    let mut arbiter = Fight::boxed();
    let (pool, agent) = (arbiter.add_pool(PoolRules::budget(1)).unwrap(), Agent::new(3, 1));
    arbiter.add_agent(agent).unwrap();
    assert!(arbiter.request(agent, Ask::new(pool)).is_waiting());
    arbiter.tick(Duration::from_millis(16));
    assert_changes_are_refused(saved(&mut arbiter), &(1..=u8::MAX).collect::<Vec<_>>());
}

#[test]
fn every_flipped_bit_of_the_fixtures_is_refused() {
    FIXTURES.into_iter().for_each(|bytes| assert_changes_are_refused(bytes.to_vec(), &[1, 2, 4, 8, 16, 32, 64, 128]));
}

#[test]
fn a_load_revives_no_handle() {
    let (mut arbiter, mut loaded) = (Fight::boxed(), Fight::boxed());
    let (dead_pool, dead_agent, heir) =
        (arbiter.add_pool(PoolRules::budget(1)).unwrap(), Agent::new(0, 0), Agent::new(0, 1));
    arbiter.add_agent(dead_agent).unwrap();
    arbiter.remove_agent(dead_agent).unwrap();
    arbiter.remove_pool(dead_pool).unwrap();
    loaded.restore(&saved(&mut arbiter)).unwrap();

    assert!(!loaded.has_agent(dead_agent));
    let new_pool = loaded.add_pool(PoolRules::budget(1)).unwrap();
    assert_eq!((new_pool.index(), Ok(new_pool)), (dead_pool.index(), arbiter.add_pool(PoolRules::budget(1))));
    assert_eq!(loaded.rules(dead_pool), Err(Error::UnknownPool));
    loaded.add_agent(heir).unwrap();
    assert!(loaded.request(heir, Ask::new(new_pool)).is_waiting());
    loaded.tick(Duration::ZERO);
    assert!(loaded.holds(heir, new_pool) && !loaded.holds(heir, dead_pool) && !loaded.holds(dead_agent, Lane::ATTACK));
}
