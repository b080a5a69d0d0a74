//! From handles back to the designer's names.

use core::fmt::{self, Display, Formatter};

use super::design::Item;
use super::holdings::{Holdings, NO_POOL};
use super::{Attack, Encounter};
use crate::inspect::table::{self, Names, Numbers};
use crate::rules_file::Key;
use crate::{ArbiterIn, Cooldown, Obstacle, Pool, Storage};

impl<const OWNERS: usize> Encounter<OWNERS> {
    /// An attack's name, as the file spells it.
    pub fn name(&self, attack: Attack) -> &str {
        self.item_of(attack).map_or("", |item| self.design.text(item.name))
    }

    /// The name of the pool, ring or kind of squad that an attack asks.
    pub fn asks(&self, attack: Attack) -> &str {
        let pool = self.item_of(attack).and_then(|item| self.tuning().asked(item).ok());
        pool.map_or("", |item| self.design.text(item.name))
    }

    /// The difficulty that is in force.
    pub fn difficulty(&self) -> Option<&str> {
        self.difficulty.map(|name| self.design.text(name))
    }

    /// Every difficulty, in alphabetical order.
    pub fn difficulties(&self) -> impl Iterator<Item = &str> + Clone {
        self.design.all(Key::Difficulty).map(|item| self.design.text(item.name))
    }

    /// A pool's name and its owner's [index](super::Owner::index), as in `player #1`. A pool from elsewhere has its number.
    pub fn pool_name(&self, pool: Pool) -> impl Display {
        fmt::from_fn(move |out| Names::pool(self, pool, out))
    }

    /// What [`explain`](ArbiterIn::explain) or [`would_grant`](ArbiterIn::would_grant) found, with names for numbers.
    pub fn describe(&self, obstacle: Obstacle) -> impl Display {
        fmt::from_fn(move |out| obstacle.write(self, out))
    }

    /// The arbiter's [`table`](ArbiterIn::table) of a pool, with names for numbers.
    pub fn table(&self, arbiter: &ArbiterIn<impl Storage>, pool: Pool) -> impl Display {
        fmt::from_fn(move |out| table::write_named(&arbiter.fight, pool, self, out))
    }

    /// What a pool is, and its owner's index.
    fn identify(&self, pool: Pool) -> Option<(Item, Option<usize>)> {
        let item_in = |holdings: &Holdings| {
            let pools = self.design.all(Key::Pools).zip(holdings.pools);
            let rings = self.design.all(Key::Rings).zip(holdings.rings).filter_map(|(item, ring)| Some((item, ring?)));
            let rings = rings.flat_map(|(item, ring)| [(item, ring.attacks()), (item.grid(), ring.grid())]);
            let squads = holdings.squad.iter().flat_map(|(item, squad)| squad.all_pools().map(|pool| (*item, pool)));
            pools.chain(rings).chain(squads).find(|&(_, own)| own == pool && own != NO_POOL).map(|(item, _)| item)
        };
        let owned = || self.live.owners.iter().enumerate().find_map(|(at, owner)| Some((item_in(owner)?, Some(at))));
        item_in(&self.live.shared).map(|item| (item, None)).or_else(owned)
    }
}

impl<const OWNERS: usize> Names for Encounter<OWNERS> {
    const POOL_WIDTH: usize = 20;

    fn pool(&self, pool: Pool, out: &mut Formatter<'_>) -> fmt::Result {
        let Some((item, owner)) = self.identify(pool) else { return Numbers.pool(pool, out) };
        let mut name = heapless::String::<64>::new();
        let part = if item.kind == Key::Grid { " grid" } else { "" };
        fmt::write(&mut name, format_args!("{}{part}", self.design.text(item.name)))?;
        owner.map_or(Ok(()), |index| fmt::write(&mut name, format_args!(" #{index}")))?;
        out.pad(&name)
    }

    fn cooldown(&self, cooldown: Cooldown, out: &mut Formatter<'_>) -> fmt::Result {
        match self.design.all(Key::Cooldowns).zip(&self.live.cooldowns).find(|&(_, &own)| own == cooldown) {
            Some((item, _)) => out.write_str(self.design.text(item.name)),
            None => Numbers.cooldown(cooldown, out),
        }
    }

    fn slot(&self, pool: Pool, slot: u8, out: &mut Formatter<'_>) -> fmt::Result {
        let owner = self.identify(pool).and_then(|(item, _)| self.tuning().slot_owner(item).ok()?);
        match owner.and_then(|owner| self.design.slot_names(owner).nth(slot.into())) {
            Some(name) => out.write_str(self.design.text(name)),
            None => Numbers.slot(pool, slot, out),
        }
    }
}
