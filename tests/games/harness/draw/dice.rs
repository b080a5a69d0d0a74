//! Choices read from bytes, so that a fuzzer can steer them. A zero, or the end of the bytes, is the plainest choice.

use std::time::Duration;

use crate::harness::game::ms;

pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    /// From `least` to `most`, which are at most 255 apart.
    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + usize::from(self.0.split_off_first().copied().unwrap_or(0)) % (most - least + 1)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.between(1, count) == count
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.between(0, options.len() - 1)]
    }

    /// A time between two numbers of milliseconds.
    pub fn time(&mut self, least: u64, most: u64) -> Duration {
        ms(least + (most - least) * self.between(0, 100) as u64 / 100)
    }

    /// One time in `count`, what `draw` gives.
    pub fn maybe<T>(&mut self, count: usize, draw: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(count).then(|| draw(self))
    }
}
