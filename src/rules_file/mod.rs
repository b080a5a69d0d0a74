//! Rules as designers write them: `Serialize` and `Deserialize` for [`PoolRules`] and its parts.
//!
//! A setting that is unset is left out, or written as none where the format carries no field names. Nothing is buffered.

mod names;
mod units;

use serde::de::Error as _;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::api::error::Error;
use crate::api::handle::{Lane, Slots};
use crate::api::inherit::Setting;
use crate::api::rules::{Gaps, Grant, LookAhead, Order, PoolRules, Pressure, Shove, Steal};
use crate::api::time::{Delay, Span};
use crate::store::extent::MAX_LANES;

/// `PoolRules`, but for a capacity that may be missing and settings that may be unset.
#[derive(Default, Deserialize)]
#[serde(rename = "PoolRules", expecting = "a pool's rules", default, deny_unknown_fields)]
struct Written {
    capacity: Given<u16>,
    slots: Slots,
    lane: Given<Lane>,
    grant: Given<Grant>,
    order: Given<Order>,
    look_ahead: Given<LookAhead>,
    lease: Given<Span>,
    locked_lease: Option<Span>,
    pickup: Given<Span>,
    reissue: Option<Span>,
    gaps: Gaps,
    refill: Span,
    pressure: Option<Pressure>,
    steal: Option<Steal>,
    shove: Given<Shove>,
    supports: Option<Lane>,
}

/// A field that may be left out. In text, a `null` is not an omission: exporters write one for an empty cell or a NaN.
struct Given<T>(Option<T>);

impl<T> Default for Given<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Given<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            T::deserialize(deserializer).map(Some)
        } else {
            Option::deserialize(deserializer)
        }
        .map(Self)
    }
}

fn write_given<S: SerializeStruct>(
    out: &mut S,
    is_text: bool,
    name: &'static str,
    value: Option<impl Serialize>,
) -> Result<(), S::Error> {
    match value {
        Some(value) if is_text => out.serialize_field(name, &value),
        None if is_text => out.skip_field(name),
        value => out.serialize_field(name, &value),
    }
}

impl Serialize for PoolRules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A new field does not compile until it is written too.
        let Self {
            capacity,
            slots,
            lane,
            grant,
            order,
            look_ahead,
            lease,
            locked_lease,
            pickup,
            reissue,
            gaps,
            refill,
            pressure,
            steal,
            shove,
            supports,
            origins: _,
        } = *self;
        let (is_text, is_set) = (serializer.is_human_readable(), |setting| self.is_set(setting));
        let given = [
            Setting::Lane,
            Setting::Grant,
            Setting::Order,
            Setting::LookAhead,
            Setting::Lease,
            Setting::Pickup,
            Setting::Shove,
        ];
        let left_out = given.into_iter().filter(|&setting| is_text && !is_set(setting)).count();
        let mut out = serializer.serialize_struct("PoolRules", 16 - left_out)?;
        write_given(&mut out, is_text, "capacity", Some(capacity))?;
        out.serialize_field("slots", &slots)?;
        write_given(&mut out, is_text, "lane", is_set(Setting::Lane).then_some(lane))?;
        write_given(&mut out, is_text, "grant", is_set(Setting::Grant).then_some(grant))?;
        write_given(&mut out, is_text, "order", is_set(Setting::Order).then_some(order))?;
        write_given(&mut out, is_text, "look_ahead", is_set(Setting::LookAhead).then_some(look_ahead))?;
        write_given(&mut out, is_text, "lease", is_set(Setting::Lease).then_some(lease))?;
        out.serialize_field("locked_lease", &locked_lease.filter(|_| is_set(Setting::LockedLease)))?;
        write_given(&mut out, is_text, "pickup", is_set(Setting::Pickup).then_some(pickup))?;
        out.serialize_field("reissue", &reissue.filter(|_| is_set(Setting::Reissue)))?;
        out.serialize_field("gaps", &gaps)?;
        out.serialize_field("refill", &refill)?;
        out.serialize_field("pressure", &pressure)?;
        out.serialize_field("steal", &steal)?;
        write_given(&mut out, is_text, "shove", is_set(Setting::Shove).then_some(shove))?;
        out.serialize_field("supports", &supports.filter(|_| is_set(Setting::Supports)))?;
        out.end()
    }
}

impl Written {
    fn rules(self) -> PoolRules {
        let Self { slots, locked_lease, reissue, gaps, refill, pressure, steal, supports, .. } = self;
        let base = PoolRules::budget(self.capacity.0.unwrap_or(u16::MAX));
        let mut rules = PoolRules { slots, locked_lease, reissue, gaps, refill, pressure, steal, supports, ..base };
        macro_rules! set_if_given {
            ($($field:ident $setting:ident),*) => {$(
                if let Some($field) = self.$field.0 {
                    rules = PoolRules { $field, ..rules }.setting(Setting::$setting);
                }
            )*};
        }
        set_if_given!(lane Lane, grant Grant, order Order, look_ahead LookAhead, lease Lease, pickup Pickup, shove Shove);
        rules
    }
}

impl<'de> Deserialize<'de> for PoolRules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Written::deserialize(deserializer)?;
        if written.capacity.0.is_none() && written.slots.is_empty() {
            return Err(D::Error::custom("a pool needs `capacity` or `slots`; for no limit, give a capacity of 65535"));
        }
        let rules = written.rules();
        // With no lane of its own it may inherit one, so only adding the pool shows whether it supports itself.
        let inherits_lane = !rules.is_set(Setting::Lane) && rules.supports == Some(rules.lane);
        let checked = if inherits_lane { rules.unset(Setting::Supports) } else { rules };
        checked.check(MAX_LANES).map(|()| rules).map_err(|error| {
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
