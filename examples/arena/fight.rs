//! The frame: enemies decide in parallel, the rooms play, and the arbiter ticks.

use std::time::{Duration, Instant};

use combat_tokens::{Agent, End, Error, Event, Lane, Sizes};
use fastrand::Rng;
use hecs::{Entity, World};
use rayon::prelude::*;

use crate::args::Options;
use crate::clock::{FRAME, FRAMES_A_SECOND};
use crate::director::{Tokens, Trouble};
use crate::enemy::{Deed, Enemy};
use crate::room::{ROOM_SIZE, Room};

pub struct Fight {
    pub arbiter: Tokens,
    pub world: World,
    pub rooms: Vec<Room>,
    /// The real time that each frame so far has taken.
    pub costs: Vec<Cost>,
    frames: u32,
}

#[derive(Clone, Copy)]
pub struct Cost {
    /// Building asks and deciding, added up over all threads. The agents' calls are a part of this.
    pub decisions: Duration,
    pub tick: Duration,
}

impl Fight {
    pub fn new(options: &Options) -> Result<Self, Trouble> {
        let (rooms, frames) = (options.agents.div_ceil(ROOM_SIZE), options.seconds * FRAMES_A_SECOND);
        let pools = rooms * options.setup.pools_a_room;
        if pools > u16::MAX.into() {
            return Err(format!("{rooms} rooms of this setup need {pools} pools, and an arbiter has 65535").into());
        }
        let arbiter = new_arbiter(options.agents, pools)?;
        let mut fight = Self { arbiter, world: World::new(), rooms: Vec::new(), costs: Vec::new(), frames };
        fight.arbiter.set_seed(options.seed);
        let mut rng = Rng::with_seed(options.seed);
        for room in 0..rooms {
            let seats = (options.agents - room).div_ceil(rooms);
            let stage = (options.setup.stage)(&mut fight.arbiter, seats)?;
            fight.rooms.push(Room::new(room, stage, seats, rng.fork()));
            (0..seats).try_for_each(|seat| fight.spawn(room, seat))?;
        }
        Ok(fight)
    }

    pub fn frame(&self) -> u32 {
        self.costs.len() as u32
    }

    pub fn is_over(&self) -> bool {
        self.frame() == self.frames
    }

    pub fn step(&mut self) -> Result<(), Trouble> {
        let decisions = self.run_enemies();
        self.play_rooms()?;
        self.respawn()?;

        let start = Instant::now();
        self.arbiter.tick(FRAME);
        let tick = start.elapsed();

        self.read_events();
        self.costs.push(Cost { decisions, tick });
        Ok(())
    }

    /// Jobs share the arbiter through a `View`, with no lock. Returns the time that they spent deciding.
    fn run_enemies(&mut self) -> Duration {
        let (arbiter, rooms) = (self.arbiter.view(), &self.rooms);
        let player_of = |enemy: &Enemy| &rooms[enemy.room].players[enemy.target];
        let mut enemies: Vec<_> = self.world.query_mut::<&mut Enemy>().into_iter().collect();
        let job_size = enemies.len().div_ceil(rayon::current_num_threads());
        let job = |enemies: &mut [&mut Enemy]| {
            let start = Instant::now();
            for enemy in enemies.iter_mut().filter(|enemy| enemy.is_alive()) {
                let player = player_of(enemy);
                let orders = rooms[enemy.room].director.orders(arbiter, enemy, player);
                enemy.decide(arbiter, orders, player);
            }
            let time = start.elapsed();
            enemies.iter_mut().for_each(|enemy| enemy.advance(player_of(enemy)));
            time
        };
        enemies.par_chunks_mut(job_size).map(job).sum()
    }

    fn play_rooms(&mut self) -> Result<(), Trouble> {
        let frame = self.frame();
        let mut enemies: Vec<_> = self.world.query_mut::<&mut Enemy>().into_iter().collect();
        enemies.sort_by_cached_key(|enemy| (enemy.room, enemy.seat));
        for (room, enemies) in self.rooms.iter_mut().zip(enemies.chunk_by_mut(|a, b| a.room == b.room)) {
            room.play(&mut self.arbiter, enemies, frame, frame as f32 / self.frames as f32)?;
        }
        Ok(())
    }

    /// hecs gives the new enemy the id that was just freed, with the next generation.
    fn respawn(&mut self) -> Result<(), Trouble> {
        let enemies = self.world.query_mut::<(Entity, &Enemy)>().into_iter();
        let due = enemies.filter(|(_, enemy)| enemy.is_due_to_respawn());
        for (corpse, room, seat) in due.map(|(entity, enemy)| (entity, enemy.room, enemy.seat)).collect::<Vec<_>>() {
            self.world.despawn(corpse).expect("the query found it");
            self.spawn(room, seat)?;
        }
        Ok(())
    }

    fn spawn(&mut self, room: usize, seat: usize) -> Result<(), Trouble> {
        let entity = self.world.reserve_entity();
        let agent = agent_of(entity);
        self.world.insert_one(entity, self.rooms[room].new_enemy(agent, seat)).expect("it was just reserved");
        Ok(self.arbiter.add_agent(agent)?)
    }

    /// These enemies poll, so they have no need of events. The timeline uses them to tell why a ticket went.
    fn read_events(&mut self) {
        for event in self.arbiter.events() {
            let Event::Ended { agent, pool, reason } = event else { continue };
            let deed = match (pool.lane(), reason) {
                (Lane::ATTACK | Lane::POSITION, End::Stolen) => Deed::Stolen,
                (Lane::ATTACK | Lane::POSITION, End::Expired) => Deed::Expired,
                _ => continue,
            };
            if let Ok(enemy) = self.world.query_one_mut::<&mut Enemy>(entity_of(agent)) {
                enemy.deeds.push(deed);
            }
        }
    }
}

/// Its memory lasts until the program ends.
pub fn new_arbiter(agents: usize, pools: usize) -> Result<Tokens, Error> {
    let sizes = Sizes { agents, pools, lanes: 3 };
    let layout = Tokens::layout(sizes)?;
    let memory = Box::leak(Box::new_uninit_slice(layout.size() + layout.align()));
    let start = memory.as_ptr().align_offset(layout.align());
    Tokens::place(&mut memory[start..], sizes)
}

/// An entity's bits are its generation, then its id.
fn agent_of(entity: Entity) -> Agent {
    Agent::new(entity.id(), (entity.to_bits().get() >> 32) as u32)
}

fn entity_of(agent: Agent) -> Entity {
    Entity::from_bits(u64::from(agent.generation()) << 32 | u64::from(agent.index())).expect("it came from an entity")
}
