//! Each setup shows the rules that it is there for.

use combat_tokens::{Lane, Status};

use super::{SEEDS, first_room, play_on, records};
use crate::clock::{frames, millis};
use crate::creature::LUNGE;
use crate::enemy::{Deed, Enemy, State};
use crate::record::{Activity, Mark, Moment, Record, Timeline};

pub fn timeline(record: &Record) -> &Timeline {
    record.timeline.as_ref().unwrap()
}

fn marks(records: &[Record], mark: Mark) -> u64 {
    records.iter().filter_map(|record| record.marks.get(&mark)).sum()
}

fn peaks(record: &Record) -> Vec<u16> {
    record.gauges.iter().map(|gauge| gauge.peak).collect()
}

fn assert_attacks(records: &[Record], names: &[&str]) {
    for name in names {
        assert!(records.iter().any(|record| record.attacks.contains_key(name)), "no {name}");
    }
}

pub fn is_start(moment: &Moment) -> bool {
    matches!(moment.deed, Deed::Began(_))
}

pub fn begins(moment: &Moment, name: &str) -> bool {
    matches!(moment.deed, Deed::Began(attack) if attack.name == name)
}

/// What the enemy was doing just before it suffered this.
fn doing(record: &Record, moment: &Moment) -> Activity {
    let late = u32::from(matches!(moment.deed, Deed::Stolen | Deed::Expired));
    timeline(record).activities[moment.seat][(moment.frame - late) as usize]
}

/// The frames from each `first` to the next `then` in a later frame. There must be some.
pub fn delays(
    records: &[Record],
    first: impl Fn(&Record, &Moment) -> bool,
    then: impl Fn(&Moment, &Moment) -> bool,
) -> Vec<u32> {
    let mut delays = Vec::new();
    for record in records {
        let moments = &timeline(record).moments;
        for from in moments.iter().filter(|moment| first(record, moment)) {
            let next = moments.iter().find(|to| to.frame > from.frame && then(from, to));
            delays.extend(next.map(|to| to.frame - from.frame));
        }
    }
    assert!(!delays.is_empty());
    delays.sort_unstable();
    delays
}

/// The least frames between two of one attack by one enemy, in one life, among these seats.
fn least_between(records: &[Record], attack: &str, seats: impl Fn(usize) -> bool) -> u32 {
    let is_attack = |moment: &Moment| begins(moment, attack) && seats(moment.seat);
    let same_life = |record: &Record, from: &Moment| {
        let mut later = timeline(record).moments.iter().filter(|to| to.seat == from.seat && to.frame > from.frame);
        later.find(|to| is_attack(to) || to.deed == Deed::Killed).is_some_and(is_attack)
    };
    delays(
        records,
        |record, from| is_attack(from) && same_life(record, from),
        |from, to| is_attack(to) && to.seat == from.seat,
    )[0]
}

#[test]
fn with_no_limit_all_five_wolves_attack_at_once() {
    assert!(records("--setup none").iter().all(|record| peaks(record) == [5]));
}

#[test]
fn wolves_lose_tickets_to_theft_and_expiry_but_never_locked_ones() {
    let records = records("--setup pack");
    assert!(records.iter().all(|record| peaks(record) == [2]));
    assert!(marks(&records, Mark::Stolen) > 0 && marks(&records, Mark::Expired) > 0);
    for record in &records {
        for loss in timeline(record).moments.iter().filter(|moment| matches!(moment.deed, Deed::Stolen | Deed::Expired))
        {
            assert_eq!(doing(record, loss), Activity::Attacking, "{loss:?}");
        }
    }
}

#[test]
fn a_duel_pauses_after_each_attack_and_for_longer_after_a_stagger() {
    let records = records("--setup duel");
    let after_attack = delays(&records, |_, end| matches!(end.deed, Deed::Hit | Deed::Missed), |_, to| is_start(to));
    assert!(after_attack[0] >= frames(millis(400)));
    assert!(after_attack[after_attack.len() / 2] > after_attack[0] + 2, "the gap is drawn from a range");
    let cut_short = |record: &Record, blow: &Moment| {
        blow.deed == Deed::Staggered && matches!(doing(record, blow), Activity::Attacking | Activity::Locked)
    };
    assert!(delays(&records, cut_short, |_, to| is_start(to))[0] >= frames(millis(1_200)));
}

#[test]
fn a_crowded_knight_shoves_without_a_ticket() {
    let records = records("--setup duel");
    assert!(marks(&records, Mark::Shoved) > 0);
    for record in &records {
        for shove in timeline(record).moments.iter().filter(|moment| moment.deed == Deed::Shoved) {
            assert_eq!(doing(record, shove), Activity::Waiting);
        }
    }
}

#[test]
fn the_ogre_and_the_imps_fall_back_while_their_best_attacks_cool() {
    let records = records("--setup boss");
    assert_attacks(&records, &["slam", "swipe", "leap", "claw"]);
    assert!(least_between(&records, "slam", |_| true) >= frames(millis(7_000)));
    assert!(delays(&records, |_, from| begins(from, "leap"), |_, to| begins(to, "leap"))[0] >= frames(millis(3_000)));
}

