//! What closes a pool for a time: gaps, pressure, offers that may start either, and the game's `shut`.

use core::hint::select_unpredictable;

use super::supply::{GAP, GRANTING, PENDING, SHUT, Supply};
use super::{Pools, Traits};
use crate::api::handle::Ticket;
use crate::api::status::End;
use crate::api::time::{Delay, Instant, NEVER};
use crate::clock::Clock;
use crate::rows::claim::Claim;
use crate::rows::record::Ending;
use crate::rules::pressure::Meter;
use crate::rules::refill::Refill;
use crate::rules::{minimum, spread};
use crate::store::prefetch;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::{ALONE, Atomic8, Atomic64, PARALLEL};

#[derive(Default)]
pub(crate) struct Pacing {
    /// When the longest gap so far ends.
    pub opens_at: Atomic64,
    /// The same for gaps that releases have named, which start when those are refunded.
    pub named_until: Atomic64,
    pub shut_until: Instant,
    pub meter: Meter,
    pub refill: Refill,
    /// How many grants running have jumped.
    pub jumps: Atomic8,
    /// How many offers close the pool whatever its rules.
    exclusive_offers: u16,
}

impl<S: Storage> Pools<S> {
    #[inline(always)]
    pub fn pacing(&self, id: usize) -> &Pacing {
        &self.details[id].pacing
    }

    #[inline(always)]
    pub fn prefetch_pacing(&self, id: usize) {
        prefetch(&self.pacing(id).opens_at);
        prefetch(&self.rules(id).gaps);
    }

    /// Starts the gap after a grant, and raises the pressure, in each pool that a new turn draws on.
    #[inline(always)]
    pub fn start_turn<const SHARED: bool>(&self, clock: &Clock, share: Claim, ticket: impl Fn() -> Ticket + Copy) {
        for id in self.drawn_on(share).filter(|&id| self[id].is(Traits::SPACED)) {
            self.space_out::<SHARED>(clock, id, &{ ticket });
        }
    }

    /// The same for one pool, or for a shared cooldown. On the spot, `GRANTING` has kept other grants out until now.
    #[inline(never)]
    pub fn space_out<const SHARED: bool>(&self, clock: &Clock, id: usize, ticket: &dyn Fn() -> Ticket) {
        let (rules, pacing) = (self.rules(id), self.pacing(id));
        let breather = rules.pressure.map_or(0, |rule| pacing.meter.raise(rule, ticket().cost, clock.now));
        let gap =
            self.extend_gap::<SHARED>(id, clock.draw(rules.gaps.grant, id, ticket, None).max(breather), clock.now);
        let pending = if self.pending_until(id) > clock.now { PENDING } else { 0 };
        if gap | pending != 0 {
            self.due.insert::<SHARED>(id);
        }
        self.rows[id].supply.update::<SHARED>(|word| word & !GRANTING | gap | pending);
    }

    /// Gives `amount` back, but for what must refill, and starts the gap. Returns when a tick must look at the pool.
    #[inline(never)]
    pub(super) fn end_turn<const SHARED: bool>(
        &self,
        clock: &Clock,
        id: usize,
        mut amount: Supply,
        ending: Ending,
        ticket: &dyn Fn() -> Ticket,
    ) -> Instant {
        let (rules, pacing) = (self.rules(id), self.pacing(id));
        let refills = self[id].is(Traits::REFILLS) && ending.end == End::Released && rules.refills();
        if refills {
            let withheld = minimum::withheld(rules, self[id].supply(), amount.out());
            pacing.refill.withhold::<SHARED>(withheld, |start| spread::refilled_at(rules, clock, id, start), clock.now);
            amount = amount.less(Supply::of(withheld, 0));
        }
        let by_rule = || clock.draw(rules.gaps.after(ending.end), id, ticket, Some(ending.end));
        let opens_at = if ending.names_gap { pacing.named_until.get() } else { by_rule() };
        let gap = self.extend_gap::<SHARED>(id, opens_at, clock.now);
        // One step, so that no claim can get in between the refund and the gap.
        self.rows[id].supply.update::<SHARED>(|word| word.wrapping_sub(amount.as_refund()) | gap);
        match gap {
            _ if refills => 0,
            0 => NEVER,
            _ => opens_at.min(NEVER - 1),
        }
    }

