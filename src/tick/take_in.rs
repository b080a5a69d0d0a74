//! Bringing what the tick knows of a row up to date with its claim word. Every start and end of a claim passes here.

use super::{close, cooldowns, drain, file, hunger, offer, prefetch, spans, turn};
use crate::api::status::End;
use crate::api::time::{Instant, LAST_INSTANT, NEVER, Span};
use crate::calls::{end, turns};
use crate::fight::Fight;
use crate::fit::Want;
use crate::history::Change;
use crate::pools::Traits;
use crate::rows::claim::{BARRED, Claim, ENDED, State};
use crate::rows::record::{Ending, Facts, Summary};
use crate::rows::watch::Bounds;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::{rules, shape};

/// Takes in the calls made so far, in row order, and then what became of the last tick's offers.
#[inline(never)]
pub(crate) fn calls(f: &mut Fight<impl StorageMut>) {
    flagged(f);
    // Most offers are taken within a frame, and finding them here spares each a mark.
    for at in f.log.unreviewed() {
        prefetch::offers(f, at);
        let (agent, pool) = f.log.names(at);
        let row = f.rows.at(agent.index() as usize, pool.lane());
        if f.rows.has_new_offer(row) {
            within_pool(f, row, pool.id());
        }
    }
}

/// Takes in the rows that have been flagged as changed.
#[inline(never)]
pub(super) fn flagged(f: &mut Fight<impl StorageMut>) {
    drain(
        f,
        |f| &mut f.rows.changed,
        |f, rows| {
            f.urgency.stir();
            prefetch::changed(f, rows);
            for at in rows.iter() {
                by_shape(f, at);
            }
        },
    );
}

#[inline(always)]
fn by_shape(f: &mut Fight<impl StorageMut>, at: usize) {
    let (claim, known) = (f.rows.claim(at), f.rows.known(at));
    let id = claim.pool();
    // A restored loss may be from a removed pool that had a higher row than this arbiter has.
    if id >= f.sizes().pools {
        return row(f, at);
    }
    if !f.pools[id].is(Traits::VARIED) && f.rows.is_varied(at) {
        f.pools.add_traits(id, Traits::VARIED);
    }
    // A loss may reach the agent's other lanes, and a switch another pool.
    if claim.has(BARRED) | known.is_of_other_pool(id) { row(f, at) } else { within_pool(f, at, id) }
}

/// For a row whose change concerns only the pool `id`.
#[inline(always)]
fn within_pool(f: &mut Fight<impl StorageMut>, at: usize, id: usize) {
    if f.pools[id].uses_none_of(shape::BARE) {
        bring_up_to_date(f.narrow_mut::<{ shape::BARE }>(), at);
    } else if f.pools[id].uses_none_of(shape::ALONE) {
        bring_up_to_date(f.narrow_mut::<{ shape::ALONE }>(), at);
    } else if f.pools.is_just_nested(id) {
        row(f.narrow_mut::<{ shape::NESTED }>(), at);
    } else {
        row(f, at);
    }
}

#[inline(never)]
pub(crate) fn row(f: &mut Fight<impl StorageMut>, row: usize) {
    bring_up_to_date(f, row);
}

#[inline(always)]
fn bring_up_to_date(f: &mut Fight<impl StorageMut>, row: usize) {
    let mut claim = f.rows.claim(row);
    if claim.has(ENDED) {
        claim = claim.with(ENDED, false);
        f.rows.set_claim(row, claim);
        close::ended(f, row);
        if f.pools.may_any_be(Traits::FROM_END) {
            cooldowns::start_held(f.narrow_mut::<0>(), row);
        }
        if claim.is_just(State::Idle) && !claim.is_turned_away() && claim.serial_alone() == f.rows.known(row) {
            return;
        }
        unlock_supporters(f, row);
    }
    let known = f.rows.known(row);
    if !known.is_active() {
        start(f, row, known, claim);
    } else if claim.is_ticket() {
        let new = known.is(State::Offered);
        if new {
            turn::start_from_offer(f, row);
        }
        turn::update(f, row, claim, new);
    } else if claim.is(State::Offered) {
        offer::time(f, row);
        f.rows.set_bounds(row, Bounds::ANY);
    } else if known.is(State::Offered) || f.rows.summary(row).contains(Summary::REFILE) {
        file_again(f, row, known, claim);
    } else {
        file::rescore(f, row);
    }
}

