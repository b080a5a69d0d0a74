//! From checked records to an arbiter.

use super::Records;
use super::record::{AgentRecord, AskRecord, ClockRecord, EventRecord, PoolRecord, Record, RowRecord, SavedRow};
use crate::api::ask::Stamp;
use crate::api::handle::{Agent, Lane, Pool};
use crate::api::status::End;
use crate::api::time::Span;
use crate::calls::{publish, spot};
use crate::clock::Clock;
use crate::fight::Fight;
use crate::fit::{self, Want};
use crate::pools::{Losses, Tally, Traits};
use crate::rows::claim::{BARRED, BYPASSED, Claim, ENDED, FollowUp, GROUPED, State};
use crate::rows::lives::Serials;
use crate::rows::record::{Facts, Summary};
use crate::rows::report::Generations;
use crate::rules::offer::Run;
use crate::rules::shove::Closeness;
use crate::rules::{cooldown, lease};
use crate::store::storage::StorageMut;
use crate::store::sync::ALONE;
use crate::tick::remove::for_subtree;
use crate::tick::{file, spans, take_in};

pub(crate) fn load(f: &mut Fight<impl StorageMut>, records: Records<'_>) {
    f.clear();
    let opening = records.clone().flatten().take_while(|record| matches!(record, Record::Clock(_) | Record::Pool(_)));
    let pools = opening.clone().filter_map(|record| if let Record::Pool(pool) = record { Some(pool) } else { None });
    opening.for_each(|record| match record {
        Record::Clock(record) => clock(f, &record),
        Record::Pool(record) => pool(f, &record),
        _ => {}
    });
    // A parent may come after its child, so the trees are built once all pools are in.
    pools.clone().for_each(|pool| f.pools.set_parent(pool.id.into(), pool.parent.checked_sub(1).map(usize::from)));
    pools.clone().filter(|pool| pool.parent == 0).for_each(|root| for_subtree(f, root.id.into(), apply_rules));
    for (id, second) in pools.clone().filter_map(|pool| Some((pool.id.into(), pool.second_parent.checked_sub(1)?))) {
        f.pools.cross(id, second.into());
        spans::entangle(f, id);
    }
    let mut has_orphans = false;
    records.clone().visit(|record| {
        match record {
            Record::Clock(_) | Record::Pool(_) => {}
            Record::Agent(record) => agent(f, record),
            Record::Row(record) => {
                has_orphans |= record.row.ending != 0 && !f.rows.is_live(record.row.index as usize);
                row(f, record);
            }
            Record::Event(record) => event(f, record),
            Record::Next(next) => {
                f.cooldowns.put_next(next.cooldown.into(), f.rows.at(next.index as usize, Lane(next.lane)))
            }
            Record::FollowUp(it) => send_to_back(f, f.rows.at(it.index as usize, Lane(it.lane))),
            Record::Owner(it) => f.ties.set_owner(it.pool.into(), Some(it.index as usize)),
            Record::Key(it) => f.keys.load(&mut f.rows, it.index as usize, it.generation, it.key),
        }
        Some(())
    });
    pools.for_each(|pool| finish_pool(f, &pool));
    if has_orphans {
        records.flatten().for_each(|record| close_orphan(f, &record));
    }
}

/// Format 1 left a removed agent's claims for the tick to close. A successor must find nothing of them.
fn close_orphan(f: &mut Fight<impl StorageMut>, record: &Record) {
    let Record::Row(SavedRow { row: saved, .. }) = record else { return };
    let index = saved.index as usize;
    if saved.ending != 0 && !f.rows.is_live(index) {
        for row in f.rows.of_index(index) {
            take_in::row(f, row);
            f.lines.forget_row(row);
        }
        f.history.keep_generations(&f.rows, &f.pools);
        f.rows.vacate(index);
    }
}

fn clock(f: &mut Fight<impl StorageMut>, record: &ClockRecord) {
    *f.clock = Clock { now: record.now, seed: record.seed };
    f.pools.load_generation(record.generation);
    f.keys.load_generation(record.spawned);
    f.rows.load_serials(Serials { retired: record.retired_turns, first: record.first_serial });
}

fn pool(f: &mut Fight<impl StorageMut>, record: &PoolRecord) {
    let (id, mut traits) = (usize::from(record.id), Traits::empty());
    let Some((kind, rules)) = record.kind().zip(record.rules()) else { return };
    f.pools.occupy(id, kind, &rules);
    traits.set(Traits::OWNS_SLOTS, record.owns_slots);
    traits.set(Traits::BYPASSED, record.bypassed);
    f.pools.add_traits(id, traits);
    f.pools.load_jumps(id, record.jumps);
    f.pools.set_blocked(id, record.blocked);
    f.pools.set_line_mark(id, record.has_line);
    f.pools.load_refill(id, record.refilling, record.refill_at);
    f.pools.set_shut(id, record.shut_until, f.clock.now);
    let pacing = f.pools.pacing(id);
    pacing.opens_at.set(record.opens_at);
    pacing.named_until.set(record.named_until);
    pacing.meter.calm_at.set(record.calm_at);
    f.lapses.runs[id] = Run { count: record.lapse_run, last_at: record.last_lapse };
    if record.abandoned {
        f.ties.abandoned.insert::<ALONE>(id);
    }
}

