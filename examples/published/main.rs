//! Reruns two published experiments on the arbiter, and sets its default rules beside the first.
//!
//! `cargo run --release --example published`

mod slots;
mod tickets;

use combat_tokens::Error;

use tickets::{FRAMES, first_come_and_default};

fn main() -> Result<(), Error> {
    ticket_scheduler()?;
    group_sizes()?;
    squad_slots()?;
    fairness_sweep()
}

fn ticket_scheduler() -> Result<(), Error> {
    println!("Ticket scheduler: five agents attack for 5 frames and recover for 3, for {FRAMES} frames\n");
    println!("  {:29}{:27}{:8}{:9}{:7}shortest lull", "setup", "turns", "peak", "heavies", "units");
    for (name, setup) in tickets::published() {
        let tally = setup.run()?;
        let [early, late] = tally.peaks;
        let peak = if setup.later_capacity.is_some() { format!("{early}, {late}") } else { tally.peak().to_string() };
        let (turns, lull) = (list(&tally.turns), tally.shortest_lull.map_or("-".into(), |frames| frames.to_string()));
        println!("  {name:29}{turns:27}{peak:8}{:<9}{:<7}{lull}", tally.peak_heavies, tally.peak_cost);
    }
    Ok(())
}

fn group_sizes() -> Result<(), Error> {
    println!("\nTurns at capacity 2, by group size\n");
    println!("  {:8}{:34}default rules", "agents", "first come");
    for agents in 3..=8 {
        let [first_come, default] = first_come_and_default(agents, 2)?;
        println!("  {agents:<8}{:34}{}", list(&first_come.turns), list(&default.turns));
    }
    Ok(())
}

fn squad_slots() -> Result<(), Error> {
    println!("\nSquad slots: five grunts shoot for 5 ticks, or take cover for 3 if refused, for {FRAMES} ticks\n");
    println!("  {:29}{:30}peak", "setup", "ticks spent shooting");
    for (name, rules) in slots::published() {
        let (shots, peak) = slots::run(rules)?;
        println!("  {name:29}{:30}{peak}", list(&shots));
    }
    Ok(())
}

fn fairness_sweep() -> Result<(), Error> {
    println!("\nGroups of 2 to 64: the widest gap between two agents' turns, and all turns together\n");
    println!("  {:10}{:22}default rules", "capacity", "first come");
    for capacity in 1..=8 {
        let runs = (2..=64).map(|agents| first_come_and_default(agents, capacity)).collect::<Result<Vec<_>, _>>()?;
        let [first_come, default] = [0, 1].map(|order| {
            let widest = runs.iter().map(|run| run[order].spread()).max().unwrap_or(0);
            format!("{widest:2} in {}", runs.iter().map(|run| run[order].total()).sum::<u32>())
        });
        println!("  {capacity:<10}{first_come:22}{default}");
    }
    Ok(())
}

fn list(counts: &[u32]) -> String {
    counts.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")
}
