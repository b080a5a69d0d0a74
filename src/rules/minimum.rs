//! A minimum: while a pool has less in use than this, its own pacing holds nobody back.

use crate::api::rules::PoolRules;
use crate::pools::supply::{GAP, PENDING, Supply};

/// A pool's state as an ask meets it, when `refilling` of the units out are in no ticket.
#[inline(never)]
pub(crate) fn eased(rules: &PoolRules, supply: Supply, refilling: u16) -> Supply {
    if supply.out().saturating_sub(refilling) >= rules.minimum {
        return supply;
    }
    // The pool's word goes on counting them, and must not overflow.
    let spare = (u16::MAX - rules.capacity).saturating_sub(rules.headroom);
    supply.less(Supply::of(refilling.min(spare), 0)).ignoring(GAP | PENDING)
}

/// How much of a release to withhold for refill. Grants below the minimum would otherwise run up a debt with no end.
pub(crate) fn withheld(rules: &PoolRules, supply: Supply, released: u16) -> u16 {
    let excess = if rules.minimum == 0 { 0 } else { supply.out().saturating_sub(rules.capacity) };
    released.saturating_sub(excess)
}
