//! Seconds as C writes them. No float gets past this file.

use core::time::Duration;

use combat_tokens::{Delay, Span};

use crate::code::ct_code;

/// A time that never runs out. Infinity, or anything over 584 years, means the same.
pub const CT_FOREVER: f64 = 1e300;

/// No time at all, in the fields that say they allow it.
pub const CT_UNSET: f64 = -1e300;

/// A range of times from which each use draws evenly. For a fixed time, make the two equal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_delay {
    /// The shortest.
    pub min: f64,
    /// The longest, at least `min`.
    pub max: f64,
}

pub(crate) fn duration(seconds: f64) -> Result<Duration, ct_code> {
    if seconds >= 0.0 {
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    } else {
        Err(ct_code::CT_ERROR_BAD_TIME)
    }
}

pub(crate) fn span(seconds: f64) -> Result<Span, ct_code> {
    duration(seconds).map(Span::new)
}

#[inline]
pub(crate) fn optional(seconds: f64) -> Result<Option<Duration>, ct_code> {
    if seconds == CT_UNSET { Ok(None) } else { duration(seconds).map(Some) }
}

pub(crate) fn seconds(time: impl Into<Duration>) -> f64 {
    let time = time.into();
    if time == Duration::MAX { CT_FOREVER } else { time.as_secs_f64() }
}

pub(crate) fn seconds_or_unset(time: Option<impl Into<Duration>>) -> f64 {
    time.map_or(CT_UNSET, seconds)
}

impl TryFrom<ct_delay> for Delay {
    type Error = ct_code;

    fn try_from(delay: ct_delay) -> Result<Self, ct_code> {
        Ok(Self { min: span(delay.min)?, max: span(delay.max)? })
    }
}

impl From<Delay> for ct_delay {
    fn from(delay: Delay) -> Self {
        Self { min: seconds(delay.min), max: seconds(delay.max) }
    }
}
