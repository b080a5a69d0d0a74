//! Gradual refill: released units come back one at a time. It withholds units, where a gap closes the whole pool.

use crate::api::time::{Instant, NEVER};
use crate::store::sync::{Atomic16, Atomic64};

#[derive(Default)]
pub(crate) struct Refill {
    /// Released units that have yet to come back. The pool still counts them as out.
    pub units: Atomic16,
    /// When the next one does.
    pub next_at: Atomic64,
}

impl Refill {
    /// `after` gives the time at which a unit is back, from when it starts to refill.
    pub fn withhold<const SHARED: bool>(&self, units: u16, after: impl Fn(Instant) -> Instant, now: Instant) {
        if self.units.update::<SHARED>(|old| old + units) == 0 {
            self.next_at.set(after(now));
        }
    }

    /// Takes out the units whose time is up, and returns how many.
    pub fn release_due(&mut self, after: impl Fn(Instant) -> Instant, now: Instant) -> u16 {
        let before = self.units.get();
        while self.due() <= now {
            self.units.set(self.units.get() - 1);
            self.next_at.set(after(self.next_at.get()));
        }
        before - self.units.get()
    }

    #[inline(always)]
    pub fn due(&self) -> Instant {
        if self.units.get() == 0 { NEVER } else { self.next_at.get() }
    }
}
