//! Moving a pool, merging two, and clearing a line, in the middle of a fight.

use super::remove::{self, for_drawing_on};
use super::{file, retune, spans, take_in};
use crate::api::error::Error;
use crate::api::rules::PoolRules;
use crate::api::status::End;
use crate::calls::{end, publish};
use crate::fight::Fight;
use crate::fit::Want;
use crate::inspect::members;
use crate::pools::Traits;
use crate::rows::claim::{BYPASSED, Claim, FollowUp};
use crate::rows::record::Summary;
use crate::rules::offer::Run;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

pub(crate) fn clear_line(f: &mut Fight<impl StorageMut>, top: usize) {
    take_in::calls(f);
    let own =
        f.pools.drawing_on(top).flat_map(|id| f.lines.queued(id).chain(f.lines.parked(id)).chain(f.lines.holders(id)));
    let others = spans::waiters(f, top).filter(|&row| Want::of(f, row).draws_on(&f.pools, top));
    for row in own.chain(others).filter(|&row| f.rows.claim(row).is_active() && !f.rows.claim(row).is_ticket()) {
        end::take_away::<ALONE>(f, row, End::Revoked);
        f.rows.changed.insert(row);
    }
    take_in::flagged(f);
}

pub(crate) fn move_pool(f: &mut Fight<impl StorageMut>, top: usize, parent: Option<usize>) -> Result<(), Error> {
    let old_parent = f.pools[top].parent();
    if parent == old_parent {
        return Ok(());
    }
    let rules = check_move(f, top, parent)?;
    take_in::calls(f);
    retune::take_back_offers(f, top, |_| true);
    take_in::calls(f);
    remove::forget_hunger(f, top);
    spans::cut(f, top, End::Revoked, |f, id| f.pools.is_within(id, top), |f, id| !f.pools.is_within(id, top));
    if f.pools.path(top).skip(1).any(|id| f.pools[id].is(Traits::OWNS_SLOTS)) {
        // The slots that a stored ask names may no longer be on its path.
        f.pools.spoil_terms();
    }
    for_tickets(f, top, lift);
    let old_root = f.pools.root_of(top);
    f.lines.detach(&f.pools, top);
    f.pools.set_line_mark(top, false);
    f.pools.set_parent(top, parent);
    f.pools.inherit_turns(top, old_root);
    f.lapses.runs[top] = Run::default();
    f.lines.attach(&f.pools, top);
    for_drawing_on(f, top, |f, id| f.pools.find_meeting(id));
    for_tickets(f, top, |f, row| land(f, row, f.rows.known(row)));
    retune::apply_rules(f, top, &rules);
    if f.pools[old_root].is(Traits::TANGLED) {
        spans::entangle(f, top);
    }
    for_drawing_on(f, top, |f, id| f.lines.wake(id));
    shed_offers(f, top);
    Ok(())
}

/// The rules that the pool would have below `parent`. The tree is changed for the checks, and changed back.
fn check_move(f: &mut Fight<impl StorageMut>, top: usize, parent: Option<usize>) -> Result<PoolRules, Error> {
    if parent.is_some_and(|parent| f.pools.is_within(parent, top)) {
        return Err(Error::OwnAncestor);
    }
    let (old, old_parent, lanes) = (*f.pools.rules(top), f.pools[top].parent(), f.sizes().lanes);
    if parent.is_some_and(|parent| f.pools.rules(parent).lane != old.lane) {
        return Err(Error::LaneChanged);
    }
    let own = old.disinherited();
    let own = if parent.is_none() && own.lane != old.lane { own.lane(old.lane) } else { own };
    let rules = f.pools.resolve(parent, own, lanes)?;
    f.pools.set_parent(top, parent);
    let checked = f.pools.check_below(parent, f.pools[top].is(Traits::OWNS_SLOTS));
    let checked = checked.and_then(|()| retune::check_rules(&f.pools, top, &rules, lanes));
    f.pools.set_parent(top, old_parent);
    checked?;
    check_units(f, top, parent.into_iter().flat_map(|parent| f.pools.path(parent))).map(|()| rules)
}

/// Taking calls in can only lower these counts, so a call that is refused need not do that.
fn check_units(f: &Fight<impl Storage>, from: usize, mut to: impl Iterator<Item = usize>) -> Result<(), Error> {
    let moving: u64 = members::leases_below(f, from).map(|lease| u64::from(lease.claim.cost())).sum();
    let overflows = to.any(|id| moving + u64::from(f.pools[id].supply().out()) > u16::MAX.into());
    if overflows { Err(Error::TooManyUnits) } else { Ok(()) }
}

