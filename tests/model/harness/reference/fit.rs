//! "Fitting an ask".

use combat_tokens::{Cooldown, Grant, Pool, Refusal, Ticket};

use super::super::call::{Choice, Terms};
use super::holds::Holds;
use super::row::{RowId, slot_bit};
use super::state::Model;
use super::time::{NEVER, Time};

#[derive(Clone, Copy)]
pub struct Fit {
    pub choice: usize,
    pub pool: Pool,
    pub cost: u16,
    pub slot: Option<u8>,
    pub jumps: bool,
}

/// A choice that a pool stopped. `wanted` has the slot that it would take below that pool.
#[derive(Clone, Copy)]
pub struct Block {
    pub why: Refusal,
    pub at: Pool,
    pub wanted: Fit,
    /// It lacks a slot there, or yields one.
    pub for_slot: bool,
}

#[derive(Clone, Copy)]
pub enum Miss {
    PassedOver,
    Rests { why: Refusal, until: Time },
    Cooling { why: Refusal, on: Cooldown, until: Time, wanted: Fit },
    Blocked(Block),
}

impl Miss {
    pub fn refusal(self) -> Refusal {
        match self {
            Self::PassedOver => Refusal::NotReady,
            Self::Rests { why, .. } | Self::Cooling { why, .. } | Self::Blocked(Block { why, .. }) => why,
        }
    }

    pub fn is_for_room_or_slot(self) -> bool {
        matches!(self, Self::Blocked(Block { why: Refusal::Full | Refusal::SlotsTaken, .. }))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Line,
    Spot,
    FollowUp,
    FollowUpOnTheSpot,
    /// A follow-up, as it would be once every pause and refill was over.
    FollowUpAtLast,
    Partner,
    PartnerInEmptyPools,
    Jump,
    JumpOnTheSpot,
}

/// One attempt to fit an ask.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub id: RowId,
    pub terms: &'a Terms,
    pub occasion: Occasion,
    /// The rows whose units count as free: the asker's own in a switch, or a thief's victims.
    pub spared: &'a [RowId],
    pub holds: &'a Holds,
}

impl<'a> Attempt<'a> {
    pub fn new(id: RowId, terms: &'a Terms, occasion: Occasion) -> Self {
        Self { id, terms, occasion, spared: &[], holds: Holds::NONE }
    }
}

impl Model {
    pub fn fit(&self, attempt: Attempt<'_>) -> Result<Fit, Miss> {
        self.try_choices(attempt).map_err(|misses| self.most_telling(&misses))
    }

    /// The first choice that fits, or why each did not.
    pub fn try_choices(&self, attempt: Attempt<'_>) -> Result<Fit, Vec<Miss>> {
        let count = if self.insists(attempt) { 1 } else { attempt.terms.choices.len() };
        let mut misses = Vec::new();
        (0..count).find_map(|at| self.fit_choice(attempt, at).map_err(|miss| misses.push(miss)).ok()).ok_or(misses)
    }

    pub fn most_telling(&self, misses: &[Miss]) -> Miss {
        let rank = |miss| match miss {
            Miss::Blocked(_) => (0, 0),
            Miss::Rests { until, .. } | Miss::Cooling { until, .. } => (1, until.min(NEVER)),
            Miss::PassedOver => (2, 0),
        };
        let outranks = |later, earlier| match (later, earlier) {
            (Miss::Blocked(later), Miss::Blocked(earlier)) if later.at == earlier.at => {
                later.why == Refusal::Full && earlier.why != Refusal::Full
            }
            (Miss::Blocked(later), Miss::Blocked(earlier)) if self.is_within(earlier.at, later.at) => true,
            (Miss::Blocked(later), Miss::Blocked(earlier)) => {
                self.is_stopped(earlier.at) && !self.is_stopped(later.at) && !self.is_within(later.at, earlier.at)
            }
            _ => rank(later) < rank(earlier),
        };
        let telling = misses.iter().copied().reduce(|so_far, miss| if outranks(miss, so_far) { miss } else { so_far });
        telling.expect("an ask has a choice")
    }

