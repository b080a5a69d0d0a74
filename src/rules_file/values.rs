//! `Serialize` and `Deserialize` for single values: times, words, lanes and sets of slots.

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::keys::Form;
use super::read::read_alone;
use super::units::{DISTANCE, TIME, show_span};
use super::words::{LANES, Word};
use crate::api::handle::{Lane, Slots};
use crate::api::rules::{Grant, Order, Scope};
use crate::api::time::{Delay, Span};
use crate::store::marks::ones;

fn number<'de, D: Deserializer<'de>>(deserializer: D, form: Form) -> Result<u64, D::Error> {
    read_alone(deserializer, form).map(|value| value.number().unwrap_or(0))
}

macro_rules! read_as {
    ($($type:ident: $form:expr => $convert:expr;)*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                number(deserializer, $form).map($convert)
            }
        }
    )*};
}

read_as! {
    Span: Form::Time => Span;
    Lane: Form::Lane => |number| Lane(number as u8);
    Slots: Form::Supply => |bits| Slots::from_bits_retain(bits as u32);
}

macro_rules! as_words {
    ($($type:ident),*) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.word())
            }
        }

        read_as! { $type: Form::Word(Self::WORDS) => Self::at; }
    )*};
}

as_words!(Grant, Order, Scope);

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&show_span(*self))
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
        read_alone(deserializer, Form::Range).map(|value| value.times().unwrap_or_default())
    }
}

// A binary format cannot tell a name from a number, so there a lane is always a number.
impl Serialize for Lane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match LANES.get(usize::from(self.0)) {
            Some(word) if serializer.is_human_readable() => serializer.serialize_str(word),
            _ => serializer.serialize_u8(self.0),
        }
    }
}

impl Serialize for Slots {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.bits().count_ones() as usize))?;
        ones(self.bits().into()).try_for_each(|slot| list.serialize_element(&(slot as u8)))?;
        list.end()
    }
}

/// A module for serde's `with`: a count of thousandths, written with its unit.
macro_rules! thousandths {
    ($module:ident, $scale:ident, $form:ident) => {
        pub(super) mod $module {
            use super::{Deserializer, Form, Serializer, number};

            pub fn serialize<S: Serializer>(count: &u32, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(&super::$scale.show_thousandths(*count))
            }

            pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
                number(deserializer, Form::$form).map(|count| count as u32)
            }
        }
    };
}

thousandths!(milliseconds, TIME, Millis);
thousandths!(millimetres, DISTANCE, Distance);
