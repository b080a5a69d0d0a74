//! What an agent asks for.

use core::time::Duration;

use bitflags::Flags;

use super::error::Error;
use super::handle::{Agent, Cooldown, Pool, Slots};
use super::terms::{self, Choice, Field, ReadTerms, Terms};
use super::time::Span;

/// A pool and the terms wanted from it. Build one each frame or keep it: it is a plain value.
///
/// [`cost`](Self::cost), [`slots`](Self::slots) and [`cooldown`](Self::cooldown) describe one choice, and
/// [`fallback`](Self::fallback) starts the next. The grant takes the first choice that fits.
///
/// ```
/// # use combat_tokens::{Arbiter, Ask, PoolRules};
/// # let mut arbiter = Arbiter::<8, 2>::new();
/// # let player = arbiter.add_pool(PoolRules::budget(10))?;
/// let lunge_or_swing = Ask::new(player).cost(5).fallback().cost(3).priority(2_000);
/// # Ok::<(), combat_tokens::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Ask {
    pub(crate) pool: Pool,
    pub(crate) terms: Terms,
    /// Which of the two fields below are set, and whether there is an error: what the [`Stamp`] needs beside the terms.
    extras: u64,
    pub(crate) priority: i32,
    pub(crate) near: u16,
    pub(crate) renew: bool,
    /// A limit that the builder ran past, for `request` to answer with.
    pub(crate) error: Option<Error>,
    /// The terms have one ceiling on cost for both of these.
    max_cost: u16,
    ready: bool,
}

impl Ask {
    /// Asks `pool` for one unit, and for any slot if it has slots.
    #[inline(always)]
    pub const fn new(pool: Pool) -> Self {
        Self {
            pool,
            terms: Terms::PLAIN,
            extras: 0,
            priority: 0,
            near: 0,
            renew: false,
            error: None,
            max_cost: u16::MAX,
            ready: true,
        }
    }

    /// The pool of the first choice.
    #[inline(always)]
    pub const fn pool(&self) -> Pool {
        self.pool
    }

    /// The same terms, asked of another pool.
    #[inline(always)]
    pub const fn of(self, pool: Pool) -> Self {
        Self { pool, ..self }
    }

    /// The units that this choice draws: at least 1, the default.
    ///
    /// The last choice is clamped to the smallest capacity on the pool's path. One with a fallback is not.
    #[inline(always)]
    pub fn cost(self, cost: u16) -> Self {
        self.with_choice(Choice { cost, ..self.last_choice() })
    }

    /// The slots that this choice accepts. By default it accepts any.
    #[inline(always)]
    pub fn slots(self, slots: impl Flags<Bits: Into<u32>>) -> Self {
        self.with_choice(Choice { slots: Slots::of(slots).bits(), ..self.last_choice() })
    }

    /// A cooldown that must have run out for this choice, and that its grant starts. A choice names up to three.
    #[inline(always)]
    pub fn cooldown(self, cooldown: Cooldown) -> Self {
        let choice = self.last_choice();
        if choice.cooldowns.iter().any(|named| named == cooldown) {
            return self;
        }
        if choice.cooldowns.iter().count() == terms::COOLDOWNS {
            return self.failed(Error::TooManyCooldowns);
        }
        self.with_choice(Choice { cooldowns: choice.cooldowns.and(cooldown), ..choice })
    }

    /// Starts another choice, of cost 1 and any slot in the ask's own pool, for when those before it do not fit. An ask has up to three.
    #[inline(always)]
    pub fn fallback(self) -> Self {
        let next = self.terms.fallbacks() + 1;
        if next == terms::CHOICES {
            return self.failed(Error::TooManyFallbacks);
        }
        self.with(terms::FALLBACKS, next as u64)
    }

    /// A [`fallback`](Self::fallback) in another pool of the same tree. The ticket says which pool was granted.
    ///
    /// The agent waits in the lowest pool that has them all in or below it. `release` takes any of the ask's pools.
    #[inline(always)]
    pub fn fallback_to(self, pool: Pool) -> Self {
        let mut ask = self.fallback();
        if ask.error.is_none() {
            ask.terms.set_pool(ask.terms.fallbacks(), pool);
        }
        ask
    }

    /// With `true`, it passes the line and running gaps, may use [`headroom`](field@crate::PoolRules::headroom), and may
    /// [`interrupt`](field@crate::PoolRules::interrupt). While others wait, at most four in a row do so in a pool.
    #[inline(always)]
    pub fn urgent(self, urgent: bool) -> Self {
        self.with(terms::URGENT, urgent.into())
    }

    /// Takes one of these slots if one is free and acceptable.
    #[inline(always)]
    pub fn prefer(self, slots: impl Flags<Bits: Into<u32>>) -> Self {
        self.with(terms::PREFERRED, Slots::of(slots).bits().into())
    }

    /// Takes the free slot nearest to `bearing`, in 65,536ths of a turn, and not the lowest.
    ///
    /// The pool's slots, from 0 to its highest, count as evenly spaced on a circle, with slot 0 at bearing 0. Like a
    /// priority, it may change every frame at no cost.
    #[inline(always)]
    pub fn near(self, bearing: u16) -> Self {
        Self { near: bearing, extras: self.extras | Stamp::NEAR, ..self }
    }

