//! What an ask wants from its pool, packed into words that a row can store.

use super::handle::{Cooldown, Pool};
use super::time::Span;

pub(crate) const CHOICES: usize = 4;
pub(crate) const COOLDOWNS: usize = 3;
pub(crate) const ANY_SLOT: u32 = !0;
const FIRST_CHOICE: usize = 3;
const FIRST_SLOTS: usize = FIRST_CHOICE + CHOICES;
/// Each choice's pool, as its row plus one. Zero is the ask's own.
const POOLS: usize = FIRST_SLOTS + CHOICES / 2;

/// A field of [`Terms`]: its word, its lowest bit and its width. Each is zero by default.
#[derive(Clone, Copy)]
pub(crate) struct Field(usize, u32, u32);

pub(crate) const PREFERRED: Field = Field(0, 0, 32);
/// The highest cost allowed, inverted.
pub(crate) const CEILING: Field = Field(0, 32, 16);
pub(crate) const FALLBACKS: Field = Field(0, 48, 2);
pub(crate) const URGENT: Field = Field(0, 50, 1);
pub(crate) const LEASE: Field = Field(1, 0, 64);
pub(crate) const GIVE_UP_AFTER: Field = Field(2, 0, 64);

impl Field {
    /// Its value in its word.
    #[inline(always)]
    fn of(self, word: u64) -> u64 {
        word >> self.1 & u64::MAX >> (64 - self.2)
    }

    /// Four times an odd number of its own, so that a change to one field always changes the digest.
    #[inline(always)]
    fn weight(self) -> u64 {
        mix(1 + self.0 as u64 * 64 + u64::from(self.1)) << 3 | 4
    }
}

/// The SplitMix64 finaliser.
#[inline(always)]
pub(crate) const fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

/// Up to three cooldown handles of 16 bits each, from the low end, the last named first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Cooldowns(pub u64);

impl Cooldowns {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn and(self, cooldown: Cooldown) -> Self {
        Self(self.0 << 16 | u64::from(cooldown.to_bits()))
    }

    /// The last named first.
    #[inline(always)]
    pub fn iter(mut self) -> impl Iterator<Item = Cooldown> + Clone {
        core::iter::from_fn(move || Cooldown::from_bits(self.0 as u16).inspect(|_| self.0 >>= 16))
    }

    /// Those that are not among `others`.
    pub fn without(self, others: Self) -> Self {
        let kept = self.iter().filter(|&own| others.iter().all(|other| other != own));
        Self(kept.zip([0, 16, 32]).fold(0, |all, (cooldown, shift)| all | u64::from(cooldown.to_bits()) << shift))
    }
}

/// One way to satisfy an ask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Choice {
    pub cost: u16,
    pub slots: u32,
    pub cooldowns: Cooldowns,
}

/// The fields above, then each choice's cost and cooldowns, then the choices' slots, then their pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Terms {
    pub words: [u64; Terms::WORDS],
    /// The sum of each field times its weight. Its two lowest bits are zero.
    pub digest: u64,
    /// The part of that which the fallbacks' pool handles make up.
    pub handles: u64,
}

/// The cost, with its lowest bit flipped; the slots, inverted; and the cooldowns.
#[inline(always)]
fn choice_fields(at: usize) -> [Field; 3] {
    let at = at % CHOICES;
    let word = FIRST_CHOICE + at;
    [Field(word, 0, 16), Field(FIRST_SLOTS + at / 2, 32 * (at as u32 % 2), 32), Field(word, 16, 48)]
}

#[inline(always)]
fn pool_field(at: usize) -> Field {
    Field(POOLS, 16 * (at % CHOICES) as u32, 16)
}

#[inline(always)]
fn handle_digest(at: usize, pool: Pool) -> u64 {
    pool.to_bits().wrapping_mul(Field(Terms::WORDS + at, 0, 64).weight())
}

impl Terms {
    pub const WORDS: usize = POOLS + 1;
    /// One unit, and any slot.
    pub const PLAIN: Self = Self { words: [0; Self::WORDS], digest: 0, handles: 0 };

    #[inline(always)]
    pub fn set(&mut self, field: Field, value: u64) {
        let Field(word, shift, width) = field;
        let mask = u64::MAX >> (64 - width) << shift;
        let mut old = 0;
        // This visits every word, since one index that is not a constant would keep a whole `Ask` out of registers.
        for (at, each) in self.words.iter_mut().enumerate() {
            let mask = if at == word { mask } else { 0 };
            old |= *each & mask;
            *each = *each & !mask | value << shift & mask;
        }
        self.digest = self.digest.wrapping_add(value.wrapping_sub(old >> shift).wrapping_mul(field.weight()));
    }

