//! The ticket scheduler experiment: one kind of agent, run under different rules.
//!
//! An agent asks, attacks for 5 frames, releases, recovers for 3, and asks again on the frame after that. Agents update
//! in index order, and then the arbiter ticks.

use std::time::Duration;

use combat_tokens::{Agent, Arbiter, Ask, Error, Event, Grant, PoolRules};

/// Room for the largest group.
pub type Stage = Arbiter<64, 1, 1>;

/// The length of a frame. No figure depends on it.
pub const FRAME: Duration = Duration::from_millis(16);
/// The length of a run.
pub const FRAMES: u32 = 1_000;

const ATTACK_FRAMES: u32 = 5;
const RECOVERY_FRAMES: u32 = 3;

/// One run's rules and cast.
pub struct Setup {
    /// The pool's rules.
    pub rules: PoolRules,
    /// What each agent's attack costs.
    pub costs: Vec<u16>,
    /// The capacity from the middle frame on.
    pub later_capacity: Option<u16>,
    /// Whether an agent in line asks every frame, or sleeps until its event.
    pub polled: bool,
}

/// What a run measured, from the agents' own states.
#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    /// Each agent's attacks.
    pub turns: Vec<u32>,
    /// The most attackers at once, in each half of the run.
    pub peaks: [u16; 2],
    /// The most attackers at once that cost more than 1.
    pub peak_heavies: u16,
    /// The highest total cost of the attacks under way.
    pub peak_cost: u16,
    /// The fewest frames with nobody attacking between two attacks, if there was ever a lull.
    pub shortest_lull: Option<u32>,
}

#[derive(Clone, Copy)]
enum Doing {
    Asking,
    Sleeping,
    Attacking { until: u32 },
    Recovering { until: u32 },
}

impl Setup {
    /// A group of polling agents whose attacks cost 1.
    pub fn new(agents: usize, rules: PoolRules) -> Self {
        Self { rules, costs: vec![1; agents], later_capacity: None, polled: true }
    }

    /// Plays the run.
    pub fn run(&self) -> Result<Tally, Error> {
        let mut arbiter = Stage::new();
        let pool = arbiter.add_pool(self.rules)?;
        let agent = |index: usize| Agent::new(index as u32, 0);
        (0..self.costs.len()).try_for_each(|index| arbiter.add_agent(agent(index)))?;
        let mut states = vec![Doing::Asking; self.costs.len()];
        let mut tally = Tally { turns: vec![0; states.len()], ..Tally::default() };
        let (mut attacks, mut last_busy) = (Vec::new(), None);

        for frame in 0..FRAMES {
            if let Some(capacity) = self.later_capacity.filter(|_| frame == FRAMES / 2) {
                arbiter.set_capacity(pool, capacity)?;
            }
            attacks.clear();
            for (index, doing) in states.iter_mut().enumerate() {
                match *doing {
                    Doing::Asking => {
                        let status = arbiter.request(agent(index), Ask::new(pool).cost(self.costs[index]));
                        if status.is_held() {
                            tally.turns[index] += 1;
                            *doing = Doing::Attacking { until: frame + ATTACK_FRAMES };
                        } else if status.is_waiting() && !self.polled {
                            *doing = Doing::Sleeping;
                        }
                    }
                    Doing::Attacking { until } if frame >= until => {
                        arbiter.release(agent(index), pool);
                        *doing = Doing::Recovering { until: frame + RECOVERY_FRAMES };
                    }
                    Doing::Recovering { until } if frame >= until => *doing = Doing::Asking,
                    _ => {}
                }
                if let Doing::Attacking { .. } = doing {
                    attacks.push(self.costs[index]);
                }
            }
            if !attacks.is_empty() {
                tally.record(frame, &attacks, last_busy.replace(frame));
            }
            arbiter.tick(FRAME);
            for event in arbiter.events() {
                if let Event::Granted { agent, .. } = event {
                    states[agent.index() as usize] = Doing::Asking;
                }
            }
        }
        Ok(tally)
    }
}

impl Tally {
    /// The most attackers at once.
    pub fn peak(&self) -> u16 {
        self.peaks[0].max(self.peaks[1])
    }

    /// The most turns that any agent had, less the fewest.
    pub fn spread(&self) -> u32 {
        self.turns.iter().max().unwrap_or(&0) - self.turns.iter().min().unwrap_or(&0)
    }

    /// All agents' turns together.
    pub fn total(&self) -> u32 {
        self.turns.iter().sum()
    }

    fn record(&mut self, frame: u32, attacks: &[u16], last_busy: Option<u32>) {
        let peak = &mut self.peaks[usize::from(frame >= FRAMES / 2)];
        *peak = (*peak).max(attacks.len() as u16);
        self.peak_heavies = self.peak_heavies.max(attacks.iter().filter(|&&cost| cost > 1).count() as u16);
        self.peak_cost = self.peak_cost.max(attacks.iter().sum());
        if let Some(lull) = last_busy.map(|busy| frame - busy - 1).filter(|&lull| lull > 0) {
            self.shortest_lull = Some(self.shortest_lull.map_or(lull, |shortest| shortest.min(lull)));
        }
    }
}

/// A pool with no line and no reissue delay: whoever asks first wins.
pub fn on_the_spot(rules: PoolRules) -> PoolRules {
    rules.grant(Grant::SpotOrRefuse).reissue(Duration::ZERO)
}

/// The seven published setups, each for five agents.
pub fn published() -> [(&'static str, Setup); 7] {
    let five = |rules| Setup::new(5, rules);
    let queue = |capacity| PoolRules::budget(capacity).first_come();
    [
        ("no limit", five(on_the_spot(PoolRules::default()))),
        ("capacity 2, first come", five(queue(2))),
        ("capacity 2, on the spot", five(on_the_spot(PoolRules::budget(2)))),
        ("capacity 1, first come", five(queue(1))),
        ("budget 4, costs 1 1 1 3 3", Setup { costs: vec![1, 1, 1, 3, 3], ..five(queue(4)) }),
        ("capacity 1, then 3", Setup { later_capacity: Some(3), ..five(queue(1)) }),
        ("one holder, gap of 4", five(queue(1).gap_after_release(4 * FRAME))),
    ]
}

/// One group under first-come order, and under the default rules.
pub fn first_come_and_default(agents: usize, capacity: u16) -> Result<[Tally; 2], Error> {
    let run = |rules| Setup { polled: false, ..Setup::new(agents, rules) }.run();
    Ok([run(PoolRules::budget(capacity).first_come())?, run(PoolRules::budget(capacity))?])
}