    /// A head start in line, in milliseconds of waiting: up to 24 days either way, and 0 by default.
    ///
    /// It may change every frame. A holder's priority is what a thief must beat.
    #[inline(always)]
    pub fn priority(self, millis: i32) -> Self {
        Self { priority: millis, extras: self.extras | Stamp::SCORED, ..self }
    }

    /// With `true`, each answer of held starts the lease again, so the ticket lasts for as long as the agent keeps asking.
    ///
    /// A ticket that [bypassed](crate::ArbiterIn::set_bypass) its pool is not renewed once the pool applies again.
    #[inline(always)]
    pub const fn renew(self, renew: bool) -> Self {
        Self { renew, ..self }
    }

    /// The length of the lease, from the start of the turn, in place of the pool's.
    #[inline(always)]
    pub fn lease(self, time: Duration) -> Self {
        self.with(terms::LEASE, Span::new(time).0.max(1))
    }

    /// Ends the claim if no offer has been taken this long after it joined the line.
    #[inline(always)]
    pub fn give_up_after(self, time: Duration) -> Self {
        self.with(terms::GIVE_UP_AFTER, Span::new(time).0.max(1))
    }

    /// Passes over the choices that cost more, as for an enemy off screen. With none left, the agent is not ready.
    ///
    /// If it is given twice, the lower stands.
    #[inline(always)]
    pub fn max_cost(self, cost: u16) -> Self {
        Self { max_cost: self.max_cost.min(cost), ..self }.ready(self.ready)
    }

    /// With `false`, the agent steps aside and keeps its place: it is not granted, and holds nobody up.
    #[inline(always)]
    pub fn ready(self, ready: bool) -> Self {
        Self { ready, ..self }.with(terms::CEILING, (!if ready { self.max_cost } else { 0 }).into())
    }

    #[inline(always)]
    pub(crate) fn stamp(&self, agent: Agent) -> Stamp {
        Stamp(Stamp::of(agent, self.pool, self.terms.digest).0.wrapping_add(self.extras))
    }

    /// Field by field, so that the original may stay in registers.
    #[inline(always)]
    pub(crate) fn copied(&self) -> Self {
        // A loop would be turned back into one copy.
        let [a, b, c, d, e, f, g, h, i, j] = self.terms.words;
        Self { terms: Terms { words: [a, b, c, d, e, f, g, h, i, j], ..self.terms }, ..*self }
    }

    /// Whether it has a priority or a bearing.
    #[inline(always)]
    pub(crate) fn has_extras(&self) -> bool {
        self.extras != 0
    }

    #[inline(always)]
    pub(crate) fn is_scored(&self) -> bool {
        Stamp(self.extras).is_scored()
    }

    #[inline(always)]
    pub(crate) fn has_near(&self) -> bool {
        Stamp(self.extras).has_near()
    }

    #[inline(always)]
    fn failed(self, error: Error) -> Self {
        // No row ever has this stamp, so the ask cannot pass for a repeat.
        Self { error: Some(error), extras: self.extras | 0xA5A5 << 40, ..self }
    }

    #[inline(always)]
    fn with(mut self, field: Field, value: u64) -> Self {
        self.terms.set(field, value);
        self
    }

    #[inline(always)]
    fn last_choice(&self) -> Choice {
        // An index that is not a constant would keep the whole ask out of registers.
        let mut last = self.terms.choice(0);
        for at in 1..terms::CHOICES {
            last = core::hint::select_unpredictable(at == self.terms.fallbacks(), self.terms.choice(at), last);
        }
        last
    }

    #[inline(always)]
    fn with_choice(mut self, choice: Choice) -> Self {
        self.terms.set_choice(self.terms.fallbacks(), choice);
        self
    }
}

/// Who asks what of which pool, in one word, so that a repeated ask is one compare.
///
/// It always differs if just one of the agent's generation, the pool or a field of the terms does. If several do, the
/// chance of a match is about one in 2⁶².
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Stamp(pub u64);

impl Stamp {
    /// The ask has a priority.
    pub const SCORED: u64 = 1;
    /// The ask has a bearing.
    pub const NEAR: u64 = 2;

    #[inline(always)]
    pub fn of(agent: Agent, pool: Pool, digest: u64) -> Self {
        let who = u64::from(agent.generation()).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        Self((pool.to_bits().wrapping_add(who) << 2).wrapping_add(digest))
    }

    /// Whether the two are for one agent, pool and terms, with or without a priority or a bearing.
    #[inline(always)]
    pub fn has_terms_of(self, other: Self) -> bool {
        (self.0 ^ other.0) >> 2 == 0
    }

    #[inline(always)]
    pub fn with_extras(self, scored: bool, near: bool) -> Self {
        Self(self.0 & !3 | if scored { Self::SCORED } else { 0 } | if near { Self::NEAR } else { 0 })
    }

    #[inline(always)]
    pub fn is_scored(self) -> bool {
        self.0 & Self::SCORED != 0
    }

    #[inline(always)]
    pub fn has_near(self) -> bool {
        self.0 & Self::NEAR != 0
    }
}
