//! The proximity override: an agent that has stayed close for long enough may shove, outside the budget.

use crate::api::handle::Pool;
use crate::api::status::Refusal;
use crate::api::time::Instant;
use crate::pools::Pools;
use crate::pools::supply::SHUT;
use crate::rows::claim::Claim;
use crate::store::extent::PerAgent;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::{Atomic32, Atomic64, PARALLEL};
use crate::store::table::{Table, tables};

#[derive(Default)]
struct Times {
    close_since: Atomic64,
    next_shove: Atomic64,
}

/// An agent's state, as a snapshot keeps it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Closeness {
    /// The generation of the pool whose owner it is close to. Zero is none.
    pub to: u32,
    pub since: Instant,
    pub next_shove: Instant,
}

tables! {
    struct Shoves {
        close_to: Table<S, Atomic32, PerAgent>,
        times: Table<S, Times, PerAgent>,
    }
}

impl<S: Storage> Shoves<S> {
    /// Takes a report of the distance from a live pool's owner. `claim` is the agent's in that pool's lane.
    #[inline(always)]
    pub fn report(
        &self,
        pools: &Pools<S>,
        index: usize,
        claim: Claim,
        pool: Pool,
        millimetres: u32,
        now: Instant,
    ) -> Result<(), Refusal> {
        let (close_to, times, rule) = (&self.close_to[index], &self.times[index], &pools.rules(pool.id()).shove);
        let nearest = close_to.get();
        let was_close = nearest == pool.generation();
        if millimetres >= rule.within || claim.is_ticket() {
            // Being far from one player says nothing of the time spent beside another.
            if nearest != 0 && (claim.is_ticket() || was_close) {
                close_to.set(0);
            }
            return Err(if claim.is_ticket() { Refusal::Busy } else { Refusal::NotReady });
        }
        if !was_close {
            times.close_since.set(now);
            close_to.set(pool.generation());
        }
        let next_shove = times.next_shove.get();
        if now <= rule.after.after(times.close_since.get()) {
            Err(Refusal::NotReady)
        } else if claim.is_barred() {
            Err(Refusal::Barred)
        } else if pools.path(pool.id()).any(|id| pools[id].supply().has(SHUT)) {
            Err(Refusal::Shut)
        } else if now < next_shove
            || !times.next_shove.replace::<PARALLEL>(next_shove, rule.rest.after(now).max(now + 1))
        {
            Err(Refusal::Cooling)
        } else {
            Ok(())
        }
    }

    pub fn closeness(&self, index: usize) -> Closeness {
        let times = &self.times[index];
        Closeness { to: self.close_to[index].get(), since: times.close_since.get(), next_shove: times.next_shove.get() }
    }
}

impl<S: StorageMut> Shoves<S> {
    pub fn set_closeness(&mut self, index: usize, closeness: Closeness) {
        self.close_to[index].set(closeness.to);
        self.times[index].close_since.set(closeness.since);
        self.times[index].next_shove.set(closeness.next_shove);
    }
}
