//! What calls return, and why claims end.
//!
//! The core's enums are non-exhaustive. `tests/variants.rs` shows that no variant is left to a wildcard.

use combat_tokens::kit::KitError;
use combat_tokens::{End, Error, Outcome, Refusal, SnapshotError};

/// What a call did, or why it did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_code {
    /// The call did what was asked. For a request: the ticket is held.
    CT_OK = 0,
    /// The agent is in line.
    CT_WAITING,
    /// A list or a text was cut to fit. What was written is good.
    CT_MORE,
    /// The claim was taken away. `ct_status.lost` says why.
    CT_REFUSED_LOST = 16,
    /// The agent has no such claim or ticket.
    CT_REFUSED_NO_CLAIM,
    /// The lane is in use for another pool or other terms. `ct_switch` changes them.
    CT_REFUSED_BUSY,
    /// A locked ticket cannot be switched to another pool.
    CT_REFUSED_LOCKED,
    /// The agent was revoked, or the end of its last claim has yet to be reported.
    CT_REFUSED_BARRED,
    /// Another thread is in the middle of a call on the same agent, cooldown or spaced pool. Ask again.
    CT_REFUSED_CONTENDED,
    /// A pool's budget has no room.
    CT_REFUSED_FULL,
    /// Every acceptable slot is taken or blocked.
    CT_REFUSED_SLOTS_TAKEN,
    /// A pool is in a gap, or its pressure meter has closed it, or an offer that is out may bring that about.
    CT_REFUSED_GAP,
    /// The game holds a pool shut.
    CT_REFUSED_SHUT,
    /// Others are in line, or with no line, it is another's turn.
    CT_REFUSED_LINE,
    /// A cooldown is running.
    CT_REFUSED_COOLING,
    /// The agent's reissue delay is running.
    CT_REFUSED_REISSUE,
    /// Every choice is above `max_cost`. For a shove: not close for long enough.
    CT_REFUSED_NOT_READY,
    /// From `ct_explain` only: the agent has an offer, and has yet to take it.
    CT_REFUSED_OFFERED,
    /// From `ct_explain` and `ct_would_grant` only: the agent's group is not complete, or not all have accepted.
    CT_REFUSED_PARTNERS,
    /// A pointer is null. This and all higher codes are errors.
    CT_ERROR_NULL_POINTER = 64,
    /// A pointer is not aligned for its type.
    CT_ERROR_MISALIGNED_POINTER,
    /// The pointer is not from `ct_init`, or the block has moved.
    CT_ERROR_NOT_AN_ARBITER,
    /// Settings did not start from their `ct_default_*` function, or a kit from its `ct_*_init`.
    CT_ERROR_NOT_INITIALISED,
    /// A number is none of its enum's values, or is beyond its stated range.
    CT_ERROR_OUT_OF_RANGE,
    /// A time is NaN or negative.
    CT_ERROR_BAD_TIME,
    /// The buffer cannot hold the snapshot.
    CT_ERROR_BUFFER_TOO_SHORT,
    /// An audit found a broken invariant: a bug in this library, or a stray write to its block.
    CT_ERROR_BROKEN,
    /// The agent's index is not below the arbiter's number of agents.
    CT_ERROR_INDEX_OUT_OF_RANGE = 96,
    /// The agent was never added, or was removed or replaced.
    CT_ERROR_UNKNOWN_AGENT,
    /// There is no such pool, or it was removed.
    CT_ERROR_UNKNOWN_POOL,
    /// There is no such cooldown.
    CT_ERROR_UNKNOWN_COOLDOWN,
    /// The lane is not below the arbiter's number of lanes.
    CT_ERROR_UNKNOWN_LANE,
    /// A choice costs nothing.
    CT_ERROR_ZERO_COST,
    /// A choice accepts none of the pool's slots.
    CT_ERROR_NO_SUCH_SLOT,
    /// An ask has more than three fallbacks.
    CT_ERROR_TOO_MANY_FALLBACKS,
    /// A choice names more than three cooldowns, or an agent would have more than four running.
    CT_ERROR_TOO_MANY_COOLDOWNS,
    /// Every row of the pool table holds a pool or a cooldown.
    CT_ERROR_POOL_TABLE_FULL,
    /// Pools would nest more than eight deep.
    CT_ERROR_TOO_DEEP,
    /// A child sets a `lane`, `grant` or `order` that is not its parent's.
    CT_ERROR_DIFFERS_FROM_PARENT,
    /// Two pools on one path would have slots. A ticket holds one slot.
    CT_ERROR_SLOTS_TWICE,
    /// Order, look-ahead, pickup, stealing, `together` or `interrupt` is set on a pool with no line.
    CT_ERROR_NEEDS_LINE,
    /// A delay's `min` is above its `max`.
    CT_ERROR_REVERSED_RANGE,
    /// A pressure meter's `low` is not below its `high`, or its `decay` is zero or over an hour.
    CT_ERROR_BAD_PRESSURE,
    /// `refill` is set on a pool of slots that has no budget to withhold.
    CT_ERROR_NEEDS_BUDGET,
    /// A pool `supports` its own lane.
    CT_ERROR_SUPPORTS_ITSELF,
    /// New rules, a move or a merge would put a pool's claims in another lane.
    CT_ERROR_LANE_CHANGED,
    /// A bypassed pool would have children.
    CT_ERROR_BYPASSED_PARENT,
    /// Sizes are outside the limits in `ct_sizes`, or two arbiters' sizes differ.
    CT_ERROR_BAD_SIZES,
    /// The memory is shorter than the layout needs.
    CT_ERROR_MEMORY_TOO_SHORT,
    /// The memory is not aligned as the layout needs.
    CT_ERROR_MEMORY_MISALIGNED,
    /// The arbiter has no index left for another agent.
    CT_ERROR_AGENT_TABLE_FULL,
    /// The index belongs to an agent that the arbiter handed out.
    CT_ERROR_INDEX_TAKEN,
    /// An ask's choices, or a crossing's two parents, would be in different trees of pools.
    CT_ERROR_OTHER_TREE,
    /// A pool would be below a crossing or below a pool that grants to groups, or a pool with others below it would merge.
    CT_ERROR_NOT_A_LEAF,
    /// `together` is zero, or is above 8, the capacity or the number of slots. Or such a pool is one of several in an ask.
    CT_ERROR_BAD_GROUP,
    /// A pool would move below itself.
    CT_ERROR_OWN_ANCESTOR,
    /// A pool would have more than 65,535 units out.
    CT_ERROR_TOO_MANY_UNITS,
    /// The bytes do not start as this kind of snapshot does.
    CT_ERROR_SNAPSHOT_WRONG_KIND = 160,
    /// A later release wrote the snapshot.
    CT_ERROR_SNAPSHOT_NEWER_VERSION,
    /// The bytes end before the snapshot does.
    CT_ERROR_SNAPSHOT_TRUNCATED,
    /// The bytes go on after the snapshot ends.
    CT_ERROR_SNAPSHOT_TRAILING_BYTES,
    /// The bytes were changed after they were saved.
    CT_ERROR_SNAPSHOT_BAD_CHECKSUM,
    /// The checksum holds, but the contents describe no possible state.
    CT_ERROR_SNAPSHOT_INCONSISTENT,
    /// The snapshot does not fit its target.
    CT_ERROR_SNAPSHOT_TOO_LARGE,
    /// A squad's size is outside 1 to 16.
    CT_ERROR_BAD_SQUAD_SIZE = 192,
    /// A squad's recruiting radius is negative or NaN.
    CT_ERROR_BAD_RADIUS,
    /// A ring has no positions or more than 32, or flanks have no slots.
    CT_ERROR_BAD_SLOT_COUNT,
    /// The squad has no room for another member.
    CT_ERROR_SQUAD_FULL,
    /// The squad has no member to take an enemy.
    CT_ERROR_SQUAD_EMPTY,
    /// The agent is not in the squad.
    CT_ERROR_NOT_A_MEMBER,
    /// Other members fight the same enemy under another cap.
    CT_ERROR_CAP_DIFFERS,
    /// A position or an angle is NaN or infinite.
    CT_ERROR_NOT_FINITE,
    /// An encounter's file cannot be read, or fails a check.
    CT_ERROR_BAD_FILE = 224,
    /// The encounter has nothing of the right kind with that name.
    CT_ERROR_UNKNOWN_NAME,
    /// A reload would lose tickets or handles.
    CT_ERROR_NEEDS_RESTART,
    /// The encounter has no room for another owner, name or slot.
    CT_ERROR_ENCOUNTER_FULL,
    /// The target or squad was removed, or does not have such a pool, ring or squad.
    CT_ERROR_UNKNOWN_OWNER,
}

