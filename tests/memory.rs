//! Where an arbiter lives, how large it is, and that it never allocates.

#![cfg(not(loom))]

#[allow(dead_code, reason = "shared with the determinism tests")]
#[path = "determinism/rule.rs"]
mod rule;
#[path = "determinism/scene.rs"]
mod scene;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::{self, Write};
use std::hash::DefaultHasher;
use std::hint::black_box;
use std::mem::MaybeUninit;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use combat_tokens::{Agent, Arbiter, ArbiterIn, Ask, Error, Grant, PoolRules, Sizes, StorageMut};
use scene::{AGENTS, GOLDEN_HASH, POOLS, Scene};

type Fight = Arbiter<AGENTS, POOLS>;
const SIZES: Sizes = Sizes { agents: AGENTS, pools: POOLS, lanes: 3 };

thread_local!(static ALLOCATIONS: Cell<u64> = const { Cell::new(0) });

struct Counting;

// SAFETY: it forwards to the system's allocator. The other methods' defaults come through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

struct Discard;

impl Write for Discard {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        black_box(text);
        Ok(())
    }
}

#[test]
fn boxed_allocates_once() {
    assert_eq!(allocations(|| drop(black_box(Fight::boxed()))), 1);
}

#[test]
fn no_call_allocates() {
    for grant in [Grant::AtTick, Grant::SpotOrQueue] {
        let (mut arbiter, mut copy, mut bytes) = (Fight::boxed(), Fight::boxed(), vec![0; 1 << 16]);
        let fight = || {
            let (mut scene, answers) = (Scene::new(&mut arbiter, grant, None), &mut DefaultHasher::new());
            while scene.frame < scene::FRAMES {
                scene.act_in_order(arbiter.view(), answers);
                scene.end_frame(&mut arbiter);
                let agent = arbiter.agents().nth(scene.frame as usize % 20).unwrap();
                scene.query(arbiter.view(), agent, answers);
                let (table, last) = (arbiter.table(scene.attack(agent).pool()), arbiter.history().last());
                write!(Discard, "{table} {last:?} {:?}", arbiter.audit()).unwrap();
                drop(table);
                let size = arbiter.save(&mut bytes).unwrap();
                assert_eq!(size, arbiter.snapshot_size());
                copy.restore(&bytes[..size]).unwrap();
                write!(Discard, "{}", copy.restore(&bytes[..size - 1]).unwrap_err()).unwrap();
                arbiter.copy_from(&mut copy).unwrap();
                black_box(arbiter.state_hash());
            }
        };
        assert_eq!(allocations(fight), 0);
    }
}

#[test]
fn a_hundred_thousand_agents_need_no_large_stack() {
    let fight = || {
        let mut arbiter = Arbiter::<100_000, 20_000>::boxed();
        let (pool, last) = (arbiter.add_pool(PoolRules::budget(1)).unwrap(), Agent::new(99_999, 0));
        arbiter.add_agent(last).unwrap();
        assert!(arbiter.request(last, Ask::new(pool)).is_waiting());
        arbiter.tick(Duration::from_millis(16));
        let mut bytes = vec![0; arbiter.snapshot_size()];
        arbiter.save(&mut bytes).unwrap();
        arbiter.restore(&bytes).unwrap();
        assert!(arbiter.request(last, Ask::new(pool)).is_held());
    };
    thread::Builder::new().stack_size(256 << 10).spawn(fight).unwrap().join().unwrap();
}

#[test]
fn a_few_hundred_agents_fit_on_a_one_mebibyte_stack_in_any_build() {
    let fight = || {
        let mut arbiter = Arbiter::<256, 64>::new();
        let hash =
            scene::play(&mut arbiter, Grant::AtTick, |scene, view| scene.act_in_order(view, &mut DefaultHasher::new()));
        assert_eq!(hash, GOLDEN_HASH);
    };
    thread::Builder::new().stack_size(1 << 20).spawn(fight).unwrap().join().unwrap();
}

