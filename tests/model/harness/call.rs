//! Every call of the public API as a value, with its answer.

use core::time::Duration;

use combat_tokens::{
    Agent, AgentStats, ArbiterIn, Ask, Availability, Cooldown, Delay, Error, Event, Holder, Lane, Outcome, Pool,
    PoolRules, PoolStats, Refusal, Scope, Setting, Slots, Status, StorageMut, Waiter, Which,
};

use super::script::Edit;

/// An ask, in fields that the reference model can read.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub choices: Vec<Choice>,
    pub prefer: u32,
    pub near: Option<u16>,
    pub priority: i32,
    pub lease: Option<Duration>,
    pub give_up_after: Option<Duration>,
    pub max_cost: u16,
    pub renew: bool,
    pub urgent: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub pool: Pool,
    pub cost: u16,
    pub slots: u32,
    pub cooldowns: Vec<Cooldown>,
}

impl Terms {
    /// A priority, `near` and `renew` are no part of an ask's terms.
    pub fn are_same(&self, other: &Self) -> bool {
        *self == Self { priority: self.priority, near: self.near, renew: self.renew, ..other.clone() }
    }

    /// The ask's own pool.
    pub fn pool(&self) -> Pool {
        self.choices[0].pool
    }

    pub fn pools(&self) -> impl Iterator<Item = Pool> {
        self.choices.iter().map(|choice| choice.pool)
    }

    /// Whether it names a pool in that row of the table.
    pub fn names(&self, pool: Pool) -> bool {
        self.pools().any(|named| named.index() == pool.index())
    }

    pub fn names_cooldown(&self, name: Cooldown) -> bool {
        self.choices.iter().any(|choice| choice.cooldowns.contains(&name))
    }

    pub fn replace_pool(&mut self, old: Pool, new: Pool) {
        self.choices
            .iter_mut()
            .filter(|choice| choice.pool.index() == old.index())
            .for_each(|choice| choice.pool = new);
    }

    pub fn ask(&self) -> Ask {
        let mut ask = Ask::new(self.pool()).prefer(Slots::from_bits_retain(self.prefer)).priority(self.priority);
        ask = ask.max_cost(self.max_cost).urgent(self.urgent);
        for (at, choice) in self.choices.iter().enumerate() {
            ask = match at {
                0 => ask,
                // The last names its pool even if that is the ask's own, which must make no difference.
                1 | 2 if choice.pool == self.pool() => ask.fallback(),
                _ => ask.fallback_to(choice.pool),
            };
            ask = ask.cost(choice.cost).slots(Slots::from_bits_retain(choice.slots));
            ask = choice.cooldowns.iter().copied().fold(ask, Ask::cooldown);
        }
        ask = self.near.into_iter().fold(ask, Ask::near);
        ask = self.lease.into_iter().fold(ask, Ask::lease);
        self.give_up_after.into_iter().fold(ask, Ask::give_up_after).renew(self.renew)
    }
}

#[derive(Clone, Debug)]
pub enum Call {
    Tick(Duration),
    Request(Agent, Terms),
    /// A `poll`, and a `request` if that has no answer.
    Poll(Agent, Terms),
    Switch(Agent, Terms),
    WouldGrant(Agent, Terms),
    Status(Agent, Which),
    Holds(Agent, Which),
    Lock(Agent, Which),
    Unlock(Agent, Which),
    Refresh(Agent, Which),
    Release(Agent, Which),
    ReleaseWithGap(Agent, Which, Duration),
    ReleaseAll(Agent),
    Revoke(Agent),
    RevokeFor(Agent, Vec<Lane>, Duration),
    Shove(Agent, Pool, u32),
    AddAgent(Agent),
    SpawnAgent(u64),
    SetKey(Agent, u64),
    KeyOf(Agent),
    RemoveAgent(Agent),
    Tie(Agent, Option<Pool>),
    SetOwner(Pool, Option<Agent>),
    /// With the agents that are gone.
    Sweep(Vec<Agent>),
    /// With the key that is gone.
    SweepKeys(u64),
    /// With the parent, if any.
    AddPool(Option<Pool>, PoolRules),
    AddCrossing(Pool, Pool, PoolRules),
    MovePool(Pool, Option<Pool>),
    MergePools(Pool, Pool),
    ClearLine(Pool),
    SetRules(Pool, PoolRules),
    RemovePool(Pool),
    AddCooldown(Scope, Delay),
    AddCooldownFromEnd(Scope, Delay),
    SetCooldown(Cooldown, Delay),
    RemoveCooldown(Cooldown),
    CooldownLeft(Agent, Cooldown),
    SetCooldownLeft(Agent, Cooldown, Duration),
    SetCapacity(Pool, u16),
    SetBlocked(Pool, Slots),
    SetBypass(Pool, bool),
    Shut(Pool, Duration),
    Reopen(Pool),
    RevokePool(Pool),
    RevokeExcess(Pool),
    SetSeed(u64),
    LookAtPool(Pool),
    LookAtAgent(Agent, Lane),
    /// Nothing, to one arbiter. Whoever keeps copies makes them afresh, and a forger makes these edits.
    Reload([Edit; 2]),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Nothing,
    Events(Vec<Event>),
    Status(Status),
    Holds(bool),
    Forecast(Result<(), Refusal>),
    Outcome(Outcome),
    Set(Result<(), Error>),
    NewAgent(Result<Agent, Error>),
    Key(Option<u64>),
    Left(Result<Duration, Error>),
    NewPool(Result<Pool, Error>),
    NewCooldown(Result<Cooldown, Error>),
    Pool(Result<Box<PoolSight>, Error>),
    Agent(Status, Result<AgentStats, Error>),
}

