//! Why an agent is not attacking.

use core::fmt;
use core::time::Duration;

use super::members::Lease;
use crate::claims::attempt::covered_choice;
use crate::claims::block::Block;
use crate::claims::fit::{Want, no_credit};
use crate::state::claim::{BARRED, Claim, ENDED, State};
use crate::state::heap::Key;
use crate::state::pool::{MAX_DEPTH, Traits};
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::ask::Ask;
use crate::types::error::Error;
use crate::types::handle::{Agent, Cooldown, Lane, Pool, Ticket};
use crate::types::rules::Grant;
use crate::types::status::Refusal;
use crate::types::terms::{Plain, ReadTerms};
use crate::types::time::{Instant, NEVER, Span};

/// What stands between an agent and a ticket. It prints as one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Obstacle {
    /// The kind of obstacle. [`Line`](Refusal::Line) with nobody ahead means that the next tick should grant.
    pub reason: Refusal,
    /// The pool that is in the way, which may be above the one that was asked.
    pub pool: Option<Pool>,
    /// The cooldown that is in the way.
    pub cooldown: Option<Cooldown>,
    /// Of those who hold what the agent needs, the one whose lease ends first.
    pub holder: Option<Agent>,
    /// How long it lasts. For a budget or a slot: until that lease runs out, or until a unit is refilled.
    pub remaining: Option<Duration>,
    /// How many are ahead in that pool's line.
    pub ahead: u32,
    /// The first of them.
    pub first_in_line: Option<Agent>,
}

impl From<Refusal> for Obstacle {
    fn from(reason: Refusal) -> Self {
        Self { reason, pool: None, cooldown: None, holder: None, remaining: None, ahead: 0, first_in_line: None }
    }
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Refusal::from(error).into()
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.reason, self.ahead) {
            (Refusal::Line, 0) => f.write_str("waiting for the next tick")?,
            (reason, _) => reason.fmt(f)?,
        }
        self.pool.map_or(Ok(()), |pool| write!(f, " (pool {})", pool.index()))?;
        self.cooldown.map_or(Ok(()), |cooldown| write!(f, " (cooldown {})", cooldown.to_bits()))?;
        self.holder.map_or(Ok(()), |holder| write!(f, ", held by agent {}", holder.index()))?;
        self.remaining.map_or(Ok(()), |time| write!(f, ", for up to {} ms", time.as_millis()))?;
        self.first_in_line.map_or(Ok(()), |first| write!(f, "; {} ahead, led by agent {}", self.ahead, first.index()))
    }
}

impl core::error::Error for Obstacle {}

impl<S: Storage> ArbiterIn<S> {
    /// The agent's ticket in a lane, or why it has none. It takes time in proportion to the line.
    ///
    /// It is for people: `holder` and `remaining` follow the calls of other jobs, so no game logic should turn on them.
    /// A pool with no line remembers no ask: for that, see [`would_grant`](Self::would_grant).
    ///
    /// ```
    /// # use combat_tokens::{Agent, Arbiter, Ask, Lane, PoolRules};
    /// # use core::time::Duration;
    /// # let mut arbiter = Arbiter::<8, 2>::new();
    /// let player = arbiter.add_pool(PoolRules::budget(1))?;
    /// let grunts = [0, 1, 2].map(|index| Agent::new(index, 0));
    /// for grunt in grunts {
    ///     arbiter.add_agent(grunt)?;
    ///     let _ = arbiter.request(grunt, Ask::new(player));
    /// }
    /// arbiter.tick(Duration::from_millis(16));
    /// assert_eq!(
    ///     arbiter.explain(grunts[2], Lane::ATTACK).unwrap_err().to_string(),
    ///     "the budget has no room (pool 0), held by agent 0, for up to 10000 ms; 1 ahead, led by agent 1",
    /// );
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    pub fn explain(&self, agent: Agent, lane: Lane) -> Result<Ticket, Obstacle> {
        let row = self.row_of(agent, lane)?;
        let claim = self.hot[row].claim();
        self.check_bar(row, claim)?;
        if !claim.is_active() {
            return Err(claim.lost().map_or(Refusal::NoClaim, Refusal::Lost).into());
        }
        if claim.is_holding() {
            return Ok(claim.ticket(agent, self.handle(claim.pool())));
        }
        let want = Want { row, pool: claim.pool(), terms: self.terms_of(row, claim) };
        let block = self.block_for(want, claim, false).unwrap_or(Block::by_pool(Refusal::Line, want.pool, 0));
        Err(self.describe(want, claim, block, true))
    }

