//! What a setup supplies: the designer's side of the fight.

use combat_tokens::{ArbiterIn, Ask, Placed, Pool, View};
use glam::Vec2;

use crate::creature::{Attack, Creature};
use crate::desk::Desk;
use crate::enemy::{Deed, Enemy};
use crate::player::Player;

/// An arbiter sized at run time, for `--agents`. A game that knows its sizes writes `Arbiter::<64, 8>::new()`.
pub type Tokens = ArbiterIn<Placed<'static>>;

/// Whatever stops a fight.
pub type Trouble = Box<dyn std::error::Error>;

/// One room's pools and cast, as a setup builds them.
pub struct Stage {
    /// The pool of each player.
    pub targets: Vec<Pool>,
    /// Enemies take these parts in turn, and the last part takes all the enemies that are left.
    pub cast: Vec<Role>,
    /// What the rules promise. The timeline shows the first.
    pub limits: Vec<Limit>,
    pub director: Box<dyn Director>,
}

#[derive(Clone, Copy)]
pub struct Role {
    pub creature: &'static Creature,
    /// Its usual ask. Each enemy aims it at its own target's pool.
    pub ask: Ask,
    /// The attack for each choice of the ask.
    pub attacks: &'static [Attack],
}

/// A cap that the game checks for itself, from what its enemies are doing.
pub struct Limit {
    pub name: String,
    pub cap: Option<u16>,
    /// How much of the cap one enemy takes up.
    pub load: Box<dyn Fn(&Enemy) -> u16 + Send + Sync>,
}

impl Limit {
    pub fn new(name: impl Into<String>, cap: u16, load: impl Fn(&Enemy) -> u16 + Send + Sync + 'static) -> Self {
        Self { name: name.into(), cap: Some(cap), load: Box::new(load) }
    }

    pub fn attackers(cap: u16) -> Self {
        Self::new("attackers", cap, |enemy| enemy.attack().is_some().into())
    }

    pub fn budget(cap: u16) -> Self {
        Self::new("attack cost", cap, |enemy| enemy.attack().map_or(0, |attack| attack.cost))
    }
}

/// What an enemy wants in this frame.
pub struct Orders<'a> {
    pub ask: Ask,
    pub desk: Desk<'a>,
    /// The attack for each choice of the ask.
    pub attacks: &'static [Attack],
    /// Where to stand between attacks. With none, it circles the player.
    pub post: Option<Post>,
    /// A line to speak, if it gets the chance.
    pub bark: Option<Ask>,
}

#[derive(Clone, Copy)]
pub struct Post {
    pub name: &'static str,
    pub at: Vec2,
}

impl Orders<'_> {
    /// The enemy's usual ask, of its target's pool.
    pub fn usual(enemy: &Enemy, player: &Player) -> Self {
        Self {
            ask: enemy.role.ask.of(player.pool),
            desk: Desk::Pool,
            attacks: enemy.role.attacks,
            post: None,
            bark: None,
        }
    }
}

/// The little of a setup that is not data. A setup overrides only what it needs.
pub trait Director: Send + Sync {
    /// Called for each enemy in each frame, from parallel jobs.
    fn orders(&self, _arbiter: View, enemy: &Enemy, player: &Player) -> Orders<'_> {
        Orders::usual(enemy, player)
    }

    /// Called for each thing that an enemy does or suffers.
    fn react(&mut self, _arbiter: &mut Tokens, _enemy: &Enemy, _player: &Player, _deed: Deed) -> Result<(), Trouble> {
        Ok(())
    }

    /// The choices of the attack that the enemy wants now.
    fn choices(&self, enemy: &Enemy) -> &'static [Attack] {
        enemy.role.attacks
    }

    /// The rule that keeps a waiting enemy from its attack, or from one choice of it, in words for a designer.
    fn rule_in_the_way(&self, _: View, _: &Enemy, _: &Player, _choice: Option<usize>) -> Option<String> {
        None
    }

    /// Called once a frame, before the tick.
    fn update(&mut self, _arbiter: &mut Tokens, _scene: Scene) -> Result<(), Trouble> {
        Ok(())
    }
}

/// What a director sees of its room.
pub struct Scene<'a, 'b> {
    /// How much of the fight has passed, from 0 to 1.
    pub progress: f32,
    pub limits: &'a mut [Limit],
    pub enemies: &'a mut [&'b mut Enemy],
}
