//! Reading format version 1 as today's records. `docs/snapshot-format.md` has its layout.
//!
//! That release had no offers: a grant started its turn at once, so one that was yet to be picked up loads as a ticket.
//! Nothing was inherited, so every setting loads as set.

use super::record::{
    AgentRecord, AskRecord, ClaimRecord, ClockRecord, EventRecord, Kind, NextRecord, PoolRecord, Record, RowRecord,
    SavedRow, records,
};
use super::rules::{RULE_WORDS, from_words, to_words, unpack};
use crate::api::inherit::Setting;
use crate::api::rules::PoolRules;
use crate::envelope::Reader;

records! {
    1 OldClock { now: u64, ticks: u64, seed: u64, generation: u32 }
    2 OldPool {
        id: u16, generation: u32, parent: u16, flags: u8, blocked: u32, opens_at: u64, shut_until: u64, calm_at: u64,
        refilling: u16, refill_at: u64, last_grant: u64, peak: u16, idle_clock: u64, expiries: u32, steals: u32,
        rules: [u64; RULE_WORDS],
    }
    3 OldAgent {
        index: u32, generation: u32, close_to: u32, close_since: u64, next_shove: u64, cooldowns: u64, ready_at: [u64; 4],
    }
    4 OldRow {
        index: u32, lane: u8, claim: u64, known: u64, known_generation: u32, since: u64, last_grant: u64,
        key_tier: u32, key_time: u64, key_serial: u64, flags: u8, passed: u8, ending: u64, report: u64,
        report_generation: u32, laps: u16, renewed_at: u64, finished_at: u64, reissue_at: u64, barred_until: u64,
        longest_wait: u64, terms: [u64; 10],
    }
    5 OldEvent { index: u32, generation: u32, what: u64 }
    6 OldKeep { id: u16, index: u32, lane: u8, key_tier: u32, key_time: u64, key_serial: u64, since: u64, until: u64 }
}

#[derive(Clone, Default)]
pub(super) struct Migration {
    clock: OldClock,
}

impl Migration {
    #[inline(never)]
    pub fn read(&mut self, head: u64, body: &mut Reader<'_>) -> Option<Record> {
        Some(match head as u8 {
            OldClock::KIND => {
                self.clock = Kind::read(head, body)?;
                let OldClock { now, seed, generation, .. } = self.clock;
                Record::Clock(ClockRecord { now, seed, generation, ..ClockRecord::default() })
            }
            OldPool::KIND => Record::Pool(self.pool(Kind::read(head, body)?)?),
            OldAgent::KIND => Record::Agent(agent(Kind::read(head, body)?)),
            OldRow::KIND => Record::Row(self.row(Kind::read(head, body)?)?),
            OldEvent::KIND => {
                let OldEvent { index, generation, what } = Kind::read(head, body)?;
                Record::Event(EventRecord { index, generation, ..event(what) })
            }
            _ => {
                let OldKeep { id, index, lane, .. } = Kind::read(head, body)?;
                Record::Next(NextRecord { cooldown: id, index, lane })
            }
        })
    }

    /// A grant was numbered by its tick and its place in it. This keeps their order, and brings them near the clock.
    fn turn(&self, grant: u64) -> u64 {
        let frame = (self.clock.now / self.clock.ticks.max(1)).max(1 << 16);
        (grant >> 24).saturating_mul(frame).saturating_add(grant & 0xFF_FFFF).min(i64::MAX as u64)
    }

    fn pool(&self, old: OldPool) -> Option<PoolRecord> {
        let [kind, owns_slots, bypassed, is_idle, has_line, unknown] = unpack(old.flags.into(), [2, 1, 1, 1, 1, 2]);
        let OldPool { id, generation, parent, blocked, opens_at, shut_until, calm_at, refilling, refill_at, .. } = old;
        let OldPool { peak, expiries, steals, mut rules, .. } = old;
        if kind != 0 {
            // A cooldown has the default rules, and the default look-ahead was another.
            let look_ahead = PoolRules::default().look_ahead;
            rules = to_words(&PoolRules { look_ahead, ..from_words(&rules, 0)? });
        }
        (unknown == 0).then(|| PoolRecord {
            kind: kind as u8,
            owns_slots: owns_slots != 0,
            bypassed: bypassed != 0,
            has_line: has_line != 0,
            last_turn: self.turn(old.last_grant),
            idle: if is_idle != 0 { self.clock.now.wrapping_sub(old.idle_clock) } else { old.idle_clock },
            own_settings: Setting::ALL.iter().filter(|_| kind == 0).map(|setting| setting.bit()).sum(),
            id,
            generation,
            parent,
            blocked,
            opens_at,
            shut_until,
            calm_at,
            refilling,
            refill_at,
            peak,
            expiries,
            steals,
            rules,
            ..PoolRecord::default()
        })
    }

