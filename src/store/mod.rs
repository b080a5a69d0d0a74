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

/// A hint, which stable Rust offers only on x86-64.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 processor has it.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address.cast());
    }
}
