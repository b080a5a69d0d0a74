//! Knowing, without looking, that nobody can steal.
//!
//! Each pool in which stealing is allowed has a *ceiling* that its waiters are at or below, and a *floor* that its
//! holders are at or above. While those are within the margin of each other it sleeps, and only a priority that crosses
//! one of them is heard of. A pool's waiters include those of the open pools below it, since a waiter in a full child
//! must first beat a holder there.

use crate::api::rules::Order;
use crate::api::time::{Instant, Span};
use crate::lines::Lines;
use crate::lines::entries::Place;
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::rows::claim::State;
use crate::rows::record::Facts;
use crate::rows::watch::Bounds;
use crate::store::extent::{One, PerPool, PoolWords};
use crate::store::marks::Marks;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::store::table::{Table, tables};

/// The slack that is left above the waiters of a pool with nobody to rob.
const WIDE_SLACK: i64 = 1 << 20;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Contest {
    ceiling: i32,
    floor: i32,
    /// The least margin and holding time of any rule that could apply here.
    margin: u32,
    after: Span,
    /// Some waiter leads some holder by more than the margin, so any change of priority may allow a steal.
    restless: bool,
    /// On a root.
    picking: Picking,
}

/// What a tree has, while the tick picks thieves.
#[derive(Clone, Copy, Default)]
pub(crate) struct Picking {
    pub suspects: u8,
    pub thieves: u8,
}

impl Contest {
    #[inline(always)]
    fn may_have_thief(&self) -> bool {
        i64::from(self.ceiling) - i64::from(self.floor) > self.margin.into()
    }
}

tables! {
    struct Contests {
        contests: Table<S, Contest, PerPool>,
        /// No waiter that might steal has asked for more units than this.
        largest_cost: Table<S, u16, One>,
        /// The pools in which something has changed that may allow a steal.
        pub touched: Marks<S, PoolWords>,
    }
}

/// The pools from `pool` up in which stealing is allowed.
#[inline(always)]
fn contested(pools: &Pools<impl Storage>, pool: usize) -> impl Iterator<Item = usize> + Clone {
    pools.path(pool).take_while(|&id| pools[id].is(Traits::CONTESTED))
}

#[inline(always)]
fn contested_parent(pools: &Pools<impl Storage>, pool: usize) -> Option<usize> {
    pools[pool].parent().filter(|&parent| pools[parent].is(Traits::CONTESTED))
}

#[inline(always)]
fn is_open(pools: &Pools<impl Storage>, pool: usize) -> bool {
    !pools.admits_nothing(pool)
}

/// The pools whose waiters include those of `pool`.
#[inline(always)]
fn reached(pools: &Pools<impl Storage>, pool: usize) -> impl Iterator<Item = usize> + Clone {
    core::iter::successors(Some(pool), |&id| contested_parent(pools, id).filter(|_| is_open(pools, id)))
}

/// The pools whose waiters are among those of `top`.
#[inline(always)]
pub(crate) fn next_reaching(pools: &Pools<impl Storage>, top: usize, mut pool: usize) -> Option<usize> {
    let mut descend = true;
    loop {
        pool = pools.next_below(top, pool, descend)?;
        descend = is_open(pools, pool);
        if descend {
            return Some(pool);
        }
    }
}

/// Whether a ticket is safe whatever the priorities and the time.
#[inline(always)]
pub(crate) fn is_safe<S: Storage>(rows: &Rows<S>, pools: &Pools<S>, row: usize) -> bool {
    let (record, pool) = (rows.record(row), &pools[rows.known(row).pool()]);
    let protected = record.robbed >= pool.bound && pool.order() != Order::StrictPriority;
    !record.known.is(State::Held) || protected || record.facts.contains(Facts::FOLLOWED_UP)
}

/// When a ticket is old enough to be robbed under a rule with this holding time.
#[inline(always)]
pub(crate) fn ripe_at(rows: &Rows<impl Storage>, row: usize, after: Span) -> Instant {
    after.max(Span(1)).after(rows.record(row).since)
}

