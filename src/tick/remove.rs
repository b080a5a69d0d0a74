//! Ending all the claims of a pool, and removing pools.

use super::take_in::{self, seize};
use super::{retune, spans};
use crate::api::status::End;
use crate::api::time::Span;
use crate::clock::LONGEST_STEP;
use crate::fight::Fight;
use crate::fit::Want;
use crate::pools::Traits;
use crate::rows::claim::State;
use crate::rules::offer::Run;
use crate::store::list::List;
use crate::store::marks::Cursor;
use crate::store::storage::StorageMut;

/// Visits a pool and all below it, parents first.
pub(crate) fn for_subtree<S: StorageMut>(f: &mut Fight<S>, top: usize, mut visit: impl FnMut(&mut Fight<S>, usize)) {
    let mut next = Some(top);
    while let Some(id) = next {
        visit(f, id);
        next = f.pools.next_below(top, id, true);
    }
}

/// The same, and each crossing that draws on them.
pub(super) fn for_drawing_on<S: StorageMut>(f: &mut Fight<S>, top: usize, mut visit: impl FnMut(&mut Fight<S>, usize)) {
    let mut next = Some(top);
    while let Some(id) = next {
        visit(f, id);
        next = f.pools.next_drawing_on(top, id, true);
    }
}

/// Ends the waits of a pool. The calls so far must have been taken in.
pub(crate) fn end_waits(f: &mut Fight<impl StorageMut>, id: usize) {
    while let Some(row) = f.lines.any_waiter(id) {
        seize(f, row, End::PoolRemoved);
    }
}

/// Forgets the hungry rows whose asks could draw on `top`. They may be hungry elsewhere, or at a shared cooldown.
pub(crate) fn forget_hunger(f: &mut Fight<impl StorageMut>, top: usize) {
    if f.pools.gate(top).has_line() {
        return;
    }
    let forget_at = |f: &mut Fight<_>, id| {
        // Taking a row out of a heap reorders it, so they are listed first.
        let (mut list, mut next) = (List::default(), f.lines.first_hungry(id));
        while let Some(row) = next {
            next = f.lines.hungry_after(id, row);
            if Want::of(f, row).draws_on(&f.pools, top) {
                f.lines.shortlist(&mut list, row);
            }
        }
        while let Some(row) = f.lines.pop_shortlist(&mut list) {
            f.rows.set_claim(row, f.rows.claim(row).idle(None));
            take_in::row(f, row);
        }
    };
    let root = f.pools.root_of(top);
    let lowest = if f.pools[root].is(Traits::TANGLED) { root } else { top };
    for_subtree(f, lowest, forget_at);
    let mut above = f.pools[lowest].parent();
    while let Some(id) = above {
        forget_at(f, id);
        above = f.pools[id].parent();
    }
    let mut cursor = Cursor::default();
    while let Some(id) = cursor.next(&f.lines.hungry_for_cooldown) {
        forget_at(f, id);
    }
}

/// Removes a pool and all that draw on it. The calls so far must have been taken in.
pub(crate) fn pool(f: &mut Fight<impl StorageMut>, top: usize) {
    forget_hunger(f, top);
    spans::cut(f, top, End::PoolRemoved, |f, id| f.pools.reach(id).any(|it| it == top), |_, _| true);
    let mut has_ties = false;
    for_drawing_on(f, top, |f, id| {
        end_waits(f, id);
        while let Some(row) = f.lines.holder_after(id, None) {
            seize(f, row, End::PoolRemoved);
        }
        has_ties |= f.ties.has_any(id);
    });
    let mut next = Some(top);
    while let Some(id) = next {
        while let Some(crossing) = f.pools.first_crossing(id) {
            free_row(f, crossing);
        }
        next = f.pools.first_child(id).or_else(|| {
            let parent = f.pools[id].parent();
            free_row(f, id);
            parent.filter(|_| id != top)
        });
    }
    if has_ties {
        for_ties(f, |f, index, pool| {
            if !f.pools.is_pool(pool) {
                f.ties.cut(index, pool);
            }
        });
    }
}

/// For a pool or a cooldown that has no claims, and nothing below it.
pub(super) fn free_row(f: &mut Fight<impl StorageMut>, id: usize) {
    f.lines.detach(&f.pools, id);
    f.pools.second_parent(id).inspect(|&second| f.lines.wake(second));
    f.history.keep_generations(&f.rows, &f.pools);
    f.pools.remove(id);
    f.ties.set_owner(id, None);
    f.lapses.runs[id] = Run::default();
    let marks = [&f.ties.abandoned, &f.contests.touched, &f.cooldowns.listeners, &f.lines.unsettled];
    marks.into_iter().for_each(|marks| marks.remove(id));
}

pub(super) fn move_ties(f: &mut Fight<impl StorageMut>, from: usize, into: usize) {
    if f.ties.has_any(from) {
        for_ties(f, |f, index, pool| f.ties.set(index, Some(if pool == from { into } else { pool })));
    }
}

/// Visits each agent's index that has a tie, with its pool.
fn for_ties<S: StorageMut>(f: &mut Fight<S>, visit: impl Fn(&mut Fight<S>, usize, usize)) {
    let mut next = f.rows.next_used(0);
    while let Some(index) = next {
        f.ties.pool_of(index).inspect(|&pool| visit(f, index, pool));
        next = f.rows.next_used(index + 1);
    }
}

/// New swings would keep such a pool for ever. The shut only just outlasts this tick, so a new tie need not lift it.
#[cold]
pub(super) fn shut_abandoned_pools(f: &mut Fight<impl StorageMut>, dt: Span) {
    let time = Span(dt.min(LONGEST_STEP).0 + Span::millis(1).0);
    let mut cursor = Cursor::default();
    while let Some(id) = cursor.next(&f.ties.abandoned) {
        retune::shut(f, id, time);
    }
}

/// Removes each pool that has lost its last tie, once no swing that it granted is under way.
#[cold]
pub(super) fn abandoned_pools(f: &mut Fight<impl StorageMut>) {
    let mut cursor = Cursor::default();
    while let Some(id) = cursor.next(&f.ties.abandoned) {
        if !f.lines.holders(id).any(|row| f.rows.known(row).is(State::Locked)) {
            pool(f, id);
        }
    }
}
