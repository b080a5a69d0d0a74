//! An encounter's snapshot: its design, its difficulty, and the handles of all that it has added.
//!
//! Each list starts with its length. Rings and squads are held as their own snapshots.

use core::num::NonZeroU16;

use super::Encounter;
use super::design::{Design, Item, NAME_BYTES, Name, Setting, Spot, spelling};
use super::holdings::Holdings;
use crate::envelope::{self, Reader, Writer};
use crate::kit::{Ring, Squad};
use crate::rules_file::{Key, Per, Value, Word, same};
use crate::{Cooldown, Delay, Pool, SnapshotError, Span};

const TAG: [u8; 4] = *b"CTKE";
/// Room for the snapshot of a ring or of the largest squad.
const KIT_BYTES: usize = 1_024;

impl<const OWNERS: usize> Encounter<OWNERS> {
    /// The bytes that [`save`](Self::save) would write now.
    pub fn snapshot_size(&self) -> usize {
        envelope::write(TAG, &mut [], |out| self.write(out)).0
    }

    /// Writes a snapshot to the start of `out`, and returns the bytes written. Its pools are saved by the arbiter.
    pub fn save(&self, out: &mut [u8]) -> Result<usize, SnapshotError> {
        envelope::save(TAG, out, |out| self.write(out))
    }

    /// The encounter that [`save`](Self::save) wrote, with its design, difficulty, rings, squads and handles.
    ///
    /// To play an old save by a newer file, [`load`](Self::load) that next. More owners than this type has room for is
    /// [`Inconsistent`](SnapshotError::Inconsistent).
    pub fn restore(bytes: &[u8]) -> Result<Self, SnapshotError> {
        let (_, mut body) = envelope::open(TAG, bytes)?;
        let mut encounter = Self::new();
        encounter.read(&mut body).filter(|()| body.next().is_none()).ok_or(SnapshotError::Inconsistent)?;
        Ok(encounter)
    }

    fn write(&self, out: &mut Writer<'_>) {
        self.design.write(out);
        out.put(name_word(self.difficulty));
        out.put(self.live.generation.into());
        self.live.cooldowns.iter().for_each(|cooldown| out.put(cooldown.to_bits().into()));
        self.live.shared.write(&self.design, out);
        write_list(out, &self.live.owners, |out, owner| owner.write(&self.design, out));
    }

    fn read(&mut self, body: &mut Reader<'_>) -> Option<()> {
        self.design.read_saved(body)?;
        let (design, live) = (&self.design, &mut self.live);
        self.difficulty = design.optional_name(body.next()?)?;
        design.difficulty_names().find(|&name| name == self.difficulty)?;
        live.generation = body.next()?.try_into().ok()?;
        for _ in design.all(Key::Cooldowns) {
            live.cooldowns.push(Cooldown::from_bits(body.next()?.try_into().ok()?)?).ok()?;
        }
        let read_holdings = |body: &mut Reader<'_>| Holdings::read(design, self.difficulty, body);
        live.shared = read_holdings(body).filter(|it| it.per == Per::Encounter)?;
        for _ in 0..body.next()? {
            let owner = read_holdings(body).filter(|it| (it.generation == 0) == (it.per == Per::Encounter))?;
            live.owners.push(owner).ok()?;
        }
        live.prepare_attacks(design.at(self.difficulty)).ok()
    }
}

fn write_list<T>(out: &mut Writer<'_>, items: &[T], write: impl Fn(&mut Writer<'_>, &T)) {
    out.put(items.len() as u64);
    items.iter().for_each(|item| write(out, item));
}

fn write_bytes(out: &mut Writer<'_>, bytes: &[u8]) {
    out.put(bytes.len() as u64);
    bytes.chunks(8).for_each(|chunk| out.put(chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))));
}

fn read_bytes<'a>(body: &mut Reader<'_>, room: &'a mut [u8]) -> Option<&'a [u8]> {
    let bytes = room.get_mut(..body.next()?.try_into().ok()?)?;
    for chunk in bytes.chunks_mut(8) {
        chunk.iter_mut().zip(body.next()?.to_le_bytes()).for_each(|(place, byte)| *place = byte);
    }
    Some(bytes)
}

/// A kit that is absent takes no bytes.
fn write_kit(out: &mut Writer<'_>, save: impl FnOnce(&mut [u8]) -> Option<usize>) {
    let mut room = [0; KIT_BYTES];
    let size = save(&mut room).unwrap_or(0);
    write_bytes(out, room.get(..size).unwrap_or_default());
}

fn name_word(name: Option<Name>) -> u64 {
    name.map_or(0, |name| name.0.get().into())
}

