//! A design at one difficulty: what it says of each item, as the library's own types.

use core::fmt::{self, Display};

use super::design::{Design, Item, Name, Spot};
use super::error::{EncounterError, Problem, Result};
use crate::kit::retune::in_tree;
use crate::kit::{RingRules, Scoring, Split, SquadRules};
use crate::rules_file::{Draft, Key, Value, Word};
use crate::{Delay, Grant, PoolRules, Scope, Slots, Span};

/// The kinds of item that an attack may ask.
pub(super) const ASKED: &[Key] = &[Key::Pools, Key::Rings, Key::Squads];

#[derive(Clone, Copy)]
pub(super) struct Tuning<'a> {
    pub design: &'a Design,
    pub difficulty: Option<Name>,
}

impl Design {
    pub(super) fn at(&self, difficulty: Option<Name>) -> Tuning<'_> {
        Tuning { design: self, difficulty }
    }
}

impl<'a> Tuning<'a> {
    /// Where the file gives this key: under the difficulty, or else in the item's own table.
    pub fn spot(self, item: Item, key: Key) -> Option<Spot> {
        let given = |difficulty| self.design.table(item, difficulty).map(|it| it.spot).find(|spot| spot.key == key);
        given(self.difficulty).or_else(|| given(None))
    }

    /// A key's value, or the items of its list.
    pub fn values(self, item: Item, key: Key) -> impl Iterator<Item = Value<Name>> + Clone {
        let spot = self.spot(item, key);
        let table = self.design.table(item, spot.and_then(|spot| spot.difficulty));
        table.filter(move |it| it.spot.key == key).map(|it| it.value)
    }

    pub fn number(self, item: Item, key: Key) -> Option<u64> {
        self.values(item, key).find_map(Value::number)
    }

    pub fn is_on(self, item: Item, key: Key) -> bool {
        self.number(item, key) == Some(1)
    }

    pub fn real(self, item: Item, key: Key) -> Option<f32> {
        self.number(item, key).map(|bits| f32::from_bits(bits as u32))
    }

