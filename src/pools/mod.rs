//! The pools: their tree, their rules and what they have out. A cooldown takes a row too: it is a pool that nobody
//! asks, with a gap after each grant.

mod crossing;
mod draw;
mod idleness;
mod pacing;
pub(crate) mod supply;
mod tree;

use core::marker::PhantomData;
use core::ops::Deref;

use self::crossing::Crossing;
pub(crate) use self::draw::{Exchange, portion};
use self::idleness::Idleness;
use self::pacing::Pacing;
use self::supply::Supply;
pub(crate) use self::tree::{Kind, MAX_DEPTH, check_child};
use crate::api::error::Error;
use crate::api::handle::{Cooldown, Lane, Pool};
use crate::api::rules::{Grant, Order, PoolRules};
use crate::api::status::End;
use crate::api::time::{Instant, Span};
use crate::shape::{self, unless_left_out};
use crate::store::extent::{One, PerPool, PoolOctets, PoolWords};
use crate::store::list::{Links, List, Listed};
use crate::store::marks::Marks;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::{ALONE, Atomic8, Atomic16, Atomic32, Atomic64};
use crate::store::table::{Table, tables};
use crate::store::timers::Timers;

bitflags::bitflags! {
    /// What a pool is and which rules it uses, so that a rule that it does not use costs no look at its [`Detail`].
    #[derive(Clone, Copy, Default)]
    pub(crate) struct Traits: u32 {
        const SHARED_COOLDOWN = 1;
        const PERSONAL_COOLDOWN = 1 << 1;
        /// Tickets take one of its slots.
        const SLOTS = 1 << 2;
        /// It has or once had slots, so a ticket's slot goes back here.
        const OWNS_SLOTS = 1 << 3;
        /// The start of a turn may close it.
        const SPACED = 1 << 4;
        /// The end of a turn may close it.
        const GAPPED = 1 << 5;
        /// Released units may be withheld.
        const REFILLS = 1 << 6;
        const BYPASSED = 1 << 7;
        const HAS_CHILDREN = shape::HAS_CHILDREN;
        /// It or a pool above allows stealing.
        const CONTESTED = 1 << 9;
        /// It or a pool above sets `pickup`.
        const FIXED_PICKUP = 1 << 10;
        /// It has no line, and no `reissue` is set.
        const SHARES_TURNS = 1 << 11;
        const HAS_PARENT = shape::HAS_PARENT;
        const ON_THE_SPOT = 1 << 14;
        const VARIED = shape::VARIED;
        const CROSSES = shape::CROSSES;
        const GROUPED = shape::GROUPED;
        const MINIMUM = shape::MINIMUM;
        /// It or a pool above has a `shuffle`.
        const SHUFFLED = 1 << 19;
        /// On a root: the tree has had a crossing, or an ask of several pools.
        const TANGLED = 1 << 20;
        /// A cooldown that starts when its ticket ends. A shared one is personal too, so that its holder has a record of it.
        const FROM_END = 1 << 21;
        const LEASE_SPREAD = 1 << 22;
        const INTRICATE = shape::INTRICATE;
        const MEETS = shape::MEETS;

        const COOLDOWN = Self::SHARED_COOLDOWN.bits() | Self::PERSONAL_COOLDOWN.bits();
    }
}

/// A live pool's handle and how it grants, in one word: all that most calls read of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gate(u64);

impl Gate {
    /// These are in bits that a handle leaves unused.
    const LIVE: u64 = 1 << 48;
    const ON_THE_SPOT: u64 = 1 << 49;
    const NO_LINE: u64 = 1 << 50;
    const REISSUE: u64 = 1 << 51;
    const MODES: u64 = Self::ON_THE_SPOT | Self::NO_LINE | Self::REISSUE;

    fn new(pool: Pool, rules: &PoolRules) -> Self {
        let reissue = if rules.reissue_delay().max(rules.reissue_spread) == Span::ZERO { 0 } else { Self::REISSUE };
        let grant = match rules.grant {
            Grant::AtTick => 0,
            Grant::SpotOrQueue => Self::ON_THE_SPOT,
            Grant::SpotOrRefuse => Self::ON_THE_SPOT | Self::NO_LINE,
        };
        Self(pool.to_bits() | Self::LIVE | grant | reissue)
    }

