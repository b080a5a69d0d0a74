//! The rows kept for pools. A cooldown takes a row too: it is a pool that nobody asks, with a gap after each grant.

use super::heap::{Heap, Heaped, Node};
use super::list::{Link, Links, List, Listed};
use super::sync::{Atomic16, Atomic64};
use crate::types::handle::Lane;
use crate::types::rules::{Grant, Order, PoolRules};
use crate::types::time::{Instant, Span};

pub(crate) const MAX_DEPTH: usize = 8;

/// To units of about a millisecond.
const LEASE_FLOOR_SHIFT: u32 = 20;

/// A pool's live state in one word, so that one swap takes budget and slot together, and one gives them back and
/// starts the gap. Bits 0..16 are the units out, 16..32 the flags below, and 32..64 the taken slots.
#[derive(Clone, Copy)]
pub(crate) struct Supply(pub u64);

/// A gap is running, until `opens_at`.
pub(crate) const GAP: u64 = 1 << 16;
/// The game holds the pool shut, until `shut_until`.
pub(crate) const SHUT: u64 = 1 << 17;
/// A grant that may start a gap is under way. It ends in that gap or in a rollback.
pub(crate) const GRANTING: u64 = 1 << 18;
/// On a root that grants on the spot: someone in the tree is in line.
pub(crate) const LINE: u64 = 1 << 19;
pub(crate) const FLAGS: u64 = GAP | SHUT | GRANTING | LINE;

impl Supply {
    #[inline(always)]
    pub fn of(units: u16, slots: u32) -> Self {
        Self(u64::from(slots) << 32 | u64::from(units))
    }

    /// Units in leases, and units that are still refilling.
    #[inline(always)]
    pub fn out(self) -> u16 {
        self.0 as u16
    }

    #[inline(always)]
    pub fn taken(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    /// What is left of this without `other`.
    #[inline(always)]
    pub fn less(self, other: Self) -> Self {
        Self::of(self.out().saturating_sub(other.out()), self.taken() & !other.taken())
    }
}

bitflags::bitflags! {
    /// What a pool is and which rules it uses, so that a rule it does not use costs it no look at its [`Detail`].
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Traits: u16 {
        const SHARED_COOLDOWN = 1;
        const PERSONAL_COOLDOWN = 1 << 1;
        /// Tickets take one of its slots.
        const SLOTS = 1 << 2;
        /// It has or once had slots, so a ticket's slot goes back here.
        const OWNS_SLOTS = 1 << 3;
        /// A grant may close it.
        const SPACED = 1 << 4;
        /// An end may start a gap or a refill.
        const PACED = 1 << 5;
        const REISSUE = 1 << 6;
        const BYPASSED = 1 << 7;
        const HAS_CHILDREN = 1 << 8;
        /// On a root: some pool in the tree allows stealing.
        const THIEVES = 1 << 9;
        /// It is in its parent's `branches`.
        const LINKED = 1 << 10;
        /// No ticket draws on it.
        const IDLE = 1 << 11;
        /// While a tick serves the tree: it has waiters set aside.
        const SKIPPING = 1 << 12;
        /// While a tick serves the tree: nobody further back may draw on it.
        const RESERVED = 1 << 13;
        /// While a tick serves the tree, on its root: some pool in it is `SKIPPING`.
        const TIDY_UP = 1 << 14;
        /// It has a parent, or its way to grant or its order is not the default.
        const UNUSUAL = 1 << 15;
        /// With none of these, a pool has no rule but its budget.
        const NOT_BARE = !Self::IDLE.bits();
    }
}

/// All that a plain grant and refund touch: one cache line.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct PoolRow {
    pub word: Atomic64,
    /// Zero for a vacant row and for a cooldown.
    pub generation: u32,
    /// Its slots, less the blocked ones.
    pub open_slots: u32,
    pub capacity: u16,
    /// The parent's row plus one.
    pub parent: u16,
    pub traits: Traits,
    pub peak: Atomic16,
    pub lane: Lane,
    pub grant: Grant,
    pub order: Order,
    /// On a root: how many steals this tick may still make.
    pub steals_left: u8,
    /// On a root: how many waiters in the tree are in line and not parked.
    pub lined: u32,
    pub line: Heap,
    pub holders: List,
    /// Its lease, rounded down to fit: close enough for a timer.
    lease_floor: u32,
    /// On a root: the serial of the tree's last grant.
    pub last_grant: u64,
    /// The time spent idle; while `IDLE`, the clock less that time.
    pub idle_clock: u64,
}

