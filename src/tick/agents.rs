//! Emptying an agent's index. Its claims are closed at once, so that nothing of them is left for a successor to meet.

use super::take_in;
use crate::api::status::End;
use crate::calls::end;
use crate::fight::Fight;
use crate::rows::claim::{BYPASSED, Claim, ENDED};
use crate::rows::record::Ending;
use crate::rules::shove::Closeness;
use crate::store::storage::StorageMut;
use crate::store::sync::ALONE;

/// `end` is `Removed` or `Swept`.
pub(crate) fn vacate(f: &mut Fight<impl StorageMut>, index: usize, end: End) {
    for row in f.rows.of_index(index) {
        let old = f.rows.claim(row);
        if !old.is_active() {
            count_stagger_as_death(f, row, old, end);
            f.rows.set_claim(row, old.idle(None));
        } else if end.is_loss() {
            end::take_away::<ALONE>(f, row, end);
        } else {
            f.rows.set_claim(row, old.idle(None).with(ENDED, true));
            end::note_ending(f, row, old, Ending::of(old, end));
            end::refund::<ALONE>(f, row, old, Ending::of(old, end));
        }
    }
    for row in f.rows.of_index(index) {
        let known = f.rows.known(row);
        if known.draws() && f.pools.gate(known.pool()).is_on_the_spot() {
            f.pools.path(known.pool()).for_each(|id| f.pools.due.insert::<ALONE>(id));
        }
        // Other rows' new tickets are still in no list, so their pool's chain must outlast this.
        let (claim, pool) = (f.rows.claim(row), f.rows.claim(row).pool());
        let chain = (claim.serial() != known.serial()).then(|| f.pools[pool].last_granted.get());
        take_in::row(f, row);
        chain.inspect(|&head| f.pools[pool].last_granted.set(head));
        f.lines.forget_row(row);
    }
    f.history.keep_generations(&f.rows, &f.pools);
    f.rows.vacate(index);
    f.cooldowns.forget_agent(index);
    f.shoves.set_closeness(index, Closeness::default());
    f.ties.forget_agent(index);
    f.keys.vacate(&f.rows, &f.log, index);
}

/// A killing blow often staggers too, and the game's systems may report the two in either order.
fn count_stagger_as_death(f: &mut Fight<impl StorageMut>, row: usize, idle: Claim, end: End) {
    let stagger = Ending { end: End::Revoked, ..Ending::USUAL };
    if !idle.has(ENDED) || f.rows.report(row) != Some(stagger) {
        return;
    }
    let (death, known) = (Ending { end, ..stagger }, f.rows.known(row));
    if end.is_loss() {
        f.rows.set_report(row, death)
    } else {
        f.rows.clear_report(row)
    }
    let was_known = f.rows.ending(row) == stagger;
    if was_known {
        f.rows.set_ending(row, death);
    }
    // On the spot its units are back already, so this only starts the gaps.
    let nothing = Claim::share(idle.pool(), 0, 0, was_known && known.has(BYPASSED));
    end::refund::<ALONE>(f, row, idle.drawing(nothing, crate::rows::claim::State::Held), death);
}
