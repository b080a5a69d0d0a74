//! Charging and refunding the pools on a ticket's path.

use crate::state::agent::Ending;
use crate::state::claim::Claim;
use crate::state::pool::{GRANTING, Supply, Traits};
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Agent;
use crate::types::status::Refusal;
use crate::types::terms::Choice;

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
}
