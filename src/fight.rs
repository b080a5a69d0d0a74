//! The parts of an arbiter. Each owns its tables, and code that needs several takes them from here.

use crate::api::handle::Ticket;
use crate::clock::Clock;
use crate::history::{Change, History};
use crate::lines::Lines;
use crate::log::Log;
use crate::pools::Pools;
use crate::rows::Rows;
use crate::rows::claim::Claim;
use crate::rows::report::Generations;
use crate::rules::cooldown::Timers;
use crate::rules::keys::Keys;
use crate::rules::offer::Lapses;
use crate::rules::shove::Shoves;
use crate::rules::steal::Contests;
use crate::rules::tie::Ties;
use crate::rules::urgent::Urgency;
use crate::shape::Narrow;
use crate::store::extent::{One, Portion, Sizes};
use crate::store::storage::{Storage, StorageMut};
use crate::store::table::{Table, tables};

tables! {
    struct Fight {
        pub clock: Table<S, Clock, One>,
        pub rows: Rows<S>,
        pub pools: Pools<S>,
        pub lines: Lines<S>,
        pub log: Log<S>,
        pub history: History<S>,
        pub cooldowns: Timers<S>,
        pub urgency: Urgency<S>,
        pub contests: Contests<S>,
        pub lapses: Lapses<S>,
        pub shoves: Shoves<S>,
        pub ties: Ties<S>,
        pub keys: Keys<S>,
    }
}

impl<S: Storage> Fight<S> {
    #[inline]
    pub fn sizes(&self) -> Sizes {
        let agents = self.rows.agent_count();
        Sizes { agents, pools: self.pools.count(), lanes: self.rows.count() / agents.max(1) }
    }

    /// The same tables, for code that may leave these traits out.
    #[inline(always)]
    pub fn narrow<const LEFT_OUT: u32>(&self) -> &Fight<Narrow<S, LEFT_OUT>> {
        // SAFETY: the two are `repr(C)` structs of the same tables, which differ only in a type that has no values.
        unsafe { &*core::ptr::from_ref(self).cast() }
    }

    /// Undoes [`narrow`](Self::narrow), for a look at the rows of other trees.
    #[inline(always)]
    pub fn whole(&self) -> &Fight<Narrow<S, 0>> {
        self.narrow()
    }

    #[inline(always)]
    pub fn ticket(&self, row: usize, claim: Claim) -> Ticket {
        claim.ticket(self.rows.agent_in(row), self.pools.handle(claim.pool()))
    }

    /// The same, for a rule that needs it only to draw from a range.
    #[inline(always)]
    pub fn lazy_ticket(&self, row: usize, claim: Claim) -> impl Fn() -> Ticket + Copy {
        move || self.ticket(row, claim)
    }

    /// What a row's report names.
    pub fn reported(&self, row: usize) -> Generations {
        self.rows.kept_generations(row).unwrap_or_else(|| {
            let ticket = self.ticket(row, self.rows.claim(row));
            Generations { agent: ticket.agent.generation(), pool: ticket.pool.generation() }
        })
    }

    /// The next part from agent index `from` on that this or `other` uses, in each lane, and the index after it.
    fn next_portions<O: Storage>(
        &self,
        other: &Fight<O>,
        from: usize,
    ) -> Option<(impl Iterator<Item = Portion> + use<S, O>, usize)> {
        let run = self.rows.next_run(&other.rows, from)?;
        let (start, len) = (run.start, run.len());
        let portion = move |first| {
            let agents = if first == start { start..start + len } else { 0..0 };
            Portion { agents, rows: first..first + len, ..Portion::default() }
        };
        Some((self.rows.of_index(start).map(portion), run.end))
    }

    /// The next index from `from` on at which either may keep a removed agent's key. No run need include it.
    fn next_kept_key(&self, other: &Fight<impl Storage>, from: usize) -> Option<Portion> {
        let index = self.keys.next_named(from).into_iter().chain(other.keys.next_named(from)).min()?;
        Some(Portion { agents: index..index + 1, ..Portion::default() })
    }

    /// What either uses that is no agent's.
    fn shared_portion(&self, other: &Fight<impl Storage>) -> Portion {
        let (pools, events) =
            (self.pools.end().max(other.pools.end()), self.log.event_count().max(other.log.event_count()));
        Portion { singles: 0..1, pools: 0..pools, events: 0..events, ..Portion::default() }
    }
}

impl<S: StorageMut> Fight<S> {
    #[inline(always)]
    pub fn narrow_mut<const LEFT_OUT: u32>(&mut self) -> &mut Fight<Narrow<S, LEFT_OUT>> {
        // SAFETY: as in `narrow`.
        unsafe { &mut *core::ptr::from_mut(self).cast() }
    }

    #[inline(always)]
    pub fn record(&mut self, row: usize, pool: usize, change: Change) {
        self.history.record(self.clock.now, row, pool, change);
    }

    /// It copies only what one of the two uses. The rest is empty in both.
    pub fn copy_from(&mut self, source: &Fight<impl Storage>) {
        let (shared, mut from) = (self.shared_portion(source), 0);
        while let Some((portions, end)) = self.next_portions(source, from) {
            portions.for_each(|portion| self.copy_portion(source, &portion));
            from = end;
        }
        from = 0;
        while let Some(portion) = self.next_kept_key(source, from) {
            self.copy_portion(source, &portion);
            from = portion.agents.end;
        }
        self.copy_portion(source, &shared);
    }

    pub fn clear(&mut self) {
        let (shared, mut from) = (self.shared_portion(self), 0);
        while let Some((portions, end)) = self.next_portions(self, from) {
            portions.for_each(|portion| self.clear_portion(&portion));
            from = end;
        }
        from = 0;
        while let Some(portion) = self.next_kept_key(self, from) {
            self.clear_portion(&portion);
            from = portion.agents.end;
        }
        self.clear_portion(&shared);
    }
}
