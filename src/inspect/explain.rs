//! Why an agent is not attacking.

use core::fmt;
use core::time::Duration;

use super::members::{self, Lease};
use super::table::{Names, Numbers};
use crate::api::ask::Ask;
use crate::api::error::Error;
use crate::api::handle::{Agent, Cooldown, Lane, Pool, Ticket};
use crate::api::rules::Order;
use crate::api::status::Refusal;
use crate::api::terms::{Plain, ReadTerms};
use crate::api::time::{Instant, NEVER, Span};
use crate::calls::publish::Call;
use crate::calls::{self, follow_up, spot, take};
use crate::fight::Fight;
use crate::fit::{self, Block, Want};
use crate::lines::entries;
use crate::pools::supply::{LINE, Supply};
use crate::pools::{Exchange, MAX_DEPTH, Traits};
use crate::rows::claim::{ACCEPTED, Claim, ENDED, FollowUp, GROUPED, State};
use crate::rules::lease;
use crate::store::heap::Key;
use crate::store::storage::Storage;
use crate::tick::{offer, overdue, take_in, urgent};
use crate::why::Why;

/// What stands between an agent and a ticket. It prints as one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Obstacle {
    /// The kind of obstacle. [`Line`](Refusal::Line) with nobody ahead means that the next tick should grant.
    pub reason: Refusal,
    /// The pool that is in the way, which may be above the one that was asked.
    pub pool: Option<Pool>,
    /// The cooldown that is in the way.
    pub cooldown: Option<Cooldown>,
    /// Of those who hold what the agent needs, the one whose lease ends first.
    pub holder: Option<Agent>,
    /// How long it lasts. For a budget or a slot: until that lease runs out, or until a unit is refilled.
    pub remaining: Option<Duration>,
    /// How many are ahead in that pool's line.
    pub ahead: u32,
    /// The first of them.
    pub first_in_line: Option<Agent>,
}

impl From<Refusal> for Obstacle {
    fn from(reason: Refusal) -> Self {
        Self { reason, pool: None, cooldown: None, holder: None, remaining: None, ahead: 0, first_in_line: None }
    }
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Refusal::from(error).into()
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(&Numbers, f)
    }
}

impl Obstacle {
    pub(crate) fn write(&self, names: &impl Names, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.reason, self.ahead) {
            (Refusal::Line, 0) => f.write_str("waiting for the next tick")?,
            (reason, _) => write!(f, "{reason}")?,
        }
        self.pool.map_or(Ok(()), |pool| write!(f, " (pool {})", fmt::from_fn(|f| names.pool(pool, f))))?;
        self.cooldown
            .map_or(Ok(()), |cooldown| write!(f, " (cooldown {})", fmt::from_fn(|f| names.cooldown(cooldown, f))))?;
        self.holder.map_or(Ok(()), |holder| write!(f, ", held by agent {}", holder.index()))?;
        self.remaining.map_or(Ok(()), |time| write!(f, ", for up to {} ms", time.as_millis()))?;
        self.first_in_line.map_or(Ok(()), |first| write!(f, "; {} ahead, led by agent {}", self.ahead, first.index()))
    }
}

impl core::error::Error for Obstacle {}

/// What a row has, or what is in the way of the ask that it has stored.
pub(crate) fn claim(f: &Fight<impl Storage>, agent: Agent, lane: Lane) -> Result<Ticket, Obstacle> {
    let (row, claim) = f.rows.find(agent, lane)?;
    let reason = if claim.has(ACCEPTED) { Refusal::Partners } else { Refusal::Offered };
    match claim.state() {
        State::Held | State::Locked => Ok(f.ticket(row, claim)),
        State::Offered => Err(Obstacle { pool: Some(f.pools.handle(claim.pool())), ..reason.into() }),
        State::Waiting => {
            let asker = Asker { f, want: Want::of(f, row), claim, priority: f.rows.priority(row) };
            Err(asker.describe(asker.block_at_tick().unwrap_or(Block::new(Why::Line, claim.pool(), claim)), true))
        }
        _ if claim.is_barred() => Err(barred(f, row, claim.lost().map_or(Refusal::Barred, Refusal::Lost))),
        _ => Err(claim.lost().map_or(Refusal::NoClaim, Refusal::Lost).into()),
    }
}

