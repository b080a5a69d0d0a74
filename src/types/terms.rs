//! An ask without its pool, packed into words that can be stored, compared and saved as they are.

use super::handle::Cooldown;
use super::time::Span;

pub(crate) const CHOICES: usize = 4;
pub(crate) const COOLDOWNS: usize = 3;
pub(crate) const ANY_SLOT: u32 = !0;
const FIRST_CHOICE: usize = 4;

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
pub(crate) const LEASE: Field = Field(2, 0, 64);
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Terms(pub [u64; Terms::WORDS]);

#[inline(always)]
fn choice_fields(at: usize) -> [Field; 3] {
    let at = at % CHOICES;
    [Field(FIRST_CHOICE + at, 0, 16), Field(8 + at / 2, 32 * (at as u32 % 2), 32), Field(FIRST_CHOICE + at, 16, 48)]
}

impl Terms {
    pub const WORDS: usize = 10;

    #[inline(always)]
    pub const fn plain(cost: u16) -> Self {
        let mut words = [0; Self::WORDS];
        words[FIRST_CHOICE] = cost as u64;
        Self(words)
    }

    #[inline(always)]
    pub fn set(&mut self, Field(word, shift, width): Field, value: u64) {
        let mask = u64::MAX >> (64 - width) << shift;
        // Every word, and no index: one index that is not a constant would keep a whole `Ask` out of registers.
        for (at, each) in self.0.iter_mut().enumerate() {
            let mask = if at == word { mask } else { 0 };
            *each = *each & !mask | value << shift & mask;
        }
    }

    #[inline(always)]
    pub fn set_choice(&mut self, at: usize, choice: Choice) {
        let [cost, slots, cooldowns] = choice_fields(at);
        self.set(cost, choice.cost.into());
        self.set(slots, (!choice.slots).into());
        self.set(cooldowns, choice.cooldowns);
    }
}

/// The terms of an ask with a cost and nothing else. The claim word holds all of it.
#[derive(Clone, Copy)]
pub(crate) struct Plain(pub u16);

impl ReadTerms for Plain {
    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        if at == FIRST_CHOICE { self.0.into() } else { 0 }
    }
}

impl ReadTerms for &Terms {
    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        self.0.get(at).copied().unwrap_or(0)
    }
}

/// Terms read in place, wherever they are. Logic that is generic over this copies nothing, and compiled for [`Plain`] it
/// leaves out every rule that a plain ask cannot use.
pub(crate) trait ReadTerms: Copy {
    fn word(self, at: usize) -> u64;

    #[inline(always)]
    fn get(self, Field(word, shift, width): Field) -> u64 {
        self.word(word) >> shift & u64::MAX >> (64 - width)
    }

    #[inline(always)]
    fn same_as(self, other: impl ReadTerms) -> bool {
        let mut differ = 0;
        for at in 0..Terms::WORDS {
            differ |= self.word(at) ^ other.word(at);
        }
        differ == 0
    }

    #[inline(always)]
    fn copied(self) -> Terms {
        let mut terms = Terms::plain(0);
        for (at, word) in terms.0.iter_mut().enumerate() {
            *word = self.word(at);
        }
        terms
    }

    #[inline(always)]
    fn is_plain(self) -> bool {
        self.same_as(Plain(self.choice(0).cost))
    }

    #[inline(always)]
    fn choice(self, at: usize) -> Choice {
        let [cost, slots, cooldowns] = choice_fields(at);
        Choice { cost: self.get(cost) as u16, slots: !(self.get(slots) as u32), cooldowns: self.get(cooldowns) }
    }

    #[inline(always)]
    fn fallbacks(self) -> usize {
        self.get(FALLBACKS) as usize
    }

    #[inline(always)]
    fn choices(self) -> impl Iterator<Item = (usize, Choice)> + Clone {
        (0..self.fallbacks() + 1).map(move |at| (at, self.choice(at)))
    }

    /// The choices within the ask's highest cost. With none, the agent is not ready.
    #[inline(always)]
    fn allowed(self) -> impl Iterator<Item = (usize, Choice)> + Clone {
        self.choices().filter(move |&(_, choice)| self.allows(choice))
    }

    #[inline(always)]
    fn allows(self, choice: Choice) -> bool {
        choice.cost <= !(self.get(CEILING) as u16)
    }

    #[inline(always)]
    fn names_cooldown(self) -> bool {
        self.choices().any(|(_, choice)| choice.cooldowns != 0)
    }

    #[inline(always)]
    fn priority(self) -> i32 {
        self.get(PRIORITY) as i32
    }

    /// One of the two time limits, if it is set.
    #[inline(always)]
    fn limit(self, field: Field) -> Option<Span> {
        Some(Span(self.get(field))).filter(|&span| span != Span::ZERO)
    }
}
