//! Stealing: a waiter that does not fit takes the tickets of clearly worse holders, if that meets its whole cost.

use super::overdue::Waits;
use super::rob::{self, Force, Victims};
use super::{drain, offer, serve, yielding};
use crate::api::rules::Order;
use crate::fight::Fight;
use crate::lines::entries::{self, Entry};
use crate::pools::Traits;
use crate::rows::Rows;
use crate::rules::steal::{Picking, next_reaching};
use crate::shape;
use crate::store::heap::{Heap, Key};
use crate::store::list::List;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// Each steal searches the holders, so a bound on steals keeps a tick linear in them.
const THIEVES_IN_A_TREE: u8 = 32;

#[inline(always)]
pub(super) fn all(f: &mut Fight<impl StorageMut>) {
    if !f.contests.touched.is_empty() {
        steal(f);
    }
}

#[inline(never)]
fn steal(f: &mut Fight<impl StorageMut>) {
    let (mut suspects, mut thieves, first_event) = (suspects(f), Heap::default(), f.log.event_count());
    // All are picked before any steals, so that the result does not depend on which pools happened to be awake.
    while let Some(row) = f.lines.pop_by(&mut suspects, best_first(&f.rows)) {
        let pool = f.rows.known(row).pool();
        let has_room = f.contests.picking(f.pools.root_of(pool)).thieves < THIEVES_IN_A_TREE;
        if has_room && (is_undisturbed(f, row) || rob::plan(f, row, Force::Steal).is_some()) {
            f.contests.picking(f.pools.root_of(pool)).thieves += 1;
            f.lines.push_by(&mut thieves, row, best_first(&f.rows));
        } else {
            put_back(f, row, pool, !has_room);
        }
    }
    while let Some(row) = f.lines.pop_by(&mut thieves, best_first(&f.rows)) {
        let pool = f.rows.known(row).pool();
        match rob::plan(f, row, Force::Steal) {
            Some((fit, victims))
                if !yielding::any_cooldown(f, row, fit) && gets_past_own_line(f, row, pool, &victims, &thieves) =>
            {
                rob::rob(f, row, fit, victims);
                f.lines.wake(pool);
            }
            plan => {
                let try_again = plan.is_some() || !is_undisturbed(f, row);
                put_back(f, row, pool, try_again);
            }
        }
    }
    if f.log.event_count() != first_event {
        rob::end_what_the_robbed_supported(f, first_event);
    }
}

/// Whether no other steal of this tick can change a suspect's plan, which then need not be made twice.
fn is_undisturbed(f: &mut Fight<impl StorageMut>, row: usize) -> bool {
    let root = f.pools.root_of(f.rows.known(row).pool());
    f.contests.picking(root).suspects == 1 && !serve::meets_other_trees(f, row, f.rows.summary(row))
}

/// A thief that robs outside its own pool takes the room there from the first in line in or below it. That counts
/// as a pass, and false means that there have been too many.
fn gets_past_own_line(
    f: &mut Fight<impl StorageMut>,
    thief: usize,
    pool: usize,
    victims: &Victims,
    to_come: &Heap,
) -> bool {
    let is_outside = |&victim: &u32| !f.pools.is_within(f.rows.known(victim as usize).pool(), pool);
    if f.pools[pool].order() == Order::StrictPriority || !victims.iter().any(is_outside) {
        return true;
    }
    let could_have_it = |&row: &usize| {
        let own = f.rows.known(row).pool();
        f.pools.is_within(own, pool)
            && !f.pools.path(own).take_while(|&id| id != pool).any(|id| f.pools.admits_nothing(id))
    };
    let rivals = f.pools.subtree(pool).flat_map(|id| f.lines.queued(id)).chain(f.lines.rows_in(to_come));
    let first = rivals.filter(could_have_it).map(|row| offer::key_of(f, row)).min();
    let first = first.filter(|&key| key < offer::key_of(f, thief)).map(|key| key.id as usize);
    first.is_none_or(|first| {
        f.lines.wake(f.rows.known(first).pool());
        let passed = &mut f.rows.record_mut(first).passed;
        (*passed < f.pools[pool].bound).then(|| *passed += 1).is_some()
    })
}

fn best_first(rows: &Rows<impl Storage>) -> impl Fn(usize, &Entry) -> Key {
    |row, entry| entries::key(row, entry.arrival, entry.last_turn, rows.priority(row), true)
}

/// Takes out of their lines the waiters that lead some holder by more than the least margin.
fn suspects(f: &mut Fight<impl StorageMut>) -> Heap {
    drain(
        f,
        |f| &mut f.contests.touched,
        |f, pools| {
            for pool in pools.iter() {
                *f.contests.picking(f.pools.root_of(pool)) = Picking::default();
                f.contests.escalate(&f.pools, &f.lines, pool, |id| f.lines.gathered.insert::<ALONE>(id));
            }
        },
    );
    let mut suspects = Heap::default();
    drain(
        f,
        |f| &mut f.lines.gathered,
        |f, pools| {
            for top in pools.iter() {
                if f.pools[top].uses_none_of(shape::ALONE) {
                    take_out_suspects(f.narrow_mut::<{ shape::ALONE }>(), top, &mut suspects);
                } else {
                    take_out_suspects(f, top, &mut suspects);
                }
            }
        },
    );
    // Looking through a pool touches it, if it is restless. Nothing has changed there since.
    drain(f, |f| &mut f.contests.touched, |_, _| {});
    suspects
}

#[inline(never)]
fn take_out_suspects(f: &mut Fight<impl StorageMut>, top: usize, suspects: &mut Heap) {
    let Some(to_beat) = f.contests.look_through(&f.pools, &f.lines, &mut f.rows, top, f.clock.now) else { return };
    let (mut list, mut pool) = (List::default(), Some(top));
    while let Some(id) = pool {
        let mut next = f.lines.queued_after(id, None);
        while let Some(row) = next {
            next = f.lines.queued_after(id, Some(row));
            if i64::from(f.rows.priority(row)) > to_beat {
                f.lines.shortlist(&mut list, row);
            }
        }
        pool = next_reaching(&f.pools, top, id);
    }
    while let Some(row) = f.lines.pop_shortlist(&mut list) {
        f.lines.leave(&f.pools, f.rows.known(row).pool(), row);
        f.lines.push_by(suspects, row, best_first(&f.rows));
        let picking = f.contests.picking(f.pools.root_of(top));
        picking.suspects = picking.suspects.saturating_add(1);
    }
}

/// For a suspect that does not steal. Any change in its own pool will have it looked at again.
fn put_back(f: &mut Fight<impl StorageMut>, row: usize, pool: usize, try_again: bool) {
    f.lines.rejoin(&f.pools, &f.rows, pool, row);
    Waits::of(f, row).watch(f, row, pool);
    serve::mark_line(f, f.pools.root_of(pool));
    let is_in_the_way = |id: usize| {
        let above = &f.pools[id];
        above.is(Traits::CONTESTED) || f.contests.may_block(&f.pools, id) || f.pools.admits_nothing(id)
    };
    if try_again
        || f.pools[pool].is(Traits::HAS_CHILDREN | Traits::CROSSES)
        || f.pools.path(pool).skip(1).any(is_in_the_way)
    {
        f.contests.admit_waiter(&f.pools, pool, f.rows.priority(row));
        f.pools.due.insert::<ALONE>(pool);
    }
}
