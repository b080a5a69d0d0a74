//! Which rules make sense, and what a child takes from its parent.

use combat_tokens::{Error, Grant, Pool, PoolRules, Setting};

use super::super::call::Answer;
use super::state::{Model, check_lane, ensure};
use super::time::{DAY, SECOND, time};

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

pub fn lease_shrinks(old: PoolRules, new: PoolRules) -> bool {
    let locked = |rules: PoolRules| rules.locked_lease.map_or(time(rules.lease).max(30 * SECOND), time);
    new.lease < old.lease || locked(new) < locked(old)
}

/// Of several faults whose order the manual leaves open, any one may be named.
pub fn any_fault(checks: impl IntoIterator<Item = Result<(), Error>>, theirs: &Answer) -> Result<(), Error> {
    let faults = checks.into_iter().filter_map(Result::err);
    faults
        .min_by_key(|&fault| ![Answer::Set(Err(fault)), Answer::NewPool(Err(fault))].contains(theirs))
        .map_or(Ok(()), Err)
}

pub fn checks(rules: &PoolRules) -> [Result<(), Error>; 3] {
    let (together, slots) = (u32::from(rules.together), rules.slots.bits().count_ones());
    let has_room = (rules.capacity == 0 || together <= rules.capacity.into()) && (slots == 0 || together <= slots);
    [
        check_rules(rules),
        ensure(rules.grant != Grant::SpotOrRefuse || together <= 1 && !rules.interrupt, Error::NeedsLine),
        ensure(together == 1 || (2..=8).contains(&together) && has_room, Error::BadGroup),
    ]
}

fn check_rules(rules: &PoolRules) -> Result<(), Error> {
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
    /// Whether a pool with these rules of its own would be sound below these parents.
    pub fn checks_below(&self, parent: Option<Pool>, second: Option<Pool>, own: PoolRules) -> Vec<Result<(), Error>> {
        let rules = inherit(own, parent.map(|parent| self.pool(parent).rules));
        let mut checks = checks(&rules).to_vec();
        checks[0] = checks[0].and(parent.map_or(Ok(()), |parent| self.check_parent(parent, rules)));
        checks.push(ensure(second.is_none_or(|second| !self.pool(second).bypassed), Error::BypassedParent));
        let is_leaf = |pool| self.is_group(pool) || self.pool(pool).second.is_some();
        checks.push(ensure(!parent.into_iter().chain(second).any(is_leaf), Error::NotALeaf));
        checks
    }

    fn check_parent(&self, parent: Pool, rules: PoolRules) -> Result<(), Error> {
        let above = self.pool(parent).rules;
        ensure(
            (rules.lane, rules.grant, rules.order) == (above.lane, above.grant, above.order),
            Error::DiffersFromParent,
        )?;
        ensure(!self.pool(parent).bypassed, Error::BypassedParent)?;
        ensure(self.path(parent).len() < 8, Error::TooDeep)?;
        let slots_above = self.path(parent).into_iter().any(|pool| self.pool(pool).ever_had_slots);
        ensure(rules.slots.is_empty() || !slots_above, Error::SlotsTwice)
    }

    /// Whether a pool may be where it is, whatever its rules.
    pub fn checks_of_place(&self, pool: Pool) -> [Result<(), Error>; 3] {
        let (path, second) = (self.full_path(pool), self.pool(pool).second);
        [
            ensure(second.is_none_or(|second| self.root(second) == self.root(pool)), Error::OtherTree),
            ensure(self.path(pool).len() <= 8, Error::TooDeep),
            ensure(path.iter().filter(|&&pool| self.pool(pool).ever_had_slots).count() < 2, Error::SlotsTwice),
        ]
    }

    /// The rules of each pool in and below `top`, if it had `rules`. A tree has one grant and one order.
    pub fn rules_handed_down(&self, top: Pool, rules: PoolRules) -> Vec<(Pool, PoolRules)> {
        let mut all = vec![(top, rules)];
        for below in
            self.family(top).into_iter().skip(1).filter(|&pool| self.is_within(pool, top)).map(|pool| self.pool(pool))
        {
            let parent = all.iter().find(|&&(pool, _)| Some(pool) == below.parent).map(|&(_, rules)| rules);
            let mut new = inherit(below.own, parent);
            (new.grant, new.order) = (rules.grant, rules.order);
            all.push((below.handle, new));
        }
        all
    }
}
