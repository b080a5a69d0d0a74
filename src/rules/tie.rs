//! Pools that last only as long as the agents that are tied to them, or own them.

use crate::store::extent::{PerAgent, PerPool, PoolWords};
use crate::store::marks::Marks;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::store::table::{Table, tables};

tables! {
    struct Ties {
        /// The row of each agent's pool, plus one.
        pools: Table<S, u16, PerAgent>,
        counts: Table<S, u32, PerPool>,
        /// The index of each pool's owner, plus one.
        owners: Table<S, u32, PerPool>,
        /// The lowest row that each agent owns, plus one.
        first_owned: Table<S, u16, PerAgent>,
        /// The next higher row with the same owner, plus one.
        next_owned: Table<S, u16, PerPool>,
        /// The pools that have had ties or an owner, and have neither.
        pub abandoned: Marks<S, PoolWords>,
    }
}

impl<S: Storage> Ties<S> {
    pub fn pool_of(&self, index: usize) -> Option<usize> {
        self.pools[index].checked_sub(1).map(usize::from)
    }

    pub fn has_any(&self, pool: usize) -> bool {
        self.counts[pool] != 0
    }

    pub fn owner_of(&self, pool: usize) -> Option<usize> {
        self.owners[pool].checked_sub(1).map(|index| index as usize)
    }

    /// The pools that an agent owns, by row.
    pub fn owned_by(&self, index: usize) -> impl Iterator<Item = usize> {
        let row = |link: u16| link.checked_sub(1).map(usize::from);
        core::iter::successors(row(self.first_owned[index]), move |&pool| row(self.next_owned[pool]))
    }

    fn note_loss(&self, pool: usize) {
        if !self.has_any(pool) && self.owner_of(pool).is_none() {
            self.abandoned.insert::<ALONE>(pool);
        }
    }
}

impl<S: StorageMut> Ties<S> {
    pub fn set(&mut self, index: usize, pool: Option<usize>) {
        if let Some(old) = self.pool_of(index) {
            self.counts[old] -= 1;
            self.note_loss(old);
        }
        if let Some(new) = pool {
            self.counts[new] += 1;
            self.abandoned.remove(new);
        }
        self.pools[index] = pool.map_or(0, |pool| pool as u16 + 1);
    }

    pub fn set_owner(&mut self, pool: usize, index: Option<usize>) {
        if let Some(old) = self.owner_of(pool) {
            *self.link_to(old, pool) = core::mem::take(&mut self.next_owned[pool]);
            self.owners[pool] = 0;
            self.note_loss(pool);
        }
        if let Some(new) = index {
            self.next_owned[pool] = core::mem::replace(self.link_to(new, pool), pool as u16 + 1);
            self.owners[pool] = new as u32 + 1;
            self.abandoned.remove(pool);
        }
    }

    /// The link in an agent's list that leads to `pool`, or would.
    fn link_to(&mut self, index: usize, pool: usize) -> &mut u16 {
        match self.owned_by(index).take_while(|&owned| owned < pool).last() {
            Some(before) => &mut self.next_owned[before],
            None => &mut self.first_owned[index],
        }
    }

    pub fn forget_agent(&mut self, index: usize) {
        self.set(index, None);
        while let Some(pool) = self.first_owned[index].checked_sub(1) {
            self.set_owner(pool.into(), None);
        }
    }

    /// Undoes an agent's tie to a pool that has been removed.
    pub fn cut(&mut self, index: usize, pool: usize) {
        self.set(index, None);
        self.abandoned.remove(pool);
    }
}