    #[inline(always)]
    fn handle(self) -> Pool {
        Pool::from_bits(self.0 & !(0xFF << 48))
    }

    #[inline(always)]
    pub fn is_on_the_spot(self) -> bool {
        self.0 & Self::ON_THE_SPOT != 0
    }

    #[inline(always)]
    pub fn has_line(self) -> bool {
        self.0 & Self::NO_LINE == 0
    }

    #[inline(always)]
    pub fn has_reissue_delay(self) -> bool {
        self.0 & Self::REISSUE != 0
    }
}

/// All that a plain grant and refund touch: one cache line.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct PoolRow {
    supply: Atomic64,
    pub lease: Span,
    /// On a root: the number of the tree's last offer or grant.
    last_turn: u64,
    idleness: Idleness,
    /// Its slots, less the blocked ones.
    pub open_slots: u32,
    /// For its [`Seal`]. It goes up by [`SALT`] with each change of its rules or dials, and outlasts the pool.
    salt: u64,
    /// The row that it last granted on the spot, plus one.
    pub last_granted: Atomic32,
    pub capacity: u16,
    /// The parent's row plus one.
    parent: u16,
    root: u16,
    traits: Traits,
    peak: Atomic16,
    /// The units in offers, as last taken in.
    offered: u16,
    order: Order,
    /// See [`LookAhead::bound`](crate::LookAhead).
    pub bound: u8,
}

#[cfg(not(loom))]
const _: () = assert!(size_of::<PoolRow>() == 64);

/// A pool's row, as code for the storage `S` sees it.
#[repr(transparent)]
pub(crate) struct PoolIn<S>(PoolRow, PhantomData<S>);

impl<S> Deref for PoolIn<S> {
    type Target = PoolRow;

    #[inline(always)]
    fn deref(&self) -> &PoolRow {
        &self.0
    }
}

impl<S: Storage> PoolIn<S> {
    #[inline(always)]
    fn traits(&self) -> Traits {
        debug_assert!(self.uses_none_of(S::LEFT_OUT));
        Traits::from_bits_retain(self.traits.bits() & !S::LEFT_OUT)
    }

    /// Whether it has any of `traits`.
    #[inline(always)]
    pub fn is(&self, traits: Traits) -> bool {
        self.traits().intersects(traits)
    }

    #[inline(always)]
    pub fn parent(&self) -> Option<usize> {
        unless_left_out::<S, _>(shape::HAS_PARENT, None, || self.parent.checked_sub(1).map(usize::from))
    }

    #[inline(always)]
    pub fn order(&self) -> Order {
        unless_left_out::<S, _>(shape::VARIED, Order::Fair, || self.order)
    }
}

impl PoolRow {
    #[inline(always)]
    pub fn supply(&self) -> Supply {
        Supply(self.supply.get())
    }

    /// Whether code that leaves these traits out may serve it.
    #[inline(always)]
    pub fn uses_none_of(&self, left_out: u32) -> bool {
        self.traits.bits() & left_out == 0
    }

    #[inline(always)]
    pub fn has_offers(&self) -> bool {
        self.offered != 0
    }
}

const SALT: u64 = 0x9E37_79B9_7F4A_7C15;

/// A digest of all that a pool's path could refuse an ask for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Seal {
    /// While this is the same, so is a refusal, even if tickets have changed hands.
    pub lasting: u64,
    /// While this is the same too, the pools have not changed and changed back.
    refunds: u32,
}

/// A pool's record, as statistics show it and snapshots keep it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub peak: u16,
    pub idle: Span,
    pub losses: Losses,
    pub last_turn: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Losses {
    pub expiries: u32,
    pub steals: u32,
    pub lapsed: u32,
}

/// The rest of a pool.
#[derive(Default)]
struct Detail {
    /// With what it inherits filled in.
    rules: PoolRules,
    pacing: Pacing,
    blocked: u32,
    losses: Losses,
    children: List,
    siblings: Links,
}

