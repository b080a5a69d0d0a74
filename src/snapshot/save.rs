//! From an arbiter to records. A field that no longer matters is saved as zero, so equal fights have equal bytes.

use super::record::{
    AgentRecord, AskRecord, ClaimRecord, ClockRecord, EventRecord, FollowUpRecord, KeyRecord, Kind as _, NextRecord,
    OwnerRecord, PoolRecord, RowRecord, SavedRow,
};
use crate::api::status::Event;
use crate::api::terms::{Plain, ReadTerms};
use crate::api::time::Instant;
use crate::calls::turns;
use crate::envelope::Writer;
use crate::fight::Fight;
use crate::pools::Traits;
use crate::pools::supply::LINE;
use crate::rows::claim::{ENDED, State};
use crate::rows::record::{Facts, Summary};
use crate::rules::cooldown;
use crate::store::storage::Storage;
use crate::tick::offer;

#[inline(always)]
fn only_if<T: Default>(matters: bool, value: T) -> T {
    if matters { value } else { T::default() }
}

#[inline(always)]
fn if_ahead(f: &Fight<impl Storage>, at: Instant) -> u64 {
    only_if(at > f.clock.now, at)
}

pub(crate) fn write(f: &Fight<impl Storage>, writer: &mut Writer<'_>) {
    let (serials, generation) = (f.rows.serials(), f.pools.last_generation());
    ClockRecord {
        now: f.clock.now,
        seed: f.clock.seed,
        generation,
        retired_turns: serials.retired,
        first_serial: serials.first,
        spawned: f.keys.last_generation(),
    }
    .write(writer);
    (0..f.pools.end()).filter_map(|id| pool(f, id)).for_each(|record| record.write(writer));
    for index in f.rows.used() {
        if f.rows.is_live(index) {
            agent(f, index).write(writer);
            f.ties.owned_by(index).for_each(|id| OwnerRecord { index: index as u32, pool: id as u16 }.write(writer));
        }
        f.rows.of_index(index).filter(|&at| !is_as_new(f, at)).for_each(|at| row(f, at).write(writer));
    }
    f.log.events().for_each(|it| event(it).write(writer));
    let place = |row| (f.rows.index_of(row) as u32, f.rows.lane_of(row).0);
    for (id, (index, lane)) in (0..f.pools.end()).filter_map(|id| Some((id, place(f.cooldowns.next_for(id)?)))) {
        NextRecord { cooldown: id as u16, index, lane }.write(writer);
    }
    f.lines.follow_ups().map(place).for_each(|(index, lane)| FollowUpRecord { index, lane }.write(writer));
    for (index, key) in f.keys.iter() {
        let generation = only_if(!f.rows.is_live(index), f.rows.agent_in(index).generation());
        KeyRecord { index: index as u32, generation, key }.write(writer);
    }
}

fn event(event: Event) -> EventRecord {
    let (agent, pool, end) = match event {
        Event::Granted { agent, pool } => (agent, pool, 0),
        Event::Ended { agent, pool, reason } => (agent, pool, reason as u8),
    };
    let (index, generation) = (agent.index(), agent.generation());
    EventRecord { index, generation, lane: pool.lane().0, pool: pool.index(), pool_generation: pool.generation(), end }
}

