//! The fight at one moment, as the enemies' own accounts add up.

use std::time::Duration;

use combat_tokens::{Delay, End, Scope};

use crate::harness::game::{Mishap, Move};
use crate::harness::record::{Deed, Ending, Fact, Record, Stance};

pub struct Scene<'a> {
    pub record: &'a Record,
    pub now: Duration,
    pub pools: Vec<PoolScene>,
    pub roles: Vec<RoleScene<'a>>,
    /// By cooldown. Only the shared ones are used.
    shared: Vec<Wait>,
}

/// A delay that may be drawn from a range: nothing starts before `surely`, and it is no excuse after `maybe`.
#[derive(Clone, Copy, Default)]
pub struct Wait {
    pub surely: Duration,
    pub maybe: Duration,
}

impl Wait {
    fn extend(&mut self, from: Duration, delay: Delay) {
        self.surely = self.surely.max(from.saturating_add(delay.min.into()));
        self.maybe = self.maybe.max(from.saturating_add(delay.max.into()));
    }
}

#[derive(Clone, Default)]
pub struct PoolScene {
    pub used: u32,
    pub slots: u32,
    pub closed: Wait,
    /// Pauses from this frame's ends and pressure. They bind from the next frame, since calls in one frame have no order.
    closing: Wait,
    /// For each released unit: when it was released, and when it is back.
    pub refills: Vec<(Duration, Wait)>,
    /// When the pressure meter will be empty. Only `maybe` counts follow-ups.
    pub drained: Wait,
    /// The largest cost that began in this frame.
    pub heaviest: u32,
}

#[derive(Clone)]
pub struct RoleScene<'a> {
    pub stance: Stance,
    pub hold: Option<Hold<'a>>,
    pub reissue: Wait,
    /// By cooldown. Only the personal ones are used.
    personal: Vec<Wait>,
}

#[derive(Clone, Copy)]
pub struct Hold<'a> {
    pub choice: &'a Move,
    pub cost: u32,
    pub slot: Option<u8>,
    pub since: Duration,
    pub locked: bool,
    pub reaching: bool,
    pub frozen: bool,
}

pub fn bit(slot: Option<u8>) -> u32 {
    slot.map_or(0, |slot| 1 << slot)
}

impl<'a> Scene<'a> {
    pub fn new(record: &'a Record) -> Self {
        let shared = vec![Wait::default(); record.cooldowns.len()];
        let role = RoleScene { stance: Stance::Aside, hold: None, reissue: Wait::default(), personal: shared.clone() };
        let (pools, roles) = (vec![PoolScene::default(); record.limits.len()], vec![role; record.roles.len()]);
        Self { record, now: Duration::ZERO, pools, roles, shared }
    }

    pub fn advance(&mut self, to: Duration) {
        self.now = to;
        for pool in &mut self.pools {
            pool.closed.surely = pool.closed.surely.max(pool.closing.surely);
            pool.heaviest = 0;
            pool.refills.retain(|(_, back)| back.maybe > to);
        }
    }

    /// The cooldown that stands between a role and a move.
    pub fn cooldown(&self, role: usize, choice: &Move) -> Wait {
        match self.record.cooldown(choice) {
            Some((at, Scope::Shared, _)) => self.shared[at],
            Some((at, Scope::Personal, _)) => self.roles[role].personal[at],
            None => Wait::default(),
        }
    }

    pub fn apply(&mut self, fact: Fact) {
        let (role, deed) = match fact {
            Fact::Deed(role, deed) => (role, deed),
            Fact::Shut(pool, time) => {
                let at = self.record.limits.iter().position(|limit| limit.pool == pool).unwrap();
                return self.pools[at].closed.extend(self.now, time.into());
            }
        };
        let (enemy, seen) = (&self.record.roles[role].enemy, &mut self.roles[role]);
        match (deed, &mut seen.hold) {
            (Deed::Is(stance), _) => seen.stance = stance,
            (Deed::Starts { choice, slot }, _) => self.start(role, &enemy.moves[choice], slot),
            (Deed::FollowsUp { slot }, _) => self.start(role, enemy.follow_up.as_ref().unwrap(), slot),
            (Deed::Ends(ending), _) => self.end(role, ending),
            (Deed::Locks, Some(hold)) => hold.locked = true,
            (Deed::Reaches, Some(hold)) => hold.reaching = true,
            (Deed::Suffers(Mishap::Freeze), Some(hold)) => hold.frozen = true,
            (Deed::Suffers(Mishap::Respawn), _) => {
                seen.personal.fill(Wait::default());
                seen.reissue = Wait::default();
            }
            _ => {}
        }
    }

