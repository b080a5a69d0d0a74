//! The fight as text: a timeline for one room, a summary for many, and the figures.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use crate::args::Options;
use crate::clock::{FRAME, FRAMES_A_SECOND, seconds};
use crate::fight::{Cost, Fight};
use crate::record::{Activity, Mark, Record, Timeline};
use crate::warnings;

/// With the names and the counts, a line is under 100 characters.
const COLUMNS: usize = 75;
const COLUMNS_A_LABEL: usize = 25;

pub fn print(out: &mut impl Write, options: &Options, fight: &Fight) -> io::Result<()> {
    let Options { setup, agents, seconds, seed, .. } = options;
    let records: Vec<_> = fight.rooms.iter().map(|room| &room.record).collect();
    writeln!(out, "{}: {}", setup.name, setup.about)?;
    writeln!(
        out,
        "enemies {agents}, rooms {}, {seconds} s at {FRAMES_A_SECOND} frames a second, seed {seed}\n",
        records.len()
    )?;
    if let [record @ Record { timeline: Some(timeline), .. }] = records[..] {
        print_timeline(out, record, timeline)?;
    }
    print_limits(out, &records)?;
    print_counts(out, &records, &setup.attacks)?;
    print_kinds(out, fight)?;
    warnings::print(out, fight, &setup.attacks)?;
    print_costs(out, &fight.costs)
}

fn print_timeline(out: &mut impl Write, record: &Record, timeline: &Timeline) -> io::Result<()> {
    let frames = timeline.usage.len();
    // Each column is one frame, so that no column shows more attackers than there were at once.
    let sampled = || (0..COLUMNS).map(|column| (2 * column + 1) * frames / (2 * COLUMNS));
    let label =
        |column| format!("{:<COLUMNS_A_LABEL$}", format!("|{:.1} s", seconds((column * frames / COLUMNS) as u32)));
    let axis: String = (0..COLUMNS).step_by(COLUMNS_A_LABEL).map(label).collect();
    writeln!(out, "{:<11}{axis} turns   wait", "")?;
    for (seat, (row, activities)) in record.rows.iter().zip(&timeline.activities).enumerate() {
        let mut cells: Vec<_> = sampled().map(|frame| activity_symbol(activities[frame])).collect();
        let mut marks: Vec<_> = timeline.marks(seat).map(|(frame, mark)| (mark, frame as usize)).collect();
        marks.sort();
        marks.iter().rev().for_each(|&(mark, frame)| cells[frame * COLUMNS / frames] = mark_symbol(mark));
        let cells = String::from_iter(cells);
        writeln!(out, "{:<11}{cells} {:>5} {:>4.1} s", row.name, row.turns, seconds(row.longest_wait))?;
    }
    let (used, caps): (Vec<_>, Vec<_>) = sampled().map(|frame| timeline.usage[frame]).unzip();
    let digits: String = used.iter().map(|&units| char::from_digit(units.into(), 10).unwrap_or('+')).collect();
    let stretch = |same: &[Option<u16>]| {
        format!("{:─<width$.width$}", same[0].map_or("none".into(), |cap| cap.to_string()), width = same.len())
    };
    writeln!(out, "{:<11}{digits}", "in use")?;
    writeln!(out, "{:<11}{}\n", "cap", caps.chunk_by(PartialEq::eq).map(stretch).collect::<String>())?;

    let activities = Activity::SHOWN.map(|activity| format!("{} {}", activity_symbol(activity), activity.name()));
    let marks = record.marks.keys().map(|&mark| format!("{} {}", mark_symbol(mark), mark.name()));
    let many = digits.contains('+').then(|| "+ over 9".into());
    writeln!(out, "{}\n", activities.into_iter().chain(marks).chain(many).collect::<Vec<_>>().join("  "))
}

fn activity_symbol(activity: Activity) -> char {
    match activity {
        Activity::Other => ' ',
        Activity::Waiting => '·',
        Activity::Attacking => '▒',
        Activity::Locked => '█',
    }
}

fn mark_symbol(mark: Mark) -> char {
    match mark {
        Mark::Killed => 'x',
        Mark::Stolen => 'S',
        Mark::Expired => 'E',
        Mark::Shoved => '>',
        Mark::Staggered => '!',
        Mark::Barked => '"',
    }
}

