//! From a file to a checked [`Design`].

use core::fmt::Display;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::design::{Design, Item, Name, Setting, Spot};
use super::error::{EncounterError, Problem, Result};
use crate::rules_file::{self, Key, Sink, Value};

/// Files each value under the difficulty and the item whose table it is in.
struct Filer<'a> {
    design: &'a mut Design,
    difficulty: Option<Name>,
    item: Option<Item>,
    /// On a second reading: what the first found, to be raised at the setting that it is about.
    sought: Option<&'a EncounterError>,
    error: Option<EncounterError>,
}

impl Filer<'_> {
    fn file(&mut self, key: Key, value: Value<&str>) -> Result<()> {
        match (key, value) {
            (Key::Difficulty, Value::Name(text)) => self.difficulty = Some(self.declare_once(key, text)?.name),
            (Key::Difficulty, Value::End) => self.difficulty = None,
            (Key::File | Key::Difficulty, _) => {}
            (_, Value::Name(text)) if key.is_section() => {
                self.item = Some(match self.difficulty {
                    Some(_) => Item { kind: key, name: self.design.intern(text)? },
                    None => self.declare_once(key, text)?,
                });
            }
            (Key::Grid, Value::End) => self.item = self.item.map(Item::whole),
            (_, Value::End) => {}
            _ => {
                self.item = self.item.map(|item| if key == Key::Grid { item.grid() } else { item });
                return self.item.map_or(Ok(()), |item| self.store(item, key, value));
            }
        }
        Ok(())
    }

    fn declare_once(&mut self, kind: Key, text: &str) -> Result<Item> {
        if self.design.find(&[kind], text).is_ok() { Err(given_twice(text)) } else { self.design.declare(kind, text) }
    }

    fn store(&mut self, item: Item, key: Key, value: Value<&str>) -> Result<()> {
        let spot = Spot { difficulty: self.difficulty, item, key };
        if let Some(sought) = self.sought.filter(|error| error.spot == Some(spot)) {
            return Err(sought.clone());
        }
        if key.is_section() && self.design.table(item, self.difficulty).next().is_some() {
            return Err(given_twice(self.design.text(item.name)));
        }
        let value = value.try_map(|text| self.design.intern(text))?;
        self.design.add_setting(Setting { spot, value })
    }
}

fn given_twice(name: &str) -> EncounterError {
    let text = format_args!("`{name}` is given twice; names match in any case and with any separator");
    EncounterError::new(Problem::BadSetting, text)
}

impl Sink for Filer<'_> {
    fn put(&mut self, key: Key, value: Value<&str>) -> core::result::Result<(), &dyn Display> {
        self.file(key, value).map_err(|error| self.error.insert(error) as &dyn Display)
    }
}

impl Design {
    /// Reads and checks a file, as deserializing does. But an error that shows only in the whole, such as an unknown
    /// name, gets its line too: `again`, a second deserializer of the same text, is read as far as the setting at fault.
    ///
    /// ```
    /// use combat_tokens::encounter::Design;
    ///
    /// let text = "[pools.player]\ncapacity = 2\n\n[attacks.bite]\npool = 'palyer'";
    /// let parse = || toml::Deserializer::parse(text);
    /// let error = Design::read(parse()?, parse()?).unwrap_err();
    /// assert_eq!(error.message(), "attacks.bite.pool: there is no pool `palyer`; did you mean `player`?");
    /// assert!(error.to_string().contains("line 5"));
    /// # Ok::<(), toml::de::Error>(())
    /// ```
    pub fn read<'de, D: Deserializer<'de>>(file: D, again: D) -> core::result::Result<Self, D::Error> {
        let mut design = Self::empty();
        design.fill(file, Some(again)).map(|()| design)
    }

    fn fill<'de, D: Deserializer<'de>>(&mut self, file: D, again: Option<D>) -> core::result::Result<(), D::Error> {
        if !file.is_human_readable() {
            return Err(D::Error::custom("an encounter is read from a text format, such as TOML or JSON"));
        }
        self.take_in(file, None)?;
        if self.items.is_empty() {
            return Err(D::Error::custom("the file names no pool, ring, squad or attack"));
        }
        self.sort_items();
        let Err(error) = self.number_slots().and_then(|()| self.check()) else { return Ok(()) };
        again.map_or(Ok(()), |again| self.take_in(again, Some(&error)))?;
        Err(D::Error::custom(error))
    }

    fn take_in<'de, D: Deserializer<'de>>(
        &mut self,
        file: D,
        sought: Option<&EncounterError>,
    ) -> core::result::Result<(), D::Error> {
        self.items.clear();
        self.settings.clear();
        rules_file::read(
            file,
            Key::File,
            &mut Filer { design: self, difficulty: None, item: None, sought, error: None },
        )
    }
}

impl<'de> Deserialize<'de> for Design {
    fn deserialize<D: Deserializer<'de>>(file: D) -> core::result::Result<Self, D::Error> {
        let mut design = Self::empty();
        design.fill(file, None).map(|()| design)
    }
}
