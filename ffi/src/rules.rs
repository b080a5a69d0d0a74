//! A pool's rules as a plain struct.

use combat_tokens::{Gaps, Grant, Lane, LookAhead, Order, PoolRules, Pressure, Shove, Span, Steal};

use crate::code::ct_code;
use crate::handles::{CT_NO_LANE, ct_lane, ct_slots, slot_set};
use crate::inherit::{
    ALL_SETTINGS, CT_SETTING_LEASE, CT_SETTING_PICKUP, CT_SETTING_SHOVE, ct_settings, set_in, with_origins,
};
use crate::pointer::{check_stamp, input, run, stamp};
use crate::time::{ct_delay, optional, seconds, seconds_or_unset, span};

/// In place of `ct_rules.steal_margin`: nobody steals.
pub const CT_NO_STEALING: u32 = 0xFFFF_FFFF;

/// When a tree of pools grants. Agent code is the same for all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_grant {
    /// Everyone joins the line and the tick grants. Fair, and the same in any call order.
    CT_GRANT_AT_TICK,
    /// On the spot if there is room and nobody in the tree is in line. Otherwise the agent joins the line.
    CT_GRANT_SPOT_OR_QUEUE,
    /// On the spot or not at all. There is no line.
    CT_GRANT_SPOT_OR_REFUSE,
}

/// The order of a tree's line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_order {
    /// By arrival less priority. A tie goes to whoever was granted longest ago, which evens out turns.
    CT_ORDER_FAIR,
    /// By arrival less priority. A tie goes to the lower index.
    CT_ORDER_FIRST_COME,
    /// By priority, then as `CT_ORDER_FAIR`. A low priority can starve.
    CT_ORDER_STRICT_PRIORITY,
}

fn grant_number(grant: Grant) -> u32 {
    (match grant {
        Grant::AtTick => ct_grant::CT_GRANT_AT_TICK,
        Grant::SpotOrQueue => ct_grant::CT_GRANT_SPOT_OR_QUEUE,
        Grant::SpotOrRefuse => ct_grant::CT_GRANT_SPOT_OR_REFUSE,
    }) as u32
}

fn order_number(order: Order) -> u32 {
    (match order {
        Order::Fair => ct_order::CT_ORDER_FAIR,
        Order::FirstCome => ct_order::CT_ORDER_FIRST_COME,
        Order::StrictPriority => ct_order::CT_ORDER_STRICT_PRIORITY,
    }) as u32
}

/// The one of `all` that C knows by `number`.
pub(crate) fn variant<T: Copy>(number: u32, all: &[T], number_of: fn(T) -> u32) -> Result<T, ct_code> {
    all.iter().copied().find(|&value| number_of(value) == number).ok_or(ct_code::CT_ERROR_OUT_OF_RANGE)
}

