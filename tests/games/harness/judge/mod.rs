//! Judges a record by the guarantees and the designer's rules. It knows nothing of how the arbiter decides.

pub mod bounds;
mod dead_air;
mod groups;
mod scene;
mod tickets;
mod turns;

use std::time::Duration;

use super::record::{Fact, Record};
use dead_air::DeadAir;
use scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// An attack began that took a pool past its capacity.
    Overflow,
    /// An attack began on a slot that was taken or not asked for, or on none.
    Slot,
    /// An attack began during a gap, a shut or a pressure meter's breather.
    Gap,
    /// An attack began on units that had not refilled.
    Refill,
    /// An attack began during its cooldown, or the enemy's reissue delay.
    Cooldown,
    /// An attack was taken away for no reason that the rules give.
    BrokenOff,
    /// A follow-up that needed nothing more was not held at once.
    DroppedCombo,
    /// A member of a group began without all its partners.
    Alone,
    /// An enemy kept asking, and finished no attack.
    Starved,
    /// Equal enemies are more than a turn apart.
    Uneven,
    /// Room that a waiter could use lay idle.
    DeadAir,
}

#[derive(Debug)]
pub struct Verdict {
    pub fault: Fault,
    /// Who did it, or suffered it.
    pub role: usize,
    pub at: Duration,
    pub detail: String,
}

pub fn judge(record: &Record) -> Result<(), Verdict> {
    let mut scene = Scene::new(record);
    let mut dead_air = DeadAir::new(record);
    for entry in &record.log {
        if entry.at > scene.now {
            groups::began_whole(&scene)?;
            dead_air.watch(&scene, entry.at)?;
            scene.advance(entry.at);
        }
        if let Fact::Deed(role, deed) = entry.fact {
            tickets::check(&scene, role, deed).map_err(|(fault, detail)| Verdict {
                fault,
                role,
                at: entry.at,
                detail,
            })?;
            dead_air.hear(&scene, role, deed);
        } else if entry.fact.is_disturbance() {
            dead_air.start_over();
        }
        scene.apply(entry.fact);
    }
    groups::began_whole(&scene)?;
    dead_air.watch(&scene, record.end)?;
    turns::nobody_starves(record)?;
    turns::equals_keep_level(record)
}