fn apply_rules(f: &mut Fight<impl StorageMut>, id: usize) {
    let rules = *f.pools.rules(id);
    let rules = f.pools[id].parent().map_or(rules, |parent| rules.following(f.pools.rules(parent)));
    f.pools.set_rules(id, &rules);
    f.contests.reset(&f.pools, id);
}

/// Once all that draws on the pool is in.
fn finish_pool(f: &mut Fight<impl StorageMut>, record: &PoolRecord) {
    let losses = Losses { expiries: record.expiries, steals: record.steals, lapsed: record.lapsed };
    let tally = Tally { peak: record.peak, idle: Span(record.idle), losses, last_turn: record.last_turn };
    f.pools.load_tally(record.id.into(), tally, f.clock.now);
    f.pools.refresh(record.id.into(), f.clock.now);
    // Queries look only at linked pools for what is held.
    f.lines.link(&f.pools, &f.rows, record.id.into(), None);
}

#[inline(always)]
fn agent(f: &mut Fight<impl StorageMut>, record: &AgentRecord) {
    let index = record.index as usize;
    f.rows.load_index(index, record.generation);
    f.rows.of_index(index).for_each(|row| f.rows.set_claim(row, Claim::default().in_state(State::Idle)));
    f.ties.set(index, record.tie.checked_sub(1).map(usize::from));
    f.shoves.set_closeness(
        index,
        Closeness { to: record.close_to, since: record.close_since, next_shove: record.next_shove },
    );
    let mut timers = record.ready_at;
    timers
        .iter_mut()
        .zip(record.held_by)
        .for_each(|(timer, held_by)| *timer = cooldown::timer(*timer, held_by.checked_sub(1)));
    f.cooldowns.load_agent(index, record.cooldown_lanes, record.cooldowns, timers);
}

fn event(f: &mut Fight<impl StorageMut>, record: &EventRecord) {
    let pool = Pool::new(record.pool.into(), record.pool_generation, Lane(record.lane));
    f.log.announce(Agent::new(record.index, record.generation), pool, End::from_code(record.end));
}

fn send_to_back(f: &mut Fight<impl StorageMut>, row: usize) {
    if f.rows.known(row).follow_up() == FollowUp::Waits {
        f.lines.set_follow_up(row, false);
        f.lines.set_follow_up(row, true);
    }
}

#[inline(always)]
fn row(f: &mut Fight<impl StorageMut>, saved: &SavedRow) -> Option<()> {
    let (record, claim, known) = (&saved.row, saved.claim.claim()?, saved.known.claim()?);
    let (index, lane) = (record.index as usize, Lane(record.lane));
    let (row, is_live) = (f.rows.at(index, lane), f.rows.is_live(index));
    if !is_live {
        f.rows.load_index(index, 0);
        f.rows.of_index(index).for_each(|row| f.rows.timers.set(row, 0));
    }
    if lane == Lane::ATTACK {
        // The lanes that have no record are as this one was before its first turn.
        f.rows.set_first_serial(index, known.serial().wrapping_sub(record.turns as u16));
    }
    let marked = if record.barred { claim.with(BARRED, true) } else { claim }.with(ENDED, record.ending != 0);
    f.rows.set_claim(row, if is_live { marked } else { marked.in_state(State::Vacant) });
    past(f, row, record);
    if claim.is_active() || claim.refusal().is_some() {
        ask(f, row, &saved.ask, claim);
    }
    if record.refile {
        f.rows.note::<ALONE>(row, Summary::REFILE);
    }
    if [claim, known].iter().any(|it| it.has(BYPASSED)) || f.rows.is_varied(row) || record.parked {
        [claim, known].iter().filter(|it| it.is_active()).for_each(|it| f.pools.add_traits(it.pool(), Traits::VARIED));
    }
    let is_known = known.is_active() || known.refusal().is_some();
    f.rows.record_mut(row).known = if is_known { known } else { known.serial_alone() };
    if claim.draws() && f.pools.gate(claim.pool()).is_on_the_spot() {
        f.pools.charge_alone(claim, f.clock.now);
        if claim.serial() != known.serial() || claim.pool() != known.pool() {
            // A ticket that is in no list must be in its pool's chain.
            spot::add_to_chain(f, row, claim.pool());
        }
    }
    list(f, row, saved, known);
    if let Some(loss) = record.report() {
        f.rows.set_report(row, loss);
        f.rows.keep_generations(row, Generations { agent: record.report_agent, pool: record.report_pool });
    }
    // Taking in a row that is up to date only sets its timer and its bounds.
    f.rows.changed.insert(row);
    Some(())
}