    fn row(&self, old: OldRow) -> Option<SavedRow> {
        let ((claim, [plain, barred, ended]), (known, _)) = (claim(old.claim)?, claim(old.known)?);
        let [parked, refile, replaced, unknown] = unpack(old.flags.into(), [1, 1, 1, 5]).map(|flag| flag != 0);
        let (report, was_ticket, [end, named_gap]) =
            (event(old.report), known.state >= HELD, unpack(old.ending, [8, 56]));
        // With no known claim, how the first claim ended was not kept, and makes no difference.
        let ending = if ended && known.state == 0 { WITHDRAWN } else { end as u8 };
        let turns = (u32::from(old.laps) << 16 | u32::from(claim.serial))
            .wrapping_sub(claim.serial.wrapping_sub(known.serial).into());
        let OldRow { index, lane, longest_wait, finished_at, passed, reissue_at, barred_until, .. } = old;
        let since = if known.state == 0 { self.clock.now } else { old.since };
        let row = RowRecord {
            last_turn: self.turn(if known.state == WAITING && !parked { old.key_serial } else { old.last_grant }),
            arrival: since,
            time: if parked { old.key_time } else { old.renewed_at },
            refile: refile || known.state == WAITING && claim.state == WAITING && claim != known,
            ending_of_ticket: ended && was_ticket,
            ending_names_gap: named_gap != 0,
            report: report.end,
            report_of_ticket: was_ticket && !replaced && ending == report.end,
            report_agent: old.report_generation,
            report_pool: report.pool_generation,
            index,
            lane,
            longest_wait,
            finished_at,
            passed,
            reissue_at,
            barred_until,
            since,
            turns,
            barred,
            parked,
            ending,
            ..RowRecord::default()
        };
        let ask = match claim.state {
            0 => AskRecord::default(),
            _ if plain => AskRecord { costs: [claim.cost, 0, 0, 0], ..AskRecord::default() },
            _ => ask(old.terms)?,
        };
        let claim = if report.end == 0 { claim } else { ClaimRecord { pool: report.pool, ..claim } };
        (!unknown && (report.end == 0 || report.lane == lane)).then_some(SavedRow {
            row,
            claim,
            known,
            ask,
            named_gap: named_gap.saturating_sub(1),
        })
    }
}

const WAITING: u8 = 1;
const HELD: u8 = 3;
const WITHDRAWN: u8 = 2;

fn agent(old: OldAgent) -> AgentRecord {
    let OldAgent { index, generation, close_to, close_since, next_shove, ready_at, .. } = old;
    let cooldowns = unpack(old.cooldowns, [16; 4]).map(|bits| bits as u16);
    AgentRecord { index, generation, close_to, close_since, next_shove, cooldowns, ready_at, ..AgentRecord::default() }
}

/// A pool's handle with an end in it.
fn event(what: u64) -> EventRecord {
    let [generation, pool, end, lane] = unpack(what, [32, 16, 8, 8]);
    EventRecord {
        pool_generation: generation as u32,
        pool: pool as u16,
        end: end as u8,
        lane: lane as u8,
        ..EventRecord::default()
    }
}

/// A claim, and whether it is plain, barred and ended.
fn claim(word: u64) -> Option<(ClaimRecord, [bool; 3])> {
    let [state, plain, unknown, barred, ended, bypassed, choice, slot, cost, pool, serial] =
        unpack(word, [3, 1, 1, 1, 1, 1, 2, 6, 16, 16, 16]);
    let state = *[0, 0, WAITING, HELD, HELD, HELD + 1].get(state as usize).filter(|_| unknown == 0)?;
    let (cost, lost) = if state == 0 { (0, cost.try_into().ok()?) } else { (cost as u16, 0) };
    let (serial, pool, choice, slot, bypassed) = (serial as u16, pool as u16, choice as u8, slot as u8, bypassed != 0);
    let claim = ClaimRecord { state, serial, pool, cost, choice, slot, bypassed, lost, ..ClaimRecord::default() };
    Some((claim, [plain, barred, ended].map(|flag| flag != 0)))
}

fn ask([first, second, lease, give_up_after, choices @ .., slots_low, slots_high]: [u64; 10]) -> Option<AskRecord> {
    let [priority, max_cost, _fallbacks, unknown] = unpack(first, [32, 16, 2, 14]);
    let [preferred, near] = unpack(second, [32, 32]).map(|half| half as u32);
    let ([a, b], [c, d]) = (unpack(slots_low, [32; 2]), unpack(slots_high, [32; 2]));
    let choices = choices.map(|choice| unpack(choice, [16; 4]).map(|part| part as u16));
    (unknown == 0).then(|| AskRecord {
        priority: priority as u32,
        max_cost: max_cost as u16,
        costs: choices.map(|[cost, ..]| cost),
        slots: [a, b, c, d].map(|slots| slots as u32),
        cooldowns: choices.map(|[_, cooldowns @ ..]| cooldowns),
        near,
        preferred,
        lease,
        give_up_after,
        ..AskRecord::default()
    })
}
