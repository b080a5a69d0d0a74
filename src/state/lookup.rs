//! From handles to rows and back, and walks over the tree of pools.

use core::iter;

use super::agent::RowTerms;
use super::claim::{BYPASSED, Claim, State};
use super::marks::Marks;
use super::pool::Traits;
use super::storage::{Storage, StorageMut};
use super::sync::ALONE;
use super::tables::ArbiterIn;
use super::timers::Timers;
use crate::types::error::Error;
use crate::types::handle::{Agent, Lane, Pool};

impl<S: Storage> ArbiterIn<S> {
    #[inline(always)]
    pub(crate) fn row_at(&self, index: u32, lane: Lane) -> Result<usize, Error> {
        let agents = self.personal.all().len();
        if index as usize >= agents {
            return Err(Error::IndexOutOfRange);
        }
        let row = usize::from(lane.0) * agents + index as usize;
        if row < self.hot.all().len() { Ok(row) } else { Err(Error::UnknownLane) }
    }

    /// The row of a live agent.
    #[inline(always)]
    pub(crate) fn row_of(&self, agent: Agent, lane: Lane) -> Result<usize, Error> {
        let row = self.row_at(agent.index(), lane)?;
        let hot = &self.hot[row];
        let live = hot.generation == agent.generation() && !hot.claim().is(State::Vacant);
        if live { Ok(row) } else { Err(Error::UnknownAgent) }
    }

    /// An index's row in each lane.
    pub(crate) fn rows_at(&self, index: usize) -> impl Iterator<Item = usize> + Clone + use<S> {
        let sizes = self.sizes();
        (0..sizes.lanes).map(move |lane| lane * sizes.agents + index)
    }

    #[inline(always)]
    pub(crate) fn index_of(&self, row: usize) -> usize {
        (row as u32 % (self.personal.all().len() as u32).max(1)) as usize
    }

    /// The agent that has this row now.
    #[inline(always)]
    pub(crate) fn agent_in(&self, row: usize) -> Agent {
        Agent::new(self.index_of(row) as u32, self.hot[row].generation)
    }

    /// The agent whose claim is on this row's books.
    #[inline(always)]
    pub(crate) fn booked_agent(&self, row: usize) -> Agent {
        let generation =
            if self.books[row].replaced { self.notes[row].replaced_generation } else { self.hot[row].generation };
        Agent::new(self.index_of(row) as u32, generation)
    }

    /// One more than the time of the row's last completed attack, counting a release that is yet to be noted.
    #[inline(always)]
    pub(crate) fn finished_at(&self, row: usize, claim: Claim) -> u64 {
        if claim.owes_notes() { self.header.now + 1 } else { self.records[row].finished_at.get() }
    }

