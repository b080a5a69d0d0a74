//! The pressure meter. It is kept as the time at which it will be empty, so it falls with no work.

use crate::api::rules::Pressure;
use crate::api::time::{Instant, NEVER, Span};
use crate::store::sync::Atomic64;

#[derive(Default)]
pub(crate) struct Meter {
    pub calm_at: Atomic64,
}

impl Meter {
    /// Adds a turn's cost, and returns when the pool may open. Only one turn at a time may start in such a pool.
    pub fn raise(&self, rule: Pressure, cost: u16, now: Instant) -> Instant {
        let calm_at = rule.decay.times(cost).after(self.calm_at.get().max(now));
        self.calm_at.set(calm_at);
        if self.has_room_at(rule, 0) > now { calm_at - rule.decay.times(rule.low).0 } else { now }
    }

    /// When the meter will be low enough that `units` more would leave it below its high mark.
    pub fn has_room_at(&self, rule: Pressure, units: u16) -> Instant {
        let spare = rule.high.checked_sub(units).and_then(|spare| spare.checked_sub(1));
        spare.map_or(NEVER, |spare| self.calm_at.get().saturating_sub(rule.decay.times(spare).0))
    }

    pub fn level(&self, rule: Pressure, now: Instant) -> u32 {
        Span::between(now, self.calm_at.get()).0.div_ceil(rule.decay.0.max(1)).try_into().unwrap_or(u32::MAX)
    }
}
