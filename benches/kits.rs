//! One frame of 2,000 squads of five, and of 1,000 rings with ten creatures each: every agent thinks, then a tick.

use std::hint::black_box;
use std::time::Duration;

use combat_tokens::kit::{Bearing, Enemy, HalfLifeSlots, Launch, Ring, RingRules, Squad, SquadRules};
use combat_tokens::{Agent, Arbiter, Ask, Lane};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const AGENTS: usize = 10_000;
const SQUADS: usize = 2_000;
const RINGS: usize = 1_000;
const FRAME: Duration = Duration::from_micros(16_667);

type Fight = Arbiter<AGENTS, 2_001>;

/// The agents' shared clock, and the frame on which each one's attack ends.
struct Scene {
    arbiter: Box<Fight>,
    frame: u32,
    attack_ends: Vec<Option<u32>>,
}

impl Scene {
    fn new() -> Self {
        let mut arbiter = Fight::boxed();
        (0..AGENTS).for_each(|index| arbiter.add_agent(agent(index)).unwrap());
        Self { arbiter, frame: 0, attack_ends: vec![None; AGENTS] }
    }

    /// `think` returns whether an agent that is seeking an attack starts one.
    fn play_frame(&mut self, think: impl Fn(&Fight, usize, Phase) -> bool) {
        for (index, ends) in self.attack_ends.iter_mut().enumerate() {
            let phase = match *ends {
                None => Phase::Seeking,
                Some(frame) if frame > self.frame => Phase::Attacking,
                Some(_) => Phase::Finishing,
            };
            if black_box(think(&self.arbiter, index, phase)) && phase == Phase::Seeking {
                // Half a second to a second, so that attacks do not all end together.
                *ends = Some(self.frame + 30 + index as u32 % 31);
            } else if phase == Phase::Finishing {
                *ends = None;
            }
        }
        self.arbiter.tick(FRAME);
        self.frame += 1;
    }

    /// Plays ten seconds first, and checks that the scene to be timed is one in which everyone fights.
    fn measure(mut self, criterion: &mut Criterion, name: &str, think: impl Fn(&Fight, usize, Phase) -> bool) {
        let mut warm = false;
        let mut group = criterion.benchmark_group("kits");
        group.throughput(Throughput::Elements(AGENTS as u64)).bench_function(name, |bencher| {
            if !std::mem::replace(&mut warm, true) {
                (0..600).for_each(|_| self.play_frame(&think));
                let turns = |index| self.arbiter.agent_stats(agent(index), Lane::ATTACK).unwrap().turns;
                assert_eq!((0..AGENTS).filter(|&index| turns(index) == 0).count(), 0, "agents that never attacked");
            }
            bencher.iter(|| self.play_frame(&think));
        });
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Seeking,
    Attacking,
    Finishing,
}

fn agent(index: usize) -> Agent {
    Agent::new(index as u32, 0)
}

fn squads(criterion: &mut Criterion) {
    const SIZE: usize = AGENTS / SQUADS;
    let mut scene = Scene::new();
    let mut squads = vec![Squad::new(SquadRules::default()).unwrap(); SQUADS];
    for (at, squad) in squads.iter_mut().enumerate() {
        (0..SIZE).for_each(|member| squad.join(&mut scene.arbiter, agent(at * SIZE + member)).unwrap());
        squad.set_enemy(&mut scene.arbiter, Some(Enemy { id: 0, cap: None })).unwrap();
    }
    criterion.bench_function("kits/2000 squads, update", |bencher| {
        bencher.iter(|| squads.iter_mut().for_each(|squad| squad.update(&mut scene.arbiter)));
    });

    let ask = Squad::ASK.slots(HalfLifeSlots::GRUNT_ENGAGE).fallback().slots(HalfLifeSlots::GRUNT_GRENADE);
    scene.measure(criterion, "2000 squads, frame", |arbiter, index, phase| {
        let (squad, grunt) = (&squads[index / SIZE], agent(index));
        if phase == Phase::Finishing {
            squad.release(arbiter, grunt);
            return false;
        }
        squad.claim(arbiter, grunt, ask).is_held()
    });
}

fn rings(criterion: &mut Criterion) {
    let mut scene = Scene::new();
    let rings: Vec<_> = (0..RINGS).map(|_| Ring::new(&mut scene.arbiter, RingRules::default()).unwrap()).collect();
    scene.measure(criterion, "1000 rings, frame", |arbiter, index, phase| {
        let (ring, creature) = (rings[index / (AGENTS / RINGS)], agent(index));
        let (weight, heavy) = if index % 5 == 0 { (8, 6) } else { (4, 5) };
        let ask = Ask::new(ring.attacks()).cost(heavy).fallback().cost(3);
        match phase {
            Phase::Seeking => {
                ring.approach(arbiter, creature, weight, Bearing((index as u16).wrapping_mul(6_553)), 0).is_held()
                    && ring.attack(arbiter, creature, ask).is_held()
                    && ring.launch(arbiter, creature, Launch::HandBack).is_ok()
            }
            Phase::Attacking => arbiter.holds(creature, ring.attacks()),
            Phase::Finishing => {
                ring.finish(arbiter, creature);
                false
            }
        }
    });
}

criterion_group!(benches, squads, rings);
criterion_main!(benches);
