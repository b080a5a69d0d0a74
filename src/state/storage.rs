//! Where the tables live. The logic is written once, over slices, and these types supply them.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index, IndexMut};
use core::{ptr, slice};

use portable_atomic::AtomicU16;

use crate::types::error::Error;

pub(crate) const MAX_LANES: usize = 8;

/// How much an arbiter can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sizes {
    /// One more than the highest entity index: 1 to 16,777,216.
    pub agents: usize,
    /// Pools and cooldowns alive at once: 1 to 65,535.
    pub pools: usize,
    /// Lanes: 1 to 8.
    pub lanes: usize,
}

impl Sizes {
    pub(crate) const fn check(self) -> Result<(), Error> {
        match self {
            Self { agents: 1..=0x100_0000, pools: 1..=0xFFFF, lanes: 1..=MAX_LANES } => Ok(()),
            _ => Err(Error::BadSizes),
        }
    }
}

/// How many rows a table has.
pub trait Extent: 'static {
    type Array<T, const A: usize, const P: usize, const L: usize>;
    fn len(sizes: Sizes) -> usize;
    fn flat<T, const A: usize, const P: usize, const L: usize>(array: &Self::Array<T, A, P, L>) -> &[T];
    fn flat_mut<T, const A: usize, const P: usize, const L: usize>(array: &mut Self::Array<T, A, P, L>) -> &mut [T];
}

macro_rules! extent {
    ($name:ident, $array:ty, |$sizes:pat_param| $len:expr, $flat:expr, $flat_mut:expr) => {
        pub(crate) enum $name {}

        impl Extent for $name {
            type Array<T, const A: usize, const P: usize, const L: usize> = $array;

            fn len($sizes: Sizes) -> usize {
                $len
            }

            #[inline(always)]
            fn flat<T, const A: usize, const P: usize, const L: usize>(array: &$array) -> &[T] {
                $flat(array)
            }

            #[inline(always)]
            fn flat_mut<T, const A: usize, const P: usize, const L: usize>(array: &mut $array) -> &mut [T] {
                $flat_mut(array)
            }
        }
    };
}

extent!(One, T, |_| 1, slice::from_ref, slice::from_mut);
extent!(PerAgent, [T; A], |sizes| sizes.agents, <[T; A]>::as_slice, <[T; A]>::as_mut_slice);
extent!(PerPool, [T; P], |sizes| sizes.pools, <[T; P]>::as_slice, <[T; P]>::as_mut_slice);
extent!(PerRow, [[T; A]; L], |sizes| sizes.agents * sizes.lanes, <[_]>::as_flattened, <[_]>::as_flattened_mut);
extent!(RowIndex, Quarter<T, A>, |sizes| quarter(sizes.agents), Quarter::flat, Quarter::flat_mut);
extent!(PoolIndex, Quarter<T, P>, |sizes| quarter(sizes.pools), Quarter::flat, Quarter::flat_mut);

/// Room for `2 + N / 4` words, which stable Rust cannot write as an array length. That is a word for every 32 rows of
/// eight lanes, and some to spare.
#[repr(C)]
pub struct Quarter<T, const N: usize>([T; 2], [AtomicU16; N]);

const fn quarter(len: usize) -> usize {
    2 + len / 4
}

impl<T, const N: usize> Quarter<T, N> {
    #[inline(always)]
    fn flat(&self) -> &[T] {
        const { assert!(size_of::<T>() == 8) };
        // SAFETY: the fields are that many aligned words with no gap. `T` is an integer or an atomic one, so any bits
        // are valid, and the tail is atomic too, so it may change behind `&`.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), quarter(N)) }
    }

    #[inline(always)]
    fn flat_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `flat`.
        unsafe { slice::from_raw_parts_mut(ptr::from_mut(self).cast(), quarter(N)) }
    }
}

/// Where an arbiter's tables live. Write `&ArbiterIn<impl Storage>` to take any arbiter or view.
///
/// It cannot be implemented outside this crate.
pub trait Storage {
    #[doc(hidden)]
    type Rows<T: 'static, E: Extent>;

    #[doc(hidden)]
    fn rows<T, E: Extent>(rows: &Self::Rows<T, E>) -> &[T];
}

