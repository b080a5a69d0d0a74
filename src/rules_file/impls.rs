//! `Serialize` and `Deserialize` for [`PoolRules`] and its parts.
//!
//! Text is read by the list of keys. A binary format has every field in order, with none for a setting that is unset.

use serde::de::Error as _;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::draft::{Draft, Flaw, NO_SUPPLY, key_at_fault};
use super::keys::Key;
use super::read::read;
use super::values::{millimetres, milliseconds};
use crate::api::error::Error;
use crate::api::handle::{Lane, Slots};
use crate::api::inherit::Setting;
use crate::api::rules::{Gaps, Grant, LookAhead, Order, PoolRules, Pressure, Shove, Steal};
use crate::api::time::{Delay, Span};
use crate::store::extent::MAX_LANES;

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
            minimum,
            headroom,
            interrupt,
            together,
            shuffle,
            lease_spread,
            reissue_spread,
            refill_spread,
            origins: _,
        } = *self;
        let reissue =
            (reissue.is_some() || reissue_spread != Span::ZERO).then(|| self.reissue_delay().up_to(reissue_spread));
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
        let mut out = serializer.serialize_struct("PoolRules", 21 - left_out)?;
        write_given(&mut out, is_text, "capacity", Some(capacity))?;
        out.serialize_field("slots", &slots)?;
        write_given(&mut out, is_text, "lane", is_set(Setting::Lane).then_some(lane))?;
        write_given(&mut out, is_text, "grant", is_set(Setting::Grant).then_some(grant))?;
        write_given(&mut out, is_text, "order", is_set(Setting::Order).then_some(order))?;
        write_given(&mut out, is_text, "look_ahead", is_set(Setting::LookAhead).then_some(look_ahead))?;
        write_given(&mut out, is_text, "lease", is_set(Setting::Lease).then_some(lease.up_to(lease_spread)))?;
        out.serialize_field("locked_lease", &locked_lease.filter(|_| is_set(Setting::LockedLease)))?;
        write_given(&mut out, is_text, "pickup", is_set(Setting::Pickup).then_some(pickup))?;
        out.serialize_field("reissue", &reissue.filter(|_| is_set(Setting::Reissue)))?;
        out.serialize_field("gaps", &gaps)?;
        out.serialize_field("refill", &refill.up_to(refill_spread))?;
        out.serialize_field("pressure", &pressure)?;
        out.serialize_field("steal", &steal)?;
        write_given(&mut out, is_text, "shove", is_set(Setting::Shove).then_some(shove))?;
        out.serialize_field("supports", &supports.filter(|_| is_set(Setting::Supports)))?;
        out.serialize_field("minimum", &minimum)?;
        out.serialize_field("headroom", &headroom)?;
        out.serialize_field("interrupt", &interrupt)?;
        out.serialize_field("together", &together)?;
        out.serialize_field("shuffle", &shuffle)?;
        out.end()
    }
}

/// `PoolRules` in a binary format.
#[derive(Deserialize)]
#[serde(rename = "PoolRules", deny_unknown_fields)]
struct Packed {
    capacity: Option<u16>,
    slots: Slots,
    lane: Option<Lane>,
    grant: Option<Grant>,
    order: Option<Order>,
    look_ahead: Option<LookAhead>,
    lease: Option<Delay>,
    locked_lease: Option<Span>,
    pickup: Option<Span>,
    reissue: Option<Delay>,
    gaps: Gaps,
    refill: Delay,
    pressure: Option<Pressure>,
    steal: Option<Steal>,
    shove: Option<Shove>,
    supports: Option<Lane>,
    minimum: u16,
    headroom: u16,
    interrupt: bool,
    together: u8,
    shuffle: Span,
}

impl Packed {
    fn rules(self) -> Result<PoolRules, Flaw> {
        let Self { slots, locked_lease, gaps, refill, pressure, steal, supports, .. } = self;
        let Self { minimum, headroom, interrupt, together, shuffle, .. } = self;
        let base = PoolRules::budget(self.capacity.ok_or((Key::Capacity, NO_SUPPLY))?);
        let base = PoolRules { minimum, headroom, interrupt, together, shuffle, ..base };
        let mut rules = PoolRules { slots, locked_lease, gaps, pressure, steal, supports, ..base };
        (rules.refill, rules.refill_spread) = (refill.min, refill.spread());
        rules = self.lease.map_or(rules, |time| rules.lease(time.min.into()).lease_spread(time.spread().into()));
        rules = self.reissue.map_or(rules, |time| rules.reissue(time.min.into()).reissue_spread(time.spread().into()));
        macro_rules! set_if_given {
            ($($field:ident $setting:ident),*) => {$(
                if let Some($field) = self.$field {
                    rules = PoolRules { $field, ..rules }.setting(Setting::$setting);
                }
            )*};
        }
        set_if_given!(lane Lane, grant Grant, order Order, look_ahead LookAhead, pickup Pickup, shove Shove);
        Ok(rules)
    }
}

fn draft<'de, D: Deserializer<'de>>(deserializer: D, key: Key) -> Result<Draft, D::Error> {
    let mut draft = Draft::new(PoolRules::default());
    read(deserializer, key, &mut draft).map(|()| draft)
}

fn flawed<E: serde::de::Error>((key, why): Flaw) -> E {
    if key == Key::Capacity { E::custom(why) } else { E::custom(format_args!("`{}`: {why}", key.name())) }
}

impl<'de> Deserialize<'de> for PoolRules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rules = match deserializer.is_human_readable() {
            true => draft(deserializer, Key::Rules)?.rules(),
            false => Packed::deserialize(deserializer)?.rules(),
        };
        let rules = rules.map_err(flawed)?;
        // With no lane of its own it may inherit one, so only adding the pool shows whether it supports itself.
        let inherits_lane = !rules.is_set(Setting::Lane) && rules.supports == Some(rules.lane);
        let checked = if inherits_lane { rules.unset(Setting::Supports) } else { rules };
        checked.check(MAX_LANES).map(|()| rules).map_err(|error| match (error, key_at_fault(error)) {
            (Error::NeedsLine, _) => D::Error::custom(format_args!("`grant` is \"spot_or_refuse\": {error}")),
            (_, Some(key)) => D::Error::custom(format_args!("`{}`: {error}", key.name())),
            (_, None) => D::Error::custom(error),
        })
    }
}

macro_rules! parts {
    ($($part:ident $name:literal in $field:ident as $written:ident { $($fields:tt)* })*) => {$(
        #[derive(Serialize, Deserialize)]
        #[serde(remote = $name, rename = $name, deny_unknown_fields)]
        struct $written { $($fields)* }

        impl Serialize for $part {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $written::serialize(self, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $part {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if !deserializer.is_human_readable() {
                    return $written::deserialize(deserializer);
                }
                let part = draft(deserializer, Key::$part)?.parts().map_err(flawed)?.$field;
                Option::from(part).ok_or_else(|| flawed((Key::$part, "it can be turned off only in a pool's rules")))
            }
        }
    )*};
}

parts! {
    LookAhead "LookAhead" in look_ahead as WrittenLookAhead { waiters: u16, passes: u8 }
    Gaps "Gaps" in gaps as WrittenGaps { grant: Delay, release: Delay, revoke: Delay, removal: Delay, expiry: Delay }
    Pressure "Pressure" in pressure as WrittenPressure { high: u16, low: u16, decay: Span }
    Steal "Steal" in steal as WrittenSteal { #[serde(with = "milliseconds")] margin: u32, after: Span }
    Shove "Shove" in shove as WrittenShove { #[serde(with = "millimetres")] within: u32, after: Span, rest: Span }
}
