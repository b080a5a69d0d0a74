//! What must follow when the game changes a pool between two ticks.

use super::remove::{self, for_drawing_on, for_subtree};
use super::rob::victim_key;
use super::spans;
use super::take_in::{self, seize};
use crate::api::error::Error;
use crate::api::rules::{Grant, PoolRules};
use crate::api::status::End;
use crate::api::time::Span;
use crate::calls::take;
use crate::fight::Fight;
use crate::fit::Want;
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::rows::claim::{Claim, FollowUp};
use crate::rows::record::Summary;
use crate::store::heap::{Heap, Key};
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// If the pool is already shut for longer, that stands.
pub(crate) fn shut(f: &mut Fight<impl StorageMut>, id: usize, time: Span) {
    let (now, until) = (f.clock.now, time.after(f.clock.now));
    if until > now.max(f.pools.pacing(id).shut_until) {
        f.pools.set_shut(id, until, now);
        take_back_offers(f, id, |_| true);
    }
}

/// Puts back those of the offers in and below a pool that `goes` picks.
pub(crate) fn take_back_offers(f: &Fight<impl Storage>, top: usize, goes: impl Fn(Claim) -> bool) {
    let mut next = Some(top);
    while let Some(id) = next {
        // A bypassed pool, which has no children, does not count its own offers.
        let has_offers = f.pools[id].has_offers() || !f.pools[id].is(Traits::HAS_CHILDREN);
        if has_offers {
            f.lines.holders(id).filter(|&row| goes(f.rows.claim(row))).for_each(|row| take::take_back(f, row));
        }
        next = f.pools.next_drawing_on(top, id, has_offers);
    }
}

fn file_again(rows: &Rows<impl Storage>, row: usize) {
    rows.note::<ALONE>(row, Summary::REFILE);
    rows.changed.insert(row);
}

/// After a change to what a pool can give: has the next tick look again at everyone who waits on it.
pub(crate) fn reconsider(f: &Fight<impl Storage>, top: usize) {
    for id in f.pools.drawing_on(top) {
        f.pools.due.insert::<ALONE>(id);
        f.lines.parked(id).for_each(|row| file_again(&f.rows, row));
    }
    for row in spans::waiters(f, top).filter(|&row| f.lines.is_parked(row) && Want::of(f, row).draws_on(&f.pools, top))
    {
        file_again(&f.rows, row);
    }
}

/// The rules that pool `id` would have if `top`, which is it or above it, had `rules`.
fn rules_under(pools: &Pools<impl Storage>, top: usize, rules: &PoolRules, id: usize) -> PoolRules {
    let parent = pools[id].parent().filter(|_| id != top);
    parent.map_or(*rules, |parent| pools.rules(id).following(&rules_under(pools, top, rules, parent)))
}

/// Whether all that draws on `top` could stay as it is, if that had rules that have been resolved against its parent.
pub(crate) fn check_rules(
    pools: &Pools<impl Storage>,
    top: usize,
    rules: &PoolRules,
    lanes: usize,
) -> Result<(), Error> {
    let has_slots = |id: usize| pools[id].is(Traits::OWNS_SLOTS) || id == top && !rules.slots.is_empty();
    if rules.together > 1 && (pools[top].is(Traits::HAS_CHILDREN) || pools.first_crossing(top).is_some()) {
        return Err(Error::NotALeaf);
    }
    for id in pools.subtree(top).skip(1) {
        rules_under(pools, top, rules, id).check(lanes)?;
        pools.check_below(pools[id].parent(), has_slots(id))?;
        if has_slots(top) && has_slots(id) {
            return Err(Error::SlotsTwice);
        }
    }
    pools.drawing_on(top).try_for_each(|id| match pools.second_parent(id) {
        Some(second) => {
            pools.check_crossing([pools[id].parent().ok_or(Error::OtherTree)?, second], has_slots(id), has_slots)
        }
        None => Ok(()),
    })
}

/// Gives a pool rules that have passed [`check_rules`].
pub(crate) fn set_rules(f: &mut Fight<impl StorageMut>, top: usize, rules: &PoolRules) {
    take_back_offers(f, top, |_| true);
    take_in::calls(f);
    remove::forget_hunger(f, top);
    if rules.together != f.pools.rules(top).together {
        spans::cut(f, top, End::PoolRemoved, |_, id| id == top, |_, _| true);
    }
    apply_rules(f, top, rules);
}

