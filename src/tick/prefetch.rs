//! Overlaps the cache misses of a batch, which are most of a large fight's tick. Each pass follows the links that the
//! pass before it asked for. Nothing here changes a result.

use crate::fight::Fight;
use crate::store::marks::Batch;
use crate::store::storage::Storage;

/// Up to this many agents, prefetching costs more than it saves.
const FITS_IN_CACHE: usize = 2_048;

#[inline(always)]
pub(super) fn changed(f: &Fight<impl Storage>, rows: &Batch) {
    if f.rows.agent_count() <= FITS_IN_CACHE {
        return;
    }
    for row in rows.iter() {
        let pool = f.rows.claim(row).pool();
        f.rows.prefetch(row);
        f.lines.prefetch_row(row);
        f.pools.prefetch(pool);
        f.lines.prefetch_pool(pool);
    }
    rows.iter().for_each(|row| f.lines.prefetch_neighbours(row, f.rows.claim(row).pool()));
}

#[inline(always)]
pub(super) fn fronts(f: &Fight<impl Storage>, pools: &Batch) {
    if f.rows.agent_count() <= FITS_IN_CACHE {
        return;
    }
    for row in pools.iter().filter_map(|pool| f.lines.queued_after(pool, None)) {
        f.rows.prefetch(row);
        f.lines.prefetch_row(row);
    }
}
