//! The start of a turn, and changes to a ticket while it lasts.

use super::{offer, spans};
use crate::api::terms::ReadTerms;
use crate::api::time::Span;
use crate::fight::Fight;
use crate::history::Change;
use crate::pools::Traits;
use crate::rows::claim::{Claim, FollowUp, State};
use crate::rows::record::Facts;
use crate::rows::watch::Bounds;
use crate::rules::{self, lease};
use crate::store::storage::StorageMut;
use crate::store::sync::ALONE;

/// The row's known offer has been taken.
#[inline(always)]
pub(super) fn start_from_offer(f: &mut Fight<impl StorageMut>, row: usize) {
    let (now, made_at) = (f.clock.now, offer::made_at(f, row));
    let ticket = f.rows.known(row).with_next_serial().in_state(State::Held);
    f.lines.entry_mut(row).last_turn = f.lines.offer_number(row, made_at);
    f.pools.start_turn::<ALONE>(&f.clock, ticket, f.lazy_ticket(row, ticket));
    offer::close(f, row);
    let record = f.rows.record_mut(row);
    rules::offer::took(record, Span::between(made_at, now));
    record.facts.remove(Facts::LAPSED);
    (record.known, record.since) = (ticket, now);
    record.turns.set(record.turns.get().wrapping_add(1));
    f.record(row, ticket.pool(), Change::Granted);
}

/// The row has been granted `turns` tickets on the spot, and `claim` is what it has now.
#[inline(always)]
pub(super) fn start_on_the_spot(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim, turns: u16) {
    let (pool, now) = (claim.pool(), f.clock.now);
    f.pools[pool].last_granted.set(0);
    let (number, entry) = (f.pools.number_turn(pool, now), f.lines.entry_mut(row));
    entry.last_turn = number;
    let record = f.rows.record_mut(row);
    record.known = claim.serial_alone();
    record.turns.set(record.turns.get().wrapping_add(turns.into()));
    let brief = turns.wrapping_sub(claim.is_ticket().into());
    if brief != 0 {
        f.record(row, pool, Change::BriefTurns(brief));
    }
    if claim.is_ticket() {
        let record = f.rows.record_mut(row);
        record.facts.remove(Facts::SENIOR | Facts::LAPSED);
        (record.since, record.passed, record.missed) = (now, 0, 0);
        record.known = claim.in_state(State::Held).with_follow_up(FollowUp::None);
        f.lines.entry_mut(row).arrival = now;
        f.lines.add_holder(pool, row);
        f.pools.time_idleness(claim, now);
        // Less room can end a hold, or make a pool the one that a thief must rob in.
        if f.lines.waiting(f.pools.root_of(pool)) != 0 {
            f.lines.wake(pool);
        }
        f.record(row, pool, Change::Granted);
    }
}

/// Brings a known ticket up to date with `claim`. It is `new` if its turn has just started.
#[inline(always)]
pub(super) fn update(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim, new: bool) {
    let changed = claim != f.rows.known(row);
    if changed {
        change(f, row, claim);
    }
    if new || changed {
        // A renewal can only make this early.
        let start = if new { f.clock.now } else { f.rows.record(row).since };
        f.rows.timers.set(row, lease::ends_from(&f.rows, &f.pools, &f.clock, row, claim, start));
    }
    if claim.follow_up() == FollowUp::Waits && f.rows.terms(row).names_pools() {
        spans::entangle(f.narrow_mut::<0>(), claim.pool());
    }
    if !new {
        f.rows.record_mut(row).facts.remove(Facts::FOLLOWED_UP);
        if claim.follow_up() == FollowUp::Waits {
            // It may be waiting on other terms.
            f.lines.wake(claim.pool());
        }
    }
    watch(f, row, claim.pool());
}

/// Says which of a holder's future priorities the tick must hear of.
#[inline(always)]
pub(super) fn watch(f: &mut Fight<impl StorageMut>, row: usize, pool: usize) {
    if f.pools[pool].is(Traits::CONTESTED) {
        f.contests.watch_holder(&f.pools, &mut f.rows, row, f.clock.now);
    } else if f.rows.is_scored(row) {
        f.rows.set_bounds(row, Bounds::ANY);
    }
}

/// A lock, an unlock or a follow-up.
#[inline(never)]
fn change(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim) {
    let (known, pool) = (core::mem::replace(&mut f.rows.record_mut(row).known, claim), claim.pool());
    if known.is(State::Locked) != claim.is(State::Locked) {
        f.record(row, pool, if claim.is(State::Locked) { Change::Locked } else { Change::Unlocked });
    }
    if known.in_state(claim.state()) == claim {
        return;
    }
    if !f.pools.gate(pool).is_on_the_spot() {
        f.pools.give_back::<ALONE>(known, Some(claim));
    }
    [known, claim].into_iter().for_each(|share| f.pools.time_idleness(share, f.clock.now));
    let waits = claim.follow_up() == FollowUp::Waits;
    if waits != (known.follow_up() == FollowUp::Waits) {
        f.lines.set_follow_up(row, waits);
    }
    change_pool(f, row, known, claim);
    f.lines.wake(pool);
}

/// After a follow-up, which may have moved the ticket.
pub(super) fn change_pool(f: &mut Fight<impl StorageMut>, row: usize, old: Claim, new: Claim) {
    if old.pool() != new.pool() {
        f.lines.remove_holder(old.pool(), row);
        f.lines.add_holder(new.pool(), row);
        f.pools[new.pool()].last_granted.set(0);
        f.pools.add_traits(new.pool(), Traits::VARIED);
        [old, new].iter().for_each(|ticket| f.lines.wake(ticket.pool()));
        f.rows.remind(row, 0);
    }
}
