//! Noticing that a hungry row has stopped asking.
//!
//! Most go on asking until they are granted, and a timer for each would fire four times a second for nothing. So now and
//! then the tick reads when each last asked, and gives a timer only to those that could stop being hungry before it reads
//! them again.

use crate::api::time::{Instant, NEVER, Span};
use crate::calls::turns::HUNGER_LASTS;
use crate::fight::Fight;
use crate::store::marks::Cursor;
use crate::store::storage::{Storage, StorageMut};

/// A frame short of [`HUNGER_LASTS`], so that a row that asks every frame needs no timer.
const PERIOD: Span = Span::millis(230);

/// When a row's own timer must have the tick look whether it is still hungry.
#[inline(always)]
pub(crate) fn checked_at(f: &Fight<impl Storage>, row: usize) -> Instant {
    if f.rows.known(row).is_turned_away() { ends_unseen_at(f, row) } else { NEVER }
}

/// When a hungry row stops being so, unless the next sweep will be in time to see that.
#[inline(always)]
fn ends_unseen_at(f: &Fight<impl Storage>, row: usize) -> Instant {
    Some(HUNGER_LASTS.after(f.rows.time(row))).filter(|&end| end <= f.lines.next_sweep()).unwrap_or(NEVER)
}

/// It must come before the timers fire.
#[inline(always)]
pub(super) fn sweep_if_due(f: &mut Fight<impl StorageMut>) {
    if !f.lines.with_hungry.is_empty() && f.lines.next_sweep() <= f.clock.now {
        sweep(f);
    }
}

#[inline(never)]
fn sweep(f: &mut Fight<impl StorageMut>) {
    f.lines.set_next_sweep(PERIOD.after(f.clock.now));
    let mut cursor = Cursor::default();
    while let Some(id) = cursor.next(&f.lines.with_hungry) {
        if f.lines.first_hungry(id).is_none() {
            f.lines.with_hungry.remove(id);
        }
        for row in f.lines.hungry(id) {
            let end = ends_unseen_at(f, row);
            if end != NEVER {
                f.rows.remind(row, end);
            }
        }
    }
}