/// For a row that the tick knows no claim of.
#[inline(always)]
fn start(f: &mut Fight<impl StorageMut>, row: usize, known: Claim, claim: Claim) {
    if claim.is(State::Waiting) && claim.serial_alone() == known {
        return join(f, row, claim);
    }
    start_otherwise(f, row, known, claim);
}

#[inline(never)]
fn start_otherwise(f: &mut Fight<impl StorageMut>, row: usize, known: Claim, claim: Claim) {
    let turns = claim.serial().wrapping_sub(known.serial());
    let hungry = known.refusal().inspect(|&(_, at)| f.lines.remove_hungry(at, row)).is_some();
    f.rows.record_mut(row).known = known.serial_alone();
    if turns != 0 || claim.is_ticket() {
        turn::start_on_the_spot(f, row, claim, turns);
    }
    if claim.is_ticket() {
        turn::update(f, row, claim, true);
    } else if claim.is(State::Waiting) {
        join(f, row, claim);
    } else if claim.refusal().is_some() {
        turned_away(f, row, claim, hungry && turns == 0);
    } else if claim.is_barred() {
        f.rows.timers.set(row, 0);
    }
}

#[inline(always)]
fn join(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim) {
    let now = f.clock.now;
    if !(f.rows.record(row).facts.contains(Facts::SENIOR) && keeps_seniority(f, row, claim.pool())) {
        let record = f.rows.record_mut(row);
        (record.passed, record.missed) = (0, 0);
        let is_shuffled = f.pools[claim.pool()].is(Traits::SHUFFLED);
        f.lines.entry_mut(row).arrival =
            if is_shuffled { rules::shuffle::arrival(&f.pools, &f.clock, f.ticket(row, claim)) } else { now };
    }
    f.rows.record_mut(row).since = now;
    f.record(row, claim.pool(), Change::Joined);
    file::file(f, row, claim);
}

/// Whether a row that lost its claim would get its old place back, if it joined `pool` now.
pub(crate) fn is_remembered(f: &Fight<impl Storage>, row: usize, pool: usize) -> bool {
    let record = f.rows.record(row);
    record.facts.contains(Facts::SENIOR) && Span::between(record.since, f.clock.now) <= f.pools.rules(pool).memory()
}

#[inline(never)]
fn keeps_seniority(f: &mut Fight<impl StorageMut>, row: usize, pool: usize) -> bool {
    let remembered = is_remembered(f, row, pool);
    let keeps = remembered && !f.rows.summary(row).contains(Summary::GIVES_UP);
    let (now, memory, record) = (f.clock.now, f.pools.rules(pool).memory(), f.rows.record_mut(row));
    // An ask that gives up starts a new wait, but its agent thinks no faster for that.
    if remembered && record.facts.contains(Facts::LAPSED) {
        rules::offer::came_back(record, Span::between(record.since, now), memory);
    }
    record.facts.remove(if keeps { Facts::SENIOR } else { Facts::SENIOR | Facts::LAPSED });
    keeps
}

/// For a waiter whose pool or terms have changed, or whose offer has gone back.
#[inline(never)]
fn file_again(f: &mut Fight<impl StorageMut>, row: usize, known: Claim, claim: Claim) {
    if known.is(State::Offered) {
        offer::close(f, row);
        close::remove_share(f, row, known, Ending::of(known, End::Withdrawn));
    } else {
        file::unfile(f, row);
    }
    if known.pool() != claim.pool() && !(known.is(State::Offered) && Want::of(f, row).names(known.pool())) {
        let record = f.rows.record_mut(row);
        (record.passed, record.missed) = (0, 0);
    }
    if known.pool() != claim.pool() || known.is(State::Offered) {
        f.record(row, claim.pool(), Change::Joined);
    }
    file::file(f, row, claim);
}

