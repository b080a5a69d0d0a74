//! Refuses records that no arbiter could have saved, or that this one cannot hold, before anything is written.
//!
//! A checksum stops accidents. This stops the rest: whatever passes is a state in which every guarantee holds.

use core::iter;

use arrayvec::ArrayVec;

use super::Records;
use super::record::{AgentRecord, AskRecord, PoolRecord, Record, SavedRow};
use crate::api::handle::{Lane, Pool};
use crate::api::rules::{Grant, Order};
use crate::api::status::End;
use crate::api::terms::ReadTerms;
use crate::api::time::{Instant, LAST_INSTANT, NEVER};
use crate::envelope::SnapshotError;
use crate::pools::supply::Supply;
use crate::pools::{MAX_DEPTH, Traits, check_child, portion};
use crate::rows::claim::{ACCEPTED, BYPASSED, Claim, FollowUp, GROUPED, State};
use crate::store::extent::Sizes;

/// A pool or a cooldown of the snapshot, as far as checking needs it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sketch {
    drawn: Supply,
    traits: Traits,
    parent: u16,
    second_parent: u16,
    role: Role,
    /// Its lane, grant and order.
    line: (u8, Grant, Order),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Role {
    #[default]
    NoPool,
    Pool,
    OwnedPool,
}

fn ensure(holds: bool) -> Option<()> {
    holds.then_some(())
}

pub(crate) fn check(records: Records<'_>, sizes: Sizes, sketches: &mut [Sketch]) -> Result<(), SnapshotError> {
    let needed = measure(records.clone()).ok_or(SnapshotError::Inconsistent)?;
    if needed.agents > sizes.agents || needed.pools > sizes.pools || needed.lanes > sizes.lanes {
        return Err(SnapshotError::TooLarge { needed });
    }
    let sketches = sketches.get_mut(..needed.pools).unwrap_or_default();
    sketches.fill(Sketch::default());
    Checker { sketches, now: 0, lanes: needed.lanes }.all(records).ok_or(SnapshotError::Inconsistent)
}

/// The least sizes that hold these records, which must come in order. `None` if they do not.
fn measure(records: Records<'_>) -> Option<Sizes> {
    let (mut agent, mut pool, mut lane, mut events, mut last) = (0, 0, 0, 0, None);
    let mut nth = 0;
    records.visit(|record| {
        nth += 1;
        let (place, names) = match record {
            Record::Clock(_) => ((0, 0, None), (0, 0, 0)),
            Record::Pool(it) => {
                let rules = it.rules()?;
                ((1, it.id.into(), None), (0, it.id, rules.lane.max(rules.supports.unwrap_or_default()).0))
            }
            Record::Agent(it) => ((2, it.index, None), (it.index, 0, 0)),
            Record::Owner(it) => ((2, it.index, Some((0, it.pool))), (it.index, 0, 0)),
            Record::Row(SavedRow { row, .. }) => ((2, row.index, Some((1, row.lane.into()))), (row.index, 0, row.lane)),
            Record::Event(it) => {
                events += 1;
                ((3, nth, None), (it.index, 0, it.lane))
            }
            Record::Next(it) => ((4, it.cooldown.into(), None), (it.index, 0, it.lane)),
            Record::FollowUp(it) => ((5, nth, None), (it.index, 0, it.lane)),
            Record::Key(it) => ((6, it.index, None), (it.index, 0, 0)),
        };
        ensure(Some(place) > last && last.is_some() == (place.0 != 0))?;
        (last, agent, pool, lane) = (Some(place), agent.max(names.0), pool.max(names.1), lane.max(names.2));
        Some(())
    })?;
    let sizes =
        Sizes { agents: agent.min(1 << 30) as usize + 1, pools: usize::from(pool) + 1, lanes: usize::from(lane) + 1 };
    ensure(last.is_some() && sizes.check().is_ok() && events <= sizes.agents * sizes.lanes).map(|()| sizes)
}

struct Checker<'a> {
    sketches: &'a mut [Sketch],
    now: Instant,
    lanes: usize,
}

