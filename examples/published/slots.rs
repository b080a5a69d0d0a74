//! The squad slots experiment: five grunts with no line, as in Half-Life.
//!
//! When a grunt's plan ends it releases and at once asks again. Granted, it shoots for 5 ticks; refused, it takes cover
//! for 3.

use combat_tokens::{Agent, Ask, Error, PoolRules, Slots};

use super::tickets::{FRAME, FRAMES, Stage, on_the_spot};

const GRUNTS: usize = 5;
const SHOOTING_TICKS: u32 = 5;
const COVER_TICKS: u32 = 3;

/// The three published setups.
pub fn published() -> [(&'static str, PoolRules); 3] {
    let two_slots = on_the_spot(PoolRules::slots(Slots::first(2)));
    [
        ("no limit", on_the_spot(PoolRules::default())),
        ("2 slots", two_slots),
        ("2 slots, reissue delay of 2", two_slots.reissue(2 * FRAME)),
    ]
}

/// The ticks that each grunt spent shooting, and the most that shot at once.
pub fn run(rules: PoolRules) -> Result<([u32; GRUNTS], usize), Error> {
    let mut arbiter = Stage::new();
    let squad = arbiter.add_pool(rules)?;
    let grunts: [Agent; GRUNTS] = std::array::from_fn(|index| Agent::new(index as u32, 0));
    grunts.into_iter().try_for_each(|grunt| arbiter.add_agent(grunt))?;
    let (mut plan_ends, mut shooting) = ([0; GRUNTS], [false; GRUNTS]);
    let (mut shots, mut peak) = ([0; GRUNTS], 0);

    for tick in 0..FRAMES {
        for (index, grunt) in grunts.into_iter().enumerate() {
            if tick == plan_ends[index] {
                arbiter.release(grunt, squad);
                shooting[index] = arbiter.request(grunt, Ask::new(squad)).is_held();
                plan_ends[index] += if shooting[index] { SHOOTING_TICKS } else { COVER_TICKS };
            }
            shots[index] += u32::from(shooting[index]);
        }
        peak = peak.max(shooting.iter().filter(|&&shoots| shoots).count());
        arbiter.tick(FRAME);
    }
    Ok((shots, peak))
}