/// All that the queries say about a pool.
#[derive(Clone, Debug, PartialEq)]
pub struct PoolSight {
    pub stats: PoolStats,
    pub availability: Availability,
    pub holders: Vec<Holder>,
    pub waiters: Vec<Waiter>,
    pub parent: Option<Pool>,
    pub second_parent: Option<Pool>,
    pub is_short: bool,
    pub owner: Option<Agent>,
    pub rules: RulesSight,
    /// The rows of the pool table that are not spare, which is the same in a larger arbiter.
    pub pools_in_use: usize,
}

/// A pool's rules as values, and which settings are its own.
#[derive(Clone, Debug, PartialEq)]
pub struct RulesSight {
    values: PoolRules,
    own: Vec<Setting>,
}

impl RulesSight {
    pub fn new(rules: PoolRules, own: PoolRules) -> Self {
        use Setting::*;
        // Field by field, so as to leave behind what the rules privately remember.
        let mut values = PoolRules::budget(rules.capacity);
        (values.slots, values.lane, values.grant, values.order) = (rules.slots, rules.lane, rules.grant, rules.order);
        (values.lease, values.locked_lease, values.pickup) = (rules.lease, rules.locked_lease, rules.pickup);
        (values.look_ahead, values.reissue, values.gaps) = (rules.look_ahead, rules.reissue, rules.gaps);
        (values.refill, values.pressure, values.steal) = (rules.refill, rules.pressure, rules.steal);
        (values.shove, values.supports) = (rules.shove, rules.supports);
        (values.minimum, values.headroom, values.interrupt) = (rules.minimum, rules.headroom, rules.interrupt);
        (values.together, values.shuffle) = (rules.together, rules.shuffle);
        let settings = [Lane, Grant, Order, LookAhead, Lease, LockedLease, Pickup, Reissue, Supports, Shove];
        Self { values, own: settings.into_iter().filter(|&setting| own.is_set(setting)).collect() }
    }
}

impl Call {
    /// Whether it is one of the queries with which scripts look at everything.
    pub fn is_look(&self) -> bool {
        matches!(self, Self::LookAtAgent(..) | Self::LookAtPool(_) | Self::KeyOf(_) | Self::CooldownLeft(..))
    }

