//! Pools with a second parent, and the walks that must know of them.
//!
//! The tree of first parents orders the lines. A second parent only adds pools for a ticket to draw on.

use core::iter;

use super::supply::SHUT;
use super::{Pools, Traits};
use crate::api::error::Error;
use crate::rows::claim::{BYPASSED, Claim};
use crate::shape::{CROSSES, VARIED, unless_left_out};
use crate::store::list::{Links, List, Listed};
use crate::store::storage::{Storage, StorageMut};

#[derive(Default)]
pub(super) struct Crossing {
    second: u16,
    /// The lowest pool on the paths of both parents.
    meet: u16,
    siblings: Links,
    /// The pools whose second parent this is.
    crossings: List,
}

impl Listed for Crossing {
    fn links(&self) -> &Links {
        &self.siblings
    }

    fn links_mut(&mut self) -> &mut Links {
        &mut self.siblings
    }
}

/// A walk up from a pool that, just below where its parents meet, goes round by the second.
#[derive(Clone, Copy)]
pub(super) struct Route {
    next: Option<usize>,
    /// Not an `Option`: the compiler would compare its unset half, and valgrind would report that to every C user.
    meet: usize,
    second: usize,
}

impl Route {
    const NO_MEET: usize = usize::MAX;

    #[inline(always)]
    pub fn step<S: Storage>(&mut self, pools: &Pools<S>) -> Option<usize> {
        let id = self.next?;
        self.next = pools[id].parent();
        if S::LEFT_OUT & CROSSES == 0 && self.next == Some(self.meet) {
            (self.next, self.meet) = (Some(self.second), Self::NO_MEET);
        }
        Some(id)
    }
}

impl<S: Storage> Pools<S> {
    #[inline(always)]
    pub fn second_parent(&self, id: usize) -> Option<usize> {
        self[id].is(Traits::CROSSES).then(|| self.crossings[id].second.into())
    }

    #[inline(always)]
    fn route_from(&self, pool: usize) -> Route {
        if !self[pool].is(Traits::CROSSES) {
            return Route { next: Some(pool), meet: Route::NO_MEET, second: 0 };
        }
        let Crossing { second, meet, .. } = self.crossings[pool];
        Route { next: Some(pool), meet: meet.into(), second: second.into() }
    }

    #[inline(always)]
    pub(super) fn route_of(&self, share: Claim) -> Route {
        let mut route = self.route_from(share.pool());
        if unless_left_out::<S, _>(VARIED, false, || share.has(BYPASSED)) {
            route.step(self);
        }
        route
    }

    /// The pools that a ticket draws on.
    #[inline(always)]
    pub fn drawn_on(&self, share: Claim) -> impl Iterator<Item = usize> + Clone {
        let mut route = self.route_of(share);
        iter::from_fn(move || route.step(self))
    }

    /// The pools that a ticket from `pool` draws on, unless it is bypassed.
    #[inline(always)]
    pub fn reach(&self, pool: usize) -> impl Iterator<Item = usize> + Clone {
        let mut route = self.route_from(pool);
        iter::from_fn(move || route.step(self))
    }

    /// Whether `pool` is `top`, or is below it by first parents.
    #[inline(always)]
    pub fn is_within(&self, pool: usize, top: usize) -> bool {
        self.path(pool).any(|id| id == top)
    }

    /// Whether `pool` draws on `id` only by way of its second parent.
    #[inline(always)]
    pub fn is_second_of(&self, pool: usize, id: usize) -> bool {
        self.second_parent(pool).is_some_and(|second| self.is_within(second, id) && !self.is_within(pool, id))
    }

    /// Whether a pool is shut or has no capacity. Nobody's leaving would open it, and the game may never do so.
    pub fn is_stopped(&self, id: usize) -> bool {
        self[id].supply().has(SHUT) || self[id].capacity == 0 && !self[id].is(Traits::BYPASSED)
    }

    /// A crossing and the pools above it, short of where its parents meet.
    pub fn own_pools(&self, crossing: usize) -> impl Iterator<Item = usize> + Clone {
        self.path(crossing).take_while(move |&id| id != usize::from(self.crossings[crossing].meet))
    }

    /// The lowest pool that is on the paths of both.
    pub fn meeting(&self, one: usize, other: usize) -> Option<usize> {
        self.path(one).find(|&id| self.is_within(other, id))
    }

    pub fn first_crossing(&self, second: usize) -> Option<usize> {
        self.crossings[second].crossings.first()
    }

    /// As [`next_below`](Self::next_below), but each pool is followed by the crossings outside `top` that draw on it.
    #[inline]
    pub fn next_drawing_on(&self, top: usize, pool: usize, descend: bool) -> Option<usize> {
        let (mut next, from, descend) = match self.second_parent(pool).filter(|_| !self.is_within(pool, top)) {
            Some(second) => (self.crossings[pool].siblings.next.get(), second, true),
            None => (self.first_crossing(pool).filter(|_| descend), pool, descend),
        };
        while let Some(inside) = next.filter(|&crossing| self.is_within(crossing, top)) {
            next = self.crossings[inside].siblings.next.get();
        }
        next.or_else(|| self.next_below(top, from, descend))
    }

    /// Each pool whose tickets draw on `top`, once.
    #[inline]
    pub fn drawing_on(&self, top: usize) -> impl Iterator<Item = usize> + Clone {
        iter::successors(Some(top), move |&pool| self.next_drawing_on(top, pool, true))
    }

    /// Whether a pool with these parents could be, if `has_slots` says which others have slots.
    pub fn check_crossing(
        &self,
        [parent, second]: [usize; 2],
        own_slots: bool,
        has_slots: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        let meet = self.meeting(parent, second).ok_or(Error::OtherTree)?;
        let above = self.path(parent).chain(self.path(second).take_while(|&id| id != meet));
        if above.filter(|&id| has_slots(id)).count() + usize::from(own_slots) > 1 {
            Err(Error::SlotsTwice)
        } else {
            Ok(())
        }
    }
}

impl<S: StorageMut> Pools<S> {
    #[inline(always)]
    pub(super) fn for_drawn(&mut self, share: Claim, mut visit: impl FnMut(&mut Self, usize)) {
        let mut route = self.route_of(share);
        while let Some(id) = route.step(self) {
            visit(self, id);
        }
    }

    /// Gives a new pool a second parent in its tree.
    pub fn cross(&mut self, id: usize, second: usize) {
        self.add_traits(id, Traits::CROSSES);
        self.add_traits(self.root_of(id), Traits::INTRICATE);
        self.crossings[id].second = second as u16;
        let mut siblings = self.crossings[second].crossings;
        siblings.push(&mut self.crossings, id);
        self.crossings[second].crossings = siblings;
        self.find_meeting(id);
    }

    /// After either parent of a crossing has moved.
    pub fn find_meeting(&mut self, id: usize) {
        if let Some(meet) =
            self[id].parent().zip(self.second_parent(id)).and_then(|(one, other)| self.meeting(one, other))
        {
            self.crossings[id].meet = meet as u16;
        }
    }

    pub(super) fn uncross(&mut self, id: usize) {
        if let Some(second) = self.second_parent(id) {
            let mut siblings = self.crossings[second].crossings;
            siblings.remove(&mut self.crossings, id);
            self.crossings[second].crossings = siblings;
        }
        self.crossings[id] = Crossing::default();
    }
}
