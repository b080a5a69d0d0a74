//! "No overflow" and "no leak", checked from outside and with no model, so for any values.

use core::time::Duration;
use std::collections::HashSet;

use combat_tokens::{Agent, Ask, Availability, Grant, Lane, Pool, Refusal, Slots, Ticket};

use super::call::{Answer, Call};
use super::compare::{Audited, audit, same};
use super::director::{AGENTS, Checked, LANES, Player, Subject, path};

/// Longer than any lease, gap or refill in the small palette.
const DAY: Duration = Duration::from_secs(86_400);

const NEWCOMER: Agent = Agent::new(AGENTS as u32 - 1, 7);

/// Every ticket, as the agents see them.
fn tickets(arbiter: &Subject) -> Vec<Ticket> {
    let rows = arbiter.agents().flat_map(|agent| (0..LANES as u8).map(move |lane| (agent, Lane(lane))));
    rows.filter_map(|(agent, lane)| arbiter.status(agent, lane).ticket()).collect()
}

/// Every offer that is still open. Only the pools list those.
fn offers(arbiter: &Subject) -> Vec<Ticket> {
    let roots = arbiter.pools().filter(|&pool| arbiter.parent(pool) == Ok(None));
    let offered = roots.flat_map(|root| arbiter.holders(root)).filter(|holder| holder.offered);
    let is_open = |ticket: &Ticket| {
        arbiter
            .explain(ticket.agent, ticket.pool.lane())
            .is_err_and(|obstacle| matches!(obstacle.reason, Refusal::Offered | Refusal::Partners))
    };
    offered.map(|holder| holder.ticket).filter(is_open).collect()
}

/// Whether `ticket` draws nothing that `old` did not, as when an offer is taken or a follow-up fits within a ticket.
fn is_within(ticket: &Ticket, old: &Ticket) -> bool {
    ticket.cost <= old.cost && *ticket == Ticket { cost: ticket.cost, choice: ticket.choice, ..*old }
}

/// Counts the agents' tickets and offers against every pool. Only a pool that has just granted need be within its capacity.
#[allow(dead_code, reason = "the fuzz target for squads uses it")]
pub fn count_tickets(arbiter: &Subject, before: &[Ticket], just_ticked: bool) -> Checked<Vec<Ticket>> {
    count_with_headroom(arbiter, before, just_ticked, &[])
}

/// The same, where the agents in `urgent` may use headroom.
fn count_with_headroom(
    arbiter: &Subject,
    before: &[Ticket],
    just_ticked: bool,
    urgent: &[Agent],
) -> Checked<Vec<Ticket>> {
    let offers = offers(arbiter);
    let tickets = [&tickets(arbiter)[..], &offers].concat();
    for pool in arbiter.pools() {
        let draws = |ticket: &&Ticket| path(arbiter, ticket.pool).skip(ticket.bypassed.into()).any(|on| on == pool);
        let drawn: Vec<_> = tickets.iter().filter(draws).collect();
        let (rules, stats) = (arbiter.rules(pool).unwrap(), arbiter.pool_stats(pool).unwrap());
        let units: u32 = drawn.iter().map(|ticket| u32::from(ticket.cost)).sum();
        if just_ticked || rules.grant != Grant::AtTick {
            same("the units in use", &u32::from(stats.in_use), &units)?;
        }
        // Only a tick makes offers. Until the next, one that went back can look open again, if its agent lacks partners.
        let may_be_new = drawn.iter().filter(|ticket| just_ticked || !offers.contains(ticket));
        let new: Vec<_> = may_be_new.filter(|ticket| !before.iter().any(|old| is_within(ticket, old))).collect();
        // An offer that looks the same as before may have been made afresh.
        let older = drawn.iter().filter(|ticket| !new.contains(ticket) && !offers.contains(ticket));
        let was_short = older.map(|ticket| u32::from(ticket.cost)).sum::<u32>() < rules.minimum.into();
        let refilling = if was_short { 0 } else { u32::from(stats.refilling) };
        let headroom = if new.iter().any(|ticket| urgent.contains(&ticket.agent)) { rules.headroom } else { 0 };
        if !new.is_empty() && units + refilling > u32::from(rules.capacity) + u32::from(headroom) {
            return Err(format!("a grant took {pool:?} past its capacity: {stats:?}, {drawn:?}"));
        }
        let mut taken = HashSet::new();
        if !rules.slots.is_empty() && !drawn.iter().filter_map(|ticket| ticket.slot).all(|slot| taken.insert(slot)) {
            return Err(format!("a slot of {pool:?} has two holders: {drawn:?}"));
        }
    }
    Ok(tickets)
}

