//! The values that dice stand for, and the rules and terms made of them.

use core::time::Duration;

use combat_tokens::{Cooldown, Delay, Gaps, Grant, Lane, Order, Pool, PoolRules, Scope, Slots, Span};

use super::call::{Choice, Terms};
use super::script::{AskDice, Die, Feature, Further, RuleDice, bits};

#[derive(Clone, Copy)]
pub struct Palette {
    pub frames: &'static [Duration],
    pub times: &'static [Duration],
    pub capacities: &'static [u16],
    pub costs: &'static [u16],
    pub priorities: &'static [i32],
    pub margins: &'static [u32],
    pub slots: &'static [u32],
    /// Whether a root may have slots, which leaves none for the pools below it.
    pub slotted_roots: bool,
    /// The lengths of bouts, in frames.
    pub bouts: &'static [u32],
    pub grants: &'static [Grant],
    pub scopes: &'static [Scope],
    /// Whether gaps and cooldowns may be ranges, which the reference model does not draw from.
    pub ranges: bool,
    /// Of the features that a script's dice chose, those that it gets.
    pub features: fn(u32) -> u32,
    /// The further rules that a script's dice may choose, and those that it gets anyway.
    pub further: (u8, u8),
}

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Just short of a sixtieth of a second, as a game would give it.
const SIXTIETH: Duration = Duration::from_nanos(16_666_666);

impl Palette {
    /// Multiples of one frame, so that deadlines and keys tie.
    pub const SMALL: Self = Self {
        frames: &[ms(10), ms(10), ms(10), ms(10), ms(0), ms(20), ms(5), ms(10), ms(10), ms(100), ms(30)],
        times: &[ms(10), ms(20), ms(30), ms(0), ms(50), ms(25), ms(200)],
        capacities: &[1, 2, 3, 4, 2, 3, 1, 6, 4, 5, 0, 40, u16::MAX],
        costs: &[1, 2, 1, 3, 2, 1, 4, 20, 1],
        priorities: &[0, 10, 20, -10, 0, 5, 1_000],
        margins: &[0, 0, 5, 10],
        slots: &[0b11, 0b111, 0b1, 0b110, 0b1111, 0b1010, 0b10_0101],
        slotted_roots: true,
        bouts: &[1, 0, 2, 1, 0, 5],
        grants: &[Grant::AtTick, Grant::SpotOrQueue, Grant::SpotOrRefuse, Grant::SpotOrQueue],
        scopes: &[Scope::Personal, Scope::Shared, Scope::Personal],
        ranges: false,
        features: |chosen| chosen,
        further: (0, 0),
    };

    pub const RANGED: Self = Self { ranges: true, ..Self::SMALL }.and_further(0);

    /// With the further rules that a script's dice choose, and always those in `always`.
    pub const fn and_further(self, always: u8) -> Self {
        Self { further: (u8::MAX, always), ..self }
    }

    /// Trees in which large asks often just miss, and little else goes on: the hard case for look-ahead.
    pub const TIGHT: Self = Self {
        capacities: &[3, 5, 4, 3, 6],
        costs: &[1, 3, 1, 3, 2],
        features: |chosen| {
            use Feature::*;
            bits(&[Nesting, Costs, LookAhead])
                | chosen & chosen >> 9 & bits(&[Slots, Priorities, Steal, Fallbacks, Cooldowns, Spot])
        },
        ..Self::SMALL
    };

    /// The same with slots in the children, so that a waiter needs a slot below and room above at once.
    pub const NESTED_SLOTS: Self = Self {
        slotted_roots: false,
        bouts: &[2, 0, 8, 4],
        features: |chosen| (Self::TIGHT.features)(chosen) | bits(&[Feature::Slots]),
        ..Self::TIGHT
    };

    /// Small pools with no line, in which turns go round only by yielding.
    pub const NO_LINE: Self = Self {
        capacities: &[1, 2, 3, 2, 4],
        grants: &[Grant::SpotOrRefuse],
        scopes: &[Scope::Shared, Scope::Personal, Scope::Shared],
        features: |chosen| {
            use Feature::*;
            bits(&[Spot, Pauses]) | chosen & !bits(&[Reissue, Refill, Pressure, Readiness]) | chosen & chosen >> 7
        },
        ..Self::SMALL
    };

