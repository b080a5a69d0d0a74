//! The arbiter as a list of tables, and the ways to build one. All zeros is the empty state.

use core::alloc::Layout;
use core::mem::MaybeUninit;
use core::{fmt, ptr, slice};

use super::agent::{Book, Hot, Notes, Personal, Record, StoredTerms};
use super::header::{Header, Runs, Used};
use super::log::{History, Notice};
use super::pool::{Detail, PoolRow, Sketch};
use super::storage::{
    Borrowed, Extent, Inline, One, PerAgent, PerPool, PerRow, Placed, PoolIndex, RowIndex, Sizes, Storage, StorageMut,
    Table,
};
use super::sync::Atomic64;
use super::timers::Bounds;
use crate::types::error::Error;

/// Decides who may act: room for entity indices below `AGENTS`, and for `POOLS` pools and cooldowns.
///
/// Its methods are those of [`ArbiterIn`]. Sizes outside the limits in [`Sizes`] do not compile.
pub type Arbiter<const AGENTS: usize, const POOLS: usize, const LANES: usize = 3> =
    ArbiterIn<Inline<AGENTS, POOLS, LANES>>;

/// An arbiter as jobs see it: `Copy` and `Sync`, with every `&self` method and no size in its type.
pub type View<'a> = ArbiterIn<Borrowed<'a>>;

/// The top words of the three sets of marks.
#[derive(Default)]
pub(crate) struct Tops {
    pub changed: Atomic64,
    pub stirred: Atomic64,
    pub woken: Atomic64,
}

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident: $row:ty, $extent:ident, $used:ident;)*) => {
        /// An arbiter over any [`Storage`]. Most games name only [`Arbiter`] and [`View`].
        ///
        /// Methods that take `&self` may be called from any number of threads at once.
        #[repr(C)]
        pub struct ArbiterIn<S: Storage> {
            $($(#[$doc])* pub(crate) $name: Table<S, $row, $extent>,)*
        }

        // The compiler refuses a constant that is not a valid value, which proves each `zeroed` below.
        #[cfg(not(loom))]
        const _: () = {
            // SAFETY: checked at compile time.
            $(const _: $row = unsafe { core::mem::zeroed() };)*
        };

        impl<S: Storage> ArbiterIn<S> {
            /// A handle for jobs, so that the arbiter's sizes do not spread through their signatures.
            #[inline]
            pub fn view(&self) -> View<'_> {
                ArbiterIn { $($name: Table(self.$name.all()),)* }
            }
        }

        impl<S: StorageMut> ArbiterIn<S> {
            /// Makes this arbiter an exact copy of `source`, at the speed of `memcpy`: the way to roll back.
            ///
            /// The two must have the same sizes. `source` is `&mut` only so that no call on it can be under way.
            pub fn copy_from(&mut self, source: &mut ArbiterIn<impl StorageMut>) -> Result<(), Error> {
                if self.sizes() != source.sizes() {
                    return Err(Error::BadSizes);
                }
                let used = Used::by(self.sizes(), [&self.header, &source.header]);
                $(copy_runs(self.$name.all_mut(), source.$name.all(), used.$used());)*
                Ok(())
            }

            pub(crate) fn clear(&mut self) {
                let used = Used::by(self.sizes(), [&self.header; 2]);
                $(for run in used.$used().ranges() {
                    self.$name.all_mut().get_mut(run).unwrap_or_default().fill_with(Default::default);
                })*
            }
        }

        impl<'a> ArbiterIn<Placed<'a>> {
            /// The size and alignment of the memory that [`place`](Self::place) needs.
            pub fn layout(sizes: Sizes) -> Result<Layout, Error> {
                sizes.check()?;
                let mut layout = Layout::new::<()>();
                $(append::<$row, $extent>(&mut layout, sizes)?;)*
                Ok(layout)
            }

            /// Builds an empty arbiter in the caller's memory, with sizes chosen at run time.
            pub fn place(memory: &'a mut [MaybeUninit<u8>], sizes: Sizes) -> Result<Self, Error> {
                let whole = Self::layout(sizes)?;
                let memory = memory.get_mut(..whole.size()).ok_or(Error::MemoryTooShort)?;
                if memory.as_ptr().addr() & (whole.align() - 1) != 0 {
                    return Err(Error::MemoryMisaligned);
                }
                memory.fill(MaybeUninit::new(0));
                let (base, mut layout) = (memory.as_mut_ptr(), Layout::new::<()>());
                Ok(Self {$($name: {
                    let offset = append::<$row, $extent>(&mut layout, sizes)?;
                    // SAFETY: `append` gives each table its own aligned part of `whole`, and zeroed rows are valid.
                    Table(unsafe { slice::from_raw_parts_mut(base.add(offset).cast(), $extent::len(sizes)) })
                },)*})
            }
        }

        #[cfg(loom)]
        impl<S: StorageMut> ArbiterIn<S> {
            /// loom's atomics must be made one by one.
            fn register_atomics(&mut self) {
                $(self.$name.all_mut().fill_with(Default::default);)*
            }
        }
    };
}

