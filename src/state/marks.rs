//! A set of row numbers that any thread may add to, and that the tick empties in ascending order.
//!
//! It has three levels of bits. Each middle bit stands for a leaf word, and each top bit for a group of middle words,
//! so an empty set costs one load whatever its size.

use core::iter;

use super::sync::Atomic64;

#[derive(Clone, Copy)]
pub(crate) struct Marks<'a> {
    top: &'a Atomic64,
    /// The leaves, then the middle words.
    words: &'a [Atomic64],
    leaves: usize,
}

/// Numbers taken from a set. Working on several at once lets their cache misses overlap.
pub(crate) struct Batch {
    ids: [u32; 64],
    len: usize,
}

impl Batch {
    #[inline(always)]
    pub fn new() -> Self {
        Self { ids: [0; 64], len: 0 }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.ids.iter().take(self.len).map(|&id| id as usize)
    }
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
    usize::BITS - (len.saturating_sub(1) / count).leading_zeros()
}

impl<'a> Marks<'a> {
    /// A set of the numbers below `len`. It needs one of `words` for every 32 of them, and one more.
    #[inline(always)]
    pub fn new(top: &'a Atomic64, words: &'a [Atomic64], len: usize) -> Self {
        Self { top, words, leaves: len.div_ceil(64) }
    }

    #[inline(always)]
    fn shift(self) -> u32 {
        group_shift(self.leaves, 64 * 64)
    }

    #[inline(always)]
    fn middle(self, at: usize) -> &'a Atomic64 {
        // Never out of range. The fallback only keeps a panic out of the binary.
        self.words.get(self.leaves + at).unwrap_or(self.top)
    }

    /// The middle words below one top bit.
    #[inline(always)]
    fn group(self, group: usize) -> impl Iterator<Item = usize> + Clone {
        group << self.shift()..((group + 1) << self.shift()).min(self.leaves.div_ceil(64))
    }

    #[inline(always)]
    pub fn insert<const SHARED: bool>(self, id: usize) {
        let Some(leaf) = self.words.get(id / 64) else { return };
        // Whoever set the bit will have set those above it by the time of the tick.
        if SHARED && leaf.get() & 1 << (id % 64) != 0 {
            return;
        }
        leaf.insert::<SHARED>(1 << (id % 64));
        self.middle(id / 4096).insert::<SHARED>(1 << (id / 64 % 64));
        let group = 1 << (((id / 4096) >> self.shift()) % 64);
        if !SHARED || self.top.get() & group == 0 {
            self.top.insert::<SHARED>(group);
        }
    }

    pub fn contains(self, id: usize) -> bool {
        self.words.get(id / 64).is_some_and(|leaf| leaf.get() & 1 << (id % 64) != 0)
    }

    /// Needs the arbiter to itself.
    pub fn remove(self, id: usize) {
        if let Some(leaf) = self.words.get(id / 64) {
            leaf.set(leaf.get() & !(1 << (id % 64)));
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.top.get() == 0
    }

    /// Moves the lowest numbers into `batch`, as many as fit. Needs the arbiter to itself.
    #[inline(always)]
    pub fn take(self, batch: &mut Batch) {
        let mut len = 0;
        'groups: for group in ones(self.top.get()) {
            for at in self.group(group) {
                let mut middle = self.middle(at).get();
                // One loop for both levels: a loop for each leaf would end unpredictably, about once for each number.
                while middle != 0
                    && let Some(slot) = batch.ids.get_mut(len)
                {
                    let word = at * 64 + middle.trailing_zeros() as usize;
                    let Some(leaf) = self.words.get(word) else { break };
                    let bits = leaf.get();
                    let rest = bits & bits.wrapping_sub(1);
                    leaf.set(rest);
                    *slot = word as u32 * 64 + bits.trailing_zeros();
                    len += usize::from(bits != 0);
                    middle &= middle - u64::from(rest == 0);
                }
                self.middle(at).set(middle);
                if middle != 0 {
                    break 'groups;
                }
            }
            self.top.set(self.top.get() & !(1 << group));
        }
        batch.len = len;
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        ones(self.top.get())
            .flat_map(move |group| self.group(group))
            .flat_map(move |at| ones(self.middle(at).get()).map(move |bit| at * 64 + bit))
            .flat_map(move |word| ones(self.words.get(word).map_or(0, Atomic64::get)).map(move |bit| word * 64 + bit))
    }
}