    /// Long lines for little, where someone would starve: of a first choice, of a shared cooldown, or by theft.
    pub const SCARCE: Self = Self {
        times: &[ms(10), ms(20), ms(0), ms(30), ms(10)],
        capacities: &[2, 3, 1, 4, 3],
        costs: &[2, 1, 3, 1, 2],
        priorities: &[0, 10, 0, 1_000, -1_000],
        bouts: &[2, 8, 4, 24],
        grants: &[Grant::AtTick, Grant::SpotOrQueue, Grant::AtTick],
        scopes: &[Scope::Shared, Scope::Shared, Scope::Shared, Scope::Personal],
        features: |chosen| {
            use Feature::*;
            let often = bits(&[Nesting, Slots, Fallbacks, Cooldowns, Steal, LookAhead, Spot, Pauses]);
            bits(&[Costs, Priorities]) | chosen & (often | chosen >> 5 & chosen >> 8)
        },
        ..Self::SMALL
    };

    /// For the `model` fuzz target: any that the reference model can play, and half the time with the further rules.
    pub fn modelled(die: Die) -> Self {
        let palette = die.of(&[
            Self::SMALL,
            Self::SMALL,
            Self::TIGHT,
            Self::EDGES,
            Self::NESTED_SLOTS,
            Self::SCARCE,
            Self::NO_LINE,
        ]);
        if die.is_high() { palette.and_further(0) } else { palette }
    }

    /// The edges of every type.
    pub const EXTREME: Self = Self {
        frames: &[ms(10), ms(0), Duration::from_nanos(1), Duration::MAX, ms(10_000), ms(1 << 31), SIXTIETH],
        times: &[
            ms(10),
            ms(0),
            Duration::from_nanos(1),
            Duration::MAX,
            Duration::from_nanos(u64::MAX - 1),
            ms(1 << 43),
        ],
        capacities: &[u16::MAX, 1, 0, u16::MAX - 1, 1 << 15, 2, u16::MAX],
        costs: &[1, u16::MAX, 1 << 15, (1 << 15) - 1, u16::MAX - 1],
        priorities: &[0, i32::MAX, i32::MIN, -1, 1],
        margins: &[0, u32::MAX, u32::MAX - 1, 1 << 31],
        slots: &[u32::MAX, 1 << 31, 1 << 31 | 1, u32::MAX >> 1, 1],
        ..Self::RANGED
    };

    /// Those edges that the model shares. Its pressure meter, unlike the library's, has no 584-year limit.
    pub const EDGES: Self = Self {
        times: &[ms(10), ms(0), Duration::from_nanos(1), Duration::MAX, ms(1 << 40)],
        ranges: false,
        features: |chosen| chosen & !bits(&[Feature::Pressure]),
        ..Self::EXTREME
    };
}

/// A palette, and the features that one script uses.
#[derive(Clone, Copy)]
pub struct Style {
    pub palette: Palette,
    pub features: u32,
    pub further: u8,
}

impl Style {
    pub fn new(palette: Palette, features: u32, further: u8) -> Self {
        let further = further & palette.further.0 | palette.further.1;
        let needs = [(Further::SeveralPools, Feature::Fallbacks), (Further::Timers, Feature::Cooldowns)];
        let needed: Vec<_> = needs.iter().filter(|(rule, _)| further & rule.bit() != 0).map(|need| need.1).collect();
        Self { palette, features: (palette.features)(features) | bits(&needed), further }
    }

    pub fn uses(self, rule: Further) -> bool {
        self.further & rule.bit() != 0
    }

    pub fn has(self, feature: Feature) -> bool {
        self.features >> feature as u32 & 1 == 1
    }

    /// The die, for half of the throws in a script that has the feature.
    pub fn maybe(self, feature: Feature, die: Die) -> Option<Die> {
        (self.has(feature) && die.is_high()).then_some(die)
    }

    pub fn time(self, die: Die) -> Duration {
        die.of(self.palette.times)
    }

