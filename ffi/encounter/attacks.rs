//! Asking for an attack.

use combat_tokens::encounter::{Attack, Owner};

use super::{ct_attack, ct_encounter, ct_owner};
use crate::arbiter::{ct_arbiter, shared};
use crate::ask::{ct_prepared, ct_status};
use crate::claims::give_status;
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_pool};
use crate::kit::ct_scoring;
use crate::opaque::{give_kit, kit};
use crate::pointer::{give, output, run};

/// A `ct_request` for an attack, of the owner's pool. For a squad's attack, it is the squad's `ct_squad_claim`.
///
/// A `priority` other than zero replaces the file's. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_request(
    arbiter: *const ct_arbiter,
    encounter: *const ct_encounter,
    agent: ct_agent,
    attack: ct_attack,
    owner: ct_owner,
    priority: i32,
    status: *mut ct_status,
) -> ct_code {
    give_status(status, || {
        let (arbiter, encounter, owner) = (shared(arbiter)?, kit(encounter)?, Owner::from_bits(owner));
        let ask = encounter.ask(Attack(attack), owner);
        let ask = if priority == 0 { ask } else { ask.priority(priority) };
        Ok(match encounter.squad(owner) {
            Some(squad) if encounter.is_for_squads(Attack(attack)) => squad.claim(arbiter, agent.into(), ask),
            _ => arbiter.request(agent.into(), ask),
        })
    })
}

/// An attack's terms and the owner's pool, for any call that takes them: a ring's, a batch, a switch or a score.
///
/// The terms are a copy, so get them again after a reload or a change of difficulty. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_prepare(
    encounter: *const ct_encounter,
    attack: ct_attack,
    owner: ct_owner,
    prepared: *mut ct_prepared,
    pool: *mut ct_pool,
) -> ct_code {
    run(|| {
        let (ask, pool) = (kit(encounter)?.ask(Attack(attack), Owner::from_bits(owner)), output(pool)?);
        if ask.pool().to_bits() == 0 {
            return Err(ct_code::CT_ERROR_UNKNOWN_POOL);
        }
        let code = give_kit(prepared, || Ok(ask));
        if code == ct_code::CT_OK {
            pool.write(ask.pool().to_bits());
        }
        Ok(code)
    })
}

/// The attack that a ticket's `choice` stands for: `attack` or one of its fallbacks. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_get_chosen(
    encounter: *const ct_encounter,
    attack: ct_attack,
    choice: u8,
    chosen: *mut ct_attack,
) -> ct_code {
    give(chosen, || {
        let choices = kit(encounter)?.choices(Attack(attack));
        Ok(choices.get(usize::from(choice)).ok_or(ct_code::CT_ERROR_OUT_OF_RANGE)?.0)
    })
}

/// The weights that the file gives an attack. With none, it is `CT_ERROR_UNKNOWN_NAME`. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_get_scoring(
    encounter: *const ct_encounter,
    attack: ct_attack,
    scoring: *mut ct_scoring,
) -> ct_code {
    give(scoring, || Ok((*kit(encounter)?.scoring(Attack(attack)).ok_or(ct_code::CT_ERROR_UNKNOWN_NAME)?).into()))
}
