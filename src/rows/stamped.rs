//! All that a repeated ask reads and writes of its row, for the price of one bounds check.

use core::hint::cold_path;

use super::claim::Claim;
use super::watch::Bounds;
use super::{Hot, Rows};
use crate::api::ask::Stamp;
use crate::api::handle::Lane;
use crate::api::time::Instant;
use crate::store::extent::PerRow;
use crate::store::storage::Storage;
use crate::store::table::Table;

/// One of the rows. It is known to be in range.
pub(crate) struct Row<'a, S: Storage> {
    rows: &'a Rows<S>,
    at: usize,
}

impl<S: Storage> Rows<S> {
    #[inline(always)]
    pub fn row(&self, at: usize) -> Row<'_, S> {
        Row { rows: self, at: self.hot.in_bounds(at) }
    }

    /// Calls `then` with an index's row in `lane`, if its stored ask has this stamp, and its claim as it was just before
    /// that was read.
    #[inline(always)]
    pub fn with_stamped<T>(
        &self,
        index: usize,
        lane: Lane,
        stamp: Stamp,
        then: impl Fn(Row<'_, S>, Claim) -> Option<T>,
    ) -> Option<T> {
        if index >= self.agent_count() {
            cold_path();
            return None;
        }
        // A stamp names its lane, so the first lane can be tried while the caller's pool handle is still being fetched.
        let first = Row { rows: self, at: index };
        if let Some(claim) = first.claim_if(stamp) {
            return then(first, claim);
        }
        cold_path();
        let other = Some(self.at(index, lane)).filter(|&at| at < self.count()).map(|at| Row { rows: self, at })?;
        other.claim_if(stamp).and_then(
            #[inline(always)]
            |claim| then(other, claim),
        )
    }
}

impl<'a, S: Storage> Row<'a, S> {
    #[inline(always)]
    fn of<T: 'static>(&self, column: impl FnOnce(&'a Rows<S>) -> &'a Table<S, T, PerRow>) -> &'a T {
        // SAFETY: each of the columns has as many rows as `hot`, which has at least one for each agent.
        unsafe { column(self.rows).all().get_unchecked(self.at) }
    }

    #[inline(always)]
    fn hot(&self) -> &Hot {
        self.of(|rows| &rows.hot)
    }

    #[inline(always)]
    pub fn number(&self) -> usize {
        self.at
    }

    #[inline(always)]
    pub fn claim(&self) -> Claim {
        Claim(self.hot().claim.get())
    }

    #[inline(always)]
    fn claim_if(&self, stamp: Stamp) -> Option<Claim> {
        // The claim is read first, so that the stamp is no older than it.
        let claim = self.claim();
        (self.hot().stamp.get() == stamp.0).then_some(claim)
    }

    #[inline(always)]
    pub fn memo(&self) -> u64 {
        self.of(|rows| &rows.memos).get()
    }

    /// For a row that is being marked anyway.
    #[inline(always)]
    pub fn set_priority(&self, priority: i32) {
        self.of(|rows| &rows.priorities).set(priority.cast_unsigned());
    }

    /// One store, and a mark only if the tick has asked to hear of this priority.
    #[inline(always)]
    pub fn rescore(&self, priority: i32) {
        self.set_priority(priority);
        if !Bounds::include(self.memo(), priority) {
            cold_path();
            self.rows.changed.insert(self.at);
        }
    }

    #[inline(always)]
    pub fn set_near(&self, bearing: u16) {
        self.of(|rows| &rows.records).near.set(bearing);
    }

    /// See [`Rows::time`].
    #[inline(always)]
    pub fn set_time(&self, time: Instant) {
        self.of(|rows| &rows.times).set(time);
    }
}