pub(crate) fn merge(f: &mut Fight<impl StorageMut>, from: usize, into: usize) -> Result<(), Error> {
    if from == into {
        return Ok(());
    } else if [from, into].iter().any(|&id| f.pools[id].is(Traits::HAS_CHILDREN))
        || f.pools.first_crossing(from).is_some()
    {
        return Err(Error::NotALeaf);
    } else if f.pools.rules(from).lane != f.pools.rules(into).lane {
        return Err(Error::LaneChanged);
    }
    check_units(f, from, f.pools.reach(into))?;
    take_in::calls(f);
    retune::take_back_offers(f, from, |_| true);
    let follow_ups = f.lines.holders(from).filter(|&row| f.rows.known(row).follow_up() == FollowUp::Waits);
    follow_ups.for_each(|row| spans::turn_down(f, row));
    take_in::calls(f);
    spans::cut(f, from, End::Revoked, |_, id| id == from, |_, _| true);
    f.pools.spoil_terms();
    f.pools.add_traits(into, Traits::VARIED);
    for_tickets(f, from, lift);
    while let Some(row) = f.lines.holder_after(from, None) {
        f.lines.remove_holder(from, row);
        f.lines.add_holder(into, row);
        ask_of(f, row, from, into);
        land(f, row, f.rows.known(row).in_pool(into));
        if retune::lease_shrinks(f.pools.rules(from), f.pools.rules(into)) {
            f.rows.set_time(row, f.clock.now);
        }
    }
    while let Some(row) = f.lines.any_waiter(from).filter(|_| f.pools.gate(into).has_line()) {
        file::unfile(f, row);
        ask_of(f, row, from, into);
        let (claim, record) = (f.rows.claim(row).in_pool(into), f.rows.record_mut(row));
        (record.passed, record.missed) = (0, 0);
        f.rows.set_claim(row, claim);
        f.rows.note::<ALONE>(row, Summary::REFILE);
        file::file(f, row, claim);
    }
    remove::move_ties(f, from, into);
    remove::pool(f, from);
    f.lines.wake(into);
    shed_offers(f, into);
    Ok(())
}

/// Has a row's stored ask name `into` wherever it named `from`.
fn ask_of(f: &Fight<impl Storage>, row: usize, from: usize, into: usize) {
    publish::edit_terms(f, row, |id| if id == from { into } else { id }, |_| {});
}

fn for_tickets<S: StorageMut>(f: &mut Fight<S>, top: usize, mut visit: impl FnMut(&mut Fight<S>, usize)) {
    for_drawing_on(f, top, |f, id| {
        let mut next = f.lines.holder_after(id, None);
        while let Some(row) = next {
            visit(f, row);
            next = f.lines.holder_after(id, Some(row));
        }
    });
}

/// Refunds a ticket that is about to draw on other pools.
fn lift(f: &mut Fight<impl StorageMut>, row: usize) {
    let ticket = f.rows.known(row);
    f.pools.give_back::<ALONE>(ticket, None);
    f.pools.time_idleness(ticket, f.clock.now);
    f.pools.drawn_on(ticket).for_each(|id| f.pools.due.insert::<ALONE>(id));
}

/// Charges it again, whatever the room. No slot may have two holders, so one whose slot is not to be had goes without.
fn land(f: &mut Fight<impl StorageMut>, row: usize, mut ticket: Claim) {
    let slotted = f.pools.drawn_on(ticket).find(|&id| f.pools[id].is(Traits::OWNS_SLOTS));
    let free = slotted.map_or(0, |id| f.pools.rules(id).slots.bits() & !f.pools[id].supply().taken());
    if ticket.slot_bit() & !free != 0 {
        ticket = ticket.with_slot(None).with(BYPASSED, ticket.has(BYPASSED) || slotted.is_some());
        f.pools.add_traits(ticket.pool(), Traits::VARIED);
    }
    f.rows.set_claim(row, ticket);
    f.rows.record_mut(row).known = ticket;
    f.pools.charge_alone(ticket, f.clock.now);
    f.rows.remind(row, 0);
}

/// As after a lowered capacity.
fn shed_offers(f: &Fight<impl Storage>, pool: usize) {
    for id in f.pools.reach(pool).filter(|&id| f.pools[id].supply().out() > f.pools[id].capacity) {
        retune::take_back_offers(f, id, |_| true);
    }
}
