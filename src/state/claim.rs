//! The claim word: all that a refund needs, in one atomic. Whoever swaps a ticket out of it owns the refund.
//!
//! | Bits | Field |
//! |---|---|
//! | 0..3 | [`State`] |
//! | 3..8 | the flags below |
//! | 8..10 | the granted choice |
//! | 10..16 | the slot plus one |
//! | 16..32 | waiting: the first choice's cost. Holding: the units drawn. Idle: a loss that the agent has yet to hear of, or [`RELEASED`] |
//! | 32..48 | the pool that was asked last |
//! | 48..64 | the serial of the last ticket |

use crate::types::handle::{Agent, Pool, Slots, Ticket};
use crate::types::status::End;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// No agent has this index.
    Vacant,
    Idle,
    Waiting,
    /// Granted from the line, and not yet picked up.
    Granted,
    Held,
    Locked,
}

/// The ask is its cost and nothing else, so the stored terms are stale and never read.
pub(crate) const PLAIN: u64 = 1 << 3;
/// A request is storing its terms. Other requests keep off, so that two asks never mix.
pub(crate) const WRITING: u64 = 1 << 4;
/// No new claim until a tick lifts this.
pub(crate) const BARRED: u64 = 1 << 5;
/// A claim has ended since the last tick, so any claim here now is not the one on the books.
pub(crate) const ENDED: u64 = 1 << 6;
pub(crate) const BYPASSED: u64 = 1 << 7;

/// In an idle word, in place of notes: the claim that ended was a completed attack, with no gap of its own. Whoever
/// swaps this out writes the notes. Most often that is the tick, which needs none.
const RELEASED: u64 = 1 << 24;

const STATE: u64 = 0b111;
const POOL: u64 = 0xFFFF << 32;
const SERIAL: u64 = 0xFFFF << 48;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Claim(pub u64);

impl Claim {
    /// What a ticket would draw. It becomes one through [`Self::granted`].
    #[inline(always)]
    pub fn share(pool: usize, cost: u16, choice: usize, bypassed: bool) -> Self {
        Self((pool as u64) << 32 | u64::from(cost) << 16 | (choice as u64) << 8).with(BYPASSED, bypassed)
    }

    /// This row's next state, waiting on `pool`.
    #[inline(always)]
    pub fn waiting(self, pool: usize, cost: u16) -> Self {
        Self(self.0 & (SERIAL | ENDED | WRITING) | Self::share(pool, cost, 0, false).0).in_state(State::Waiting)
    }

    /// This row's next state, with a new ticket for `share`.
    #[inline(always)]
    pub fn granted(self, share: Self, state: State) -> Self {
        Self((self.0 & (SERIAL | ENDED | WRITING)).wrapping_add(1 << 48) | share.0).in_state(state)
    }

    /// This row's next state, with no claim, and with `lost` for the next request to carry.
    #[inline(always)]
    pub fn idle(self, lost: Option<End>) -> Self {
        let lost = lost.map_or(0, |end| end as u64);
        Self(self.0 & (SERIAL | POOL | ENDED | WRITING | BARRED) | lost << 16).in_state(State::Idle)
    }

    /// This row's next state, once its ticket is released with no notes.
    #[inline(always)]
    pub fn released(self) -> Self {
        self.idle(None).with(ENDED | RELEASED, true)
    }

    #[inline(always)]
    pub fn owes_notes(self) -> bool {
        self.0 & (STATE | RELEASED) == State::Idle as u64 | RELEASED
    }

    #[inline(always)]
    pub fn noted(self) -> Self {
        if self.owes_notes() { self.with(RELEASED, false) } else { self }
    }

    /// What the books keep of a row with no claim.
    #[inline(always)]
    pub fn off_the_books(self) -> Self {
        Self(self.0 & SERIAL)
    }

    /// An active claim as the books keep it: without what may change in the word unseen by the tick.
    #[inline(always)]
    pub fn booked(self) -> Self {
        let claim = self.with(PLAIN | ENDED | BARRED | WRITING, false);
        if claim.is(State::Granted) { claim.in_state(State::Held) } else { claim }
    }

    /// Whether this is in `state` with just these flags, no slot, and its first choice.
    #[inline(always)]
    pub fn is_just(self, state: State, flags: u64) -> bool {
        self.0 as u16 == state as u16 | flags as u16
    }

    /// Whether this is a plain ask for `cost`, in `state`, with nothing else to it.
    #[inline(always)]
    pub fn is_plainly(self, state: State, cost: u16) -> bool {
        self.0 as u32 == u32::from(cost) << 16 | PLAIN as u32 | state as u32
    }

    #[inline(always)]
    pub fn state(self) -> State {
        match self.0 & STATE {
            0 => State::Vacant,
            1 => State::Idle,
            2 => State::Waiting,
            3 => State::Granted,
            4 => State::Held,
            _ => State::Locked,
        }
    }

    #[inline(always)]
    pub fn in_state(self, state: State) -> Self {
        Self(self.0 & !STATE | state as u64)
    }

    #[inline(always)]
    pub fn is(self, state: State) -> bool {
        self.0 & STATE == state as u64
    }

    /// Waiting or holding.
    #[inline(always)]
    pub fn is_active(self) -> bool {
        self.0 & STATE >= State::Waiting as u64
    }

    /// Granted, held or locked.
    #[inline(always)]
    pub fn is_holding(self) -> bool {
        self.0 & STATE >= State::Granted as u64
    }

    /// Held or locked.
    #[inline(always)]
    pub fn is_picked_up(self) -> bool {
        self.0 & STATE >= State::Held as u64
    }

    #[inline(always)]
    pub fn has(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    #[inline(always)]
    pub fn with(self, flag: u64, on: bool) -> Self {
        Self(if on { self.0 | flag } else { self.0 & !flag })
    }

    #[inline(always)]
    pub fn choice(self) -> usize {
        (self.0 >> 8 & 3) as usize
    }

    #[inline(always)]
    pub fn slot(self) -> Option<u8> {
        ((self.0 >> 10 & 63) as u8).checked_sub(1)
    }

    #[inline(always)]
    pub fn slot_bit(self) -> u32 {
        self.slot().map_or(0, |slot| Slots::only(slot).bits())
    }

    /// For a share that has no slot yet.
    #[inline(always)]
    pub fn with_slot(self, slot: u32) -> Self {
        Self(self.0 | u64::from(slot + 1) << 10)
    }

    #[inline(always)]
    pub fn cost(self) -> u16 {
        (self.0 >> 16) as u16
    }

    #[inline(always)]
    pub fn lost(self) -> Option<End> {
        if self.is(State::Idle) { End::from_code(self.cost() as u8) } else { None }
    }

    #[inline(always)]
    pub fn pool(self) -> usize {
        usize::from((self.0 >> 32) as u16)
    }

    #[inline(always)]
    pub fn without_pool(self) -> Self {
        Self(self.0 & !POOL)
    }

    #[inline(always)]
    pub fn serial(self) -> u16 {
        (self.0 >> 48) as u16
    }

    #[inline(always)]
    pub fn with_serial(self, serial: u16) -> Self {
        Self(self.0 & !SERIAL | u64::from(serial) << 48)
    }

    #[inline(always)]
    pub fn ticket(self, agent: Agent, pool: Pool) -> Ticket {
        let (serial, cost, slot, choice) = (self.serial(), self.cost(), self.slot(), self.choice() as u8);
        Ticket { agent, pool, serial, cost, slot, choice, bypassed: self.has(BYPASSED) }
    }
}
