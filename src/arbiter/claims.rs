//! What jobs call: asking, keeping a ticket, and ending a claim.

use core::hint::cold_path;
use core::time::Duration;

use super::ArbiterIn;
use crate::api::ask::Ask;
use crate::api::handle::{Agent, Lane, Pool, Which};
use crate::api::status::{Outcome, Refusal, Status};
use crate::calls::{ask, end, keep, repeat};
use crate::rows::claim::State;
use crate::store::storage::Storage;

impl<S: Storage> ArbiterIn<S> {
    /// Asks for a ticket, or takes an offer. Call it on each think, or once to join the line and once on each event.
    ///
    /// | The agent | Result |
    /// |---|---|
    /// | waits | It keeps its place, with these terms and this priority. |
    /// | has an offer that these terms fit within | Held: its turn begins. |
    /// | has any other offer from the pool | The offer goes back, and it waits in its old place. |
    /// | holds a ticket that covers a choice | Held. The lease is extended only with [`Ask::renew`]. |
    /// | holds another ticket, or has a claim on another pool in the lane | Refused as [`Busy`](Refusal::Busy). |
    /// | has just lost its claim on this pool | Never held, and [`Status::lost`] gives the reason, once. |
    ///
    /// A ticket covers a choice that has the cost and cooldowns that it was granted for, and accepts its slot.
    ///
    /// ```
    /// # use combat_tokens::{Agent, Arbiter, Ask, PoolRules};
    /// # use core::time::Duration;
    /// # let mut arbiter = Arbiter::<8, 2>::new();
    /// # let player = arbiter.add_pool(PoolRules::budget(1))?;
    /// # let grunt = Agent::new(0, 0);
    /// # arbiter.add_agent(grunt)?;
    /// assert!(arbiter.request(grunt, Ask::new(player)).is_waiting());
    /// arbiter.tick(Duration::from_millis(16));
    /// assert!(arbiter.request(grunt, Ask::new(player)).is_held());
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    #[inline(always)]
    pub fn request(&self, agent: Agent, ask: Ask) -> Status {
        self.ask(agent, ask, false)
    }

    /// A [`request`](Self::request) that may change the pool or the terms of the agent's claim in the lane.
    ///
    /// A waiter keeps the time that it has waited. A holder that switches within its pool, as for the next move of a
    /// combo, never loses its ticket and keeps its lease. If the follow-up needs nothing more it is held at once.
    /// Otherwise it waits for the difference ahead of the line, while the old ticket stands, or with no line is refused.
    ///
    /// To another pool, a locked ticket is refused. If that pool grants at the tick, the old ticket goes at once and the
    /// agent joins the line. If it grants on the spot, the old ticket goes only once the new one is won, and pools that
    /// both draw on are not charged twice. A switch starts no gap, refill or reissue delay for the old ticket.
    #[inline(always)]
    pub fn switch(&self, agent: Agent, ask: Ask) -> Status {
        self.ask(agent, ask, true)
    }

    /// What [`request`](Self::request) or [`switch`](Self::switch) answers, if the ask only repeats the agent's last.
    /// With `None`, nothing was done, and it may need one of those.
    ///
    /// Use it to skip checks of your own that the first ask has already passed.
    #[inline(always)]
    pub fn poll(&self, agent: Agent, ask: Ask) -> Option<Status> {
        repeat::answer(&self.fight, agent, &ask).map(|answer| answer.status(&self.fight, agent, ask.pool))
    }

    #[inline(always)]
    fn ask(&self, agent: Agent, ask: Ask, switching: bool) -> Status {
        let answer = match repeat::answer(&self.fight, agent, &ask) {
            Some(answer) => answer,
            None => {
                cold_path();
                // A copy, so that only this branch needs the ask in memory.
                ask::ask(&self.fight, agent, &ask.copied(), switching)
            }
        };
        answer.status(&self.fight, agent, ask.pool)
    }

    /// Whether the agent may act. If it has an offer, this takes it, so a game that uses events need not keep its asks.
    #[inline(always)]
    pub fn holds(&self, agent: Agent, which: impl Into<Which>) -> bool {
        keep::holds(&self.fight, agent, which.into())
    }

    /// What the agent has, without asking for anything. An offer is not taken, and so is still [`Status::Waiting`].
    ///
    /// With no such claim the answer is [`NoClaim`](Refusal::NoClaim), or [`Lost`](Refusal::Lost) if one was taken
    /// away since the agent's last request.
    #[inline(always)]
    pub fn status(&self, agent: Agent, which: impl Into<Which>) -> Status {
        match keep::find(&self.fight, agent, which.into()) {
            Ok((_, claim)) if claim.is_ticket() => {
                Status::Held(claim.ticket(agent, self.fight.pools.handle(claim.pool())))
            }
            Ok(_) => Status::Waiting { lost: None },
            Err(refusal) => Status::Refused(refusal),
        }
    }

