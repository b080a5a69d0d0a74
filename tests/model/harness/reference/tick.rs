//! "The tick".

use combat_tokens::{End, Event, Grant, Order, Pool, Refusal, Scope};

use super::fit::{Attempt, Fit, Miss};
use super::state::{Claim, DAY, Keep, Key, Lease, MILLISECOND, Model, NEVER, Place, RowId, Time, time};

/// A waiter that this tick has set aside.
struct Aside {
    id: RowId,
    at: Pool,
    for_room: bool,
}

/// What lasts only while a tick grants.
#[derive(Default)]
struct Round {
    aside: Vec<Aside>,
    reserved: Vec<Pool>,
    /// The root of each steal's tree.
    steals: Vec<Pool>,
    unsupported: Vec<RowId>,
}

impl Model {
    pub fn tick(&mut self, dt: Time) -> Vec<Event> {
        self.take_in();
        self.advance(dt.min(30 * DAY));
        self.expire();
        let mut events = self.take_reports();
        for id in self.serve(&mut events) {
            self.end(id, End::Unsupported, None);
        }
        for at in 0..self.pools.len() {
            let (root, grant) = (self.pools[at].handle, self.pools[at].rules.grant);
            let line = self.rows_where(|claim| claim.key().is_some() && self.root(claim.pool) == root);
            self.pools[at].has_line = grant == Grant::SpotOrQueue && !line.is_empty();
        }
        self.take_in();
        events
    }

    pub fn take_in(&mut self) {
        self.row_ids().into_iter().for_each(|id| self.take_in_row(id));
    }

    pub fn take_in_row(&mut self, id: RowId) {
        if let Some(refund) = self.row(id).owed.take() {
            self.refund(refund);
        }
        let row = self.row(id);
        let still_held = row.lease_mut().is_some_and(|lease| std::mem::take(&mut lease.fresh));
        let any_ended = std::mem::take(&mut row.spot_grants) > u32::from(still_held);
        if let Some(pool) = row.last_pool {
            (0..u32::from(any_ended) + u32::from(still_held)).for_each(|_| self.count_turn(id, pool));
        }
        let row = self.row(id);
        if let Some(claim) = row.claim.as_mut().filter(|claim| claim.place == Place::Unfiled) {
            if row.booked.as_ref().is_none_or(|booked| booked.pool != claim.pool) {
                claim.passed = 0;
            }
            self.file(id);
        }
        let row = self.row(id);
        row.booked = row.claim.clone();
    }

    fn count_turn(&mut self, id: RowId, pool: Pool) {
        let ticks = self.ticks;
        let last = &mut self.pool_mut(self.root(pool)).last_turn;
        *last = (ticks, if last.0 == ticks { last.1 + 1 } else { 1 });
        self.row(id).record.last_turn = *last;
    }

    fn file(&mut self, id: RowId) {
        let (now, reissue_at) = (self.now, self.rows[&id].record.reissue_at);
        let key = self.key(id);
        let claim = self.claim_mut(id);
        claim.place = match () {
            () if claim.terms.choices.iter().all(|choice| choice.cost > claim.terms.max_cost) => {
                Place::Parked { until: NEVER }
            }
            () if reissue_at > now => Place::Parked { until: reissue_at },
            () => Place::InLine(key),
        };
    }

    fn advance(&mut self, dt: Time) {
        for at in 0..self.pools.len() {
            if self.usage(self.pools[at].handle, &[]).0 == 0 {
                self.pools[at].idle += dt;
            }
        }
        self.now += dt;
        self.ticks += 1;
    }

    fn expire(&mut self) {
        let now = self.now;
        for id in self.row_ids() {
            let Some(claim) = &self.rows[&id].claim else { continue };
            // The first of equals is the minimum, so the one that the manual names later comes first.
            let due = self.deadlines(claim).into_iter().rev().filter(|&(at, _)| at <= now).min_by_key(|&(at, _)| at);
            if let Some((_, end)) = due {
                self.end(id, end, None);
            } else if matches!(claim.place, Place::Parked { until } if until <= now) {
                self.file(id);
            }
        }
        self.take_in();
        for name in self.cooldowns.keys().copied().collect::<Vec<_>>() {
            let kept = self.keep_on(&name).filter(|keep| {
                let terms = &self.claim(keep.key.3).terms;
                terms.choices.iter().any(|choice| choice.cost <= terms.max_cost && choice.cooldowns.contains(&name))
            });
            self.cooldowns.get_mut(&name).expect("it was just listed").kept = kept;
        }
        self.rows.values_mut().for_each(|row| _ = row.barred_until.take_if(|until| *until <= now));
        for pool in &mut self.pools {
            while pool.refilling > 0 && pool.next_refill <= now {
                pool.refilling -= 1;
                pool.next_refill += time(pool.rules.refill);
            }
        }
    }

    fn deadlines(&self, claim: &Claim) -> Vec<(Time, End)> {
        let rules = self.pool(claim.pool).rules;
        let give_up = (claim.arrival + claim.terms.give_up_after.map_or(NEVER, time), End::GaveUp);
        let Some(Lease { renewed, picked_up, locked, .. }) = claim.lease() else { return vec![give_up] };
        let ordinary = claim.terms.lease.map_or(time(rules.lease), time);
        let length =
            if locked { rules.locked_lease.map_or(ordinary.max(30_000 * MILLISECOND), time) } else { ordinary };
        let expiry = (renewed + length, End::Expired);
        if picked_up { vec![expiry] } else { vec![expiry, (renewed + time(rules.pickup), End::Unclaimed), give_up] }
    }

