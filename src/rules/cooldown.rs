//! Cooldowns: whether they are running, and starting them with a turn.
//!
//! A shared one is a row of the pool table that is in a gap. A personal one borrows one of the agent's four timers.
//!
//! On the spot, a grant first reserves the timers that it will start, so that two threads cannot both find one ready.
//! A thread that meets a reservation is refused, and never waits.

use core::hint::select_unpredictable;

use crate::api::handle::{Cooldown, Lane, Ticket};
use crate::api::terms::Cooldowns;
use crate::api::time::{Instant, NEVER};
use crate::clock::Clock;
use crate::lines::Lines;
use crate::pools::supply::{GAP, PENDING};
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::rows::record::Facts;
use crate::store::extent::{PerAgent, PerPool, PoolWords};
use crate::store::list::Link;
use crate::store::marks::Marks;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::{ALONE, Atomic8, Atomic16, Atomic64, PARALLEL};
use crate::store::table::{Table, tables};

pub(crate) const PERSONAL_TIMERS: usize = 4;

/// A timer at or above this, but for `NEVER`, is held until a ticket ends. What it is above by is that ticket's lane and
/// serial.
const HELD: Instant = NEVER - (1 << 20);

/// What a timer is above [`HELD`] by, if it is held.
#[inline(always)]
pub(crate) fn holder_in(ready_at: Instant) -> Option<u32> {
    (HELD..NEVER).contains(&ready_at).then(|| (ready_at - HELD) as u32)
}

/// A timer that is held by `holder`, or else runs until `ready_at`.
#[inline(always)]
pub(crate) fn timer(ready_at: Instant, holder: Option<u32>) -> Instant {
    holder.map_or(if ready_at < HELD { ready_at } else { NEVER }, |holder| HELD + u64::from(holder))
}

#[derive(Default)]
#[repr(align(32))]
struct ReadyAt([Atomic64; PERSONAL_TIMERS]);

#[derive(Default)]
struct Uses {
    /// The cooldown that each timer runs for.
    cooldowns: [Atomic16; PERSONAL_TIMERS],
    /// One while a call is about to start timers.
    reserved: Atomic8,
    /// The lanes in which the agent has named a personal cooldown. With only one, its rows cannot affect each other.
    lanes: Atomic8,
}

#[derive(Default)]
struct Shared {
    /// How many tickets hold it: one, or a group's.
    holders: Atomic8,
    /// The row whose offer names it.
    offered_to: Link,
    /// The first row since its last offer to have been in line when it came free.
    next: Link,
}

tables! {
    struct Timers {
        ready_at: Table<S, ReadyAt, PerAgent>,
        uses: Table<S, Uses, PerAgent>,
        shared: Table<S, Shared, PerPool>,
        /// The shared cooldowns that offers name.
        offered: Marks<S, PoolWords>,
        /// The pools to wake when any shared cooldown starts or ends, since a waiter that sleeps there names one.
        pub listeners: Marks<S, PoolWords>,
    }
}

/// The rows of those of `cooldowns` that are shared.
#[inline(always)]
pub(crate) fn shared(pools: &Pools<impl Storage>, cooldowns: Cooldowns) -> impl Iterator<Item = usize> + Clone {
    cooldowns.iter().map(Cooldown::id).filter(|&id| pools[id].is(Traits::SHARED_COOLDOWN))
}

#[inline(always)]
fn personal(pools: &Pools<impl Storage>, cooldowns: Cooldowns) -> impl Iterator<Item = Cooldown> + Clone {
    cooldowns.iter().filter(|cooldown| pools[cooldown.id()].is(Traits::PERSONAL_COOLDOWN))
}

#[inline(always)]
pub(crate) fn names_personal(pools: &Pools<impl Storage>, cooldowns: Cooldowns) -> bool {
    personal(pools, cooldowns).next().is_some()
}

/// Until when a shared cooldown cannot be had, if it cannot.
#[inline(always)]
pub(crate) fn busy_until<S: Storage>(pools: &Pools<S>, lines: &Lines<S>, id: usize) -> Option<Instant> {
    let supply = pools[id].supply();
    if supply.has(PENDING) || lines.is_closed_for_tick(id) {
        Some(NEVER)
    } else {
        supply.has(GAP).then(|| pools.pacing(id).opens_at.get())
    }
}

