//! Answering an ask that the row has already stored. This is inlined into the game's loop.

use super::answer::Answer;
use super::take;
use crate::api::ask::Ask;
use crate::api::handle::Agent;
use crate::api::status::Refusal;
use crate::fight::Fight;
use crate::pools::Traits;
use crate::rows::Stamped;
use crate::rows::claim::{BYPASSED, Claim, State};
use crate::store::rarely;
use crate::store::storage::Storage;

/// The answer, if the ask takes an offer, or changes nothing but a priority, a bearing or the time of a renewal.
#[inline(always)]
pub(crate) fn answer(f: &Fight<impl Storage>, agent: Agent, ask: &Ask) -> Option<Answer> {
    f.rows.with_stamped(
        agent.index() as usize,
        ask.pool.lane(),
        ask.stamp(agent),
        #[inline(always)]
        |found| answer_for(f, found, ask),
    )
}

#[inline(always)]
fn answer_for(f: &Fight<impl Storage>, found: Stamped<'_>, ask: &Ask) -> Option<Answer> {
    let Stamped { row, claim, .. } = found;
    if claim.is_just(State::Waiting) {
        // A racing request may have replaced the terms since. Then this call counts as the earlier of the two.
        store_extras(f, row, ask);
        return Some(Answer::WAITING);
    }
    if claim.is_just_ticket() {
        if found.has_changed() {
            rarely();
            return None;
        }
        renew(f, row, claim, ask);
        store_extras(f, row, ask);
        return Some(Answer::Held(claim));
    }
    if claim.is_just(State::Idle) && claim.is_turned_away() && f.rows.memo(row) == f.pools.seal(claim.pool()).lasting {
        f.rows.set_time(row, f.clock.now);
        return Some(Answer::Refused(claim.refusal().map_or(Refusal::NoClaim, |(why, _)| why.into())));
    }
    rarely();
    let offer = Some(claim).filter(|claim| claim.is_just(State::Offered))?;
    if ask.is_scored() {
        f.rows.set_priority(row, ask.priority);
    }
    store_near(f, row, ask);
    take::as_offered(f, row, offer, State::Held).map(Answer::Held)
}

#[inline(always)]
fn store_extras(f: &Fight<impl Storage>, row: usize, ask: &Ask) {
    if ask.has_extras() {
        // An ask that has them says so at compile time, as a rule, and then there is no branch.
        rarely();
        store_near(f, row, ask);
        if ask.is_scored() {
            f.rows.rescore(row, ask.priority);
        }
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
    if !ask.renew {
        return;
    }
    if claim.has(BYPASSED) {
        rarely();
        if !f.pools[claim.pool()].is(Traits::BYPASSED) {
            return;
        }
    }
    f.rows.set_time(row, f.clock.now);
}
