//! A request or a switch that changes something: which case it is, and joining a line.
//!
//! A function that is not inlined gets a copy of the call, `&{ *call }`, so that the original can stay in registers.

use super::answer::{Answer, Attempt};
use super::publish::Call;
use super::{end, follow_up, spot, take, turns};
use crate::api::ask::Ask;
use crate::api::error::Error;
use crate::api::handle::Agent;
use crate::api::status::{End, Refusal};
use crate::api::terms::{GIVE_UP_AFTER, ReadTerms};
use crate::api::time::Span;
use crate::fight::Fight;
use crate::fit::{self, Want};
use crate::pools::{Gate, Traits};
use crate::rows::claim::{ACCEPTED, Claim, ENDED, FollowUp, GROUPED, State, WRITING};
use crate::rows::record::Ending;
use crate::shape;
use crate::store::storage::Storage;
use crate::store::sync::PARALLEL;
use crate::why::Why;

/// How long the news of a loss may refuse a request, so that a planner that waits for a yes is not left waiting.
const NEWS_LASTS: Span = Span::millis(1_000);

/// Most calls that get here are an idle row's, on the last turn's terms, and so have passed every check before.
#[inline(never)]
pub(crate) fn ask(f: &Fight<impl Storage>, agent: Agent, ask: &Ask, switching: bool) -> Answer {
    let stored = ask.stamp(agent);
    if let Ok(gate) = f.pools.find(ask.pool)
        && !may_be_spoiled(f, ask)
        && let Some((row, claim)) =
            f.rows
                .with_stamped(agent.index() as usize, ask.pool.lane(), stored, |row, claim| Some((row.number(), claim)))
        && claim.is_just(State::Idle)
        && !claim.has_news_or_bar()
    {
        let call = Call { agent, ask, row, old: claim.in_state(State::Idle), stored };
        if gate.is_on_the_spot() {
            // Field by field: a copy of the whole would have to wait for the bytes that were just written.
            match on_the_spot(f, &call, gate) {
                Ok(Some(Answer::Held(ticket))) => return Answer::Held(ticket),
                Ok(Some(answer)) => return answer,
                Err(why) => return Answer::Refused(why.into()),
                Ok(None) => {}
            }
        } else if join(f, &call, false).is_some() {
            return Answer::WAITING;
        }
    }
    ask_in_any_case(f, agent, ask, switching)
}

#[inline(never)]
fn ask_in_any_case(f: &Fight<impl Storage>, agent: Agent, ask: &Ask, switching: bool) -> Answer {
    match attempt(f, agent, ask, switching) {
        Ok(Some(answer)) => answer,
        Err(refusal) => Answer::Refused(refusal),
        Ok(None) => ask_again(f, agent, ask, switching),
    }
}

/// In a loop, every step's arithmetic would be hoisted to the start of every call, so the first attempt is apart.
#[cold]
#[inline(never)]
fn ask_again(f: &Fight<impl Storage>, agent: Agent, ask: &Ask, switching: bool) -> Answer {
    loop {
        if let Some(answer) = attempt(f, agent, ask, switching).transpose() {
            return answer.unwrap_or_else(Answer::Refused);
        }
    }
}

#[inline(always)]
fn attempt(f: &Fight<impl Storage>, agent: Agent, ask: &Ask, switching: bool) -> Attempt {
    ask.error.map_or(Ok(()), Err)?;
    let (row, old) = f.rows.find(agent, ask.pool.lane())?;
    if old.has(WRITING) {
        return Err(Refusal::Contended);
    }
    let call = Call { agent, ask, row, old, stored: f.rows.stamp(row) };
    if old.is(State::Idle) { start(f, &call, check(f, &call)?) } else { change(f, &{ call }, switching) }
}

#[inline(always)]
pub(crate) fn check(f: &Fight<impl Storage>, call: &Call<'_>) -> Result<Gate, Error> {
    let gate = f.pools.find(call.ask.pool)?;
    if !call.has_stored_terms() || may_be_spoiled(f, call.ask) {
        check_terms(f, &{ *call })?;
    }
    Ok(gate)
}