#[inline(always)]
fn ask(f: &mut Fight<impl StorageMut>, row: usize, saved: &AskRecord, claim: Claim) {
    let Some(terms) = saved.terms(|id| f.pools.handle_or_dead(id)) else { return };
    let (pool, priority, near) = (saved.pool(0).unwrap_or(claim.pool()), saved.priority.cast_signed(), saved.near());
    publish::store_terms(f, row, pool, &terms, Stamp::default().with_extras(priority != 0, near.is_some()));
    f.rows.row(row).set_priority(priority);
    f.rows.row(row).set_near(near.unwrap_or(0));
    let is_live = f.pools.find(f.pools.handle_or_dead(pool)).is_ok();
    if is_live && fit::check_terms(&f.pools, Want { row, pool, terms: &terms, near }).is_err() {
        f.pools.spoil_terms();
    }
    if f.rows.summary(row).contains(Summary::NAMES_PERSONAL) {
        f.cooldowns.note_lane(f.rows.index_of(row), f.rows.lane_of(row));
    }
    if f.rows.summary(row).contains(Summary::UNUSUAL) && !claim.is_ticket() {
        file::note_unusual(f, row);
    }
}

/// All of a row but its claims and its ask.
#[inline(always)]
fn past(f: &mut Fight<impl StorageMut>, row: usize, saved: &RowRecord) {
    let record = f.rows.record_mut(row);
    record.turns.set(saved.turns);
    (record.lapsed, record.longest_wait) = (saved.lapsed, Span(saved.longest_wait));
    (record.since, record.passed, record.missed) = (saved.since, saved.passed, saved.missed);
    (record.robbed, record.patience) = (saved.robbed, saved.patience);
    record.fallbacks.iter().zip(saved.fallbacks).for_each(|(count, saved)| count.set(saved));
    record.finished_at.set(saved.finished_at);
    record.fell_back.set(saved.fell_back);
    for (fact, holds) in [
        (Facts::SENIOR, saved.senior),
        (Facts::LAPSED, saved.offer_lapsed),
        (Facts::FOLLOWED_UP, saved.followed_up),
        (Facts::OFFER_TIMED, saved.offer_timed),
        (Facts::OFFER_FELL_BACK, saved.offer_fell_back),
        (Facts::OFFER_EXCLUSIVE, saved.offer_exclusive),
        (Facts::OFFER_NAMES_PERSONAL, saved.offer_names_personal),
        (Facts::OFFER_NAMES_SHARED, saved.offer_cooldowns != [0; 3]),
    ] {
        record.facts.set(fact, holds);
    }
    let entry = f.lines.entry_mut(row);
    (entry.arrival, entry.last_turn) = (saved.arrival, saved.last_turn);
    f.rows.set_time(row, saved.time);
    f.rows.record(row).barred_until.set(saved.barred_until);
    if saved.reissue_at != 0 {
        f.rows.delay_reissue::<ALONE>(row, saved.reissue_at);
    }
    saved.ending().inspect(|&ending| f.rows.set_ending(row, ending));
}

/// Puts a known claim where the tick would have it.
#[inline(always)]
fn list(f: &mut Fight<impl StorageMut>, row: usize, saved: &SavedRow, known: Claim) {
    let (record, pool, now) = (&saved.row, known.pool(), f.clock.now);
    if let Some((_, at)) = known.refusal() {
        take_in::list_as_hungry(f, row, at);
    } else if known.is(State::Waiting) {
        f.rows.remind(row, lease::gives_up_at(&f.rows, row));
        match record.parked {
            true => file::park(f, row, record.time, record.parked_on.checked_sub(1).map(usize::from)),
            false => file::line_up(f, row, pool),
        }
    } else if known.draws() {
        f.lines.add_holder(pool, row);
        if !f.pools.gate(pool).is_on_the_spot() {
            f.pools.charge_alone(known, now);
        }
        f.pools.pacing(pool).named_until.raise::<ALONE>(Span(saved.named_gap).after(now));
    }
    if known.is_ticket() {
        f.rows.remind(row, 0);
        if known.follow_up() == FollowUp::Waits {
            f.lines.set_follow_up(row, true);
        }
    } else if known.is(State::Offered) {
        if known.has(GROUPED) {
            f.lines.unsettled.insert::<ALONE>(pool);
        }
        f.pools.count_offer(known, record.offer_exclusive, true, now);
        f.lines.set_offer_number(row, record.offer_number, if record.offer_timed { record.offered_at } else { now });
        if record.offer_timed {
            f.lines.set_offered_at(row, record.offered_at);
            // Once the offer is answered, the stored terms may be another ask's.
            let is_open = f.rows.claim(row).is(State::Offered);
            let gives_up_at = if is_open { lease::gives_up_at(&f.rows, row) } else { record.offer_ends };
            f.rows.timers.set(row, record.offer_ends.min(gives_up_at));
        }
        for id in record.offer_cooldowns.into_iter().filter_map(|bits| bits.checked_sub(1)) {
            f.cooldowns.offer(&mut f.pools, id.into(), row, now);
        }
    }
}
