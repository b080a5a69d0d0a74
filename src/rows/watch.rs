//! A row's priority, and what must stay true for a repeated ask to need no work.
//!
//! A row's *memo* is read as its state says, and whoever puts the row in a state writes it:
//!
//! | The row | Its memo |
//! |---|---|
//! | has a claim that the tick knows | its [`Bounds`] |
//! | was turned away | the seal of the pools that refused it, or zero |
//! | was granted on the spot since the tick | the row that the pool granted before it |
//!
//! A stale one only costs a needless look.

use super::Rows;
use crate::store::rarely;
use crate::store::storage::Storage;

/// The priorities that a row may have without the tick's hearing of it.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub low: i32,
    pub high: i32,
}

impl Bounds {
    pub const ANY: Self = Self { low: i32::MIN, high: i32::MAX };

    #[inline(always)]
    pub fn just(priority: i32) -> Self {
        Self { low: priority, high: priority }
    }
}

impl<S: Storage> Rows<S> {
    #[inline(always)]
    pub fn priority(&self, row: usize) -> i32 {
        self.priorities[row].get().cast_signed()
    }

    /// For a row that is being marked anyway.
    #[inline(always)]
    pub fn set_priority(&self, row: usize, priority: i32) {
        self.priorities[row].set(priority.cast_unsigned());
    }

    /// One store, and a mark only if the tick has asked to hear of this priority.
    #[inline(always)]
    pub fn rescore(&self, row: usize, priority: i32) {
        self.set_priority(row, priority);
        let bounds = self.memo(row);
        if priority.cast_unsigned().wrapping_sub(bounds as u32) > (bounds >> 32) as u32 {
            rarely();
            self.changed.insert(row);
        }
    }

    #[inline(always)]
    pub fn set_bounds(&self, row: usize, Bounds { low, high }: Bounds) {
        self.set_memo(row, u64::from(high.abs_diff(low)) << 32 | u64::from(low.cast_unsigned()));
    }

    #[inline(always)]
    pub fn memo(&self, row: usize) -> u64 {
        self.memos[row].get()
    }

    #[inline(always)]
    pub fn set_memo(&self, row: usize, memo: u64) {
        self.memos[row].set(memo);
    }

    /// The memo of a row that is newly granted on the spot: the row granted before it, plus one.
    #[inline(always)]
    pub fn link(&self, row: usize) -> u32 {
        !(self.memo(row) as u32)
    }

    /// Inverted, so that a racing refusal that clears the memo does not look like the end of the chain.
    #[inline(always)]
    pub fn set_link(&self, row: usize, link: u32) {
        self.set_memo(row, (!link).into());
    }
}
