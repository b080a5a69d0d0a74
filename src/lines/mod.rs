//! Who waits and holds where, and who is next.
//!
//! A line has two parts. Waiters whose priorities stand still are *sorted* in a heap, so serving them is logarithmic.
//! One whose priority changes becomes *loose*: it is in a plain list, further changes cost the tick nothing, and it is
//! looked at only when the pool has room. If its priority is then as it was at the last look, it is sorted again.

mod branches;
pub(crate) mod entries;
mod holds;
mod loose;

use core::iter;

use self::branches::Branch;
use self::entries::{ByKey, Entries, Entry, Filing, Place};
use self::holds::Serving;
use self::loose::Look;
use crate::api::rules::Order;
use crate::api::time::Instant;
use crate::pools::Pools;
use crate::rows::Rows;
use crate::rows::record::Summary;
use crate::store::extent::{One, PerPool, PerRow, PoolWords};
use crate::store::heap::{Heap, Key};
use crate::store::list::{Link, Links, List};
use crate::store::marks::Marks;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::store::table::{Table, tables};

/// What a plain turn touches of a pool's lists.
#[derive(Default)]
#[repr(align(32))]
struct Queue {
    sorted: Heap,
    loose: List,
    holders: List,
    /// The children whose waiters may be grantable, each under the key of its first.
    branches: Heap,
    /// How many are in line here and below.
    waiting: u32,
    /// It is in its parent's `branches`, or among the contenders.
    linked: bool,
    /// Its [`Serving`] is in use.
    serving: bool,
}

#[derive(Default)]
struct Header {
    /// Counts ticks, to tell whether a pool's loose waiters have been looked at in this one.
    round: u32,
    /// The trees and shared cooldowns that wait for their turn in this tick, each under the key of its first waiter.
    contenders: Heap,
    /// A chain through the pools whose [`Serving`] is in use.
    serving: Link,
    /// The holders that wait for a follow-up, the latest first.
    follow_ups: List,
    oldest_follow_up: Link,
    /// When the tick will next go through the hungry rows.
    next_sweep: Instant,
}

tables! {
    struct Lines {
        header: Table<S, Header, One>,
        entries: Entries<S>,
        /// For a row that is in two lists: a parked waiter, a holder with a follow-up, or a would-be thief. An offer
        /// keeps its time here, and a waiter that is set aside its count of passes.
        second_links: Table<S, Links, PerRow>,
        queues: Table<S, Queue, PerPool>,
        parked: Table<S, List, PerPool>,
        /// The rows that each pool or cooldown has turned away and that still ask, the longest waiting first.
        hungry: Table<S, Heap, PerPool>,
        /// The pools and cooldowns that may have any.
        pub with_hungry: Marks<S, PoolWords>,
        /// Those of the pools where some hungry row may name a shared cooldown.
        pub hungry_for_shared: Marks<S, PoolWords>,
        /// The shared cooldowns that have hungry rows.
        pub hungry_for_cooldown: Marks<S, PoolWords>,
        /// The pools where some row may be hungry as at a crossing's second pool.
        pub hungry_across: Marks<S, PoolWords>,
        /// The pools whose offers to a group are out.
        pub unsettled: Marks<S, PoolWords>,
        looks: Table<S, Look, PerPool>,
        branches: Table<S, Branch, PerPool>,
        servings: Table<S, Serving, PerPool>,
        /// The pools whose lines the next serving must look at.
        pub woken: Marks<S, PoolWords>,
        /// A spare set, for a step that gathers pools before it works on them.
        pub gathered: Marks<S, PoolWords>,
        /// The linked children that have loose waiters, and whose keys may therefore change unseen.
        loose_branches: Marks<S, PoolWords>,
    }
}

impl<S: Storage> Lines<S> {
    #[inline(always)]
    pub fn entry(&self, row: usize) -> &Entry {
        &self.entries[row]
    }

    #[inline(always)]
    pub fn place(&self, row: usize) -> Place {
        self.entries.filings[row].place()
    }

    #[inline(always)]
    pub fn is_on_cooldown(&self, row: usize) -> bool {
        self.entries.filings[row].is_on_cooldown()
    }

