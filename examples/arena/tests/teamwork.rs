//! Combos, retaliation, a minimum and a pincer, as the player meets them.

use super::mechanics::{begins, delays, is_start, timeline};
use super::records;
use crate::clock::{frames, millis};
use crate::enemy::Deed;
use crate::record::{Activity, Moment, Record};

fn is_busy(activity: Activity) -> bool {
    matches!(activity, Activity::Attacking | Activity::Locked)
}

/// How many of these seats attack, in each frame.
fn attackers(record: &Record, seats: std::ops::Range<usize>) -> Vec<usize> {
    let rows = &timeline(record).activities[seats];
    (0..rows[0].len()).map(|frame| rows.iter().filter(|row| is_busy(row[frame])).count()).collect()
}

#[test]
fn a_jab_that_lands_goes_straight_on_to_a_cross_and_a_hook_waits_only_for_room() {
    let (mut crosses, mut hooks) = (0, 0);
    for record in records("--setup melee") {
        for seat in 0..record.rows.len() {
            let own: Vec<_> = timeline(&record).moments.iter().filter(|moment| moment.seat == seat).collect();
            for turn in own.windows(4).filter(|turn| begins(turn[0], "jab") && turn[2].deed == Deed::Hit) {
                match turn[3].deed {
                    Deed::Chained(next) => assert_eq!((next.name, turn[3].frame), ("cross", turn[2].frame + 1)),
                    blow => assert!(matches!(blow, Deed::Staggered | Deed::Killed), "{turn:?}"),
                }
            }
        }
        (crosses, hooks) = (crosses + record.attacks["cross"], hooks + record.attacks["hook"]);
    }
    assert!(crosses > 30 && (crosses / 4..crosses).contains(&hooks), "{hooks} hooks after {crosses} crosses");
}

#[test]
fn the_brawler_that_the_player_hits_fights_back_as_soon_as_it_can_stand() {
    let answers = |command| {
        let is_hit = |_: &Record, moment: &Moment| moment.deed == Deed::Staggered;
        delays(&records(command), is_hit, |hit, to| to.seat == hit.seat && begins(to, "riposte"))
    };
    let (urgent, in_line) = (answers("--setup melee"), answers("--setup melee --difficulty easy"));
    // The stagger, and a frame each to rise, to ask and to take the offer.
    let at_once = frames(millis(700)) + 3;
    assert!(urgent.len() > 10 && urgent[urgent.len() - 1] <= at_once, "{urgent:?}");
    assert!(in_line[in_line.len() / 2] > 2 * at_once, "{in_line:?}");
}

#[test]
fn only_a_riposte_takes_the_player_past_the_capacity() {
    let peak = |command| records(command).iter().map(|record| record.gauges[0].peak).max();
    assert_eq!((peak("--setup melee"), peak("--setup melee --difficulty easy")), (Some(4), Some(3)));
}

#[test]
fn with_a_minimum_someone_is_always_shooting() {
    let longest_lulls = |command| {
        records(command).map(|record| {
            let guns = attackers(&record, 0..3);
            assert_eq!(guns.iter().max(), Some(&2));
            guns.split(|&guns| guns > 0).skip(1).map(|lull| lull.len() as u32).max().unwrap()
        })
    };
    // Three gunners who rest for 3 s cannot keep it up unless they are pressed.
    let (kept, dropped) = (longest_lulls("--setup shooter"), longest_lulls("--setup shooter --difficulty easy"));
    assert!(kept.iter().all(|&lull| lull <= 3), "{kept:?}");
    assert!(dropped.iter().all(|&lull| lull >= frames(millis(1_000))), "{dropped:?}");
}

#[test]
fn raiders_set_off_in_pairs_in_one_frame() {
    for record in records("--setup shooter") {
        let rushes: Vec<_> = timeline(&record).moments.iter().filter(|it| is_start(it) && it.seat >= 3).collect();
        assert!(rushes.len() >= 6 && attackers(&record, 3..6).into_iter().max() == Some(2));
        assert!(rushes.chunk_by(|a, b| a.frame == b.frame).all(|group| group.len() == 2), "{rushes:?}");
    }
}
