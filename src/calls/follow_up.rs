//! A holder that asks its own pool: for what it has, or for the next move of a combo.

use super::answer::{Answer, Attempt};
use super::publish::Call;
use super::{ask, spot, take, turns};
use crate::api::error::Error;
use crate::api::status::Refusal;
use crate::api::terms::{Cooldowns, LEASE, ReadTerms};
use crate::fight::Fight;
use crate::fit::{Block, Want};
use crate::pools::{Exchange, Traits};
use crate::rows::claim::{Claim, FollowUp, State};
use crate::store::storage::Storage;
use crate::store::sync::PARALLEL;
use crate::why::Why;

pub(crate) fn ask_as_holder(f: &Fight<impl Storage>, call: &Call<'_>, switching: bool) -> Attempt {
    // Whatever terms are stored from here on, the ticket keeps the lease that it began with.
    let (mut ask, stored) = (*call.ask, f.rows.terms(call.row));
    ask.terms.set(LEASE, stored.get(LEASE));
    let (call, old) = (&Call { ask: &ask, ..*call }, call.old);
    if old.follow_up() == FollowUp::Waits && call.has_stored_terms() {
        return Ok(call.keep(f).then_some(Answer::WAITING));
    }
    if let Some(choice) = covered_choice(old, stored, call.want(), switching) {
        return Ok(call.keep(f).then(|| call.held(f, old.with_choice(choice))));
    }
    let gate = ask::check(f, call)?;
    if !switching {
        return Err(Refusal::Busy);
    }
    check_move(f, call)?;
    if old.follow_up() == FollowUp::TurnedDown {
        let told = f.rows.swap::<PARALLEL>(call.row, old, old.with_follow_up(FollowUp::Dropped));
        f.rows.changed.insert(call.row);
        return if told { Err(Refusal::Full) } else { Ok(None) };
    }
    let granted = granted_cooldowns(old, stored);
    if let Some(share) = take::within(f, call.want(), old, granted) {
        let new = ask.terms.choice(share.choice()).cooldowns.without(granted);
        return take::shrink(f, call, old.drawing(share, old.state()), new, new);
    }
    if gate.is_on_the_spot() {
        let exchange = Exchange::follow_up(old);
        let won = spot::choose(f, call.want(), exchange).map_err(|refused| refused.block).and_then(|fit| {
            if takes_owed_slot(f, call.row, old, fit.share) || enters_owed_pool(f, call.row, old, fit.share) {
                return Err(Block::new(Why::Line, old.pool(), fit.share));
            }
            let ticket = old.drawing(fit.share, old.state());
            Ok(spot::win(f, call, ticket, exchange)?.then(|| {
                if ticket.pool() != old.pool() {
                    spot::add_to_chain(f, call.row, ticket.pool());
                }
                call.held(f, ticket)
            }))
        });
        if won.is_ok() || !gate.has_line() {
            return won.map_err(|block| block.why.into());
        }
    }
    let waits = call.publish(f, old.with_follow_up(FollowUp::Waits));
    if waits && gate.is_on_the_spot() {
        f.pools.form_line(f.pools.root_of(old.pool()));
    }
    Ok(waits.then_some(Answer::WAITING))
}

/// Whether the ask is of a crossing that has the ticket's pool as a parent, or the other way round.
pub(crate) fn crosses_over(f: &Fight<impl Storage>, call: &Call<'_>) -> bool {
    let is_parent = |parent, id: usize| {
        f.pools.second_parent(id).is_some_and(|second| second == parent || f.pools[id].parent() == Some(parent))
    };
    let held = call.old.pool();
    f.pools.id_of(call.ask.pool).is_ok_and(|asked| is_parent(held, asked) || is_parent(asked, held))
}

/// A holder cannot join a group alone.
pub(crate) fn check_move(f: &Fight<impl Storage>, call: &Call<'_>) -> Result<(), Error> {
    let asked = call.ask.pool.id();
    if asked != call.old.pool() && f.pools[asked].is(Traits::GROUPED) { Err(Error::BadGroup) } else { Ok(()) }
}

/// Whether `share` would move a holder to a slot that a waiter has wanted since before the holder's last attack ended.
#[inline(never)]
pub(crate) fn takes_owed_slot(f: &Fight<impl Storage>, row: usize, held: Claim, share: Claim) -> bool {
    let is_owed = |other: usize| {
        has_waited_longer(f, other, row)
            && f.rows.terms(other).choices().any(|choice| choice.slots & share.slot_bit() != 0)
    };
    let is_new = |id: usize| f.pools.overlap(Some(held), id).taken() != share.slot_bit();
    let slotted = f.pools.drawn_on(share).find(|&id| f.pools[id].is(Traits::SLOTS) && is_new(id));
    slotted.is_some_and(|top| f.pools.subtree(top).flat_map(|id| f.lines.queued(id)).any(is_owed))
}

/// The same for a pool that the holder would begin to draw on. Combos would otherwise keep it from its line for ever.
#[inline(never)]
pub(crate) fn enters_owed_pool(f: &Fight<impl Storage>, row: usize, held: Claim, share: Claim) -> bool {
    let is_owed = |id: usize| {
        let tree = f.pools.subtree(f.pools.root_of(id));
        let waiters = tree.flat_map(|at| f.lines.queued(at).chain(f.lines.hungry(at)));
        let still_asks = |claim: Claim| claim.is(State::Waiting) || turns::hungry_at(f, claim).is_some();
        let wants_it = |&other: &usize| still_asks(f.rows.claim(other)) && Want::of(f, other).draws_on(&f.pools, id);
        waiters.filter(wants_it).chain(f.lines.hungry(id)).any(|other| other != row && has_waited_longer(f, other, row))
    };
    share.pool() != held.pool()
        && f.pools.drawn_on(share).filter(|&id| f.pools.reach(held.pool()).all(|it| it != id)).any(is_owed)
}

/// Whether `waiter` arrived before the last attack of `holder` ended.
fn has_waited_longer(f: &Fight<impl Storage>, waiter: usize, holder: usize) -> bool {
    f.lines.entry(waiter).arrival + 1 < f.rows.record(holder).finished_at.get()
}

/// The cooldowns that a ticket started, as far as its row still knows.
pub(crate) fn granted_cooldowns(held: Claim, stored: impl ReadTerms) -> Cooldowns {
    if held.follow_up() == FollowUp::None { stored.choice(held.choice()).cooldowns } else { Cooldowns::default() }
}

/// The choice of `want` that a ticket is good for as it stands.
pub(crate) fn covered_choice(
    held: Claim,
    stored: impl ReadTerms,
    want: Want<impl ReadTerms>,
    switching: bool,
) -> Option<usize> {
    let (granted, asked, is_here) =
        (stored.choice(held.choice()), want.terms, |&at: &usize| want.pool_of(at) == held.pool());
    let mut choices = (0..asked.fallbacks() + 1).filter(is_here);
    if held.follow_up() != FollowUp::None {
        // The terms that it was granted on are gone, and the agent may go on asking on them.
        let accepts = |slots: u32| held.slot().is_none() || slots & held.slot_bit() != 0;
        return choices
            .find(|&at| !switching && asked.choice(at).cost <= held.cost() && accepts(asked.choice(at).slots));
    }
    let covers = |&at: &usize| {
        let choice = asked.choice(at);
        let slot_fits = choice.slots == granted.slots || choice.slots & held.slot_bit() != 0;
        at <= asked.fallbacks() && choice.cost == granted.cost && choice.cooldowns == granted.cooldowns && slot_fits
    };
    Some(held.choice()).filter(is_here).filter(covers).or_else(|| choices.find(covers))
}