fn pool(f: &Fight<impl Storage>, id: usize) -> Option<PoolRecord> {
    let bare = PoolRecord::of(f.pools.kind(id)?, f.pools.rules(id));
    let (pool, pacing, run) = (&f.pools[id], f.pools.pacing(id), f.lapses.runs[id]);
    let (tally, refilling) = (only_if(f.pools.is_pool(id), f.pools.tally(id, f.clock.now)), pacing.refill.units.get());
    Some(PoolRecord {
        id: id as u16,
        parent: pool.parent().map_or(0, |parent| parent as u16 + 1),
        owns_slots: pool.is(Traits::OWNS_SLOTS),
        bypassed: pool.is(Traits::BYPASSED),
        has_line: pool.supply().has(LINE),
        abandoned: f.ties.abandoned.contains(id),
        blocked: f.pools.blocked(id),
        opens_at: if_ahead(f, pacing.opens_at.get()),
        named_until: if_ahead(f, pacing.named_until.get()),
        shut_until: if_ahead(f, pacing.shut_until),
        calm_at: if_ahead(f, pacing.meter.calm_at.get()),
        refilling,
        refill_at: only_if(refilling != 0, pacing.refill.next_at.get()),
        last_turn: tally.last_turn,
        peak: tally.peak,
        idle: tally.idle.0,
        expiries: tally.losses.expiries,
        steals: tally.losses.steals,
        lapsed: tally.losses.lapsed,
        lapse_run: run.count,
        last_lapse: run.last_at,
        second_parent: f.pools.second_parent(id).map_or(0, |second| second as u16 + 1),
        jumps: pacing.jumps.get(),
        ..bare
    })
}

#[inline(always)]
fn agent(f: &Fight<impl Storage>, index: usize) -> AgentRecord {
    let closeness = f.shoves.closeness(index);
    let mut record = AgentRecord {
        index: index as u32,
        generation: f.rows.agent_in(index).generation(),
        tie: f.ties.pool_of(index).map_or(0, |pool| pool as u16 + 1),
        close_to: closeness.to,
        close_since: only_if(closeness.to != 0, closeness.since),
        next_shove: if_ahead(f, closeness.next_shove),
        cooldown_lanes: f.cooldowns.lanes(index),
        ..AgentRecord::default()
    };
    // Which timer a cooldown has makes no difference, so they are saved by cooldown.
    let mut last = 0;
    for ((cooldown, ready_at), held_by) in
        record.cooldowns.iter_mut().zip(&mut record.ready_at).zip(&mut record.held_by)
    {
        let Some(next) = f.cooldowns.timers(index, f.clock.now).filter(|timer| timer.0 > last).min() else { break };
        (*cooldown, *ready_at, last) = (next.0, cooldown::timer(next.1, None), next.0);
        *held_by = cooldown::holder_in(next.1).map_or(0, |holder| holder + 1);
    }
    record
}

/// Whether a row is just as a restore leaves one that has no record.
#[inline(always)]
fn is_as_new(f: &Fight<impl Storage>, row: usize) -> bool {
    let (claim, record) = (f.rows.claim(row), f.rows.record(row));
    // Lane 0's record speaks for the others: it has their serial, and shows that a vacant index is still in use.
    let (first, speaks) = (f.rows.first_serial(f.rows.index_of(row)), f.rows.lane_of(row).0 == 0);
    let is_empty = claim.is_just(State::Idle) && (first == 0 || !speaks) || claim.is_just(State::Vacant) && !speaks;
    let is_unused = record.known == claim.serial_alone()
        && claim.serial() == first
        && record.turns.get() == 0
        && record.lapsed == 0;
    let has_past = record.longest_wait.0 != 0 || record.facts.contains(Facts::SENIOR) || record.patience != 0;
    is_unused && !has_past && is_empty && claim.lost().is_none() && turns::hungry_at(f, claim).is_none()
}