/// The first named of the shared cooldowns that cannot be had, and until when.
#[inline(always)]
pub(crate) fn first_busy<S: Storage>(
    pools: &Pools<S>,
    lines: &Lines<S>,
    cooldowns: Cooldowns,
) -> Option<(usize, Instant)> {
    shared(pools, cooldowns).filter_map(|id| Some((id, busy_until(pools, lines, id)?))).last()
}

impl<S: Storage> Timers<S> {
    /// An agent's running timers, and when each ends.
    #[inline(always)]
    pub fn timers(&self, index: usize, now: Instant) -> impl Iterator<Item = (u16, Instant)> + Clone {
        self.used(index).filter(move |&(_, at)| at > now)
    }

    /// The timers that an agent has ever started. It takes the first that is free, and so most agents use only one or two.
    #[inline(always)]
    fn used(&self, index: usize) -> impl Iterator<Item = (u16, Instant)> + Clone {
        let all = self.uses[index].cooldowns.iter().zip(&self.ready_at[index].0);
        all.map_while(|(name, ready_at)| Some(name.get()).filter(|&name| name != 0).map(|name| (name, ready_at.get())))
    }

    /// When the first of an agent's running timers ends.
    #[inline(always)]
    pub fn first_end(&self, index: usize, now: Instant) -> Instant {
        // Counted from now, a timer that is over wraps round to above every other.
        let ahead = |first: u64, (_, ready_at): (u16, Instant)| first.min(ready_at.wrapping_sub(now + 1));
        self.used(index).fold(NEVER - (now + 1), ahead) + now + 1
    }

    /// The lanes in which an agent has named a personal cooldown, as bits.
    #[inline(always)]
    pub fn lanes(&self, index: usize) -> u8 {
        self.uses[index].lanes.get()
    }

    #[inline(always)]
    pub fn spans_lanes(&self, index: usize) -> bool {
        let lanes = self.lanes(index);
        lanes & lanes.wrapping_sub(1) != 0
    }

    /// For terms that name a personal cooldown. Returns whether the lane is a new one.
    pub fn note_lane(&self, index: usize, lane: Lane) -> bool {
        let (lanes, bit) = (&self.uses[index].lanes, 1 << (lane.0 % 8));
        lanes.get() & bit == 0 && lanes.update::<PARALLEL>(|old| old | bit) & bit == 0
    }

    /// Of the personal cooldowns that keep a row from a choice, the one that ends last, and when.
    #[inline(always)]
    pub fn running(
        &self,
        pools: &Pools<S>,
        rows: &Rows<S>,
        row: usize,
        cooldowns: Cooldowns,
        now: Instant,
    ) -> Option<(usize, Instant)> {
        let index = rows.index_of(row);
        let (mut last, mut needed) = (None::<(usize, Instant)>, 0);
        for cooldown in personal(pools, cooldowns) {
            let (mut used, mut own) = (0, 0);
            for (name, ready_at) in self.used(index) {
                used += 1;
                own = own.max(select_unpredictable(name == cooldown.to_bits(), ready_at, 0));
            }
            let until = if own > now {
                own
            } else {
                needed += 1;
                // This row's own lane is noted only once its terms are stored.
                let may_lack_timer =
                    used + needed > PERSONAL_TIMERS || self.lanes(index) & !(1 << (rows.lane_of(row).0 % 8)) != 0;
                let Some(until) = may_lack_timer.then(|| self.lacks_timer(rows, row, needed, now)).flatten() else {
                    continue;
                };
                until
            };
            let until = timer(until, None);
            if last.is_none_or(|(_, last)| until >= last) {
                last = Some((cooldown.id(), until));
            }
        }
        last
    }

