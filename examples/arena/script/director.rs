//! The game's side of a designer's file: enemies ask for their attacks, from a ring or a squad if the file says so.

use std::time::Duration;

use combat_tokens::encounter::Owner;
use combat_tokens::kit::{Bearing, Launch, Ring, Scoring};
use combat_tokens::{Ask, Pool, View};
use glam::Vec2;

use super::{Part, Rules, blame};
use crate::director::{Director, Orders, Post, Tokens, Trouble};
use crate::enemy::{Deed, Enemy, State};
use crate::player::Player;

/// In metres.
const RING_RADIUS: f32 = 3.0;
const NEAR_ENOUGH: f32 = 1.0;

pub struct Scripted {
    /// A room keeps this only for its squads or for the report's names: thousands of rooms would take a gigabyte.
    pub rules: Option<Box<Rules>>,
    /// By player.
    pub targets: Vec<Owner>,
    pub seats: Vec<Seat>,
    pub grace: Duration,
}

/// The arena never reloads, so it looks all this up once.
pub struct Seat {
    pub(super) part: Part,
    pub scoring: Option<Scoring>,
    pub squad: Option<Owner>,
    /// By player.
    pub fronts: Vec<Front>,
}

/// What a seat asks against one player.
pub struct Front {
    pub ask: Ask,
    /// The pool that it asks or, for a squad, the pool above its own.
    pub pool: Option<Pool>,
    pub ring: Option<Ring>,
}

impl Seat {
    pub(super) fn new(part: Part, squad: Option<Owner>, rules: &Rules, targets: &[Owner]) -> Self {
        let front = |&target| {
            let (ask, ring) = (rules.ask(part.attack, target), rules.ring(rules.asks(part.attack), target).ok());
            Front { ask, ring, pool: squad.map_or(Some(ask.pool()), |squad| rules.enemy(squad, target).ok()?.cap) }
        };
        Self { part, scoring: rules.scoring(part.attack).copied(), squad, fronts: targets.iter().map(front).collect() }
    }

    pub fn rings(&self) -> impl Iterator<Item = Ring> {
        self.fronts.iter().filter_map(|front| front.ring)
    }
}

impl Scripted {
    /// `ask`, of the enemy's squad if it has one, and with its score if the file gives it one.
    pub fn aim(&self, ask: Ask, arbiter: View, enemy: &Enemy, player: &Player) -> Ask {
        let seat = &self.seats[enemy.seat];
        let of_squad = seat.squad.and_then(|squad| self.rules.as_ref()?.squad(squad)?.pool_of(enemy.agent));
        let ask = of_squad.map_or(ask, |pool| ask.of(pool));
        seat.scoring.map_or(ask, |scoring| player.score(&scoring, arbiter, enemy, ask))
    }

    /// The nearer creature is the better placed, and may steal a position.
    fn place_in(&self, ring: Ring, arbiter: View, enemy: &Enemy, player: &Player) -> Option<Post> {
        let (offset, weight) = (enemy.at - player.at, self.seats[enemy.seat].part.weight);
        let (bearing, priority) = (Bearing::from_offset(offset.x, offset.y), (-500.0 * offset.length()) as i32);
        let ticket = ring.approach(&arbiter, enemy.agent, weight, bearing.unwrap_or_default(), priority).ticket()?;
        let side = ring.bearing_of(ticket.slot?)?;
        Some(Post { name: "in the ring", at: player.at + Vec2::from(side.offset()) * RING_RADIUS })
    }

    /// Brings the enemy's squad into step with its life and its target.
    fn muster(&mut self, arbiter: &mut Tokens, squad: Owner, enemy: &Enemy) -> Result<(), Trouble> {
        let rules = self.rules.as_mut().expect("a room with a squad keeps its rules");
        let target = rules.enemy(squad, self.targets[enemy.target])?;
        let squad = rules.squad_mut(squad)?;
        squad.update(arbiter);
        if enemy.is_alive() {
            squad.join(arbiter, enemy.agent)?;
            squad.set_enemy_of(arbiter, enemy.agent, Some(target))?;
        }
        Ok(())
    }
}

impl Director for Scripted {
    fn orders(&self, arbiter: View, enemy: &Enemy, player: &Player) -> Orders {
        let seat = &self.seats[enemy.seat];
        let ask = self.aim(seat.fronts[enemy.target].ask, arbiter, enemy, player);
        let orders = Orders { ask, attacks: seat.part.moves, post: None, bark: None };
        match (seat.fronts[enemy.target].ring, enemy.state) {
            (Some(ring), State::Waiting | State::Closing(_)) => {
                let post = self.place_in(ring, arbiter, enemy, player);
                let in_position = post.is_some_and(|post| post.at.distance(enemy.at) < NEAR_ENOUGH);
                Orders { ask: ask.ready(in_position), post, ..orders }
            }
            _ => orders,
        }
    }

    fn react(&mut self, arbiter: &mut Tokens, enemy: &Enemy, _: &Player, deed: Deed) -> Result<(), Trouble> {
        let seat = &self.seats[enemy.seat];
        match (deed, seat.squad, seat.fronts[enemy.target].ring) {
            (Deed::Hit, ..) if !self.grace.is_zero() => {
                let mut pools = self.seats.iter().filter_map(|seat| seat.fronts[enemy.target].pool);
                pools.try_for_each(|pool| arbiter.shut(pool, self.grace))?;
            }
            (Deed::Spawned | Deed::Turned | Deed::Killed, Some(squad), _) => self.muster(arbiter, squad, enemy)?,
            // Attackers rotate. This fails only if the player has just cut the swing short.
            (Deed::Swung, _, Some(ring)) => _ = ring.launch(arbiter, enemy.agent, Launch::HandBack),
            (Deed::Staggered | Deed::Turned, ..) => seat.rings().for_each(|it| _ = it.leave(arbiter, enemy.agent)),
            _ => {}
        }
        Ok(())
    }

    fn rule_in_the_way(&self, arbiter: View, enemy: &Enemy, player: &Player, choice: Option<usize>) -> Option<String> {
        blame::rule_in_the_way(self, arbiter, enemy, player, choice)
    }
}
