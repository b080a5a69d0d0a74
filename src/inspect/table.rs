//! A pool as text, for an overlay or a log.

use core::fmt::{Formatter, Result};

use super::stats::{self, PoolStats};
use super::{explain, members};
use crate::fight::Fight;
use crate::store::storage::Storage;

/// How many holders, and how many waiters, the table lists.
const ROWS: usize = 16;

pub(crate) fn write(f: &Fight<impl Storage>, id: usize, out: &mut Formatter<'_>) -> Result {
    let PoolStats { in_use, capacity, peak, waiters, idle, expiries, steals, lapsed, .. } = stats::of_pool(f, id);
    write!(out, "pool {id}: {in_use}/{capacity} in use, peak {peak}, {waiters} waiting, ")?;
    writeln!(out, "idle {} ms, {expiries} expired, {steals} stolen, {lapsed} lapsed", idle.as_millis())?;
    out.write_str("   agent   pool  state         ms  detail\n")?;
    write_holders(f, id, out)?;
    write_waiters(f, id, out)
}

fn write_holders(f: &Fight<impl Storage>, id: usize, out: &mut Formatter<'_>) -> Result {
    for holder in members::holders(f, id).take(ROWS) {
        let (ticket, millis) = (holder.ticket, holder.held_for.as_millis());
        let state = if holder.offered {
            "offered"
        } else if holder.locked {
            "locked "
        } else {
            "held   "
        };
        write!(out, "{:8} {:6}  {state} {millis:8}  cost {}", ticket.agent.index(), ticket.pool.index(), ticket.cost)?;
        ticket.slot.map_or(Ok(()), |slot| write!(out, ", slot {slot}"))?;
        out.write_str(if ticket.bypassed { ", bypassed\n" } else { "\n" })?;
    }
    write_rest(out, members::leases_below(f, id).count(), "holding")
}

fn write_waiters(f: &Fight<impl Storage>, id: usize, out: &mut Formatter<'_>) -> Result {
    for waiter in members::waiters(f, id).take(ROWS) {
        let state = if waiter.aside { "aside  " } else { "waiting" };
        write!(out, "{:8} {:6}  {state} {:8}", waiter.agent.index(), waiter.pool.index(), waiter.waited.as_millis())?;
        explain::claim(f, waiter.agent, waiter.pool.lane())
            .err()
            .map_or(Ok(()), |obstacle| write!(out, "  {obstacle}"))?;
        out.write_str("\n")?;
    }
    write_rest(out, f.lines.waiting(id) as usize + members::parked_below(f, id).count(), "waiting")
}

fn write_rest(out: &mut Formatter<'_>, count: usize, state: &str) -> Result {
    if count > ROWS { writeln!(out, "   and {} more {state}", count - ROWS) } else { Ok(()) }
}
