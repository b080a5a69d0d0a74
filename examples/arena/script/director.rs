//! The game's side of a designer's file: enemies ask for their attacks, from a ring or a squad if the file says so.

use std::time::Duration;

use combat_tokens::encounter::{self, Owner};
use combat_tokens::kit::{Bearing, Ring, Scoring, Squad};
use combat_tokens::{Ask, Pool, View};
use glam::Vec2;

use super::{Part, Rules, blame, limits};
use crate::creature::Attack;
use crate::desk::Desk;
use crate::director::{Director, Orders, Post, Scene, Tokens, Trouble};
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
    /// By attack.
    pub plays: Vec<Play>,
    pub grace: Duration,
}

/// One of the file's attacks. The arena never reloads, so it looks all this up once.
pub struct Play {
    /// The attack and its fallbacks.
    moves: &'static [Attack],
    scoring: Option<Scoring>,
    /// By player.
    asks: Vec<Ask>,
}

pub struct Seat {
    pub(super) part: Part,
    pub squad: Option<Owner>,
    /// By player.
    pub fronts: Vec<Front>,
}

/// What a seat draws on against one player.
pub struct Front {
    /// Each of its attacks, with the pool that it asks or, for a squad, the pool above its own.
    pub pools: Vec<(encounter::Attack, Pool)>,
    pub ring: Option<Ring>,
}

impl Play {
    pub(super) fn new(attack: encounter::Attack, moves: &'static [Attack], rules: &Rules, targets: &[Owner]) -> Self {
        let asks = targets.iter().map(|&target| rules.ask(attack, target)).collect();
        Self { moves, scoring: rules.scoring(attack).copied(), asks }
    }
}

impl Seat {
    pub(super) fn new(part: Part, squad: Option<Owner>, rules: &Rules, targets: &[Owner]) -> Self {
        let front = |&target| {
            let pool = |it| squad.map_or(Some(rules.ask(it, target).pool()), |own| rules.enemy(own, target).ok()?.cap);
            let pools = part.repertoire.iter().filter_map(|&attack| Some((attack, pool(attack)?))).collect();
            Front { pools, ring: rules.ring(rules.asks(part.attack), target).ok() }
        };
        Self { part, squad, fronts: targets.iter().map(front).collect() }
    }

    pub fn rings(&self) -> impl Iterator<Item = Ring> {
        self.fronts.iter().filter_map(|front| front.ring)
    }
}

impl Scripted {
    /// The next blow of its combo, or its counter, or else its usual attack.
    pub fn wanted(&self, enemy: &Enemy) -> encounter::Attack {
        let part = &self.seats[enemy.seat].part;
        let special = match enemy.state {
            State::Linking(landed, _) => landed.then,
            _ => part.counter.filter(|_| enemy.is_provoked),
        };
        special.unwrap_or(part.attack)
    }

    fn play(&self, enemy: &Enemy) -> &Play {
        &self.plays[usize::from(self.wanted(enemy).0)]
    }

    fn squad(&self, enemy: &Enemy) -> Option<&Squad> {
        self.rules.as_ref()?.squad(self.seats[enemy.seat].squad?)
    }

    /// The pool that the enemy asks now.
    fn pool(&self, enemy: &Enemy) -> Pool {
        let of_squad = self.squad(enemy).and_then(|squad| squad.pool_of(enemy.agent));
        of_squad.unwrap_or(self.play(enemy).asks[enemy.target].pool())
    }

    /// `ask`, of the enemy's squad if it has one, and with its score if the file gives it one.
    pub fn aim(&self, ask: Ask, arbiter: View, enemy: &Enemy, player: &Player) -> Ask {
        let ask = if self.seats[enemy.seat].squad.is_some() { ask.of(self.pool(enemy)) } else { ask };
        self.play(enemy).scoring.map_or(ask, |scoring| player.score(&scoring, arbiter, enemy, ask))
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
    fn orders(&self, arbiter: View, enemy: &Enemy, player: &Player) -> Orders<'_> {
        let (play, ring) = (self.play(enemy), self.seats[enemy.seat].fronts[enemy.target].ring);
        let ask = self.aim(play.asks[enemy.target], arbiter, enemy, player);
        let desk = ring.map(Desk::Ring).or(self.squad(enemy).map(Desk::Squad)).unwrap_or(Desk::Pool);
        let orders = Orders { ask, desk, attacks: play.moves, post: None, bark: None };
        match (ring, enemy.state) {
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
        match (deed, seat.squad) {
            (Deed::Hit, _) if !self.grace.is_zero() => {
                let mut pools = self.seats.iter().flat_map(|seat| &seat.fronts[enemy.target].pools);
                pools.try_for_each(|&(_, pool)| arbiter.shut(pool, self.grace))?;
            }
            (Deed::Spawned | Deed::Turned | Deed::Killed, Some(squad)) => self.muster(arbiter, squad, enemy)?,
            (Deed::Staggered | Deed::Turned, _) => seat.rings().for_each(|it| _ = it.leave(arbiter, enemy.agent)),
            _ => {}
        }
        Ok(())
    }

    /// Where a pool is below its minimum with nobody in line, the enemy that is nearest to rested asks at once.
    fn update(&mut self, arbiter: &mut Tokens, scene: Scene) -> Result<(), Trouble> {
        let is_needed = |enemy: &Enemy| {
            let own = self.pool(enemy);
            limits::reach(arbiter, Some(own)).any(|pool| arbiter.is_short(pool) == Ok(true))
        };
        let needed = scene.enemies.iter_mut().filter(|enemy| enemy.rest_left().is_some() && is_needed(enemy));
        needed.min_by_key(|enemy| enemy.rest_left()).into_iter().for_each(|enemy| enemy.press());
        Ok(())
    }

    fn choices(&self, enemy: &Enemy) -> &'static [Attack] {
        self.play(enemy).moves
    }

    fn rule_in_the_way(&self, arbiter: View, enemy: &Enemy, player: &Player, choice: Option<usize>) -> Option<String> {
        blame::rule_in_the_way(self, arbiter, enemy, player, choice)
    }
}
