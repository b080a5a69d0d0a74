//! Keeping a shared cooldown for a waiter that goes on missing it.
//!
//! A waiter needs its cooldowns and its room at the same moment. If its pool is full whenever a cooldown comes ready,
//! someone elsewhere takes that first, every time. So once it has waited for several rounds, nobody behind it may.

use crate::state::pool::Traits;
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Cooldown;
use crate::types::terms::ReadTerms;
use crate::types::time::{Instant, Span};

impl<S: StorageMut> ArbiterIn<S> {
    /// For a waiter that has just left the line, to rest until `until`.
    pub(super) fn keep_cooldowns(&mut self, row: usize, until: Instant) {
        let (claim, book, now) = (self.hot[row].claim(), &self.books[row], self.header.now);
        let (key, since, rules) = (book.node.key, book.since, &self.details[claim.pool()].rules);
        let terms = self.terms_of(row, claim).copied();
        let shared = terms.allowed().flat_map(|(_, choice)| self.shared(choice));
        let Some(round) = shared.map(|cooldown| self.details[cooldown.id()].rules.gaps.grant.max).max() else { return };
        let overdue = Span::between(since, now) >= round.times(rules.look_ahead.passes.into());
        // One that rests for longer than a round, as on a cooldown of its own, would leave them unused.
        if !overdue || until > round.after(now) {
            return;
        }
        let kept_until = rules.lease.after(until);
        for id in terms.allowed().flat_map(|(_, choice)| choice.cooldowns()).map(Cooldown::id) {
            if self.pools[id].is(Traits::SHARED_COOLDOWN)
                && self.kept_for(id).is_none_or(|kept| kept.id == key.id || key < kept)
            {
                let detail = &mut self.details[id];
                (detail.node.key, detail.kept_since, detail.kept_until) = (key, since, kept_until);
                self.stirred().insert::<ALONE>(id);
            }
        }
    }

    /// Ends a cooldown's keep if its waiter no longer asks for it. True if the next tick must look again.
    pub(super) fn review_keep(&mut self, id: usize) -> bool {
        let wanted = self.kept_for(id).is_some_and(|kept| {
            let row = kept.id as usize;
            let mut named =
                self.terms_of(row, self.hot[row].claim()).allowed().flat_map(|(_, choice)| choice.cooldowns());
            named.any(|cooldown| cooldown.id() == id)
        });
        if !wanted {
            self.details[id].kept_until = 0;
        }
        wanted
    }
}
