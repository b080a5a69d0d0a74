//! Adding, retuning and removing pools and cooldowns.

use super::ArbiterIn;
use crate::api::error::Error;
use crate::api::handle::{Cooldown, Pool};
use crate::api::rules::{PoolRules, Scope};
use crate::api::time::Delay;
use crate::store::storage::{Storage, StorageMut};
use crate::tick::{remove, retune, take_in};

impl<S: StorageMut> ArbiterIn<S> {
    /// Adds a pool with no parent.
    pub fn add_pool(&mut self, rules: PoolRules) -> Result<Pool, Error> {
        self.add(None, rules)
    }

    /// Adds a pool below `parent`. A grant draws on a pool and all above it, or on none.
    ///
    /// The child inherits each [`Setting`](crate::Setting) that it leaves unset. A tree has one line, so it cannot set
    /// another `lane`, `grant` or `order`. Pools nest eight deep, and one pool on each path may have slots.
    ///
    /// ```
    /// # use combat_tokens::{Arbiter, PoolRules};
    /// # let mut arbiter = Arbiter::<8, 4>::new();
    /// let level = arbiter.add_pool(PoolRules::budget(3))?;
    /// let first_player = arbiter.add_child(level, PoolRules::budget(2))?;
    /// let second_player = arbiter.add_child(level, PoolRules::budget(2))?;
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    pub fn add_child(&mut self, parent: Pool, rules: PoolRules) -> Result<Pool, Error> {
        self.add(Some(self.fight.pools.id_of(parent)?), rules)
    }

    fn add(&mut self, parent: Option<usize>, rules: PoolRules) -> Result<Pool, Error> {
        let (lanes, fight) = (self.sizes().lanes, &mut self.fight);
        let rules = fight.pools.resolve(parent, rules, lanes)?;
        let id = fight.pools.add(None, parent, &rules, fight.clock.now)?;
        fight.contests.reset(&fight.pools, id);
        Ok(fight.pools.handle(id))
    }

    /// Replaces a live pool's rules. No ticket is lost: if a lease shrinks, live ones start again from now.
    ///
    /// The lane cannot change. The pools below inherit from the new rules, and always follow their `grant` and `order`.
    /// If the new rules have no line, the waiters are told [`End::PoolRemoved`](crate::End::PoolRemoved). Rules that are
    /// the same as before cost nothing.
    pub fn set_rules(&mut self, pool: Pool, rules: PoolRules) -> Result<(), Error> {
        let (id, pools) = (self.fight.pools.id_of(pool)?, &self.fight.pools);
        let (old, new) = (pools.rules(id), pools.resolve(pools[id].parent(), rules, self.sizes().lanes)?);
        if new.lane != old.lane {
            Err(Error::LaneChanged)
        } else if new == *old && new.origins.own == old.origins.own {
            Ok(())
        } else {
            retune::set_rules(&mut self.fight, id, &new)
        }
    }

    /// Removes a pool and all below it. The pools above are refunded, and the next tick reports each claim that ended.
    pub fn remove_pool(&mut self, pool: Pool) -> Result<(), Error> {
        let id = self.fight.pools.id_of(pool)?;
        take_in::calls(&mut self.fight);
        remove::pool(&mut self.fight, id);
        Ok(())
    }

    /// Adds a cooldown that runs for `time` from the start of each turn that names it.
    ///
    /// It takes one row of the pool table for the life of the arbiter: add one for each kind of attack, not each enemy.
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
        let rules = cooldown_rules(time.into())?;
        self.fight.pools.add(Some(scope), None, &rules, self.fight.clock.now).map(Cooldown::new)
    }

    /// Changes a cooldown's length, from its next start.
    pub fn set_cooldown(&mut self, cooldown: Cooldown, time: impl Into<Delay>) -> Result<(), Error> {
        if !self.fight.pools.is_cooldown(cooldown) {
            return Err(Error::UnknownCooldown);
        }
        cooldown_rules(time.into()).map(|rules| self.fight.pools.set_rules(cooldown.id(), &rules))
    }
}

fn cooldown_rules(time: Delay) -> Result<PoolRules, Error> {
    let rules = PoolRules::default().gap_after_grant(time);
    rules.check(1).map(|()| rules)
}

impl<S: Storage> ArbiterIn<S> {
    /// A pool's rules as they stand, with what it inherits filled in.
    pub fn rules(&self, pool: Pool) -> Result<PoolRules, Error> {
        self.fight.pools.id_of(pool).map(|id| *self.fight.pools.rules(id))
    }

    /// The pool above this one.
    #[inline]
    pub fn parent(&self, pool: Pool) -> Result<Option<Pool>, Error> {
        let pools = &self.fight.pools;
        pools.id_of(pool).map(|id| pools[id].parent().map(|parent| pools.handle(parent)))
    }

    /// Every pool, by index.
    pub fn pools(&self) -> impl Iterator<Item = Pool> + Clone {
        let pools = &self.fight.pools;
        (0..pools.end()).filter(|&id| pools.is_pool(id)).map(|id| pools.handle(id))
    }

    /// How many more pools and cooldowns there is room for.
    pub fn spare_pools(&self) -> usize {
        self.fight.pools.spare()
    }
}
