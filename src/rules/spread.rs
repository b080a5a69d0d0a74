//! Leases, reissue delays and refills that are drawn from a range.

use crate::api::handle::Ticket;
use crate::api::rules::PoolRules;
use crate::api::time::{Instant, Span};
use crate::clock::Clock;

/// What is drawn, in bits above a pool's row, so that no two draws for one ticket agree.
const LEASE: usize = 1 << 16;
const REISSUE: usize = 2 << 16;
const REFILL: usize = 3 << 16;

#[inline(never)]
pub(crate) fn lease(rules: &PoolRules, clock: &Clock, ticket: Ticket) -> Span {
    clock.length(rules.lease.up_to(rules.lease_spread), LEASE | ticket.pool.id(), || ticket, None)
}

#[inline(always)]
pub(crate) fn reissue(rules: &PoolRules, clock: &Clock, pool: usize, ticket: impl FnOnce() -> Ticket) -> Span {
    clock.length(rules.reissue_delay().up_to(rules.reissue_spread), REISSUE | pool, ticket, None)
}

/// When a unit is back, if it starts to refill at `start`. Whose unit it was depends on call order, so that plays no part.
pub(crate) fn refilled_at(rules: &PoolRules, clock: &Clock, pool: usize, start: Instant) -> Instant {
    rules.refill.up_to(rules.refill_spread).draw(clock.random(start, (REFILL | pool) as u64)).after(start)
}
