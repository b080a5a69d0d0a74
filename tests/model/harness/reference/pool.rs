//! A pool, and what follows from counting tickets and offers.

use combat_tokens::{Agent, Delay, Gaps, Pool, PoolRules, Ticket};

use super::row::{Claim, Offer, RowId, slot_bit};
use super::state::Model;
use super::time::{SECOND, Time, time};

#[derive(Clone)]
pub struct PoolState {
    pub handle: Pool,
    pub parent: Option<Pool>,
    /// A crossing's second parent.
    pub second: Option<Pool>,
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
    /// The grants that have jumped since the last that did not.
    pub jumps: u8,
    /// It has made a group offers, and has yet to settle them.
    pub unsettled: bool,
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
    pub fn new(handle: Pool, parent: Option<Pool>, second: Option<Pool>, own: PoolRules, rules: PoolRules) -> Self {
        Self {
            handle,
            parent,
            second,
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
            jumps: 0,
            unsettled: false,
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

    /// Whether it has any gap, refill or pressure rule.
    pub fn is_paced(&self) -> bool {
        self.rules.gaps != Gaps::default() || time(self.rules.refill) > 0 || self.rules.pressure.is_some()
    }
}

impl Model {
    /// The units and slots that are out of a pool, but for those of the rows in `spared`.
    pub fn usage(&self, pool: Pool, spared: &[RowId]) -> (u32, u32) {
        let rows = self.rows.iter().filter(|(id, _)| !spared.contains(id));
        let tickets = rows.flat_map(|(_, row)| {
            row.claim.iter().filter_map(|claim| claim.draw()).chain(row.owed.iter().map(|owed| owed.ticket))
        });
        let tickets = tickets.filter(|&ticket| self.draws_on(ticket, pool));
        tickets.fold((0, 0), |(units, slots), ticket| (units + u32::from(ticket.cost), slots | slot_bit(ticket)))
    }

    /// The units that are in use or refilling.
    pub fn out(&self, pool: Pool) -> u32 {
        self.usage(pool, &[]).0 + u32::from(self.pool(pool).refilling)
    }

    pub fn is_short(&self, pool: Pool) -> bool {
        let minimum = self.pool(pool).rules.minimum;
        minimum > 0 && self.usage(pool, &[]).0 < minimum.into()
    }

    /// The refilling units that take up room.
    pub fn withheld(&self, pool: Pool) -> u32 {
        let PoolState { rules, refilling, .. } = self.pool(pool);
        let waived = if self.is_short(pool) { (u16::MAX - rules.capacity).saturating_sub(rules.headroom) } else { 0 };
        refilling.saturating_sub(waived).into()
    }

    pub fn room(&self, pool: Pool) -> u32 {
        u32::from(self.pool(pool).rules.capacity).saturating_sub(self.usage(pool, &[]).0 + self.withheld(pool))
    }

    pub fn free_slots(&self, pool: Pool, spared: &[RowId]) -> u32 {
        self.pool(pool).unblocked() & !self.usage(pool, spared).1
    }

    /// Whether a gap is running, or the pool's offers would start one. A short pool is in none.
    pub fn is_in_gap(&self, pool: Pool) -> bool {
        let state = self.pool(pool);
        let offers = self.seen().filter_map(|claim| claim.offer());
        let offers: Vec<_> = offers.filter(|offer| self.draws_on(offer.ticket, pool)).collect();
        let offered: Time = offers.iter().map(|offer| Time::from(offer.ticket.cost)).sum();
        let fills_meter =
            state.rules.pressure.is_some_and(|meter| state.pressure(self.now) + offered >= meter.high.into());
        let would_start = state.has_gap_after_grants() || fills_meter || self.guards_an_offer(pool);
        (state.gap_until > self.now || !offers.is_empty() && would_start) && !self.is_short(pool)
    }

    /// Whether it has a gap or pressure rule, and an offer out to a waiter that was passed its bound of times.
    pub fn guards_an_offer(&self, pool: Pool) -> bool {
        let rules = self.pool(pool).rules;
        let is_guarded = |offer: Offer| offer.long_passed && self.draws_on(offer.ticket, pool);
        (rules.gaps != Gaps::default() || rules.pressure.is_some())
            && self.seen().filter_map(Claim::offer).any(is_guarded)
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
