//! All that can be known to be wrong with a design, with no arbiter at hand.

use super::design::{Design, Item};
use super::error::{Problem, Result};
use super::tuning::{ASKED, Tuning};
use crate::kit::Squad;
use crate::rules_file::{Key, Value, Word, key_at_fault, suggest};
use crate::store::extent::MAX_LANES;
use crate::{Error, Grant, PoolRules, Slots};

impl Design {
    pub(super) fn check(&self) -> Result<()> {
        for spot in self.settings.iter().map(|setting| setting.spot).filter(|spot| spot.key.is_section()) {
            // A difficulty changes things, and adds none.
            let known = self.resolve(&[spot.key], spot.item.name);
            known.map_err(|error| self.at(spot.difficulty).blame(spot.item, spot.key, error))?;
        }
        for tuning in self.difficulty_names().map(|name| self.at(name)) {
            // Pools come before the attacks that ask them, so a fault is named at its source.
            self.items.iter().try_for_each(|&item| tuning.check(item))?;
            tuning.keeps_shape_of(self.at(None), "a difficulty")?;
        }
        self.items
            .iter()
            .filter(|item| ASKED.contains(&item.kind))
            .try_for_each(|&pool| self.check_slots_are_used(pool))
    }

    /// A slot that none of its pool's attacks accepts is most likely a typo, and leaves them short of one.
    fn check_slots_are_used(&self, pool: Item) -> Result<()> {
        if self.slot_names(pool).next().is_none() {
            return Ok(());
        }
        let (tunings, mut accepted) = (|| self.difficulty_names().map(|name| self.at(name)), None);
        for (tuning, attack) in tunings().flat_map(|tuning| self.all(Key::Attacks).map(move |attack| (tuning, attack)))
        {
            if tuning.slot_owner(tuning.asked(attack)?)? == Some(pool) {
                *accepted.get_or_insert(Slots::empty()) |= tuning.choice(attack)?.slots;
            }
        }
        let Some(accepted) = accepted else { return Ok(()) };
        let names = || self.slot_names(pool).zip(0..32).map(|(name, slot)| (self.text(name), Slots::only(slot)));
        for tuning in tunings() {
            if let Some((name, _)) = names().find(|&(_, slot)| (tuning.supply(pool) - accepted).contains(slot)) {
                let hint = suggest(name, names().filter(|&(_, slot)| accepted.contains(slot)).map(|(name, _)| name));
                let text = format_args!("no attack accepts the slot `{name}`{hint}");
                return Err(tuning.fault(pool, Key::Slots, Problem::UnknownName, text));
            }
        }
        Ok(())
    }
}

/// Whether waiters stand in line. Taking a line away would lose their places.
pub(super) fn has_line(rules: &PoolRules) -> bool {
    rules.grant != Grant::SpotOrRefuse
}

