//! The designer's side: a pool's supply and policy.

use core::ops::RangeInclusive;
use core::time::Duration;

use bitflags::Flags;

use super::error::Error;
use super::handle::{Lane, Slots};
use super::inherit::{Origins, Setting};
use super::status::End;
use super::time::{Delay, Span};

pub(crate) const MAX_GROUP: usize = 8;

/// When a tree of pools grants. Agent code is the same for all three.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Grant {
    /// Everyone joins the line and the tick grants. Fair, and the same in any call order.
    #[default]
    AtTick,
    /// On the spot if there is room and nobody in the tree is in line. Otherwise the agent joins the line.
    SpotOrQueue,
    /// On the spot or not at all. There is no line.
    SpotOrRefuse,
}

/// The order of a tree's line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Order {
    /// By arrival less priority. A tie goes to whoever was granted longest ago, which evens out turns.
    #[default]
    Fair,
    /// By arrival less priority. A tie goes to the lower index.
    FirstCome,
    /// By priority, then as `Fair`. A low priority can starve.
    StrictPriority,
}

/// How far a line looks past waiters that do not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LookAhead {
    /// How many waiters a tick may skip at this pool. By default 65,535, which is any number; 0 is strict order.
    pub waiters: u16,
    /// How many offers may pass a waiter before it is overdue, and has what it lacks held for it. Default 4.
    ///
    /// This, but at least 4, also bounds how often running an agent is robbed, misses a shared cooldown, or has to make
    /// do with a fallback.
    pub passes: u8,
}

impl LookAhead {
    const DEFAULT: Self = Self { waiters: u16::MAX, passes: 4 };

    /// Whether a tick may go on after skipping this many.
    #[inline]
    pub(crate) fn skips(self, count: u32) -> bool {
        self.waiters == u16::MAX || count <= self.waiters.into()
    }

    /// How often running an agent may lose out in any way but by being passed.
    #[inline]
    pub(crate) fn bound(self) -> u8 {
        self.passes.max(Self::DEFAULT.passes)
    }
}

impl Default for LookAhead {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// Lets a clearly better waiter take unlocked tickets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Steal {
    /// The thief's priority must be above the holder's by more than this, in milliseconds.
    pub margin: u32,
    /// A ticket is safe for this long after it is taken.
    pub after: Span,
}

/// A meter that each grant raises by its cost, and that closes the pool for a breather.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pressure {
    /// The pool closes when the meter reaches this.
    pub high: u16,
    /// It reopens when the meter has fallen to this.
    pub low: u16,
    /// The meter falls by one unit in this time: above zero, and at most an hour.
    pub decay: Span,
}

impl Pressure {
    /// The meter is kept as a time, and the fullest must fit the clock.
    const DECAYS: RangeInclusive<Span> = Span(1)..=Span::millis(3_600_000);
}

/// Lets a waiting enemy push away a player who stands too close: see [`shove`](crate::ArbiterIn::shove).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shove {
    /// The agent must be nearer than this, in millimetres. Default 1,000; 0 allows no shoves.
    pub within: u32,
    /// It must stay there for longer than this. Default 500 ms.
    pub after: Span,
    /// The least time between two shoves. Default 2 s.
    pub rest: Span,
}

impl Shove {
    const DEFAULT: Self = Self { within: 1_000, after: Span::millis(500), rest: Span::millis(2_000) };
}

impl Default for Shove {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// How long a pool grants nothing after each kind of event. All are zero by default, and a longer gap always stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Gaps {
    /// From the start of each turn.
    pub grant: Delay,
    /// From the release of a ticket.
    pub release: Delay,
    /// From a holder's revoke: relief for a stagger.
    pub revoke: Delay,
    /// From a holder's removal: relief for a kill.
    pub removal: Delay,
    /// From the expiry of a lease.
    pub expiry: Delay,
}

impl Gaps {
    const NONE: Self = {
        let none = Delay::NONE;
        Self { grant: none, release: none, revoke: none, removal: none, expiry: none }
    };

    pub(crate) fn after(&self, end: End) -> Delay {
        match end {
            End::Released => self.release,
            End::Revoked => self.revoke,
            End::Removed | End::Swept => self.removal,
            End::Expired => self.expiry,
            _ => Delay::NONE,
        }
    }

    pub(crate) fn all(&self) -> [Delay; 5] {
        [self.grant, self.release, self.revoke, self.removal, self.expiry]
    }
}

