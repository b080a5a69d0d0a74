//! Leaving a shared cooldown to an agent that has no line to wait in.

use crate::api::terms::ReadTerms;
use crate::calls::turns;
use crate::fight::Fight;
use crate::fit::Fit;
use crate::rules::cooldown::shared;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

#[inline(never)]
pub(super) fn any_cooldown(f: &Fight<impl Storage>, row: usize, fit: Fit) -> bool {
    shared(&f.pools, f.rows.terms(row).choice(fit.share.choice()).cooldowns).any(|id| cooldown(f, row, id))
}

/// For a waiter that yields a cooldown. It has no effect, and the next tick looks at it again.
pub(super) fn stand_by(f: &mut Fight<impl StorageMut>, row: usize, pool: usize) {
    f.lines.set_aside(pool, row, pool, None);
    f.pools.due.insert::<ALONE>(pool);
}

/// Whether an agent with no line to wait in has been hungry for a shared cooldown for longer than `row` has waited. It can
/// ask only between ticks, so otherwise the line would always be first.
pub(super) fn cooldown(f: &Fight<impl Storage>, row: usize, id: usize) -> bool {
    let is_senior = |other| f.lines.entry(other).arrival < turns::waits_since(f, row);
    f.lines.first_hungry(id).is_some_and(is_senior) || turns::is_kept(f.whole(), row, id)
}
