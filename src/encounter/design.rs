//! A file as data: its names, the things that they name, and a flat list of what it says about them.
//!
//! A difficulty's settings are in the same list, marked with its name, so it overrides just what it names.

use core::fmt;
use core::num::NonZeroU16;

use heapless::{String, Vec};

use super::error::{EncounterError, Problem, Result};
use crate::Slots;
use crate::rules_file::{Key, Value, letters, same, suggest};

pub(super) const NAME_BYTES: usize = 32;
pub(super) const POOLS: usize = 64;
pub(super) const RINGS: usize = 8;
pub(super) const COOLDOWNS: usize = 64;
pub(super) const ATTACKS: usize = 128;
pub(super) const DIFFICULTIES: usize = 8;
const NAMES: usize = 512;
const NAMED_SLOTS: usize = 256;
const SETTINGS: usize = 2_048;

/// Each section of a file, how many things it may name, and the words for one and for several.
const SECTIONS: [(Key, usize, &str, &str); 7] = [
    (Key::Pools, POOLS, "pool", "pools"),
    (Key::Rings, RINGS, "ring", "rings"),
    (Key::Squads, 32, "squad", "kinds of squad"),
    (Key::Cooldowns, COOLDOWNS, "cooldown", "cooldowns"),
    (Key::Scorings, 32, "scoring", "kinds of scoring"),
    (Key::Attacks, ATTACKS, "attack", "attacks"),
    (Key::Difficulty, DIFFICULTIES, "difficulty", "difficulties"),
];
/// The sum of those limits.
const ITEMS: usize = POOLS + RINGS + 32 + COOLDOWNS + 32 + ATTACKS + DIFFICULTIES;

/// A place in the list of names, counted from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name(pub NonZeroU16);

/// A thing that the file names. Its kind is its section, or `Key::Grid` for the grid of the ring of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Item {
    pub kind: Key,
    pub name: Name,
}

impl Item {
    pub fn grid(self) -> Self {
        Self { kind: Key::Grid, ..self }
    }

    /// The ring, if this is its grid.
    pub fn whole(self) -> Self {
        if self.kind == Key::Grid { Self { kind: Key::Rings, ..self } } else { self }
    }
}

/// Where a setting stands. With the item's kind as its key, it is the item's heading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot {
    pub difficulty: Option<Name>,
    pub item: Item,
    pub key: Key,
}

