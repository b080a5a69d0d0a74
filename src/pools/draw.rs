//! Whether a pool can give a share, and charging and refunding the pools on a path.
//!
//! A call on the spot draws on each pool, leaf first, before it swaps the claim word, and rolls back if anything fails.
//! So a pool's count is never below its live tickets, and it cannot overflow.

use super::supply::{GAP, GRANTING, LINE, PENDING, SHUT, Supply};
use super::{PoolIn, Pools, Traits};
use crate::api::handle::{Agent, Ticket};
use crate::api::time::{Instant, NEVER};
use crate::clock::Clock;
use crate::rows::claim::Claim;
use crate::rows::record::Ending;
use crate::rules::{minimum, urgent};
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::{ALONE, PARALLEL};
use crate::why::Why;

/// What `share` draws from a pool on its path that has these traits.
#[inline(always)]
pub(crate) fn portion(traits: Traits, share: Claim) -> Supply {
    Supply::of(share.cost(), if traits.contains(Traits::OWNS_SLOTS) { share.slot_bit() } else { 0 })
}

impl<S: Storage> PoolIn<S> {
    /// Whether the pool could give `need`, if its state were `supply`.
    #[inline(always)]
    pub fn admits(&self, supply: Supply, need: Supply) -> Result<(), Why> {
        let room = supply.has_room_for(need, self.capacity);
        // One branch for a caller that needs no reason.
        if room.is_ok() & !supply.has(SHUT | GAP | PENDING | GRANTING | LINE) {
            return Ok(());
        }
        Err(match room {
            _ if supply.has(SHUT) => Why::Shut,
            _ if supply.has(GAP | PENDING) => Why::Gap,
            Err(why) => why,
            Ok(()) if supply.has(GRANTING) => Why::Contended,
            Ok(()) => Why::Line,
        })
    }

    /// Whether no ask at all could draw on the pool, or pass it by if it is bypassed.
    #[inline(always)]
    pub fn admits_nothing(&self, supply: Supply) -> bool {
        if self.is(Traits::BYPASSED | Traits::SLOTS) {
            if self.is(Traits::BYPASSED) {
                return supply.has(SHUT);
            }
            if self.open_slots & !supply.taken() == 0 {
                return true;
            }
        }
        self.admits(supply.ignoring(LINE), Supply::of(1, 0)).is_err()
    }

    /// What `share` draws from this pool, which is on its path.
    #[inline(always)]
    pub fn portion(&self, share: Claim) -> Supply {
        portion(self.traits(), share)
    }

    /// The flag that keeps other grants out until a new turn's gap has started.
    #[inline(always)]
    fn granting_flag(&self, new_turn: bool) -> u64 {
        if new_turn && self.is(Traits::SPACED) { GRANTING } else { 0 }
    }
}

/// What a claim on the spot gives up in exchange.
#[derive(Clone, Copy)]
pub(crate) struct Exchange {
    pub old: Option<Claim>,
    /// It is a follow-up, so the turn goes on.
    pub same_turn: bool,
    /// It is urgent, and passes the line and the gaps.
    pub jumps: bool,
}

impl Exchange {
    /// For a row whose claim is `old`.
    #[inline(always)]
    pub fn of(old: Claim) -> Self {
        Self { old: old.draws().then_some(old), same_turn: false, jumps: false }
    }

    #[inline(always)]
    pub fn follow_up(held: Claim) -> Self {
        Self { same_turn: true, ..Self::of(held) }
    }
}

impl<S: Storage> Pools<S> {
    /// What `share`, if there is one, draws from any pool.
    #[inline(always)]
    pub fn overlap(&self, share: Option<Claim>, pool: usize) -> Supply {
        let drawn = share.filter(|&share| self.drawn_on(share).any(|at| at == pool));
        drawn.map_or(Supply::NONE, |share| self[pool].portion(share))
    }

    /// A pool's state as any ask meets it.
    #[inline(always)]
    pub fn on_offer(&self, id: usize) -> Supply {
        self.eased(id, self[id].supply())
    }

