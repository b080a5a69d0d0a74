//! `would_grant` for a pool that grants at the tick, as far as the manual settles it.

use combat_tokens::{Agent, Grant, Pool, Refusal};

use super::super::call::Terms;
use super::ask::{check_limits, covered, is_from};
use super::fit::{Attempt, Miss, Occasion};
use super::reach::Reach;
use super::row::{Claim, Place, RowId};
use super::state::Model;

pub type Forecast = Result<(), Refusal>;

impl Model {
    /// `theirs` stands where the manual allows it.
    pub fn would_grant(&mut self, agent: Agent, terms: &Terms, theirs: Forecast) -> Forecast {
        let pool = terms.pool();
        check_limits(terms)?;
        self.check_row(agent, pool.lane())?;
        if self.check_pool(pool)?.rules.grant != Grant::AtTick {
            // The `switch` that follows shows whether it was right.
            return theirs;
        }
        let id = (pool.lane(), agent.index());
        let forecast = self.forecast_alone(id, terms);
        // How far others in line stand in the way is the library's to judge.
        if theirs == Err(Refusal::Line) && forecast.is_ok() && self.has_rivals(id, pool, terms) {
            return theirs;
        }
        self.reach(if forecast.is_ok() { Reach::ForecastGrant } else { Reach::ForecastRefusal });
        forecast
    }

    /// The answer if nobody else waited.
    fn forecast_alone(&self, id: RowId, terms: &Terms) -> Forecast {
        let row = &self.rows[&id];
        let here = row.claim.as_ref().filter(|claim| is_from(claim, terms));
        let is_met = |claim: &Claim| {
            claim.lease().is_some() && covered(claim, terms, true).is_some()
                || claim.offer().is_some() && (claim.terms.are_same(terms) || self.accepts_on_new_terms(id, terms))
        };
        if here.is_some_and(is_met) {
            return Ok(());
        }
        self.check_terms(terms)?;
        self.check_news(id, terms)?;
        let follows_up = self.is_follow_up(id, terms)?;
        let occasion = if follows_up { Occasion::FollowUp } else { Occasion::Line };
        let attempt = Attempt { spared: &[id], ..Attempt::new(id, terms, occasion) };
        let fits_within = |claim: &Claim| {
            let may_take = claim.lease().is_some() || self.may_change_terms(claim, terms);
            may_take && claim.draw().and_then(|ticket| self.fit_within(attempt, ticket, claim.cooldowns())).is_some()
        };
        match () {
            () if follows_up && self.claim(id).follow_up_turned_down => Err(Refusal::Full),
            () if here.is_some_and(fits_within) => Ok(()),
            () if !follows_up && row.lease().is_some_and(|lease| lease.locked) => Err(Refusal::Locked),
            () if !follows_up && row.record.reissue_at > self.now => Err(Refusal::Reissue),
            () if !follows_up && self.jump(Attempt { occasion: Occasion::Jump, ..attempt }).is_some() => Ok(()),
            () => match self.fit(attempt) {
                Err(miss) if !matches!(miss, Miss::Blocked(_)) || miss.refusal() == Refusal::Shut => {
                    Err(miss.refusal())
                }
                _ if !follows_up && self.lacks_partners(id, terms.pool()) => Err(Refusal::Partners),
                fit => fit.map(drop).map_err(Miss::refusal),
            },
        }
    }

    /// Whether too few others are in the pool's line to make a group with the row.
    fn lacks_partners(&self, id: RowId, pool: Pool) -> bool {
        let others = self.rows.iter().filter(|&(&other, _)| other != id).filter_map(|(_, row)| row.seen.as_ref());
        others.filter(|seen| seen.pool == pool && seen.place == Place::InLine).count() + 1 < self.size_of_group(pool)
    }

    /// Whether another row waits in the pool's tree, or for one of the ask's cooldowns.
    fn has_rivals(&self, id: RowId, pool: Pool, terms: &Terms) -> bool {
        let shared =
            |terms: &Terms| terms.choices.iter().flat_map(|choice| self.shared(&choice.cooldowns)).collect::<Vec<_>>();
        let mut others = self.rows.iter().filter(|&(&other, _)| other != id).filter_map(|(_, row)| row.seen.as_ref());
        others.any(|claim| {
            claim.still_asks()
                && claim.offer().is_none()
                && (self.root(claim.pool) == self.root(pool)
                    || shared(&claim.terms).iter().any(|name| shared(terms).contains(name)))
        })
    }
}
