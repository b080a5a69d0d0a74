//! Adding, retuning and removing rows, and walks over the tree.

use core::iter;

use super::{Detail, Gate, PoolRow, Pools, SALT, Traits};
use crate::api::error::Error;
use crate::api::handle::Pool;
use crate::api::inherit::Setting;
use crate::api::rules::{Grant, Order, PoolRules, Scope};
use crate::api::time::{Delay, Instant, NEVER, Span};
use crate::shape;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

pub(crate) const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Pool { generation: u32 },
    Cooldown { scope: Scope, from_end: bool },
}

impl Kind {
    pub fn traits(self) -> Traits {
        let Self::Cooldown { scope, from_end } = self else { return Traits::empty() };
        let scope = if scope == Scope::Shared { Traits::SHARED_COOLDOWN } else { Traits::PERSONAL_COOLDOWN };
        if from_end { scope | Traits::PERSONAL_COOLDOWN | Traits::FROM_END } else { scope }
    }
}

/// Whether a pool may be below others with these traits, from its parent up.
pub(crate) fn check_child(owns_slots: bool, above: impl Iterator<Item = Traits>) -> Result<(), Error> {
    let (mut depth, mut all) = (0, Traits::empty());
    for traits in above.take(MAX_DEPTH) {
        (depth, all) = (depth + 1, all | traits);
    }
    if all.contains(Traits::BYPASSED) {
        Err(Error::BypassedParent)
    } else if all.intersects(Traits::CROSSES | Traits::GROUPED) {
        Err(Error::NotALeaf)
    } else if depth == MAX_DEPTH {
        Err(Error::TooDeep)
    } else if owns_slots && all.contains(Traits::OWNS_SLOTS) {
        Err(Error::SlotsTwice)
    } else {
        Ok(())
    }
}

impl<S: Storage> Pools<S> {
    #[inline(always)]
    fn up_from(&self, mut next: Option<usize>) -> impl Iterator<Item = usize> + Clone {
        iter::from_fn(move || next.inspect(|&id| next = self[id].parent()))
    }

    /// A pool and its ancestors, from the pool up.
    #[inline(always)]
    pub fn path(&self, pool: usize) -> impl Iterator<Item = usize> + Clone {
        self.up_from(Some(pool))
    }

    /// The pool after `pool` in a walk over `top` and all below it, parents first. It leaves out what is below `pool`
    /// unless `descend`.
    #[inline(always)]
    pub fn next_below(&self, top: usize, pool: usize, descend: bool) -> Option<usize> {
        if descend && self[pool].is(Traits::HAS_CHILDREN) {
            return self.details[pool].children.first();
        }
        // With no parent it is `top`, and saying so lets the compiler drop the walk for a pool that is a whole tree.
        self[pool].parent()?;
        self.path(pool).take_while(|&at| at != top).find_map(|at| self.details[at].siblings.next.get())
    }

    /// A pool and all below it.
    #[inline(always)]
    pub fn subtree(&self, top: usize) -> impl Iterator<Item = usize> + Clone {
        iter::successors(Some(top), move |&pool| self.next_below(top, pool, true))
    }

    pub fn first_child(&self, id: usize) -> Option<usize> {
        self.details[id].children.first()
    }

    /// No pool or cooldown has had a row this high.
    pub fn end(&self) -> usize {
        self.counts.end as usize
    }

    pub fn spare(&self) -> usize {
        self.count() - self.counts.in_use as usize
    }

    pub fn last_generation(&self) -> u32 {
        self.counts.generation
    }

    pub fn kind(&self, id: usize) -> Option<Kind> {
        let scope = if self[id].is(Traits::SHARED_COOLDOWN) { Scope::Shared } else { Scope::Personal };
        let from_end = self[id].is(Traits::FROM_END);
        let cooldown = self[id].is(Traits::COOLDOWN).then_some(Kind::Cooldown { scope, from_end });
        cooldown.or(self.is_pool(id).then(|| Kind::Pool { generation: self.handle(id).generation() }))
    }

    /// `rules` as a pool below `parent` would have them, if it may.
    pub fn resolve(&self, parent: Option<usize>, rules: PoolRules, lanes: usize) -> Result<PoolRules, Error> {
        let above = parent.map(|parent| self.rules(parent));
        let rules = rules.under(above);
        rules.check(lanes)?;
        if above.is_some_and(|above| !rules.shares_line_with(above)) {
            return Err(Error::DiffersFromParent);
        }
        self.check_below(parent, !rules.slots.is_empty()).map(|()| rules)
    }

    /// Whether a pool may be below `parent`, if it has slots or has had them.
    pub fn check_below(&self, parent: Option<usize>, owns_slots: bool) -> Result<(), Error> {
        check_child(owns_slots, self.up_from(parent).map(|id| self.rows[id].traits))
    }
}

