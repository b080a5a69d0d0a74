//! The calls that change an encounter. Each is all or nothing.

use heapless::Vec;

use super::design::{ATTACKS, COOLDOWNS, Design, Item};
use super::error::{EncounterError, Problem, Result};
use super::holdings::{Holdings, row_of};
use super::tuning::Tuning;
use super::{Attack, Encounter, Owner};
use crate::api::terms::CHOICES;
use crate::kit::{KitError, Scoring, Squad};
use crate::rules_file::{Key, Per};
use crate::{ArbiterIn, Ask, Cooldown, Error, StorageMut};

/// Where a pool's handle is kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    /// In an owner's holdings.
    pub row: u8,
    /// The whole encounter shares the pool.
    pub is_shared: bool,
}

impl Place {
    fn of(tuning: Tuning<'_>, pool: Item) -> Result<Self> {
        Ok(Self { row: row_of(tuning.design, pool) as u8, is_shared: tuning.per(pool)? == Per::Encounter })
    }
}

/// An attack, with all its names looked up.
#[derive(Clone, Debug)]
pub(super) struct Ready {
    /// Of no pool.
    pub ask: Ask,
    pub place: Place,
    /// If any fallback asks another pool: for each that does, where that is.
    pub elsewhere: Option<[Option<Place>; CHOICES - 1]>,
    pub is_for_squads: bool,
    pub cost: u16,
    pub choices: Vec<Attack, CHOICES, u8>,
    pub scoring: Option<Scoring>,
}

/// What a design has become in one arbiter.
#[derive(Clone, Debug)]
pub(super) struct Live<const OWNERS: usize> {
    pub attacks: Vec<Ready, ATTACKS>,
    pub cooldowns: Vec<Cooldown, COOLDOWNS>,
    pub shared: Holdings,
    pub owners: Vec<Holdings, OWNERS>,
    /// That of the last owner added.
    pub generation: u32,
}

fn check_rows(arbiter: &ArbiterIn<impl StorageMut>, rows: usize) -> Result<()> {
    let spare = arbiter.spare_pools();
    let text = format_args!("the arbiter has room for {spare} more pools and cooldowns, and this needs {rows}");
    let problem = Problem::Refused(KitError::Arbiter(Error::PoolTableFull));
    if rows <= spare { Ok(()) } else { Err(EncounterError::new(problem, text)) }
}

impl<const OWNERS: usize> Live<OWNERS> {
    fn retune(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, tuning: Tuning<'_>) -> Result<()> {
        self.check(arbiter, tuning)?;
        for (at, item) in tuning.design.all(Key::Cooldowns).enumerate() {
            let (scope, time) = tuning.cooldown(item)?;
            match self.cooldowns.get(at) {
                Some(&cooldown) => arbiter.set_cooldown(cooldown, time)?,
                None if tuning.is_on(item, Key::FromEnd) => {
                    _ = self.cooldowns.push(arbiter.add_cooldown_from_end(scope, time)?);
                }
                None => _ = self.cooldowns.push(arbiter.add_cooldown(scope, time)?),
            }
        }
        self.shared.apply(None, arbiter, tuning)?;
        for owner in self.owners.iter_mut().filter(|owner| owner.generation != 0) {
            owner.apply(Some(&self.shared), arbiter, tuning)?;
        }
        self.prepare_attacks(tuning)
    }

    fn check(&self, arbiter: &ArbiterIn<impl StorageMut>, tuning: Tuning<'_>) -> Result<()> {
        // Also for pools that no owner has yet, so that a fault shows at the load and not at a later spawn.
        for &item in &tuning.design.items {
            match item.kind {
                Key::Pools | Key::Squads => tuning.check_rules(item, &tuning.resolved(item)?, arbiter.sizes().lanes)?,
                Key::Rings => tuning.check_ring(item, arbiter.sizes().lanes)?,
                _ => {}
            }
        }
        if !self.cooldowns.iter().all(|&cooldown| arbiter.check_cooldown(cooldown).is_ok()) {
            return Err(Error::UnknownCooldown.into());
        }
        let mut rows = tuning.design.all(Key::Cooldowns).skip(self.cooldowns.len()).count();
        rows += self.shared.check(None, arbiter, tuning)?;
        for owner in self.owners.iter().filter(|owner| owner.generation != 0) {
            rows += owner.check(Some(&self.shared), arbiter, tuning)?;
        }
        check_rows(arbiter, rows)
    }

