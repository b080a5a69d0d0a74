//! Asking for a ticket, keeping it, and ending it.

use arrayvec::ArrayVec;
use combat_tokens::{Lane, Pool, Status};

use crate::arbiter::{ct_arbiter, shared};
use crate::ask::{ct_ask, ct_default_ask, ct_status};
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_claim, ct_lane, ct_pool, on_claim};
use crate::pointer::{Optional, input, inputs, run};
use crate::time::duration;

/// The answer to a waiter that has nothing to hear.
pub(crate) const NO_NEWS: Status = Status::Waiting { lost: None };

/// Returns the code of an answer, and stores the whole of it if C wants it.
#[inline(always)]
pub(crate) fn tell(out: Optional<'_, ct_status>, status: Status) -> ct_code {
    #[inline(always)]
    fn store(out: Optional<'_, ct_status>, status: Status) -> ct_code {
        out.write(Ok(status).into());
        status.into()
    }
    // The usual answers have arms of their own, so that the compiler can jump there from where they are made.
    match status {
        NO_NEWS => store(out, NO_NEWS),
        Status::Held(ticket) => store(out, Status::Held(ticket)),
        _ => store(out, status),
    }
}

/// [`tell`], for a call whose arguments may be bad.
#[inline(always)]
pub(crate) unsafe fn give_status(out: *mut ct_status, call: impl FnOnce() -> Result<Status, ct_code>) -> ct_code {
    run(|| {
        let out = Optional::new(out)?;
        Ok(match call() {
            Ok(status) => tell(out, status),
            Err(code) => {
                out.write(Err(code).into());
                code
            }
        })
    })
}

/// The answer, if the arguments are good and the ask repeats the agent's last, as nearly every one does.
#[inline(always)]
unsafe fn repeat(arbiter: *const ct_arbiter, ask: *const ct_ask, out: *mut ct_status) -> Option<ct_code> {
    let (arbiter, ask) = (shared(arbiter).ok()?, input(ask).ok()?);
    out.is_aligned().then_some(())?;
    ask.if_quick(
        #[inline(always)]
        |whole| Some(tell(Optional::new(out).ok()?, arbiter.poll(ask.agent.into(), whole)?)),
    )
}

#[inline(never)]
unsafe fn in_full(arbiter: *const ct_arbiter, ask: *const ct_ask, out: *mut ct_status, switch: bool) -> ct_code {
    give_status(out, || {
        let (arbiter, ask) = (shared(arbiter)?, input(ask)?);
        let (agent, ask) = (ask.agent.into(), ask.whole()?);
        Ok(if switch { arbiter.switch(agent, ask) } else { arbiter.request(agent, ask) })
    })
}

/// Asks for a ticket, or takes an offer. `CT_OK` means that the agent may act, and `CT_WAITING` that it is in line.
///
/// Call it every frame, or once to join the line and once on each event. Asking again keeps the agent's place, and
/// extends a lease only with `ct_terms.renew`. `status`, or null, gets the whole answer with any code. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_request(arbiter: *const ct_arbiter, ask: *const ct_ask, status: *mut ct_status) -> ct_code {
    repeat(arbiter, ask, status).unwrap_or_else(|| in_full(arbiter, ask, status, false))
}

/// `ct_request` for an ask with no terms. It is faster, since nothing passes through memory. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_request_plain(
    arbiter: *const ct_arbiter,
    agent: ct_agent,
    pool: ct_pool,
    cost: u16,
    priority: i32,
    status: *mut ct_status,
) -> ct_code {
    // Built twice, so that only the second need be in memory.
    let ask = || ct_ask { cost, priority, ..ct_default_ask(agent, pool) };
    repeat(arbiter, &ask(), status).unwrap_or_else(|| in_full(arbiter, &ask(), status, false))
}

/// A `ct_request` that may change the pool or the terms of the agent's claim in the lane, as on a new target.
///
/// A waiter keeps the time that it has waited. A holder that switches within its pool keeps its ticket, even while the
/// follow-up waits. To another pool, a locked holder is refused, and if that pool grants on the spot, the old ticket
/// goes only once the new one is won. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_switch(arbiter: *const ct_arbiter, ask: *const ct_ask, status: *mut ct_status) -> ct_code {
    repeat(arbiter, ask, status).unwrap_or_else(|| in_full(arbiter, ask, status, true))
}

