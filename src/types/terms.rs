//! An ask without its pool, packed into words that can be stored, compared and saved as they are.

use super::handle::Cooldown;
use super::time::Span;

pub(crate) const CHOICES: usize = 4;
pub(crate) const COOLDOWNS: usize = 3;
pub(crate) const ANY_SLOT: u32 = !0;

/// A field of [`Terms`]: its word, its lowest bit and its width. Each is zero in a plain ask, but for the first cost.
#[derive(Clone, Copy)]
pub(crate) struct Field(usize, u32, u32);

pub(crate) const PRIORITY: Field = Field(0, 0, 32);
/// The highest cost allowed, inverted.
pub(crate) const CEILING: Field = Field(0, 32, 16);
pub(crate) const FALLBACKS: Field = Field(0, 48, 2);
pub(crate) const PREFERRED: Field = Field(1, 0, 32);
/// The bearing plus one.
pub(crate) const NEAR: Field = Field(1, 32, 17);
pub(crate) const HOLD_FOR: Field = Field(2, 0, 64);
pub(crate) const GIVE_UP_AFTER: Field = Field(3, 0, 64);

/// One way to satisfy an ask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Choice {
    pub cost: u16,
    pub slots: u32,
    /// Up to three cooldown handles of 16 bits each, from the low end.
    pub cooldowns: u64,
}

impl Choice {
    pub const DEFAULT: Self = Self { cost: 1, slots: ANY_SLOT, cooldowns: 0 };

    #[inline]
    pub fn cooldowns(self) -> impl Iterator<Item = Cooldown> + Clone {
        (0..COOLDOWNS).map_while(move |at| Cooldown::from_bits((self.cooldowns >> (16 * at)) as u16))
    }
}

/// Words 0 to 3 hold the fields above, 4 to 7 each choice's cost and cooldowns, and 8 and 9 their slots, inverted.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct Terms(pub [u64; Terms::WORDS]);

impl PartialEq for Terms {
    // Word by word, unlike the derived `memcmp`, so that comparing constants costs nothing.
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).fold(0, |differ, (ours, theirs)| differ | (ours ^ theirs)) == 0
    }
}

impl Terms {
    pub const WORDS: usize = 10;

    /// An ask with a cost and nothing else. The claim word holds all of it.
    #[inline(always)]
    pub const fn plain(cost: u16) -> Self {
        Self([0, 0, 0, 0, cost as u64, 0, 0, 0, 0, 0])
    }

    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        *self == Self::plain(self.choice(0).cost)
    }

    #[inline(always)]
    pub fn get(&self, Field(word, shift, width): Field) -> u64 {
        self.0.get(word).map_or(0, |word| word >> shift & u64::MAX >> (64 - width))
    }

    #[inline(always)]
    pub fn set(&mut self, Field(word, shift, width): Field, value: u64) {
        let mask = u64::MAX >> (64 - width) << shift;
        if let Some(word) = self.0.get_mut(word) {
            *word = *word & !mask | value << shift & mask;
        }
    }

    #[inline(always)]
    fn choice_fields(at: usize) -> [Field; 3] {
        let at = at % CHOICES;
        [Field(4 + at, 0, 16), Field(8 + at / 2, 32 * (at as u32 % 2), 32), Field(4 + at, 16, 48)]
    }

    #[inline(always)]
    pub fn choice(&self, at: usize) -> Choice {
        let [cost, slots, cooldowns] = Self::choice_fields(at);
        Choice { cost: self.get(cost) as u16, slots: !(self.get(slots) as u32), cooldowns: self.get(cooldowns) }
    }

    #[inline(always)]
    pub fn set_choice(&mut self, at: usize, choice: Choice) {
        let [cost, slots, cooldowns] = Self::choice_fields(at);
        self.set(cost, choice.cost.into());
        self.set(slots, (!choice.slots).into());
        self.set(cooldowns, choice.cooldowns);
    }

    #[inline(always)]
    pub fn fallbacks(&self) -> usize {
        self.get(FALLBACKS) as usize
    }

    #[inline(always)]
    pub fn choices(&self) -> impl Iterator<Item = (usize, Choice)> + Clone {
        (0..self.fallbacks() + 1).map(|at| (at, self.choice(at)))
    }

    /// The choices within the ask's highest cost. With none, the agent is not ready.
    #[inline(always)]
    pub fn allowed(&self) -> impl Iterator<Item = (usize, Choice)> + Clone {
        self.choices().filter(|&(_, choice)| self.allows(choice))
    }

    #[inline(always)]
    pub fn allows(&self, choice: Choice) -> bool {
        choice.cost <= !(self.get(CEILING) as u16)
    }

    #[inline(always)]
    pub fn names_cooldown(&self) -> bool {
        self.choices().any(|(_, choice)| choice.cooldowns != 0)
    }

    #[inline(always)]
    pub fn priority(&self) -> i32 {
        self.get(PRIORITY) as i32
    }

    /// One of the two time limits, if it is set.
    #[inline(always)]
    pub fn limit(&self, field: Field) -> Option<Span> {
        Some(Span(self.get(field))).filter(|&span| span != Span::ZERO)
    }
}