/// Whose timer a cooldown is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Each agent has its own. An agent runs up to four at once; a choice that needs a fifth counts as cooling.
    Personal,
    /// One timer for all who name it: one creature type, or everyone.
    Shared,
}

/// A pool's supply and policy. Start from [`budget`](Self::budget()) or [`slots`](Self::slots()), then chain the
/// methods or set the fields.
///
/// A child pool inherits each [`Setting`] that it leaves unset. The others govern the pool and all below it. To set one
/// to its default value in spite of the parent, use its method: a field that holds its default counts as unset.
///
/// ```
/// use combat_tokens::PoolRules;
/// use core::time::Duration;
///
/// let duel = PoolRules::budget(1).gap_after_release(Duration::from_millis(400)..=Duration::from_millis(900));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct PoolRules {
    /// The cost units that may be out at once. Zero grants nothing.
    pub capacity: u16,
    /// The pool's slots. If there are any, each ticket holds one.
    pub slots: Slots,
    /// The lane of the pool's claims. Default [`Lane::ATTACK`].
    pub lane: Lane,
    /// When it grants.
    pub grant: Grant,
    /// The order of its line.
    pub order: Order,
    /// How far its line looks past waiters that do not fit.
    pub look_ahead: LookAhead,
    /// A ticket expires this long after it was taken or last renewed. Default 10 s.
    pub lease: Span,
    /// The same for a locked ticket. By default 30 s, or the ordinary lease if that is longer.
    pub locked_lease: Option<Span>,
    /// An offer lapses if it is not taken in this time, or longer for an agent that has been seen to think slowly. By
    /// default 500 ms, and less while offers go on lapsing.
    pub pickup: Span,
    /// An agent that releases gets no ticket in the lane for this long. By default none, or with no line 100 ms.
    /// A pool with no line shares turns evenly unless this is set.
    pub reissue: Option<Span>,
    /// Pauses after grants and ends.
    pub gaps: Gaps,
    /// Released units come back one at a time, each after this long. Default zero: all at once. Slots always come
    /// back at once, so a pool of slots needs a `capacity` as well.
    pub refill: Span,
    /// The pressure meter. Default none.
    pub pressure: Option<Pressure>,
    /// Stealing. Default none.
    pub steal: Option<Steal>,
    /// When a waiting enemy may push away a player who stands too close.
    pub shove: Shove,
    /// An agent whose ticket here is taken away also loses its claim in this lane. Default none.
    pub supports: Option<Lane>,
    /// With fewer units than this in use, its own gaps, refill and pressure hold nobody back. Default 0.
    pub minimum: u16,
    /// [Urgent](crate::Ask::urgent) asks may take it this many units over its capacity, unless that is zero. Default 0.
    pub headroom: u16,
    /// An urgent ask that finds no room ends unlocked tickets that are not urgent, here and below. Default `false`.
    pub interrupt: bool,
    /// It grants to this many at once, or to none: 1 to 8. Default 1. All hold from the tick after the last has taken its
    /// offer. Each one's cost is clamped to its part of the capacity.
    pub together: u8,
    /// Each wait here and below counts as having begun up to this much later, by a seeded draw. Default zero.
    pub shuffle: Span,
    /// Each ticket's `lease` is up to this much longer, by a seeded draw. Default zero. It is inherited with `lease`.
    pub lease_spread: Span,
    /// The same for `reissue`.
    pub reissue_spread: Span,
    /// The same for each unit's `refill`.
    pub refill_spread: Span,
    pub(crate) origins: Origins,
}

impl Default for PoolRules {
    /// No slots, and the largest budget.
    fn default() -> Self {
        Self::budget(u16::MAX)
    }
}

impl PoolRules {
    /// A pool of `capacity` cost units.
    pub const fn budget(capacity: u16) -> Self {
        Self {
            capacity,
            slots: Slots::empty(),
            lane: Lane::ATTACK,
            grant: Grant::AtTick,
            order: Order::Fair,
            look_ahead: LookAhead::DEFAULT,
            lease: Span::millis(10_000),
            locked_lease: None,
            pickup: Span::millis(500),
            reissue: None,
            gaps: Gaps::NONE,
            refill: Span::ZERO,
            pressure: None,
            steal: None,
            shove: Shove::DEFAULT,
            supports: None,
            minimum: 0,
            headroom: 0,
            interrupt: false,
            together: 1,
            shuffle: Span::ZERO,
            lease_spread: Span::ZERO,
            reissue_spread: Span::ZERO,
            refill_spread: Span::ZERO,
            origins: Origins::NONE,
        }
    }

