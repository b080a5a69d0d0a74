//! Adding, retuning and removing pools and cooldowns.

use crate::state::heap::Key;
use crate::state::pool::{Detail, LINE, MAX_DEPTH, PoolRow, Traits};
use crate::state::storage::{Storage, StorageMut};
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::error::Error;
use crate::types::handle::{Cooldown, Pool};
use crate::types::rules::{Grant, Order, PoolRules, Scope};
use crate::types::status::End;
use crate::types::time::{Delay, Span};

impl<S: StorageMut> ArbiterIn<S> {
    /// Adds a pool with no parent.
    pub fn add_pool(&mut self, rules: PoolRules) -> Result<Pool, Error> {
        self.add(None, &rules)
    }

    /// Adds a pool below `parent`. A grant draws on a pool and all above it, or on none.
    ///
    /// A tree has one line, so the child's `lane`, `grant` and `order` must be the parent's. Pools nest eight deep, and
    /// one pool on each path may have slots.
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
        self.add(Some(self.id_of(parent)?), &rules)
    }

    fn add(&mut self, parent: Option<usize>, rules: &PoolRules) -> Result<Pool, Error> {
        self.check_rules(parent, rules)?;
        let id = self.take_row()?;
        self.header.generation = self.header.generation.checked_add(1).unwrap_or(1);
        let now = self.header.now;
        let pool = &mut self.pools[id];
        (pool.generation, pool.traits, pool.idle_clock) = (self.header.generation, Traits::IDLE, now);
        self.attach(id, parent);
        self.apply_rules(id, rules);
        Ok(self.handle(id))
    }

    pub(crate) fn attach(&mut self, id: usize, parent: Option<usize>) {
        let Some(parent) = parent else { return };
        self.pools[id].parent = parent as u16 + 1;
        self.pools[parent].traits.insert(Traits::HAS_CHILDREN);
        let mut children = self.details[parent].children;
        children.push(&mut self.details, id);
        self.details[parent].children = children;
    }

    pub(crate) fn check_free_rows(&self, rows: usize) -> Result<(), Error> {
        let never_used = self.sizes().pools - self.header.pool_end as usize;
        let freed = self.header.vacancies.iter(&self.details).take(rows).count();
        if never_used + freed < rows { Err(Error::PoolTableFull) } else { Ok(()) }
    }

    /// The lowest free row, so that an arbiter and its restored snapshot hand out the same handles.
    fn take_row(&mut self) -> Result<usize, Error> {
        let id = self.header.vacancies.pop(&mut self.details).unwrap_or(self.header.pool_end as usize);
        if id == self.sizes().pools {
            return Err(Error::PoolTableFull);
        }
        self.header.pool_end = self.header.pool_end.max(id as u32 + 1);
        self.details[id] = Detail::default();
        Ok(id)
    }

    pub(crate) fn free_row(&mut self, id: usize) {
        (self.pools[id], self.details[id], self.deferring[id]) = (PoolRow::default(), Detail::default(), 0);
        // Only roots are woken, and the row's next pool may be a child.
        self.woken().remove(id);
        self.header.vacancies.push(&mut self.details, id, Key { id: id as u32, ..Key::default() });
    }

    /// Stores checked rules, and all that is derived from them.
    pub(crate) fn apply_rules(&mut self, id: usize, rules: &PoolRules) {
        let (pool, detail) = (&mut self.pools[id], &mut self.details[id]);
        let could_steal = core::mem::replace(&mut detail.rules, *rules).steal.is_some();
        (pool.capacity, pool.lane, pool.grant, pool.order) = (rules.capacity, rules.lane, rules.grant, rules.order);
        pool.open_slots = rules.slots.bits() & !detail.blocked;
        let [after_grant, after_ends @ ..] = rules.gaps.all().map(|gap| gap != Delay::NONE);
        let refills = rules.refill != Span::ZERO || detail.refilling.get() != 0;
        pool.traits.set(Traits::SLOTS, !rules.slots.is_empty());
        pool.traits.set(Traits::OWNS_SLOTS, pool.is(Traits::SLOTS | Traits::OWNS_SLOTS));
        pool.traits.set(Traits::SPACED, after_grant || rules.pressure.is_some());
        pool.traits.set(Traits::PACED, refills || after_ends.contains(&true));
        pool.traits.set(Traits::REISSUE, rules.reissue_delay() != Span::ZERO);
        let usual = pool.parent == 0 && rules.grant == Grant::AtTick && rules.order == Order::Fair;
        pool.traits.set(Traits::UNUSUAL, !usual);
        pool.set_lease(rules.lease);
        let defers = rules.grant == Grant::AtTick && pool.generation != 0 && !pool.is(Traits::REISSUE);
        self.deferring[id] = if defers { self.handle(id).to_bits() } else { 0 };
        if could_steal != rules.steal.is_some() {
            self.count_thieves(self.root_of(id), !could_steal);
        }
    }

    fn count_thieves(&mut self, root: usize, one_more: bool) {
        let thieves = &mut self.details[root].thieves;
        *thieves = if one_more { *thieves + 1 } else { *thieves - 1 };
        if (*thieves != 0) != self.pools[root].is(Traits::THIEVES) {
            self.pools[root].traits.toggle(Traits::THIEVES);
            self.subtree(root).for_each(|id| self.stirred().insert::<ALONE>(id));
        }
    }

    /// Replaces a live pool's rules. No ticket is lost: if a time limit shrinks, live leases start again from now.
    ///
    /// The lane cannot change. A root's `grant` and `order` carry over to the pools below it, and a child's must stay
    /// its parent's. If the new rules have no line, the waiters are told [`End::PoolRemoved`].
    pub fn set_rules(&mut self, pool: Pool, rules: PoolRules) -> Result<(), Error> {
        let top = self.id_of(pool)?;
        let inherited = |below: &PoolRules| below.grant(rules.grant).order(rules.order);
        self.check_rules(self.pools[top].parent(), &rules)?;
        if rules.lane != pool.lane() {
            return Err(Error::LaneChanged);
        }
        for id in self.subtree(top).skip(1) {
            inherited(&self.details[id].rules).check(self.sizes().lanes)?;
            if !rules.slots.is_empty() && self.pools[id].is(Traits::OWNS_SLOTS) {
                return Err(Error::SlotsTwice);
            }
        }
        self.take_in();
        self.spare_leases(top, &rules);
        if rules.pressure.is_none() {
            self.details[top].calm_at.set(0);
        }
        if rules.grant != Grant::SpotOrQueue {
            self.pools[top].word.update::<ALONE>(|word| word & !LINE);
        }
        self.for_subtree(top, |arbiter, id| {
            let rules = if id == top { rules } else { inherited(&arbiter.details[id].rules) };
            arbiter.apply_rules(id, &rules);
            if rules.grant == Grant::SpotOrRefuse {
                arbiter.end_waits(id);
            }
            arbiter.pools[id].line.iter(&arbiter.books).for_each(|row| arbiter.changed().insert::<ALONE>(row));
        });
        let next_unit = rules.refill.after(self.header.now);
        self.details[top].refill_at.update::<ALONE>(|due| due.min(next_unit));
        self.reconsider(top);
        Ok(())
    }

    /// Renews a pool's tickets if `rules` would end any of them sooner.
    fn spare_leases(&mut self, id: usize, rules: &PoolRules) {
        let limits = |rules: &PoolRules| [rules.lease, rules.pickup, rules.lease_when_locked(rules.lease)];
        let shrinks = limits(rules).into_iter().zip(limits(&self.details[id].rules)).any(|(new, old)| new < old);
        for row in self.pools[id].holders.iter(&self.books) {
            if shrinks {
                self.notes[row].renewed_at.set(self.header.now);
            }
            self.changed().insert::<ALONE>(row);
        }
    }

    /// Removes a pool and all below it. The pools above are refunded, and the next tick reports each claim that ended.
    pub fn remove_pool(&mut self, pool: Pool) -> Result<(), Error> {
        let top = self.id_of(pool)?;
        self.take_in();
        self.for_subtree(top, |arbiter, id| {
            arbiter.end_waits(id);
            arbiter.end_tickets(id, End::PoolRemoved);
        });
        let mut next = Some(top);
        while let Some(id) = next {
            next = self.details[id].children.first().or_else(|| self.detach(id).filter(|_| id != top));
        }
        Ok(())
    }

    /// Frees a pool that has no claims and no children, and returns its parent.
    fn detach(&mut self, id: usize) -> Option<usize> {
        let parent = self.pools[id].parent();
        if let Some(parent) = parent {
            if self.details[id].rules.steal.is_some() {
                self.count_thieves(self.root_of(id), false);
            }
            let mut children = self.details[parent].children;
            children.remove(&mut self.details, id);
            self.details[parent].children = children;
            self.pools[parent].traits.set(Traits::HAS_CHILDREN, children.first().is_some());
        }
        self.free_row(id);
        parent
    }

    fn end_waits(&mut self, id: usize) {
        while let Some(row) = self.pools[id].line.first().or(self.details[id].parked.first()) {
            self.seize(row, End::PoolRemoved);
        }
    }

    pub(super) fn end_tickets(&mut self, id: usize, end: End) {
        while let Some(row) = self.pools[id].holders.first() {
            self.seize(row, end);
        }
    }

    pub(super) fn for_subtree(&mut self, top: usize, mut visit: impl FnMut(&mut Self, usize)) {
        let mut next = Some(top);
        while let Some(id) = next {
            visit(self, id);
            next = self.next_below(top, id);
        }
    }

    /// After a change to what a pool can give: has the next tick look again at everyone who waits on it.
    pub(super) fn reconsider(&mut self, top: usize) {
        for id in self.subtree(top) {
            self.stirred().insert::<ALONE>(id);
            self.details[id].parked.iter(&self.books).for_each(|row| self.changed().insert::<ALONE>(row));
        }
    }

    /// Adds a cooldown that runs for `time` from each grant that names it.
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
        let rules = self.cooldown_rules(time.into())?;
        let id = self.take_row()?;
        self.pools[id].traits =
            if scope == Scope::Shared { Traits::SHARED_COOLDOWN } else { Traits::PERSONAL_COOLDOWN };
        self.apply_rules(id, &rules);
        Ok(Cooldown::new(id))
    }

    /// Changes a cooldown's length, from its next start.
    pub fn set_cooldown(&mut self, cooldown: Cooldown, time: impl Into<Delay>) -> Result<(), Error> {
        if !self.is_cooldown(cooldown) {
            return Err(Error::UnknownCooldown);
        }
        self.apply_rules(cooldown.id(), &self.cooldown_rules(time.into())?);
        Ok(())
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// A pool's rules as they stand.
    pub fn rules(&self, pool: Pool) -> Result<PoolRules, Error> {
        Ok(self.details[self.id_of(pool)?].rules)
    }

    /// The pool above this one.
    pub fn parent(&self, pool: Pool) -> Result<Option<Pool>, Error> {
        Ok(self.pools[self.id_of(pool)?].parent().map(|id| self.handle(id)))
    }

    /// Every pool, by index.
    pub fn pools(&self) -> impl Iterator<Item = Pool> + Clone {
        (0..self.header.pool_end as usize).filter(|&id| self.pools[id].generation != 0).map(|id| self.handle(id))
    }

    fn cooldown_rules(&self, time: Delay) -> Result<PoolRules, Error> {
        let rules = PoolRules::default().gap_after_grant(time);
        rules.check(self.sizes().lanes).map(|()| rules)
    }

    fn check_rules(&self, parent: Option<usize>, rules: &PoolRules) -> Result<(), Error> {
        rules.check(self.sizes().lanes)?;
        let Some(parent) = parent else { return Ok(()) };
        let above = &self.pools[parent];
        if (rules.lane, rules.grant, rules.order) != (above.lane, above.grant, above.order) {
            Err(Error::DiffersFromParent)
        } else if above.is(Traits::BYPASSED) {
            Err(Error::BypassedParent)
        } else if self.path(parent).count() == MAX_DEPTH {
            Err(Error::TooDeep)
        } else if !rules.slots.is_empty() && self.path(parent).any(|id| self.pools[id].is(Traits::OWNS_SLOTS)) {
            Err(Error::SlotsTwice)
        } else {
            Ok(())
        }
    }
}
