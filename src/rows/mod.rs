//! The rows: one for each agent in each lane. This is the only code that writes a claim.

pub(crate) mod claim;
pub(crate) mod lives;
pub(crate) mod record;
pub(crate) mod report;
pub(crate) mod stamped;
pub(crate) mod watch;

use self::claim::{Claim, ENDED, State, WRITING};
use self::record::{Ending, Facts, Record, Summary};
use crate::api::ask::Stamp;
use crate::api::error::Error;
use crate::api::handle::{Agent, Lane};
use crate::api::terms::{ReadTerms, Terms};
use crate::api::time::Instant;
use crate::shape::{VARIED, unless_left_out};
use crate::store::extent::{AgentWords, One, PerAgent, PerRow, RowOctets, RowWords};
use crate::store::flags::Flags;
use crate::store::marks::Marks;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::{Atomic32, Atomic64, PARALLEL};
use crate::store::table::{Table, tables};
use crate::store::timers::Timers;

/// All that a repeated plain ask reads.
#[derive(Default)]
#[repr(align(16))]
struct Hot {
    claim: Atomic64,
    /// Of the ask whose terms are stored.
    stamp: Atomic64,
}

#[derive(Default)]
pub(crate) struct StoredTerms([Atomic64; Terms::WORDS]);

impl ReadTerms for &StoredTerms {
    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        self.0.get(at).map_or(0, Atomic64::get)
    }
}

tables! {
    struct Rows {
        hot: Table<S, Hot, PerRow>,
        generations: Table<S, u32, PerAgent>,
        priorities: Table<S, Atomic32, PerRow>,
        /// See [`watch`].
        memos: Table<S, Atomic64, PerRow>,
        /// See [`Rows::time`].
        times: Table<S, Atomic64, PerRow>,
        records: Table<S, Record, PerRow>,
        terms: Table<S, StoredTerms, PerRow>,
        reissues_at: Table<S, Atomic64, PerRow>,
        serials: Table<S, lives::Serials, One>,
        /// The indices that have an agent, or had one since the last tick.
        used: Marks<S, AgentWords>,
        /// The rows that the tick must look at.
        pub changed: Flags<S>,
        /// A timer is only a reminder: looking at a row with nothing due changes nothing.
        pub timers: Timers<S, PerRow, RowOctets, RowWords>,
    }
}

impl<S: Storage> Rows<S> {
    #[inline(always)]
    pub fn agent_count(&self) -> usize {
        self.generations.all().len()
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.hot.all().len()
    }

    /// Unchecked: an index or a lane that is out of range gives another row, or none.
    #[inline(always)]
    pub fn at(&self, index: usize, lane: Lane) -> usize {
        usize::from(lane.0).wrapping_mul(self.agent_count()).wrapping_add(index)
    }

    /// The row of a live agent, and its claim.
    #[inline(always)]
    pub fn find(&self, agent: Agent, lane: Lane) -> Result<(usize, Claim), Error> {
        let index = agent.index() as usize;
        let generation = self.generations.all().get(index).ok_or(Error::IndexOutOfRange)?;
        let row = self.at(index, lane);
        let claim = Claim(self.hot.all().get(row).ok_or(Error::UnknownLane)?.claim.get());
        if *generation == agent.generation() && !claim.is(State::Vacant) {
            Ok((row, claim))
        } else {
            Err(Error::UnknownAgent)
        }
    }

    /// An index's row in each lane.
    pub fn of_index(&self, index: usize) -> impl Iterator<Item = usize> + Clone + use<S> {
        let (agents, count) = (self.agent_count(), self.count());
        core::iter::successors(Some(index), move |row| Some(row + agents).filter(|&row| row < count))
    }

    #[inline(always)]
    pub fn index_of(&self, row: usize) -> usize {
        if row < self.agent_count() { row } else { (row as u32 % (self.agent_count() as u32).max(1)) as usize }
    }

    #[inline(always)]
    pub fn lane_of(&self, row: usize) -> Lane {
        Lane(if row < self.agent_count() { 0 } else { (row as u32 / (self.agent_count() as u32).max(1)) as u8 })
    }

    #[inline(always)]
    pub fn agent_in(&self, row: usize) -> Agent {
        let index = self.index_of(row);
        Agent::new(index as u32, self.generations[index])
    }

    #[inline(always)]
    pub fn claim(&self, row: usize) -> Claim {
        Claim(self.hot[row].claim.get())
    }

    /// Whether `old` was still there to replace.
    #[inline(always)]
    pub fn swap<const SHARED: bool>(&self, row: usize, old: Claim, new: Claim) -> bool {
        self.hot[row].claim.replace::<SHARED>(old.0, new.0)
    }

    /// Returns the old claim.
    #[inline(always)]
    pub fn update<const SHARED: bool>(&self, row: usize, change: impl Fn(Claim) -> Claim) -> Claim {
        Claim(self.hot[row].claim.update::<SHARED>(|word| change(Claim(word)).0))
    }

    /// Swaps `new` in together with its terms. False if the row changed first.
    pub fn swap_with_terms(
        &self,
        row: usize,
        old: Claim,
        new: Claim,
        terms: [u64; Terms::WORDS],
        stamp: Stamp,
        of: Summary,
    ) -> bool {
        if !self.swap::<PARALLEL>(row, old, new.with(WRITING, true)) {
            return false;
        }
        self.store_terms(row, terms, stamp, of | Summary::REFILE);
        self.hot[row].claim.subtract::<PARALLEL>(WRITING);
        true
    }

