//! A waiter that does not fit: whom it lets pass, and what is held for it once it has been passed too often.

use super::{file, yielding};
use crate::api::rules::Order;
use crate::api::terms::ReadTerms;
use crate::api::time::{Instant, NEVER};
use crate::calls::take;
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::pools::supply::Supply;
use crate::pools::{Pools, Traits};
use crate::rows::claim::{BYPASSED, Claim};
use crate::rows::record::Summary;
use crate::rules::cooldown;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::why::Why;

/// The pools that a blocked choice needs others to leave alone, from the lowest up. Holding a pool would not free a slot,
/// nor open one that is stopped.
pub(crate) fn needed(pools: &Pools<impl Storage>, block: Block) -> impl Iterator<Item = usize> {
    let below = pools.reach(block.share.pool()).take_while(move |&id| id != block.at);
    let needed = below.chain((!block.why.is_for_slot()).then_some(block.at));
    let is_stopped = pools.is_stopped(block.at);
    needed.filter(move |&id| !(is_stopped || block.share.has(BYPASSED) && id == block.share.pool()))
}

/// How many more offers may pass a waiter at `pool`, the highest that it needs. With none, it is overdue.
pub(crate) fn passes_left(f: &Fight<impl Storage>, row: usize, block: Block, pool: usize) -> u8 {
    let (record, own) = (f.rows.record(row), f.rows.known(row).pool());
    let insists = block.share.choice() == 0 && take::insists(f, row, block.share.pool());
    if insists || record.missed >= f.pools[own].bound || f.pools[own].order() == Order::StrictPriority {
        return 0;
    }
    f.pools.rules(pool).look_ahead.passes.saturating_sub(record.passed)
}

/// What is held in a pool for `share`. `None` is the whole pool: any other turn there might close it at the wrong moment.
pub(crate) fn held_for(pools: &Pools<impl Storage>, id: usize, share: Claim) -> Option<Supply> {
    (!pools[id].is(Traits::SPACED | Traits::GAPPED | Traits::REFILLS)).then(|| pools[id].portion(share))
}

pub(super) fn hold(f: &mut Fight<impl StorageMut>, block: Block) {
    for id in needed(&f.pools, block) {
        match held_for(&f.pools, id, block.share) {
            Some(amount) => f.lines.hold(id, amount),
            None => f.lines.close_for_tick(id),
        }
    }
}

/// What an ask's choices wait for, other than room.
pub(super) struct Waits {
    /// The first time at which a choice stops resting.
    pub until: Instant,
    /// The first choice that lacks only a shared cooldown.
    cooling: Option<Block>,
    /// Others lack other shared cooldowns.
    several: bool,
}

impl Waits {
    pub fn of(f: &Fight<impl Storage>, row: usize) -> Self {
        let (want, mut waits) = (Want::of(f, row), Self { until: NEVER, cooling: None, several: false });
        if !f.rows.summary(row).intersects(Summary::NAMES_SHARED | Summary::NAMES_PERSONAL) {
            return waits;
        }
        for block in (0..want.terms.fallbacks() + 1).filter_map(|at| fit::ready_share(f, want, at)?.err()) {
            if block.why.is_rest() {
                waits.until = waits.until.min(block.until);
            } else {
                waits.several |= waits.cooling.get_or_insert(block).at != block.at;
            }
        }
        waits
    }

    /// Has a waiter that stays in line looked at again when any of this may have changed.
    pub fn watch(&self, f: &mut Fight<impl StorageMut>, row: usize, pool: usize) {
        f.rows.remind(row, self.until);
        if f.rows.summary(row).contains(Summary::NAMES_SHARED) {
            f.cooldowns.listeners.insert::<ALONE>(pool);
        }
        if f.rows.summary(row).contains(Summary::NAMES_PERSONAL) && f.cooldowns.spans_lanes(f.rows.index_of(row)) {
            f.pools.due.insert::<ALONE>(pool);
        }
    }
}

/// Deals with the first waiter of `pool`, which does not fit. It is out of the line afterwards, at least for this tick.
#[inline(never)]
pub(super) fn pass_over(f: &mut Fight<impl StorageMut>, row: usize, pool: usize, block: Block) {
    let waits = Waits::of(f, row);
    match waits.cooling {
        _ if block.why.is_block() => _ = set_aside(f, row, block),
        Some(cooling) if f.rows.record(row).missed >= f.pools[pool].bound => await_cooldown(f, row, cooling),
        Some(_) if waits.several => f.lines.set_aside(pool, row, pool, None),
        cooling => {
            if cooling.is_some() {
                f.rows.record_mut(row).passed = 0;
            }
            f.lines.leave(&f.pools, pool, row);
            return file::park(f, row, waits.until, cooling.map(|block| block.at));
        }
    }
    waits.watch(f, row, pool);
}

/// Returns whether the waiter is overdue, and holds what it needs.
pub(super) fn set_aside(f: &mut Fight<impl StorageMut>, row: usize, block: Block) -> bool {
    let with_passes = |id| (id, passes_left(f, row, block, id));
    let (mut passed_at, mut may_hold) = (needed(&f.pools, block).last().map(with_passes), true);
    if f.pools.is_second_of(block.share.pool(), block.at) {
        // A crossing's two sides free at different moments, so it can be passed on either. One count serves for that:
        // on its own side while nobody can pass on the other.
        if f.lines.is_closed(&f.pools, block.at) {
            let own = f.pools.own_pools(block.share.pool()).filter(|&id| needed(&f.pools, block).any(|it| it == id));
            passed_at = own.last().map(with_passes);
            // Only the first can have the second pool next, and the others' pools need not lie idle meanwhile.
            may_hold = !f.lines.has_blocked(block.at);
        } else {
            passed_at = Some((block.at, 0));
        }
    }
    let holds = may_hold && matches!(passed_at, Some((_, 0)));
    if holds {
        hold(f, block);
    }
    f.lines.set_aside(f.rows.known(row).pool(), row, block.at, passed_at.filter(|&(_, left)| left != 0));
    f.lines.count_blocked(block.at, f.pools.rules(block.at).look_ahead);
    holds
}

/// A waiter needs its cooldowns and its room at the same moment. A cooldown ends at a known time and room frees at an
/// unknown one, so for a waiter that keeps missing that moment, the room is held until the cooldown ends.
fn await_cooldown(f: &mut Fight<impl StorageMut>, row: usize, cooling: Block) {
    let (pool, want) = (f.rows.known(row).pool(), Want::of(f, row));
    let root = f.pools.root_of(pool);
    let cooldowns = want.terms.choice(cooling.share.choice()).cooldowns;
    let share = match fit::place(&f.pools, want, cooling.share, |id| f.lines.supply(&f.pools, id)) {
        Ok(share) => share,
        Err(block) => {
            set_aside(f, row, block);
            return;
        }
    };
    if yielding::any_cooldown(f, row, Fit::first(share)) {
        // The room would lie idle for a round of the cooldown for each who is to have it first.
        return yielding::stand_by(f, row, pool);
    }
    hold(f, Block::new(Why::Full, root, share));
    f.lines.set_aside(pool, row, root, None);
    for id in cooldown::shared(&f.pools, cooldowns).filter(|&id| id != cooling.at) {
        f.lines.close_for_tick(id);
        // Holds last for one tick, and another tree would not wake this one before it took the cooldown.
        [id, pool].into_iter().for_each(|id| f.pools.due.insert::<ALONE>(id));
    }
}
