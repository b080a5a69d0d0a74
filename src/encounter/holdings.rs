//! The live pools, rings and squad of one owner, and how they are brought into step with a design.
//!
//! Building and retuning are one pair of passes: `check` finds all that could fail, and then `apply` cannot.

use heapless::Vec;

use super::check::has_line;
use super::design::{Design, Item, POOLS, RINGS};
use super::error::{EncounterError, Problem, Result};
use super::tuning::Tuning;
use crate::kit::{Ring, RingRules, Squad, retune};
use crate::rules_file::{Key, Per};
use crate::{ArbiterIn, Pool, PoolRules, StorageMut};

pub(super) const NO_POOL: Pool = Pool::from_bits(0);

#[derive(Clone, Debug)]
pub(super) struct Holdings {
    pub per: Per,
    /// Zero if the owner was removed.
    pub generation: u32,
    /// What an attack may ask: the design's pools, then each ring's attacks. Those of other owners are `NO_POOL`.
    pub pools: [Pool; POOLS + RINGS],
    pub rings: [Option<Ring>; RINGS],
    pub squad: Option<(Item, Squad)>,
}

/// An item's place in `Holdings::pools`. A squad's is past the end.
pub(super) fn row_of(design: &Design, item: Item) -> usize {
    match item.kind {
        Key::Pools => design.index_of(item),
        Key::Rings => POOLS + design.index_of(item),
        _ => POOLS + RINGS,
    }
}

impl Holdings {
    pub const fn new(per: Per, generation: u32) -> Self {
        Self { per, generation, pools: [NO_POOL; POOLS + RINGS], rings: [None; RINGS], squad: None }
    }

    pub fn pool(&self, design: &Design, item: Item) -> Option<Pool> {
        self.pools.get(row_of(design, item)).copied().filter(|&pool| pool != NO_POOL)
    }

    pub fn ring(&self, design: &Design, item: Item) -> Option<Ring> {
        self.rings.get(design.index_of(item)).copied().flatten()
    }

    pub fn set_ring(&mut self, index: usize, ring: Ring) {
        if let (Some(place), Some(attacks)) = (self.rings.get_mut(index), self.pools.get_mut(POOLS + index)) {
            (*place, *attacks) = (Some(ring), ring.attacks());
        }
    }

    /// The pools and rings that this owner should have, each after its parents.
    fn due(&self, tuning: Tuning<'_>) -> Result<impl Iterator<Item = Item> + use<>> {
        let mut due = Vec::<_, { POOLS + RINGS }>::new();
        for item in tuning.design.all(Key::Pools).chain(tuning.design.all(Key::Rings)) {
            if tuning.per(item)? == self.per {
                let _ = due.push((tuning.reach(item)?.len(), due.len(), item));
            }
        }
        due.sort_unstable_by_key(|&(depth, at, _)| (depth, at));
        Ok(due.into_iter().map(|(.., item)| item))
    }

    /// An item's parent or second parent, if it has been added: this owner's, or one that all share.
    pub fn above(&self, shared: Option<&Self>, tuning: Tuning<'_>, item: Item, key: Key) -> Result<Option<Pool>> {
        let of = |parent| self.pool(tuning.design, parent).or_else(|| shared?.pool(tuning.design, parent));
        Ok(tuning.above(item, key)?.and_then(of))
    }

