//! Changing a cooldown other than by a grant: at the end of a ticket, or at the game's word.

use super::{remove, take_in};
use crate::api::error::Error;
use crate::api::handle::{Cooldown, Pool};
use crate::api::terms::{Choice, Cooldowns, ReadTerms};
use crate::api::time::Instant;
use crate::calls::{publish, take};
use crate::fight::Fight;
use crate::pools::Traits;
use crate::rows::claim::State;
use crate::rows::record::Summary;
use crate::rules::cooldown;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// Starts the cooldowns that a row's tickets held, but for the one that it has now.
#[inline(never)]
pub(super) fn start_held(f: &mut Fight<impl StorageMut>, row: usize) {
    let (claim, index, lane) = (f.rows.claim(row), f.rows.index_of(row), f.rows.lane_of(row));
    let live = claim.is_ticket().then_some(claim.serial());
    while let Some((cooldown, serial)) = { f.cooldowns.held(index, lane).find(|&(_, serial)| Some(serial) != live) } {
        let ticket = claim.with_serial(serial).ticket(f.rows.agent_in(row), Pool::new(0, 0, lane));
        let id = cooldown.id();
        let mut ready_at = f.clock.draw(f.pools.rules(id).gaps.grant, id, || ticket, None);
        if f.pools[id].is(Traits::SHARED_COOLDOWN) {
            let ready_at = core::mem::take(&mut ready_at);
            if f.cooldowns.let_go(id) {
                f.pools.set_gap(id, ready_at, f.clock.now);
            }
        }
        f.cooldowns.set(index, cooldown, ready_at, f.clock.now);
        wake_agent(f, index);
    }
}

/// Has the tick look again at each row of an agent whose timers have changed.
fn wake_agent(f: &mut Fight<impl StorageMut>, index: usize) {
    for row in f.rows.of_index(index) {
        let claim = f.rows.claim(row);
        if claim.refusal().is_some() {
            f.rows.set_memo(row, 0);
        } else if !claim.is(State::Waiting) || !f.rows.known(row).is(State::Waiting) {
            continue;
        } else if f.lines.is_parked(row) {
            f.rows.set_time(row, f.clock.now);
        }
        // The one serves before this tick's timers have fired, and the other after.
        f.rows.remind(row, 0);
        f.rows.changed.insert(row);
    }
}

fn offer_names(f: &Fight<impl Storage>, row: usize, matters: impl Fn(Cooldown) -> bool) -> bool {
    let claim = f.rows.claim(row);
    claim.is(State::Offered) && f.rows.terms(row).choice(claim.choice()).cooldowns.iter().any(matters)
}

/// Has a cooldown run until `ready_at`: for the agent at `index`, or for all if it is shared.
pub(crate) fn set(
    f: &mut Fight<impl StorageMut>,
    index: usize,
    cooldown: Cooldown,
    ready_at: Instant,
) -> Result<(), Error> {
    let (id, now) = (cooldown.id(), f.clock.now);
    let needs_timer = |f: &Fight<_>| {
        let is_running = f.cooldowns.timers(index, now).any(|(name, _)| name == cooldown.to_bits());
        ready_at > now && !is_running && !f.pools[id].is(Traits::SHARED_COOLDOWN)
    };
    if needs_timer(f) && f.cooldowns.timers(index, now).count() == cooldown::PERSONAL_TIMERS {
        return Err(Error::TooManyCooldowns);
    }
    take_in::calls(f);
    if f.cooldowns.is_held(&f.pools, index, cooldown) {
        return Ok(());
    }
    if f.pools[id].is(Traits::SHARED_COOLDOWN) {
        f.cooldowns.offered_to(id).inspect(|&row| take::take_back(f, row));
        f.pools.set_gap(id, ready_at, now);
    } else {
        let matters = |it: Cooldown| it == cooldown || needs_timer(f) && f.pools[it.id()].is(Traits::PERSONAL_COOLDOWN);
        f.rows.of_index(index).filter(|&row| offer_names(f, row, matters)).for_each(|row| take::take_back(f, row));
        f.cooldowns.set(index, cooldown, ready_at, now);
        wake_agent(f, index);
    }
    Ok(())
}

/// It looks at every agent: any may have a timer for it, or an ask that names it.
pub(crate) fn remove(f: &mut Fight<impl StorageMut>, cooldown: Cooldown) {
    take_in::calls(f);
    let mut next = f.rows.next_used(0);
    while let Some(index) = next {
        next = f.rows.next_used(index + 1);
        if f.cooldowns.timers(index, f.clock.now).any(|(name, _)| name == cooldown.to_bits()) {
            f.cooldowns.set(index, cooldown, 0, f.clock.now);
            wake_agent(f, index);
        }
        f.rows.of_index(index).for_each(|row| strike(f, row, cooldown));
    }
    f.cooldowns.forget_cooldown(cooldown.id());
    f.pools.spoil_terms();
    remove::free_row(f, cooldown.id());
}

fn strike(f: &mut Fight<impl StorageMut>, row: usize, cooldown: Cooldown) {
    let (claim, struck) = (f.rows.claim(row), Cooldowns::default().and(cooldown));
    if !f.rows.terms(row).choices().any(|choice| choice.cooldowns.iter().any(|it| it == cooldown)) {
        return;
    }
    if claim.refusal().is_some() {
        f.rows.set_claim(row, claim.idle(None));
    }
    take::take_back(f, row);
    // An idle row's too: a later cooldown with the same handle would pass for a repeat, and may be of another kind.
    publish::edit_terms(
        f,
        row,
        |id| id,
        |terms| {
            for at in 0..terms.fallbacks() + 1 {
                let choice = terms.choice(at);
                terms.set_choice(at, Choice { cooldowns: choice.cooldowns.without(struck), ..choice });
            }
        },
    );
    if claim.is_active() {
        f.rows.note::<ALONE>(row, Summary::REFILE);
    }
    if claim.is_active() || claim.refusal().is_some() {
        take_in::row(f, row);
    }
}
