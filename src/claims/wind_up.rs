//! Swapping a claim out of its row, and the duties of whoever does.

use crate::state::agent::Ending;
use crate::state::claim::{BARRED, Claim, ENDED};
use crate::state::log::Notice;
use crate::state::pool::Traits;
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::rules::Grant;
use crate::types::status::End;

impl<S: Storage> ArbiterIn<S> {
    /// Swaps a claim out at the agent's own wish. False if the row changed first.
    #[inline(always)]
    pub(super) fn let_go(&self, row: usize, old: Claim) -> bool {
        let now = self.header.now;
        if old.is_picked_up() && self.pools[old.pool()].is(Traits::REISSUE) {
            // Before the swap, so that no request can find the row idle and the delay not yet begun.
            self.notes[row].reissue_at.set(self.details[old.pool()].rules.reissue_delay().after(now));
        }
        if !self.hot[row].word.replace::<PARALLEL>(old.0, old.idle(None).with(ENDED, true).0) {
            return false;
        }
        if old.is_picked_up() {
            self.records[row].finished_at.set(now + 1);
        }
        if !old.has(ENDED) {
            self.changed().insert::<PARALLEL>(row);
        }
        true
    }

    #[inline(always)]
    pub(super) fn note_ending(&self, row: usize, old: Claim, ending: Ending) {
        // Only the first claim to end since the last tick can be the one on the books.
        if !old.has(ENDED) {
            self.notes[row].ending.set(ending.to_bits());
        }
    }

    /// The duty of whoever swaps `old` out of its row, if it stands for a release.
    #[inline(always)]
    pub(crate) fn write_owed_notes(&self, row: usize, old: Claim) {
        if old.owes_notes() {
            self.notes[row].ending.set(Ending::from(End::Released).to_bits());
            self.records[row].finished_at.set(self.header.now + 1);
        }
    }

    /// Ends a row's claim against the agent's will, and bars the row until a tick has reported it. A revoke bars the
    /// row even if it is idle. Returns the row of the claim that this one supported.
    pub(crate) fn take_away<const SHARED: bool>(&self, row: usize, end: End) -> Option<usize> {
        let old = Claim(self.hot[row].word.update::<SHARED>(|word| match Claim(word) {
            old if old.is_active() => old.idle(Some(end)).with(ENDED | BARRED, true).0,
            old => old.with(BARRED, old.has(BARRED) || end == End::Revoked).0,
        }));
        if SHARED {
            self.changed().insert::<SHARED>(row);
        }
        if !old.is_active() {
            return None;
        }
        self.notes[row].report.set(Notice::what(self.handle(old.pool()), Some(end)));
        self.notes[row].report_generation.set(self.hot[row].generation);
        self.wind_up::<SHARED>(row, old, None, end.into());
        self.supported_row(row, old.pool()).filter(|_| old.is_holding())
    }

    pub(crate) fn supported_row(&self, row: usize, pool: usize) -> Option<usize> {
        self.row_at(self.index_of(row) as u32, self.details[pool].rules.supports?).ok()
    }

    /// The duties of whoever swapped the active claim `old` out of its row, for nothing or for the ticket `new`.
    #[inline(always)]
    pub(crate) fn wind_up<const SHARED: bool>(&self, row: usize, old: Claim, new: Option<Claim>, ending: Ending) {
        self.note_ending(row, old, ending);
        if old.is_holding() && self.pools[old.pool()].grant != Grant::AtTick {
            self.refund::<SHARED>(|| self.agent_in(row), old, new, ending);
        }
    }
}
