//! The claim word: all that a refund needs, in one atomic. Whoever swaps a ticket out of it owns the refund.
//!
//! | Bits | Waiting | An offer or a ticket | Idle |
//! |---|---|---|---|
//! | 0..3 | [`State`] | | |
//! | 3..8 | the flags below | | |
//! | 8..16 | | the choice, then the slot plus one | a loss that it has yet to hear of, then why it was turned away |
//! | 16..32 | the first choice's cost | the units drawn | the pool or cooldown that turned it away |
//! | 32..48 | the pool that was asked last | | |
//! | 48..64 | the serial of the last ticket | | |

use crate::api::handle::{Agent, Pool, Ticket};
use crate::api::status::End;
use crate::why::Why;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    /// No agent has this index.
    Vacant,
    Idle,
    Waiting,
    Offered,
    Held,
    Locked,
}

/// What became of a holder's last wish for other terms. Unless it is `None`, those are the terms that the row stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FollowUp {
    None = 0,
    Waits = 1 << 6,
    /// The holder has yet to hear of it.
    TurnedDown = 1 << 6 | 1 << 4,
    Dropped = 1 << 4,
}

/// A request is storing its terms. Other requests keep off, so that two asks never mix.
pub(crate) const WRITING: u64 = 1 << 3;
/// With no claim: none may start until a tick lifts this.
pub(crate) const BARRED: u64 = 1 << 4;
pub(crate) const BYPASSED: u64 = 1 << 5;
/// A claim has ended since calls were last taken in, so any claim here now is not the one that the tick knows.
pub(crate) const ENDED: u64 = 1 << 7;

/// With an offer: it is one of a group's, and only the tick can start its turn.
pub(crate) const GROUPED: u64 = 1 << 4;
/// With such an offer: its agent has tried to take it.
pub(crate) const ACCEPTED: u64 = 1 << 6;

/// With a ticket: its [`FollowUp`].
const FOLLOW_UP: u64 = 1 << 6 | 1 << 4;
const STATE: u64 = 0b111;
const POOL: u64 = 0xFFFF << 32;
const SERIAL: u64 = 0xFFFF << 48;
/// What outlasts one claim.
const KEPT: u64 = SERIAL | ENDED | WRITING;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Claim(pub(super) u64);

impl Claim {
    /// What a ticket would draw. It becomes a row's claim through [`Self::drawing`].
    #[inline(always)]
    pub fn share(pool: usize, cost: u16, choice: usize, bypassed: bool) -> Self {
        Self((pool as u64) << 32 | u64::from(cost) << 16 | (choice as u64) << 8).with(BYPASSED, bypassed)
    }

    /// This row's next state, waiting on `pool`.
    #[inline(always)]
    pub fn waiting(self, pool: usize, cost: u16) -> Self {
        Self(self.0 & KEPT | Self::share(pool, cost, 0, false).0).in_state(State::Waiting)
    }

    /// This row's next state, with `share` in place of whatever it drew.
    #[inline(always)]
    pub fn drawing(self, share: Self, state: State) -> Self {
        Self(self.0 & KEPT | share.0).in_state(state)
    }

    #[inline(always)]
    pub fn with_next_serial(self) -> Self {
        Self(self.0.wrapping_add(1 << 48))
    }

    /// This row's next state, with no claim, and with `lost` for the next request to carry.
    #[inline(always)]
    pub fn idle(self, lost: Option<End>) -> Self {
        let lost = lost.map_or(0, |end| end as u64);
        Self(self.0 & (KEPT | POOL) | lost << 8).with(BARRED, self.is_barred()).in_state(State::Idle)
    }

    /// This row's next state, refused by `pool` because of the pool or cooldown `at`.
    #[inline(always)]
    pub fn turned_away(self, pool: usize, why: Why, at: usize) -> Self {
        Self(self.0 & KEPT | Self::share(pool, at as u16, 0, false).0 | (why as u64) << 12).in_state(State::Idle)
    }

    /// What the tick keeps of a row with no claim.
    #[inline(always)]
    pub fn serial_alone(self) -> Self {
        Self(self.0 & SERIAL)
    }

    /// Whether this is in `state` with no flag.
    #[inline(always)]
    pub fn is_just(self, state: State) -> bool {
        self.0 as u8 == state as u8
    }

