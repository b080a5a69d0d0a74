//! Pools that last only as long as the agents that are tied to them.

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
        /// The pools that have had ties and have none.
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
}

impl<S: StorageMut> Ties<S> {
    pub fn set(&mut self, index: usize, pool: Option<usize>) {
        if let Some(old) = self.pool_of(index) {
            self.counts[old] -= 1;
            if self.counts[old] == 0 {
                self.abandoned.insert::<ALONE>(old);
            }
        }
        if let Some(new) = pool {
            self.counts[new] += 1;
            self.abandoned.remove(new);
        }
        self.pools[index] = pool.map_or(0, |pool| pool as u16 + 1);
    }

    /// Undoes an agent's tie to a pool that has been removed.
    pub fn cut(&mut self, index: usize, pool: usize) {
        self.set(index, None);
        self.abandoned.remove(pool);
    }
}