    /// The terms of `claim`, which is this row's active claim.
    #[inline(always)]
    pub(crate) fn terms_of(&self, row: usize, claim: Claim) -> RowTerms<'_> {
        RowTerms { claim, stored: &self.terms[row] }
    }

    /// The row of a live pool.
    #[inline(always)]
    pub(crate) fn id_of(&self, pool: Pool) -> Result<usize, Error> {
        let live = pool.id() < self.pools.all().len() && pool.generation() != 0 && self.handle(pool.id()) == pool;
        if live { Ok(pool.id()) } else { Err(Error::UnknownPool) }
    }

    #[inline(always)]
    pub(crate) fn handle(&self, pool: usize) -> Pool {
        Pool::new(pool, self.pools[pool].generation, self.pools[pool].lane)
    }

    /// A pool and its ancestors, from the pool up.
    #[inline(always)]
    pub(crate) fn path(&self, pool: usize) -> Path<'_, S> {
        Path { arbiter: self, next: Some(pool) }
    }

    /// The pools that a ticket draws on.
    #[inline(always)]
    pub(crate) fn drawn_on(&self, share: Claim) -> Path<'_, S> {
        let next = if share.has(BYPASSED) { self.pools[share.pool()].parent() } else { Some(share.pool()) };
        Path { arbiter: self, next }
    }

    #[inline(always)]
    pub(crate) fn root_of(&self, mut pool: usize) -> usize {
        while let Some(parent) = self.pools[pool].parent() {
            pool = parent;
        }
        pool
    }

    /// The pool after `pool` in a walk over `top` and all below it, parents first.
    pub(crate) fn next_below(&self, top: usize, pool: usize) -> Option<usize> {
        let child = if self.pools[pool].is(Traits::HAS_CHILDREN) { self.details[pool].children.first() } else { None };
        child
            .or_else(|| self.path(pool).take_while(|&at| at != top).find_map(|at| self.details[at].siblings.next.get()))
    }

    /// A pool and all below it.
    pub(crate) fn subtree(&self, top: usize) -> impl Iterator<Item = usize> + Clone {
        iter::successors(Some(top), move |&pool| self.next_below(top, pool))
    }

    /// The rows whose booked tickets are from `top` or a pool below it.
    pub(crate) fn holders_below(&self, top: usize) -> impl Iterator<Item = usize> + Clone {
        self.subtree(top).flat_map(|pool| self.pools[pool].holders.iter(&self.books))
    }

    #[inline(always)]
    pub(crate) fn changed(&self) -> Marks<'_> {
        Marks::new(&self.tops.changed, self.changed_words.all(), self.hot.all().len())
    }

    #[inline(always)]
    pub(crate) fn stirred(&self) -> Marks<'_> {
        Marks::new(&self.tops.stirred, self.stirred_words.all(), self.pools.all().len())
    }

    #[inline(always)]
    pub(crate) fn woken(&self) -> Marks<'_> {
        Marks::new(&self.tops.woken, self.woken_words.all(), self.pools.all().len())
    }
}

impl<S: StorageMut> ArbiterIn<S> {
    #[inline(always)]
    pub(crate) fn row_timers(&mut self) -> Timers<'_> {
        let (blocks, deadlines) = (self.row_blocks.all_mut(), self.row_deadlines.all_mut());
        Timers { bounds: &mut self.row_bounds, blocks, deadlines }
    }

    #[inline(always)]
    pub(crate) fn pool_timers(&mut self) -> Timers<'_> {
        let (blocks, deadlines) = (self.pool_blocks.all_mut(), self.pool_deadlines.all_mut());
        Timers { bounds: &mut self.pool_bounds, blocks, deadlines }
    }

    /// Marks the rows that have fallen due as changed, and the pools as stirred.
    #[inline(always)]
    pub(crate) fn fire_timers(&mut self) {
        let now = self.header.now;
        let changed = Marks::new(&self.tops.changed, self.changed_words.all(), self.hot.all().len());
        let (blocks, deadlines) = (self.row_blocks.all_mut(), self.row_deadlines.all_mut());
        Timers { bounds: &mut self.row_bounds, blocks, deadlines }.fire(now, |row| changed.insert::<ALONE>(row));
        let stirred = Marks::new(&self.tops.stirred, self.stirred_words.all(), self.pools.all().len());
        let (blocks, deadlines) = (self.pool_blocks.all_mut(), self.pool_deadlines.all_mut());
        Timers { bounds: &mut self.pool_bounds, blocks, deadlines }.fire(now, |pool| stirred.insert::<ALONE>(pool));
    }
}

pub(crate) struct Path<'a, S: Storage> {
    arbiter: &'a ArbiterIn<S>,
    next: Option<usize>,
}

impl<S: Storage> Path<'_, S> {
    /// Where the walk starts, for a loop that needs `&mut` on the way.
    #[inline(always)]
    pub fn start(self) -> Option<usize> {
        self.next
    }
}

impl<S: Storage> Iterator for Path<'_, S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let pool = self.next?;
        self.next = self.arbiter.pools[pool].parent();
        Some(pool)
    }
}
