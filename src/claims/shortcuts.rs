//! Short cuts for the commonest calls, which need none of the rules.
//!
//! Each does just what the general path would, or changes nothing and leaves the call to it.

use crate::state::claim::{BYPASSED, Claim, ENDED, PLAIN, State};
use crate::state::pool::FLAGS;
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Pool, Which};
use crate::types::rules::Grant;
use crate::types::status::{End, Refusal, Status};
use crate::types::terms::{Plain, ReadTerms, Terms};

impl<S: Storage> ArbiterIn<S> {
    /// Most calls are a waiter's poll in the attack lane, whose row is its index. That much is inlined.
    #[inline(always)]
    pub(super) fn request_plain(&self, agent: Agent, pool: Pool, cost: u16) -> Status {
        let index = agent.index() as usize;
        if let Some(hot) = self.hot.all().get(index).filter(|_| index < self.personal.all().len())
            && let claim = hot.claim()
            && claim.is_plainly(State::Waiting, cost)
            && pool.is_attack_pool(claim.pool())
            && hot.is_known(claim, agent, pool)
        {
            return Status::Waiting { lost: None };
        }
        self.step_plain(agent, pool, cost)
    }

    /// Whether the agent is in line on just these terms, which are not plain.
    ///
    /// The terms may be read while a racing request replaces them. If the mix equals these, this call counts as the
    /// earlier of the two, and its own terms as replaced.
    #[inline(always)]
    pub(super) fn waits_on(&self, agent: Agent, pool: Pool, terms: &Terms) -> bool {
        let Ok(row) = self.row_at(agent.index(), pool.lane()) else { return false };
        let claim = self.hot[row].claim();
        claim.is_just(State::Waiting, 0) && self.hot[row].is_known(claim, agent, pool) && self.terms[row].same_as(terms)
    }

    /// A plain ask's usual steps: starting a claim, polling, and picking up.
    #[cold]
    #[inline(never)]
    fn step_plain(&self, agent: Agent, pool: Pool, cost: u16) -> Status {
        if let Ok(row) = self.row_at(agent.index(), pool.lane())
            && let hot = &self.hot[row]
            && hot.generation == agent.generation()
        {
            let old = hot.claim();
            if old.with(ENDED, false).0 as u32 == State::Idle as u32 && cost != 0 && pool.generation() != 0 {
                if self.deferring.all().get(pool.id()) != Some(&pool.to_bits()) {
                    return self.claim_bare(agent, pool, cost, row, old);
                }
                if self.start(row, pool, old, old.waiting(pool.id(), cost)) {
                    return Status::Waiting { lost: None };
                }
            } else if old.is_active() && old.has(PLAIN) && old.cost() == cost && hot.is_known(old, agent, pool) {
                if old.is(State::Waiting) {
                    return Status::Waiting { lost: None };
                }
                if !old.is(State::Granted) || hot.word.replace::<PARALLEL>(old.0, old.in_state(State::Held).0) {
                    return Status::Held(old.ticket(agent, pool));
                }
            }
        }
        self.claim(agent, pool, Plain(cost), false)
    }

    /// An idle agent's claim on the spot, from a pool with no rule but its budget and a reissue delay.
    #[inline(never)]
    fn claim_bare(&self, agent: Agent, handle: Pool, cost: u16, row: usize, old: Claim) -> Status {
        if let Ok(id) = self.id_of(handle)
            && let pool = &self.pools[id]
            && pool.is_bare_on_the_spot()
            && cost <= pool.capacity
            && self.notes[row].reissue_at.get() <= self.header.now
            && let supply = pool.supply()
            && !supply.has(FLAGS)
        {
            if supply.out() > pool.capacity - cost {
                if pool.grant == Grant::SpotOrRefuse && self.hot[row].claim() == old {
                    return Status::Refused(Refusal::Full);
                }
            } else if old.serial() != u16::MAX && pool.word.replace::<PARALLEL>(supply.0, supply.0 + u64::from(cost)) {
                let new = old.granted(Claim::share(id, cost, 0, false), State::Held);
                if self.start(row, handle, old, new) {
                    pool.peak.raise::<PARALLEL>(supply.out() + cost);
                    return Status::Held(new.ticket(agent, handle));
                }
                self.roll_back(new, None, 1);
            }
        }
        self.claim(agent, handle, Plain(cost), false)
    }

    #[inline(always)]
    fn start(&self, row: usize, pool: Pool, idle: Claim, new: Claim) -> bool {
        self.hot[row].pool_generation.set(pool.generation());
        let started = self.hot[row].word.replace::<PARALLEL>(idle.0, new.with(PLAIN, true).0);
        // A row whose claim has ended since the last tick is marked already.
        if started && !idle.has(ENDED) {
            self.changed().insert::<PARALLEL>(row);
        }
        started
    }

    /// Releases a ticket that was picked up, if that needs no rule. Most often it only leaves word for the tick.
    #[inline(always)]
    pub(super) fn release_usual(&self, agent: Agent, which: Which) -> bool {
        let Ok(row) = self.row_at(agent.index(), which.lane()) else { return false };
        let (hot, old) = (&self.hot[row], self.hot[row].claim());
        let named = match which {
            Which::Lane(_) => hot.generation == agent.generation(),
            Which::Pool(pool) => hot.is_known(old, agent, pool),
            Which::Ticket(ticket) => {
                hot.is_known(old, agent, ticket.pool) && (ticket.agent, ticket.serial) == (agent, old.serial())
            }
        };
        if !named || !old.is_picked_up() {
            return false;
        }
        if old.has(ENDED) || self.deferring[old.pool()] == 0 {
            return self.release_bare_on_the_spot(row, old);
        }
        let released = hot.word.replace::<PARALLEL>(old.0, old.released().0);
        if released {
            self.changed().insert::<PARALLEL>(row);
        }
        released
    }

    #[inline(never)]
    fn release_bare_on_the_spot(&self, row: usize, old: Claim) -> bool {
        let pool = &self.pools[old.pool()];
        let released = pool.is_bare_on_the_spot() && !old.has(BYPASSED) && self.let_go(row, old);
        if released {
            pool.word.subtract::<PARALLEL>(old.cost().into());
            self.note_ending(row, old, End::Released.into());
        }
        released
    }
}
