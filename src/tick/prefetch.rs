//! Overlaps the cache misses of a batch, which are most of a large fight's tick. Each pass follows the links that the
//! pass before it asked for. Nothing here changes a result.

use crate::state::list::Link;
use crate::state::marks::Batch;
use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;

/// Up to this many agents, prefetching costs more than it saves.
const FITS_IN_CACHE: u32 = 2_048;

impl<S: Storage> ArbiterIn<S> {
    #[inline(always)]
    pub(super) fn prefetch_changed(&self, rows: &Batch) {
        if self.header.agent_end <= FITS_IN_CACHE {
            return;
        }
        rows.iter().for_each(|row| self.prefetch_row(row));
        rows.iter().for_each(|row| self.pools.prefetch(self.hot[row].claim().pool()));
        for row in rows.iter() {
            let links = self.books[row].node.links;
            let last = self.pools.all().get(self.hot[row].claim().pool()).map_or(Link::NONE, |pool| pool.line.last());
            [links.next, links.prev, last].into_iter().for_each(|link| self.books.prefetch(link.or_any()));
        }
    }

    #[inline(always)]
    pub(super) fn prefetch_fronts(&self, roots: &Batch) {
        if self.header.agent_end <= FITS_IN_CACHE {
            return;
        }
        let front = |root: usize| self.pools[root].line.first().unwrap_or(0);
        roots.iter().for_each(|root| self.pools.prefetch(root));
        for row in roots.iter().map(front) {
            self.prefetch_row(row);
            self.row_deadlines.prefetch(row);
        }
        roots.iter().for_each(|root| self.books.prefetch(self.books[front(root)].node.child.or_any()));
    }

    #[inline(always)]
    fn prefetch_row(&self, row: usize) {
        self.hot.prefetch(row);
        self.books.prefetch(row);
        self.records.prefetch(row);
    }
}
