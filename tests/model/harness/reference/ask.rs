//! The table in "Calls": what `request` and `switch` answer.

use combat_tokens::{Agent, End, Error, Grant, Pool, Refusal, Status, Ticket};

use super::super::call::{Choice, Terms};
use super::fit::{Attempt, Fit, Miss, Occasion};
use super::reach::Reach;
use super::row::{Claim, Loss, Place, RowId, Standing, slot_bit};
use super::state::{Model, ensure};
use super::time::{SECOND, time};

impl Model {
    pub fn ask(&mut self, agent: Agent, terms: &Terms, switching: bool) -> Result<Status, Refusal> {
        check_limits(terms)?;
        self.check_agent(agent)?;
        let id = (terms.pool().lane(), agent.index());
        let status = self.decide(id, terms, switching).inspect_err(|&why| self.note_refusal(id, terms, why))?;
        self.claim_mut(id).terms.near = terms.near;
        if terms.renew && status.is_some() {
            self.renew(id);
        }
        self.row(id).record.priority = terms.priority;
        let lost = self.row(id).hear_of_loss();
        Ok(status.map_or(Status::Waiting { lost }, Status::Held))
    }

    /// The ticket, or None if the row waits.
    fn decide(&mut self, id: RowId, terms: &Terms, switching: bool) -> Result<Option<Ticket>, Refusal> {
        let claim = self.rows[&id].claim.clone();
        if claim.as_ref().is_some_and(|it| it.follow_up.is_some() && it.terms.are_same(&with_lease_of(it, terms))) {
            return Ok(None);
        }
        let is_elsewhere = |claim: &Claim| claim.lease().is_some() && claim.pool.index() != terms.pool().index();
        let here = claim
            .as_ref()
            .filter(|claim| (self.check_pool(terms.pool()).is_ok() || is_elsewhere(claim)) && is_from(claim, terms));
        if let Some(claim) = here {
            if let Some(ticket) = covered(claim, terms, switching).filter(|_| claim.lease().is_some()) {
                return Ok(Some(ticket));
            }
            if claim.lease().is_none() && claim.terms.are_same(terms) || self.accepts_on_new_terms(id, terms) {
                return Ok(self.answer_offer(id));
            }
        }
        self.check_terms(terms)?;
        if here.is_some_and(|claim| claim.offer().is_some()) {
            return Ok(self.answer_offer_on_new_terms(id, terms));
        }
        let lease = claim.as_ref().and_then(Claim::lease);
        match () {
            () if !switching && claim.is_some() && (lease.is_some() || here.is_none()) => Err(Refusal::Busy),
            () if self.is_follow_up(id, terms)? => self.follow_up(id, &with_lease_of(self.claim(id), terms)),
            () if lease.is_some_and(|lease| lease.locked) => Err(Refusal::Locked),
            () => self.ask_afresh(id, terms),
        }
    }

    fn renew(&mut self, id: RowId) {
        let (now, still_bypassed) = (self.now, self.pool(self.claim(id).pool).bypassed);

        let lease = self.row(id).lease_mut().expect("the row has a ticket");
        if (still_bypassed || !lease.ticket.bypassed) && lease.renewed < now {
            lease.renewed = now;
            self.reach(Reach::Renewed);
        }
    }

    fn ask_afresh(&mut self, id: RowId, terms: &Terms) -> Result<Option<Ticket>, Refusal> {
        let pool = terms.pool();
        let (grant, news) = (self.pool(pool).rules.grant, self.check_news(id, terms)?);
        self.reach_if(self.rows[&id].loss.is_some_and(|loss| loss.pool == pool) && news.is_none(), Reach::StaleNews);
        let marks_line = match news {
            Some(_) => true,
            None if grant == Grant::AtTick => false,
            None if self.is_group(pool) => true,
            None => match self.fit_on_the_spot(id, terms) {
                Ok((fit, crowded_out)) => {
                    self.join(id, terms);
                    return Ok(Some(self.grant_on_the_spot(id, fit, crowded_out)));
                }
                Err(miss) if grant == Grant::SpotOrRefuse || self.rows[&id].lease().is_some() => {
                    return Err(miss.refusal());
                }
                Err(miss) => matches!(miss, Miss::Blocked(_)),
            },
        };
        self.join(id, terms);
        if marks_line {
            self.mark_line(pool);
        }
        Ok(None)
    }

    /// Any fresh news of a loss from the pool, unless that or a bar is the whole answer.
    pub fn check_news(&self, id: RowId, terms: &Terms) -> Result<Option<Loss>, Refusal> {
        let is_asked = |lost: Pool| terms.pools().chain([self.meeting(terms)]).any(|pool| pool.index() == lost.index());
        let loss = self.rows[&id].loss.filter(|loss| is_asked(loss.pool));
        if self.rows[&id].is_barred() {
            return Err(loss.map_or(Refusal::Barred, |loss| Refusal::Lost(loss.end)));
        }
        let has_line = self.pool(terms.pool()).rules.grant != Grant::SpotOrRefuse;
        let limit = terms.give_up_after.map_or(0, time).max(SECOND);
        match loss.filter(|loss| self.now < loss.at + if loss.end == End::GaveUp { limit } else { SECOND }) {
            Some(Loss { end, .. }) if !has_line || end == End::GaveUp => Err(Refusal::Lost(end)),
            news => Ok(news),
        }
    }

