//! What a squad's members ask of it.

use super::squad::ct_squad;
use combat_tokens::{Ask, Status};

use crate::arbiter::{Core, ct_arbiter, shared};
use crate::ask::{ct_ask, ct_prepared, ct_status};
use crate::batch::{Asker, ask_each};
use crate::claims::{give_status, tell};
use crate::code::ct_code;
use crate::handles::ct_agent;
use crate::opaque::kit;
use crate::pointer::{Optional, input, run};

/// Claims a slot against the member's enemy, whatever pool `ask` names. It answers as `ct_switch` does.
///
/// Call it on each think while the plan lasts: each call starts the lease again. A lone or split member's ticket has no
/// slot. A member with no enemy is `CT_REFUSED_NOT_READY`. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_claim(
    arbiter: *const ct_arbiter,
    squad: *const ct_squad,
    ask: *const ct_ask,
    status: *mut ct_status,
) -> ct_code {
    #[inline(never)]
    unsafe fn in_full(
        arbiter: *const ct_arbiter,
        squad: *const ct_squad,
        ask: *const ct_ask,
        status: *mut ct_status,
    ) -> ct_code {
        give_status(status, || {
            let ask = input(ask)?;
            Ok(kit(squad)?.claim(shared(arbiter)?, ask.agent.into(), ask.whole()?))
        })
    }
    if status.is_aligned()
        && let Ok(core) = shared(arbiter)
        && let Ok(squad) = kit(squad)
        && let Ok(ask) = input(ask)
        && let Some(code) = ask.if_quick(
            #[inline(always)]
            |whole| Some(tell(Optional::new(status).ok()?, squad.poll(core, ask.agent.into(), whole)?)),
        )
    {
        return code;
    }
    in_full(arbiter, squad, ask, status)
}

/// One who claims in `ct_squad_claim_each`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_squad_ask {
    /// Its squad.
    pub squad: *const ct_squad,
    /// Who claims.
    pub member: ct_agent,
}

impl Asker for ct_squad_ask {
    #[inline(always)]
    unsafe fn poll(&self, arbiter: &Core, ask: Ask) -> Option<Status> {
        kit(self.squad).ok()?.poll(arbiter, self.member.into(), ask)
    }

    #[inline(always)]
    unsafe fn request(&self, arbiter: &Core, ask: Ask) -> Result<Status, ct_code> {
        Ok(kit(self.squad)?.claim(arbiter, self.member.into(), ask))
    }
}

/// `ct_request_each` for members of any squads: sets each code to what `ct_squad_claim` returns. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_claim_each(
    arbiter: *const ct_arbiter,
    prepared: *const ct_prepared,
    askers: *const ct_squad_ask,
    priorities: *const i32,
    count: usize,
    codes: *mut ct_code,
) -> ct_code {
    ask_each(arbiter, prepared, askers, priorities, count, codes)
}

/// The member's plan has changed: gives its slot back, or leaves the line. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_release(
    arbiter: *const ct_arbiter,
    squad: *const ct_squad,
    member: ct_agent,
) -> ct_code {
    run(|| Ok(kit(squad)?.release(shared(arbiter)?, member.into())))
}