impl From<Refusal> for ct_code {
    #[inline(always)]
    fn from(refusal: Refusal) -> Self {
        if let Refusal::Invalid(error) = refusal {
            return error.into();
        }
        // With constants alone, this is a table and not a jump.
        match refusal {
            Refusal::Lost(_) => Self::CT_REFUSED_LOST,
            Refusal::NoClaim => Self::CT_REFUSED_NO_CLAIM,
            Refusal::Busy => Self::CT_REFUSED_BUSY,
            Refusal::Locked => Self::CT_REFUSED_LOCKED,
            Refusal::Barred => Self::CT_REFUSED_BARRED,
            Refusal::Contended => Self::CT_REFUSED_CONTENDED,
            Refusal::Full => Self::CT_REFUSED_FULL,
            Refusal::SlotsTaken => Self::CT_REFUSED_SLOTS_TAKEN,
            Refusal::Gap => Self::CT_REFUSED_GAP,
            Refusal::Shut => Self::CT_REFUSED_SHUT,
            Refusal::Line => Self::CT_REFUSED_LINE,
            Refusal::Cooling => Self::CT_REFUSED_COOLING,
            Refusal::Reissue => Self::CT_REFUSED_REISSUE,
            Refusal::NotReady => Self::CT_REFUSED_NOT_READY,
            Refusal::Offered => Self::CT_REFUSED_OFFERED,
            Refusal::Partners => Self::CT_REFUSED_PARTNERS,
            _ => Self::CT_ERROR_BROKEN,
        }
    }
}

