//! Stealing: a waiter that does not fit takes the tickets of clearly worse holders, if that meets its whole cost.

use arrayvec::ArrayVec;

use crate::claims::block::Block;
use crate::claims::fit::Want;
use crate::state::claim::{Claim, State};
use crate::state::heap::Key;
use crate::state::pool::Supply;
use crate::state::storage::{Storage, StorageMut};
use crate::state::sync::ALONE;
use crate::state::tables::ArbiterIn;
use crate::types::rules::Steal;
use crate::types::status::{End, Refusal};
use crate::types::terms::ReadTerms;

/// Each steal searches the holders, so a bound on steals keeps a tick linear in them.
pub(super) const STEALS_IN_A_TICK: u8 = 32;

/// The rows that one thief robs.
type Victims = ArrayVec<usize, 16>;

impl<S: Storage> ArbiterIn<S> {
    /// Who loses a ticket first: the unlocked, then the lowest priority, then the longest held, then the lowest index.
    pub(crate) fn victim_key(&self, row: usize) -> Key {
        let claim = self.hot[row].claim();
        let time = u64::from(self.terms_of(row, claim).priority().abs_diff(i32::MIN));
        Key { tier: claim.is(State::Locked).into(), time, serial: self.books[row].since, id: row as u32 }
    }

    /// The first choice that can be met by robbing, and from whom. Sets `tempted` if any holder is worse enough.
    fn plan_theft(&self, want: Want<impl ReadTerms>, tempted: &mut bool) -> Option<(Claim, Victims)> {
        let mut shares = (0..want.terms.fallbacks() + 1).filter_map(|at| self.share_for(want, at)?.ok());
        shares.find_map(|share| {
            let mut victims = Victims::new();
            while let Err(block) = self.fit_after(want, share, &victims) {
                victims.try_push(self.next_victim(want, share, block, &victims, tempted)?).ok()?;
            }
            // A large ticket taken late may have made a small one needless.
            for spared in victims.clone().into_iter().rev() {
                let mut fewer = victims.clone();
                fewer.retain(|row| *row != spared);
                if self.fit_after(want, share, &fewer).is_ok() {
                    victims = fewer;
                }
            }
            Some((self.fit_after(want, share, &victims).ok()?, victims))
        })
    }

    fn fit_after(&self, want: Want<impl ReadTerms>, share: Claim, victims: &Victims) -> Result<Claim, Block> {
        let freed = |id| Supply(victims.iter().map(|&row| self.overlap(Some(self.books[row].claim), id).0).sum());
        self.fit(want, share, freed, false)
    }

    /// The worst holder that the thief may rob, and whose ticket would ease `block`.
    fn next_victim(
        &self,
        want: Want<impl ReadTerms>,
        share: Claim,
        block: Block,
        taken: &Victims,
        tempted: &mut bool,
    ) -> Option<usize> {
        let widest = self.path(want.pool).filter(|&id| self.details[id].rules.steal.is_some()).last()?;
        let scope = self.path(want.pool).find(|&id| id == widest || id == block.at)?;
        let slots = self.pools[block.at].open_slots & want.terms.choice(share.choice()).slots;
        let eligible = |&row: &usize| {
            let (claim, since) = (self.books[row].claim, self.books[row].since);
            let freed = self.overlap(Some(claim), block.at);
            let helps = if block.why == Refusal::SlotsTaken { freed.taken() & slots != 0 } else { freed.out() != 0 };
            if !helps || claim.is(State::Locked) || taken.contains(&row) {
                return false;
            }
            let lead =
                i64::from(want.terms.priority()) - i64::from(self.terms_of(row, self.hot[row].claim()).priority());
            let Some(rule) = self.steal_rule(want.pool, claim.pool()).filter(|rule| lead > rule.margin.into()) else {
                return false;
            };
            *tempted = true;
            // Never in the tick that granted it, so that a row has one event.
            since < self.header.now && rule.after.after(since) <= self.header.now
        };
        self.holders_below(scope).filter(eligible).min_by_key(|&row| self.victim_key(row))
    }

    /// The rule of the lowest pool that has one and is on both paths.
    fn steal_rule(&self, thief: usize, victim: usize) -> Option<Steal> {
        let common = self.path(victim).filter(|&id| self.path(thief).any(|other| other == id));
        common.filter_map(|id| self.details[id].rules.steal).next()
    }
}

impl<S: StorageMut> ArbiterIn<S> {
    /// Whether the waiter got a ticket.
    pub(super) fn steal(&mut self, root: usize, row: usize, blocked_at: usize) -> bool {
        let claim = self.hot[row].claim();
        let want = Want { row, pool: claim.pool(), terms: self.terms_of(row, claim) };
        let mut tempted = self.pools[root].steals_left == 0;
        let plan = if tempted { None } else { self.plan_theft(want, &mut tempted) };
        let Some((share, victims)) = plan else {
            if tempted {
                // Time alone, or a change in another branch, may make it possible.
                self.stirred().insert::<ALONE>(blocked_at);
            }
            return false;
        };
        for victim in victims {
            self.take_away::<ALONE>(victim, End::Stolen);
            self.settle(victim);
            self.report(victim);
        }
        self.grant(root, row, share);
        self.pools[root].steals_left -= 1;
        // What the thief left over may fit an earlier waiter, so this serving starts again from the front.
        self.woken().remove(root);
        self.tidy_up(root, true);
        true
    }

    /// Left until all trees are served, since the supported claims are in other trees. The next tick reports them.
    pub(super) fn end_what_the_robbed_supported(&mut self, first_event: u32) {
        for at in first_event..self.header.events {
            let notice = self.notices[at as usize];
            if notice.end() == Some(End::Stolen)
                && let Some(row) = self.supported_row(notice.agent.index() as usize, notice.pool().id())
            {
                self.seize(row, End::Unsupported);
            }
        }
    }
}
