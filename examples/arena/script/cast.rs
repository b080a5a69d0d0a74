//! The `[game]` section of a file, which the library leaves to the game. The arena keeps its cast there.

use std::collections::BTreeMap;

use combat_tokens::{Span, encounter};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Value};

use crate::clock::millis;
use crate::creature::{Attack, Creature};
use crate::room::ROOM_SIZE;

pub const MAX_PLAYERS: u16 = 4;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `cast`")]
pub struct Game {
    pub about: Option<Line>,
    pub players: Option<Count<MAX_PLAYERS>>,
    /// No new attack on a player for this long after a hit.
    #[serde(default)]
    pub grace: Span,
    pub cast: Spanned<Vec<Part>>,
    /// By the attack's name.
    #[serde(default)]
    pub moves: BTreeMap<Spanned<String>, Move>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `kind` and an `attack`")]
pub struct Part {
    kind: Line,
    pub attack: Spanned<String>,
    /// What it asks for once the player has hit it.
    pub counter: Option<Spanned<String>>,
    count: Option<Count<{ ROOM_SIZE as u16 }>>,
    weight: Option<Count<{ u16::MAX }>>,
    health: Option<Count<255>>,
    speed: Option<Metres>,
    standoff: Option<Metres>,
    recovery: Option<Span>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `reach` or a `swing`")]
pub struct Move {
    reach: Option<Metres>,
    swing: Option<Span>,
    /// The next blow of a combo.
    pub then: Option<Spanned<String>>,
}

impl Game {
    pub fn read(text: &str) -> Result<Self, toml::de::Error> {
        #[derive(Deserialize)]
        struct File {
            game: Option<Game>,
        }
        let mut file = DeTable::parse(text)?;
        lower_keys(file.get_mut());
        let missing =
            "the arena needs a cast, such as: game.cast = [{ kind = \"wolf\", count = 5, attack = \"bite\" }]";
        File::deserialize(toml::Deserializer::from(file))?.game.ok_or_else(|| toml::de::Error::custom(missing))
    }
}

/// Keys may be in any case, as in the rest of the file. Ours are single words, so separators do not arise.
fn lower_keys(table: &mut DeTable<'_>) {
    for (mut key, mut value) in std::mem::take(table) {
        let lower = key.get_ref().trim().to_lowercase();
        // One that is given twice keeps its spelling, and so is refused as unknown.
        if !table.contains_key(lower.as_str()) {
            *key.get_mut() = lower.into();
        }
        let values = match value.get_mut() {
            DeValue::Array(list) => list.iter_mut().map(Spanned::get_mut).collect(),
            single => vec![single],
        };
        for value in values {
            if let DeValue::Table(inner) = value {
                lower_keys(inner);
            }
        }
        table.insert(key, value);
    }
}

impl Part {
    pub fn count(&self) -> usize {
        self.count.map_or(1, |count| count.0.into())
    }

    /// In a ring's grid.
    pub fn weight(&self) -> u16 {
        self.weight.map_or(4, |weight| weight.0)
    }

    pub fn creature(&self) -> Creature {
        Creature {
            name: self.kind.0.clone().leak(),
            health: self.health.map_or(2, |health| health.0 as u8),
            speed: self.speed.map_or(3.0, |speed| speed.0),
            standoff: self.standoff.map_or(4.0, |standoff| standoff.0),
            recovery: self.recovery.map_or(millis(1_000), Into::into),
        }
    }
}

impl Move {
    pub fn attack(&self, name: &'static str, cost: u16, then: Option<encounter::Attack>) -> Attack {
        let (reach, swing) = (self.reach.map_or(1.5, |reach| reach.0), self.swing.map_or(millis(900), Into::into));
        Attack { name, cost, reach, swing, then }
    }
}

/// From 1 to `MAX`.
#[derive(Clone, Copy)]
pub struct Count<const MAX: u16>(pub u16);

/// Or metres a second.
#[derive(Clone, Copy)]
struct Metres(f32);

pub struct Line(pub String);

/// A number, with or without quotes.
fn number<'de, D: Deserializer<'de>>(text: D, fits: fn(f64) -> bool, expected: &str) -> Result<f64, D::Error> {
    let value = Value::deserialize(text)?;
    let number =
        value.as_float().or(value.as_integer().map(|it| it as f64)).or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|&number| fits(number)).ok_or_else(|| D::Error::custom(format!("found {value}, expected {expected}")))
}

impl<'de, const MAX: u16> Deserialize<'de> for Count<MAX> {
    fn deserialize<D: Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
        let fits = |number: f64| number.fract() == 0.0 && (1.0..=MAX.into()).contains(&number);
        number(text, fits, &format!("a whole number from 1 to {MAX}")).map(|count| Self(count as u16))
    }
}

impl<'de> Deserialize<'de> for Metres {
    fn deserialize<D: Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
        let fits = |number| (0.0..=100.0).contains(&number);
        number(text, fits, "a number of metres from 0 to 100, with no unit").map(|metres| Self(metres as f32))
    }
}

impl<'de> Deserialize<'de> for Line {
    fn deserialize<D: Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
        let line = String::deserialize(text)?.trim().to_string();
        // XML has no way to write these, and the picture shows the text.
        let is_plain =
            !line.is_empty() && !line.contains(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'));
        if is_plain { Ok(Self(line)) } else { Err(D::Error::custom("expected one line of text")) }
    }
}
