//! A pool as text, for an overlay or a log.

use core::fmt;

use crate::state::storage::Storage;
use crate::state::tables::ArbiterIn;
use crate::types::handle::Pool;

/// How many holders, and how many waiters, the table lists.
const ROWS: usize = 16;

impl<S: Storage> ArbiterIn<S> {
    /// A pool's figures, its first 16 holders and its first 16 waiters, as lines of text.
    ///
    /// ```text
    /// pool 0: 1/1 in use, peak 1, idle 16 ms, 0 expired, 0 stolen
    ///    agent   pool  state         ms  detail
    ///        0      0  held           0  cost 1
    ///        1      0  waiting       16  the budget has no room (pool 0), held by agent 0, for up to 10000 ms
    /// ```
    pub fn table(&self, pool: Pool) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let stats = match self.pool_stats(pool) {
                Ok(stats) => stats,
                Err(error) => return writeln!(f, "{error}"),
            };
            write!(f, "pool {}: {}/{} in use, peak {}, ", pool.index(), stats.in_use, stats.capacity, stats.peak)?;
            writeln!(f, "idle {} ms, {} expired, {} stolen", stats.idle.as_millis(), stats.expiries, stats.steals)?;
            f.write_str("   agent   pool  state         ms  detail\n")?;
            self.write_holders(f, pool)?;
            self.write_waiters(f, pool)
        })
    }

    fn write_holders(&self, f: &mut fmt::Formatter<'_>, pool: Pool) -> fmt::Result {
        for holder in self.holders(pool).take(ROWS) {
            let (ticket, state) = (holder.ticket, if holder.locked { "locked " } else { "held   " });
            write!(
                f,
                "{:8} {:6}  {state} {:8}",
                ticket.agent.index(),
                ticket.pool.index(),
                holder.held_for.as_millis()
            )?;
            write!(f, "  cost {}", ticket.cost)?;
            ticket.slot.map_or(Ok(()), |slot| write!(f, ", slot {slot}"))?;
            f.write_str(if ticket.bypassed { ", bypassed\n" } else { "\n" })?;
        }
        write_rest(f, self.leases_below(pool.id()).count(), "holding")
    }

    fn write_waiters(&self, f: &mut fmt::Formatter<'_>, pool: Pool) -> fmt::Result {
        for waiter in self.waiters(pool).take(ROWS) {
            let state = if waiter.aside { "aside  " } else { "waiting" };
            write!(f, "{:8} {:6}  {state} {:8}", waiter.agent.index(), waiter.pool.index(), waiter.waited.as_millis())?;
            self.explain(waiter.agent, pool.lane()).err().map_or(Ok(()), |obstacle| write!(f, "  {obstacle}"))?;
            f.write_str("\n")?;
        }
        write_rest(f, self.lined_below(pool.id()).count() + self.parked_below(pool.id()).count(), "waiting")
    }
}

fn write_rest(f: &mut fmt::Formatter<'_>, count: usize, state: &str) -> fmt::Result {
    if count > ROWS { writeln!(f, "   and {} more {state}", count - ROWS) } else { Ok(()) }
}
