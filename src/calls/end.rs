//! Ending a claim, at the agent's wish or against it. Whoever swaps a ticket out of its row owns the refund.

use super::keep;
use crate::api::handle::{Agent, Lane, Which};
use crate::api::status::{End, Refusal};
use crate::api::time::Span;
use crate::fight::Fight;
use crate::fit::Want;
use crate::rows::claim::{BARRED, BYPASSED, Claim, ENDED, State};
use crate::rows::record::Ending;
use crate::rules::spread;
use crate::shape;
use crate::store::storage::Storage;
use crate::store::sync::PARALLEL;

/// A release is never turned down for a race: it looks again at what won.
#[inline(always)]
pub(crate) fn release(f: &Fight<impl Storage>, agent: Agent, which: Which, gap: Option<Span>) -> Result<(), Refusal> {
    loop {
        let (row, old) = f.rows.find(agent, which.lane())?;
        if !keep::names(f, agent, which, old) && !keep::names_a_choice(f, row, which, old) {
            return Err(release_nothing(f, row, which, old));
        }
        let gate = f.pools.gate(old.pool());
        if gate.has_reissue_delay() && old.is_ticket() {
            // Before the swap, so that no request can find the row idle and the delay not yet begun.
            let delay = spread::reissue(f.pools.rules(old.pool()), &f.clock, old.pool(), || f.ticket(row, old));
            f.rows.delay_reissue::<PARALLEL>(row, delay.after(f.clock.now));
        }
        if !f.rows.swap::<PARALLEL>(row, old, old.idle(None).with(ENDED, true)) {
            continue;
        }
        let mut ending = if old.is_ticket() { Ending::USUAL } else { Ending::of(old, End::Withdrawn) };
        if let Some(gap) = gap.filter(|_| old.is_ticket() && !old.has(BYPASSED)) {
            f.pools.pacing(old.pool()).named_until.raise::<PARALLEL>(gap.after(f.clock.now));
            ending.names_gap = true;
        }
        if !old.has(ENDED) {
            f.rows.changed.insert(row);
        } else if old.is_ticket() {
            f.rows.record(row).finished_at.set(f.clock.now + 1);
        }
        note_ending(f, row, old, ending);
        if gate.is_on_the_spot() {
            refund::<PARALLEL>(f, row, old, ending);
        }
        return Ok(());
    }
}

/// An agent that was turned away and now changes its plan is no longer hungry.
#[cold]
fn release_nothing(f: &Fight<impl Storage>, row: usize, which: Which, claim: Claim) -> Refusal {
    let named = match which {
        Which::Lane(_) => true,
        Which::Pool(pool) => f.pools.id_of(pool).is_ok_and(|id| Want::of(f, row).names(id)),
        Which::Ticket(_) => false,
    };
    if named && claim.refusal().is_some() && f.rows.swap::<PARALLEL>(row, claim, claim.idle(None)) {
        f.rows.changed.insert(row);
    }
    keep::why_not_found(f, which, claim)
}

#[inline(always)]
pub(crate) fn note_ending(f: &Fight<impl Storage>, row: usize, old: Claim, ending: Ending) {
    if !old.has(ENDED) && ending != Ending::USUAL {
        f.rows.set_ending(row, ending);
    }
}

/// Refunds an ended claim, if its pool grants on the spot. Otherwise the tick does.
#[inline(never)]
pub(crate) fn refund<const SHARED: bool>(f: &Fight<impl Storage>, row: usize, old: Claim, ending: Ending) {
    if !old.draws() || !f.pools.gate(old.pool()).is_on_the_spot() {
        return;
    }
    if f.pools[old.pool()].uses_none_of(shape::ALONE) {
        f.narrow::<{ shape::ALONE }>().pools.refund::<SHARED>(&f.clock, old, ending, f.lazy_ticket(row, old));
    } else {
        refund_tree::<SHARED>(f, row, old, ending);
    }
}

#[inline(never)]
fn refund_tree<const SHARED: bool>(f: &Fight<impl Storage>, row: usize, old: Claim, ending: Ending) {
    f.pools.refund::<SHARED>(&f.clock, old, ending, f.lazy_ticket(row, old));
}

/// The same for what `old` drew beyond `new`, with no gap or refill.
#[inline(always)]
pub(crate) fn give_back<const SHARED: bool>(f: &Fight<impl Storage>, old: Claim, new: Option<Claim>) {
    if f.pools.gate(old.pool()).is_on_the_spot() {
        f.pools.give_back::<SHARED>(old, new);
    }
}

/// Ends a row's claim against the agent's will, and bars the row until a tick has reported it. A revoke bars the row
/// even if it is idle. Returns the claim that ended, if there was one.
pub(crate) fn take_away<const SHARED: bool>(f: &Fight<impl Storage>, row: usize, end: End) -> Option<Claim> {
    let old = f.rows.update::<SHARED>(row, |old| match old {
        old if old.is_active() => old.idle(Some(end)).with(ENDED | BARRED, true),
        old if end == End::Revoked => old.idle(old.lost()).with(BARRED, true),
        old => old,
    });
    if SHARED {
        f.rows.changed.insert(row);
    }
    old.is_active().then(|| {
        let ending = Ending::of(old, end);
        f.rows.set_report(row, ending);
        note_ending(f, row, old, ending);
        refund::<SHARED>(f, row, old, ending);
        old
    })
}

/// The row whose claim must end with the ticket `lost`. A swing that is under way outlasts a place that merely ran out.
pub(crate) fn supported_row(f: &Fight<impl Storage>, row: usize, pool: usize, end: End) -> Option<usize> {
    let supported = f.rows.at(f.rows.index_of(row), f.pools.rules(pool).supports?);
    let spared = matches!(end, End::Stolen | End::Expired) && f.rows.claim(supported).is(State::Locked);
    (!spared).then_some(supported)
}

pub(crate) fn revoke(f: &Fight<impl Storage>, agent: Agent, lanes: &[Lane], time: Span) -> Result<(), Refusal> {
    lanes.iter().chain(&[Lane::ATTACK]).try_for_each(|&lane| f.rows.find(agent, lane).map(drop))?;
    let named = || lanes.iter().map(|&lane| f.rows.at(agent.index() as usize, lane));
    for first in named() {
        f.rows.record(first).barred_until.raise::<PARALLEL>(time.after(f.clock.now));
        let mut next = Some(first);
        while let Some(row) = next {
            let end = if named().any(|named| named == row) { End::Revoked } else { End::Unsupported };
            let ticket = take_away::<PARALLEL>(f, row, end).filter(|old| old.is_ticket());
            next = ticket.and_then(|ticket| supported_row(f, row, ticket.pool(), end));
        }
    }
    Ok(())
}
