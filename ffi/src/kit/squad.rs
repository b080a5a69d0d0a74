//! A squad, its rules, and what it knows.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use combat_tokens::Pool;
use combat_tokens::kit::{Split, Squad, SquadRules};

use crate::arbiter::{ct_arbiter, exclusive, shared};
use crate::code::ct_code;
use crate::handles::{ct_agent, ct_pool, ct_slots};
use crate::opaque::{Opaque, give_kit, kit, kit_mut};
use crate::pointer::{give, give_list, input, inputs, run};
use crate::rules::{ct_rules, variant};
use crate::snapshot::give_snapshot;
use crate::time::{seconds, seconds_or_unset, span};

/// Among a default squad's slots: two human grunts may fire.
pub const CT_SLOTS_GRUNT_ENGAGE: ct_slots = 0x003;
/// Among a default squad's slots: two may throw grenades.
pub const CT_SLOTS_GRUNT_GRENADE: ct_slots = 0x00C;
/// Among a default squad's slots: two alien grunts may fire hornets.
pub const CT_SLOTS_ALIEN_HORNET: ct_slots = 0x030;
/// Among a default squad's slots: one may chase.
pub const CT_SLOTS_ALIEN_CHASE: ct_slots = 0x040;
/// Among a default squad's slots: three houndeyes may attack.
pub const CT_SLOTS_HOUNDEYE_ATTACK: ct_slots = 0x380;

/// A leader and up to 15 followers, who share slots and a memory of their enemy. It takes a pool for each enemy.
#[derive(Clone, Copy)]
// It has 64-bit atomics, which need more alignment than a `uint64_t` has on 32-bit x86.
#[repr(C, align(8))]
pub struct ct_squad {
    /// Not for reading or writing.
    // An odd number, or the squads of an array would crowd into an eighth of the cache.
    pub opaque: [MaybeUninit<u64>; 193],
}

impl Opaque for ct_squad {
    type Kit = Squad;
}

/// What a squad does when its members fight different enemies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_split {
    /// Its slots are bypassed, as they are for a squad of one. Each enemy's cap still applies.
    CT_SPLIT_BYPASS_SLOTS,
    /// It has a full set of slots for each enemy, and never bypasses them.
    CT_SPLIT_SLOTS_PER_ENEMY,
}

fn split_number(split: Split) -> u32 {
    (match split {
        Split::BypassSlots => ct_split::CT_SPLIT_BYPASS_SLOTS,
        Split::SlotsPerEnemy => ct_split::CT_SPLIT_SLOTS_PER_ENEMY,
    }) as u32
}

/// A squad's slots and habits. Start from `ct_default_squad_rules`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_squad_rules {
    /// The rules of its pool for each enemy. By default all the `CT_SLOTS_*`, granted on the spot or refused.
    pub pool: ct_rules,
    /// An enemy that is unseen for longer than this has eluded it. Default 5.
    pub eluded_after: f64,
    /// How far it recruits, in the game's unit of length. Default 1,024.
    pub radius: f32,
    /// A `ct_split`. Default `CT_SPLIT_BYPASS_SLOTS`.
    pub split: u32,
    /// The most members, the leader included: 1 to 16. Default 5.
    pub size: u8,
}

impl From<SquadRules> for ct_squad_rules {
    fn from(SquadRules { pool, size, radius, split, eluded_after }: SquadRules) -> Self {
        Self { pool: pool.into(), eluded_after: seconds(eluded_after), radius, split: split_number(split), size }
    }
}

impl TryFrom<&ct_squad_rules> for SquadRules {
    type Error = ct_code;

    fn try_from(
        &ct_squad_rules { ref pool, eluded_after, radius, split, size }: &ct_squad_rules,
    ) -> Result<Self, ct_code> {
        let split = variant(split, &[Split::BypassSlots, Split::SlotsPerEnemy], split_number)?;
        Ok(Self { pool: pool.try_into()?, size, radius, split, eluded_after: span(eluded_after)? })
    }
}

/// Half-Life's rules for a squad. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_default_squad_rules() -> ct_squad_rules {
    SquadRules::default().into()
}

/// Makes a squad with no members. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_init(squad: *mut ct_squad, rules: *const ct_squad_rules) -> ct_code {
    give_kit(squad, || Ok(Squad::new(input(rules)?.try_into()?)?))
}

