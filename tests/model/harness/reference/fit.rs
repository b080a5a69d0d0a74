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
    pub cost: u16,
    pub slot: Option<u8>,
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
    /// A follow-up, as it would be once every pause and refill was over.
    FollowUpAtLast,
}

/// One attempt to fit an ask.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub id: RowId,
    pub pool: Pool,
    pub terms: &'a Terms,
    pub occasion: Occasion,
    /// The rows whose units count as free: the asker's own in a switch, or a thief's victims.
    pub spared: &'a [RowId],
    pub holds: &'a Holds,
}

impl<'a> Attempt<'a> {
    pub fn new(id: RowId, pool: Pool, terms: &'a Terms, occasion: Occasion) -> Self {
        Self { id, pool, terms, occasion, spared: &[], holds: Holds::NONE }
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
        // The first of equals is the minimum, so the earlier choice wins a tie.
        let telling = misses.iter().min_by_key(|&&miss| match miss {
            Miss::Blocked(Block { why, at, .. }) => (0, self.path(at).len() as Time, why != Refusal::Full),
            Miss::Rests { until, .. } | Miss::Cooling { until, .. } => (1, until.min(NEVER), false),
            Miss::PassedOver => (2, 0, false),
        });
        *telling.expect("an ask has a choice")
    }

    /// Whether the row has no fallbacks in this attempt.
    pub fn insists(&self, attempt: Attempt<'_>) -> bool {
        let pool = self.pool(attempt.pool);
        self.rows[&attempt.id].record.fallbacks >= pool.bound()
            && pool.rules.grant != Grant::SpotOrRefuse
            && matches!(attempt.occasion, Occasion::Line | Occasion::Spot)
            && matches!(self.fit_choice(attempt, 0), Ok(_) | Err(Miss::Blocked(_)))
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
        self.yield_to_the_hungry(attempt, fit)
    }

    /// Steps 1 to 4, which other agents' claims have no part in. The cooldowns in `own` are left out.
    pub fn check_asker(&self, attempt: Attempt<'_>, at: usize, own: &[Cooldown]) -> Result<Fit, Miss> {
        let Attempt { id, pool, terms, .. } = attempt;
        let choice = &terms.choices[at];
        if choice.cost > terms.max_cost {
            return Err(Miss::PassedOver);
        }
        if self.pool_with_slots(pool).is_some_and(|pool| self.pool(pool).unblocked() & choice.slots == 0) {
            return Err(Miss::Rests { why: Refusal::SlotsTaken, until: NEVER });
        }
        let capacities = self.counted_path(pool).into_iter().map(|pool| self.pool(pool).rules.capacity);
        let smallest = capacities.min().unwrap_or(u16::MAX);
        if choice.cost > smallest && terms.choices[at + 1..].iter().any(|later| later.cost <= terms.max_cost) {
            return Err(Miss::PassedOver);
        }
        match self.rests_until(id, choice, own) {
            Some(until) => Err(Miss::Rests { why: Refusal::Cooling, until }),
            None => Ok(Fit { choice: at, cost: choice.cost.min(smallest).max(1), slot: None }),
        }
    }

    /// Step 6.
    pub fn check_pools(&self, attempt: Attempt<'_>, mut wanted: Fit) -> Result<Fit, Block> {
        let Attempt { pool, terms, occasion, spared, holds, .. } = attempt;
        let old = spared.iter().find_map(|id| self.rows[id].claim.as_ref()?.draw());
        for at in self.path(pool) {
            let state = self.pool(at);
            let slots = self.free_slots(at, spared) & !holds.slots(at) & terms.choices[wanted.choice].slots;
            let needs_no_more = old.is_some_and(|old| self.draws_on(old, at) && wanted.cost <= old.cost);
            let at_last = occasion == Occasion::FollowUpAtLast;
            let room = if at_last {
                u32::from(state.rules.capacity).saturating_sub(self.usage(at, spared).0)
            } else {
                self.room(at, spared)
            };
            let why = match () {
                () if !at_last && state.shut_until > self.now => Refusal::Shut,
                () if state.bypassed => continue,
                () if matches!(occasion, Occasion::Line | Occasion::Spot) && self.is_in_gap(at) => Refusal::Gap,
                () if state.has_slots() && slots == 0 => Refusal::SlotsTaken,
                () if room < holds.units(at) + u32::from(wanted.cost) => Refusal::Full,
                () if occasion == Occasion::Spot && state.tree.has_line && !needs_no_more => Refusal::Line,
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
            fit.cost <= ticket.cost
                && self.pool(attempt.pool).bypassed == ticket.bypassed
                && (self.pool_with_slots(attempt.pool).is_none() || choice.slots & slot_bit(ticket) != 0)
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