    /// Returns the flag for the caller to set in the pool's word.
    #[inline(always)]
    fn extend_gap<const SHARED: bool>(&self, id: usize, opens_at: Instant, now: Instant) -> u64 {
        if opens_at <= now {
            return 0;
        }
        self.pacing(id).opens_at.raise::<SHARED>(opens_at);
        GAP
    }

    /// Until when the offers that are out close the pool, if none of them is taken or goes back.
    #[inline]
    fn pending_until(&self, id: usize) -> Instant {
        let (pool, rules, pacing) = (&self[id], self.rules(id), self.pacing(id));
        if !pool.has_offers() {
            0
        } else if rules.gaps.grant != Delay::NONE || pacing.exclusive_offers != 0 {
            NEVER
        } else {
            rules.pressure.map_or(0, |rule| pacing.meter.has_room_at(rule, pool.offered))
        }
    }

    /// Counts an offer or a grant on the spot towards the run of jumps in a pool or a shared cooldown.
    pub fn count_jump<const SHARED: bool>(&self, id: usize) {
        self.counts.has_jumps.raise::<SHARED>(1);
        self.pacing(id).jumps.update::<SHARED>(|count| count.saturating_add(1));
    }

    /// Whether any pool may have a run of jumps.
    #[inline(always)]
    pub fn has_jumps(&self) -> bool {
        self.counts.has_jumps.get() != 0
    }

    /// Whether a jump must not draw on the pool, since it could start a gap that sends back a long-passed waiter's offer.
    pub fn guards_an_offer(&self, id: usize) -> bool {
        self.pacing(id).exclusive_offers != 0
    }

    /// Keeps a shared cooldown from everyone until [`set_gap`](Self::set_gap) starts it.
    pub fn hold_cooldown<const SHARED: bool>(&self, id: usize) {
        self.pacing(id).opens_at.set(NEVER);
        self.due.insert::<SHARED>(id);
        self.rows[id].supply.update::<SHARED>(|word| word & !GRANTING | GAP);
    }

    /// Keeps other grants on the spot from a shared cooldown. False if one of them is there first.
    pub fn reserve(&self, id: usize) -> bool {
        self.rows[id].supply.update::<PARALLEL>(|word| word | GRANTING) & GRANTING == 0
    }

    pub fn unreserve(&self, id: usize) {
        self.rows[id].supply.update::<PARALLEL>(|word| word & !GRANTING);
    }

    /// For the audit: whether a tick will look at the pool by the time that each thing that closes it ends.
    pub fn will_reopen(&self, id: usize) -> bool {
        let (supply, pacing) = (self.rows[id].supply(), self.pacing(id));
        let timer = if self.due.contains(id) { 0 } else { self.timers.get(id) };
        let ends = [(GAP, pacing.opens_at.get()), (SHUT, pacing.shut_until), (PENDING, self.pending_until(id))];
        let timed = ends.into_iter().all(|(flag, until)| !supply.has(flag) || timer <= until && until != 0);
        timed && timer <= pacing.refill.due() && !supply.has(GRANTING)
    }
}

impl<S: StorageMut> Pools<S> {
    /// Counts an offer in or out of each pool that it draws on. Returns whether that may close or open any.
    #[inline(always)]
    pub fn count_offer(&mut self, share: Claim, exclusive: bool, out: bool, now: Instant) -> bool {
        let mut matters = false;
        self.for_drawn(share, |pools, id| matters |= pools.count_offer_in(id, share, exclusive, out, now));
        matters
    }

