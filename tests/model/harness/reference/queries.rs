//! What the game can look at.

use combat_tokens::{
    Agent, AgentStats, Availability, Error, Grant, Holder, Lane, Pool, PoolStats, Slots, Status, Waiter, Which,
};

use super::super::call::PoolSight;
use super::state::{Model, duration};

impl Model {
    pub fn status(&self, agent: Agent, which: Which) -> Status {
        self.find(agent, which).map_or_else(Status::Refused, |id| {
            self.claim(id).lease().map_or(Status::Waiting { lost: None }, |lease| Status::Held(lease.ticket))
        })
    }

    pub fn agent_stats(&self, agent: Agent, lane: Lane) -> Result<AgentStats, Error> {
        self.check_row(agent, lane)?;
        let row = &self.rows[&(lane, agent.index())];
        let waiting =
            row.claim.as_ref().filter(|claim| claim.lease().is_none()).map_or(0, |claim| self.now - claim.arrival);
        Ok(AgentStats {
            turns: row.record.turns,
            longest_wait: duration(row.record.longest_wait.max(waiting)),
            since_last_attack: row.record.last_attack.map(|at| duration(self.now - at)),
        })
    }

    pub fn look_at(&self, pool: Pool) -> Result<Box<PoolSight>, Error> {
        let state = self.check_pool(pool)?;
        let stats = PoolStats {
            capacity: state.rules.capacity,
            in_use: self.usage(pool, &[]).0 as u16,
            refilling: state.refilling,
            pressure: state.pressure(self.now) as u32,
            peak: state.peak,
            idle: duration(state.idle),
            expiries: state.expiries,
            steals: state.steals,
        };
        let (availability, holders, waiters) = (self.availability(pool), self.holders(pool), self.waiters(pool));
        Ok(Box::new(PoolSight { stats, availability, holders, waiters, parent: state.parent, rules: state.rules }))
    }

    fn availability(&self, pool: Pool) -> Availability {
        let path: Vec<_> = self.path(pool).into_iter().map(|pool| self.pool(pool)).collect();
        let counted = || path.iter().filter(|pool| !pool.bypassed);
        Availability {
            units: counted().map(|pool| self.room(pool.handle, &[]) as u16).min().unwrap_or(u16::MAX),
            slots: Slots::from_bits_retain(counted().map(|pool| self.free_slots(pool.handle, &[])).sum()),
            open: path.iter().all(|pool| pool.shut_until <= self.now)
                && counted().all(|pool| pool.gap_until <= self.now),
        }
    }

    fn holders(&self, pool: Pool) -> Vec<Holder> {
        let at_tick = self.pool(pool).rules.grant == Grant::AtTick;
        let claims =
            self.rows.values().filter_map(|row| if at_tick { row.booked.as_ref() } else { row.claim.as_ref() });
        let leases = claims.filter(|claim| self.is_within(claim.pool, pool)).filter_map(|claim| claim.lease());
        leases
            .map(|lease| Holder {
                ticket: lease.ticket,
                locked: lease.locked,
                held_for: duration(self.now - lease.granted),
            })
            .collect()
    }

    fn waiters(&self, pool: Pool) -> Vec<Waiter> {
        let booked = self.rows.values().filter_map(|row| row.booked.as_ref());
        let mut waiting: Vec<_> =
            booked.filter(|claim| claim.lease().is_none() && self.is_within(claim.pool, pool)).collect();
        waiting.sort_by_key(|claim| claim.key().ok_or(claim.arrival));
        let waiters = waiting.into_iter().map(|claim| Waiter {
            agent: claim.agent,
            pool: claim.pool,
            waited: duration(self.now - claim.arrival),
            aside: claim.key().is_none(),
        });
        waiters.collect()
    }
}
