//! Between the saved forms of claims, endings and asks, and the packed ones.

use super::record::{AskRecord, ClaimRecord, RowRecord};
use crate::api::handle::{Cooldown, Pool};
use crate::api::status::End;
use crate::api::terms::{
    CEILING, Choice, Cooldowns, FALLBACKS, GIVE_UP_AFTER, LEASE, PREFERRED, ReadTerms, Terms, URGENT,
};
use crate::rows::claim::{ACCEPTED, BYPASSED, Claim, FollowUp, GROUPED, State};
use crate::rows::record::Ending;
use crate::why::Why;

const STATES: [State; 5] = [State::Idle, State::Waiting, State::Offered, State::Held, State::Locked];
const FOLLOW_UPS: [FollowUp; 4] = [FollowUp::None, FollowUp::Waits, FollowUp::TurnedDown, FollowUp::Dropped];
/// What a hungry row can have been refused for, from 1.
const REFUSALS: [Why; 8] = [
    Why::Full,
    Why::Line,
    Why::SlotsTaken,
    Why::YieldsSlot,
    Why::Gap,
    Why::Shut,
    Why::SharedCooldown,
    Why::YieldsCooldown,
];

#[inline(always)]
fn code<T: PartialEq>(all: &[T], value: T) -> Option<u8> {
    all.iter().position(|each| *each == value).map(|at| at as u8)
}

impl ClaimRecord {
    /// A refusal is saved only if the row is `hungry`, and an idle row's pool only if `names_pool`.
    #[inline(always)]
    pub(super) fn of(claim: Claim, hungry: bool, names_pool: bool) -> Self {
        let refusal = claim.refusal().filter(|_| hungry);
        let names_pool = names_pool || claim.is_active() || hungry || claim.lost().is_some();
        let record = Self {
            state: code(&STATES, claim.state()).unwrap_or(0),
            serial: claim.serial(),
            pool: if names_pool { claim.pool() as u16 } else { 0 },
            lost: claim.lost().map_or(0, |end| end as u8),
            refusal: refusal.and_then(|(why, _)| code(&REFUSALS, why)).map_or(0, |code| code + 1),
            refused_by: refusal.map_or(0, |(_, at)| at as u16),
            ..Self::default()
        };
        if !claim.draws() {
            return Self { cost: if claim.is_active() { claim.cost() } else { 0 }, ..record };
        }
        let (cost, choice, slot) = (claim.cost(), claim.choice() as u8, claim.slot().map_or(0, |slot| slot + 1));
        let follow_up = code(&FOLLOW_UPS, claim.follow_up()).unwrap_or(0);
        let [grouped, accepted] = [GROUPED, ACCEPTED].map(|flag| claim.is(State::Offered) && claim.has(flag));
        Self { cost, choice, slot, bypassed: claim.has(BYPASSED), follow_up, grouped, accepted, ..record }
    }

    /// `None` unless some claim is saved just so.
    #[inline(always)]
    pub(super) fn claim(&self) -> Option<Claim> {
        let (base, pool) = (Claim::default().with_serial(self.serial), usize::from(self.pool));
        let claim = match *STATES.get(usize::from(self.state))? {
            State::Idle if self.refusal != 0 => {
                base.turned_away(pool, *REFUSALS.get(usize::from(self.refusal) - 1)?, self.refused_by.into())
            }
            State::Idle => base.waiting(pool, 0).idle(End::from_code(self.lost).filter(|end| end.is_loss())),
            State::Waiting => base.waiting(pool, self.cost),
            state => {
                let share = Claim::share(pool, self.cost, usize::from(self.choice % 4), self.bypassed);
                let share = share.with_slot(self.slot.checked_sub(1).filter(|&slot| slot < 32));
                match base.drawing(share, state) {
                    ticket if ticket.is_ticket() => {
                        ticket.with_follow_up(*FOLLOW_UPS.get(usize::from(self.follow_up))?)
                    }
                    offer => offer.with(GROUPED, self.grouped).with(ACCEPTED, self.grouped && self.accepted),
                }
            }
        };
        (Self::of(claim, self.refusal != 0, true) == *self).then_some(claim)
    }
}

impl RowRecord {
    pub(super) fn ending(&self) -> Option<Ending> {
        End::from_code(self.ending).map(|end| Ending {
            end,
            of_ticket: self.ending_of_ticket,
            names_gap: self.ending_names_gap,
        })
    }

    pub(super) fn report(&self) -> Option<Ending> {
        End::from_code(self.report).filter(|end| end.is_loss()).map(|end| Ending {
            end,
            of_ticket: self.report_of_ticket,
            names_gap: false,
        })
    }
}

impl AskRecord {
    /// The choices that it does not have cost nothing. `first` is the first one's pool, unless that is the claim's.
    #[inline(always)]
    pub(super) fn of(terms: impl ReadTerms, first: Option<usize>, priority: i32, near: Option<u16>) -> Self {
        let mut record = Self {
            priority: priority.cast_unsigned(),
            near: near.map_or(0, |bearing| u32::from(bearing) + 1),
            max_cost: terms.get(CEILING) as u16,
            preferred: terms.get(PREFERRED) as u32,
            lease: terms.get(LEASE),
            give_up_after: terms.get(GIVE_UP_AFTER),
            urgent: terms.is_urgent(),
            ..Self::default()
        };
        for (at, choice) in (0..4).zip(terms.choices()) {
            (record.costs[at], record.slots[at]) = (choice.cost, !choice.slots);
            record.pools[at] = if at == 0 { first } else { terms.pool(at) }.map_or(0, |id| id as u16 + 1);
            record.cooldowns[at].iter_mut().zip(choice.cooldowns.iter()).for_each(|(saved, it)| *saved = it.to_bits());
        }
        record
    }

    pub(super) fn near(&self) -> Option<u16> {
        self.near.checked_sub(1).map(|bearing| bearing as u16)
    }

    pub(super) fn pool(&self, choice: usize) -> Option<usize> {
        self.pools.get(choice)?.checked_sub(1).map(usize::from)
    }

    /// `None` unless some ask is saved just so. `handle` gives each fallback's pool.
    #[inline(always)]
    pub(super) fn terms(&self, handle: impl Fn(usize) -> Pool) -> Option<Terms> {
        let mut terms = Terms::PLAIN;
        let count = self.costs.iter().take_while(|&&cost| cost != 0).count();
        terms.set(FALLBACKS, count.checked_sub(1)? as u64);
        terms.set(CEILING, self.max_cost.into());
        terms.set(PREFERRED, self.preferred.into());
        terms.set(URGENT, self.urgent.into());
        terms.set(LEASE, self.lease);
        terms.set(GIVE_UP_AFTER, self.give_up_after);
        for at in (0..4).take(count) {
            let cooldowns = self.cooldowns[at].into_iter().rev().filter_map(Cooldown::from_bits);
            let cooldowns = cooldowns.fold(Cooldowns::default(), Cooldowns::and);
            let is_repeated = |it: Cooldown| cooldowns.iter().filter(|&other| other == it).count() > 1;
            (!cooldowns.iter().any(is_repeated)).then_some(())?;
            terms.set_choice(at, Choice { cost: self.costs[at], slots: !self.slots[at], cooldowns });
            self.pool(at).filter(|_| at != 0).inspect(|&id| terms.set_pool(at, handle(id)));
        }
        (Self::of(&terms, self.pool(0), self.priority.cast_signed(), self.near()) == *self).then_some(terms)
    }
}
