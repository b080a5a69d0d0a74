//! What enemies are and what they can do. Distances are in metres.

use std::time::Duration;

use combat_tokens::encounter;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attack {
    pub name: &'static str,
    /// Its units of the budget.
    pub cost: u16,
    pub reach: f32,
    /// From the start of the swing to the blow. The ticket is locked for this long.
    pub swing: Duration,
    /// The next blow of a combo, if this one lands.
    pub then: Option<encounter::Attack>,
}

impl Creature {
    const fn new(name: &'static str, health: u8, speed: f32, standoff: f32, recovery_millis: u64) -> Self {
        Self { name, health, speed, standoff, recovery: millis(recovery_millis) }
    }
}

impl Attack {
    const fn new(name: &'static str, cost: u16, reach: f32, swing_millis: u64) -> Self {
        Self { name, cost, reach, swing: millis(swing_millis), then: None }
    }
}

pub const KNIGHT: Creature = Creature::new("knight", 3, 3.0, 3.0, 1_000);
pub const GRUNT: Creature = Creature::new("grunt", 2, 2.4, 6.0, 1_000);
pub const LAUNCHER: Creature = Creature { name: "heavy", ..GRUNT };
pub const RAIDER: Creature = Creature::new("raider", 3, 4.0, 6.0, 900);

pub const CUT: Attack = Attack::new("cut", 1, 1.8, 800);
pub const LUNGE: Attack = Attack::new("lunge", 2, 3.0, 1_100);
pub const BURST: Attack = Attack::new("burst", 1, 12.0, 1_600);
/// A move to a line of fire. It has no reach, so it goes on until the grunt sees the player and fires a burst.
pub const ADVANCE: Attack = Attack::new("advance", 1, 0.0, 0);
pub const GRENADE: Attack = Attack::new("grenade", 1, 10.0, 1_200);
pub const SHOT: Attack = Attack::new("shot", 1, 9.0, 1_000);