impl Spot {
    fn table(self) -> (Item, Option<Name>) {
        (self.item, self.difficulty)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Setting {
    pub spot: Spot,
    pub value: Value<Name>,
}

/// A designer's file, read and checked at every difficulty. [`Encounter::load`](super::Encounter::load) puts it to work.
///
/// Deserialize it from a text format, or use [`read`](Self::read) to give every error a line. It takes about 85 KB.
///
/// It holds up to 64 pools, 8 rings, 32 kinds of squad, 64 cooldowns, 32 kinds of scoring, 128 attacks, 8 difficulties
/// and 256 named slots, in 2,048 values and tables, with 512 different names of up to 32 bytes.
#[derive(Clone)]
pub struct Design {
    pub(super) names: Vec<String<NAME_BYTES, u8>, NAMES>,
    /// An item's place among those of its kind is its handle, so a reload only adds to the end.
    pub(super) items: Vec<Item, ITEMS>,
    /// A slot's number is its place among those of its pool. Tickets hold these, so here too a reload only adds.
    pub(super) slots: Vec<(Item, Name), NAMED_SLOTS>,
    /// By item, then by difficulty, then as the file has them.
    pub(super) settings: Vec<Setting, SETTINGS>,
}

impl Design {
    pub(super) const fn empty() -> Self {
        Self { names: Vec::new(), items: Vec::new(), slots: Vec::new(), settings: Vec::new() }
    }

    pub(super) fn text(&self, name: Name) -> &str {
        self.names.get(usize::from(name.0.get()) - 1).map_or("", |text| text)
    }

    /// Names match as keys do, in any case and with any separator.
    pub(super) fn intern(&mut self, text: &str) -> Result<Name> {
        let at = self.names.iter().position(|known| same(known, text)).unwrap_or(self.names.len());
        if at == self.names.len() {
            self.names.push(spelling(text)?).map_err(|_| EncounterError::too_many(NAMES, "different names"))?;
        }
        Ok(Name(NonZeroU16::MIN.saturating_add(at as u16)))
    }

    /// Adds an item, unless it is there. The name is printed as it is spelt here, and not as others refer to it.
    pub(super) fn declare(&mut self, kind: Key, text: &str) -> Result<Item> {
        let item = Item { kind, name: self.intern(text)? };
        self.names[usize::from(item.name.0.get()) - 1] = spelling(text)?;
        self.add_item(item).map(|()| item)
    }

    pub(super) fn add_item(&mut self, item: Item) -> Result<()> {
        let (_, limit, _, things) = section(item.kind);
        let fits = self.items.contains(&item) || self.all(item.kind).count() < limit && self.items.push(item).is_ok();
        if fits { Ok(()) } else { Err(EncounterError::too_many(limit, things)) }
    }

    pub(super) fn add_setting(&mut self, setting: Setting) -> Result<()> {
        let end = self.settings.partition_point(|it| it.spot.table() <= setting.spot.table());
        self.settings.insert(end, setting).map_err(|_| EncounterError::too_many(SETTINGS, "values and tables"))
    }

    /// An item's own settings, or those that a difficulty gives it.
    pub(super) fn table(&self, item: Item, difficulty: Option<Name>) -> impl Iterator<Item = &Setting> + Clone {
        let start = self.settings.partition_point(|it| it.spot.table() < (item, difficulty));
        self.settings.iter().skip(start).take_while(move |it| it.spot.table() == (item, difficulty))
    }

    pub(super) fn all(&self, kind: Key) -> impl Iterator<Item = Item> + Clone {
        self.items.iter().copied().filter(move |item| item.kind == kind)
    }

    /// Its place among those of its kind.
    pub(super) fn index_of(&self, item: Item) -> usize {
        self.all(item.kind).take_while(|&other| other != item).count()
    }

    /// The item of one of these kinds that has this name.
    pub(super) fn find(&self, kinds: &[Key], text: &str) -> Result<Item> {
        let known = self.items.iter().filter(|item| kinds.contains(&item.kind));
        known.clone().copied().find(|item| same(self.text(item.name), text)).ok_or_else(|| {
            let (_, _, thing, _) = section(kinds.first().copied().unwrap_or(Key::Pools));
            unknown(thing, text, known.map(|item| self.text(item.name)))
        })
    }

    /// The same, for a name in this design.
    pub(super) fn resolve(&self, kinds: &[Key], name: Name) -> Result<Item> {
        let found = self.items.iter().find(|item| item.name == name && kinds.contains(&item.kind));
        found.map_or_else(|| self.find(kinds, self.text(name)), |&item| Ok(item))
    }

    /// No difficulty, then each that there is.
    pub(super) fn difficulty_names(&self) -> impl Iterator<Item = Option<Name>> {
        [None].into_iter().chain(self.all(Key::Difficulty).map(|difficulty| Some(difficulty.name)))
    }

    /// A pool's slots, by number.
    pub(super) fn slot_names(&self, pool: Item) -> impl Iterator<Item = Name> + Clone {
        self.slots.iter().filter(move |&&(owner, _)| owner == pool).map(|&(_, name)| name)
    }

    /// Each of a pool's slots that has this name.
    pub(super) fn slots_named(&self, pool: Item, name: Name) -> impl Iterator<Item = Slots> {
        self.slot_names(pool).zip(0..32).filter(move |&(own, _)| own == name).map(|(_, slot)| Slots::only(slot))
    }

    /// Gives a number to each named slot, of any difficulty, that has none.
    pub(super) fn number_slots(&mut self) -> Result<()> {
        for difficulty in self.difficulty_names().collect::<Vec<_, { DIFFICULTIES + 1 }>>() {
            for (at, &setting) in self.settings.iter().enumerate() {
                let Setting { spot, value: Value::Name(name) } = setting else { continue };
                let repeats = || self.settings.iter().take(at).filter(|&&earlier| earlier == setting).count();
                let is_listed = (spot.key, spot.difficulty) == (Key::Slots, difficulty);
                if is_listed && self.slots_named(spot.item, name).count() <= repeats() {
                    if self.slot_names(spot.item).count() == 32 {
                        let text = "a pool has at most 32 slots, counting those of every difficulty";
                        return Err(self.at(difficulty).fault(spot.item, spot.key, Problem::TooLarge, text));
                    }
                    let pushed = self.slots.push((spot.item, name));
                    pushed.map_err(|_| EncounterError::too_many(NAMED_SLOTS, "named slots"))?;
                }
            }
        }
        Ok(())
    }

    /// Formats hand over a table's entries in different orders, and the fight must not depend on that.
    pub(super) fn sort_items(&mut self) {
        let mut items = core::mem::take(&mut self.items);
        let name = |item: &Item| letters(self.text(item.name));
        items.sort_unstable_by(|a, b| a.kind.cmp(&b.kind).then_with(|| name(a).cmp(name(b))));
        self.items = items;
    }

    /// Takes on all that `new` says, and keeps the numbers of its own names, items and slots.
    pub(super) fn adopt(&mut self, new: &Self) -> Result<()> {
        // A game holds no handle to these, so they may go.
        self.items.retain(|item| !matches!(item.kind, Key::Difficulty | Key::Scorings));
        if let Some(&gone) = self.items.iter().find(|item| new.find(&[item.kind], self.text(item.name)).is_err()) {
            let text = "it is gone from the file, but the game may hold it; put it back, or start the encounter again";
            return Err(self.at(None).fault(gone, gone.kind, Problem::NeedsRestart, text));
        }
        for item in &new.items {
            self.declare(item.kind, new.text(item.name))?;
        }
        self.settings.clear();
        for &Setting { spot: Spot { difficulty, item, key }, value } in &new.settings {
            let mut own = |name| self.intern(new.text(name));
            let (difficulty, name) = (difficulty.map(&mut own).transpose()?, own(item.name)?);
            let value = value.try_map(own)?;
            self.add_setting(Setting { spot: Spot { difficulty, item: Item { name, ..item }, key }, value })?;
        }
        self.number_slots()
    }
}

impl fmt::Debug for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.items.iter().map(|item| (item.kind, self.text(item.name)))).finish()
    }
}

fn section(kind: Key) -> (Key, usize, &'static str, &'static str) {
    SECTIONS.into_iter().find(|section| section.0 == kind).unwrap_or((kind, 0, "", ""))
}

pub(super) fn spelling(text: &str) -> Result<String<NAME_BYTES, u8>> {
    let is_readable = letters(text).next().is_some() && !text.contains(char::is_control);
    text.trim().try_into().ok().filter(|_| is_readable).ok_or_else(|| {
        let text = format_args!("a name is 1 to {NAME_BYTES} bytes of text on one line, and {text:?} is not");
        EncounterError::new(Problem::BadSetting, text)
    })
}

pub(super) fn unknown<'a>(thing: &str, typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> EncounterError {
    let text = format_args!("there is no {thing} `{}`{}", typed.escape_debug(), suggest(typed, known));
    EncounterError::new(Problem::UnknownName, text)
}
