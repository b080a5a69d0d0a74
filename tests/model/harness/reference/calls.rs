//! "Calls": what agents do between ticks.

use combat_tokens::{Agent, End, Error, Grant, Lane, Pool, Refusal, Status, Ticket, Which};

use super::super::call::{Choice, Terms};
use super::fit::{Attempt, Miss};
use super::state::{Claim, Lease, Model, Place, RowId, Time, lanes, slot_bit, time};

impl Model {
    pub fn ask(&mut self, agent: Agent, pool: Pool, terms: &Terms, switching: bool) -> Result<Status, Refusal> {
        check_limits(terms)?;
        self.check_agent(agent)?;
        let id = (pool.lane(), agent.index());
        if let Some(status) = self.ask_again(id, pool, terms) {
            return Ok(status);
        }
        self.check_terms(pool, terms)?;
        let grant = self.pool(pool).rules.grant;
        let row = self.row(id);
        let old = row.lease();
        if row.claim.as_ref().is_some_and(|claim| old.is_some() || claim.pool != pool) && !switching {
            return Err(Refusal::Busy);
        }
        if old.is_some_and(|old| old.locked) {
            return Err(Refusal::Locked);
        }
        let lost = row.loss.take().map(|(_, end)| end);
        if row.is_barred() {
            return Err(lost.map_or(Refusal::Barred, Refusal::Lost));
        }
        if let Some(end) = lost.filter(|&end| grant == Grant::SpotOrRefuse || end == End::GaveUp) {
            return Err(Refusal::Lost(end));
        }
        let mut rests = false;
        if lost.is_none() && grant != Grant::AtTick {
            let reissue_at = row.record.reissue_at;
            let spared = old.map(|old| old.ticket);
            let fit = match reissue_at > self.now && old.is_none() {
                true => Err(Miss::Rests { why: Refusal::Reissue, until: reissue_at }),
                false => self.fit(Attempt { agent, pool, terms, spared: spared.as_slice(), on_the_spot: true }),
            };
            let why = match fit {
                Ok(fit) => {
                    self.join(id, agent, pool, terms);
                    self.grant(id, fit, true);
                    self.row(id).spot_grants += 1;
                    return Ok(self.status(agent, pool.into()));
                }
                Err(Miss::PassedOver) => Refusal::NotReady,
                Err(Miss::Rests { why, .. } | Miss::Blocked { why, .. }) => why,
            };
            if old.is_some() || grant == Grant::SpotOrRefuse {
                return Err(why);
            }
            rests = !matches!(fit, Err(Miss::Blocked { .. }));
        }
        self.join(id, agent, pool, terms);
        if grant == Grant::SpotOrQueue && !rests {
            self.pool_mut(self.root(pool)).has_line = true;
        }
        Ok(Status::Waiting { lost })
    }

    /// The answer if the row already has what is asked for.
    fn ask_again(&mut self, id: RowId, pool: Pool, terms: &Terms) -> Option<Status> {
        let claim = self.row(id).claim.as_mut().filter(|claim| claim.pool == pool)?;
        let Place::Holding(lease) = &mut claim.place else {
            return (claim.terms == *terms).then_some(Status::Waiting { lost: None });
        };
        let (ticket, granted) = (lease.ticket, &claim.terms.choices[usize::from(lease.ticket.choice)]);
        let covers = |choice: &Choice| {
            let slots_do = choice.slots == granted.slots || choice.slots & slot_bit(ticket) != 0;
            choice.cost == granted.cost && choice.cooldowns == granted.cooldowns && slots_do
        };
        let mut positions = [usize::from(ticket.choice)].into_iter().chain(0..terms.choices.len());
        let choice = positions.find(|&at| terms.choices.get(at).is_some_and(covers))?;
        lease.picked_up = true;
        claim.terms.priority = terms.priority;
        Some(Status::Held(Ticket { choice: choice as u8, ..ticket }))
    }

