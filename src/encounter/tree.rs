//! How a design's pools stand to each other: parents, second parents and owners.

use heapless::Vec;

use super::design::Item;
use super::error::{Problem, Result};
use super::tuning::Tuning;
use crate::Error;
use crate::pools::MAX_DEPTH;
use crate::rules_file::{Key, Per, Word};

/// Who has a copy of a thing that needs both, if anyone does.
pub(super) fn owner_of_both(one: Per, other: Per) -> Option<Per> {
    match (one, other) {
        (Per::Encounter, per) | (per, Per::Encounter) => Some(per),
        _ => (one == other).then_some(one),
    }
}

impl Tuning<'_> {
    /// The pool that `key`, which is one of the two kinds of parent, names.
    pub fn above(self, pool: Item, key: Key) -> Result<Option<Item>> {
        self.named(pool, key, &[Key::Pools]).next().transpose()
    }

    pub fn parent(self, pool: Item) -> Result<Option<Item>> {
        self.above(pool, Key::Parent)
    }

    pub fn second_parent(self, pool: Item) -> Result<Option<Item>> {
        self.above(pool, Key::SecondParent)
    }

    /// A pool, ring or squad, and the pools above it by first parents, from the top down.
    pub fn path(self, pool: Item) -> Result<Vec<Item, MAX_DEPTH>> {
        let (mut path, mut next) = (Vec::new(), Some(pool));
        while let Some(item) = next {
            if path.contains(&item) {
                return Err(self.fault(item, Key::Parent, Problem::BadSetting, "the pool is below itself"));
            }
            path.insert(0, item).map_err(|_| self.blame(pool, Key::Parent, Error::TooDeep))?;
            next = self.parent(item)?;
        }
        Ok(path)
    }

    /// Each pool that its tickets draw on: its path, and then the rest of its second parent's.
    pub fn reach(self, pool: Item) -> Result<Vec<Item, { 2 * MAX_DEPTH }>> {
        let (path, second) = (self.path(pool)?, self.second_parent(pool)?.map(|it| self.path(it)).transpose()?);
        Ok(path.iter().chain(second.iter().flatten().filter(|it| !path.contains(it))).copied().collect())
    }

    pub fn in_one_tree(self, one: Item, other: Item) -> Result<bool> {
        Ok(self.path(one)?.first() == self.path(other)?.first())
    }

    /// A pool below one that exists for each target or squad does so too. Rings and squads fight a target.
    pub fn per(self, pool: Item) -> Result<Per> {
        let own = self.per_by_path(pool)?;
        let Some(second) = self.second_parent(pool)? else { return Ok(own) };
        let second = self.per_by_path(second)?;
        if pool.kind == Key::Squads {
            let text = "a squad has this cap against all its targets, so it cannot be a pool that each target has";
            let fault = || self.fault(pool, Key::SecondParent, Problem::BadSetting, text);
            return (second != Per::Target).then_some(own).ok_or_else(fault);
        }
        let is_free = self.number(pool, Key::Per).is_none();
        let both = owner_of_both(own, second).filter(|&both| is_free || both == own);
        both.ok_or_else(|| self.owners_clash(pool, Key::SecondParent, own, second))
    }

    fn per_by_path(self, pool: Item) -> Result<Per> {
        self.path(pool)?.into_iter().try_fold(Per::Encounter, |above, item| {
            let own =
                if item.kind == Key::Pools { self.number(item, Key::Per).map(Per::at) } else { Some(Per::Target) };
            match own.unwrap_or(above) {
                own if above == Per::Encounter || own == above => Ok(own),
                own => Err(self.owners_clash(item, Key::Parent, own, above)),
            }
        })
    }

    fn owners_clash(self, pool: Item, key: Key, own: Per, above: Per) -> super::EncounterError {
        let (own, above) = (own.word(), above.word());
        let text = format_args!("it has one for each {own}, so its parent cannot have one for each {above}");
        self.fault(pool, key, Problem::BadSetting, text)
    }

    /// How many it grants to at once.
    pub fn together(self, pool: Item) -> u16 {
        self.number(pool, Key::Together).map_or(1, |count| (count as u16).max(1))
    }

    /// At any difficulty.
    pub fn ever_grants_to_groups(self, pool: Item) -> bool {
        self.design.difficulty_names().any(|name| self.design.at(name).together(pool) > 1)
    }

    /// Whether the arbiter would take it below its parents.
    pub fn check_place(self, pool: Item) -> Result<()> {
        for key in [Key::Parent, Key::SecondParent] {
            let Some(above) = self.above(pool, key)? else { continue };
            let refuse = |why| {
                let text = format_args!("`{}` {why}", self.text(above));
                Err(self.fault(pool, key, Problem::BadSetting, text))
            };
            if self.second_parent(above)?.is_some() {
                return refuse("has a `second_parent`, so no pool can be below it");
            } else if self.together(above) > 1 {
                return refuse("grants to several `together`, so no pool can be below it");
            } else if self.parent(pool)?.is_none() {
                return refuse("is the only parent, so give it as `parent`");
            } else if !self.in_one_tree(pool, above)? {
                return refuse("is not in the tree of the `parent`; put both below one pool");
            } else if self.path(above)?.is_full() {
                return Err(self.blame(pool, key, Error::TooDeep));
            }
        }
        let with_slots = self.reach(pool)?.into_iter().filter(|&it| !self.supply(it).is_empty());
        match with_slots.count() {
            0 | 1 => Ok(()),
            _ if !self.supply(pool).is_empty() => Err(self.blame(pool, Key::Slots, Error::SlotsTwice)),
            // If both are on one path, the lower is at fault, and is named in its turn.
            _ if self.second_parent(pool)?.is_none() => Ok(()),
            _ => Err(self.blame(pool, Key::SecondParent, Error::SlotsTwice)),
        }
    }
}
