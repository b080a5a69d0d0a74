//! The guarantees say that waits are bounded, and not by what. These are the judge's bounds, from the rules and the cast.

use std::time::Duration;

use combat_tokens::{Order, Scope};

use super::groups;
use crate::harness::game::{Mishap, Via, ms};
use crate::harness::record::{Deed, Fact, Record, Role};

/// How many rounds an enemy may wait. In a round it and each rival have one turn, strictly one after another.
const ROUNDS: u32 = 8;
/// How many turns an enemy takes to get one that cannot be robbed, by default.
const TURNS_UNTIL_SAFE: u32 = 5;
/// How many urgent turns may pass each ordinary one, by default.
const JUMPS: u32 = 4;
/// With no line, turns are promised to enemies that ask this often.
pub const OFTEN: Duration = ms(250);
/// How long an enemy waits for its follow-up before it releases.
pub const COMBO_WINDOW: Duration = ms(300);
/// The default lease of a locked ticket.
const LOCKED_LEASE: Duration = ms(30_000);
/// From the worst default score of a creature to the best.
const SCORES: Duration = ms(37_000);

/// The roles whose turns may delay this one's, itself included: all that a tree, a cooldown or a body links to it.
pub fn rivals(record: &Record, role: usize) -> Vec<usize> {
    let linked = |one: &Role, other: &Role| one.who == other.who || contend(record, one, other);
    let (mut found, mut rest): (Vec<_>, Vec<_>) = (0..record.roles.len()).partition(|&other| other == role);
    let mut next = 0;
    while let Some(&one) = found.get(next) {
        found.extend(rest.extract_if(.., |other| linked(&record.roles[one], &record.roles[*other])));
        next += 1;
    }
    found
}

/// Whether two roles draw on one tree or name one shared cooldown.
fn contend(record: &Record, one: &Role, other: &Role) -> bool {
    one.shares_tree(other) || share_a_cooldown(record, one, other)
}

fn share_a_cooldown(record: &Record, one: &Role, other: &Role) -> bool {
    let mut shared = one.repertoire().filter(|it| matches!(record.cooldown(it), Some((_, Scope::Shared, _))));
    shared.any(|mine| other.repertoire().any(|theirs| mine.cooldown == theirs.cooldown))
}

/// The longest that one turn of a role can keep others waiting: the offer, the attack, and each pause that follows.
pub fn turn(record: &Record, role: &Role) -> Duration {
    let enemy = &role.enemy;
    let opener = enemy.moves.iter().map(|it| it.lasts).max().unwrap_or_default();
    let attack = opener + enemy.follow_up.map_or(Duration::ZERO, |it| it.lasts + COMBO_WINDOW) + enemy.releases_late;
    let units: u32 = role.repertoire().map(|it| u32::from(record.cost(role, it))).sum();
    let pauses = record.path(role).map(|limit| {
        let rules = &limit.rules;
        let decay = rules.pressure.map_or(Duration::ZERO, |pressure| pressure.decay.into());
        let gaps = [rules.gaps.grant, rules.gaps.release].map(|gap| Duration::from(gap.max));
        gaps[0] + gaps[1] + (Duration::from(rules.refill) + decay) * units
    });
    let cooldowns = role.repertoire().filter_map(|it| record.cooldown(it)).map(|(.., time)| Duration::from(time.max));
    let asked = record.asked(role);
    let handover = if asked.has_line() { record.frame() * 2 } else { OFTEN };
    let reissue = role.repertoire().filter_map(|it| record.source(role, it).reissue).max();
    let own = record.think(role) + handover + reissue.unwrap_or_default();
    own + attack + pauses.max().unwrap_or_default() + cooldowns.max().unwrap_or_default()
}

/// How long a role may want an attack and finish none, or `None` where the guarantee makes an exception.
pub fn patience(record: &Record, role: usize) -> Option<Duration> {
    let rivals = rivals(record, role);
    let all = || rivals.iter().map(|&rival| &record.roles[rival]);
    let me = &record.roles[role];
    if !is_owed_turns(record, me) {
        return None;
    }
    let best = all().map(|rival| i64::from(rival.enemy.priority) + i64::from(rival.enemy.sway)).max()?;
    let behind = ms((best - i64::from(me.enemy.priority)) as u64);
    let scored = all().any(|rival| matches!(rival.enemy.via, Via::Ring(it) if it.waits_at.is_some()));
    let urgent = all().filter(|rival| rival.enemy.urgent).map(|rival| turn(record, rival)).max();
    let turns = all().map(|rival| turn(record, rival) + urgent.unwrap_or_default() * JUMPS);
    let round = turns.sum::<Duration>() + behind + shuffle(record, me) + me.enemy.rests;
    // It needs a safe position, and one more if its first offer of an attack lapses. Thieves pass the line, so each of
    // its turns may come only once every rival has had a safe one.
    let rounds = if is_robbed_between_thinks(record, me) { (TURNS_UNTIL_SAFE + 1) * TURNS_UNTIL_SAFE } else { ROUNDS };
    Some(round * rounds + disruption(record) + if scored { SCORES } else { Duration::ZERO })
}

