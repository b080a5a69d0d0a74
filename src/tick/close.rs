//! Closing a claim that has ended, and what a loss leaves to the row.

use super::{file, offer, turn};
use crate::api::status::End;
use crate::api::time::NEVER;
use crate::fight::Fight;
use crate::history::Change;
use crate::pools::Traits;
use crate::rows::claim::{Claim, FollowUp, State};
use crate::rows::record::{Ending, Facts};
use crate::store::storage::{Storage, StorageMut};

/// For a row in which some claim has ended since calls were last taken in. The known one is then over.
#[inline(always)]
pub(super) fn ended(f: &mut Fight<impl StorageMut>, row: usize) {
    let ending = f.rows.ending(row);
    if f.rows.known(row).is(State::Offered) && ending.of_ticket {
        start_brief_turn(f, row);
    }
    let (known, now) = (f.rows.known(row), f.clock.now);
    let lost_at = if ending.end == End::Unclaimed { offer::made_at(f, row) } else { now };
    if known.is_ticket() {
        if known.follow_up() == FollowUp::Waits {
            f.lines.set_follow_up(row, false);
        }
        remove_share(f, row, known, ending);
        // Left to fire, the lease's timer would cost a look through its whole block.
        f.rows.timers.set(row, NEVER);
    } else {
        close_other(f, row, known, ending);
    }
    let record = f.rows.record_mut(row);
    record.known = known.serial_alone();
    if ending.end == End::Released {
        record.finished_at.set(now + 1);
        record.robbed = 0;
    } else if record.finished_at.get() > now {
        // A later claim, won on the spot, was released.
        record.robbed = 0;
    }
    let facts = core::mem::take(&mut record.facts);
    if known.is_active() {
        f.record(row, known.pool(), Change::Ended(ending.end));
    }
    if ending != Ending::USUAL {
        f.rows.set_ending(row, Ending::USUAL);
    }
    if let Some(loss) = f.rows.report(row) {
        lost(f, row, known, facts, loss, ending);
        f.rows.record_mut(row).since = lost_at;
    }
}

#[inline(never)]
fn start_brief_turn(f: &mut Fight<impl StorageMut>, row: usize) {
    turn::start_from_offer(f, row);
}

#[inline(never)]
fn close_other(f: &mut Fight<impl StorageMut>, row: usize, known: Claim, ending: Ending) {
    if known.is(State::Offered) {
        offer::close(f, row);
        remove_share(f, row, known, ending);
    } else if known.is(State::Waiting) {
        file::unfile(f, row);
        file::end_wait(f, row);
    } else if let Some((_, at)) = known.refusal() {
        f.lines.remove_hungry(at, row);
    }
}

/// Takes a known offer or ticket off its pool's list, and refunds it unless the call did.
#[inline(always)]
pub(super) fn remove_share(f: &mut Fight<impl StorageMut>, row: usize, known: Claim, ending: Ending) {
    let (pool, gate) = (known.pool(), f.pools.gate(known.pool()));
    f.lines.remove_holder(pool, row);
    if gate.is_on_the_spot() {
        f.pools.time_idleness(known, f.clock.now);
    } else {
        let rows = &f.rows;
        f.pools.refund_alone(&f.clock, known, ending, move || rows.agent_in(row));
    }
    if gate.has_line() && !(f.pools[pool].is(Traits::GAPPED) && is_no_use_yet(f, pool)) {
        f.lines.wake(pool);
    }
}

/// Whether nobody can use what a pool has got back, since it is in a gap, whose end will wake it.
#[inline(always)]
fn is_no_use_yet(f: &Fight<impl Storage>, pool: usize) -> bool {
    !f.pools[pool].is(Traits::CONTESTED | Traits::CROSSES | Traits::ON_THE_SPOT)
        && !f.lines.has_follow_ups()
        && f.lines.sleeps_alone(&f.pools, pool)
}

/// `loss` is how the row's last claim ended, and `first` how the first since the last take-in did.
#[inline(never)]
fn lost(f: &mut Fight<impl StorageMut>, row: usize, known: Claim, facts: Facts, loss: Ending, first: Ending) {
    f.rows.keep_generations(row, f.reported(row));
    let (now, was_known) = (f.clock.now, known.is_active() && first.end == loss.end);
    if was_known {
        f.pools.count_loss(known.pool(), loss.end);
    }
    if loss.end == End::Unclaimed {
        f.lapses.count(f.pools.root_of(known.pool()), f.lines.entry(row).arrival, now);
    }
    let flinched = matches!(loss.end, End::Revoked | End::Unsupported) && !loss.of_ticket;
    let senior = flinched || matches!(loss.end, End::Unclaimed | End::Stolen);
    let record = f.rows.record_mut(row);
    record.facts.set(Facts::SENIOR, senior);
    match loss.end {
        End::Unclaimed => {
            (record.facts, record.lapsed) = (record.facts | Facts::LAPSED, record.lapsed.saturating_add(1))
        }
        End::Stolen => record.robbed = record.robbed.saturating_add(1),
        End::Expired => record.robbed = 0,
        _ => {}
    }
    // A wait that began and ended since the last tick has the seniority that it would have been given.
    if !was_known && !facts.contains(Facts::SENIOR) {
        (record.passed, record.missed) = (0, 0);
        f.lines.entry_mut(row).arrival = now;
    }
}
