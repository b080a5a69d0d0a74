//! Keeping the lines of a tree in one order.
//!
//! Each pool has a heap of its children, each under the key of its first waiter. A child in which nothing can be granted
//! is unlinked until something in it changes, so a tick never looks at it.

use super::Lines;
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::store::extent::PerPool;
use crate::store::heap::{Key, Keyed, Node, Nodes};
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::store::table::Table;

#[derive(Default)]
pub(super) struct Branch {
    node: Node,
    key: Key,
}

impl<S: Storage> Nodes for Table<S, Branch, PerPool> {
    #[inline(always)]
    fn node(&self, id: usize) -> &Node {
        &self[id].node
    }
}

impl<S: StorageMut> Keyed for Table<S, Branch, PerPool> {
    #[inline(always)]
    fn node_mut(&mut self, id: usize) -> &mut Node {
        &mut self[id].node
    }

    #[inline(always)]
    fn key(&self, id: usize) -> Key {
        self[id].key
    }
}

impl<S: Storage> Lines<S> {
    /// The children whose waiters may be granted or may hold this pool, and perhaps others.
    pub fn linked_children(&self, pool: usize) -> impl Iterator<Item = usize> {
        self.queues[pool].branches.iter(&self.branches)
    }

    #[inline(always)]
    pub fn has_contenders(&self) -> bool {
        self.header.contenders.first().is_some()
    }
}

impl<S: StorageMut> Lines<S> {
    /// Has the next serving look at a pool's line.
    #[inline(always)]
    pub fn wake(&mut self, pool: usize) {
        self.woken.insert::<ALONE>(pool);
    }

    /// The same, after a change that cannot matter while the pool is closed. Whatever opens it wakes it.
    #[inline(always)]
    pub fn wake_if_open(&mut self, pools: &Pools<S>, pool: usize) {
        if !pools[pool].admits_nothing(pools[pool].supply()) || self.queues[pool].linked {
            self.wake(pool);
        }
    }

    #[inline(always)]
    pub fn start_round(&mut self) {
        self.header.round = self.header.round.wrapping_add(1);
        if !self.loose_branches.is_empty() {
            self.loose_branches.iter().for_each(|pool| self.woken.insert::<ALONE>(pool));
        }
    }

    /// The key of the first waiter in a pool and its linked children.
    #[inline(always)]
    pub fn first_key(&mut self, rows: &Rows<S>, id: usize) -> Option<Key> {
        let own = self.first(rows, id).map(|row| self.entries.key(row));
        let below = self.queues[id].branches.first().map(|child| self.branches[child].key);
        own.into_iter().chain(below).reduce(|own, below| if own.is_before(below) { own } else { below })
    }

    /// The first waiter in a tree that has no closed pool on its path.
    #[inline(always)]
    pub fn front(&mut self, pools: &Pools<S>, rows: &Rows<S>, root: usize) -> Option<usize> {
        if self.is_closed(pools, root) {
            None
        } else if pools[root].is(Traits::HAS_CHILDREN) {
            self.front_of_branches(pools, rows, root)
        } else {
            self.first(rows, root)
        }
    }

    #[inline(never)]
    fn front_of_branches(&mut self, pools: &Pools<S>, rows: &Rows<S>, root: usize) -> Option<usize> {
        loop {
            let row = self.first_key(rows, root)?.id as usize;
            let below_root = pools.path(rows.known(row).pool()).take_while(|&id| id != root);
            match below_root.filter(|&id| self.is_closed(pools, id)).last() {
                Some(closed) => self.link(pools, rows, closed, None),
                None => return Some(row),
            }
        }
    }

    /// Corrects the key of each pool from `pool` up. From `stop` up, it links none that is not linked already.
    #[inline(never)]
    pub fn link(&mut self, pools: &Pools<S>, rows: &Rows<S>, mut pool: usize, stop: Option<usize>) {
        let mut stopped = false;
        while let Some(parent) = pools[pool].parent() {
            stopped |= Some(pool) == stop;
            if stopped && !self.queues[pool].linked {
                return;
            }
            let key = if self.is_closed(pools, pool) { None } else { self.first_key(rows, pool) };
            self.set_branch(parent, pool, key);
            pool = parent;
        }
    }

    /// Links `child` under `key`, or unlinks it.
    #[inline(always)]
    fn set_branch(&mut self, parent: usize, child: usize, key: Option<Key>) {
        let queue = &mut self.queues[child];
        if key.is_some() && queue.loose.first().is_some() {
            self.loose_branches.insert::<ALONE>(child);
        } else if !self.loose_branches.is_empty() {
            self.loose_branches.remove(child);
        }
        let was_linked = core::mem::replace(&mut queue.linked, key.is_some());
        if was_linked.then(|| self.branches[child].key) == key {
            return;
        }
        let branches = &mut self.queues[parent].branches;
        if was_linked {
            branches.remove(&mut self.branches, child);
        }
        if let Some(key) = key {
            self.branches[child].key = key;
            branches.push(&mut self.branches, child);
        }
    }

    /// For a pool that is about to be removed, and has no claims left.
    pub fn forget_pool(&mut self, pools: &Pools<S>, id: usize) {
        if let Some(parent) = pools[id].parent() {
            self.set_branch(parent, id, None);
            self.wake(parent);
        }
        self.woken.remove(id);
    }

    /// Has a tree or a shared cooldown wait for its turn, which comes when `key` is the lowest of all.
    pub fn contend(&mut self, id: usize, key: Key) {
        if core::mem::replace(&mut self.queues[id].linked, true) {
            self.header.contenders.remove(&mut self.branches, id);
        }
        self.branches[id].key = key;
        self.header.contenders.push(&mut self.branches, id);
    }

    #[inline(always)]
    pub fn next_contender(&mut self) -> Option<usize> {
        self.header.contenders.pop(&mut self.branches).inspect(|&id| self.queues[id].linked = false)
    }
}
