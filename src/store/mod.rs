//! Flat tables, and the sets, timers, lists and heaps that index them. Nothing here knows of tickets.

pub(crate) mod extent;
pub(crate) mod flags;
pub(crate) mod heap;
pub(crate) mod list;
pub(crate) mod marks;
pub(crate) mod storage;
pub(crate) mod sync;
pub(crate) mod table;
pub(crate) mod timers;

/// Tells the compiler to lay the code out for the other branch.
#[cold]
#[inline(always)]
pub(crate) const fn rarely() {}
