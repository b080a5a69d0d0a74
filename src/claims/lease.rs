//! Looking at a claim, and keeping a ticket: lock, unlock and refresh.

use crate::state::claim::{Claim, State};
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Pool, Which};
use crate::types::status::{Outcome, Refusal, Status};

impl<S: Storage> ArbiterIn<S> {
    /// Whether the agent has a ticket, picked up or not. It reads one cache line and writes nothing.
    #[inline(always)]
    pub fn holds(&self, agent: Agent, which: impl Into<Which>) -> bool {
        let which = which.into();
        self.row_of(agent, which.lane()).is_ok_and(|row| {
            let claim = self.hot[row].claim();
            claim.is_holding() && self.is_named(agent, row, claim, which)
        })
    }

    /// What the agent has, without asking for anything or picking anything up.
    ///
    /// With no such claim the answer is [`NoClaim`](Refusal::NoClaim), or [`Lost`](Refusal::Lost) if one was taken
    /// away since the agent's last request.
    #[inline]
    pub fn status(&self, agent: Agent, which: impl Into<Which>) -> Status {
        match self.find(agent, which.into()) {
            Ok((_, claim)) if claim.is_holding() => Status::Held(claim.ticket(agent, self.handle(claim.pool()))),
            Ok(_) => Status::Waiting { lost: None },
            Err(refusal) => Status::Refused(refusal),
        }
    }

    /// Mid-swing: the ticket cannot be stolen or switched, and has the longer [lease](crate::PoolRules::locked_lease).
    ///
    /// It fails if the ticket is gone, and then the swing must not start. It picks the ticket up. A revoke or a removal
    /// still ends a locked ticket.
    pub fn lock(&self, agent: Agent, which: impl Into<Which>) -> Result<(), Refusal> {
        self.restate(agent, which.into(), |_| State::Locked).map(drop)
    }

    /// Undoes [`lock`](Self::lock), as between the swings of a combo. The ordinary lease applies again.
    pub fn unlock(&self, agent: Agent, which: impl Into<Which>) -> Outcome {
        self.restate(agent, which.into(), |_| State::Held).map(drop).into()
    }

    /// Starts the ticket's lease again from now, and picks the ticket up.
    pub fn refresh(&self, agent: Agent, which: impl Into<Which>) -> Result<(), Refusal> {
        let row =
            self.restate(agent, which.into(), |state| if state == State::Locked { state } else { State::Held })?;
        // The row's timer still fires at the old time, and then sees this.
        self.notes[row].renewed_at.set(self.header.now);
        Ok(())
    }

    /// Moves a ticket to another holding state, and returns its row.
    fn restate(&self, agent: Agent, which: Which, next: impl Fn(State) -> State) -> Result<usize, Refusal> {
        loop {
            let (row, old) = self.find(agent, which)?;
            if !old.is_holding() {
                return Err(Refusal::NoClaim);
            }
            let new = old.in_state(next(old.state()));
            if new == old {
                return Ok(row);
            }
            if self.hot[row].word.replace::<PARALLEL>(old.0, new.0) {
                self.changed().insert::<PARALLEL>(row);
                return Ok(row);
            }
        }
    }

    /// The row and the active claim that `which` names.
    #[inline(always)]
    pub(crate) fn find(&self, agent: Agent, which: Which) -> Result<(usize, Claim), Refusal> {
        let row = self.row_of(agent, which.lane())?;
        let claim = self.hot[row].claim();
        if self.is_named(agent, row, claim, which) {
            Ok((row, claim))
        } else {
            Err(self.why_not_found(claim, which.pool()))
        }
    }

    #[cold]
    fn why_not_found(&self, claim: Claim, pool: Option<Pool>) -> Refusal {
        if let Some(Err(error)) = pool.map(|pool| self.id_of(pool)) {
            return error.into();
        }
        claim
            .lost()
            .filter(|_| pool.is_none_or(|pool| pool.id() == claim.pool()))
            .map_or(Refusal::NoClaim, Refusal::Lost)
    }

    #[inline(always)]
    fn is_named(&self, agent: Agent, row: usize, claim: Claim, which: Which) -> bool {
        match which {
            Which::Lane(_) => claim.is_active(),
            Which::Pool(pool) => self.is_claim_on(row, claim, pool),
            Which::Ticket(ticket) => {
                let same_grant = ticket.agent == agent && claim.is_holding() && claim.serial() == ticket.serial;
                same_grant && self.is_claim_on(row, claim, ticket.pool)
            }
        }
    }

    /// Whether `claim` is active and on `pool`, which must then be live.
    #[inline(always)]
    pub(crate) fn is_claim_on(&self, row: usize, claim: Claim, pool: Pool) -> bool {
        claim.is_active()
            && claim.pool() == pool.id()
            && (self.hot[row].pool_generation.get() == pool.generation() || self.handle(claim.pool()) == pool)
    }
}
