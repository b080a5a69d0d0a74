//! From the designer's names to handles, and back.

use core::ffi::c_char;

use combat_tokens::encounter::{Attack, Owner};
use combat_tokens::{Lane, Obstacle, Refusal};

use super::{ct_attack, ct_encounter, ct_message, ct_owner, explained, name};
use crate::arbiter::{ct_arbiter, shared, with_live_pool};
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_cooldown, ct_lane, ct_pool, ct_slots};
use crate::kit::ct_ring;
use crate::opaque::{give_kit, kit};
use crate::pointer::{give_text, output, run};

/// An attack, by name. In each `ct_encounter_find_*`, with an error `why`, or null, gets the nearest name. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_find_attack(
    encounter: *const ct_encounter,
    attack_name: *const c_char,
    attack: *mut ct_attack,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        output(attack)?.write(kit(encounter)?.attack(name(attack_name)?)?.0);
        Ok(())
    })
}

/// An owner's pool, or a ring's attacks. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_find_pool(
    encounter: *const ct_encounter,
    pool_name: *const c_char,
    owner: ct_owner,
    pool: *mut ct_pool,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        output(pool)?.write(kit(encounter)?.pool(name(pool_name)?, Owner::from_bits(owner))?.to_bits());
        Ok(())
    })
}

/// A target's ring, for the `ct_ring_*` calls. Reloads reach it. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_find_ring(
    encounter: *const ct_encounter,
    ring_name: *const c_char,
    target: ct_owner,
    ring: *mut ct_ring,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        let found = kit(encounter)?.ring(name(ring_name)?, Owner::from_bits(target))?;
        match give_kit(ring, || Ok(found)) {
            ct_code::CT_OK => Ok(()),
            code => Err(code.into()),
        }
    })
}

/// A cooldown, for terms that the game builds itself. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_find_cooldown(
    encounter: *const ct_encounter,
    cooldown_name: *const c_char,
    cooldown: *mut ct_cooldown,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        output(cooldown)?.write(kit(encounter)?.cooldown(name(cooldown_name)?)?.to_bits());
        Ok(())
    })
}

/// The slots of one name in a pool, a ring or a kind of squad. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_find_slots(
    encounter: *const ct_encounter,
    pool_name: *const c_char,
    slot_name: *const c_char,
    slot_mask: *mut ct_slots,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        output(slot_mask)?.write(kit(encounter)?.slots(name(pool_name)?, name(slot_name)?)?.bits());
        Ok(())
    })
}

/// An attack's name. It is empty if there is no such attack. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_write_name(
    encounter: *const ct_encounter,
    attack: ct_attack,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| give_text(kit(encounter)?.name(Attack(attack)), text, capacity, size))
}

/// As `ct_write_explanation`, with the designer's names. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_write_explanation(
    arbiter: *const ct_arbiter,
    encounter: *const ct_encounter,
    agent: ct_agent,
    lane: ct_lane,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| match (kit(encounter)?, shared(arbiter)?.explain(agent.into(), Lane(lane))) {
        (_, Ok(_)) => give_text("", text, capacity, size),
        (_, Err(Obstacle { reason: Refusal::Invalid(error), .. })) => Err(error.into()),
        (encounter, Err(obstacle)) => give_text(encounter.describe(obstacle), text, capacity, size),
    })
}

/// As `ct_write_table`, with the designer's names. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_write_table(
    arbiter: *const ct_arbiter,
    encounter: *const ct_encounter,
    pool: ct_pool,
    text: *mut c_char,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| {
        let (arbiter, pool) = with_live_pool(arbiter, pool)?;
        give_text(kit(encounter)?.table(arbiter, pool), text, capacity, size)
    })
}
