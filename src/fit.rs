//! Which choice of an ask fits, or what is in its way. Calls, the tick and queries all ask here. It only reads.

use crate::api::error::Error;
use crate::api::terms::{ANY_SLOT, Choice, Cooldowns, PREFERRED, ReadTerms, Terms};
use crate::api::time::{Instant, NEVER};
use crate::fight::Fight;
use crate::pools::supply::{SHUT, Supply};
use crate::pools::{Pools, Traits};
use crate::rows::StoredTerms;
use crate::rows::claim::Claim;
use crate::rules::cooldown;
use crate::store::marks::ones;
use crate::store::storage::Storage;
use crate::why::Why;

/// An agent's ask, once its handles have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Want<T> {
    pub row: usize,
    /// The first choice's, and that of any other that names none.
    pub pool: usize,
    pub terms: T,
    pub near: Option<u16>,
}

impl<'a> Want<&'a StoredTerms> {
    /// The ask that a row has stored.
    #[inline(always)]
    pub fn of(f: &'a Fight<impl Storage>, row: usize) -> Self {
        let terms = f.rows.terms(row);
        Self { row, pool: terms.pool(0).unwrap_or(0), terms, near: f.rows.near(row) }
    }
}

impl<T: ReadTerms> Want<T> {
    #[inline(always)]
    pub fn pool_of(self, choice: usize) -> usize {
        if choice == 0 { self.pool } else { self.terms.pool(choice).unwrap_or(self.pool) }
    }

    /// Each choice's.
    #[inline(always)]
    pub fn pools(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.terms.fallbacks() + 1).map(move |at| self.pool_of(at))
    }

    #[inline(always)]
    pub fn names(self, pool: usize) -> bool {
        self.pool == pool || self.terms.names_pools() && self.pools().any(|id| id == pool)
    }

    pub fn has_several_pools(self) -> bool {
        self.pools().any(|id| id != self.pool)
    }

    /// Whether any choice could draw on `top`.
    pub fn draws_on(self, pools: &Pools<impl Storage>, top: usize) -> bool {
        self.pools().any(|pool| pools.reach(pool).any(|id| id == top))
    }

    /// The pool in which it waits: the lowest that is on the paths of all its choices.
    #[inline(always)]
    pub fn line(self, pools: &Pools<impl Storage>) -> usize {
        if self.terms.names_pools() { self.meeting(pools) } else { self.pool }
    }

    #[inline(never)]
    fn meeting(self, pools: &Pools<impl Storage>) -> usize {
        self.pools().fold(self.pool, |line, pool| pools.meeting(line, pool).unwrap_or(line))
    }
}

/// What keeps a choice from being granted.
#[derive(Clone, Copy)]
pub(crate) struct Block {
    pub why: Why,
    /// The pool or cooldown that is in the way.
    pub at: usize,
    /// What the choice would draw, with a slot if it got past the pool that has them.
    pub share: Claim,
    /// For a choice that no pool blocks: when it is worth another look.
    pub until: Instant,
}

impl Block {
    #[inline(always)]
    pub fn new(why: Why, at: usize, share: Claim) -> Self {
        Self { why, at, share, until: NEVER }
    }

