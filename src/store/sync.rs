//! Every atomic comes from here, so that loom can stand in for the hardware.
//!
//! Logic that both parallel calls and the tick need takes a `SHARED` parameter. The tick has the arbiter to itself, so
//! with `ALONE` a read-modify-write is a plain load and store.

use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

#[cfg(loom)]
use loom::sync::atomic as source;
#[cfg(not(loom))]
use portable_atomic as source;

/// Other threads may be calling.
pub(crate) const PARALLEL: bool = true;
/// The caller has `&mut` to the arbiter.
pub(crate) const ALONE: bool = false;

macro_rules! atomic {
    ($name:ident, $source:ident, $int:ty) => {
        #[derive(Default)]
        pub(crate) struct $name(source::$source);

        #[allow(dead_code, reason = "not every width needs every operation")]
        impl $name {
            #[inline(always)]
            pub fn get(&self) -> $int {
                self.0.load(Acquire)
            }

            /// Only for a word that no other thread is updating in place.
            #[inline(always)]
            pub fn set(&self, value: $int) {
                self.0.store(value, Release);
            }

            /// Whether `old` was still there to replace.
            #[inline(always)]
            pub fn replace<const SHARED: bool>(&self, old: $int, new: $int) -> bool {
                if SHARED {
                    return self.0.compare_exchange(old, new, AcqRel, Acquire).is_ok();
                }
                self.0.store(new, Relaxed);
                true
            }

            /// Returns the old value.
            #[inline(always)]
            pub fn update<const SHARED: bool>(&self, change: impl Fn($int) -> $int) -> $int {
                loop {
                    let old = self.get();
                    if self.replace::<SHARED>(old, change(old)) {
                        return old;
                    }
                }
            }

            #[inline(always)]
            pub fn raise<const SHARED: bool>(&self, least: $int) {
                if self.get() < least {
                    self.update::<SHARED>(|old| old.max(least));
                }
            }

            #[inline(always)]
            pub fn insert<const SHARED: bool>(&self, bits: $int) {
                if SHARED {
                    self.0.fetch_or(bits, AcqRel);
                } else {
                    self.0.store(self.0.load(Relaxed) | bits, Relaxed);
                }
            }

            /// It wraps.
            #[inline(always)]
            pub fn subtract<const SHARED: bool>(&self, amount: $int) {
                if SHARED {
                    self.0.fetch_sub(amount, AcqRel);
                } else {
                    self.0.store(self.0.load(Relaxed).wrapping_sub(amount), Relaxed);
                }
            }
        }
    };
}

atomic!(Atomic8, AtomicU8, u8);
atomic!(Atomic16, AtomicU16, u16);
atomic!(Atomic32, AtomicU32, u32);
atomic!(Atomic64, AtomicU64, u64);
