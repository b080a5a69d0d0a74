//! A pool, its tree, and what follows from counting tickets and offers.

use combat_tokens::{Agent, Delay, Gaps, Pool, PoolRules, Ticket};

use super::row::{RowId, slot_bit};
use super::state::Model;
use super::time::{SECOND, Time, time};

#[derive(Clone)]
pub struct PoolState {
    pub handle: Pool,
    pub parent: Option<Pool>,
    /// The rules as the game gave them.
    pub own: PoolRules,
    /// The same, with what it inherits.
    pub rules: PoolRules,
    /// Tickets may still hold slots that new rules took away.
    pub ever_had_slots: bool,
    pub ever_had_ties: bool,
    pub owner: Option<Agent>,
    pub blocked: u32,
    pub bypassed: bool,
    pub shut_until: Time,
    pub gap_until: Time,
    /// When the pressure meter will have fallen to zero.
    pub calm_at: Time,
    pub refilling: u16,
    pub next_refill: Time,
    pub tree: Tree,
    pub counts: Counts,
}

/// What a root keeps for its whole tree.
#[derive(Clone, Default)]
pub struct Tree {
    pub has_line: bool,
    pub last_number: Time,
    pub lapses: u32,
    pub last_lapse: Option<Time>,
}

#[derive(Clone, Default)]
pub struct Counts {
    pub peak: u16,
    pub idle: Time,
    pub expiries: u32,
    pub steals: u32,
    pub lapsed: u32,
}

impl PoolState {
    pub fn new(handle: Pool, parent: Option<Pool>, own: PoolRules, rules: PoolRules) -> Self {
        Self {
            handle,
            parent,
            own,
            rules,
            ever_had_slots: !rules.slots.is_empty(),
            ever_had_ties: false,
            owner: None,
            blocked: 0,
            bypassed: false,
            shut_until: 0,
            gap_until: 0,
            calm_at: 0,
            refilling: 0,
            next_refill: 0,
            tree: Tree::default(),
            counts: Counts::default(),
        }
    }

    pub fn has_slots(&self) -> bool {
        !self.rules.slots.is_empty()
    }

    pub fn unblocked(&self) -> u32 {
        self.rules.slots.bits() & !self.blocked
    }

    pub fn bound(&self) -> u8 {
        self.rules.look_ahead.passes.max(4)
    }

    pub fn memory(&self) -> Time {
        time(self.rules.lease).max(10 * SECOND)
    }

    pub fn start_gap(&mut self, until: Time) {
        self.gap_until = self.gap_until.max(until);
    }

    /// The meter in whole units: one that has begun to fall still counts.
    pub fn pressure(&self, now: Time) -> Time {
        self.rules.pressure.map_or(0, |meter| ((self.calm_at - now).max(0) + time(meter.decay) - 1) / time(meter.decay))
    }

    fn has_gap_after_grants(&self) -> bool {
        self.rules.gaps.grant != Delay::NONE
    }

    fn has_gap_after_an_end(&self) -> bool {
        Gaps { grant: Delay::NONE, ..self.rules.gaps } != Gaps::default()
    }

    /// Whether it has any gap, refill or pressure rule.
    pub fn is_paced(&self) -> bool {
        self.rules.gaps != Gaps::default() || time(self.rules.refill) > 0 || self.rules.pressure.is_some()
    }
}

impl Model {
    /// The pool and all above it.
    pub fn path(&self, pool: Pool) -> Vec<Pool> {
        std::iter::successors(Some(pool), |&pool| self.pool(pool).parent).collect()
    }

    /// The pools that a new ticket would draw on.
    pub fn counted_path(&self, pool: Pool) -> Vec<Pool> {
        self.path(pool).into_iter().filter(|&pool| !self.pool(pool).bypassed).collect()
    }

    pub fn root(&self, pool: Pool) -> Pool {
        self.pool(pool).parent.map_or(pool, |parent| self.root(parent))
    }

    pub fn tree_mut(&mut self, pool: Pool) -> &mut Tree {
        &mut self.pool_mut(self.root(pool)).tree
    }

    pub fn is_within(&self, pool: Pool, top: Pool) -> bool {
        pool == top || self.pool(pool).parent.is_some_and(|parent| self.is_within(parent, top))
    }

    /// The pool and all below it, each after its parent.
    pub fn family(&self, top: Pool) -> Vec<Pool> {
        self.pools.iter().map(|pool| pool.handle).filter(|&pool| self.is_within(pool, top)).collect()
    }

    pub fn draws_on(&self, ticket: Ticket, pool: Pool) -> bool {
        self.is_within(ticket.pool, pool) && !(ticket.bypassed && ticket.pool == pool)
    }

    pub fn drawn_pools(&self, ticket: Ticket) -> Vec<Pool> {
        self.path(ticket.pool).into_iter().filter(|&pool| self.draws_on(ticket, pool)).collect()
    }

    /// The units and slots that are out of a pool, but for those of the rows in `spared`.
    pub fn usage(&self, pool: Pool, spared: &[RowId]) -> (u32, u32) {
        let rows = self.rows.iter().filter(|(id, _)| !spared.contains(id));
        let tickets = rows.flat_map(|(_, row)| {
            row.claim.iter().filter_map(|claim| claim.draw()).chain(row.owed.iter().map(|owed| owed.ticket))
        });
        let tickets = tickets.filter(|&ticket| self.draws_on(ticket, pool));
        tickets.fold((0, 0), |(units, slots), ticket| (units + u32::from(ticket.cost), slots | slot_bit(ticket)))
    }

    pub fn room(&self, pool: Pool, spared: &[RowId]) -> u32 {
        let state = self.pool(pool);
        u32::from(state.rules.capacity).saturating_sub(self.usage(pool, spared).0 + u32::from(state.refilling))
    }

    pub fn free_slots(&self, pool: Pool, spared: &[RowId]) -> u32 {
        self.pool(pool).unblocked() & !self.usage(pool, spared).1
    }

    /// Whether a gap is running, or the pool's offers would start one.
    pub fn is_in_gap(&self, pool: Pool) -> bool {
        let state = self.pool(pool);
        let offers = self.seen().filter_map(|claim| claim.offer());
        let offers: Vec<_> = offers.filter(|offer| self.draws_on(offer.ticket, pool)).collect();
        let offered: Time = offers.iter().map(|offer| Time::from(offer.ticket.cost)).sum();
        let fills_meter =
            state.rules.pressure.is_some_and(|meter| state.pressure(self.now) + offered >= meter.high.into());
        let long_passed = offers.iter().any(|offer| offer.long_passed);
        let pauses = state.has_gap_after_an_end() || state.rules.pressure.is_some();
        let would_start = state.has_gap_after_grants() || fills_meter || long_passed && pauses;
        state.gap_until > self.now || !offers.is_empty() && would_start
    }

    /// Brings the peak of each pool that the ticket draws on up to date.
    pub fn note_peaks(&mut self, ticket: Ticket) {
        for drawn in self.drawn_pools(ticket) {
            let in_use = self.usage(drawn, &[]).0 as u16;
            let peak = &mut self.pool_mut(drawn).counts.peak;
            *peak = in_use.max(*peak);
        }
    }
}