    /// Whether the agent would get this ticket as things stand: on the spot, or at the next tick. It asks for nothing.
    ///
    /// It answers as for a [`switch`](Self::switch), so the agent's own ticket is not in its way. It does not foresee
    /// a steal, or what others will ask, and it looks past the one request that carries news of a loss. A refusal, or a
    /// line, takes time in proportion to the pool's claims.
    ///
    /// If the pool grants at the tick, the answer does not depend on what other jobs are doing, so a planner may act on
    /// it. It then names the longest holder, and leaves the time of its lease to [`explain`](Self::explain).
    pub fn would_grant(&self, agent: Agent, ask: Ask) -> Result<(), Obstacle> {
        ask.error.map_or(Ok(()), Err)?;
        let want = Want { row: self.row_of(agent, ask.pool.lane())?, pool: self.id_of(ask.pool)?, terms: &ask.terms };
        let claim = self.hot[want.row].claim();
        let held_here = claim.is_holding() && claim.pool() == want.pool;
        if held_here && covered_choice(claim, self.terms_of(want.row, claim), want.terms).is_some() {
            return Ok(());
        }
        self.check_terms(want.pool, want.terms)?;
        self.check_bar(want.row, claim)?;
        if claim.is(State::Locked) {
            return Err(Refusal::Locked.into());
        }
        let spot = self.pools[want.pool].grant != Grant::AtTick;
        self.block_for(want, claim, spot).map_or(Ok(()), |block| Err(self.describe(want, claim, block, spot)))
    }

    fn check_bar(&self, row: usize, claim: Claim) -> Result<(), Obstacle> {
        if !claim.has(BARRED) {
            return Ok(());
        }
        let reason = claim.lost().map_or(Refusal::Barred, Refusal::Lost);
        Err(Obstacle { remaining: self.time_until(self.notes[row].barred_until.get()), ..reason.into() })
    }

    fn time_until(&self, at: Instant) -> Option<Duration> {
        (at != NEVER).then(|| Span::between(self.header.now, at).into())
    }

    fn block_for(&self, want: Want<impl ReadTerms>, claim: Claim, spot: bool) -> Option<Block> {
        let reissue_at = self.notes[want.row].reissue_at.get();
        if reissue_at > self.header.now && !(spot && claim.is_holding()) {
            return Some(Block::resting(Refusal::Reissue, want.pool, reissue_at));
        }
        let own = self.lease_in(want.row, self.pools[want.pool].grant != Grant::AtTick).map(|lease| lease.claim);
        self.choose(want, |id| self.overlap(own, id), spot)
            .err()
            .or_else(|| if spot { None } else { self.room_held(want, claim) })
    }

    fn key_of(&self, want: Want<impl ReadTerms>, claim: Claim) -> Key {
        let book = &self.books[want.row];
        let since = if book.claim.is(State::Waiting) && !claim.has(ENDED) { book.since } else { self.header.now };
        self.key_for(want.row, want.pool, since, want.terms.priority())
    }

    fn ahead_of(&self, key: Key, top: usize) -> impl Iterator<Item = usize> {
        self.lined_below(top).filter(move |&row| self.books[row].node.key < key && row != key.id as usize)
    }

