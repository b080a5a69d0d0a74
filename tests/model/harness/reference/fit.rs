//! "Fitting an ask", and what a grant and an end set going.

use combat_tokens::{Agent, Cooldown, End, Event, Grant, Pool, Refusal, Scope, Ticket};

use super::super::call::{Choice, Terms};
use super::state::{Claim, DAY, Keep, Lease, MILLISECOND, Model, NEVER, Place, Refund, RowId, Time, time};

#[derive(Clone, Copy)]
pub struct Fit {
    pub choice: usize,
    pub cost: u16,
    pub slot: Option<u8>,
}

#[derive(Clone, Copy)]
pub enum Miss {
    PassedOver,
    Rests { why: Refusal, until: Time },
    Blocked { why: Refusal, at: Pool },
}

/// One attempt to fit an ask.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub agent: Agent,
    pub pool: Pool,
    pub terms: &'a Terms,
    /// Tickets that count as free: the old one in a switch, or a thief's victims.
    pub spared: &'a [Ticket],
    pub on_the_spot: bool,
}

impl Model {
    pub fn fit(&self, attempt: Attempt<'_>) -> Result<Fit, Miss> {
        let mut misses = Vec::new();
        for choice in 0..attempt.terms.choices.len() {
            match self.fit_choice(attempt, choice) {
                Ok(fit) => return Ok(fit),
                Err(miss) => misses.push(miss),
            }
        }
        // The first of equals is the minimum, so the earlier choice wins a tie.
        let telling = misses.into_iter().min_by_key(|&miss| match miss {
            Miss::Blocked { why, at } => (0, self.path(at).len() as Time, why != Refusal::Full),
            Miss::Rests { until, .. } => (1, until.min(NEVER), false),
            Miss::PassedOver => (2, 0, false),
        });
        Err(telling.expect("an ask has a choice"))
    }

    pub fn fit_choice(&self, attempt: Attempt<'_>, at: usize) -> Result<Fit, Miss> {
        let Attempt { agent, pool, terms, spared, on_the_spot } = attempt;
        let choice = &terms.choices[at];
        if choice.cost > terms.max_cost {
            return Err(Miss::PassedOver);
        }
        let path: Vec<_> = self.path(pool).into_iter().map(|pool| self.pool(pool)).collect();
        let counted = || path.iter().filter(|pool| !pool.bypassed);
        let slotted = counted().find(|pool| pool.has_slots());
        if slotted.is_some_and(|pool| pool.unblocked() & choice.slots == 0) {
            return Err(Miss::Rests { why: Refusal::SlotsTaken, until: NEVER });
        }
        let smallest = counted().map(|pool| pool.rules.capacity).min().unwrap_or(u16::MAX);
        if choice.cost > smallest && terms.choices[at + 1..].iter().any(|later| later.cost <= terms.max_cost) {
            return Err(Miss::PassedOver);
        }
        let cost = choice.cost.min(smallest).max(1);
        let running = Some(self.cool_at(agent, choice)).filter(|&until| until > self.now);
        let until = running.unwrap_or(self.kept_from((pool.lane(), agent.index()), choice));
        if until > self.now {
            return Err(Miss::Rests { why: Refusal::Cooling, until });
        }
        for state in &path {
            let at = state.handle;
            let needs_no_more = spared.iter().any(|&old| self.draws_on(old, at) && cost <= old.cost);
            let why = match () {
                () if state.shut_until > self.now => Refusal::Shut,
                () if state.bypassed => continue,
                () if state.gap_until > self.now => Refusal::Gap,
                () if state.has_slots() && self.free_slots(at, spared) & choice.slots == 0 => Refusal::SlotsTaken,
                () if self.room(at, spared) < cost.into() => Refusal::Full,
                () if on_the_spot && state.has_line && !needs_no_more => Refusal::Line,
                () => continue,
            };
            return Err(Miss::Blocked { why, at });
        }
        let slot = slotted.and_then(|pool| {
            best_slot(self.free_slots(pool.handle, spared) & choice.slots, pool.rules.slots.bits(), terms)
        });
        Ok(Fit { choice: at, cost, slot })
    }

    pub fn keep_on(&self, name: &Cooldown) -> Option<Keep> {
        self.cooldowns[name].kept.filter(|keep| {
            let waits = |claim: &Claim| {
                claim.lease().is_none() && !matches!(claim.place, Place::Parked { until } if until >= NEVER)
            };
            let booked = self.rows[&keep.key.3].booked.as_ref();
            keep.until > self.now && booked.is_some_and(|claim| claim.arrival == keep.arrival && waits(claim))
        })
    }

    /// When to look again at the choice's cooldowns that are kept for someone ahead.
    fn kept_from(&self, id: RowId, choice: &Choice) -> Time {
        let place = self.rows[&id].booked.as_ref().and_then(Claim::key);
        let times = choice.cooldowns.iter().filter_map(|name| {
            let keep =
                self.keep_on(name).filter(|keep| keep.key.3 != id && place.is_none_or(|place| keep.key < place))?;
            Some(keep.until.min(self.now + self.cooldowns[name].length.max(1)))
        });
        times.max().unwrap_or(0)
    }

    /// When the choice's cooldowns let it be granted.
    fn cool_at(&self, agent: Agent, choice: &Choice) -> Time {
        let timers = &self.agents[&agent.index()].timers;
        let running: Vec<_> = timers.values().copied().filter(|&until| until > self.now).collect();
        let mut spare = 4 - running.len();
        let ends = choice.cooldowns.iter().map(|name| match (self.cooldowns[name].scope, timers.get(name)) {
            (Scope::Shared, _) => self.cooldowns[name].shared_until,
            (Scope::Personal, Some(&until)) if until > self.now => until,
            (Scope::Personal, _) if spare == 0 => running.iter().copied().min().expect("three choices leave a timer"),
            (Scope::Personal, _) => {
                spare -= 1;
                0
            }
        });
        ends.max().unwrap_or(0)
    }

