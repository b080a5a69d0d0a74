//! "Stealing".

use combat_tokens::{Refusal, Ticket};

use super::fit::{Attempt, Fit, Miss};
use super::state::{Claim, Model, slot_bit, time};

impl Model {
    /// The grant that a blocked waiter could have, and the tickets that it would take.
    pub fn plan_steal(&self, thief: Attempt<'_>) -> Option<(Fit, Vec<Ticket>)> {
        (0..thief.terms.choices.len()).find_map(|choice| self.plan_for_choice(thief, choice))
    }

    fn plan_for_choice(&self, thief: Attempt<'_>, choice: usize) -> Option<(Fit, Vec<Ticket>)> {
        let fit_without = |victims: &[Ticket]| self.fit_choice(Attempt { spared: victims, ..thief }, choice);
        let mut victims = Vec::new();
        while let Err(miss) = fit_without(&victims) {
            let Miss::Blocked { why: why @ (Refusal::Full | Refusal::SlotsTaken), at } = miss else { return None };
            let wanted = thief.terms.choices[choice].slots & self.pool(at).unblocked();
            let eases = |ticket| self.draws_on(ticket, at) && (why == Refusal::Full || slot_bit(ticket) & wanted != 0);
            let holders =
                self.rows.values().filter_map(|row| row.claim.as_ref()).filter(|claim| self.can_rob(thief, claim));
            let holders = holders.filter_map(|claim| Some((claim.terms.priority, claim.lease()?)));
            let useful = holders.filter(|(_, lease)| eases(lease.ticket) && !victims.contains(&lease.ticket));
            victims.push(useful.min_by_key(|&(priority, lease)| (priority, lease.granted))?.1.ticket);
            if victims.len() > 16 {
                return None;
            }
        }
        for at in (0..victims.len()).rev() {
            let victim = victims.remove(at);
            if fit_without(&victims).is_err() {
                victims.insert(at, victim);
            }
        }
        Some((fit_without(&victims).ok()?, victims))
    }

    fn can_rob(&self, thief: Attempt<'_>, holder: &Claim) -> bool {
        let Some(lease) = holder.lease().filter(|lease| !lease.locked && lease.granted < self.now) else {
            return false;
        };
        let mut shared = self.path(thief.pool).into_iter().filter(|&pool| self.is_within(holder.pool, pool));
        shared.find_map(|pool| self.pool(pool).rules.steal).is_some_and(|rule| {
            let lead = i64::from(thief.terms.priority) - i64::from(holder.terms.priority);
            lead > rule.margin.into() && self.now - lease.granted >= time(rule.after)
        })
    }
}