    #[inline(always)]
    pub fn is_parked(&self, row: usize) -> bool {
        self.place(row) == Place::Parked || self.is_on_cooldown(row)
    }

    #[inline(always)]
    pub fn waiting(&self, pool: usize) -> u32 {
        self.queues[pool].waiting
    }

    /// The first has been hungry for longest.
    #[inline(always)]
    pub fn hungry(&self, id: usize) -> impl Iterator<Item = usize> + Clone {
        self.hungry[id].iter(&self.entries)
    }

    #[inline(always)]
    pub fn first_hungry(&self, id: usize) -> Option<usize> {
        self.hungry[id].first()
    }

    #[inline(always)]
    pub fn next_sweep(&self) -> Instant {
        self.header.next_sweep
    }

    pub fn hungry_after(&self, id: usize, row: usize) -> Option<usize> {
        self.hungry[id].after(&self.entries, row)
    }

    #[inline(always)]
    pub fn has_follow_ups(&self) -> bool {
        self.header.follow_ups.first().is_some()
    }

    /// When an offer was made, once that has been set.
    #[inline(always)]
    pub fn offered_at(&self, row: usize) -> u64 {
        self.second_links[row].number()
    }

    /// The row after `row` in a walk over a queue, in no set order. With `None`, the first.
    #[inline(always)]
    pub fn queued_after(&self, id: usize, row: Option<usize>) -> Option<usize> {
        let queue = &self.queues[id];
        match row {
            None => queue.sorted.first().or(queue.loose.first()),
            Some(row) if self.place(row) == Place::Loose => self.entries[row].node.links.next.get(),
            Some(row) => queue.sorted.after(&self.entries, row).or(queue.loose.first()),
        }
    }

    /// A pool's own line, or a shared cooldown's queue.
    #[inline(always)]
    pub fn queued(&self, id: usize) -> impl Iterator<Item = usize> + Clone {
        iter::successors(self.queued_after(id, None), move |&row| self.queued_after(id, Some(row)))
    }

    /// The same, for a loop that is done with one kind before the other.
    #[inline(always)]
    pub fn sorted(&self, id: usize) -> impl Iterator<Item = usize> + Clone {
        self.queues[id].sorted.iter(&self.entries)
    }

    #[inline(always)]
    pub fn loose(&self, id: usize) -> impl Iterator<Item = usize> + Clone {
        self.queues[id].loose.iter(&self.entries)
    }

    pub fn parked(&self, pool: usize) -> impl Iterator<Item = usize> + Clone {
        self.parked[pool].iter(&self.second_links)
    }

    /// The holder after `row`. With `None`, the first.
    #[inline(always)]
    pub fn holder_after(&self, pool: usize, row: Option<usize>) -> Option<usize> {
        row.map_or(self.queues[pool].holders.first(), |row| self.entries[row].node.links.next.get())
    }

    /// The rows with offers or tickets from the pool itself.
    #[inline(always)]
    pub fn holders(&self, pool: usize) -> impl Iterator<Item = usize> + Clone {
        self.queues[pool].holders.iter(&self.entries)
    }

    /// The holder whose follow-up was taken in next after `row`'s. With `None`, the first.
    #[inline(always)]
    pub fn follow_up_after(&self, row: Option<usize>) -> Option<usize> {
        row.map_or(self.header.oldest_follow_up, |row| self.second_links[row].prev).get()
    }

    /// The holders whose follow-ups wait, in the order in which they were taken in.
    pub fn follow_ups(&self) -> impl Iterator<Item = usize> {
        iter::successors(self.follow_up_after(None), |&row| self.follow_up_after(Some(row)))
    }

    /// Any of the pool's own waiters, in line or parked.
    pub fn any_waiter(&self, pool: usize) -> Option<usize> {
        self.queued_after(pool, None).or_else(|| self.parked(pool).next())
    }

    /// The number that an offer made at `time` was given.
    #[inline(always)]
    pub fn offer_number(&self, row: usize, time: u64) -> u64 {
        time + u64::from(self.entries[row].weight.cast_unsigned())
    }

    /// For the audit: whether no sorted waiter is ahead of the first.
    pub fn is_in_order(&self, id: usize) -> bool {
        let mut keys = self.sorted(id).map(|row| self.entries.key_with(row, self.entries[row].weight));
        keys.next().is_none_or(|first| keys.all(|key| first < key))
    }

