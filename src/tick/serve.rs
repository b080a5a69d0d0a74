//! Going through the lines. A waiter whose turn comes gets an offer, or is parked or set aside.
//!
//! Only woken trees and linked children are looked at. That must never show: the result is that of looking at every
//! waiter at every tick. Wherever a second look could end differently, the pool is marked for the next tick.
//!
//! Trees meet only at cooldowns. A tree whose first waiter names one stops, and *contends* with the others by that
//! waiter's key, or the first tree would win every shared cooldown.

use super::{drain, file, follow_ups, groups, offer, overdue, prefetch, urgent, yielding};
use crate::api::terms::{Plain, ReadTerms};
use crate::api::time::Instant;
use crate::calls::{jump, take};
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::lines::entries::Place;
use crate::pools::{Pools, Traits};
use crate::rows::claim::Claim;
use crate::rows::record::Summary;
use crate::rules::cooldown;
use crate::shape;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// Which of a tree's waiters must wait for their turns among the contenders.
#[derive(Clone, Copy)]
struct Pace {
    /// All of them, since a waiter may yet come back from a cooldown's queue, ahead of them.
    all: bool,
    /// The first has waited, and its turn has come.
    has_turn: bool,
}

#[inline(always)]
pub(super) fn all(f: &mut Fight<impl StorageMut>, earlier: Instant) {
    if !f.lines.hungry_for_shared.is_empty() {
        // Whom a waiter must leave a cooldown to changes between ticks, and with the time.
        wake_listeners(f);
    }
    if f.lines.has_follow_ups() {
        follow_ups::serve(f, earlier);
    }
    if !f.urgency.waiters.is_empty() {
        urgent::serve(f, earlier);
    }
    if !f.lines.woken.is_empty() || f.lines.has_contenders() {
        lines(f);
    }
}

#[inline(never)]
fn lines(f: &mut Fight<impl StorageMut>) {
    // Any offer may take a shared cooldown, and a sleeping waiter behind it is then cooling, and no longer blocked.
    wake_listeners(f);
    let pace = Pace { all: f.lines.has_contenders(), has_turn: false };
    let first_event = f.log.event_count();
    drain(
        f,
        |f| &mut f.lines.woken,
        |f, pools| {
            prefetch::fronts(f, pools);
            for pool in pools.iter() {
                if f.pools[pool].uses_none_of(shape::BARE) {
                    serve_tree(f.narrow_mut::<{ shape::BARE }>(), pool, pace);
                    continue;
                }
                f.contests.touch(&f.pools, pool);
                if f.pools[pool].uses_none_of(shape::ALONE) {
                    tree(f.narrow_mut::<{ shape::ALONE }>(), pool, pace);
                } else if is_served_early(&f.pools, pool) {
                    tree(f, pool, pace);
                } else if f.pools.is_just_nested(pool) {
                    gather(f.narrow_mut::<{ shape::NESTED }>(), pool);
                } else {
                    gather(f, pool);
                }
            }
        },
    );
    drain(
        f,
        |f| &mut f.lines.gathered,
        |f, roots| {
            for root in roots.iter() {
                if f.pools.is_just_nested(root) {
                    tree(f.narrow_mut::<{ shape::NESTED }>(), root, pace)
                } else {
                    tree(f, root, pace)
                }
            }
        },
    );
    if f.lines.has_contenders() {
        contenders(f, pace, first_event);
    }
    if f.lines.has_set_aside() {
        f.lines.end_serving(&f.pools, &mut f.rows);
    }
    if f.lines.has_follow_ups() {
        follow_ups::mark_lines(f);
    }
}

/// Whether a pool is served as soon as it is woken, so that its offers come before those of the trees that are gathered.
#[inline(always)]
fn is_served_early(pools: &Pools<impl Storage>, pool: usize) -> bool {
    pools[pool].uses_none_of(shape::ALONE & !shape::STICKY)
}

/// Wakes each pool in which a waiter that names a shared cooldown sleeps.
#[inline(always)]
pub(super) fn wake_listeners(f: &mut Fight<impl StorageMut>) {
    drain(f, |f| &mut f.cooldowns.listeners, |f, pools| pools.iter().for_each(|pool| f.lines.wake(pool)));
}

/// Links a woken pool into its tree, and notes the tree for serving.
#[inline(always)]
fn gather(f: &mut Fight<impl StorageMut>, pool: usize) {
    f.lines.link(&f.pools, &f.rows, pool, None);
    if let Some(second) = f.pools.second_parent(pool) {
        wake_second(f, second);
    }
    let root = f.pools.root_of(pool);
    if f.lines.may_serve(root) || f.pools.gate(root).is_on_the_spot() {
        f.lines.gathered.insert::<ALONE>(root);
    }
}

/// What has changed in a crossing has changed in its second pools too.
#[inline(never)]
fn wake_second(f: &mut Fight<impl StorageMut>, second: usize) {
    f.contests.touch(&f.pools, second);
    f.lines.link(&f.pools, &f.rows, second, None);
}

