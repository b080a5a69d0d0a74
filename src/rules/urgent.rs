//! Urgent asks: what they may use of a pool, and which waiters have one.

use crate::api::rules::PoolRules;
use crate::pools::supply::{GAP, LINE, PENDING, Supply};
use crate::store::extent::{One, RowWords};
use crate::store::marks::Marks;
use crate::store::storage::StorageMut;
use crate::store::table::{Table, tables};

tables! {
    struct Urgency {
        /// Every waiter with an urgent ask, and rows that have had one since the tick last looked.
        pub waiters: Marks<S, RowWords>,
        /// For how many more ticks they are worth a look.
        looks_left: Table<S, u8, One>,
    }
}

/// A pool's state as an ask that jumps meets it.
#[inline(never)]
pub(crate) fn eased(rules: &PoolRules, supply: Supply) -> Supply {
    supply.less(Supply::of(rules.headroom.min(u16::MAX - rules.capacity), 0)).ignoring(GAP | PENDING | LINE)
}

impl<S: StorageMut> Urgency<S> {
    /// Something has changed. What the tick does about it may let an urgent waiter in a tick later.
    #[inline(always)]
    pub fn stir(&mut self) {
        *self.looks_left = 2;
    }

    /// Whether anything can have changed for them. A ticket is safe until the clock moves, so a look without that is free.
    pub fn take_look(&mut self, clock_moved: bool) -> bool {
        let left = *self.looks_left;
        *self.looks_left = left.saturating_sub(clock_moved.into());
        left != 0
    }
}
