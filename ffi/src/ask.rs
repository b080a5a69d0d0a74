//! What an agent asks for, and what it is told.

use core::mem::MaybeUninit;
use core::ptr::null;

use combat_tokens::{Ask, Cooldown, Error, Pool, Status};

use crate::code::{ct_code, ct_end};
use crate::handles::{ct_agent, ct_cooldown, ct_pool, ct_slots, ct_ticket, optional_pool, slot_set};
use crate::opaque::{Opaque, give_kit, kit};
use crate::pointer::{check_stamp, input, stamp};
use crate::time::{CT_UNSET, optional};

/// In place of `ct_terms.bearing`: take the lowest free slot.
pub const CT_NO_BEARING: i32 = -1;

/// Something to take if the choices before it do not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_fallback {
    /// The units that it draws. Default 1.
    pub cost: u16,
    /// As in `ct_terms`.
    pub cooldowns: [ct_cooldown; 3],
    /// As in `ct_terms`.
    pub slots: ct_slots,
    /// Another pool of the ask's tree to draw on. The ticket says which was granted. Default 0: the ask's own.
    pub pool: ct_pool,
}

/// What an ask wants besides units. Start from `ct_default_terms`. One can serve every enemy of a kind.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_terms {
    /// Leave it as it is.
    pub stamp: u32,
    /// The slots that the ask accepts. Default all.
    pub slots: ct_slots,
    /// Cooldowns that must have run out, and that the turn starts. Default all zero: none.
    pub cooldowns: [ct_cooldown; 3],
    /// Passes over choices that cost more. With 0, the agent steps aside and keeps its place. Default `UINT16_MAX`.
    pub max_cost: u16,
    /// Takes one of these slots if one is free and acceptable. Default none.
    pub prefer: ct_slots,
    /// Takes the free slot nearest to this, in 65,536ths of a turn from slot 0: 0 to 65,535. Default `CT_NO_BEARING`.
    pub bearing: i32,
    /// The length of the lease. Default `CT_UNSET`: the pool's.
    pub lease: f64,
    /// Ends the claim if no ticket has been taken this long after it joined the line. Default `CT_UNSET`.
    pub give_up_after: f64,
    /// How many of `fallbacks` are in use. Default 0.
    pub fallback_count: u32,
    /// Tried in order.
    pub fallbacks: [ct_fallback; 3],
    /// Unless this is zero, each answer of `CT_OK` starts the lease again. Default 0.
    pub renew: u32,
    /// Unless this is zero, the ask passes the line and running gaps, and may use `headroom` or `interrupt`. Default 0.
    pub urgent: u32,
}

/// A cost and terms that `ct_prepare` has checked and converted. It holds no pointers, and may be copied.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ct_prepared {
    /// Not for reading or writing.
    pub opaque: [MaybeUninit<u64>; 20],
}

impl Opaque for ct_prepared {
    type Kit = Ask;
}

/// An agent, a pool, and what it wants from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_ask {
    /// Who asks.
    pub agent: ct_agent,
    /// The pool that it asks.
    pub pool: ct_pool,
    /// The units that it wants: at least 1. With no fallback, they are clamped to the smallest capacity on the path.
    pub cost: u16,
    /// A head start in line, in milliseconds of waiting. It may change every frame.
    pub priority: i32,
    /// Further terms, or null. Each call converts them, so prepare those that are asked every frame.
    pub terms: *const ct_terms,
    /// Unless this is null, it stands for `cost` and `terms`, which are not read.
    pub prepared: *const ct_prepared,
    /// Unless this is zero, the agent steps aside and keeps its place: it is not granted, and holds nobody up.
    pub not_ready: u32,
}

/// An ask for one unit, with no priority and no terms. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_default_ask(agent: ct_agent, pool: ct_pool) -> ct_ask {
    ct_ask { agent, pool, cost: 1, priority: 0, terms: null(), prepared: null(), not_ready: 0 }
}

/// Terms that add nothing to an ask. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_default_terms() -> ct_terms {
    ct_terms {
        stamp: stamp::<ct_terms>(),
        slots: !0,
        cooldowns: [0; 3],
        max_cost: u16::MAX,
        prefer: 0,
        bearing: CT_NO_BEARING,
        lease: CT_UNSET,
        give_up_after: CT_UNSET,
        fallback_count: 0,
        fallbacks: [ct_fallback { cost: 1, cooldowns: [0; 3], slots: !0, pool: 0 }; 3],
        renew: 0,
        urgent: 0,
    }
}

