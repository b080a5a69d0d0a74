//! A pool's stopwatch for the time in which nothing draws on it.

use core::hint::select_unpredictable;

use crate::api::time::{Instant, Span};

/// The time spent idle. While the pool is idle, one more than the clock is taken off it, which makes it negative.
#[derive(Clone, Copy, Default)]
pub(super) struct Idleness(u64);

impl Idleness {
    pub fn busy_after(total: Span, now: Instant) -> Self {
        Self(total.0.min(now))
    }

    #[inline(always)]
    pub fn total(self, now: Instant) -> Span {
        Span(self.0.wrapping_add(select_unpredictable(self.0.cast_signed() < 0, now + 1, 0)))
    }

    #[inline(always)]
    pub fn set(&mut self, is_idle: bool, now: Instant) {
        self.0 = self.total(now).0.wrapping_sub(select_unpredictable(is_idle, now + 1, 0));
    }
}
