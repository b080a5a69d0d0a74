//! "Moving, merging and clearing".

use combat_tokens::{End, Error, Grant, Lane, Pool, PoolRules, Ticket};

use super::super::call::Answer;
use super::pool::Tree;
use super::reach::Reach;
use super::row::{Claim, Place, RowId, slot_bit};
use super::rules::{any_fault, inherit, lease_shrinks};
use super::state::{Model, ensure};

impl Model {
    pub fn clear_line(&mut self, pool: Pool) -> Result<(), Error> {
        self.check_pool(pool)?;
        self.take_in_calls();
        let cleared = self.rows_where(|claim| claim.lease().is_none() && self.asks_under(claim, pool));
        self.reach_if(!cleared.is_empty(), Reach::LineCleared);
        self.end_now(cleared, End::Revoked);
        Ok(())
    }

    pub fn move_pool(&mut self, pool: Pool, parent: Option<Pool>, theirs: &Answer) -> Result<(), Error> {
        self.check_pool(pool)?;
        parent.map(|parent| self.check_pool(parent)).transpose()?;
        if parent == self.pool(pool).parent {
            return Ok(());
        }
        let new_rules = self.check_move(pool, parent, theirs)?;
        self.check_units(pool, parent)?;
        self.take_in_calls();
        let moving = self.rows_where(|claim| claim.lease().is_some() && self.is_under(claim.pool, pool));
        self.send_offers_back(pool, |_| true);
        self.take_in_rows();
        let is_split = |claim: &Claim| {
            let is_inside = |other| self.is_within(other, pool);
            claim.terms.pools().any(|named| is_inside(named) != is_inside(claim.line()))
        };
        let split = self.rows_where(|claim| claim.still_asks() && is_split(claim));
        self.end_asks(split, End::Revoked);
        let last_number = self.tree_mut(pool).last_number;
        let state = self.pool_mut(pool);
        (state.parent, state.tree) = (parent, Tree::default());
        if parent.is_none() && pool.lane() != Lane::ATTACK {
            state.own = state.own.lane(pool.lane());
        }
        let tree = self.tree_mut(pool);
        tree.last_number = tree.last_number.max(last_number);
        self.land(&moving);
        self.change_rules(pool, new_rules);
        self.shed_offers(pool);
        Ok(())
    }

    /// The rules that the pools would have. It is judged on a copy of the pools in which the move is made.
    fn check_move(&self, pool: Pool, parent: Option<Pool>, theirs: &Answer) -> Result<Vec<(Pool, PoolRules)>, Error> {
        ensure(parent.is_none_or(|parent| !self.is_within(parent, pool)), Error::OwnAncestor)?;
        let (old, above) = (self.pool(pool), parent.map(|parent| self.pool(parent).rules));
        let own = if parent.is_none() { old.own.lane(pool.lane()) } else { old.own };
        let rules = inherit(own, above.or(Some(PoolRules::default())));
        let mut checks = self.checks_below(parent, None, own);
        if parent.is_some_and(|parent| self.is_under(parent, pool)) {
            // It is a crossing, and the copy would have a cycle.
            any_fault(checks.clone(), theirs)?;
        }
        let mut moved = Model { pools: self.pools.clone(), ..Model::default() };
        moved.pool_mut(pool).parent = parent;
        let new_rules = moved.rules_handed_down(pool, rules);
        checks.push(ensure(above.unwrap_or(rules).lane == old.rules.lane, Error::LaneChanged));
        checks.extend(new_rules.iter().flat_map(|(_, rules)| super::rules::checks(rules)));
        checks.extend(moved.family(pool).into_iter().flat_map(|below| moved.checks_of_place(below)));
        any_fault(checks, theirs).map(|()| new_rules)
    }

