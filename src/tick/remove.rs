//! Ending all the claims of a pool, and removing pools.

use super::take_in::{self, seize};
use crate::api::status::End;
use crate::fight::Fight;
use crate::pools::Traits;
use crate::rows::claim::State;
use crate::rules::offer::Run;
use crate::store::list::List;
use crate::store::storage::StorageMut;

/// Visits a pool and all below it, parents first.
pub(crate) fn for_subtree<S: StorageMut>(f: &mut Fight<S>, top: usize, mut visit: impl FnMut(&mut Fight<S>, usize)) {
    let mut next = Some(top);
    while let Some(id) = next {
        visit(f, id);
        next = f.pools.next_below(top, id, true);
    }
}

/// Ends the waits of a pool. The calls so far must have been taken in.
pub(crate) fn end_waits(f: &mut Fight<impl StorageMut>, id: usize) {
    while let Some(row) = f.lines.queued_after(id, None).or_else(|| f.lines.parked(id).next()) {
        seize(f, row, End::PoolRemoved);
    }
}

/// Forgets the hungry rows that asked `top` or a pool below it. They may be hungry above it, or at a shared cooldown.
pub(crate) fn forget_hunger(f: &mut Fight<impl StorageMut>, top: usize) {
    if f.pools.gate(top).has_line() {
        return;
    }
    let forget_at = |f: &mut Fight<_>, id| {
        let asked_here = |f: &Fight<_>, row| f.pools.path(f.rows.known(row).pool()).any(|id| id == top);
        // Taking a row out of a heap reorders it, so they are listed first.
        let (mut list, mut next) = (List::default(), f.lines.first_hungry(id));
        while let Some(row) = next {
            next = f.lines.hungry_after(id, row);
            if asked_here(f, row) {
                f.lines.shortlist(&mut list, row);
            }
        }
        while let Some(row) = f.lines.pop_shortlist(&mut list) {
            f.rows.set_claim(row, f.rows.claim(row).idle(None));
            take_in::row(f, row);
        }
    };
    for_subtree(f, top, forget_at);
    let mut above = f.pools[top].parent();
    while let Some(id) = above {
        forget_at(f, id);
        above = f.pools[id].parent();
    }
    for id in 0..f.pools.end() {
        if f.pools[id].is(Traits::SHARED_COOLDOWN) {
            forget_at(f, id);
        }
    }
}

/// Removes a pool and all below it. The calls so far must have been taken in.
pub(crate) fn pool(f: &mut Fight<impl StorageMut>, top: usize) {
    forget_hunger(f, top);
    let mut has_ties = false;
    for_subtree(f, top, |f, id| {
        end_waits(f, id);
        while let Some(row) = f.lines.holder_after(id, None) {
            seize(f, row, End::PoolRemoved);
        }
        has_ties |= f.ties.has_any(id);
    });
    let mut next = Some(top);
    while let Some(id) = next {
        next = f.pools.first_child(id).or_else(|| {
            let parent = f.pools[id].parent();
            f.lines.forget_pool(&f.pools, id);
            f.pools.remove(id);
            f.ties.set_owner(id, None);
            f.lapses.runs[id] = Run::default();
            [&f.ties.abandoned, &f.contests.touched, &f.cooldowns.listeners]
                .into_iter()
                .for_each(|marks| marks.remove(id));
            parent.filter(|_| id != top)
        });
    }
    let mut next = f.rows.next_used(0).filter(|_| has_ties);
    while let Some(index) = next {
        if let Some(pool) = f.ties.pool_of(index).filter(|&pool| !f.pools.is_pool(pool)) {
            f.ties.cut(index, pool);
        }
        next = f.rows.next_used(index + 1);
    }
}

/// Removes each pool that has lost its last tie, once no swing that it granted is under way.
#[inline(always)]
pub(super) fn abandoned_pools(f: &mut Fight<impl StorageMut>) {
    let mut next = if f.ties.abandoned.is_empty() { None } else { f.ties.abandoned.next(0) };
    while let Some(id) = next {
        if !f.lines.holders(id).any(|row| f.rows.known(row).is(State::Locked)) {
            pool(f, id);
        }
        next = f.ties.abandoned.next(id + 1);
    }
}
