//! When cooldowns run, and how they start.

use std::collections::HashMap;

use combat_tokens::{Cooldown, Scope};

use super::super::call::Choice;
use super::holds::Holds;
use super::row::{Claim, RowId};
use super::state::{Held, Model, lanes};
use super::time::{NEVER, Time};

impl Model {
    pub fn shared(&self, names: &[Cooldown]) -> Vec<Cooldown> {
        names.iter().copied().filter(|name| self.cooldowns[name].scope == Scope::Shared).collect()
    }

    /// Those that take one of an agent's timers.
    pub fn personal(&self, names: &[Cooldown]) -> Vec<Cooldown> {
        names
            .iter()
            .copied()
            .filter(|name| self.cooldowns[name].scope == Scope::Personal || self.cooldowns[name].from_end)
            .collect()
    }

    /// When each of the agent's timers that is in use runs out.
    pub fn running_timers(&self, index: u32) -> HashMap<Cooldown, Time> {
        let own = &self.agents[&index];
        let running = own.timers.iter().filter(|&(_, &until)| until > self.now).map(|(&name, &until)| (name, until));
        running.chain(own.held.iter().map(|held| (held.name, NEVER))).collect()
    }

    /// Step 4: when the choice's personal cooldowns, but for those in `own`, stop running.
    pub fn rests_until(&self, id: RowId, choice: &Choice, own: &[Cooldown]) -> Option<Time> {
        let running = self.running_timers(id.1);
        let mut spare = 4 - running.len();
        let names = self.personal(&choice.cooldowns).into_iter().filter(|name| !own.contains(name));
        let ends = names.filter_map(|name| match running.get(&name) {
            Some(&until) => Some(until),
            _ if spare == 0 => running.values().copied().min(),
            _ => {
                spare -= 1;
                self.may_start_a_timer_in_another_lane(id).then_some(self.now)
            }
        });
        ends.max()
    }

    fn may_start_a_timer_in_another_lane(&self, id: RowId) -> bool {
        let mut others = lanes().filter(|&lane| lane != id.0).filter_map(|lane| self.rows[&(lane, id.1)].seen.as_ref());
        others.any(|claim| claim.offer().is_some() && !self.personal(claim.cooldowns()).is_empty())
    }

    /// Step 5: the shared cooldown that the choice is cooling on, and until when.
    pub fn first_cooling(&self, choice: &Choice, holds: &Holds) -> Option<(Cooldown, Time)> {
        self.shared(&choice.cooldowns).into_iter().find_map(|name| Some((name, self.cools_until(name, holds)?)))
    }

    /// None if the shared cooldown is free.
    pub fn cools_until(&self, name: Cooldown, holds: &Holds) -> Option<Time> {
        if self.promised_to(name).is_some() || holds.cooldowns.contains(&name) {
            return Some(NEVER);
        }
        self.runs_until(name)
    }

    /// The row whose offer has first call on a shared cooldown.
    pub fn promised_to(&self, name: Cooldown) -> Option<RowId> {
        let names_it = |claim: &Claim| claim.offer().is_some() && claim.cooldowns().contains(&name);
        self.cooldowns[&name].promised_to.filter(|id| self.rows[id].seen.as_ref().is_some_and(names_it))
    }

    /// None unless the shared cooldown is running or held.
    pub fn runs_until(&self, name: Cooldown) -> Option<Time> {
        Some(if self.is_held(None, name) { NEVER } else { self.cooldowns[&name].shared_until })
            .filter(|&until| until > self.now)
    }

    pub fn start_cooldowns(&mut self, (lane, index): RowId, names: &[Cooldown]) {
        for &name in names {
            if self.cooldowns[&name].from_end {
                self.agent_mut(index).held.push(Held { name, lane, is_over: false });
            } else {
                self.run_cooldown(index, name);
            }
        }
    }

    pub fn run_cooldown(&mut self, index: u32, name: Cooldown) {
        let length = self.cooldowns[&name].length;
        let until = self.now + length;
        match self.cooldowns[&name].scope {
            Scope::Shared if length == 0 => {}
            Scope::Shared => self.cooldown_mut(name).shared_until = until,
            Scope::Personal => drop(self.agent_mut(index).timers.insert(name, until)),
        }
    }
}
