//! Winning a ticket on the spot: drawing on the pools and reserving the cooldowns, and undoing that if a race is lost.

use core::cell::Cell;

use super::answer::Answer;
use super::publish::Call;
use super::{end, jump, take, turns};
use crate::api::status::End;
use crate::api::terms::{Cooldowns, ReadTerms};
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::pools::supply::LINE;
use crate::pools::{Exchange, Traits};
use crate::rows::claim::{Claim, ENDED, State};
use crate::rows::record::Ending;
use crate::store::storage::Storage;
use crate::store::sync::PARALLEL;
use crate::why::Why;

pub(crate) struct Refused {
    pub block: Block,
    /// Some choice gave way to another agent, so the pools alone do not explain the refusal.
    pub yielded: bool,
}

/// What a row could win now, for what it would give up.
#[inline(always)]
pub(crate) fn choose(f: &Fight<impl Storage>, want: Want<impl ReadTerms>, exchange: Exchange) -> Result<Fit, Refused> {
    let Exchange { old, same_turn, jumps } = exchange;
    if let Some(until) = f.rows.reissue_after(want.row, f.clock.now).filter(|_| !old.is_some_and(Claim::is_ticket)) {
        let block = Block { until, ..Block::new(Why::Reissue, want.pool, Claim::default()) };
        return Err(Refused { block, yielded: false });
    }
    let insists = !same_turn && !jumps && f.pools.gate(want.pool).has_line() && take::insists(f, want.row, want.pool);
    let yielded = Cell::new(false);
    let fit = fit::choose(f, want, insists, |share| {
        let supply = |id| f.pools.supply_for(id, f.pools[id].supply(), share.cost(), exchange);
        let placed = if jumps {
            jump::place(f, want, share, &supply, f.pools[f.pools.root_of(want.pool)].supply().has(LINE))?
        } else {
            fit::place(&f.pools, want, share, supply)?
        };
        if !f.pools[want.pool].is(Traits::SHARES_TURNS) {
            let gate = f.pools.gate(want.pool);
            if want.terms.choice(placed.choice()).cooldowns.is_empty() || !gate.has_line() || !gate.is_on_the_spot() {
                return Ok(placed);
            }
        } else if !same_turn && !jumps {
            return turns::give_way(f, want, placed, supply).inspect_err(|_| yielded.set(true));
        }
        turns::leave_cooldowns(f, want, placed).inspect_err(|_| yielded.set(true))
    });
    fit.map_err(|block| Refused { block, yielded: yielded.get() })
}

/// Starts a new turn in place of whatever the row has. `Ok(None)` means to try again.
#[inline(always)]
pub(crate) fn claim(f: &Fight<impl Storage>, call: &Call<'_>, jumps: bool) -> Result<Option<Answer>, Refused> {
    let Call { row, old, .. } = *call;
    let exchange = Exchange { jumps, ..Exchange::of(old) };
    let fit = match choose(f, call.want(), exchange) {
        Ok(fit) => fit,
        // What is in the way may be this agent's own ticket, just won by another thread.
        Err(_) if f.rows.claim(row) != old => return Ok(None),
        Err(refused) => return Err(refused),
    };
    let new = old.drawing(fit.share, State::Held).with_next_serial().with(ENDED, old.has(ENDED) || old.is_active());
    if !win(f, call, new, exchange).map_err(|block| Refused { block, yielded: false })? {
        return Ok(None);
    }
    if old.is_active() {
        end::note_ending(f, row, old, Ending::of(old, End::Switched));
    }
    f.pools.start_turn::<PARALLEL>(&f.clock, new, f.lazy_ticket(row, new));
    if jumps {
        jump::count::<PARALLEL>(f.whole(), call.want(), new);
    } else if f.pools.has_jumps() {
        jump::end_runs(f.whole(), call.want(), new, &|id| f.lines.first_hungry(id).is_none_or(|first| first == row));
    }
    take::count_choice(f, row, new, fit.fell_back);
    if new.serial() == f.rows.known(row).serial() {
        // The serial has come full circle since the last tick, which would see no turns in it.
        f.rows.record(row).turns.update::<PARALLEL>(|turns| turns.wrapping_add(1 << u16::BITS));
    }
    add_to_chain(f, row, new.pool());
    Ok(Some(call.held(f, new)))
}

/// A chain runs through a pool's new tickets, so that a query can find them without a look at strangers.
#[inline(always)]
pub(crate) fn add_to_chain(f: &Fight<impl Storage>, row: usize, pool: usize) {
    f.rows.set_link(row, f.pools[pool].last_granted.update::<PARALLEL>(|_| row as u32 + 1));
}

/// Draws `new`, which was seen to fit, swaps it in and starts its cooldowns. `Ok(false)` means to try again.
#[inline(always)]
pub(crate) fn win(f: &Fight<impl Storage>, call: &Call<'_>, new: Claim, exchange: Exchange) -> Result<bool, Block> {
    let cooldowns = call.ask.terms.choice(new.choice()).cooldowns;
    let won = f.pools.charge(new, exchange).and_then(|()| {
        let published = publish_with_cooldowns(f, call, new, cooldowns, cooldowns);
        if published != Ok(true) {
            f.pools.roll_back(new, exchange, usize::MAX);
        }
        published
    });
    match won {
        Ok(true) => {}
        Err(Why::Contended) => return Err(Block::new(Why::Contended, new.pool(), new)),
        // Anything but a reservation means that another call got through, so trying again is still lock-free.
        _ => return Ok(false),
    }
    if call.old.draws() {
        end::give_back::<PARALLEL>(f, call.old, Some(new));
    }
    f.pools.raise_peaks(new);
    Ok(true)
}

/// Swaps `new` in and starts `cooldowns`, of which `unpromised` must first be won. `Ok(false)` if the row changed first.
#[inline(always)]
pub(crate) fn publish_with_cooldowns(
    f: &Fight<impl Storage>,
    call: &Call<'_>,
    new: Claim,
    cooldowns: Cooldowns,
    unpromised: Cooldowns,
) -> Result<bool, Why> {
    if cooldowns.is_empty() {
        return Ok(call.publish(f, new));
    }
    let index = call.agent.index() as usize;
    if !f.cooldowns.reserve(&f.pools, index, unpromised) {
        return Err(Why::Contended);
    }
    let published = fit::cooled(f, call.row, new, unpromised).is_ok() && call.publish(f, new);
    if published {
        f.cooldowns.start::<PARALLEL>(&f.pools, &f.clock, new.ticket(call.agent, call.ask.pool), cooldowns);
    }
    f.cooldowns.unreserve(&f.pools, index, unpromised, if published { 0 } else { usize::MAX });
    Ok(published)
}
