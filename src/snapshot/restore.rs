//! From checked records to an arbiter.

use super::frame::{Reader, SnapshotError};
use super::record::{AgentRecord, KeepRecord, PoolRecord, Record, RowRecord, pool_flag, row_flag, rules_from_words};
use super::save::SAVED_TRAITS;
use crate::state::agent::USUAL_TIER;
use crate::state::claim::{Claim, ENDED, State};
use crate::state::heap::Key;
use crate::state::log::Notice;
use crate::state::pool::{Detail, GAP, LINE, SHUT, Supply};
use crate::state::storage::StorageMut;
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Agent;
use crate::types::terms::Terms;
use crate::types::time::Span;

fn saved_key(row: usize, tier: u64, time: u64, serial: u64) -> Key {
    Key { tier: tier as u32 ^ USUAL_TIER, time, serial, id: row as u32 }
}

impl<S: StorageMut> ArbiterIn<S> {
    pub(super) fn load_records(&mut self, mut body: Reader<'_>) -> Result<(), SnapshotError> {
        self.clear();
        let mut trees_built = false;
        loop {
            let record = Record::read(&mut body)?;
            if !trees_built && !matches!(record, Some(Record::ClockRecord(_) | Record::PoolRecord(_))) {
                self.build_trees();
                trees_built = true;
            }
            match record {
                None => return Ok(()),
                Some(Record::ClockRecord(clock)) => {
                    let header = &mut *self.header;
                    (header.now, header.ticks, header.seed) = (clock.now, clock.ticks, clock.seed);
                    header.generation = clock.generation as u32;
                }
                Some(Record::PoolRecord(pool)) => self.load_pool(&pool),
                Some(Record::AgentRecord(agent)) => self.load_agent(&agent),
                Some(Record::RowRecord(row)) => self.load_row(&row),
                Some(Record::KeepRecord(keep)) => self.load_keep(&keep),
                Some(Record::EventRecord(event)) => {
                    self.announce(Notice {
                        agent: Agent::new(event.index as u32, event.generation as u32),
                        what: event.what,
                    });
                }
            }
        }
    }

    fn load_pool(&mut self, record: &PoolRecord) {
        let (id, now) = (record.id as usize, self.header.now);
        (self.header.pool_end as usize..id).for_each(|unused| self.free_row(unused));
        self.header.pool_end = id as u32 + 1;
        let (pool, detail) = (&mut self.pools[id], &mut self.details[id]);
        *detail = Detail { rules: rules_from_words(&record.rules).unwrap_or_default(), ..Detail::default() };
        (pool.generation, pool.parent) = (record.generation as u32, record.parent as u16);
        (pool.last_grant, pool.idle_clock) = (record.last_grant, record.idle_clock);
        pool.peak.set(record.peak as u16);
        SAVED_TRAITS.into_iter().for_each(|(saved, flag)| pool.traits.set(saved, record.flags & flag != 0));
        (detail.blocked, detail.shut_until) = (record.blocked as u32, record.shut_until);
        (detail.expiries, detail.steals) = (record.expiries as u32, record.steals as u32);
        detail.opens_at.set(record.opens_at);
        detail.calm_at.set(record.calm_at);
        detail.refilling.set(record.refilling as u16);
        detail.refill_at.set(record.refill_at);
        let flags = [
            (GAP, record.opens_at > now),
            (SHUT, record.shut_until > now),
            (LINE, record.flags & pool_flag::LINE != 0),
        ];
        // Checking has already added up the tickets.
        let Supply(drawn) = Supply::of(self.sketches[id].units, self.sketches[id].slots);
        pool.word.set(flags.into_iter().filter(|&(_, set)| set).fold(drawn, |word, (flag, _)| word | flag));
        self.stirred().insert::<ALONE>(id);
    }

    fn saved_row(&self, index: u64, lane: u64) -> usize {
        lane as usize * self.sizes().agents + index as usize
    }

    fn load_keep(&mut self, record: &KeepRecord) {
        let row = self.saved_row(record.index, record.lane);
        let detail = &mut self.details[record.id as usize];
        detail.node.key = saved_key(row, record.key_tier, record.key_time, record.key_serial);
        (detail.kept_since, detail.kept_until) = (record.since, record.until);
    }

    /// A parent may come after its child, so this waits until all pools are in.
    fn build_trees(&mut self) {
        let end = self.header.pool_end as usize;
        (0..end).for_each(|id| self.attach(id, self.pools[id].parent()));
        for id in 0..end {
            if !self.pools[id].is_vacant() {
                let rules = core::mem::take(&mut self.details[id].rules);
                self.apply_rules(id, &rules);
            }
        }
    }

    #[inline(always)]
    fn load_agent(&mut self, record: &AgentRecord) {
        let index = record.index as usize;
        self.header.agent_end = index as u32 + 1;
        for row in self.rows_at(index) {
            self.hot[row].word.set(State::Idle as u64);
            self.hot[row].generation = record.generation as u32;
        }
        let own = &self.personal[index];
        own.close_to.set(record.close_to as u32);
        own.close_since.set(record.close_since);
        own.next_shove.set(record.next_shove);
        for (at, ((cooldown, timer), ready_at)) in
            own.cooldowns.iter().zip(&own.ready_at).zip(record.ready_at).enumerate()
        {
            cooldown.set((record.cooldowns >> (16 * at)) as u16);
            timer.set(ready_at);
        }
    }

    #[inline(always)]
    fn load_row(&mut self, record: &RowRecord) {
        let row = self.saved_row(record.index, record.lane);
        let (claim, booked) = (Claim(record.claim), Claim(record.booked));
        self.header.agent_end = record.index as u32 + 1;
        self.hot[row].word.set(claim.0);
        if claim.is_active() {
            self.hot[row].pool_generation.set(self.pools[claim.pool()].generation);
            self.terms[row].set(&Terms(record.terms));
        }
        let (book, notes) = (&mut self.books[row], &mut self.notes[row]);
        (book.claim, book.replaced) = (booked, record.flags & row_flag::REPLACED != 0);
        (book.since, book.last_grant) = (record.since, record.last_grant);
        (book.passed, book.delayed) = (record.passed as u8, record.reissue_at != 0);
        self.records[row].longest_wait = Span(record.longest_wait);
        notes.replaced_generation = record.booked_generation as u32;
        notes.ending.set(record.ending);
        notes.report.set(record.report);
        notes.report_generation.set(record.report_generation as u32);
        notes.laps.set(record.laps as u16);
        notes.renewed_at.set(record.renewed_at);
        self.records[row].finished_at.set(record.finished_at);
        notes.reissue_at.set(record.reissue_at);
        notes.barred_until.set(record.barred_until);
        if booked.is_holding() {
            self.pools[booked.pool()].holders.push(&mut self.books, row);
        } else if record.flags & row_flag::PARKED != 0 {
            self.park(row, record.key_time);
        } else if booked.is_active() {
            self.line_up(row, saved_key(row, record.key_tier, record.key_time, record.key_serial));
        }
        // Settling changes nothing for a row that is up to date, unless it is a waiter: that would be filed afresh.
        if booked.is(State::Waiting) && !claim.has(ENDED) && record.flags & row_flag::CHANGED == 0 {
            self.arm(row);
        } else {
            self.changed().insert::<ALONE>(row);
        }
    }
}
