//! What a grant or an end sets going in a pool: gaps, pressure and refill.

use crate::state::agent::Ending;
use crate::state::pool::{GAP, GRANTING, Supply};
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Ticket;
use crate::types::status::End;
use crate::types::time::{Delay, Instant, Span};

/// The SplitMix64 finaliser.
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

impl<S: Storage> ArbiterIn<S> {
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

    #[inline(never)]
    pub(super) fn refund_paced<const SHARED: bool>(
        &self,
        id: usize,
        mut amount: Supply,
        ticket: Ticket,
        ending: Ending,
    ) {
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
