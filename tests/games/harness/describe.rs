//! A failed game, for people: only what differs from the defaults is shown.

use std::fmt::Write;
use std::time::Duration;

use combat_tokens::{Delay, Order};

use super::game::{Move, Via};
use super::judge::{Verdict, bounds};
use super::record::{Fact, Limit, Record, Role};

/// How many entries of the log are shown.
const MOMENTS: usize = 40;

pub fn failure(record: &Record, verdict: &Verdict) -> String {
    let Verdict { fault, role, at, detail } = verdict;
    let mut text = format!("{fault:?} at {at:.3?}, {}: {detail}\n", name(&record.roles[*role]));
    let _ = writeln!(text, "{} Hz, updates {:?}, releases {:?}", record.rate, record.updates, record.releases);
    for (index, limit) in record.limits.iter().enumerate() {
        let _ = writeln!(text, "pool {index}: {}", pool(record, limit));
    }
    for (index, &(cooldown, scope, time)) in record.cooldowns.iter().enumerate() {
        let start = if record.from_end.contains(&cooldown) { " from the end" } else { "" };
        let _ = writeln!(text, "cooldown {index}: {scope:?}, {}{start}", delay(time));
    }
    let rivals = bounds::rivals(record, *role);
    for (_, role) in record.roles.iter().enumerate().filter(|(index, _)| rivals.contains(index)) {
        let _ = writeln!(text, "{}: {}", name(role), enemy(record, role));
    }
    let before = record.log.iter().rev().filter(|entry| entry.at <= *at).filter_map(|entry| match entry.fact {
        Fact::Deed(role, _) if !rivals.contains(&role) => None,
        Fact::Deed(role, deed) => Some(format!("{:>10.3?} {}: {deed:?}\n", entry.at, name(&record.roles[role]))),
        Fact::Disturbed(pool) => Some(format!("{:>10.3?} the line of {pool:?} is disturbed\n", entry.at)),
        Fact::Replaced(pool) => Some(format!("{:>10.3?} {pool:?} is replaced\n", entry.at)),
        Fact::Retired(cooldown) => Some(format!("{:>10.3?} {cooldown:?} is removed\n", entry.at)),
        Fact::Shut(pool, time) => Some(format!("{:>10.3?} {pool:?} is shut for {time:?}\n", entry.at)),
    });
    let moments: Vec<_> = before.take(MOMENTS).collect();
    text.extend(moments.into_iter().rev());
    text
}

fn name(role: &Role) -> String {
    format!("enemy {}{}", role.who, if role.is_position { "'s position" } else { "" })
}

fn delay(time: Delay) -> String {
    let (min, max) = (Duration::from(time.min), Duration::from(time.max));
    if min == max { format!("{min:?}") } else { format!("{min:?}..{max:?}") }
}

fn timed(name: &str, time: impl Into<Delay>) -> Option<String> {
    let time = time.into();
    (time != Delay::NONE).then(|| format!("{name} {}", delay(time)))
}

fn list(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn pool(record: &Record, limit: &Limit) -> String {
    let rules = &limit.rules;
    let parent = record.limits.iter().position(|other| Some(other.pool) == limit.parent);
    list([
        Some(parent.map_or(format!("{:?}", limit.grant), |parent| format!("under pool {parent}"))),
        limit.second_parent.map(|second| format!("crossing pool {}", record.index(second))),
        (limit.order != Order::Fair).then(|| format!("{:?}", limit.order)),
        (rules.look_ahead.waiters == 0).then(|| "no look-ahead".into()),
        (rules.capacity < u16::MAX).then(|| format!("capacity {}", rules.capacity)),
        (!rules.slots.is_empty()).then(|| format!("slots {:#b}", rules.slots.bits())),
        (rules.minimum > 0).then(|| format!("minimum {}", rules.minimum)),
        (rules.headroom > 0).then(|| format!("headroom {}", rules.headroom)),
        (rules.together > 1).then(|| format!("{} together", rules.together)),
        rules.interrupt.then(|| "interrupt".into()),
        timed("shuffle", Duration::from(rules.shuffle)),
        timed("lease", limit.lease),
        limit.reissue.map(|time| format!("reissue {time:?}")),
        timed("gap after grant", rules.gaps.grant),
        timed("gap after release", rules.gaps.release),
        timed("gap after revoke", rules.gaps.revoke),
        timed("gap after removal", rules.gaps.removal),
        timed("gap after expiry", rules.gaps.expiry),
        timed("refill", Duration::from(rules.refill)),
        rules.pressure.map(|it| format!("pressure {} to {} by {:?}", it.high, it.low, Duration::from(it.decay))),
        rules.steal.map(|it| format!("steal by {} after {:?}", it.margin, Duration::from(it.after))),
    ])
}

fn enemy(record: &Record, role: &Role) -> String {
    let enemy = &role.enemy;
    let via = match enemy.via {
        Via::Flanks(_) => "Flanks".into(),
        Via::Ring(it) => format!("Ring ({:?}, waits at {:?})", it.launch, it.waits_at),
        via => format!("{via:?}"),
    };
    let moves: Vec<_> = enemy.moves.iter().map(|it| choice(record, it)).collect();
    list([
        Some(format!("pool {} via {via}, {}", record.index(enemy.pool), moves.join(" else "))),
        enemy.follow_up.map(|it| format!("then {}", choice(record, &it))),
        enemy.urgent.then(|| "urgent".into()),
        timed("thinks every", enemy.thinks_every),
        timed("arrives at", enemy.arrives),
        timed("rests", enemy.rests),
        enemy.locks_after.map(|time| format!("locks after {time:?}")),
        timed("releases late by", enemy.releases_late),
        (enemy.priority != 0).then(|| format!("priority {}", enemy.priority)),
        (enemy.sway != 0).then(|| format!("sway {}", enemy.sway)),
        enemy.gives_up_after.map(|time| format!("gives up after {time:?}")),
    ])
}

fn choice(record: &Record, choice: &Move) -> String {
    let terms = list([
        Some(format!("cost {} for {:?}", choice.cost, choice.lasts)),
        choice.pool.map(|pool| format!("in pool {}", record.index(pool))),
        choice.slots.map(|slots| format!("slots {:#b}", slots.bits())),
        record.cooldown(choice).map(|(index, ..)| format!("cooldown {index}")),
    ]);
    format!("[{terms}]")
}