impl<S: Storage> Contests<S> {
    /// Whether this pool can be what a waiter lacks. If not, its waiters are the business of other pools.
    #[inline(always)]
    pub fn may_block(&self, pools: &Pools<S>, id: usize) -> bool {
        let pool = &pools[id];
        pool.is(Traits::SLOTS) || pool.capacity.saturating_sub(pool.supply().out()) < *self.largest_cost
    }

    #[inline(always)]
    fn ceiling_for(&self, pools: &Pools<S>, pool: usize) -> Option<i32> {
        let mut contests = reached(pools, pool).map(|id| &self.contests[id]);
        contests.try_fold(i32::MAX, |ceiling, contest| (!contest.restless).then_some(ceiling.min(contest.ceiling)))
    }

    /// Has the next tick look for thieves on `pool`'s path, if there may be any.
    #[inline(always)]
    pub fn touch(&self, pools: &Pools<S>, pool: usize) {
        if pools[pool].is(Traits::CONTESTED)
            && (self.contests[pool].may_have_thief() || contested_parent(pools, pool).is_some())
        {
            self.touched.insert::<ALONE>(pool);
        }
    }
}

impl<S: StorageMut> Contests<S> {
    /// After a pool's rules or those above it have changed. Its waiters and holders must be watched again.
    pub fn reset(&mut self, pools: &Pools<S>, pool: usize) {
        let rules = pools.path(pool).filter_map(|id| pools.rules(id).steal);
        let (margin, after) =
            rules.fold((u32::MAX, Span::FOREVER), |least, rule| (least.0.min(rule.margin), least.1.min(rule.after)));
        self.contests[pool] = Contest { ceiling: i32::MIN, floor: i32::MAX, margin, after, ..Contest::default() };
        for id in contested(pools, pool) {
            self.contests[id].margin = self.contests[id].margin.min(margin);
        }
    }

    #[inline(always)]
    pub fn note_cost(&mut self, cost: u16) {
        *self.largest_cost = cost.max(*self.largest_cost);
    }

    /// Makes room for a waiter's priority under the ceilings, and returns how high it may go unheard.
    #[inline(always)]
    pub fn admit_waiter(&mut self, pools: &Pools<S>, pool: usize, priority: i32) -> i32 {
        for id in reached(pools, pool) {
            let contest = &mut self.contests[id];
            contest.ceiling = contest.ceiling.max(priority);
            if contest.may_have_thief() {
                self.touched.insert::<ALONE>(id);
            }
        }
        self.ceiling_for(pools, pool).unwrap_or(priority)
    }

    /// The same for a holder and the floors. One that cannot be robbed yet is looked at again when it can.
    #[inline(always)]
    pub fn watch_holder(&mut self, pools: &Pools<S>, rows: &mut Rows<S>, row: usize, now: Instant) {
        let (pool, priority) = (rows.known(row).pool(), rows.priority(row));
        if is_safe(rows, pools, row) {
            return rows.set_bounds(row, Bounds::ANY);
        }
        let limits = contested(pools, pool).map(|id| (self.contests[id].floor, self.contests[id].restless));
        let (floor, restless) = limits.fold((i32::MIN, false), |all, one| (all.0.max(one.0), all.1 | one.1));
        if priority >= floor && !restless {
            return rows.set_bounds(row, Bounds { low: floor, high: i32::MAX });
        }
        let ripe_at = ripe_at(rows, row, self.contests[pool].after);
        if ripe_at > now {
            rows.remind(row, ripe_at);
            return rows.set_bounds(row, Bounds::ANY);
        }
        rows.set_bounds(row, Bounds { low: priority, high: i32::MAX });
        for id in contested(pools, pool) {
            let contest = &mut self.contests[id];
            contest.floor = contest.floor.min(priority);
            if contest.may_have_thief() {
                self.touched.insert::<ALONE>(id);
            }
        }
    }