/// The squad's rules. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_get_rules(squad: *const ct_squad, rules: *mut ct_squad_rules) -> ct_code {
    give(rules, || Ok((*kit(squad)?.rules()).into()))
}

/// Retunes the squad and all its pools, or nothing. A smaller size evicts nobody. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_set_rules(
    arbiter: *mut ct_arbiter,
    squad: *mut ct_squad,
    rules: *const ct_squad_rules,
) -> ct_code {
    run(|| Ok(kit_mut(squad)?.set_rules(exclusive(arbiter)?, input(rules)?.try_into()?)))
}

/// A place in the game's world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_point {
    /// Its three coordinates, in any order that the game keeps to.
    pub xyz: [f32; 3],
}

/// A member sees its enemy. The squad remembers, if that is the squad's enemy too. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_sight(
    arbiter: *const ct_arbiter,
    squad: *const ct_squad,
    member: ct_agent,
    position: ct_point,
) -> ct_code {
    run(|| Ok(kit(squad)?.sight(shared(arbiter)?, member.into(), position.xyz)))
}

/// Call this when a member could fire. If `*pause` is true, it signals instead, so that the enemy can turn.
///
/// Each time that the squad is eluded, that is so once: for the first member with `enemy_faces_member` zero.
/// Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_take_pause(
    arbiter: *const ct_arbiter,
    squad: *const ct_squad,
    member: ct_agent,
    enemy_faces_member: u32,
    pause: *mut bool,
) -> ct_code {
    give(pause, || Ok(kit(squad)?.take_pause(shared(arbiter)?, member.into(), enemy_faces_member != 0)))
}

/// Who leads a squad, and what it knows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_squad_state {
    /// The member that has been in it longest, or `CT_NOBODY`.
    pub leader: ct_agent,
    /// With `has_enemy`, the enemy of the first member, from the leader down, who has one.
    pub enemy: u64,
    /// The game time at which any member last saw that enemy, or `CT_UNSET`.
    pub seen_at: f64,
    /// Where the enemy was then.
    pub seen_position: ct_point,
    /// Some member has an enemy.
    pub has_enemy: bool,
    /// Members fight different enemies.
    pub split: bool,
    /// The enemy has been unseen for too long, and no member has paused since.
    pub eluded: bool,
}

/// A squad's leader, enemy and memory. Threads: shared.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_get_state(
    arbiter: *const ct_arbiter,
    squad: *const ct_squad,
    state: *mut ct_squad_state,
) -> ct_code {
    give(state, || {
        let (arbiter, squad) = (shared(arbiter)?, kit(squad)?);
        let (enemy, seen) = (squad.enemy(), squad.last_sighting());
        Ok(ct_squad_state {
            leader: squad.leader().into(),
            enemy: enemy.unwrap_or(0),
            seen_at: seconds_or_unset(seen.map(|seen| seen.at)),
            seen_position: ct_point { xyz: seen.map_or([0.0; 3], |seen| seen.position) },
            has_enemy: enemy.is_some(),
            split: squad.is_split(),
            eluded: squad.is_eluded(arbiter),
        })
    })
}

/// One of a squad.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ct_member {
    /// Who it is.
    pub agent: ct_agent,
    /// The pool that it claims from, or zero if it has no enemy.
    pub pool: ct_pool,
    /// The id of its enemy, if it has one.
    pub enemy: u64,
}

/// The leader, then the others in the order of joining. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_list_members(
    squad: *const ct_squad,
    skip: usize,
    members: *mut ct_member,
    capacity: usize,
    count: *mut usize,
) -> ct_code {
    run(|| {
        let squad = kit(squad)?;
        let all = squad.members().map(|agent| ct_member {
            agent: agent.into(),
            pool: squad.pool_of(agent).map_or(0, Pool::to_bits),
            enemy: squad.enemy_of(agent).unwrap_or(0),
        });
        give_list(all, skip, members, capacity, count)
    })
}

/// Writes the squad to `bytes`, as `ct_save` does. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_save(
    squad: *const ct_squad,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| {
        let squad = kit(squad)?;
        give_snapshot(bytes, capacity, size, |bytes| squad.save(bytes))
    })
}

/// Restores what `ct_squad_save` wrote. Rules are not saved, so call `ct_squad_init` first. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_squad_restore(squad: *mut ct_squad, bytes: *const c_void, size: usize) -> ct_code {
    run(|| Ok(kit_mut(squad)?.restore(inputs(bytes.cast(), size)?)))
}
