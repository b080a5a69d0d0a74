//! Which choice of an ask fits, or what is in its way. Reads only.

use super::block::Block;
use crate::state::claim::Claim;
use crate::state::marks::ones;
use crate::state::pool::{GAP, GRANTING, LINE, SHUT, Supply, Traits};
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::status::Refusal;
use crate::types::terms::{Choice, NEAR, PREFERRED, ReadTerms};
use crate::types::time::NEVER;

/// An agent's ask, once its handles have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Want<T> {
    pub row: usize,
    pub pool: usize,
    pub terms: T,
}

/// Credits nothing: the agent gives up no ticket for this one.
#[inline(always)]
pub(crate) fn no_credit(_pool: usize) -> Supply {
    Supply(0)
}

impl<S: Storage> ArbiterIn<S> {
    /// The share for the first choice that fits. `credit` is what each pool would get back in exchange, and `spot`
    /// says that the ask comes from outside the line.
    #[inline(always)]
    pub(crate) fn choose(
        &self,
        want: Want<impl ReadTerms>,
        credit: impl Fn(usize) -> Supply + Copy,
        spot: bool,
    ) -> Result<Claim, Block> {
        let mut furthest = None;
        for at in 0..want.terms.fallbacks() + 1 {
            let Some(share) = self.share_for(want, at) else { continue };
            match share.and_then(|share| self.fit(want, share, credit, spot)) {
                Ok(share) => return Ok(share),
                Err(block) if furthest.is_none_or(|furthest| block.outranks(furthest)) => furthest = Some(block),
                Err(_) => {}
            }
        }
        Err(furthest.unwrap_or(Block::resting(Refusal::NotReady, want.pool, NEVER)))
    }

    /// What one choice would draw. `None` if the ask passes it over, and an error if waiting for room would not help.
    #[inline(always)]
    pub(crate) fn share_for(&self, want: Want<impl ReadTerms>, at: usize) -> Option<Result<Claim, Block>> {
        let choice = want.terms.choice(at);
        if !want.terms.allows(choice) {
            return None;
        }
        let bypassed = self.pools[want.pool].is(Traits::BYPASSED);
        let mut capacity = u16::MAX;
        for id in self.drawn_on(Claim::share(want.pool, 0, 0, bypassed)) {
            let pool = &self.pools[id];
            capacity = capacity.min(pool.capacity);
            if pool.is(Traits::SLOTS) && pool.open_slots & choice.slots == 0 {
                return Some(Err(Block::resting(Refusal::SlotsTaken, id, NEVER)));
            }
        }
        if choice.cost > capacity && want.terms.allowed().any(|(later, _)| later > at) {
            return None;
        }
        if choice.cooldowns != 0
            && let Some(block) =
                self.cooling(self.index_of(want.row), choice).or_else(|| self.kept_from(want.row, choice))
        {
            return Some(Err(block));
        }
        Some(Ok(Claim::share(want.pool, choice.cost.min(capacity).max(1), at, bypassed)))
    }

    /// `share` with its slot, or the lowest pool that it does not fit.
    #[inline(always)]
    pub(crate) fn fit(
        &self,
        want: Want<impl ReadTerms>,
        mut share: Claim,
        credit: impl Fn(usize) -> Supply,
        spot: bool,
    ) -> Result<Claim, Block> {
        // A bypass lifts the squad's cap, not the game's order to stand down.
        if self.pools[want.pool].supply().has(SHUT) {
            return Err(Block::by_pool(Refusal::Shut, want.pool, 0));
        }
        for (level, id) in self.drawn_on(share).enumerate() {
            let (pool, credit) = (&self.pools[id], credit(id));
            let supply = pool.supply();
            let mut need = Supply::of(share.cost(), 0);
            if pool.is(Traits::SLOTS) {
                let choice = want.terms.choice(share.choice());
                let slot = self.pick_slot(id, supply.less(credit).taken(), choice, want.terms);
                (share, need) = (share.with_slot(slot), Supply::of(share.cost(), 1 << slot));
            }
            self.room(id, supply, need, credit, spot).map_err(|why| Block::by_pool(why, id, level))?;
        }
        Ok(share)
    }

    /// Whether a pool whose word is `supply` can give `need` in exchange for `credit`.
    #[inline(always)]
    pub(crate) fn room(
        &self,
        id: usize,
        supply: Supply,
        need: Supply,
        credit: Supply,
        spot: bool,
    ) -> Result<(), Refusal> {
        let rest = supply.less(credit);
        if supply.has(SHUT) {
            Err(Refusal::Shut)
        } else if supply.has(GAP) {
            Err(Refusal::Gap)
        } else if rest.taken() & need.taken() != 0 {
            Err(Refusal::SlotsTaken)
        } else if u32::from(rest.out()) + u32::from(need.out()) > u32::from(self.pools[id].capacity) {
            Err(Refusal::Full)
        } else if spot && supply.has(GRANTING) {
            Err(Refusal::Contended)
        } else if spot && supply.has(LINE) && need.out() > credit.out() {
            Err(Refusal::Line)
        } else {
            Ok(())
        }
    }

    /// The best free slot. With none free it is a taken one, for `room` to refuse.
    #[inline(always)]
    fn pick_slot(&self, id: usize, taken: u32, choice: Choice, terms: impl ReadTerms) -> u32 {
        let acceptable = self.pools[id].open_slots & choice.slots;
        let free = acceptable & !taken;
        let preferred = free & terms.get(PREFERRED) as u32;
        let best = [preferred, free].into_iter().find(|&slots| slots != 0).unwrap_or(acceptable);
        match terms.get(NEAR).checked_sub(1) {
            Some(bearing) => nearest(best, self.details[id].rules.slots.bits(), bearing as u16),
            None => best.trailing_zeros() % 32,
        }
    }
}

/// Of `candidates`, the one nearest to `bearing` on the circle of `all`. A tie goes to the lower.
#[inline(never)]
fn nearest(candidates: u32, all: u32, bearing: u16) -> u32 {
    let count = u32::BITS - all.leading_zeros();
    let (circle, wanted) = (count << 16, u32::from(bearing) * count);
    let distance = |&slot: &usize| {
        let apart = ((slot as u32) << 16).abs_diff(wanted);
        apart.min(circle - apart)
    };
    ones(candidates.into()).min_by_key(distance).unwrap_or(0) as u32
}