    pub fn on(&self, arbiter: &mut ArbiterIn<impl StorageMut>) -> Answer {
        match *self {
            Self::Tick(dt) => {
                arbiter.tick(dt);
                Answer::Events(arbiter.events().collect())
            }
            Self::Request(agent, ref terms) => Answer::Status(arbiter.request(agent, terms.ask())),
            Self::Switch(agent, ref terms) => Answer::Status(arbiter.switch(agent, terms.ask())),
            Self::Poll(agent, ref terms) => {
                let ask = terms.ask();
                Answer::Status(arbiter.poll(agent, ask).unwrap_or_else(|| arbiter.request(agent, ask)))
            }
            Self::WouldGrant(agent, ref terms) => {
                Answer::Forecast(arbiter.would_grant(agent, terms.ask()).map_err(|obstacle| obstacle.reason))
            }
            Self::Status(agent, which) => Answer::Status(arbiter.status(agent, which)),
            Self::Holds(agent, which) => Answer::Holds(arbiter.holds(agent, which)),
            Self::Lock(agent, which) => Answer::Outcome(arbiter.lock(agent, which).into()),
            Self::Unlock(agent, which) => Answer::Outcome(arbiter.unlock(agent, which).into()),
            Self::Refresh(agent, which) => Answer::Outcome(arbiter.refresh(agent, which).into()),
            Self::Release(agent, which) => Answer::Outcome(arbiter.release(agent, which)),
            Self::ReleaseWithGap(agent, which, gap) => Answer::Outcome(arbiter.release_with_gap(agent, which, gap)),
            Self::ReleaseAll(agent) => Answer::Outcome(arbiter.release_all(agent)),
            Self::Revoke(agent) => Answer::Outcome(arbiter.revoke(agent)),
            Self::RevokeFor(agent, ref lanes, time) => Answer::Outcome(arbiter.revoke_for(agent, lanes, time)),
            Self::Shove(agent, pool, distance) => Answer::Outcome(arbiter.shove(agent, pool, distance).into()),
            Self::AddAgent(agent) => Answer::Set(arbiter.add_agent(agent)),
            Self::RemoveAgent(agent) => Answer::Set(arbiter.remove_agent(agent)),
            Self::Tie(agent, pool) => Answer::Set(arbiter.tie(agent, pool)),
            Self::SpawnAgent(key) => Answer::NewAgent(arbiter.spawn_agent(key)),
            Self::SetKey(agent, key) => Answer::Set(arbiter.set_key(agent, key)),
            Self::KeyOf(agent) => Answer::Key(arbiter.key_of(agent)),
            Self::SetOwner(pool, owner) => Answer::Set(arbiter.set_owner(pool, owner)),
            Self::SweepKeys(gone) => {
                arbiter.sweep_keys(|key| key != gone);
                Answer::Nothing
            }
            Self::Sweep(ref gone) => {
                arbiter.sweep(|agent| !gone.contains(&agent));
                Answer::Nothing
            }
            Self::AddPool(None, rules) => Answer::NewPool(arbiter.add_pool(rules)),
            Self::AddPool(Some(parent), rules) => Answer::NewPool(arbiter.add_child(parent, rules)),
            Self::AddCrossing(parent, second, rules) => Answer::NewPool(arbiter.add_crossing(parent, second, rules)),
            Self::MovePool(pool, parent) => Answer::Set(arbiter.move_pool(pool, parent)),
            Self::MergePools(from, into) => Answer::Set(arbiter.merge_pools(from, into)),
            Self::ClearLine(pool) => Answer::Set(arbiter.clear_line(pool)),
            Self::SetRules(pool, rules) => Answer::Set(arbiter.set_rules(pool, rules)),
            Self::RemovePool(pool) => Answer::Set(arbiter.remove_pool(pool)),
            Self::AddCooldown(scope, time) => Answer::NewCooldown(arbiter.add_cooldown(scope, time)),
            Self::AddCooldownFromEnd(scope, time) => Answer::NewCooldown(arbiter.add_cooldown_from_end(scope, time)),
            Self::RemoveCooldown(cooldown) => Answer::Set(arbiter.remove_cooldown(cooldown)),
            Self::CooldownLeft(agent, cooldown) => Answer::Left(arbiter.cooldown_left(agent, cooldown)),
            Self::SetCooldownLeft(agent, cooldown, left) => {
                Answer::Set(arbiter.set_cooldown_left(agent, cooldown, left))
            }
            Self::SetCooldown(cooldown, time) => Answer::Set(arbiter.set_cooldown(cooldown, time)),
            Self::SetCapacity(pool, capacity) => Answer::Set(arbiter.set_capacity(pool, capacity)),
            Self::SetBlocked(pool, slots) => Answer::Set(arbiter.set_blocked(pool, slots)),
            Self::SetBypass(pool, bypassed) => Answer::Set(arbiter.set_bypass(pool, bypassed)),
            Self::Shut(pool, time) => Answer::Set(arbiter.shut(pool, time)),
            Self::Reopen(pool) => Answer::Set(arbiter.reopen(pool)),
            Self::RevokePool(pool) => Answer::Set(arbiter.revoke_pool(pool)),
            Self::RevokeExcess(pool) => Answer::Set(arbiter.revoke_excess(pool)),
            Self::SetSeed(seed) => {
                arbiter.set_seed(seed);
                Answer::Nothing
            }
            Self::LookAtPool(pool) => Answer::Pool(look_at(arbiter, pool)),
            Self::LookAtAgent(agent, lane) => {
                Answer::Agent(arbiter.status(agent, lane), arbiter.agent_stats(agent, lane))
            }
            Self::Reload(_) => Answer::Nothing,
        }
    }
}

fn look_at(arbiter: &ArbiterIn<impl StorageMut>, pool: Pool) -> Result<Box<PoolSight>, Error> {
    Ok(Box::new(PoolSight {
        stats: arbiter.pool_stats(pool)?,
        availability: arbiter.availability(pool)?,
        holders: arbiter.holders(pool).collect(),
        waiters: arbiter.waiters(pool).collect(),
        parent: arbiter.parent(pool)?,
        second_parent: arbiter.second_parent(pool)?,
        is_short: arbiter.is_short(pool)?,
        owner: arbiter.owner(pool)?,
        rules: arbiter.rules(pool).map(|rules| RulesSight::new(rules, rules))?,
        pools_in_use: arbiter.sizes().pools - arbiter.spare_pools(),
    }))
}