    /// Whether the row has no fallbacks in this attempt.
    pub fn insists(&self, attempt: Attempt<'_>) -> bool {
        let pool = self.pool(attempt.terms.pool());
        self.rows[&attempt.id].record.fallbacks >= pool.bound()
            && pool.rules.grant != Grant::SpotOrRefuse
            && matches!(attempt.occasion, Occasion::Line | Occasion::Spot)
            && match self.fit_choice(attempt, 0) {
                Err(Miss::Blocked(block)) => !self.is_stopped(block.at),
                fit => fit.is_ok(),
            }
    }

    /// Whether a fallback was taken because the first choice had no room or no slot.
    pub fn is_crowded_out(&self, attempt: Attempt<'_>, fit: Fit) -> bool {
        fit.choice > 0 && self.fit_choice(attempt, 0).is_err_and(Miss::is_for_room_or_slot)
    }

    pub fn fit_choice(&self, attempt: Attempt<'_>, at: usize) -> Result<Fit, Miss> {
        let wanted = self.check_asker(attempt, at, &[])?;
        let choice = &attempt.terms.choices[at];
        if let Some((on, until)) = self.first_cooling(choice, attempt.holds) {
            return Err(Miss::Cooling { why: Refusal::Cooling, on, until, wanted });
        }
        let fit = self.check_pools(attempt, wanted).map_err(Miss::Blocked)?;
        if fit.jumps && self.is_kept_from_jumping(attempt, fit) {
            return Err(Miss::PassedOver);
        }
        self.yield_to_the_hungry(attempt, fit)
    }

    /// Steps 1 to 4, which other agents' claims have no part in. The cooldowns in `own` are left out.
    pub fn check_asker(&self, attempt: Attempt<'_>, at: usize, own: &[Cooldown]) -> Result<Fit, Miss> {
        let Attempt { id, terms, occasion, .. } = attempt;
        let (choice, pool) = (&terms.choices[at], terms.choices[at].pool);
        if choice.cost > terms.max_cost {
            return Err(Miss::PassedOver);
        }
        if self.pool_with_slots(pool).is_some_and(|pool| self.pool(pool).unblocked() & choice.slots == 0) {
            return Err(Miss::Rests { why: Refusal::SlotsTaken, until: NEVER });
        }
        let capacities = self.counted_path(pool).into_iter().map(|pool| self.pool(pool).rules.capacity);
        let whole = capacities.min().unwrap_or(u16::MAX);
        let smallest = whole / u16::from(self.pool(pool).rules.together);
        if smallest == 0 && whole > 0 {
            return Err(Miss::Rests { why: Refusal::SlotsTaken, until: NEVER });
        }
        let jumps = matches!(occasion, Occasion::Jump | Occasion::JumpOnTheSpot);
        if choice.cost > smallest && terms.choices[at + 1..].iter().any(|later| later.cost <= terms.max_cost) {
            return Err(Miss::PassedOver);
        }
        match self.rests_until(id, choice, own) {
            Some(until) => Err(Miss::Rests { why: Refusal::Cooling, until }),
            None => Ok(Fit { choice: at, pool, cost: choice.cost.min(smallest).max(1), slot: None, jumps }),
        }
    }

