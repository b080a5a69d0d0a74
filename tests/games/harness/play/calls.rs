//! The calls that an enemy makes for its attack, directly or through a kit.

use combat_tokens::kit::{NodeStatus, TreeNodes};
use combat_tokens::{Agent, Ask, Refusal, Slots, Status, Ticket, Which};

use super::Stage;
use crate::harness::game::{Enemy, Via};

pub struct Calls {
    pub agent: Agent,
    via: Via,
    ask: Ask,
    follow_up: Ask,
    /// Its pool, or its lane if it has moves in several.
    claim: Which,
    priority: i32,
    sway: u16,
    flanks: Slots,
    nodes: TreeNodes,
}

impl Calls {
    pub fn new(agent: Agent, enemy: &Enemy) -> Self {
        let roams = enemy.moves.iter().chain(&enemy.follow_up).any(|it| it.pool.is_some());
        Self {
            claim: if roams { enemy.pool.lane().into() } else { enemy.pool.into() },
            agent,
            via: enemy.via,
            ask: enemy.ask(&enemy.moves),
            follow_up: enemy.ask(enemy.follow_up.as_slice()),
            priority: enemy.priority,
            sway: enemy.sway,
            flanks: enemy.moves.first().and_then(|only| only.slots).unwrap_or(Slots::all()),
            nodes: TreeNodes::new(agent),
        }
    }

    /// After one of its pools or cooldowns has been replaced or removed.
    pub fn rename(&mut self, enemy: &Enemy) {
        *self = Self {
            nodes: std::mem::replace(&mut self.nodes, TreeNodes::new(self.agent)),
            ..Self::new(self.agent, enemy)
        };
    }

    pub fn ask(&mut self, stage: &mut Stage, ready: bool) -> Status {
        let priority = self.priority.saturating_add(stage.roll(usize::from(self.sway) + 1) as i32);
        let (arbiter, ask) = (&*stage.arbiter, self.ask.priority(priority).ready(ready));
        match self.via {
            Via::Requests | Via::Events => arbiter.request(self.agent, ask),
            Via::TreeNodes => match self.nodes.wait_for(arbiter, ask) {
                NodeStatus::Success => self.status(stage),
                NodeStatus::Running | NodeStatus::Failure => Status::Waiting { lost: None },
            },
            Via::Squad(squad) => stage.squads[squad].claim(arbiter, self.agent, ask),
            Via::Flanks(_) if !ready => Status::Refused(Refusal::NotReady),
            Via::Flanks(flanks) => flanks.claim(arbiter, self.agent, self.flanks),
            Via::Ring(creature) => creature.ring.attack(arbiter, self.agent, ask),
        }
    }

    pub fn status(&self, stage: &Stage) -> Status {
        stage.arbiter.status(self.agent, self.claim)
    }

    /// Answers an event without the ask.
    pub fn take_offer(&mut self, stage: &mut Stage) -> Status {
        if self.holds(stage) { self.status(stage) } else { self.ask(stage, true) }
    }

    pub fn holds(&mut self, stage: &Stage) -> bool {
        match self.via {
            Via::TreeNodes => self.nodes.holds(&*stage.arbiter) == NodeStatus::Success,
            _ => stage.arbiter.holds(self.agent, self.claim),
        }
    }

    /// Squads and flanks are claimed on each think while the plan lasts.
    pub fn renew(&mut self, stage: &mut Stage) {
        if matches!(self.via, Via::Squad(_) | Via::Flanks(_)) {
            let _ = self.ask(stage, true);
        }
    }

    pub fn lock(&self, stage: &Stage) {
        let _ = stage.arbiter.lock(self.agent, self.claim);
    }

    pub fn follow_up(&self, stage: &Stage) -> Status {
        stage.arbiter.switch(self.agent, self.follow_up)
    }

    /// Gives back `ticket`, or else whatever claim it has.
    pub fn release(&mut self, stage: &Stage, ticket: Option<Ticket>) {
        let arbiter = &*stage.arbiter;
        match (self.via, ticket) {
            (Via::Ring(creature), _) => _ = creature.ring.finish(arbiter, self.agent),
            (_, Some(ticket)) => _ = arbiter.release(self.agent, ticket),
            (Via::Requests | Via::Events, None) => _ = arbiter.release(self.agent, self.claim),
            (Via::TreeNodes, None) => self.nodes.release(arbiter),
            (Via::Squad(squad), None) => _ = stage.squads[squad].release(arbiter, self.agent),
            (Via::Flanks(flanks), None) => _ = flanks.release(arbiter, self.agent),
        }
    }
}