    pub fn delay(self, die: Die) -> Delay {
        let (one, other) = (self.time(die), self.time(Die(die.0 / 8)));
        match self.palette.ranges {
            false => one.into(),
            true if die.is_rare() => (one..=other).into(),
            true => (one.min(other)..=one.max(other)).into(),
        }
    }

    /// Rules that mostly agree with the parent's, or leave a setting to it.
    pub fn rules(self, dice: RuleDice, parent: Option<PoolRules>) -> PoolRules {
        let span = |feature, die| self.maybe(feature, die).map(|die| Span::new(self.time(die)));
        let mut rules = PoolRules::budget(dice.capacity.of(self.palette.capacities));
        if let Some(die) =
            self.maybe(Feature::Slots, dice.slots).filter(|_| parent.is_some() || self.palette.slotted_roots)
        {
            rules.slots = Slots::from_bits_retain(die.of(self.palette.slots));
        }
        let kin = parent.filter(|_| !dice.order.is_rare());
        rules = match kin {
            None => self.tree_rules(rules, dice),
            Some(_) if dice.manner.is_high() => rules,
            Some(parent) => rules.lane(parent.lane).grant(parent.grant).order(parent.order),
        };
        let tree = kin.unwrap_or(rules);
        if tree.grant != Grant::SpotOrRefuse || dice.grant.0 >= 224 {
            rules = self.line_rules(rules, dice);
        }
        rules.lease = span(Feature::Leases, dice.lease).unwrap_or(rules.lease);
        if self.has(Feature::Leases) && dice.manner.below(4) == 0 {
            // Through the builder, even the default is the pool's own.
            rules = rules.lease(rules.lease.into());
        }
        rules.locked_lease = span(Feature::Leases, dice.locked_lease);
        rules.reissue = span(Feature::Reissue, dice.reissue);
        rules.refill = span(Feature::Refill, dice.refill).unwrap_or_default();
        let [grant, release, revoke, removal, expiry] =
            dice.gaps.map(|die| self.maybe(Feature::Gaps, die).map_or(Delay::NONE, |die| self.delay(die)));
        rules.gaps = Gaps { grant, release, revoke, removal, expiry };
        if let Some(die) = self.maybe(Feature::Pressure, dice.pressure[0]) {
            let high = die.of(self.palette.capacities);
            rules = rules.pressure(high, high / dice.pressure[1].of(&[2, 3, 100]), self.time(dice.pressure[2]));
        }
        if let Some(die) = self.maybe(Feature::Supports, dice.supports) {
            // Mostly, the first two lanes support each other.
            rules.supports = Some(if die.0 >= 224 { lane(die) } else { Lane((tree.lane.0 == 0).into()) });
        }
        rules = self.further_rules(rules, tree.grant, dice.further);
        if dice.manner.below(3) == 0 {
            return rules;
        }
        rules.shove(dice.shove[0].of(&[1_000, 1_000, 0, u32::MAX]), self.time(dice.shove[0]), self.time(dice.shove[1]))
    }

    /// Sets the further rules, mostly to values that make sense with the others.
    pub fn further_rules(self, rules: PoolRules, grant: Grant, die: Die) -> PoolRules {
        let throw = |rule, salt| Some(die.mixed(salt)).filter(|die| self.uses(rule) && die.0 >= 96);
        let units = |rule, salt| throw(rule, salt).map_or(0, |die| die.of(self.palette.costs));
        let may_line_up = grant != Grant::SpotOrRefuse || die.0 >= 240;
        let slots = if rules.slots.is_empty() { 8 } else { rules.slots.bits().count_ones() as u16 };
        let together = match throw(Further::Groups, 0).filter(|die| may_line_up && die.0 >= 144) {
            Some(die) if die.0 >= 248 => die.of(&[0, 9, 8, 2]),
            Some(die) => die.of(&[2, 2, 3, 2]).min(rules.capacity).min(slots).max(1) as u8,
            None => 1,
        };
        rules
            .together(together)
            .minimum(units(Further::Minimum, 1))
            .headroom(units(Further::Urgency, 2))
            .interrupt(may_line_up && throw(Further::Urgency, 3).is_some())
            .shuffle(throw(Further::Shuffle, 4).map_or(Duration::ZERO, |die| self.time(die)))
    }

