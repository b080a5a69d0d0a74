//! Does room lie idle that a waiter could use?
//!
//! A lull is a stretch in which one of a waiter's moves fits, by every rule that the designer set, and neither it nor
//! a competitor starts. Offers excuse a short lull. A competitor that does not fit yet may be overdue, and excuses a
//! longer one.

use std::time::Duration;

use combat_tokens::{Delay, Order, Scope};

use super::scene::Scene;
use super::{Fault, Verdict, bounds};
use crate::harness::game::Move;
use crate::harness::record::{Deed, Record, Role, Stance};

const NEVER: Duration = Duration::MAX;

pub struct DeadAir {
    roles: Vec<Watch>,
}

#[derive(Default)]
struct Watch {
    rivals: Vec<usize>,
    /// The rivals that may want something that it would take, as bits.
    competitors: u128,
    /// How long what it needs may be held or kept for a rival, if the rules bound that.
    longest_hold: Option<Duration>,
    /// When its lull began.
    lull: Option<Duration>,
    /// Until when a competitor lacked something.
    held_until: Duration,
    /// Until when a rival was stuck with a ticket, which only its lease bounds.
    stuck_until: Duration,
    /// Until when it might have sat on an offer.
    slow_until: Duration,
    absent_since: Option<Duration>,
    longest_absence: Duration,
}

impl DeadAir {
    pub fn new(record: &Record) -> Self {
        let watch = |(index, role)| {
            let rivals = bounds::rivals(record, index);
            let others = rivals.iter().copied().filter(|&rival| rival != index);
            let competitors =
                others.filter(|&rival| competes(record, role, &record.roles[rival])).map(|it| 1 << it).sum();
            let longest_turn = rivals.iter().map(|&rival| bounds::turn(record, &record.roles[rival])).max().unwrap();
            let longest_hold = bounds::kept_for_another(record, role).map(|kept| kept.max(longest_turn) + longest_turn);
            Watch { rivals, competitors, longest_hold, ..Watch::default() }
        };
        Self { roles: record.roles.iter().enumerate().map(watch).collect() }
    }

    pub fn hear(&mut self, scene: &Scene, role: usize, deed: Deed) {
        let watch = &mut self.roles[role];
        match deed {
            Deed::Is(Stance::Absent) => _ = watch.absent_since.get_or_insert(scene.now),
            Deed::Is(Stance::Asking) | Deed::Starts { .. } => {
                let absence = watch.absent_since.take().map(|since| scene.now - since);
                watch.longest_absence = watch.longest_absence.max(absence.unwrap_or_default());
            }
            _ => {}
        }
        if let Deed::Is(_) | Deed::Starts { .. } = deed {
            watch.lull = None;
        }
        if let Deed::Starts { .. } | Deed::FollowsUp { .. } = deed {
            self.roles.iter_mut().filter(|other| other.competitors & 1 << role != 0).for_each(|it| it.lull = None);
        }
    }

    /// The game has sent offers back, and they may be made again.
    pub fn start_over(&mut self) {
        self.roles.iter_mut().for_each(|watch| watch.lull = None);
    }

    /// Judges the time from the scene's moment to `until`, in which nobody did anything.
    pub fn watch(&mut self, scene: &Scene, until: Duration) -> Result<(), Verdict> {
        let (record, mut waiters) = (scene.record, 0);
        for (role, watch) in self.roles.iter_mut().enumerate() {
            let seen = &scene.roles[role];
            waiters |= u128::from(seen.stance != Stance::Aside || seen.hold.is_some_and(|hold| hold.reaching)) << role;
            let is_slow = record.roles[role].enemy.thinks_every > record.frame();
            if seen.stance == Stance::Absent || seen.stance == Stance::Asking && is_slow {
                watch.slow_until = until;
            }
        }
        for role in 0..self.roles.len() {
            let fits = (scene.roles[role].stance == Stance::Asking).then(|| could_start_from(scene, role));
            let Some(fits) = fits.filter(|&fits| fits < until) else {
                self.roles[role].lull = None;
                continue;
            };
            let held_until = self.lacking_until(scene, role, waiters).min(until);
            let watch = &mut self.roles[role];
            let began = watch.lull.filter(|_| fits <= scene.now).unwrap_or(fits.max(scene.now));
            (watch.lull, watch.held_until) = (Some(began), watch.held_until.max(held_until));
            if watch.rivals.iter().any(|&rival| scene.roles[rival].hold.is_some_and(|hold| hold.frozen)) {
                watch.stuck_until = until;
            }
            self.judge_lull(record, role, began, until)?;
        }
        Ok(())
    }

    fn judge_lull(&self, record: &Record, role: usize, began: Duration, at: Duration) -> Result<(), Verdict> {
        let watch = &self.roles[role];
        let check = |since: Duration, extra: Duration, why| {
            let allowed = self.offers(record, role, since) + extra;
            if at - since <= allowed {
                return Ok(());
            }
            let detail = format!("it had room from {since:.3?}, {why}, and may wait {allowed:.3?}");
            Err(Verdict { fault: Fault::DeadAir, role, at, detail })
        };
        check(began.max(watch.held_until), Duration::ZERO, "with nobody to hold it for")?;
        let is_rigid = |&rival: &usize| {
            let rival = &record.roles[rival];
            record.asked(rival).order == Order::StrictPriority || is_single_file(record, rival)
        };
        let Some(held) = watch.longest_hold.filter(|_| !watch.rivals.iter().any(is_rigid)) else { return Ok(()) };
        check(began.max(watch.stuck_until), held, "perhaps held for another")
    }

