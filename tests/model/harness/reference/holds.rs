//! What a tick sets apart for follow-ups and overdue waiters while it grants.

use combat_tokens::{Cooldown, Pool};

use super::fit::{Block, Fit};
use super::state::Model;

#[derive(Clone, Default)]
pub struct Holds {
    /// Each pool with the units, and any slot, held in it.
    supply: Vec<(Pool, Fit)>,
    pub cooldowns: Vec<Cooldown>,
    /// The pools that are closed for this tick.
    pub closed: Vec<Pool>,
}

impl Holds {
    pub const NONE: &Self = &Self { supply: Vec::new(), cooldowns: Vec::new(), closed: Vec::new() };

    pub fn take(&mut self, pool: Pool, share: Fit) {
        self.supply.push((pool, share));
    }

    fn of(&self, pool: Pool) -> impl Iterator<Item = Fit> {
        self.supply.iter().filter(move |&&(held, _)| held == pool).map(|&(_, fit)| fit)
    }

    pub fn units(&self, pool: Pool) -> u32 {
        self.of(pool).map(|fit| u32::from(fit.cost)).sum()
    }

    pub fn slots(&self, pool: Pool) -> u32 {
        self.of(pool).filter_map(|fit| fit.slot).fold(0, |slots, slot| slots | 1 << slot)
    }
}

impl Model {
    /// The pools that a blocked waiter needs, from its own up.
    pub fn needs(&self, block: Block) -> Vec<Pool> {
        if self.is_stopped(block.at) {
            return Vec::new();
        }
        let below = self.full_path(block.wanted.pool).into_iter().take_while(|&pool| pool != block.at);
        below.chain((!block.for_slot).then_some(block.at)).filter(|&pool| !self.pool(pool).bypassed).collect()
    }

    pub fn hold(&self, pools: &[Pool], wanted: Fit, holds: &mut Holds) {
        for &pool in pools {
            // Any grant from a paced pool could start a pause, which would keep the waiter from what is held.
            if self.pool(pool).is_paced() { holds.closed.push(pool) } else { holds.take(pool, wanted) }
        }
    }

    pub fn is_stopped(&self, pool: Pool) -> bool {
        let state = self.pool(pool);
        state.shut_until > self.now || state.rules.capacity == 0 && !state.bypassed
    }

    pub fn is_closed(&self, pool: Pool, holds: &Holds) -> bool {
        self.admits_nothing(pool, holds) || self.awaits_partners(pool) || self.lacks_room_for_a_group(pool, holds)
    }

    fn lacks_room_for_a_group(&self, pool: Pool, holds: &Holds) -> bool {
        let free = self.room(pool).saturating_sub(holds.units(pool));
        self.is_group(pool) && !self.pool(pool).bypassed && (free as usize) < self.size_of_group(pool)
    }

    pub fn admits_nothing(&self, pool: Pool, holds: &Holds) -> bool {
        let state = self.pool(pool);
        let no_room = || self.room(pool) <= holds.units(pool);
        let no_slot = || state.has_slots() && self.free_slots(pool, &[]) & !holds.slots(pool) == 0;
        state.shut_until > self.now
            || holds.closed.contains(&pool)
            || !state.bypassed && (self.is_in_gap(pool) || no_room() || no_slot())
    }
}
