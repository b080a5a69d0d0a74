//! Lengths of game time.

use core::ops::RangeInclusive;
use core::time::Duration;

/// A point in game time, in nanoseconds since the arbiter was made.
pub(crate) type Instant = u64;

/// Later than the clock ever gets.
pub(crate) const NEVER: Instant = u64::MAX;

/// Where the clock stops, after 292 years. The upper half of the range is room for head starts and deadlines.
pub(crate) const LAST_INSTANT: Instant = i64::MAX as u64;

/// A length of game time in whole nanoseconds: a [`Duration`] as the rules store it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u64);

impl Span {
    /// No time at all.
    pub const ZERO: Self = Self(0);
    /// A time that never runs out. `Duration::MAX`, and anything over 584 years, converts to it.
    pub const FOREVER: Self = Self(u64::MAX);

    /// Converts, saturating at [`Span::FOREVER`].
    #[inline]
    pub const fn new(duration: Duration) -> Self {
        Self(duration.as_secs().saturating_mul(1_000_000_000).saturating_add(duration.subsec_nanos() as u64))
    }

    pub(crate) const fn millis(millis: u64) -> Self {
        Self(millis * 1_000_000)
    }

    /// The time from `start` to `end`: zero if `end` has passed, and forever if it never comes.
    #[inline]
    pub(crate) fn between(start: Instant, end: Instant) -> Self {
        if end == NEVER { Self::FOREVER } else { Self(end.saturating_sub(start)) }
    }

    #[inline]
    pub(crate) fn after(self, start: Instant) -> Instant {
        start.saturating_add(self.0)
    }

    /// From this to `spread` longer.
    #[inline]
    pub(crate) fn up_to(self, spread: Self) -> Delay {
        Delay { min: self, max: Self(spread.after(self.0)) }
    }

    #[inline]
    pub(crate) fn times(self, count: u16) -> Self {
        Self(self.0.saturating_mul(count.into()))
    }
}

impl From<Duration> for Span {
    #[inline]
    fn from(duration: Duration) -> Self {
        Self::new(duration)
    }
}

impl From<Span> for Duration {
    #[inline]
    fn from(span: Span) -> Self {
        if span == Span::FOREVER { Self::MAX } else { Self::from_nanos(span.0) }
    }
}

/// A fixed time, or a range from which each use draws evenly. Converts from a `Duration` and from `min..=max`.
///
/// A draw depends on the [seed](crate::ArbiterIn::set_seed), the pool, the agent and the agent's turn, and on nothing
/// else, so it is the same in any call order and on any platform.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Delay {
    /// The shortest time.
    pub min: Span,
    /// The longest time, at least `min`.
    pub max: Span,
}

impl Delay {
    /// No delay.
    pub const NONE: Self = Self { min: Span::ZERO, max: Span::ZERO };

    #[cfg(feature = "serde")]
    pub(crate) fn spread(self) -> Span {
        Span(self.max.0.saturating_sub(self.min.0))
    }

    /// The time that `random`, spread over all of `u64`, selects.
    #[inline]
    pub(crate) fn draw(self, random: u64) -> Span {
        let width = u128::from(self.max.0 - self.min.0) + 1;
        Span(self.min.0 + ((u128::from(random) * width) >> 64) as u64)
    }
}

impl From<Duration> for Delay {
    fn from(duration: Duration) -> Self {
        (duration..=duration).into()
    }
}

impl From<RangeInclusive<Duration>> for Delay {
    fn from(range: RangeInclusive<Duration>) -> Self {
        Self { min: Span::new(*range.start()), max: Span::new(*range.end()) }
    }
}
