//! Values that are written as words, and sets of slots as lists.

use core::fmt;

use serde::de::{self, SeqAccess, Unexpected, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::api::handle::{Lane, Slots};
use crate::api::rules::{Grant, Order, Scope};
use crate::store::extent::MAX_LANES;
use crate::store::marks::ones;

/// The words for a type's values. `at_tick` may also be typed as `AtTick`, `at-tick` or `At tick`.
#[derive(Clone, Copy)]
struct Words<T: 'static>(&'static [(&'static str, T)]);

fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-').map(|c| c.to_ascii_lowercase())
}

impl<T: Copy> Visitor<'_> for Words<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lead = |at| if at == 0 { "one of" } else { "," };
        self.0.iter().enumerate().try_for_each(|(at, (word, _))| write!(f, "{} \"{word}\"", lead(at)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        let named = self.0.iter().find(|(word, _)| letters(word).eq(letters(text)));
        named.map(|&(_, value)| value).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

macro_rules! words {
    ($type:ident: $($variant:ident $word:literal),*) => {
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(match self { $(Self::$variant => $word),* })
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_str(Words(&[$(($word, Self::$variant)),*]))
            }
        }
    };
}

words!(Grant: AtTick "at_tick", SpotOrQueue "spot_or_queue", SpotOrRefuse "spot_or_refuse");
words!(Order: Fair "fair", FirstCome "first_come", StrictPriority "strict_priority");
words!(Scope: Personal "personal", Shared "shared");

const LANES: Words<Lane> = Words(&[("attack", Lane::ATTACK), ("position", Lane::POSITION), ("voice", Lane::VOICE)]);

/// Reads a lane by its name or its number.
#[derive(Clone, Copy)]
struct AnyLane;

impl Visitor<'_> for AnyLane {
    type Value = Lane;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        LANES.expecting(f)?;
        write!(f, ", or a lane's number below {MAX_LANES}")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Lane, E> {
        LANES.visit_str(text).map_err(|_: E| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Lane, E> {
        self.visit_u64(number.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(number), &self))?)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Lane, E> {
        let lane = (number < MAX_LANES as u64).then_some(Lane(number as u8));
        lane.ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }
}

// A binary format cannot tell a name from a number, so there a lane is always a number.
impl Serialize for Lane {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match LANES.0.iter().find(|(_, lane)| lane == self) {
            Some((word, _)) if serializer.is_human_readable() => serializer.serialize_str(word),
            _ => serializer.serialize_u8(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Lane {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(AnyLane)
        } else {
            deserializer.deserialize_u8(AnyLane)
        }
    }
}

/// Reads slots as a list, since a lone number could be a count or a mask.
struct SlotList;

impl<'de> Visitor<'de> for SlotList {
    type Value = Slots;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of different slots from 0 to 31, such as [0, 1, 2]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Slots, A::Error> {
        let mut slots = Slots::empty();
        while let Some(slot) = list.next_element::<u8>()? {
            // A slot over 31 is the empty set, which every set contains.
            if slots.contains(Slots::only(slot)) {
                return Err(de::Error::invalid_value(Unexpected::Unsigned(slot.into()), &self));
            }
            slots |= Slots::only(slot);
        }
        Ok(slots)
    }
}

impl Serialize for Slots {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.bits().count_ones() as usize))?;
        ones(self.bits().into()).try_for_each(|slot| list.serialize_element(&(slot as u8)))?;
        list.end()
    }
}

impl<'de> Deserialize<'de> for Slots {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(SlotList)
    }
}
