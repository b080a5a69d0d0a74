//! Behaviour-tree nodes, tied to no tree library.

use super::save::{agent_in, agent_word, load, pool_in, saving};
use crate::envelope::Writer;
use crate::{Agent, ArbiterIn, Ask, End, Pool, Refusal, SnapshotError, Status, Storage, Ticket};

/// What a node answers. Map it to the tree library's own status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub enum NodeStatus {
    /// The node is done.
    Success,
    /// The node cannot do its job.
    Failure,
    /// Tick the node again.
    Running,
}

impl From<bool> for NodeStatus {
    #[inline]
    fn from(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }
}

/// One agent's token nodes, for its blackboard. They look after one claim: keep another set for each lane.
///
/// When a branch is aborted its claim must go. If the tree library has a hook for that, call
/// [`release`](Self::release) from it. If not, call [`after_tick`](Self::after_tick).
///
/// ```
/// use combat_tokens::kit::{NodeStatus, TreeNodes};
/// # use combat_tokens::{Agent, Arbiter, Ask, PoolRules};
/// # use core::time::Duration;
/// # let mut arbiter = Arbiter::<8, 2>::new();
/// # let shoot = Ask::new(arbiter.add_pool(PoolRules::budget(1))?);
/// # let tank = Agent::new(0, 0);
/// # arbiter.add_agent(tank)?;
///
/// let mut nodes = TreeNodes::new(tank);
/// assert_eq!(nodes.request(&arbiter, shoot), NodeStatus::Failure);
/// assert_eq!(nodes.wait_for(&arbiter, shoot), NodeStatus::Running);
/// arbiter.tick(Duration::from_millis(16));
/// assert_eq!(nodes.wait_for(&arbiter, shoot), NodeStatus::Success);
/// assert_eq!(nodes.holds(&arbiter), NodeStatus::Success);
/// nodes.release(&arbiter);
/// # Ok::<(), combat_tokens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TreeNodes {
    agent: Agent,
    /// The pool that a node last asked.
    asked: Option<Pool>,
    /// Of the ticket that it was granted, which a merge may move to another pool.
    serial: Option<u16>,
    /// A node has run since the last `after_tick`.
    visited: bool,
}

impl TreeNodes {
    /// Nodes that have asked for nothing.
    #[inline]
    pub const fn new(agent: Agent) -> Self {
        Self { agent, asked: None, serial: None, visited: false }
    }

    /// The request action: succeeds if the ticket is held. On failure the agent stays in line, for
    /// [`wait_for`](Self::wait_for).
    ///
    /// A claim that these nodes made on another pool, or a ticket for other terms, is given back first.
    pub fn request(&mut self, arbiter: &ArbiterIn<impl Storage>, ask: Ask) -> NodeStatus {
        self.ask(arbiter, ask).is_held().into()
    }

    /// The wait-for decorator. While it is running, tick its child: aim, circle, take cover. On success, interrupt the
    /// child and attack.
    ///
    /// It fails if waiting cannot help: the ask is bad or gave up, the pool is gone, or the lane is in other use.
    pub fn wait_for(&mut self, arbiter: &ArbiterIn<impl Storage>, ask: Ask) -> NodeStatus {
        match self.ask(arbiter, ask) {
            Status::Held(_) => NodeStatus::Success,
            Status::Refused(Refusal::Invalid(_) | Refusal::Busy | Refusal::Lost(End::GaveUp)) => NodeStatus::Failure,
            _ => NodeStatus::Running,
        }
    }

    /// The condition: whether the ticket is held. It takes an offer. Guard the attack with it, so that a loss breaks it off.
    pub fn holds(&mut self, arbiter: &ArbiterIn<impl Storage>) -> NodeStatus {
        self.visited = true;
        let Some(pool) = self.asked.filter(|&pool| arbiter.holds(self.agent, pool)) else {
            return self.ticket().is_some_and(|ticket| arbiter.holds(self.agent, ticket)).into();
        };
        self.serial = self.serial.or_else(|| Some(arbiter.status(self.agent, pool).ticket()?.serial));
        NodeStatus::Success
    }

    /// The return action, and the abort hook: gives the ticket back, or leaves the line. It always succeeds.
    pub fn release(&mut self, arbiter: &ArbiterIn<impl Storage>) {
        if self.asked.is_some_and(|pool| !arbiter.release(self.agent, pool).is_done())
            && let Some(ticket) = self.ticket()
        {
            arbiter.release(self.agent, ticket);
        }
        (self.asked, self.serial) = (None, None);
    }

    /// Call this after each tick of the tree. If none of these nodes ran, the tree has moved on, and the claim goes.
    ///
    /// An attack must then be guarded by [`holds`](Self::holds) on every tick.
    pub fn after_tick(&mut self, arbiter: &ArbiterIn<impl Storage>) {
        if !core::mem::take(&mut self.visited) {
            self.release(arbiter);
        }
    }

    fn ask(&mut self, arbiter: &ArbiterIn<impl Storage>, ask: Ask) -> Status {
        let mut status = arbiter.request(self.agent, ask);
        let busy = status == Status::Refused(Refusal::Busy);
        if let Status::Refused(Refusal::Invalid(_)) = status {
            return status;
        }
        if self.asked.is_some_and(|pool| busy || pool.lane() != ask.pool().lane()) {
            self.release(arbiter);
            if busy {
                status = arbiter.request(self.agent, ask);
            }
        }
        // A claim that other code made is not these nodes' to give back.
        if status != Status::Refused(Refusal::Busy) {
            (self.asked, self.visited) = (Some(status.ticket().map_or(ask.pool(), |ticket| ticket.pool)), true);
            self.serial = status.ticket().map(|ticket| ticket.serial);
        }
        status
    }

    /// Enough of the ticket to name it.
    fn ticket(&self) -> Option<Ticket> {
        let (pool, serial) = self.asked.zip(self.serial)?;
        Some(Ticket { agent: self.agent, pool, serial, cost: 0, slot: None, choice: 0, bypassed: false })
    }

    const TAG: [u8; 4] = *b"CTKT";

    saving!();

    fn write(&self, writer: &mut Writer<'_>) {
        for word in [agent_word(self.agent), self.asked.map_or(0, Pool::to_bits), self.visited.into()] {
            writer.put(word);
        }
        self.serial.inspect(|&serial| writer.put(serial.into()));
    }

    /// The nodes that [`save`](Self::save) wrote.
    pub fn restore(bytes: &[u8]) -> Result<Self, SnapshotError> {
        load(Self::TAG, bytes, |version, body| {
            let (agent, pool, visited) = (agent_in(body.next()?), body.next()?, body.next()?);
            let asked = if pool == 0 { None } else { Some(pool_in(pool)?) };
            let serial = if version >= 2 && asked.is_some() { body.next() } else { None };
            let serial = serial.map(u16::try_from).transpose().ok()?;
            (visited <= 1).then_some(Self { agent, asked, serial, visited: visited == 1 })
        })
    }
}
