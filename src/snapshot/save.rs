//! From an arbiter to records. A field that no longer matters is saved as zero, so equal fights have equal bytes.

use super::frame::Writer;
use super::record::{
    AgentRecord, ClockRecord, EventRecord, KeepRecord, PoolRecord, RowRecord, pool_flag, row_flag, rules_to_words,
};
use crate::state::agent::{Ending, USUAL_TIER};
use crate::state::claim::{ENDED, PLAIN, State};
use crate::state::pool::{LINE, Traits};
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::status::End;
use crate::types::terms::ReadTerms;
use crate::types::time::Instant;

/// The traits that cannot be derived from a pool's rules.
pub(super) const SAVED_TRAITS: [(Traits, u64); 5] = [
    (Traits::SHARED_COOLDOWN, pool_flag::SHARED_COOLDOWN),
    (Traits::PERSONAL_COOLDOWN, pool_flag::PERSONAL_COOLDOWN),
    (Traits::OWNS_SLOTS, pool_flag::OWNS_SLOTS),
    (Traits::BYPASSED, pool_flag::BYPASSED),
    (Traits::IDLE, pool_flag::IDLE),
];

#[inline(always)]
fn only_if(matters: bool, value: impl Into<u64>) -> u64 {
    if matters { value.into() } else { 0 }
}

impl<S: Storage> ArbiterIn<S> {
    pub(super) fn write_records(&self, writer: &mut Writer<'_>) {
        let header = &*self.header;
        ClockRecord { now: header.now, ticks: header.ticks, seed: header.seed, generation: header.generation.into() }
            .write(writer);
        for id in (0..header.pool_end as usize).filter(|&id| !self.pools[id].is_vacant()) {
            self.pool_record(id).write(writer);
        }
        for index in 0..header.agent_end as usize {
            if !self.hot[index].claim().is(State::Vacant) {
                self.agent_record(index).write(writer);
            }
            for (lane, row) in self.rows_at(index).enumerate() {
                if let Some(record) = self.row_record(row) {
                    RowRecord { index: index as u64, lane: lane as u64, ..record }.write(writer);
                }
            }
        }
        for notice in self.last_notices() {
            let (index, generation) = (notice.agent.index().into(), notice.agent.generation().into());
            EventRecord { index, generation, what: notice.what }.write(writer);
        }
        for id in (0..header.pool_end as usize).filter(|&id| self.pools[id].is(Traits::SHARED_COOLDOWN)) {
            if let Some(record) = self.keep_record(id) {
                record.write(writer);
            }
        }
    }

    fn keep_record(&self, id: usize) -> Option<KeepRecord> {
        let (detail, key, agents) = (&self.details[id], self.details[id].node.key, self.sizes().agents as u64);
        (detail.kept_until > self.header.now).then_some(KeepRecord {
            id: id as u64,
            index: u64::from(key.id) % agents.max(1),
            lane: u64::from(key.id) / agents.max(1),
            key_tier: (key.tier ^ USUAL_TIER).into(),
            key_time: key.time,
            key_serial: key.serial,
            since: detail.kept_since,
            until: detail.kept_until,
        })
    }

    #[inline(always)]
    fn if_ahead(&self, at: Instant) -> u64 {
        only_if(at > self.header.now, at)
    }

    fn pool_record(&self, id: usize) -> PoolRecord {
        let (pool, detail) = (&self.pools[id], &self.details[id]);
        let traits = SAVED_TRAITS.into_iter().fold(0, |flags, (saved, flag)| flags | only_if(pool.is(saved), flag));
        PoolRecord {
            id: id as u64,
            generation: pool.generation.into(),
            parent: pool.parent.into(),
            flags: traits | only_if(pool.supply().has(LINE), pool_flag::LINE),
            blocked: detail.blocked.into(),
            opens_at: self.if_ahead(detail.opens_at.get()),
            shut_until: self.if_ahead(detail.shut_until),
            calm_at: self.if_ahead(detail.calm_at.get()),
            refilling: detail.refilling.get().into(),
            refill_at: only_if(detail.refilling.get() != 0, detail.refill_at.get()),
            last_grant: pool.last_grant,
            peak: pool.peak.get().into(),
            idle_clock: pool.idle_clock,
            expiries: detail.expiries.into(),
            steals: detail.steals.into(),
            rules: rules_to_words(&detail.rules),
        }
    }

    #[inline(always)]
    fn agent_record(&self, index: usize) -> AgentRecord {
        let own = &self.personal[index];
        let ready_at = own.ready_at.each_ref().map(|at| self.if_ahead(at.get()));
        let running = own.cooldowns.iter().zip(ready_at).map(|(cooldown, at)| only_if(at != 0, cooldown.get()));
        AgentRecord {
            index: index as u64,
            generation: self.hot[index].generation.into(),
            close_to: own.close_to.get().into(),
            close_since: only_if(own.close_to.get() != 0, own.close_since.get()),
            next_shove: self.if_ahead(own.next_shove.get()),
            cooldowns: running.enumerate().fold(0, |word, (at, cooldown)| word | cooldown << (16 * at)),
            ready_at,
        }
    }

    /// `None` for a row that is as it was when its agent was added or removed.
    #[inline(always)]
    fn row_record(&self, row: usize) -> Option<RowRecord> {
        let (claim, book, notes) = (self.hot[row].claim(), &self.books[row], &self.notes[row]);
        let finished_at = self.finished_at(row, claim);
        let ending = if claim.owes_notes() { Ending::from(End::Released).to_bits() } else { notes.ending.get() };
        let claim = claim.noted();
        let (booked, key) = (book.claim, book.node.key);
        let (waiting, lined) = (booked.is(State::Waiting), booked.is(State::Waiting) && !book.parked);
        let names_pool = claim.is_active() || claim.lost().is_some() || claim.serial() != booked.serial();
        let claim = if names_pool { claim } else { claim.without_pool() };
        let kept = [booked.0, book.last_grant, notes.report.get(), finished_at, self.records[row].longest_wait.0];
        if claim.0 <= State::Idle as u64 && kept.into_iter().all(|field| field == 0) && notes.laps.get() == 0 {
            return None;
        }
        Some(RowRecord {
            index: 0,
            lane: 0,
            claim: claim.0,
            booked: booked.0,
            booked_generation: only_if(booked.is_active(), self.booked_agent(row).generation()),
            since: only_if(booked.is_active(), book.since),
            last_grant: book.last_grant,
            key_tier: only_if(lined, key.tier ^ USUAL_TIER),
            key_time: only_if(waiting, key.time),
            key_serial: only_if(lined, key.serial),
            flags: only_if(book.replaced, row_flag::REPLACED)
                | only_if(book.parked, row_flag::PARKED)
                | only_if(waiting && self.changed().contains(row), row_flag::CHANGED),
            passed: only_if(waiting, book.passed),
            ending: only_if(claim.has(ENDED) && booked.is_active(), ending),
            report: notes.report.get(),
            report_generation: only_if(notes.report.get() != 0, notes.report_generation.get()),
            laps: notes.laps.get().into(),
            renewed_at: only_if(
                claim.is_holding() && booked.is_holding() && !claim.has(ENDED) && notes.renewed_at.get() > book.since,
                notes.renewed_at.get(),
            ),
            finished_at,
            reissue_at: self.if_ahead(notes.reissue_at.get()),
            barred_until: self.if_ahead(notes.barred_until.get()),
            longest_wait: self.records[row].longest_wait.0,
            terms: if claim.is_active() && !claim.has(PLAIN) { self.terms[row].copied().0 } else { Default::default() },
        })
    }
}
