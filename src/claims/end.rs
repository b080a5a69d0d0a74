//! The calls that end a claim: release and revoke.

use core::time::Duration;

use crate::state::agent::Ending;
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Lane, Which};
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
}
