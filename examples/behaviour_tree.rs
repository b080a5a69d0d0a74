//! The token nodes inside `bonsai-bt`: five tanks, two tokens, and a smoke screen that aborts their branches.
//!
//! `cargo run --example behaviour_tree` prints a row for each tank and a column for each tenth of a second.

use std::error::Error;
use std::time::Duration;

use bonsai_bt::Behavior::{self, Action, Select, Sequence, While};
use bonsai_bt::{ActionArgs, BT, Event, RUNNING, Status, UpdateArgs};
use combat_tokens::kit::{NodeStatus, TreeNodes};
use combat_tokens::{Agent, Arbiter, Ask, PoolRules, View};

const FRAME: Duration = Duration::from_millis(100);
const FRAMES: u32 = 80;
const TOKENS: u16 = 2;
const BURST_FRAMES: u32 = 6;

#[derive(Clone, Copy)]
enum Node {
    Request,
    WaitFor,
    GiveBack,
    /// Runs while the ticket is held and then fails, which ends its `Race`. `SeesPlayer` guards in the same way.
    Holding,
    SeesPlayer,
    Aim,
    Fire,
    Search,
}

/// A tank's blackboard.
struct Tank {
    nodes: TreeNodes,
    ask: Ask,
    sees_player: bool,
    fired: u32,
    doing: char,
}

/// bonsai has no hook for an aborted branch, so the loop in `main` calls `after_tick`.
fn tree() -> Behavior<Node> {
    let wait_while_aiming = While(Box::new(Action(Node::WaitFor)), vec![Action(Node::Aim)]);
    let get_token = Select(vec![Action(Node::Request), wait_while_aiming]);
    let fire_while_holding = Behavior::Race(vec![Action(Node::Holding), Action(Node::Fire)]);
    let attack = Sequence(vec![get_token, fire_while_holding, Action(Node::GiveBack)]);
    Select(vec![Behavior::Race(vec![Action(Node::SeesPlayer), attack]), Action(Node::Search)])
}

impl Tank {
    fn run(&mut self, arbiter: View<'_>, node: Node) -> NodeStatus {
        let running_while = |condition| if condition { NodeStatus::Running } else { NodeStatus::Failure };
        match node {
            Node::Request => {
                self.fired = 0;
                self.nodes.request(&arbiter, self.ask)
            }
            Node::WaitFor => self.nodes.wait_for(&arbiter, self.ask),
            Node::Holding => running_while(self.nodes.holds(&arbiter) == NodeStatus::Success),
            Node::GiveBack => {
                self.nodes.release(&arbiter);
                NodeStatus::Success
            }
            Node::SeesPlayer => running_while(self.sees_player),
            Node::Aim => {
                self.doing = '.';
                NodeStatus::Running
            }
            Node::Fire => {
                (self.doing, self.fired) = ('#', self.fired + 1);
                if self.fired < BURST_FRAMES { NodeStatus::Running } else { NodeStatus::Success }
            }
            Node::Search => {
                self.doing = '?';
                NodeStatus::Success
            }
        }
    }
}

/// Each tank's timeline. It checks the cap, and that no claim outlives its branch.
fn play() -> Result<Vec<String>, Box<dyn Error>> {
    let mut arbiter = Arbiter::<8, 2>::new();
    let player = arbiter.add_pool(PoolRules::budget(TOKENS))?;
    let mut tanks = Vec::new();
    for agent in (0..5).map(|index| Agent::new(index, 0)) {
        arbiter.add_agent(agent)?;
        let miniboss = agent.index() == 4;
        let ask = Ask::new(player).priority(if miniboss { 2_000 } else { 0 });
        let tank = Tank { nodes: TreeNodes::new(agent), ask, sees_player: true, fired: 0, doing: ' ' };
        tanks.push((agent, BT::new(tree(), tank), String::new()));
    }

    let event = Event::from(UpdateArgs { dt: FRAME.as_secs_f64() });
    for frame in 0..FRAMES {
        let view = arbiter.view();
        for (agent, tree, timeline) in &mut tanks {
            let in_smoke = agent.index() < 3 && (28..45).contains(&frame);
            tree.blackboard_mut().sees_player = !in_smoke;
            tree.tick(&event, &mut |args: ActionArgs<'_, Event, Node>, tank: &mut Tank| match tank
                .run(view, *args.action)
            {
                NodeStatus::Success => (Status::Success, args.dt),
                NodeStatus::Failure => (Status::Failure, args.dt),
                NodeStatus::Running => RUNNING,
            });
            if tree.is_finished() {
                tree.reset_bt();
            }
            let tank = tree.blackboard_mut();
            tank.nodes.after_tick(&view);
            timeline.push(tank.doing);
            let status = view.status(*agent, player);
            assert!(!(in_smoke && (status.is_held() || status.is_waiting())), "a claim outlived its branch");
        }
        assert!(tanks.iter().filter(|(_, tree, _)| tree.blackboard().doing == '#').count() <= TOKENS.into());
        arbiter.tick(FRAME);
    }
    Ok(tanks.into_iter().map(|(.., timeline)| timeline).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("# firing   . aiming   ? searching in the smoke");
    for (name, timeline) in ["tank 0", "tank 1", "tank 2", "tank 3", "miniboss"].into_iter().zip(play()?) {
        println!("{name:>8} {timeline}");
    }
    Ok(())
}

#[test]
fn every_tank_fires_before_and_after_the_smoke_and_the_miniboss_goes_first() {
    let timelines = play().unwrap();
    assert!(timelines.iter().all(|timeline| timeline[..28].contains('#') && timeline[45..].contains('#')));
    assert!(timelines[4].starts_with(".######"));
}