    /// Whether this is a ticket, locked or bypassed or not, with no other flag.
    #[inline(always)]
    pub fn is_just_ticket(self) -> bool {
        self.0 as u8 & !(BYPASSED as u8 | 1) == State::Held as u8
    }

    #[inline(always)]
    pub fn state(self) -> State {
        match self.0 & STATE {
            0 => State::Vacant,
            1 => State::Idle,
            2 => State::Waiting,
            3 => State::Offered,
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

    /// A wait, an offer or a ticket.
    #[inline(always)]
    pub fn is_active(self) -> bool {
        self.0 & STATE >= State::Waiting as u64
    }

    /// An offer or a ticket.
    #[inline(always)]
    pub fn draws(self) -> bool {
        self.0 & STATE >= State::Offered as u64
    }

    /// Held or locked.
    #[inline(always)]
    pub fn is_ticket(self) -> bool {
        self.0 & STATE >= State::Held as u64
    }

    #[inline(always)]
    pub fn is_barred(self) -> bool {
        !self.is_active() && self.has(BARRED)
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
    pub fn follow_up(self) -> FollowUp {
        let is = |state: &FollowUp| self.is_ticket() && self.0 & FOLLOW_UP == *state as u64;
        [FollowUp::Waits, FollowUp::TurnedDown, FollowUp::Dropped].into_iter().find(is).unwrap_or(FollowUp::None)
    }

    #[inline(always)]
    pub fn with_follow_up(self, state: FollowUp) -> Self {
        Self(self.0 & !FOLLOW_UP | state as u64)
    }

    #[inline(always)]
    pub fn choice(self) -> usize {
        (self.0 >> 8 & 3) as usize
    }

    #[inline(always)]
    pub fn with_choice(self, choice: usize) -> Self {
        Self(self.0 & !(3 << 8) | (choice as u64) << 8)
    }

    #[inline(always)]
    pub fn slot(self) -> Option<u8> {
        ((self.0 >> 10 & 63) as u8).checked_sub(1)
    }

    #[inline(always)]
    pub fn slot_bit(self) -> u32 {
        (1u64 << (self.0 >> 10 & 63) >> 1) as u32
    }

    #[inline(always)]
    pub fn with_slot(self, slot: Option<u8>) -> Self {
        Self(self.0 & !(63 << 10) | slot.map_or(0, |slot| u64::from(slot) + 1) << 10)
    }

    #[inline(always)]
    pub fn cost(self) -> u16 {
        (self.0 >> 16) as u16
    }

    #[inline(always)]
    pub fn lost(self) -> Option<End> {
        if self.is(State::Idle) { End::from_code((self.0 >> 8 & 15) as u8) } else { None }
    }

    /// For an idle row: whether it has a loss to hear of, or is barred.
    #[inline(always)]
    pub fn has_news_or_bar(self) -> bool {
        self.has(15 << 8 | BARRED)
    }

    /// For an idle row.
    #[inline(always)]
    pub fn is_turned_away(self) -> bool {
        self.has(15 << 12)
    }

    /// Why an idle row was turned away, and by which pool or cooldown.
    #[inline(always)]
    pub fn refusal(self) -> Option<(Why, usize)> {
        Some((self.why().filter(|_| self.is(State::Idle))?, self.cost().into()))
    }

    /// For an idle row: why it was turned away.
    #[inline(always)]
    pub fn why(self) -> Option<Why> {
        Why::from_code((self.0 >> 12 & 15) as u8)
    }

    /// How the tick knows a waiter that is parked on a shared cooldown: with the cooldown's row in place of its cost.
    pub fn waiting_for_cooldown(self, id: usize) -> Self {
        self.waiting(self.pool(), id as u16)
    }

    #[inline(always)]
    pub fn cooldown(self) -> usize {
        self.cost().into()
    }

    #[inline(always)]
    pub fn pool(self) -> usize {
        usize::from((self.0 >> 32) as u16)
    }

    #[inline(always)]
    pub fn in_pool(self, pool: usize) -> Self {
        Self(self.0 & !POOL | (pool as u64) << 32)
    }

    /// For a known claim: whether there is one, and it names some other pool.
    #[inline(always)]
    pub fn is_of_other_pool(self, pool: usize) -> bool {
        !self.is(State::Vacant) & (self.pool() != pool)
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
