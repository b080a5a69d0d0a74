//! Making an ask the row's own: its claim, its terms and its priority.

use super::answer::Answer;
use super::repeat;
use crate::api::ask::{Ask, Stamp};
use crate::api::handle::Agent;
use crate::api::terms::{GIVE_UP_AFTER, LEASE, ReadTerms, Terms};
use crate::fight::Fight;
use crate::fit::Want;
use crate::pools::Pools;
use crate::rows::claim::Claim;
use crate::rows::record::Summary;
use crate::rules::cooldown;
use crate::store::storage::Storage;
use crate::store::sync::PARALLEL;

/// An ask by a live agent, and its row as one attempt found it.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub agent: Agent,
    pub ask: &'a Ask,
    pub row: usize,
    pub old: Claim,
    /// The stamp of the row's stored terms.
    pub stored: Stamp,
}

impl<'a> Call<'a> {
    #[inline(always)]
    pub fn has_stored_terms(&self) -> bool {
        self.stored.has_terms_of(self.ask.stamp(self.agent))
    }

    #[inline(always)]
    pub fn want(&self) -> Want<&'a Terms> {
        let near = self.ask.has_near().then_some(self.ask.near);
        Want { row: self.row, pool: self.ask.pool.id(), terms: &self.ask.terms, near }
    }

    /// Swaps `new` in, with the ask's terms. False if the row changed first.
    #[inline(always)]
    pub fn publish(&self, f: &Fight<impl Storage>, new: Claim) -> bool {
        let stamp = self.ask.stamp(self.agent);
        if self.stored == stamp {
            if !f.rows.swap::<PARALLEL>(self.row, self.old, new) {
                return false;
            }
        } else if !{ *self }.publish_anew(f, new) {
            return false;
        }
        self.store_extras(f);
        f.rows.changed.insert(self.row);
        true
    }

    #[inline(never)]
    fn publish_anew(&self, f: &Fight<impl Storage>, new: Claim) -> bool {
        let (row, stamp) = (self.row, self.ask.stamp(self.agent));
        if self.has_stored_terms() {
            let swapped = f.rows.swap::<PARALLEL>(row, self.old, new);
            if swapped {
                f.rows.restamp(row, self.stored, stamp);
            }
            return swapped;
        }
        let summary = summary_of(&f.pools, &self.ask.terms);
        let index = self.agent.index() as usize;
        if summary.contains(Summary::NAMES_PERSONAL) && f.cooldowns.note_lane(index, self.ask.pool.lane()) {
            // This lane may now start a timer that a remembered refusal in another took no account of.
            let turned_away = f.rows.of_index(index).filter(|&row| f.rows.claim(row).refusal().is_some());
            turned_away.for_each(|row| f.rows.set_memo(row, 0));
        }
        f.rows.swap_with_terms(row, self.old, new, self.ask.terms.words_for(self.ask.pool.id()), stamp, summary)
    }

    #[inline(always)]
    fn store_extras(&self, f: &Fight<impl Storage>) {
        if self.ask.is_scored() || self.stored.is_scored() {
            f.rows.row(self.row).set_priority(self.ask.priority);
        }
        repeat::store_near(&f.rows.row(self.row), self.ask);
    }

    /// For a claim that stays as it is: takes the ask's priority and bearing. False if the row has changed meanwhile, so
    /// that what was read of its terms may be a mix of two asks.
    pub fn keep(&self, f: &Fight<impl Storage>) -> bool {
        if f.rows.claim(self.row) != self.old {
            return false;
        }
        let stamp = self.stored.with_extras(self.ask.is_scored(), self.ask.has_near());
        if stamp != self.stored {
            f.rows.restamp(self.row, self.stored, stamp);
            f.rows.changed.insert(self.row);
        }
        if self.ask.is_scored() || self.stored.is_scored() {
            f.rows.row(self.row).rescore(self.ask.priority);
        }
        self.store_extras(f);
        true
    }

    #[inline(always)]
    pub fn held(&self, f: &Fight<impl Storage>, claim: Claim) -> Answer {
        repeat::renew(f, &f.rows.row(self.row), claim, self.ask);
        Answer::Held(claim)
    }
}

/// Stores an ask of the pool `first` for a row that no call is at. It keeps the stamp's `extras`.
pub(crate) fn store_terms(f: &Fight<impl Storage>, row: usize, first: usize, terms: &Terms, extras: Stamp) {
    let stamp = Stamp::of(f.rows.agent_in(row), f.pools.handle_or_dead(first), terms.digest);
    let stamp = stamp.with_extras(extras.is_scored(), extras.has_near());
    f.rows.store_terms(row, terms.words_for(first), stamp, summary_of(&f.pools, terms));
}

/// Changes a row's stored ask behind its agent's back: first which pools it names, and then anything else.
pub(crate) fn edit_terms(
    f: &Fight<impl Storage>,
    row: usize,
    rename: impl Fn(usize) -> usize,
    edit: impl FnOnce(&mut Terms),
) {
    let want = Want::of(f, row);
    let mut terms = Terms::copy_of(want.terms, |id| f.pools.handle_or_dead(rename(id)));
    edit(&mut terms);
    store_terms(f, row, rename(want.pool), &terms, f.rows.stamp(row));
}

/// For terms whose cooldowns have been checked.
fn summary_of(pools: &Pools<impl Storage>, terms: &Terms) -> Summary {
    let mut cost_alone = Terms::PLAIN;
    cost_alone.set_cost(terms.choice(0).cost);
    let mut summary = Summary::empty();
    summary.set(Summary::RICH, terms.digest != cost_alone.digest);
    summary.set(Summary::OWN_LEASE, terms.limit(LEASE).is_some());
    summary.set(Summary::GIVES_UP, terms.limit(GIVE_UP_AFTER).is_some());
    summary.set(Summary::UNUSUAL, !terms.is_ready() || terms.is_urgent() || terms.names_pools());
    for cooldowns in terms.choices().map(|choice| choice.cooldowns) {
        summary |=
            if cooldown::shared(pools, cooldowns).next().is_some() { Summary::NAMES_SHARED } else { Summary::empty() };
        summary |= if cooldown::names_personal(pools, cooldowns) { Summary::NAMES_PERSONAL } else { Summary::empty() };
    }
    summary
}
