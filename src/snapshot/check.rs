//! Refuses records that no arbiter could have saved, or that this one cannot hold, before anything is written.
//!
//! A checksum stops accidents. This stops the rest: whatever passes is a state in which every guarantee holds.

use core::iter;

use super::frame::{Reader, SnapshotError};
use super::record::{PoolRecord, Record, RowRecord, pool_flag, row_flag, rules_from_words};
use crate::state::claim::{BARRED, BYPASSED, Claim, ENDED, PLAIN, State, WRITING};
use crate::state::log::Notice;
use crate::state::pool::{MAX_DEPTH, Sketch};
use crate::state::storage::{Sizes, StorageMut};
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Cooldown, Lane};
use crate::types::rules::Grant;
use crate::types::terms::{ReadTerms, Terms};
use crate::types::time::{Instant, LAST_INSTANT};

const COOLDOWN: u64 = pool_flag::SHARED_COOLDOWN | pool_flag::PERSONAL_COOLDOWN;

fn ensure(holds: bool) -> Option<()> {
    holds.then_some(())
}

/// The least sizes that hold these records, which must come in order. `None` if they do not.
fn measure(mut body: Reader<'_>) -> Option<Sizes> {
    let (mut agents, mut pools, mut lanes, mut events) = (0, 0, 0, 0);
    let mut last = None;
    while let Some(record) = Record::read(&mut body).ok()? {
        let place = match record {
            Record::ClockRecord(_) => (0, 0, None),
            Record::PoolRecord(pool) => {
                let rules = rules_from_words(&pool.rules)?;
                lanes = lanes.max(rules.lane.max(rules.supports.unwrap_or_default()).0.into());
                pools = pools.max(pool.id);
                (1, pool.id, None)
            }
            Record::AgentRecord(agent) => (2, agent.index, None),
            Record::RowRecord(row) => (2, row.index, Some(row.lane)),
            Record::EventRecord(event) => {
                events += 1;
                (agents, lanes) = (agents.max(event.index), lanes.max(Notice::pool_in(event.what).lane().0.into()));
                (3, events, None)
            }
            Record::KeepRecord(keep) => {
                (agents, lanes) = (agents.max(keep.index), lanes.max(keep.lane));
                (4, keep.id, None)
            }
        };
        if let (2, index, lane) = place {
            (agents, lanes) = (agents.max(index), lanes.max(lane.unwrap_or(0)));
        }
        ensure(Some(place) > last && last.is_some() == (place.0 != 0))?;
        last = Some(place);
    }
    let [agents, pools, lanes] = [agents, pools, lanes].map(|highest| highest.min(1 << 30) as usize + 1);
    let sizes = Sizes { agents, pools, lanes };
    ensure(last.is_some() && sizes.check().is_ok() && events <= (agents * lanes) as u64).map(|()| sizes)
}

impl<S: StorageMut> ArbiterIn<S> {
    /// Writes only to the pools' sketches, which nothing else reads.
    pub(super) fn check_records(&mut self, body: Reader<'_>) -> Result<(), SnapshotError> {
        let (needed, sizes) = (measure(body.clone()).ok_or(SnapshotError::Inconsistent)?, self.sizes());
        if needed.agents > sizes.agents || needed.pools > sizes.pools || needed.lanes > sizes.lanes {
            return Err(SnapshotError::TooLarge { needed });
        }
        let mut sketches = Sketches(self.sketches.all_mut().get_mut(..needed.pools).unwrap_or_default());
        sketches.0.fill(Sketch::default());
        sketches.check(body, needed.lanes).ok_or(SnapshotError::Inconsistent)
    }
}

/// The snapshot's pools, as far as checking needs them.
struct Sketches<'a>(&'a mut [Sketch]);

