//! What the game can look at.

use combat_tokens::{
    Agent, AgentStats, Availability, Error, Grant, Holder, Lane, Pool, PoolStats, Slots, Status, Waiter, Which,
};

use super::super::call::{PoolSight, RulesSight};
use super::row::{Claim, Place};
use super::state::Model;
use super::time::duration;

impl Model {
    pub fn status(&self, agent: Agent, which: Which) -> Status {
        self.find(agent, which, Claim::waits).map_or_else(Status::Refused, |id| {
            self.claim(id).lease().map_or(Status::Waiting { lost: None }, |lease| Status::Held(lease.ticket))
        })
    }

    pub fn agent_stats(&self, agent: Agent, lane: Lane) -> Result<AgentStats, Error> {
        self.check_row(agent, lane)?;
        let row = &self.rows[&(lane, agent.index())];
        let waiting = self.present_wait((lane, agent.index()));
        Ok(AgentStats {
            turns: row.record.turns,
            choices: row.record.choices,
            lapsed: row.record.lapsed,
            longest_wait: duration(row.record.longest_wait.max(waiting)),
            since_last_attack: row.record.last_attack.map(|at| duration(self.now - at)),
        })
    }

    pub fn look_at(&self, pool: Pool) -> Result<Box<PoolSight>, Error> {
        let state = self.check_pool(pool)?;
        let (availability, holders, waiters) = (self.availability(pool), self.holders(pool), self.waiters(pool));
        let stats = PoolStats {
            capacity: state.rules.capacity,
            in_use: self.usage(pool, &[]).0 as u16,
            refilling: state.refilling,
            pressure: state.pressure(self.now) as u32,
            peak: state.counts.peak,
            idle: duration(state.counts.idle),
            expiries: state.counts.expiries,
            steals: state.counts.steals,
            lapsed: state.counts.lapsed,
            waiters: waiters.iter().filter(|waiter| !waiter.aside).count() as u32,
        };
        let is_short = self.is_short(pool) && state.shut_until <= self.now && stats.waiters == 0;
        let (parent, rules, pools_in_use) =
            (state.parent, RulesSight::new(state.rules, state.own), self.pools.len() + self.cooldowns.len());
        Ok(Box::new(PoolSight {
            stats,
            availability,
            holders,
            waiters,
            parent,
            second_parent: state.second,
            is_short,
            owner: state.owner,
            rules,
            pools_in_use,
        }))
    }

    fn availability(&self, pool: Pool) -> Availability {
        let counted = self.counted_path(pool);
        Availability {
            units: counted.iter().map(|&pool| self.room(pool) as u16).min().unwrap_or(u16::MAX),
            slots: Slots::from_bits_retain(counted.iter().map(|&pool| self.free_slots(pool, &[])).sum()),
            open: self.full_path(pool).into_iter().all(|pool| self.pool(pool).shut_until <= self.now)
                && !counted.iter().any(|&pool| self.is_in_gap(pool)),
        }
    }

    pub fn holders(&self, pool: Pool) -> Vec<Holder> {
        let at_tick = self.pool(pool).rules.grant == Grant::AtTick;
        let claims = self.rows.values().filter_map(|row| if at_tick { row.seen.as_ref() } else { row.claim.as_ref() });
        let holders = claims.filter(|claim| self.is_under(claim.pool, pool)).filter_map(|claim| {
            let (ticket, since, locked) = match claim.place {
                Place::Holding(lease) => (lease.ticket, lease.started, lease.locked),
                Place::Offered(offer) => (offer.ticket, offer.made, false),
                _ => return None,
            };
            Some(Holder { ticket, locked, offered: claim.offer().is_some(), held_for: duration(self.now - since) })
        });
        holders.collect()
    }

    fn waiters(&self, pool: Pool) -> Vec<Waiter> {
        let mut waiting: Vec<_> =
            self.seen().filter(|claim| claim.waits() && self.is_within(claim.pool, pool)).collect();
        waiting.sort_by_key(|claim| if claim.place == Place::InLine { Ok(self.key(claim)) } else { Err(claim.joined) });
        let waiters = waiting.into_iter().map(|claim| Waiter {
            agent: claim.agent,
            pool: claim.pool,
            waited: duration(self.now - claim.joined),
            aside: claim.place != Place::InLine,
        });
        waiters.collect()
    }
}
