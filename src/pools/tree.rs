//! Adding, retuning and removing rows, and walks over the tree.

use core::iter;

use super::{Detail, Gate, PoolRow, Pools, Traits};
use crate::api::error::Error;
use crate::api::handle::Pool;
use crate::api::inherit::Setting;
use crate::api::rules::{Grant, Order, PoolRules, Scope};
use crate::api::time::{Delay, Instant, NEVER, Span};
use crate::rows::claim::{BYPASSED, Claim};
use crate::shape::{VARIED, unless_left_out};
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

pub(crate) const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Pool { generation: u32 },
    Cooldown(Scope),
}

/// Whether a pool may be below others with these traits, from its parent up.
pub(crate) fn check_child(owns_slots: bool, above: impl Iterator<Item = Traits>) -> Result<(), Error> {
    let (mut depth, mut all) = (0, Traits::empty());
    for traits in above.take(MAX_DEPTH) {
        (depth, all) = (depth + 1, all | traits);
    }
    if all.contains(Traits::BYPASSED) {
        Err(Error::BypassedParent)
    } else if depth == MAX_DEPTH {
        Err(Error::TooDeep)
    } else if owns_slots && all.contains(Traits::OWNS_SLOTS) {
        Err(Error::SlotsTwice)
    } else {
        Ok(())
    }
}

#[inline(always)]
fn is_bypassed<S: Storage>(share: Claim) -> bool {
    unless_left_out::<S, _>(VARIED, false, || share.has(BYPASSED))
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

    #[inline(always)]
    pub fn first_drawn_on(&self, share: Claim) -> Option<usize> {
        if is_bypassed::<S>(share) { self[share.pool()].parent() } else { Some(share.pool()) }
    }

    /// The pools that a ticket draws on.
    #[inline(always)]
    pub fn drawn_on(&self, share: Claim) -> impl Iterator<Item = usize> + Clone {
        self.up_from(self.first_drawn_on(share))
    }

    /// The pool after `pool` in a walk over `top` and all below it, parents first. It leaves out what is below `pool`
    /// unless `descend`.
    #[inline]
    pub fn next_below(&self, top: usize, pool: usize, descend: bool) -> Option<usize> {
        if descend && self[pool].is(Traits::HAS_CHILDREN) {
            return self.details[pool].children.first();
        }
        self.path(pool).take_while(|&at| at != top).find_map(|at| self.details[at].siblings.next.get())
    }

    /// A pool and all below it.
    #[inline]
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
        let cooldown = self[id].is(Traits::COOLDOWN).then_some(Kind::Cooldown(scope));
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
        check_child(!rules.slots.is_empty(), self.up_from(parent).map(|id| self.rows[id].traits)).map(|()| rules)
    }
}

impl<S: StorageMut> Pools<S> {
    #[inline(always)]
    pub(super) fn for_path(&mut self, mut next: Option<usize>, mut visit: impl FnMut(&mut Self, usize)) {
        while let Some(id) = next {
            visit(self, id);
            next = self[id].parent();
        }
    }

    /// Adds a pool with resolved rules, or with a `scope` a cooldown. It takes the lowest free row, so that an arbiter
    /// and its restored snapshot hand out the same handles.
    pub fn add(
        &mut self,
        scope: Option<Scope>,
        parent: Option<usize>,
        rules: &PoolRules,
        now: Instant,
    ) -> Result<usize, Error> {
        let id = self.vacant.next(0).unwrap_or(self.end());
        if id == self.count() {
            return Err(Error::PoolTableFull);
        }
        if scope.is_none() {
            self.counts.generation = self.counts.generation.checked_add(1).unwrap_or(1);
        }
        self.occupy(id, scope.map_or(Kind::Pool { generation: self.counts.generation }, Kind::Cooldown), rules);
        self.rows[id].time_idleness(true, now);
        self.attach(id, parent);
        self.set_rules(id, rules);
        Ok(id)
    }

    /// Fills a free row. It still has to be attached, and then to have its rules set.
    pub fn occupy(&mut self, id: usize, kind: Kind, rules: &PoolRules) {
        (self.end()..id).for_each(|skipped| self.vacant.insert::<ALONE>(skipped));
        self.vacant.remove(id);
        (self.counts.end, self.counts.in_use) = (self.counts.end.max(id as u32 + 1), self.counts.in_use + 1);
        self.details[id] = Detail { rules: *rules, ..Detail::default() };
        match kind {
            Kind::Pool { generation } => self.gates[id] = Gate::new(Pool::new(id, generation, rules.lane), rules),
            Kind::Cooldown(Scope::Shared) => self.rows[id].traits = Traits::SHARED_COOLDOWN,
            Kind::Cooldown(Scope::Personal) => self.rows[id].traits = Traits::PERSONAL_COOLDOWN,
        }
    }

    pub fn attach(&mut self, id: usize, parent: Option<usize>) {
        let Some(parent) = parent else { return };
        self.rows[id].parent = parent as u16 + 1;
        self.rows[id].traits.insert(Traits::HAS_PARENT);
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
            (Traits::REFILLS, rules.refill != Span::ZERO || detail.pacing.refill.units.get() != 0),
            (Traits::CONTESTED, rules.steal.is_some() || above.contains(Traits::CONTESTED)),
            (Traits::FIXED_PICKUP, rules.is_set(Setting::Pickup) || above.contains(Traits::FIXED_PICKUP)),
            (Traits::ON_THE_SPOT, rules.grant != Grant::AtTick),
            (Traits::VARIED, rules.order != Order::Fair || pool.traits.contains(Traits::VARIED)),
            (Traits::SHARES_TURNS, rules.grant == Grant::SpotOrRefuse && rules.reissue.is_none()),
        ] {
            pool.traits.set(flag, on);
        }
        self.revise(id);
    }

    /// For a restore: what cannot be derived from the rules.
    pub fn load_traits(&mut self, id: usize, traits: Traits) {
        self.rows[id].traits |= traits & (Traits::OWNS_SLOTS | Traits::BYPASSED);
    }

    pub fn load_generation(&mut self, generation: u32) {
        self.counts.generation = generation;
    }

    /// Frees a row that has no claims and no children.
    pub fn remove(&mut self, id: usize) {
        if let Some(parent) = self[id].parent() {
            let mut children = self.details[parent].children;
            children.remove(&mut self.details, id);
            self.details[parent].children = children;
            self.rows[parent].traits.set(Traits::HAS_CHILDREN, children.first().is_some());
        }
        self.rows[id] =
            PoolRow { revision: self.rows[id].revision.wrapping_add(1), root: id as u16, ..PoolRow::default() };
        (self.gates[id], self.details[id]) = (Gate::default(), Detail::default());
        self.counts.in_use -= 1;
        self.timers.set(id, NEVER);
        self.due.remove(id);
        self.vacant.insert::<ALONE>(id);
    }
}
