//! The public methods: a thin front that checks handles and delegates. This file has the ways to build an arbiter.

mod agents;
mod claims;
mod cooldowns;
mod direct;
mod frame;
mod pools;
mod queries;
mod saving;
mod trial;

use core::alloc::Layout;
use core::fmt;
use core::mem::MaybeUninit;

use crate::api::error::Error;
use crate::fight::Fight;
use crate::snapshot::check::Sketch;
use crate::store::extent::{PerPool, Sizes};
use crate::store::storage::{Borrowed, Inline, Placed, Storage};
use crate::store::table::{Carve, Carver, Table};

/// Decides who may act: room for entity indices below `AGENTS`, and for `POOLS` pools and cooldowns.
///
/// Its methods are those of [`ArbiterIn`]. Sizes outside the limits in [`Sizes`] do not compile.
pub type Arbiter<const AGENTS: usize, const POOLS: usize, const LANES: usize = 3> =
    ArbiterIn<Inline<AGENTS, POOLS, LANES>>;

/// An arbiter as jobs see it: `Copy` and `Sync`, with every `&self` method and no size in its type.
pub type View<'a> = ArbiterIn<Borrowed<'a>>;

/// An arbiter over any [`Storage`]. Most games name only [`Arbiter`] and [`View`].
///
/// Methods that take `&self` may be called from any number of threads at once.
#[repr(C)]
pub struct ArbiterIn<S: Storage> {
    pub(crate) fight: Fight<S>,
    /// Room to check a snapshot in. It is no part of the fight.
    sketches: Table<S, Sketch, PerPool>,
}

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> Arbiter<AGENTS, POOLS, LANES> {
    const SIZES_ARE_WITHIN_LIMITS: () = assert!(Sizes { agents: AGENTS, pools: POOLS, lanes: LANES }.check().is_ok());

    /// An empty arbiter. In a `static` it takes no room in the binary. For a large one, see `boxed`.
    #[cfg(not(loom))]
    #[allow(clippy::new_without_default, reason = "a default would put large arbiters on the stack unawares")]
    pub const fn new() -> Self {
        let () = Self::SIZES_ARE_WITHIN_LIMITS;
        // A constant, since a debug build would copy the arbiter once for each call that passed it along.
        // SAFETY: every table is an array of rows that are valid when zeroed, which the compiler checks here.
        const { unsafe { core::mem::zeroed() } }
    }

    /// An empty arbiter built on the heap, and never on the stack. Needs the `alloc` feature.
    ///
    /// All of its memory may be written at once: `size_of` gives the amount.
    #[cfg(feature = "alloc")]
    pub fn boxed() -> alloc::boxed::Box<Self> {
        let () = Self::SIZES_ARE_WITHIN_LIMITS;
        // SAFETY: as in `new`.
        #[cfg_attr(not(loom), expect(unused_mut))]
        let mut arbiter = unsafe { alloc::boxed::Box::<Self>::new_zeroed().assume_init() };
        // loom's atomics must be made one by one.
        #[cfg(loom)]
        arbiter.fight.clear_portion(&crate::store::extent::Portion {
            singles: 0..1,
            agents: 0..AGENTS,
            rows: 0..AGENTS * LANES,
            pools: 0..POOLS,
            events: 0..0,
        });
        arbiter
    }
}

impl<'a> ArbiterIn<Placed<'a>> {
    fn carve(carver: &mut Carver<'a>) -> Result<Self, Error> {
        Ok(Self { fight: Carve::carve(carver)?, sketches: Carve::carve(carver)? })
    }

    /// The size and alignment of the memory that [`place`](Self::place) needs.
    pub fn layout(sizes: Sizes) -> Result<Layout, Error> {
        sizes.check()?;
        let mut carver = Carver::new(sizes, None);
        Self::carve(&mut carver).map(|_| carver.layout)
    }

    /// Builds an empty arbiter in the caller's memory, with sizes chosen at run time.
    pub fn place(memory: &'a mut [MaybeUninit<u8>], sizes: Sizes) -> Result<Self, Error> {
        let whole = Self::layout(sizes)?;
        let memory = memory.get_mut(..whole.size()).ok_or(Error::MemoryTooShort)?;
        if memory.as_ptr().addr() & (whole.align() - 1) != 0 {
            return Err(Error::MemoryMisaligned);
        }
        Self::carve(&mut Carver::new(sizes, Some(memory)))
    }
}

impl Copy for View<'_> {}

impl Clone for View<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// A handle for jobs, so that the arbiter's sizes do not spread through their signatures.
    #[inline]
    pub fn view(&self) -> View<'_> {
        ArbiterIn { fight: self.fight.view(), sketches: self.sketches.view() }
    }

    /// How much the arbiter can hold.
    #[inline]
    pub fn sizes(&self) -> Sizes {
        self.fight.sizes()
    }
}

impl<S: Storage> fmt::Debug for ArbiterIn<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arbiter").field("sizes", &self.sizes()).finish_non_exhaustive()
    }
}
