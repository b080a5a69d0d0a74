//! Time limits: a ticket's lease, and how long an ask will wait.

use super::spread;
use crate::api::terms::{GIVE_UP_AFTER, LEASE, ReadTerms};
use crate::api::time::{Instant, NEVER};
use crate::clock::Clock;
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::rows::claim::{Claim, State};
use crate::rows::record::Summary;
use crate::store::storage::Storage;

/// When a ticket runs out, if its lease starts at `start`.
#[inline(always)]
pub(crate) fn ends_from<S: Storage>(
    rows: &Rows<S>,
    pools: &Pools<S>,
    clock: &Clock,
    row: usize,
    claim: Claim,
    start: Instant,
) -> Instant {
    let own = rows.summary(row).contains(Summary::OWN_LEASE).then(|| rows.terms(row).limit(LEASE)).flatten();
    let mut lease = own.unwrap_or(pools[claim.pool()].lease);
    if own.is_none() && pools[claim.pool()].is(Traits::LEASE_SPREAD) {
        let ticket = claim.ticket(rows.agent_in(row), pools.handle(claim.pool()));
        lease = spread::lease(pools.rules(claim.pool()), clock, ticket);
    }
    if claim.is(State::Locked) { pools.rules(claim.pool()).lease_when_locked(lease) } else { lease }.after(start)
}

/// When a ticket that has been taken in runs out.
#[inline(always)]
pub(crate) fn ends_at<S: Storage>(
    rows: &Rows<S>,
    pools: &Pools<S>,
    clock: &Clock,
    row: usize,
    claim: Claim,
) -> Instant {
    ends_from(rows, pools, clock, row, claim, rows.record(row).since.max(rows.time(row)))
}

/// When a wait or an offer reaches the ask's own limit.
#[inline(always)]
pub(crate) fn gives_up_at(rows: &Rows<impl Storage>, row: usize) -> Instant {
    let limit = rows.summary(row).contains(Summary::GIVES_UP).then(|| rows.terms(row).limit(GIVE_UP_AFTER)).flatten();
    limit.map_or(NEVER, |limit| limit.after(rows.record(row).since))
}
