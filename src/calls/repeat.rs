//! Answering an ask that the row has already stored. This is inlined into the game's loop.

use super::take;
use crate::api::ask::Ask;
use crate::api::handle::Agent;
use crate::api::status::{Refusal, Status};
use crate::fight::Fight;
use crate::pools::Traits;
use crate::rows::claim::{BYPASSED, Claim, State};
use crate::store::rarely;
use crate::store::storage::Storage;

/// The answer, if the ask takes an offer, or changes nothing but a priority, a bearing or the time of a renewal.
#[inline(always)]
pub(crate) fn answer(f: &Fight<impl Storage>, agent: Agent, ask: &Ask) -> Option<Status> {
    let (row, claim) = f.rows.find_stamped(agent.index() as usize, ask.pool.lane(), ask.stamp(agent))?;
    if claim.is_just(State::Waiting) {
        // A racing request may have replaced the terms since. Then this call counts as the earlier of the two.
        if ask.has_extras() {
            rescore(f, row, ask);
            store_near(f, row, ask);
        }
        return Some(Status::Waiting { lost: None });
    }
    if claim.is_just_ticket() {
        // The second reading shows that the stamp was this claim's.
        if f.rows.claim(row) != claim {
            rarely();
            return None;
        }
        rescore(f, row, ask);
        renew(f, row, claim, ask);
        return Some(Status::Held(claim.ticket(agent, ask.pool)));
    }
    if claim.is_just(State::Idle) && claim.is_turned_away() && f.rows.memo(row) == f.pools.seal(claim.pool()).lasting {
        f.rows.set_time(row, f.clock.now);
        return Some(Status::Refused(claim.refusal().map_or(Refusal::NoClaim, |(why, _)| why.into())));
    }
    rarely();
    if !claim.is_just(State::Offered) {
        return None;
    }
    let ticket = take::as_offered(f, row, claim, State::Held)?;
    if ask.is_scored() {
        f.rows.set_priority(row, ask.priority);
    }
    store_near(f, row, ask);
    renew(f, row, ticket, ask);
    Some(Status::Held(ticket.ticket(agent, ask.pool)))
}

#[inline(always)]
fn rescore(f: &Fight<impl Storage>, row: usize, ask: &Ask) {
    if ask.is_scored() {
        f.rows.rescore(row, ask.priority);
    }
}

#[inline(always)]
pub(crate) fn store_near(f: &Fight<impl Storage>, row: usize, ask: &Ask) {
    if ask.has_near() {
        f.rows.set_near(row, ask.near);
    }
}

/// One store. The row's timer still fires at the old time, and then sees this.
#[inline(always)]
pub(crate) fn renew(f: &Fight<impl Storage>, row: usize, claim: Claim, ask: &Ask) {
    if ask.renew && (!claim.has(BYPASSED) || f.pools[claim.pool()].is(Traits::BYPASSED)) {
        f.rows.set_time(row, f.clock.now);
    }
}