impl Checker<'_> {
    fn all(&mut self, records: Records<'_>) -> Option<()> {
        // The clock and the pools come first.
        for record in records.clone().flatten() {
            match record {
                Record::Pool(pool) => self.add(&pool)?,
                Record::Clock(clock) => self.now = Some(clock.now).filter(|&now| now <= LAST_INSTANT)?,
                _ => break,
            }
        }
        (0..self.sketches.len()).try_for_each(|id| self.path(id))?;
        (0..self.sketches.len()).try_for_each(|id| self.crossing(id))?;
        let mut live = None;
        records.visit(|record| match record {
            Record::Agent(agent) => self.agent(agent).map(|()| live = Some(agent.index)),
            Record::Owner(it) => ensure(live == Some(it.index)).and_then(|()| self.own(it.pool.into())),
            Record::Row(row) => self.row(row, live == Some(row.row.index)),
            Record::Event(event) => ensure(event.end == 0 || End::from_code(event.end).is_some_and(End::is_loss)),
            Record::Next(next) => ensure(self.has(next.cooldown.into(), Traits::SHARED_COOLDOWN)),
            _ => Some(()),
        })
    }

    fn has(&self, id: usize, traits: Traits) -> bool {
        self.sketches.get(id).is_some_and(|sketch| sketch.traits.intersects(traits))
    }

    /// For a cooldown's handle, in which zero is none.
    fn names(&self, bits: u16, traits: Traits) -> bool {
        bits.checked_sub(1).is_none_or(|id| self.has(id.into(), traits))
    }

    fn pool(&self, id: usize) -> Option<&Sketch> {
        self.sketches.get(id).filter(|sketch| sketch.role != Role::NoPool)
    }

    fn add(&mut self, pool: &PoolRecord) -> Option<()> {
        let (kind, rules) = (pool.kind()?, pool.rules().filter(|rules| rules.check(self.lanes).is_ok())?);
        let mut traits = kind.traits();
        let is_bare =
            PoolRecord { id: pool.id, opens_at: pool.opens_at, jumps: pool.jumps, ..PoolRecord::of(kind, &rules) };
        let is_cooldown = *pool == is_bare && rules == crate::PoolRules::default().gap_after_grant(rules.gaps.grant);
        ensure(if traits.is_empty() { pool.generation != 0 } else { is_cooldown })?;
        traits.set(Traits::CROSSES, pool.second_parent != 0);
        traits.set(Traits::GROUPED, rules.together > 1);
        ensure((rules.slots.is_empty() || pool.owns_slots) && pool.last_turn <= LAST_INSTANT + u64::from(u32::MAX))?;
        ensure(!pool.has_line || rules.grant == Grant::SpotOrQueue && pool.parent == 0)?;
        traits.set(Traits::OWNS_SLOTS, pool.owns_slots);
        traits.set(Traits::BYPASSED, pool.bypassed);
        let (drawn, line) = (Supply::of(pool.refilling, 0), (rules.lane.0, rules.grant, rules.order));
        *self.sketches.get_mut(usize::from(pool.id))? = Sketch {
            drawn,
            traits,
            parent: pool.parent,
            second_parent: pool.second_parent,
            role: if pool.kind == 0 { Role::Pool } else { Role::NoPool },
            line,
        };
        Some(())
    }

    fn path(&self, id: usize) -> Option<()> {
        let Some(sketch) = self.pool(id) else { return Some(()) };
        let parent = |sketch: &Sketch| self.pool(sketch.parent.checked_sub(1)?.into());
        ensure(sketch.parent == 0 || parent(sketch)?.line == sketch.line)?;
        let above = iter::successors(parent(sketch), |&sketch| parent(sketch)).map(|sketch| sketch.traits);
        check_child(sketch.traits.contains(Traits::OWNS_SLOTS), above).ok()
    }

    /// A pool and its ancestors, once every path has been checked.
    fn up_from(&self, id: usize) -> impl Iterator<Item = usize> + Clone {
        iter::successors(Some(id), |&id| self.sketches.get(id)?.parent.checked_sub(1).map(usize::from))
    }

    fn meeting(&self, one: usize, other: usize) -> Option<usize> {
        self.up_from(one).find(|&id| self.up_from(other).any(|it| it == id))
    }

    /// The pools that a ticket from `pool` draws on, itself first.
    fn reach(&self, pool: usize) -> ArrayVec<usize, { 2 * MAX_DEPTH }> {
        let second = self.sketches.get(pool).and_then(|sketch| sketch.second_parent.checked_sub(1));
        let beside = second.into_iter().flat_map(|id| self.up_from(id.into()));
        let mut all = ArrayVec::new();
        for id in self.up_from(pool).chain(beside.filter(|&id| self.up_from(pool).all(|own| own != id))) {
            let _ = all.try_push(id);
        }
        all
    }

    fn crossing(&self, id: usize) -> Option<()> {
        let sketch = self.sketches.get(id)?;
        let Some(second) = sketch.second_parent.checked_sub(1).map(usize::from) else { return Some(()) };
        ensure(!self.pool(second)?.traits.intersects(Traits::CROSSES | Traits::GROUPED | Traits::BYPASSED))?;
        self.meeting(sketch.parent.checked_sub(1)?.into(), second)?;
        ensure(self.reach(id).iter().filter(|&&id| self.has(id, Traits::OWNS_SLOTS)).count() <= 1)
    }

    /// Whether a claim could have come of an ask of these pools. A holder's may have gone, unless it waits on them.
    fn pools_of(&self, ask: &AskRecord, claim: Claim) -> Option<()> {
        let first = ask.pool(0).unwrap_or(claim.pool());
        let pools = (0..4).map(|at| ask.pool(at).unwrap_or(first));
        ensure(ask.pool(0) != Some(claim.pool()))?;
        if claim.is_ticket() && claim.follow_up() != FollowUp::Waits {
            return Some(());
        }
        let line = pools.clone().try_fold(first, |line, id| self.pool(id).and_then(|_| self.meeting(line, id)))?;
        ensure(pools.clone().all(|id| id == first) || !pools.clone().any(|id| self.has(id, Traits::GROUPED)))?;
        ensure(match claim.state() {
            State::Waiting => claim.pool() == line,
            State::Offered => claim.pool() == ask.pool(claim.choice()).unwrap_or(first),
            State::Idle => claim.pool() == first,
            _ => self.meeting(claim.pool(), first).is_some(),
        })
    }

    fn agent(&self, agent: &AgentRecord) -> Option<()> {
        let can_be_held = |at: usize| {
            let (cooldown, ready_at, held_by) =
                (agent.cooldowns[at % 4], agent.ready_at[at % 4], agent.held_by[at % 4]);
            let is_held = ready_at == NEVER && self.names(cooldown, Traits::FROM_END);
            held_by.checked_sub(1).is_none_or(|holder| is_held && ((holder >> 16) as usize) < self.lanes)
        };
        ensure((0..4).all(can_be_held))?;
        let is_sound = |(&cooldown, &ready_at): (&u16, &u64)| {
            (cooldown == 0) == (ready_at == 0) && self.names(cooldown, Traits::PERSONAL_COOLDOWN)
        };
        ensure(agent.cooldowns.iter().zip(&agent.ready_at).all(is_sound))?;
        ensure(agent.tie.checked_sub(1).is_none_or(|id| self.pool(id.into()).is_some()))
    }

    fn own(&mut self, id: usize) -> Option<()> {
        ensure(core::mem::replace(&mut self.sketches.get_mut(id)?.role, Role::OwnedPool) == Role::Pool)
    }

    /// How the pool of an active claim grants, if the claim could be on it.
    fn grant_of(&self, claim: Claim, lane: u8) -> Option<Grant> {
        let (_, grant, _) = self.pool(claim.pool())?.line;
        let needs_line = !claim.is_ticket() || claim.follow_up() == FollowUp::Waits;
        ensure(
            self.pool(claim.pool())?.line.0 == lane
                && !(claim.is_active() && needs_line && grant == Grant::SpotOrRefuse),
        )
        .map(|()| grant)
    }

    fn row(&mut self, saved: &SavedRow, live: bool) -> Option<()> {
        let (row, claim, known) = (&saved.row, saved.claim.claim()?, saved.known.claim()?);
        let (ending, report, is_offer) = (row.ending(), row.report(), known.is(State::Offered));
        ensure(ending.is_some() == (row.ending != 0) && report.is_some() == (row.report != 0))?;
        ensure(
            row.since <= self.now
                && row.arrival <= LAST_INSTANT
                && row.offered_at <= self.now
                && row.finished_at <= self.now + 1,
        )?;
        ensure(row.time <= self.now || row.parked)?;
        ensure(
            live || !claim.is_active()
                && saved.claim.lost == 0
                && claim.refusal().is_none()
                && (ending.is_some() || saved.known.state == 0)
                && known.refusal().is_none(),
        )?;
        ensure(
            (row.barred || report.is_none() && row.barred_until == 0)
                && !(row.barred && (claim.is_active() || claim.refusal().is_some())),
        )?;
        ensure(report.is_none_or(|report| report.end != End::Unclaimed || ending.is_none() || is_offer))?;
        ensure(known.is(State::Waiting) && self.names(row.parked_on, Traits::SHARED_COOLDOWN) || !row.parked)?;
        ensure(
            (row.parked || row.parked_on == 0)
                && (!row.followed_up || known.is_ticket())
                && !(row.senior && known.is_active()),
        )?;
        let offer_facts = row.offer_timed || row.offer_fell_back || row.offer_exclusive || row.offer_names_personal;
        ensure(!is_offer || known.has(GROUPED) == self.has(known.pool(), Traits::GROUPED))?;
        ensure(!(is_offer && known.has(GROUPED) && ending.map_or(claim.is_ticket(), |ending| ending.of_ticket)))?;
        ensure(is_offer || !offer_facts && row.offer_cooldowns == [0; 3])?;
        for hungry in [claim, known].into_iter().filter(|it| it.refusal().is_some()) {
            let at = hungry.refusal()?.1;
            ensure(
                self.grant_of(hungry, row.lane)? == Grant::SpotOrRefuse
                    && (self.pool(at).is_some() || self.has(at, Traits::SHARED_COOLDOWN)),
            )?;
        }
        if claim.is_active() || claim.refusal().is_some() {
            let terms = saved.ask.terms(|id| Pool::new(id, 0, Lane::ATTACK))?;
            self.pools_of(&saved.ask, claim)?;
            ensure(saved.ask.cooldowns.as_flattened().iter().all(|&bits| self.names(bits, Traits::COOLDOWN)))?;
            ensure(!claim.draws() || claim.choice() <= (&terms).fallbacks() || claim.follow_up() != FollowUp::None)?;
            ensure(!claim.is(State::Waiting) || claim.cost() == (&terms).choice(0).cost)?;
        }
        for id in row.offer_cooldowns.into_iter().filter_map(|bits| bits.checked_sub(1)).map(usize::from) {
            ensure(self.has(id, Traits::SHARED_COOLDOWN))?;
            self.draw(id, Supply::of(0, 1))?;
        }
        self.claims(saved, claim, known)
    }

    /// Whether calls could have made `claim` of `known`. It counts whichever of the two the pools do.
    fn claims(&mut self, saved: &SavedRow, claim: Claim, known: Claim) -> Option<()> {
        let (row, ending) = (&saved.row, saved.row.ending());
        let on_the_spot = |it: Claim| self.grant_of(it, row.lane).map(|grant| grant != Grant::AtTick);
        let took_offer = known.is(State::Offered) && ending.map_or(claim.is_ticket(), |ending| ending.of_ticket);
        let new_turns = claim.serial().wrapping_sub(known.serial()).wrapping_sub(took_offer.into());
        // After turns on the spot, a row may have gone on to wait where the tick grants.
        ensure(new_turns == 0 || on_the_spot(claim)? || !claim.is_ticket())?;
        if known.is_active() && ending.is_none() {
            let is_within = claim.cost() <= known.cost()
                && (claim.slot(), claim.has(BYPASSED)) == (known.slot(), known.has(BYPASSED));
            let is_same_wait = claim == known || claim.pool() == known.pool() && row.parked_on != 0;
            ensure(
                new_turns == 0
                    && match claim.state() {
                        State::Waiting => {
                            known.is(State::Offered) || known.is(State::Waiting) && (row.refile || is_same_wait)
                        }
                        State::Offered => claim == known || claim == known.with(ACCEPTED, true),
                        _ => {
                            claim.is_ticket()
                                && known.draws()
                                && self.meeting(claim.pool(), known.pool()).is_some()
                                && (is_within && claim.pool() == known.pool() || on_the_spot(claim)?)
                        }
                    },
            )?;
        } else {
            ensure(!claim.is(State::Offered) && (new_turns != 0 || !claim.is_ticket()))?;
        }
        let is_counted = |it: Claim, live: bool| Some(it.is_active() && on_the_spot(it)? == live && it.draws());
        let counted = [(claim, true), (known, false)]
            .map(|(it, live)| if it.is_active() { is_counted(it, live) } else { Some(false) });
        ensure(
            [claim, known].iter().all(|it| !it.draws() || it.cost() != 0)
                && (!known.is(State::Waiting) || known.cost() != 0 || row.parked_on != 0),
        )?;
        [claim, known]
            .into_iter()
            .zip(counted)
            .try_for_each(|(it, counted)| if counted? { self.charge(it) } else { Some(()) })
    }

    fn charge(&mut self, claim: Claim) -> Option<()> {
        let reach = self.reach(claim.pool());
        reach
            .iter()
            .skip(claim.has(BYPASSED).into())
            .try_for_each(|&id| self.draw(id, portion(self.sketches.get(id)?.traits, claim)))
    }

    /// A capacity may have been lowered, so only the largest must hold.
    fn draw(&mut self, id: usize, amount: Supply) -> Option<()> {
        let drawn = &mut self.sketches.get_mut(id)?.drawn;
        drawn.has_room_for(amount, u16::MAX).ok().map(|()| *drawn = drawn.plus(amount))
    }
}
