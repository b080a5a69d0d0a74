//! Checks the arbiter against itself.

use super::members;
use crate::api::handle::{Agent, Lane, Pool};
use crate::api::terms::mix;
use crate::api::time::NEVER;
use crate::fight::Fight;
use crate::lines::entries::Place;
use crate::pools::Traits;
use crate::pools::supply::Supply;
use crate::rows::claim::{State, WRITING};
use crate::rows::record::Facts;
use crate::rules::lease;
use crate::store::marks::ones;
use crate::store::storage::Storage;

/// The invariant that an [audit](crate::ArbiterIn::audit) found broken. Any of these is a bug in this library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Broken {
    /// A pool's units in use are not the sum of its tickets and offers.
    #[error("pool {}: usage is not the sum of live leases", .0.index())]
    Usage(Pool),
    /// A slot has two holders, or is marked taken with none.
    #[error("pool {}: taken slots do not match their holders", .0.index())]
    Slots(Pool),
    /// A pool's line is out of order, miscounted, or has someone in it who does not wait there.
    #[error("pool {}: the line is out of order or miscounted", .0.index())]
    Line(Pool),
    /// A pool or cooldown is closed, and nothing will reopen it.
    #[error("pool {}: closed, with nothing to reopen it", .0.index())]
    Stuck(Pool),
    /// A claim has changed, and is not marked for the next tick.
    #[error("agent {}, lane {}: the claim differs from what the tick knows", .0.index(), _1.0)]
    Books(Agent, Lane),
    /// A claim has a time limit, and no timer for it.
    #[error("agent {}, lane {}: a time limit has no timer", .0.index(), _1.0)]
    Timer(Agent, Lane),
    /// A call was left half done.
    #[error("agent {}, lane {}: a call was left half done", .0.index(), _1.0)]
    Unfinished(Agent, Lane),
    /// A claim that the tick knows is in no pool's line or list of holders.
    #[error("a claim is in no pool's line or list of holders")]
    Unlisted,
}

fn ensure(holds: bool, broken: Broken) -> Result<(), Broken> {
    if holds { Ok(()) } else { Err(broken) }
}

/// A number that adds up as what pools have out does, and that differs if any pool's does.
fn weigh(id: usize, amount: Supply) -> u64 {
    let weight = |part: usize| mix((id * 64 + part + 1) as u64);
    ones(amount.taken().into()).map(weight).fold(weight(32).wrapping_mul(amount.out().into()), u64::wrapping_add)
}

/// One pass over the rows and one over the pools. Only if they disagree does it look for the pool at fault.
pub(crate) fn all(f: &Fight<impl Storage>) -> Result<(), Broken> {
    let pools = || (0..f.pools.end()).filter(|&id| f.pools.kind(id).is_some());
    let (mut balance, mut listed) = (0u64, 0);
    for id in pools() {
        let refilling = Supply::of(f.pools.pacing(id).refill.units.get(), 0);
        balance = balance.wrapping_add(weigh(id, f.pools[id].supply())).wrapping_sub(weigh(id, refilling));
        ensure(f.pools.will_reopen(id), Broken::Stuck(f.pools.handle(id)))?;
        listed += lists(f, id)?;
    }
    for row in f.rows.used().flat_map(|index| f.rows.of_index(index)) {
        self::row(f, row)?;
        listed -= isize::from(f.rows.known(row).is_active() || f.rows.known(row).refusal().is_some());
        for share in [false, true]
            .into_iter()
            .filter_map(|on_the_spot| members::lease_in(f, row, on_the_spot))
            .map(|lease| lease.claim)
        {
            balance = f
                .pools
                .drawn_on(share)
                .fold(balance, |sum, id| sum.wrapping_sub(weigh(id, f.pools[id].portion(share))));
        }
    }
    ensure(listed == 0, Broken::Unlisted)?;
    if balance != 0 {
        pools().try_for_each(|id| supply(f, id))?;
    }
    ensure(balance == 0, Broken::Unlisted)
}

fn supply(f: &Fight<impl Storage>, id: usize) -> Result<(), Broken> {
    let (pool, supply) = (f.pools.handle(id), f.pools[id].supply());
    let (mut units, mut slots) = (u64::from(f.pools.pacing(id).refill.units.get()), 0);
    for drawn in members::leases_below(f, id).map(|lease| f.pools.overlap(Some(lease.claim), id)) {
        ensure(slots & drawn.taken() == 0, Broken::Slots(pool))?;
        (units, slots) = (units + u64::from(drawn.out()), slots | drawn.taken());
    }
    ensure(units == supply.out().into(), Broken::Usage(pool))?;
    ensure(slots == supply.taken(), Broken::Slots(pool))
}

