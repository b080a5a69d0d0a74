//! Queries for planners and debug overlays. None of them changes anything.

use core::fmt;

use super::ArbiterIn;
use crate::api::ask::Ask;
use crate::api::error::Error;
use crate::api::handle::{Agent, Lane, Pool, Ticket};
use crate::history::Transition;
use crate::inspect::audit::{self, Broken};
use crate::inspect::explain::{self, Obstacle};
use crate::inspect::members::{self, Holder, Waiter};
use crate::inspect::stats::{self, AgentStats, Availability, PoolStats};
use crate::inspect::table;
use crate::store::storage::Storage;

impl<S: Storage> ArbiterIn<S> {
    /// The agent's ticket in a lane, or why it has none. It takes time in proportion to the line.
    ///
    /// It is for people: `holder` and `remaining` follow the calls of other jobs, so no game logic should turn on them.
    /// For an agent that a pool with no line has refused, see [`would_grant`](Self::would_grant).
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
    /// assert!(arbiter.holds(grunts[0], player));
    /// assert_eq!(
    ///     arbiter.explain(grunts[2], Lane::ATTACK).unwrap_err().to_string(),
    ///     "the budget has no room (pool 0), held by agent 0, for up to 10000 ms; 1 ahead, led by agent 1",
    /// );
    /// # Ok::<(), combat_tokens::Error>(())
    /// ```
    pub fn explain(&self, agent: Agent, lane: Lane) -> Result<Ticket, Obstacle> {
        explain::claim(&self.fight, agent, lane)
    }

    /// Whether the agent would get this ticket as things stand: on the spot, or at the next tick. It asks for nothing.
    ///
    /// It answers as for a [`switch`](Self::switch), so the agent's own ticket is not in its way. It does not foresee
    /// a steal, or what others will ask. A refusal, or a line, takes time in proportion to the pool's claims.
    ///
    /// If the pool grants at the tick, the answer does not depend on what other jobs ask for or give back, so a planner
    /// may act on it. It then names the longest holder, and leaves the time of its lease to [`explain`](Self::explain).
    pub fn would_grant(&self, agent: Agent, ask: Ask) -> Result<(), Obstacle> {
        explain::ask(&self.fight, agent, &ask)
    }

    /// The tickets and offers of a pool and of the pools below it, by index. A dead pool has none.
    ///
    /// A pool that grants at the tick answers as of the last tick. One that grants on the spot is up to date.
    pub fn holders(&self, pool: Pool) -> impl Iterator<Item = Holder> {
        self.fight.pools.id_of(pool).into_iter().flat_map(|id| members::holders(&self.fight, id))
    }

    /// The waiters of a pool and of the pools below it, as of the last tick: the line in order, then those aside.
    ///
    /// Every 32 items cost one pass over all the waiters, so take the first few of a long line.
    pub fn waiters(&self, pool: Pool) -> impl Iterator<Item = Waiter> {
        self.fight.pools.id_of(pool).into_iter().flat_map(|id| members::waiters(&self.fight, id))
    }

    /// A pool's figures, its first 16 holders and its first 16 waiters, as lines of text.
    ///
    /// ```text
    /// pool 0: 1/1 in use, peak 1, 1 waiting, idle 16 ms, 0 expired, 0 stolen, 0 lapsed
    ///    agent   pool  state         ms  detail
    ///        0      0  offered        0  cost 1
    ///        1      0  waiting       16  the budget has no room (pool 0), held by agent 0, for up to 10000 ms
    /// ```
    pub fn table(&self, pool: Pool) -> impl fmt::Display {
        fmt::from_fn(move |out| match self.fight.pools.id_of(pool) {
            Ok(id) => table::write(&self.fight, id, out),
            Err(error) => writeln!(out, "{error}"),
        })
    }

    /// What a pool can give: now if it grants on the spot, and otherwise as of the last tick.
    #[inline]
    pub fn availability(&self, pool: Pool) -> Result<Availability, Error> {
        self.fight.pools.id_of(pool).map(|id| stats::availability(&self.fight.pools, id))
    }

    /// How many are in line in a pool and below it, as of the last tick. Those that have stepped aside do not count.
    #[inline]
    pub fn line_length(&self, pool: Pool) -> Result<u32, Error> {
        self.fight.pools.id_of(pool).map(|id| self.fight.lines.waiting(id))
    }

    /// Whether a pool that is not shut is below its [`minimum`](field@crate::PoolRules::minimum) with nobody in line, so that
    /// the game should press someone to attack.
    #[inline]
    pub fn is_short(&self, pool: Pool) -> Result<bool, Error> {
        self.fight.pools.id_of(pool).map(|id| stats::is_short(&self.fight, id))
    }

    /// An agent's turns and waits in a lane.
    #[inline]
    pub fn agent_stats(&self, agent: Agent, lane: Lane) -> Result<AgentStats, Error> {
        self.fight.rows.find(agent, lane).map(|(row, _)| stats::of_row(&self.fight.rows, row, self.fight.clock.now))
    }

    /// A pool's use, peak, line, idle time and losses.
    pub fn pool_stats(&self, pool: Pool) -> Result<PoolStats, Error> {
        self.fight.pools.id_of(pool).map(|id| stats::of_pool(&self.fight, id))
    }

    /// The last 128 transitions, oldest first. A call's shows from the next tick. It is in no snapshot and no hash.
    pub fn history(&self) -> impl DoubleEndedIterator<Item = Transition> + Clone {
        self.fight.history.iter(&self.fight.rows, &self.fight.pools)
    }

    /// Checks every invariant, and names the first that is broken. For tests and fuzzers: it visits every agent.
    ///
    /// Call it at any time when no other thread is in a call.
    pub fn audit(&self) -> Result<(), Broken> {
        audit::all(&self.fight)
    }
}
