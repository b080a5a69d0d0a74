//! Where pools are in their trees, and "Crossings".

use combat_tokens::{Pool, Ticket};

use super::super::call::Terms;
use super::pool::Tree;
use super::state::Model;

impl Model {
    /// The pool and all above it, by first parents.
    pub fn path(&self, pool: Pool) -> Vec<Pool> {
        std::iter::successors(Some(pool), |&pool| self.pool(pool).parent).collect()
    }

    /// A crossing's own pools and its second pools. Any other pool has neither.
    pub fn branches(&self, pool: Pool) -> [Vec<Pool>; 2] {
        let state = self.pool(pool);
        let (Some(first), Some(second)) = (state.parent, state.second) else { return Default::default() };
        [(pool, second), (second, first)].map(|(from, other)| {
            self.path(from).into_iter().take_while(|&above| !self.is_within(other, above)).collect()
        })
    }

    /// The path, with a crossing's second pools after its own.
    pub fn full_path(&self, pool: Pool) -> Vec<Pool> {
        let ([own, second], mut path) = (self.branches(pool), self.path(pool));
        path.splice(own.len()..own.len(), second);
        path
    }

    /// The pools that a new ticket would draw on.
    pub fn counted_path(&self, pool: Pool) -> Vec<Pool> {
        self.full_path(pool).into_iter().filter(|&pool| !self.pool(pool).bypassed).collect()
    }

    pub fn root(&self, pool: Pool) -> Pool {
        self.pool(pool).parent.map_or(pool, |parent| self.root(parent))
    }

    pub fn tree_mut(&mut self, pool: Pool) -> &mut Tree {
        &mut self.pool_mut(self.root(pool)).tree
    }

    /// Whether `top` is on the pool's path.
    pub fn is_within(&self, pool: Pool, top: Pool) -> bool {
        pool == top || self.pool(pool).parent.is_some_and(|parent| self.is_within(parent, top))
    }

    /// Whether `top` is on its full path.
    pub fn is_under(&self, pool: Pool, top: Pool) -> bool {
        let state = self.pool(pool);
        pool == top || state.parent.into_iter().chain(state.second).any(|parent| self.is_under(parent, top))
    }

    /// The pool and all under it, each after its first parent.
    pub fn family(&self, top: Pool) -> Vec<Pool> {
        let mut family: Vec<_> =
            self.pools.iter().map(|pool| pool.handle).filter(|&pool| self.is_under(pool, top)).collect();
        family.sort_by_key(|&pool| (pool != top, self.path(pool).len()));
        family
    }

    /// Whether one of the two is a crossing, and the other a parent of it.
    pub fn are_crossed(&self, one: Pool, other: Pool) -> bool {
        [(one, other), (other, one)].into_iter().any(|(crossing, parent)| {
            let state = self.pool(crossing);
            state.second.is_some() && [state.parent, state.second].contains(&Some(parent))
        })
    }

    /// Where an ask lines up: the lowest pool on the paths of all its choices.
    pub fn meeting(&self, terms: &Terms) -> Pool {
        let is_shared = |&above: &Pool| terms.pools().all(|pool| self.is_within(pool, above));
        self.path(terms.pool()).into_iter().find(is_shared).expect("the pools are of one tree")
    }

    pub fn draws_on(&self, ticket: Ticket, pool: Pool) -> bool {
        self.is_under(ticket.pool, pool) && !(ticket.bypassed && ticket.pool == pool)
    }

    pub fn drawn_pools(&self, ticket: Ticket) -> Vec<Pool> {
        self.full_path(ticket.pool).into_iter().skip(ticket.bypassed.into()).collect()
    }
}