impl Tuning<'_> {
    fn check(self, item: Item) -> Result<()> {
        if ASKED.contains(&item.kind) {
            self.check_pool(item)?;
        }
        match item.kind {
            Key::Rings => self.check_ring(item, MAX_LANES),
            Key::Squads => Squad::new(self.squad(item)?).map(drop).map_err(|error| self.blame(item, item.kind, error)),
            Key::Cooldowns => self.cooldown(item).map(drop),
            Key::Attacks => self.check_attack(item),
            _ => Ok(()),
        }
    }

    pub fn check_rules(self, pool: Item, rules: &PoolRules, lanes: usize) -> Result<()> {
        rules.check(lanes).map_err(|error| self.blame(pool, key_at_fault(error).unwrap_or(pool.kind), error))
    }

    /// A pool's rules, with what it inherits filled in.
    pub fn resolved(self, pool: Item) -> Result<PoolRules> {
        let mut above = None;
        for item in self.path(pool)? {
            let rules = self.own_rules(item)?.under(above.as_ref());
            let line = |rules: PoolRules| [rules.lane.0, rules.grant as u8, rules.order as u8];
            let differs = above.and_then(|above| (0..3).find(|&at| line(rules)[at] != line(above)[at]));
            if let Some(at) = differs {
                return Err(self.blame(item, [Key::Lane, Key::Grant, Key::Order][at], Error::DiffersFromParent));
            }
            self.check_rules(item, &rules, MAX_LANES)?;
            above = Some(rules);
        }
        Ok(above.unwrap_or_default())
    }

    fn check_pool(self, pool: Item) -> Result<()> {
        let slots = self.values(pool, Key::Slots);
        if self.design.resolve(ASKED, pool.name)? != pool {
            let text = "another pool, ring or squad has this name, so an attack could not tell them apart";
            Err(self.fault(pool, pool.kind, Problem::BadSetting, text))
        } else if self.design.slot_names(pool).next().is_some() && slots.filter_map(Value::number).next().is_some() {
            let text = "once any of a pool's slots has a name, list them all by name";
            Err(self.fault(pool, Key::Slots, Problem::BadSetting, text))
        } else {
            self.check_place(pool).and(self.resolved(pool)).and(self.per(pool)).map(drop)
        }
    }

    pub fn check_ring(self, ring: Item, lanes: usize) -> Result<()> {
        let (rules, attacks) = (self.ring(ring)?, self.resolved(ring)?);
        self.check_rules(ring, &attacks, lanes)?;
        if !(1..=32).contains(&rules.positions) {
            Err(self.fault(ring, Key::Positions, Problem::BadSetting, "a ring has 1 to 32 positions"))
        } else if rules.grid.lane == attacks.lane {
            Err(self.fault(ring.grid(), Key::Lane, Problem::BadSetting, "positions and attacks need different lanes"))
        } else {
            self.check_rules(ring.grid(), &rules.grid_rules(attacks.lane), lanes)
        }
    }

    /// What tickets, places in line and handles rest on: each is a key, what it decides, and a value to compare.
    fn shape(self, item: Item) -> Result<[(Key, &'static str, u64); 11]> {
        let is_pool = item.kind == Key::Grid || ASKED.contains(&item.kind);
        let rules = if is_pool { self.resolved(item)? } else { PoolRules::default() };
        let named = |key| self.values(item, key).find_map(Value::name).map_or(0, |name| name.0.get().into());
        let per = if is_pool { self.per(item)? } else { Word::at(0) };
        let positions = if item.kind == Key::Rings { self.ring(item)?.positions } else { 0 };
        Ok([
            (Key::Parent, "a pool's parent", named(Key::Parent)),
            (Key::SecondParent, "a pool's second parent", named(Key::SecondParent)),
            (Key::Per, "who has a pool of their own", per as u64),
            (Key::Lane, "a pool's lane", rules.lane.0.into()),
            (Key::Grant, "whether a pool has a line", has_line(&rules).into()),
            (Key::Slots, "whether a pool has slots", rules.slots.is_empty().into()),
            (Key::Together, "whether a pool ever grants to groups", self.ever_grants_to_groups(item).into()),
            (Key::Positions, "a ring's number of positions", positions.into()),
            (Key::Scope, "a cooldown's scope", self.number(item, Key::Scope).unwrap_or(0)),
            (Key::FromEnd, "when a cooldown starts", self.is_on(item, Key::FromEnd).into()),
            (Key::Pool, "the pool that an attack asks", named(Key::Pool)),
        ])
    }

    /// Whether a fight can go from `old` to this with nothing lost. The two must number their names alike.
    pub fn keeps_shape_of(self, old: Tuning<'_>, change: &str) -> Result<()> {
        let grids = old.design.all(Key::Rings).map(Item::grid);
        for item in old.design.items.iter().copied().chain(grids) {
            let mut pairs = self.shape(item)?.into_iter().zip(old.shape(item)?);
            if let Some(((key, what, _), _)) = pairs.find(|(new, old)| new != old) {
                let text = format_args!("{change} cannot change {what}, since a fight under way would lose by it");
                return Err(self.fault(item, key, Problem::NeedsRestart, text));
            }
        }
        Ok(())
    }
}
