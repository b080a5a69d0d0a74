//! Walks a file in any serde format by the list of keys, and hands each value to a sink.

use core::fmt::{self, Display};

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

use super::keys::{Form, Key};
use super::labels::{Label, NewName, each_key};
use super::scalar::flag;
use super::units::REVERSED;
use super::words::{LANES, nearest};
use crate::api::time::{Delay, Span};

/// What a file says for a key. `N` is how a name is held.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Value<N> {
    /// A table or a list begins. A list's items follow under the same key.
    Begin,
    /// A table ends.
    End,
    /// A `false` or a null.
    Off,
    /// As the key's form says.
    Number(u64),
    Times(Delay),
    /// A name, or in a section the name of the table that follows.
    Name(N),
}

impl<N> Value<N> {
    pub fn number(self) -> Option<u64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub fn times(self) -> Option<Delay> {
        if let Self::Times(times) = self { Some(times) } else { None }
    }

    pub fn name(self) -> Option<N> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    /// The same value, with its name held another way.
    pub fn try_map<M, E>(self, convert: impl FnOnce(N) -> Result<M, E>) -> Result<Value<M>, E> {
        Ok(match self {
            Self::Begin => Value::Begin,
            Self::End => Value::End,
            Self::Off => Value::Off,
            Self::Number(number) => Value::Number(number),
            Self::Times(times) => Value::Times(times),
            Self::Name(name) => Value::Name(convert(name)?),
        })
    }
}

/// Takes a file's values in the order that its format gives them.
pub(crate) trait Sink {
    fn put(&mut self, key: Key, value: Value<&str>) -> Result<(), &dyn Display>;
}

pub(super) const NO_NAMES: &str = "slots have names only in an encounter; give a count or their numbers";

/// Keeps nothing, for a value that is wanted only as the reader's result.
impl Sink for () {
    fn put(&mut self, _: Key, value: Value<&str>) -> Result<(), &dyn Display> {
        value.name().map_or(Ok(()), |_| Err(&NO_NAMES))
    }
}

/// Reads the value of `key` into `sink`.
pub(crate) fn read<'de, D: Deserializer<'de>>(deserializer: D, key: Key, sink: &mut dyn Sink) -> Result<(), D::Error> {
    Reader { sink, key, form: key.form() }.deserialize(deserializer).map(drop)
}

/// Reads a value that is under no key of ours.
pub(super) fn read_alone<'de, D: Deserializer<'de>>(deserializer: D, form: Form) -> Result<Value<()>, D::Error> {
    Reader { sink: &mut (), key: Key::Alone, form }.deserialize(deserializer)
}

struct Reader<'a> {
    sink: &'a mut dyn Sink,
    key: Key,
    form: Form,
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value<()>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value<()>, D::Error> {
        match self.form {
            Form::Any => IgnoredAny::deserialize(deserializer).map(|_| Value::Off),
            _ if deserializer.is_human_readable() => deserializer.deserialize_any(self),
            // A binary format has just what `Serialize` wrote.
            Form::Lane | Form::Slot(_) => deserializer.deserialize_u8(self),
            Form::Supply => deserializer.deserialize_seq(self),
            _ => deserializer.deserialize_str(self),
        }
    }
}

