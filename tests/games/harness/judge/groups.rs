//! Do pincers begin whole, and who could make one?

use super::scene::Scene;
use super::{Fault, Verdict};
use crate::harness::game::Move;
use crate::harness::record::{Record, Role};

/// Judges the starts of a frame that is over.
pub fn began_whole(scene: &Scene) -> Result<(), Verdict> {
    for (limit, pool) in scene.record.limits.iter().zip(&scene.pools) {
        let (began, together) = (pool.starters.len(), limit.rules.together);
        if began % usize::from(together) != 0 {
            let detail = format!("{began} began in a pool that grants to {together} at once");
            return Err(Verdict { fault: Fault::Alone, role: pool.starters[0], at: scene.now, detail });
        }
    }
    Ok(())
}

/// Whether a role and enough of `others` could each have a slot of its own, if the pools were empty.
pub fn could_form(record: &Record, role: &Role, others: &[&Role]) -> bool {
    let slots = record.path(role).fold(0, |slots, limit| slots | limit.rules.slots.bits());
    fits(role, others, record.together(role) - 1, if slots == 0 { u32::MAX } else { slots })
}

fn fits(role: &Role, others: &[&Role], partners: usize, free: u32) -> bool {
    let usable = role.enemy.moves.iter().map(Move::accepts).fold(0, |all, slots| all | slots) & free;
    (0..8).filter(|slot| usable & 1 << slot != 0).any(|slot| {
        partners == 0
            || (0..others.len()).any(|at| fits(others[at], &others[at + 1..], partners - 1, free & !(1 << slot)))
    })
}
