//! The arbiter in the caller's block, and the tick.

use core::alloc::Layout;
use core::ffi::c_void;

use combat_tokens::{ArbiterIn, Error, Event, Placed, Pool, Sizes};

use crate::code::{ct_code, ct_end};
use crate::handles::{ct_agent, ct_pool};
use crate::pointer::{check, give, give_list, outputs, rarely, run};
use crate::time::{duration, seconds};

pub(crate) type Core = ArbiterIn<Placed<'static>>;

/// An arbiter: the front of the block that `ct_init` was given.
pub struct ct_arbiter {
    /// Its own address, inverted, which a copied or a cleared block does not have.
    home: usize,
    core: Core,
}

/// The arbiter for a call that other threads may be making too.
#[inline(always)]
pub(crate) unsafe fn shared<'a>(arbiter: *const ct_arbiter) -> Result<&'a Core, ct_code> {
    check(arbiter)?;
    if (*arbiter).home == !arbiter.addr() { Ok(&(*arbiter).core) } else { rarely(ct_code::CT_ERROR_NOT_AN_ARBITER) }
}

/// The arbiter for a call that is alone.
#[inline(always)]
pub(crate) unsafe fn exclusive<'a>(arbiter: *mut ct_arbiter) -> Result<&'a mut Core, ct_code> {
    shared(arbiter)?;
    Ok(&mut (*arbiter).core)
}

/// [`shared`], for a query that Rust answers with nothing if the pool is dead. C gets the error.
pub(crate) unsafe fn with_live_pool<'a>(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
) -> Result<(&'a Core, Pool), ct_code> {
    let (arbiter, pool) = (shared(arbiter)?, Pool::from_bits(pool));
    arbiter.parent(pool)?;
    Ok((arbiter, pool))
}

/// How much an arbiter can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_sizes {
    /// One more than the highest entity index: 1 to 16,777,216.
    pub agents: usize,
    /// Pools and cooldowns alive at once: 1 to 65,535.
    pub pools: usize,
    /// Lanes: 1 to 8. With 3, all the named lanes exist.
    pub lanes: usize,
}

impl From<ct_sizes> for Sizes {
    fn from(ct_sizes { agents, pools, lanes }: ct_sizes) -> Self {
        Self { agents, pools, lanes }
    }
}

impl From<Sizes> for ct_sizes {
    fn from(Sizes { agents, pools, lanes }: Sizes) -> Self {
        Self { agents, pools, lanes }
    }
}

/// The block that an arbiter needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_layout {
    /// In bytes: a multiple of `align`.
    pub size: usize,
    /// A power of two, which may be more than `malloc` gives.
    pub align: usize,
}

/// The whole block, and where in it the tables start.
fn block_layout(sizes: ct_sizes) -> Result<(Layout, usize), Error> {
    let (whole, start) = Layout::new::<ct_arbiter>().extend(Core::layout(sizes.into())?).or(Err(Error::BadSizes))?;
    Ok((whole.pad_to_align(), start))
}

/// The size and alignment of the block for an arbiter of these sizes. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_layout(sizes: ct_sizes, layout: *mut ct_layout) -> ct_code {
    give(layout, || {
        let (whole, _) = block_layout(sizes)?;
        Ok(ct_layout { size: whole.size(), align: whole.align() })
    })
}

/// Builds an empty arbiter in `size` bytes at `block`, whatever they hold. `*arbiter` gets the same address.
///
/// The block must not move: for a copy, see `ct_copy`. There is nothing to destroy, so just free the block when you
/// are done. Threads: any, if no other call is using the block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_init(
    block: *mut c_void,
    size: usize,
    sizes: ct_sizes,
    arbiter: *mut *mut ct_arbiter,
) -> ct_code {
    give(arbiter, || {
        let (whole, start) = block_layout(sizes)?;
        check(block)?;
        if size < whole.size() {
            return Err(Error::MemoryTooShort.into());
        }
        // `start` is a multiple of the alignment, so `place` refuses a misaligned block.
        let tables = outputs(block.cast::<u8>().add(start), whole.size() - start)?;
        let core = Core::place(tables, sizes.into())?;
        let front = block.cast::<ct_arbiter>();
        front.write(ct_arbiter { home: !front.addr(), core });
        Ok(front)
    })
}

/// The sizes that the arbiter was built with. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_sizes(arbiter: *const ct_arbiter, sizes: *mut ct_sizes) -> ct_code {
    give(sizes, || Ok(shared(arbiter)?.sizes().into()))
}

/// Ends a frame of `dt` seconds, at most 30 days: takes in the calls, expires what is due, then grants.
///
/// With zero, time stands still and grants go on. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_tick(arbiter: *mut ct_arbiter, dt: f64) -> ct_code {
    run(|| {
        exclusive(arbiter)?.tick(duration(dt)?);
        Ok(ct_code::CT_OK)
    })
}

/// The game time that ticks have added up. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_now(arbiter: *const ct_arbiter, now: *mut f64) -> ct_code {
    give(now, || Ok(seconds(shared(arbiter)?.now())))
}

/// Something that the last tick did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_event {
    /// Whose claim it is.
    pub agent: ct_agent,
    /// The pool that it asked, which may be dead by now.
    pub pool: ct_pool,
    /// Why the claim was taken away. `CT_END_NONE` is an offer, which `ct_request` or `ct_holds` takes, or the
    /// follow-up that a holder waited for.
    pub end: ct_end,
}

impl From<Event> for ct_event {
    #[inline]
    fn from(event: Event) -> Self {
        let (agent, pool, end) = match event {
            Event::Granted { agent, pool } => (agent, pool, None),
            Event::Ended { agent, pool, reason } => (agent, pool, Some(reason)),
        };
        Self { agent: agent.into(), pool: pool.to_bits(), end: end.into() }
    }
}

/// What the last tick did: every offer, and every end that an agent did not ask for.
///
/// There is at most one for each agent and lane. They stay until the next tick. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_list_events(
    arbiter: *const ct_arbiter,
    skip: usize,
    events: *mut ct_event,
    capacity: usize,
    count: *mut usize,
) -> ct_code {
    run(|| give_list(shared(arbiter)?.events(), skip, events, capacity, count))
}