/// Whether terms that were good when they were stored may no longer be.
#[inline(always)]
fn may_be_spoiled(f: &Fight<impl Storage>, ask: &Ask) -> bool {
    f.pools.may_have_spoiled_terms() || ask.terms.names_pools()
}

#[inline(never)]
fn check_terms(f: &Fight<impl Storage>, call: &Call<'_>) -> Result<(), Error> {
    fit::check_terms(&f.pools, call.want())
}

/// Whether a row's claim is from the pool of an ask, or from one of its pools.
pub(crate) fn is_here(f: &Fight<impl Storage>, call: &Call<'_>) -> bool {
    let (old, want) = (call.old, call.want());
    let shares_a_pool = || !old.is_ticket() && Want::of(f, call.row).pools().any(|id| want.names(id));
    // Nothing that a call names has been checked yet, and a dead pool's row may be a live one's.
    // A ticket from a fallback's pool outlasts the ask's own.
    let is_sound = f.pools.find(call.ask.pool).is_ok() || old.is_ticket() && old.pool() != want.pool;
    is_sound && (want.names(old.pool()) || shares_a_pool())
}

/// The loss from the asked pool that an idle row has yet to hear of, if it is fresh enough to stand in the way of a grant.
pub(crate) fn fresh_news(f: &Fight<impl Storage>, want: Want<impl ReadTerms>, claim: Claim) -> Option<End> {
    // A polled bark that gave up must not rejoin and play late. One that comes a whole limit later is a new bark.
    let limit = |end| want.terms.limit(GIVE_UP_AFTER).filter(|_| end == End::GaveUp);
    let lasts = |end| limit(end).map_or(NEWS_LASTS, |limit| limit.max(NEWS_LASTS));
    let is_fresh = |&end: &End| claim.is_barred() || f.clock.now < lasts(end).after(f.rows.record(want.row).since);
    claim.lost().filter(|_| want.names(claim.pool()) || claim.pool() == want.line(&f.pools)).filter(is_fresh)
}

/// Whether the news of `end` is the whole answer to a request.
pub(crate) fn news_refuses(claim: Claim, end: End, gate: Gate) -> bool {
    claim.is_barred() || !gate.has_line() || end == End::GaveUp
}

/// For a row with no claim.
#[inline(always)]
fn start(f: &Fight<impl Storage>, call: &Call<'_>, gate: Gate) -> Attempt {
    if call.old.has_news_or_bar() { after_loss(f, &{ *call }, gate) } else { replace(f, call, gate) }
}

#[inline(never)]
fn after_loss(f: &Fight<impl Storage>, call: &Call<'_>, gate: Gate) -> Attempt {
    let Call { row, old, .. } = *call;
    match fresh_news(f, call.want(), old) {
        Some(end) if news_refuses(old, end, gate) => {
            if f.rows.swap::<PARALLEL>(row, old, old.idle(None)) {
                Err(Refusal::Lost(end))
            } else {
                Ok(None)
            }
        }
        Some(_) => Ok(join(f, call, gate.is_on_the_spot())),
        None if old.is_barred() => Err(Refusal::Barred),
        None => replace(f, call, gate),
    }
}

/// For a row that has a claim.
#[inline(never)]
fn change(f: &Fight<impl Storage>, call: &Call<'_>, switching: bool) -> Attempt {
    let (old, here) = (call.old, is_here(f, call));
    if old.is_ticket()
        && (here || (switching || old.follow_up() == FollowUp::Waits) && follow_up::crosses_over(f, call))
    {
        return follow_up::ask_as_holder(f, call, switching);
    }
    let accepts = here && old.is(State::Offered) && old.has(GROUPED) && take::suits_group_offer(f, call);
    if accepts && !old.has(ACCEPTED) {
        return Ok(take::accept(f, call.row, old).map(|old| {
            Call { old, ..*call }.keep(f);
            Answer::WAITING
        }));
    }
    if accepts || here && old.is(State::Waiting) && call.has_stored_terms() {
        return Ok(call.keep(f).then_some(Answer::WAITING));
    }
    if here && old.is(State::Offered) && call.has_stored_terms() {
        let ticket = take::as_offered(f, call.row, old, State::Held);
        return Ok(ticket.map(|ticket| {
            Call { old: ticket, ..*call }.keep(f);
            call.held(f, ticket)
        }));
    }
    let gate = check(f, call)?;
    if here && old.is(State::Offered) {
        take::on_other_terms(f, call).unwrap_or_else(|| Ok(join(f, call, gate.is_on_the_spot())))
    } else if !here && !switching {
        Err(Refusal::Busy)
    } else if old.is(State::Locked) {
        Err(Refusal::Locked)
    } else {
        replace(f, call, gate)
    }
}

