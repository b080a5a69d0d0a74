//! Adding, changing and removing pools and cooldowns.

use combat_tokens::{Cooldown, Delay, End, Error, Grant, Pool, PoolRules, Scope, Setting};

use super::super::call::{Answer, RulesSight};
use super::super::director::POOLS;
use super::pool::PoolState;
use super::reach::Reach;
use super::rules::{any_fault, checks, inherit, lease_shrinks};
use super::state::{CooldownState, Model, ensure};
use super::time::time;

impl Model {
    fn lowest_free_row(&self) -> Result<usize, Error> {
        let pools = self.pools.iter().map(|pool| usize::from(pool.handle.index()));
        let taken: Vec<_> = pools.chain(self.cooldowns.values().map(|cooldown| cooldown.row)).collect();
        (0..POOLS).find(|row| !taken.contains(row)).ok_or(Error::PoolTableFull)
    }

    pub fn add_pool(
        &mut self,
        parent: Option<Pool>,
        second: Option<Pool>,
        own: PoolRules,
        theirs: &Answer,
    ) -> Result<Pool, Error> {
        parent.into_iter().chain(second).try_for_each(|parent| self.check_pool(parent).map(drop))?;
        let rules = inherit(own, parent.map(|parent| self.pool(parent).rules));
        let mut checks = self.checks_below(parent, second, own);
        if second.is_some() {
            let (mut trial, new) = (Model { pools: self.pools.clone(), ..Model::default() }, Pool::from_bits(0));
            trial.pools.push(PoolState::new(new, parent, second, own, rules));
            checks.extend(trial.checks_of_place(new));
        }
        any_fault(checks, theirs)?;
        let row = self.lowest_free_row()?;
        let is_new = |pool| self.check_pool(pool).is_err() && !self.dead_pools.contains(&pool) && pool.to_bits() != 0;
        let handle = match *theirs {
            Answer::NewPool(Ok(pool)) if is_new(pool) && (pool.index().into(), pool.lane()) == (row, rules.lane) => {
                pool
            }
            _ => return Ok(Pool::from_bits(u64::MAX)),
        };
        self.reach_if(rules.lease != own.lease, Reach::Inherited);
        self.pools.push(PoolState::new(handle, parent, second, own, rules));
        Ok(handle)
    }

    pub fn add_cooldown(
        &mut self,
        scope: Scope,
        length: Delay,
        from_end: bool,
        theirs: &Answer,
    ) -> Result<Cooldown, Error> {
        let row = self.lowest_free_row()?;
        let name = match *theirs {
            Answer::NewCooldown(Ok(name)) if !self.cooldowns.contains_key(&name) => name,
            _ => Cooldown::from_bits(u16::MAX).expect("it is not zero"),
        };
        self.cooldowns.insert(
            name,
            CooldownState {
                row,
                scope,
                length: time(length.min),
                from_end,
                shared_until: 0,
                promised_to: None,
                jumps: 0,
                next: None,
            },
        );
        Ok(name)
    }

    pub fn set_cooldown(&mut self, name: Cooldown, length: Delay) -> Result<(), Error> {
        self.cooldowns.get_mut(&name).ok_or(Error::UnknownCooldown)?.length = time(length.min);
        Ok(())
    }

    pub fn set_rules(&mut self, pool: Pool, own: PoolRules, theirs: &Answer) -> Result<(), Error> {
        let old = self.check_pool(pool)?;
        let rules = inherit(own, old.parent.map(|parent| self.pool(parent).rules));
        let mut own_checks = self.checks_below(old.parent, old.second, own);
        own_checks[0] = own_checks[0].and(ensure(rules.lane == old.rules.lane, Error::LaneChanged));
        own_checks.push(ensure(rules.together <= 1 || self.family(pool).len() == 1, Error::NotALeaf));
        any_fault(own_checks, theirs)?;
        if RulesSight::new(rules, own) == RulesSight::new(old.rules, old.own) {
            self.reach(Reach::SameRules);
            return Ok(());
        }
        let (family, regroups) = (self.rules_handed_down(pool, rules), rules.together != old.rules.together);
        let others = self.family(pool).into_iter().flat_map(|below| self.full_path(below)).filter(|&it| it != pool);
        let slots_once = rules.slots.is_empty() || others.into_iter().all(|other| !self.pool(other).ever_had_slots);
        let below = family[1..].iter().flat_map(|(_, new)| checks(new));
        any_fault(below.chain([ensure(slots_once, Error::SlotsTwice)]), theirs)?;
        self.take_in_calls();
        self.send_offers_back(pool, |_| true);
        self.take_in_rows();
        if regroups {
            self.end_asks_across(&[pool], End::PoolRemoved);
        }
        self.pool_mut(pool).own = own;
        self.change_rules(pool, family);
        Ok(())
    }

    /// Gives new rules to a pool and those below it, which have no offers out.
    pub fn change_rules(&mut self, pool: Pool, family: Vec<(Pool, PoolRules)>) {
        self.forget_hunger(pool);
        if family[0].1.grant == Grant::SpotOrRefuse {
            self.end_asks(
                self.rows_where(|claim| claim.still_asks() && self.is_within(claim.pool, pool)),
                End::PoolRemoved,
            );
        }
        for (below, new) in family {
            self.reach_if(below != pool && new.lease != self.pool(below).rules.lease, Reach::InheritedNewRules);
            self.apply_rules(below, new);
        }
        self.file_parked_again(pool);
        self.file_again(self.rows_where(|claim| claim.waits() && self.is_within(claim.pool, pool)));
    }

    fn apply_rules(&mut self, pool: Pool, rules: PoolRules) {
        let now = self.now;
        let state = self.pool_mut(pool);
        let old = std::mem::replace(&mut state.rules, rules);
        // A pool follows its tree in these, even if it set them itself.
        if state.own.is_set(Setting::Grant) {
            state.own = state.own.grant(rules.grant);
        }
        if state.own.is_set(Setting::Order) {
            state.own = state.own.order(rules.order);
        }
        state.ever_had_slots |= state.has_slots();
        state.next_refill = state.next_refill.min(now + time(rules.refill));
        state.calm_at = if rules.pressure.is_some() { state.calm_at } else { 0 };
        state.tree.has_line &= rules.grant == Grant::SpotOrQueue;
        if lease_shrinks(old, rules) {
            for id in self.rows_where(|claim| claim.pool == pool) {
                self.row(id).lease_mut().into_iter().for_each(|lease| lease.renewed = now);
            }
        }
    }

    pub fn remove_pool(&mut self, pool: Pool) -> Result<(), Error> {
        self.check_pool(pool)?;
        self.take_in_calls();
        self.remove_family(pool);
        Ok(())
    }

    pub fn remove_family(&mut self, top: Pool) {
        let family = self.family(top);
        self.end_now(self.rows_where(|claim| family.contains(&claim.pool)), End::PoolRemoved);
        self.end_asks_across(&family, End::PoolRemoved);
        self.forget_hunger(top);
        self.pools.retain(|pool| !family.contains(&pool.handle));
        self.rows.values_mut().for_each(|row| _ = row.last_pool.take_if(|pool| family.contains(pool)));
        self.dead_pools.extend(family);
    }
}