impl Listed for Detail {
    fn links(&self) -> &Links {
        &self.siblings
    }

    fn links_mut(&mut self) -> &mut Links {
        &mut self.siblings
    }
}

#[derive(Default)]
struct Counts {
    /// The generation of the last pool added. One counter serves all rows, so a snapshot needs no dead pools.
    generation: u32,
    /// No pool has had a row this high.
    end: u32,
    in_use: u32,
    /// Something that an ask can name has been taken away, so terms that were good when they were stored may not be.
    spoils_terms: bool,
    /// Those that any pool or cooldown has had from its kind or its rules.
    traits: Traits,
    /// One, once any urgent ask has jumped.
    has_jumps: Atomic8,
}

tables! {
    struct Pools {
        counts: Table<S, Counts, One>,
        gates: Table<S, Gate, PerPool>,
        rows: Table<S, PoolRow, PerPool>,
        details: Table<S, Detail, PerPool>,
        crossings: Table<S, Crossing, PerPool>,
        /// The free rows below `Counts::end`.
        vacant: Marks<S, PoolWords>,
        /// The pools whose gaps, refill and line the next tick must look at.
        pub due: Marks<S, PoolWords>,
        timers: Timers<S, PerPool, PoolOctets, PoolWords>,
    }
}

impl<S: Storage> core::ops::Index<usize> for Pools<S> {
    type Output = PoolIn<S>;

    #[inline(always)]
    fn index(&self, id: usize) -> &PoolIn<S> {
        // SAFETY: it is a transparent wrapper.
        unsafe { &*core::ptr::from_ref(&self.rows[id]).cast() }
    }
}

impl<S: Storage> Pools<S> {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.gates.all().len()
    }

    /// The gate of a live pool.
    #[inline(always)]
    pub fn find(&self, pool: Pool) -> Result<Gate, Error> {
        let gate =
            self.gates.all().get(pool.id()).filter(|gate| (gate.0 ^ pool.to_bits()) & !Gate::MODES == Gate::LIVE);
        gate.copied().ok_or(Error::UnknownPool)
    }

    #[inline(always)]
    pub fn may_have_spoiled_terms(&self) -> bool {
        self.counts.spoils_terms
    }

    /// Whether any pool or cooldown may have one of `traits`, which follow from its kind or its rules.
    #[inline(always)]
    pub fn may_any_be(&self, traits: Traits) -> bool {
        self.counts.traits.intersects(traits)
    }

    /// The row of a live pool.
    #[inline(always)]
    pub fn id_of(&self, pool: Pool) -> Result<usize, Error> {
        self.find(pool).map(|_| pool.id())
    }

    #[inline(always)]
    pub fn gate(&self, id: usize) -> Gate {
        const ON_THE_SPOT: u64 = Gate::ON_THE_SPOT | Gate::NO_LINE;
        let gate = self.gates[id].0;
        Gate(gate & !ON_THE_SPOT | unless_left_out::<S, _>(Traits::ON_THE_SPOT.bits(), 0, || gate & ON_THE_SPOT))
    }

    #[inline(always)]
    pub fn root_of(&self, id: usize) -> usize {
        unless_left_out::<S, _>(shape::HAS_PARENT, id, || self.rows[id].root.into())
    }

    /// Whether code for [`shape::NESTED`] may serve the pool's tree.
    #[inline(always)]
    pub fn is_just_nested(&self, id: usize) -> bool {
        self[self.root_of(id)].uses_none_of(shape::NESTED)
    }

    #[inline(always)]
    pub fn handle(&self, id: usize) -> Pool {
        self.gates[id].handle()
    }

    /// The handle of a pool that a holder's stored ask names, and that may have gone since.
    pub fn handle_or_dead(&self, id: usize) -> Pool {
        if id < self.count() && self.is_pool(id) { self.handle(id) } else { Pool::new(id, 0, Lane::ATTACK) }
    }

    #[inline(always)]
    pub fn is_pool(&self, id: usize) -> bool {
        self.gates[id].0 != 0
    }

    #[inline(always)]
    pub fn is_cooldown(&self, cooldown: Cooldown) -> bool {
        self.rows.all().get(cooldown.id()).is_some_and(|row| row.traits.intersects(Traits::COOLDOWN))
    }

    #[inline(always)]
    pub fn rules(&self, id: usize) -> &PoolRules {
        &self.details[id].rules
    }

    pub fn blocked(&self, id: usize) -> u32 {
        self.details[id].blocked
    }

    #[inline(always)]
    pub fn seal(&self, pool: usize) -> Seal {
        let add = |seal: Seal, pool: &PoolRow| {
            let (salted, supply) = (seal.lasting.wrapping_mul(SALT).wrapping_add(pool.salt), pool.supply());
            Seal { lasting: salted.wrapping_add(supply.without_refunds()), refunds: seal.refunds + supply.refunds() }
        };
        let mut seal = add(Seal::default(), &self[pool]);
        if self[pool].parent().is_some() {
            for id in self.reach(pool).skip(1) {
                seal = add(seal, &self[id]);
            }
        }
        seal
    }

    pub fn tally(&self, id: usize, now: Instant) -> Tally {
        let pool = &self[id];
        let idle = pool.idleness.total(now);
        Tally { peak: pool.peak.get(), idle, losses: self.details[id].losses, last_turn: pool.last_turn }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: usize) {
        self.rows.prefetch(id);
    }
}