    pub fn mark_line(&mut self, pool: Pool) {
        self.tree_mut(pool).has_line = self.pool(pool).rules.grant == Grant::SpotOrQueue;
    }

    /// The fit, and whether its first choice was crowded out.
    pub fn fit_on_the_spot(&self, id: RowId, terms: &Terms) -> Result<(Fit, bool), Miss> {
        let row = &self.rows[&id];
        if row.record.reissue_at > self.now && row.lease().is_none() {
            return Err(Miss::Rests { why: Refusal::Reissue, until: row.record.reissue_at });
        }
        let attempt = Attempt { spared: &[id], ..Attempt::new(id, terms, Occasion::Spot) };
        let with_reason = |attempt, fit| (fit, self.is_crowded_out(attempt, fit));
        let jump = Attempt { occasion: Occasion::JumpOnTheSpot, ..attempt };
        self.jump(jump)
            .map_or_else(|| self.fit(attempt).map(|fit| with_reason(attempt, fit)), |fit| Ok(with_reason(jump, fit)))
    }

    fn note_refusal(&mut self, id: RowId, terms: &Terms, why: Refusal) {
        match why {
            Refusal::Lost(_) => self.row(id).loss = None,
            Refusal::Invalid(_) | Refusal::Barred => {}
            _ => self.turn_away(id, terms),
        }
    }

    pub fn check_terms(&self, terms: &Terms) -> Result<(), Error> {
        terms.pools().try_for_each(|pool| self.check_pool(pool).map(drop))?;
        ensure(terms.pools().all(|pool| self.root(pool) == self.root(terms.pool())), Error::OtherTree)?;
        let has_several = terms.pools().any(|pool| pool != terms.pool());
        ensure(!has_several || !terms.pools().any(|pool| self.is_group(pool)), Error::BadGroup)?;
        let slots = |pool| self.full_path(pool).into_iter().map(|pool| self.pool(pool).rules.slots.bits()).sum::<u32>();
        terms.choices.iter().try_for_each(|choice| match () {
            () if choice.cost == 0 => Err(Error::ZeroCost),
            () if choice.cooldowns.iter().any(|name| !self.cooldowns.contains_key(name)) => Err(Error::UnknownCooldown),
            () if choice.slots != u32::MAX && slots(choice.pool) & choice.slots == 0 => Err(Error::NoSuchSlot),
            () => Ok(()),
        })
    }

    /// Makes the row a waiter. One that waits or has an offer keeps its arrival.
    fn join(&mut self, id: RowId, terms: &Terms) {
        let old = self.rows[&id].claim.clone();
        if old.as_ref().is_some_and(|old| !old.waits()) {
            self.end(id, End::Switched, None);
        }
        let (now, agent, pool) = (self.now, self.agents[&id.1].agent, self.meeting(terms));
        let new = Claim {
            agent,
            pool,
            home: pool,
            terms: terms.clone(),
            joined: now,
            standing: Standing { arrival: now, passes: 0, misses: 0 },
            is_new: true,
            came_back: false,
            place: Place::Unfiled,
            follow_up: None,
            outgrown: false,
            follow_up_turned_down: false,
        };
        let row = self.row(id);
        row.claim = Some(match old.filter(|old| old.lease().is_none()) {
            Some(Claim { joined, standing, is_new, came_back, .. }) => {
                Claim { joined, standing, is_new, came_back, ..new }
            }
            None => new,
        });
        (row.last_pool, row.claimed, row.record.turned_away) = (Some(pool), true, None);
    }
}

/// A follow-up cannot change the length of its ticket's lease.
fn with_lease_of(claim: &Claim, terms: &Terms) -> Terms {
    Terms { lease: claim.terms.lease, ..terms.clone() }
}

/// Whether the table of calls counts the claim as "from this pool".
pub fn is_from(claim: &Claim, terms: &Terms) -> bool {
    terms.names(claim.pool) || claim.lease().is_none() && claim.terms.pools().any(|pool| terms.names(pool))
}

/// The row's ticket or offer as an answer to `terms`, if it covers one of their choices.
pub fn covered(claim: &Claim, terms: &Terms, switching: bool) -> Option<Ticket> {
    let ticket = claim.draw()?;
    let has_slot = |choice: &Choice| choice.slots & slot_bit(ticket) != 0;
    let choice = if claim.outgrown {
        let covers = |choice: &Choice| {
            choice.pool.index() == ticket.pool.index()
                && choice.cost <= ticket.cost
                && (ticket.slot.is_none() || has_slot(choice))
        };
        terms.choices.iter().position(covers).filter(|_| !switching)
    } else {
        let granted = &claim.terms.choices[usize::from(ticket.choice)];
        let covers = |choice: &Choice| {
            let slots_do = choice.slots == granted.slots || has_slot(choice);
            choice.pool.index() == ticket.pool.index()
                && choice.cost == granted.cost
                && choice.cooldowns == granted.cooldowns
                && slots_do
        };
        let mut positions = [usize::from(ticket.choice)].into_iter().chain(0..terms.choices.len());
        positions.find(|&at| terms.choices.get(at).is_some_and(covers))
    };
    choice.map(|choice| Ticket { choice: choice as u8, ..ticket })
}

/// The builder remembers the last limit that it ran past.
pub fn check_limits(terms: &Terms) -> Result<(), Error> {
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
