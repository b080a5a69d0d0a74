//! Rules as designers write them: `Serialize` and `Deserialize` for [`PoolRules`] and its parts.
//!
//! Every field is always written, and nothing is buffered, so formats that carry no field names work too.

mod names;
mod units;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::state::storage::MAX_LANES;
use crate::types::error::Error;
use crate::types::handle::{Lane, Slots};
use crate::types::rules::{Gaps, Grant, LookAhead, Order, PoolRules, Pressure, Shove, Steal};
use crate::types::time::{Delay, Span};

/// `PoolRules`, but for a capacity that may be missing.
#[derive(Serialize, Deserialize)]
#[serde(rename = "PoolRules", expecting = "a pool's rules", default, deny_unknown_fields)]
struct Written {
    #[serde(serialize_with = "write_capacity", deserialize_with = "read_capacity")]
    capacity: Option<u16>,
    slots: Slots,
    lane: Lane,
    grant: Grant,
    order: Order,
    look_ahead: LookAhead,
    lease: Span,
    locked_lease: Option<Span>,
    pickup: Span,
    reissue: Option<Span>,
    gaps: Gaps,
    refill: Span,
    pressure: Option<Pressure>,
    steal: Option<Steal>,
    shove: Shove,
    supports: Option<Lane>,
}

fn write_capacity<S: Serializer>(capacity: &Option<u16>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u16(capacity.unwrap_or(u16::MAX))
}

/// A `null` is not an omission: exporters write one for an empty cell or a NaN.
fn read_capacity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u16>, D::Error> {
    u16::deserialize(deserializer).map(Some)
}

/// Builds one of the two rule structs from the other. A field that only one of them has does not compile.
macro_rules! convert {
    ($from:ident => $to:ident, $capacity:expr) => {
        convert!($from => $to, $capacity, slots lane grant order look_ahead lease locked_lease pickup reissue gaps
            refill pressure steal shove supports)
    };
    ($from:ident => $to:ident, $capacity:expr, $($field:ident)*) => {
        $to { capacity: $capacity, $($field: $from.$field),* }
    };
}

impl Default for Written {
    fn default() -> Self {
        let defaults = PoolRules::default();
        convert!(defaults => Written, None)
    }
}

impl Serialize for PoolRules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        convert!(self => Written, Some(self.capacity)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PoolRules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Written::deserialize(deserializer)?;
        if written.capacity.is_none() && written.slots.is_empty() {
            return Err(D::Error::custom("a pool needs `capacity` or `slots`; for no limit, give a capacity of 65535"));
        }
        let rules = convert!(written => PoolRules, written.capacity.unwrap_or(u16::MAX));
        rules.check(MAX_LANES).map(|()| rules).map_err(|error| {
            let field = match error {
                Error::SupportsItself => "`supports`",
                Error::NeedsLine => "`grant` is \"spot_or_refuse\"",
                Error::NeedsBudget => "`refill`",
                Error::BadPressure => "`pressure`",
                _ => return D::Error::custom(error),
            };
            D::Error::custom(format_args!("{field}: {error}"))
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "LookAhead", rename = "LookAhead", default = "LookAhead::default", deny_unknown_fields)]
#[serde(expecting = "a look-ahead: `waiters` and `passes`")]
struct WrittenLookAhead {
    waiters: u16,
    passes: u8,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Gaps", rename = "Gaps", default = "Gaps::default", deny_unknown_fields)]
#[serde(expecting = "gaps: any of `grant`, `release`, `revoke`, `removal` and `expiry`")]
struct WrittenGaps {
    grant: Delay,
    release: Delay,
    revoke: Delay,
    removal: Delay,
    expiry: Delay,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Pressure", rename = "Pressure", deny_unknown_fields)]
#[serde(expecting = "a pressure meter: `high`, `low` and `decay`")]
struct WrittenPressure {
    high: u16,
    low: u16,
    decay: Span,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Steal", rename = "Steal", deny_unknown_fields)]
#[serde(expecting = "a rule for stealing: `margin` and `after`")]
struct WrittenSteal {
    #[serde(with = "units::milliseconds")]
    margin: u32,
    after: Span,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Shove", rename = "Shove", default = "Shove::default", deny_unknown_fields)]
#[serde(expecting = "a rule for shoves: any of `within`, `after` and `rest`")]
struct WrittenShove {
    #[serde(with = "units::millimetres")]
    within: u32,
    after: Span,
    rest: Span,
}

macro_rules! written_as {
    ($($part:ty => $written:ty),*) => {$(
        impl Serialize for $part {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$written>::serialize(self, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $part {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$written>::deserialize(deserializer)
            }
        }
    )*};
}

written_as!(
    LookAhead => WrittenLookAhead,
    Gaps => WrittenGaps,
    Pressure => WrittenPressure,
    Steal => WrittenSteal,
    Shove => WrittenShove
);
