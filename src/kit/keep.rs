//! Tickets that last for as long as their holders keep asking.

use crate::{ArbiterIn, Status, Storage};

/// Starts the lease again if `status` is held.
#[inline]
pub(super) fn renewed(arbiter: &ArbiterIn<impl Storage>, status: Status) -> Status {
    let Status::Held(ticket) = status else { return status };
    arbiter.refresh(ticket.agent, ticket).map_or_else(Status::Refused, |()| status)
}
