//! The general path of a request or a switch.

use super::block::Block;
use super::fit::Want;
use crate::state::claim::{BARRED, Claim, ENDED, PLAIN, State, WRITING};
use crate::state::pool::{LINE, Traits};
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::error::Error;
use crate::types::handle::{Agent, Pool};
use crate::types::rules::Grant;
use crate::types::status::{End, Refusal, Status};
use crate::types::terms::{ANY_SLOT, PRIORITY, ReadTerms};

/// One attempt's answer. `Ok(None)` is for when another thread changed something first, and means to try again.
type Attempt = Result<Option<Status>, Refusal>;

/// A call whose agent is live.
struct Call<T> {
    agent: Agent,
    pool: Pool,
    want: Want<T>,
    switching: bool,
}

impl<S: Storage> ArbiterIn<S> {
    /// The general path, compiled once for plain terms and once for any.
    #[inline(never)]
    pub(super) fn claim(&self, agent: Agent, pool: Pool, terms: impl ReadTerms, switching: bool) -> Status {
        let row = match self.row_of(agent, pool.lane()) {
            Ok(row) => row,
            Err(error) => return Status::Refused(error.into()),
        };
        let call = Call { agent, pool, want: Want { row, pool: pool.id(), terms }, switching };
        loop {
            if let Some(answer) = self.attempt(&call).transpose() {
                return answer.unwrap_or_else(Status::Refused);
            }
        }
    }

    // Inlined into the loop above, every step's arithmetic would be hoisted to the start of every call.
    #[inline(never)]
    fn attempt(&self, call: &Call<impl ReadTerms>) -> Attempt {
        let Want { row, terms, .. } = call.want;
        let old = self.hot[row].claim();
        if old.has(WRITING) {
            return Err(Refusal::Contended);
        }
        let same_pool = self.is_claim_on(row, old, call.pool);
        if same_pool {
            let stored = self.terms_of(row, old);
            let covered = if old.is_holding() { covered_choice(old, stored, terms) } else { None };
            let unchanged =
                if old.is_holding() { stored.priority() == terms.priority() } else { stored.same_as(terms) };
            // Terms that were read while another thread replaced them may be a mix of two asks.
            if !old.has(PLAIN) && self.hot[row].claim() != old {
                return Ok(None);
            }
            if let Some(choice) = covered {
                return Ok(self.pick_up(call, old, choice, !unchanged));
            }
            if unchanged && !old.is_holding() {
                return Ok(Some(Status::Waiting { lost: None }));
            }
        }
        self.check_terms(self.id_of(call.pool)?, terms)?;
        if old.is_active() && !call.switching && (old.is_holding() || !same_pool) {
            return Err(Refusal::Busy);
        }
        if old.is(State::Locked) {
            return Err(Refusal::Locked);
        }
        self.replace_claim(call, old)
    }

    #[inline(always)]
    pub(crate) fn check_terms(&self, pool: usize, terms: impl ReadTerms) -> Result<(), Error> {
        for at in 0..terms.fallbacks() + 1 {
            let choice = terms.choice(at);
            if choice.cost == 0 {
                return Err(Error::ZeroCost);
            }
            if choice.cooldowns != 0 && !choice.cooldowns().all(|cooldown| self.is_cooldown(cooldown)) {
                return Err(Error::UnknownCooldown);
            }
            let offers =
                |id: usize| self.pools[id].is(Traits::SLOTS) && self.details[id].rules.slots.bits() & choice.slots != 0;
            if choice.slots != ANY_SLOT && !self.path(pool).any(offers) {
                return Err(Error::NoSuchSlot);
            }
        }
        Ok(())
    }

    /// Answers a holder, and takes its new priority.
    #[inline(always)]
    fn pick_up(&self, call: &Call<impl ReadTerms>, old: Claim, choice: usize, rescored: bool) -> Option<Status> {
        let Want { row, terms, .. } = call.want;
        let new = if old.is(State::Granted) { old.in_state(State::Held) } else { old };
        if rescored {
            let mut kept = self.terms_of(row, old).copied();
            kept.set(PRIORITY, terms.get(PRIORITY));
            self.publish(call, old, new, Some(&kept)).then_some(())?;
        } else if new != old {
            // The tick need not hear of this: it looks again at each of its grants.
            self.hot[row].word.replace::<PARALLEL>(old.0, new.0).then_some(())?;
        }
        let mut ticket = new.ticket(call.agent, call.pool);
        ticket.choice = choice as u8;
        Some(Status::Held(ticket))
    }

