//! Where the tables live. The logic is written once, over slices, and these types supply them.

use core::marker::PhantomData;

use super::extent::Extent;

/// Where an arbiter's tables live. Write `&ArbiterIn<impl Storage>` to take any arbiter or view.
///
/// It cannot be implemented outside this crate.
pub trait Storage {
    /// The rules that code compiled for this storage may take to be unused: see `shape`.
    #[doc(hidden)]
    const LEFT_OUT: u32 = 0;

    #[doc(hidden)]
    type Rows<T: 'static, E: Extent>;

    #[doc(hidden)]
    fn rows<T, E: Extent>(rows: &Self::Rows<T, E>) -> &[T];
}

/// [`Storage`] that can also be changed through `&mut`: all but a [`View`](crate::View)'s.
pub trait StorageMut: Storage {
    #[doc(hidden)]
    fn rows_mut<T, E: Extent>(rows: &mut Self::Rows<T, E>) -> &mut [T];
}

/// The storage of an [`Arbiter`](crate::Arbiter): arrays inside it.
pub struct Inline<const AGENTS: usize, const POOLS: usize, const LANES: usize>(());

/// The storage of a [`View`](crate::View): another arbiter's.
pub struct Borrowed<'a>(PhantomData<&'a ()>);

/// The storage of an arbiter built [in the caller's memory](crate::ArbiterIn::place).
pub struct Placed<'a>(PhantomData<&'a ()>);

impl<const A: usize, const P: usize, const L: usize> Storage for Inline<A, P, L> {
    type Rows<T: 'static, E: Extent> = E::Array<T, A, P, L>;

    #[inline(always)]
    fn rows<T: 'static, E: Extent>(rows: &Self::Rows<T, E>) -> &[T] {
        E::flat(rows)
    }
}

impl<const A: usize, const P: usize, const L: usize> StorageMut for Inline<A, P, L> {
    #[inline(always)]
    fn rows_mut<T: 'static, E: Extent>(rows: &mut Self::Rows<T, E>) -> &mut [T] {
        E::flat_mut(rows)
    }
}

impl<'a> Storage for Borrowed<'a> {
    type Rows<T: 'static, E: Extent> = &'a [T];

    #[inline(always)]
    fn rows<T: 'static, E: Extent>(rows: &Self::Rows<T, E>) -> &[T] {
        rows
    }
}

impl<'a> Storage for Placed<'a> {
    type Rows<T: 'static, E: Extent> = &'a mut [T];

    #[inline(always)]
    fn rows<T: 'static, E: Extent>(rows: &Self::Rows<T, E>) -> &[T] {
        rows
    }
}

impl StorageMut for Placed<'_> {
    #[inline(always)]
    fn rows_mut<T: 'static, E: Extent>(rows: &mut Self::Rows<T, E>) -> &mut [T] {
        rows
    }
}