    /// The time that its own ask and the offers to slow or absent rivals may take, in a lull that began at `since`.
    fn offers(&self, record: &Record, role: usize, since: Duration) -> Duration {
        let me = &record.roles[role];
        // An offer that lapses earns it twice the time that it was away. If that was under half a think, a second lapses.
        let (think, asked) = (record.think(me), record.asked(me));
        let thinks = think * 2 + if asked.has_line() && think > asked.pickup { think / 2 } else { Duration::ZERO };
        // A group begins a tick after it has accepted.
        let own = thinks + record.frame() * if record.together(me) > 1 { 3 } else { 2 };
        let others = self.roles[role].rivals.iter().filter(|&&rival| rival != role).map(|&rival| {
            let (watch, rival) = (&self.roles[rival], &record.roles[rival]);
            let asked = record.asked(rival);
            if !asked.has_line() || watch.slow_until <= since {
                return Duration::ZERO;
            }
            // One that has come back late may be given twice as long as it was away.
            let absence = (watch.longest_absence + record.think(rival)).min(asked.lease);
            absence * 2 + asked.pickup + record.frame() * 2
        });
        // With no line, room must lie free for long enough that all who ask often can see it.
        let all_line_up = self.roles[role].rivals.iter().all(|&rival| record.asked(&record.roles[rival]).has_line());
        own + others.sum::<Duration>() + if all_line_up { Duration::ZERO } else { bounds::OFTEN * 2 }
    }

    /// Until when a waiter lacks something, among the role's competitors, theirs, and so on. Its own better moves count.
    fn lacking_until(&self, scene: &Scene, role: usize, waiters: u128) -> Duration {
        let (mut found, mut done, mut until) = (1_u128 << role, 0, Duration::ZERO);
        while found != done && until < NEVER {
            let waiter = (found & !done).trailing_zeros() as usize;
            if scene.roles[waiter].hold.is_some() {
                return NEVER;
            }
            done |= 1 << waiter;
            let me = &scene.record.roles[waiter];
            if scene.record.together(me) > 1
                && scene.record.partners(me).filter(|it| waiters & 1 << it != 0).count() < scene.record.together(me)
            {
                continue;
            }
            until = me.enemy.moves.iter().map(|it| room_from(scene, waiter, it)).fold(until, Duration::max);
            found |= self.roles[waiter].competitors & waiters;
        }
        until
    }
}

/// When a waiter could start, if nobody does anything. A group surely could once enough ask, and any of them would do.
fn could_start_from(scene: &Scene, role: usize) -> Duration {
    let (record, me) = (scene.record, &scene.record.roles[role]);
    let times = |role: usize| {
        let moves = record.roles[role].enemy.moves.iter();
        moves.map(move |it| room_from(scene, role, it).max(own_delays(scene, role, it)))
    };
    if record.together(me) == 1 {
        return times(role).min().unwrap_or(NEVER);
    }
    let asking = record.partners(me).filter(|&partner| scene.roles[partner].stance == Stance::Asking);
    if asking.clone().count() < record.together(me) { NEVER } else { asking.flat_map(times).max().unwrap() }
}

/// When the pools and any shared cooldown will admit a move, or a whole group of it, if nobody does anything.
fn room_from(scene: &Scene, role: usize, choice: &Move) -> Duration {
    let (record, me) = (scene.record, &scene.record.roles[role]);
    let is_shared = matches!(record.cooldown(choice), Some((_, Scope::Shared, _)));
    let mut from = if is_shared { scene.cooldown(role, choice).maybe } else { Duration::ZERO };
    let together = record.together(me) as u32;
    for &at in &record.source(me, choice).path {
        let (pool, rules) = (&scene.pools[at], &record.limits[at].rules);
        let spare = u32::from(rules.capacity).checked_sub(pool.used + u32::from(record.cost(me, choice)) * together);
        let has_slot =
            rules.slots.is_empty() || (rules.slots.bits() & !pool.slots & choice.accepts()).count_ones() >= together;
        let Some(spare) = spare.filter(|_| has_slot) else { return NEVER };
        from = from.max(pool.shut.maybe);
        if pool.is_short(&record.limits[at]) {
            continue;
        }
        let refilled = pool.refills.iter().rev().nth(spare as usize).map(|(_, back)| back.maybe);
        from = from.max(pool.closed.maybe).max(refilled.unwrap_or_default());
    }
    from
}

/// When its cooldown and its reissue delay are over.
fn own_delays(scene: &Scene, role: usize, choice: &Move) -> Duration {
    scene.cooldown(role, choice).maybe.max(scene.roles[role].reissue.maybe)
}

/// Whether the designer asked that nobody pass the head of the line.
fn is_single_file(record: &Record, role: &Role) -> bool {
    record.path(role).any(|limit| limit.rules.look_ahead.waiters == 0)
}

/// Whether an attack by one can delay an attack by the other.
fn competes(record: &Record, one: &Role, other: &Role) -> bool {
    let mut pairs = one.repertoire().flat_map(|mine| other.repertoire().map(move |theirs| (mine, theirs)));
    let common = || one.path.iter().filter(|at| other.path.contains(at)).map(|&at| &record.limits[at].rules);
    let is_scarce = common().any(|rules| {
        rules.capacity < u16::MAX
            || rules.pressure.is_some()
            || [rules.gaps.grant, rules.gaps.release] != [Delay::NONE; 2]
    });
    is_scarce
        || one.shares_tree(other) && (is_single_file(record, one) || is_single_file(record, other))
        || pairs.any(|(mine, theirs)| {
            common().any(|rules| rules.slots.bits() & mine.accepts() & theirs.accepts() != 0)
                || mine.cooldown == theirs.cooldown && matches!(record.cooldown(mine), Some((_, Scope::Shared, _)))
        })
}
