//! Overlaps the cache misses of a batch, which are most of a large fight's tick. Each pass follows the links that the
//! pass before it asked for. Nothing here changes a result.

use crate::fight::Fight;
use crate::pools::Traits;
use crate::shape::BARE;
use crate::store::marks::Batch;
use crate::store::storage::Storage;

/// Up to this many agents, prefetching costs more than it saves.
const FITS_IN_CACHE: usize = 2_048;

#[inline(always)]
fn each(f: &Fight<impl Storage>, batch: &Batch, mut prefetch: impl FnMut(usize)) {
    if f.rows.agent_count() > FITS_IN_CACHE {
        for id in batch.iter() {
            prefetch(id);
        }
    }
}

#[inline(always)]
pub(super) fn changed(f: &Fight<impl Storage>, rows: &Batch) {
    each(f, rows, |row| {
        let pool = f.rows.claim(row).pool();
        f.rows.prefetch(row);
        f.lines.prefetch_row(row);
        f.pools.prefetch(pool);
        f.lines.prefetch_pool(pool);
    });
    each(f, rows, |row| {
        let pool = f.rows.claim(row).pool();
        f.lines.prefetch_neighbours(row, pool);
        f.rows.timers.prefetch(row);
        if pool < f.pools.count() && f.pools[pool].is(Traits::GAPPED | Traits::SPACED) {
            f.pools.prefetch_pacing(pool);
        }
    });
}

/// For a walk over the last tick's events that has come to `at`.
#[inline(always)]
pub(super) fn offers(f: &Fight<impl Storage>, at: usize) {
    let ahead = at + 8;
    if f.rows.agent_count() > FITS_IN_CACHE && ahead < f.log.event_count() {
        let (agent, pool) = f.log.names(ahead);
        let row = f.rows.at(agent.index() as usize, pool.lane());
        f.rows.prefetch(row);
        f.rows.timers.prefetch(row);
        f.lines.prefetch_row(row);
        f.pools.prefetch(pool.id());
    }
}

#[inline(always)]
pub(super) fn due_rows(f: &Fight<impl Storage>, rows: &Batch) {
    each(f, rows, |row| {
        f.rows.prefetch(row);
        f.cooldowns.prefetch(row);
    });
}

#[inline(always)]
pub(super) fn due_pools(f: &Fight<impl Storage>, pools: &Batch) {
    each(f, pools, |pool| {
        f.pools.prefetch(pool);
        f.pools.prefetch_pacing(pool);
        f.lines.prefetch_pool(pool);
    });
}

#[inline(always)]
pub(super) fn fronts(f: &Fight<impl Storage>, pools: &Batch) {
    each(f, pools, |pool| {
        let Some(row) = f.lines.queued_after(pool, None) else { return };
        f.rows.prefetch(row);
        f.rows.prefetch_agent(row);
        f.lines.prefetch_row(row);
        if !f.pools[pool].uses_none_of(BARE) {
            f.rows.prefetch_terms(row);
            f.cooldowns.prefetch(row);
        }
    });
}