fn turned_away(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim, still_hungry: bool) {
    if let Some(at) = turns::hungry_at(f, claim) {
        if !still_hungry {
            // Later than its own last turn, so that no two rows can each have to give way to the other.
            let (now, entry) = (f.clock.now, f.lines.entry_mut(row));
            entry.arrival = now.max(entry.last_turn).min(LAST_INSTANT);
            f.rows.record_mut(row).facts.remove(Facts::SENIOR | Facts::LAPSED);
        }
        f.rows.record_mut(row).known = claim;
        list_as_hungry(f, row, at);
    }
    f.rows.timers.set(row, rests_until(f, row, f.clock.now).min(hunger::checked_at(f, row)));
}

#[inline(always)]
pub(crate) fn list_as_hungry(f: &mut Fight<impl StorageMut>, row: usize, at: usize) {
    f.lines.add_hungry(&f.rows, at, row);
    if f.rows.summary(row).contains(Summary::UNUSUAL) || f.pools[f.rows.known(row).pool()].is(Traits::CROSSES) {
        note_hunger_across(f.narrow_mut::<0>(), row, at);
    }
}

#[inline(never)]
fn note_hunger_across(f: &mut Fight<impl StorageMut>, row: usize, at: usize) {
    let (several, first) = (Want::of(f, row).has_several_pools(), f.rows.known(row).pool());
    if several {
        spans::entangle(f, first);
    }
    if several || f.pools.is_second_of(first, at) {
        f.lines.hungry_across.insert::<ALONE>(at);
    }
}

/// The first time after `time` at which one of the row's own timers ends.
#[inline(always)]
pub(super) fn rests_until(f: &Fight<impl Storage>, row: usize, time: Instant) -> Instant {
    let reissue_at = f.rows.reissue_after(row, time).unwrap_or(NEVER);
    if !f.rows.summary(row).contains(Summary::NAMES_PERSONAL) {
        return reissue_at;
    }
    reissue_at.min(f.cooldowns.first_end(f.rows.index_of(row), time))
}

/// After the loss of a ticket, nothing that only served it stays locked.
#[inline(always)]
fn unlock_supporters(f: &mut Fight<impl StorageMut>, lost: usize) {
    if f.rows.report(lost).is_some_and(|loss| loss.of_ticket) {
        unlock_supporters_of(f, lost);
    }
}

#[inline(never)]
fn unlock_supporters_of(f: &mut Fight<impl StorageMut>, lost: usize) {
    for other in f.rows.of_index(f.rows.index_of(lost)) {
        let claim = f.rows.claim(other);
        if claim.is(State::Locked) && f.pools.rules(claim.pool()).supports == Some(f.rows.lane_of(lost)) {
            let unlocked = claim.in_state(State::Held);
            f.rows.set_claim(other, unlocked);
            // One that differs from what the tick knows is marked, and is yet to be taken in.
            if f.rows.known(other) == claim {
                turn::update(f, other, unlocked, false);
                // Its ordinary lease may be over already, and this tick's timers have fired.
                f.rows.changed.insert(other);
            }
        }
    }
}

/// Takes a claim away and takes that in at once, with all that it supported. The calls so far must have been taken in.
pub(crate) fn seize(f: &mut Fight<impl StorageMut>, first: usize, end: End) {
    seize_then(f, first, end, |_, _| {});
}

pub(super) fn seize_then<S: StorageMut>(
    f: &mut Fight<S>,
    first: usize,
    end: End,
    mut then: impl FnMut(&mut Fight<S>, usize),
) {
    let mut next = Some((first, end));
    while let Some((at, end)) = next {
        let Some(old) = end::take_away::<ALONE>(f, at, end) else { return };
        next = end::supported_row(f, at, old.pool(), end).filter(|_| old.is_ticket()).map(|at| (at, End::Unsupported));
        row(f, at);
        then(f, at);
    }
}
