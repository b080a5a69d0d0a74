//! What every step of a tick does: work through a set of marks, and write down what happened.

use crate::state::log::{Change, Notice};
use crate::state::marks::{Batch, Marks};
use crate::state::storage::StorageMut;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Agent;

impl<S: StorageMut> ArbiterIn<S> {
    /// Empties a set of marks in ascending order, a batch at a time.
    #[inline(always)]
    pub(super) fn drain(&mut self, marks: impl Fn(&Self) -> Marks<'_>, mut visit: impl FnMut(&mut Self, &Batch)) {
        if marks(self).is_empty() {
            return;
        }
        let mut batch = Batch::new();
        while !marks(self).is_empty() {
            marks(self).take(&mut batch);
            visit(self, &batch);
        }
    }

    #[inline(always)]
    pub(crate) fn announce(&mut self, notice: Notice) {
        let at = self.header.events as usize;
        self.notices[at] = notice;
        self.header.events += 1;
    }

    #[inline(always)]
    pub(super) fn record(&mut self, agent: Agent, pool: usize, change: Change) {
        let (now, pool) = (self.header.now, self.handle(pool));
        self.history.push(now, agent, pool, change);
    }
}
