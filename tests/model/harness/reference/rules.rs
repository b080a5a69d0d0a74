//! Which rules make sense, and what a child takes from its parent.

use combat_tokens::{Error, Grant, Pool, PoolRules, Setting};

use super::state::{Model, check_lane, ensure};
use super::time::{DAY, time};

/// A pool's own rules, with its parent's value for each setting that it leaves unset.
pub fn inherit(own: PoolRules, parent: Option<PoolRules>) -> PoolRules {
    let Some(parent) = parent else { return own };
    let from = |setting| if own.is_set(setting) { own } else { parent };
    let mut rules = own;
    rules.lane = from(Setting::Lane).lane;
    rules.grant = from(Setting::Grant).grant;
    rules.order = from(Setting::Order).order;
    rules.look_ahead = from(Setting::LookAhead).look_ahead;
    rules.lease = from(Setting::Lease).lease;
    rules.locked_lease = from(Setting::LockedLease).locked_lease;
    rules.pickup = from(Setting::Pickup).pickup;
    rules.reissue = from(Setting::Reissue).reissue;
    rules.supports = from(Setting::Supports).supports;
    rules.shove = from(Setting::Shove).shove;
    rules
}

pub fn check_rules(rules: &PoolRules) -> Result<(), Error> {
    let plain = PoolRules::default();
    let sets_line = (rules.order, rules.look_ahead, rules.pickup, rules.steal)
        != (plain.order, plain.look_ahead, plain.pickup, None);
    [rules.lane].into_iter().chain(rules.supports).try_for_each(check_lane)?;
    ensure(rules.supports != Some(rules.lane), Error::SupportsItself)?;
    ensure(rules.grant != Grant::SpotOrRefuse || !sets_line, Error::NeedsLine)?;
    ensure(
        rules.pressure.is_none_or(|meter| meter.low < meter.high && (1..=DAY / 24).contains(&time(meter.decay))),
        Error::BadPressure,
    )?;
    ensure(time(rules.refill) == 0 || rules.slots.is_empty() || rules.capacity < u16::MAX, Error::NeedsBudget)
}

impl Model {
    /// The rules that a pool with these of its own would have, if they are sound there.
    pub fn check_rules_below(&self, parent: Option<Pool>, own: PoolRules) -> Result<PoolRules, Error> {
        let rules = inherit(own, parent.map(|parent| self.pool(parent).rules));
        check_rules(&rules)?;
        let Some(parent) = parent else { return Ok(rules) };
        let above = self.pool(parent).rules;
        ensure(
            (rules.lane, rules.grant, rules.order) == (above.lane, above.grant, above.order),
            Error::DiffersFromParent,
        )?;
        ensure(!self.pool(parent).bypassed, Error::BypassedParent)?;
        ensure(self.path(parent).len() < 8, Error::TooDeep)?;
        let slots_above = self.path(parent).into_iter().any(|pool| self.pool(pool).ever_had_slots);
        ensure(rules.slots.is_empty() || !slots_above, Error::SlotsTwice).map(|()| rules)
    }

    /// The rules of each pool in and below `top`, if it had `rules`. A tree has one grant and one order.
    pub fn rules_handed_down(&self, top: Pool, rules: PoolRules) -> Vec<(Pool, PoolRules)> {
        let mut all = vec![(top, rules)];
        for below in self.family(top).into_iter().skip(1).map(|pool| self.pool(pool)) {
            let parent = all.iter().find(|&&(pool, _)| Some(pool) == below.parent).map(|&(_, rules)| rules);
            let mut new = inherit(below.own, parent);
            (new.grant, new.order) = (rules.grant, rules.order);
            all.push((below.handle, new));
        }
        all
    }
}