/// A pool's supply and policy. Start from `ct_default_rules`.
///
/// A child pool inherits each `CT_SETTING_*` that it leaves unset. The other fields govern the pool and all below it.
/// Assigning a field sets it. So that this shows for a time that equals its default, an unset time starts as the next
/// `double` above, which is the same to the nanosecond. To set any other field to its default, name it in `set`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct ct_rules {
    /// Leave it as it is.
    pub stamp: u32,
    /// The cost units that may be out at once. Zero grants nothing.
    pub capacity: u16,
    /// The lane of the pool's claims. Default `CT_LANE_ATTACK`.
    pub lane: ct_lane,
    /// An agent whose ticket here is taken away also loses its claim in this lane. Default `CT_NO_LANE`.
    pub supports: ct_lane,
    /// The pool's slots. If there are any, each ticket holds one. Default none.
    pub slots: ct_slots,
    /// A `ct_grant`. Default `CT_GRANT_AT_TICK`.
    pub grant: u32,
    /// A `ct_order`. Default `CT_ORDER_FAIR`.
    pub order: u32,
    /// How many waiters that do not fit a tick may skip. Default `UINT16_MAX`: any number. 0 is strict order.
    pub look_ahead_waiters: u16,
    /// How many offers may pass a waiter before it is overdue, and has what it lacks held for it. Default 4.
    pub look_ahead_passes: u8,
    /// A ticket expires this long after it was taken or last renewed. Default 10.
    pub lease: f64,
    /// The same for a locked ticket. Default `CT_UNSET`: 30, or the ordinary lease if that is longer.
    pub locked_lease: f64,
    /// An offer lapses if it is not taken in this time. Default 0.5, and less while offers go on lapsing.
    pub pickup: f64,
    /// An agent that releases gets no ticket in the lane for this long. Default `CT_UNSET`: 0.1 with no line, else 0.
    /// A pool with no line shares turns evenly unless this is set.
    pub reissue: f64,
    /// How long the pool grants nothing once a turn begins. All gaps default to 0, and a longer one always stands.
    pub gap_after_grant: ct_delay,
    /// The same after the release of a ticket.
    pub gap_after_release: ct_delay,
    /// The same after a holder is revoked: relief for a stagger.
    pub gap_after_revoke: ct_delay,
    /// The same after a holder is removed: relief for a kill.
    pub gap_after_removal: ct_delay,
    /// The same after a lease expires.
    pub gap_after_expiry: ct_delay,
    /// Released units come back one at a time, each after this long. Default 0: all at once.
    pub refill: f64,
    /// Each grant raises a meter by its cost, and the pool closes at this. By default all three are 0: no meter.
    pub pressure_high: u16,
    /// The pool reopens when the meter has fallen to this.
    pub pressure_low: u16,
    /// The meter falls by one unit in this time.
    pub pressure_decay: f64,
    /// A waiter takes an unlocked ticket if its priority is higher by more than this. Default `CT_NO_STEALING`.
    pub steal_margin: u32,
    /// A ticket is safe from stealing for this long after it is taken. Default 0.
    pub steal_after: f64,
    /// For `ct_shove`, the agent must be nearer than this, in millimetres. Default 1,000; 0 allows no shoves.
    pub shove_within: u32,
    /// It must stay there for longer than this. Default 0.5.
    pub shove_after: f64,
    /// The least time between two shoves. Default 2.
    pub shove_rest: f64,
    /// Settings that are the pool's own even if they hold their defaults. Default none.
    pub set: ct_settings,
    /// From `ct_get_rules`, the settings that the pool leaves unset. `ct_set_rules` keeps each so, unless it is edited.
    pub inherited: ct_settings,
    /// With fewer units than this in use, the pool's own gaps, refill and pressure hold nobody back. Default 0.
    pub minimum: u16,
    /// Urgent asks may take the pool this many units over its capacity, unless that is zero. Default 0.
    pub headroom: u16,
    /// Unless this is zero, an urgent ask that finds no room ends unlocked tickets that are not urgent. Default 0.
    pub interrupt: u32,
    /// It grants to this many at once, or to none: 1 to 8. All hold from the tick after the last accepts. Default 1.
    pub together: u8,
    /// Each wait counts as having begun up to this much later, by a seeded draw. Default 0.
    pub shuffle: f64,
    /// Each ticket's `lease` is up to this much longer, by a seeded draw. Default 0. It is inherited with `lease`.
    pub lease_spread: f64,
    /// The same for `reissue`.
    pub reissue_spread: f64,
    /// The same for each unit's `refill`.
    pub refill_spread: f64,
}

const NO_PRESSURE: Pressure = Pressure { high: 0, low: 0, decay: Span::ZERO };

/// Rules for C to edit, in which assigning a default time shows.
impl From<PoolRules> for ct_rules {
    fn from(rules: PoolRules) -> Self {
        let mut c = Self { inherited: 0, ..Self::as_they_stand(rules) };
        let set = c.set;
        c.times().into_iter().filter(|(bit, _)| set & bit == 0).for_each(|(_, time)| *time = time.next_up());
        c
    }
}

impl ct_rules {
    /// The inheritable times that have no `CT_UNSET`.
    fn times(&mut self) -> [(ct_settings, &mut f64); 4] {
        [
            (CT_SETTING_LEASE, &mut self.lease),
            (CT_SETTING_PICKUP, &mut self.pickup),
            (CT_SETTING_SHOVE, &mut self.shove_after),
            (CT_SETTING_SHOVE, &mut self.shove_rest),
        ]
    }

    /// The settings with a time that is not as `ct_default_rules` left it.
    fn assigned_times(mut self) -> ct_settings {
        let mut usual = Self::from(PoolRules::default());
        let pairs = self.times().into_iter().zip(usual.times());
        pairs.filter(|(time, usual)| time != usual).fold(0, |all, ((bit, _), _)| all | bit)
    }

