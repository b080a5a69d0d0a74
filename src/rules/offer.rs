//! How long an offer lasts.
//!
//! A sleeper and a slow thinker look alike until one of them asks again. So offers shorten while they go on lapsing in a
//! tree, which gets the fight past any number of sleepers, and a row that comes back late is given longer from then on.

use crate::api::time::{Instant, Span};
use crate::pools::{Pools, Traits};
use crate::rows::record::{Facts, Record};
use crate::store::extent::PerPool;
use crate::store::storage::{Storage, StorageMut};
use crate::store::table::{Table, tables};

/// A tree's run of lapsed offers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Run {
    pub count: u8,
    pub last_at: Instant,
}

impl Run {
    const LONGEST: u8 = 32;

    /// Whoever was already waiting at the last lapse may have fallen asleep together with that agent.
    fn suspects(self, arrival: Instant) -> bool {
        self.count != 0 && arrival <= self.last_at
    }
}

tables! {
    struct Lapses {
        pub runs: Table<S, Run, PerPool>,
    }
}

impl<S: Storage> Lapses<S> {
    pub fn length(&self, pools: &Pools<S>, pool: usize, record: &Record, arrival: Instant) -> Span {
        let (run, pickup) = (self.runs[pools.root_of(pool)], pools.rules(pool).pickup);
        if run.suspects(arrival) && !record.facts.contains(Facts::LAPSED) && !pools[pool].is(Traits::FIXED_PICKUP) {
            Span(pickup.0 >> run.count.min(Run::LONGEST))
        } else {
            pickup.max(Span::millis(record.patience.into()))
        }
    }
}

impl<S: StorageMut> Lapses<S> {
    pub fn count(&mut self, root: usize, arrival: Instant, now: Instant) {
        let run = &mut self.runs[root];
        *run = Run {
            count: if run.suspects(arrival) { Run::LONGEST.min(run.count.saturating_add(1)) } else { 1 },
            last_at: now,
        };
    }
}

fn twice_in_millis(time: Span, most: Span) -> u16 {
    (time.times(2).min(most).0 / 1_000_000).try_into().unwrap_or(u16::MAX)
}

/// For a row that asks again `absence` after an offer that lapsed.
pub(crate) fn came_back(record: &mut Record, absence: Span, memory: Span) {
    record.patience = record.patience.max(twice_in_millis(absence, memory));
}

/// For a row that takes an offer that has stood for `stood`.
#[inline(always)]
pub(crate) fn took(record: &mut Record, stood: Span) {
    if record.patience != 0 {
        record.patience = ((u32::from(record.patience) * 3 / 4) as u16).max(twice_in_millis(stood, Span::FOREVER));
    }
}
