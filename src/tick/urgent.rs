//! Urgent waiters jump the line, or interrupt. One that can do neither is an ordinary waiter for the rest of the tick.

use super::overdue::Waits;
use super::rob::{self, Force, Victims};
use super::{expire, yielding};
use crate::api::rules::Order;
use crate::api::terms::ReadTerms;
use crate::api::time::Instant;
use crate::calls::jump;
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::lines::entries::{self, Entry};
use crate::pools::supply::Supply;
use crate::pools::{Pools, Traits};
use crate::rows::Rows;
use crate::rows::claim::{Claim, State};
use crate::rules::{cooldown, urgent};
use crate::store::heap::{Heap, Key};
use crate::store::marks::Cursor;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::why::Why;

#[inline(never)]
pub(super) fn serve(f: &mut Fight<impl StorageMut>, earlier: Instant) {
    if !f.lines.woken.is_empty() {
        f.urgency.stir();
    }
    if !f.urgency.take_look(earlier != f.clock.now) {
        return;
    }
    let (mut jumpers, first_event) = (gather(f), f.log.event_count());
    while let Some(row) = f.lines.pop_by(&mut jumpers, line_order(&f.rows, &f.pools)) {
        let pool = f.rows.known(row).pool();
        f.lines.step_back(&f.pools, &f.rows, pool, row);
        f.lines.wake(pool);
        if let Some((fit, victims)) = plan(f, row) {
            f.lines.leave(&f.pools, pool, row);
            rob::rob(f, row, fit, victims);
            jump::count::<ALONE>(f, Want::of(f, row), fit.share);
        }
    }
    rob::end_what_the_robbed_supported(f, first_event);
    expire::review_cooldowns(f);
}

/// Takes out of their lines those that could jump as things stand.
fn gather(f: &mut Fight<impl StorageMut>) -> Heap {
    let mut jumpers = Heap::default();
    let mut cursor = Cursor::default();
    while let Some(row) = cursor.next(&f.urgency.waiters) {
        let (known, pool) = (f.rows.known(row), f.rows.known(row).pool());
        if !known.is(State::Waiting) || !f.rows.terms(row).is_urgent() || f.pools[pool].is(Traits::GROUPED) {
            f.urgency.waiters.remove(row);
        } else if f.lines.is_parked(row) {
            continue;
        } else if plan(f, row).is_some() {
            f.lines.step_out(pool, row);
            f.lines.push_by(&mut jumpers, row, line_order(&f.rows, &f.pools));
        } else {
            f.rows.remind(row, Waits::of(f, row).until);
        }
    }
    jumpers
}

fn line_order<S: Storage>(rows: &Rows<S>, pools: &Pools<S>) -> impl Fn(usize, &Entry) -> Key {
    |row, entry| {
        let strict = pools[rows.known(row).pool()].order() == Order::StrictPriority;
        entries::key(row, entry.arrival, entry.last_turn, rows.priority(row), strict)
    }
}

fn plan(f: &Fight<impl Storage>, row: usize) -> Option<(Fit, Victims)> {
    let want = Want::of(f, row);
    let as_it_is = fit::choose(f, want, false, |share| place(f, want, share, &|_| Supply::NONE));
    as_it_is.map(|fit| (fit, Victims::new())).ok().or_else(|| rob::plan(f, row, Force::Interruption))
}

/// `share` with its slot, if it could jump at the tick once each pool had `freed` back.
pub(crate) fn place(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    share: Claim,
    freed: &dyn Fn(usize) -> Supply,
) -> Result<Claim, Block> {
    let supply = |id| f.lines.with_holds(id, urgent::eased(f.pools.rules(id), f.pools.on_offer(id).less(freed(id))));
    let (known, root) = (f.rows.known(want.row), f.pools.root_of(want.pool));
    let is_in_line = known.is(State::Waiting) && f.pools.root_of(known.pool()) == root && !f.lines.is_parked(want.row);
    let share = jump::place(f, want, share, &supply, f.lines.waiting(root) > is_in_line.into())?;
    // Those who wait for a shared cooldown may be in other trees, where no count of jumps protects them.
    let cooldowns = want.terms.choice(share.choice()).cooldowns;
    let is_awaited = |&id: &usize| f.lines.queued(id).next().is_some() || yielding::cooldown(f, want.row, id);
    let awaited = cooldown::shared(&f.pools, cooldowns).find(is_awaited);
    awaited.map_or(Ok(share), |id| Err(Block::new(Why::YieldsCooldown, id, share)))
}
