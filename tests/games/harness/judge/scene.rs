//! The fight at one moment, as the enemies' own accounts add up.

use std::time::Duration;

use combat_tokens::{Cooldown, Delay, End, Scope};

use crate::harness::game::{Mishap, Move};
use crate::harness::record::{Deed, Ending, Fact, Limit, Record, Stance};

pub struct Scene<'a> {
    pub record: &'a Record,
    pub now: Duration,
    pub pools: Vec<PoolScene>,
    pub roles: Vec<RoleScene<'a>>,
    /// By cooldown. Only the shared ones are used.
    shared: Vec<Wait>,
    retired: Vec<Cooldown>,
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
    pub shut: Wait,
    /// By its gaps and its pressure meter.
    pub closed: Wait,
    /// Pauses from this frame's ends and pressure. They bind from the next frame, since calls in one frame have no order.
    closing: Wait,
    /// For each released unit: when it was released, and when it is back.
    pub refills: Vec<(Duration, Wait)>,
    /// When the pressure meter will be empty. Only `maybe` counts follow-ups.
    pub drained: Wait,
    /// The largest cost that began in this frame.
    pub heaviest: u32,
    /// The roles that began an attack from this very pool in this frame.
    pub starters: Vec<usize>,
    /// Whether it has been below its minimum in this frame.
    pub was_short: bool,
    /// Whether an attack that need not wait for its meter began in this frame.
    pub was_rushed: bool,
    pub replaced_at: Option<Duration>,
}

#[derive(Clone)]
pub struct RoleScene<'a> {
    pub stance: Stance,
    /// When it last began to ask.
    pub asked_at: Duration,
    pub hold: Option<Hold<'a>>,
    pub reissue: Wait,
    /// By cooldown. Only the personal ones are used.
    personal: Vec<Wait>,
    /// The moves of this attack whose cooldowns start when it ends.
    owing: Vec<&'a Move>,
}

