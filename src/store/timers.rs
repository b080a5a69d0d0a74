//! One deadline for each row, under a tree of lower bounds.
//!
//! Setting a deadline lowers the bounds above it. Delaying one leaves them early, which costs one needless look at a
//! block later on. So a lease that is released in time, as most are, never pays for a heap.
//!
//! Times are stored inverted, so that zero means never and the earliest is the largest.

use super::extent::{Extent, One};
use super::marks::{group_shift, ones};
use super::storage::{Storage, StorageMut};
use super::table::{Table, tables};
use crate::api::time::{Instant, NEVER};

const GROUPS: usize = 128;

#[derive(Default)]
struct Bounds {
    all: u64,
    /// In quarters, since `Default` stops at 32.
    groups: [[u64; GROUPS / 4]; 4],
    /// No group this high has had a deadline.
    end: u32,
}

tables! {
    struct Timers<Rows, Octets, Words> {
        bounds: Table<S, Bounds, One>,
        /// A bound for each eight octets.
        blocks: Table<S, u64, Words>,
        /// A bound for each eight deadlines, which are one cache line.
        octets: Table<S, u64, Octets>,
        deadlines: Table<S, u64, Rows>,
    }
}

impl<S: Storage, Rows: Extent, Octets: Extent, Words: Extent> Timers<S, Rows, Octets, Words> {
    #[inline(always)]
    fn shift(&self) -> u32 {
        group_shift(self.blocks.all().len(), GROUPS)
    }

    #[inline(always)]
    pub fn prefetch(&self, id: usize) {
        self.deadlines.prefetch(id);
    }

    #[inline(always)]
    pub fn get(&self, id: usize) -> Instant {
        !self.deadlines[id]
    }
}

impl<S: StorageMut, Rows: Extent, Octets: Extent, Words: Extent> Timers<S, Rows, Octets, Words> {
    #[inline(always)]
    pub fn set(&mut self, id: usize, deadline: Instant) {
        let urgency = !deadline;
        self.deadlines[id] = urgency;
        if deadline == NEVER {
            return;
        }
        self.octets[id / 8] = urgency.max(self.octets[id / 8]);
        if urgency > self.blocks[id / 64] {
            self.blocks[id / 64] = urgency;
            let (group, bounds) = ((id / 64) >> self.shift(), &mut *self.bounds);
            bounds.end = bounds.end.max(group as u32 + 1);
            let group = &mut bounds.groups[group / 32 % 4][group % 32];
            (*group, bounds.all) = (urgency.max(*group), urgency.max(bounds.all));
        }
    }

    /// Has a deadline be no later than `time`.
    #[inline(always)]
    pub fn remind(&mut self, id: usize, time: Instant) {
        if time < self.get(id) {
            self.set(id, time);
        }
    }

    /// Names each row whose deadline is up. Its deadline can still be read, and must then be set again.
    #[inline(always)]
    pub fn fire(&mut self, now: Instant, mut due: impl FnMut(usize)) {
        if self.bounds.all < !now {
            return;
        }
        let shift = self.shift();
        let (bounds, blocks, octets) = (&mut *self.bounds, self.blocks.all_mut(), self.octets.all_mut());
        let mut in_octet = |octet: usize| {
            let (ids, earliest) = split(self.deadlines.all().get(octet * 8..).unwrap_or_default(), 8, now);
            ones(ids).for_each(|at| due(octet * 8 + at));
            earliest
        };
        bounds.all = descend(bounds.groups.as_flattened_mut(), 0, bounds.end as usize, now, |group| {
            descend(blocks, group << shift, 1 << shift, now, |block| descend(octets, block * 8, 8, now, &mut in_octet))
        });
    }
}

/// Replaces each of `count` bounds that is due with what `visit` finds below it, and returns the earliest.
#[inline(always)]
fn descend(bounds: &mut [u64], first: usize, count: usize, now: Instant, mut visit: impl FnMut(usize) -> u64) -> u64 {
    let mut earliest = 0;
    for first in (first..first + count).step_by(64) {
        let bounds = bounds.get_mut(first..).unwrap_or_default();
        let (due, later) = split(bounds, count.min(64), now);
        earliest = earliest.max(later);
        for at in ones(due) {
            if let Some(bound) = bounds.get_mut(at) {
                *bound = visit(first + at);
                earliest = earliest.max(*bound);
            }
        }
    }
    earliest
}

/// Which of the first `count` times are due, as bits, and the earliest of the others. It has no branch to mispredict.
#[inline(always)]
fn split(times: &[u64], count: usize, now: Instant) -> (u64, u64) {
    // Counted from now, a time that is due wraps round to below every other.
    let fold = |(due, earliest): (u64, u64), &time: &u64| {
        let (ahead, is_due) = time.overflowing_add(now + 1);
        (due * 2 + u64::from(is_due), earliest.max(ahead))
    };
    let (due, earliest) = match times.get(..count) {
        Some(all) => all.iter().rfold((0, now + 1), fold),
        None => times.iter().rfold((0, now + 1), fold),
    };
    (due, earliest - (now + 1))
}