#[inline(always)]
fn row(f: &Fight<impl Storage>, row: usize) -> SavedRow {
    let (claim, record, summary) = (f.rows.claim(row), f.rows.record(row), f.rows.summary(row));
    let (known, facts, entry, report) = (record.known, record.facts, f.lines.entry(row), f.rows.report(row));
    let reported = report.map(|_| f.reported(row));
    let (hungry, was_hungry) = (turns::hungry_at(f, claim).is_some(), turns::hungry_at(f, known).is_some());
    let (is_senior, is_offer) = (facts.contains(Facts::SENIOR), known.is(State::Offered));
    let (is_parked, is_timed) = (f.lines.is_parked(row), facts.contains(Facts::OFFER_TIMED));
    let has_place = known.is_active() || is_senior;
    let ending = claim.has(ENDED).then(|| f.rows.ending(row));
    let is_renewed = known.is_ticket() && ending.is_none() && f.rows.time(row) > record.since;
    let mut offer_cooldowns = [0; 3];
    if facts.contains(Facts::OFFER_NAMES_SHARED) {
        offer_cooldowns.iter_mut().zip(f.cooldowns.promised_to(row)).for_each(|(saved, id)| *saved = id as u16 + 1);
    }
    let (known_record, terms) = (ClaimRecord::of(known, was_hungry, false), f.rows.terms(row));
    let (priority, near) =
        (only_if(claim.is_active(), f.rows.priority(row)), only_if(claim.is_active(), f.rows.near(row)));
    SavedRow {
        row: RowRecord {
            index: f.rows.index_of(row) as u32,
            lane: f.rows.lane_of(row).0,
            turns: record.turns.get(),
            fallbacks: record.fallbacks.each_ref().map(|count| count.get()),
            lapsed: record.lapsed,
            longest_wait: record.longest_wait.0,
            finished_at: f.rows.finished_at(row, f.clock.now),
            last_turn: entry.last_turn,
            since: only_if(has_place || claim.lost().is_some() && ending.is_none(), record.since),
            arrival: only_if(has_place || was_hungry, entry.arrival),
            passed: only_if(has_place, record.passed),
            missed: only_if(has_place, record.missed),
            robbed: record.robbed,
            fell_back: record.fell_back.get(),
            patience: record.patience,
            senior: is_senior,
            offer_lapsed: facts.contains(Facts::LAPSED),
            reissue_at: f.rows.reissue_after(row, f.clock.now).unwrap_or(0),
            barred: claim.is_barred(),
            barred_until: if claim.is_barred() { if_ahead(f, record.barred_until.get()) } else { 0 },
            time: if is_renewed || is_parked && report.is_none() || hungry { f.rows.time(row) } else { 0 },
            parked: is_parked,
            parked_on: only_if(f.lines.is_on_cooldown(row), known.cost().wrapping_add(1)),
            refile: ending.is_none()
                && known.is(State::Waiting)
                && claim.is(State::Waiting)
                && summary.contains(Summary::REFILE),
            followed_up: facts.contains(Facts::FOLLOWED_UP),
            offer_number: if is_offer { f.lines.offer_number(row, offer::made_at(f, row)) } else { 0 },
            offer_timed: is_timed,
            offered_at: if is_timed { offer::made_at(f, row) } else { 0 },
            offer_ends: if is_timed { f.rows.timers.get(row) } else { 0 },
            offer_fell_back: facts.contains(Facts::OFFER_FELL_BACK),
            offer_exclusive: facts.contains(Facts::OFFER_EXCLUSIVE),
            offer_names_personal: facts.contains(Facts::OFFER_NAMES_PERSONAL),
            offer_cooldowns,
            ending: ending.map_or(0, |ending| ending.end as u8),
            ending_of_ticket: ending.is_some_and(|ending| ending.of_ticket),
            ending_names_gap: ending.is_some_and(|ending| ending.names_gap),
            report: report.map_or(0, |loss| loss.end as u8),
            report_of_ticket: report.is_some_and(|loss| loss.of_ticket),
            report_agent: reported.map_or(0, |it| it.agent),
            report_pool: reported.map_or(0, |it| it.pool),
        },
        claim: ClaimRecord::of(claim, hungry, report.is_some() || claim.serial() != known.serial()),
        known: ClaimRecord { cost: only_if(!f.lines.is_on_cooldown(row), known_record.cost), ..known_record },
        ask: match (claim.is_active() || hungry, summary.contains(Summary::RICH) || !claim.is(State::Waiting)) {
            (false, _) => AskRecord::default(),
            (true, true) => AskRecord::of(terms, terms.pool(0).filter(|&first| first != claim.pool()), priority, near),
            (true, false) => AskRecord::of(Plain(claim.cost()), None, priority, near),
        },
        named_gap: 0,
    }
}
