//! A pool as text, for an overlay or a log.

use core::fmt::{Display, Formatter, Result, from_fn};
use core::time::Duration;

use super::stats::{self, PoolStats};
use super::{explain, members};
use crate::api::handle::{Agent, Cooldown, Pool};
use crate::fight::Fight;
use crate::store::storage::Storage;

/// How many holders, and how many waiters, the table lists.
const ROWS: usize = 16;

/// How text names pools, cooldowns and slots. By default it gives their numbers.
pub(crate) trait Names {
    const POOL_WIDTH: usize = 6;

    /// It pads the name to the formatter's width.
    fn pool(&self, pool: Pool, out: &mut Formatter<'_>) -> Result {
        pool.index().fmt(out)
    }

    fn cooldown(&self, cooldown: Cooldown, out: &mut Formatter<'_>) -> Result {
        cooldown.to_bits().fmt(out)
    }

    /// A slot of a ticket from `pool`.
    fn slot(&self, _pool: Pool, slot: u8, out: &mut Formatter<'_>) -> Result {
        slot.fmt(out)
    }
}

pub(crate) struct Numbers;

impl Names for Numbers {}

pub(crate) fn write(f: &Fight<impl Storage>, id: usize, out: &mut Formatter<'_>) -> Result {
    write_named(f, f.pools.handle(id), &Numbers, out)
}

pub(crate) fn write_named<N: Names>(f: &Fight<impl Storage>, pool: Pool, names: &N, out: &mut Formatter<'_>) -> Result {
    let id = match f.pools.id_of(pool) {
        Ok(id) => id,
        Err(error) => return writeln!(out, "{error}"),
    };
    let name = from_fn(|out| names.pool(pool, out));
    let PoolStats { in_use, capacity, peak, waiters, idle, expiries, steals, lapsed, .. } = stats::of_pool(f, id);
    write!(out, "pool {name}: {in_use}/{capacity} in use, peak {peak}, {waiters} waiting, ")?;
    writeln!(out, "idle {} ms, {expiries} expired, {steals} stolen, {lapsed} lapsed", idle.as_millis())?;
    out.write_str("   agent ")?;
    (4..N::POOL_WIDTH).try_for_each(|_| out.write_str(" "))?;
    out.write_str("pool  state         ms  detail\n")?;
    write_holders(f, id, names, out)?;
    write_waiters(f, id, names, out)
}

fn write_row<N: Names>(
    agent: Agent,
    pool: Pool,
    state: &str,
    time: Duration,
    names: &N,
    out: &mut Formatter<'_>,
) -> Result {
    let (pool, width) = (from_fn(|out| names.pool(pool, out)), N::POOL_WIDTH);
    write!(out, "{:8} {pool:>width$}  {state} {:8}", agent.index(), time.as_millis())
}

fn write_holders(f: &Fight<impl Storage>, id: usize, names: &impl Names, out: &mut Formatter<'_>) -> Result {
    for holder in members::holders(f, id).take(ROWS) {
        let ticket = holder.ticket;
        let state = if holder.offered {
            "offered"
        } else if holder.locked {
            "locked "
        } else {
            "held   "
        };
        write_row(ticket.agent, ticket.pool, state, holder.held_for, names, out)?;
        write!(out, "  cost {}", ticket.cost)?;
        ticket
            .slot
            .map_or(Ok(()), |slot| write!(out, ", slot {}", from_fn(|out| names.slot(ticket.pool, slot, out))))?;
        out.write_str(if ticket.bypassed { ", bypassed\n" } else { "\n" })?;
    }
    write_rest(out, members::leases_below(f, id).count(), "holding")
}

fn write_waiters(f: &Fight<impl Storage>, id: usize, names: &impl Names, out: &mut Formatter<'_>) -> Result {
    for waiter in members::waiters(f, id).take(ROWS) {
        let state = if waiter.aside { "aside  " } else { "waiting" };
        write_row(waiter.agent, waiter.pool, state, waiter.waited, names, out)?;
        explain::claim(f, waiter.agent, waiter.pool.lane())
            .err()
            .map_or(Ok(()), |obstacle| out.write_str("  ").and_then(|()| obstacle.write(names, out)))?;
        out.write_str("\n")?;
    }
    write_rest(out, f.lines.waiting(id) as usize + members::parked_below(f, id).count(), "waiting")
}

fn write_rest(out: &mut Formatter<'_>, count: usize, state: &str) -> Result {
    if count > ROWS { writeln!(out, "   and {} more {state}", count - ROWS) } else { Ok(()) }
}
