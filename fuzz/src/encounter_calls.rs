//! Loads files from text or from dice, reloads them in mid-fight, and restores forged snapshots.

#![allow(clippy::result_large_err, reason = "the errors are the library's, as they come")]

use std::time::Duration;

use arbitrary::Unstructured;
use combat_tokens::encounter::{Design, Encounter, EncounterError, Owner, Problem};
use combat_tokens::{Agent, Arbiter, Ask, Grant, Lane, Refusal, Status};

use crate::encounter_files::{edit, plain};
use crate::harness::forge::{seal, words};

const AGENTS: u32 = 6;
const FRAME: Duration = Duration::from_millis(20);
const NO_CLAIM: Status = Status::Refused(Refusal::NoClaim);

/// With room for any design.
type Roomy = Arbiter<{ AGENTS as usize }, 256, 8>;

pub fn run(bytes: &[u8]) {
    let design = match str::from_utf8(bytes) {
        Ok(text) if text.starts_with('#') => {
            let parse = || toml::Deserializer::parse(text).ok();
            parse().zip(parse()).and_then(|(file, again)| Design::read(file, again).ok())
        }
        Ok(text) if text.starts_with('{') => serde_json::from_str(text).ok(),
        // An error means only that the dice ran out.
        _ => return play(&mut Unstructured::new(bytes)).unwrap_or(()),
    };
    design.iter().for_each(check_each_attack_is_granted);
}

struct Game {
    arbiter: Box<Roomy>,
    encounter: Box<Encounter<4>>,
    target: Owner,
    squads: Vec<(String, Owner)>,
}

fn agent(index: u32) -> Agent {
    Agent::new(index, 0)
}

impl Game {
    /// A design that passed its checks must load, given room.
    fn new(design: &Design) -> Self {
        let (mut arbiter, mut encounter) = (Arbiter::boxed(), Box::<Encounter<4>>::default());
        (0..AGENTS).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
        encounter.load(&mut arbiter, design).unwrap();
        Self { target: encounter.add_target(&mut arbiter).unwrap(), arbiter, encounter, squads: Vec::new() }
    }

    fn add_squad(&mut self, kind: &str, members: impl Iterator<Item = u32>) -> Option<()> {
        let owner = self.encounter.add_squad(&mut self.arbiter, kind).ok()?;
        let enemy = self.encounter.enemy(owner, self.target).unwrap();
        let squad = self.encounter.squad_mut(owner).unwrap();
        members.for_each(|index| _ = squad.join(&mut self.arbiter, agent(index)));
        squad.set_enemy(&mut self.arbiter, Some(enemy)).unwrap();
        self.squads.push((kind.into(), owner));
        Some(())
    }

    /// Of the agent's squad, if the attack asks one.
    fn aim(&self, ask: Ask, pool: &str, agent: Agent) -> Ask {
        let squad = self.squads.iter().find(|(kind, _)| kind == pool).and_then(|&(_, it)| self.encounter.squad(it));
        squad.and_then(|squad| squad.pool_of(agent)).map_or(ask, |pool| ask.of(pool))
    }

    fn snapshot(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.encounter.snapshot_size()];
        self.encounter.save(&mut bytes).unwrap();
        bytes
    }

    fn claims(&self) -> Vec<Status> {
        let of = |index| (0..8).map(move |lane| self.arbiter.status(agent(index), Lane(lane)));
        (0..AGENTS).flat_map(of).map(|it| if it.is_held() || it.is_waiting() { it } else { NO_CLAIM }).collect()
    }

    /// A change loses no claim, and one that is refused changes nothing at all.
    fn change(&mut self, call: impl FnOnce(&mut Self) -> Result<(), EncounterError>) -> Result<(), EncounterError> {
        let (claims, before) = (self.claims(), (self.arbiter.state_hash(), self.snapshot()));
        let result = call(self);
        assert!(result.is_ok() || (self.arbiter.state_hash(), self.snapshot()) == before, "{result:?}");
        assert_eq!((self.claims(), self.arbiter.audit()), (claims, Ok(())));
        result
    }
}

