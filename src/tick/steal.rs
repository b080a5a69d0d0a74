//! Stealing: a waiter that does not fit takes the tickets of clearly worse holders, if that meets its whole cost.

use arrayvec::ArrayVec;

use super::overdue::Waits;
use super::{drain, expire, follow_ups, offer, serve, take_in};
use crate::api::rules::Steal;
use crate::api::status::{End, Event};
use crate::api::terms::ReadTerms;
use crate::calls::end;
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::lines::entries::{self, Entry};
use crate::pools::supply::{LINE, Supply};
use crate::pools::{Pools, Traits};
use crate::rows::claim::{Claim, State};
use crate::rows::{Rows, StoredTerms};
use crate::rules::steal::{is_safe, next_reaching, ripe_at};
use crate::store::heap::{Heap, Key};
use crate::store::list::List;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::why::Why;

/// Each steal searches the holders, so a bound on steals keeps a tick linear in them.
const THIEVES_IN_A_TREE: u8 = 32;

/// The rows that one thief robs.
type Victims = ArrayVec<u32, 16>;

#[inline(always)]
pub(super) fn all(f: &mut Fight<impl StorageMut>) {
    if !f.contests.touched.is_empty() {
        steal(f);
    }
}

#[inline(never)]
fn steal(f: &mut Fight<impl StorageMut>) {
    let (mut suspects, mut thieves, first_event) = (suspects(f), Heap::default(), f.log.event_count());
    // All are picked before any steals, so that the result does not depend on which pools happened to be awake.
    while let Some(row) = f.lines.pop_by(&mut suspects, best_first(&f.rows)) {
        let pool = f.rows.known(row).pool();
        let has_room = *f.contests.thieves(f.pools.root_of(pool)) < THIEVES_IN_A_TREE;
        if has_room && plan(f, Want::of(f, row, pool)).is_some() {
            *f.contests.thieves(f.pools.root_of(pool)) += 1;
            f.lines.push_by(&mut thieves, row, best_first(&f.rows));
        } else {
            put_back(f, row, pool, !has_room);
        }
    }
    while let Some(row) = f.lines.pop_by(&mut thieves, best_first(&f.rows)) {
        let pool = f.rows.known(row).pool();
        *f.contests.thieves(f.pools.root_of(pool)) = 0;
        match plan(f, Want::of(f, row, pool)) {
            Some((share, victims)) => rob(f, row, share, victims),
            None => put_back(f, row, pool, true),
        }
    }
    if f.log.event_count() != first_event {
        end_what_the_robbed_supported(f, first_event);
    }
}

fn best_first(rows: &Rows<impl Storage>) -> impl Fn(usize, &Entry) -> Key {
    |row, entry| entries::key(row, entry.arrival, entry.last_turn, rows.priority(row), true)
}

/// Takes out of their lines the waiters that lead some holder by more than the least margin.
fn suspects(f: &mut Fight<impl StorageMut>) -> Heap {
    drain(
        f,
        |f| &mut f.contests.touched,
        |f, pools| {
            for pool in pools.iter() {
                f.contests.escalate(&f.pools, &f.lines, pool, |id| f.lines.gathered.insert::<ALONE>(id));
            }
        },
    );
    let mut suspects = Heap::default();
    drain(
        f,
        |f| &mut f.lines.gathered,
        |f, pools| {
            for top in pools.iter() {
                if let Some(to_beat) = f.contests.look_through(&f.pools, &f.lines, &mut f.rows, top, f.clock.now) {
                    take_out_above(f, top, to_beat, &mut suspects);
                }
            }
        },
    );
    // Looking through a pool touches it, if it is restless. Nothing has changed there since.
    drain(f, |f| &mut f.contests.touched, |_, _| {});
    suspects
}

fn take_out_above(f: &mut Fight<impl StorageMut>, top: usize, to_beat: i64, suspects: &mut Heap) {
    let (mut list, mut pool) = (List::default(), Some(top));
    while let Some(id) = pool {
        let mut next = f.lines.queued_after(id, None);
        while let Some(row) = next {
            next = f.lines.queued_after(id, Some(row));
            if i64::from(f.rows.priority(row)) > to_beat {
                f.lines.shortlist(&mut list, row);
            }
        }
        pool = next_reaching(&f.pools, top, id);
    }
    while let Some(row) = f.lines.pop_shortlist(&mut list) {
        f.lines.leave(&f.pools, f.rows.known(row).pool(), row);
        f.lines.push_by(suspects, row, best_first(&f.rows));
    }
}

/// For a suspect that does not steal. Any change in its own pool will have it looked at again.
fn put_back(f: &mut Fight<impl StorageMut>, row: usize, pool: usize, try_again: bool) {
    f.lines.rejoin(&f.pools, &f.rows, pool, row);
    Waits::of(f, row, pool).watch(f, row, pool);
    serve::mark_line(f, f.pools.root_of(pool));
    let is_in_the_way = |id: usize| {
        let above = &f.pools[id];
        above.is(Traits::CONTESTED) || f.contests.may_block(&f.pools, id) || above.admits_nothing(above.supply())
    };
    if try_again || f.pools[pool].is(Traits::HAS_CHILDREN) || f.pools.path(pool).skip(1).any(is_in_the_way) {
        f.contests.admit_waiter(&f.pools, pool, f.rows.priority(row));
        f.pools.due.insert::<ALONE>(pool);
    }
}

