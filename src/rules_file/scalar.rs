//! One number, word or flag as a value of some form, and what each form expects.

use core::fmt;

use serde::de::Unexpected;

use super::keys::Form;
use super::read::Value;
use super::units::{DISTANCE, Fault, TIME, TOO_LARGE, parse_delay, parse_span};
use super::words::{LANES, same};
use crate::api::handle::Slots;
use crate::store::extent::MAX_LANES;

/// Whether `found` says yes or no. Older YAML's words for them reach serde as text.
pub(super) fn flag(found: Unexpected<'_>) -> Option<bool> {
    let among = |text, words: [&str; 3]| words.into_iter().any(|word| same(word, text));
    match found {
        Unexpected::Bool(flag) => Some(flag),
        Unexpected::Str(text) if among(text, ["true", "yes", "on"]) => Some(true),
        Unexpected::Str(text) if among(text, ["false", "no", "off"]) => Some(false),
        _ => None,
    }
}

/// A number, with or without quotes.
fn number(found: Unexpected<'_>) -> Option<f64> {
    let number = match found {
        Unexpected::Unsigned(number) => number as f64,
        Unexpected::Signed(number) => number as f64,
        Unexpected::Float(number) => number,
        Unexpected::Str(text) => text.trim().parse().ok()?,
        _ => return None,
    };
    number.is_finite().then_some(number)
}

fn count(found: Unexpected<'_>, min: u16, max: u16) -> Option<u64> {
    let number = number(found)?;
    (f64::from(number as u16) == number && (min..=max).contains(&(number as u16))).then_some(number as u64)
}

fn place_in(words: &[&str], found: Unexpected<'_>) -> Option<u64> {
    let Unexpected::Str(text) = found else { return None };
    words.iter().position(|word| same(word, text)).map(|place| place as u64)
}

fn signed_millis(text: &str) -> Result<i32, Fault> {
    let text = text.trim();
    let (sign, time) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(time) => (-1, time),
        None => (1, text.strip_prefix('+').unwrap_or(text)),
    };
    (sign * i64::from(TIME.parse_thousandths(time)?)).try_into().or(Err(TOO_LARGE))
}

impl Form {
    /// The error says what is wrong, if there is more to say than what was expected.
    pub(super) fn value_of(self, found: Unexpected<'_>) -> Result<Value<&str>, Option<Fault>> {
        let plain = |number: Option<u64>| number.map(Value::Number).ok_or(None);
        // A bare number could be in any unit, unless it is zero.
        let with_unit = || match found {
            Unexpected::Str(text) => Ok(text),
            _ => number(found).filter(|&number| number == 0.0).map(|_| "0").ok_or(None),
        };
        match (self, found) {
            (Self::Count(min, max), _) => plain(count(found, min, max)),
            (Self::Real(min, max), _) => {
                let real = number(found).map(|real| real as f32).filter(|real| (min..=max).contains(real));
                plain(real.map(|real| real.to_bits().into()))
            }
            (Self::Flag, _) => plain(flag(found).map(u64::from).or(count(found, 0, 1))),
            (Self::Time, _) => Ok(Value::Number(parse_span(with_unit()?)?.0)),
            (Self::Range, _) => Ok(Value::Times(parse_delay(with_unit()?)?)),
            (Self::Millis, _) => Ok(Value::Number(TIME.parse_thousandths(with_unit()?)?.into())),
            (Self::SignedMillis, _) => Ok(Value::Number(signed_millis(with_unit()?)?.cast_unsigned().into())),
            (Self::Distance, _) => Ok(Value::Number(DISTANCE.parse_thousandths(with_unit()?)?.into())),
            (Self::Word(words), _) => plain(place_in(words, found)),
            (Self::Lane, _) => plain(place_in(LANES, found).or(count(found, 0, MAX_LANES as u16 - 1))),
            (Self::Supply, _) => plain(count(found, 0, 32).map(|count| Slots::first(count as u8).bits().into())),
            (Self::Selection | Self::Slot(_), Unexpected::Str(name)) if number(found).is_none() => {
                Ok(Value::Name(name))
            }
            (Self::Slot(listed), _) => plain(count(found, 0, 31).map(|slot| 1 << slot).filter(|bit| bit & listed == 0)),
            (Self::Name | Self::Names, Unexpected::Str(name)) => Ok(Value::Name(name)),
            _ => Err(None),
        }
    }
}

fn list<'a>(f: &mut fmt::Formatter<'_>, quote: char, words: impl Iterator<Item = &'a str>) -> fmt::Result {
    words.enumerate().try_for_each(|(at, word)| write!(f, "{}{quote}{word}{quote}", if at == 0 { "" } else { ", " }))
}

/// What is expected.
impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const A_TIME: &str = r#"a time with its unit (h, min, s, ms, us or ns), such as "500ms" or "1.5s""#;
        const SLOTS: &str = "a list of different slots from 0 to 31 or of names, such as [0, 1, 2]";
        match *self {
            Self::Count(min, max) => write!(f, "a whole number from {min} to {max}"),
            Self::Real(min, f32::MAX) => write!(f, "a number, {min} or more, with no unit"),
            Self::Real(min, max) => write!(f, "a number from {min} to {max}"),
            Self::Flag => f.write_str("true or false"),
            Self::Time => write!(f, r#"{A_TIME}, or "never""#),
            Self::Range => write!(f, r#"{A_TIME}, or a range such as "1.5..2s""#),
            Self::Millis | Self::SignedMillis => f.write_str(A_TIME),
            Self::Distance => f.write_str(r#"a distance with its unit (m, cm or mm), such as "1.5m""#),
            Self::Word(words) => f.write_str("one of ").and_then(|()| list(f, '"', words.iter().copied())),
            Self::Lane => write!(f, "{}, or a lane's number below {MAX_LANES}", Self::Word(LANES)),
            Self::Supply => write!(f, "a count of up to 32, or {SLOTS}"),
            Self::Selection => write!(f, "a slot's name, or {SLOTS}"),
            Self::Slot(_) => f.write_str(SLOTS),
            Self::Name => f.write_str("one name, in quotes"),
            Self::Names => f.write_str("a name in quotes, or a list of names"),
            Self::Table(keys) => {
                f.write_str("a table with keys from ")?;
                list(f, '`', keys.iter().copied().flatten().map(|key| key.name()))
            }
            Self::Named(_) => f.write_str("a table that has a table under each name"),
            Self::Any => f.write_str("anything"),
        }
    }
}
