//! What lasts only while a tick serves the lines: waiters that are set aside, and what is held for the overdue.

use super::Lines;
use crate::api::rules::LookAhead;
use crate::pools::supply::{GAP, LINE, Supply};
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::store::list::{Link, Links, List};
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// A pool's part in this tick's serving.
#[derive(Default)]
pub(super) struct Serving {
    held: Supply,
    /// The tickets of the follow-ups that are left waiting.
    following: Supply,
    /// The waiters that are out of their lines, and that this pool is the last to concern.
    aside: List,
    /// How many it has blocked.
    blocked: u32,
    /// How many offers have drawn on it since it first had anyone to pass.
    offers: u32,
    /// The count of offers at which one of those will have been passed too often. Zero is none.
    closes_at: u32,
    closed: bool,
    next: Link,
}

impl<S: Storage> Lines<S> {
    /// A pool's state as the waiter whose turn it is meets it.
    #[inline(always)]
    pub fn supply(&self, pools: &Pools<S>, id: usize) -> Supply {
        self.with_holds(id, pools.on_offer(id).ignoring(LINE))
    }

    #[inline(always)]
    pub fn with_holds(&self, id: usize, supply: Supply) -> Supply {
        if !self.queues[id].serving {
            return supply;
        }
        supply.plus(self.servings[id].held).with(if self.servings[id].closed { GAP } else { 0 })
    }

    /// Whether the pool has blocked anyone in this tick.
    pub fn has_blocked(&self, id: usize) -> bool {
        self.servings[id].blocked != 0
    }

    #[inline(always)]
    pub fn is_closed_for_tick(&self, id: usize) -> bool {
        self.queues[id].serving && self.servings[id].closed
    }

    #[inline(always)]
    pub fn is_closed(&self, pools: &Pools<S>, id: usize) -> bool {
        pools[id].admits_nothing(self.supply(pools, id))
            || self.is_closed_for_tick(id)
            || pools[id].is(Traits::GROUPED)
                && (self.lacks_partners(pools, id, 0)
                    || self.unsettled.contains(id)
                    || self.lacks_room_for_all(pools, id))
    }

    /// Whether a pool has fewer units free than a group has members.
    fn lacks_room_for_all(&self, pools: &Pools<S>, id: usize) -> bool {
        let least = Supply::of(pools.rules(id).together.into(), 0);
        !pools[id].is(Traits::BYPASSED) && self.supply(pools, id).has_room_for(least, pools[id].capacity).is_err()
    }

    /// Whether a pool would have too few in line for a group, with `more` of them.
    pub fn lacks_partners(&self, pools: &Pools<S>, id: usize, more: u32) -> bool {
        self.waiting(id) + more < pools.rules(id).together.into()
    }

    pub fn following(&self, id: usize) -> Supply {
        self.servings[id].following
    }

    /// Whether this tick has held or counted anything in the pool.
    #[inline(always)]
    pub fn is_serving(&self, id: usize) -> bool {
        self.queues[id].serving
    }
}

impl<S: StorageMut> Lines<S> {
    fn serving(&mut self, id: usize) -> &mut Serving {
        if !core::mem::replace(&mut self.queues[id].serving, true) {
            self.servings[id].next = core::mem::replace(&mut self.header.serving, Link::to(id));
        }
        &mut self.servings[id]
    }

    pub fn hold(&mut self, id: usize, amount: Supply) {
        let serving = self.serving(id);
        serving.held = serving.held.plus(amount);
    }

    pub fn close_for_tick(&mut self, id: usize) {
        self.serving(id).closed = true;
    }

    pub fn add_following(&mut self, id: usize, amount: Supply) {
        let serving = self.serving(id);
        serving.following = serving.following.plus(amount);
    }

    /// Takes the first waiter of `pool` out of the line until the end of the tick. It will be looked at again once
    /// anything changes up to `blocker`. Each later offer that draws on `passed_at` passes it.
    pub fn set_aside(&mut self, pool: usize, row: usize, blocker: usize, passed_at: Option<(usize, u8)>) {
        self.dequeue(pool, row);
        self.serving(blocker);
        self.servings[blocker].aside.push(&mut self.entries, row);
        self.second_links[row] = Links::default();
        if let Some((id, passes_left)) = passed_at {
            let serving = self.serving(id);
            let closes_at = serving.offers + u32::from(passes_left);
            serving.closes_at = if serving.closes_at == 0 { closes_at } else { serving.closes_at.min(closes_at) };
            // Where it is passed, and the count of offers so far.
            self.second_links[row] = Links { prev: Link::to(serving.offers as usize), next: Link::to(id) };
        }
    }

    /// Counts one more waiter that the pool has blocked, and closes it if that is too many.
    pub fn count_blocked(&mut self, id: usize, rule: LookAhead) {
        let serving = self.serving(id);
        serving.blocked += 1;
        serving.closed |= !rule.skips(serving.blocked);
    }

    #[inline(always)]
    pub fn has_set_aside(&self) -> bool {
        self.header.serving != Link::NONE
    }

    /// After an offer that draws on `id`.
    pub fn count_offer(&mut self, pools: &Pools<S>, id: usize) {
        if self.queues[id].serving {
            let serving = &mut self.servings[id];
            serving.offers += 1;
            serving.closed |= serving.offers == serving.closes_at;
            // With less room, those set aside may now be blocked elsewhere or be overdue, and let others in or not.
            pools.due.insert::<ALONE>(id);
        }
    }

    /// Ends every hold, and puts everyone who was set aside back in line with the passes that they have met.
    #[inline(never)]
    pub fn end_serving(&mut self, pools: &Pools<S>, rows: &mut Rows<S>) {
        let first = core::mem::take(&mut self.header.serving).get();
        let mut next = first;
        while let Some(id) = next {
            (self.queues[id].serving, next) = (false, self.servings[id].next.get());
            if self.has_loose(id) && !pools.admits_nothing(id) {
                // A waiter that never had its turn may get ahead of whoever closed the pool, and no tick would hear.
                pools.due.insert::<ALONE>(id);
            }
        }
        next = first;
        while let Some(id) = next {
            let mut aside = core::mem::take(&mut self.servings[id].aside);
            while let Some(row) = aside.pop(&mut self.entries) {
                let (pool, counted) = (rows.known(row).pool(), self.second_links[row]);
                if let Some((at, before)) = counted.next.get().zip(counted.prev.get()) {
                    let passes = u8::try_from(self.servings[at].offers as usize - before).unwrap_or(u8::MAX);
                    rows.record_mut(row).passed = rows.record(row).passed.saturating_add(passes);
                }
                self.queues[pool].sorted.push(&mut self.entries, row);
                if pools[pool].parent().is_some() {
                    let sleeps_at = (!pools[pools.root_of(pool)].is(Traits::TANGLED)).then_some(id);
                    self.link(pools, rows, pool, sleeps_at);
                }
            }
            if pools[id].parent().is_some() && pools[pools.root_of(id)].is(Traits::TANGLED) {
                // It may have been closed by a waiter that is not below it, and so has not linked it again.
                self.link(pools, rows, id, None);
            }
            next = self.servings[id].next.get();
        }
        next = first;
        while let Some(id) = next {
            next = core::mem::take(&mut self.servings[id]).next.get();
        }
    }
}