tables! {
    header: Header, One, single;
    hot: Hot, PerRow, lanes;
    books: Book, PerRow, lanes;
    records: Record, PerRow, lanes;
    notes: Notes, PerRow, lanes;
    terms: StoredTerms, PerRow, lanes;
    /// The last tick's events. A row has at most one, so they always fit.
    notices: Notice, PerRow, events;
    personal: Personal, PerAgent, agents;
    pools: PoolRow, PerPool, pools;
    /// The handle of each pool that leaves everything to the tick, and otherwise zero. A call on such a pool reads this
    /// small table and no other.
    deferring: u64, PerPool, pools;
    details: Detail, PerPool, pools;
    sketches: Sketch, PerPool, none;
    history: History, One, single;
    tops: Tops, One, single;
    /// Rows that calls have changed.
    changed_words: Atomic64, RowIndex, row_index;
    /// Pools whose timers or line the next tick must look at.
    stirred_words: Atomic64, PoolIndex, pool_index;
    /// Roots that this tick must serve.
    woken_words: Atomic64, PoolIndex, pool_index;
    row_bounds: Bounds, One, single;
    row_blocks: u64, RowIndex, row_index;
    row_deadlines: u64, PerRow, lanes;
    pool_bounds: Bounds, One, single;
    pool_blocks: u64, PoolIndex, pool_index;
    pool_deadlines: u64, PerPool, pools;
}

fn copy_runs<T>(to: &mut [T], from: &[T], runs: Runs) {
    for run in runs.ranges() {
        if let (Some(to), Some(from)) = (to.get_mut(run.clone()), from.get(run)) {
            // SAFETY: the two have one length and are borrowed apart, and rows own nothing.
            unsafe { ptr::copy_nonoverlapping(from.as_ptr(), to.as_mut_ptr(), to.len()) };
        }
    }
}

/// Adds a table to the end of `layout`, and returns its offset.
fn append<T, E: Extent>(layout: &mut Layout, sizes: Sizes) -> Result<usize, Error> {
    let table = Layout::array::<T>(E::len(sizes));
    let (longer, offset) = table.and_then(|table| layout.extend(table)).map_err(|_| Error::BadSizes)?;
    *layout = longer;
    Ok(offset)
}

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> Arbiter<AGENTS, POOLS, LANES> {
    const SIZES_ARE_WITHIN_LIMITS: () = assert!(Sizes { agents: AGENTS, pools: POOLS, lanes: LANES }.check().is_ok());

    /// An empty arbiter. In a `static` it takes no room in the binary. For a large one, see `boxed`.
    #[cfg(not(loom))]
    #[allow(clippy::new_without_default, reason = "a default would put large arbiters on the stack unawares")]
    pub const fn new() -> Self {
        let () = Self::SIZES_ARE_WITHIN_LIMITS;
        // SAFETY: every table is an array of rows that are valid when zeroed.
        unsafe { core::mem::zeroed() }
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
        #[cfg(loom)]
        arbiter.register_atomics();
        arbiter
    }
}

impl Copy for View<'_> {}

impl Clone for View<'_> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// How much the arbiter can hold.
    #[inline]
    pub fn sizes(&self) -> Sizes {
        let agents = self.personal.all().len();
        Sizes { agents, pools: self.pools.all().len(), lanes: self.hot.all().len() / agents.max(1) }
    }
}

impl<S: Storage> fmt::Debug for ArbiterIn<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Arbiter").field("sizes", &self.sizes()).finish_non_exhaustive()
    }
}