impl<S: StorageMut> Pools<S> {
    /// Adds a pool with resolved rules, or a `cooldown`. It takes the lowest free row, so that an arbiter
    /// and its restored snapshot hand out the same handles.
    pub fn add(
        &mut self,
        cooldown: Option<Kind>,
        parent: Option<usize>,
        rules: &PoolRules,
        now: Instant,
    ) -> Result<usize, Error> {
        let id = self.vacant.next(0).unwrap_or(self.end());
        if id == self.count() {
            return Err(Error::PoolTableFull);
        }
        if cooldown.is_none() {
            self.counts.generation = self.counts.generation.checked_add(1).unwrap_or(1);
        }
        self.occupy(id, cooldown.unwrap_or(Kind::Pool { generation: self.counts.generation }), rules);
        self.rows[id].idleness.set(true, now);
        self.set_parent(id, parent);
        self.set_rules(id, rules);
        Ok(id)
    }

    /// Fills a free row. It still has to be given its parent, and then its rules.
    pub fn occupy(&mut self, id: usize, kind: Kind, rules: &PoolRules) {
        (self.end()..id).for_each(|skipped| self.vacant.insert::<ALONE>(skipped));
        self.vacant.remove(id);
        (self.counts.end, self.counts.in_use) = (self.counts.end.max(id as u32 + 1), self.counts.in_use + 1);
        self.details[id] = Detail { rules: *rules, ..Detail::default() };
        if let Kind::Pool { generation } = kind {
            self.gates[id] = Gate::new(Pool::new(id, generation, rules.lane), rules);
        }
        self.rows[id].traits = kind.traits();
        self.counts.traits |= kind.traits();
    }

    /// It changes only the links. All that follows from a pool's place comes with its rules.
    pub fn set_parent(&mut self, id: usize, parent: Option<usize>) {
        if let Some(old) = self[id].parent() {
            let mut children = self.details[old].children;
            children.remove(&mut self.details, id);
            self.details[old].children = children;
            self.rows[old].traits.set(Traits::HAS_CHILDREN, children.first().is_some());
        }
        self.rows[id].parent = parent.map_or(0, |parent| parent as u16 + 1);
        self.rows[id].traits.set(Traits::HAS_PARENT, parent.is_some());
        let Some(parent) = parent else { return };
        self.rows[parent].traits.insert(Traits::HAS_CHILDREN);
        let mut children = self.details[parent].children;
        children.push(&mut self.details, id);
        self.details[parent].children = children;
    }

    /// Stores checked rules, and all that is derived from them. A parent's must be set before its children's.
    pub fn set_rules(&mut self, id: usize, rules: &PoolRules) {
        let parent = self[id].parent();
        let (root, above) = parent.map_or((id, Traits::empty()), |at| (self.root_of(at), self.rows[at].traits));
        if self.is_pool(id) {
            self.gates[id] = Gate::new(self.handle(id), rules);
        }
        let (pool, detail) = (&mut self.rows[id], &mut self.details[id]);
        self.counts.spoils_terms |= !rules.slots.contains(detail.rules.slots);
        (detail.rules, pool.root, pool.open_slots) = (*rules, root as u16, rules.slots.bits() & !detail.blocked);
        (pool.capacity, pool.lease, pool.order) = (rules.capacity, rules.lease, rules.order);
        pool.bound = rules.look_ahead.bound();
        let [after_grant, after_ends @ ..] = rules.gaps.all().map(|gap| gap != Delay::NONE);
        for (flag, on) in [
            (Traits::SLOTS, !rules.slots.is_empty()),
            (Traits::OWNS_SLOTS, !rules.slots.is_empty() || pool.traits.contains(Traits::OWNS_SLOTS)),
            (Traits::SPACED, after_grant || rules.pressure.is_some()),
            (Traits::GAPPED, after_ends.contains(&true)),
            (Traits::REFILLS, rules.refills() || detail.pacing.refill.units.get() != 0),
            (Traits::CONTESTED, rules.steal.is_some() || above.contains(Traits::CONTESTED)),
            (Traits::FIXED_PICKUP, rules.is_set(Setting::Pickup) || above.contains(Traits::FIXED_PICKUP)),
            (Traits::ON_THE_SPOT, rules.grant != Grant::AtTick),
            (Traits::VARIED, rules.order != Order::Fair || pool.traits.contains(Traits::VARIED)),
            (Traits::GROUPED, rules.together > 1),
            (Traits::MINIMUM, rules.minimum != 0),
            (Traits::SHUFFLED, rules.shuffle != Span::ZERO || above.contains(Traits::SHUFFLED)),
            (Traits::LEASE_SPREAD, rules.lease_spread != Span::ZERO),
            (Traits::SHARES_TURNS, rules.grant == Grant::SpotOrRefuse && rules.reissue.is_none()),
        ] {
            pool.traits.set(flag, on);
        }
        self.counts.traits |= pool.traits;
        if !pool.uses_none_of(shape::NESTED) {
            self.add_traits(root, Traits::INTRICATE);
        }
        self.revise(id);
    }

    pub fn load_generation(&mut self, generation: u32) {
        self.counts.generation = generation;
    }

    /// Frees a row that has no claims and no children.
    pub fn remove(&mut self, id: usize) {
        self.uncross(id);
        self.set_parent(id, None);
        self.rows[id] = PoolRow { salt: self.rows[id].salt.wrapping_add(SALT), root: id as u16, ..PoolRow::default() };
        (self.gates[id], self.details[id]) = (Gate::default(), Detail::default());
        self.counts.in_use -= 1;
        self.timers.set(id, NEVER);
        self.due.remove(id);
        self.vacant.insert::<ALONE>(id);
    }
}
