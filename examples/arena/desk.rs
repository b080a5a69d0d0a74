//! Where an enemy gets its attacks: from a pool, or through a squad's or a ring's own calls.

use combat_tokens::kit::{Launch, Ring, Squad};
use combat_tokens::{Agent, Ask, Refusal, Status, Ticket, View};

#[derive(Clone, Copy)]
pub enum Desk<'a> {
    Pool,
    Squad(&'a Squad),
    Ring(Ring),
}

impl Desk<'_> {
    pub fn ask(self, arbiter: View, agent: Agent, ask: Ask) -> Status {
        let status = match self {
            Self::Pool => arbiter.request(agent, ask),
            Self::Squad(squad) => squad.claim(&arbiter, agent, ask),
            Self::Ring(ring) => ring.attack(&arbiter, agent, ask),
        };
        // It has a new target or a new plan.
        if status == Status::Refused(Refusal::Busy) { arbiter.switch(agent, ask) } else { status }
    }

    /// Asks for the next blow of a combo, on the ticket that the enemy has.
    pub fn follow_up(self, arbiter: View, agent: Agent, ask: Ask) -> Status {
        match self {
            Self::Squad(squad) => squad.claim(&arbiter, agent, ask),
            Self::Pool | Self::Ring(_) => arbiter.switch(agent, ask),
        }
    }

    /// Locks the ticket for the swing. In a ring, attackers rotate.
    pub fn commit(self, arbiter: View, ticket: Ticket) -> Result<(), Refusal> {
        match self {
            Self::Ring(ring) => ring.launch(&arbiter, ticket.agent, Launch::HandBack),
            Self::Pool | Self::Squad(_) => arbiter.lock(ticket.agent, ticket).map(drop),
        }
    }

    pub fn finish(self, arbiter: View, ticket: Ticket) {
        match self {
            Self::Pool => arbiter.release(ticket.agent, ticket),
            Self::Squad(squad) => squad.release(&arbiter, ticket.agent),
            Self::Ring(ring) => ring.finish(&arbiter, ticket.agent),
        };
    }
}
