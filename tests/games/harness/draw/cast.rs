//! Random enemies.

use std::time::Duration;

use combat_tokens::{Cooldown, Pool, Slots};

use super::Dice;
use crate::harness::game::{Enemy, Game, Move, Via, World, ms};
use crate::harness::record::{Limit, drawn_on};

/// What a game's enemies may do. Each game has only some of it, so that plain fights come up often.
pub struct Habits {
    cooldowns: Vec<Cooldown>,
    weights: bool,
    fallbacks: bool,
    priorities: bool,
    combos: bool,
    slow_thinkers: bool,
}

impl Habits {
    pub fn draw(dice: &mut Dice, game: &Game) -> Self {
        Self {
            cooldowns: game.cooldowns.iter().map(|&(cooldown, ..)| cooldown).collect(),
            weights: dice.one_in(2),
            fallbacks: dice.one_in(2),
            priorities: dice.one_in(2),
            combos: dice.one_in(3),
            slow_thinkers: dice.one_in(2),
        }
    }

    /// An enemy that calls the arbiter itself, or through tree nodes.
    pub fn fighter(&self, dice: &mut Dice, arbiter: &World, pool: Pool) -> Enemy {
        let (room, slots) = supply(arbiter, pool);
        let mut enemy = self.enemy(dice, pool, room, slots);
        enemy.via = dice.pick(&[Via::Requests, Via::Requests, Via::Events, Via::TreeNodes]);
        if enemy.via == Via::Events {
            enemy.thinks_every = Duration::ZERO;
            if !Limit::read(arbiter, pool).has_line() {
                enemy.via = Via::Requests;
            }
        }
        if self.combos && enemy.via != Via::TreeNodes {
            enemy.follow_up = dice.maybe(2, |dice| self.choice(dice, room, slots));
        }
        enemy
    }

    /// An enemy whose moves fit in `room` units, and name some of `slots`.
    pub fn enemy(&self, dice: &mut Dice, pool: Pool, room: u16, slots: Slots) -> Enemy {
        let choices = if self.fallbacks { dice.pick(&[1, 2, 2, 3]) } else { 1 };
        let mut moves: Vec<_> = (0..choices).map(|_| self.choice(dice, room, slots)).collect();
        moves.sort_by_key(|choice| std::cmp::Reverse(choice.cost));
        let mut enemy = Enemy::new(pool, moves);
        if self.slow_thinkers {
            enemy.thinks_every = ms(dice.pick(&[0, 0, 0, 100, 100, 200, 250, 600, 1_000, 2_500]));
        }
        if self.priorities {
            enemy.priority = dice.pick(&[0, 0, 500, 2_000, 5_000, -1_500]);
            enemy.sway = dice.pick(&[0, 0, 0, 1_500]);
        }
        enemy.rests = dice.maybe(3, |dice| dice.time(0, 1_500)).unwrap_or_default();
        enemy.locks_after = dice.maybe(2, |dice| dice.time(0, 500));
        enemy.releases_late = dice.maybe(4, |dice| dice.time(10, 400)).unwrap_or_default();
        enemy
    }

    pub fn choice(&self, dice: &mut Dice, room: u16, slots: Slots) -> Move {
        let cost = if self.weights { dice.between(1, room.min(6).into()) as u16 } else { 1 };
        let some = Slots::from_bits_retain(dice.between(0, 15) as u32) & slots;
        let cooldown = (!self.cooldowns.is_empty() && dice.one_in(2)).then(|| dice.pick(&self.cooldowns));
        Move { slots: Some(some).filter(|some| !some.is_empty()), cooldown, ..Move::new(cost, dice.time(100, 1_400)) }
    }
}

/// The most units that one ticket from a pool can draw, and the slots on its path.
pub fn supply(arbiter: &World, pool: Pool) -> (u16, Slots) {
    let path: Vec<_> = drawn_on(arbiter, pool).into_iter().map(|pool| arbiter.rules(pool).unwrap()).collect();
    let room = path.iter().map(|rules| rules.capacity).min().unwrap() / u16::from(path[0].together);
    (room, path.iter().fold(Slots::empty(), |slots, rules| slots | rules.slots))
}
