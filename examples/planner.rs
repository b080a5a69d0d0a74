//! Flank claims inside a goal-oriented planner that searches with `pathfinding`. Each assailant plans alone.
//!
//! `cargo run --example planner` prints each new plan as assailants arrive and one dies without releasing its flank.

use std::error::Error;
use std::time::Duration;

use combat_tokens::kit::Flanks;
use combat_tokens::{Agent, Arbiter, Slots, View};
use pathfinding::prelude::dijkstra;

const FRAME: Duration = Duration::from_millis(100);
const FLANK_DISTANCE: i32 = 5;
const CLAIM_COST: u32 = 10;
/// Worse than any free flank, and better than one that another holds.
const SUPPORT_COST: u32 = 60;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    struct Side: u8 {
        const LEFT = 1;
        const RIGHT = 2;
    }
}

impl Side {
    /// The target stands at 0 on a line.
    fn place(self) -> i32 {
        if self == Self::LEFT { -FLANK_DISTANCE } else { FLANK_DISTANCE }
    }
}

/// A state of the search, named for the action that leads to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Start,
    Claim(Side),
    Move(Side),
    Attack(Side),
    Support,
}

struct Assailant {
    agent: Agent,
    place: i32,
    plan: Vec<Step>,
    /// What was available when it last planned.
    known: Option<Slots>,
}

impl Assailant {
    /// The search only reads, so it can weigh any number of claims without making one.
    fn search(&self, arbiter: View<'_>, flanks: Flanks) -> Vec<Step> {
        let actions = |&step: &Step| match step {
            Step::Start => {
                let claim = |side| (Step::Claim(side), flanks.cost(&arbiter, self.agent, side, CLAIM_COST));
                Side::all().iter().map(claim).chain([(Step::Support, SUPPORT_COST)]).collect()
            }
            Step::Claim(side) => vec![(Step::Move(side), self.place.abs_diff(side.place()))],
            Step::Move(side) => vec![(Step::Attack(side), 1)],
            Step::Attack(_) | Step::Support => Vec::new(),
        };
        let found = dijkstra(&Step::Start, actions, |step| matches!(step, Step::Attack(_) | Step::Support));
        found.map(|(path, _)| path[1..].to_vec()).unwrap_or_default()
    }

    fn side(&self) -> Option<Side> {
        if let Some(&Step::Claim(side)) = self.plan.first() { Some(side) } else { None }
    }

    /// Returns whether the plan changed.
    fn think(&mut self, arbiter: View<'_>, flanks: Flanks) -> bool {
        let (old_plan, available) = (self.plan.clone(), Some(flanks.available(&arbiter, self.agent)));
        if std::mem::replace(&mut self.known, available) != available {
            self.plan = self.search(arbiter, flanks);
        }
        match self.side() {
            // Claiming again each frame is what keeps the flank.
            Some(side) if flanks.claim(&arbiter, self.agent, side).is_held() => {
                self.place += (side.place() - self.place).signum();
            }
            Some(_) => (self.plan, self.known) = (Vec::new(), None),
            None => {}
        }
        self.plan != old_plan
    }
}

fn describe(plan: &[Step]) -> String {
    let name = |side| if side == Side::LEFT { "left" } else { "right" };
    let words = plan.iter().map(|&step| match step {
        Step::Start => "start".into(),
        Step::Claim(side) => format!("claim {}", name(side)),
        Step::Move(side) => format!("move {}", name(side)),
        Step::Attack(_) => "attack".into(),
        Step::Support => "support".into(),
    });
    words.collect::<Vec<String>>().join(", ")
}

/// The story of the fight. It checks on every frame that no two assailants have picked one side.
fn play() -> Result<Vec<String>, Box<dyn Error>> {
    let mut arbiter = Arbiter::<4, 1>::new();
    let flanks = Flanks::new(&mut arbiter, Side::all())?;
    let (mut assailants, mut story) = (Vec::new(), Vec::new());
    for frame in 0..80 {
        let now = arbiter.now().as_secs_f32();
        for (index, _) in (0..).zip([0, 0, 10, 60]).filter(|&(_, arrives)| arrives == frame) {
            let agent = Agent::new(index, 0);
            arbiter.add_agent(agent)?;
            assailants.push(Assailant { agent, place: -2, plan: Vec::new(), known: None });
        }
        if frame == 20 {
            assailants.remove(0);
            story.push(format!("{now:.1} s  assailant 0 dies, and releases nothing"));
        }
        for assailant in &mut assailants {
            if assailant.think(arbiter.view(), flanks) {
                story.push(format!("{now:.1} s  assailant {}: {}", assailant.agent.index(), describe(&assailant.plan)));
            }
        }
        for side in Side::all() {
            assert!(assailants.iter().filter(|assailant| assailant.side() == Some(side)).count() <= 1);
        }
        arbiter.tick(FRAME);
    }
    Ok(story)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{}", play()?.join("\n"));
    Ok(())
}

#[test]
fn the_dead_assailants_side_is_taken_three_seconds_after_its_last_claim() {
    let expected = [
        "0.0 s  assailant 0: claim left, move left, attack",
        "0.0 s  assailant 1: claim right, move right, attack",
        "1.0 s  assailant 2: support",
        "2.0 s  assailant 0 dies, and releases nothing",
        "4.9 s  assailant 2: claim left, move left, attack",
        "6.0 s  assailant 3: support",
    ];
    assert_eq!(play().unwrap(), expected);
}
