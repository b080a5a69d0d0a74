//! One agent in one lane.

use combat_tokens::{Agent, Cooldown, End, Event, Lane, Pool, Ticket};

use super::super::call::Terms;
use super::time::Time;

/// A lane and an agent's index: rows sort in the order in which a tick visits them.
pub type RowId = (Lane, u32);

#[derive(Default)]
pub struct Row {
    pub claim: Option<Claim>,
    /// The claim as it was last taken in.
    pub seen: Option<Claim>,
    /// An offer that was taken since then. Its pools have yet to hear of it.
    pub taken: Option<Offer>,
    /// Units that were given up since then, and that their pools still count.
    pub owed: Vec<Refund>,
    /// Whether a ticket was granted on the spot since then.
    pub won_on_the_spot: bool,
    /// Whether a claim was made since then.
    pub claimed: bool,
    /// Whether a claim ended since then.
    pub ended: bool,
    /// A ticket that was taken away since then.
    pub lost_ticket: Option<Ticket>,
    /// The pool of the row's latest claim, or that last turned it away.
    pub last_pool: Option<Pool>,
    /// What the agent has yet to hear of.
    pub loss: Option<Loss>,
    /// What the next tick will report.
    pub report: Option<Event>,
    pub barred_until: Option<Time>,
    /// The serial of its last ticket.
    pub serial: u16,
    pub record: Record,
}

/// The part of a row that starts afresh with each agent.
#[derive(Default)]
pub struct Record {
    /// The priority of its last ask.
    pub priority: i32,
    pub turns: u32,
    pub choices: [u16; 4],
    pub lapsed: u16,
    pub last_turn: Time,
    pub longest_wait: Time,
    pub last_attack: Option<Time>,
    /// The same, but for a release that was the first end since the last take-in.
    pub last_attack_seen: Option<Time>,
    pub reissue_at: Time,
    pub seniority: Option<Seniority>,
    pub patience: Time,
    /// The fallbacks that it has taken running, each with its first choice crowded out.
    pub fallbacks: u8,
    /// The tickets stolen from it since one was released or expired.
    pub robbed: u8,
    pub turned_away: Option<TurnedAway>,
    pub hunger: Option<Hunger>,
}

#[derive(Clone)]
pub struct Claim {
    pub agent: Agent,
    /// That of its offer or ticket, or else its home.
    pub pool: Pool,
    /// Where it waits, or waited.
    pub home: Pool,
    /// The stored ask: a follow-up's, once one has waited.
    pub terms: Terms,
    pub joined: Time,
    pub standing: Standing,
    /// It has yet to be taken in for the first time.
    pub is_new: bool,
    pub came_back: bool,
    pub place: Place,
    pub follow_up: Option<FollowUp>,
    /// A follow-up has waited, and none has been held since: the terms that the ticket was granted on are gone.
    pub outgrown: bool,
    pub follow_up_turned_down: bool,
}

/// What a wait has earned.
#[derive(Clone, Copy)]
pub struct Standing {
    pub arrival: Time,
    pub passes: u8,
    pub misses: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// A waiter that the next take-in will file.
    Unfiled,
    InLine,
    Parked {
        until: Time,
        on: Option<Cooldown>,
    },
    Offered(Offer),
    Holding(Lease),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Offer {
    /// The ticket that it would be.
    pub ticket: Ticket,
    pub made: Time,
    pub number: Time,
    /// Unknown until calls are next taken in.
    pub lasts: Option<Time>,
    /// It is for a fallback, and the first choice was blocked for room or for a slot.
    pub crowded_out: bool,
    /// Its waiter had been passed its pool's bound of times.
    pub long_passed: bool,
    /// It is one of a group's, and its row is ready to begin.
    pub accepted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Lease {
    pub ticket: Ticket,
    pub started: Time,
    pub renewed: Time,
    pub locked: bool,
}

#[derive(Clone)]
pub struct FollowUp {
    /// Its place among follow-ups, once it has been taken in.
    pub place: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Refund {
    pub ticket: Ticket,
    /// None for an offer, or for the part of a ticket that is not needed: those start no gap or refill.
    pub end: Option<End>,
    pub named_gap: Option<Time>,
}

#[derive(Clone, Copy)]
pub struct Loss {
    pub pool: Pool,
    pub end: End,
    pub at: Time,
}

#[derive(Clone, Copy)]
pub struct Seniority {
    pub standing: Standing,
    pub loss: Loss,
}

/// The last refusal by a pool with no line.
#[derive(Clone)]
pub struct TurnedAway {
    pub terms: Terms,
    pub at: Time,
    pub lacks: Option<Lack>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lack {
    Pool { at: Pool, slot: bool },
    Cooldown(Cooldown),
}

#[derive(Clone, Copy)]
pub struct Hunger {
    pub lacks: Lack,
    pub since: Time,
}

impl Claim {
    pub fn lease(&self) -> Option<Lease> {
        if let Place::Holding(lease) = self.place { Some(lease) } else { None }
    }

    pub fn offer(&self) -> Option<Offer> {
        if let Place::Offered(offer) = self.place { Some(offer) } else { None }
    }

    /// Its ticket, or the one that it is offered.
    pub fn draw(&self) -> Option<Ticket> {
        self.lease().map(|lease| lease.ticket).or(self.offer().map(|offer| offer.ticket))
    }

    pub fn waits(&self) -> bool {
        self.draw().is_none()
    }

    /// Whether its stored ask has yet to be met.
    pub fn still_asks(&self) -> bool {
        self.lease().is_none() || self.follow_up.is_some()
    }

    /// The pool from which it asks: its ticket's, or the one that it lines up in.
    pub fn line(&self) -> Pool {
        if self.lease().is_some() { self.pool } else { self.home }
    }

    /// The cooldowns that its ticket or offer counts as granted for.
    pub fn cooldowns(&self) -> &[Cooldown] {
        self.draw()
            .filter(|_| !self.outgrown)
            .map_or(&[], |ticket| &self.terms.choices[usize::from(ticket.choice)].cooldowns)
    }

    pub fn parked_on(&self) -> Option<Cooldown> {
        if let Place::Parked { on, .. } = self.place { on } else { None }
    }
}

impl Row {
    pub fn lease(&self) -> Option<Lease> {
        self.claim.as_ref()?.lease()
    }

    pub fn offer(&self) -> Option<Offer> {
        self.claim.as_ref()?.offer()
    }

    pub fn lease_mut(&mut self) -> Option<&mut Lease> {
        if let Place::Holding(lease) = &mut self.claim.as_mut()?.place { Some(lease) } else { None }
    }

    pub fn is_barred(&self) -> bool {
        self.barred_until.is_some() || self.report.is_some()
    }

    pub fn hear_of_loss(&mut self) -> Option<End> {
        self.loss.take().map(|loss| loss.end)
    }
}

pub fn row_of(ticket: Ticket) -> RowId {
    (ticket.pool.lane(), ticket.agent.index())
}

pub fn slot_bit(ticket: Ticket) -> u32 {
    ticket.slot.map_or(0, |slot| 1 << slot)
}
