//! The end of the report: each kind of enemy's share of the fight, and what never happened.

use std::io::{self, Write};
use std::time::Duration;

use crate::clock::{frames, seconds};
use crate::fight::Fight;
use crate::record::Row;
use crate::watch::Causes;

/// A shorter lull is a breather.
const SILENCE: Duration = Duration::from_secs(5);

/// The rows of each kind of enemy, from all rooms, in the order of the cast.
pub fn kinds(fight: &Fight) -> Vec<(&'static str, Vec<&Row>)> {
    let mut kinds = Vec::<(_, Vec<_>)>::new();
    for row in fight.rooms.iter().flat_map(|room| &room.record.rows) {
        match kinds.iter_mut().find(|(kind, _)| *kind == row.kind) {
            Some((_, rows)) => rows.push(row),
            None => kinds.push((row.kind, vec![row])),
        }
    }
    kinds
}

/// `attacks` are all that the setup names. The causes are those seen in the first room.
pub fn print(out: &mut impl Write, fight: &Fight, attacks: &[String]) -> io::Result<()> {
    let (room, mut warnings) = (&fight.rooms[0], Vec::new());
    let why = |causes: Option<&Causes>| match causes.map(Causes::commonest) {
        Some(Some(cause)) => format!("Most often, {cause}."),
        Some(None) => "No rule was seen in the way.".into(),
        None => "It was never asked for: see the cast, or play for longer.".into(),
    };
    let fired = |attack: &str| fight.rooms.iter().any(|room| room.record.attacks.contains_key(attack));
    for attack in attacks.iter().filter(|attack| !fired(attack)) {
        warnings.push((format!("`{attack}` never fired."), why(room.watch.attacks.get(attack.as_str()))));
    }
    for (kind, rows) in kinds(fight) {
        let starved = rows.iter().filter(|row| row.turns == 0).count();
        let what = format!("{starved} of {} `{kind}` never got a turn.", rows.len());
        warnings.extend((starved > 0).then(|| (what, why(room.watch.kinds.get(kind)))));
    }
    let silence = room.watch.longest_silence();
    if silence.frames >= frames(SILENCE) {
        let what =
            format!("The fight went silent for {:.1} s, from {:.1} s.", seconds(silence.frames), seconds(silence.from));
        warnings.push((what, why(Some(&silence.causes))));
    }
    warnings.iter().try_for_each(|(what, why)| writeln!(out, "\nWARNING: {what}\n  {why}"))
}
