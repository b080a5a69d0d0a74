//! Keeping the lines of a tree in one order.
//!
//! Each pool has a heap of its children, each under the key of its first waiter. A child in which nothing can be granted
//! is unlinked until something in it changes, so a tick never looks at it.

use super::Lines;
use super::entries::Place;
use crate::api::terms::ReadTerms;
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::rows::record::Summary;
use crate::store::extent::PerPool;
use crate::store::heap::{Key, Keyed, Node, Nodes};
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::store::table::Table;

/// A longer line is served without a look ahead, since serving gives up once enough of it is blocked.
const LONGEST_LOOK: u32 = 256;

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

/// Whether a waiter in the line `id` asks only of closed pools. It would be blocked where nobody could pass it, so its
/// turn would do nothing. That is not so if it may rest, and must be parked, nor at a crossing's second pool.
#[inline(always)]
fn is_shut_out<S: Storage>(pools: &Pools<S>, rows: &Rows<S>, id: usize, row: usize) -> bool {
    let terms = rows.terms(row);
    let first = terms.pool(0).unwrap_or(id);
    let is_closed = |at| {
        let pool = terms.pool(at).unwrap_or(first);
        let lacks_slot = |id: usize| pools[id].is(Traits::SLOTS) && pools[id].open_slots & terms.choice(at).slots == 0;
        pools.admits_nothing(pool) && !(pools.may_any_be(Traits::SLOTS) && pools.path(pool).any(lacks_slot))
    };
    pools.is_just_nested(id)
        && !rows.summary(row).intersects(Summary::NAMES_SHARED | Summary::NAMES_PERSONAL)
        && (0..terms.fallbacks() + 1).all(is_closed)
}

impl<S: Storage> Lines<S> {
    /// Whether a pool has anyone in its own line, or a linked child.
    #[inline(always)]
    pub fn may_serve(&self, pool: usize) -> bool {
        let queue = &self.queues[pool];
        queue.sorted.first().is_some() | queue.loose.first().is_some() | queue.branches.first().is_some()
    }

    /// Whether going through a pool's waiters, and those below it, could do anything.
    #[inline(always)]
    fn is_worth_serving(&self, pools: &Pools<S>, rows: &Rows<S>, id: usize) -> bool {
        self.may_serve(id)
            && !self.is_closed(pools, id)
            && !(pools[id].is(Traits::MEETS) && self.is_stalled(pools, rows, id))
    }

    #[inline(never)]
    fn is_stalled(&self, pools: &Pools<S>, rows: &Rows<S>, id: usize) -> bool {
        self.queues[id].branches.first().is_none()
            && self.waiting(id) <= LONGEST_LOOK
            && self.queued(id).all(|row| is_shut_out(pools, rows, id, row))
    }

    /// Whether a pool is closed, and there is nobody to serve in those above it.
    #[inline(always)]
    pub fn sleeps_alone(&self, pools: &Pools<S>, pool: usize) -> bool {
        pools.admits_nothing(pool) && !pools.path(pool).skip(1).any(|id| self.may_serve(id))
    }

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
        if !pools.admits_nothing(pool) || self.queues[pool].linked {
            self.wake(pool);
        }
    }

    /// The same, for a waiter that has joined.
    #[inline(always)]
    pub fn wake_for(&mut self, pools: &Pools<S>, rows: &Rows<S>, pool: usize, row: usize) {
        if !pools[pool].is(Traits::MEETS) || self.queues[pool].linked || !is_shut_out(pools, rows, pool, row) {
            self.wake_if_open(pools, pool);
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
    fn first_below(&mut self, rows: &Rows<S>, id: usize) -> Option<Key> {
        Key::first_of(self.first_key(rows, id), self.queues[id].branches.first().map(|child| self.branches[child].key))
    }

    /// The first waiter in a tree that has no closed pool on its path.
    #[inline(always)]
    pub fn front(&mut self, pools: &Pools<S>, rows: &Rows<S>, root: usize) -> Option<usize> {
        if !pools[root].is(Traits::HAS_CHILDREN) {
            return if self.is_closed(pools, root) { None } else { self.first(rows, root) };
        }
        while self.is_worth_serving(pools, rows, root) {
            let row = self.first_below(rows, root)?.id as usize;
            let (pool, mut highest_closed) = (rows.known(row).pool(), None);
            for id in pools.path(pool).take_while(|&id| id != root) {
                if self.is_closed(pools, id) {
                    highest_closed = Some(id);
                }
            }
            let Some(closed) = highest_closed else {
                if self.has_loose(pool) && self.place(row) == Place::Loose {
                    self.sort(rows, pool, row);
                }
                return Some(row);
            };
            self.link(pools, rows, closed, None);
        }
        None
    }

    /// Corrects the key of each pool from `pool` up. From `stop` up, it links none that is not linked already.
    #[inline(always)]
    pub fn link(&mut self, pools: &Pools<S>, rows: &Rows<S>, mut pool: usize, stop: Option<usize>) {
        let mut stopped = false;
        while let Some(parent) = pools[pool].parent() {
            stopped |= Some(pool) == stop;
            let linked = self.queues[pool].linked;
            if stopped && !linked {
                return;
            }
            if self.is_worth_serving(pools, rows, pool) {
                self.link_to(rows, parent, pool);
            } else if linked {
                self.unlink(parent, pool);
            }
            pool = parent;
        }
    }

    /// Links `child` under the key of its first waiter.
    #[inline(never)]
    fn link_to(&mut self, rows: &Rows<S>, parent: usize, child: usize) {
        let Some(key) = self.first_below(rows, child) else { return };
        self.watch_loose(child, self.has_loose(child));
        if core::mem::replace(&mut self.queues[child].linked, true) {
            if self.branches[child].key == key {
                return;
            }
            self.queues[parent].branches.remove(&mut self.branches, child);
        }
        self.branches[child].key = key;
        self.queues[parent].branches.push(&mut self.branches, child);
    }

    #[inline(never)]
    fn unlink(&mut self, parent: usize, child: usize) {
        self.watch_loose(child, false);
        self.queues[child].linked = false;
        self.queues[parent].branches.remove(&mut self.branches, child);
    }

    #[inline(always)]
    fn watch_loose(&mut self, child: usize, has_loose: bool) {
        if has_loose {
            self.loose_branches.insert::<ALONE>(child);
        } else if !self.loose_branches.is_empty() {
            self.loose_branches.remove(child);
        }
    }

    /// For a pool that is about to move or to be removed.
    pub fn detach(&mut self, pools: &Pools<S>, id: usize) {
        if let Some(parent) = pools[id].parent() {
            self.count(pools, parent, -self.waiting(id).cast_signed());
            if self.queues[id].linked {
                self.unlink(parent, id);
            }
            self.wake(parent);
        }
        self.woken.remove(id);
    }

    /// For a pool that has moved.
    pub fn attach(&mut self, pools: &Pools<S>, id: usize) {
        pools[id].parent().inspect(|&parent| self.count(pools, parent, self.waiting(id).cast_signed()));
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
