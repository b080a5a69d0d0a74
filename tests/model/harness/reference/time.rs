//! The model's clock.

use core::time::Duration;

use combat_tokens::Span;

/// Nanoseconds, so wide that nothing overflows.
pub type Time = i128;

pub const NEVER: Time = 1 << 100;
pub const MILLISECOND: Time = 1_000_000;
pub const SECOND: Time = 1_000 * MILLISECOND;
pub const DAY: Time = 86_400 * SECOND;

pub fn time(span: impl Into<Span>) -> Time {
    let span = span.into();
    if span == Span::FOREVER { NEVER } else { span.0.into() }
}

pub fn duration(time: Time) -> Duration {
    Duration::from_nanos(time as u64)
}

/// What a tick's `dt` counts as. Sixty frames of 16,666,666 ns must add up to a second.
pub fn frame(dt: Time) -> Time {
    let just_short = |n: &Time| SECOND % n != 0 && dt * n < SECOND && SECOND < (dt + 1_000) * n;
    (10..=1_000).rev().find(just_short).map_or(dt, |n| SECOND / n + 1)
}
