//! A pool's rules as words. Both format versions lay them out so, and version 2 has fields for the later ones.

use super::record::PoolRecord;
use crate::api::handle::{Lane, Slots};
use crate::api::inherit::{Origins, Setting};
use crate::api::rules::{Gaps, Grant, LookAhead, Order, PoolRules, Pressure, Scope, Shove, Steal};
use crate::api::time::{Delay, Span};
use crate::pools::Kind;

pub(super) const RULE_WORDS: usize = 22;

/// A list of small fields as one word, from the low end: each is a value and its width.
fn pack<const N: usize>(fields: [(u64, u32); N]) -> u64 {
    fields.into_iter().rev().fold(0, |word, (value, width)| word << width | value)
}

pub(super) fn unpack<const N: usize>(mut word: u64, widths: [u32; N]) -> [u64; N] {
    widths.map(|width| {
        let value = word & !(u64::MAX << width);
        word >>= width;
        value
    })
}

pub(super) fn to_words(rules: &PoolRules) -> [u64; RULE_WORDS] {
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

/// `own` has a bit for each [`Setting`] that the pool sets itself.
pub(super) fn from_words(words: &[u64; RULE_WORDS], own: u16) -> Option<PoolRules> {
    let [supply, counts, margins, times @ ..] = *words;
    let [lease, locked, pickup, reissue, refill, decay, safe_for, after, rest, gaps @ ..] = times.map(Span);
    let [slots, capacity, lane, supports, grant, order, present] = unpack(supply, [32, 16, 4, 4, 2, 2, 4]);
    let [has_locked, has_reissue, has_meter, has_steal] = unpack(present, [1; 4]).map(|bit| bit != 0);
    let [waiters, passes, high, low] = unpack(counts, [16; 4]).map(|count| count as u16);
    let [margin, within] = unpack(margins, [32; 2]).map(|margin| margin as u32);
    let [grant_gap, release, revoke, removal, expiry] = gaps.as_chunks().0 else { return None };
    let [grant_gap, release, revoke, removal, expiry] =
        [grant_gap, release, revoke, removal, expiry].map(|&[min, max]| Delay { min, max });
    let rules = PoolRules {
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
        minimum: 0,
        headroom: 0,
        interrupt: false,
        together: 1,
        shuffle: Span::ZERO,
        lease_spread: Span::ZERO,
        reissue_spread: Span::ZERO,
        refill_spread: Span::ZERO,
        origins: Origins::NONE,
    };
    let set = Setting::ALL.iter().filter(|setting| own & setting.bit() != 0);
    let rules = set.fold(rules, |rules, &setting| rules.setting(setting));
    // That refuses any bit that means nothing.
    (to_words(&rules) == *words && rules.origins.own == own).then_some(rules)
}

/// From 1.
const COOLDOWNS: [(Scope, bool); 4] =
    [(Scope::Shared, false), (Scope::Personal, false), (Scope::Shared, true), (Scope::Personal, true)];

impl PoolRecord {
    /// All of a record that follows from what kind of row it is, and from its rules.
    pub(super) fn of(kind: Kind, rules: &PoolRules) -> Self {
        let (kind, generation) = match kind {
            Kind::Pool { generation } => (0, generation),
            Kind::Cooldown { scope, from_end } => {
                (COOLDOWNS.iter().take_while(|&&it| it != (scope, from_end)).count() + 1, 0)
            }
        };
        let PoolRules { minimum, headroom, interrupt, together, shuffle, origins, .. } = *rules;
        let spreads = [rules.lease_spread, rules.reissue_spread, rules.refill_spread].map(|spread| spread.0);
        let (partners, shuffle, own_settings, rules) =
            (together.wrapping_sub(1), shuffle.0, origins.own, to_words(rules));
        let kind = kind as u8;
        Self {
            kind,
            generation,
            own_settings,
            rules,
            minimum,
            headroom,
            interrupt,
            partners,
            spreads,
            shuffle,
            ..Self::default()
        }
    }

    pub(super) fn kind(&self) -> Option<Kind> {
        let Some(at) = self.kind.checked_sub(1) else { return Some(Kind::Pool { generation: self.generation }) };
        COOLDOWNS.get(usize::from(at)).map(|&(scope, from_end)| Kind::Cooldown { scope, from_end })
    }

    pub(super) fn rules(&self) -> Option<PoolRules> {
        let Self { minimum, headroom, interrupt, .. } = *self;
        let (together, shuffle) = (self.partners.checked_add(1)?, Span(self.shuffle));
        let [lease_spread, reissue_spread, refill_spread] = self.spreads.map(Span);
        Some(PoolRules {
            lease_spread,
            reissue_spread,
            refill_spread,
            minimum,
            headroom,
            interrupt,
            together,
            shuffle,
            ..from_words(&self.rules, self.own_settings)?
        })
    }
}