/// The same, once the pool has no offers and has turned nobody away.
pub(super) fn apply_rules(f: &mut Fight<impl StorageMut>, top: usize, rules: &PoolRules) {
    let (now, pacing) = (f.clock.now, f.pools.pacing(top));
    pacing.refill.next_at.update::<ALONE>(|due| due.min(rules.refill.up_to(rules.refill_spread).max.after(now)));
    if rules.pressure.is_none() {
        pacing.meter.calm_at.set(0);
    }
    if rules.grant != Grant::SpotOrQueue {
        f.pools.set_line_mark(top, false);
    }
    for_subtree(f, top, |f, id| {
        let parent = f.pools[id].parent().filter(|_| id != top);
        apply(f, id, &parent.map_or(*rules, |parent| f.pools.rules(id).following(f.pools.rules(parent))));
    });
    reconsider(f, top);
}

pub(super) fn lease_shrinks(old: &PoolRules, new: &PoolRules) -> bool {
    new.lease < old.lease
        || new.lease_spread < old.lease_spread
        || new.lease_when_locked(new.lease) < old.lease_when_locked(old.lease)
}

fn apply(f: &mut Fight<impl StorageMut>, id: usize, rules: &PoolRules) {
    let shrinks = lease_shrinks(f.pools.rules(id), rules);
    let has_line = rules.grant != Grant::SpotOrRefuse;
    if !has_line {
        remove::end_waits(f, id);
    }
    f.pools.set_rules(id, rules);
    f.contests.reset(&f.pools, id);
    f.lines.queued(id).for_each(|row| file_again(&f.rows, row));
    let mut next = f.lines.holder_after(id, None);
    while let Some(row) = next {
        next = f.lines.holder_after(id, Some(row));
        if shrinks {
            f.rows.set_time(row, f.clock.now);
        }
        if !has_line && f.rows.claim(row).follow_up() == FollowUp::Waits {
            f.rows.set_claim(row, f.rows.claim(row).with_follow_up(FollowUp::TurnedDown));
            take_in::row(f, row);
        }
        f.rows.remind(row, 0);
    }
}

/// A drawn lease is worked out afresh each time, so with a new seed it may be shorter.
pub(crate) fn set_seed(f: &mut Fight<impl StorageMut>, seed: u64) {
    f.clock.seed = seed;
    for id in (0..f.pools.end()).filter(|&id| f.pools[id].is(Traits::LEASE_SPREAD)) {
        for row in f.lines.holders(id) {
            if f.rows.known(row).is_ticket() {
                f.rows.remind(row, 0);
            }
        }
    }
}

pub(crate) fn revoke_all(f: &mut Fight<impl StorageMut>, top: usize) {
    take_back_offers(f, top, |_| true);
    take_in::calls(f);
    for_drawing_on(f, top, |f, id| {
        while let Some(row) = f.lines.holder_after(id, None) {
            seize(f, row, End::Revoked);
        }
    });
}

fn has_closed_slot(pools: &Pools<impl Storage>, claim: Claim, pool: usize) -> bool {
    pools.overlap(Some(claim), pool).taken() & !pools[pool].open_slots != 0
}

pub(crate) fn revoke_excess<S: StorageMut>(f: &mut Fight<S>, top: usize) {
    take_in::calls(f);
    let key = |rows: &Rows<S>, pools: &Pools<S>, row: usize| {
        let key = victim_key(rows, row);
        Key { tier: key.tier + if has_closed_slot(pools, rows.known(row), top) { 0 } else { 2 }, ..key }
    };
    let mut first_to_go = Heap::default();
    for_drawing_on(f, top, |f, id| {
        while let Some(row) = f.lines.holder_after(id, None) {
            f.lines.remove_holder(id, row);
            f.lines.push_by(&mut first_to_go, row, |row, _| key(&f.rows, &f.pools, row));
        }
    });
    while let Some(row) = f.lines.pop_by(&mut first_to_go, |row, _| key(&f.rows, &f.pools, row)) {
        let claim = f.rows.known(row);
        f.lines.add_holder(claim.pool(), row);
        let over = f.pools.in_use(top) > f.pools[top].capacity && f.pools.overlap(Some(claim), top).out() != 0;
        if claim.is_ticket() && (over || has_closed_slot(&f.pools, claim, top)) {
            seize(f, row, End::Revoked);
        }
    }
}
