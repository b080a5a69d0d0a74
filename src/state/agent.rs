//! The rows kept for agents. A row is one agent in one lane.

use super::claim::{Claim, PLAIN};
use super::heap::{Heaped, Key, Node};
use super::list::{Links, Listed};
use super::sync::{Atomic16, Atomic32, Atomic64};
use crate::types::handle::{Agent, Pool};
use crate::types::status::End;
use crate::types::terms::{Plain, ReadTerms, Terms};
use crate::types::time::{Instant, Span};

/// All that a poll reads.
#[derive(Default)]
#[repr(align(16))]
pub(crate) struct Hot {
    pub word: Atomic64,
    pub generation: u32,
    /// The generation of the pool asked last. It only saves a look at the pool table: two racing requests may leave the
    /// loser's here, but that is still a live pool's.
    pub pool_generation: Atomic32,
}

#[cfg(not(loom))]
const _: () = assert!(size_of::<Hot>() == 16 && size_of::<Book>() == 64);

impl Hot {
    #[inline(always)]
    pub fn claim(&self) -> Claim {
        Claim(self.word.get())
    }

    /// Whether `claim`, which must be active, is known to be this agent's claim on this pool.
    #[inline(always)]
    pub fn is_known(&self, claim: Claim, agent: Agent, pool: Pool) -> bool {
        claim.pool() == pool.id()
            && self.generation == agent.generation()
            && self.pool_generation.get() == pool.generation()
    }
}

/// What the tick knows of a row. Calls never write it.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Book {
    /// Its place in a line or a list. A parked waiter's `key.time` is when it wakes.
    pub node: Node,
    /// How many grants have passed this waiter for being too large.
    pub passed: u8,
    /// It waits outside the line.
    pub parked: bool,
    /// The claim is that of an agent who has been removed, whose generation is in the notes.
    pub replaced: bool,
    /// A reissue delay may be running.
    pub delayed: bool,
    /// The claim as of the last tick, which has charged or queued it.
    pub claim: Claim,
    /// When it joined the line, or was granted.
    pub since: Instant,
    /// When it was last granted, as a serial that breaks ties in line.
    pub last_grant: u64,
}

/// Added to every arrival, so that the largest head start cannot take it below zero.
const HEAD_START_ROOM: u64 = 1 << 52;

/// The tier of strict priority 0, so that strict and other trees meet as equals at a shared cooldown.
pub(crate) const USUAL_TIER: u32 = i32::MAX as u32;

impl Book {
    /// The row's place in a fair line, had it joined at `since` with no priority.
    #[inline(always)]
    pub fn fair_key(&self, row: usize, since: Instant) -> Key {
        Key { tier: USUAL_TIER, time: since + HEAD_START_ROOM, serial: self.last_grant, id: row as u32 }
    }
}

impl Heaped for Book {
    #[inline(always)]
    fn node(&self) -> &Node {
        &self.node
    }

    #[inline(always)]
    fn node_mut(&mut self) -> &mut Node {
        &mut self.node
    }
}

impl Listed for Book {
    #[inline(always)]
    fn links(&self) -> &Links {
        &self.node.links
    }

    #[inline(always)]
    fn links_mut(&mut self) -> &mut Links {
        &mut self.node.links
    }
}

/// What a plain turn never touches: what calls leave for the tick, and the row's rarer timers.
#[derive(Default)]
pub(crate) struct Notes {
    /// How the claim on the books ended, as an [`Ending`].
    pub ending: Atomic64,
    /// An end to report at the next tick: the pool's bits, with the reason in bits 48..56. Zero is none.
    pub report: Atomic64,
    /// The generation of the agent to report it for.
    pub report_generation: Atomic32,
    /// How often the ticket serial has wrapped.
    pub laps: Atomic16,
    /// See [`Book::replaced`].
    pub replaced_generation: u32,
    pub renewed_at: Atomic64,
    pub reissue_at: Atomic64,
    pub barred_until: Atomic64,
}

/// The figures that every turn updates.
#[derive(Default)]
#[repr(align(16))]
pub(crate) struct Record {
    /// One more than the time of its last completed attack. Zero is never.
    pub finished_at: Atomic64,
    pub longest_wait: Span,
}

/// Why a claim ended, and the gap that its release named.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    pub end: End,
    pub gap: Option<Span>,
}

impl Ending {
    /// A named gap saturates at 2.2 years, to fit beside the reason.
    const LONGEST_GAP: u64 = (1 << 56) - 2;

    #[inline(always)]
    pub fn new(end: End, gap: Option<Span>) -> Self {
        Self { end, gap: gap.map(|gap| Span(gap.0.min(Self::LONGEST_GAP))) }
    }

    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        self.gap.map_or(0, |gap| gap.0 + 1) << 8 | self.end as u64
    }

    #[inline(always)]
    pub fn from_bits(bits: u64) -> Self {
        Self { end: End::from_code(bits as u8).unwrap_or(End::Withdrawn), gap: (bits >> 8).checked_sub(1).map(Span) }
    }
}

impl From<End> for Ending {
    #[inline(always)]
    fn from(end: End) -> Self {
        Self { end, gap: None }
    }
}

/// The terms of an ask that is not plain.
#[derive(Default)]
pub(crate) struct StoredTerms([Atomic64; Terms::WORDS]);

impl StoredTerms {
    #[inline(always)]
    pub fn set(&self, terms: impl ReadTerms) {
        for (at, word) in self.0.iter().enumerate() {
            word.set(terms.word(at));
        }
    }
}

impl ReadTerms for &StoredTerms {
    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        self.0.get(at).map_or(0, Atomic64::get)
    }
}

/// The terms of an active claim, plain or not.
#[derive(Clone, Copy)]
pub(crate) struct RowTerms<'a> {
    pub claim: Claim,
    pub stored: &'a StoredTerms,
}

impl ReadTerms for RowTerms<'_> {
    #[inline(always)]
    fn word(self, at: usize) -> u64 {
        if self.claim.has(PLAIN) { Plain(self.claim.cost()).word(at) } else { self.stored.word(at) }
    }
}

pub(crate) const PERSONAL_TIMERS: usize = 4;

/// What an agent keeps across its lanes.
#[derive(Default)]
#[repr(align(64))]
pub(crate) struct Personal {
    /// The cooldown that each timer runs for.
    pub cooldowns: [Atomic16; PERSONAL_TIMERS],
    pub ready_at: [Atomic64; PERSONAL_TIMERS],
    /// One while a grant on the spot is about to start timers.
    pub reserved: Atomic16,
    /// The generation of the pool whose owner the agent is close to. Zero is none.
    pub close_to: Atomic32,
    pub close_since: Atomic64,
    pub next_shove: Atomic64,
}