    /// A pool of named slots, with the largest budget. With no slots at all it grants nothing.
    pub fn slots(slots: impl Flags<Bits: Into<u32>>) -> Self {
        let slots = Slots::of(slots);
        Self { slots, ..Self::budget(if slots.is_empty() { 0 } else { u16::MAX }) }
    }

    /// Sets [`capacity`](field@Self::capacity), as for a pool with both slots and a budget.
    pub const fn capacity(self, capacity: u16) -> Self {
        Self { capacity, ..self }
    }

    /// Sets [`lane`](field@Self::lane).
    pub const fn lane(self, lane: Lane) -> Self {
        Self { lane, ..self }.setting(Setting::Lane)
    }

    /// Sets [`grant`](field@Self::grant).
    pub const fn grant(self, grant: Grant) -> Self {
        Self { grant, ..self }.setting(Setting::Grant)
    }

    /// Sets [`order`](field@Self::order).
    pub const fn order(self, order: Order) -> Self {
        Self { order, ..self }.setting(Setting::Order)
    }

    /// The classic queue: [`Order::FirstCome`] with no look-ahead.
    pub const fn first_come(self) -> Self {
        self.order(Order::FirstCome).look_ahead(0, 0)
    }

    /// Sets [`look_ahead`](field@Self::look_ahead).
    pub const fn look_ahead(self, waiters: u16, passes: u8) -> Self {
        Self { look_ahead: LookAhead { waiters, passes }, ..self }.setting(Setting::LookAhead)
    }

    /// Sets [`lease`](field@Self::lease). `Duration::MAX` never expires.
    pub const fn lease(self, time: Duration) -> Self {
        Self { lease: Span::new(time), ..self }.setting(Setting::Lease)
    }

    /// Sets [`locked_lease`](field@Self::locked_lease).
    pub const fn locked_lease(self, time: Duration) -> Self {
        Self { locked_lease: Some(Span::new(time)), ..self }.setting(Setting::LockedLease)
    }

    /// Sets [`pickup`](field@Self::pickup).
    pub const fn pickup(self, time: Duration) -> Self {
        Self { pickup: Span::new(time), ..self }.setting(Setting::Pickup)
    }

    /// Sets [`reissue`](field@Self::reissue).
    pub const fn reissue(self, time: Duration) -> Self {
        Self { reissue: Some(Span::new(time)), ..self }.setting(Setting::Reissue)
    }

    /// Sets [`Gaps::grant`].
    pub fn gap_after_grant(self, gap: impl Into<Delay>) -> Self {
        Self { gaps: Gaps { grant: gap.into(), ..self.gaps }, ..self }
    }

    /// Sets [`Gaps::release`].
    pub fn gap_after_release(self, gap: impl Into<Delay>) -> Self {
        Self { gaps: Gaps { release: gap.into(), ..self.gaps }, ..self }
    }

    /// Sets [`Gaps::revoke`].
    pub fn gap_after_revoke(self, gap: impl Into<Delay>) -> Self {
        Self { gaps: Gaps { revoke: gap.into(), ..self.gaps }, ..self }
    }

    /// Sets [`Gaps::removal`].
    pub fn gap_after_removal(self, gap: impl Into<Delay>) -> Self {
        Self { gaps: Gaps { removal: gap.into(), ..self.gaps }, ..self }
    }

    /// Sets [`Gaps::expiry`].
    pub fn gap_after_expiry(self, gap: impl Into<Delay>) -> Self {
        Self { gaps: Gaps { expiry: gap.into(), ..self.gaps }, ..self }
    }

    /// Sets [`refill`](field@Self::refill).
    pub const fn refill(self, each_unit: Duration) -> Self {
        Self { refill: Span::new(each_unit), ..self }
    }

    /// Sets [`pressure`](field@Self::pressure).
    pub const fn pressure(self, high: u16, low: u16, decay: Duration) -> Self {
        Self { pressure: Some(Pressure { high, low, decay: Span::new(decay) }), ..self }
    }

    /// Sets [`steal`](field@Self::steal).
    pub const fn steal(self, margin: u32, after: Duration) -> Self {
        Self { steal: Some(Steal { margin, after: Span::new(after) }), ..self }
    }

