//! Compiling the one source again for pools that use few rules.
//!
//! A test for a rule that is not used is cheap, but a turn makes about a hundred, and the loops over a pool's path keep
//! the compiler from holding anything in registers. So the tick and the calls on the spot look at a pool once, and then run
//! the same functions on a [`Narrow`] storage, for which the accessors answer "no" to each rule that is left out without
//! looking. Debug builds look all the same, and assert that it is so.

use core::marker::PhantomData;

use crate::store::extent::Extent;
use crate::store::storage::{Storage, StorageMut};

/// A pool has a parent. Like the other single bits here, it is one of its `Traits`.
pub(crate) const HAS_PARENT: u32 = 1 << 13;
pub(crate) const HAS_CHILDREN: u32 = 1 << 8;
/// A pool has a line that is not in the default order, or has ever had a claim that was more than a cost.
pub(crate) const VARIED: u32 = 1 << 15;

/// A pool has a second parent, grants to groups, or has a minimum.
pub(crate) const CROSSES: u32 = 1 << 16;
pub(crate) const GROUPED: u32 = 1 << 17;
pub(crate) const MINIMUM: u32 = 1 << 18;

/// A root's tree has had a pool with any of those three.
pub(crate) const INTRICATE: u32 = 1 << 23;

/// An ask of several pools has waited in a pool.
pub(crate) const MEETS: u32 = 1 << 24;

/// What most trees leave out.
pub(crate) const NESTED: u32 = CROSSES | GROUPED | MINIMUM | INTRICATE;
/// What a pool keeps once it has had it, and a restore does not bring back. No result may depend on these.
pub(crate) const STICKY: u32 = INTRICATE | MEETS;
/// What most pools leave out that are a whole tree.
pub(crate) const ALONE: u32 = NESTED | HAS_PARENT | HAS_CHILDREN | MEETS;
/// What a pool leaves out that is a budget and nothing else.
pub(crate) const BARE: u32 = u32::MAX;

/// The storage `S`, for code that touches only pools that have none of the traits in `LEFT_OUT`, and their rows.
pub(crate) struct Narrow<S, const LEFT_OUT: u32>(PhantomData<S>);

impl<S: Storage, const LEFT_OUT: u32> Storage for Narrow<S, LEFT_OUT> {
    const LEFT_OUT: u32 = LEFT_OUT;
    type Rows<T: 'static, E: Extent> = S::Rows<T, E>;

    #[inline(always)]
    fn rows<T: 'static, E: Extent>(rows: &Self::Rows<T, E>) -> &[T] {
        S::rows(rows)
    }
}

impl<S: StorageMut, const LEFT_OUT: u32> StorageMut for Narrow<S, LEFT_OUT> {
    #[inline(always)]
    fn rows_mut<T: 'static, E: Extent>(rows: &mut Self::Rows<T, E>) -> &mut [T] {
        S::rows_mut(rows)
    }
}

/// `value`, or `usual` if `S` leaves out all of `traits`, since it can then be nothing else.
#[inline(always)]
pub(crate) fn unless_left_out<S: Storage, T: PartialEq>(traits: u32, usual: T, value: impl FnOnce() -> T) -> T {
    if S::LEFT_OUT & traits != traits {
        return value();
    }
    debug_assert!(value() == usual);
    usual
}