fn assert_plays_the_golden_scene(arbiter: &mut ArbiterIn<impl StorageMut>) {
    assert_eq!(arbiter.sizes(), SIZES);
    let hash = scene::play(arbiter, Grant::AtTick, |scene, view| scene.act_in_order(view, &mut DefaultHasher::new()));
    assert_eq!(hash, GOLDEN_HASH);
}

#[test]
fn a_static_arbiter_plays_the_golden_scene() {
    static ARBITER: Mutex<Fight> = Mutex::new(Fight::new());
    assert_plays_the_golden_scene(&mut ARBITER.lock().unwrap());
}

#[test]
fn a_boxed_arbiter_plays_the_golden_scene() {
    assert_plays_the_golden_scene(&mut Fight::boxed());
}

const LITTER: u8 = 0xA5;

/// Aligned memory for [`SIZES`] that is not zeroed, with `spare` bytes after it.
fn littered(buffer: &mut Vec<MaybeUninit<u8>>, spare: usize) -> &mut [MaybeUninit<u8>] {
    let layout = ArbiterIn::layout(SIZES).unwrap();
    buffer.resize(layout.size() + layout.align() + spare, MaybeUninit::new(LITTER));
    let start = buffer.as_ptr().align_offset(layout.align());
    &mut buffer[start..][..layout.size() + spare]
}

fn is_untouched(memory: &[MaybeUninit<u8>]) -> bool {
    // SAFETY: `littered` wrote every byte, and the tests pass only those that no arbiter was given.
    memory.iter().all(|byte| unsafe { byte.assume_init() } == LITTER)
}

#[test]
fn a_placed_arbiter_plays_the_golden_scene_within_its_layout() {
    let mut buffer = Vec::new();
    let memory = littered(&mut buffer, 64);
    assert_eq!(allocations(|| assert_plays_the_golden_scene(&mut ArbiterIn::place(memory, SIZES).unwrap())), 0);
    assert!(is_untouched(&memory[memory.len() - 64..]));
}

#[test]
fn short_or_misaligned_memory_is_refused_untouched() {
    let mut buffer = Vec::new();
    let memory = littered(&mut buffer, 64);
    let needed = memory.len() - 64;
    for length in [0, 1, needed - 1] {
        assert_eq!(ArbiterIn::place(&mut memory[..length], SIZES).unwrap_err(), Error::MemoryTooShort);
    }
    for start in [1, 8, 32] {
        assert_eq!(ArbiterIn::place(&mut memory[start..], SIZES).unwrap_err(), Error::MemoryMisaligned);
    }
    assert!(is_untouched(memory));
    assert!(ArbiterIn::place(&mut memory[..needed], SIZES).is_ok());
}

#[test]
fn sizes_outside_the_limits_are_refused() {
    let agents = [0, (1 << 24) + 1, usize::MAX].map(|agents| Sizes { agents, ..SIZES });
    let pools = [0, 1 << 16, usize::MAX].map(|pools| Sizes { pools, ..SIZES });
    let lanes = [0, 9, usize::MAX].map(|lanes| Sizes { lanes, ..SIZES });
    for sizes in [agents, pools, lanes].into_iter().flatten() {
        assert_eq!(ArbiterIn::layout(sizes), Err(Error::BadSizes), "{sizes:?}");
        assert_eq!(ArbiterIn::place(littered(&mut Vec::new(), 0), sizes).unwrap_err(), Error::BadSizes, "{sizes:?}");
    }
    let limits = [Sizes { agents: 1, pools: 1, lanes: 1 }, Sizes { agents: 1, pools: 0xFFFF, lanes: 8 }];
    assert!(limits.into_iter().all(|sizes| ArbiterIn::layout(sizes).is_ok()));
}

#[test]
fn ten_thousand_agents_and_two_thousand_pools_fit_in_four_point_eight_megabytes() {
    let size = size_of::<Arbiter<10_000, 2_000, 1>>();
    assert!(size < 4_800_000, "{size} bytes");
    let layout = ArbiterIn::layout(Sizes { agents: 10_000, pools: 2_000, lanes: 1 }).unwrap();
    assert!(layout.pad_to_align().size() <= size, "{layout:?}");
}