/// Removes every agent. After a tick, no pool may have a holder, a waiter or a unit in use.
pub fn remove_everyone(arbiter: &mut Subject) -> Checked {
    for agent in arbiter.agents().collect::<Vec<_>>() {
        same("remove_agent", &arbiter.remove_agent(agent), &Ok(()))?;
    }
    arbiter.tick(Duration::ZERO);
    for pool in arbiter.pools() {
        let left =
            (arbiter.pool_stats(pool).unwrap().in_use, arbiter.holders(pool).count(), arbiter.waiters(pool).count());
        same("the units, holders and waiters that are left", &left, &(0, 0, 0))?;
    }
    audit(arbiter)
}

/// Lets time pass with no calls at all. Each waiter that can be made an offer is, and the offer lapses.
fn wait_out_the_leases(arbiter: &mut Subject) -> Checked {
    let mut quiet = 0;
    for _ in 0..2 * AGENTS * LANES + 3 {
        arbiter.tick(DAY);
        quiet = if arbiter.events().len() == 0 { quiet + 1 } else { 0 };
        if quiet == 2 {
            return audit(arbiter);
        }
    }
    Err("the fight never ends".into())
}

/// Every pool must have all that its rules allow, and grant it to a new agent.
fn check_full(arbiter: &mut Subject) -> Checked {
    // The newcomer may not replace an agent that was handed out. Events keep that one's index for up to two ticks.
    let handed_out = arbiter.agents().find(|&it| it.index() == NEWCOMER.index() && arbiter.key_of(it).is_some());
    handed_out.into_iter().for_each(|agent| arbiter.remove_agent(agent).unwrap());
    (0..2).for_each(|_| arbiter.tick(Duration::ZERO));
    // The newcomer must not replace an agent whose tie keeps a pool alive.
    arbiter.add_agent(NEWCOMER).unwrap();
    for pool in arbiter.pools().collect::<Vec<_>>() {
        arbiter.set_bypass(pool, false).and(arbiter.set_blocked(pool, Slots::empty())).unwrap();
        // The newcomer has no partners.
        arbiter.set_rules(pool, arbiter.rules(pool).unwrap().together(1)).unwrap();
    }
    wait_out_the_leases(arbiter)?;
    let pools: Vec<_> = arbiter.pools().collect();
    pools.into_iter().try_for_each(|pool| check_grants(arbiter, pool))
}

fn check_grants(arbiter: &mut Subject, pool: Pool) -> Checked {
    let rules = || path(arbiter, pool).map(|pool| arbiter.rules(pool).unwrap());
    let units = rules().map(|rules| rules.capacity).min().expect("a path has a pool");
    let full = Availability { units, slots: rules().map(|rules| rules.slots).collect(), open: true };
    same("what the pool can give", &arbiter.availability(pool), &Ok(full))?;

    arbiter.add_agent(NEWCOMER).unwrap();
    // A removal may start a gap.
    arbiter.tick(DAY);
    if !arbiter.request(NEWCOMER, Ask::new(pool).cost(units.max(1))).is_held() {
        arbiter.tick(Duration::ZERO);
    }
    same("whether a new agent is granted", &arbiter.holds(NEWCOMER, pool), &(units > 0))?;
    arbiter.remove_agent(NEWCOMER).unwrap();
    wait_out_the_leases(arbiter)
}

/// Counts tickets after every call, and removes everyone at the end.
pub struct Counted {
    fight: Audited,
    tickets: Vec<Ticket>,
    /// The agents that have ever made an urgent ask.
    urgent: Vec<Agent>,
}

impl Counted {
    pub fn new(arbiter: Box<Subject>) -> Self {
        Self { fight: Audited(arbiter), tickets: Vec::new(), urgent: Vec::new() }
    }
}

impl Player for Counted {
    fn arbiter(&self) -> &Subject {
        self.fight.arbiter()
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        let answer = self.fight.play(call)?;
        if let Call::Request(agent, terms) | Call::Switch(agent, terms) | Call::Poll(agent, terms) = call {
            self.urgent.extend(terms.urgent.then_some(agent));
        }
        if let Call::MovePool(..) | Call::MergePools(..) = call {
            // Tickets land whatever the room, and that is no grant.
            self.tickets.extend(tickets(&self.fight.0));
        }
        if !call.is_look() {
            self.tickets =
                count_with_headroom(&self.fight.0, &self.tickets, matches!(call, Call::Tick(_)), &self.urgent)?;
        }
        Ok(answer)
    }

    fn finish(&mut self) -> Checked {
        remove_everyone(&mut self.fight.0)
    }
}

/// Ends a fight both by removing everyone and by waiting. Its rules must have no endless times.
pub struct Drained(pub Box<Subject>);

impl Player for Drained {
    fn arbiter(&self) -> &Subject {
        &self.0
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        Ok(call.on(&mut *self.0))
    }

    fn finish(&mut self) -> Checked {
        let mut abandoned = Subject::boxed();
        abandoned.copy_from(&mut *self.0).expect("the sizes are the same");
        remove_everyone(&mut self.0)?;
        check_full(&mut self.0).and(check_full(&mut abandoned))
    }
}