fn rob(f: &mut Fight<impl StorageMut>, thief: usize, share: Claim, victims: Victims) {
    for victim in victims.into_iter().map(|victim| victim as usize) {
        end::take_away::<ALONE>(f, victim, End::Stolen);
        take_in::row(f, victim);
        expire::report(f, victim);
    }
    offer::make(f, thief, Fit { share, fell_back: false });
    f.lines.wake(share.pool());
    serve::mark_line(f, f.pools.root_of(share.pool()));
}

/// Left until all have stolen, since the supported claims are in other trees. The next tick reports them.
fn end_what_the_robbed_supported(f: &mut Fight<impl StorageMut>, first_event: usize) {
    for at in first_event..f.log.event_count() {
        let Some(Event::Ended { agent, pool, reason }) = f.log.event(at) else { continue };
        if let Some(row) = end::supported_row(f, agent.index() as usize, pool.id(), reason) {
            take_in::seize(f, row, End::Unsupported);
        }
    }
    follow_ups::mark_lines(f);
}

/// Who loses a ticket first: the unlocked, then the lowest priority, then the longest held, then the lowest index.
pub(crate) fn victim_key(rows: &Rows<impl Storage>, row: usize) -> Key {
    let (record, time) = (rows.record(row), rows.priority(row).abs_diff(i32::MIN).into());
    Key { tier: record.known.is(State::Locked).into(), time, turn: record.since, id: row as u32 }
}

/// The first choice that can be met by robbing, and from whom.
fn plan(f: &Fight<impl Storage>, want: Want<&StoredTerms>) -> Option<(Claim, Victims)> {
    let mut shares = (0..want.terms.fallbacks() + 1).filter_map(|at| fit::ready_share(f, want, at)?.ok());
    shares.find_map(|share| {
        let mut victims = Victims::new();
        while let Err(block) = fit_after(f, want, share, &victims, None) {
            victims.try_push(next_victim(f, want, block, &victims)? as u32).ok()?;
        }
        // A large ticket taken late may have made a small one needless.
        for at in (0..victims.len().checked_sub(1)?).rev() {
            if fit_after(f, want, share, &victims, Some(at)).is_ok() {
                victims.pop_at(at);
            }
        }
        Some((fit_after(f, want, share, &victims, None).ok()?, victims))
    })
}

/// Whether `share` fits once `victims` are gone, but for the one at position `spared`.
#[inline(never)]
fn fit_after(
    f: &Fight<impl Storage>,
    want: Want<&StoredTerms>,
    share: Claim,
    victims: &[u32],
    spared: Option<usize>,
) -> Result<Claim, Block> {
    fit::place(&f.pools, want, share, |id| {
        let robbed = victims.iter().enumerate().filter(|&(at, _)| Some(at) != spared);
        let freed =
            robbed.fold(Supply::NONE, |sum, (_, &row)| sum.plus(f.pools.overlap(Some(f.rows.known(row as usize)), id)));
        f.pools[id].supply().ignoring(LINE).less(freed)
    })
}

/// The worst holder that the thief may rob, and whose ticket would ease `block`.
fn next_victim(f: &Fight<impl Storage>, want: Want<&StoredTerms>, block: Block, taken: &[u32]) -> Option<usize> {
    let contested = f.pools.path(want.pool).take_while(|&id| f.pools[id].is(Traits::CONTESTED));
    let scope = if f.pools[block.at].is(Traits::CONTESTED) { block.at } else { contested.last()? };
    let slots = f.pools[block.at].open_slots & want.terms.choice(block.share.choice()).slots;
    let eligible = |&row: &usize| {
        let (claim, lead) = (f.rows.known(row), i64::from(f.rows.priority(want.row)) - i64::from(f.rows.priority(row)));
        let freed = f.pools.overlap(Some(claim), block.at);
        let helps = if block.why == Why::SlotsTaken { freed.taken() & slots != 0 } else { freed.out() != 0 };
        let allows = |rule: Steal| lead > rule.margin.into() && ripe_at(&f.rows, row, rule.after) <= f.clock.now;
        helps
            && !is_safe(&f.rows, &f.pools, row)
            && !taken.contains(&(row as u32))
            && rule_between(&f.pools, want.pool, claim.pool()).is_some_and(allows)
    };
    let holders = f.pools.subtree(scope).filter(|_| block.why.is_lack()).flat_map(|id| f.lines.holders(id));
    // Most holders are ruled out by their priorities alone, and the rest by their keys, before the costly test.
    let (mut worst, mut highest) = (None::<Key>, f.rows.priority(want.row));
    holders.for_each(|row| {
        let comes_first = || worst.is_none_or(|worst| victim_key(&f.rows, row) < worst);
        if f.rows.priority(row) <= highest && comes_first() && eligible(&row) {
            (worst, highest) = (Some(victim_key(&f.rows, row)), f.rows.priority(row));
        }
    });
    worst.map(|key| key.id as usize)
}

/// The rule of the lowest pool that has one and is on both paths.
fn rule_between(pools: &Pools<impl Storage>, thief: usize, victim: usize) -> Option<Steal> {
    let common = pools.path(victim).filter(|&id| pools.path(thief).any(|other| other == id));
    common.filter_map(|id| pools.rules(id).steal).next()
}