impl PoolRow {
    #[inline(always)]
    pub fn supply(&self) -> Supply {
        Supply(self.word.get())
    }

    #[inline(always)]
    pub fn parent(&self) -> Option<usize> {
        self.parent.checked_sub(1).map(usize::from)
    }

    #[inline(always)]
    pub fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// It grants on the spot, and a ticket draws only units, and only here.
    #[inline(always)]
    pub fn is_bare_on_the_spot(&self) -> bool {
        let others = Traits::SLOTS | Traits::OWNS_SLOTS | Traits::SPACED | Traits::PACED | Traits::BYPASSED;
        self.grant != Grant::AtTick && self.parent == 0 && !self.is(others)
    }

    pub fn set_lease(&mut self, lease: Span) {
        self.lease_floor = (lease.0 >> LEASE_FLOOR_SHIFT).try_into().unwrap_or(u32::MAX);
    }

    #[inline(always)]
    pub fn least_lease(&self) -> Span {
        Span(u64::from(self.lease_floor) << LEASE_FLOOR_SHIFT)
    }

    /// Starts or stops the idle clock, if that is a change.
    #[inline(always)]
    pub fn time_idleness(&mut self, idle: bool, now: Instant) {
        if idle != self.is(Traits::IDLE) {
            self.idle_clock = now.wrapping_sub(self.idle_clock);
            self.traits.toggle(Traits::IDLE);
        }
    }

    pub fn is_cooldown(&self) -> bool {
        self.is(Traits::SHARED_COOLDOWN | Traits::PERSONAL_COOLDOWN)
    }

    pub fn is_vacant(&self) -> bool {
        self.generation == 0 && !self.is_cooldown()
    }
}

/// The rest of a pool.
#[derive(Default)]
pub(crate) struct Detail {
    pub rules: PoolRules,
    pub blocked: u32,
    /// Released units that have yet to come back.
    pub refilling: Atomic16,
    /// On a root: how many pools in the tree allow stealing.
    pub thieves: u16,
    /// When the next refilling unit comes back.
    pub refill_at: Atomic64,
    pub opens_at: Atomic64,
    pub shut_until: Instant,
    /// When the pressure meter will have fallen to zero.
    pub calm_at: Atomic64,
    pub expiries: u32,
    pub steals: u32,
    /// Waiters outside the line.
    pub parked: List,
    pub children: List,
    pub siblings: Links,
    /// The children whose waiters may be grantable, each under the key of its first.
    pub branches: Heap,
    /// Its place among its parent's branches, among the trees that want a cooldown, or among the vacant rows. For a
    /// shared cooldown: the key of the waiter that it is kept for.
    pub node: Node,
    /// That waiter's arrival, which tells it from a later claim in the same row.
    pub kept_since: Instant,
    pub kept_until: Instant,
    /// While a tick serves the tree: the waiters that this pool has no room for, and those it has no slot for.
    pub aside: [List; 2],
    pub skipped: u32,
    /// While a tick serves the tree: a chain from the root through the other pools that are `SKIPPING`.
    pub next_skipping: Link,
}

impl Heaped for Detail {
    #[inline(always)]
    fn node(&self) -> &Node {
        &self.node
    }

    #[inline(always)]
    fn node_mut(&mut self) -> &mut Node {
        &mut self.node
    }
}

impl Listed for Detail {
    fn links(&self) -> &Links {
        &self.siblings
    }

    fn links_mut(&mut self) -> &mut Links {
        &mut self.siblings
    }
}

/// A pool of a snapshot that is being checked. It is no part of the arbiter's state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sketch {
    pub is_pool: bool,
    pub flags: u8,
    pub parent: u16,
    pub kind: (Lane, Grant, Order),
    pub units: u16,
    pub slots: u32,
}

impl Sketch {
    pub fn has(&self, flags: u64) -> bool {
        u64::from(self.flags) & flags != 0
    }
}
