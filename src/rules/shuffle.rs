//! A shuffle: each wait counts as having begun a little late, by a draw. The bound on the draw bounds the wait.

use crate::api::handle::Ticket;
use crate::api::status::End;
use crate::api::time::{Delay, Instant, LAST_INSTANT, Span};
use crate::clock::Clock;
use crate::pools::Pools;
use crate::store::storage::Storage;

/// The arrival of a new wait. `last` has the row's last serial, so that each wait draws afresh.
#[inline(never)]
pub(crate) fn arrival(pools: &Pools<impl Storage>, clock: &Clock, last: Ticket) -> Instant {
    let pool = last.pool.id();
    let max = pools.path(pool).fold(Span::ZERO, |longest, id| longest.max(pools.rules(id).shuffle));
    clock.draw(Delay { min: Span::ZERO, max }, pool, || last, Some(End::Withdrawn)).min(LAST_INSTANT)
}