/// Converts a cost and `terms`, or null, once, so that asks with them are as fast as those with none. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_prepare(cost: u16, terms: *const ct_terms, prepared: *mut ct_prepared) -> ct_code {
    give_kit(prepared, || convert(cost, terms))
}

/// An ask of no pool.
#[inline(always)]
unsafe fn convert(cost: u16, terms: *const ct_terms) -> Result<Ask, ct_code> {
    let ask = Ask::new(Pool::from_bits(0)).cost(cost);
    if terms.is_null() { Ok(ask) } else { input(terms)?.add_to(ask) }
}

impl ct_ask {
    /// `call` of the whole ask, if it has no terms to convert. Otherwise `None`, as for a bad `prepared`.
    ///
    /// Each case has its own copy of `call`, so that the ask never has to be built in memory.
    #[inline(always)]
    pub(crate) unsafe fn if_quick<T>(&self, call: impl Fn(Ask) -> Option<T>) -> Option<T> {
        if !self.prepared.is_null() {
            return call(self.complete(*kit(self.prepared).ok()?));
        }
        let units = Ask::new(Pool::from_bits(self.pool)).cost(self.cost);
        if !self.terms.is_null() {
            None
        } else if self.not_ready != 0 {
            call(self.complete(units))
        } else if self.priority != 0 {
            call(units.priority(self.priority))
        } else {
            call(units)
        }
    }

    #[inline(always)]
    pub(crate) unsafe fn whole(&self) -> Result<Ask, ct_code> {
        Ok(self.complete(if self.prepared.is_null() { convert(self.cost, self.terms)? } else { *kit(self.prepared)? }))
    }

    #[inline(always)]
    fn complete(&self, terms: Ask) -> Ask {
        let ask = terms.of(Pool::from_bits(self.pool));
        let ask = if self.not_ready == 0 { ask } else { ask.ready(false) };
        // Zero is the default, and a repeat that names no priority has none to store.
        if self.priority == 0 { ask } else { ask.priority(self.priority) }
    }
}

impl ct_terms {
    #[inline(never)]
    fn add_to(&self, ask: Ask) -> Result<Ask, ct_code> {
        check_stamp::<Self>(self.stamp)?;
        let mut ask = narrow(ask, self.slots, self.cooldowns).max_cost(self.max_cost).prefer(slot_set(self.prefer));
        ask = ask.renew(self.renew != 0).urgent(self.urgent != 0);
        if self.bearing != CT_NO_BEARING {
            ask = ask.near(self.bearing.try_into().or(Err(ct_code::CT_ERROR_OUT_OF_RANGE))?);
        }
        ask = optional(self.lease)?.map_or(ask, |time| ask.lease(time));
        ask = optional(self.give_up_after)?.map_or(ask, |time| ask.give_up_after(time));
        let fallbacks = self.fallbacks.get(..self.fallback_count as usize).ok_or(Error::TooManyFallbacks)?;
        Ok(fallbacks.iter().fold(ask, |ask, next| {
            let ask = optional_pool(next.pool).map_or_else(|| ask.fallback(), |pool| ask.fallback_to(pool));
            narrow(ask.cost(next.cost), next.slots, next.cooldowns)
        }))
    }
}

/// Sets the slots and cooldowns of the ask's last choice.
#[inline(always)]
fn narrow(ask: Ask, slots: ct_slots, cooldowns: [ct_cooldown; 3]) -> Ask {
    cooldowns.into_iter().filter_map(Cooldown::from_bits).fold(ask.slots(slot_set(slots)), Ask::cooldown)
}

/// The whole answer to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_status {
    /// With `CT_OK`, the ticket. Otherwise its pool is zero.
    pub ticket: ct_ticket,
    /// `CT_OK` if the agent may act, `CT_WAITING`, a refusal or an error.
    pub code: ct_code,
    /// Why the agent's last claim was taken away, until a request has told it. Otherwise `CT_END_NONE`.
    pub lost: ct_end,
}

impl From<Status> for ct_code {
    #[inline(always)]
    fn from(status: Status) -> Self {
        match status {
            Status::Held(_) => Self::CT_OK,
            Status::Waiting { .. } => Self::CT_WAITING,
            Status::Refused(refusal) => refusal.into(),
        }
    }
}

impl From<Result<Status, ct_code>> for ct_status {
    #[inline(always)]
    fn from(answer: Result<Status, ct_code>) -> Self {
        let (ticket, lost) = answer.map_or((None, None), |status| (status.ticket(), status.lost()));
        Self { ticket: ticket.into(), code: answer.map_or_else(|code| code, ct_code::from), lost: lost.into() }
    }
}
