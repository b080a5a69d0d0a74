//! Charging and refunding the pools on a ticket's path, and the gaps that go with each.

use crate::state::agent::Ending;
use crate::state::claim::Claim;
use crate::state::pool::{GAP, GRANTING, Supply, Traits};
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Ticket};
use crate::types::status::{End, Refusal};
use crate::types::terms::Choice;
use crate::types::time::{Delay, Instant, Span};

/// The SplitMix64 finaliser.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

impl<S: Storage> ArbiterIn<S> {
    /// What `share` draws from a pool on its path.
    #[inline(always)]
    pub(crate) fn portion(&self, share: Claim, pool: usize) -> Supply {
        Supply::of(share.cost(), if self.pools[pool].is(Traits::OWNS_SLOTS) { share.slot_bit() } else { 0 })
    }

    /// What `share`, if there is one, draws from any pool.
    #[inline(always)]
    pub(crate) fn overlap(&self, share: Option<Claim>, pool: usize) -> Supply {
        let drawn = share.filter(|&share| self.drawn_on(share).any(|at| at == pool));
        drawn.map_or(Supply(0), |share| self.portion(share, pool))
    }

    #[inline(always)]
    fn granting_flag(&self, pool: usize) -> u64 {
        if self.pools[pool].is(Traits::SPACED) { GRANTING } else { 0 }
    }

    /// Charges every pool on the path, or none. What `old` already draws is not charged again.
    #[inline(always)]
    pub(crate) fn draw<const SHARED: bool>(&self, share: Claim, old: Option<Claim>) -> Result<(), Refusal> {
        for (drawn, id) in self.drawn_on(share).enumerate() {
            let (pool, need, credit) = (&self.pools[id], self.portion(share, id), self.overlap(old, id));
            loop {
                let supply = pool.supply();
                if SHARED && let Err(why) = self.room(id, supply, need, credit, true) {
                    self.roll_back(share, old, drawn);
                    return Err(why);
                }
                if pool.word.replace::<SHARED>(supply.0, supply.0 + need.less(credit).0 + self.granting_flag(id)) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Undoes a draw on the lowest `pools` of the path. It starts no gap.
    #[cold]
    pub(crate) fn roll_back(&self, share: Claim, old: Option<Claim>, pools: usize) {
        for id in self.drawn_on(share).take(pools) {
            let charged = self.portion(share, id).less(self.overlap(old, id));
            self.pools[id].word.subtract::<PARALLEL>(charged.0 + self.granting_flag(id));
        }
    }

    /// All that follows once a drawn `claim` is in its row for good.
    #[inline(always)]
    pub(crate) fn commit<const SHARED: bool>(&self, row: usize, claim: Claim, choice: Choice) {
        let ticket = || claim.ticket(self.agent_in(row), self.handle(claim.pool()));
        for id in self.drawn_on(claim) {
            self.pools[id].peak.raise::<SHARED>(self.in_use(id));
            if self.pools[id].is(Traits::SPACED) {
                self.space_out::<SHARED>(id, ticket());
            }
        }
        if choice.cooldowns != 0 {
            self.start_cooldowns::<SHARED>(ticket(), choice);
        }
        if claim.serial() == 0 {
            self.notes[row].laps.update::<SHARED>(|laps| laps.saturating_add(1));
        }
    }

    /// The units in live leases.
    #[inline(always)]
    pub(crate) fn in_use(&self, id: usize) -> u16 {
        let refilling = if self.pools[id].is(Traits::PACED) { self.details[id].refilling.get() } else { 0 };
        self.pools[id].supply().out().saturating_sub(refilling)
    }

    /// Starts a pool's gap after a grant and raises its pressure. `GRANTING` keeps other grants out until then.
    #[inline(never)]
    pub(crate) fn space_out<const SHARED: bool>(&self, id: usize, ticket: Ticket) {
        let (detail, now) = (&self.details[id], self.header.now);
        let mut opens_at = self.draw_delay(detail.rules.gaps.grant, id, ticket, None).after(now);
        if let Some(meter) = detail.rules.pressure {
            let calm_at = meter.decay.times(ticket.cost).after(detail.calm_at.get().max(now));
            detail.calm_at.set(calm_at);
            if Span(calm_at - now) > meter.decay.times(meter.high - 1) {
                opens_at = opens_at.max(calm_at - meter.decay.times(meter.low).0);
            }
        }
        let gap = self.extend_gap::<SHARED>(id, opens_at);
        self.pools[id].word.update::<SHARED>(|word| word & !GRANTING | gap);
    }

    /// Gives `share` back to its pools, but for what `new` now draws from them.
    #[inline(always)]
    pub(crate) fn refund<const SHARED: bool>(
        &self,
        who: impl Fn() -> Agent,
        share: Claim,
        new: Option<Claim>,
        ending: Ending,
    ) {
        for id in self.drawn_on(share) {
            let amount = self.portion(share, id).less(self.overlap(new, id));
            let gap = ending.gap.filter(|_| id == share.pool());
            if gap.is_some() || self.pools[id].is(Traits::PACED) {
                let ticket = share.ticket(who(), self.handle(share.pool()));
                self.refund_paced::<SHARED>(id, amount, ticket, Ending { gap, ..ending });
            } else {
                self.pools[id].word.subtract::<SHARED>(amount.0);
            }
        }
    }

    #[inline(never)]
    fn refund_paced<const SHARED: bool>(&self, id: usize, mut amount: Supply, ticket: Ticket, ending: Ending) {
        let (detail, now) = (&self.details[id], self.header.now);
        if ending.end == End::Released && detail.rules.refill != Span::ZERO {
            if detail.refilling.update::<SHARED>(|units| units + amount.out()) == 0 {
                detail.refill_at.set(detail.rules.refill.after(now));
            }
            self.stirred().insert::<SHARED>(id);
            amount = Supply::of(0, amount.taken());
        }
        let by_rule = || self.draw_delay(detail.rules.gaps.after(ending.end), id, ticket, Some(ending.end));
        let gap = self.extend_gap::<SHARED>(id, ending.gap.unwrap_or_else(by_rule).after(now));
        // One step, so that no claim can get in between the refund and the gap.
        self.pools[id].word.update::<SHARED>(|word| (word - amount.0) | gap);
    }

    /// Returns the flag for the caller to set in the pool's word.
    fn extend_gap<const SHARED: bool>(&self, id: usize, opens_at: Instant) -> u64 {
        if opens_at <= self.header.now {
            return 0;
        }
        self.details[id].opens_at.raise::<SHARED>(opens_at);
        self.stirred().insert::<SHARED>(id);
        GAP
    }

    /// A hash in place of a generator: there is no state for threads to race on or for call order to disturb.
    pub(crate) fn draw_delay(&self, delay: Delay, id: usize, ticket: Ticket, after: Option<End>) -> Span {
        if delay.min == delay.max {
            return delay.min;
        }
        let agent = u64::from(ticket.agent.generation()) << 32 | u64::from(ticket.agent.index());
        let occasion = u64::from(ticket.pool.lane().0) << 8 | after.map_or(0, |end| end as u64);
        let turn = (id as u64) << 32 | u64::from(ticket.serial) << 16 | occasion;
        delay.draw(
            [self.header.seed, agent, turn].into_iter().fold(0x9E37_79B9_7F4A_7C15, |hash, word| mix(hash ^ word)),
        )
    }
}
