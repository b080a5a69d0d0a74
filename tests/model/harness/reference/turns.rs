//! How a turn starts: by taking an offer, or by a grant on the spot.

use combat_tokens::{Pool, Ticket};

use super::fit::Fit;
use super::reach::Reach;
use super::row::{Claim, Lease, Place, RowId, Standing};
use super::state::Model;
use super::time::{Time, time};

impl Model {
    /// The ticket that the row's claim would become.
    pub fn next_ticket(&self, id: RowId, fit: Fit) -> Ticket {
        let claim = self.claim(id);
        Ticket {
            agent: claim.agent,
            pool: fit.pool,
            serial: self.rows[&id].serial.wrapping_add(1),
            cost: fit.cost,
            slot: fit.slot,
            choice: fit.choice as u8,
            bypassed: self.pool(fit.pool).bypassed,
        }
    }

    pub fn grant_on_the_spot(&mut self, id: RowId, fit: Fit, crowded_out: bool) -> Ticket {
        let ticket = self.next_ticket(id, fit);
        self.note_wait(id);
        self.start_turn(id, ticket, crowded_out);
        self.note_peaks(ticket);
        if fit.jumps {
            self.count_jump(ticket);
            self.reach(Reach::JumpedOnTheSpot);
        } else {
            self.end_jumps(ticket, |model, at| model.hungriest_at(at).is_some_and(|first| first != id));
        }
        self.pace_after_grant(ticket);
        let cooldowns = self.claim(id).cooldowns().to_vec();
        self.start_cooldowns(id, &cooldowns);
        let now = self.now;
        self.claim_mut(id).standing = Standing { arrival: now, passes: 0, misses: 0 };
        let row = self.row(id);
        (row.won_on_the_spot, row.record.seniority) = (true, None);
        ticket
    }

    /// The row's side of a new turn.
    pub fn start_turn(&mut self, id: RowId, ticket: Ticket, crowded_out: bool) {
        let now = self.now;
        let claim = self.claim_mut(id);
        (claim.pool, claim.place) =
            (ticket.pool, Place::Holding(Lease { ticket, started: now, renewed: now, locked: false }));
        let row = self.row(id);
        (row.serial, row.loss) = (ticket.serial, None);
        row.record.turns += 1;
        let count = &mut row.record.choices[usize::from(ticket.choice)];
        *count = count.wrapping_add(1);
        row.record.fallbacks = if crowded_out { row.record.fallbacks.saturating_add(1) } else { 0 };
        self.reach_if(crowded_out, Reach::CrowdedOut);
    }

    /// The pools' side of a new turn.
    pub fn pace_after_grant(&mut self, ticket: Ticket) {
        let now = self.now;
        for drawn in self.drawn_pools(ticket) {
            let pool = self.pool_mut(drawn);
            pool.start_gap(now + time(pool.rules.gaps.grant.min));
            if let Some(meter) = pool.rules.pressure {
                pool.calm_at = pool.calm_at.max(now) + Time::from(ticket.cost) * time(meter.decay);
                if pool.pressure(now) >= meter.high.into() {
                    pool.start_gap(pool.calm_at - Time::from(meter.low) * time(meter.decay));
                }
            }
        }
    }

    /// The number of a tree's next offer or ticket.
    pub fn next_number(&mut self, pool: Pool) -> Time {
        let now = self.now;
        let tree = self.tree_mut(pool);
        tree.last_number = tree.last_number.max(now) + 1;
        tree.last_number
    }

    /// How long the row has been in line, once that has been taken in.
    pub fn present_wait(&self, id: RowId) -> Time {
        let row = &self.rows[&id];
        let claim = row.claim.as_ref().filter(|claim| claim.waits() && row.seen.as_ref().is_some_and(Claim::waits));
        claim.map_or(0, |claim| self.now - claim.joined)
    }

    /// Counts a wait that is ending towards the row's longest.
    pub fn note_wait(&mut self, id: RowId) {
        let waited = self.present_wait(id);
        let longest = &mut self.row(id).record.longest_wait;
        *longest = waited.max(*longest);
    }
}