/// Whether the agent may act. If the claim is an offer, this takes it. False for any bad input. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_holds(arbiter: *const ct_arbiter, claim: ct_claim) -> bool {
    shared(arbiter).and_then(|arbiter| on_claim!(claim, arbiter.holds())) == Ok(true)
}

/// Answers as `ct_request` does, but asks for nothing, so an offer is still `CT_WAITING`. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_status(arbiter: *const ct_arbiter, claim: ct_claim, status: *mut ct_status) -> ct_code {
    give_status(status, || shared(arbiter).and_then(|arbiter| on_claim!(claim, arbiter.status())))
}

/// Mid-swing: the ticket cannot be stolen or moved to another pool, and has the longer lease. A revoke still ends it.
///
/// Unless this returns `CT_OK`, the swing must not start. It takes an offer. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_lock(arbiter: *const ct_arbiter, claim: ct_claim) -> ct_code {
    run(|| shared(arbiter).and_then(|arbiter| on_claim!(claim, arbiter.lock())))
}

/// Whether the claim is a ticket, and it is locked. False for any bad input. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_is_locked(arbiter: *const ct_arbiter, claim: ct_claim) -> bool {
    shared(arbiter).and_then(|arbiter| on_claim!(claim, arbiter.is_locked())) == Ok(true)
}

/// Undoes `ct_lock`, as between the swings of a combo. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_unlock(arbiter: *const ct_arbiter, claim: ct_claim) -> ct_code {
    run(|| shared(arbiter).and_then(|arbiter| on_claim!(claim, arbiter.unlock())))
}

/// Starts the ticket's lease again from now. It takes an offer. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_refresh(arbiter: *const ct_arbiter, claim: ct_claim) -> ct_code {
    run(|| shared(arbiter).and_then(|arbiter| on_claim!(claim, arbiter.refresh())))
}

/// Gives a ticket or an offer back, or leaves the line. With no such claim it changes nothing. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_release(arbiter: *const ct_arbiter, claim: ct_claim) -> ct_code {
    run(|| shared(arbiter).and_then(|arbiter| on_claim!(claim, arbiter.release())))
}

/// A `ct_release` that names its own gap, up to two years, in place of the pool's rule. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_release_with_gap(arbiter: *const ct_arbiter, claim: ct_claim, gap: f64) -> ct_code {
    run(|| {
        let (arbiter, gap) = (shared(arbiter)?, duration(gap)?);
        on_claim!(claim, arbiter.release_with_gap(gap))
    })
}

/// Releases the agent's claims in every lane, as on a change of plan. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_release_all(arbiter: *const ct_arbiter, agent: ct_agent) -> ct_code {
    run(|| Ok(shared(arbiter)?.release_all(agent.into())))
}

/// Staggered: the agent's attack claim ends now, locked or not, and it is refused until the next tick. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_revoke(arbiter: *const ct_arbiter, agent: ct_agent) -> ct_code {
    run(|| Ok(shared(arbiter)?.revoke(agent.into())))
}

/// A `ct_revoke` of up to 8 lanes, which stay barred until the first tick at or after `time`. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_revoke_for(
    arbiter: *const ct_arbiter,
    agent: ct_agent,
    lanes: *const ct_lane,
    count: usize,
    time: f64,
) -> ct_code {
    run(|| {
        let (arbiter, mut named) = (shared(arbiter)?, ArrayVec::<Lane, 8>::new());
        for &lane in inputs(lanes, count)? {
            named.try_push(Lane(lane)).or(Err(ct_code::CT_ERROR_OUT_OF_RANGE))?;
        }
        Ok(arbiter.revoke_for(agent.into(), &named, duration(time)?))
    })
}

/// Reports how far the agent is from the pool's owner. `CT_OK` is leave for one shove, outside the budget.
///
/// A report stands until the next, so report when the agent moves away too. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_shove(
    arbiter: *const ct_arbiter,
    agent: ct_agent,
    pool: ct_pool,
    millimetres: u32,
) -> ct_code {
    run(|| Ok(shared(arbiter)?.shove(agent.into(), Pool::from_bits(pool), millimetres)))
}