    /// Makes the ask the row's claim, on the spot or in line.
    #[inline(always)]
    fn replace_claim(&self, call: &Call<impl ReadTerms>, old: Claim) -> Attempt {
        let Want { row, pool, terms } = call.want;
        let (grant, lost) = (self.pools[pool].grant, old.lost());
        // An ask that gave up must not rejoin by itself, or a polled bark would play late after all.
        if old.has(BARRED) || lost.is_some_and(|end| grant == Grant::SpotOrRefuse || end == End::GaveUp) {
            let Some(end) = lost else { return Err(Refusal::Barred) };
            let told = self.hot[row].word.replace::<PARALLEL>(old.0, old.idle(None).0);
            return if told { Err(Refusal::Lost(end)) } else { Ok(None) };
        }
        let mut forms_line = grant == Grant::SpotOrQueue;
        if grant != Grant::AtTick && lost.is_none() {
            match self.claim_on_the_spot(call, old) {
                Ok(status) => return Ok(status),
                Err(block) if grant == Grant::SpotOrRefuse || old.is_holding() => return Err(block.why),
                Err(block) => forms_line = !block.is_resting(),
            }
        }
        let new = old.waiting(pool, terms.choice(0).cost).with(ENDED, old.has(ENDED) || old.is_holding());
        if !self.publish(call, old, new, (!terms.is_plain()).then_some(terms)) {
            return Ok(None);
        }
        if old.is_holding() {
            self.wind_up::<PARALLEL>(row, old, None, End::Switched.into());
        }
        if forms_line {
            let root = self.root_of(pool);
            if !self.pools[root].supply().has(LINE) {
                self.pools[root].word.insert::<PARALLEL>(LINE);
                self.stirred().insert::<PARALLEL>(root);
            }
        }
        Ok(Some(Status::Waiting { lost }))
    }

    #[inline(never)]
    fn claim_on_the_spot(&self, call: &Call<impl ReadTerms>, old: Claim) -> Result<Option<Status>, Block> {
        let Want { row, pool, .. } = call.want;
        let held = Some(old).filter(|old| old.is_holding());
        let reissue_at = self.notes[row].reissue_at.get();
        if reissue_at > self.header.now && held.is_none() {
            return Err(Block::resting(Refusal::Reissue, pool, reissue_at));
        }
        match self.choose(call.want, |id| self.overlap(held, id), true) {
            Ok(share) => self.win(call, old, share),
            // What is in the way may be this agent's own ticket, just won by another thread.
            Err(_) if self.hot[row].claim() != old => Ok(None),
            Err(block) => Err(block),
        }
    }

    /// Draws a share that was seen to fit, and makes it the row's ticket.
    #[inline(never)]
    fn win(&self, call: &Call<impl ReadTerms>, old: Claim, share: Claim) -> Result<Option<Status>, Block> {
        let Want { row, pool, terms } = call.want;
        let held = Some(old).filter(|old| old.is_holding());
        let (index, choice) = (call.agent.index() as usize, terms.choice(share.choice()));
        let cooled = choice.cooldowns != 0;
        // Anything but a reservation means that another call got through, so trying again is still lock-free.
        let lost_race = |why| if why == Refusal::Contended { Err(Block::by_pool(why, pool, 0)) } else { Ok(None) };
        if let Err(why) = self.draw::<PARALLEL>(share, held) {
            return lost_race(why);
        }
        if cooled && let Err(why) = self.reserve_cooldowns(index, choice) {
            self.roll_back(share, held, usize::MAX);
            return lost_race(why);
        }
        let new = old.granted(share, State::Held).with(ENDED, old.has(ENDED) || old.is_active());
        if !self.publish(call, old, new, (!terms.is_plain() || share.cost() != choice.cost).then_some(terms)) {
            if cooled {
                self.unreserve_cooldowns(index, choice, usize::MAX);
            }
            self.roll_back(share, held, usize::MAX);
            return Ok(None);
        }
        if old.is_active() {
            self.wind_up::<PARALLEL>(row, old, Some(new), End::Switched.into());
        }
        self.commit::<PARALLEL>(row, new, choice);
        Ok(Some(Status::Held(new.ticket(call.agent, call.pool))))
    }

    /// Swaps `new` in, and stores `terms` unless the word says it all. False if the row changed first.
    #[inline(always)]
    fn publish(&self, call: &Call<impl ReadTerms>, old: Claim, new: Claim, terms: Option<impl ReadTerms>) -> bool {
        let (row, hot) = (call.want.row, &self.hot[call.want.row]);
        hot.pool_generation.set(call.pool.generation());
        if !hot.word.replace::<PARALLEL>(old.0, new.with(PLAIN, terms.is_none()).with(WRITING, terms.is_some()).0) {
            return false;
        }
        if let Some(terms) = terms {
            self.terms[row].set(terms);
            hot.word.subtract::<PARALLEL>(WRITING);
        }
        self.write_owed_notes(row, old);
        self.changed().insert::<PARALLEL>(row);
        true
    }
}

/// The choice of `asked` that a ticket granted on `stored` terms is good for.
#[inline(always)]
pub(crate) fn covered_choice(held: Claim, stored: impl ReadTerms, asked: impl ReadTerms) -> Option<usize> {
    let granted = stored.choice(held.choice());
    let covers = |&at: &usize| {
        let choice = asked.choice(at);
        let slot_fits = choice.slots == granted.slots || choice.slots & held.slot_bit() != 0;
        at <= asked.fallbacks() && choice.cost == granted.cost && choice.cooldowns == granted.cooldowns && slot_fits
    };
    Some(held.choice()).filter(covers).or_else(|| (0..asked.fallbacks() + 1).find(covers))
}