    pub fn merge_pools(&mut self, from: Pool, into: Pool, theirs: &Answer) -> Result<(), Error> {
        let (old, new) = (self.check_pool(from)?.rules, self.check_pool(into)?.rules);
        if from == into {
            return Ok(());
        }
        let are_leaves = self.family(from).len() == 1 && self.pools.iter().all(|pool| pool.parent != Some(into));
        any_fault([ensure(are_leaves, Error::NotALeaf), ensure(old.lane == new.lane, Error::LaneChanged)], theirs)?;
        self.check_units(from, Some(into))?;
        self.take_in_calls();
        let moving = self.rows_where(|claim| claim.lease().is_some() && claim.pool == from);
        self.send_offers_back(from, |_| true);
        self.take_in_rows();
        self.end_asks(self.rows_where(|claim| claim.follow_up.is_some() && claim.pool == from), End::Revoked);
        self.end_asks_across(&[from], End::Revoked);
        if new.grant == Grant::SpotOrRefuse {
            self.end_now(self.rows_where(|claim| claim.waits() && claim.pool == from), End::PoolRemoved);
        }
        let now = self.now;
        for id in self.rows_where(|claim| claim.pool == from) {
            let claim = self.claim_mut(id);
            claim.terms.replace_pool(from, into);
            (claim.pool, claim.home) = (into, into);
            match &mut claim.place {
                Place::Holding(lease) if lease_shrinks(old, new) => (lease.ticket.pool, lease.renewed) = (into, now),
                Place::Holding(lease) => lease.ticket.pool = into,
                waiting => *waiting = Place::Unfiled,
            }
            self.reach(Reach::ClaimMerged);
        }
        let tied = self.agents.values_mut().filter(|own| own.tie == Some(from)).map(|own| own.tie = Some(into)).count();
        self.pool_mut(into).ever_had_ties |= tied > 0;
        self.land(&moving);
        self.remove_family(from);
        self.shed_offers(into);
        Ok(())
    }

    fn ticket(&self, id: RowId) -> Ticket {
        self.claim(id).draw().expect("the row has a ticket")
    }

    fn check_units(&self, from: Pool, onto: Option<Pool>) -> Result<(), Error> {
        let units: u32 = self.holders(from).iter().map(|holder| u32::from(holder.ticket.cost)).sum();
        let mut path = onto.into_iter().flat_map(|pool| self.full_path(pool));
        ensure(path.all(|pool| units + self.out(pool) <= u16::MAX.into()), Error::TooManyUnits)
    }

    /// Tickets draw on their new paths, one after another.
    fn land(&mut self, moving: &[RowId]) {
        for (at, &id) in moving.iter().enumerate() {
            let mut ticket = self.ticket(id);
            let slotted = self.drawn_pools(ticket).into_iter().find(|&pool| self.pool(pool).ever_had_slots);
            let free = slotted.map(|pool| self.pool(pool).rules.slots.bits() & !self.usage(pool, &moving[at..]).1);
            let clashes = free.is_some_and(|free| slot_bit(ticket) & !free != 0);
            ticket.slot = ticket.slot.filter(|_| free.is_some() && !clashes);
            ticket.bypassed |= clashes;
            self.row(id).lease_mut().expect("the row has a ticket").ticket = ticket;
            self.reach(if clashes { Reach::SlotClashed } else { Reach::TicketMoved });
        }
        moving.iter().for_each(|&id| self.note_peaks(self.ticket(id)));
        self.take_in_rows();
    }

    /// As after a lowered capacity.
    fn shed_offers(&mut self, landed_in: Pool) {
        for pool in self.full_path(landed_in) {
            if self.out(pool) > self.pool(pool).rules.capacity.into() {
                self.send_offers_back(pool, |_| true);
            }
        }
    }

    /// Ends the waits and offers that name one of the pools among several, and turns down follow-ups to or from them.
    pub fn end_asks_across(&mut self, pools: &[Pool], end: End) {
        let reaches_across = |claim: &Claim| {
            claim.terms.pools().chain(claim.lease().map(|_| claim.pool)).any(|named| pools.contains(&named))
                && claim.terms.pools().any(|named| named != claim.line())
        };
        let across = self.rows_where(|claim| claim.still_asks() && reaches_across(claim));
        self.reach_if(!across.is_empty(), Reach::AskLostAPool);
        self.end_asks(across, end);
    }

    /// Ends waits and offers, and turns down follow-ups.
    pub fn end_asks(&mut self, ids: Vec<RowId>, end: End) {
        let (follow_ups, others): (Vec<_>, Vec<_>) = ids.into_iter().partition(|id| self.rows[id].lease().is_some());
        follow_ups.into_iter().for_each(|id| self.turn_down_follow_up(id));
        self.end_now(others, end);
    }
}
