//! A pool's live state in one word, so that one swap takes budget and slot together, and one gives them back and
//! starts the gap.
//!
//! | Bits | Field |
//! |---|---|
//! | 0..16 | the units out |
//! | 16..21 | the flags below |
//! | 21..53 | the taken slots |
//! | 53..64 | the number of refunds, wrapping, so that two equal readings show that nothing came back between them |

use crate::why::Why;

/// A gap is running.
pub(crate) const GAP: u64 = 1 << 16;
/// The game holds the pool shut.
pub(crate) const SHUT: u64 = 1 << 17;
/// An offer is out that may start a gap.
pub(crate) const PENDING: u64 = 1 << 18;
/// A grant on the spot that may start a gap is under way. It ends in that gap or in a rollback.
pub(crate) const GRANTING: u64 = 1 << 19;
/// On a root that grants on the spot: someone in the tree is in line.
pub(crate) const LINE: u64 = 1 << 20;

const FLAGS: u64 = GAP | SHUT | PENDING | GRANTING | LINE;
const SLOTS_SHIFT: u32 = 21;
const ONE_REFUND: u64 = 1 << 53;

#[derive(Clone, Copy, Default)]
pub(crate) struct Supply(pub(super) u64);

impl Supply {
    pub const NONE: Self = Self(0);

    #[inline(always)]
    pub fn of(units: u16, slots: u32) -> Self {
        Self(u64::from(slots) << SLOTS_SHIFT | u64::from(units))
    }

    /// Units in tickets and offers, and units that are still refilling.
    #[inline(always)]
    pub fn out(self) -> u16 {
        self.0 as u16
    }

    #[inline(always)]
    pub fn taken(self) -> u32 {
        (self.0 >> SLOTS_SHIFT) as u32
    }

    #[inline(always)]
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    #[inline(always)]
    pub fn ignoring(self, flags: u64) -> Self {
        Self(self.0 & !flags)
    }

    #[inline(always)]
    pub fn with(self, flags: u64) -> Self {
        Self(self.0 | flags)
    }

    /// What is left of this without `other`'s units and slots.
    #[inline(always)]
    pub fn less(self, other: Self) -> Self {
        Self(self.0 & FLAGS | Self::of(self.out().saturating_sub(other.out()), self.taken() & !other.taken()).0)
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self(self.0 & FLAGS | Self::of(self.out().saturating_add(other.out()), self.taken() | other.taken()).0)
    }

    /// The one test of whether there is room: no slot has two holders, and the units stay within `capacity`.
    #[inline(always)]
    pub fn has_room_for(self, need: Self, capacity: u16) -> Result<(), Why> {
        if self.taken() & need.taken() != 0 {
            Err(Why::SlotsTaken)
        } else if u32::from(self.out()) + u32::from(need.out()) > u32::from(capacity) {
            Err(Why::Full)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) fn refunds(self) -> u32 {
        (self.0 / ONE_REFUND) as u32
    }

    #[inline(always)]
    pub(super) fn without_refunds(self) -> u64 {
        self.0 << (u64::BITS - ONE_REFUND.ilog2())
    }

    /// What to subtract from a pool's word, wrapping, to give this back.
    #[inline(always)]
    pub(super) fn as_refund(self) -> u64 {
        self.0.wrapping_sub(ONE_REFUND)
    }
}
