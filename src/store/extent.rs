//! How many rows each kind of table has, and which of them are in use.

use core::ops::Range;
use core::{ptr, slice};

use portable_atomic::AtomicU8;

use crate::api::error::Error;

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

/// A part of an arbiter that is in use, to copy or clear. Each kind of table picks its own range.
#[derive(Default)]
pub struct Portion {
    pub singles: Range<usize>,
    pub agents: Range<usize>,
    pub rows: Range<usize>,
    pub pools: Range<usize>,
    pub events: Range<usize>,
}

/// A kind of table.
pub trait Extent: 'static {
    type Array<T, const A: usize, const P: usize, const L: usize>;
    fn len(sizes: Sizes) -> usize;
    fn range(portion: &Portion) -> Range<usize>;
    fn flat<T, const A: usize, const P: usize, const L: usize>(array: &Self::Array<T, A, P, L>) -> &[T];
    fn flat_mut<T, const A: usize, const P: usize, const L: usize>(array: &mut Self::Array<T, A, P, L>) -> &mut [T];
}

macro_rules! extent {
    ($name:ident, $array:ty, $len:expr, $range:expr, $flat:expr, $flat_mut:expr) => {
        pub(crate) enum $name {}

        impl Extent for $name {
            type Array<T, const A: usize, const P: usize, const L: usize> = $array;

            fn len(sizes: Sizes) -> usize {
                let len: fn(Sizes) -> usize = $len;
                len(sizes)
            }

            #[inline(always)]
            fn range(portion: &Portion) -> Range<usize> {
                let range: fn(&Portion) -> Range<usize> = $range;
                range(portion)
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

/// A table of one word for each `$span` of the `$count` things in `$ids`, in `$bytes` bytes and one word more.
macro_rules! words {
    ($name:ident, $span:literal, $bytes:ty, $ids:ident, $len:expr, $count:expr) => {
        extent!(
            $name,
            Words<T, $bytes>,
            |sizes| $len(sizes) / $span + 1,
            |it| it.$ids.start / $span..it.$ids.end.div_ceil($span),
            |it| Words::flat(it, $count / $span + 1),
            |it| Words::flat_mut(it, $count / $span + 1)
        );
    };
}

extent!(One, T, |_| 1, |it| it.singles.clone(), slice::from_ref, slice::from_mut);
extent!(PerAgent, [T; A], |it| it.agents, |it| it.agents.clone(), <[T; A]>::as_slice, <[T; A]>::as_mut_slice);
extent!(PerPool, [T; P], |it| it.pools, |it| it.pools.clone(), <[T; P]>::as_slice, <[T; P]>::as_mut_slice);
extent!(PerRow, [[T; A]; L], rows, |it| it.rows.clone(), <[_]>::as_flattened, <[_]>::as_flattened_mut);
extent!(PerEvent, [[T; A]; L], rows, |it| it.events.clone(), <[_]>::as_flattened, <[_]>::as_flattened_mut);
words!(AgentWords, 64, [AtomicU8; A], agents, |it: Sizes| it.agents, A);
words!(RowWords, 64, [AtomicU8; A], rows, rows, A * L);
words!(RowOctets, 8, [[AtomicU8; A]; L], rows, rows, A * L);
words!(PoolWords, 64, [AtomicU8; P], pools, |it: Sizes| it.pools, P);
words!(PoolOctets, 8, [AtomicU8; P], pools, |it: Sizes| it.pools, P);

fn rows(sizes: Sizes) -> usize {
    sizes.agents * sizes.lanes
}

/// Room for words in an array of atomic bytes. Stable Rust cannot divide in an array's length.
#[repr(C)]
pub struct Words<T, Bytes>(T, Bytes);

impl<T, Bytes> Words<T, Bytes> {
    #[inline(always)]
    fn len(wanted: usize) -> usize {
        const { assert!(size_of::<T>() == 8) };
        wanted.min(size_of::<Bytes>() / 8 + 1)
    }

    #[inline(always)]
    fn flat(&self, len: usize) -> &[T] {
        // SAFETY: the fields are at least that many aligned words with no gap. `T` is made of integers or atomic ones,
        // so any bits are valid, and the tail is atomic too, so it may change behind `&`.
        unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), Self::len(len)) }
    }

    #[inline(always)]
    fn flat_mut(&mut self, len: usize) -> &mut [T] {
        // SAFETY: as in `flat`.
        unsafe { slice::from_raw_parts_mut(ptr::from_mut(self).cast(), Self::len(len)) }
    }
}