/// Returns how many rows the pool or cooldown lists as its own.
fn lists(f: &Fight<impl Storage>, id: usize) -> Result<isize, Broken> {
    let (broken, mut listed) = (Broken::Line(f.pools.handle(id)), 0);
    let waits_here = |row| f.rows.known(row).is(State::Waiting) && f.rows.known(row).pool() == id;
    let mut count = |belongs: bool| ensure(belongs, broken).map(|()| listed += 1);
    ensure(f.lines.is_in_order(id) && !f.lines.is_serving(id), broken)?;
    f.lines.hungry(id).try_for_each(|row| {
        count(f.lines.place(row) == Place::Hungry && f.rows.known(row).refusal().is_some_and(|(_, at)| at == id))
    })?;
    if f.pools[id].is(Traits::COOLDOWN) {
        let is_offered = |row| f.rows.record(row).facts.contains(Facts::OFFER_NAMES_SHARED);
        ensure(
            f.cooldowns.offered_to(id).is_some_and(is_offered) == f.pools[id].has_offers(),
            Broken::Stuck(f.pools.handle(id)),
        )?;
        return ensure(
            f.lines.queued(id).all(|row| f.lines.is_on_cooldown(row) && f.rows.known(row).cooldown() == id),
            broken,
        )
        .map(|()| listed);
    }
    f.lines.queued(id).try_for_each(|row| count(waits_here(row) && !f.lines.is_parked(row)))?;
    f.lines.parked(id).try_for_each(|row| count(waits_here(row) && f.lines.is_parked(row)))?;
    f.lines.holders(id).try_for_each(|row| count(f.rows.known(row).draws() && f.rows.known(row).pool() == id))?;
    ensure(f.lines.waiting(id) as usize == members::lined_below(f, id).count(), broken).map(|()| listed)
}

fn row(f: &Fight<impl Storage>, row: usize) -> Result<(), Broken> {
    let (claim, known) = (f.rows.claim(row), f.rows.known(row));
    let (agent, lane) = (f.rows.agent_in(row), f.rows.lane_of(row));
    ensure(!claim.has(WRITING) && !f.cooldowns.is_reserved(f.rows.index_of(row)), Broken::Unfinished(agent, lane))?;
    ensure(!claim.is_active() || f.pools.is_pool(claim.pool()), Broken::Books(agent, lane))?;
    if f.rows.changed.contains(row) || f.rows.has_new_offer(row) {
        return Ok(());
    }
    let agrees = match claim.state() {
        State::Waiting if f.lines.is_on_cooldown(row) => claim.waiting_for_cooldown(known.cooldown()) == known,
        State::Vacant | State::Idle if known.refusal().is_none() => claim.serial_alone() == known,
        _ => claim == known,
    };
    ensure(agrees, Broken::Books(agent, lane))?;
    let due = match claim.state() {
        State::Held | State::Locked => lease::ends_at(&f.rows, &f.pools, &f.clock, row, claim),
        State::Waiting if f.lines.is_parked(row) => lease::gives_up_at(&f.rows, row).min(f.rows.time(row)),
        State::Waiting | State::Offered => lease::gives_up_at(&f.rows, row),
        _ if claim.is(State::Vacant) || f.rows.report(row).is_some() => 0,
        _ if claim.is_barred() => f.rows.record(row).barred_until.get(),
        _ => NEVER,
    };
    ensure(f.rows.timers.get(row) <= due, Broken::Timer(agent, lane))
}

#[cfg(all(test, not(loom)))]
mod tests {
    use core::time::Duration;

    use super::*;
    use crate::rows::claim::Claim;
    use crate::{Arbiter, Ask, Inline, PoolRules, Slots};

    const HOLDER: Agent = Agent::new(0, 0);

    /// Audits a pool with one holder and two waiters, after `damage`.
    fn audit_after(damage: impl FnOnce(&mut Fight<Inline<4, 2, 3>>)) -> (Pool, Broken) {
        let mut arbiter = Arbiter::<4, 2>::new();
        let pool = arbiter.add_pool(PoolRules::slots(Slots::first(1))).unwrap();
        for agent in (0..3).map(|index| Agent::new(index, 0)) {
            arbiter.add_agent(agent).unwrap();
            assert!(arbiter.request(agent, Ask::new(pool)).is_waiting());
        }
        arbiter.tick(Duration::from_millis(1));
        assert!(arbiter.holds(HOLDER, pool));
        arbiter.tick(Duration::from_millis(1));
        assert_eq!(arbiter.audit(), Ok(()));
        damage(&mut arbiter.fight);
        (pool, arbiter.audit().unwrap_err())
    }

    #[test]
    fn each_planted_fault_is_named() {
        let (pool, broken) = audit_after(|f| f.pools.charge_alone(Claim::share(0, 1, 0, false), 0));
        assert_eq!(broken, Broken::Usage(pool));
        assert_eq!(alloc::format!("{broken}"), "pool 0: usage is not the sum of live leases");
        let slot_alone = Claim::share(0, 0, 0, false).with_slot(Some(1));
        assert_eq!(audit_after(|f| f.pools.charge_alone(slot_alone, 0)).1, Broken::Slots(pool));
        assert_eq!(audit_after(|f| _ = f.pools.reserve(0)).1, Broken::Stuck(pool));
        assert_eq!(audit_after(|f| f.lines.entry_mut(1).arrival = 9).1, Broken::Line(pool));
        assert_eq!(audit_after(|f| f.rows.timers.set(0, NEVER)).1, Broken::Timer(HOLDER, Lane::ATTACK));
        let unfinished = audit_after(|f| f.rows.set_claim(0, f.rows.claim(0).with(WRITING, true)));
        assert_eq!(unfinished.1, Broken::Unfinished(HOLDER, Lane::ATTACK));
        let unmarked = audit_after(|f| f.rows.set_claim(0, f.rows.claim(0).with_next_serial()));
        assert_eq!(unmarked.1, Broken::Books(HOLDER, Lane::ATTACK));
        assert_eq!(audit_after(|f| f.lines.remove_holder(0, 0)).1, Broken::Unlisted);
    }
}
