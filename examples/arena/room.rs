//! One encounter: its players, its director, and what the game tells the arbiter about them.

use combat_tokens::Agent;
use fastrand::Rng;
use glam::Vec2;

use crate::director::{Director, Limit, Role, Scene, Stage, Tokens, Trouble};
use crate::enemy::{Deed, Enemy};
use crate::player::{Player, point_at};
use crate::record::Record;
use crate::watch::Watch;

/// The most enemies in one room.
pub const ROOM_SIZE: usize = 20;

/// In metres.
const SPAWN_DISTANCE: f32 = 8.0;
/// An enemy turns on another player who is this much nearer, in metres.
const RETARGET_MARGIN: f32 = 2.0;

pub struct Room {
    pub players: Vec<Player>,
    pub director: Box<dyn Director>,
    pub record: Record,
    /// Only the first room keeps this.
    pub watch: Watch,
    index: usize,
    cast: Vec<Role>,
    limits: Vec<Limit>,
    rng: Rng,
}

impl Room {
    pub fn new(index: usize, stage: Stage, seats: usize, mut rng: Rng) -> Self {
        let Stage { targets, mut cast, limits, director } = stage;
        cast.resize(seats, cast[cast.len() - 1]);
        let players = targets.into_iter().map(|pool| Player::new(pool, rng.fork())).collect();
        let record = Record::new(&cast, &limits, index == 0);
        Self { players, director, record, watch: Watch::default(), index, cast, limits, rng }
    }

    pub fn new_enemy(&mut self, agent: Agent, seat: usize) -> Enemy {
        let at = self.players[seat % self.players.len()].at + point_at(&mut self.rng, SPAWN_DISTANCE);
        Enemy::new(agent, self.cast[seat], self.index, seat, at)
    }

    /// The part of a frame that follows the enemies' decisions. `enemies` are this room's, by seat.
    pub fn play(
        &mut self,
        arbiter: &mut Tokens,
        enemies: &mut [&mut Enemy],
        frame: u32,
        progress: f32,
    ) -> Result<(), Trouble> {
        self.record.observe(enemies, &self.limits);
        if self.index == 0 {
            self.watch.observe(frame, arbiter.view(), enemies, &self.players, &*self.director, &self.record);
        }
        for player in &mut self.players {
            let Some(enemy) = nearest(enemies, player.at) else { continue };
            if player.play(frame, enemy.at) {
                // Either call frees the enemy's ticket, even mid-swing.
                match enemy.wound() {
                    Deed::Killed => arbiter.remove_agent(enemy.agent)?,
                    _ => _ = arbiter.revoke(enemy.agent),
                }
            }
        }
        for enemy in enemies.iter_mut() {
            for deed in std::mem::take(&mut enemy.deeds) {
                let player = &mut self.players[enemy.target];
                if deed == Deed::Shoved {
                    player.knock_back(enemy.at);
                }
                self.record.note(frame, enemy, deed);
                self.director.react(arbiter, enemy, player, deed)?;
            }
            if let Some(target) = self.new_target(enemy) {
                enemy.target = target;
                self.director.react(arbiter, enemy, &self.players[target], Deed::Turned)?;
            }
        }
        self.director.update(arbiter, Scene { progress, limits: &mut self.limits, enemies })
    }

    fn new_target(&self, enemy: &Enemy) -> Option<usize> {
        let distance = |player: usize| self.players[player].at.distance(enemy.at);
        let nearer =
            (0..self.players.len()).find(|&player| distance(player) + RETARGET_MARGIN < distance(enemy.target));
        nearer.filter(|_| enemy.attack().is_none())
    }
}

fn nearest<'a>(enemies: &'a mut [&mut Enemy], to: Vec2) -> Option<&'a mut Enemy> {
    let alive = enemies.iter_mut().filter(|enemy| enemy.is_alive()).map(|enemy| &mut **enemy);
    alive.min_by(|a, b| a.at.distance_squared(to).total_cmp(&b.at.distance_squared(to)))
}
