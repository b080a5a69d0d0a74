//! Finding the claim that a call names, and the calls that need a ticket: holds, lock, unlock and refresh.

use super::take;
use crate::api::handle::{Agent, Which};
use crate::api::status::Refusal;
use crate::fight::Fight;
use crate::fit::Want;
use crate::rows::claim::{Claim, GROUPED, State, WRITING};
use crate::store::storage::Storage;
use crate::store::sync::PARALLEL;

/// Whether `which` names `claim`, which is the live agent's in that lane.
#[inline(always)]
pub(crate) fn names(f: &Fight<impl Storage>, agent: Agent, which: Which, claim: Claim) -> bool {
    match which {
        Which::Lane(_) => claim.is_active(),
        Which::Pool(pool) => claim.is_active() && claim.pool() == pool.id() && f.pools.find(pool).is_ok(),
        Which::Ticket(it) => it.agent == agent && claim.is_ticket() && claim.serial() == it.serial,
    }
}

/// Whether `which` is any of the pools that the ask behind an active claim names. While a racing call is still writing
/// that ask, the stored one is its predecessor, and says nothing of this claim.
#[cold]
pub(crate) fn names_a_choice(f: &Fight<impl Storage>, row: usize, which: Which, claim: Claim) -> bool {
    let Which::Pool(pool) = which else { return false };
    claim.is_active() && !claim.has(WRITING) && f.pools.find(pool).is_ok() && Want::of(f, row).names(pool.id())
}

/// Why `which` names nothing in a row with this claim.
#[cold]
pub(crate) fn why_not_found(f: &Fight<impl Storage>, which: Which, claim: Claim) -> Refusal {
    if let Some(Err(error)) = which.pool().map(|pool| f.pools.find(pool)) {
        return error.into();
    }
    let lost = claim.lost().filter(|_| which.pool().is_none_or(|pool| pool.id() == claim.pool()));
    lost.map_or(Refusal::NoClaim, Refusal::Lost)
}

/// The row and the claim that `which` names.
#[inline(always)]
pub(crate) fn find(f: &Fight<impl Storage>, agent: Agent, which: Which) -> Result<(usize, Claim), Refusal> {
    let (row, claim) = f.rows.find(agent, which.lane())?;
    let is_named = names(f, agent, which, claim) || claim.is(State::Waiting) && names_a_choice(f, row, which, claim);
    if is_named { Ok((row, claim)) } else { Err(why_not_found(f, which, claim)) }
}

#[inline(always)]
pub(crate) fn holds(f: &Fight<impl Storage>, agent: Agent, which: Which) -> bool {
    let Ok((_, claim)) = f.rows.find(agent, which.lane()) else { return false };
    claim.draws() && names(f, agent, which, claim) && (claim.is_ticket() || take_offer(f, agent, claim))
}

/// It names the pool afresh, so that the caller's `Which` can stay in registers.
#[cold]
#[inline(never)]
fn take_offer(f: &Fight<impl Storage>, agent: Agent, offer: Claim) -> bool {
    restate(f, agent, Which::Pool(f.pools.handle(offer.pool())), None).is_ok()
}

/// Takes an offer if that is what there is, and puts the ticket in `state` if one is given. Returns its row.
#[inline(never)]
pub(crate) fn restate(
    f: &Fight<impl Storage>,
    agent: Agent,
    which: Which,
    state: Option<State>,
) -> Result<usize, Refusal> {
    loop {
        let (row, old) = find(f, agent, which)?;
        let done = match state {
            _ if !old.draws() => return Err(Refusal::NoClaim),
            _ if !old.is_ticket() && old.has(GROUPED) => match take::accept(f, row, old) {
                Some(_) => return Err(Refusal::NoClaim),
                None => false,
            },
            _ if !old.is_ticket() => take::as_offered(f, row, old, state.unwrap_or(State::Held)).is_some(),
            Some(state) if !old.is(state) => {
                let swapped = f.rows.swap::<PARALLEL>(row, old, old.in_state(state));
                f.rows.changed.insert(row);
                swapped
            }
            _ => true,
        };
        if done {
            return Ok(row);
        }
    }
}
