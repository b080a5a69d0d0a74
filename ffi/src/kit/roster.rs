//! Who is in a squad, and whom they fight.

use combat_tokens::Pool;
use combat_tokens::kit::{Enemy, Recruit};

use super::squad::{ct_point, ct_squad};
use crate::arbiter::{ct_arbiter, exclusive};
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_pool, optional_pool};
use crate::opaque::{kit, kit_mut};
use crate::pointer::{give, input, inputs, run};

/// Adds a member, who takes on the squad's enemy. The first leads. Keep each agent in one squad. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_join(arbiter: *mut ct_arbiter, squad: *mut ct_squad, agent: ct_agent) -> ct_code {
    run(|| Ok(kit_mut(squad)?.join(exclusive(arbiter)?, agent.into())))
}

/// A monster that might join a squad.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_recruit {
    /// Who it is.
    pub agent: ct_agent,
    /// Any number that tells the game's kinds of monster apart.
    pub kind: u32,
    /// Where it is.
    pub position: ct_point,
}

impl From<&ct_recruit> for Recruit {
    fn from(recruit: &ct_recruit) -> Self {
        Self { agent: recruit.agent.into(), kind: recruit.kind, position: recruit.position.xyz }
    }
}

/// `recruiter` joins, then candidates of its kind within the radius, in order, until the squad is full.
///
/// `*joined` gets how many candidates joined. Supply only monsters that are in no other squad. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_recruit(
    arbiter: *mut ct_arbiter,
    squad: *mut ct_squad,
    recruiter: ct_recruit,
    candidates: *const ct_recruit,
    count: usize,
    joined: *mut usize,
) -> ct_code {
    give(joined, || {
        let candidates = inputs(candidates, count)?.iter().map(Recruit::from);
        Ok(kit_mut(squad)?.recruit(exclusive(arbiter)?, (&recruiter).into(), candidates)?)
    })
}

/// Takes a member off the roster, and releases its slot. If it led, the next leads. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_leave(arbiter: *mut ct_arbiter, squad: *mut ct_squad, member: ct_agent) -> ct_code {
    run(|| Ok(kit_mut(squad)?.leave(exclusive(arbiter)?, member.into())))
}

/// Takes in all of `other`'s members, with their enemies and their tickets, and leaves it empty.
///
/// A ticket whose slot is taken goes on as bypassed, and is not renewed. It needs a spare pool for each enemy that is
/// new to `squad`. A squad merged with itself is left as it is. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_merge(
    arbiter: *mut ct_arbiter,
    squad: *mut ct_squad,
    other: *mut ct_squad,
) -> ct_code {
    run(|| {
        let (own, arbiter) = (kit_mut(squad)?, exclusive(arbiter)?);
        Ok(if squad == other { Ok(()) } else { own.merge(arbiter, kit_mut(other)?) })
    })
}

/// Limits the whole squad, however it is split, beside each enemy's cap. Nobody loses a ticket.
///
/// `cap` is a pool with no slots, in the tree of the enemies' caps, or zero for none. It needs a spare pool for each
/// enemy that the members fight now. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_set_cap(arbiter: *mut ct_arbiter, squad: *mut ct_squad, cap: ct_pool) -> ct_code {
    run(|| Ok(kit_mut(squad)?.set_cap(exclusive(arbiter)?, optional_pool(cap))))
}

/// The squad's own cap, or zero. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_get_cap(squad: *const ct_squad, cap: *mut ct_pool) -> ct_code {
    give(cap, || Ok(kit(squad)?.cap().map_or(0, Pool::to_bits)))
}

/// Everyone leaves, and the squad's pools are removed. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_disband(arbiter: *mut ct_arbiter, squad: *mut ct_squad) -> ct_code {
    run(|| {
        kit_mut(squad)?.disband(exclusive(arbiter)?);
        Ok(ct_code::CT_OK)
    })
}

/// Catches up after agents or caps were removed. Call it then, or simply once a frame. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_update(arbiter: *mut ct_arbiter, squad: *mut ct_squad) -> ct_code {
    run(|| {
        kit_mut(squad)?.update(exclusive(arbiter)?);
        Ok(ct_code::CT_OK)
    })
}

/// Whom a member fights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_enemy {
    /// Any number that tells the game's targets apart.
    pub id: u64,
    /// A pool, with no slots, that limits all who attack this target, or zero.
    pub cap: ct_pool,
}

unsafe fn optional_enemy(enemy: *const ct_enemy) -> Result<Option<Enemy>, ct_code> {
    if enemy.is_null() {
        return Ok(None);
    }
    input(enemy).map(|enemy| Some(Enemy { id: enemy.id, cap: optional_pool(enemy.cap) }))
}

/// Gives every member one enemy, or null for none. Those whose enemy changes release their slots, but a locked
/// ticket stands until it is released or unlocked.
///
/// A new enemy needs a spare pool, since its pool is added before the old ones are removed. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_set_enemy(
    arbiter: *mut ct_arbiter,
    squad: *mut ct_squad,
    enemy: *const ct_enemy,
) -> ct_code {
    run(|| Ok(kit_mut(squad)?.set_enemy(exclusive(arbiter)?, optional_enemy(enemy)?)))
}

/// Gives one member an enemy, or null for none, which may split the squad or reunite it. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_set_enemy_of(
    arbiter: *mut ct_arbiter,
    squad: *mut ct_squad,
    member: ct_agent,
    enemy: *const ct_enemy,
) -> ct_code {
    run(|| Ok(kit_mut(squad)?.set_enemy_of(exclusive(arbiter)?, member.into(), optional_enemy(enemy)?)))
}
