//! Asks whose choices are in several pools. They wait where those meet, so a change to one pool must look for them.

use super::take_in;
use crate::api::status::End;
use crate::calls::end;
use crate::fight::Fight;
use crate::fit::Want;
use crate::pools::Traits;
use crate::rows::claim::FollowUp;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;

/// From now on, a tree has waiters that draw on pools off the path of their line. A waiter that such a pool blocks can
/// then be passed while nothing in its own pool changes, so it may no longer sleep.
pub(crate) fn entangle(f: &mut Fight<impl StorageMut>, pool: usize) {
    let root = f.pools.root_of(pool);
    if !f.pools[root].is(Traits::TANGLED) {
        f.pools.add_traits(root, Traits::TANGLED);
        f.pools.subtree(root).for_each(|id| f.lines.wake(id));
    }
}

/// The rows in `pool`'s tree whose waits or offers are for asks of several pools.
pub(super) fn waiters(f: &Fight<impl Storage>, pool: usize) -> impl Iterator<Item = usize> {
    let root = Some(f.pools.root_of(pool)).filter(|&root| f.pools[root].is(Traits::TANGLED));
    let pools = root.into_iter().flat_map(|root| f.pools.subtree(root));
    let rows = pools.flat_map(|id| f.lines.queued(id).chain(f.lines.parked(id)).chain(f.lines.holders(id)));
    rows.filter(|&row| !f.rows.known(row).is_ticket() && Want::of(f, row).has_several_pools())
}

/// Ends those waits and offers that name both a pool that is `lost` and one that is `kept`, and turns down such
/// follow-ups. The calls so far must have been taken in.
pub(super) fn cut<S: StorageMut>(
    f: &mut Fight<S>,
    tree: usize,
    end: End,
    lost: impl Fn(&Fight<S>, usize) -> bool,
    kept: impl Fn(&Fight<S>, usize) -> bool,
) {
    let pools_of =
        |row| Want::of(f, row).pools().chain(Some(f.rows.known(row)).filter(|it| it.is_ticket()).map(|it| it.pool()));
    let straddles = |&row: &usize| pools_of(row).any(|id| lost(f, id)) && pools_of(row).any(|id| kept(f, id));
    for row in waiters(f, tree).filter(straddles) {
        end::take_away::<ALONE>(f, row, end);
        f.rows.changed.insert(row);
    }
    let moves = |&row: &usize| pools_of(row).any(|id| id != f.rows.known(row).pool());
    f.lines.follow_ups().filter(moves).filter(straddles).for_each(|row| turn_down(f, row));
    take_in::flagged(f);
}

/// For a follow-up that waits. It has yet to be taken in afterwards.
pub(super) fn turn_down(f: &Fight<impl Storage>, row: usize) {
    let ticket = f.rows.claim(row);
    f.rows.swap::<ALONE>(row, ticket, ticket.with_follow_up(FollowUp::TurnedDown));
    f.rows.changed.insert(row);
}
