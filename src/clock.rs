//! Game time, and the seed for draws from ranges.

use crate::api::handle::Ticket;
use crate::api::status::End;
use crate::api::terms::mix;
use crate::api::time::{Delay, Instant, LAST_INSTANT, Span};

/// The most that one tick advances, so that one wild `dt` cannot use the clock up.
pub(crate) const LONGEST_STEP: Span = Span::millis(30 * 24 * 60 * 60 * 1_000);
const SECOND: u32 = 1_000_000_000;

#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    pub now: Instant,
    pub seed: u64,
}

impl Clock {
    #[inline(always)]
    pub fn advance(&mut self, dt: Span) {
        self.now = whole_frame(dt).min(LONGEST_STEP).after(self.now).min(LAST_INSTANT);
    }

    /// When a [`length`](Self::length) from now is over.
    #[inline(always)]
    pub fn draw(&self, delay: Delay, id: usize, ticket: impl FnOnce() -> Ticket, after: Option<End>) -> Instant {
        self.length(delay, id, ticket, after).after(self.now)
    }

    /// A time from `delay`, for the pool or cooldown `id`, at the start or the end of `ticket`.
    #[inline(always)]
    pub fn length(&self, delay: Delay, id: usize, ticket: impl FnOnce() -> Ticket, after: Option<End>) -> Span {
        if delay.min == delay.max {
            return delay.min;
        }
        let ticket = ticket();
        let agent = u64::from(ticket.agent.generation()) << 32 | u64::from(ticket.agent.index());
        let occasion = u64::from(ticket.pool.lane().0) << 8 | after.map_or(0, |end| end as u64);
        delay.draw(self.random(agent, (id as u64) << 32 | u64::from(ticket.serial) << 16 | occasion))
    }

    /// It is a hash in place of a generator: there is no state for threads to race on or for call order to disturb.
    #[inline(always)]
    pub fn random(&self, one: u64, other: u64) -> u64 {
        [self.seed, one, other].into_iter().fold(0x9E37_79B9_7F4A_7C15, |hash, word| mix(hash ^ word))
    }
}

/// A thirtieth of a second cannot be written in nanoseconds. Cut short, thirty of them would not make a second, and
/// every delay would end a frame late. So a step that is just short of such a frame is rounded up to it.
#[inline(always)]
fn whole_frame(dt: Span) -> Span {
    const RATES: core::ops::RangeInclusive<u32> = 10..=1_000;
    const SHORT_BY: u32 = 1_000;
    let Some(rate) = u32::try_from(dt.0).ok().and_then(|nanos| SECOND.checked_div(nanos)) else { return dt };
    let missing = SECOND - rate * dt.0 as u32;
    if RATES.contains(&rate) && missing < SHORT_BY * rate && !SECOND.is_multiple_of(rate) {
        SECOND.checked_div(rate).map_or(dt, |frame| Span(u64::from(frame) + 1))
    } else {
        dt
    }
}
