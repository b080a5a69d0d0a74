//! Targets and squads.

use core::ffi::c_char;

use combat_tokens::encounter::Owner;

use super::{ct_encounter, ct_message, ct_owner, explained, name};
use crate::arbiter::{ct_arbiter, exclusive};
use crate::code::ct_code;
use crate::handles::ct_agent;
use crate::opaque::kit_mut;
use crate::pointer::{give, input, output, run};

/// Adds a player, or anything else that is attacked, with its own rings and pools. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_add_target(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    target: *mut ct_owner,
) -> ct_code {
    give(target, || Ok(kit_mut(encounter)?.add_target(exclusive(arbiter)?)?.to_bits()))
}

/// Adds an empty squad of a kind that the file names. With an error, `why`, or null, gets the reason.
/// Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_add_squad(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    kind: *const c_char,
    squad: *mut ct_owner,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        output(squad)?.write(kit_mut(encounter)?.add_squad(exclusive(arbiter)?, name(kind)?)?.to_bits());
        Ok(())
    })
}

/// Moves the members of `from`, with their tickets, to `into`, as `ct_squad_merge` does, and removes `from`.
///
/// Squads of two kinds are `CT_ERROR_UNKNOWN_OWNER`. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_merge_squads(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    from: ct_owner,
    into: ct_owner,
) -> ct_code {
    run(|| Ok(kit_mut(encounter)?.merge_squads(exclusive(arbiter)?, Owner::from_bits(from), Owner::from_bits(into))))
}

/// Removes a target or a squad, and its pools. The next tick reports each claim that ended. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_remove(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    owner: ct_owner,
) -> ct_code {
    run(|| Ok(kit_mut(encounter)?.remove(exclusive(arbiter)?, Owner::from_bits(owner))))
}

/// As `ct_squad_join`, for one of the encounter's squads. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_join(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    squad: ct_owner,
    agent: ct_agent,
) -> ct_code {
    run(|| Ok(kit_mut(encounter)?.squad_mut(Owner::from_bits(squad))?.join(exclusive(arbiter)?, agent.into())))
}

/// As `ct_squad_leave`. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_leave(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    squad: ct_owner,
    agent: ct_agent,
) -> ct_code {
    run(|| Ok(kit_mut(encounter)?.squad_mut(Owner::from_bits(squad))?.leave(exclusive(arbiter)?, agent.into())))
}

/// Sets one `member`, or with null all of them, against a target, or with zero against none. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_set_enemy(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    squad: ct_owner,
    member: *const ct_agent,
    target: ct_owner,
) -> ct_code {
    run(|| {
        let (arbiter, encounter, squad) = (exclusive(arbiter)?, kit_mut(encounter)?, Owner::from_bits(squad));
        let enemy = if target == 0 { None } else { Some(encounter.enemy(squad, Owner::from_bits(target))?) };
        let squad = encounter.squad_mut(squad)?;
        Ok(match member.is_null() {
            true => squad.set_enemy(arbiter, enemy),
            false => squad.set_enemy_of(arbiter, (*input(member)?).into(), enemy),
        })
    })
}

/// As `ct_squad_update`: call it after removing a member or its target. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_update_squad(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    squad: ct_owner,
) -> ct_code {
    run(|| {
        kit_mut(encounter)?.squad_mut(Owner::from_bits(squad))?.update(exclusive(arbiter)?);
        Ok(ct_code::CT_OK)
    })
}
