//! Whom a waiter would have to rob in order to fit, and robbing them: by a steal, or by an urgent interruption.

use arrayvec::ArrayVec;

use super::{expire, follow_ups, offer, serve, take_in, urgent};
use crate::api::rules::Steal;
use crate::api::status::{End, Event};
use crate::api::terms::ReadTerms;
use crate::api::time::Span;
use crate::calls::end;
use crate::fight::Fight;
use crate::fit::{self, Block, Fit, Want};
use crate::pools::supply::{LINE, Supply};
use crate::pools::{Pools, Traits};
use crate::rows::claim::{Claim, State};
use crate::rows::record::Facts;
use crate::rows::{Rows, StoredTerms};
use crate::rules::steal::{is_safe, ripe_at};
use crate::shape;
use crate::store::heap::Key;
use crate::store::storage::{Storage, StorageMut};
use crate::store::sync::ALONE;
use crate::why::Why;

/// The rows that one thief robs.
pub(super) type Victims = ArrayVec<u32, 16>;

/// By what right a waiter robs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Force {
    Steal,
    Interruption,
}

/// Makes the offer to a thief that has left its line.
pub(super) fn rob(f: &mut Fight<impl StorageMut>, thief: usize, fit: Fit, victims: Victims) {
    for victim in victims.into_iter().map(|victim| victim as usize) {
        if f.rows.known(victim).is_ticket() {
            end::take_away::<ALONE>(f, victim, End::Stolen);
            take_in::row(f, victim);
            expire::report(f, victim);
        } else {
            offer::pass_by(f, victim);
        }
    }
    offer::make(f, thief, fit);
    f.lines.wake(fit.share.pool());
    serve::mark_line(f, f.pools.root_of(fit.share.pool()));
}

/// Left until all have robbed, since the supported claims are in other trees. The next tick reports them.
pub(super) fn end_what_the_robbed_supported(f: &mut Fight<impl StorageMut>, first_event: usize) {
    for at in first_event..f.log.event_count() {
        let Some(Event::Ended { agent, pool, reason }) = f.log.event(at) else { continue };
        let robbed = f.rows.at(agent.index() as usize, pool.lane());
        if let Some(row) = end::supported_row(f, robbed, pool.id(), reason) {
            take_in::seize(f, row, End::Unsupported);
        }
    }
    follow_ups::mark_lines(f);
}

/// Who loses a ticket first: the unlocked, then the lowest priority, then the longest held, then the lowest index.
pub(crate) fn victim_key(rows: &Rows<impl Storage>, row: usize) -> Key {
    let (record, time) = (rows.record(row), rows.priority(row).abs_diff(i32::MIN).into());
    Key { tier: record.known.is(State::Locked).into(), time, turn: record.since, id: row as u32 }
}

/// The first choice that can be met by robbing, and from whom.
#[inline(always)]
pub(super) fn plan(f: &Fight<impl Storage>, row: usize, force: Force) -> Option<(Fit, Victims)> {
    if f.pools[f.rows.known(row).pool()].uses_none_of(shape::ALONE) {
        plan_in_tree(f.narrow::<{ shape::ALONE }>(), row, force)
    } else {
        plan_in_tree(f, row, force)
    }
}

#[inline(never)]
fn plan_in_tree(f: &Fight<impl Storage>, row: usize, force: Force) -> Option<(Fit, Victims)> {
    let thief = Thief { f, want: Want::of(f, row), pool: f.rows.known(row).pool(), force };
    if f.pools[thief.pool].is(Traits::GROUPED) || thief.highest_allowing().is_none() {
        return None;
    }
    for at in 0..thief.want.terms.fallbacks() + 1 {
        if let Some(Ok(share)) = fit::ready_share(f, thief.want, at)
            && let Some((share, victims)) = thief.plan(share)
        {
            return Some((Fit::first(share), victims));
        }
    }
    None
}

struct Thief<'a, S: Storage> {
    f: &'a Fight<S>,
    want: Want<&'a StoredTerms>,
    /// Where it waits.
    pool: usize,
    force: Force,
}