    #[inline(always)]
    fn eased(&self, id: usize, supply: Supply) -> Supply {
        if !self[id].is(Traits::MINIMUM) {
            return supply;
        }
        minimum::eased(self.rules(id), supply, self.pacing(id).refill.units.get())
    }

    /// Whether no ask at all could draw on the pool as it is.
    #[inline(always)]
    pub fn admits_nothing(&self, id: usize) -> bool {
        self[id].admits_nothing(self.on_offer(id))
    }

    /// A pool's state as a claim of `cost` on the spot meets it.
    #[inline(always)]
    pub fn supply_for(&self, id: usize, supply: Supply, cost: u16, exchange: Exchange) -> Supply {
        let mut supply = self.eased(id, supply);
        if exchange.old.is_some() {
            let credit = self.overlap(exchange.old, id);
            let passes_line = if cost <= credit.out() { LINE } else { 0 };
            let passed = if exchange.same_turn { GAP | PENDING | GRANTING | LINE } else { passes_line };
            supply = supply.less(credit).ignoring(passed);
        }
        if exchange.jumps { urgent::eased(self.rules(id), supply) } else { supply }
    }

    /// On the spot: charges every pool on the path, or none. What the old ticket draws is not charged again.
    #[inline(always)]
    pub fn charge(&self, share: Claim, exchange: Exchange) -> Result<(), Why> {
        for (charged, id) in self.drawn_on(share).enumerate() {
            let pool = &self[id];
            let extra = self.extra(share, exchange, id);
            loop {
                let supply = pool.supply();
                if let Err(why) = pool.admits(self.supply_for(id, supply, share.cost(), exchange), pool.portion(share))
                {
                    self.roll_back(share, exchange, charged);
                    return Err(why);
                }
                if pool.supply.replace::<PARALLEL>(supply.0, supply.0 + extra.0) {
                    break;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn extra(&self, share: Claim, exchange: Exchange, id: usize) -> Supply {
        let pool = &self[id];
        Supply(pool.portion(share).less(self.overlap(exchange.old, id)).0 + pool.granting_flag(!exchange.same_turn))
    }

    /// Undoes a charge on the lowest `pools` of the path. It starts no gap.
    #[cold]
    pub fn roll_back(&self, share: Claim, exchange: Exchange, pools: usize) {
        for id in self.drawn_on(share).take(pools) {
            self.rows[id].supply.subtract::<PARALLEL>(self.extra(share, exchange, id).as_refund());
        }
    }

    /// Once a charge on the spot stands for good.
    #[inline(always)]
    pub fn raise_peaks(&self, share: Claim) {
        self.drawn_on(share).for_each(|id| self.rows[id].peak.raise::<PARALLEL>(self.in_use(id)));
    }

    /// The units in tickets and offers.
    #[inline(always)]
    pub fn in_use(&self, id: usize) -> u16 {
        let refilling = if self[id].is(Traits::REFILLS) { self.pacing(id).refill.units.get() } else { 0 };
        self.rows[id].supply().out().saturating_sub(refilling)
    }

    /// Gives `share` back to its pools, but for what `new` now draws from them, with no gap or refill.
    #[inline(always)]
    pub fn give_back<const SHARED: bool>(&self, share: Claim, new: Option<Claim>) {
        for id in self.drawn_on(share) {
            let amount = self[id].portion(share).less(self.overlap(new, id));
            self.rows[id].supply.subtract::<SHARED>(amount.as_refund());
        }
    }

    /// Gives back an offer or a ticket that has ended, and starts what that kind of end sets going.
    #[inline(always)]
    pub fn refund<const SHARED: bool>(
        &self,
        clock: &Clock,
        share: Claim,
        ending: Ending,
        ticket: impl Fn() -> Ticket + Copy,
    ) {
        for id in self.drawn_on(share) {
            if self.refund_to::<SHARED>(id, clock, share, ending, ticket) != NEVER {
                self.mark::<SHARED>(id);
            }
        }
    }

    #[inline(never)]
    fn mark<const SHARED: bool>(&self, id: usize) {
        self.due.insert::<SHARED>(id);
    }

    /// The same for one pool. Returns when a tick must look at it.
    #[inline(always)]
    fn refund_to<const SHARED: bool>(
        &self,
        id: usize,
        clock: &Clock,
        share: Claim,
        ending: Ending,
        ticket: impl Fn() -> Ticket + Copy,
    ) -> Instant {
        let (pool, names_gap) = (&self[id], ending.names_gap && id == share.pool());
        if ending.of_ticket && (names_gap || pool.is(Traits::GAPPED | Traits::REFILLS)) {
            return self
                .end_turn::<SHARED>(clock, id, pool.portion(share), Ending { names_gap, ..ending }, &{ ticket });
        }
        pool.supply.subtract::<SHARED>(pool.portion(share).as_refund());
        NEVER
    }

    /// Marks a root that grants on the spot as having a line, until the next tick looks.
    pub fn form_line(&self, root: usize) {
        if !self.rows[root].supply().has(LINE) {
            self.rows[root].supply.insert::<PARALLEL>(LINE);
            self.due.insert::<PARALLEL>(root);
        }
    }
}

impl<S: StorageMut> Pools<S> {
    /// At the tick: charges a share that is known to fit.
    #[inline(always)]
    pub fn charge_alone(&mut self, share: Claim, now: Instant) {
        self.for_drawn(share, |pools, id| pools.charge_to(id, share, now));
    }

    /// The same for an offer, which is [counted](Self::count_offer) too.
    #[inline(always)]
    pub fn charge_offer(&mut self, share: Claim, exclusive: bool, now: Instant) {
        self.for_drawn(
            share,
            #[inline(always)]
            |pools, id| {
                pools.charge_to(id, share, now);
                pools.count_offer_in(id, share, exclusive, true, now);
            },
        );
    }

    #[inline(always)]
    fn charge_to(&mut self, id: usize, share: Claim, now: Instant) {
        self[id].supply.set(self[id].supply.get() + self[id].portion(share).0);
        self.rows[id].peak.raise::<ALONE>(self.in_use(id));
        self.rows[id].idleness.set(false, now);
    }

    /// At the tick: [`refund`](Self::refund), and [`time_idleness`](Self::time_idleness).
    #[inline(always)]
    pub fn refund_alone(&mut self, clock: &Clock, share: Claim, ending: Ending, agent: impl Fn() -> Agent + Copy) {
        self.for_drawn(
            share,
            #[inline(always)]
            |pools, id| {
                let shared = &*pools;
                let ticket = move || share.ticket(agent(), shared.handle(share.pool()));
                match pools.refund_to::<ALONE>(id, clock, share, ending, ticket) {
                    NEVER => {}
                    // A gap sends offers back.
                    time if time <= clock.now || pools[id].has_offers() => pools.due.insert::<ALONE>(id),
                    time => pools.timers.remind(id, time),
                }
                pools.time_idleness_of(id, clock.now);
            },
        );
    }

    /// Starts or stops the idle clock of each pool that `share` has drawn on or left.
    #[inline(always)]
    pub fn time_idleness(&mut self, share: Claim, now: Instant) {
        self.for_drawn(share, |pools, id| pools.time_idleness_of(id, now));
    }

    #[inline(always)]
    fn time_idleness_of(&mut self, id: usize, now: Instant) {
        let idle = self.in_use(id) == 0;
        self.rows[id].idleness.set(idle, now);
    }

    /// For a pool that was last timed between ticks, and may have counted a ticket that no tick then took in.
    pub fn notice_idleness(&mut self, id: usize, since: Instant) {
        if self.in_use(id) == 0 {
            self.rows[id].idleness.set(true, since);
        }
    }

    #[inline(always)]
    pub fn set_line_mark(&mut self, root: usize, has_line: bool) {
        self.rows[root].supply.update::<ALONE>(|word| if has_line { word | LINE } else { word & !LINE });
    }
}
