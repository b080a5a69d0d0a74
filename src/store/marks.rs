//! A set of row numbers that any thread may add to, and that the tick empties in ascending order.
//!
//! It has three levels of bits: one for each number, one for each group of leaf words, and one for each 64 groups. So an
//! empty set costs one load whatever its size.

use core::iter;

use arrayvec::ArrayVec;

use super::extent::{Extent, One};
use super::storage::Storage;
use super::sync::{ALONE, Atomic64};
use super::table::{Table, tables};

/// loom makes every atomic afresh for each schedule, and its few rows need only the first word.
const HALF: usize = if cfg!(loom) { 1 } else { 32 };
const GROUPS: usize = 2 * HALF * 64;

#[derive(Default)]
struct Upper {
    top: Atomic64,
    /// In two halves, since `Default` stops at 32.
    middle: [[Atomic64; HALF]; 2],
}

tables! {
    struct Marks<E> {
        upper: Table<S, Upper, One>,
        leaves: Table<S, Atomic64, E>,
    }
}

/// Numbers taken from a set. Working on several at once lets their cache misses overlap.
#[derive(Default)]
pub(crate) struct Batch(ArrayVec<u32, 64>);

impl Batch {
    #[inline(always)]
    pub fn has_room_for(&self, count: usize) -> bool {
        self.0.remaining_capacity() >= count
    }

    #[inline(always)]
    pub fn push(&mut self, id: usize) {
        let _ = self.0.try_push(id as u32);
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|&id| id as usize)
    }
}

/// A walk over a set in ascending order, for a loop that needs `&mut` on the way.
#[derive(Default)]
pub(crate) struct Cursor(usize);

impl Cursor {
    #[inline]
    pub fn next(&mut self, marks: &Marks<impl Storage, impl Extent>) -> Option<usize> {
        marks.next(self.0).inspect(|id| self.0 = id + 1)
    }
}

/// A set that the tick empties.
pub(crate) trait Drain {
    fn is_empty(&self) -> bool;

    /// Moves the lowest numbers into `batch`, as many as fit.
    fn take(&mut self, batch: &mut Batch);
}

/// The set bits of a word, lowest first.
#[inline(always)]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The least `shift` for which `count << shift` reaches `len`.
#[inline(always)]
pub(crate) fn group_shift(len: usize, count: usize) -> u32 {
    if len <= count { 0 } else { usize::BITS - ((len - 1) / count).leading_zeros() }
}

impl<S: Storage, E: Extent> Marks<S, E> {
    /// A group is `1 << shift` leaves: one, up to a quarter of a million numbers.
    #[inline(always)]
    fn shift(&self) -> u32 {
        group_shift(self.leaves.all().len(), GROUPS)
    }

    #[inline(always)]
    fn middle(&self, at: usize) -> &Atomic64 {
        &self.upper.middle[at / HALF % 2][at % HALF]
    }

    #[inline(always)]
    pub fn insert<const SHARED: bool>(&self, id: usize) {
        let (leaf, group) = (&self.leaves[id / 64], (id / 64) >> self.shift());
        let add = |word: &Atomic64, bit: usize| {
            // A locked instruction costs more than a look.
            if !SHARED || word.get() & 1 << (bit % 64) == 0 {
                word.insert::<SHARED>(1 << (bit % 64));
            }
        };
        add(leaf, id);
        self.middle(group / 64).insert::<SHARED>(1 << (group % 64));
        add(&self.upper.top, group / 64);
    }

    #[inline(always)]
    pub fn contains(&self, id: usize) -> bool {
        self.word(id / 64) & 1 << (id % 64) != 0
    }

    /// The numbers from `64 * at`, as bits.
    #[inline(always)]
    pub fn word(&self, at: usize) -> u64 {
        self.leaves.all().get(at).map_or(0, Atomic64::get)
    }

    /// Needs the arbiter to itself.
    #[inline]
    pub fn remove(&self, id: usize) {
        let clear =
            |word: &Atomic64, bit: usize| word.update::<ALONE>(|bits| bits & !(1 << (bit % 64))) == 1 << (bit % 64);
        let (shift, group) = (self.shift(), (id / 64) >> self.shift());
        let is_empty = || (group << shift..(group + 1) << shift).all(|word| self.word(word) == 0);
        if clear(&self.leaves[id / 64], id) && is_empty() && clear(self.middle(group / 64), group) {
            clear(&self.upper.top, group / 64);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.upper.top.get() == 0
    }

    /// The first leaf word from `from` on that is not empty.
    pub fn next_word(&self, from: usize) -> Option<usize> {
        let (shift, group) = (self.shift(), from >> self.shift());
        let top = self.upper.top.get() & u64::MAX.checked_shl((group / 64) as u32)?;
        let groups = ones(top).flat_map(|at| {
            let passed = if at == group / 64 { group % 64 } else { 0 };
            ones(self.middle(at).get() >> passed << passed).map(move |bit| at * 64 + bit)
        });
        groups.flat_map(|group| from.max(group << shift)..(group + 1) << shift).find(|&word| self.word(word) != 0)
    }

    /// The lowest number from `from` on.
    #[inline]
    pub fn next(&self, from: usize) -> Option<usize> {
        match self.word(from / 64) >> (from % 64) {
            0 => self.next_word(from / 64 + 1).map(|at| at * 64 + self.word(at).trailing_zeros() as usize),
            bits => Some(from + bits.trailing_zeros() as usize),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + Clone {
        iter::successors(self.next(0), |&id| self.next(id + 1))
    }
}

impl<S: Storage, E: Extent> Drain for Marks<S, E> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        Self::is_empty(self)
    }

    #[inline(always)]
    fn take(&mut self, batch: &mut Batch) {
        let shift = self.shift();
        for at in ones(self.upper.top.get()) {
            let mut middle = self.middle(at).get();
            // One loop for both levels: a loop for each leaf would end unpredictably, about once for each number.
            while middle != 0 && batch.has_room_for(1) {
                let first = (at * 64 + middle.trailing_zeros() as usize) << shift;
                let last = first + (1 << shift) - 1;
                let word = (first..last).find(|&word| self.word(word) != 0).unwrap_or(last);
                let bits = self.word(word);
                let rest = bits & bits.wrapping_sub(1);
                if bits != 0 {
                    self.leaves[word].set(rest);
                    batch.push(word * 64 + bits.trailing_zeros() as usize);
                }
                middle &= middle - u64::from(rest == 0 && word == last);
            }
            self.middle(at).set(middle);
            if middle != 0 {
                break;
            }
            self.upper.top.set(self.upper.top.get() & !(1 << at));
        }
    }
}