/// What would be in the way of a `switch` to `ask`.
pub(crate) fn ask(f: &Fight<impl Storage>, agent: Agent, ask: &Ask) -> Result<(), Obstacle> {
    ask.error.map_or(Ok(()), Err)?;
    let (row, old) = f.rows.find(agent, ask.pool.lane())?;
    let (call, gate) = (Call { agent, ask, row, old, stored: f.rows.stamp(row) }, f.pools.find(ask.pool)?);
    let (want, stored) = (call.want(), f.rows.terms(row));
    let has_share =
        old.draws() && calls::ask::is_here(f, &call) || old.is_ticket() && follow_up::crosses_over(f, &call);
    let is_covered = || {
        if old.is_ticket() {
            follow_up::covered_choice(old, stored, want, true).is_some()
        } else {
            call.has_stored_terms() || old.has(GROUPED) && take::suits_group_offer(f, &call)
        }
    };
    if has_share && is_covered() {
        return Ok(());
    }
    calls::ask::check(f, &call)?;
    if has_share && old.is_ticket() {
        follow_up::check_move(f, &call)?;
    }
    if has_share && old.follow_up() == FollowUp::TurnedDown {
        return Err(Refusal::Full.into());
    }
    let can_shrink = has_share && (old.is_ticket() || take::can_change_terms(f, &call));
    if can_shrink && take::within(f, want, old, follow_up::granted_cooldowns(old, stored)).is_some() {
        return Ok(());
    }
    let news = calls::ask::fresh_news(f, want, old).filter(|&end| calls::ask::news_refuses(old, end, gate));
    if old.is_barred() {
        return Err(barred(f, row, news.map_or(Refusal::Barred, Refusal::Lost)));
    }
    news.map_or(Ok(()), |end| Err(Refusal::Lost(end)))?;
    if old.is(State::Locked) && !has_share {
        return Err(Refusal::Locked.into());
    }
    let (asker, same_turn) = (Asker { f, want, claim: old, priority: ask.priority }, has_share && old.is_ticket());
    let block = if gate.is_on_the_spot() && !f.pools[want.pool].is(Traits::GROUPED) || same_turn {
        // Where the tick grants, the pools still count the ticket as it was last taken in.
        let held = if gate.is_on_the_spot() { old } else { f.rows.known(row).in_state(old.state()) };
        let choose = |jumps| spot::choose(f, want, Exchange { same_turn, jumps, ..Exchange::of(held) });
        let jumps = !same_turn && want.terms.is_urgent() && choose(true).is_ok();
        match choose(jumps) {
            // Where the tick grants, this would depend on other jobs' calls.
            Ok(fit) if same_turn && gate.is_on_the_spot() && follow_up::enters_owed_pool(f, row, old, fit.share) => {
                Some(Block::new(Why::Line, fit.share.pool(), fit.share))
            }
            chosen => chosen.err().map(|refused| refused.block),
        }
    } else {
        asker.block_at_tick()
    };
    block.map_or(Ok(()), |block| Err(asker.describe(block, gate.is_on_the_spot())))
}

fn barred(f: &Fight<impl Storage>, row: usize, reason: Refusal) -> Obstacle {
    Obstacle { remaining: time_until(f, f.rows.record(row).barred_until.get()), ..reason.into() }
}

fn time_until(f: &Fight<impl Storage>, at: Instant) -> Option<Duration> {
    (at != NEVER).then(|| Span::between(f.clock.now, at).into())
}

/// What the waiters ahead would leave of a pool on the asker's path.
#[derive(Clone, Copy, Default)]
struct Ahead {
    held: Supply,
    blocked: u32,
    closed: bool,
}

struct Asker<'a, S: Storage, T> {
    f: &'a Fight<S>,
    want: Want<T>,
    claim: Claim,
    priority: i32,
}

