//! Small `Copy` names for agents, pools, lanes, cooldowns, slots and tickets.

use core::fmt;
use core::hint::cold_path;
use core::num::NonZeroU16;

use bitflags::Flags;

/// An enemy, named by an index and a generation: the engine's own, or from
/// [`spawn_agent`](crate::ArbiterIn::spawn_agent), whose generations may be any number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Agent {
    index: u32,
    generation: u32,
}

impl Agent {
    /// `index` must be below the arbiter's number of agents. Generations are compared for equality only.
    #[inline]
    pub const fn new(index: u32, generation: u32) -> Self {
        Self { index, generation }
    }

    /// The entity index.
    #[inline]
    pub const fn index(self) -> u32 {
        self.index
    }

    /// The entity generation.
    #[inline]
    pub const fn generation(self) -> u32 {
        self.generation
    }
}

/// What a claim is for. An agent has at most one claim in each lane.
///
/// An arbiter has three lanes unless its type says otherwise, and at most eight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lane(pub u8);

impl Lane {
    /// The default lane, and the one that [`revoke`](crate::ArbiterIn::revoke) ends.
    pub const ATTACK: Self = Self(0);
    /// Places around a target: rings and flanks.
    pub const POSITION: Self = Self(1);
    /// Barks and dialogue.
    pub const VOICE: Self = Self(2);
}

/// A supply of tickets. The handle is dead once its pool is removed.
///
/// It is good in the arbiter that made it, and in copies and restores of that. In another it may name some other pool.
// Bits 0..32 are the generation, 32..48 the index, and the rest the lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pool(u64);

impl Pool {
    #[inline]
    pub(crate) const fn new(id: usize, generation: u32, lane: Lane) -> Self {
        Self(generation as u64 | (id as u16 as u64) << 32 | (lane.0 as u64) << 56)
    }

    /// The pool's row in the table. A new pool takes the lowest free row.
    #[inline]
    pub const fn index(self) -> u16 {
        (self.0 >> 32) as u16
    }

    /// The lane of its claims.
    #[inline]
    pub const fn lane(self) -> Lane {
        Lane((self.0 >> 56) as u8)
    }

    /// The handle as a number, for a saved game or another language. Never zero for a pool that was added.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// Undoes [`to_bits`](Self::to_bits). Any number is safe: calls refuse one that names no pool.
    #[inline]
    pub const fn from_bits(bits: u64) -> Self {
        // No lane is that high, and an ask's stamp leaves the top two bits out.
        const UNUSED: u64 = 0xC0FF << 48;
        if bits & UNUSED == 0 {
            Self(bits)
        } else {
            cold_path();
            Self(0)
        }
    }

    #[inline]
    pub(crate) const fn id(self) -> usize {
        self.index() as usize
    }

    #[inline]
    pub(crate) const fn generation(self) -> u32 {
        self.0 as u32
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pool({}v{})", self.index(), self.generation())
    }
}

/// A timer that a grant starts and that [asks name](crate::Ask::cooldown), across pools and lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cooldown(NonZeroU16);

impl Cooldown {
    pub(crate) fn new(id: usize) -> Self {
        Self(NonZeroU16::MIN.saturating_add(id as u16))
    }

    /// The handle as a number, for a saved game or another language. Never zero.
    #[inline]
    pub const fn to_bits(self) -> u16 {
        self.0.get()
    }

    /// Undoes [`to_bits`](Self::to_bits). Zero is `None`, and calls refuse any other number that names no cooldown.
    #[inline]
    pub fn from_bits(bits: u16) -> Option<Self> {
        NonZeroU16::new(bits).map(Self)
    }

    #[inline]
    pub(crate) fn id(self) -> usize {
        usize::from(self.0.get()) - 1
    }
}

bitflags::bitflags! {
    /// A set of unnamed slots, 0 to 31. Wherever this type is taken, so is any `bitflags` type of up to 32 bits.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Slots: u32 {
        const _ = !0;
    }
}

impl Slots {
    /// The slots below `count`.
    #[inline]
    pub const fn first(count: u8) -> Self {
        Self::from_bits_retain(Self::only(count).bits().wrapping_sub(1))
    }

    /// One slot, or none if `slot` is over 31.
    #[inline]
    pub const fn only(slot: u8) -> Self {
        Self::from_bits_retain(if slot < 32 { 1 << slot } else { 0 })
    }

    /// The same bits as a game's own flags.
    #[inline]
    pub fn of(flags: impl Flags<Bits: Into<u32>>) -> Self {
        Self::from_bits_retain(flags.bits().into())
    }
}

/// One grant to one agent. Once it has ended, calls that name it change nothing.
///
/// An agent's tickets in one lane are told apart by a 16-bit serial, so one that is 65,536 grants old passes for new.
/// A respawn under the same id does not start them again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket {
    /// Who holds it.
    pub agent: Agent,
    /// The pool of the choice that was granted.
    pub pool: Pool,
    /// It goes up by one with each of the agent's turns in this lane, and wraps.
    pub serial: u16,
    /// The units it draws, after clamping.
    pub cost: u16,
    /// The slot it holds, if a pool on its path has slots.
    pub slot: Option<u8>,
    /// Which choice of the ask was granted: 0 for the first, 1 for its first fallback, and so on.
    pub choice: u8,
    /// The pool was [bypassed](crate::ArbiterIn::set_bypass), so the ticket draws only on the pools above it.
    pub bypassed: bool,
}

impl Ticket {
    /// Whether the ticket's slot is one of `slots`.
    #[inline]
    pub fn has_slot(self, slots: impl Flags<Bits: Into<u32>>) -> bool {
        self.slot.is_some_and(|slot| Slots::of(slots).intersects(Slots::only(slot)))
    }
}

/// Names one of an agent's claims. Pass a [`Pool`], a [`Lane`] or a [`Ticket`]; each converts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// Its claim on this pool.
    Pool(Pool),
    /// Its claim in this lane, on any pool.
    Lane(Lane),
    /// This grant and no later one, even if a follow-up or a merge has since moved it to another pool.
    Ticket(Ticket),
}

impl Which {
    #[inline(always)]
    pub(crate) fn pool(self) -> Option<Pool> {
        match self {
            Self::Pool(pool) | Self::Ticket(Ticket { pool, .. }) => Some(pool),
            Self::Lane(_) => None,
        }
    }

    #[inline]
    pub(crate) fn lane(self) -> Lane {
        match self {
            Self::Pool(pool) | Self::Ticket(Ticket { pool, .. }) => pool.lane(),
            Self::Lane(lane) => lane,
        }
    }
}

impl From<Pool> for Which {
    #[inline]
    fn from(pool: Pool) -> Self {
        Self::Pool(pool)
    }
}

impl From<Lane> for Which {
    #[inline]
    fn from(lane: Lane) -> Self {
        Self::Lane(lane)
    }
}

impl From<Ticket> for Which {
    #[inline]
    fn from(ticket: Ticket) -> Self {
        Self::Ticket(ticket)
    }
}
