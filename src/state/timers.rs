//! One deadline for each row, under a tree of lower bounds.
//!
//! Setting a deadline lowers the bounds above it. Clearing or delaying one leaves them early, which costs one needless
//! look at a block later on. So a lease that is released in time, as most are, never pays for a heap.
//!
//! Times are stored inverted, so that zero means never and the earliest is the largest.

use super::marks::group_shift;
use crate::types::time::Instant;

pub(super) const BLOCK: usize = 32;
const GROUPS: usize = 128;

#[derive(Default)]
pub(crate) struct Bounds {
    all: u64,
    groups: [[u64; GROUPS / 4]; 4],
}

pub(crate) struct Timers<'a> {
    pub bounds: &'a mut Bounds,
    pub blocks: &'a mut [u64],
    pub deadlines: &'a mut [u64],
}

impl Timers<'_> {
    #[inline(always)]
    fn shift(&self) -> u32 {
        group_shift(self.deadlines.len(), BLOCK * GROUPS)
    }

    #[inline(always)]
    pub fn set(self, id: usize, deadline: Instant) {
        let (urgency, group) = (!deadline, (id / BLOCK) >> self.shift());
        let (Some(own), Some(block)) = (self.deadlines.get_mut(id), self.blocks.get_mut(id / BLOCK)) else { return };
        *own = urgency;
        if urgency > *block {
            *block = urgency;
            if let Some(group) = self.bounds.groups.as_flattened_mut().get_mut(group) {
                *group = urgency.max(*group);
            }
            self.bounds.all = urgency.max(self.bounds.all);
        }
    }

    /// Clears every deadline up to `now`, and names each to `due`.
    #[inline(always)]
    pub fn fire(self, now: Instant, mut due: impl FnMut(usize)) {
        if self.bounds.all < !now {
            return;
        }
        let shift = self.shift();
        let blocks = self.deadlines.len().div_ceil(BLOCK);
        let groups = self.bounds.groups.as_flattened_mut();
        self.bounds.all = descend(groups, 0, (blocks >> shift) + 1, now, |group| {
            descend(self.blocks, group << shift, 1 << shift, now, |block| {
                descend(self.deadlines, block * BLOCK, BLOCK, now, |id| {
                    due(id);
                    0
                })
            })
        });
    }
}

/// Replaces each of `count` bounds that is due with what `visit` finds below it, and returns the earliest.
#[inline(always)]
fn descend(bounds: &mut [u64], first: usize, count: usize, now: Instant, mut visit: impl FnMut(usize) -> u64) -> u64 {
    let mut earliest = 0;
    for (at, bound) in bounds.get_mut(first..).unwrap_or_default().iter_mut().take(count).enumerate() {
        if *bound >= !now {
            *bound = visit(first + at);
        }
        earliest = earliest.max(*bound);
    }
    earliest
}