#[derive(Clone, Copy)]
pub struct Hold<'a> {
    pub choice: &'a Move,
    pub source: &'a Limit,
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
        let role = RoleScene {
            stance: Stance::Aside,
            asked_at: Duration::ZERO,
            hold: None,
            reissue: Wait::default(),
            personal: shared.clone(),
            owing: Vec::new(),
        };
        let (pools, roles) = (vec![PoolScene::default(); record.limits.len()], vec![role; record.roles.len()]);
        let mut scene = Self { record, now: Duration::ZERO, pools, roles, shared, retired: Vec::new() };
        scene.advance(Duration::ZERO);
        scene
    }

    pub fn advance(&mut self, to: Duration) {
        self.now = to;
        for (pool, limit) in self.pools.iter_mut().zip(&self.record.limits) {
            pool.closed.surely = pool.closed.surely.max(pool.closing.surely);
            (pool.heaviest, pool.was_short, pool.was_rushed) = (0, pool.is_short(limit), false);
            pool.starters.clear();
            pool.refills.retain(|(_, back)| back.maybe > to);
        }
    }

    /// The cooldown that stands between a role and a move.
    pub fn cooldown(&self, role: usize, choice: &Move) -> Wait {
        match self.record.cooldown(choice).filter(|_| !self.retired.iter().any(|&it| Some(it) == choice.cooldown)) {
            Some((at, Scope::Shared, _)) => self.shared[at],
            Some((at, Scope::Personal, _)) => self.roles[role].personal[at],
            None => Wait::default(),
        }
    }

    fn cooldown_mut(&mut self, role: usize, choice: &Move) -> Option<(&mut Wait, Delay)> {
        let (at, scope, time) = self.record.cooldown(choice)?;
        Some((if scope == Scope::Shared { &mut self.shared[at] } else { &mut self.roles[role].personal[at] }, time))
    }

    /// Whether a partner has begun this frame's pincer.
    pub fn is_joining(&self, role: usize) -> bool {
        let role = &self.record.roles[role];
        !self.pools[self.record.index(role.enemy.pool)].starters.len().is_multiple_of(self.record.together(role))
    }

    pub fn apply(&mut self, fact: Fact) {
        let (role, deed) = match fact {
            Fact::Deed(role, deed) => (role, deed),
            Fact::Shut(pool, time) => return self.pools[self.record.index(pool)].shut.extend(self.now, time.into()),
            Fact::Disturbed(_) => return,
            Fact::Replaced(pool) => return self.pools[self.record.index(pool)].replace(self.now),
            Fact::Retired(cooldown) => return self.retired.push(cooldown),
        };
        let (enemy, seen) = (&self.record.roles[role].enemy, &mut self.roles[role]);
        match (deed, &mut seen.hold) {
            (Deed::Is(stance), _) if seen.stance == Stance::Aside => (seen.stance, seen.asked_at) = (stance, self.now),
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
        let source = record.source(&record.roles[role], choice);
        self.pools[record.index(source.pool)].starters.extend(opener.is_none().then_some(role));
        for &at in &source.path {
            let (pool, rules) = (&mut self.pools[at], &record.limits[at].rules);
            let before = (pool.closed.surely, pool.closing.surely, pool.drained.surely);
            pool.used += cost;
            pool.heaviest = pool.heaviest.max(cost);
            pool.slots |= bit(slot);
            pool.closed.extend(now, rules.gaps.grant);
            if let Some(pressure) = rules.pressure {
                pool.press(now, cost, [pressure.high, pressure.low].map(u32::from), pressure.decay.into());
            }
            // An offer that an urgent ask has passed may still be taken in this frame.
            if record.roles[role].enemy.urgent {
                pool.closing.surely = pool.closing.surely.max(pool.closed.surely);
                (pool.closed.surely, pool.was_rushed) = (before.0, true);
            }
            // A follow-up is part of one attack, so the judge neither demands nor forbids a pause after it.
            if opener.is_some() {
                (pool.closed.surely, pool.closing.surely, pool.drained.surely) = before;
            }
        }
        let is_from_end = choice.cooldown.is_some_and(|it| record.from_end.contains(&it));
        self.roles[role].owing.extend(is_from_end.then_some(choice));
        if let Some((wait, time)) = self.cooldown_mut(role, choice) {
            let time = if is_from_end { Duration::MAX.into() } else { time };
            // Nor need it start again a cooldown that its opener started.
            let is_repeat = opener.is_some_and(|opener| opener.choice.cooldown == choice.cooldown);
            wait.extend(now, if is_repeat { Delay { min: Delay::NONE.min, ..time } } else { time });
        }
        let (since, locked, frozen) = opener.map_or((now, false, false), |it| (it.since, it.locked, it.frozen));
        self.roles[role].hold = Some(Hold { choice, source, cost, slot, since, locked, reaching: false, frozen });
        self.roles[role].stance = Stance::Aside;
    }

    fn give_back(&mut self, role: usize) -> Option<Hold<'a>> {
        let hold = self.roles[role].hold.take()?;
        for &at in &hold.source.path {
            self.pools[at].used -= hold.cost;
            self.pools[at].was_short |= self.pools[at].is_short(&self.record.limits[at]);
            self.pools[at].slots &= !bit(hold.slot);
        }
        Some(hold)
    }

    fn end(&mut self, role: usize, ending: Ending) {
        let (record, now) = (self.record, self.now);
        let Some(hold) = self.give_back(role) else { return };
        self.start_owed_cooldowns(role, ending);
        for &at in &hold.source.path {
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
        if let (Ending::Released, Some(reissue)) = (ending, hold.source.reissue) {
            self.roles[role].reissue.extend(now, reissue.into());
        }
    }

    /// Partners that name one shared cooldown may start it with the first of their ends, or the last.
    fn start_owed_cooldowns(&mut self, role: usize, ending: Ending) {
        let (now, frame) = (self.now, self.record.frame());
        let from = if matches!(ending, Ending::Lost(_)) { now - frame } else { now };
        for choice in std::mem::take(&mut self.roles[role].owing) {
            let is_shared = matches!(self.record.cooldown(choice), Some((_, Scope::Shared, _)));
            let is_last =
                !is_shared || self.roles.iter().flat_map(|it| &it.owing).all(|it| it.cooldown != choice.cooldown);
            let (wait, time) = self.cooldown_mut(role, choice).unwrap();
            wait.surely = wait.surely.min(from + time.min.into());
            if is_last {
                wait.maybe = now + frame + time.max.into();
            }
        }
    }
}

impl PoolScene {
    pub fn is_short(&self, limit: &Limit) -> bool {
        self.used < limit.rules.minimum.into()
    }

    fn replace(&mut self, now: Duration) {
        let Self { used, slots, was_short, starters, .. } = std::mem::take(self);
        *self = Self { used, slots, was_short, starters, replaced_at: Some(now), ..Self::default() };
    }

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
