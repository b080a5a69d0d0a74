//! Pools that grant to several at once: gathering a group, and starting its turns once all have accepted.

use arrayvec::ArrayVec;

use super::overdue::{self, Waits};
use super::{expire, serve, take_in, yielding};
use crate::api::rules::MAX_GROUP;
use crate::api::terms::ReadTerms;
use crate::calls::take;
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::pools::supply::Supply;
use crate::rows::claim::{ACCEPTED, GROUPED, State};
use crate::store::marks::Cursor;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::why::Why;

/// Rows in line order, each with what it would get.
type Group = ArrayVec<(usize, Option<Fit>), MAX_GROUP>;

/// For each member of a group, when it is placed. Lower goes first.
type Ranks = [i8; MAX_GROUP];

fn fits(group: &Group) -> impl Iterator<Item = (usize, Fit)> {
    group.iter().filter_map(|&(row, fit)| Some((row, fit?)))
}

/// Finds a share for each of `rows` in pools whose states are `supply`.
fn place(
    f: &Fight<impl Storage>,
    rows: impl IntoIterator<Item = usize>,
    supply: &dyn Fn(usize) -> Supply,
) -> Result<Group, Block> {
    let mut group = Group::new();
    rows.into_iter().for_each(|row| _ = group.try_push((row, None)));
    // The choosiest go first, so that one who would take either side does not take its partner's only one.
    let mut ranks = [0; MAX_GROUP];
    for (rank, &(row, _)) in ranks.iter_mut().zip(&group) {
        *rank = f.rows.terms(row).choice(0).slots.count_ones() as i8;
    }
    let mut highest = None::<Block>;
    for attempt in 1..=group.len() as i8 {
        let Err((at, block)) = place_in_order(f, &mut group, &ranks, supply) else { return Ok(group) };
        highest = highest.filter(|&highest| !block.outranks(highest, &f.pools)).or(Some(block));
        // Those before it may have other slots or choices to take.
        ranks.get_mut(at).into_iter().for_each(|rank| *rank = -attempt);
    }
    highest.map_or(Ok(group), Err)
}

/// The error has the position of the first that could not be placed.
fn place_in_order(
    f: &Fight<impl Storage>,
    group: &mut Group,
    ranks: &Ranks,
    supply: &dyn Fn(usize) -> Supply,
) -> Result<(), (usize, Block)> {
    group.iter_mut().for_each(|member| member.1 = None);
    let next = |group: &Group| {
        let unplaced = group.iter().zip(ranks).enumerate().filter(|(_, ((_, fit), _))| fit.is_none());
        unplaced.map(|(at, (&(row, _), &rank))| (rank, at, row)).min()
    };
    while let Some((_, at, row)) = next(group) {
        let left = |id| fits(group).fold(supply(id), |all, (_, fit)| all.plus(f.pools.overlap(Some(fit.share), id)));
        let want = Want::of(f, row);
        let fit =
            fit::choose(f, want, false, |share| fit::place(&f.pools, want, share, left)).map_err(|it| (at, it))?;
        group.get_mut(at).into_iter().for_each(|member| member.1 = Some(fit));
    }
    Ok(())
}

/// The turn of a waiter in `pool`. Afterwards the pool has nobody in line, or is closed.
#[inline(never)]
pub(super) fn serve(f: &mut Fight<impl StorageMut>, pool: usize) {
    let group = gather(f, pool);
    if group.len() < f.pools.rules(pool).together.into() {
        return fits(&group).for_each(|(row, _)| stand_by(f, row, pool, pool));
    }
    match place(f, fits(&group).map(|(row, _)| row), &|id| f.lines.supply(&f.pools, id)) {
        Ok(group) => {
            for (row, fit) in fits(&group) {
                serve::grant(f, row, pool, fit);
                let offer = f.rows.claim(row).with(GROUPED, true);
                f.rows.set_claim(row, offer);
                f.rows.record_mut(row).known = offer;
            }
            f.lines.unsettled.insert::<ALONE>(pool);
        }
        Err(Block { at, .. }) => wait_as_one(f, &group, pool, at),
    }
}

