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

/// Eight flags that threads raise with plain stores, and that the tick reads as one word. Positions are modulo 8.
#[cfg(not(loom))]
#[derive(Default)]
#[repr(align(8))]
pub(crate) struct Octet([source::AtomicU8; 8]);

#[cfg(not(loom))]
impl Octet {
    #[inline(always)]
    pub fn raise(&self, at: usize) {
        self.0[at % 8].store(1, Release);
    }

    #[inline(always)]
    pub fn is_raised(&self, at: usize) -> bool {
        self.0[at % 8].load(Acquire) != 0
    }

    /// Each byte of the words is a flag, the first lowest.
    #[inline(always)]
    pub fn replace(&mut self, word: u64) -> u64 {
        let old = core::mem::replace(&mut self.0, word.to_le_bytes().map(source::AtomicU8::new));
        u64::from_le_bytes(old.map(source::AtomicU8::into_inner))
    }
}

/// Eight of loom's bytes would not fit in a word.
#[cfg(loom)]
#[derive(Default)]
pub(crate) struct Octet(Atomic64);

#[cfg(loom)]
impl Octet {
    pub fn raise(&self, at: usize) {
        self.0.insert::<PARALLEL>(1 << (at % 8 * 8));
    }

    pub fn is_raised(&self, at: usize) -> bool {
        self.0.get() & 1 << (at % 8 * 8) != 0
    }

    pub fn replace(&mut self, word: u64) -> u64 {
        self.0.update::<ALONE>(|_| word)
    }
}
