//! Answering an ask that the row has already stored. This is inlined into the game's loop.

use core::hint::cold_path;

use super::answer::Answer;
use super::take;
use crate::api::ask::Ask;
use crate::api::handle::Agent;
use crate::api::status::Refusal;
use crate::fight::Fight;
use crate::pools::Traits;
use crate::rows::claim::{BYPASSED, Claim, State};
use crate::rows::stamped::Row;
use crate::store::storage::Storage;

/// The answer, if the ask takes an offer, or changes nothing but a priority, a bearing or the time of a renewal.
#[inline(always)]
pub(crate) fn answer<S: Storage>(f: &Fight<S>, agent: Agent, ask: &Ask) -> Option<Answer> {
    f.rows.with_stamped(
        agent.index() as usize,
        ask.pool.lane(),
        ask.stamp(agent),
        #[inline(always)]
        |row, claim| answer_for(f, &row, claim, ask),
    )
}

#[inline(always)]
fn answer_for<S: Storage>(f: &Fight<S>, row: &Row<'_, S>, claim: Claim, ask: &Ask) -> Option<Answer> {
    if claim.is_just(State::Waiting) {
        // A racing request may have replaced the terms since. Then this call counts as the earlier of the two.
        store_extras(row, ask);
        return Some(Answer::WAITING);
    }
    if claim.is_just_ticket() {
        return keep_ticket(f, row, claim, ask);
    }
    if claim.is_just(State::Idle) && claim.is_turned_away() && row.memo() == f.pools.seal(claim.pool()).lasting {
        row.set_time(f.clock.now);
        return Some(Answer::Refused(claim.why().map_or(Refusal::NoClaim, Refusal::from)));
    }
    cold_path();
    let offer = Some(claim).filter(|claim| claim.is_just(State::Offered))?;
    if ask.is_scored() {
        row.set_priority(ask.priority);
    }
    store_near(row, ask);
    take::as_offered(f, row.number(), offer, State::Held).map(Answer::Held)
}

#[inline(always)]
fn keep_ticket<S: Storage>(f: &Fight<S>, row: &Row<'_, S>, ticket: Claim, ask: &Ask) -> Option<Answer> {
    if row.claim() != ticket {
        // The stamp may be some later claim's.
        cold_path();
        return None;
    }
    renew(f, row, ticket, ask);
    store_extras(row, ask);
    Some(Answer::Held(ticket))
}

#[inline(always)]
fn store_extras(row: &Row<'_, impl Storage>, ask: &Ask) {
    if ask.has_extras() {
        // Most asks that have any say so at compile time, and then there is no branch.
        cold_path();
        store_near(row, ask);
        if ask.is_scored() {
            row.rescore(ask.priority);
        }
    }
}

#[inline(always)]
pub(crate) fn store_near(row: &Row<'_, impl Storage>, ask: &Ask) {
    if ask.has_near() {
        row.set_near(ask.near);
    }
}

/// One store. The row's timer still fires at the old time, and then sees this.
#[inline(always)]
pub(crate) fn renew<S: Storage>(f: &Fight<S>, row: &Row<'_, S>, claim: Claim, ask: &Ask) {
    if !ask.renew {
        return;
    }
    if claim.has(BYPASSED) {
        cold_path();
        if !f.pools[claim.pool()].is(Traits::BYPASSED) {
            return;
        }
    }
    row.set_time(f.clock.now);
}