fn item_word(item: Item) -> u64 {
    name_word(Some(item.name)) << 8 | item.kind as u64
}

fn key_in(word: u64) -> Option<Key> {
    Key::ALL.get(usize::from(word as u8)).copied()
}

impl Design {
    fn write(&self, out: &mut Writer<'_>) {
        write_list(out, &self.names, |out, name| write_bytes(out, name.as_bytes()));
        write_list(out, &self.items, |out, &item| out.put(item_word(item)));
        write_list(out, &self.slots, |out, &(pool, name)| out.put(item_word(pool) << 16 | name_word(Some(name))));
        write_list(out, &self.settings, |out, &Setting { spot, value }| {
            let (form, words) = match value {
                Value::Begin | Value::End => (0, [None; 2]),
                Value::Off => (1, [None; 2]),
                Value::Number(number) => (2, [Some(number), None]),
                Value::Times(times) => (3, [Some(times.min.0), Some(times.max.0)]),
                Value::Name(name) => (4, [Some(name_word(Some(name))), None]),
            };
            out.put(item_word(spot.item) << 32 | name_word(spot.difficulty) << 16 | (spot.key as u64) << 8 | form);
            words.into_iter().flatten().for_each(|word| out.put(word));
        });
    }

    fn optional_name(&self, word: u64) -> Option<Option<Name>> {
        (word <= self.names.len() as u64).then(|| NonZeroU16::new(word as u16).map(Name))
    }

    fn item_in(&self, word: u64) -> Option<Item> {
        Some(Item { kind: key_in(word)?, name: self.optional_name(word >> 8)?? })
    }

    fn read_saved(&mut self, body: &mut Reader<'_>) -> Option<()> {
        for _ in 0..body.next()? {
            let name = spelling(str::from_utf8(read_bytes(body, &mut [0; NAME_BYTES])?).ok()?).ok()?;
            self.names.iter().all(|other| !same(other, &name)).then_some(())?;
            self.names.push(name).ok()?;
        }
        for _ in 0..body.next()? {
            self.add_item(self.item_in(body.next()?)?).ok()?;
        }
        for _ in 0..body.next()? {
            let word = body.next()?;
            self.slots.push((self.item_in(word >> 16)?, self.optional_name(word & 0xFFFF)??)).ok()?;
        }
        for _ in 0..body.next()? {
            let word = body.next()?;
            let (item, difficulty) = (self.item_in(word >> 32)?, self.optional_name(word >> 16 & 0xFFFF)?);
            let value = match word as u8 {
                0 => Value::Begin,
                1 => Value::Off,
                2 => Value::Number(body.next()?),
                3 => Value::Times(Delay { min: Span(body.next()?), max: Span(body.next()?) }),
                4 => Value::Name(self.optional_name(body.next()?)??),
                _ => return None,
            };
            self.add_setting(Setting { spot: Spot { difficulty, item, key: key_in(word >> 8)? }, value }).ok()?;
        }
        self.check().ok()
    }
}

impl Holdings {
    fn write(&self, design: &Design, out: &mut Writer<'_>) {
        out.put(u64::from(self.generation) << 32 | self.per as u64);
        design.all(Key::Pools).zip(self.pools).for_each(|(_, pool)| out.put(pool.to_bits()));
        design.all(Key::Rings).zip(self.rings).for_each(|(_, ring)| write_kit(out, |room| ring?.save(room).ok()));
        if let Some((kind, squad)) = &self.squad {
            out.put(item_word(*kind));
            write_kit(out, |room| squad.save(room).ok());
        }
    }

    fn read(design: &Design, difficulty: Option<Name>, body: &mut Reader<'_>) -> Option<Self> {
        let (word, room) = (body.next()?, &mut [0; KIT_BYTES]);
        let mut holdings = Self::new(Per::at(word & 0xFFFF_FFFF), (word >> 32) as u32);
        for (_, pool) in design.all(Key::Pools).zip(&mut holdings.pools) {
            *pool = Pool::from_bits(body.next()?);
        }
        for index in 0..design.all(Key::Rings).count() {
            let bytes = read_bytes(body, room)?;
            if !bytes.is_empty() {
                holdings.set_ring(index, Ring::restore(bytes).ok()?);
            }
        }
        if holdings.per == Per::Squad {
            let kind =
                design.item_in(body.next()?).filter(|&kind| design.all(Key::Squads).any(|known| known == kind))?;
            let rules = design.at(difficulty).squad(kind).ok()?;
            holdings.squad = Some((kind, Squad::restored(rules, read_bytes(body, room)?)?));
        }
        Some(holdings)
    }
}