    pub(crate) fn as_they_stand(rules: PoolRules) -> Self {
        let set = set_in(&rules);
        let pressure = rules.pressure.unwrap_or(NO_PRESSURE);
        let steal = rules.steal.unwrap_or(Steal { margin: CT_NO_STEALING, after: Span::ZERO });
        Self {
            stamp: stamp::<Self>(),
            capacity: rules.capacity,
            lane: rules.lane.0,
            supports: rules.supports.map_or(CT_NO_LANE, |lane| lane.0),
            slots: rules.slots.bits(),
            grant: grant_number(rules.grant),
            order: order_number(rules.order),
            look_ahead_waiters: rules.look_ahead.waiters,
            look_ahead_passes: rules.look_ahead.passes,
            lease: seconds(rules.lease),
            locked_lease: seconds_or_unset(rules.locked_lease),
            pickup: seconds(rules.pickup),
            reissue: seconds_or_unset(rules.reissue),
            gap_after_grant: rules.gaps.grant.into(),
            gap_after_release: rules.gaps.release.into(),
            gap_after_revoke: rules.gaps.revoke.into(),
            gap_after_removal: rules.gaps.removal.into(),
            gap_after_expiry: rules.gaps.expiry.into(),
            refill: seconds(rules.refill),
            pressure_high: pressure.high,
            pressure_low: pressure.low,
            pressure_decay: seconds(pressure.decay),
            steal_margin: steal.margin,
            steal_after: seconds(steal.after),
            shove_within: rules.shove.within,
            shove_after: seconds(rules.shove.after),
            shove_rest: seconds(rules.shove.rest),
            set,
            inherited: ALL_SETTINGS & !set,
            minimum: rules.minimum,
            headroom: rules.headroom,
            interrupt: rules.interrupt.into(),
            together: rules.together,
            shuffle: seconds(rules.shuffle),
            lease_spread: seconds(rules.lease_spread),
            reissue_spread: seconds(rules.reissue_spread),
            refill_spread: seconds(rules.refill_spread),
        }
    }

    /// These rules, for a pool that now has `present`.
    pub(crate) fn replacing(&self, present: PoolRules) -> Result<PoolRules, ct_code> {
        let c = self;
        check_stamp::<Self>(c.stamp)?;
        if (c.set | c.inherited) & !ALL_SETTINGS != 0 {
            return Err(ct_code::CT_ERROR_OUT_OF_RANGE);
        }
        let mut rules = with_origins(present, c.set | c.assigned_times() & !c.inherited, c.inherited);
        rules.capacity = c.capacity;
        rules.lane = Lane(c.lane);
        rules.supports = (c.supports != CT_NO_LANE).then_some(Lane(c.supports));
        rules.slots = slot_set(c.slots);
        rules.grant = variant(c.grant, &[Grant::AtTick, Grant::SpotOrQueue, Grant::SpotOrRefuse], grant_number)?;
        rules.order = variant(c.order, &[Order::Fair, Order::FirstCome, Order::StrictPriority], order_number)?;
        rules.look_ahead = LookAhead { waiters: c.look_ahead_waiters, passes: c.look_ahead_passes };
        rules.lease = span(c.lease)?;
        rules.locked_lease = optional(c.locked_lease)?.map(Span::new);
        rules.pickup = span(c.pickup)?;
        rules.reissue = optional(c.reissue)?.map(Span::new);
        rules.gaps = Gaps {
            grant: c.gap_after_grant.try_into()?,
            release: c.gap_after_release.try_into()?,
            revoke: c.gap_after_revoke.try_into()?,
            removal: c.gap_after_removal.try_into()?,
            expiry: c.gap_after_expiry.try_into()?,
        };
        rules.refill = span(c.refill)?;
        let pressure = Pressure { high: c.pressure_high, low: c.pressure_low, decay: span(c.pressure_decay)? };
        rules.pressure = (pressure != NO_PRESSURE).then_some(pressure);
        let steal = Steal { margin: c.steal_margin, after: span(c.steal_after)? };
        rules.steal = (steal.margin != CT_NO_STEALING).then_some(steal);
        rules.shove = Shove { within: c.shove_within, after: span(c.shove_after)?, rest: span(c.shove_rest)? };
        rules.shuffle = span(c.shuffle)?;
        rules.lease_spread = span(c.lease_spread)?;
        rules.reissue_spread = span(c.reissue_spread)?;
        rules.refill_spread = span(c.refill_spread)?;
        Ok(rules.minimum(c.minimum).headroom(c.headroom).interrupt(c.interrupt != 0).together(c.together))
    }
}

impl TryFrom<&ct_rules> for PoolRules {
    type Error = ct_code;

    fn try_from(c: &ct_rules) -> Result<Self, ct_code> {
        c.replacing(Self::default())
    }
}

/// The default rules for a pool of `capacity` units. For a pool of slots alone, pass `UINT16_MAX`. Threads: any.
#[unsafe(no_mangle)]
pub extern "C" fn ct_default_rules(capacity: u16) -> ct_rules {
    PoolRules::budget(capacity).into()
}

/// Refuses rules that cannot mean anything in an arbiter of `lanes` lanes, as `ct_add_pool` would. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_check_rules(rules: *const ct_rules, lanes: usize) -> ct_code {
    run(|| Ok(PoolRules::try_from(input(rules)?)?.check(lanes)))
}