impl Reader<'_> {
    fn inner(&mut self, key: Key, form: Form) -> Reader<'_> {
        Reader { sink: self.sink, key, form }
    }

    fn put<E: Error>(&mut self, value: Value<&str>) -> Result<Value<()>, E> {
        self.sink.put(self.key, value).map_err(E::custom)?;
        value.try_map(|_| Ok(()))
    }

    fn refuse<E: Error>(&self, found: impl Display) -> E {
        E::custom(format_args!("{found}; expected {}", fmt::from_fn(|f| self.expecting(f))))
    }

    fn scalar<E: Error>(mut self, found: Unexpected<'_>) -> Result<Value<()>, E> {
        if self.key.can_be_off() && flag(found) == Some(false) {
            return self.put(Value::Off);
        }
        match (self.form.value_of(found), self.form, found) {
            (Ok(value), Form::Supply | Form::Selection | Form::Names, _) => {
                self.put(Value::Begin)?;
                self.put(value)
            }
            (Ok(value), ..) => self.put(value),
            (Err(Some(fault)), _, Unexpected::Str(text)) => Err(self.refuse(format_args!("{text:?} {fault}"))),
            (_, Form::Word(words), Unexpected::Str(text)) => Err(self.unknown_word(text, words)),
            (_, Form::Lane, Unexpected::Str(text)) => Err(self.unknown_word(text, LANES)),
            _ => Err(self.wrong(found)),
        }
    }

    /// Not serde's `invalid_value`, whose message some formats cut down or turn round.
    fn wrong<E: Error>(&self, found: impl Display) -> E {
        E::custom(format_args!("found {found}, expected {}", fmt::from_fn(|f| self.expecting(f))))
    }

    fn unknown_word<E: Error>(&self, text: &str, words: &[&str]) -> E {
        match nearest(text, words.iter().copied()) {
            Some(near) => self.refuse(format_args!("{text:?} is unknown (did you mean {near:?}?)")),
            None => self.wrong(format_args!("{text:?}")),
        }
    }

    fn list<'de, A: SeqAccess<'de>>(mut self, mut list: A, item: fn(u64) -> Form) -> Result<Value<()>, A::Error> {
        self.put(Value::Begin)?;
        let mut listed = 0;
        while let Some(value) = list.next_element_seed(self.inner(self.key, item(listed)))? {
            listed |= value.number().unwrap_or(0);
        }
        Ok(Value::Number(listed))
    }

    fn range<E: Error>(mut self, ends: [Option<Value<()>>; 2]) -> Result<Value<()>, E> {
        match ends.map(|end| end?.number().map(Span)) {
            [Some(min), Some(max)] if min <= max => self.put(Value::Times(Delay { min, max })),
            [Some(_), Some(_)] => Err(self.refuse(format_args!("the range {REVERSED}"))),
            _ => Err(self.refuse("a range has two times, as a pair or as `min` and `max`")),
        }
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value<()>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.form, if self.key.can_be_off() { ", or false" } else { "" })?;
        if self.key.name().is_empty() { Ok(()) } else { write!(f, ", for `{}`", self.key.name()) }
    }

    fn visit_bool<E: Error>(self, flag: bool) -> Result<Value<()>, E> {
        self.scalar(Unexpected::Bool(flag))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value<()>, E> {
        self.scalar(Unexpected::Signed(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value<()>, E> {
        self.scalar(Unexpected::Unsigned(number))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value<()>, E> {
        self.scalar(Unexpected::Float(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value<()>, E> {
        self.scalar(Unexpected::Str(text))
    }

    fn visit_none<E: Error>(mut self) -> Result<Value<()>, E> {
        if self.key.can_be_null() { self.put(Value::Off) } else { Err(self.wrong("no value")) }
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value<()>, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_unit<E: Error>(self) -> Result<Value<()>, E> {
        // Other formats send a null here. RON sends a bare word without its letters, which must not pass for "none".
        if core::any::type_name::<E>().starts_with("ron::") {
            return Err(
                self.refuse("found a bare word or `()`: put a word in quotes, and write an empty table as `{}`")
            );
        }
        self.visit_none()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value<()>, A::Error> {
        match self.form {
            Form::Supply | Form::Selection => self.list(list, Form::Slot),
            Form::Names => self.list(list, |_| Form::Name),
            Form::Range => {
                let mut next = || list.next_element_seed(Reader { sink: &mut (), key: self.key, form: Form::Time });
                let min = next()?;
                let max = if min.is_some() { next()? } else { None };
                let is_pair = max.is_some() && next()?.is_none();
                self.range(if is_pair { [min, max] } else { [None; 2] })
            }
            Form::Time => Err(self.refuse("found a list, where one value is needed")),
            _ => Err(self.wrong("a list")),
        }
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut table: A) -> Result<Value<()>, A::Error> {
        match self.form {
            Form::Table(keys) => {
                self.put(Value::Begin)?;
                each_key(table, keys, |table, key| table.next_value_seed(self.inner(key, key.form())).map(drop))?;
                self.put(Value::End)
            }
            Form::Named(keys) => {
                while table.next_key_seed(Label(NewName { sink: self.sink, section: self.key }))?.is_some() {
                    table.next_value_seed(self.inner(self.key, Form::Table(keys)))?;
                }
                Ok(Value::End)
            }
            Form::Range => {
                let mut ends = [None; 2];
                each_key(table, &[&[Key::Min, Key::Max]], |table, key| {
                    let end = table.next_value_seed(Reader { sink: &mut (), key, form: key.form() })?;
                    ends[usize::from(key == Key::Max)] = Some(end);
                    Ok(())
                })?;
                self.range(ends)
            }
            Form::Time => Err(self.refuse("found a table, where one value is needed")),
            _ => Err(self.wrong("a table")),
        }
    }
}