    /// Until when a row cannot start `needed` timers, if it cannot: too many are running, or an offer in another lane has
    /// first call on them.
    #[cold]
    #[inline(never)]
    fn lacks_timer(&self, rows: &Rows<S>, row: usize, needed: usize, now: Instant) -> Option<Instant> {
        let index = rows.index_of(row);
        if self.timers(index, now).count() + needed > PERSONAL_TIMERS {
            return Some(self.first_end(index, now));
        }
        let has_offer = |other: usize| other != row && rows.record(other).facts.contains(Facts::OFFER_NAMES_PERSONAL);
        rows.of_index(index).any(has_offer).then_some(now)
    }

    /// Reserves all of `cooldowns`, or none. The caller must then look again at whether they are running.
    pub fn reserve(&self, pools: &Pools<S>, index: usize, cooldowns: Cooldowns) -> bool {
        if names_personal(pools, cooldowns) && !self.uses[index].reserved.replace::<PARALLEL>(0, 1) {
            return false;
        }
        let reserved = shared(pools, cooldowns).take_while(|&id| pools.reserve(id)).count();
        let all = reserved == shared(pools, cooldowns).count();
        if !all {
            self.unreserve(pools, index, cooldowns, reserved);
        }
        all
    }

    /// Gives up the agent's own timers, and the first `count` of the shared ones.
    pub fn unreserve(&self, pools: &Pools<S>, index: usize, cooldowns: Cooldowns, count: usize) {
        shared(pools, cooldowns).take(count).for_each(|id| pools.unreserve(id));
        if names_personal(pools, cooldowns) {
            self.uses[index].reserved.subtract::<PARALLEL>(1);
        }
    }

    /// That ends the reservation of each shared one.
    #[inline(never)]
    pub fn start<const SHARED: bool>(&self, pools: &Pools<S>, clock: &Clock, ticket: Ticket, cooldowns: Cooldowns) {
        let index = ticket.agent.index() as usize;
        for cooldown in cooldowns.iter() {
            let id = cooldown.id();
            let mut timers = self.uses[index].cooldowns.iter().zip(&self.ready_at[index].0);
            let holder = u32::from(ticket.pool.lane().0) << 16 | u32::from(ticket.serial);
            let holder = pools[id].is(Traits::FROM_END).then_some(holder);
            if pools[id].is(Traits::PERSONAL_COOLDOWN)
                && let Some((name, ready_at)) = timers.find(|(_, ready_at)| ready_at.get() <= clock.now)
            {
                name.set(cooldown.to_bits());
                ready_at.set(timer(clock.draw(pools.rules(id).gaps.grant, id, || ticket, None), holder));
            }
            match holder {
                _ if !pools[id].is(Traits::SHARED_COOLDOWN) => {}
                Some(_) => {
                    self.shared[id].holders.update::<SHARED>(|count| count.saturating_add(1));
                    pools.hold_cooldown::<SHARED>(id);
                }
                None => pools.space_out::<SHARED>(clock, id, &|| ticket),
            }
        }
    }

    /// The cooldowns that an agent's tickets in a lane hold, each with that ticket's serial.
    pub fn held(&self, index: usize, lane: Lane) -> impl Iterator<Item = (Cooldown, u16)> {
        self.timers(index, 0).filter_map(move |(bits, ready_at)| {
            let holder = holder_in(ready_at).filter(|holder| holder >> 16 == lane.0.into())?;
            Some((Cooldown::from_bits(bits)?, holder as u16))
        })
    }

    /// When a cooldown is over for an agent, or was. It is `NEVER` while the cooldown is held.
    pub fn ends_at(&self, pools: &Pools<S>, index: usize, cooldown: Cooldown) -> Instant {
        if pools[cooldown.id()].is(Traits::SHARED_COOLDOWN) {
            return pools.pacing(cooldown.id()).opens_at.get();
        }
        let own = self.timers(index, 0).filter(|&(bits, _)| bits == cooldown.to_bits());
        own.fold(0, |last, (_, ready_at)| timer(ready_at, None).max(last))
    }

    pub fn is_held(&self, pools: &Pools<S>, index: usize, cooldown: Cooldown) -> bool {
        let id = cooldown.id();
        if pools[id].is(Traits::SHARED_COOLDOWN) {
            return self.shared[id].holders.get() != 0;
        }
        self.timers(index, 0).any(|(bits, ready_at)| bits == cooldown.to_bits() && holder_in(ready_at).is_some())
    }

