//! The C functions, called from Rust.

#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "each pointer is to a live local, or is one that must be refused"
)]

mod bad_input;
mod batches;
mod encounter;
mod further_rules;
mod inheritance;
mod inspection;
mod keys;
mod kits;
mod same_as_rust;

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use combat_tokens_ffi::ct_code::*;
use combat_tokens_ffi::*;

const SIZES: ct_sizes = ct_sizes { agents: 8, pools: 8, lanes: 3 };

fn agent(index: u32) -> ct_agent {
    ct_agent { index, generation: 7 }
}

/// What a call that must succeed writes to its output.
#[track_caller]
fn get<T>(call: impl FnOnce(*mut T) -> ct_code) -> T {
    let mut out = MaybeUninit::uninit();
    assert_eq!(call(out.as_mut_ptr()), CT_OK);
    unsafe { out.assume_init() }
}

/// The whole answer of a call that takes a `ct_status`.
fn answer(call: impl FnOnce(*mut ct_status) -> ct_code) -> ct_status {
    let mut out = MaybeUninit::uninit();
    let (code, status) = (call(out.as_mut_ptr()), unsafe { out.assume_init() });
    assert_eq!(code, status.code);
    status
}

/// A whole list, read in pages of two.
fn list<T>(call: impl Fn(usize, *mut T, usize, *mut usize) -> ct_code) -> Vec<T> {
    let mut items = Vec::new();
    loop {
        items.reserve(2);
        let mut count = 0;
        let code = call(items.len(), items.spare_capacity_mut().as_mut_ptr().cast(), 2, &mut count);
        unsafe { items.set_len(items.len() + count) };
        if code != CT_MORE {
            assert_eq!(code, CT_OK);
            return items;
        }
    }
}

/// A snapshot, in a buffer of the size that a first call asks for.
fn saved(save: impl Fn(*mut std::ffi::c_void, usize, *mut usize) -> ct_code) -> Vec<u8> {
    let mut size = 0;
    assert_eq!(save(null_mut(), 0, &mut size), CT_ERROR_BUFFER_TOO_SHORT);
    let mut bytes = vec![0; size];
    assert_eq!(get(|out| save(bytes.as_mut_ptr().cast(), size, out)), size);
    bytes
}

/// An arbiter with every agent added, and its block.
struct Fight(*mut ct_arbiter, Layout);

impl Fight {
    fn new() -> Self {
        Self::sized(SIZES)
    }

    fn sized(sizes: ct_sizes) -> Self {
        unsafe {
            let ct_layout { size, align } = get(|out| ct_get_layout(sizes, out));
            let layout = Layout::from_size_align(size, align).unwrap();
            let block = alloc::alloc(layout);
            block.write_bytes(0xA5, size);
            let arbiter = get(|out| ct_init(block.cast(), size, sizes, out));
            (0..sizes.agents as u32).for_each(|index| assert_eq!(ct_add_agent(arbiter, agent(index)), CT_OK));
            Self(arbiter, layout)
        }
    }

    fn pool(&self, rules: ct_rules) -> ct_pool {
        get(|out| unsafe { ct_add_pool(self.0, &rules, out) })
    }

    fn rules(&self, pool: ct_pool) -> ct_rules {
        get(|out| unsafe { ct_get_rules(self.0, pool, out) })
    }

    fn request(&self, index: u32, pool: ct_pool) -> ct_status {
        answer(|out| unsafe { ct_request(self.0, &ct_default_ask(agent(index), pool), out) })
    }

    fn tick(&self, seconds: f64) {
        assert_eq!(unsafe { ct_tick(self.0, seconds) }, CT_OK);
    }

    fn hash(&self) -> u64 {
        get(|out| unsafe { ct_get_state_hash(self.0, out) })
    }
}

impl Drop for Fight {
    fn drop(&mut self) {
        unsafe { alloc::dealloc(self.0.cast(), self.1) }
    }
}