impl<S: Storage, T: ReadTerms> Asker<'_, S, T> {
    fn line(&self) -> usize {
        self.want.line(&self.f.pools)
    }

    /// The place in line that it has, or would be given.
    fn key(&self) -> Key {
        let (f, row, pool) = (self.f, self.want.row, self.line());
        let (entry, order, known) = (f.lines.entry(row), f.pools[pool].order(), f.rows.known(row));
        let is_same_wait = known.is_active() && !known.is_ticket() && !self.claim.has(ENDED) && !self.claim.is_ticket();
        let arrival = if is_same_wait || take_in::is_remembered(f, row, pool) { entry.arrival } else { f.clock.now };
        let last_turn = if order == Order::FirstCome { 0 } else { entry.last_turn };
        entries::key(row, arrival, last_turn, self.priority, order == Order::StrictPriority)
    }

    /// What the next tick would find in its way, if nothing else changed.
    fn block_at_tick(&self) -> Option<Block> {
        let (f, want) = (self.f, self.want);
        if let Some(until) = f.rows.reissue_after(want.row, f.clock.now) {
            return Some(Block { until, ..Block::new(Why::Reissue, want.pool, self.claim) });
        }
        let own = members::lease_in(f, want.row, f.pools.gate(want.pool).is_on_the_spot()).map(|lease| lease.claim);
        let (exchange, is_grouped) = (Exchange::of(own.unwrap_or_default()), f.pools[want.pool].is(Traits::GROUPED));
        let jump = |share| urgent::place(f, want, share, &|id| f.pools.overlap(own, id));
        if want.terms.is_urgent() && !is_grouped && fit::choose(f, want, false, jump).is_ok() {
            return None;
        }
        let choose = |held: &dyn Fn(usize) -> Supply| {
            let supply = |id| f.pools.supply_for(id, f.pools[id].supply().ignoring(LINE), 0, exchange).plus(held(id));
            fit::choose(f, want, take::insists(f, want.row, want.pool), |share| {
                fit::place(&f.pools, want, share, supply)
            })
        };
        let share = match choose(&|_| Supply::NONE) {
            Err(block) if !block.why.is_block() || block.why == Why::Shut => return Some(block),
            // Room would not help it.
            _ if is_grouped && self.lacks_partners() => return Some(Block::new(Why::Partners, want.pool, self.claim)),
            Ok(fit) if f.lines.waiting(f.pools.root_of(want.pool)) != 0 => fit.share,
            chosen => return chosen.err(),
        };
        let ahead = self.look_ahead();
        let on_path = || f.pools.path(self.line()).zip(ahead);
        let held = |id| on_path().find(|&(at, _)| at == id).map_or(Supply::NONE, |(_, ahead)| ahead.held);
        let closed = on_path().find(|(_, ahead)| ahead.closed).map(|(id, _)| id);
        closed.or_else(|| choose(&held).err().map(|block| block.at)).map(|id| Block::new(Why::Line, id, share))
    }

    fn lacks_partners(&self) -> bool {
        let (f, row, pool) = (self.f, self.want.row, self.want.pool);
        let is_in_line =
            f.rows.known(row).is(State::Waiting) && f.rows.known(row).pool() == pool && !f.lines.is_parked(row);
        f.lines.lacks_partners(&f.pools, pool, (!is_in_line).into())
    }

    /// For each pool on the path, from the asked one up. Pools that sleep hold nothing above themselves, and are left out.
    fn look_ahead(&self) -> [Ahead; MAX_DEPTH] {
        let (mut ahead, mut from) = ([Ahead::default(); MAX_DEPTH], None);
        for id in self.f.pools.path(self.line()) {
            self.look_through(id, from.replace(id), self.key(), &mut ahead);
        }
        ahead
    }

    fn look_through(&self, pool: usize, done: Option<usize>, key: Key, ahead: &mut [Ahead; MAX_DEPTH]) {
        let f = self.f;
        if f.pools[pool].is(Traits::GROUPED) && f.lines.lacks_partners(&f.pools, pool, 0) {
            return;
        }
        for row in f.lines.queued(pool).filter(|&row| row != self.want.row && offer::key_of(f, row) < key) {
            // Its own job may be changing its terms, so only its first cost is read. If that fits, it lacks a slot.
            let other = Want { row, pool, terms: Plain(f.rows.known(row).cost()), near: None };
            let place = |share| fit::place(&f.pools, other, share, |id| f.pools.on_offer(id).ignoring(LINE));
            let block = match fit::choose(f, other, false, place) {
                Ok(fit) => f
                    .pools
                    .drawn_on(fit.share)
                    .find(|&id| f.pools[id].is(Traits::SLOTS))
                    .map(|id| Block::new(Why::SlotsTaken, id, fit.share)),
                Err(block) => Some(block).filter(|block| block.why.is_block()),
            };
            let Some(block) = block else { continue };
            let is_overdue =
                overdue::needed(&f.pools, block).last().is_some_and(|id| overdue::passes_left(f, row, block, id) == 0);
            for (id, ahead) in f.pools.path(self.line()).zip(ahead.iter_mut()) {
                ahead.blocked += u32::from(id == block.at);
                ahead.closed |= !f.pools.rules(id).look_ahead.skips(ahead.blocked);
                if is_overdue && overdue::needed(&f.pools, block).any(|needed| needed == id) {
                    let held = overdue::held_for(&f.pools, id, block.share);
                    (ahead.held, ahead.closed) =
                        (ahead.held.plus(held.unwrap_or_default()), ahead.closed || held.is_none());
                }
            }
        }
        f.lines
            .linked_children(pool)
            .filter(|&child| Some(child) != done)
            .for_each(|child| self.look_through(child, None, key, ahead));
    }

    /// Only if `live` does it read what other agents have done since the tick.
    fn describe(&self, block: Block, live: bool) -> Obstacle {
        let (f, mut obstacle) = (self.f, Obstacle::from(Refusal::from(block.why)));
        if obstacle.reason == Refusal::Line && !f.pools.gate(self.want.pool).has_line() {
            let hungry = f.lines.hungry(block.at).filter(|&row| row != self.want.row);
            let first = hungry.inspect(|_| obstacle.ahead += 1).min_by_key(|&row| (f.lines.entry(row).arrival, row));
            obstacle.first_in_line = first.map(|row| f.rows.agent_in(row));
        }
        if f.pools[block.at].is(Traits::COOLDOWN) {
            return Obstacle {
                cooldown: Some(Cooldown::new(block.at)),
                remaining: time_until(f, block.until),
                ..obstacle
            };
        }
        let pacing = f.pools.pacing(block.at);
        let until = match block.why {
            Why::Gap => Some(pacing.opens_at.get()).filter(|&at| at > f.clock.now).unwrap_or(NEVER),
            Why::Shut => pacing.shut_until,
            Why::Full | Why::SlotsTaken => {
                let first = self.first_to_end(block, live);
                obstacle.holder = first.map(|(_, agent)| agent);
                first.map_or(NEVER, |(at, _)| at).min(if block.why == Why::Full { pacing.refill.due() } else { NEVER })
            }
            _ => block.until,
        };
        let (key, others) = (self.key(), members::lined_below(f, block.at).filter(|&row| row != self.want.row));
        let first =
            others.map(|row| offer::key_of(f, row)).filter(|&other| other < key).inspect(|_| obstacle.ahead += 1).min();
        let first_in_line = first.map(|key| f.rows.agent_in(key.id as usize)).or(obstacle.first_in_line);
        Obstacle { pool: Some(f.pools.handle(block.at)), remaining: time_until(f, until), first_in_line, ..obstacle }
    }

    /// Of the tickets that are in the way, when the first runs out, and whose it is.
    fn first_to_end(&self, block: Block, live: bool) -> Option<(Instant, Agent)> {
        let (f, terms) = (self.f, self.want.terms);
        let wanted =
            terms.choices().filter(|&choice| terms.allows(choice)).fold(0, |slots, choice| slots | choice.slots);
        let in_the_way = members::leases_below(f, block.at).filter(|lease| {
            let drawn = f.pools.overlap(Some(lease.claim), block.at);
            lease.row != self.want.row
                && if block.why == Why::Full { drawn.out() != 0 } else { drawn.taken() & wanted != 0 }
        });
        let ends = in_the_way.map(|lease| (if live { runs_out_at(f, lease) } else { NEVER }, lease.since, lease.row));
        ends.min().map(|(at, _, row)| (at, f.rows.agent_in(row)))
    }
}

/// An offer counts as if it were taken now.
fn runs_out_at(f: &Fight<impl Storage>, Lease { row, claim: counted, since }: Lease) -> Instant {
    let (claim, now) = (f.rows.claim(row), f.clock.now);
    let start = if counted.is_ticket() { since.max(f.rows.time(row).min(now)) } else { now };
    if claim.draws() { lease::ends_from(&f.rows, &f.pools, &f.clock, row, claim, start) } else { 0 }
}