    fn start(&mut self, role: usize, choice: &'a Move, slot: Option<u8>) {
        let (record, now) = (self.record, self.now);
        let opener = self.give_back(role);
        let cost = record.cost(&record.roles[role], choice).into();
        for &at in &record.roles[role].path {
            let (pool, rules) = (&mut self.pools[at], &record.limits[at].rules);
            let before = (pool.closed.surely, pool.closing.surely, pool.drained.surely);
            pool.used += cost;
            pool.heaviest = pool.heaviest.max(cost);
            pool.slots |= bit(slot);
            pool.closed.extend(now, rules.gaps.grant);
            if let Some(pressure) = rules.pressure {
                pool.press(now, cost, [pressure.high, pressure.low].map(u32::from), pressure.decay.into());
            }
            // A follow-up is part of one attack, so the judge neither demands nor forbids a pause after it.
            if opener.is_some() {
                (pool.closed.surely, pool.closing.surely, pool.drained.surely) = before;
            }
        }
        if let Some((at, scope, time)) = record.cooldown(choice) {
            let wait = if scope == Scope::Shared { &mut self.shared[at] } else { &mut self.roles[role].personal[at] };
            // Nor need it start again a cooldown that its opener started.
            let is_repeat = opener.is_some_and(|opener| opener.choice.cooldown == choice.cooldown);
            wait.extend(now, if is_repeat { Delay { min: Delay::NONE.min, ..time } } else { time });
        }
        let (since, locked, frozen) = opener.map_or((now, false, false), |it| (it.since, it.locked, it.frozen));
        self.roles[role].hold = Some(Hold { choice, cost, slot, since, locked, reaching: false, frozen });
        self.roles[role].stance = Stance::Aside;
    }

    fn give_back(&mut self, role: usize) -> Option<Hold<'a>> {
        let hold = self.roles[role].hold.take()?;
        for &at in &self.record.roles[role].path {
            self.pools[at].used -= hold.cost;
            self.pools[at].slots &= !bit(hold.slot);
        }
        Some(hold)
    }

    fn end(&mut self, role: usize, ending: Ending) {
        let (record, now) = (self.record, self.now);
        let Some(hold) = self.give_back(role) else { return };
        for &at in &record.roles[role].path {
            let (pool, rules) = (&mut self.pools[at], &record.limits[at].rules);
            let (from, gap) = match ending {
                Ending::Released => (now, rules.gaps.release),
                Ending::Flinched => (now, rules.gaps.revoke),
                // It may have been staggered too.
                Ending::Died => {
                    (now, Delay { max: rules.gaps.removal.max.max(rules.gaps.revoke.max), ..rules.gaps.removal })
                }
                // The lease ran out at some moment of the last frame.
                Ending::Lost(Some(End::Expired)) => (now - record.frame(), rules.gaps.expiry),
                Ending::Lost(_) => continue,
            };
            pool.closing.extend(from, gap);
            pool.closed.maybe = pool.closed.maybe.max(now.saturating_add(gap.max.into()));
            if ending == Ending::Released {
                pool.refill(now, hold.cost, rules.refill.into());
            }
        }
        if let (Ending::Released, Some(reissue)) = (ending, record.asked(&record.roles[role]).reissue) {
            self.roles[role].reissue.extend(now, reissue.into());
        }
    }
}

impl PoolScene {
    /// The meter falls in whole units at moments that nobody sees, so it is known only to within one.
    fn press(&mut self, now: Duration, cost: u32, [high, low]: [u32; 2], decay: Duration) {
        let Wait { surely, maybe } = self.drained;
        self.drained = Wait { surely: surely.max(now) + decay * cost, maybe: maybe.max(now) + decay * cost };
        if self.drained.surely >= now + decay * high {
            self.closing.surely = self.closing.surely.max(self.drained.surely - decay * (low + 1));
        }
        if self.drained.maybe + decay > now + decay * high {
            self.closed.maybe = self.closed.maybe.max(self.drained.maybe - decay * low);
        }
    }

    fn refill(&mut self, now: Duration, cost: u32, each: Duration) {
        for unit in (1..=cost).filter(|_| !each.is_zero()) {
            let queue = self.refills.last().map_or(now, |(_, back)| back.maybe.max(now));
            self.refills.push((now, Wait { surely: now + each * unit, maybe: queue + each }));
        }
    }
}
