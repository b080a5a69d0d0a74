//! Adding, reading, setting and removing cooldowns.

use core::time::Duration;

use super::ArbiterIn;
use crate::api::error::Error;
use crate::api::handle::{Agent, Cooldown, Lane};
use crate::api::rules::{PoolRules, Scope};
use crate::api::time::{Delay, Span};
use crate::pools::Kind;
use crate::store::storage::{Storage, StorageMut};
use crate::tick::cooldowns;

impl<S: StorageMut> ArbiterIn<S> {
    /// Adds a cooldown that runs for `time` from the start of each turn that names it.
    ///
    /// It takes one row of the pool table: add one for each kind of attack, not each enemy.
    ///
    /// ```
    /// # use combat_tokens::{Arbiter, Ask, PoolRules, Scope};
    /// # use core::time::Duration;
    /// # let mut arbiter = Arbiter::<8, 4>::new();
    /// # let player = arbiter.add_pool(PoolRules::budget(2))?;
    /// let grenade = arbiter.add_cooldown(Scope::Personal, Duration::from_secs(2)..=Duration::from_secs(5))?;
    /// let grenade_or_rifle = Ask::new(player).cooldown(grenade).fallback();
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    pub fn add_cooldown(&mut self, scope: Scope, time: impl Into<Delay>) -> Result<Cooldown, Error> {
        self.add_cooldown_of(Kind::Cooldown { scope, from_end: false }, time.into())
    }

    /// Adds a cooldown that nobody can have while a ticket that names it lasts, and that then runs for `time`.
    ///
    /// It starts however the ticket ends. Until then, a shared one takes one of its holder's four timers.
    pub fn add_cooldown_from_end(&mut self, scope: Scope, time: impl Into<Delay>) -> Result<Cooldown, Error> {
        self.add_cooldown_of(Kind::Cooldown { scope, from_end: true }, time.into())
    }

    fn add_cooldown_of(&mut self, kind: Kind, time: Delay) -> Result<Cooldown, Error> {
        self.fight.pools.add(Some(kind), None, &rules_for(time)?, self.fight.clock.now).map(Cooldown::new)
    }

    /// Changes a cooldown's length, from its next start.
    pub fn set_cooldown(&mut self, cooldown: Cooldown, time: impl Into<Delay>) -> Result<(), Error> {
        self.check_cooldown(cooldown)?;
        rules_for(time.into()).map(|rules| self.fight.pools.set_rules(cooldown.id(), &rules))
    }

    /// Has a cooldown run for `time` from now, for this agent or, if it is shared, for all. Zero ends it.
    ///
    /// One that is still waiting for its ticket to end is left as it is.
    pub fn set_cooldown_left(&mut self, agent: Agent, cooldown: Cooldown, time: Duration) -> Result<(), Error> {
        let (index, _) = self.fight.rows.find(agent, Lane::ATTACK)?;
        let ready_at = Span::new(time).after(self.fight.clock.now);
        self.check_cooldown(cooldown)?;
        cooldowns::set(&mut self.fight, index, cooldown, ready_at)
    }

    /// Removes a cooldown, and strikes it from the asks that wait. It looks at every agent.
    ///
    /// A new ask that names it is refused, until a later cooldown gets its row and so its handle. Drop the handle.
    pub fn remove_cooldown(&mut self, cooldown: Cooldown) -> Result<(), Error> {
        self.check_cooldown(cooldown).map(|()| cooldowns::remove(&mut self.fight, cooldown))
    }
}

fn rules_for(time: Delay) -> Result<PoolRules, Error> {
    let rules = PoolRules::default().gap_after_grant(time);
    rules.check(1).map(|()| rules)
}

impl<S: Storage> ArbiterIn<S> {
    /// How long a cooldown has to run for an agent. It is `Duration::MAX` while it waits for its ticket to end.
    pub fn cooldown_left(&self, agent: Agent, cooldown: Cooldown) -> Result<Duration, Error> {
        let (fight, (index, _)) = (&self.fight, self.fight.rows.find(agent, Lane::ATTACK)?);
        self.check_cooldown(cooldown)?;
        Ok(Span::between(fight.clock.now, fight.cooldowns.ends_at(&fight.pools, index, cooldown)).into())
    }

    pub(crate) fn check_cooldown(&self, cooldown: Cooldown) -> Result<(), Error> {
        if self.fight.pools.is_cooldown(cooldown) { Ok(()) } else { Err(Error::UnknownCooldown) }
    }
}
