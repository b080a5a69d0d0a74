//! Adding, reading, setting and removing cooldowns.

use combat_tokens::{Cooldown, Delay, Error, Scope};

use crate::arbiter::{ct_arbiter, exclusive, shared};
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_cooldown};
use crate::pointer::{give, run};
use crate::rules::variant;
use crate::time::{ct_delay, duration, seconds};

/// Whose timer a cooldown is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_scope {
    /// Each agent has its own. An agent runs up to four at once; a choice that needs a fifth counts as cooling.
    CT_SCOPE_PERSONAL,
    /// One timer for all who name it: one creature type, or everyone.
    CT_SCOPE_SHARED,
}

fn scope_number(scope: Scope) -> u32 {
    (match scope {
        Scope::Personal => ct_scope::CT_SCOPE_PERSONAL,
        Scope::Shared => ct_scope::CT_SCOPE_SHARED,
    }) as u32
}

fn scope_of(number: u32) -> Result<Scope, ct_code> {
    variant(number, &[Scope::Personal, Scope::Shared], scope_number)
}

fn named(cooldown: ct_cooldown) -> Result<Cooldown, Error> {
    Cooldown::from_bits(cooldown).ok_or(Error::UnknownCooldown)
}

/// Adds a cooldown that runs for `time` from the start of each turn that names it. `scope` is a `ct_scope`.
///
/// It takes one of `ct_sizes.pools`: add one for each kind of attack, not each enemy. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_add_cooldown(
    arbiter: *mut ct_arbiter,
    scope: u32,
    time: ct_delay,
    cooldown: *mut ct_cooldown,
) -> ct_code {
    give(cooldown, || Ok(exclusive(arbiter)?.add_cooldown(scope_of(scope)?, Delay::try_from(time)?)?.to_bits()))
}

/// Adds a cooldown that nobody can have while a ticket that names it lasts, and that then runs for `time`.
///
/// It starts however the ticket ends. Until then, a shared one takes one of its holder's four timers.
/// Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_add_cooldown_from_end(
    arbiter: *mut ct_arbiter,
    scope: u32,
    time: ct_delay,
    cooldown: *mut ct_cooldown,
) -> ct_code {
    give(cooldown, || {
        Ok(exclusive(arbiter)?.add_cooldown_from_end(scope_of(scope)?, Delay::try_from(time)?)?.to_bits())
    })
}

/// Changes a cooldown's length, from its next start. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_cooldown(arbiter: *mut ct_arbiter, cooldown: ct_cooldown, time: ct_delay) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.set_cooldown(named(cooldown)?, Delay::try_from(time)?)))
}

/// How long a cooldown has to run for an agent: `CT_FOREVER` while it waits for its ticket to end. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_cooldown_left(
    arbiter: *const ct_arbiter,
    agent: ct_agent,
    cooldown: ct_cooldown,
    time: *mut f64,
) -> ct_code {
    give(time, || Ok(seconds(shared(arbiter)?.cooldown_left(agent.into(), named(cooldown)?)?)))
}

/// Has a cooldown run for `time` from now, for this agent or, if it is shared, for all. Zero ends it.
///
/// One that waits for its ticket to end is left as it is. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_set_cooldown_left(
    arbiter: *mut ct_arbiter,
    agent: ct_agent,
    cooldown: ct_cooldown,
    time: f64,
) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.set_cooldown_left(agent.into(), named(cooldown)?, duration(time)?)))
}

/// Removes a cooldown, and strikes it from the asks that wait. It looks at every agent.
///
/// A later cooldown may get its number, so drop that, and the terms that name it. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_remove_cooldown(arbiter: *mut ct_arbiter, cooldown: ct_cooldown) -> ct_code {
    run(|| Ok(exclusive(arbiter)?.remove_cooldown(named(cooldown)?)))
}
