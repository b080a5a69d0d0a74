//! What falls due: leases, offers, bars and parked waiters for rows; gaps, refills and cooldowns for pools.

use super::take_in::{self, seize_then};
use super::{drain, file, hunger, offer, prefetch, serve, turn};
use crate::api::status::End;
use crate::api::terms::ReadTerms;
use crate::api::time::{Instant, NEVER};
use crate::calls::turns;
use crate::fight::Fight;
use crate::pools::Traits;
use crate::pools::supply::GAP;
use crate::rows::claim::{BARRED, Claim, State};
use crate::rules::{cooldown, lease};
use crate::store::marks::{Batch, Cursor};
use crate::store::storage::StorageMut;

/// `earlier` is the time at which this tick began.
#[inline(always)]
pub(super) fn all(f: &mut Fight<impl StorageMut>, earlier: Instant) {
    // Pools are marked first, since closing an offer sets its pools' timers afresh.
    f.pools.mark_due(f.clock.now);
    hunger::sweep_if_due(f);
    f.rows.mark_due(f.clock.now);
    drain(f, |f| &mut f.rows.changed, |f, rows| review_rows(f, rows, earlier));
    drain(f, |f| &mut f.pools.due, |f, pools| review_pools(f, pools, earlier));
}

#[inline(never)]
fn review_rows(f: &mut Fight<impl StorageMut>, rows: &Batch, earlier: Instant) {
    f.urgency.stir();
    prefetch::due_rows(f, rows);
    for row in rows.iter() {
        review_row(f, row, earlier);
    }
}

#[inline(never)]
fn review_pools(f: &mut Fight<impl StorageMut>, pools: &Batch, earlier: Instant) {
    f.urgency.stir();
    prefetch::due_pools(f, pools);
    for id in pools.iter() {
        review_pool(f, id, earlier);
    }
}

#[inline(always)]
fn review_row(f: &mut Fight<impl StorageMut>, row: usize, earlier: Instant) {
    let (claim, now) = (f.rows.claim(row), f.clock.now);
    match claim.state() {
        State::Held | State::Locked => match lease::ends_at(&f.rows, &f.pools, &f.clock, row, claim) {
            deadline if deadline <= now => seize_then(f, row, End::Expired, report),
            deadline => {
                f.rows.timers.set(row, deadline);
                turn::watch(f, row, claim.pool());
            }
        },
        State::Offered => {
            let gave_up = lease::gives_up_at(&f.rows, row) <= f.rows.timers.get(row);
            seize_then(f, row, if gave_up { End::GaveUp } else { End::Unclaimed }, report);
        }
        State::Waiting => review_waiter(f, row, claim),
        State::Idle if claim.is_turned_away() => review_refusal(f, row, claim, earlier),
        State::Idle => report(f, row),
        State::Vacant => {
            report(f, row);
            f.rows.retire(row);
        }
    }
}

#[inline(never)]
fn review_waiter(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim) {
    let (gives_up_at, now) = (lease::gives_up_at(&f.rows, row), f.clock.now);
    if gives_up_at <= now {
        return seize_then(f, row, End::GaveUp, report);
    }
    f.rows.timers.set(row, gives_up_at);
    if !f.lines.is_parked(row) {
        // One of its choices may have stopped resting.
        f.lines.wake_if_open(&f.pools, claim.pool());
        f.contests.touch(&f.pools, claim.pool());
    } else if f.rows.time(row) <= now {
        file::unfile(f, row);
        file::file(f, row, claim);
    } else {
        f.rows.remind(row, f.rows.time(row));
    }
}

#[inline(always)]
fn review_refusal(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim, earlier: Instant) {
    let mut rests_until = take_in::rests_until(f, row, earlier);
    if rests_until <= f.clock.now {
        f.rows.set_memo(row, 0);
        rests_until = take_in::rests_until(f, row, f.clock.now);
    }
    if turns::HUNGER_LASTS.after(f.rows.time(row)) < earlier
        && let Some((_, at)) = f.rows.known(row).refusal()
    {
        f.lines.remove_hungry(at, row);
        f.rows.set_claim(row, claim.idle(None));
        f.rows.record_mut(row).known = claim.serial_alone();
    }
    f.rows.timers.set(row, rests_until.min(hunger::checked_at(f, row)));
}