/// Whether a creature's position can be stolen before it next thinks, and so before it can take the offer of an attack.
fn is_robbed_between_thinks(record: &Record, me: &Role) -> bool {
    let position = record.roles.iter().filter(|role| role.who == me.who && role.is_position);
    let mut rules = position.filter_map(|role| record.asked(role).rules.steal);
    rules.any(|steal| Duration::from(steal.after) < record.think(me))
}

/// How long one of a role's shared cooldowns may be kept for a rival with no line: until that has room, and each enemy in
/// its tree may have one more turn first. `None` if some of those never yield.
pub fn kept_for_another(record: &Record, me: &Role) -> Option<Duration> {
    let hungry =
        record.roles.iter().filter(|&other| !record.asked(other).has_line() && share_a_cooldown(record, me, other));
    let mut rounds = hungry.filter(|other| other.who != me.who).map(|other| {
        let tree = record.roles.iter().filter(|it| it.shares_tree(other));
        tree.map(|it| (!never_yields(record, it)).then(|| turn(record, it))).sum::<Option<Duration>>()
    });
    rounds.try_fold(Duration::ZERO, |longest, round| Some(longest.max(round?)))
}

/// With no line, `reissue` leaves turns to the update order.
fn never_yields(record: &Record, role: &Role) -> bool {
    role.repertoire().map(|it| record.source(role, it)).any(|it| !it.has_line() && it.reissue.is_some())
}

/// How far back a shuffle may put a role.
pub fn shuffle(record: &Record, role: &Role) -> Duration {
    record.path(role).map(|limit| limit.rules.shuffle.into()).max().unwrap_or_default()
}

/// A member of a group is owed turns if it has partners that are.
fn is_owed_turns(record: &Record, me: &Role) -> bool {
    let partners = record.partners(me).map(|other| &record.roles[other]).filter(|other| other.who != me.who);
    let keen = || partners.filter(|other| is_owed_a_place(record, other)).collect::<Vec<_>>();
    is_owed_a_place(record, me) && (record.together(me) == 1 || groups::could_form(record, me, &keen()))
}

fn is_owed_a_place(record: &Record, me: &Role) -> bool {
    let asked = record.asked(me);
    let mut tree = record.roles.iter().filter(|other| other.shares_tree(me));
    // Strict priority reaches other trees through a shared cooldown, and there everyone else has a priority of zero.
    let strict = |role: &Role, priority| if record.asked(role).order == Order::StrictPriority { priority } else { 0 };
    let outranks = |other: &Role| {
        let best = i64::from(other.enemy.priority) + i64::from(other.enemy.sway);
        strict(other, best) > strict(me, me.enemy.priority.into()) && contend(record, me, other)
    };
    let has_no_room = |it| record.source(me, it).path.iter().any(|&at| record.limits[at].rules.capacity == 0);
    if me.is_position
        || me.enemy.moves.iter().all(has_no_room)
        || me.enemy.gives_up_after.is_some()
        || record.roles.iter().any(outranks)
        || kept_for_another(record, me).is_none()
    {
        false
    } else if !asked.has_line() {
        let cost = record.cost(me, &me.enemy.moves[0]);
        let is_plain = |other: &Role| other.repertoire().all(|it| record.cost(other, it) == cost);
        let opts_out = |other: &Role| never_yields(record, other) && contend(record, me, other);
        record.think(me) <= OFTEN && tree.all(is_plain) && !record.roles.iter().any(opts_out)
    } else {
        record.think(me) <= asked.lease
    }
}

/// All the time that the game's cues may have cost anyone.
fn disruption(record: &Record) -> Duration {
    let longest_gap = |role: usize| {
        let gaps = record.path(&record.roles[role]).map(|limit| limit.rules.gaps);
        let ends = gaps.flat_map(|gaps| [gaps.revoke, gaps.removal, gaps.expiry]);
        ends.map(|gap| Duration::from(gap.max)).max().unwrap_or_default()
    };
    let costs = record.log.iter().map(|entry| match entry.fact {
        Fact::Shut(_, time) => time,
        Fact::Deed(role, Deed::Suffers(mishap)) => match mishap {
            Mishap::Flinch(time) | Mishap::Sleep(time) | Mishap::OutOfRange(time) => time + longest_gap(role),
            Mishap::Freeze => {
                record.path(&record.roles[role]).map(|it| it.lease).fold(LOCKED_LEASE, Duration::max)
                    + longest_gap(role)
            }
            Mishap::ChangeOfMind | Mishap::Respawn => longest_gap(role),
        },
        Fact::Deed(..) | Fact::Disturbed(_) | Fact::Replaced(_) | Fact::Retired(_) => Duration::ZERO,
    });
    costs.sum()
}