#[test]
fn the_ogre_goes_before_a_crowd_of_imps() {
    for record in records("--setup boss --agents 20") {
        let (ogre, imps) = record.rows.split_first().unwrap();
        assert!(imps.iter().all(|imp| ogre.longest_wait < imp.longest_wait), "{:?}", record.rows);
    }
}

#[test]
fn two_players_share_the_level_cap_and_each_gets_grace_after_a_hit() {
    let records = records("--setup coop");
    assert!(records.iter().all(|record| peaks(record) == [3, 2, 2]));
    let hit = |_: &Record, moment: &Moment| moment.deed == Deed::Hit;
    let grace = frames(millis(600));
    assert!(delays(&records, hit, |from, to| is_start(to) && to.target == from.target)[0] >= grace);
    assert!(delays(&records, hit, |from, to| is_start(to) && to.target != from.target)[0] < grace);
}

#[test]
fn the_ramp_rises_each_quarter_and_pressure_forces_breathers() {
    for record in records("--setup ramp") {
        let Timeline { usage, activities, .. } = timeline(&record);
        let quarters =
            usage.chunks(usage.len() / 4).map(|quarter| quarter.iter().map(|&(used, _)| used).max().unwrap());
        assert_eq!(quarters.collect::<Vec<_>>(), [1, 2, 3, 4]);

        let waiting = |frame: usize| activities.iter().filter(|row| row[frame] == Activity::Waiting).count();
        let lulls: Vec<_> = (0..usage.len()).map(|frame| usage[frame].0 == 0 && waiting(frame) >= 4).collect();
        assert!(lulls.windows(frames(millis(1_000)) as usize).any(|second| second.iter().all(|&lull| lull)));
    }
}

#[test]
fn knights_lunge_only_from_where_the_player_can_see_them() {
    let mut lunges = 0;
    for seed in SEEDS {
        let mut in_view = Vec::new();
        let fight = play_on(1, &format!("--setup ramp --seconds 60 --seed {seed}"), |fight| {
            let player = &fight.rooms[0].players[0];
            let seen = |enemy: &&Enemy| player.facing.dot((enemy.at - player.at).normalize_or_zero()) > 0.5;
            let enemies = fight.world.query_mut::<&Enemy>().into_iter();
            in_view.push(enemies.filter(seen).map(|enemy| enemy.seat).collect::<Vec<_>>());
        });
        for lunge in timeline(&first_room(fight)).moments.iter().filter(|moment| moment.deed == Deed::Began(&LUNGE)) {
            // It asked in the frame before, from where the frame before that had left it.
            assert!(in_view[lunge.frame as usize - 2].contains(&lunge.seat), "{lunge:?}");
            lunges += 1;
        }
    }
    assert!(lunges > 0);
}

#[test]
fn grunts_follow_their_orders_and_cool_between_grenades() {
    let records = records("--setup grunts");
    assert_attacks(&records, &["burst", "grenade", "advance"]);
    for record in &records {
        assert_eq!(peaks(record), [4, 2, 2]);
        assert!(record.posts.contains_key("cover") && record.posts.contains_key("standoff"));
    }
    assert!(least_between(&records, "grenade", |seat| seat != 0) >= frames(millis(6_000)));
    assert!(
        (frames(millis(2_000))..frames(millis(5_000))).contains(&least_between(&records, "grenade", |seat| seat == 0))
    );
}

#[test]
fn grunts_bark_one_at_a_time() {
    let records = records("--setup grunts");
    assert!(
        delays(&records, |_, from| from.deed == Deed::Barked, |_, to| to.deed == Deed::Barked)[0]
            >= frames(millis(1_500))
    );
}

#[test]
fn creatures_attack_from_their_own_places_in_the_ring_and_hand_them_back() {
    let records = SEEDS.map(|seed| {
        first_room(play_on(1, &format!("--setup ring --seed {seed}"), |fight| {
            let mut places = Vec::new();
            for enemy in fight.world.query_mut::<&Enemy>() {
                match enemy.state {
                    State::Closing(_) => assert!(enemy.post.is_some()),
                    State::Swinging(..) => {
                        assert!(matches!(fight.arbiter.status(enemy.agent, Lane::POSITION), Status::Refused(_)))
                    }
                    _ => {}
                }
                assert!(enemy.post.is_none_or(|post| !places.contains(&post.at)));
                places.extend(enemy.post.map(|post| post.at));
            }
        }))
    });
    assert_attacks(&records, &["charge", "thrust", "swing"]);
    assert!(marks(&records, Mark::Stolen) > 0);
    assert!(records.iter().all(|record| record.gauges[1].peak == 12 && record.posts.contains_key("circling")));
}

#[test]
fn raiders_take_a_flank_each_and_a_forgotten_one_lapses_in_three_seconds() {
    let records = records("--setup flanks");
    assert!(records.iter().all(|record| peaks(record) == [2, 1, 1]));
    assert_attacks(&records, &["cut", "shot"]);
    let lapses = delays(
        &records,
        |_, from| from.deed == Deed::Staggered,
        |from, to| to.deed == Deed::Expired && to.seat == from.seat,
    );
    assert_eq!(lapses[0], frames(millis(3_000)));
}
