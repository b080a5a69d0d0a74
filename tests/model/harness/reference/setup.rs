//! Adding, changing and removing pools and cooldowns.

use combat_tokens::{Cooldown, Delay, End, Error, Grant, Pool, PoolRules, Scope};

use super::super::call::{Answer, RulesSight};
use super::super::director::POOLS;
use super::pool::PoolState;
use super::reach::Reach;
use super::row::Claim;
use super::rules::check_rules;
use super::state::{CooldownState, Model, ensure};
use super::time::{SECOND, time};

impl Model {
    fn lowest_free_row(&self) -> Result<usize, Error> {
        let pools = self.pools.iter().map(|pool| usize::from(pool.handle.index()));
        let taken: Vec<_> = pools.chain(self.cooldowns.values().map(|cooldown| cooldown.row)).collect();
        (0..POOLS).find(|row| !taken.contains(row)).ok_or(Error::PoolTableFull)
    }

    pub fn add_pool(&mut self, parent: Option<Pool>, own: PoolRules, theirs: &Answer) -> Result<Pool, Error> {
        parent.map(|parent| self.check_pool(parent)).transpose()?;
        let rules = self.check_rules_below(parent, own)?;
        let row = self.lowest_free_row()?;
        let is_new = |pool| self.check_pool(pool).is_err() && !self.dead_pools.contains(&pool) && pool.to_bits() != 0;
        let handle = match *theirs {
            Answer::NewPool(Ok(pool)) if is_new(pool) && (pool.index().into(), pool.lane()) == (row, rules.lane) => {
                pool
            }
            _ => return Ok(Pool::from_bits(u64::MAX)),
        };
        self.reach_if(rules.lease != own.lease, Reach::Inherited);
        self.pools.push(PoolState::new(handle, parent, own, rules));
        Ok(handle)
    }

    pub fn add_cooldown(&mut self, scope: Scope, length: Delay, theirs: &Answer) -> Result<Cooldown, Error> {
        let row = self.lowest_free_row()?;
        let name = match *theirs {
            Answer::NewCooldown(Ok(name)) if !self.cooldowns.contains_key(&name) => name,
            _ => Cooldown::from_bits(u16::MAX).expect("it is not zero"),
        };
        self.cooldowns
            .insert(name, CooldownState { row, scope, length: time(length.min), shared_until: 0, next: None });
        Ok(name)
    }

    pub fn set_cooldown(&mut self, name: Cooldown, length: Delay) -> Result<(), Error> {
        self.cooldowns.get_mut(&name).ok_or(Error::UnknownCooldown)?.length = time(length.min);
        Ok(())
    }

    pub fn set_rules(&mut self, pool: Pool, own: PoolRules, theirs: &Answer) -> Result<(), Error> {
        let old = self.check_pool(pool)?;
        let rules = self.check_rules_below(old.parent, own)?;
        ensure(rules.lane == old.rules.lane, Error::LaneChanged)?;
        if RulesSight::new(rules, own) == RulesSight::new(old.rules, old.own) {
            self.reach(Reach::SameRules);
            return Ok(());
        }
        let family = self.rules_handed_down(pool, rules);
        let checks = family[1..].iter().flat_map(|(below, new)| {
            [check_rules(new), ensure(rules.slots.is_empty() || !self.pool(*below).ever_had_slots, Error::SlotsTwice)]
        });
        // Of several faults below, any one may be named.
        checks.filter(Result::is_err).min_by_key(|&fault| Answer::Set(fault) != *theirs).unwrap_or(Ok(()))?;
        self.take_in_calls();
        self.send_offers_back(pool, |_| true);
        self.take_in_rows();
        self.forget_hunger(pool);
        if rules.grant == Grant::SpotOrRefuse {
            self.end_now(self.rows_where(|claim| claim.waits() && self.is_within(claim.pool, pool)), End::PoolRemoved);
            for id in self.rows_where(|claim| claim.follow_up.is_some() && self.is_within(claim.pool, pool)) {
                self.turn_down_follow_up(id);
                self.take_in_row(id);
            }
        }
        self.pool_mut(pool).own = own;
        for (below, new) in family {
            self.reach_if(below != pool && new.lease != self.pool(below).rules.lease, Reach::InheritedNewRules);
            self.apply_rules(below, new);
        }
        self.file_again(pool, Claim::waits);
        Ok(())
    }

    fn apply_rules(&mut self, pool: Pool, rules: PoolRules) {
        let now = self.now;
        let state = self.pool_mut(pool);
        let old = std::mem::replace(&mut state.rules, rules);
        state.ever_had_slots |= state.has_slots();
        state.next_refill = state.next_refill.min(now + time(rules.refill));
        state.calm_at = if rules.pressure.is_some() { state.calm_at } else { 0 };
        state.tree.has_line &= rules.grant == Grant::SpotOrQueue;
        let locked = |rules: PoolRules| rules.locked_lease.map_or(time(rules.lease).max(30 * SECOND), time);
        if rules.lease < old.lease || locked(rules) < locked(old) {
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
        self.forget_hunger(top);
        self.pools.retain(|pool| !family.contains(&pool.handle));
        self.rows.values_mut().for_each(|row| _ = row.last_pool.take_if(|pool| family.contains(pool)));
        self.dead_pools.extend(family);
    }
}