    #[inline(always)]
    pub fn prefetch_row(&self, row: usize) {
        self.entries.prefetch(row);
        self.entries.filings.prefetch(row);
    }

    #[inline(always)]
    pub fn prefetch_pool(&self, id: usize) {
        self.queues.prefetch(id);
    }

    /// The rows that linking or unlinking `row` in `pool` would write to.
    #[inline(always)]
    pub fn prefetch_neighbours(&self, row: usize, pool: usize) {
        let node = self.entries[row].node;
        let last = self.queues.all().get(pool).map_or(Link::NONE, |queue| queue.sorted.last());
        [node.links.next, node.links.prev, node.child, last]
            .into_iter()
            .for_each(|link| self.entries.prefetch(link.or_any()));
    }
}

impl<S: StorageMut> Lines<S> {
    #[inline(always)]
    pub fn entry_mut(&mut self, row: usize) -> &mut Entry {
        &mut self.entries[row]
    }

    pub fn forget_row(&mut self, row: usize) {
        self.entries[row] = Entry::default();
    }

    #[inline(always)]
    fn count(&mut self, pools: &Pools<S>, pool: usize, change: i32) {
        pools.path(pool).for_each(|id| self.queues[id].waiting = self.queues[id].waiting.wrapping_add_signed(change));
    }

    /// Puts a row in a queue. It is loose if it has a `priority`, since most that have one keep changing it.
    #[inline(always)]
    fn enqueue(&mut self, id: usize, row: usize, priority: Option<i32>, strict: bool, on_cooldown: bool) {
        self.entries[row].weight = priority.unwrap_or(0);
        let place = if priority.is_some() { Place::Loose } else { Place::Sorted };
        self.entries.filings[row] = Filing::new(place, strict, on_cooldown);
        if priority.is_some() {
            self.queues[id].loose.push(&mut self.entries, row);
            self.look_again(id);
        } else {
            self.queues[id].sorted.push(&mut self.entries, row);
        }
    }

    #[inline(always)]
    fn dequeue(&mut self, id: usize, row: usize) {
        if self.has_loose(id) && self.place(row) == Place::Loose {
            self.queues[id].loose.remove(&mut self.entries, row);
        } else {
            self.queues[id].sorted.remove(&mut self.entries, row);
        }
        if self.has_loose(id) {
            self.look_again(id);
        }
    }

    #[inline(always)]
    pub fn join(&mut self, pools: &Pools<S>, pool: usize, row: usize, priority: Option<i32>) {
        self.enqueue(pool, row, priority, pools[pool].order() == Order::StrictPriority, false);
        self.count(pools, pool, 1);
    }

    /// The same, for a waiter that was only taken out for a moment. It is sorted, and so needs no further look.
    pub fn rejoin(&mut self, pools: &Pools<S>, rows: &Rows<S>, pool: usize, row: usize) {
        self.step_back(pools, rows, pool, row);
        self.count(pools, pool, 1);
    }

    /// Takes a waiter out of its line for a moment, while it still counts as in it.
    pub fn step_out(&mut self, pool: usize, row: usize) {
        self.dequeue(pool, row);
    }

    /// Undoes [`step_out`](Self::step_out).
    pub fn step_back(&mut self, pools: &Pools<S>, rows: &Rows<S>, pool: usize, row: usize) {
        self.enqueue(pool, row, Some(rows.priority(row)), pools[pool].order() == Order::StrictPriority, false);
        self.sort(rows, pool, row);
    }

    /// Undoes [`join`](Self::join).
    #[inline(always)]
    pub fn leave(&mut self, pools: &Pools<S>, pool: usize, row: usize) {
        self.dequeue(pool, row);
        self.entries.filings[row] = self.entries.filings[row].moved_to(Place::Nowhere);
        self.count(pools, pool, -1);
    }