    /// The lowest pool on the path that the look-ahead would close before this ask is reached.
    fn room_held(&self, want: Want<impl ReadTerms>, claim: Claim) -> Option<Block> {
        let root = self.root_of(want.pool);
        if self.pools[root].lined == 0 {
            return None;
        }
        let mut skipped = [0u32; MAX_DEPTH];
        for row in self.ahead_of(self.key_of(want, claim), root) {
            // From the books, since its own job may be changing its terms. If its first cost fits, it lacks a slot.
            let booked = self.books[row].claim;
            let blocked_at =
                match self.choose(Want { row, pool: booked.pool(), terms: Plain(booked.cost()) }, no_credit, false) {
                    Ok(share) => self.drawn_on(share).find(|&id| self.pools[id].is(Traits::SLOTS)),
                    Err(block) => Some(block.at),
                };
            if let Some((count, id)) =
                skipped.iter_mut().zip(self.path(want.pool)).find(|&(_, id)| Some(id) == blocked_at)
            {
                let overdue = self.books[row].passed >= self.details[id].rules.look_ahead.passes;
                *count = count.saturating_add(if overdue { u32::MAX } else { 1 });
            }
        }
        let closed = |&(count, id): &(u32, usize)| count > self.details[id].rules.look_ahead.waiters.into();
        skipped.into_iter().zip(self.path(want.pool)).find(closed).map(|(_, id)| Block::by_pool(Refusal::Line, id, 0))
    }

    /// Only if `live` does it read what other agents have done since the tick.
    fn describe(&self, want: Want<impl ReadTerms>, claim: Claim, block: Block, live: bool) -> Obstacle {
        let mut obstacle = Obstacle::from(block.why);
        if block.why == Refusal::Cooling {
            return Obstacle {
                cooldown: Some(Cooldown::new(block.at)),
                remaining: self.time_until(block.until),
                ..obstacle
            };
        }
        let detail = &self.details[block.at];
        let until = match block.why {
            Refusal::Gap => detail.opens_at.get(),
            Refusal::Shut => detail.shut_until,
            Refusal::Full | Refusal::SlotsTaken if !block.is_resting() => {
                let first = self.first_to_end(want, block, live);
                obstacle.holder = first.map(|(_, agent)| agent);
                let refills = block.why == Refusal::Full && detail.refilling.get() != 0;
                first.map_or(NEVER, |(at, _)| at).min(if refills { detail.refill_at.get() } else { NEVER })
            }
            _ => block.until,
        };
        let ahead = self.ahead_of(self.key_of(want, claim), block.at).map(|row| self.books[row].node.key);
        let first = ahead.inspect(|_| obstacle.ahead += 1).min();
        let first_in_line = first.map(|key| self.booked_agent(key.id as usize));
        Obstacle { pool: Some(self.handle(block.at)), remaining: self.time_until(until), first_in_line, ..obstacle }
    }

    /// Of the tickets that are in the way, when the first runs out, and whose it is.
    fn first_to_end(&self, want: Want<impl ReadTerms>, block: Block, live: bool) -> Option<(Instant, Agent)> {
        let wanted = want.terms.allowed().fold(0, |slots, (_, choice)| slots | choice.slots);
        let in_the_way = self.leases_below(block.at).filter(|lease| {
            let drawn = self.overlap(Some(lease.claim), block.at);
            lease.row != want.row
                && if block.why == Refusal::Full { drawn.out() != 0 } else { drawn.taken() & wanted != 0 }
        });
        let ends =
            in_the_way.map(|lease| (if live { self.runs_out_at(lease) } else { NEVER }, lease.since, lease.agent));
        ends.min().map(|(at, _, agent)| (at, agent))
    }

    fn runs_out_at(&self, lease: Lease) -> Instant {
        let (claim, start) = (self.hot[lease.row].claim(), lease.since.max(self.lease_start(lease.row)));
        let picked_up = if claim.is(State::Granted) { claim.in_state(State::Held) } else { claim };
        if claim.is_holding() { self.ticket_deadline(lease.row, picked_up, start).0 } else { 0 }
    }
}
