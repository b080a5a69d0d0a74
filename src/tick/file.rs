//! Putting a waiter where it belongs: in line, or parked until it could act.

use super::spans;
use crate::api::rules::Order;
use crate::api::terms::ReadTerms;
use crate::api::time::{Instant, NEVER, Span};
use crate::fight::Fight;
use crate::fit::Want;
use crate::pools::Traits;
use crate::rows::claim::Claim;
use crate::rows::record::Summary;
use crate::rules::{lease, steal};
use crate::store::storage::StorageMut;
use crate::store::sync::ALONE;

/// Files a waiter that is in no list, and whose claim is `claim`.
#[inline(always)]
pub(crate) fn file(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim) {
    f.rows.record_mut(row).known = claim;
    if f.pools[claim.pool()].order() == Order::FirstCome {
        f.lines.entry_mut(row).last_turn = 0;
    }
    let unusual = Summary::REFILE | Summary::DELAYED | Summary::UNUSUAL | Summary::GIVES_UP;
    if !(f.rows.summary(row).intersects(unusual) && parks(f, row)) {
        line_up(f, row, claim.pool());
    }
}

/// Sets the waiter's timer, and parks it if it cannot act yet.
#[inline(never)]
fn parks(f: &mut Fight<impl StorageMut>, row: usize) -> bool {
    let reissue_at = f.rows.reissue_after(row, f.clock.now);
    f.rows.forget(row, if reissue_at.is_none() { Summary::REFILE | Summary::DELAYED } else { Summary::REFILE });
    f.rows.remind(row, lease::gives_up_at(&f.rows, row));
    let is_ready = !f.rows.summary(row).contains(Summary::UNUSUAL) || note_unusual(f.narrow_mut::<0>(), row);
    let until = if is_ready { reissue_at } else { Some(NEVER) };
    until.inspect(|&until| park(f, row, until, None)).is_some()
}

/// Has the tick look out for an ask that is urgent or names pools. Returns whether it is ready.
pub(crate) fn note_unusual(f: &mut Fight<impl StorageMut>, row: usize) -> bool {
    if f.rows.terms(row).names_pools() {
        spans::entangle(f, f.rows.claim(row).pool());
        if Want::of(f, row).has_several_pools() {
            f.pools.add_traits(f.rows.claim(row).pool(), Traits::MEETS);
        }
    }
    if f.rows.terms(row).is_urgent() {
        f.urgency.waiters.insert::<ALONE>(row);
    }
    f.rows.terms(row).is_ready()
}

#[inline(always)]
pub(crate) fn line_up(f: &mut Fight<impl StorageMut>, row: usize, pool: usize) {
    let priority = priority_of(f, row);
    f.lines.join(&f.pools, pool, row, priority);
    if f.pools.gate(pool).is_on_the_spot() {
        // Serving is what marks the root as having a line.
        f.lines.wake(pool);
    } else {
        f.lines.wake_for(&f.pools, &f.rows, pool, row);
    }
    if priority.is_some() || f.pools[pool].is(Traits::CONTESTED) {
        watch(f, row, pool);
    }
}

#[inline(always)]
fn priority_of(f: &Fight<impl StorageMut>, row: usize) -> Option<i32> {
    f.rows.is_scored(row).then(|| f.rows.priority(row))
}

/// Says which of a waiter's future priorities the tick must hear of.
#[inline(never)]
pub(super) fn watch(f: &mut Fight<impl StorageMut>, row: usize, pool: usize) {
    let (priority, mut high) = (f.rows.priority(row), i32::MAX);
    if f.pools[pool].is(Traits::CONTESTED) && !f.lines.is_parked(row) {
        let is_rich = f.rows.summary(row).contains(Summary::RICH);
        let costs = is_rich.then(|| f.rows.terms(row).choices().map(|choice| choice.cost).max()).flatten();
        f.contests.note_cost(costs.unwrap_or(f.rows.known(row).cost()));
        high = f.contests.admit_waiter(&f.pools, pool, priority);
    }
    f.rows.set_bounds(row, steal::waiter_bounds(f.lines.place(row), priority, high));
}

/// Keeps a waiter that is in no list out of the line until `until`, or until its turn at a shared cooldown.
pub(crate) fn park(f: &mut Fight<impl StorageMut>, row: usize, until: Instant, cooldown: Option<usize>) {
    let (known, priority) = (f.rows.known(row), priority_of(f, row));
    if let Some(id) = cooldown {
        f.rows.record_mut(row).known = known.waiting_for_cooldown(id);
    }
    f.lines.park(&f.pools, known.pool(), row, cooldown, priority);
    f.rows.set_time(row, until);
    f.rows.remind(row, until);
    watch(f, row, known.pool());
}

/// Takes a waiter out of whichever list it is in.
#[inline(always)]
pub(super) fn unfile(f: &mut Fight<impl StorageMut>, row: usize) {
    let known = f.rows.known(row);
    if f.lines.is_parked(row) {
        f.lines.unpark(known.pool(), row, known.cooldown());
        if f.rows.report(row).is_none() {
            f.rows.set_time(row, f.rows.time(row).min(f.clock.now));
        }
    } else {
        f.lines.leave(&f.pools, known.pool(), row);
        f.lines.wake(known.pool());
    }
}

/// After a waiter's priority has crossed its bounds.
#[inline(always)]
pub(super) fn rescore(f: &mut Fight<impl StorageMut>, row: usize) {
    let (known, priority) = (f.rows.known(row), f.rows.priority(row));
    if f.lines.is_on_cooldown(row) {
        f.lines.loosen(known.cooldown(), row, priority);
    } else if f.lines.loosen(known.pool(), row, priority) {
        f.lines.wake_if_open(&f.pools, known.pool());
    }
    watch(f, row, known.pool());
}

#[inline(always)]
pub(super) fn end_wait(f: &mut Fight<impl StorageMut>, row: usize) {
    let (now, record) = (f.clock.now, f.rows.record_mut(row));
    record.longest_wait = record.longest_wait.max(Span::between(record.since, now));
}
