//! Cooldowns: whether they are running, and starting them at a grant.
//!
//! On the spot, a grant first reserves the timers that it will start, so that two threads cannot both find one ready.
//! A thread that meets a reservation is refused, and never waits.

use super::block::Block;
use crate::state::claim::State;
use crate::state::heap::Key;
use crate::state::pool::{GAP, GRANTING, Traits};
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Cooldown, Ticket};
use crate::types::status::Refusal;
use crate::types::terms::Choice;
use crate::types::time::{NEVER, Span};

impl<S: Storage> ArbiterIn<S> {
    pub(crate) fn is_cooldown(&self, cooldown: Cooldown) -> bool {
        self.pools.all().get(cooldown.id()).is_some_and(|row| row.is_cooldown())
    }

    fn is_personal(&self, cooldown: Cooldown) -> bool {
        self.pools[cooldown.id()].is(Traits::PERSONAL_COOLDOWN)
    }

    /// Of the cooldowns that keep this agent from `choice`, the one that ends last.
    #[inline(never)]
    pub(crate) fn cooling(&self, index: usize, choice: Choice) -> Option<Block> {
        let (own, now) = (&self.personal[index], self.header.now);
        let running = || own.cooldowns.iter().zip(&own.ready_at).filter(|(_, ready_at)| ready_at.get() > now);
        let mut spare_timers = own.ready_at.len() - running().count();
        let waits = choice.cooldowns().filter_map(|cooldown| {
            let until = if !self.is_personal(cooldown) {
                self.pools[cooldown.id()].supply().has(GAP).then(|| self.details[cooldown.id()].opens_at.get())?
            } else if let Some((_, ready_at)) = running().find(|(id, _)| id.get() == cooldown.to_bits()) {
                ready_at.get()
            } else if let Some(fewer) = spare_timers.checked_sub(1) {
                spare_timers = fewer;
                return None;
            } else {
                running().map(|(_, ready_at)| ready_at.get()).min().unwrap_or(NEVER)
            };
            Some(Block::resting(Refusal::Cooling, cooldown.id(), until))
        });
        waits.max_by_key(|block| block.until)
    }

    /// The place in line of the waiter that a shared cooldown is kept for, if it is.
    pub(crate) fn kept_for(&self, id: usize) -> Option<Key> {
        let detail = &self.details[id];
        let key = Some(detail.node.key).filter(|_| detail.kept_until > self.header.now)?;
        let book = &self.books[key.id as usize];
        let steps_aside = book.parked && book.node.key.time == NEVER;
        (book.claim.is(State::Waiting) && book.since == detail.kept_since && !steps_aside).then_some(key)
    }

    /// Of `choice`'s cooldowns that are kept for a waiter ahead of this row, the one to look at again last.
    #[inline(never)]
    pub(crate) fn kept_from(&self, row: usize, choice: Choice) -> Option<Block> {
        let book = &self.books[row];
        let place = (book.claim.is(State::Waiting) && !book.parked).then_some(book.node.key);
        let waits = self.shared(choice).map(Cooldown::id).filter_map(|id| {
            self.kept_for(id).filter(|&kept| kept.id as usize != row && place.is_none_or(|place| kept < place))?;
            // If that waiter takes it at once, it is ready again no sooner than this.
            let again = self.details[id].rules.gaps.grant.min.max(Span(1)).after(self.header.now);
            Some(Block::resting(Refusal::Cooling, id, again.min(self.details[id].kept_until)))
        });
        waits.max_by_key(|block| block.until)
    }

    /// Reserves all of `choice`'s cooldowns, or none.
    pub(crate) fn reserve_cooldowns(&self, index: usize, choice: Choice) -> Result<(), Refusal> {
        if self.names_personal(choice) && !self.personal[index].reserved.replace::<PARALLEL>(0, 1) {
            return Err(Refusal::Contended);
        }
        let reserve = |cooldown: &Cooldown| {
            self.pools[cooldown.id()].word.update::<PARALLEL>(|word| word | GRANTING) & GRANTING == 0
        };
        let reserved = self.shared(choice).take_while(reserve).count();
        let refusal = if reserved < self.shared(choice).count() {
            Refusal::Contended
        } else if self.cooling(index, choice).is_some() {
            Refusal::Cooling
        } else {
            return Ok(());
        };
        self.unreserve_cooldowns(index, choice, reserved);
        Err(refusal)
    }

    /// Gives up the agent's own timers, and the first `shared` of the shared ones.
    pub(crate) fn unreserve_cooldowns(&self, index: usize, choice: Choice, shared: usize) {
        for cooldown in self.shared(choice).take(shared) {
            self.pools[cooldown.id()].word.subtract::<PARALLEL>(GRANTING);
        }
        if self.names_personal(choice) {
            self.personal[index].reserved.subtract::<PARALLEL>(1);
        }
    }

    /// Starts `choice`'s cooldowns, which ends their reservation.
    pub(crate) fn start_cooldowns<const SHARED: bool>(&self, ticket: Ticket, choice: Choice) {
        let (index, now) = (ticket.agent.index() as usize, self.header.now);
        let own = &self.personal[index];
        for cooldown in choice.cooldowns() {
            let id = cooldown.id();
            if !self.is_personal(cooldown) {
                self.space_out::<SHARED>(id, ticket);
            } else if let Some((slot, ready_at)) =
                own.cooldowns.iter().zip(&own.ready_at).find(|(_, at)| at.get() <= now)
            {
                slot.set(cooldown.to_bits());
                ready_at.set(self.draw_delay(self.details[id].rules.gaps.grant, id, ticket, None).after(now));
            }
        }
        if SHARED {
            self.unreserve_cooldowns(index, choice, 0);
        }
    }

    fn names_personal(&self, choice: Choice) -> bool {
        choice.cooldowns().any(|cooldown| self.is_personal(cooldown))
    }

    pub(crate) fn shared(&self, choice: Choice) -> impl Iterator<Item = Cooldown> {
        choice.cooldowns().filter(|&cooldown| !self.is_personal(cooldown))
    }
}