impl From<Error> for ct_code {
    #[inline]
    fn from(error: Error) -> Self {
        match error {
            Error::IndexOutOfRange => Self::CT_ERROR_INDEX_OUT_OF_RANGE,
            Error::UnknownAgent => Self::CT_ERROR_UNKNOWN_AGENT,
            Error::UnknownPool => Self::CT_ERROR_UNKNOWN_POOL,
            Error::UnknownCooldown => Self::CT_ERROR_UNKNOWN_COOLDOWN,
            Error::UnknownLane => Self::CT_ERROR_UNKNOWN_LANE,
            Error::ZeroCost => Self::CT_ERROR_ZERO_COST,
            Error::NoSuchSlot => Self::CT_ERROR_NO_SUCH_SLOT,
            Error::TooManyFallbacks => Self::CT_ERROR_TOO_MANY_FALLBACKS,
            Error::TooManyCooldowns => Self::CT_ERROR_TOO_MANY_COOLDOWNS,
            Error::PoolTableFull => Self::CT_ERROR_POOL_TABLE_FULL,
            Error::TooDeep => Self::CT_ERROR_TOO_DEEP,
            Error::DiffersFromParent => Self::CT_ERROR_DIFFERS_FROM_PARENT,
            Error::SlotsTwice => Self::CT_ERROR_SLOTS_TWICE,
            Error::NeedsLine => Self::CT_ERROR_NEEDS_LINE,
            Error::ReversedRange => Self::CT_ERROR_REVERSED_RANGE,
            Error::BadPressure => Self::CT_ERROR_BAD_PRESSURE,
            Error::NeedsBudget => Self::CT_ERROR_NEEDS_BUDGET,
            Error::SupportsItself => Self::CT_ERROR_SUPPORTS_ITSELF,
            Error::LaneChanged => Self::CT_ERROR_LANE_CHANGED,
            Error::BypassedParent => Self::CT_ERROR_BYPASSED_PARENT,
            Error::BadSizes => Self::CT_ERROR_BAD_SIZES,
            Error::MemoryTooShort => Self::CT_ERROR_MEMORY_TOO_SHORT,
            Error::MemoryMisaligned => Self::CT_ERROR_MEMORY_MISALIGNED,
            Error::AgentTableFull => Self::CT_ERROR_AGENT_TABLE_FULL,
            Error::IndexTaken => Self::CT_ERROR_INDEX_TAKEN,
            Error::OtherTree => Self::CT_ERROR_OTHER_TREE,
            Error::NotALeaf => Self::CT_ERROR_NOT_A_LEAF,
            Error::BadGroup => Self::CT_ERROR_BAD_GROUP,
            Error::OwnAncestor => Self::CT_ERROR_OWN_ANCESTOR,
            Error::TooManyUnits => Self::CT_ERROR_TOO_MANY_UNITS,
            _ => Self::CT_ERROR_BROKEN,
        }
    }
}