impl<S: Storage> Thief<'_, S> {
    fn plan(&self, share: Claim) -> Option<(Claim, Victims)> {
        let mut victims = Victims::new();
        let mut placed = loop {
            match self.fit_after(share, &victims, None) {
                Ok(placed) => break placed,
                Err(block) => victims.try_push(self.next_victim(block, &victims)? as u32).ok()?,
            }
        };
        // A large ticket taken late may have made a small one needless.
        for at in (0..victims.len().checked_sub(1)?).rev() {
            if let Ok(share) = self.fit_after(share, &victims, Some(at)) {
                placed = share;
                victims.pop_at(at);
            }
        }
        Some((placed, victims))
    }

    /// Whether `share` fits once `victims` are gone, but for the one at position `spared`.
    #[inline(never)]
    fn fit_after(&self, share: Claim, victims: &[u32], spared: Option<usize>) -> Result<Claim, Block> {
        let f = self.f;
        let freed = |id| {
            let robbed = victims.iter().enumerate().filter(|&(at, _)| Some(at) != spared);
            robbed.fold(Supply::NONE, |sum, (_, &row)| sum.plus(f.pools.overlap(Some(f.rows.known(row as usize)), id)))
        };
        match self.force {
            Force::Steal => {
                fit::place(&f.pools, self.want, share, |id| f.pools.on_offer(id).ignoring(LINE).less(freed(id)))
            }
            Force::Interruption => urgent::place(f, self.want, share, &freed),
        }
    }

    /// The highest pool on its path whose rules let it rob.
    fn highest_allowing(&self) -> Option<usize> {
        let pools = &self.f.pools;
        match self.force {
            Force::Steal => pools.path(self.pool).take_while(|&id| pools[id].is(Traits::CONTESTED)).last(),
            Force::Interruption => pools.path(self.pool).filter(|&id| pools.rules(id).interrupt).last(),
        }
    }

    /// The worst holder that it may rob, and whose share would ease `block`.
    fn next_victim(&self, block: Block, taken: &[u32]) -> Option<usize> {
        let (f, highest) = (self.f, self.highest_allowing()?);
        if !block.why.is_lack() || !f.pools.is_within(self.pool, block.at) {
            return None;
        }
        let scope = if f.pools.is_within(block.at, highest) { block.at } else { highest };
        let slots = f.pools[block.at].open_slots & self.want.terms.choice(block.share.choice()).slots;
        let helps = |row| {
            let freed = f.pools.overlap(Some(f.rows.known(row)), block.at);
            if block.why == Why::SlotsTaken { freed.taken() & slots != 0 } else { freed.out() != 0 }
        };
        // Most holders are ruled out by their priorities alone, and the rest by their keys, before the costly tests.
        let mut worst = None::<Key>;
        let mut ceiling = if self.force == Force::Steal { f.rows.priority(self.want.row) } else { i32::MAX };
        for id in f.pools.subtree(scope) {
            for row in f.lines.holders(id) {
                if f.rows.priority(row) <= ceiling
                    && worst.is_none_or(|worst| victim_key(&f.rows, row) < worst)
                    && self.may_rob(row)
                    && helps(row)
                    && !taken.contains(&(row as u32))
                {
                    (worst, ceiling) = (Some(victim_key(&f.rows, row)), f.rows.priority(row));
                }
            }
        }
        worst.map(|key| key.id as usize)
    }

    /// For a holder that is within a pool that lets it rob.
    fn may_rob(&self, row: usize) -> bool {
        let (f, record) = (self.f, self.f.rows.record(row));
        let is_ripe = |after| !is_safe(&f.rows, &f.pools, row) && ripe_at(&f.rows, row, after) <= f.clock.now;
        if self.force == Force::Interruption {
            let is_fair_game = || record.robbed < f.pools[record.known.pool()].bound && is_ripe(Span::ZERO);
            let may_lose_offer = record.known.is(State::Offered) && !record.facts.contains(Facts::OFFER_EXCLUSIVE);
            return !f.rows.terms(row).is_urgent() && (may_lose_offer || is_fair_game());
        }
        let lead = i64::from(f.rows.priority(self.want.row)) - i64::from(f.rows.priority(row));
        let rule = rule_between(&f.pools, self.pool, record.known.pool());
        rule.is_some_and(|rule| lead > rule.margin.into() && is_ripe(rule.after))
    }
}

/// The rule of the lowest pool that has one and is on both paths.
fn rule_between(pools: &Pools<impl Storage>, thief: usize, victim: usize) -> Option<Steal> {
    pools.path(pools.meeting(victim, thief)?).find_map(|id| pools.rules(id).steal)
}