impl<S: StorageMut> Pools<S> {
    /// The number of a new offer or grant in `pool`'s tree. Each tree counts for itself, so that the order in which
    /// trees are served does not show.
    #[inline(always)]
    pub fn number_turn(&mut self, pool: usize, now: Instant) -> u64 {
        let root = self.root_of(pool);
        let root = &mut self.rows[root];
        root.last_turn = root.last_turn.max(now).saturating_add(1);
        root.last_turn
    }

    pub fn count_loss(&mut self, pool: usize, end: End) {
        let mut next = Some(pool);
        while let Some(id) = next {
            next = self[id].parent();
            let losses = &mut self.details[id].losses;
            let count = match end {
                End::Expired => &mut losses.expiries,
                End::Stolen => &mut losses.steals,
                End::Unclaimed => &mut losses.lapsed,
                _ => return,
            };
            *count = count.saturating_add(1);
        }
    }

    /// For a restore, once the pool has all that draws on it.
    pub fn load_tally(&mut self, id: usize, tally: Tally, now: Instant) {
        let idle = self.in_use(id) == 0;
        let pool = &mut self.rows[id];
        pool.peak.set(tally.peak);
        (pool.last_turn, self.details[id].losses) = (tally.last_turn, tally.losses);
        pool.idleness = Idleness::busy_after(tally.idle, now);
        pool.idleness.set(idle, now);
    }

    /// For the traits that do not follow from the pool's rules. They last as long as it does.
    #[inline(always)]
    pub fn add_traits(&mut self, id: usize, traits: Traits) {
        self.rows[id].traits |= traits;
    }

    /// For a pool that has just moved out of the tree of `old_root`, so that no turn's number goes backwards.
    pub fn inherit_turns(&mut self, id: usize, old_root: usize) {
        let (root, last) = (self.path(id).last().unwrap_or(id), self.rows[old_root].last_turn);
        self.rows[id].last_turn = 0;
        self.rows[root].last_turn = self.rows[root].last_turn.max(last);
    }

    pub fn spoil_terms(&mut self) {
        self.counts.spoils_terms = true;
    }

    pub fn set_blocked(&mut self, id: usize, blocked: u32) {
        self.details[id].blocked = blocked;
        self.rows[id].open_slots = self.details[id].rules.slots.bits() & !blocked;
        self.revise(id);
    }

    pub fn set_bypassed(&mut self, id: usize, bypassed: bool) {
        self.rows[id].traits.set(Traits::BYPASSED, bypassed);
        self.add_traits(id, Traits::VARIED);
        self.revise(id);
    }

    /// Ends the refusals that callers have remembered, and has the next tick look at the pool.
    fn revise(&mut self, id: usize) {
        self.rows[id].salt = self.rows[id].salt.wrapping_add(SALT);
        self.due.insert::<ALONE>(id);
    }
}