impl Sketches<'_> {
    fn check(&mut self, mut body: Reader<'_>, lanes: usize) -> Option<()> {
        let (mut now, mut live, mut trees_checked) = (0, None, false);
        loop {
            let record = Record::read(&mut body).ok()?;
            if !trees_checked && !matches!(record, Some(Record::ClockRecord(_) | Record::PoolRecord(_))) {
                (0..self.0.len()).try_for_each(|id| self.check_path(id))?;
                trees_checked = true;
            }
            match record {
                None => return Some(()),
                Some(Record::ClockRecord(clock)) => now = Some(clock.now).filter(|&now| now <= LAST_INSTANT)?,
                Some(Record::PoolRecord(pool)) => self.add(&pool, lanes)?,
                Some(Record::AgentRecord(agent)) => live = Some(agent.index),
                Some(Record::RowRecord(row)) => self.check_row(&row, live == Some(row.index), now)?,
                Some(Record::EventRecord(_)) => {}
                Some(Record::KeepRecord(keep)) => {
                    ensure(self.0.get(usize::try_from(keep.id).ok()?)?.has(pool_flag::SHARED_COOLDOWN))?;
                }
            }
        }
    }

    fn add(&mut self, pool: &PoolRecord, lanes: usize) -> Option<()> {
        let rules = rules_from_words(&pool.rules).filter(|rules| rules.check(lanes).is_ok())?;
        let kind_is_sound = match pool.flags & COOLDOWN {
            0 => u32::try_from(pool.generation).is_ok_and(|generation| generation != 0),
            COOLDOWN => false,
            _ => pool.generation == 0 && pool.parent == 0,
        };
        ensure(kind_is_sound && (rules.slots.is_empty() || pool.flags & pool_flag::OWNS_SLOTS != 0))?;
        ensure(pool.flags & pool_flag::LINE == 0 || rules.grant == Grant::SpotOrQueue && pool.parent == 0)?;
        *self.0.get_mut(pool.id as usize)? = Sketch {
            is_pool: pool.flags & COOLDOWN == 0,
            flags: pool.flags as u8,
            parent: pool.parent.try_into().ok()?,
            kind: (rules.lane, rules.grant, rules.order),
            units: pool.refilling.try_into().ok()?,
            slots: 0,
        };
        Some(())
    }

    fn pool(&self, id: usize) -> Option<&Sketch> {
        self.0.get(id).filter(|sketch| sketch.is_pool)
    }

    fn check_path(&self, id: usize) -> Option<()> {
        let Some(mut sketch) = self.pool(id) else { return Some(()) };
        let (kind, mut slotted) = (sketch.kind, false);
        for _ in 0..MAX_DEPTH {
            ensure(!(slotted && sketch.has(pool_flag::OWNS_SLOTS)))?;
            slotted |= sketch.has(pool_flag::OWNS_SLOTS);
            let Some(parent) = sketch.parent.checked_sub(1) else { return Some(()) };
            sketch = self.pool(parent.into()).filter(|above| above.kind == kind && !above.has(pool_flag::BYPASSED))?;
        }
        None
    }

    fn check_row(&mut self, row: &RowRecord, live: bool, now: Instant) -> Option<()> {
        let (claim, booked, lane) = (Claim(row.claim), Claim(row.booked), Lane(row.lane as u8));
        ensure(claim.is(State::Vacant) != live && !claim.has(WRITING) && row.since <= now && row.renewed_at <= now)?;
        let grant_of =
            |claim: Claim| self.pool(claim.pool()).filter(|pool| pool.kind.0 == lane).map(|pool| pool.kind.1);
        for claim in [claim, booked] {
            ensure(claim.in_state(claim.state()) == claim && claim.slot() < Some(32))?;
            let grant = if claim.is_active() { grant_of(claim)? } else { continue };
            ensure(claim.cost() != 0 && !claim.has(BARRED) && (claim.is_holding() || grant != Grant::SpotOrRefuse))?;
        }
        ensure(claim.serial() == booked.serial() || grant_of(claim).is_some())?;
        ensure(booked == if booked.is_active() { booked.booked() } else { booked.off_the_books() })?;
        ensure(booked.is(State::Waiting) || row.flags & row_flag::PARKED == 0)?;
        ensure(row.report == 0 || claim.has(BARRED) && Notice::end_in(row.report).is_some())?;
        ensure(!claim.owes_notes() && (row.flags & row_flag::REPLACED == 0 || booked.is_active() && claim.has(ENDED)))?;
        ensure(row.barred_until == 0 || claim.has(BARRED))?;
        if claim.is_active() && !claim.has(PLAIN) {
            self.check_terms(&Terms(row.terms), claim)?;
        }
        // A claim that is still the one on the books must agree with them. Any other ticket was won on the spot.
        if booked.is_active() && !claim.has(ENDED) {
            let same_ticket = claim.booked().in_state(State::Held) == booked.in_state(State::Held);
            let same_wait = claim.booked() == booked || row.flags & row_flag::CHANGED != 0;
            ensure(claim.is_active() && claim.is_holding() == booked.is_holding())?;
            ensure(if booked.is_holding() { same_ticket } else { same_wait })?;
        } else if claim.is_holding() {
            ensure(grant_of(claim)? != Grant::AtTick)?;
        }
        let at_tick = |claim| grant_of(claim) == Some(Grant::AtTick);
        let charged =
            [(booked, booked.is_holding() && at_tick(booked)), (claim, claim.is_holding() && !at_tick(claim))];
        charged.into_iter().filter(|&(_, charged)| charged).try_for_each(|(claim, _)| self.charge(claim))
    }

    fn check_terms(&self, terms: &Terms, claim: Claim) -> Option<()> {
        let known = |cooldown: Cooldown| self.0.get(cooldown.id()).is_some_and(|sketch| sketch.has(COOLDOWN));
        let sound = terms.choices().all(|(_, choice)| choice.cost != 0 && choice.cooldowns().all(known));
        ensure(sound && claim.choice() <= terms.fallbacks())
    }

    /// Counts a ticket against its pools: no count may overflow, and no slot may have two holders.
    fn charge(&mut self, claim: Claim) -> Option<()> {
        let mut next = Some(claim.pool());
        for skipped in iter::once(claim.has(BYPASSED)).chain(iter::repeat(false)) {
            let Some(id) = next else { break };
            let sketch = self.0.get_mut(id)?;
            next = sketch.parent.checked_sub(1).map(usize::from);
            if !skipped {
                let slot = if sketch.has(pool_flag::OWNS_SLOTS) { claim.slot_bit() } else { 0 };
                ensure(sketch.slots & slot == 0)?;
                (sketch.units, sketch.slots) = (sketch.units.checked_add(claim.cost())?, sketch.slots | slot);
            }
        }
        Some(())
    }
}
