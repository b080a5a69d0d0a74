//! What the game does through `&mut`: agents, pools, cooldowns and dials.

use combat_tokens::{Agent, Cooldown, Delay, End, Error, Grant, Pool, PoolRules, Scope};

use super::super::call::Answer;
use super::super::director::POOLS;
use super::state::{
    AgentState, Claim, CooldownState, DAY, MILLISECOND, Model, Place, PoolState, Record, RowId, check_index,
    check_lane, lanes, slot_bit, time,
};

fn ensure(holds: bool, error: Error) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(error) }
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
    pub fn add_agent(&mut self, agent: Agent) -> Result<(), Error> {
        check_index(agent)?;
        self.clear_index(agent.index(), End::Removed);
        self.agents.insert(agent.index(), AgentState { agent, ..AgentState::default() });
        Ok(())
    }

    pub fn remove_agent(&mut self, agent: Agent) -> Result<(), Error> {
        self.check_agent(agent).map(|()| self.clear_index(agent.index(), End::Removed))
    }

    pub fn sweep(&mut self, gone: &[Agent]) {
        let swept: Vec<_> = self.agents.values().map(|own| own.agent).filter(|agent| gone.contains(agent)).collect();
        swept.into_iter().for_each(|agent| self.clear_index(agent.index(), End::Swept));
    }

    fn clear_index(&mut self, index: u32, end: End) {
        for id in lanes().map(|lane| (lane, index)) {
            self.rows.entry(id).or_default();
            self.end_alone(id, end, None);
            let row = self.row(id);
            if let Some(Place::Holding(lease)) = row.booked.as_mut().map(|booked| &mut booked.place) {
                // The serial is one of the counts that are cleared.
                lease.ticket.serial = 0;
            }
            (row.loss, row.barred_until, row.spot_grants, row.record) = (None, None, 0, Record::default());
        }
        self.agents.remove(&index);
    }

    fn lowest_free_row(&self) -> Result<usize, Error> {
        let pools = self.pools.iter().map(|pool| usize::from(pool.handle.index()));
        let taken: Vec<_> = pools.chain(self.cooldowns.values().map(|cooldown| cooldown.row)).collect();
        (0..POOLS).find(|row| !taken.contains(row)).ok_or(Error::PoolTableFull)
    }

    fn check_child(&self, parent: Pool, rules: &PoolRules) -> Result<(), Error> {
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

    pub fn add_pool(&mut self, parent: Option<Pool>, rules: PoolRules, theirs: &Answer) -> Result<Pool, Error> {
        parent.map(|parent| self.check_pool(parent)).transpose()?;
        check_rules(&rules)?;
        parent.map_or(Ok(()), |parent| self.check_child(parent, &rules))?;
        let row = self.lowest_free_row()?;
        let is_new = |pool| self.check_pool(pool).is_err() && !self.dead_pools.contains(&pool) && pool.to_bits() != 0;
        let handle = match *theirs {
            Answer::NewPool(Ok(pool)) if is_new(pool) && (pool.index().into(), pool.lane()) == (row, rules.lane) => {
                pool
            }
            _ => return Ok(Pool::from_bits(u64::MAX)),
        };
        self.pools.push(PoolState {
            handle,
            parent,
            rules,
            ever_had_slots: !rules.slots.is_empty(),
            blocked: 0,
            bypassed: false,
            shut_until: 0,
            gap_until: 0,
            calm_at: 0,
            refilling: 0,
            next_refill: 0,
            has_line: false,
            last_turn: (0, 0),
            peak: 0,
            idle: 0,
            expiries: 0,
            steals: 0,
        });
        Ok(handle)
    }

    pub fn add_cooldown(&mut self, scope: Scope, length: Delay, theirs: &Answer) -> Result<Cooldown, Error> {
        let row = self.lowest_free_row()?;
        let name = match *theirs {
            Answer::NewCooldown(Ok(name)) if !self.cooldowns.contains_key(&name) => name,
            _ => Cooldown::from_bits(u16::MAX).expect("it is not zero"),
        };
        self.cooldowns
            .insert(name, CooldownState { row, scope, length: time(length.min), shared_until: 0, kept: None });
        Ok(name)
    }

    pub fn set_cooldown(&mut self, name: Cooldown, length: Delay) -> Result<(), Error> {
        self.cooldowns.get_mut(&name).ok_or(Error::UnknownCooldown)?.length = time(length.min);
        Ok(())
    }

    pub fn set_rules(&mut self, pool: Pool, rules: PoolRules, theirs: &Answer) -> Result<(), Error> {
        let &PoolState { parent, rules: old, .. } = self.check_pool(pool)?;
        check_rules(&rules)?;
        parent.map_or(Ok(()), |parent| self.check_child(parent, &rules))?;
        ensure(rules.lane == old.lane, Error::LaneChanged)?;
        let family = self.family(pool);
        let below = family.iter().filter(|&&below| below != pool).map(|&below| self.pool(below));
        let checks = below.flat_map(|below| {
            let slots_once = ensure(rules.slots.is_empty() || !below.ever_had_slots, Error::SlotsTwice);
            [check_rules(&below.rules.grant(rules.grant).order(rules.order)), slots_once]
        });
        // Of several faults below, any one may be named.
        checks.filter(Result::is_err).min_by_key(|&fault| Answer::Set(fault) != *theirs).unwrap_or(Ok(()))?;
        self.take_in();
        if rules.grant == Grant::SpotOrRefuse {
            self.end_now(
                self.rows_where(|claim| claim.lease().is_none() && family.contains(&claim.pool)),
                End::PoolRemoved,
            );
        }
        let now = self.now;
        let state = self.pool_mut(pool);
        state.rules = rules;
        state.ever_had_slots |= state.has_slots();
        state.next_refill = state.next_refill.min(now + time(rules.refill));
        state.calm_at = if rules.pressure.is_some() { state.calm_at } else { 0 };
        for &below in &family {
            let below = self.pool_mut(below);
            (below.rules.grant, below.rules.order) = (rules.grant, rules.order);
            below.has_line &= rules.grant == Grant::SpotOrQueue;
        }
        let limits = |rules: PoolRules| {
            let locked = rules.locked_lease.map_or(time(rules.lease).max(30_000 * MILLISECOND), time);
            [time(rules.lease), locked, time(rules.pickup)]
        };
        if limits(rules).into_iter().zip(limits(old)).any(|(new, old)| new < old) {
            for id in self.rows_where(|claim| claim.pool == pool) {
                self.row(id).lease_mut().into_iter().for_each(|lease| lease.renewed = now);
            }
        }
        self.file_again(pool, |claim| claim.lease().is_none());
        Ok(())
    }

    pub fn remove_pool(&mut self, pool: Pool) -> Result<(), Error> {
        self.check_pool(pool)?;
        self.take_in();
        let family = self.family(pool);
        self.end_now(self.rows_where(|claim| family.contains(&claim.pool)), End::PoolRemoved);
        self.pools.retain(|pool| !family.contains(&pool.handle));
        self.rows.values_mut().for_each(|row| _ = row.last_pool.take_if(|pool| family.contains(pool)));
        self.dead_pools.extend(family);
        Ok(())
    }

    pub fn dial(&mut self, pool: Pool, turn: impl FnOnce(&mut PoolState)) -> Result<(), Error> {
        let supply = |pool: &PoolState| (pool.rules.capacity, pool.blocked, pool.bypassed);
        let before = supply(self.check_pool(pool)?);
        let mut turned = self.pool(pool).clone();
        turn(&mut turned);
        check_rules(&turned.rules)?;
        *self.pool_mut(pool) = turned;
        if supply(self.pool(pool)) != before {
            self.file_again(pool, |claim| matches!(claim.place, Place::Parked { .. }));
        }
        Ok(())
    }

    pub fn set_bypass(&mut self, pool: Pool, bypassed: bool) -> Result<(), Error> {
        self.check_pool(pool)?;
        ensure(!bypassed || self.family(pool).len() == 1, Error::BypassedParent)?;
        self.dial(pool, |pool| pool.bypassed = bypassed)
    }

    fn file_again(&mut self, pool: Pool, test: fn(&Claim) -> bool) {
        for id in self.rows_where(|claim| test(claim) && self.is_within(claim.pool, pool)) {
            self.claim_mut(id).place = Place::Unfiled;
        }
    }

    pub fn revoke_pool(&mut self, pool: Pool) -> Result<(), Error> {
        self.check_pool(pool)?;
        self.take_in();
        self.end_now(
            self.rows_where(|claim| claim.lease().is_some() && self.is_within(claim.pool, pool)),
            End::Revoked,
        );
        Ok(())
    }

    pub fn revoke_excess(&mut self, pool: Pool) -> Result<(), Error> {
        let state = self.check_pool(pool)?;
        let (rules, blocked) = (state.rules, if state.ever_had_slots { !state.unblocked() } else { 0 });
        self.take_in();
        let mut holders = self.rows_where(|claim| claim.lease().is_some_and(|lease| self.draws_on(lease.ticket, pool)));
        holders.sort_by_key(|&id| {
            self.claim(id).lease().map(|lease| (lease.locked, self.claim(id).terms.priority, lease.granted))
        });
        let is_blocked =
            |id: &RowId| self.claim(*id).lease().is_some_and(|lease| slot_bit(lease.ticket) & blocked != 0);
        let (on_blocked_slots, others): (Vec<_>, Vec<_>) = holders.into_iter().partition(is_blocked);
        self.end_now(on_blocked_slots, End::Revoked);
        for id in others {
            if self.usage(pool, &[]).0 > rules.capacity.into() {
                self.end_now(vec![id], End::Revoked);
            }
        }
        Ok(())
    }

    /// Ends claims and takes them in at once.
    fn end_now(&mut self, ids: Vec<RowId>, end: End) {
        ids.into_iter().for_each(|id| self.end(id, end, None));
        self.take_in();
    }
}
