//! Taking an offer, which is when a turn begins, and giving one back.

use super::answer::Attempt;
use super::publish::Call;
use super::{end, follow_up, spot};
use crate::api::terms::{Cooldowns, ReadTerms};
use crate::fight::Fight;
use crate::fit::{self, Want};
use crate::pools::Traits;
use crate::rows::claim::{ACCEPTED, BYPASSED, Claim, GROUPED, State};
use crate::rows::record::{Facts, Summary};
use crate::rules::cooldown;
use crate::store::storage::Storage;
use crate::store::sync::{ALONE, PARALLEL};

/// Whether the row has made do with a fallback so often that it now waits for its first choice.
#[inline(always)]
pub(crate) fn insists(f: &Fight<impl Storage>, row: usize, pool: usize) -> bool {
    f.rows.record(row).fell_back.get() >= f.pools[pool].bound
}

/// Counts a new turn's choice.
#[inline(always)]
pub(crate) fn count_choice(f: &Fight<impl Storage>, row: usize, ticket: Claim, fell_back: bool) {
    let record = f.rows.record(row);
    let fallback = ticket.choice().checked_sub(1).and_then(|at| record.fallbacks.get(at));
    if let Some(count) = fallback {
        count.update::<PARALLEL>(|count| count.wrapping_add(1));
    }
    record.fell_back.set(if fell_back && fallback.is_some() { record.fell_back.get().saturating_add(1) } else { 0 });
}

#[inline(always)]
fn count_offer(f: &Fight<impl Storage>, row: usize, ticket: Claim) {
    count_choice(f, row, ticket, f.rows.record(row).facts.contains(Facts::OFFER_FELL_BACK));
}

/// The cooldowns that an offer names.
#[inline(always)]
pub(crate) fn promised(f: &Fight<impl Storage>, row: usize, offer: Claim) -> Cooldowns {
    let names_any = f.rows.record(row).facts.intersects(Facts::OFFER_NAMES_SHARED | Facts::OFFER_NAMES_PERSONAL);
    if names_any { f.rows.terms(row).choice(offer.choice()).cooldowns } else { Cooldowns::default() }
}

/// Swaps an offer for its ticket, held or locked, on the terms that it was made for. `None` if the row changed first.
#[inline(never)]
pub(crate) fn as_offered(f: &Fight<impl Storage>, row: usize, offer: Claim, state: State) -> Option<Claim> {
    // Read before the swap, since a racing call could replace the terms after it.
    let (ticket, promised) = (offer.with_next_serial().in_state(state), promised(f, row, offer));
    f.rows.swap::<PARALLEL>(row, offer, ticket).then_some(())?;
    // The tick looks at its new offers anyway.
    if !f.rows.has_new_offer(row) {
        f.rows.changed.insert(row);
    }
    count_offer(f, row, ticket);
    // Nobody else can start these until the tick has taken this in.
    if !promised.is_empty() {
        start_cooldowns(f, row, ticket, promised);
    }
    Some(ticket)
}

#[inline(never)]
fn start_cooldowns(f: &Fight<impl Storage>, row: usize, ticket: Claim, cooldowns: Cooldowns) {
    f.cooldowns.start::<PARALLEL>(&f.pools, &f.clock, f.ticket(row, ticket), cooldowns);
}

/// Notes that an agent has tried to take an offer to a group. `None` if the row changed first.
pub(crate) fn accept(f: &Fight<impl Storage>, row: usize, offer: Claim) -> Option<Claim> {
    let accepted = offer.with(ACCEPTED, true);
    f.rows.swap::<PARALLEL>(row, offer, accepted).then_some(())?;
    f.rows.changed.insert(row);
    Some(accepted)
}

/// Its partners were placed around it, so such an offer cannot change.
pub(crate) fn suits_group_offer(f: &Fight<impl Storage>, call: &Call<'_>) -> bool {
    let covered = || follow_up::covered_choice(call.old, f.rows.terms(call.row), call.want(), true);
    call.has_stored_terms() || covered().is_some_and(|at| call.ask.terms.allows(call.ask.terms.choice(at)))
}

/// Takes an offer for the first choice that fits within it. `None` if there is none.
pub(crate) fn on_other_terms(f: &Fight<impl Storage>, call: &Call<'_>) -> Option<Attempt> {
    can_change_terms(f, call).then_some(())?;
    let promised = promised(f, call.row, call.old);
    let share = within(f, call.want(), call.old, promised)?;
    let ticket = call.old.drawing(share, State::Held).with_next_serial();
    let cooldowns = call.ask.terms.choice(share.choice()).cooldowns;
    let taken = shrink(f, call, ticket, cooldowns, cooldowns.without(promised));
    Some(taken.inspect(|answer| _ = answer.inspect(|_| count_offer(f, call.row, ticket))))
}

/// An offer to an urgent ask may stand in a gap, where no other attack may begin.
pub(crate) fn can_change_terms(f: &Fight<impl Storage>, call: &Call<'_>) -> bool {
    !call.old.has(GROUPED) && (call.ask.terms.is_urgent() || !f.rows.terms(call.row).is_urgent())
}

/// Swaps in a ticket that draws no more than the row does already.
pub(crate) fn shrink(
    f: &Fight<impl Storage>,
    call: &Call<'_>,
    ticket: Claim,
    cooldowns: Cooldowns,
    unpromised: Cooldowns,
) -> Attempt {
    let published = spot::publish_with_cooldowns(f, call, ticket, cooldowns, unpromised)?;
    Ok(published.then(|| {
        end::give_back::<PARALLEL>(f, call.old, Some(ticket));
        call.held(f, ticket)
    }))
}

/// The share for the first choice that needs nothing of the pools beyond `held`, which was granted with `granted`.
pub(crate) fn within(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    held: Claim,
    granted: Cooldowns,
) -> Option<Claim> {
    (0..want.terms.fallbacks() + 1).find_map(|at| {
        let (share, choice) = (fit::share_for(&f.pools, want, at)?.ok()?, want.terms.choice(at));
        let needs_slot = f.pools.drawn_on(share).any(|id| f.pools[id].is(Traits::SLOTS));
        let others = choice.cooldowns.without(granted);
        let fits = share.pool() == held.pool()
            && share.cost() <= held.cost()
            && share.has(BYPASSED) == held.has(BYPASSED)
            && (!needs_slot || choice.slots & held.slot_bit() != 0)
            && cooldown::shared(&f.pools, others).next().is_none();
        fit::cooled(f, want.row, share.with_slot(held.slot()), others).ok().filter(|_| fits)
    })
}

/// Puts a row's offer back, if it has one, and the row in its old place. Needs the arbiter to itself.
pub(crate) fn take_back(f: &Fight<impl Storage>, row: usize) {
    let offer = f.rows.claim(row);
    if offer.is(State::Offered) {
        let want = Want::of(f, row);
        f.rows.swap::<ALONE>(row, offer, offer.waiting(want.line(&f.pools), want.terms.choice(0).cost));
        end::give_back::<ALONE>(f, offer, None);
        f.rows.note::<ALONE>(row, Summary::REFILE);
        f.rows.changed.insert(row);
    }
}
