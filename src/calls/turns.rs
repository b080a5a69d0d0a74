//! Taking turns with no line.
//!
//! A row that is refused remembers why, and the tick lists it as *hungry* at whatever it lacked. An agent that has had a
//! turn since then gives way to it. Nothing is held for a hungry row, and it is forgotten soon after it stops asking.

use super::answer::Attempt;
use super::publish::Call;
use super::spot::Refused;
use crate::api::terms::ReadTerms;
use crate::api::time::{Instant, Span};
use crate::fight::Fight;
use crate::fit::{self, Block, Want};
use crate::pools::supply::Supply;
use crate::pools::{Seal, Traits};
use crate::rows::claim::{Claim, State};
use crate::rows::record::Summary;
use crate::rules::cooldown;
use crate::store::storage::Storage;
use crate::store::sync::PARALLEL;
use crate::why::Why;

/// A row stays hungry for this long after a refusal: enough for an agent that asks four times a second.
pub(crate) const HUNGER_LASTS: Span = Span::millis(250);

const ROUNDS_BEFORE_KEPT: u16 = 4;

/// Where a row with this claim is hungry, if it is.
#[inline(always)]
pub(crate) fn hungry_at(f: &Fight<impl Storage>, claim: Claim) -> Option<usize> {
    let (why, at) = claim.refusal()?;
    (!why.is_rest() && f.pools[claim.pool()].is(Traits::SHARES_TURNS)).then_some(at)
}

/// Refuses an idle row, and remembers that. `seal` is from before the pools were looked at.
#[inline(always)]
pub(crate) fn turn_away(
    f: &Fight<impl Storage>,
    call: &Call<'_>,
    Refused { block, yielded }: Refused,
    seal: Seal,
) -> Attempt<Why> {
    let (row, pool) = (call.row, call.ask.pool.id());
    if block.why != Why::Contended {
        let new = call.old.turned_away(pool, block.why, block.at);
        // New rules can make a row hungry that is refused just as before.
        let is_news = new != call.old || hungry_at(f, new).is_some() && f.rows.known(row).refusal().is_none();
        if is_news || call.stored != call.ask.stamp(call.agent) {
            if !call.publish(f, new) {
                return Ok(None);
            }
            if !call.has_stored_terms() {
                note_new_terms(f.whole(), row);
            }
        }
        // The tick breaks the seal when one of the agent's own timers ends. It cannot see what others do to a cooldown.
        // Nor does the seal take in other choices' pools, runs of jumps, or which units are only refilling.
        let depends_on_others = f.rows.summary(row).contains(Summary::NAMES_SHARED)
            || f.rows.summary(row).contains(Summary::UNUSUAL)
                && (call.ask.terms.is_ready() || call.ask.terms.names_pools())
            || f.pools.reach(pool).any(|id| f.pools[id].is(Traits::MINIMUM) && f.pools[id].is(Traits::REFILLS))
            || f.rows.summary(row).contains(Summary::NAMES_PERSONAL)
                && f.cooldowns.spans_lanes(call.agent.index() as usize);
        f.rows.set_memo(row, if yielded || depends_on_others || f.pools.seal(pool) != seal { 0 } else { seal.lasting });
        f.rows.set_time(row, f.clock.now);
    }
    Err(block.why)
}

/// Others yield to a hungry row by the terms that it has now, so they must know where to look before the tick does.
#[inline(never)]
fn note_new_terms(f: &Fight<impl Storage>, row: usize) {
    let Some((_, at)) = f.rows.known(row).refusal() else { return };
    if f.rows.summary(row).contains(Summary::NAMES_SHARED) {
        f.lines.hungry_for_shared.insert::<PARALLEL>(at);
    }
    if Want::of(f, row).pools().any(|pool| f.pools.is_second_of(pool, at)) {
        f.lines.hungry_across.insert::<PARALLEL>(at);
    }
}

/// `share`, perhaps with another slot, unless it is what a hungry row has waited longer for.
#[inline(always)]
pub(crate) fn give_way(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    mut share: Claim,
    supply: impl Fn(usize) -> Supply,
) -> Result<Claim, Block> {
    for id in f.pools.drawn_on(share).filter(|&id| f.lines.first_hungry(id).is_some()) {
        match owed(
            f.whole(),
            want.row,
            share.pool(),
            id,
            f.pools[id].open_slots & want.terms.choice(share.choice()).slots,
        ) {
            None => return Err(Block::new(Why::Line, id, share)),
            Some(slots) if slots & share.slot_bit() != 0 => {
                let without_them = |at| supply(at).plus(Supply::of(0, if at == id { slots } else { 0 }));
                let elsewhere = fit::place(&f.pools, want, share.with_slot(None), without_them);
                share = elsewhere.map_err(|_| Block::new(Why::YieldsSlot, id, share))?;
            }
            Some(_) => {}
        }
    }
    if !f.lines.hungry_across.is_empty()
        && let Some(id) = owed_across(f.whole(), want.row, share)
    {
        return Err(Block::new(Why::Line, id, share));
    }
    leave_cooldowns(f, want, share)
}

/// A row that lacks only a crossing's second pool will need the crossing's own pools at the same moment. This is the
/// lowest of those that `share` must leave to the longest hungry of such a pool.
#[inline(never)]
fn owed_across(f: &Fight<impl Storage>, row: usize, share: Claim) -> Option<usize> {
    f.lines.hungry_across.iter().filter(|&second| !f.pools.is_stopped(second)).find_map(|second| {
        let other = f.lines.first_hungry(second).filter(|&other| is_owed_by(f, row, other))?;
        (hungry_at(f, f.rows.claim(other)) == Some(second)).then_some(())?;
        let crossings = Want::of(f, other).pools().filter(|&pool| f.pools.is_second_of(pool, second));
        f.pools.drawn_on(share).find(|&id| crossings.clone().any(|pool| f.pools.own_pools(pool).any(|own| own == id)))
    })
}