fn line(out: &mut impl Write, name: &str, text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(out, "{name:<25} {text}")
}

/// The worst of all rooms. The first room is the largest, so it has every limit that another has.
fn print_limits(out: &mut impl Write, records: &[&Record]) -> io::Result<()> {
    for (at, gauge) in records[0].gauges.iter().enumerate() {
        let gauges = || records.iter().filter_map(|record| record.gauges.get(at));
        let peak = gauges().map(|gauge| gauge.peak).max().unwrap_or(0);
        let verdict = match (gauge.cap, gauges().map(|gauge| gauge.frames_over_cap).sum::<u32>()) {
            (None, _) => "no cap".to_string(),
            (Some(cap), 0) => format!("cap {cap}, never passed"),
            (Some(cap), frames) => format!("cap {cap}, PASSED in {frames} frames"),
        };
        line(out, &format!("Peak {}", gauge.name), format!("{peak} ({verdict})"))?;
    }
    Ok(())
}

fn print_counts(out: &mut impl Write, records: &[&Record], attacks: &[String]) -> io::Result<()> {
    let rows = || records.iter().flat_map(|record| &record.rows);
    let [fewest, median, most] = spread(rows().map(|row| row.turns));
    line(out, "Turns for each enemy", format!("{fewest} to {most}, median {median}"))?;
    let [.., longest] = spread(rows().map(|row| row.longest_wait));
    line(out, "Longest wait", format!("{:.1} s", seconds(longest)))?;
    let posts = tally(records.iter().flat_map(|record| record.posts.clone()), |post, frames| {
        format!("{post} {:.1} s", frames as f64 * FRAME.as_secs_f64())
    });
    line(out, "Time spent waiting", posts)?;
    let (fired, named) = (records.iter().flat_map(|record| &record.attacks), attacks.iter().map(|name| (&**name, 0)));
    let counts = fired.map(|(&name, &count)| (name, count)).chain(named);
    line(out, "Attacks", tally(counts, |attack, count| format!("{attack} {count}")))?;
    line(out, "Blows that landed", records.iter().map(|record| record.hits).sum::<u32>())?;
    line(
        out,
        "Along the way",
        tally(records.iter().flat_map(|record| record.marks.clone()), |mark, count| format!("{} {count}", mark.name())),
    )
}

fn print_kinds(out: &mut impl Write, fight: &Fight) -> io::Result<()> {
    warnings::kinds(fight).into_iter().try_for_each(|(kind, rows)| {
        let turns = || rows.iter().map(|row| row.turns);
        let ([fewest, _, most], [.., wait]) = (spread(turns()), spread(rows.iter().map(|row| row.longest_wait)));
        let text =
            format!("{} turns, {fewest} to {most} each; longest wait {:.1} s", turns().sum::<u32>(), seconds(wait));
        line(out, &format!("{kind} x{}", rows.len()), text)
    })
}

fn print_costs(out: &mut impl Write, costs: &[Cost]) -> io::Result<()> {
    let times = |part: fn(&Cost) -> Duration| {
        let [_, median, worst] = spread(costs.iter().map(part));
        format!("median {median:.1?}, worst {worst:.1?}")
    };
    writeln!(
        out,
        "\nReal time for each frame{}",
        if cfg!(debug_assertions) { " (a debug build: use --release)" } else { "" }
    )?;
    line(out, "  the arbiter's tick", times(|cost| cost.tick))?;
    line(
        out,
        "  the enemies' decisions",
        times(|cost| cost.decisions) + " (their calls and own logic, over all threads)",
    )
}

/// The least, the median and the greatest of one or more values.
fn spread<T: Copy + Ord>(values: impl Iterator<Item = T>) -> [T; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    [values[0], values[values.len() / 2], values[values.len() - 1]]
}

/// Adds up the counts for each key, and lists them.
fn tally<K: Copy + Ord>(counts: impl Iterator<Item = (K, u64)>, item: fn(K, u64) -> String) -> String {
    let mut totals = BTreeMap::<K, u64>::new();
    for (key, count) in counts {
        *totals.entry(key).or_default() += count;
    }
    let items: Vec<_> = totals.into_iter().map(|(key, count)| item(key, count)).collect();
    if items.is_empty() { "none".into() } else { items.join(", ") }
}