    fn check_terms(&self, pool: Pool, terms: &Terms) -> Result<(), Error> {
        self.check_pool(pool)?;
        let slots: u32 = self.path(pool).into_iter().map(|pool| self.pool(pool).rules.slots.bits()).sum();
        terms.choices.iter().try_for_each(|choice| match () {
            () if choice.cost == 0 => Err(Error::ZeroCost),
            () if choice.cooldowns.iter().any(|name| !self.cooldowns.contains_key(name)) => Err(Error::UnknownCooldown),
            () if choice.slots != u32::MAX && slots & choice.slots == 0 => Err(Error::NoSuchSlot),
            () => Ok(()),
        })
    }

    /// Makes the row a waiter. One that already waits keeps its arrival.
    fn join(&mut self, id: RowId, agent: Agent, pool: Pool, terms: &Terms) {
        if self.row(id).lease().is_some() {
            self.end(id, End::Switched, None);
        }
        let now = self.now;
        let row = self.row(id);
        let (arrival, passed) = row.claim.as_ref().map_or((now, 0), |claim| (claim.arrival, claim.passed));
        row.claim = Some(Claim { agent, pool, terms: terms.clone(), arrival, passed, place: Place::Unfiled });
        row.last_pool = Some(pool);
    }

    /// The row of the claim that `which` names.
    pub fn find(&self, agent: Agent, which: Which) -> Result<RowId, Refusal> {
        let (lane, pool) = match which {
            Which::Lane(lane) => (lane, None),
            Which::Pool(pool) | Which::Ticket(Ticket { pool, .. }) => (pool.lane(), Some(pool)),
        };
        self.check_row(agent, lane)?;
        pool.map(|pool| self.check_pool(pool)).transpose()?;
        let id = (lane, agent.index());
        let row = &self.rows[&id];
        let named = |other: Pool| pool.is_none_or(|pool| pool == other);
        let is_latest = match which {
            Which::Ticket(ticket) => ticket.agent == agent && ticket.serial == row.record.turns as u16,
            _ => true,
        };
        let needs_ticket = matches!(which, Which::Ticket(_));
        match (&row.claim, row.loss) {
            (Some(claim), _) if named(claim.pool) && is_latest && (claim.lease().is_some() || !needs_ticket) => Ok(id),
            (_, Some((lost, end))) if pool.is_none_or(|pool| pool.index() == lost.index()) => Err(Refusal::Lost(end)),
            _ => Err(Refusal::NoClaim),
        }
    }

    pub fn pick_up(&mut self, agent: Agent, which: Which) -> Result<&mut Lease, Refusal> {
        let id = self.find(agent, which)?;
        let lease = self.row(id).lease_mut().ok_or(Refusal::NoClaim)?;
        lease.picked_up = true;
        Ok(lease)
    }

    pub fn release(&mut self, agent: Agent, which: Which, gap: Option<Time>) -> Result<(), Refusal> {
        let id = self.find(agent, which)?;
        let attacked = self.row(id).lease().is_some_and(|lease| lease.picked_up);
        self.end(id, if attacked { End::Released } else { End::Withdrawn }, gap);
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
            row.barred_until = row.barred_until.max(until);
        }
        unsupported.into_iter().for_each(|id| self.end(id, End::Unsupported, None));
        Ok(())
    }

    pub fn shove(&mut self, agent: Agent, pool: Pool, distance: u32) -> Result<(), Refusal> {
        self.check_agent(agent)?;
        let (now, rule) = (self.now, self.check_pool(pool)?.rules.shove);
        let shut = self.path(pool).into_iter().any(|pool| self.pool(pool).shut_until > now);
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

/// The builder remembers the last limit that it ran past.
fn check_limits(terms: &Terms) -> Result<(), Error> {
    let too_many_cooldowns = |choice: &Choice| choice.cooldowns.len() > 3;
    match terms.choices.get(4) {
        // A fifth choice is written over the fourth.
        Some(fifth) => {
            let fourth = &terms.choices[3].cooldowns;
            let added =
                fifth.cooldowns.iter().filter(|name| !fourth.iter().take(3).any(|known| known == *name)).count();
            Err(if added > 0 && fourth.len() + added > 3 { Error::TooManyCooldowns } else { Error::TooManyFallbacks })
        }
        None if terms.choices.iter().any(too_many_cooldowns) => Err(Error::TooManyCooldowns),
        None => Ok(()),
    }
}
