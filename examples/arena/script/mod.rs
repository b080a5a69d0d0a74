//! A designer's file as a setup. The library reads its rules, and the arena its cast.

mod blame;
mod cast;
mod director;
mod limits;
mod parts;

use std::collections::BTreeMap;
use std::ops::Range;

use combat_tokens::Span;
use combat_tokens::encounter::{Design, Encounter, Owner};
use combat_tokens::kit::Squad;

use self::cast::{Game, MAX_PLAYERS};
use self::director::{Play, Scripted, Seat};
use self::parts::{Moves, Part};
use crate::director::{Role, Stage, Tokens, Trouble};
use crate::fight::new_arbiter;
use crate::room::ROOM_SIZE;
use crate::setups::Setup;

/// With room for the most players, and a squad for each enemy.
type Rules = Encounter<{ MAX_PLAYERS as usize + ROOM_SIZE }>;

/// More than a room of any file can take.
const REHEARSAL_POOLS: usize = 4_096;

struct Script {
    design: Box<Design>,
    difficulty: Option<String>,
    players: usize,
    grace: Span,
    /// One for each enemy in the cast.
    parts: Vec<Part>,
    moves: Moves,
}

/// What is wrong, and where in the text.
struct Fault(Option<Range<usize>>, String);

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        Self(error.span(), error.message().into())
    }
}

impl From<Trouble> for Fault {
    fn from(error: Trouble) -> Self {
        Self(None, error.to_string())
    }
}

/// `name` is the file's, for the report and for errors.
pub fn setup(name: &str, text: &str, difficulty: Option<&str>) -> Result<Setup, String> {
    read(name, text, difficulty).map_err(|Fault(span, why)| match span {
        Some(span) => {
            let line = text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
            format!("{name}, line {}: {why}\n  {}", line + 1, text.lines().nth(line).unwrap_or_default().trim())
        }
        None => format!("{name}: {why}"),
    })
}

fn read(name: &str, text: &str, difficulty: Option<&str>) -> Result<Setup, Fault> {
    let design = Box::new(Design::read(toml::Deserializer::parse(text)?, toml::Deserializer::parse(text)?)?);
    let game = Game::read(text)?;
    let (players, difficulty) = (game.players.map_or(1, |count| count.0.into()), difficulty.map(String::from));
    let mut script = Script { design, difficulty, players, grace: game.grace, parts: Vec::new(), moves: Vec::new() };

    // A rehearsal, to look up the cast's attacks and to count the pools that a full room takes.
    let mut arbiter = new_arbiter(1, REHEARSAL_POOLS).map_err(Trouble::from)?;
    let (mut rules, targets) = script.load(&mut arbiter)?;
    (script.parts, script.moves) = parts::read(&game, &mut rules, &mut arbiter, targets[0])?;
    let seats = script.seat(&mut rules, &targets, &mut arbiter, ROOM_SIZE)?;
    // A squad adds pools as it goes: for a member's target, and for a swing that the member is finishing.
    let in_squads = seats.iter().filter(|seat| seat.squad.is_some()).count();
    Ok(Setup {
        name: rules.difficulty().map_or(name.into(), |difficulty| format!("{name}, {difficulty}")),
        about: game.about.map_or("A designer's file".into(), |about| about.0),
        agents: script.parts.len(),
        pools_a_room: REHEARSAL_POOLS - arbiter.spare_pools() + 2 * in_squads + 1,
        attacks: rules.attacks().map(|attack| rules.name(attack).into()).collect(),
        stage: Box::new(move |arbiter, seats| script.stage(arbiter, seats)),
    })
}

impl Script {
    fn load(&self, arbiter: &mut Tokens) -> Result<(Box<Rules>, Vec<Owner>), Trouble> {
        let mut rules = Box::<Rules>::default();
        rules.load(arbiter, &self.design)?;
        rules.set_difficulty(arbiter, self.difficulty.as_deref())?;
        let targets = (0..self.players).map(|_| Ok(rules.add_target(arbiter)?)).collect::<Result<_, Trouble>>()?;
        Ok((rules, targets))
    }

    /// The last part takes any seats that are left. Those whose attack asks a squad fill one squad after another.
    fn seat(
        &self,
        rules: &mut Rules,
        targets: &[Owner],
        arbiter: &mut Tokens,
        seats: usize,
    ) -> Result<Vec<Seat>, Trouble> {
        let (mut seated, mut forming) = (Vec::<Seat>::new(), BTreeMap::new());
        for &part in self.parts.iter().chain(self.parts.last().into_iter().cycle()).take(seats) {
            let name = rules.asks(part.attack).to_string();
            let size = |squad| rules.squad(squad).map_or(0, |squad| squad.rules().size.into());
            let has_room = |&squad: &Owner| seated.iter().filter(|it| it.squad == Some(squad)).count() < size(squad);
            let squad = match forming.get(&name).copied().filter(has_room) {
                None if rules.is_for_squads(part.attack) => Some(rules.add_squad(arbiter, &name)?),
                squad => squad,
            };
            forming.extend(squad.map(|squad| (name, squad)));
            seated.push(Seat::new(part, squad, rules, targets));
        }
        Ok(seated)
    }

    fn stage(&self, arbiter: &mut Tokens, seats: usize) -> Result<Stage, Trouble> {
        let is_first_room = arbiter.pools().next().is_none();
        let (mut rules, targets) = self.load(arbiter)?;
        let seats = self.seat(&mut rules, &targets, arbiter, seats)?;
        let role = |Seat { part, .. }: &Seat| Role {
            creature: part.creature,
            ask: rules.ask(part.attack, targets[0]),
            attacks: self.moves[usize::from(part.attack.0)],
        };
        let plays =
            rules.attacks().zip(&self.moves).map(|(it, moves)| Play::new(it, moves, &rules, &targets)).collect();
        let keeps_rules = is_first_room || seats.iter().any(|seat| seat.squad.is_some());
        Ok(Stage {
            targets: seats[0]
                .fronts
                .iter()
                .map(|front| front.pools.first().map_or(Squad::ASK.pool(), |it| it.1))
                .collect(),
            cast: seats.iter().map(role).collect(),
            limits: limits::of(&seats, &rules, arbiter),
            director: Box::new(Scripted {
                rules: keeps_rules.then_some(rules),
                targets,
                seats,
                plays,
                grace: self.grace.into(),
            }),
        })
    }
}
