//! Does everyone get to attack?

use std::time::Duration;

use combat_tokens::{Grant, Order, Scope};

use super::{Fault, Verdict, bounds};
use crate::harness::game::Via;
use crate::harness::record::{Deed, Ending, Fact, Record};

/// A wait runs from wanting an attack to finishing one: a turn that is lost does not end it.
pub fn nobody_starves(record: &Record) -> Result<(), Verdict> {
    for role in 0..record.roles.len() {
        let Some(patience) = bounds::patience(record, role) else { continue };
        let check = |since: Option<Duration>, at| match since {
            Some(since) if at - since > patience => {
                let detail = format!("it finished no attack from {since:.1?}, and may wait {patience:.1?}");
                Err(Verdict { fault: Fault::Starved, role, at, detail })
            }
            _ => Ok(()),
        };
        let mut since = None;
        for entry in &record.log {
            match entry.fact {
                Fact::Deed(who, Deed::Wants) if who == role => since = Some(entry.at),
                Fact::Deed(who, Deed::Ends(Ending::Released)) if who == role => check(since.take(), entry.at)?,
                _ => {}
            }
        }
        check(since, record.end)?;
    }
    Ok(())
}

/// Under `Order::Fair`, a cast of equal enemies that ask every frame, and that nothing befalls, stays within a turn.
/// On the spot, the designer has chosen to let call order decide who gets a unit that nobody is waiting for.
pub fn equals_keep_level(record: &Record) -> Result<(), Verdict> {
    let Some(first) = record.roles.first() else { return Ok(()) };
    let (asked, enemy) = (record.asked(first), &first.enemy);
    let has_luck = first
        .repertoire()
        .filter_map(|it| record.cooldown(it))
        .any(|it| it.1 == Scope::Personal && it.2.min != it.2.max);
    let is_steady = enemy.sway == 0 && enemy.gives_up_after.is_none() && enemy.follow_up.is_none() && !has_luck;
    let applies = asked.grant == Grant::AtTick
        && asked.order == Order::Fair
        && record.think(first) == record.frame()
        && is_steady
        && !enemy.urgent
        && bounds::shuffle(record, first).is_zero()
        && enemy.moves.len() == 1
        && !matches!(enemy.via, Via::Ring(_))
        && record.roles.iter().all(|role| role.enemy == *enemy)
        && !record
            .log
            .iter()
            .any(|entry| matches!(entry.fact, Fact::Deed(_, Deed::Suffers(_))) || entry.fact.is_disturbance());
    let mut turns = vec![0; record.roles.len()];
    for (index, entry) in record.log.iter().enumerate().filter(|_| applies) {
        if let Fact::Deed(role, Deed::Starts { .. }) = entry.fact {
            turns[role] += 1;
        }
        let ends_frame = record.log.get(index + 1).is_none_or(|next| next.at > entry.at);
        let most = turns.iter().max().unwrap();
        if let Some(role) = turns.iter().position(|count| ends_frame && count + 1 < *most) {
            return Err(Verdict { fault: Fault::Uneven, role, at: entry.at, detail: format!("turns: {turns:?}") });
        }
    }
    Ok(())
}