    /// Passes a touched pool's ceiling up, and names each pool on its path that must be looked through.
    #[inline(always)]
    pub fn escalate(&mut self, pools: &Pools<S>, lines: &Lines<S>, pool: usize, mut suspect: impl FnMut(usize)) {
        for id in contested(pools, pool) {
            let parent = contested_parent(pools, id);
            // The highest stands in for any pool above it that blocks.
            let matters = self.may_block(pools, id) || parent.is_none() && pools[id].parent().is_some();
            let contest = &mut self.contests[id];
            if lines.waiting(id) == 0 {
                contest.ceiling = i32::MIN;
            }
            if contest.may_have_thief() && matters {
                suspect(id);
            } else {
                contest.restless = false;
            }
            let ceiling = contest.ceiling;
            if let Some(parent) = parent.filter(|_| is_open(pools, id)) {
                self.contests[parent].ceiling = self.contests[parent].ceiling.max(ceiling);
            }
        }
    }

    /// Reads every priority, and sets the ceiling and the floor afresh, with the slack shared between them. Returns the
    /// priority that a thief must beat, if some waiter does.
    #[inline(always)]
    pub fn look_through(
        &mut self,
        pools: &Pools<S>,
        lines: &Lines<S>,
        rows: &mut Rows<S>,
        top: usize,
        now: Instant,
    ) -> Option<i64> {
        let reaching = || core::iter::successors(Some(top), |&id| next_reaching(pools, top, id));
        let mut best = i32::MIN;
        for id in reaching() {
            best = lines.sorted(id).fold(best, |best, row| best.max(rows.priority(row)));
            best = lines.loose(id).fold(best, |best, row| best.max(rows.priority(row)));
        }
        let (mut weakest, mut weakest_ripe) = (i64::MAX, i64::MAX);
        for id in pools.subtree(top) {
            for row in lines.holders(id).filter(|&row| !is_safe(rows, pools, row)) {
                let priority = i64::from(rows.priority(row));
                weakest = weakest.min(priority);
                if ripe_at(rows, row, self.contests[id].after) <= now {
                    weakest_ripe = weakest_ripe.min(priority);
                }
            }
        }
        let margin = i64::from(self.contests[top].margin);
        let slack = |weakest: i64| weakest.saturating_add(margin).saturating_sub(best.into());
        // Leaving room for the holders that are too new to rob saves a second look when they no longer are.
        let slack = if slack(weakest) >= 0 { slack(weakest) } else { slack(weakest_ripe) };
        let saturated = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        let mut ceiling = saturated(i64::from(best) + slack.clamp(0, 2 * WIDE_SLACK) / 2);
        if let Some(above) =
            contested_parent(pools, top).map(|id| self.contests[id].ceiling).filter(|&above| above >= best)
        {
            ceiling = ceiling.min(above);
        }
        let floor = saturated(if slack < 0 { weakest_ripe } else { i64::from(ceiling) - margin });
        self.contests[top] = Contest { ceiling, floor, restless: slack < 0, ..self.contests[top] };
        for id in reaching() {
            self.contests[id].ceiling = self.contests[id].ceiling.min(ceiling);
            let high = self.ceiling_for(pools, id);
            for row in lines.loose(id) {
                rows.set_bounds(row, Bounds { low: i32::MIN, high: high.unwrap_or_else(|| rows.priority(row)) });
            }
        }
        for id in pools.subtree(top) {
            lines.holders(id).for_each(|row| self.watch_holder(pools, rows, row, now));
        }
        (slack < 0).then(|| weakest_ripe + margin)
    }

    #[inline(always)]
    pub fn picking(&mut self, root: usize) -> &mut Picking {
        &mut self.contests[root].picking
    }
}

/// The priorities that a waiter in `place` may have unheard, if stealing lets it go as high as `high`.
#[inline(always)]
pub(crate) fn waiter_bounds(place: Place, priority: i32, high: i32) -> Bounds {
    if place == Place::Sorted { Bounds::just(priority) } else { Bounds { low: i32::MIN, high } }
}