    /// Step 6.
    pub fn check_pools(&self, attempt: Attempt<'_>, mut wanted: Fit) -> Result<Fit, Block> {
        use Occasion::*;
        let Attempt { terms, occasion, spared, holds, .. } = attempt;
        let old = spared.iter().find_map(|id| self.rows[id].claim.as_ref()?.draw());
        let is_supposed = matches!(occasion, FollowUpAtLast | PartnerInEmptyPools);
        let is_shut = |at| !is_supposed && self.pool(at).shut_until > self.now;
        let (path, counted) = (self.full_path(wanted.pool), self.counted_path(wanted.pool));
        let is_crossing = self.pool(wanted.pool).second.is_some();
        let first_stopped = counted.into_iter().find(|&at| is_crossing && self.is_stopped(at));
        match first_stopped {
            _ if is_shut(wanted.pool) => {}
            Some(at) if is_shut(at) || self.pool(at).rules.capacity == 0 => {
                let why = if is_shut(at) { Refusal::Shut } else { Refusal::Full };
                return Err(Block { why, at, wanted, for_slot: false });
            }
            _ => {}
        }
        for at in path {
            let state = self.pool(at);
            let (in_use, taken) = if occasion == PartnerInEmptyPools { (0, 0) } else { self.usage(at, spared) };
            let slots = state.unblocked() & !taken & !holds.slots(at) & terms.choices[wanted.choice].slots;
            let needs_no_more = old.is_some_and(|old| self.draws_on(old, at) && wanted.cost <= old.cost);
            let refilling = if is_supposed { 0 } else { self.withheld(at) };
            let headroom = if wanted.jumps { state.rules.headroom.min(u16::MAX - state.rules.capacity) } else { 0 };
            let out = (in_use + refilling).saturating_sub(headroom.into()) + holds.units(at);
            let why = match () {
                () if is_shut(at) => Refusal::Shut,
                () if holds.closed.contains(&at) => Refusal::Gap,
                () if state.bypassed => continue,
                () if matches!(occasion, Line | Spot | Partner) && self.is_in_gap(at) => Refusal::Gap,
                () if state.has_slots() && slots == 0 => Refusal::SlotsTaken,
                () if out + u32::from(wanted.cost) > state.rules.capacity.into() => Refusal::Full,
                () if occasion == Spot && state.tree.has_line && !needs_no_more => Refusal::Line,
                () => {
                    wanted.slot = wanted.slot.or(self.best_slot(at, slots, terms));
                    continue;
                }
            };
            return Err(Block { why, at, wanted, for_slot: why == Refusal::SlotsTaken });
        }
        Ok(wanted)
    }

    /// The first choice that fits within a ticket or an offer that was granted for the cooldowns in `own`.
    pub fn fit_within(&self, attempt: Attempt<'_>, ticket: Ticket, own: &[Cooldown]) -> Option<Fit> {
        let fits = |choice: &Choice, fit: &Fit| {
            fit.pool == ticket.pool
                && fit.cost <= ticket.cost
                && self.pool(fit.pool).bypassed == ticket.bypassed
                && (self.pool_with_slots(fit.pool).is_none() || choice.slots & slot_bit(ticket) != 0)
                && self.shared(&choice.cooldowns).iter().all(|name| own.contains(name))
        };
        let mut choices = attempt.terms.choices.iter().enumerate();
        let fit =
            choices.find_map(|(at, choice)| self.check_asker(attempt, at, own).ok().filter(|fit| fits(choice, fit)));
        fit.map(|fit| Fit { slot: ticket.slot, ..fit })
    }

    pub fn pool_with_slots(&self, pool: Pool) -> Option<Pool> {
        self.counted_path(pool).into_iter().find(|&pool| self.pool(pool).has_slots())
    }

    pub fn best_slot(&self, pool: Pool, free: u32, terms: &Terms) -> Option<u8> {
        let count = i64::from(self.pool(pool).rules.slots.bits().checked_ilog2()?) + 1;
        // In 65,536ths of the angle between two slots.
        let distance = |slot: u8, bearing: u16| {
            let apart = (i64::from(slot) * 65_536 - i64::from(bearing) * count).abs();
            apart.min(count * 65_536 - apart)
        };
        let slots = (0..32).filter(|slot| free >> slot & 1 == 1);
        slots.min_by_key(|&slot| (terms.prefer >> slot & 1 == 0, terms.near.map(|bearing| distance(slot, bearing))))
    }
}