    pub fn text(self, item: Item) -> &'a str {
        self.design.text(item.name)
    }

    /// The items that a key names, which must be of these kinds.
    pub fn named(self, item: Item, key: Key, kinds: &'static [Key]) -> impl Iterator<Item = Result<Item>> {
        let found = self.values(item, key).filter_map(Value::name).map(move |it| self.design.resolve(kinds, it));
        found.map(move |found| found.map_err(|error| self.blame(item, key, error)))
    }

    /// An error about one key of an item, or with the item's kind as the key, about all of it.
    pub fn fault(self, item: Item, key: Key, problem: Problem, text: impl Display) -> EncounterError {
        let spot = [(item, key), (item, item.kind), (item.whole(), item.whole().kind)];
        let spot = spot.into_iter().find_map(|(item, key)| self.spot(item, key));
        let place = fmt::from_fn(|f| {
            let under = spot.and_then(|spot| spot.difficulty);
            under.map_or(Ok(()), |name| write!(f, "difficulty.{}.", self.design.text(name)))?;
            write!(f, "{}.{}", item.whole().kind.name(), self.text(item))?;
            match item.kind {
                Key::Grid => f.write_str(".grid")?,
                Key::Rings if !matches!(key, Key::Rings | Key::Parent | Key::Positions) => f.write_str(".attacks")?,
                _ => {}
            }
            (key != item.kind).then(|| write!(f, ".{}", key.name())).transpose()?;
            let when = self.difficulty.filter(|_| under.is_none());
            when.map_or(Ok(()), |name| write!(f, ", at difficulty `{}`", self.design.text(name)))
        });
        let mut error = EncounterError::new(problem, format_args!("{place}: {text}"));
        error.spot = spot;
        error
    }

    /// The same error, with its place.
    pub fn blame(self, item: Item, key: Key, error: impl Into<EncounterError>) -> EncounterError {
        let error = error.into();
        self.fault(item, key, error.problem, error)
    }

    /// The slots that a pool, ring or squad has.
    pub fn supply(self, pool: Item) -> Slots {
        self.values(pool, Key::Slots).fold(Slots::empty(), |slots, value| {
            let unlisted = |name| self.design.slots_named(pool, name).find(|&slot| !slots.contains(slot));
            let numbered = Slots::from_bits_retain(value.number().unwrap_or(0) as u32);
            slots | value.name().and_then(unlisted).unwrap_or(numbered)
        })
    }

    /// The rules that the file gives a pool, a squad, or a ring's grid or attacks, with nothing inherited.
    pub fn own_rules(self, pool: Item) -> Result<PoolRules> {
        let mut draft = Draft::new(match pool.kind {
            Key::Grid => RingRules::default().grid,
            Key::Rings => RingRules::default().attacks,
            Key::Squads if self.parent(pool)?.is_none() => PoolRules::default().grant(Grant::SpotOrRefuse),
            _ => PoolRules::default(),
        });
        let overrides = self.difficulty.into_iter().flat_map(|name| self.design.table(pool, Some(name)));
        for setting in self.design.table(pool, None).chain(overrides).filter(|it| it.spot.key != Key::Slots) {
            draft.set(setting.spot.key, setting.value);
        }
        draft.set(Key::Slots, Value::<Name>::Number(self.supply(pool).bits().into()));
        draft.rules().map_err(|(key, why)| self.fault(pool, key, Problem::BadSetting, why))
    }

    /// The same, to be given to the arbiter.
    pub fn rules(self, pool: Item) -> Result<PoolRules> {
        Ok(in_tree(self.own_rules(pool)?, self.parent(pool)?.is_some()))
    }

    /// With no cap.
    pub fn ring(self, ring: Item) -> Result<RingRules> {
        let positions = self.number(ring, Key::Positions).map_or(RingRules::default().positions, |count| count as u8);
        Ok(RingRules { positions, grid: self.rules(ring.grid())?, attacks: self.rules(ring)?, cap: None })
    }

    pub fn squad(self, squad: Item) -> Result<SquadRules> {
        let (usual, number) = (SquadRules::default(), |key| self.number(squad, key));
        Ok(SquadRules {
            pool: self.rules(squad)?,
            size: number(Key::Size).map_or(usual.size, |size| size as u8),
            radius: self.real(squad, Key::Radius).unwrap_or(usual.radius),
            split: number(Key::Split).map_or(usual.split, Split::at),
            eluded_after: number(Key::EludedAfter).map_or(usual.eluded_after, Span),
        })
    }

    pub fn cooldown(self, cooldown: Item) -> Result<(Scope, Delay)> {
        let time = self.values(cooldown, Key::Time).find_map(Value::times).filter(|time| time.min <= time.max);
        let missing = || self.fault(cooldown, cooldown.kind, Problem::BadSetting, "a cooldown needs a `time`");
        Ok((self.number(cooldown, Key::Scope).map_or(Scope::Personal, Scope::at), time.ok_or_else(missing)?))
    }

    pub fn scoring(self, scoring: Item) -> Scoring {
        let (usual, millis) = (Scoring::default(), |key| self.number(scoring, key).map(|millis| millis as u32));
        Scoring {
            view_above: self.real(scoring, Key::ViewAbove).unwrap_or(usual.view_above),
            view_bonus: millis(Key::ViewBonus).unwrap_or(usual.view_bonus),
            best_range: self.real(scoring, Key::BestRange).unwrap_or(usual.best_range),
            range_penalty: millis(Key::RangePenalty).unwrap_or(usual.range_penalty),
            max_range_penalty: millis(Key::MaxRangePenalty).unwrap_or(usual.max_range_penalty),
            rest_bonus: millis(Key::RestBonus).unwrap_or(usual.rest_bonus),
            max_rest_bonus: millis(Key::MaxRestBonus).unwrap_or(usual.max_rest_bonus),
            off_screen_cost: self.number(scoring, Key::OffScreenCost).map_or(usual.off_screen_cost, |cost| cost as u16),
        }
    }
}
