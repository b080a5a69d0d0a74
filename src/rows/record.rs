//! What is known of a row beside its claim word, in one cache line.

use super::claim::Claim;
use crate::api::status::End;
use crate::api::terms::CHOICES;
use crate::api::time::{Instant, Span};
use crate::store::sync::{Atomic8, Atomic16, Atomic32, Atomic64};

/// Calls write only the atomics. The rest is the tick's.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Record {
    /// The claim as it was last taken in: the one that the lines and a ticking pool's counts know of.
    pub known: Claim,
    /// When the known claim joined the line or became a ticket. With none: when the last was lost.
    pub since: Instant,
    pub facts: Facts,
    /// How many offers have passed this waiter.
    pub passed: u8,
    /// How often a shared cooldown has gone to someone behind it.
    pub missed: u8,
    /// How many of its tickets running were stolen.
    pub robbed: u8,
    /// How many of its turns running were fallbacks taken for lack of room.
    pub fell_back: Atomic8,
    /// The milliseconds that an offer to it should last, if it has been seen to think slowly.
    pub patience: u16,

    /// One more than the time of its last completed attack. Zero is never.
    pub finished_at: Atomic64,
    pub barred_until: Atomic64,
    pub longest_wait: Span,
    /// Its turns, less those by which its serial is ahead of the known one.
    pub turns: Atomic32,
    /// The turns taken with each fallback, wrapping.
    pub fallbacks: [Atomic16; CHOICES - 1],
    pub lapsed: u16,

    pub(super) near: Atomic16,
    pub(super) summary: Atomic8,
    pub(super) ending: Atomic8,
    /// An [`Ending`] to report at the next tick.
    pub(super) report: Atomic8,
}

#[cfg(not(loom))]
const _: () = assert!(size_of::<Record>() == 64);

bitflags::bitflags! {
    /// What the tick has noted of a row.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Facts: u8 {
        /// Its offer has outlasted a frame, and the row's timer is when it ends.
        const OFFER_TIMED = 1;
        /// Its offer is for a fallback, because the first choice lacked room.
        const OFFER_FELL_BACK = 1 << 1;
        const OFFER_NAMES_SHARED = 1 << 2;
        const OFFER_NAMES_PERSONAL = 1 << 3;
        /// Its offer closes the pools in which another's end would start a gap, so that no gap takes it back.
        const OFFER_EXCLUSIVE = 1 << 4;
        /// It has no claim, and would get its old place back.
        const SENIOR = 1 << 5;
        /// Its last offer lapsed, and it has not taken one since.
        const LAPSED = 1 << 6;
        /// The last tick granted its follow-up.
        const FOLLOWED_UP = 1 << 7;

        const OF_OFFER = 0x1F;
    }
}

bitflags::bitflags! {
    /// What calls have noted of a row, so that a rule that it does not use costs no look at a colder table.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(crate) struct Summary: u8 {
        /// Its terms say more than a cost.
        const RICH = 1;
        const OWN_LEASE = 1 << 1;
        const GIVES_UP = 1 << 2;
        const NAMES_SHARED = 1 << 3;
        const NAMES_PERSONAL = 1 << 4;
        /// It is not ready, is urgent, or names pools, so filing it takes a look at its terms.
        const UNUSUAL = 1 << 5;
        /// If it waits, it must be filed again.
        const REFILE = 1 << 6;
        /// A reissue delay may be running.
        const DELAYED = 1 << 7;

        const OF_TERMS = 0x3F;
    }
}

/// How a claim ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ending {
    pub end: End,
    /// It was a ticket, and not a wait or an offer.
    pub of_ticket: bool,
    /// Its release named a gap, which the pool has been told.
    pub names_gap: bool,
}

impl Ending {
    /// Most claims end so, and it is stored as zero, so that they need store nothing.
    pub const USUAL: Self = Self { end: End::Released, of_ticket: true, names_gap: false };

    #[inline(always)]
    pub fn of(claim: Claim, end: End) -> Self {
        Self { end, of_ticket: claim.is_ticket(), names_gap: false }
    }

    #[inline(always)]
    pub(super) fn to_bits(self) -> u8 {
        (self.end as u8 - 1) | u8::from(!self.of_ticket) << 4 | u8::from(self.names_gap) << 5
    }

    #[inline(always)]
    pub(super) fn from_bits(bits: u8) -> Self {
        if bits == 0 {
            return Self::USUAL;
        }
        let end = End::from_code((bits & 15) + 1).unwrap_or(End::Withdrawn);
        Self { end, of_ticket: bits & 1 << 4 == 0, names_gap: bits & 1 << 5 != 0 }
    }
}
