//! Adding and removing agents. The next tick does the refunds, so the order among agents does not matter.

use crate::state::agent::{Notes, Personal, Record};
use crate::state::claim::{BARRED, Claim, ENDED, State};
use crate::state::storage::{Storage, StorageMut};
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::error::Error;
use crate::types::handle::{Agent, Lane};
use crate::types::status::End;

impl<S: StorageMut> ArbiterIn<S> {
    /// Lets an agent make claims. Any agent at its index is removed first, and nothing of its history is kept.
    pub fn add_agent(&mut self, agent: Agent) -> Result<(), Error> {
        let index = self.row_at(agent.index(), Lane::ATTACK)?;
        self.vacate(index, End::Removed);
        for row in self.rows_at(index) {
            let hot = &mut self.hot[row];
            hot.word.set(hot.claim().in_state(State::Idle).0);
            hot.generation = agent.generation();
        }
        self.header.agent_end = self.header.agent_end.max(agent.index() + 1);
        Ok(())
    }

    /// Death or despawn: ends all of the agent's claims, locked or not. No event reports it.
    pub fn remove_agent(&mut self, agent: Agent) -> Result<(), Error> {
        let index = self.row_of(agent, Lane::ATTACK)?;
        self.vacate(index, End::Removed);
        Ok(())
    }

    /// Removes every agent that the engine no longer has. The next tick reports each claim that this ends.
    ///
    /// It takes time in proportion to the highest index in use.
    pub fn sweep(&mut self, mut is_alive: impl FnMut(Agent) -> bool) {
        for index in 0..self.header.agent_end as usize {
            if !self.hot[index].claim().is(State::Vacant) && !is_alive(self.agent_in(index)) {
                self.vacate(index, End::Swept);
            }
        }
    }

    fn vacate(&mut self, index: usize, end: End) {
        if self.hot[index].claim().is(State::Vacant) {
            return;
        }
        for row in self.rows_at(index) {
            let old = self.hot[row].claim();
            self.write_owed_notes(row, old);
            if old.is_active() {
                self.changed().insert::<ALONE>(row);
                if end == End::Swept {
                    self.take_away::<ALONE>(row, end);
                } else {
                    self.wind_up::<ALONE>(row, old, None, end.into());
                }
            }
            // Only what the next tick needs, to close the books and to report, outlives the agent.
            let replaced_generation = self.booked_agent(row).generation();
            let Notes { ending, report, report_generation, .. } = core::mem::take(&mut self.notes[row]);
            let vacant =
                Claim::default().with(ENDED, old.has(ENDED) || old.is_active()).with(BARRED, report.get() != 0);
            self.hot[row].word.set(vacant.0);
            self.notes[row] = Notes { ending, report, report_generation, replaced_generation, ..Notes::default() };
            self.records[row] = Record::default();
            let book = &mut self.books[row];
            (book.claim, book.last_grant, book.replaced) = (book.claim.with_serial(0), 0, book.claim.is_active());
        }
        self.personal[index] = Personal::default();
    }
}

impl<S: Storage> ArbiterIn<S> {
    /// Whether this agent has been added, and not removed or replaced.
    #[inline]
    pub fn has_agent(&self, agent: Agent) -> bool {
        self.row_of(agent, Lane::ATTACK).is_ok()
    }

    /// Every agent, by index.
    pub fn agents(&self) -> impl Iterator<Item = Agent> + Clone {
        let live = |&index: &usize| !self.hot[index].claim().is(State::Vacant);
        (0..self.header.agent_end as usize).filter(live).map(|index| self.agent_in(index))
    }
}
