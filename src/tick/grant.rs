//! Turning a waiter that fits into a holder.

use crate::state::claim::{Claim, PLAIN, State};
use crate::state::log::Notice;
use crate::state::pool::Traits;
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::terms::{GIVE_UP_AFTER, LEASE, ReadTerms};
use crate::types::time::Span;

impl<S: StorageMut> ArbiterIn<S> {
    #[inline]
    pub(super) fn grant(&mut self, root: usize, row: usize, share: Claim) {
        let (old, pool, now) = (self.hot[row].claim(), share.pool(), self.header.now);
        let terms = self.terms_of(row, old);
        let (choice, lease) = (terms.choice(share.choice()), terms.limit(LEASE));
        // With a clamped cost in the word, the cost that the agent will go on asking for has to be stored.
        let plain = old.has(PLAIN) && share.cost() == choice.cost;
        if plain != old.has(PLAIN) || terms.limit(GIVE_UP_AFTER).is_some() {
            // The time to give up counts from `since`, which is about to move to the grant.
            let mut kept = terms.copied();
            let left = terms.limit(GIVE_UP_AFTER).map(|limit| Span::between(now, limit.after(self.books[row].since)));
            kept.set(GIVE_UP_AFTER, left.unwrap_or_default().0);
            self.terms[row].set(&kept);
        }
        self.step_out(row, pool);
        self.pools[root].lined -= 1;
        self.end_wait(row);
        let claim = old.granted(share, State::Granted).with(PLAIN, plain);
        let _always_fits = self.draw::<ALONE>(share, None);
        self.hot[row].word.set(claim.0);
        self.commit::<ALONE>(row, claim, choice);
        self.enroll(row, root, claim);
        let lease_ends = lease.unwrap_or(self.pools[pool].least_lease()).after(now);
        self.row_timers().set(row, lease_ends);
        self.announce(Notice { agent: self.agent_in(row), what: Notice::what(self.handle(pool), None) });
        if self.pools[root].is(Traits::TIDY_UP) {
            self.count_passes(pool);
        }
    }
}