    /// Turns the row's claim into a ticket.
    pub fn grant(&mut self, id: RowId, fit: Fit, on_the_spot: bool) {
        let now = self.now;
        let Claim { agent, pool, terms, arrival, .. } = self.claim(id).clone();
        let bypassed = self.pool(pool).bypassed;
        let row = self.row(id);
        row.record.turns += 1;
        row.record.longest_wait = row.record.longest_wait.max(now - arrival);
        let ticket = Ticket {
            agent,
            pool,
            serial: row.record.turns as u16,
            cost: fit.cost,
            slot: fit.slot,
            choice: fit.choice as u8,
            bypassed,
        };
        let lease =
            Lease { ticket, granted: now, renewed: now, picked_up: on_the_spot, locked: false, fresh: on_the_spot };
        self.claim_mut(id).place = Place::Holding(lease);
        for drawn in self.drawn_pools(ticket) {
            let in_use = self.usage(drawn, &[]).0 as u16;
            let pool = self.pool_mut(drawn);
            pool.peak = pool.peak.max(in_use);
            pool.start_gap(now + time(pool.rules.gaps.grant.min));
            if let Some(meter) = pool.rules.pressure {
                pool.calm_at = pool.calm_at.max(now) + Time::from(fit.cost) * time(meter.decay);
                if pool.pressure(now) >= meter.high.into() {
                    pool.start_gap(pool.calm_at - Time::from(meter.low) * time(meter.decay));
                }
            }
        }
        for name in &terms.choices[fit.choice].cooldowns {
            let cooldown = self.cooldowns.get_mut(name).expect("the ask was checked");
            let timers = &mut self.agents.get_mut(&id.1).expect("the agent is live").timers;
            match cooldown.scope {
                Scope::Shared => cooldown.shared_until = now + cooldown.length,
                Scope::Personal => drop(timers.insert(*name, now + cooldown.length)),
            }
        }
    }

    /// Ends the row's claim, if it has one, and the claim that it supported.
    pub fn end(&mut self, id: RowId, end: End, named_gap: Option<Time>) {
        if let Some(supported) = self.end_alone(id, end, named_gap) {
            self.end(supported, End::Unsupported, None);
        }
    }

    /// Returns the row that has lost its support.
    pub fn end_alone(&mut self, id: RowId, end: End, named_gap: Option<Time>) -> Option<RowId> {
        let now = self.now;
        let claim = self.row(id).claim.take()?;
        let rules = self.pool(claim.pool).rules;
        let taken_away = !matches!(end, End::Released | End::Withdrawn | End::Switched | End::Removed);
        let row = self.row(id);
        if taken_away {
            row.loss = Some((claim.pool, end));
            row.report = Some(Event::Ended { agent: claim.agent, pool: claim.pool, reason: end });
        }
        let Some(Lease { ticket, .. }) = claim.lease() else {
            row.record.longest_wait = row.record.longest_wait.max(now - claim.arrival);
            return None;
        };
        if end == End::Released {
            let by_default = if rules.grant == Grant::SpotOrRefuse { 100 * MILLISECOND } else { 0 };
            row.record.reissue_at = now + rules.reissue.map_or(by_default, time);
            row.record.last_attack = Some(now);
        }
        let refund = Refund { ticket, end, named_gap };
        if rules.grant == Grant::AtTick {
            row.owed = Some(refund);
        } else {
            self.refund(refund);
        }
        rules.supports.filter(|_| taken_away).map(|lane| (lane, id.1))
    }

    /// The units are back as soon as no row lists the ticket. This is the rest.
    pub fn refund(&mut self, Refund { ticket, end, named_gap }: Refund) {
        let now = self.now;
        for drawn in self.drawn_pools(ticket) {
            let pool = self.pool_mut(drawn);
            let gaps = pool.rules.gaps;
            let gap = match (end, named_gap) {
                (End::Released, Some(gap)) if drawn == ticket.pool => gap.min(730 * DAY),
                (End::Released, _) => time(gaps.release.min),
                (End::Revoked, _) => time(gaps.revoke.min),
                (End::Removed | End::Swept, _) => time(gaps.removal.min),
                (End::Expired, _) => time(gaps.expiry.min),
                _ => 0,
            };
            pool.start_gap(now + gap);
            if end == End::Released && time(pool.rules.refill) > 0 {
                if pool.refilling == 0 {
                    pool.next_refill = now + time(pool.rules.refill);
                }
                pool.refilling += ticket.cost;
            }
        }
        for above in self.path(ticket.pool) {
            let pool = self.pool_mut(above);
            pool.expiries += u32::from(end == End::Expired);
            pool.steals += u32::from(end == End::Stolen);
        }
    }
}

fn best_slot(free: u32, all: u32, terms: &Terms) -> Option<u8> {
    let count = i64::from(all.ilog2()) + 1;
    // In 65,536ths of the angle between two slots.
    let distance = |slot: u8, bearing: u16| {
        let apart = (i64::from(slot) * 65_536 - i64::from(bearing) * count).abs();
        apart.min(count * 65_536 - apart)
    };
    let slots = (0..32).filter(|slot| free >> slot & 1 == 1);
    slots.min_by_key(|&slot| (terms.prefer >> slot & 1 == 0, terms.near.map(|bearing| distance(slot, bearing))))
}