/// The first in line who could all be granted if the pools were empty. They are left in line.
fn gather(f: &mut Fight<impl StorageMut>, pool: usize) -> Group {
    let mut group = Group::new();
    while group.len() < f.pools.rules(pool).together.into()
        && let Some(row) = f.lines.first(&f.rows, pool)
    {
        let alone = place(f, [row], &|_| Supply::NONE);
        let is_free =
            alone.as_ref().is_ok_and(|alone| fits(alone).all(|(_, fit)| !yielding::any_cooldown(f, row, fit)));
        let larger = || place(f, fits(&group).map(|(row, _)| row).chain([row]), &|_| Supply::NONE);
        match if is_free && !group.is_empty() { larger() } else { alone } {
            Err(block) if !is_free && !block.why.is_block() => overdue::pass_over(f, row, pool, block),
            Ok(larger) if is_free => {
                f.lines.step_out(pool, row);
                group = larger;
            }
            _ => {
                stand_by(f, row, pool, pool);
                // Another order, or a hunger's end, may let it in, and neither wakes the pool.
                f.pools.due.insert::<ALONE>(pool);
            }
        }
    }
    fits(&group).for_each(|(row, _)| f.lines.step_back(&f.pools, &f.rows, pool, row));
    group
}

fn stand_by(f: &mut Fight<impl StorageMut>, row: usize, pool: usize, blocker: usize) {
    f.lines.set_aside(pool, row, blocker, None);
    if f.lines.parked(pool).next().is_some() {
        // One that comes back from a cooldown's queue must find that these have had their turn.
        f.cooldowns.listeners.insert::<ALONE>(pool);
    }
    Waits::of(f, row).watch(f, row, pool);
}

/// The first member is passed, and becomes overdue, for all of them.
fn wait_as_one(f: &mut Fight<impl StorageMut>, group: &Group, pool: usize, at: usize) {
    let mut blocks = fits(group).map(|(row, fit)| (row, Block::new(Why::Full, at, fit.share)));
    let Some((first, block)) = blocks.next() else { return };
    let holds = overdue::set_aside(f, first, block);
    Waits::of(f, first).watch(f, first, pool);
    for (row, block) in blocks {
        if holds {
            overdue::hold(f, block);
        }
        stand_by(f, row, pool, at);
    }
    f.lines.close_for_tick(pool);
}

/// Starts the turns of each group that has accepted, and takes back the offers of each that has lost a member.
#[inline(never)]
pub(super) fn settle(f: &mut Fight<impl StorageMut>) {
    let mut cursor = Cursor::default();
    while let Some(pool) = cursor.next(&f.lines.unsettled) {
        let offers = |f: &Fight<_>| {
            let offers = f.lines.holders(pool).filter(|&row| f.rows.known(row).is(State::Offered));
            offers.fold((0, true, None), |(count, accepted, first), row| {
                (count + 1, accepted && f.rows.known(row).has(ACCEPTED), Some(row.min(first.unwrap_or(row))))
            })
        };
        let (count, accepted, _) = offers(f);
        let is_whole = count >= u32::from(f.pools.rules(pool).together);
        if is_whole && !accepted {
            continue;
        }
        while let (_, _, Some(row)) = offers(f) {
            if is_whole {
                start(f, row)
            } else {
                take::take_back(f, row)
            }
            take_in::row(f, row);
        }
        f.lines.unsettled.remove(pool);
        f.lines.wake(pool);
    }
    expire::review_cooldowns(f);
}

fn start(f: &mut Fight<impl StorageMut>, row: usize) {
    let offer = f.rows.known(row).with(GROUPED | ACCEPTED, false);
    f.rows.set_claim(row, offer);
    f.rows.record_mut(row).known = offer;
    take::as_offered(f, row, offer, State::Held);
    f.log.announce(f.rows.agent_in(row), f.pools.handle(offer.pool()), None);
}