    pub fn prepare_attacks(&mut self, tuning: Tuning<'_>) -> Result<()> {
        self.attacks.clear();
        for attack in tuning.design.all(Key::Attacks) {
            let (pool, choices) = (tuning.asked(attack)?, tuning.choices(attack)?);
            let mut places = [None; CHOICES - 1];
            for (place, fallback) in places.iter_mut().zip(choices.iter().skip(1)) {
                *place = (fallback.pool != pool).then(|| Place::of(tuning, fallback.pool)).transpose()?;
            }
            let _ = self.attacks.push(Ready {
                ask: tuning.ask(attack, &choices, &self.cooldowns)?,
                place: Place::of(tuning, pool)?,
                elsewhere: places.iter().any(Option::is_some).then_some(places),
                is_for_squads: pool.kind == Key::Squads,
                cost: choices.first().map_or(1, |own| own.cost),
                choices: choices.iter().map(|choice| Attack(tuning.design.index_of(choice.attack) as u16)).collect(),
                scoring: tuning.scoring_of(attack)?,
            });
        }
        Ok(())
    }
}

impl<const OWNERS: usize> Encounter<OWNERS> {
    /// Adds the design's pools and cooldowns to the arbiter, or, on a later call, retunes them in mid-fight.
    ///
    /// A reload loses no ticket and no place in line, and keeps the difficulty and every handle. It may add things, and
    /// change any number or time. It is refused as [`Problem::NeedsRestart`] if it would remove a pool, ring, squad,
    /// cooldown or attack, or move one: to another parent, owner, lane, scope, start or pool, to or from having a line,
    /// slots or groups, from named slots to numbered ones, or to another number of positions.
    ///
    /// It is for loading screens and tools: it takes time, and about 100 KB of stack.
    pub fn load(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, design: &Design) -> Result<()> {
        if let Some(name) = self.difficulty() {
            design.find(&[Key::Difficulty], name)?;
        }
        let mut merged = self.design.clone();
        merged.adopt(design)?;
        // The design is good, so only what earlier ones have left, such as names for slots, can be at fault.
        merged.check().map_err(|error| EncounterError::new(Problem::NeedsRestart, error))?;
        let tuning = merged.at(self.difficulty);
        tuning.keeps_shape_of(self.tuning(), "a reload")?;
        self.live.retune(arbiter, tuning)?;
        self.design = merged;
        Ok(())
    }

    /// Retunes the fight to a difficulty, or with `None` to the file's plain settings. As in a reload, nothing is lost.
    pub fn set_difficulty(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, name: Option<&str>) -> Result<()> {
        let difficulty = name.map(|name| self.design.find(&[Key::Difficulty], name)).transpose()?.map(|item| item.name);
        self.live.retune(arbiter, self.design.at(difficulty))?;
        self.difficulty = difficulty;
        Ok(())
    }

    /// Adds a player, or anything else that is attacked, with its own rings and `per = "target"` pools.
    pub fn add_target(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>) -> Result<Owner> {
        self.add_owner(arbiter, Per::Target, None)
    }

    /// Adds an empty [`Squad`] of a kind that the file names, with its own `per = "squad"` pools.
    pub fn add_squad(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, kind: &str) -> Result<Owner> {
        let kind = self.design.find(&[Key::Squads], kind)?;
        self.add_owner(arbiter, Per::Squad, Some((kind, Squad::new(self.tuning().squad(kind)?)?)))
    }

    fn add_owner(
        &mut self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        per: Per,
        squad: Option<(Item, Squad)>,
    ) -> Result<Owner> {
        let (tuning, Live { shared, owners, generation, .. }) = (self.design.at(self.difficulty), &mut self.live);
        let index = owners.iter().take_while(|owner| owner.generation != 0).count();
        if index == OWNERS {
            return Err(EncounterError::too_many(OWNERS, "targets and squads, as its type says"));
        }
        let mut new = Holdings { squad, ..Holdings::new(per, generation.checked_add(1).unwrap_or(1)) };
        check_rows(arbiter, new.check(Some(shared), arbiter, tuning)?)?;
        // It fails only if the game has changed or moved a shared pool that is further up than a parent.
        new.build(shared, arbiter, tuning).inspect_err(|_| new.remove(arbiter))?;
        *generation = new.generation;
        match owners.get_mut(index) {
            Some(vacant) => *vacant = new,
            None => _ = owners.push(new),
        }
        Ok(Owner { index: index as u32, generation: *generation })
    }

    /// Moves the members of `from`, with their tickets, to `into`, as [`Squad::merge`] does, and removes `from`.
    ///
    /// The two must be of one kind, so that the members' attacks and slots mean the same there. Claims that were made
    /// directly on the `per = "squad"` pools of `from` end with those.
    pub fn merge_squads(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, from: Owner, into: Owner) -> Result<()> {
        let (kind, mut leaving) = self.squad_of(from)?.clone();
        if self.squad_of(into)?.0 != kind {
            return Err(EncounterError::new(Problem::UnknownOwner, "only squads of one kind can merge"));
        } else if from == into {
            return Ok(());
        }
        self.squad_mut(into)?.merge(arbiter, &mut leaving)?;
        *self.squad_mut(from)? = leaving;
        self.remove(arbiter, from)
    }

    /// Removes a target or a squad, and its pools. The next tick reports each claim that ended.
    pub fn remove(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, owner: Owner) -> Result<()> {
        self.holdings_mut(owner).map(|holdings| holdings.remove(arbiter))
    }
}