/// At each difficulty, an enemy that is alone gets each attack that is ready, and not its fallback. One that
/// needs partners waits for them.
fn check_each_attack_is_granted(design: &Design) {
    let mut game = Game::new(design);
    let difficulties: Vec<_> = game.encounter.difficulties().map(|name| Some(name.to_string())).chain([None]).collect();
    let mut arbiter = Roomy::boxed();
    for difficulty in difficulties {
        game.encounter.set_difficulty(&mut game.arbiter, difficulty.as_deref()).unwrap();
        arbiter.copy_from(&mut game.arbiter).unwrap();
        for attack in game.encounter.attacks() {
            let (pool, me) = (game.encounter.asks(attack).to_string(), agent(0));
            // This passes over any that draws on a pool with `per = "squad"`, since no kind of squad goes with it.
            let is_the_targets = |&choice: &_| game.encounter.pool(game.encounter.asks(choice), game.target).is_ok();
            if game.encounter.choices(attack).iter().all(is_the_targets) || game.add_squad(&pool, 0..2).is_some() {
                let asks = [Encounter::ask, Encounter::ask_alone].map(|ask| ask(&game.encounter, attack, game.target));
                let [ask, alone] = asks.map(|ask| game.aim(ask, &pool, me));
                let is_off = game.arbiter.would_grant(me, alone).is_err_and(|it| it.reason == Refusal::NotReady);
                let rules = game.arbiter.rules(ask.pool()).unwrap();
                let _ = game.arbiter.request(me, ask);
                if rules.grant == Grant::AtTick {
                    game.arbiter.tick(Duration::ZERO);
                }
                let status = game.arbiter.request(me, ask);
                assert!(
                    is_off
                        || status.ticket().is_some_and(|it| it.choice == 0)
                        || rules.together > 1 && status.is_waiting(),
                    "{difficulty:?} {attack:?} {status:?}"
                );
            }
            game.squads.drain(..).for_each(|(_, it)| game.encounter.remove(&mut game.arbiter, it).unwrap());
            game.arbiter.copy_from(&mut arbiter).unwrap();
        }
    }
}

fn play(dice: &mut Unstructured<'_>) -> arbitrary::Result<()> {
    let (mut file, read) =
        (plain(), |file: &serde_json::Value| serde_json::from_value::<Box<Design>>(file.clone()).ok());
    let mut design = read(&file).unwrap();
    // Edits before the fight may change its shape.
    for _ in 0..dice.int_in_range(0..=24)? {
        let mut edited = file.clone();
        edit(&mut edited, dice)?;
        if let Some(new) = read(&edited) {
            (file, design) = (edited, new);
        }
    }
    check_each_attack_is_granted(&design);
    let mut game = Game::new(&design);
    game.add_squad("squad", 0..3);
    for _ in 0..dice.len().min(96) / 2 {
        match dice.int_in_range(0..=9)? {
            0 | 1 => {
                let mut edited = file.clone();
                edit(&mut edited, dice)?;
                let Some(design) = read(&edited) else { continue };
                match game.change(|game| game.encounter.load(&mut game.arbiter, &design)) {
                    Ok(()) => file = edited,
                    Err(error) => {
                        assert!(matches!(error.problem, Problem::NeedsRestart | Problem::TooLarge), "{error}")
                    }
                }
            }
            2 => {
                let name = *dice.choose(&[None, Some("easy"), Some("hard")])?;
                game.change(|game| game.encounter.set_difficulty(&mut game.arbiter, name)).unwrap();
            }
            3 => restore(&mut game, dice)?,
            4 | 5 => game.arbiter.tick(FRAME),
            6 => _ = game.arbiter.release(agent(dice.int_in_range(0..=AGENTS - 1)?), Lane::ATTACK),
            _ => {
                let (me, attacks) =
                    (agent(dice.int_in_range(0..=AGENTS - 1)?), Vec::from_iter(game.encounter.attacks()));
                let attack = *dice.choose(&attacks)?;
                let owner = *dice.choose(&[game.target, game.squads[0].1])?;
                let ask = game.aim(game.encounter.ask(attack, owner), game.encounter.asks(attack), me);
                let _ = (game.arbiter.request(me, ask), game.encounter.table(&game.arbiter, ask.pool()).to_string());
            }
        }
    }
    Ok(())
}

/// A snapshot comes back as it was. One with a word changed and a good checksum is refused, or is safe to use.
fn restore(game: &mut Game, dice: &mut Unstructured<'_>) -> arbitrary::Result<()> {
    let bytes = game.snapshot();
    *game.encounter = Encounter::restore(&bytes).unwrap();
    assert!(game.snapshot() == bytes);

    let [first, _, body @ .., _] = &mut words(&bytes)[..] else { unreachable!() };
    body[dice.choose_index(body.len())?] ^= u64::from(dice.arbitrary::<u8>()?) << (8 * dice.int_in_range(0..=7)?);
    if let Ok(mut forged) = Encounter::<4>::restore(&seal(*first, body)) {
        let mut arbiter = Roomy::boxed();
        arbiter.copy_from(&mut game.arbiter).unwrap();
        let _ = (forged.set_difficulty(&mut arbiter, None), forged.add_target(&mut arbiter));
        for attack in forged.attacks() {
            let ask = forged.ask(attack, game.target);
            let _ = (arbiter.request(agent(0), ask), forged.table(&arbiter, ask.pool()).to_string());
        }
        let _ = forged.remove(&mut arbiter, game.squads[0].1);
        assert_eq!(arbiter.audit(), Ok(()));
    }
    Ok(())
}
