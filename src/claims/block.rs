//! What keeps an ask from being granted.

use crate::types::status::Refusal;
use crate::types::time::{Instant, NEVER};

#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub why: Refusal,
    /// The pool or cooldown that is in the way.
    pub at: usize,
    /// Which of several choices' blocks speaks for the ask: the one that got furthest up the path.
    rank: u8,
    /// For a resting ask, when it is worth another look.
    pub until: Instant,
}

impl Block {
    /// The ask could not be granted even by empty pools, so it should hold nobody up.
    #[inline(always)]
    pub fn resting(why: Refusal, at: usize, until: Instant) -> Self {
        Self { why, at, rank: 0, until }
    }

    #[inline(always)]
    pub fn by_pool(why: Refusal, at: usize, level: usize) -> Self {
        Self { why, at, rank: 1 + 2 * level as u8 + u8::from(why == Refusal::Full), until: NEVER }
    }

    #[inline(always)]
    pub fn is_resting(self) -> bool {
        self.rank == 0
    }

    #[inline(always)]
    pub fn outranks(self, other: Self) -> bool {
        self.rank > other.rank || self.rank == other.rank && self.until < other.until
    }
}