    /// The row that is next for a shared cooldown.
    pub fn next_for(&self, id: usize) -> Option<usize> {
        self.shared[id].next.get()
    }

    pub fn offered_to(&self, id: usize) -> Option<usize> {
        self.shared[id].offered_to.get()
    }

    /// The shared cooldowns that a row's offer names. Its terms may have changed since, so they cannot say.
    pub fn promised_to(&self, row: usize) -> impl Iterator<Item = usize> {
        self.offered.iter().filter(move |&id| self.offered_to(id) == Some(row))
    }

    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        self.ready_at.prefetch(index);
        self.uses.prefetch(index);
    }

    /// For the audit.
    pub fn is_reserved(&self, index: usize) -> bool {
        self.uses[index].reserved.get() != 0
    }
}

impl<S: StorageMut> Timers<S> {
    /// Promises a shared cooldown to an offer, and returns the row that was next for it.
    pub fn offer(&mut self, pools: &mut Pools<S>, id: usize, row: usize, now: Instant) -> Option<usize> {
        pools.set_offered(id, true, now);
        self.offered.insert::<ALONE>(id);
        self.shared[id].offered_to = Link::to(row);
        self.take_next(id)
    }

    /// Frees the shared cooldowns that `row`'s offer named.
    pub fn end_offer(&mut self, pools: &mut Pools<S>, row: usize, now: Instant) {
        while let Some(id) = { self.promised_to(row).next() } {
            self.shared[id].offered_to = Link::NONE;
            self.offered.remove(id);
            pools.set_offered(id, false, now);
        }
    }

    /// Makes `row` next for a shared cooldown, unless another is.
    pub fn put_next(&mut self, id: usize, row: usize) {
        if self.shared[id].next == Link::NONE {
            self.shared[id].next = Link::to(row);
        }
    }

    pub fn take_next(&mut self, id: usize) -> Option<usize> {
        core::mem::replace(&mut self.shared[id].next, Link::NONE).get()
    }

    /// Sets the timer that is running for `cooldown`, or else a spare one.
    pub fn set(&mut self, index: usize, cooldown: Cooldown, ready_at: Instant, now: Instant) {
        let timers = || self.uses[index].cooldowns.iter().zip(&self.ready_at[index].0);
        let own = timers().find(|(name, time)| name.get() == cooldown.to_bits() && time.get() > now);
        if let Some((name, time)) = own.or_else(|| timers().find(|(_, time)| time.get() <= now)) {
            name.set(cooldown.to_bits());
            time.set(timer(ready_at, None));
        }
    }

    /// A ticket that held a shared cooldown has ended. Returns whether it was the last.
    pub fn let_go(&mut self, id: usize) -> bool {
        self.shared[id].holders.update::<ALONE>(|count| count.saturating_sub(1)) <= 1
    }

    pub fn forget_cooldown(&mut self, id: usize) {
        self.shared[id] = Shared::default();
    }

    pub fn forget_agent(&mut self, index: usize) {
        (self.ready_at[index], self.uses[index]) = Default::default();
    }

    /// For a restore.
    pub fn load_agent(
        &mut self,
        index: usize,
        lanes: u8,
        cooldowns: [u16; PERSONAL_TIMERS],
        ready_at: [Instant; PERSONAL_TIMERS],
    ) {
        self.uses[index].lanes.set(lanes);
        let saved = cooldowns.into_iter().zip(ready_at).filter(|&(name, _)| name != 0);
        for ((name, timer), saved) in self.uses[index].cooldowns.iter().zip(&self.ready_at[index].0).zip(saved) {
            name.set(saved.0);
            timer.set(saved.1);
        }
        for (bits, _) in cooldowns.into_iter().zip(ready_at).filter(|&(_, at)| holder_in(at).is_some()) {
            self.shared[usize::from(bits).wrapping_sub(1)].holders.update::<ALONE>(|count| count.saturating_add(1));
        }
    }
}