    /// The first choice's.
    #[inline(always)]
    pub fn set_cost(&mut self, cost: u16) {
        self.set(choice_fields(0)[0], (cost ^ 1).into());
    }

    #[inline(always)]
    pub fn set_choice(&mut self, at: usize, choice: Choice) {
        let [cost, slots, cooldowns] = choice_fields(at);
        self.set(cost, (choice.cost ^ 1).into());
        self.set(slots, (!choice.slots).into());
        self.set(cooldowns, choice.cooldowns.0);
    }

    /// For a fallback that has none yet. Only the row is kept, but the digest takes in the whole handle.
    #[inline(always)]
    pub fn set_pool(&mut self, at: usize, pool: Pool) {
        self.set(pool_field(at), pool.index().saturating_add(1).into());
        self.digest = self.digest.wrapping_add(handle_digest(at, pool));
        self.handles = self.handles.wrapping_add(handle_digest(at, pool));
    }

    /// Whether the fallbacks' pools are the ones that `handle` gives for their rows.
    #[inline(always)]
    pub fn names_handles(&self, handle: impl Fn(usize) -> Pool) -> bool {
        let digests = (1..CHOICES).filter_map(|at| self.pool(at).map(|id| handle_digest(at, handle(id))));
        digests.fold(0, u64::wrapping_add) == self.handles
    }

    /// The words to store for an ask of `pool`. A claim may come to name another, so the row must keep it.
    #[inline(always)]
    pub fn words_for(&self, pool: usize) -> [u64; Self::WORDS] {
        let mut words = self.words;
        words[POOLS] |= pool as u64 + 1;
        words
    }

    /// The terms that `source` reads as, with `handle` for each fallback's pool.
    pub fn copy_of(source: impl ReadTerms, handle: impl Fn(usize) -> Pool) -> Self {
        let mut terms = Self::PLAIN;
        for field in [PREFERRED, CEILING, FALLBACKS, URGENT, LEASE, GIVE_UP_AFTER] {
            terms.set(field, source.get(field));
        }
        for (at, choice) in source.choices().enumerate() {
            terms.set_choice(at, choice);
            source.pool(at).filter(|_| at != 0).inspect(|&id| terms.set_pool(at, handle(id)));
        }
        terms
    }
}

/// The terms of an ask with a cost and nothing else.
#[derive(Clone, Copy)]
pub(crate) struct Plain(pub u16);

impl ReadTerms for Plain {
    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        if at == FIRST_CHOICE { (self.0 ^ 1).into() } else { 0 }
    }
}

impl ReadTerms for &Terms {
    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        self.words.get(at).copied().unwrap_or(0)
    }
}

/// Terms read in place, wherever they are. Logic that is generic over this copies nothing, and compiled for [`Plain`] it
/// leaves out every rule that a plain ask cannot use.
pub(crate) trait ReadTerms: Copy {
    fn word(self, at: usize) -> u64;

    #[inline(always)]
    fn get(self, field: Field) -> u64 {
        field.of(self.word(field.0))
    }

    #[inline(always)]
    fn choice(self, at: usize) -> Choice {
        let [cost, slots, cooldowns] = choice_fields(at);
        // Read once, since the compiler keeps every atomic load.
        let word = self.word(cost.0);
        Choice {
            cost: cost.of(word) as u16 ^ 1,
            slots: !(self.get(slots) as u32),
            cooldowns: Cooldowns(cooldowns.of(word)),
        }
    }

    #[inline(always)]
    fn fallbacks(self) -> usize {
        self.get(FALLBACKS) as usize
    }

    #[inline(always)]
    fn choices(self) -> impl Iterator<Item = Choice> + Clone {
        (0..self.fallbacks() + 1).map(move |at| self.choice(at))
    }

    /// A choice's pool, if it is not left to be the ask's own.
    #[inline(always)]
    fn pool(self, at: usize) -> Option<usize> {
        (self.get(pool_field(at)) as usize).checked_sub(1)
    }

    /// Whether a fallback names a pool.
    #[inline(always)]
    fn names_pools(self) -> bool {
        self.word(POOLS) >> 16 != 0
    }

    #[inline(always)]
    fn is_urgent(self) -> bool {
        self.get(URGENT) != 0
    }

    /// Whether a choice is within the ask's highest cost.
    #[inline(always)]
    fn allows(self, choice: Choice) -> bool {
        choice.cost <= !(self.get(CEILING) as u16)
    }

    #[inline(always)]
    fn is_ready(self) -> bool {
        self.choices().any(|choice| self.allows(choice))
    }

    /// One of the two time limits, if it is set.
    #[inline(always)]
    fn limit(self, field: Field) -> Option<Span> {
        Some(Span(self.get(field))).filter(|&span| span != Span::ZERO)
    }
}
