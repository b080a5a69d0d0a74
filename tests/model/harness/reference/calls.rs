//! "Calls": what agents do with the claims that they have.

use combat_tokens::{Agent, End, Lane, Pool, Refusal, Ticket, Which};

use super::reach::Reach;
use super::row::{Claim, Lease, RowId};
use super::state::{Model, lanes};
use super::time::{Time, time};

impl Model {
    /// The row of the claim that `which` names. If `by_ask` says so of the claim, any pool of its stored ask will do.
    pub fn find(&self, agent: Agent, which: Which, by_ask: fn(&Claim) -> bool) -> Result<RowId, Refusal> {
        let (lane, pool) = match which {
            Which::Lane(lane) => (lane, None),
            Which::Pool(pool) | Which::Ticket(Ticket { pool, .. }) => (pool.lane(), Some(pool)),
        };
        self.check_row(agent, lane)?;
        let id = (lane, agent.index());
        let row = &self.rows[&id];
        let is_named = |claim: &Claim| match which {
            Which::Lane(_) => true,
            Which::Pool(pool) => {
                pool == claim.pool || by_ask(claim) && claim.terms.names(pool) && self.check_pool(pool).is_ok()
            }
            Which::Ticket(ticket) => ticket.agent == agent && ticket.serial == row.serial && claim.lease().is_some(),
        };
        if row.claim.as_ref().is_some_and(is_named) {
            return Ok(id);
        }
        pool.map(|pool| self.check_pool(pool)).transpose()?;
        let loss = row.loss.filter(|loss| pool.is_none_or(|pool| pool.index() == loss.pool.index()));
        Err(loss.map_or(Refusal::NoClaim, |loss| Refusal::Lost(loss.end)))
    }

    /// The ticket that `which` names. An offer is taken.
    pub fn lease_named(&mut self, agent: Agent, which: Which) -> Result<&mut Lease, Refusal> {
        let id = self.find(agent, which, |_| false)?;
        self.answer_offer(id);
        self.row(id).lease_mut().ok_or(Refusal::NoClaim)
    }

    pub fn release(&mut self, agent: Agent, which: Which, gap: Option<Time>) -> Result<(), Refusal> {
        let found = self.find(agent, which, |_| true);
        if let Err(Refusal::NoClaim | Refusal::Lost(_)) = found {
            self.stop_asking(agent, which);
        }
        let id = found?;
        self.reach_if(self.rows[&id].offer().is_some(), Reach::OfferDeclined);
        let end = if self.rows[&id].lease().is_some() { End::Released } else { End::Withdrawn };
        self.end(id, end, gap);
        Ok(())
    }

    pub fn release_all(&mut self, agent: Agent) -> Result<(), Refusal> {
        self.check_agent(agent)?;
        lanes().for_each(|lane| _ = self.release(agent, lane.into(), None));
        Ok(())
    }

    pub fn revoke(&mut self, agent: Agent, lanes: &[Lane], span: Time) -> Result<(), Refusal> {
        lanes.iter().try_for_each(|&lane| self.check_row(agent, lane))?;
        self.check_agent(agent)?;
        let until = Some(self.now + span);
        let mut unsupported = Vec::new();
        for id in lanes.iter().map(|&lane| (lane, agent.index())) {
            unsupported.extend(self.end_alone(id, End::Revoked, None));
            let row = self.row(id);
            (row.barred_until, row.record.turned_away) = (row.barred_until.max(until), None);
        }
        unsupported.into_iter().for_each(|id| self.end(id, End::Unsupported, None));
        Ok(())
    }

    pub fn shove(&mut self, agent: Agent, pool: Pool, distance: u32) -> Result<(), Refusal> {
        self.check_agent(agent)?;
        let (now, rule) = (self.now, self.check_pool(pool)?.rules.shove);
        let shut = self.full_path(pool).into_iter().any(|pool| self.pool(pool).shut_until > now);
        let row = &self.rows[&(pool.lane(), agent.index())];
        let own = self.agents.get_mut(&agent.index()).expect("the agent was checked");
        let since = own.close.filter(|&(close_to, _)| close_to == pool).map_or(now, |(_, since)| since);
        let close = (distance < rule.within && row.lease().is_none()).then_some((pool, since));
        own.close = close.or(own.close.filter(|&(close_to, _)| close_to != pool && row.lease().is_none()));
        match () {
            () if row.lease().is_some() => Err(Refusal::Busy),
            () if close.is_none() || now - since <= time(rule.after) => Err(Refusal::NotReady),
            () if row.is_barred() => Err(Refusal::Barred),
            () if shut => Err(Refusal::Shut),
            () if own.next_shove > now => Err(Refusal::Cooling),
            () => {
                own.next_shove = now + time(rule.rest).max(1);
                Ok(())
            }
        }
    }
}