impl From<SnapshotError> for ct_code {
    #[inline]
    fn from(error: SnapshotError) -> Self {
        match error {
            SnapshotError::BufferTooShort { .. } => Self::CT_ERROR_BUFFER_TOO_SHORT,
            SnapshotError::WrongKind => Self::CT_ERROR_SNAPSHOT_WRONG_KIND,
            SnapshotError::NewerVersion(_) => Self::CT_ERROR_SNAPSHOT_NEWER_VERSION,
            SnapshotError::Truncated => Self::CT_ERROR_SNAPSHOT_TRUNCATED,
            SnapshotError::TrailingBytes => Self::CT_ERROR_SNAPSHOT_TRAILING_BYTES,
            SnapshotError::BadChecksum => Self::CT_ERROR_SNAPSHOT_BAD_CHECKSUM,
            SnapshotError::Inconsistent => Self::CT_ERROR_SNAPSHOT_INCONSISTENT,
            SnapshotError::TooLarge { .. } => Self::CT_ERROR_SNAPSHOT_TOO_LARGE,
            _ => Self::CT_ERROR_BROKEN,
        }
    }
}

impl From<KitError> for ct_code {
    fn from(error: KitError) -> Self {
        match error {
            KitError::Arbiter(error) => error.into(),
            KitError::BadSize => Self::CT_ERROR_BAD_SQUAD_SIZE,
            KitError::BadRadius => Self::CT_ERROR_BAD_RADIUS,
            KitError::BadSlotCount => Self::CT_ERROR_BAD_SLOT_COUNT,
            KitError::SquadFull => Self::CT_ERROR_SQUAD_FULL,
            KitError::SquadEmpty => Self::CT_ERROR_SQUAD_EMPTY,
            KitError::NotAMember => Self::CT_ERROR_NOT_A_MEMBER,
            KitError::CapDiffers => Self::CT_ERROR_CAP_DIFFERS,
            KitError::NotFinite => Self::CT_ERROR_NOT_FINITE,
            _ => Self::CT_ERROR_BROKEN,
        }
    }
}

impl From<Outcome> for ct_code {
    #[inline]
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Done => Self::CT_OK,
            Outcome::Refused(refusal) => refusal.into(),
        }
    }
}

impl<E: Into<Self>> From<Result<(), E>> for ct_code {
    #[inline]
    fn from(result: Result<(), E>) -> Self {
        result.map_or_else(E::into, |()| Self::CT_OK)
    }
}

/// Why a claim ended. `RELEASED` to `REMOVED` are the agent's own doing, and are never events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_end {
    /// Nothing ended.
    CT_END_NONE = 0,
    /// The agent released a ticket: a completed attack.
    CT_END_RELEASED,
    /// The agent left the line, or released an offer.
    CT_END_WITHDRAWN,
    /// The agent switched to another pool or other terms.
    CT_END_SWITCHED,
    /// The agent was removed, or another was added over its index.
    CT_END_REMOVED,
    /// The game revoked the agent or the pool.
    CT_END_REVOKED,
    /// The lease ran out.
    CT_END_EXPIRED,
    /// The offer was not taken in time.
    CT_END_UNCLAIMED,
    /// The ask's own waiting time ran out.
    CT_END_GAVE_UP,
    /// A better or an urgent waiter took the ticket.
    CT_END_STOLEN,
    /// A sweep found that the agent no longer exists.
    CT_END_SWEPT,
    /// The pool was removed, or new rules left it with no line to wait in.
    CT_END_POOL_REMOVED,
    /// The agent lost the ticket that supported this claim.
    CT_END_UNSUPPORTED,
}

impl From<Option<End>> for ct_end {
    #[inline]
    fn from(end: Option<End>) -> Self {
        let Some(end) = end else { return Self::CT_END_NONE };
        match end {
            End::Released => Self::CT_END_RELEASED,
            End::Withdrawn => Self::CT_END_WITHDRAWN,
            End::Switched => Self::CT_END_SWITCHED,
            End::Removed => Self::CT_END_REMOVED,
            End::Revoked => Self::CT_END_REVOKED,
            End::Expired => Self::CT_END_EXPIRED,
            End::Unclaimed => Self::CT_END_UNCLAIMED,
            End::GaveUp => Self::CT_END_GAVE_UP,
            End::Stolen => Self::CT_END_STOLEN,
            End::Swept => Self::CT_END_SWEPT,
            End::PoolRemoved => Self::CT_END_POOL_REMOVED,
            End::Unsupported => Self::CT_END_UNSUPPORTED,
            _ => Self::CT_END_REVOKED,
        }
    }
}