#[inline(never)]
fn contenders(f: &mut Fight<impl StorageMut>, pace: Pace, first_event: usize) {
    while let Some(id) = f.lines.next_contender() {
        if f.pools[id].is(Traits::COOLDOWN) {
            call_back(f, id, pace);
        } else {
            tree(f, id, Pace { has_turn: true, ..pace });
        }
    }
    // Whether a tree had to wait can depend on who happened to be awake, so the offers are put as if none had.
    f.log.sort_events(first_event, |agent, pool| {
        let (row, id) = (f.rows.at(agent.index() as usize, pool.lane()), pool.id());
        (!is_served_early(&f.pools, id), f.pools.root_of(id), f.lines.offer_number(row, 0))
    });
}

#[inline(never)]
fn tree(f: &mut Fight<impl StorageMut>, root: usize, pace: Pace) {
    serve_tree(f, root, pace);
}

/// Serves a tree until it is done, or until it must wait for its turn.
#[inline(always)]
fn serve_tree(f: &mut Fight<impl StorageMut>, root: usize, mut pace: Pace) {
    while let Some(row) = f.lines.front(&f.pools, &f.rows, root) {
        let (known, summary) = (f.rows.known(row), f.rows.summary(row));
        // Any of its partners may name a shared cooldown.
        let is_grouped = f.pools[known.pool()].is(Traits::GROUPED);
        if !core::mem::take(&mut pace.has_turn)
            && (pace.all
                || is_grouped && f.pools.may_any_be(Traits::SHARED_COOLDOWN)
                || meets_other_trees(f, row, summary))
        {
            return f.lines.contend(root, offer::key_of(f, row));
        }
        let pool = known.pool();
        if is_grouped {
            groups::serve(f, pool);
        } else {
            serve_one(f, row, known, summary);
        }
        if f.pools[pool].parent().is_some() {
            f.lines.link(&f.pools, &f.rows, pool, None);
        }
    }
    mark_line(f, root);
}

#[inline(always)]
fn serve_one(f: &mut Fight<impl StorageMut>, row: usize, known: Claim, summary: Summary) {
    let pool = known.pool();
    let chosen = if summary.contains(Summary::RICH) {
        choose_rich(f, Want::of(f, row))
    } else {
        choose(f, Want { row, pool, terms: Plain(known.cost()), near: f.rows.near(row) })
    };
    match chosen {
        Ok(fit) if summary.contains(Summary::NAMES_SHARED) && yielding::any_cooldown(f, row, fit) => {
            yielding::stand_by(f, row, pool)
        }
        Ok(fit) => grant(f, row, pool, fit),
        Err(block) => overdue::pass_over(f, row, pool, block),
    }
}

/// Makes an offer to a waiter in `pool`'s line, which passes those who are set aside.
#[inline(always)]
pub(super) fn grant(f: &mut Fight<impl StorageMut>, row: usize, pool: usize, fit: Fit) {
    f.lines.leave(&f.pools, pool, row);
    offer::make(f, row, fit);
    if f.pools.has_jumps() {
        jump::end_runs(f.whole(), Want::of(f, row), fit.share, &|id| !f.lines.has_blocked(id));
    }
    if f.lines.has_set_aside() {
        f.pools.drawn_on(fit.share).for_each(|id| f.lines.count_offer(&f.pools, id));
    }
}

/// Tells claims on the spot whether anyone in the tree is in line.
#[inline(always)]
pub(super) fn mark_line(f: &mut Fight<impl StorageMut>, root: usize) {
    if f.pools.gate(root).is_on_the_spot() {
        f.pools.set_line_mark(root, f.lines.waiting(root) != 0);
    }
}

#[inline(always)]
pub(super) fn meets_other_trees(f: &Fight<impl Storage>, row: usize, summary: Summary) -> bool {
    summary.intersects(Summary::NAMES_SHARED | Summary::NAMES_PERSONAL)
        && (summary.contains(Summary::NAMES_SHARED) || f.cooldowns.spans_lanes(f.rows.index_of(row)))
}

#[inline(always)]
fn choose(f: &Fight<impl Storage>, want: Want<impl ReadTerms>) -> Result<Fit, Block> {
    let insists = want.terms.fallbacks() != 0 && take::insists(f, want.row, want.pool);
    fit::choose(f, want, insists, |share| fit::place(&f.pools, want, share, |id| f.lines.supply(&f.pools, id)))
}

#[inline(never)]
fn choose_rich(f: &Fight<impl Storage>, want: Want<impl ReadTerms>) -> Result<Fit, Block> {
    choose(f, want)
}

/// Has a shared cooldown contend by the key of the first waiter that is parked on it.
pub(super) fn contend_for(f: &mut Fight<impl StorageMut>, id: usize) {
    if let Some(row) = f.lines.first(&f.rows, id) {
        f.lines.contend(id, offer::key_of(f, row));
    }
}

/// The turn of the first waiter that is parked on a shared cooldown: if that is free, it goes back in line.
fn call_back(f: &mut Fight<impl StorageMut>, id: usize, pace: Pace) {
    let is_free = cooldown::busy_until(&f.pools, &f.lines, id).is_none();
    let Some(row) = f.lines.first(&f.rows, id).filter(|_| is_free) else { return };
    debug_assert_eq!(f.lines.place(row), Place::Sorted);
    let (claim, pool) = (f.rows.claim(row), f.rows.known(row).pool());
    f.cooldowns.put_next(id, row);
    file::unfile(f, row);
    file::file(f, row, claim);
    f.lines.link(&f.pools, &f.rows, pool, None);
    tree(f, f.pools.root_of(pool), pace);
    contend_for(f, id);
}
