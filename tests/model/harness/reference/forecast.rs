//! `would_grant` for a pool that grants at the tick, as far as the manual settles it.

use combat_tokens::{Agent, Grant, Pool, Refusal};

use super::super::call::Terms;
use super::ask::{check_limits, covered};
use super::fit::{Attempt, Occasion};
use super::reach::Reach;
use super::row::{Claim, RowId};
use super::state::Model;

pub type Forecast = Result<(), Refusal>;

impl Model {
    /// `theirs` stands where the manual allows it.
    pub fn would_grant(&mut self, agent: Agent, pool: Pool, terms: &Terms, theirs: Forecast) -> Forecast {
        check_limits(terms)?;
        self.check_row(agent, pool.lane())?;
        if self.check_pool(pool)?.rules.grant != Grant::AtTick {
            // The `switch` that follows shows whether it was right.
            return theirs;
        }
        let id = (pool.lane(), agent.index());
        let forecast = self.forecast_alone(id, pool, terms);
        // How far others in line stand in the way is the library's to judge.
        if theirs == Err(Refusal::Line) && forecast.is_ok() && self.has_rivals(id, pool, terms) {
            return theirs;
        }
        self.reach(if forecast.is_ok() { Reach::ForecastGrant } else { Reach::ForecastRefusal });
        forecast
    }

    /// The answer if nobody else waited.
    fn forecast_alone(&self, id: RowId, pool: Pool, terms: &Terms) -> Forecast {
        let row = &self.rows[&id];
        let here = row.claim.as_ref().filter(|claim| claim.pool == pool);
        let is_met = |claim: &Claim| {
            covered(claim, terms, true).is_some() || claim.offer().is_some() && claim.terms.are_same(terms)
        };
        if here.is_some_and(is_met) {
            return Ok(());
        }
        self.check_terms(pool, terms)?;
        self.check_news(id, pool, terms)?;
        let follows_up = here.is_some_and(|claim| claim.lease().is_some());
        let occasion = if follows_up { Occasion::FollowUp } else { Occasion::Line };
        let attempt = Attempt { spared: &[id], ..Attempt::new(id, pool, terms, occasion) };
        let fits_within = |claim: &Claim| {
            claim.draw().and_then(|ticket| self.fit_within(attempt, ticket, claim.cooldowns())).is_some()
        };
        match () {
            () if here.is_some_and(|claim| claim.follow_up_turned_down) => Err(Refusal::Full),
            () if here.is_some_and(fits_within) => Ok(()),
            () if !follows_up && row.lease().is_some_and(|lease| lease.locked) => Err(Refusal::Locked),
            () if !follows_up && row.record.reissue_at > self.now => Err(Refusal::Reissue),
            () => self.fit(attempt).map(drop).map_err(|miss| miss.refusal()),
        }
    }

    /// Whether another row waits in the pool's tree, or for one of the ask's cooldowns.
    fn has_rivals(&self, id: RowId, pool: Pool, terms: &Terms) -> bool {
        let shared =
            |terms: &Terms| terms.choices.iter().flat_map(|choice| self.shared(&choice.cooldowns)).collect::<Vec<_>>();
        let mut others = self.rows.iter().filter(|&(&other, _)| other != id).filter_map(|(_, row)| row.seen.as_ref());
        others.any(|claim| {
            let wanted =
                claim.follow_up.as_ref().map(|follow_up| &follow_up.terms).or(claim.waits().then_some(&claim.terms));
            wanted.is_some_and(|wanted| {
                self.root(claim.pool) == self.root(pool)
                    || shared(wanted).iter().any(|name| shared(terms).contains(name))
            })
        })
    }
}
