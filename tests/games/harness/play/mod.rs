//! The game loop.

mod actor;
mod calls;
mod cues;
mod mishaps;
mod names;
mod position;

use std::time::Duration;

use combat_tokens::kit::Squad;
use combat_tokens::{Agent, Event};

use super::game::{Game, Releases, Updates, World};
use super::judge::bounds;
use super::record::{Deed, Entry, Fact, Record};
use actor::Actor;
use names::Names;

/// What every enemy's code can reach.
struct Stage {
    arbiter: Box<World>,
    spawns_agents: bool,
    names: Names,
    squads: Vec<Squad>,
    record: Record,
    frame: u32,
    noise: u64,
}

impl Stage {
    fn write(&mut self, fact: Fact) {
        self.record.log.push(Entry { at: self.record.frame() * self.frame, fact });
    }

    fn log(&mut self, role: usize, deed: Deed) {
        self.write(Fact::Deed(role, deed));
    }

    /// The index in the cast of an agent that an event names, even if it has died since.
    fn who(&self, agent: Agent) -> usize {
        if self.spawns_agents { self.arbiter.key_of(agent).unwrap() as usize } else { agent.index() as usize }
    }

    /// The frame that is `time` from now. With no time, it is this one.
    fn after(&self, time: Duration) -> u32 {
        self.frame + if time.is_zero() { 0 } else { self.record.frames(time) }
    }

    /// A number below `bound`, the same in each run.
    fn roll(&mut self, bound: usize) -> usize {
        self.noise = self.noise.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.noise >> 33) as usize % bound
    }
}

impl Game {
    pub fn play(self) -> Record {
        let record = Record::new(&self);
        let (step, length) = (record.frame(), record.frames(self.length));
        let mut cues: Vec<_> = self.cues.iter().map(|&(at, cue)| (record.frames(at), cue)).collect();
        cues.sort_by_key(|&(frame, _)| std::cmp::Reverse(frame));
        let Self { arbiter, spawns_agents, squads, .. } = self;
        let mut stage =
            Stage { names: Names::new(&record), arbiter, spawns_agents, squads, record, frame: 0, noise: 1 };
        let mut actors: Vec<_> = (0..).zip(self.agents).map(|(who, agent)| Actor::new(who, agent, &stage)).collect();
        let mut order: Vec<_> = (0..actors.len()).collect();
        if self.updates == Updates::Backward {
            order.reverse();
        }

        let mut play_frame = |stage: &mut Stage, actors: &mut [Actor]| {
            cues::replace_lost_pools(stage, actors);
            look(stage, actors);
            while let Some((_, cue)) = cues.pop_if(|(frame, _)| *frame <= stage.frame) {
                cues::direct(stage, actors, cue);
            }
            if self.updates == Updates::Shuffled {
                (1..order.len()).for_each(|at| order.swap(at, stage.roll(at + 1)));
            }
            update(stage, actors, &order);
            stage.arbiter.tick(step);
            stage.frame += 1;
        };
        while stage.frame <= length {
            play_frame(&mut stage, &mut actors);
        }

        // Starvation has no end, so the wait that each enemy is in now is followed until it ends or is too long.
        let mut owed: Vec<_> = (0..actors.len())
            .filter_map(|who| Some((who, actors[who].finished, bounds::patience(&stage.record, who)?)))
            .map(|(who, finished, patience)| (who, finished, stage.after(patience) + 2))
            .collect();
        while !owed.is_empty() && owed.iter().all(|&(.., deadline)| stage.frame < deadline) {
            play_frame(&mut stage, &mut actors);
            owed.retain(|&(who, finished, _)| actors[who].finished == finished);
        }
        Record { end: step * (stage.frame - 1), ..stage.record }
    }
}

/// Enemies hear the last tick's events, and attackers check that they still hold.
fn look(stage: &mut Stage, actors: &mut [Actor]) {
    for event in stage.arbiter.events() {
        let (Event::Granted { agent, pool } | Event::Ended { agent, pool, .. }) = event;
        let actor = &mut actors[stage.who(agent)];
        if agent == actor.calls.agent && pool.lane() == actor.enemy.pool.lane() {
            actor.news = Some(event);
        }
    }
    for actor in &mut *actors {
        actor.look(stage);
    }
    for event in stage.arbiter.events().collect::<Vec<_>>() {
        if let Event::Granted { agent, .. } = event {
            actors[stage.who(agent)].hear_grant(stage);
        }
    }
}

fn update(stage: &mut Stage, actors: &mut [Actor], order: &[usize]) {
    let releases = stage.record.releases;
    if releases == Releases::BeforeClaims {
        order.iter().for_each(|&who| actors[who].animate(stage));
    }
    for &who in order {
        if releases == Releases::InUpdate {
            actors[who].animate(stage);
        }
        actors[who].think(stage);
    }
    if releases == Releases::AfterClaims {
        order.iter().for_each(|&who| actors[who].animate(stage));
    }
}
