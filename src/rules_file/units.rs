//! Times, ranges and distances as text with a unit, read and written with no floats.

use core::fmt;
use core::num::NonZeroU64;

use crate::api::time::{Delay, Span};

/// A unit's size in steps, and its spellings. The first is the one that is written.
struct Unit(NonZeroU64, &'static [&'static str]);

const fn unit(steps: u64, spellings: &'static [&'static str]) -> Unit {
    Unit(NonZeroU64::MIN.saturating_add(steps - 1), spellings)
}

/// A kind of quantity, counted in billionths of a second or of a metre.
pub(super) struct Scale {
    /// Largest first.
    units: &'static [Unit],
    zero: &'static str,
    not_whole: Fault,
}

pub(super) const TIME: Scale = Scale {
    units: &[
        unit(3_600_000_000_000, &["h", "hr", "hrs", "hour", "hours"]),
        unit(60_000_000_000, &["min", "mins", "minute", "minutes"]),
        unit(1_000_000_000, &["s", "sec", "secs", "second", "seconds"]),
        unit(1_000_000, &["ms", "msec", "millisecond", "milliseconds"]),
        unit(1_000, &["us", "\u{b5}s", "\u{3bc}s"]),
        unit(1, &["ns"]),
    ],
    zero: "0s",
    not_whole: "is not a whole number of milliseconds",
};

pub(super) const DISTANCE: Scale = Scale {
    units: &[
        unit(1_000_000_000, &["m", "metre", "metres", "meter", "meters"]),
        unit(10_000_000, &["cm"]),
        unit(1_000_000, &["mm"]),
    ],
    zero: "0m",
    not_whole: "is not a whole number of millimetres",
};

const NEVER: &str = "never";
const STEPS_IN_A_THOUSANDTH: u64 = 1_000_000;

/// What is wrong with a value, to follow it in a message.
pub(super) type Fault = &'static str;

pub(super) const TOO_LARGE: Fault = "is too large";
pub(super) const REVERSED: Fault = "has its longer time first";
const MALFORMED: Fault = "is not a number with a unit";

/// The number that `text` starts with, the letters after it, and the rest.
fn first_term(text: &str) -> (&str, &str, &str) {
    fn split(text: &str, belongs: fn(char) -> bool) -> (&str, &str) {
        let text = text.trim_start();
        text.split_at_checked(text.len() - text.trim_start_matches(belongs).len()).unwrap_or_default()
    }
    let (number, rest) = split(text, |c| c.is_ascii_digit() || c == '.');
    let (spelling, rest) = split(rest, char::is_alphabetic);
    (number, spelling, rest.trim())
}

/// The two ends of a range.
fn ends(text: &str) -> Option<(&str, &str)> {
    let ends = ["..=", "..", "-", "\u{2013}", "\u{2014}", " to "].into_iter().find_map(|dash| text.split_once(dash));
    ends.filter(|(min, _)| !min.trim().is_empty())
}

impl Scale {
    /// Terms add up, largest unit first, as in "1min30s". A lone number is in the `implied` unit, and zero needs none.
    fn parse(&self, text: &str, implied: &str) -> Result<u64, Fault> {
        if text.contains(',') {
            return Err("has a comma, but decimals take a point and thousands take no separator");
        }
        if ends(text).is_some() {
            return Err("is a range, where one value is needed");
        }
        let (mut rest, mut sum, mut last_size) = (text, 0u64, None);
        while last_size.is_none() || !rest.is_empty() {
            let (number, spelling);
            (number, spelling, rest) = first_term(rest);
            let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
            if fraction.contains('.') || whole.is_empty() && fraction.is_empty() {
                return Err(MALFORMED);
            }
            let is_alone = spelling.is_empty() && last_size.is_none() && rest.is_empty();
            if is_alone && number.bytes().all(|digit| matches!(digit, b'0' | b'.')) {
                return Ok(0);
            }
            let size = self.size_of(if is_alone { implied } else { spelling })?;
            if last_size.replace(size).is_some_and(|last| last <= size) {
                return Err("does not have each unit once, largest first");
            }
            sum = steps(whole, fraction, size).and_then(|steps| sum.checked_add(steps)).ok_or(TOO_LARGE)?;
        }
        Ok(sum)
    }

    fn size_of(&self, spelling: &str) -> Result<u64, Fault> {
        let spelt = |Unit(_, spellings): &&Unit| spellings.iter().any(|known| known.eq_ignore_ascii_case(spelling));
        let no_unit = if spelling.is_empty() { "has a number with no unit" } else { "has an unknown unit" };
        self.units.iter().find(spelt).map(|Unit(size, _)| size.get()).ok_or(no_unit)
    }

    /// Whole milliseconds or millimetres.
    pub fn parse_thousandths(&self, text: &str) -> Result<u32, Fault> {
        match self.parse(text, "")? {
            steps if steps % STEPS_IN_A_THOUSANDTH == 0 => {
                (steps / STEPS_IN_A_THOUSANDTH).try_into().or(Err(TOO_LARGE))
            }
            _ => Err(self.not_whole),
        }
    }

    /// In the largest unit that leaves a whole number.
    fn show(&self, steps: u64) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.units.iter().find(|Unit(size, _)| steps % *size == 0) {
            Some(Unit(size, [spelling, ..])) if steps != 0 => write!(f, "{}{spelling}", steps / *size),
            _ => f.write_str(self.zero),
        })
    }

    pub fn show_thousandths(&self, count: u32) -> impl fmt::Display {
        self.show(u64::from(count) * STEPS_IN_A_THOUSANDTH)
    }
}

/// The decimal number with these digits on each side of its point, times `size`, to the nearest step.
fn steps(whole: &str, fraction: &str, size: u64) -> Option<u64> {
    let digit = |byte: u8| u64::from(byte.wrapping_sub(b'0'));
    // In half steps, from the last decimal up. Rounding down at each decimal is the same as doing so once at the end.
    let halves = fraction.bytes().rfold(0, |sum, byte| (sum + digit(byte) * size * 2) / 10);
    let count = whole.bytes().try_fold(0u64, |count, byte| count.checked_mul(10)?.checked_add(digit(byte)))?;
    count.checked_mul(size)?.checked_add(halves.div_ceil(2))
}

fn parse_time(text: &str, implied_unit: &str) -> Result<Span, Fault> {
    let endless = [NEVER, "forever"].iter().any(|word| word.eq_ignore_ascii_case(text.trim()));
    if endless { Ok(Span::FOREVER) } else { TIME.parse(text, implied_unit).map(Span) }
}

pub(super) fn parse_span(text: &str) -> Result<Span, Fault> {
    parse_time(text, "")
}

pub(super) fn show_span(span: Span) -> impl fmt::Display {
    fmt::from_fn(move |f| if span == Span::FOREVER { f.write_str(NEVER) } else { write!(f, "{}", TIME.show(span.0)) })
}

pub(super) fn parse_delay(text: &str) -> Result<Delay, Fault> {
    // Else the third dot of "0s...5s" would make it half a second.
    if text.contains("...") {
        return Err("has three dots, but a range takes two");
    }
    let (min, max) = ends(text).unwrap_or((text, text));
    // The first time in "200-500ms" borrows the unit of the second, if that has just one.
    let implied_unit = match first_term(max) {
        (number, unit, "") if !number.is_empty() => unit,
        _ => "",
    };
    let (max, min) = (parse_span(max)?, parse_time(min, implied_unit)?);
    if min <= max { Ok(Delay { min, max }) } else { Err(REVERSED) }
}
