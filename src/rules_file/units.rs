//! Times, ranges and distances as text with a unit, read and written exactly.

use core::fmt;
use core::num::NonZeroU64;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::api::time::{Delay, Span};

/// A unit's size in steps, and its spellings. The first is the one that is written.
struct Unit(NonZeroU64, &'static [&'static str]);

const fn unit(steps: u64, spellings: &'static [&'static str]) -> Unit {
    Unit(NonZeroU64::MIN.saturating_add(steps - 1), spellings)
}

/// A kind of quantity, counted in whole steps of its smallest unit.
struct Scale {
    /// Largest first.
    units: &'static [Unit],
    zero: &'static str,
    expected: &'static str,
}

const TIME: Scale = Scale {
    units: &[
        unit(60_000_000_000, &["min", "mins", "minute", "minutes"]),
        unit(1_000_000_000, &["s", "sec", "secs", "second", "seconds"]),
        unit(1_000_000, &["ms", "msec", "millisecond", "milliseconds"]),
        unit(1_000, &["us", "\u{b5}s", "\u{3bc}s"]),
        unit(1, &["ns"]),
    ],
    zero: "0s",
    expected: r#"a time with its unit (min, s, ms, us or ns), such as "500ms", "1.5s" or "0s""#,
};

const DISTANCE: Scale = Scale {
    units: &[unit(1_000, &["m", "metre", "metres", "meter", "meters"]), unit(10, &["cm"]), unit(1, &["mm"])],
    zero: "0m",
    expected: r#"a distance with its unit (m, cm or mm), such as "1.5m""#,
};

const NEVER: &str = "never";
const NANOS_IN_A_MILLI: u64 = 1_000_000;

/// What is wrong with a value, to follow it in a message.
type Fault = &'static str;

const TOO_LARGE: Fault = "is too large";
const TOO_FINE: Fault = "has too many decimals";

impl Scale {
    fn parse(&self, text: &str) -> Result<u64, Fault> {
        if text.contains(',') {
            return Err("has a comma, but decimals take a point and thousands take no separator");
        }
        if text.contains("..") {
            return Err("is a range, where one value is needed");
        }
        let number = text.trim_end_matches(|letter: char| letter.is_alphabetic() || letter.is_whitespace());
        let spelling = text.get(number.len()..).unwrap_or_default().trim();
        let (whole, fraction) = number.trim().split_once('.').unwrap_or((number.trim(), ""));
        let is_number = |digits: &str| digits.bytes().all(|digit| digit.is_ascii_digit());
        if !is_number(whole) || !is_number(fraction) || whole.is_empty() && fraction.is_empty() {
            return Err("is not one number and one unit");
        }
        let spelt = |Unit(_, spellings): &&Unit| spellings.iter().any(|known| known.eq_ignore_ascii_case(spelling));
        let no_unit = if spelling.is_empty() { "has a number with no unit" } else { "has an unknown unit" };
        let Unit(size, _) = self.units.iter().find(spelt).ok_or(no_unit)?;
        steps(whole, fraction, size.get())
    }

    /// In the largest unit that leaves a whole number.
    fn show(&self, steps: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.units.iter().find(|Unit(size, _)| steps % *size == 0) {
            Some(Unit(size, [spelling, ..])) if steps != 0 => write!(f, "{}{spelling}", steps / *size),
            _ => f.write_str(self.zero),
        })
    }
}

/// The decimal number with these digits on each side of its point, times `size`. It must come out whole.
fn steps(whole: &str, fraction: &str, size: u64) -> Result<u64, Fault> {
    let digit = |byte: u8| u64::from(byte.wrapping_sub(b'0'));
    // From the last decimal up. Once a division leaves a remainder, no later one can make the sum whole.
    let part = fraction.bytes().try_rfold(0, |sum, byte| {
        let tenfold = sum + digit(byte) * size;
        tenfold.is_multiple_of(10).then_some(tenfold / 10)
    });
    let count = whole.bytes().try_fold(0u64, |count, byte| count.checked_mul(10)?.checked_add(digit(byte)));
    let part = part.ok_or(TOO_FINE)?;
    count.and_then(|count| count.checked_mul(size)?.checked_add(part)).ok_or(TOO_LARGE)
}

fn parse_span(text: &str) -> Result<Span, Fault> {
    let endless = [NEVER, "forever"].iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if endless { Ok(Span::FOREVER) } else { TIME.parse(text).map(Span) }
}

fn show_span(span: Span) -> impl fmt::Display {
    fmt::from_fn(move |f| if span == Span::FOREVER { f.write_str(NEVER) } else { write!(f, "{}", TIME.show(span.0)) })
}

fn parse_delay(text: &str) -> Result<Delay, Fault> {
    // Else the third dot of "0s...5s" would make it half a second.
    if text.contains("...") {
        return Err("has three dots, but a range takes two");
    }
    let (min, max) = text.split_once("..=").or_else(|| text.split_once("..")).unwrap_or((text, text));
    let (min, max) = (parse_span(min)?, parse_span(max)?);
    if min <= max { Ok(Delay { min, max }) } else { Err("has its longer time first") }
}

/// Reads a string. A bare number gets serde's own error, which ends with what was expected.
struct Text<T> {
    parse: fn(&str) -> Result<T, Fault>,
    scale: &'static Scale,
    or_else: &'static str,
}

impl<T> Visitor<'_> for Text<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.scale.expected, self.or_else)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        let expected: &dyn de::Expected = &self;
        (self.parse)(text).map_err(|fault| E::custom(format_args!("{text:?} {fault}; expected {expected}")))
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&show_span(*self))
    }
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Text { parse: parse_span, scale: &TIME, or_else: r#", or "never""# })
    }
}

impl Serialize for Delay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.min == self.max {
            return self.min.serialize(serializer);
        }
        serializer.collect_str(&format_args!("{}..{}", show_span(self.min), show_span(self.max)))
    }
}

impl<'de> Deserialize<'de> for Delay {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let or_else = r#", or a range such as "1.5s..2s""#;
        deserializer.deserialize_str(Text { parse: parse_delay, scale: &TIME, or_else })
    }
}

/// A count of milliseconds, written as a time.
pub(super) mod milliseconds {
    use super::{Deserializer, NANOS_IN_A_MILLI, Serializer, TIME, TOO_LARGE, Text};

    pub fn serialize<S: Serializer>(millis: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&TIME.show(u64::from(*millis) * NANOS_IN_A_MILLI))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        let parse = |text: &str| match TIME.parse(text)? {
            nanos if nanos % NANOS_IN_A_MILLI == 0 => (nanos / NANOS_IN_A_MILLI).try_into().or(Err(TOO_LARGE)),
            _ => Err("is not a whole number of milliseconds"),
        };
        deserializer.deserialize_str(Text { parse, scale: &TIME, or_else: "" })
    }
}

/// A count of millimetres, written as a distance.
pub(super) mod millimetres {
    use super::{DISTANCE, Deserializer, Serializer, TOO_LARGE, Text};

    pub fn serialize<S: Serializer>(millimetres: &u32, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&DISTANCE.show((*millimetres).into()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
        let parse = |text: &str| DISTANCE.parse(text)?.try_into().or(Err(TOO_LARGE));
        deserializer.deserialize_str(Text { parse, scale: &DISTANCE, or_else: "" })
    }
}
