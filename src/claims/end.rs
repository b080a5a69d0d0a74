//! Ending a claim: by the agent's choice, or by taking it away.

use core::time::Duration;

use crate::state::agent::Ending;
use crate::state::claim::{BARRED, Claim, ENDED};
use crate::state::log::Notice;
use crate::state::pool::Traits;
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Lane, Which};
use crate::types::rules::Grant;
use crate::types::status::{End, Outcome, Refusal};
use crate::types::time::Span;

impl<S: Storage> ArbiterIn<S> {
    /// Gives a ticket back, or leaves the line. With no such claim it changes nothing.
    ///
    /// Name the [`Ticket`](crate::Ticket) where the call may come late, as from an animation event: an old ticket
    /// cannot end a newer one.
    #[inline(always)]
    pub fn release(&self, agent: Agent, which: impl Into<Which>) -> Outcome {
        let which = which.into();
        if self.release_usual(agent, which) { Outcome::Done } else { self.give_up(agent, which, None) }
    }

    /// A [`release`](Self::release) that names its own gap, up to two years, in place of the asked pool's rule.
    ///
    /// A longer gap that is already running stands.
    #[inline]
    pub fn release_with_gap(&self, agent: Agent, which: impl Into<Which>, gap: Duration) -> Outcome {
        self.give_up(agent, which.into(), Some(gap.into()))
    }

    /// Releases the agent's claims in every lane, as on a change of plan. It is refused only for a bad agent.
    pub fn release_all(&self, agent: Agent) -> Outcome {
        if let Err(error) = self.row_of(agent, Lane::ATTACK) {
            return Outcome::Refused(error.into());
        }
        for lane in 0..self.sizes().lanes {
            self.release(agent, Lane(lane as u8));
        }
        Outcome::Done
    }

    /// Staggered: the agent's attack claim ends now, even if it is locked, and it is refused until the next tick.
    ///
    /// That tick reports the end. The pool has no gap unless [`Gaps::revoke`](crate::Gaps::revoke) sets one.
    pub fn revoke(&self, agent: Agent) -> Outcome {
        self.revoke_for(agent, &[Lane::ATTACK], Duration::ZERO)
    }

    /// A [`revoke`](Self::revoke) of each of `lanes`, which stay barred until the first tick at or after `time`.
    pub fn revoke_for(&self, agent: Agent, lanes: &[Lane], time: Duration) -> Outcome {
        if let Some(error) = lanes.iter().chain(&[Lane::ATTACK]).find_map(|&lane| self.row_of(agent, lane).err()) {
            return Outcome::Refused(error.into());
        }
        let rows = || lanes.iter().filter_map(|&lane| self.row_of(agent, lane).ok());
        for row in rows() {
            self.notes[row].barred_until.raise::<PARALLEL>(Span::new(time).after(self.header.now));
            let mut next = self.take_away::<PARALLEL>(row, End::Revoked);
            while let Some(supported) = next {
                let named = rows().any(|row| row == supported);
                next = self.take_away::<PARALLEL>(supported, if named { End::Revoked } else { End::Unsupported });
            }
        }
        Outcome::Done
    }

    #[inline(never)]
    fn try_give_up(&self, agent: Agent, which: Which, gap: Option<Span>) -> Result<(), Refusal> {
        let (row, old) = self.find(agent, which)?;
        if !self.let_go(row, old) {
            return Err(Refusal::Contended);
        }
        let ending = if old.is_picked_up() { Ending::new(End::Released, gap) } else { End::Withdrawn.into() };
        self.wind_up::<PARALLEL>(row, old, None, ending);
        Ok(())
    }

    /// A release is never turned down for a race: it looks again at what won.
    #[cold]
    #[inline(never)]
    fn give_up(&self, agent: Agent, which: Which, gap: Option<Span>) -> Outcome {
        loop {
            match self.try_give_up(agent, which, gap) {
                Err(Refusal::Contended) => {}
                result => return result.into(),
            }
        }
    }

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