#[inline(always)]
fn has_new_turn(f: &Fight<impl Storage>, row: usize) -> bool {
    f.rows.claim(row).serial() != f.rows.known(row).serial()
}

/// Whether `row` has had a turn since `hungry` became so.
#[inline(always)]
fn has_overtaken(f: &Fight<impl Storage>, row: usize, hungry: usize) -> bool {
    has_new_turn(f, row) || f.lines.entry(hungry).arrival < f.lines.entry(row).last_turn
}

#[inline(always)]
fn is_owed_by(f: &Fight<impl Storage>, row: usize, hungry: usize) -> bool {
    has_overtaken(f, row, hungry) && hungry != row && !has_new_turn(f, hungry)
}

/// `share`, unless it would start a shared cooldown that a hungry row has waited longer for.
#[inline(always)]
pub(crate) fn leave_cooldowns(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    share: Claim,
) -> Result<Claim, Block> {
    let cooldowns = cooldown::shared(&f.pools, want.terms.choice(share.choice()).cooldowns);
    let f = f.whole();
    let owed = cooldowns.filter(|&id| owed(f, want.row, want.pool, id, 0).is_none() || is_kept(f, want.row, id)).last();
    owed.map_or(Ok(share), |id| Err(Block::new(Why::YieldsCooldown, id, share)))
}

/// A row that was robbed keeps its arrival, but has had its use of a shared cooldown.
pub(crate) fn waits_since(f: &Fight<impl Storage>, row: usize) -> Instant {
    f.lines.entry(row).arrival.max(f.lines.entry(row).last_turn)
}

/// Whether a shared cooldown is kept for a row that is hungry at a pool, and has been hungry for several of its rounds.
#[inline(never)]
pub(crate) fn is_kept(f: &Fight<impl Storage>, row: usize, id: usize) -> bool {
    let rounds = f.pools.rules(id).gaps.grant.max.times(ROUNDS_BEFORE_KEPT);
    let is_waiting = f.rows.known(row).refusal().is_some() || f.rows.known(row).is(State::Waiting);
    let own = if is_waiting { waits_since(f, row) } else { f.clock.now };
    let is_overdue = |other: usize| {
        let (since, claim) = (f.lines.entry(other).arrival, f.rows.claim(other));
        let names_it = |at| {
            let (want, mut cooldowns) = (Want::of(f, other), f.rows.terms(other).choice(at).cooldowns.iter());
            cooldowns.any(|it| it.id() == id)
                && fit::ready_share(f, want, at).is_some_and(|share| share.is_ok())
                && !f.pools.reach(want.pool_of(at)).any(|id| f.pools.is_stopped(id))
        };
        since < own
            && rounds.after(since) <= f.clock.now
            && hungry_at(f, claim).is_some()
            && (0..f.rows.terms(other).fallbacks() + 1).any(names_it)
    };
    f.lines.hungry_for_shared.iter().flat_map(|at| f.lines.hungry(at)).any(is_overdue)
}

/// The slots of a pool that `row` must leave to others, looking no further once those include `wanted`. `None` if it
/// must leave the whole pool or cooldown.
#[inline(never)]
fn owed(f: &Fight<impl Storage>, row: usize, pool: usize, id: usize, wanted: u32) -> Option<u32> {
    let mut slots = 0;
    f.lines.first_hungry(id).filter(|&first| has_overtaken(f, row, first)).map_or(Some(0), |_| {
        for other in f.lines.hungry(id).filter(|&other| is_owed_by(f, row, other)) {
            let claim = f.rows.claim(other);
            // Refused further up in this frame, it has yet to be listed there.
            let is_beside = |at| f.pools.is_pool(id) && f.pools.is_second_of(claim.pool(), at);
            let is_further = |at| at != id && (f.pools.is_within(id, at) || is_beside(at));
            if hungry_at(f, claim).is_some_and(is_further) {
                return None;
            }
            let Some((why, _)) = claim.refusal().filter(|_| hungry_at(f, claim) == Some(id)) else { continue };
            if !why.is_for_slot() || shares_a_pool_below(f, other, pool, id) {
                return None;
            }
            if wanted & !slots != 0 {
                slots |= slots_wanted(f, Want::of(f, other));
            }
        }
        Some(slots)
    })
}

/// Whether `pool` draws on one that a row which lacks a slot of `slotted` will need at the same moment.
fn shares_a_pool_below(f: &Fight<impl Storage>, hungry: usize, pool: usize, slotted: usize) -> bool {
    let draws_on = |pool, id| f.pools.reach(pool).any(|it| it == id);
    let asked = Want::of(f, hungry).pools().filter(|&asked| draws_on(asked, slotted));
    asked.flat_map(|asked| f.pools.reach(asked).take_while(|&id| id != slotted)).any(|id| draws_on(pool, id))
}

fn slots_wanted(f: &Fight<impl Storage>, want: Want<impl ReadTerms>) -> u32 {
    let can_use =
        |&at: &usize| fit::ready_share(f, want, at).is_some_and(|share| !share.is_err_and(|block| block.why.is_rest()));
    (0..want.terms.fallbacks() + 1).filter(can_use).fold(0, |slots, at| slots | want.terms.choice(at).slots)
}
