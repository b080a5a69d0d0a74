//! A set of rows that any thread may add to with plain stores, and that the tick empties in ascending order.
//!
//! Adding to [`Marks`](super::marks::Marks) from a job takes locked instructions, since rows share its words. Here each
//! row has a byte, each eight rows have another, and so has each of 64 groups.

use super::extent::{One, RowOctets, RowWords};
use super::marks::{Batch, Drain, group_shift, ones};
use super::storage::{Storage, StorageMut};
use super::sync::Octet;
use super::table::{Table, tables};

#[derive(Default)]
struct Upper {
    any: Octet,
    groups: [Octet; 8],
}

tables! {
    struct Flags {
        upper: Table<S, Upper, One>,
        /// A byte for each octet of `rows`.
        octets: Table<S, Octet, RowWords>,
        rows: Table<S, Octet, RowOctets>,
    }
}

impl<S: Storage> Flags<S> {
    /// A group is `1 << shift` words of `octets`, and at least the eight that are read together.
    #[inline(always)]
    fn shift(&self) -> u32 {
        group_shift(self.octets.all().len(), 64).max(3)
    }

    #[inline(always)]
    pub fn insert(&self, row: usize) {
        let group = (row / 64) >> self.shift();
        self.rows[row / 8].raise(row);
        self.octets[row / 64].raise(row / 8);
        // All threads share these, and a store would take their cache line from the others.
        if !self.upper.groups[group / 8 % 8].is_raised(group) {
            self.upper.groups[group / 8 % 8].raise(group);
            self.upper.any.raise(0);
        }
    }

    pub fn contains(&self, row: usize) -> bool {
        self.rows[row / 8].is_raised(row)
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> {
        let (shift, count) = (self.shift() + 3, self.rows.all().len());
        let groups = (0..64).filter(|&group| self.upper.groups[group / 8 % 8].is_raised(group));
        let octets = groups.flat_map(move |group| group << shift..count.min((group + 1) << shift));
        let raised = octets.filter(|&octet| self.octets[octet / 8].is_raised(octet));
        raised.flat_map(|octet| octet * 8..octet * 8 + 8).filter(|&row| self.contains(row))
    }
}

/// Lowers up to 64 flags, and returns a bit for each that was raised.
#[inline(always)]
fn take_bits(octets: &mut [Octet]) -> u64 {
    // The product has each byte's lowest bit in its top byte.
    let bits = |octet: &mut Octet| octet.replace(0).wrapping_mul(0x0102_0408_1020_4080) & 0xFF << 56;
    match octets.first_chunk_mut::<8>() {
        Some(all) => all.iter_mut().fold(0, |taken, octet| taken >> 8 | bits(octet)),
        None => octets.iter_mut().rfold(0, |taken, octet| taken << 8 | bits(octet) >> 56),
    }
}

impl<S: StorageMut> Drain for Flags<S> {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        !self.upper.any.is_raised(0)
    }

    #[inline(always)]
    fn take(&mut self, batch: &mut Batch) {
        let (shift, mut groups) = (self.shift(), take_bits(&mut self.upper.groups));
        while groups != 0 {
            let group = groups.trailing_zeros() as usize;
            for first in (0..1 << (shift - 3)).map(|eighth| (group << shift) + eighth * 8) {
                let mut raised = take_bits(self.octets.all_mut().get_mut(first..).unwrap_or_default());
                while raised != 0 {
                    if !batch.has_room_for(8) {
                        ones(raised).for_each(|octet| self.octets[first + octet / 8].raise(octet));
                        return ones(groups).for_each(|group| self.upper.groups[group / 8 % 8].raise(group));
                    }
                    let at = first * 8 + raised.trailing_zeros() as usize;
                    ones(self.rows[at].replace(0)).for_each(|bit| batch.push(at * 8 + bit / 8));
                    raised &= raised - 1;
                }
            }
            groups &= groups - 1;
        }
        self.upper.any.replace(0);
    }
}
