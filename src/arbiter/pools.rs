//! Adding, retuning, moving and removing pools.

use super::ArbiterIn;
use crate::api::error::Error;
use crate::api::handle::Pool;
use crate::api::rules::PoolRules;
use crate::pools::Traits;
use crate::store::storage::{Storage, StorageMut};
use crate::tick::{remove, reshape, retune, spans, take_in};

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

    /// Adds a pool below two others of one tree, for limits that cross. A grant draws on both, or on neither.
    ///
    /// It inherits from `parent`, and its agents wait in that pool's line, so make `parent` the one that more crossings
    /// share. It can have no children, and goes when either parent does.
    ///
    /// ```
    /// # use combat_tokens::{Arbiter, Ask, PoolRules};
    /// # let mut arbiter = Arbiter::<8, 4>::new();
    /// let level = arbiter.add_pool(PoolRules::default())?;
    /// let player = arbiter.add_child(level, PoolRules::budget(2))?;
    /// let fireballs = arbiter.add_child(level, PoolRules::budget(1))?;
    /// let fireball_at_player = arbiter.add_crossing(fireballs, player, PoolRules::default())?;
    /// let fireball_or_punch = Ask::new(fireball_at_player).fallback_to(player);
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    pub fn add_crossing(&mut self, parent: Pool, second: Pool, rules: PoolRules) -> Result<Pool, Error> {
        let pools = &self.fight.pools;
        let (parent, second) = (pools.id_of(parent)?, pools.id_of(second)?);
        pools.check_crossing([parent, second], !rules.slots.is_empty(), |id| pools[id].is(Traits::OWNS_SLOTS))?;
        if pools[second].is(Traits::CROSSES | Traits::GROUPED) {
            return Err(Error::NotALeaf);
        } else if pools[second].is(Traits::BYPASSED) {
            return Err(Error::BypassedParent);
        }
        let pool = self.add(Some(parent), rules)?;
        self.fight.pools.cross(pool.id(), second);
        spans::entangle(&mut self.fight, parent);
        Ok(pool)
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
        if new != *old || new.origins.own != old.origins.own {
            let checked = self.check_rules(pool, rules)?;
            retune::set_rules(&mut self.fight, id, &checked);
        }
        Ok(())
    }

    /// Removes a pool and all below it. The pools above are refunded, and the next tick reports each claim that ended.
    pub fn remove_pool(&mut self, pool: Pool) -> Result<(), Error> {
        let id = self.fight.pools.id_of(pool)?;
        take_in::calls(&mut self.fight);
        remove::pool(&mut self.fight, id);
        Ok(())
    }

    /// Moves a pool, with all below it, under another parent or none. No ticket or place in line is lost.
    ///
    /// An excess is treated as after a lowered capacity. A ticket whose slot is taken in its new place goes on as
    /// [bypassed](crate::Ticket::bypassed). The pool inherits from its new parent, whose lane must be its own.
    pub fn move_pool(&mut self, pool: Pool, parent: Option<Pool>) -> Result<(), Error> {
        let pools = &self.fight.pools;
        let (id, parent) = (pools.id_of(pool)?, parent.map(|parent| pools.id_of(parent)).transpose()?);
        reshape::move_pool(&mut self.fight, id, parent)
    }

    /// Moves the tickets, waiters and ties of `from` to `into`, as in a [move](Self::move_pool), and removes `from`.
    ///
    /// Neither may have children. Agents ask `into` from now on, and the [`Ticket`](crate::Ticket)s that they have stay good.
    pub fn merge_pools(&mut self, from: Pool, into: Pool) -> Result<(), Error> {
        let (from, into) = (self.fight.pools.id_of(from)?, self.fight.pools.id_of(into)?);
        reshape::merge(&mut self.fight, from, into)
    }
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

    /// The other pool above a [crossing](Self::add_crossing).
    #[inline]
    pub fn second_parent(&self, pool: Pool) -> Result<Option<Pool>, Error> {
        let pools = &self.fight.pools;
        pools.id_of(pool).map(|id| pools.second_parent(id).map(|second| pools.handle(second)))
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
