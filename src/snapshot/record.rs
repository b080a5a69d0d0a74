//! The records of an arbiter's snapshot, format version 1. `docs/snapshots.md` specifies them.
//!
//! A record is a head word, then its fields that are not zero. Each field below is one word, in this order.

use super::frame::{Reader, SnapshotError, Writer};
use crate::state::marks::ones;
use crate::types::handle::{Lane, Slots};
use crate::types::rules::{Gaps, Grant, LookAhead, Order, PoolRules, Pressure, Shove, Steal};
use crate::types::terms::Terms;
use crate::types::time::{Delay, Span};

/// The low byte of a head word is the kind. Each bit above it says that a field is present.
const KIND_BITS: u32 = 8;

macro_rules! records {
    ($($(#[$doc:meta])* $kind:literal $name:ident { $($field:ident),* $(; $array:ident: $len:expr)? })*) => {
        $($(#[$doc])*
        #[derive(Clone, Copy, Default)]
        pub(super) struct $name {
            $(pub $field: u64,)*
            $(pub $array: [u64; $len],)?
        }

        impl $name {
            #[inline(always)]
            pub fn write(&self, writer: &mut Writer<'_>) {
                let fields = || [$(self.$field),*].into_iter()$(.chain(self.$array))?;
                let present = fields().enumerate().fold(0, |bits, (at, field)| bits | u64::from(field != 0) << at);
                writer.put(present << KIND_BITS | $kind);
                fields().for_each(|field| if field != 0 { writer.put(field) });
            }

            #[inline(always)]
            fn read(present: u64, reader: &mut Reader<'_>) -> Option<Self> {
                let mut fields = [0; size_of::<Self>() / 8];
                for at in ones(present) {
                    *fields.get_mut(at)? = reader.next()?;
                }
                let [$($field),* $(, $array @ ..)?] = fields;
                Some(Self { $($field),* $(, $array)? })
            }
        })*

        #[allow(clippy::large_enum_variant, clippy::enum_variant_names, reason = "one for each struct, read one at a time")]
        pub(super) enum Record {
            $($name($name),)*
        }

        impl Record {
            /// The next record, or `None` at the end.
            #[inline(always)]
            pub fn read(reader: &mut Reader<'_>) -> Result<Option<Self>, SnapshotError> {
                let Some(head) = reader.next() else { return Ok(None) };
                let record = match head as u8 {
                    $($kind => $name::read(head >> KIND_BITS, reader).map(Self::$name),)*
                    _ => None,
                };
                record.map(Some).ok_or(SnapshotError::Inconsistent)
            }
        }
    };
}

records! {
    /// Once, first.
    1 ClockRecord { now, ticks, seed, generation }
    /// Each pool and cooldown, by row.
    2 PoolRecord {
        id, generation, parent, flags, blocked, opens_at, shut_until, calm_at, refilling, refill_at, last_grant, peak,
        idle_clock, expiries, steals; rules: RULE_WORDS
    }
    /// Each agent, by index, followed by its rows.
    3 AgentRecord { index, generation, close_to, close_since, next_shove, cooldowns; ready_at: 4 }
    /// Each row that has anything in it, by index and then lane.
    4 RowRecord {
        index, lane, claim, booked, booked_generation, since, last_grant, key_tier, key_time, key_serial, flags, passed,
        ending, report, report_generation, laps, renewed_at, finished_at, reissue_at, barred_until, longest_wait;
        terms: Terms::WORDS
    }
    /// Each event of the last tick, in order.
    5 EventRecord { index, generation, what }
    /// Each shared cooldown that is kept for a waiter, by row.
    6 KeepRecord { id, index, lane, key_tier, key_time, key_serial, since, until }
}

/// [`PoolRecord::flags`].
pub(super) mod pool_flag {
    pub const SHARED_COOLDOWN: u64 = 1;
    pub const PERSONAL_COOLDOWN: u64 = 1 << 1;
    pub const OWNS_SLOTS: u64 = 1 << 2;
    pub const BYPASSED: u64 = 1 << 3;
    pub const IDLE: u64 = 1 << 4;
    pub const LINE: u64 = 1 << 5;
}

/// [`RowRecord::flags`].
pub(super) mod row_flag {
    pub const PARKED: u64 = 1;
    /// The next tick must file this waiter again.
    pub const CHANGED: u64 = 1 << 1;
    /// The claim on the books is that of an agent who has been removed.
    pub const REPLACED: u64 = 1 << 2;
}

const RULE_WORDS: usize = 22;

/// A list of small fields as one word, from the low end: each is a value and its width.
fn pack<const N: usize>(fields: [(u64, u32); N]) -> u64 {
    fields.into_iter().rev().fold(0, |word, (value, width)| word << width | value)
}

fn unpack<const N: usize>(mut word: u64, widths: [u32; N]) -> [u64; N] {
    widths.map(|width| {
        let value = word & !(u64::MAX << width);
        word >>= width;
        value
    })
}

pub(super) fn rules_to_words(rules: &PoolRules) -> [u64; RULE_WORDS] {
    let (meter, steal, shove) = (rules.pressure, rules.steal, rules.shove);
    let present = [rules.locked_lease.is_some(), rules.reissue.is_some(), meter.is_some(), steal.is_some()];
    let meter = meter.unwrap_or(Pressure { high: 0, low: 0, decay: Span::ZERO });
    let steal = steal.unwrap_or(Steal { margin: 0, after: Span::ZERO });
    let supply = pack([
        (rules.slots.bits().into(), 32),
        (rules.capacity.into(), 16),
        (rules.lane.0.into(), 4),
        (rules.supports.map_or(0, |lane| u64::from(lane.0) + 1), 4),
        (rules.grant as u64, 2),
        (rules.order as u64, 2),
        (pack(present.map(|is| (is.into(), 1))), 4),
    ]);
    let LookAhead { waiters, passes } = rules.look_ahead;
    let counts = pack([(waiters.into(), 16), (passes.into(), 16), (meter.high.into(), 16), (meter.low.into(), 16)]);
    let margins = pack([(steal.margin.into(), 32), (shove.within.into(), 32)]);
    let [locked, reissue] = [rules.locked_lease, rules.reissue].map(Option::unwrap_or_default);
    let spans =
        [rules.lease, locked, rules.pickup, reissue, rules.refill, meter.decay, steal.after, shove.after, shove.rest];
    let gaps = rules.gaps.all().into_iter().flat_map(|gap| [gap.min, gap.max]);
    let mut words = [supply, counts, margins].into_iter().chain(spans.into_iter().chain(gaps).map(|span| span.0));
    core::array::from_fn(|_| words.next().unwrap_or(0))
}

pub(super) fn rules_from_words(words: &[u64; RULE_WORDS]) -> Option<PoolRules> {
    let [supply, counts, margins, times @ ..] = *words;
    let [lease, locked, pickup, reissue, refill, decay, safe_for, after, rest, gaps @ ..] = times.map(Span);
    let [slots, capacity, lane, supports, grant, order, present] = unpack(supply, [32, 16, 4, 4, 2, 2, 4]);
    let [has_locked, has_reissue, has_meter, has_steal] = unpack(present, [1; 4]).map(|bit| bit != 0);
    let [waiters, passes, high, low] = unpack(counts, [16; 4]).map(|count| count as u16);
    let [margin, within] = unpack(margins, [32; 2]).map(|margin| margin as u32);
    let [grant_gap, release, revoke, removal, expiry] = gaps.as_chunks().0 else { return None };
    let [grant_gap, release, revoke, removal, expiry] =
        [grant_gap, release, revoke, removal, expiry].map(|&[min, max]| Delay { min, max });
    Some(PoolRules {
        capacity: capacity as u16,
        slots: Slots::from_bits_retain(slots as u32),
        lane: Lane(lane as u8),
        grant: *[Grant::AtTick, Grant::SpotOrQueue, Grant::SpotOrRefuse].get(grant as usize)?,
        order: *[Order::Fair, Order::FirstCome, Order::StrictPriority].get(order as usize)?,
        look_ahead: LookAhead { waiters, passes: passes.try_into().ok()? },
        lease,
        locked_lease: has_locked.then_some(locked),
        pickup,
        reissue: has_reissue.then_some(reissue),
        gaps: Gaps { grant: grant_gap, release, revoke, removal, expiry },
        refill,
        pressure: has_meter.then_some(Pressure { high, low, decay }),
        steal: has_steal.then_some(Steal { margin, after: safe_for }),
        shove: Shove { within, after, rest },
        supports: supports.checked_sub(1).map(|lane| Lane(lane as u8)),
    })
}
