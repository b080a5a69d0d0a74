//! "Cooldowns": those that start at a ticket's end, and what the game does to any.

use core::time::Duration;

use combat_tokens::{Agent, Cooldown, Error, Scope};

use super::reach::Reach;
use super::row::{Claim, Place, RowId};
use super::state::{Model, ensure, lanes};
use super::time::{NEVER, Time, duration};

impl Model {
    /// Whether a ticket keeps the cooldown from starting: one of this agent's, or anyone's if it is shared.
    pub fn is_held(&self, index: Option<u32>, name: Cooldown) -> bool {
        let cooldown = &self.cooldowns[&name];
        let mut agents = self.agents.iter().filter(|&(&at, _)| cooldown.scope == Scope::Shared || Some(at) == index);
        cooldown.from_end && agents.any(|(_, own)| own.held.iter().any(|held| held.name == name))
    }

    /// The end of the row's ticket is being taken in.
    pub fn start_held_cooldowns(&mut self, (lane, index): RowId) {
        let Some(own) = self.agents.get_mut(&index) else { return };
        let over: Vec<_> = own.held.extract_if(.., |held| held.lane == lane && held.is_over).collect();
        for held in over {
            if !self.is_held(Some(index), held.name) {
                self.run_cooldown(index, held.name);
            }
            self.wake_parked(index);
            self.reach(Reach::HeldCooldownStarted);
        }
    }

    /// The time of each of the agent's parked waiters is up.
    fn wake_parked(&mut self, index: u32) {
        let now = self.now;
        for id in lanes().map(|lane| (lane, index)) {
            if let Some(Claim { place: Place::Parked { until, .. }, .. }) = &mut self.row(id).claim {
                *until = now;
            }
        }
    }

    fn check_timer(&self, agent: Agent, name: Cooldown) -> Result<(), Error> {
        self.check_agent(agent).and(self.check_cooldown(name))
    }

    pub fn cooldown_left(&self, agent: Agent, name: Cooldown) -> Result<Duration, Error> {
        self.check_timer(agent, name)?;
        let until = match self.cooldowns[&name].scope {
            _ if self.is_held(Some(agent.index()), name) => NEVER,
            Scope::Shared => self.cooldowns[&name].shared_until,
            Scope::Personal => self.agents[&agent.index()].timers.get(&name).copied().unwrap_or(0),
        };
        Ok(if until >= NEVER { Duration::MAX } else { duration((until - self.now).max(0)) })
    }

    pub fn set_cooldown_left(&mut self, agent: Agent, name: Cooldown, left: Time) -> Result<(), Error> {
        self.check_timer(agent, name)?;
        let is_shared = self.cooldowns[&name].scope == Scope::Shared;
        let needs_timer =
            |model: &Self| !is_shared && left > 0 && !model.running_timers(agent.index()).contains_key(&name);
        ensure(!needs_timer(self) || self.running_timers(agent.index()).len() < 4, Error::TooManyCooldowns)?;
        self.take_in_calls();
        if self.is_held(Some(agent.index()), name) {
            return Ok(());
        }
        let needs_timer = needs_timer(self);
        let counts_on_it = |claim: &Claim| {
            let named = claim.cooldowns();
            !is_shared
                && claim.agent == agent
                && (named.contains(&name) || needs_timer && !self.personal(named).is_empty())
        };
        for id in self
            .rows_where(|claim| claim.offer().is_some() && counts_on_it(claim))
            .into_iter()
            .chain(self.promised_to(name))
        {
            self.send_offer_back(id, Reach::OfferBackForCooldown);
        }
        let until = self.now + left;
        if is_shared {
            self.cooldown_mut(name).shared_until = until;
        } else {
            self.agent_mut(agent.index()).timers.insert(name, until);
            self.wake_parked(agent.index());
        }
        Ok(())
    }

    pub fn remove_cooldown(&mut self, name: Cooldown) -> Result<(), Error> {
        self.check_cooldown(name)?;
        self.take_in_calls();
        for id in self.rows_where(|claim| claim.terms.names_cooldown(name)) {
            if self.rows[&id].offer().is_some() {
                self.send_offer_back(id, Reach::OfferBackForCooldown);
            }
            let claim = self.claim_mut(id);
            claim.terms.choices.iter_mut().for_each(|choice| choice.cooldowns.retain(|&other| other != name));
            if claim.waits() {
                claim.place = Place::Unfiled;
            }
            self.reach(Reach::CooldownStruck);
        }
        self.forget_turned_away(|terms| terms.names_cooldown(name));
        for own in self.agents.values_mut() {
            own.timers.remove(&name);
            own.held.retain(|held| held.name != name);
        }
        self.cooldowns.remove(&name);
        self.take_in_rows();
        Ok(())
    }
}