    /// Adds what a whole tree has in common.
    fn tree_rules(self, mut rules: PoolRules, dice: RuleDice) -> PoolRules {
        if let Some(die) = self.maybe(Feature::Lanes, dice.lane).or(self.maybe(Feature::Supports, dice.lane)) {
            rules.lane = lane(die);
        }
        if self.has(Feature::Spot) {
            rules.grant = dice.grant.of(self.palette.grants);
        }
        if self.has(Feature::Orders) && rules.grant != Grant::SpotOrRefuse {
            rules.order = dice.order.of(&[Order::Fair, Order::FirstCome, Order::StrictPriority]);
        }
        rules
    }

    /// Adds what needs a line.
    fn line_rules(self, mut rules: PoolRules, dice: RuleDice) -> PoolRules {
        if let Some(die) = self.maybe(Feature::Leases, dice.pickup) {
            rules = rules.pickup(if die.0 >= 240 { rules.pickup.into() } else { self.time(die) });
        }
        if let Some(die) = self.maybe(Feature::LookAhead, dice.look_ahead[0]) {
            let waiters = die.of(&[0, 1, 2, 3, u16::MAX, u16::MAX]);
            rules = rules.look_ahead(waiters, dice.look_ahead[1].of(&[0, 1, 2, 1, u8::MAX, 5, 1]));
        }
        if let Some(die) = self.maybe(Feature::Steal, dice.steal[0]) {
            rules = rules.steal(die.of(self.palette.margins), self.time(dice.steal[1]));
        }
        rules
    }

    pub fn terms(self, pool: Pool, dice: AskDice, priority: Die, cooldowns: &[Cooldown]) -> Terms {
        let slots = |die| self.maybe(Feature::Slots, die).map(|die| die.of(self.palette.slots));
        let limit = |die| self.maybe(Feature::Limits, die).map(|die| self.time(die));
        // One more than the limit of three, now and then.
        let count = |feature, die| {
            self.maybe(feature, die).map_or(0, |die| if die.0 >= 248 { 4 } else { die.of(&[1, 1, 2, 3]) })
        };
        let choices = dice.choices.iter().cycle().take(1 + count(Feature::Fallbacks, dice.fallbacks)).map(|choice| {
            let named = cooldowns.iter().cycle().skip(choice.first_cooldown.below(6)).copied();
            let mut named: Vec<_> =
                named.take(count(Feature::Cooldowns, choice.cooldown_count).min(cooldowns.len())).collect();
            if choice.first_cooldown.0 == 255 {
                named.extend(Cooldown::from_bits(u16::MAX));
            }
            let cost = if self.has(Feature::Costs) { choice.cost.of(self.palette.costs) } else { 1 };
            Choice {
                pool,
                cost: if choice.cost.0 == 255 { 0 } else { cost },
                slots: slots(choice.slots).unwrap_or(u32::MAX),
                cooldowns: named,
            }
        });
        Terms {
            choices: choices.collect(),
            prefer: slots(dice.prefer).unwrap_or(0),
            near: self
                .maybe(Feature::Slots, dice.near)
                .map(|die| die.of(&[0, 0x2000, 0x4000, 0x8000, 0xAAAB, 0xE000, 0xFFFF])),
            priority: if self.has(Feature::Priorities) { priority.of(self.palette.priorities) } else { 0 },
            lease: limit(dice.lease).map(|time| time.max(Duration::from_nanos(1))),
            give_up_after: limit(dice.give_up_after).map(|time| time.max(Duration::from_nanos(1))),
            urgent: self.uses(Further::Urgency) && dice.urgent.is_high(),
            renew: self.has(Feature::Leases) && priority.0 >= 192,
            max_cost: self.maybe(Feature::Readiness, dice.max_cost).map_or(u16::MAX, |die| die.of(&[0, 1, 2, 3])),
        }
    }
}

/// One of three lanes, or now and then one that no arbiter has.
pub fn lane(die: Die) -> Lane {
    if die.is_rare() { Lane(9) } else { Lane(die.of(&[1, 1, 0, 2, 1])) }
}