    /// Whether this speaks for an ask in place of `other`, which is of an earlier choice.
    pub fn outranks(self, other: Self, pools: &Pools<impl Storage>) -> bool {
        if self.why.is_block() != other.why.is_block() {
            self.why.is_block()
        } else if !self.why.is_block() {
            self.until < other.until
        } else if self.at == other.at {
            self.why == Why::Full && other.why != Why::Full
        } else {
            // Waiting for a stopped pool must not keep an ask from a choice that does without it.
            let is_way_round = || !pools.is_stopped(self.at) && !pools.is_within(self.at, other.at);
            pools.is_within(other.at, self.at) || pools.is_stopped(other.at) && is_way_round()
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Fit {
    pub share: Claim,
    /// It is a fallback, and the first choice lacked room or a slot.
    pub fell_back: bool,
}

impl Fit {
    /// For a share that owes nothing to an earlier choice's lack of room.
    #[inline(always)]
    pub fn first(share: Claim) -> Self {
        Self { share, fell_back: false }
    }
}

/// The first choice that `place` finds room for. With `insist`, a first choice that is blocked has no fallback,
/// unless by a pool that is stopped.
#[inline(always)]
pub(crate) fn choose(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    insist: bool,
    place: impl Fn(Claim) -> Result<Claim, Block>,
) -> Result<Fit, Block> {
    let (mut furthest, mut fell_back) = (None::<Block>, false);
    for at in 0..want.terms.fallbacks() + 1 {
        let Some(share) = ready_share(f, want, at) else { continue };
        let block = match share.and_then(&place) {
            Ok(share) => return Ok(Fit { share, fell_back }),
            Err(block) => block,
        };
        if at == 0 && insist && block.why.is_block() && !f.pools.is_stopped(block.at) {
            return Err(block);
        }
        fell_back |= at == 0 && block.why.is_lack();
        if furthest.is_none_or(|furthest| block.outranks(furthest, &f.pools)) {
            furthest = Some(block);
        }
    }
    Err(furthest.unwrap_or(Block::new(Why::NotReady, want.pool, Claim::default())))
}

/// What one choice would draw, if it needs nothing but room. `None` if the ask passes it over.
#[inline(always)]
pub(crate) fn ready_share(
    f: &Fight<impl Storage>,
    want: Want<impl ReadTerms>,
    at: usize,
) -> Option<Result<Claim, Block>> {
    let cooldowns = want.terms.choice(at).cooldowns;
    Some(share_for(&f.pools, want, at)?.and_then(|share| cooled(f, want.row, share, cooldowns)))
}

/// The same, leaving cooldowns out.
#[inline(always)]
pub(crate) fn share_for(
    pools: &Pools<impl Storage>,
    want: Want<impl ReadTerms>,
    at: usize,
) -> Option<Result<Claim, Block>> {
    let choice = want.terms.choice(at);
    if !want.terms.allows(choice) {
        return None;
    }
    let pool = want.pool_of(at);
    let (bypassed, mut capacity) = (pools[pool].is(Traits::BYPASSED), u16::MAX);
    for id in pools.drawn_on(Claim::share(pool, 0, 0, bypassed)) {
        capacity = capacity.min(pools[id].capacity);
        if pools[id].is(Traits::SLOTS) && pools[id].open_slots & choice.slots == 0 {
            return Some(Err(Block::new(Why::SlotsBlocked, id, Claim::default())));
        }
    }
    if pools[pool].is(Traits::GROUPED) && capacity != 0 {
        capacity = capacity.checked_div(pools.rules(pool).together.into()).unwrap_or(0);
        if capacity == 0 {
            return Some(Err(Block::new(Why::SlotsBlocked, pool, Claim::default())));
        }
    }
    if choice.cost > capacity && want.terms.choices().skip(at + 1).any(|later| want.terms.allows(later)) {
        return None;
    }
    Some(Ok(Claim::share(pool, choice.cost.min(capacity).max(1), at, bypassed)))
}

/// `share`, unless one of `cooldowns` keeps the row from it.
#[inline(always)]
pub(crate) fn cooled(f: &Fight<impl Storage>, row: usize, share: Claim, cooldowns: Cooldowns) -> Result<Claim, Block> {
    if cooldowns.is_empty() {
        return Ok(share);
    }
    cooling(f, row, cooldowns).map_or(Ok(share), |(why, at, until)| Err(Block { why, at, share, until }))
}

/// Not inlined: in the loop over the choices, its arithmetic would be done up front for every ask.
#[inline(never)]
fn cooling(f: &Fight<impl Storage>, row: usize, cooldowns: Cooldowns) -> Option<(Why, usize, Instant)> {
    if let Some((at, until)) = f.cooldowns.running(&f.pools, &f.rows, row, cooldowns, f.clock.now) {
        return Some((Why::OwnCooldown, at, until));
    }
    f.pools.may_any_be(Traits::SHARED_COOLDOWN).then_some(())?;
    cooldown::first_busy(&f.pools, &f.lines, cooldowns).map(|(at, until)| (Why::SharedCooldown, at, until))
}

/// `share` with its slot, or the lowest pool that it does not fit. `supply` gives each pool's state as the asker meets it.
#[inline(always)]
pub(crate) fn place(
    pools: &Pools<impl Storage>,
    want: Want<impl ReadTerms>,
    mut share: Claim,
    supply: impl Fn(usize) -> Supply,
) -> Result<Claim, Block> {
    // A bypass lifts the squad's cap, not the game's order to stand down.
    if pools[share.pool()].is(Traits::BYPASSED) && supply(share.pool()).has(SHUT) {
        return Err(Block::new(Why::Shut, share.pool(), share));
    }
    // Or it would wait on its own side, and hold room there, for a turn that the other side cannot give.
    if pools[share.pool()].is(Traits::CROSSES)
        && let Some(id) = first_stopped(pools, share)
    {
        if supply(id).has(SHUT) {
            return Err(Block::new(Why::Shut, id, share));
        } else if pools[id].capacity == 0 {
            return Err(Block::new(Why::Full, id, share));
        }
    }
    for id in pools.drawn_on(share) {
        let (pool, supply, mut placed) = (&pools[id], supply(id), share);
        if pool.is(Traits::SLOTS) {
            placed =
                share.with_slot(Some(pick_slot(pools, id, supply.taken(), want, want.terms.choice(share.choice()))));
        }
        pool.admits(supply, pool.portion(placed)).map_err(|why| Block::new(why, id, share))?;
        share = placed;
    }
    Ok(share)
}

#[inline(never)]
fn first_stopped(pools: &Pools<impl Storage>, share: Claim) -> Option<usize> {
    pools.drawn_on(share).find(|&id| pools.is_stopped(id))
}

/// The best free slot. With none free it is a taken one, for the pool to refuse.
#[inline(always)]
fn pick_slot(pools: &Pools<impl Storage>, id: usize, taken: u32, want: Want<impl ReadTerms>, choice: Choice) -> u8 {
    let acceptable = pools[id].open_slots & choice.slots;
    let free = acceptable & !taken;
    let preferred = free & want.terms.get(PREFERRED) as u32;
    let best = if preferred != 0 {
        preferred
    } else if free != 0 {
        free
    } else {
        acceptable
    };
    match want.near {
        Some(bearing) => nearest(best, pools.rules(id).slots.bits(), bearing),
        None => best.trailing_zeros() as u8 % 32,
    }
}

/// Of `candidates`, the one nearest to `bearing` on the circle of `all`. A tie goes to the lower.
#[inline(never)]
fn nearest(candidates: u32, all: u32, bearing: u16) -> u8 {
    let count = u32::BITS - all.leading_zeros();
    let (circle, wanted) = (count << 16, u32::from(bearing) * count);
    let distance = |&slot: &usize| {
        let apart = ((slot as u32) << 16).abs_diff(wanted);
        apart.min(circle - apart)
    };
    ones(candidates.into()).min_by_key(distance).unwrap_or(0) as u8
}

/// Refuses an ask of a live pool that could never be granted by the pools as they are.
#[inline(always)]
pub(crate) fn check_terms(pools: &Pools<impl Storage>, want: Want<&Terms>) -> Result<(), Error> {
    if want.terms.names_pools() {
        check_pools(pools, want)?;
    }
    for (choice, pool) in want.terms.choices().zip(want.pools()) {
        let offers =
            |id: usize| (pools[id].open_slots & choice.slots != 0) || pools.rules(id).slots.bits() & choice.slots != 0;
        if choice.cost == 0 {
            return Err(Error::ZeroCost);
        } else if !choice.cooldowns.iter().all(|cooldown| pools.is_cooldown(cooldown)) {
            return Err(Error::UnknownCooldown);
        } else if choice.slots != ANY_SLOT && !pools.reach(pool).any(offers) {
            return Err(Error::NoSuchSlot);
        }
    }
    Ok(())
}

#[inline(never)]
fn check_pools(pools: &Pools<impl Storage>, want: Want<&Terms>) -> Result<(), Error> {
    let are_live = want.pools().all(|id| id < pools.count() && pools.is_pool(id));
    if !are_live || !want.terms.names_handles(|id| pools.handle(id)) {
        Err(Error::UnknownPool)
    } else if want.pools().any(|id| pools.root_of(id) != pools.root_of(want.pool)) {
        Err(Error::OtherTree)
    } else if want.has_several_pools() && want.pools().any(|id| pools[id].is(Traits::GROUPED)) {
        Err(Error::BadGroup)
    } else {
        Ok(())
    }
}
