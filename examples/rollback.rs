//! A two-player fight under ggrs's sync test, which rewinds and replays every frame and compares checksums.
//!
//! `cargo run --example rollback` finds no mismatch. With `-- --desync`, an enemy's priority depends on something that
//! is not rolled back, and the arbiter's state hash gives it away.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Pool, PoolRules};
use ggrs::{GgrsRequest, PredictRepeatLast, SessionBuilder};

const ENEMIES: usize = 12;
const PLAYERS: usize = 2;
const FRAMES: u32 = 600;
/// The furthest that ggrs may go back.
const PREDICTION: usize = 8;
/// As many as ggrs keeps: the present frame, and each that it may go back to.
const STATES: usize = PREDICTION + 1;
/// How many frames each of the sync test's rollbacks goes back. ggrs allows no more.
const REWIND: usize = PREDICTION - 1;
const FRAME: Duration = Duration::from_micros(16_667);
const SWING_FRAMES: u8 = 20;

type Tickets = Arbiter<ENEMIES, 4, 1>;

/// The game's own state. The arbiter is the rest.
#[derive(Clone, Copy, Default, Hash)]
struct World {
    /// How far each enemy is into its swing.
    swings: [u8; ENEMIES],
    hits_taken: [u32; PLAYERS],
}

enum Netcode {}

impl ggrs::Config for Netcode {
    /// The enemy that the player strikes.
    type Input = Option<u8>;
    type InputPredictor = PredictRepeatLast;
    type State = World;
    type Address = ();
}

struct Game {
    world: World,
    arbiter: Box<Tickets>,
    /// The arbiter at each frame that ggrs may go back to. Saving and loading allocate nothing.
    past: [Box<Tickets>; STATES],
    players: [Pool; PLAYERS],
    /// Counts replayed frames too, so it must not affect the fight.
    frames_simulated: i32,
    desync: bool,
}

impl Game {
    fn new(desync: bool) -> Result<Self, combat_tokens::Error> {
        let mut arbiter = Tickets::boxed();
        let level = arbiter.add_pool(PoolRules::budget(3))?;
        let rules = PoolRules::budget(2).gap_after_release(Duration::from_millis(50)..=Duration::from_millis(300));
        let players = [arbiter.add_child(level, rules)?, arbiter.add_child(level, rules)?];
        (0..ENEMIES as u32).try_for_each(|index| arbiter.add_agent(Agent::new(index, 0)))?;
        let past = std::array::from_fn(|_| Tickets::boxed());
        Ok(Self { world: World::default(), arbiter, past, players, frames_simulated: 0, desync })
    }

    fn advance(&mut self, struck: impl Iterator<Item = u8>) {
        struck.for_each(|enemy| _ = self.arbiter.revoke(Agent::new(enemy.into(), 0)));
        let priority = if self.desync { self.frames_simulated } else { 0 };
        for (index, swing) in self.world.swings.iter_mut().enumerate() {
            let (enemy, target) = (Agent::new(index as u32, 0), index % PLAYERS);
            let status = self.arbiter.request(enemy, Ask::new(self.players[target]).priority(priority));
            *swing = if status.is_held() { *swing + 1 } else { 0 };
            if *swing == SWING_FRAMES {
                (*swing, self.world.hits_taken[target]) = (0, self.world.hits_taken[target] + 1);
                self.arbiter.release(enemy, self.players[target]);
            }
        }
        self.arbiter.tick(FRAME);
        self.frames_simulated += 1;
    }

    fn handle(&mut self, request: GgrsRequest<Netcode>) -> Result<(), combat_tokens::Error> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                self.past[frame as usize % STATES].copy_from(&mut self.arbiter)?;
                cell.save(frame, Some(self.world), Some(self.checksum()));
            }
            GgrsRequest::LoadGameState { cell, frame } => {
                self.arbiter.copy_from(&mut self.past[frame as usize % STATES])?;
                self.world = cell.load().expect("ggrs loads only what was saved");
            }
            GgrsRequest::AdvanceFrame { inputs } => self.advance(inputs.into_iter().filter_map(|(struck, _)| struck)),
        }
        Ok(())
    }

    /// Between machines, hash the world with something that is specified, as the arbiter's hash is.
    fn checksum(&mut self) -> u128 {
        let mut world = DefaultHasher::new();
        self.world.hash(&mut world);
        u128::from(world.finish()) << 64 | u128::from(self.arbiter.state_hash())
    }
}

fn sync_test(desync: bool) -> Result<Game, Box<dyn Error>> {
    let builder = SessionBuilder::<Netcode>::new()
        .with_num_players(PLAYERS)?
        .with_max_prediction_window(PREDICTION)
        .with_check_distance(REWIND);
    let (mut session, mut game) = (builder.start_synctest_session()?, Game::new(desync)?);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..FRAMES {
        for player in 0..PLAYERS {
            session.add_local_input(player, (random.u8(..20) == 0).then(|| random.u8(..ENEMIES as u8)))?;
        }
        session.advance_frame()?.into_iter().try_for_each(|request| game.handle(request))?;
    }
    Ok(game)
}

fn main() -> Result<(), Box<dyn Error>> {
    let desync = match std::env::args().nth(1).as_deref() {
        None => false,
        Some("--desync") => true,
        Some(_) => return Err("usage: rollback [--desync]".into()),
    };
    let Game { world, frames_simulated, .. } = sync_test(desync)?;
    println!("{FRAMES} frames, {frames_simulated} with the replays, and no mismatch");
    println!("hits taken by each player: {:?}", world.hits_taken);
    Ok(())
}

#[test]
fn rolling_back_every_frame_gives_no_mismatch() {
    let game = sync_test(false).unwrap();
    assert!(game.frames_simulated > FRAMES as i32 * REWIND as i32, "{}", game.frames_simulated);
    assert!(game.world.hits_taken.iter().all(|&hits| hits > 10), "{:?}", game.world.hits_taken);
}

#[test]
fn a_planted_desync_is_caught() {
    let error = sync_test(true).err().unwrap();
    assert!(matches!(error.downcast_ref(), Some(ggrs::GgrsError::MismatchedChecksum { .. })), "{error}");
}

#[test]
fn a_rollback_through_the_whole_prediction_window_finds_its_state() {
    let mut game = Game::new(false).unwrap();
    let (cells, first) = ([(); PREDICTION + 1].map(|()| ggrs::GameStateCell::default()), game.checksum());
    for (frame, cell) in (0..).zip(&cells) {
        game.handle(GgrsRequest::SaveGameState { cell: cell.clone(), frame }).unwrap();
        game.advance(std::iter::empty());
    }
    game.handle(GgrsRequest::LoadGameState { cell: cells[0].clone(), frame: 0 }).unwrap();
    assert_eq!(game.checksum(), first);
}