/// Makes the ask the row's claim, on the spot or in line.
#[inline(always)]
fn replace(f: &Fight<impl Storage>, call: &Call<'_>, gate: Gate) -> Attempt {
    if gate.is_on_the_spot() { Ok(on_the_spot(f, call, gate)?) } else { Ok(join(f, call, false)) }
}

#[inline(always)]
fn on_the_spot(f: &Fight<impl Storage>, call: &Call<'_>, gate: Gate) -> Attempt<Why> {
    if call.old.is(State::Idle) && f.pools[call.ask.pool.id()].uses_none_of(shape::ALONE) {
        claim_or_wait::<true>(f.narrow::<{ shape::ALONE }>(), &{ *call }, gate)
    } else {
        claim_or_wait::<false>(f, &{ *call }, gate)
    }
}

/// With `IDLE`, the compiler knows that the row has nothing to give up.
#[inline(never)]
fn claim_or_wait<const IDLE: bool>(f: &Fight<impl Storage>, call: &Call<'_>, gate: Gate) -> Attempt<Why> {
    let call = &Call { old: if IDLE { call.old.in_state(State::Idle) } else { call.old }, ..*call };
    if f.pools[call.ask.pool.id()].is(Traits::GROUPED) {
        return Ok(join(f, call, true));
    }
    let seal = f.pools.seal(call.ask.pool.id());
    if call.ask.terms.is_urgent()
        && let Some(answer) = jump(f, &{ *call })
    {
        return answer;
    }
    match spot::claim(f, call, false) {
        Ok(answer) => Ok(answer),
        Err(refused) if gate.has_line() && !call.old.is_ticket() => Ok(join(f, call, refused.block.why.is_block())),
        Err(refused) if call.old.is(State::Idle) => turns::turn_away(f, call, refused, seal),
        Err(refused) => Err(refused.block.why),
    }
}

/// `None` if the ask cannot jump, and so is an ordinary one.
#[inline(never)]
fn jump(f: &Fight<impl Storage>, call: &Call<'_>) -> Option<Attempt<Why>> {
    match spot::claim(f.whole(), call, true) {
        Ok(answer) => Some(Ok(answer)),
        Err(refused) => (refused.block.why == Why::Contended).then_some(Err(Why::Contended)),
    }
}

/// With `forms_line`, later claims on the spot must wait behind this one.
#[inline(always)]
fn join(f: &Fight<impl Storage>, call: &Call<'_>, forms_line: bool) -> Option<Answer> {
    let (old, pool) = (call.old, call.want().line(&f.pools));
    let new = old.waiting(pool, call.ask.terms.choice(0).cost);
    call.publish(f, if old.is_ticket() { new.with(ENDED, true) } else { new }).then_some(())?;
    if old.draws() {
        give_up_share(f, &{ *call });
    }
    if forms_line {
        f.pools.form_line(f.pools.root_of(pool));
    }
    Some(Answer::Waiting { lost: old.lost() })
}

/// An offer only goes back, and its row is still the same waiter. A ticket ends.
#[inline(never)]
fn give_up_share(f: &Fight<impl Storage>, call: &Call<'_>) {
    if call.old.is_ticket() {
        end::note_ending(f, call.row, call.old, Ending::of(call.old, End::Switched));
    }
    end::give_back::<PARALLEL>(f, call.old, None);
}
