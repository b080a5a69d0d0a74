//! Arguments as a careless C caller might pass them, within the contract: a pointer is null, misaligned or good.

use std::mem::MaybeUninit;

use arbitrary::{Arbitrary, Unstructured};
use combat_tokens_ffi::*;

use crate::harness::script::Die;

const FENCE: u8 = 0xA5;
const FENCE_LENGTH: usize = 256;

/// Memory with a fence on each side.
pub struct Fenced {
    bytes: Vec<MaybeUninit<u8>>,
    start: usize,
    length: usize,
}

impl Fenced {
    pub fn new(length: usize, align: usize) -> Self {
        let bytes = vec![MaybeUninit::new(FENCE); length + align + 2 * FENCE_LENGTH];
        let start = FENCE_LENGTH + bytes[FENCE_LENGTH..].as_ptr().align_offset(align);
        Self { bytes, start, length }
    }

    pub fn pointer<T>(&mut self) -> *mut T {
        self.bytes.as_mut_ptr().wrapping_add(self.start).cast()
    }

    pub fn check(&self) {
        let mut fences = self.bytes[..self.start].iter().chain(&self.bytes[self.start + self.length..]);
        // SAFETY: `new` filled the fences.
        assert!(fences.all(|byte| unsafe { byte.assume_init() } == FENCE), "a call wrote outside its buffer");
    }
}

pub struct Values<'a> {
    pub dice: Unstructured<'a>,
    pub pools: Vec<ct_pool>,
    /// The memory of the present call's arguments.
    pub buffers: Vec<Fenced>,
}

