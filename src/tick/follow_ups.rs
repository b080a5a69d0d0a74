//! Holders that wait for the next move of a combo. They go ahead of the line, and keep their tickets meanwhile.

use super::{drain, overdue, turn, yielding};
use crate::api::terms::ReadTerms;
use crate::api::time::Instant;
use crate::calls::follow_up::{enters_owed_pool, takes_owed_slot};
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::pools::supply::Supply;
use crate::pools::{Exchange, Traits};
use crate::rows::claim::{Claim, FollowUp};
use crate::rows::record::{Facts, Summary};
use crate::rules::cooldown;
use crate::shape;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// Whether a follow-up fits pools whose states are `supply`.
#[inline(always)]
fn choose(f: &Fight<impl Storage>, row: usize, supply: impl Fn(usize) -> Supply + Copy) -> Result<Fit, Block> {
    let want = Want::of(f, row);
    fit::choose(f, want, false, |share| fit::place(&f.pools, want, share, supply))
}

/// One that lacks only room is left alone while its tree is not going to be served: it could neither get nor hold any.
#[inline(never)]
pub(super) fn serve(f: &mut Fight<impl StorageMut>, earlier: Instant) {
    let may_wake_any = f.lines.has_contenders() || !f.cooldowns.listeners.is_empty() || !f.urgency.waiters.is_empty();
    if f.lines.woken.is_empty() && !may_wake_any {
        return;
    }
    f.lines.woken.iter().for_each(|pool| f.lines.gathered.insert::<ALONE>(f.pools.root_of(pool)));
    let mut next = f.lines.follow_up_after(None);
    while let Some(row) = next {
        next = f.lines.follow_up_after(Some(row));
        let pool = f.rows.claim(row).pool();
        let root = if f.pools.may_any_be(Traits::HAS_PARENT) { f.pools.root_of(pool) } else { pool };
        if !may_wake_any && !f.lines.gathered.contains(root) {
            continue;
        }
        let lacks_only_room = if f.pools[pool].uses_none_of(shape::ALONE) {
            serve_one(f.narrow_mut::<{ shape::ALONE }>(), row, earlier)
        } else {
            serve_one(f, row, earlier)
        };
        if !lacks_only_room {
            f.pools.due.insert::<ALONE>(pool);
        }
    }
    drain(f, |f| &mut f.lines.gathered, |_, _| {});
}

/// Returns whether it goes on waiting for nothing but room.
#[inline(never)]
fn serve_one(f: &mut Fight<impl StorageMut>, row: usize, earlier: Instant) -> bool {
    let held = f.rows.known(row);
    f.lines.wake(held.pool());
    match choose(f, row, |id| f.pools.supply_for(id, f.pools[id].supply(), 0, Exchange::follow_up(held))) {
        // To wait would be to keep its ticket from a waiter that may need that too.
        Ok(fit) if enters_owed_pool(f, row, held, fit.share) => {
            settle(f, row, held.with_follow_up(FollowUp::TurnedDown))
        }
        Ok(fit) if leaves_a_cooldown(f, row, fit, earlier) || takes_owed_slot(f, row, held, fit.share) => {}
        Ok(fit) => grant(f, row, held, fit.share),
        Err(block) if would_wait_for_ever(f, row, block) => {
            settle(f, row, held.with_follow_up(FollowUp::TurnedDown));
        }
        Err(block) => {
            if block.why.is_block() {
                overdue::hold(f, block);
            }
            f.pools.drawn_on(held).for_each(|id| f.lines.add_following(id, f.pools[id].portion(held)));
            let needs_more = Summary::NAMES_SHARED | Summary::NAMES_PERSONAL | Summary::UNUSUAL;
            return !f.rows.summary(row).intersects(needs_more) && Want::of(f, row).pool == held.pool();
        }
    }
    false
}

/// Whether it could fit only once another follow-up had finished, which may be waiting for it in turn, or not even then.
#[inline(always)]
fn would_wait_for_ever(f: &Fight<impl Storage>, row: usize, block: Block) -> bool {
    block.why.is_block()
        && f.pools.drawn_on(block.share).any(|id| f.lines.is_serving(id) || f.pools.is_stopped(id))
        && choose(f, row, |id| f.lines.following(id)).is_err_and(|it| it.why.is_lack())
}

/// Combos must not keep a shared cooldown for ever. The lines go first in the tick in which it ends, and those with no
/// line for as long as they have waited longer.
fn leaves_a_cooldown(f: &Fight<impl Storage>, row: usize, fit: Fit, earlier: Instant) -> bool {
    let cooldowns = f.rows.terms(row).choice(fit.share.choice()).cooldowns;
    cooldown::shared(&f.pools, cooldowns).any(|id| f.pools.pacing(id).opens_at.get() > earlier)
        || yielding::any_cooldown(f, row, fit)
}

fn grant(f: &mut Fight<impl StorageMut>, row: usize, held: Claim, share: Claim) {
    let (ticket, now) = (held.drawing(share, held.state()), f.clock.now);
    f.pools.give_back::<ALONE>(held, None);
    f.pools.charge_alone(ticket, now);
    f.pools.time_idleness(held, now);
    f.cooldowns.start::<ALONE>(
        &f.pools,
        &f.clock,
        f.ticket(row, ticket),
        f.rows.terms(row).choice(share.choice()).cooldowns,
    );
    f.log.announce(f.rows.agent_in(row), f.pools.handle(ticket.pool()), None);
    // It has had its one event, and so cannot be robbed until the next tick has taken this in.
    f.rows.record_mut(row).facts |= Facts::FOLLOWED_UP;
    f.rows.changed.insert(row);
    turn::change_pool(f, row, held, ticket);
    settle(f, row, ticket);
}

fn settle(f: &mut Fight<impl StorageMut>, row: usize, claim: Claim) {
    f.rows.set_claim(row, claim);
    f.rows.record_mut(row).known = claim;
    f.lines.set_follow_up(row, false);
    turn::watch(f, row, claim.pool());
}

/// In a tree that grants on the spot, a follow-up counts as a line.
#[inline(never)]
pub(super) fn mark_lines(f: &mut Fight<impl StorageMut>) {
    let mut next = f.lines.follow_up_after(None).filter(|_| f.pools.may_any_be(Traits::ON_THE_SPOT));
    while let Some(row) = next {
        let pool = f.rows.known(row).pool();
        if f.pools.gate(pool).is_on_the_spot() {
            f.pools.set_line_mark(f.pools.root_of(pool), true);
        }
        next = f.lines.follow_up_after(Some(row));
    }
}
