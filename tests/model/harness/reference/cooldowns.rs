//! When cooldowns run, and how they start.

use combat_tokens::{Cooldown, Scope};

use super::super::call::Choice;
use super::holds::Holds;
use super::row::{Claim, RowId};
use super::state::{Model, lanes};
use super::time::{NEVER, Time};

impl Model {
    pub fn shared(&self, names: &[Cooldown]) -> Vec<Cooldown> {
        names.iter().copied().filter(|name| self.cooldowns[name].scope == Scope::Shared).collect()
    }

    pub fn personal(&self, names: &[Cooldown]) -> Vec<Cooldown> {
        names.iter().copied().filter(|name| self.cooldowns[name].scope == Scope::Personal).collect()
    }

    /// Step 4: when the choice's personal cooldowns, but for those in `own`, stop running.
    pub fn rests_until(&self, id: RowId, choice: &Choice, own: &[Cooldown]) -> Option<Time> {
        let timers = &self.agents[&id.1].timers;
        let running: Vec<_> = timers.values().copied().filter(|&until| until > self.now).collect();
        let mut spare = 4 - running.len();
        let names = self.personal(&choice.cooldowns).into_iter().filter(|name| !own.contains(name));
        let ends = names.filter_map(|name| match timers.get(&name) {
            Some(&until) if until > self.now => Some(until),
            _ if spare == 0 => running.iter().copied().min(),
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
        let names_it = |claim: &Claim| claim.offer().is_some() && claim.cooldowns().contains(&name);
        if self.seen().any(names_it) || holds.cooldowns.contains(&name) {
            return Some(NEVER);
        }
        Some(self.cooldowns[&name].shared_until).filter(|&until| until > self.now)
    }

    pub fn start_cooldowns(&mut self, id: RowId, names: &[Cooldown]) {
        for &name in names {
            let until = self.now + self.cooldowns[&name].length;
            match self.cooldowns[&name].scope {
                Scope::Shared if until == self.now => {}
                Scope::Shared => self.cooldown_mut(name).shared_until = until,
                Scope::Personal => drop(self.agent_mut(id.1).timers.insert(name, until)),
            }
        }
    }
}
