//! A row's priority, and what must stay true for a repeated ask to need no work.

use crate::store::sync::Atomic32;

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

/// `memo` is read as the row's state says, and whoever puts the row in a state writes it:
///
/// | The row | `memo` |
/// |---|---|
/// | has a claim that the tick knows | its [`Bounds`] |
/// | was turned away | the seal of the pools that refused it, or zero |
/// | was granted on the spot since the tick | the row that the pool granted before it |
///
/// A stale or torn one only costs a needless look.
#[derive(Default)]
pub(super) struct Watch {
    pub priority: Atomic32,
    memo: [Atomic32; 2],
}

impl Watch {
    #[inline(always)]
    pub fn is_within_bounds(&self, priority: i32) -> bool {
        priority.cast_unsigned().wrapping_sub(self.memo[0].get()) <= self.memo[1].get()
    }

    #[inline(always)]
    pub fn set_bounds(&self, Bounds { low, high }: Bounds) {
        self.memo[0].set(low.cast_unsigned());
        self.memo[1].set(high.abs_diff(low));
    }

    #[inline(always)]
    pub fn word(&self) -> u64 {
        u64::from(self.memo[1].get()) << 32 | u64::from(self.memo[0].get())
    }

    #[inline(always)]
    pub fn set_word(&self, word: u64) {
        self.memo[0].set(word as u32);
        self.memo[1].set((word >> 32) as u32);
    }
}
