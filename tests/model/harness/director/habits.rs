//! Steps in which agents act on what they have, as a game's would. Blind calls seldom meet an offer or a ticket.

use combat_tokens::{Agent, Pool};

use super::super::call::{Call, Terms};
use super::super::script::{Asking, Die};
use super::{Checked, Director};

impl Director<'_> {
    pub(super) fn answer_offer(&mut self, agent: Agent, pool: Pool, haste: Die) -> Checked {
        let die = haste.mixed(agent.index());
        match die.below(12) {
            0 => self.call(Call::Holds(agent, pool.into()))?,
            1 => self.call(Call::Lock(agent, pool.into()))?,
            2 => self.call(Call::Release(agent, pool.into()))?,
            3 => {
                self.ask_of(agent, pool, Asking { agent: die, pool: die, ask: haste, priority: die }, Call::Request)?
            }
            _ => self.again(agent)?,
        }
        if haste.0 >= 160 {
            self.call(Call::Release(agent, pool.into()))?
        }
        if haste.0 >= 208 { self.again(agent) } else { Ok(()) }
    }

    /// Each agent thinks at its own rate, attacks for its own time, and then asks for the same again.
    pub(super) fn bout(&mut self, frames: u32, dt: Die, habits: Die) -> Checked {
        for frame in 0..frames {
            for agent in self.agents.clone() {
                let habit = habits.mixed(agent.index());
                let Some(pool) = self.last_asks[agent.index() as usize].as_ref().map(Terms::pool) else { continue };
                let is_due = |periods: &[u32]| (frame + agent.index()).is_multiple_of(habit.of(periods));
                if is_due(&[1, 2, 3, 1, 5]) && self.player.arbiter().status(agent, pool.lane()).is_held() {
                    self.call(Call::Release(agent, pool.into()))?;
                }
                if is_due(&[1, 1, 1, 1, 1, 2, 7]) {
                    self.again(agent)?;
                }
            }
            self.call(Call::Tick(dt.of(self.style.palette.frames)))?;
        }
        Ok(())
    }

    pub(super) fn follow_up(&mut self, asking: Asking) -> Checked {
        let holders: Vec<_> = self.player.arbiter().holders(self.pool(asking.pool)).collect();
        let chosen = holders.iter().cycle().skip(asking.agent.below(8)).take(asking.agent.of(&[1, 2, 1]));
        chosen.into_iter().try_for_each(|holder| {
            self.ask_of(
                holder.ticket.agent,
                self.follow_up_pool(holder.ticket.pool, asking.priority),
                asking,
                Call::Switch,
            )
        })
    }
}
