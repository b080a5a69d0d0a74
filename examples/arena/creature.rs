//! What enemies are and what they can do. Distances are in metres.

use std::time::Duration;

use crate::clock::millis;

pub struct Creature {
    pub name: &'static str,
    /// The blows that kill it.
    pub health: u8,
    /// Metres a second when it runs.
    pub speed: f32,
    /// How far from the player it waits.
    pub standoff: f32,
    /// Its pause after an attack.
    pub recovery: Duration,
}

#[derive(Debug, PartialEq)]
pub struct Attack {
    pub name: &'static str,
    /// Its units of the budget.
    pub cost: u16,
    pub reach: f32,
    /// From the start of the swing to the blow. The ticket is locked for this long.
    pub swing: Duration,
}

impl Creature {
    const fn new(name: &'static str, health: u8, speed: f32, standoff: f32, recovery_millis: u64) -> Self {
        Self { name, health, speed, standoff, recovery: millis(recovery_millis) }
    }
}

impl Attack {
    const fn new(name: &'static str, cost: u16, reach: f32, swing_millis: u64) -> Self {
        Self { name, cost, reach, swing: millis(swing_millis) }
    }
}

pub const WOLF: Creature = Creature::new("wolf", 2, 3.2, 4.0, 800);
pub const KNIGHT: Creature = Creature::new("knight", 3, 3.0, 3.0, 1_000);
pub const OGRE: Creature = Creature::new("ogre", 8, 2.8, 3.5, 2_000);
pub const IMP: Creature = Creature::new("imp", 1, 4.0, 4.5, 800);

pub const BITE: Attack = Attack::new("bite", 1, 1.3, 900);
pub const CUT: Attack = Attack::new("cut", 1, 1.8, 800);
pub const LUNGE: Attack = Attack::new("lunge", 2, 3.0, 1_100);
pub const SLAM: Attack = Attack::new("slam", 3, 2.8, 1_600);
pub const SWIPE: Attack = Attack::new("swipe", 3, 2.2, 900);
pub const LEAP: Attack = Attack::new("leap", 1, 3.5, 1_000);
pub const CLAW: Attack = Attack::new("claw", 1, 1.2, 700);
