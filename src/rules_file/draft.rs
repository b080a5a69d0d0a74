//! One pool's rules, built up a value at a time. A later value replaces an earlier one, and nothing else.

use core::fmt::Display;

use super::keys::Key;
use super::read::{Sink, Value};
use super::words::Word;
use crate::api::error::Error;
use crate::api::handle::{Lane, Slots};
use crate::api::inherit::Setting;
use crate::api::rules::{Grant, Order, PoolRules, Pressure, Steal};
use crate::api::time::Span;

pub(crate) struct Draft {
    /// With no `pressure` or `steal`, since those may have only some of their parts so far.
    rules: PoolRules,
    has_capacity: bool,
    pressure: Option<(Option<u16>, Option<u16>, Option<Span>)>,
    steal: Option<(Option<u32>, Option<Span>)>,
}

/// The key that is at fault, and why.
pub(crate) type Flaw = (Key, &'static str);

impl Draft {
    /// The largest capacity counts as none given.
    pub fn new(defaults: PoolRules) -> Self {
        Self {
            rules: PoolRules { pressure: None, steal: None, ..defaults },
            has_capacity: defaults.capacity != u16::MAX,
            pressure: defaults.pressure.map(|meter| (Some(meter.high), Some(meter.low), Some(meter.decay))),
            steal: defaults.steal.map(|steal| (Some(steal.margin), Some(steal.after))),
        }
    }

    /// It passes over keys that are no part of a pool's rules.
    pub fn set<N: Copy>(&mut self, key: Key, value: Value<N>) {
        let (rules, is_off) = (&mut self.rules, matches!(value, Value::Off));
        let (number, times) = (value.number().unwrap_or(0), value.times().unwrap_or_default());
        let (count, span, lane) = (number as u16, Span(number), Lane(number as u8));
        match (key, value) {
            (_, Value::End) => {}
            (Key::Capacity, _) => (rules.capacity, self.has_capacity) = (count, true),
            (Key::Slots, Value::Begin) => rules.slots = Slots::empty(),
            (Key::Slots, _) => rules.slots |= Slots::from_bits_retain(number as u32),
            (Key::Lane, _) => *rules = rules.lane(lane),
            (Key::Grant, _) => *rules = rules.grant(Grant::at(number)),
            (Key::Order, _) => *rules = rules.order(Order::at(number)),
            (Key::LookAhead, _) => *rules = rules.setting(Setting::LookAhead),
            (Key::Waiters, _) => rules.look_ahead.waiters = count,
            (Key::Passes, _) => rules.look_ahead.passes = number as u8,
            (Key::Lease, _) => *rules = rules.lease(times.min.into()).lease_spread(times.spread().into()),
            (Key::LockedLease, Value::Off) => *rules = rules.unset(Setting::LockedLease),
            (Key::LockedLease, _) => *rules = rules.locked_lease(span.into()),
            (Key::Pickup, _) => *rules = rules.pickup(span.into()),
            (Key::Reissue, Value::Off) => *rules = rules.unset(Setting::Reissue),
            (Key::Reissue, _) => *rules = rules.reissue(times.min.into()).reissue_spread(times.spread().into()),
            (Key::GrantGap, _) => rules.gaps.grant = times,
            (Key::ReleaseGap, _) => rules.gaps.release = times,
            (Key::RevokeGap, _) => rules.gaps.revoke = times,
            (Key::RemovalGap, _) => rules.gaps.removal = times,
            (Key::ExpiryGap, _) => rules.gaps.expiry = times,
            (Key::Refill, _) => (rules.refill, rules.refill_spread) = (times.min, times.spread()),
            (Key::Pressure, _) => self.pressure = (!is_off).then_some(self.pressure.unwrap_or_default()),
            (Key::High, _) => self.pressure.get_or_insert_default().0 = Some(count),
            (Key::Low, _) => self.pressure.get_or_insert_default().1 = Some(count),
            (Key::Decay, _) => self.pressure.get_or_insert_default().2 = Some(span),
            (Key::Steal, _) => self.steal = (!is_off).then_some(self.steal.unwrap_or_default()),
            (Key::Margin, _) => self.steal.get_or_insert_default().0 = Some(number as u32),
            (Key::StealAfter, _) => self.steal.get_or_insert_default().1 = Some(span),
            (Key::Shove, Value::Off) => *rules = rules.shove(0, rules.shove.after.into(), rules.shove.rest.into()),
            (Key::Shove, _) => *rules = rules.setting(Setting::Shove),
            (Key::Within, _) => rules.shove.within = number as u32,
            (Key::ShoveAfter, _) => rules.shove.after = span,
            (Key::Rest, _) => rules.shove.rest = span,
            (Key::Supports, Value::Off) => *rules = rules.unset(Setting::Supports),
            (Key::Supports, _) => *rules = rules.supports(lane),
            (Key::Minimum, _) => rules.minimum = count,
            (Key::Headroom, _) => rules.headroom = count,
            (Key::Interrupt, _) => rules.interrupt = number != 0,
            (Key::Together, _) => rules.together = number as u8,
            (Key::Shuffle, _) => rules.shuffle = span,
            _ => {}
        }
    }

    /// The rules, if no part is half given.
    pub fn parts(&self) -> Result<PoolRules, Flaw> {
        let pressure = self.pressure.map(|(high, low, decay)| {
            let (high, low) = (high.ok_or("missing field `high`")?, low.ok_or("missing field `low`")?);
            Ok(Pressure { high, low, decay: decay.ok_or("missing field `decay`")? })
        });
        let steal = self.steal.map(|(margin, after)| {
            Ok(Steal { margin: margin.ok_or("missing field `margin`")?, after: after.ok_or("missing field `after`")? })
        });
        Ok(PoolRules {
            pressure: pressure.transpose().map_err(|why| (Key::Pressure, why))?,
            steal: steal.transpose().map_err(|why| (Key::Steal, why))?,
            ..self.rules
        })
    }

    /// The same, for a whole pool: one that gives no limit must not pass for one that has none.
    pub fn rules(&self) -> Result<PoolRules, Flaw> {
        if !self.has_capacity && self.rules.slots.is_empty() {
            return Err((Key::Capacity, NO_SUPPLY));
        }
        self.parts()
    }
}

pub(super) const NO_SUPPLY: &str = "a pool needs `capacity` or `slots`; for no limit, give a capacity of 65535";

impl Sink for Draft {
    fn put(&mut self, key: Key, value: Value<&str>) -> Result<(), &dyn Display> {
        self.set(key, value);
        value.name().map_or(Ok(()), |_| Err(&super::read::NO_NAMES))
    }
}

/// The key to look at when the arbiter refuses a pool's rules.
pub(crate) fn key_at_fault(error: Error) -> Option<Key> {
    Some(match error {
        Error::SupportsItself => Key::Supports,
        Error::NeedsLine => Key::Grant,
        Error::NeedsBudget => Key::Refill,
        Error::BadPressure => Key::Pressure,
        Error::BadGroup => Key::Together,
        Error::UnknownLane => Key::Lane,
        _ => return None,
    })
}
