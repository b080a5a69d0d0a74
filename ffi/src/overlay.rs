//! For debug overlays and tests: who holds, who waits, what happened, and the audit.

use core::ffi::c_char;

use combat_tokens::{Change, Holder, Lane, Obstacle, Refusal, Transition, Waiter};

use crate::arbiter::{ct_arbiter, exclusive, shared, with_live_pool};
use crate::code::{ct_code, ct_end};
use crate::handles::{ct_agent, ct_lane, ct_pool, ct_ticket};
use crate::pointer::{give_list, give_text, run};
use crate::time::seconds;

/// One of a pool's holders.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_holder {
    /// Who holds what, from which pool.
    pub ticket: ct_ticket,
    /// The time since its turn began, or since the offer was made.
    pub held_for: f64,
    /// Whether it is locked.
    pub locked: bool,
    /// It is an offer that the agent has yet to take, and `ticket` is what it would get.
    pub offered: bool,
}

impl From<Holder> for ct_holder {
    fn from(Holder { ticket, locked, offered, held_for }: Holder) -> Self {
        Self { ticket: Some(ticket).into(), held_for: seconds(held_for), locked, offered }
    }
}

/// The tickets and offers of a pool and of those below it, by index, as of the last tick if it grants there.
/// Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_list_holders(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    skip: usize,
    holders: *mut ct_holder,
    capacity: usize,
    count: *mut usize,
) -> ct_code {
    run(|| {
        let (arbiter, pool) = with_live_pool(arbiter, pool)?;
        give_list(arbiter.holders(pool), skip, holders, capacity, count)
    })
}

/// One of a pool's waiters.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_waiter {
    /// Who waits.
    pub agent: ct_agent,
    /// The pool that it asked.
    pub pool: ct_pool,
    /// The time since it joined the line.
    pub waited: f64,
    /// It has stepped aside, being cooling or not ready. It keeps its place.
    pub aside: bool,
}

impl From<Waiter> for ct_waiter {
    fn from(Waiter { agent, pool, waited, aside }: Waiter) -> Self {
        Self { agent: agent.into(), pool: pool.to_bits(), waited: seconds(waited), aside }
    }
}

/// The waiters of a pool and of those below it, as of the last tick: the line in order, then those aside.
///
/// Every 32 items, skipped or not, cost one pass over all the waiters. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_list_waiters(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    skip: usize,
    waiters: *mut ct_waiter,
    capacity: usize,
    count: *mut usize,
) -> ct_code {
    run(|| {
        let (arbiter, pool) = with_live_pool(arbiter, pool)?;
        give_list(arbiter.waiters(pool), skip, waiters, capacity, count)
    })
}

/// What happened to a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_change {
    /// It joined the line, moved to another pool's, or went back to its place from an offer.
    CT_CHANGE_JOINED,
    /// Its turn began: it took an offer, or was granted on the spot.
    CT_CHANGE_GRANTED,
    /// It was locked.
    CT_CHANGE_LOCKED,
    /// It was unlocked.
    CT_CHANGE_UNLOCKED,
    /// It ended.
    CT_CHANGE_ENDED,
    /// Tickets were granted on the spot and ended between two ticks.
    CT_CHANGE_BRIEF_TURNS,
    /// The tick made it an offer.
    CT_CHANGE_OFFERED,
}

/// One entry of the history.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_transition {
    /// The game time at which it happened.
    pub at: f64,
    /// Whose claim it was.
    pub agent: ct_agent,
    /// The pool that it asked.
    pub pool: ct_pool,
    /// With `CT_CHANGE_BRIEF_TURNS`, how many.
    pub turns: u16,
    /// What happened.
    pub change: ct_change,
    /// With `CT_CHANGE_ENDED`, why.
    pub end: ct_end,
}

impl From<Transition> for ct_transition {
    fn from(transition: Transition) -> Self {
        let (change, end, turns) = match transition.change {
            Change::Joined => (ct_change::CT_CHANGE_JOINED, None, 0),
            Change::Granted => (ct_change::CT_CHANGE_GRANTED, None, 0),
            Change::Locked => (ct_change::CT_CHANGE_LOCKED, None, 0),
            Change::Unlocked => (ct_change::CT_CHANGE_UNLOCKED, None, 0),
            Change::Ended(end) => (ct_change::CT_CHANGE_ENDED, Some(end), 0),
            Change::BriefTurns(turns) => (ct_change::CT_CHANGE_BRIEF_TURNS, None, turns),
            Change::Offered => (ct_change::CT_CHANGE_OFFERED, None, 0),
            // `tests/variants.rs` shows that no variant is left to this.
            _ => (ct_change::CT_CHANGE_JOINED, None, 0),
        };
        let (agent, pool) = (transition.agent.into(), transition.pool.to_bits());
        Self { at: seconds(transition.at()), agent, pool, turns, change, end: end.into() }
    }
}

/// The last 128 transitions, oldest first, as ticks took them in. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_list_history(
    arbiter: *const ct_arbiter,
    skip: usize,
    transitions: *mut ct_transition,
    capacity: usize,
    count: *mut usize,
) -> ct_code {
    run(|| give_list(shared(arbiter)?.history(), skip, transitions, capacity, count))
}

/// A pool's figures, its first 16 holders and its first 16 waiters, as lines of text. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_write_table(
    arbiter: *const ct_arbiter,
    pool: ct_pool,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| {
        let (arbiter, pool) = with_live_pool(arbiter, pool)?;
        give_text(arbiter.table(pool), text, capacity, size)
    })
}

/// What `ct_explain` finds, as one line. It is empty if the agent has a ticket. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_write_explanation(
    arbiter: *const ct_arbiter,
    agent: ct_agent,
    lane: ct_lane,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| match shared(arbiter)?.explain(agent.into(), Lane(lane)) {
        Ok(_) => give_text("", text, capacity, size),
        Err(Obstacle { reason: Refusal::Invalid(error), .. }) => Err(error.into()),
        Err(obstacle) => give_text(obstacle, text, capacity, size),
    })
}

/// Checks every invariant, for tests: `CT_OK` or `CT_ERROR_BROKEN`. It visits every row in use. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_audit(arbiter: *mut ct_arbiter) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.audit().or(Err(ct_code::CT_ERROR_BROKEN))))
}

/// The invariant that `ct_audit` finds broken, as one line. It is empty if none is. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_write_audit(
    arbiter: *mut ct_arbiter,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| match exclusive(arbiter)?.audit() {
        Ok(()) => give_text("", text, capacity, size),
        Err(broken) => give_text(broken, text, capacity, size),
    })
}
