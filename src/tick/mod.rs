//! The tick: it takes in the calls, advances the clock, expires what is due, then grants, once.

pub(crate) mod agents;
mod close;
pub(crate) mod cooldowns;
mod expire;
pub(crate) mod file;
mod follow_ups;
mod groups;
pub(crate) mod hunger;
pub(crate) mod offer;
pub(crate) mod overdue;
mod prefetch;
pub(crate) mod remove;
pub(crate) mod reshape;
pub(crate) mod retune;
mod rob;
mod serve;
pub(crate) mod spans;
mod steal;
pub(crate) mod take_in;
mod turn;
pub(crate) mod urgent;
mod yielding;

use crate::api::time::Span;
use crate::fight::Fight;
use crate::store::marks::{Batch, Drain};
use crate::store::storage::StorageMut;

#[inline(always)]
pub(crate) fn tick(f: &mut Fight<impl StorageMut>, dt: Span) {
    if !f.ties.abandoned.is_empty() {
        remove::shut_abandoned_pools(f, dt);
    }
    take_in::calls(f);
    f.rows.start_frame();
    f.keys.start_frame(&f.rows);
    f.lines.start_round();
    f.log.clear_events();
    let earlier = f.clock.now;
    f.clock.advance(dt);
    expire::all(f, earlier);
    if !f.lines.unsettled.is_empty() {
        groups::settle(f);
    }
    serve::all(f, earlier);
    steal::all(f);
    if !f.ties.abandoned.is_empty() {
        remove::abandoned_pools(f);
    }
    if f.log.event_count() != 0 {
        // An offer may have ended a run of jumps, or be open to interruption.
        f.urgency.stir();
    }
}

/// Empties a set of marks in ascending order, a batch at a time.
#[inline(always)]
fn drain<S: StorageMut, D: Drain>(
    f: &mut Fight<S>,
    marks: impl Fn(&mut Fight<S>) -> &mut D,
    mut visit: impl FnMut(&mut Fight<S>, &Batch),
) {
    while !marks(f).is_empty() {
        let mut batch = Batch::default();
        marks(f).take(&mut batch);
        visit(f, &batch);
    }
}
