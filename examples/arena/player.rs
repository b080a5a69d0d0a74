//! A scripted player, who roams, dashes, hunts and strikes.

use std::f32::consts::TAU;
use std::ops::Range;

use combat_tokens::kit::Scoring;
use combat_tokens::{Ask, Pool, View};
use fastrand::Rng;
use glam::Vec2;

use crate::clock::{FRAME, frames, millis};
use crate::enemy::Enemy;

/// In metres.
const FLOOR_RADIUS: f32 = 7.0;
const REACH: f32 = 2.2;
const FACE_TO_FACE: f32 = 0.6;
const KNOCK_BACK: f32 = 1.5;

const BETWEEN_BLOWS: Range<u32> = frames(millis(2_400))..frames(millis(4_400));
const BETWEEN_PLANS: Range<u32> = frames(millis(1_400))..frames(millis(3_000));

enum Plan {
    /// To a place, at so many metres a second.
    Go(Vec2, f32),
    /// Up to the nearest enemy.
    Hunt,
}

pub struct Player {
    /// The limit on attacks follows the player.
    pub pool: Pool,
    pub at: Vec2,
    pub facing: Vec2,
    plan: Plan,
    next_plan: u32,
    next_blow: u32,
    rng: Rng,
}

impl Player {
    pub fn new(pool: Pool, mut rng: Rng) -> Self {
        let (at, next_blow) = (point_at(&mut rng, 2.0), rng.u32(BETWEEN_BLOWS));
        Self { pool, at, facing: Vec2::X, plan: Plan::Go(at, 0.0), next_plan: BETWEEN_PLANS.start, next_blow, rng }
    }

    /// Plays one frame against the nearest enemy, and says whether it struck that enemy.
    pub fn play(&mut self, frame: u32, enemy: Vec2) -> bool {
        if frame >= self.next_plan {
            self.next_plan = frame + self.rng.u32(BETWEEN_PLANS);
            self.plan = match self.rng.u8(0..5) {
                0 => Plan::Go(-self.at.normalize_or(Vec2::X) * FLOOR_RADIUS, 5.0),
                1 | 2 => Plan::Go(point_at(&mut self.rng, FLOOR_RADIUS / 2.0), 1.2),
                _ => Plan::Hunt,
            };
        }
        let to_enemy = (enemy - self.at).normalize_or(self.facing);
        let (goal, speed) = match self.plan {
            Plan::Go(goal, speed) => (goal, speed),
            Plan::Hunt => (enemy - to_enemy * FACE_TO_FACE, 4.0),
        };
        self.at = self.at.move_towards(goal, speed * FRAME.as_secs_f32());
        self.facing = self.facing.rotate_towards(to_enemy, TAU / 2.0 * FRAME.as_secs_f32());

        let strikes = frame >= self.next_blow && self.at.distance(enemy) < REACH;
        if strikes {
            self.next_blow = frame + self.rng.u32(BETWEEN_BLOWS);
        }
        strikes
    }

    /// `ask`, with a priority for how well the enemy is placed against this player.
    pub fn score(&self, scoring: &Scoring, arbiter: View, enemy: &Enemy, ask: Ask) -> Ask {
        let offset = enemy.at - self.at;
        scoring.apply(&arbiter, enemy.agent, ask, self.facing.dot(offset.normalize_or_zero()), offset.length())
    }

    pub fn knock_back(&mut self, from: Vec2) {
        self.at += (self.at - from).normalize_or(Vec2::X) * KNOCK_BACK;
    }
}

/// A point at this distance from the origin, in any direction.
pub fn point_at(rng: &mut Rng, distance: f32) -> Vec2 {
    Vec2::from_angle(rng.f32() * TAU) * distance
}
