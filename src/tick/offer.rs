//! Making an offer, timing it, and closing it whatever became of it.

use super::{file, take_in};
use crate::api::rules::Order;
use crate::api::terms::{Cooldowns, ReadTerms};
use crate::api::time::Instant;
use crate::calls::take;
use crate::fight::Fight;
use crate::fit::Fit;
use crate::history::Change;
use crate::lines::entries;
use crate::pools::Traits;
use crate::rows::claim::{ACCEPTED, State};
use crate::rows::record::{Facts, Summary};
use crate::rules::{cooldown, lease};
use crate::store::heap::Key;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// Offers a share that fits to a waiter that has just left its line.
#[inline(always)]
pub(super) fn make(f: &mut Fight<impl StorageMut>, row: usize, Fit { share, fell_back }: Fit) {
    let (pool, now) = (share.pool(), f.clock.now);
    file::end_wait(f, row);
    let exclusive = f.rows.record(row).passed >= f.pools[pool].bound;
    let mut facts = f.rows.record(row).facts;
    facts.set(Facts::OFFER_FELL_BACK, fell_back);
    facts.set(Facts::OFFER_EXCLUSIVE, exclusive);
    if f.rows.summary(row).intersects(Summary::NAMES_SHARED | Summary::NAMES_PERSONAL) {
        facts |= promise_cooldowns(f, row, f.rows.terms(row).choice(share.choice()).cooldowns);
    }
    let offer = f.rows.claim(row).drawing(share, State::Offered);
    f.rows.set_claim(row, offer);
    let record = f.rows.record_mut(row);
    (record.known, record.facts) = (offer, facts);
    f.pools.charge_offer(share, exclusive, now);
    f.lines.add_holder(pool, row);
    f.lines.set_offer_number(row, f.pools.number_turn(pool, now), now);
    f.contests.touch(&f.pools, pool);
    f.pools.second_parent(pool).inspect(|&second| f.contests.touch(&f.pools, second));
    f.log.announce(f.rows.agent_in(row), f.pools.handle(pool), None);
    f.record(row, pool, Change::Offered);
}

#[inline(never)]
fn promise_cooldowns(f: &mut Fight<impl StorageMut>, row: usize, cooldowns: Cooldowns) -> Facts {
    let mut facts =
        if cooldown::names_personal(&f.pools, cooldowns) { Facts::OFFER_NAMES_PERSONAL } else { Facts::empty() };
    for id in cooldowns.iter().map(|cooldown| cooldown.id()) {
        // It can be promised already only to a partner.
        if f.pools[id].is(Traits::SHARED_COOLDOWN) && f.cooldowns.offered_to(id).is_none() {
            facts |= Facts::OFFER_NAMES_SHARED;
            let next = f.cooldowns.offer(&mut f.pools, id, row, f.clock.now);
            if let Some(next) =
                next.filter(|&next| f.rows.known(next).is(State::Waiting) && key_of(f, next) < key_of(f, row))
            {
                f.rows.record_mut(next).missed = f.rows.record(next).missed.saturating_add(1);
                f.pools.due.insert::<ALONE>(f.rows.known(next).pool());
            }
        }
    }
    facts
}

/// A known waiter's place in line, wherever it is filed.
pub(crate) fn key_of(f: &Fight<impl Storage>, row: usize) -> Key {
    let (entry, strict) = (f.lines.entry(row), f.pools[f.rows.known(row).pool()].order() == Order::StrictPriority);
    // A wait that has ended since the tick has no priority, in a snapshot or here.
    let priority = if f.rows.claim(row).is_active() { f.rows.priority(row) } else { 0 };
    entries::key(row, entry.arrival, entry.last_turn, priority, strict)
}

/// When the row's known offer was made.
#[inline(always)]
pub(crate) fn made_at(f: &Fight<impl Storage>, row: usize) -> Instant {
    if f.rows.record(row).facts.contains(Facts::OFFER_TIMED) { f.lines.offered_at(row) } else { f.clock.now }
}

/// Sets the timer of an offer that has outlasted its first frame.
#[inline(never)]
pub(super) fn time(f: &mut Fight<impl StorageMut>, row: usize) {
    if !f.rows.record(row).facts.contains(Facts::OFFER_TIMED) {
        let (now, pool) = (f.clock.now, f.rows.known(row).pool());
        let length = f.lapses.length(&f.pools, pool, f.rows.record(row), f.lines.entry(row).arrival);
        f.rows.timers.set(row, length.after(now).min(lease::gives_up_at(&f.rows, row)));
        f.rows.record_mut(row).facts |= Facts::OFFER_TIMED;
        f.lines.set_offered_at(row, now);
    }
    let claim = f.rows.claim(row);
    if claim.has(ACCEPTED) {
        f.rows.record_mut(row).known = claim;
        f.rows.timers.set(row, lease::gives_up_at(&f.rows, row));
    }
}

/// Takes back an offer for the sake of someone else's turn. That counts as a pass, so that it cannot go on for ever.
pub(super) fn pass_by(f: &mut Fight<impl StorageMut>, row: usize) {
    let cooldowns = f.rows.terms(row).choice(f.rows.known(row).choice()).cooldowns;
    // It may now have to queue for the cooldown, which clears its passes, but not its misses.
    let misses = cooldown::shared(&f.pools, cooldowns).next().is_some();
    take::take_back(f, row);
    take_in::row(f, row);
    let record = f.rows.record_mut(row);
    (record.passed, record.missed) = (record.passed.saturating_add(1), record.missed.saturating_add(misses.into()));
}

/// Ends all that a known offer promised. What it draws is the caller's business.
#[inline(always)]
pub(super) fn close(f: &mut Fight<impl StorageMut>, row: usize) {
    let (now, record) = (f.clock.now, f.rows.record_mut(row));
    let (offer, facts) = (record.known, record.facts);
    record.facts.remove(Facts::OF_OFFER);
    if f.pools.count_offer(offer, facts.contains(Facts::OFFER_EXCLUSIVE), false, now) {
        f.lines.wake(offer.pool());
    }
    if facts.contains(Facts::OFFER_NAMES_SHARED) {
        f.cooldowns.end_offer(&mut f.pools, row, now);
    }
}
