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

    #[inline(always)]
    fn to_memo(self) -> u64 {
        u64::from(self.high.abs_diff(self.low)) << 32 | u64::from(self.low.cast_unsigned())
    }

    /// Whether the bounds that `memo` holds include `priority`.
    #[inline(always)]
    pub(super) fn include(memo: u64, priority: i32) -> bool {
        priority.cast_unsigned().wrapping_sub(memo as u32) <= (memo >> 32) as u32
    }
}

impl<S: Storage> Rows<S> {
    #[inline(always)]
    pub fn priority(&self, row: usize) -> i32 {
        self.priorities[row].get().cast_signed()
    }

    #[inline(always)]
    pub fn set_bounds(&self, row: usize, bounds: Bounds) {
        self.set_memo(row, bounds.to_memo());
    }

    #[inline(always)]
    pub fn set_memo(&self, row: usize, memo: u64) {
        self.memos[row].set(memo);
    }

    /// The memo of a row that is newly granted on the spot: the row granted before it, plus one.
    #[inline(always)]
    pub fn link(&self, row: usize) -> u32 {
        !(self.row(row).memo() as u32)
    }

    /// Inverted, so that a racing refusal that clears the memo does not look like the end of the chain.
    #[inline(always)]
    pub fn set_link(&self, row: usize, link: u32) {
        self.set_memo(row, (!link).into());
    }
}
