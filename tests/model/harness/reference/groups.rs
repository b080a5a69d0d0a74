//! "Groups": pools that grant to several waiters at once, or to none.

use combat_tokens::{Event, Pool, Refusal};

use super::super::call::Terms;
use super::ask::covered;
use super::fit::{Attempt, Block, Fit, Miss, Occasion};
use super::holds::Holds;
use super::lines::Round;
use super::reach::Reach;
use super::row::{Place, RowId};
use super::state::Model;

impl Model {
    pub fn is_group(&self, pool: Pool) -> bool {
        self.size_of_group(pool) > 1
    }

    pub fn size_of_group(&self, pool: Pool) -> usize {
        self.pool(pool).rules.together.into()
    }

    fn offered_by(&self, pool: Pool) -> Vec<RowId> {
        self.rows_where(|claim| claim.pool == pool && claim.offer().is_some())
    }

    /// A row with an offer, and the rest of its group.
    pub fn with_partners(&self, id: RowId) -> Vec<RowId> {
        let pool = self.claim(id).pool;
        if self.is_group(pool) { self.offered_by(pool) } else { vec![id] }
    }

    fn line_of(&self, pool: Pool) -> Vec<RowId> {
        self.in_line_order(|claim| claim.pool == pool && claim.place == Place::InLine)
    }

    /// Whether the pool has too few in line for a group, or has yet to settle the last.
    pub fn awaits_partners(&self, pool: Pool) -> bool {
        self.is_group(pool) && (self.pool(pool).unsettled || self.line_of(pool).len() < self.size_of_group(pool))
    }

    /// The turn of one of the pool's waiters.
    pub fn serve_group(&mut self, pool: Pool, round: &mut Round) -> Vec<Event> {
        let Some(members) = self.gather(pool, round) else { return Vec::new() };
        match self.place(&members, Occasion::Partner, &round.holds) {
            Ok(fits) => {
                self.reach(Reach::GroupOffered);
                self.pool_mut(pool).unsettled = true;
                members.into_iter().zip(fits).map(|(id, fit)| self.offer_in_turn(id, fit, false, round)).collect()
            }
            Err(misses) => {
                let Miss::Blocked(Block { at, .. }) = self.most_telling(&misses) else {
                    unreachable!("each has a choice that fits in empty pools")
                };
                self.set_group_aside(&members, at, round);
                round.holds.closed.push(pool);
                Vec::new()
            }
        }
    }

    /// The first in line that could all be granted together.
    fn gather(&mut self, pool: Pool, round: &mut Round) -> Option<Vec<RowId>> {
        let mut members = Vec::new();
        for id in self.line_of(pool) {
            if round.gathered.contains(&id) {
                continue;
            }
            round.gathered.push(id);
            let with_it = [&members[..], &[id]].concat();
            match self.place_in_empty_pools(&[id], round) {
                Err(misses) if !matches!(self.most_telling(&misses), Miss::Blocked(_)) => {
                    self.serve_resting(id, &misses, round)
                }
                Ok(alone) if self.leaves_a_cooldown(id, &self.claim(id).terms, alone[0]) => {}
                Ok(_) if self.place_in_empty_pools(&with_it, round).is_ok() => members = with_it,
                _ => self.reach(Reach::PartnerLeftOut),
            }
            if members.len() == self.size_of_group(pool) {
                return Some(members);
            }
        }
        None
    }

    fn place_in_empty_pools(&self, members: &[RowId], round: &Round) -> Result<Vec<Fit>, Vec<Miss>> {
        let mut holds = Holds::default();
        holds.cooldowns.clone_from(&round.holds.cooldowns);
        self.place(members, Occasion::PartnerInEmptyPools, &holds)
    }

    /// Each member's share, or what stopped each attempt. For one alone, what stopped each choice.
    fn place(&self, members: &[RowId], occasion: Occasion, holds: &Holds) -> Result<Vec<Fit>, Vec<Miss>> {
        let mut order: Vec<_> = (0..members.len()).collect();
        order.sort_by_key(|&at| self.claim(members[at]).terms.choices[0].slots.count_ones());
        let mut blocks = Vec::new();
        'attempts: for _ in members {
            let (mut taken, mut fits) = (holds.clone(), vec![None; members.len()]);
            for (turn, at) in order.clone().into_iter().enumerate() {
                let attempt = Attempt::new(members[at], &self.claim(members[at]).terms, occasion);
                match self.try_choices(Attempt { holds: &taken, ..attempt }) {
                    Ok(fit) => {
                        self.counted_path(fit.pool).into_iter().for_each(|pool| taken.take(pool, fit));
                        fits[at] = Some(fit);
                    }
                    Err(misses) if members.len() == 1 => return Err(misses),
                    Err(misses) => {
                        blocks.push(self.most_telling(&misses));
                        order[..=turn].rotate_right(1);
                        continue 'attempts;
                    }
                }
            }
            return Ok(fits.into_iter().flatten().collect());
        }
        Err(blocks)
    }

    /// A complete group waits as its first member does.
    fn set_group_aside(&mut self, members: &[RowId], at: Pool, round: &mut Round) {
        let shares = self.place_in_empty_pools(members, round).ok().expect("they were gathered so");
        let block = |wanted| Block { why: Refusal::Full, at, wanted, for_slot: false };
        let holds = self.set_aside(members[0], block(shares[0]), false, round);
        for &share in &shares[1..] {
            if holds {
                self.hold(&self.needs(block(share)), share, &mut round.holds);
            }
        }
        self.reach(if holds { Reach::GroupHeld } else { Reach::GroupSetAside });
    }

    pub fn accept_offer(&mut self, id: RowId) {
        if let Place::Offered(offer) = &mut self.claim_mut(id).place {
            offer.accepted = true;
        }
    }

    /// Whether a group's offer is accepted by other terms than those that it was made for.
    pub fn accepts_on_new_terms(&self, id: RowId, terms: &Terms) -> bool {
        self.rows[&id].offer().is_some_and(|offer| self.is_group(offer.ticket.pool))
            && covered(self.claim(id), terms, false)
                .is_some_and(|it| terms.choices[usize::from(it.choice)].cost <= terms.max_cost)
    }

    /// The end of step 3.
    pub fn settle_groups(&mut self, events: &mut Vec<Event>) {
        let mut pools: Vec<_> =
            self.pools.iter().map(|pool| pool.handle).filter(|&pool| self.pool(pool).unsettled).collect();
        pools.sort_by_key(|pool| pool.index());
        for pool in pools {
            let offered = self.offered_by(pool);
            let is_whole = offered.len() == self.size_of_group(pool);
            let all_accepted = offered.iter().all(|id| self.rows[id].offer().is_some_and(|offer| offer.accepted));
            self.pool_mut(pool).unsettled = is_whole && !all_accepted;
            for id in offered {
                if !is_whole {
                    self.send_offer_back(id, Reach::GroupBrokeUp);
                } else if all_accepted {
                    events.push(Event::Granted { agent: self.take_offer(id).agent, pool });
                    self.reach(Reach::GroupStarted);
                }
                self.take_in_row(id);
            }
        }
    }
}