    /// Returns the rows of the pool table that `apply` would take.
    pub fn check(
        &self,
        shared: Option<&Self>,
        arbiter: &ArbiterIn<impl StorageMut>,
        tuning: Tuning<'_>,
    ) -> Result<usize> {
        let mut rows = 0;
        for item in self.due(tuning)? {
            let (pool, parent) = (self.pool(tuning.design, item), self.above(shared, tuning, item, Key::Parent)?);
            if pool.is_some_and(|pool| arbiter.parent(pool).is_ok_and(|live| live != parent)) {
                return Err(tuning.fault(item, Key::Parent, Problem::NeedsRestart, "the game has moved the pool"));
            }
            match (pool, self.ring(tuning.design, item)) {
                (Some(_), Some(ring)) if item.kind == Key::Rings => {
                    let RingRules { grid, attacks, .. } = tuning.ring(item)?;
                    let changes = ring.changes(grid, attacks);
                    changes
                        .into_iter()
                        .try_for_each(|(pool, rules)| check_retune(arbiter, pool, rules, tuning, item))?;
                }
                (Some(pool), _) => check_retune(arbiter, pool, tuning.rules(item)?, tuning, item)?,
                (None, _) => {
                    for key in [Key::Parent, Key::SecondParent] {
                        let Some(above) = self.above(shared, tuning, item, key)? else { continue };
                        let checked = arbiter.check_child(above, tuning.rules(item)?);
                        checked.map_err(|error| tuning.blame(item, key, error))?;
                    }
                    rows += if item.kind == Key::Rings { 2 } else { 1 };
                }
            }
        }
        if let Some((item, squad)) = &self.squad {
            let rules = tuning.rules(*item)?;
            squad.pools(arbiter).try_for_each(|pool| check_retune(arbiter, pool, rules, tuning, *item))?;
        }
        Ok(rows)
    }

    pub fn apply(
        &mut self,
        shared: Option<&Self>,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        tuning: Tuning<'_>,
    ) -> Result<()> {
        for item in self.due(tuning)? {
            let (cap, index) = (self.above(shared, tuning, item, Key::Parent)?, tuning.design.index_of(item));
            let second = self.above(shared, tuning, item, Key::SecondParent)?;
            if item.kind == Key::Rings {
                let rules = RingRules { cap, ..tuning.ring(item)? };
                match self.ring(tuning.design, item) {
                    Some(ring) => ring.set_rules(arbiter, rules.grid, rules.attacks)?,
                    None => self.set_ring(index, Ring::new(arbiter, rules)?),
                }
            } else if let Some(pool) = self.pools.get_mut(index) {
                let rules = tuning.rules(item)?;
                match (cap, second) {
                    _ if *pool != NO_POOL => arbiter.set_rules(*pool, rules)?,
                    (Some(cap), Some(second)) => *pool = arbiter.add_crossing(cap, second, rules)?,
                    (Some(cap), None) => *pool = arbiter.add_child(cap, rules)?,
                    (None, _) => *pool = arbiter.add_pool(rules)?,
                }
            }
        }
        if let Some((item, squad)) = &mut self.squad {
            squad.set_rules(arbiter, tuning.squad(*item)?)?;
        }
        Ok(())
    }

    /// The first `apply`, which also gives a squad its own cap. No later design can name another.
    pub fn build(&mut self, shared: &Self, arbiter: &mut ArbiterIn<impl StorageMut>, tuning: Tuning<'_>) -> Result<()> {
        self.apply(Some(shared), arbiter, tuning)?;
        let Some(&(kind, _)) = self.squad.as_ref() else { return Ok(()) };
        let cap = self.above(Some(shared), tuning, kind, Key::SecondParent)?;
        Ok(self.squad.iter_mut().try_for_each(|(_, squad)| squad.set_cap(arbiter, cap))?)
    }

    /// A pool may have gone with its parent, or at the game's own hand, so errors do not matter here.
    pub fn remove(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>) {
        self.squad.iter_mut().for_each(|(_, squad)| squad.disband(arbiter));
        self.rings.iter().flatten().for_each(|ring| _ = ring.remove(arbiter));
        self.pools.iter().for_each(|&pool| _ = arbiter.remove_pool(pool));
        *self = Self::new(Per::Encounter, 0);
    }
}

/// Designs agree on a pool's line and slots, but the game may have changed the pool itself.
fn check_retune(
    arbiter: &ArbiterIn<impl StorageMut>,
    pool: Pool,
    rules: PoolRules,
    tuning: Tuning<'_>,
    item: Item,
) -> Result<()> {
    let blame = |error| tuning.blame(item, item.kind, EncounterError::from(error));
    let (old, new) = (arbiter.rules(pool).map_err(blame)?, retune::check(arbiter, pool, rules).map_err(blame)?);
    if (has_line(&old), old.slots.is_empty()) == (has_line(&new), new.slots.is_empty()) {
        return Ok(());
    }
    Err(tuning.fault(item, item.kind, Problem::NeedsRestart, "the game has changed whether it has a line or slots"))
}