    /// Sets [`shove`](field@Self::shove).
    pub const fn shove(self, within_millimetres: u32, after: Duration, rest: Duration) -> Self {
        Self { shove: Shove { within: within_millimetres, after: Span::new(after), rest: Span::new(rest) }, ..self }
            .setting(Setting::Shove)
    }

    /// Sets [`supports`](field@Self::supports).
    pub const fn supports(self, lane: Lane) -> Self {
        Self { supports: Some(lane), ..self }.setting(Setting::Supports)
    }

    /// Sets [`minimum`](field@Self::minimum).
    pub const fn minimum(self, units: u16) -> Self {
        Self { minimum: units, ..self }
    }

    /// Sets [`headroom`](field@Self::headroom).
    pub const fn headroom(self, units: u16) -> Self {
        Self { headroom: units, ..self }
    }

    /// Sets [`interrupt`](field@Self::interrupt).
    pub const fn interrupt(self, interrupt: bool) -> Self {
        Self { interrupt, ..self }
    }

    /// Sets [`together`](field@Self::together).
    pub const fn together(self, agents: u8) -> Self {
        Self { together: agents, ..self }
    }

    /// Sets [`shuffle`](field@Self::shuffle).
    pub const fn shuffle(self, up_to: Duration) -> Self {
        Self { shuffle: Span::new(up_to), ..self }
    }

    /// Sets [`lease_spread`](field@Self::lease_spread).
    pub const fn lease_spread(self, up_to: Duration) -> Self {
        Self { lease_spread: Span::new(up_to), ..self }.setting(Setting::Lease)
    }

    /// Sets [`reissue_spread`](field@Self::reissue_spread).
    pub const fn reissue_spread(self, up_to: Duration) -> Self {
        Self { reissue_spread: Span::new(up_to), ..self }.setting(Setting::Reissue)
    }

    /// Sets [`refill_spread`](field@Self::refill_spread).
    pub const fn refill_spread(self, up_to: Duration) -> Self {
        Self { refill_spread: Span::new(up_to), ..self }
    }

    #[inline]
    pub(crate) fn refills(&self) -> bool {
        self.refill != Span::ZERO || self.refill_spread != Span::ZERO
    }

    /// Whether a whole group could ever fit.
    fn has_room_for_group(&self) -> bool {
        let slots = if self.slots.is_empty() { u32::MAX } else { self.slots.bits().count_ones() };
        // A capacity of zero is how a game turns a pool off.
        let units = if self.capacity == 0 { u32::MAX } else { self.capacity.into() };
        (1..=slots.min(units).min(MAX_GROUP as u32)).contains(&self.together.into())
    }

    pub(crate) fn reissue_delay(&self) -> Span {
        self.reissue.unwrap_or(if self.grant == Grant::SpotOrRefuse { Span::millis(100) } else { Span::ZERO })
    }

    #[inline]
    pub(crate) fn lease_when_locked(&self, ordinary: Span) -> Span {
        self.locked_lease.unwrap_or(ordinary.max(Span::millis(30_000)))
    }

    /// How long an agent may be away and still be the same waiter.
    pub(crate) fn memory(&self) -> Span {
        self.lease.max(Span::millis(10_000))
    }

    /// Refuses settings that cannot mean anything in an arbiter of `lanes` lanes, as adding the pool would.
    pub fn check(&self, lanes: usize) -> Result<(), Error> {
        // Saved rules spell out a look-ahead of 32 for every pool, so only a tighter one counts as set.
        let line = |it: &Self| {
            let LookAhead { waiters, passes } = it.look_ahead;
            (it.order, waiters.min(32), passes, it.pickup, it.steal, it.together > 1, it.interrupt)
        };
        if usize::from(self.lane.max(self.supports.unwrap_or_default()).0) >= lanes {
            Err(Error::UnknownLane)
        } else if self.supports == Some(self.lane) {
            Err(Error::SupportsItself)
        } else if self.grant == Grant::SpotOrRefuse && line(self) != line(&Self::default()) {
            Err(Error::NeedsLine)
        } else if self.gaps.all().iter().any(|gap| gap.min > gap.max) {
            Err(Error::ReversedRange)
        } else if self.pressure.is_some_and(|meter| meter.low >= meter.high || !Pressure::DECAYS.contains(&meter.decay))
        {
            Err(Error::BadPressure)
        } else if self.refills() && self.capacity == u16::MAX && !self.slots.is_empty() {
            Err(Error::NeedsBudget)
        } else if !self.has_room_for_group() {
            Err(Error::BadGroup)
        } else {
            Ok(())
        }
    }
}