/// [`Storage`] that can also be changed through `&mut`: all but a [`View`](crate::View)'s.
pub trait StorageMut: Storage {
    #[doc(hidden)]
    fn rows_mut<T, E: Extent>(rows: &mut Self::Rows<T, E>) -> &mut [T];
}

/// The storage of an [`Arbiter`](crate::Arbiter): arrays inside it.
pub struct Inline<const AGENTS: usize, const POOLS: usize, const LANES: usize>(());

/// The storage of a [`View`](crate::View): another arbiter's.
pub struct Borrowed<'a>(PhantomData<&'a ()>);

/// The storage of an arbiter built [in the caller's memory](crate::ArbiterIn::place).
pub struct Placed<'a>(PhantomData<&'a ()>);

impl<const A: usize, const P: usize, const L: usize> Storage for Inline<A, P, L> {
    type Rows<T: 'static, E: Extent> = E::Array<T, A, P, L>;

    #[inline(always)]
    fn rows<T: 'static, E: Extent>(rows: &Self::Rows<T, E>) -> &[T] {
        E::flat(rows)
    }
}

impl<const A: usize, const P: usize, const L: usize> StorageMut for Inline<A, P, L> {
    #[inline(always)]
    fn rows_mut<T: 'static, E: Extent>(rows: &mut Self::Rows<T, E>) -> &mut [T] {
        E::flat_mut(rows)
    }
}

impl<'a> Storage for Borrowed<'a> {
    type Rows<T: 'static, E: Extent> = &'a [T];

    #[inline(always)]
    fn rows<T: 'static, E: Extent>(rows: &Self::Rows<T, E>) -> &[T] {
        rows
    }
}

impl<'a> Storage for Placed<'a> {
    type Rows<T: 'static, E: Extent> = &'a mut [T];

    #[inline(always)]
    fn rows<T: 'static, E: Extent>(rows: &Self::Rows<T, E>) -> &[T] {
        rows
    }
}

impl StorageMut for Placed<'_> {
    #[inline(always)]
    fn rows_mut<T: 'static, E: Extent>(rows: &mut Self::Rows<T, E>) -> &mut [T] {
        rows
    }
}

/// A table of at least one row, which [`Sizes::check`] ensures. A table of [`One`] derefs to its row.
///
/// Indexing cannot panic. Handles are checked where they come in, so an index out of range would be our own fault:
/// debug builds catch it, and release builds stay in bounds.
pub(crate) struct Table<S: Storage, T: 'static, E: Extent>(pub(super) S::Rows<T, E>);

impl<T, E: Extent> Copy for Table<Borrowed<'_>, T, E> {}

impl<T, E: Extent> Clone for Table<Borrowed<'_>, T, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: Storage, T, E: Extent> Table<S, T, E> {
    #[inline(always)]
    pub fn all(&self) -> &[T] {
        S::rows(&self.0)
    }

    /// A hint, which stable Rust offers only on x86-64.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn prefetch(&self, id: usize) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
        unsafe {
            use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.all().as_ptr().wrapping_add(id).cast());
        }
    }

    #[inline(always)]
    fn in_bounds(&self, id: usize) -> usize {
        debug_assert!(id < self.all().len());
        if id < self.all().len() { id } else { 0 }
    }
}

impl<S: StorageMut, T, E: Extent> Table<S, T, E> {
    #[inline(always)]
    pub fn all_mut(&mut self) -> &mut [T] {
        S::rows_mut(&mut self.0)
    }
}

impl<S: Storage, T, E: Extent> Index<usize> for Table<S, T, E> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: usize) -> &T {
        // SAFETY: the index is below the length or is zero, and no table is empty.
        unsafe { self.all().get_unchecked(self.in_bounds(id)) }
    }
}

impl<S: StorageMut, T, E: Extent> IndexMut<usize> for Table<S, T, E> {
    #[inline(always)]
    fn index_mut(&mut self, id: usize) -> &mut T {
        let id = self.in_bounds(id);
        // SAFETY: as in `index`.
        unsafe { self.all_mut().get_unchecked_mut(id) }
    }
}

impl<S: Storage, T> Deref for Table<S, T, One> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self[0]
    }
}

impl<S: StorageMut, T> DerefMut for Table<S, T, One> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self[0]
    }
}
