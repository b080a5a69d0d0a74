//! Asking for a ticket, keeping it, and ending it.

use arrayvec::ArrayVec;
use combat_tokens::{Lane, Pool, Status};

use crate::arbiter::{Core, ct_arbiter, shared};
use crate::ask::{ct_ask, ct_status};
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_claim, ct_lane, ct_pool, on_claim};
use crate::pointer::{Optional, input, inputs, run};
use crate::time::duration;

/// The answer to a waiter that has nothing to hear.
pub(crate) const NO_NEWS: Status = Status::Waiting { lost: None };

/// Returns the call's code, and stores its whole answer if C wants it.
#[inline(always)]
pub(crate) unsafe fn give_status(out: *mut ct_status, call: impl FnOnce() -> Result<Status, ct_code>) -> ct_code {
    run(|| {
        let (out, status) = (Optional::new(out)?, ct_status::from(call()));
        out.write(status);
        Ok(status.code)
    })
}

/// A request that need not be plain.
pub(crate) unsafe fn request_whole(arbiter: &Core, ask: &ct_ask) -> Result<Status, ct_code> {
    Ok(arbiter.request(ask.agent.into(), ask.whole()?))
}

/// Asks for a ticket, or takes an offer. `CT_OK` means that the agent may act, and `CT_WAITING` that it is in line.
///
/// Call it every frame, or once to join the line and once on each event. Asking again keeps the agent's place, and
/// extends a lease only with `ct_terms.renew`. `status`, or null, gets the whole answer with any code. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_request(arbiter: *const ct_arbiter, ask: *const ct_ask, status: *mut ct_status) -> ct_code {
    // A waiter's poll is nearly every call, so all else is out of line.
    #[cold]
    #[inline(never)]
    unsafe fn tell(out: *mut ct_status, answer: &Status) -> ct_code {
        give_status(out, || Ok(*answer))
    }
    #[cold]
    #[inline(never)]
    unsafe fn in_full(arbiter: *const ct_arbiter, ask: *const ct_ask, out: *mut ct_status) -> ct_code {
        give_status(out, || request_whole(shared(arbiter)?, input(ask)?))
    }
    if status.is_aligned()
        && let Ok(core) = shared(arbiter)
        && let Ok(ask) = input(ask)
        && ask.is_plain()
    {
        return match core.request(ask.agent.into(), ask.units()) {
            NO_NEWS => give_status(status, || Ok(NO_NEWS)),
            ref news => tell(status, news),
        };
    }
    in_full(arbiter, ask, status)
}

/// A `ct_request` that may change the pool or the terms of the agent's claim in the lane, as on a new target.
///
/// A waiter keeps the time that it has waited. A holder that switches within its pool keeps its ticket, even while the
/// follow-up waits. To another pool, a locked holder is refused, and if that pool grants on the spot, the old ticket
/// goes only once the new one is won. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_switch(arbiter: *const ct_arbiter, ask: *const ct_ask, status: *mut ct_status) -> ct_code {
    give_status(status, || {
        let (arbiter, ask) = (shared(arbiter)?, input(ask)?);
        Ok(arbiter.switch(ask.agent.into(), ask.whole()?))
    })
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