    /// Mid-swing: the ticket cannot be stolen or moved to another pool, and has the longer
    /// [lease](field@crate::PoolRules::locked_lease).
    ///
    /// It fails if the ticket is gone, and then the swing must not start. It takes an offer. A revoke or a removal still
    /// ends a locked ticket.
    pub fn lock(&self, agent: Agent, which: impl Into<Which>) -> Result<(), Refusal> {
        keep::restate(&self.fight, agent, which.into(), Some(State::Locked)).map(drop)
    }

    /// Whether the agent has such a ticket, and it is locked.
    pub fn is_locked(&self, agent: Agent, which: impl Into<Which>) -> bool {
        keep::find(&self.fight, agent, which.into()).is_ok_and(|(_, claim)| claim.is(State::Locked))
    }

    /// Undoes [`lock`](Self::lock), as between the swings of a combo. The ordinary lease applies again.
    pub fn unlock(&self, agent: Agent, which: impl Into<Which>) -> Result<(), Refusal> {
        keep::restate(&self.fight, agent, which.into(), Some(State::Held)).map(drop)
    }

    /// Starts the ticket's lease again from now. It takes an offer.
    pub fn refresh(&self, agent: Agent, which: impl Into<Which>) -> Result<(), Refusal> {
        let fight = &self.fight;
        keep::restate(fight, agent, which.into(), None).map(|row| fight.rows.set_time(row, fight.clock.now))
    }

    /// Gives a ticket or an offer back, or leaves the line. With no such claim it is refused.
    ///
    /// Name the [`Ticket`](crate::Ticket) where the call may come late, as from an animation event: an old ticket
    /// cannot end a newer one.
    #[inline]
    pub fn release(&self, agent: Agent, which: impl Into<Which>) -> Outcome {
        end::release(&self.fight, agent, which.into(), None).into()
    }

    /// A [`release`](Self::release) that names its own gap, in place of the asked pool's rule.
    ///
    /// A longer gap that is already running stands.
    #[inline]
    pub fn release_with_gap(&self, agent: Agent, which: impl Into<Which>, gap: Duration) -> Outcome {
        end::release(&self.fight, agent, which.into(), Some(gap.into())).into()
    }

    /// Releases the agent's claims in every lane, as on a change of plan. It is refused only for a bad agent.
    pub fn release_all(&self, agent: Agent) -> Outcome {
        let release = |lane| _ = self.release(agent, Lane(lane as u8));
        let found = self.fight.rows.find(agent, Lane::ATTACK).map_err(Refusal::from);
        found.map(|_| (0..self.sizes().lanes).for_each(release)).into()
    }

    /// Staggered: the agent's attack claim ends now, even if it is locked, and it is refused until the next tick.
    ///
    /// That tick reports the end. A waiter that asks again has its old place. The pool has no gap unless
    /// [`Gaps::revoke`](crate::Gaps::revoke) sets one.
    pub fn revoke(&self, agent: Agent) -> Outcome {
        self.revoke_for(agent, &[Lane::ATTACK], Duration::ZERO)
    }

    /// A [`revoke`](Self::revoke) of each of `lanes`, which stay barred until the first tick at or after `time`.
    pub fn revoke_for(&self, agent: Agent, lanes: &[Lane], time: Duration) -> Outcome {
        end::revoke(&self.fight, agent, lanes, time.into()).into()
    }

    /// Reports how far the agent is from `pool`'s target, in millimetres. `Ok` allows one shove, outside the budget.
    ///
    /// An agent with no ticket in the lane gets it once it has stayed close for long enough, by the pool's
    /// [`Shove`](crate::Shove) rule. Its place in line is untouched. A report stands until the next, so report when the
    /// agent moves away too. Of several targets within reach, report the nearest. There is no shove while the agent is
    /// barred or a pool on the path is shut.
    #[inline]
    pub fn shove(&self, agent: Agent, pool: Pool, millimetres: u32) -> Result<(), Refusal> {
        let fight = &self.fight;
        let (_, claim) = fight.rows.find(agent, pool.lane())?;
        fight.pools.find(pool)?;
        fight.shoves.report(&fight.pools, agent.index() as usize, claim, pool, millimetres, fight.clock.now)
    }
}
