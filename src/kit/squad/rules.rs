//! What a game tells a squad.

use core::time::Duration;

use bitflags::Flags;

use crate::{Agent, Grant, Pool, PoolRules, Slots, Span, Ticket};

bitflags::bitflags! {
    /// Half-Life's eleven slot bits. A game may use its own `bitflags` type instead.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct HalfLifeSlots: u32 {
        /// Two human grunts may fire, or move to a line of fire.
        const GRUNT_ENGAGE = 0x003;
        /// Two may throw or launch grenades.
        const GRUNT_GRENADE = 0x00C;
        /// Two alien grunts may fire hornets.
        const ALIEN_HORNET = 0x030;
        /// One may chase.
        const ALIEN_CHASE = 0x040;
        /// Three houndeyes may attack.
        const HOUNDEYE_ATTACK = 0x380;
        /// Marks a claim made while the squad's cap was lifted. It is no slot, and cannot be asked for.
        const SPLIT = 0x400;
    }
}

impl HalfLifeSlots {
    /// The bit that a ticket holds: its slot's, or [`SPLIT`](Self::SPLIT) if it bypassed the squad.
    #[inline]
    pub fn held_by(ticket: Ticket) -> Self {
        let slot = ticket.slot.map_or(Slots::empty(), Slots::only);
        if ticket.bypassed { Self::SPLIT } else { Self::from_bits_retain(slot.bits()) }
    }
}

/// What a squad does when its members fight different enemies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Split {
    /// Half-Life's way: its slots are bypassed, as they are for a squad of one. Each enemy's cap still applies.
    #[default]
    BypassSlots,
    /// It has a full set of slots for each enemy, and never bypasses them.
    SlotsPerEnemy,
}

/// A squad's slots and habits. The default is Half-Life's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SquadRules {
    /// The rules of its pool for each enemy. Under a cap, the cap's lane, grant and order replace these. By default
    /// the ten [`HalfLifeSlots`], granted by [`Grant::SpotOrRefuse`].
    pub pool: PoolRules,
    /// The most members, the leader included: 1 to [`Squad::MAX_SIZE`](super::Squad::MAX_SIZE). Default 5.
    pub size: u8,
    /// How far it recruits, in the game's unit of length. Default 1,024.
    pub radius: f32,
    /// What it does when its enemies are split.
    pub split: Split,
    /// An enemy that is unseen for longer than this has eluded it. Default 5 s.
    pub eluded_after: Span,
}

impl SquadRules {
    /// The default rules, with a game's own slots.
    pub fn with_slots(slots: impl Flags<Bits: Into<u32>>) -> Self {
        Self {
            pool: PoolRules::slots(slots).grant(Grant::SpotOrRefuse),
            size: 5,
            radius: 1_024.0,
            split: Split::BypassSlots,
            eluded_after: Duration::from_secs(5).into(),
        }
    }
}

impl Default for SquadRules {
    fn default() -> Self {
        Self::with_slots(HalfLifeSlots::all().difference(HalfLifeSlots::SPLIT))
    }
}

/// Whom a member fights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Enemy {
    /// Any number that tells the game's targets apart.
    pub id: u64,
    /// A pool, with no slots, that limits all who attack this target. Lone and split members draw on it too.
    pub cap: Option<Pool>,
}

/// A monster that might join a squad.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recruit {
    /// Who it is.
    pub agent: Agent,
    /// Any number that tells the game's kinds of monster apart.
    pub kind: u32,
    /// Where it is.
    pub position: [f32; 3],
}

impl Recruit {
    /// False if either position is not finite.
    pub(super) fn suits(&self, other: &Self, radius: f32) -> bool {
        let apart = self.position.iter().zip(other.position).map(|(&from, to)| f64::from(to) - f64::from(from));
        let squared: f64 = apart.map(|length| length * length).sum();
        self.kind == other.kind && squared.is_finite() && squared <= f64::from(radius) * f64::from(radius)
    }
}
