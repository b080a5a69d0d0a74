//! What calls answer and what ticks report.

use core::fmt;

use super::error::Error;
use super::handle::{Agent, Pool, Ticket};

/// The answer to a [`request`](crate::ArbiterIn::request).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "an agent may act only if its ticket is held"]
pub enum Status {
    /// The agent may act.
    Held(Ticket),
    /// The agent is in line.
    Waiting {
        /// Why its last claim was taken away, on the first request since.
        lost: Option<End>,
    },
    /// The agent did not join the line, and any claim that it had stands.
    Refused(Refusal),
}

impl Status {
    /// Whether the agent may act.
    #[inline]
    pub const fn is_held(self) -> bool {
        matches!(self, Self::Held(_))
    }

    /// Whether the agent is in line.
    #[inline]
    pub const fn is_waiting(self) -> bool {
        matches!(self, Self::Waiting { .. })
    }

    /// The ticket, if it is held.
    #[inline]
    pub const fn ticket(self) -> Option<Ticket> {
        if let Self::Held(ticket) = self { Some(ticket) } else { None }
    }

    /// Why the agent's last claim was taken away, if this is its first request since.
    #[inline]
    pub const fn lost(self) -> Option<End> {
        match self {
            Self::Waiting { lost } => lost,
            Self::Refused(Refusal::Lost(end)) => Some(end),
            _ => None,
        }
    }
}

/// What a call that gives something up did. Unlike a `Result`, it is safe to ignore.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The call took effect.
    Done,
    /// The call changed nothing.
    Refused(Refusal),
}

impl Outcome {
    /// Whether the call took effect.
    #[inline]
    pub const fn is_done(self) -> bool {
        matches!(self, Self::Done)
    }
}

impl From<Result<(), Refusal>> for Outcome {
    #[inline]
    fn from(result: Result<(), Refusal>) -> Self {
        result.map_or_else(Self::Refused, |()| Self::Done)
    }
}

/// Why a call was turned down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// The input was bad.
    #[error(transparent)]
    Invalid(Error),
    /// The claim was taken away.
    #[error("the claim was lost: {0}")]
    Lost(End),
    /// The agent has no such claim or ticket.
    #[error("the agent has no such claim")]
    NoClaim,
    /// The lane is in use for another pool or other terms. [`switch`](crate::ArbiterIn::switch) changes them.
    #[error("the lane is in use for another pool or other terms")]
    Busy,
    /// A locked ticket cannot be switched to another pool.
    #[error("the ticket is locked")]
    Locked,
    /// The agent was revoked, or the end of its last claim has yet to be reported.
    #[error("the agent is barred from this lane")]
    Barred,
    /// Another thread is in a call on the same agent, shared cooldown, or pool with a gap or pressure. Ask again.
    #[error("another thread is in the middle of a call")]
    Contended,
    /// A pool's budget has no room.
    #[error("the budget has no room")]
    Full,
    /// Every acceptable slot is taken or blocked.
    #[error("every acceptable slot is taken")]
    SlotsTaken,
    /// A pool is in a gap or its pressure meter has closed it, or an offer that is out may bring that about.
    #[error("the pool is between attacks")]
    Gap,
    /// The game holds a pool shut.
    #[error("the pool is shut")]
    Shut,
    /// Others are in line, or with no line, it is another's turn.
    #[error("others are in line")]
    Line,
    /// A cooldown is running.
    #[error("a cooldown is running")]
    Cooling,
    /// The agent's reissue delay is running.
    #[error("the reissue delay is running")]
    Reissue,
    /// The ask is not ready, or every choice is above its `max_cost`. For a shove: not close for long enough.
    #[error("the agent is not ready")]
    NotReady,
    /// From [`explain`](crate::ArbiterIn::explain) only: the agent has an offer, and has yet to take it.
    #[error("an offer is waiting to be taken")]
    Offered,
    /// From [`explain`](crate::ArbiterIn::explain) and `would_grant` only: too few are in line for `together`,
    /// or one of them has yet to take its offer.
    #[error("waiting for partners")]
    Partners,
}

impl From<Error> for Refusal {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Invalid(error)
    }
}

/// Why a claim ended. The first four are the agent's own doing, and are never reported as events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
#[non_exhaustive]
pub enum End {
    /// The agent released a ticket: a completed attack.
    Released = 1,
    /// The agent left the line, or released an offer.
    Withdrawn,
    /// The agent switched to another pool or other terms.
    Switched,
    /// The agent was removed, or another was added over its index.
    Removed,
    /// The game revoked the agent or the pool.
    Revoked,
    /// The lease ran out.
    Expired,
    /// The offer was not taken in time.
    Unclaimed,
    /// The ask's own waiting time ran out.
    GaveUp,
    /// A better waiter took the ticket, or an urgent ask interrupted it.
    Stolen,
    /// A sweep found that the agent no longer exists.
    Swept,
    /// The pool was removed, or new rules left it with no line to wait in.
    PoolRemoved,
    /// The agent lost the ticket that [supported](crate::PoolRules::supports) this claim.
    Unsupported,
}

impl End {
    /// Whether the agent did not ask for this end, and so must be told.
    #[inline]
    pub(crate) fn is_loss(self) -> bool {
        self as u8 >= Self::Revoked as u8
    }

    /// Undoes `as u8`.
    #[inline]
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        use End::*;
        const ALL: [End; 12] = [
            Released,
            Withdrawn,
            Switched,
            Removed,
            Revoked,
            Expired,
            Unclaimed,
            GaveUp,
            Stolen,
            Swept,
            PoolRemoved,
            Unsupported,
        ];
        ALL.get(usize::from(code).wrapping_sub(1)).copied()
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Released => "released",
            Self::Withdrawn => "withdrawn",
            Self::Switched => "switched",
            Self::Removed => "removed",
            Self::Revoked => "revoked",
            Self::Expired => "expired",
            Self::Unclaimed => "not picked up",
            Self::GaveUp => "gave up",
            Self::Stolen => "stolen",
            Self::Swept => "swept",
            Self::PoolRemoved => "pool removed",
            Self::Unsupported => "support lost",
        })
    }
}

/// Something that the last tick did. A tick reports at most one for each agent and lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// A waiter has an offer, which its next `request` or `holds` takes. Or a holder has the follow-up that it waited for.
    Granted {
        /// The waiter.
        agent: Agent,
        /// The pool that it asked.
        pool: Pool,
    },
    /// A ticket or a place in line was taken away.
    Ended {
        /// Who had it.
        agent: Agent,
        /// The pool that it asked, which may be dead by now.
        pool: Pool,
        /// Why.
        reason: End,
    },
}