    #[inline(always)]
    pub(super) fn count_offer_in(&mut self, id: usize, share: Claim, exclusive: bool, out: bool, now: Instant) -> bool {
        let signed = |count: u16| if out { count } else { count.wrapping_neg() };
        self.rows[id].offered = self[id].offered.wrapping_add(signed(share.cost()));
        let pool = &self[id];
        if pool.is(Traits::MINIMUM) {
            // Which of its offers stand in a gap depends on the others.
            self.due.insert::<ALONE>(id);
        }
        let matters = pool.is(Traits::SPACED) || exclusive && pool.is(Traits::GAPPED);
        if matters {
            let count = &mut self.details[id].pacing.exclusive_offers;
            *count = count.wrapping_add(signed(exclusive.into()));
            self.refresh(id, now);
        }
        matters
    }

    /// The same for a shared cooldown, which one offer closes.
    pub fn set_offered(&mut self, id: usize, offered: bool, now: Instant) {
        (self.rows[id].offered, self.details[id].pacing.exclusive_offers) = (offered.into(), offered.into());
        self.refresh(id, now);
        self.due.insert::<ALONE>(id);
    }

    /// Gives back the units that are due, and reopens the pool as far as is due.
    #[inline(always)]
    pub fn catch_up(&mut self, id: usize, clock: &Clock) {
        if self[id].is(Traits::REFILLS) {
            let detail = &mut self.details[id];
            let after = |start| spread::refilled_at(&detail.rules, clock, id, start);
            let refilled = detail.pacing.refill.release_due(after, clock.now);
            self.rows[id].supply.subtract::<ALONE>(refilled.into());
        }
        self.refresh(id, clock.now);
    }

    /// Sets a pool's flags as they should be at `now`, and its timer. One whose time is up is marked, or soon will be.
    #[inline(never)]
    pub fn refresh(&mut self, id: usize, now: Instant) {
        let (pending_until, detail) = (self.pending_until(id), &self.details[id]);
        let (mut word, mut deadline) = (self.rows[id].supply.get(), detail.pacing.refill.due());
        for (flag, until) in
            [(GAP, detail.pacing.opens_at.get()), (SHUT, detail.pacing.shut_until), (PENDING, pending_until)]
        {
            (word, deadline) =
                select_unpredictable(until > now, (word | flag, deadline.min(until)), (word & !flag, deadline));
        }
        self.rows[id].supply.set(word);
        self.timers.set(id, deadline);
    }

    /// Has a shared cooldown run until `until`, even if that is sooner than it would have.
    pub fn set_gap(&mut self, id: usize, until: Instant, now: Instant) {
        self.pacing(id).opens_at.set(until);
        self.refresh(id, now);
        self.due.insert::<ALONE>(id);
    }

    /// Has the next tick look at the pool, from a step that is emptying `due`.
    pub fn look_again(&mut self, id: usize) {
        self.timers.set(id, 0);
    }

    /// For a restore.
    pub fn load_jumps(&mut self, id: usize, jumps: u8) {
        self.pacing(id).jumps.set(jumps);
        self.counts.has_jumps.raise::<ALONE>(jumps.min(1));
    }

    /// Shuts the pool until `until`, or reopens it if that has passed.
    pub fn set_shut(&mut self, id: usize, until: Instant, now: Instant) {
        self.details[id].pacing.shut_until = until;
        self.rows[id].supply.update::<ALONE>(|word| if until > now { word | SHUT } else { word & !SHUT });
        self.revise(id);
    }

    /// For a restore.
    pub fn load_refill(&mut self, id: usize, units: u16, next_at: Instant) {
        self.rows[id].supply.set(self.rows[id].supply.get() + u64::from(units));
        self.pacing(id).refill.units.set(units);
        self.pacing(id).refill.next_at.set(next_at);
    }

    /// Marks the pools whose timers are up.
    #[inline(always)]
    pub fn mark_due(&mut self, now: Instant) {
        let due = &self.due;
        self.timers.fire(now, |id| due.insert::<ALONE>(id));
    }
}