impl<'a> Values<'a> {
    fn any<T: Arbitrary<'a>>(&mut self) -> T {
        self.dice.arbitrary().expect("missing dice are zero")
    }

    pub fn die(&mut self) -> Die {
        self.any()
    }

    /// One of `usual`, or now and then anything at all.
    pub fn mostly<T: Arbitrary<'a> + Copy>(&mut self, usual: &[T]) -> T {
        let die = self.die();
        die.of_any(usual).filter(|_| !die.is_rare()).unwrap_or_else(|| self.any())
    }

    pub fn time(&mut self) -> f64 {
        let die = self.die();
        let odd = [f64::NAN, -1.0, -0.0, f64::INFINITY, f64::MIN_POSITIVE, CT_FOREVER, CT_UNSET, 1.8e10];
        if die.0 >= 240 { self.mostly(&odd) } else { die.of(&[0.01, 0.0, 0.02, 0.5, 11.0]) }
    }

    pub fn delay(&mut self) -> ct_delay {
        let min = self.time();
        ct_delay { min, max: if self.die().is_high() { self.time() } else { min } }
    }

    pub fn count(&mut self) -> usize {
        self.die().below(5)
    }

    pub fn lane(&mut self) -> ct_lane {
        self.mostly(&[0, 0, 1, 0, 2, CT_NO_LANE])
    }

    pub fn slots(&mut self) -> ct_slots {
        self.mostly(&[0b11, 0, u32::MAX, 0b110, 1 << 31])
    }

    pub fn cooldown(&mut self) -> ct_cooldown {
        self.mostly(&[0, 0, 0, 1, 2, 3])
    }

    pub fn agent(&mut self) -> ct_agent {
        ct_agent { index: self.mostly(&[0, 1, 2, 3, 64]), generation: self.mostly(&[0]) }
    }

    pub fn pool(&mut self) -> ct_pool {
        self.mostly(&self.pools.clone())
    }

    pub fn pool_or_none(&mut self) -> ct_pool {
        if self.die().is_high() { self.pool() } else { 0 }
    }

    pub fn sizes(&mut self) -> ct_sizes {
        ct_sizes {
            agents: self.mostly(&[4, 1, 65, 0]),
            pools: self.mostly(&[5, 1, 65, 0]),
            lanes: self.mostly(&[3, 1, 8, 9]),
        }
    }

    pub fn claim(&mut self) -> ct_claim {
        let (naming, serial) = (self.mostly(&[0, 1, 2]), self.mostly(&[1, 2, 0]));
        ct_claim { agent: self.agent(), pool: self.pool(), naming, serial, lane: self.lane() }
    }

    pub fn rules(&mut self) -> ct_rules {
        let rules = ct_default_rules(self.mostly(&[1, 2, 0, u16::MAX]));
        self.edited(rules)
    }

    pub fn edited(&mut self, mut rules: ct_rules) -> ct_rules {
        for _ in 0..self.count() {
            match self.die().below(24) {
                0 => rules.stamp = self.mostly(&[rules.stamp, 0]),
                1 => rules.lane = self.lane(),
                2 => rules.supports = self.lane(),
                3 => rules.slots = self.slots(),
                4 => rules.grant = self.mostly(&[1, 2, 3]),
                5 => rules.order = self.mostly(&[1, 2, 3]),
                6 => (rules.look_ahead_waiters, rules.look_ahead_passes) = (self.mostly(&[0, 1]), self.mostly(&[0, 1])),
                7 => (rules.lease, rules.locked_lease) = (self.time(), self.time()),
                8 => rules.pickup = self.time(),
                9 => rules.reissue = self.time(),
                10 => rules.gap_after_grant = self.delay(),
                11 => rules.gap_after_release = self.delay(),
                12 => (rules.gap_after_revoke, rules.gap_after_removal) = (self.delay(), self.delay()),
                13 => rules.gap_after_expiry = self.delay(),
                14 => rules.refill = self.time(),
                15 => {
                    (rules.pressure_high, rules.pressure_low) = (self.mostly(&[2, 0]), self.mostly(&[1, 0]));
                    rules.pressure_decay = self.time();
                }
                16 => (rules.steal_margin, rules.steal_after) = (self.mostly(&[0, CT_NO_STEALING]), self.time()),
                17 => rules.set ^= 1 << self.die().below(11),
                18 => rules.inherited ^= 1 << self.die().below(11),
                20 => (rules.minimum, rules.headroom) = (self.mostly(&[1, 0, 2]), self.mostly(&[1, 0, u16::MAX])),
                21 => rules.interrupt = self.mostly(&[1]),
                22 => rules.together = self.mostly(&[2, 3, 0, 9]),
                23 => rules.shuffle = self.time(),
                _ => (rules.shove_within, rules.shove_after, rules.shove_rest) = (self.any(), self.time(), self.time()),
            }
        }
        rules
    }

    fn terms(&mut self) -> ct_terms {
        let mut terms = ct_default_terms();
        for _ in 0..self.count() {
            match self.die().below(11) {
                0 => terms.stamp = self.mostly(&[terms.stamp, 0]),
                1 => (terms.slots, terms.prefer) = (self.slots(), self.slots()),
                2 => terms.cooldowns = [(); 3].map(|()| self.cooldown()),
                3 => terms.max_cost = self.mostly(&[0, 1]),
                4 => terms.bearing = self.mostly(&[0, 65_535, 65_536, -2]),
                5 => terms.lease = self.time(),
                6 => terms.give_up_after = self.time(),
                7 => terms.renew = self.mostly(&[1]),
                9 => terms.urgent = self.mostly(&[1]),
                _ => {
                    terms.fallback_count = self.mostly(&[1, 2, 3, 4]);
                    let cooldowns = [self.cooldown(), 0, self.cooldown()];
                    terms.fallbacks[self.die().below(3)] = ct_fallback {
                        cost: self.mostly(&[1, 2]),
                        cooldowns,
                        slots: self.slots(),
                        pool: self.pool_or_none(),
                    };
                }
            }
        }
        terms
    }

    pub fn ask(&mut self) -> ct_ask {
        let mut ask = ct_default_ask(self.agent(), self.pool());
        (ask.cost, ask.priority) = (self.mostly(&[1, 2, 1, u16::MAX, 0]), self.mostly(&[0, 0, 100, i32::MIN]));
        if self.die().is_high() {
            ask.terms = self.input(1, Self::terms);
        }
        match self.die().below(8) {
            6 => ask.not_ready = self.mostly(&[1]),
            7 => ask.prepared = self.prepared(),
            _ => {}
        }
        ask
    }

    /// Zeroed if its terms are refused.
    pub fn prepared(&mut self) -> *const ct_prepared {
        self.input(1, |v| {
            let mut prepared = ct_prepared { opaque: [MaybeUninit::new(0); _] };
            // SAFETY: the terms are null, misaligned or good.
            unsafe { ct_prepare(v.mostly(&[1, 2, 0]), v.input(1, Self::terms), &mut prepared) };
            prepared
        })
    }

    pub fn priorities(&mut self, count: usize) -> *const i32 {
        if self.die().is_high() { self.input(count, |v| v.mostly(&[0, 100, i32::MIN])) } else { std::ptr::null() }
    }

    /// A good pointer, or now and then one that the library must refuse.
    pub fn spoil<T>(&mut self, good: *mut T) -> *mut T {
        match self.die().0 {
            255 => std::ptr::null_mut(),
            254 if align_of::<T>() > 1 => good.wrapping_byte_add(1),
            _ => good,
        }
    }

    /// A good pointer to room for `count` values.
    pub fn room<T>(&mut self, count: usize) -> *mut T {
        let mut buffer = Fenced::new(count * size_of::<T>(), align_of::<T>());
        let pointer = buffer.pointer();
        self.buffers.push(buffer);
        pointer
    }

    pub fn outputs<T>(&mut self, count: usize) -> *mut T {
        let good = self.room(count);
        self.spoil(good)
    }

    pub fn out<T>(&mut self) -> *mut T {
        self.outputs(1)
    }

    pub fn input<T>(&mut self, count: usize, mut value: impl FnMut(&mut Self) -> T) -> *const T {
        let good = self.room::<T>(count);
        // SAFETY: the buffer has room for `count` values, and is aligned.
        (0..count).for_each(|at| unsafe { good.add(at).write(value(self)) });
        self.spoil(good)
    }
}
