//! A set of row numbers that any thread may add to, and that the tick empties in ascending order.
//!
//! One top word says which of 64 middle words are in use, and each middle bit stands for a group of leaf words, so an
//! empty set costs one load whatever its size.

use core::iter;

use super::sync::Atomic64;

#[derive(Default)]
pub(crate) struct Summary {
    top: Atomic64,
    middle: [[Atomic64; 8]; 8],
}

#[derive(Clone, Copy)]
pub(crate) struct Marks<'a> {
    summary: &'a Summary,
    leaves: &'a [Atomic64],
    /// A group is `1 << shift` leaves.
    shift: u32,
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
    /// A set of the numbers below `len`.
    #[inline(always)]
    pub fn new(summary: &'a Summary, leaves: &'a [Atomic64], len: usize) -> Self {
        Self { summary, leaves, shift: group_shift(len, 64 * 64 * 64) }
    }

    #[inline(always)]
    fn middle(self, at: usize) -> &'a Atomic64 {
        &self.summary.middle[at / 8 % 8][at % 8]
    }

    #[inline(always)]
    pub fn insert<const SHARED: bool>(self, id: usize) {
        let Some(leaf) = self.leaves.get(id / 64) else { return };
        // Whoever set the bit will have set those above it by the time of the tick.
        if SHARED && leaf.get() & 1 << (id % 64) != 0 {
            return;
        }
        let group = (id / 64) >> self.shift;
        leaf.insert::<SHARED>(1 << (id % 64));
        self.middle(group / 64).insert::<SHARED>(1 << (group % 64));
        self.summary.top.insert::<SHARED>(1 << (group / 64 % 64));
    }

    pub fn contains(self, id: usize) -> bool {
        self.leaves.get(id / 64).is_some_and(|leaf| leaf.get() & 1 << (id % 64) != 0)
    }

    /// Needs the arbiter to itself.
    pub fn remove(self, id: usize) {
        if let Some(leaf) = self.leaves.get(id / 64) {
            leaf.set(leaf.get() & !(1 << (id % 64)));
        }
    }

    /// Removes and returns the lowest numbers, at most 64 of them. Needs the arbiter to itself.
    #[inline(always)]
    pub fn take(self) -> Option<impl Iterator<Item = usize> + Clone + use<>> {
        let top = self.summary.top.get();
        let at = ones(top).next()?;
        let middle = self.middle(at).get();
        let group = at * 64 + middle.trailing_zeros() as usize;
        let (mut base, mut bits, mut more) = (0, 0, 0);
        for (id, leaf) in self.group(group) {
            if bits == 0 {
                (base, bits) = (id * 64, leaf.get());
                leaf.set(0);
            } else {
                more |= leaf.get();
            }
        }
        let middle = middle & middle.wrapping_sub(u64::from(more == 0));
        self.middle(at).set(middle);
        self.summary.top.set(top & (top - u64::from(middle == 0)));
        Some(ones(bits).map(move |bit| base + bit))
    }

    #[inline(always)]
    fn group(self, group: usize) -> impl Iterator<Item = (usize, &'a Atomic64)> + Clone {
        (0..1 << self.shift).map_while(move |at| {
            let id = (group << self.shift) + at;
            Some((id, self.leaves.get(id)?))
        })
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        ones(self.summary.top.get())
            .flat_map(move |at| ones(self.middle(at).get()).map(move |bit| at * 64 + bit))
            .flat_map(move |group| self.group(group))
            .flat_map(|(id, leaf)| ones(leaf.get()).map(move |bit| id * 64 + bit))
    }
}
