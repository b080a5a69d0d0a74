//! The left-hand side of a table: our keys, and the designer's names. Each is judged as it is read, so that the format's
//! error points at it.

use core::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};

use super::keys::{Key, Keys};
use super::read::{Sink, Value};
use super::words::{same, suggest};

/// Calls `read_value` for each key of a table.
pub(super) fn each_key<'de, A: MapAccess<'de>>(
    mut table: A,
    keys: Keys,
    mut read_value: impl FnMut(&mut A, Key) -> Result<(), A::Error>,
) -> Result<(), A::Error> {
    let mut seen = [false; Key::ALL.len()];
    while let Some(key) = table.next_key_seed(Label(KnownKey { keys, seen: &mut seen }))? {
        read_value(&mut table, key)?;
    }
    Ok(())
}

/// Reads a label with this visitor.
pub(super) struct Label<V>(pub V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Label<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_str(self.0)
    }
}

struct KnownKey<'a> {
    keys: Keys,
    seen: &'a mut [bool; Key::ALL.len()],
}

impl Visitor<'_> for KnownKey<'_> {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: Error>(self, typed: &str) -> Result<Key, E> {
        let known = self.keys.iter().copied().flatten().copied();
        match known.clone().find(|key| same(key.name(), typed)) {
            Some(key) if !core::mem::replace(&mut self.seen[key as usize], true) => Ok(key),
            Some(key) => Err(E::custom(format_args!("`{}` is given twice", key.name()))),
            None => {
                let hint = suggest(typed, known.map(Key::name));
                Err(E::custom(format_args!("unknown field `{}`{hint}", typed.escape_debug())))
            }
        }
    }
}

/// Tells the sink the name of a section's next table.
pub(super) struct NewName<'a> {
    pub sink: &'a mut dyn Sink,
    pub section: Key,
}

impl Visitor<'_> for NewName<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<(), E> {
        self.sink.put(self.section, Value::Name(name)).map_err(E::custom)
    }
}
