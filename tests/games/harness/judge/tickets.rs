//! Was this attack allowed to begin, and was that one allowed to be taken away?

use std::time::Duration;

use combat_tokens::{End, Scope};

use super::Fault;
use super::scene::{Hold, Scene, bit};
use crate::harness::game::{Move, Via};
use crate::harness::record::{Deed, Ending, Stance};

/// A frame is a whole number of nanoseconds, so a second's frames may add up to a little less than a second.
const ROUNDING: Duration = Duration::from_micros(100);

type Checked = Result<(), (Fault, String)>;

pub fn check(scene: &Scene, role: usize, deed: Deed) -> Checked {
    let enemy = &scene.record.roles[role].enemy;
    match (deed, scene.roles[role].hold, &enemy.follow_up) {
        (Deed::Starts { choice, slot }, ..) => {
            has_room(scene, role, &enemy.moves[choice], slot)?;
            has_waited(scene, role, &enemy.moves[choice])
        }
        (Deed::FollowsUp { slot }, Some(opener), Some(next)) => {
            has_room(scene, role, next, slot)?;
            if next.cooldown == opener.choice.cooldown {
                return Ok(());
            }
            is_over(scene, scene.cooldown(role, next).surely, Fault::Cooldown, "its follow-up's cooldown")
        }
        (Deed::Reaches, Some(opener), Some(next)) => {
            let keeps_slot = next.slots.is_none_or(|slots| slots.bits() & bit(opener.slot) != 0);
            let stays = enemy.pool_of(next) == opener.source.pool;
            if u32::from(next.cost) <= opener.cost && keeps_slot && stays && next.cooldown.is_none() {
                return Err((Fault::DroppedCombo, "its follow-up needed nothing more, and was not held".into()));
            }
            Ok(())
        }
        (Deed::Ends(Ending::Lost(reason)), Some(hold), _) if !may_lose(scene, role, hold, reason) => {
            Err((Fault::BrokenOff, format!("it lost its ticket after {:?}, as {reason:?}", scene.now - hold.since)))
        }
        _ => Ok(()),
    }
}

fn has_room(scene: &Scene, role: usize, choice: &Move, slot: Option<u8>) -> Checked {
    let (record, opener) = (scene.record, scene.roles[role].hold);
    let cost = u32::from(record.cost(&record.roles[role], choice));
    for &at in &record.source(&record.roles[role], choice).path {
        let opener = opener.filter(|opener| opener.source.path.contains(&at));
        let (own_cost, own_slot) = opener.map_or((0, 0), |opener| (opener.cost, bit(opener.slot)));
        let (pool, rules) = (&scene.pools[at], &record.limits[at].rules);
        let used = pool.used - own_cost + cost;
        let capacity = u32::from(rules.capacity) + headroom(scene, role, at);
        if used > capacity && cost > own_cost {
            return Err((Fault::Overflow, format!("it took pool {at} to {used} of {capacity}")));
        }
        let away = pool.refills.iter().filter(|(since, back)| *since < scene.now && back.surely > scene.now + ROUNDING);
        // An offer may date from when the pool was short, or from before an urgent attack came and went.
        let most = u32::from(rules.capacity) + u32::from(rules.headroom);
        if cost > own_cost && rules.minimum == 0 && used + away.count() as u32 > most {
            return Err((Fault::Refill, format!("it took units of pool {at} that had not come back")));
        }
        let free = rules.slots.bits() & !(pool.slots & !own_slot);
        if !rules.slots.is_empty() && bit(slot) & free & choice.accepts() == 0 {
            return Err((Fault::Slot, format!("it took slot {slot:?} of pool {at}, where {free:#b} were free")));
        }
    }
    Ok(())
}

/// The headroom that may be in use once a role has begun: all if it is urgent, or else what may have passed its offer.
fn headroom(scene: &Scene, role: usize, at: usize) -> u32 {
    let (record, seen) = (scene.record, &scene.roles[role]);
    let headroom = record.limits[at].rules.headroom.into();
    if record.roles[role].enemy.urgent && seen.hold.is_none() {
        return headroom;
    }
    let asked_at = if seen.stance == Stance::Aside { scene.now } else { seen.asked_at };
    let urgent = record.roles.iter().zip(&scene.roles).filter(|(role, _)| role.enemy.urgent);
    let since = urgent.filter_map(|(_, seen)| seen.hold).filter(|hold| hold.since >= asked_at);
    since.filter(|hold| hold.source.path.contains(&at)).map(|hold| hold.cost).sum::<u32>().min(headroom)
}

fn has_waited(scene: &Scene, role: usize, choice: &Move) -> Checked {
    let me = &scene.record.roles[role];
    let (cost, is_joining) = (u32::from(scene.record.cost(me, choice)), scene.is_joining(role));
    for &at in &scene.record.source(me, choice).path {
        let pool = &scene.pools[at];
        is_over(scene, pool.shut.surely, Fault::Gap, "a shut")?;
        if me.enemy.urgent || pool.was_short || is_joining {
            continue;
        }
        is_over(scene, pool.closed.surely, Fault::Gap, "a pause in its pools")?;
        if let Some(pressure) = scene.record.limits[at].rules.pressure.filter(|_| !pool.was_rushed) {
            // Starts in one frame have no order, so the heaviest of them may have been the one to fill the meter.
            let decay = Duration::from(pressure.decay);
            let drained = pool.drained.surely.max(scene.now) + decay * cost;
            if drained >= scene.now + decay * (u32::from(pressure.high) + cost.max(pool.heaviest)) {
                return Err((Fault::Gap, format!("it began with the meter of pool {at} full")));
            }
        }
    }
    if !is_joining || !matches!(scene.record.cooldown(choice), Some((_, Scope::Shared, _))) {
        is_over(scene, scene.cooldown(role, choice).surely, Fault::Cooldown, "its cooldown")?;
    }
    is_over(scene, scene.roles[role].reissue.surely, Fault::Cooldown, "its reissue delay")
}

fn is_over(scene: &Scene, until: Duration, fault: Fault, what: &str) -> Checked {
    if scene.now + ROUNDING < until {
        return Err((fault, format!("it began {:?} before the end of {what}", until - scene.now)));
    }
    Ok(())
}

fn may_lose(scene: &Scene, role: usize, hold: Hold, reason: Option<End>) -> bool {
    let (record, role) = (scene.record, &scene.record.roles[role]);
    let age = scene.now - hold.since + ROUNDING;
    let mut steals = record.path(role).filter_map(|limit| limit.rules.steal);
    let mut interrupting =
        hold.source.path.iter().filter(|&&at| record.limits[at].rules.interrupt && !role.enemy.urgent);
    let is_interrupted = interrupting.any(|at| record.roles.iter().any(|it| it.enemy.urgent && it.path.contains(at)));
    match reason {
        // A ring may move its creatures on as it likes.
        _ if role.is_position => true,
        Some(End::Expired) => age >= hold.source.lease,
        Some(End::Stolen) => !hold.locked && (is_interrupted || steals.any(|steal| age >= steal.after.into())),
        Some(End::PoolRemoved) => {
            !hold.locked && scene.pools[record.index(hold.source.pool)].replaced_at == Some(scene.now)
        }
        Some(End::Unsupported) => matches!(role.enemy.via, Via::Ring(_)) && (!hold.locked || hold.frozen),
        _ => false,
    }
}