    fn take_reports(&mut self) -> Vec<Event> {
        self.rows.values_mut().filter_map(|row| row.report.take()).collect()
    }

    fn key(&self, id: RowId) -> Key {
        let claim = self.claim(id);
        let (priority, last_turn) = (claim.terms.priority, self.rows[&id].record.last_turn);
        let with_head_start = claim.arrival - Time::from(priority) * MILLISECOND;
        match self.pool(claim.pool).rules.order {
            Order::Fair => (0, with_head_start, last_turn, id),
            Order::FirstCome => (0, with_head_start, (0, 0), id),
            Order::StrictPriority => (-i64::from(priority), claim.arrival, last_turn, id),
        }
    }

    fn is_closed(&self, pool: Pool, round: &Round) -> bool {
        let state = self.pool(pool);
        let thieves = self.family(self.root(pool)).into_iter().any(|pool| self.pool(pool).rules.steal.is_some());
        let exhausted = self.room(pool, &[]) == 0 || state.has_slots() && self.free_slots(pool, &[]) == 0;
        let paused = state.gap_until > self.now || round.reserved.contains(&pool) || state.rules.capacity == 0;
        state.shut_until > self.now || !state.bypassed && (paused || exhausted && !thieves)
    }

    fn next_in_line(&self, round: &Round) -> Option<RowId> {
        let closed: Vec<_> =
            self.pools.iter().map(|pool| pool.handle).filter(|&pool| self.is_closed(pool, round)).collect();
        let line = self
            .rows_where(|claim| claim.key().is_some() && !closed.iter().any(|&top| self.is_within(claim.pool, top)));
        let line = line.into_iter().filter(|&id| round.aside.iter().all(|aside| aside.id != id));
        line.min_by_key(|&id| self.claim(id).key())
    }

    /// Returns the rows whose support was stolen.
    fn serve(&mut self, events: &mut Vec<Event>) -> Vec<RowId> {
        let mut round = Round::default();
        while let Some(id) = self.next_in_line(&round) {
            let Claim { agent, pool, terms, passed, .. } = self.claim(id).clone();
            let attempt = Attempt { agent, pool, terms: &terms, spared: &[], on_the_spot: false };
            let root = self.root(pool);
            let may_steal = round.steals.iter().filter(|&&tree| tree == root).count() < 32;
            match self.fit(attempt) {
                Ok(fit) => events.push(self.grant_from_line(id, fit, &mut round)),
                Err(Miss::PassedOver) => self.park(id, NEVER),
                Err(Miss::Rests { until, .. }) => self.park(id, until),
                Err(Miss::Blocked { why, at }) => {
                    if let Some((fit, victims)) = self.plan_steal(attempt).filter(|_| may_steal) {
                        for victim in victims.into_iter().map(|ticket| (ticket.pool.lane(), ticket.agent.index())) {
                            round.unsupported.extend(self.end_alone(victim, End::Stolen, None));
                            self.take_in_row(victim);
                        }
                        events.extend(self.take_reports());
                        events.push(self.grant_from_line(id, fit, &mut round));
                        round.steals.push(root);
                        round.aside.retain(|aside| self.root(aside.at) != root);
                        round.reserved.retain(|&pool| self.root(pool) != root);
                    } else {
                        round.aside.push(Aside { id, at, for_room: why == Refusal::Full });
                        let limit = self.pool(at).rules.look_ahead;
                        let skipped = round.aside.iter().filter(|aside| aside.at == at).count();
                        if skipped > limit.waiters.into() || passed >= limit.passes {
                            round.reserved.push(at);
                        }
                    }
                }
            }
        }
        round.unsupported
    }

    fn park(&mut self, id: RowId, until: Time) {
        let Claim { pool, terms, arrival, .. } = self.claim(id).clone();
        let (key, rules) = (self.claim(id).key().expect("it was in line"), self.pool(pool).rules);
        let choices = terms.choices.iter().filter(|choice| choice.cost <= terms.max_cost);
        let shared: Vec<_> = choices
            .flat_map(|choice| &choice.cooldowns)
            .filter(|name| self.cooldowns[name].scope == Scope::Shared)
            .collect();
        let round = shared.iter().map(|name| self.cooldowns[name].length).max().unwrap_or(0);
        if self.now - arrival >= round * Time::from(rules.look_ahead.passes) && until <= self.now + round {
            for name in shared {
                if self.keep_on(name).is_none_or(|keep| keep.key.3 == id || key < keep.key) {
                    let keep = Keep { key, arrival, until: until + time(rules.lease) };
                    self.cooldowns.get_mut(name).expect("the ask was checked").kept = Some(keep);
                }
            }
        }
        self.claim_mut(id).place = Place::Parked { until };
        self.take_in_row(id);
    }

    fn grant_from_line(&mut self, id: RowId, fit: Fit, round: &mut Round) -> Event {
        let &Claim { agent, pool, .. } = self.claim(id);
        self.grant(id, fit, false);
        self.count_turn(id, pool);
        self.take_in_row(id);
        for aside in &round.aside {
            if aside.for_room && self.is_within(pool, aside.at) {
                let passes = self.pool(aside.at).rules.look_ahead.passes;
                let waiter = self.claim_mut(aside.id);
                waiter.passed = waiter.passed.saturating_add(1);
                if waiter.passed >= passes {
                    round.reserved.push(aside.at);
                }
            }
        }
        Event::Granted { agent, pool }
    }
}