/// Announces how a row's last claim ended, and lifts its bar when the time is up.
pub(super) fn report(f: &mut Fight<impl StorageMut>, row: usize) {
    let claim = f.rows.claim(row);
    if !claim.is_barred() {
        return f.rows.timers.set(row, NEVER);
    }
    if let Some(loss) = f.rows.report(row) {
        let (agent, pool) = f.reported(row).names(&f.rows, row, claim.pool());
        f.log.announce(agent, pool, Some(loss.end));
        f.rows.clear_report(row);
    }
    let barred_until = f.rows.record(row).barred_until.get();
    f.rows.set_claim(row, claim.with(BARRED, barred_until > f.clock.now));
    f.rows.timers.set(row, if barred_until > f.clock.now { barred_until } else { NEVER });
}

#[inline(always)]
fn review_pool(f: &mut Fight<impl StorageMut>, id: usize, earlier: Instant) {
    f.pools.catch_up(id, &f.clock);
    let pool = &f.pools[id];
    if pool.is(Traits::COOLDOWN) {
        return review_cooldown(f, id);
    }
    if pool.has_offers() && pool.supply().has(GAP) {
        take_back_offers(f, id);
    }
    f.pools.notice_idleness(id, earlier);
    if f.pools.gate(id).has_line() {
        f.lines.wake(id);
    }
}

/// After a later step has freed shared cooldowns, whose waiters must not lose their turns in this tick.
pub(super) fn review_cooldowns(f: &mut Fight<impl StorageMut>) {
    let mut cursor = Cursor::default();
    while let Some(id) = cursor.next(&f.pools.due) {
        if f.pools[id].is(Traits::SHARED_COOLDOWN) && cooldown::busy_until(&f.pools, &f.lines, id).is_none() {
            review_cooldown(f, id);
        }
    }
}

#[inline(never)]
fn review_cooldown(f: &mut Fight<impl StorageMut>, id: usize) {
    serve::wake_listeners(f);
    if cooldown::busy_until(&f.pools, &f.lines, id).is_none() {
        serve::contend_for(f, id);
    } else if f.pools[id].supply().has(GAP) {
        // An offer would have cleared who is next, so it was taken on the spot or by a follow-up.
        if let Some(next) = f.cooldowns.take_next(id).filter(|&next| f.rows.known(next).is(State::Waiting)) {
            f.rows.record_mut(next).missed = f.rows.record(next).missed.saturating_add(1);
            f.lines.wake(f.rows.known(next).pool());
        }
    }
}

/// An attack must not begin in a gap, however long ago it was offered, unless it could be offered there now.
#[inline(never)]
fn take_back_offers(f: &mut Fight<impl StorageMut>, top: usize) {
    let (mut pool, in_use, minimum) = (Some(top), f.pools.in_use(top), f.pools.rules(top).minimum);
    while let Some(id) = pool {
        // A group's offers stand or go together.
        let offers = f.lines.holders(id).map(|row| f.rows.known(row)).filter(|known| known.is(State::Offered));
        let group = f.pools[id].is(Traits::GROUPED).then(|| offers.map(Claim::cost).fold(0, u16::saturating_add));
        let mut next = f.lines.holder_after(id, None);
        while let Some(row) = next {
            next = f.lines.holder_after(id, Some(row));
            let known = f.rows.known(row);
            let stands =
                || in_use.saturating_sub(group.unwrap_or(known.cost())) < minimum || f.rows.terms(row).is_urgent();
            if known.is(State::Offered) && f.pools.overlap(Some(known), top).out() != 0 && !stands() {
                offer::pass_by(f, row);
            }
        }
        pool = f.pools.next_drawing_on(top, id, f.pools[id].has_offers());
    }
    if minimum != 0 && f.pools[top].has_offers() {
        f.pools.look_again(top);
    }
}