    pub fn store_terms(&self, row: usize, terms: [u64; Terms::WORDS], stamp: Stamp, summary: Summary) {
        self.terms[row].0.iter().zip(terms).for_each(|(stored, word)| stored.set(word));
        self.hot[row].stamp.set(stamp.0);
        self.records[row].summary.update::<PARALLEL>(|old| old & Summary::DELAYED.bits() | summary.bits());
    }

    #[inline(always)]
    pub fn stamp(&self, row: usize) -> Stamp {
        Stamp(self.hot[row].stamp.get())
    }

    /// For the same terms, with a priority or a bearing added or dropped. A racing request's new terms win.
    pub fn restamp(&self, row: usize, old: Stamp, new: Stamp) {
        self.hot[row].stamp.replace::<PARALLEL>(old.0, new.0);
    }

    #[inline(always)]
    pub fn terms(&self, row: usize) -> &StoredTerms {
        &self.terms[row]
    }

    #[inline(always)]
    pub fn summary(&self, row: usize) -> Summary {
        let all = Summary::from_bits_retain(self.records[row].summary.get());
        (all - Summary::OF_TERMS) | unless_left_out::<S, _>(VARIED, Summary::empty(), || all & Summary::OF_TERMS)
    }

    /// Whether the row's ask is more than a cost.
    #[inline(always)]
    pub fn is_varied(&self, row: usize) -> bool {
        let stamp = self.stamp(row);
        self.summary(row).intersects(Summary::OF_TERMS) | stamp.is_scored() | stamp.has_near()
    }

    #[inline(always)]
    pub fn is_scored(&self, row: usize) -> bool {
        unless_left_out::<S, _>(VARIED, false, || self.stamp(row).is_scored())
    }

    #[inline(always)]
    pub fn note<const SHARED: bool>(&self, row: usize, summary: Summary) {
        if !self.summary(row).contains(summary) {
            self.records[row].summary.insert::<SHARED>(summary.bits());
        }
    }

    #[inline(always)]
    pub fn near(&self, row: usize) -> Option<u16> {
        unless_left_out::<S, _>(VARIED, None, || self.stamp(row).has_near().then(|| self.records[row].near.get()))
    }

    /// The one time that a row's state needs: a ticket's last renewal, when a timed offer was made, when a parked waiter
    /// wakes, or the last refusal of a row that is turned away. A row with a [`report`] keeps something else here.
    #[inline(always)]
    pub fn time(&self, row: usize) -> Instant {
        self.times[row].get()
    }

    #[inline(always)]
    pub fn set_time(&self, row: usize, time: Instant) {
        self.row(row).set_time(time);
    }

    #[inline(always)]
    pub fn record(&self, row: usize) -> &Record {
        &self.records[row]
    }

    #[inline(always)]
    pub fn known(&self, row: usize) -> Claim {
        self.records[row].known
    }

    /// Whether the last tick made the row an offer, and nothing has been taken in for it since.
    #[inline(always)]
    pub fn has_new_offer(&self, row: usize) -> bool {
        self.known(row).is(State::Offered) && !self.records[row].facts.contains(Facts::OFFER_TIMED)
    }

    #[inline(always)]
    pub fn delay_reissue<const SHARED: bool>(&self, row: usize, until: Instant) {
        self.reissues_at[row].set(until);
        self.note::<SHARED>(row, Summary::DELAYED);
    }

    /// When the row's reissue delay ends, if that is after `now`.
    #[inline(always)]
    pub fn reissue_after(&self, row: usize, now: Instant) -> Option<Instant> {
        self.summary(row).contains(Summary::DELAYED).then(|| self.reissues_at[row].get()).filter(|&at| at > now)
    }

    /// How the first claim to end since calls were taken in did so. Only that can be the one that the tick knows.
    #[inline(always)]
    pub fn ending(&self, row: usize) -> Ending {
        Ending::from_bits(self.records[row].ending.get())
    }

    #[inline(always)]
    pub fn set_ending(&self, row: usize, ending: Ending) {
        self.records[row].ending.set(ending.to_bits());
    }

    /// One more than the time of the row's last completed attack, counting one that is yet to be taken in.
    #[inline(always)]
    pub fn finished_at(&self, row: usize, now: Instant) -> u64 {
        let just_now = self.claim(row).has(ENDED) && self.ending(row).end == Ending::USUAL.end;
        if just_now { now + 1 } else { self.records[row].finished_at.get() }
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        self.hot.prefetch(row);
        self.records.prefetch(row);
    }

    #[inline(always)]
    pub fn prefetch_agent(&self, row: usize) {
        self.generations.prefetch(row);
    }

    #[inline(always)]
    pub fn prefetch_terms(&self, row: usize) {
        self.terms.prefetch(row);
        self.terms.prefetch(row + 1);
    }
}

impl<S: StorageMut> Rows<S> {
    #[inline(always)]
    pub fn set_claim(&mut self, row: usize, claim: Claim) {
        self.hot[row].claim.set(claim.0);
    }

    #[inline(always)]
    pub fn record_mut(&mut self, row: usize) -> &mut Record {
        &mut self.records[row]
    }

    #[inline(always)]
    pub fn forget(&mut self, row: usize, summary: Summary) {
        self.records[row].summary.set(self.summary(row).difference(summary).bits());
    }

    /// Has the tick look at the row no later than `time`.
    #[inline]
    pub fn remind(&mut self, row: usize, time: Instant) {
        self.timers.remind(row, time);
    }

    /// Marks the rows whose timers are up.
    #[inline(always)]
    pub fn mark_due(&mut self, now: Instant) {
        let changed = &self.changed;
        self.timers.fire(now, |row| changed.insert(row));
    }
}
