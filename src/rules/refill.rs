//! Gradual refill: released units come back one at a time. It withholds units, where a gap closes the whole pool.

use crate::api::time::{Instant, NEVER, Span};
use crate::store::sync::{Atomic16, Atomic64};

#[derive(Default)]
pub(crate) struct Refill {
    /// Released units that have yet to come back. The pool still counts them as out.
    pub units: Atomic16,
    /// When the next one does.
    pub next_at: Atomic64,
}

impl Refill {
    pub fn withhold<const SHARED: bool>(&self, units: u16, each: Span, now: Instant) {
        if self.units.update::<SHARED>(|old| old + units) == 0 {
            self.next_at.set(each.after(now));
        }
    }

    /// Takes out the units whose time is up, and returns how many.
    pub fn release_due(&mut self, each: Span, now: Instant) -> u16 {
        let Some(late) = now.checked_sub(self.due()) else { return 0 };
        let due = late.checked_div(each.0).map_or(u64::MAX, |more| more + 1).min(self.units.get().into()) as u16;
        self.units.set(self.units.get() - due);
        self.next_at.set(each.times(due).after(self.next_at.get()));
        due
    }

    #[inline(always)]
    pub fn due(&self) -> Instant {
        if self.units.get() == 0 { NEVER } else { self.next_at.get() }
    }
}