    /// Keeps a waiter out of the line, and in the queue of a shared cooldown if there is one.
    pub fn park(&mut self, pools: &Pools<S>, pool: usize, row: usize, cooldown: Option<usize>, priority: Option<i32>) {
        let strict = pools[pool].order() == Order::StrictPriority;
        self.parked[pool].push(&mut self.second_links, row);
        match cooldown {
            Some(id) => self.enqueue(id, row, priority, strict, true),
            None => self.entries.filings[row] = Filing::new(Place::Parked, strict, false),
        }
    }

    /// Undoes [`park`](Self::park). `cooldown` matters only if the row is parked on one.
    pub fn unpark(&mut self, pool: usize, row: usize, cooldown: usize) {
        if self.is_on_cooldown(row) {
            self.dequeue(cooldown, row);
        }
        self.parked[pool].remove(&mut self.second_links, row);
        self.entries.filings[row] = Filing::default();
    }

    #[inline(always)]
    pub fn add_holder(&mut self, pool: usize, row: usize) {
        self.queues[pool].holders.push(&mut self.entries, row);
        self.entries.filings[row] = Filing::new(Place::Holding, false, false);
    }

    #[inline(always)]
    pub fn remove_holder(&mut self, pool: usize, row: usize) {
        self.queues[pool].holders.remove(&mut self.entries, row);
        self.entries.filings[row] = Filing::default();
    }

    #[inline(always)]
    pub fn set_offer_number(&mut self, row: usize, number: u64, time: u64) {
        self.entries[row].weight = u32::try_from(number.saturating_sub(time)).unwrap_or(u32::MAX).cast_signed();
    }

    pub fn set_offered_at(&mut self, row: usize, time: u64) {
        self.second_links[row] = Links::holding(time);
    }

    #[inline(always)]
    pub fn add_hungry(&mut self, rows: &Rows<S>, id: usize, row: usize) {
        if rows.summary(row).contains(Summary::NAMES_SHARED) {
            self.hungry_for_shared.insert::<ALONE>(id);
        }
        if rows.known(row).refusal().is_some_and(|(why, _)| why.is_for_cooldown()) {
            self.hungry_for_cooldown.insert::<ALONE>(id);
        }
        (self.entries[row].weight, self.entries.filings[row]) = (0, Filing::new(Place::Hungry, false, false));
        self.hungry[id].push(&mut self.entries, row);
        self.with_hungry.insert::<ALONE>(id);
    }

    #[inline(always)]
    pub fn remove_hungry(&mut self, id: usize, row: usize) {
        self.hungry[id].remove(&mut self.entries, row);
        let marks = [&self.hungry_for_shared, &self.hungry_for_cooldown, &self.hungry_across];
        if !marks.iter().all(|marks| marks.is_empty()) && self.hungry[id].first().is_none() {
            marks.iter().for_each(|marks| marks.remove(id));
        }
        self.entries.filings[row] = Filing::default();
    }

    pub fn set_next_sweep(&mut self, time: Instant) {
        self.header.next_sweep = time;
    }

    pub fn set_follow_up(&mut self, row: usize, waits: bool) {
        let Header { follow_ups: list, oldest_follow_up: oldest, .. } = &mut *self.header;
        if waits {
            *oldest = Link::to(oldest.get().unwrap_or(row));
            list.push(&mut self.second_links, row);
        } else {
            if *oldest == Link::to(row) {
                *oldest = self.second_links[row].prev;
            }
            list.remove(&mut self.second_links, row);
        }
    }

    /// Adds a waiter to `list`, and leaves it in line.
    pub fn shortlist(&mut self, list: &mut List, row: usize) {
        list.push(&mut self.second_links, row);
    }

    pub fn pop_shortlist(&mut self, list: &mut List) -> Option<usize> {
        list.pop(&mut self.second_links)
    }

    /// Adds a row that is in no list to a heap of the caller's own, in the order of `key`.
    pub fn push_by(&mut self, heap: &mut Heap, row: usize, key: impl Fn(usize, &Entry) -> Key) {
        heap.push(&mut ByKey(&mut self.entries, key), row);
    }

    pub fn rows_in(&self, heap: &Heap) -> impl Iterator<Item = usize> {
        heap.iter(&self.entries)
    }

    pub fn pop_by(&mut self, heap: &mut Heap, key: impl Fn(usize, &Entry) -> Key) -> Option<usize> {
        heap.pop(&mut ByKey(&mut self.entries, key))
    }
}
