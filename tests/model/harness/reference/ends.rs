//! How a claim ends, and what its refund sets going.

use combat_tokens::{End, Event, Grant};

use super::reach::Reach;
use super::row::{Claim, Loss, Refund, RowId, Seniority};
use super::state::{Model, lanes};
use super::time::{DAY, MILLISECOND, Time, time};

impl Model {
    /// Ends the row's claim, if it has one, and the claim that it supported.
    pub fn end(&mut self, id: RowId, end: End, named_gap: Option<Time>) {
        if let Some(supported) = self.end_alone(id, end, named_gap) {
            self.end_unsupported(supported, end);
        }
    }

    /// Ends a claim whose support ended as `cause`.
    pub fn end_unsupported(&mut self, id: RowId, cause: End) {
        if matches!(cause, End::Stolen | End::Expired) && self.rows[&id].lease().is_some_and(|lease| lease.locked) {
            return self.reach(Reach::LockOutlastedSupport);
        }
        self.end(id, End::Unsupported, None);
    }

    /// Returns the row that has lost its support.
    pub fn end_alone(&mut self, id: RowId, end: End, named_gap: Option<Time>) -> Option<RowId> {
        self.note_wait(id);
        let mut claim = self.row(id).claim.take()?;
        if let Some(seniority) = self.row(id).record.seniority.take() {
            // The wait has ended before it could be taken in and given this.
            claim.standing = seniority.standing;
        }
        let is_first_end = !std::mem::replace(&mut self.row(id).ended, true);
        let taken_away = !matches!(end, End::Released | End::Withdrawn | End::Switched | End::Removed);
        if taken_away {
            self.leave_loss(id, &claim, end);
        }
        if end == End::Unclaimed {
            self.count_lapse(id, &claim);
        }
        let mut ticket = claim.draw()?;
        if claim.lease().is_some() && self.pool(claim.pool).rules.grant == Grant::AtTick {
            // The pools never heard that the ticket had shrunk.
            ticket.cost += self.row(id).owed.drain(..).map(|surplus| surplus.ticket.cost).sum::<u16>();
        }
        self.give_back(id, Refund { ticket, end: claim.lease().map(|_| end), named_gap });
        claim.lease()?;
        self.agent_mut(id.1).held.iter_mut().filter(|held| held.lane == id.0).for_each(|held| held.is_over = true);
        let (now, rules) = (self.now, self.pool(claim.pool).rules);
        let row = self.row(id);
        row.lost_ticket = taken_away.then_some(ticket);
        if end == End::Released {
            let by_default = if rules.grant == Grant::SpotOrRefuse { 100 * MILLISECOND } else { 0 };
            row.record.reissue_at = now + rules.reissue.map_or(by_default, time);
            row.record.last_attack = Some(now);
            if !is_first_end {
                row.record.last_attack_seen = Some(now);
            }
        }
        row.record.robbed = match end {
            End::Released | End::Expired => 0,
            End::Stolen => row.record.robbed.saturating_add(1),
            _ => row.record.robbed,
        };
        rules.supports.filter(|_| taken_away).map(|lane| (lane, id.1))
    }

    fn leave_loss(&mut self, id: RowId, claim: &Claim, end: End) {
        let at = claim.offer().filter(|_| end == End::Unclaimed).map_or(self.now, |offer| offer.made);
        let loss = Loss { pool: claim.pool, end, at };
        let keeps_seniority = match end {
            End::Unclaimed | End::Stolen => true,
            End::Revoked | End::Unsupported => claim.lease().is_none(),
            _ => false,
        };
        let row = self.row(id);
        row.loss = Some(loss);
        row.report = Some(Event::Ended { agent: claim.agent, pool: claim.pool, reason: end });
        row.record.seniority = keeps_seniority.then_some(Seniority { standing: claim.standing, loss });
    }

    /// Once a ticket's loss is taken in, what was locked for its sake is unlocked.
    pub fn unlock_supporters(&mut self, (lost, index): RowId) {
        for id in lanes().map(|lane| (lane, index)) {
            let Some(lease) = self.rows[&id].lease() else { continue };
            if lease.locked && self.pool(lease.ticket.pool).rules.supports == Some(lost) {
                self.row(id).lease_mut().expect("it was just seen").locked = false;
                self.reach(Reach::SupportUnlocked);
            }
        }
    }

    /// Refunds now if the pool grants on the spot, and otherwise when the call is taken in.
    pub fn give_back(&mut self, id: RowId, refund: Refund) {
        match self.pool(refund.ticket.pool).rules.grant {
            Grant::AtTick => self.row(id).owed.push(refund),
            _ => self.refund(refund),
        }
    }

    /// The units are back as soon as no row lists them. This is the rest.
    pub fn refund(&mut self, Refund { ticket, end, named_gap }: Refund) {
        let (now, Some(end)) = (self.now, end) else { return };
        for drawn in self.drawn_pools(ticket) {
            let (out, pool) = (self.out(drawn), self.pool_mut(drawn));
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
                let room = u32::from(pool.rules.capacity).saturating_sub(out) as u16;
                let withheld = if pool.rules.minimum > 0 { ticket.cost.min(room) } else { ticket.cost };
                pool.refilling += withheld;
                self.reach_if(withheld < ticket.cost, Reach::RefillCutShort);
            }
        }
        for above in self.path(ticket.pool) {
            let counts = &mut self.pool_mut(above).counts;
            counts.expiries += u32::from(end == End::Expired);
            counts.steals += u32::from(end == End::Stolen);
        }
    }
}
