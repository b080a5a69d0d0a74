//! The game loop. An attack lasts 30 to 89 frames, and recovery 10 to 39.
//!
//! Waiters ask every frame. Except in the plain game, attackers do too, and break off if they are refused.

use std::ffi::c_void;
use std::ops::Range;

use crate::{Asker, Game, Side};

/// For each coming frame, the agents that are due.
struct Calendar([Vec<u32>; 128]);

impl Calendar {
    fn new() -> Self {
        Self([const { Vec::new() }; _])
    }

    fn on(&mut self, frame: u32) -> &mut Vec<u32> {
        &mut self.0[frame as usize % 128]
    }

    fn add(&mut self, agent: u32, now: u32, frames: Range<u32>, dice: &mut fastrand::Rng) {
        self.on(now + dice.u32(frames)).push(agent);
    }
}

/// Agents and their askers, in no order.
struct List {
    agents: Vec<u32>,
    askers: Vec<Asker>,
    /// For each agent of the game, its position here.
    positions: Vec<Option<u32>>,
}

impl List {
    fn new(agents: u32) -> Self {
        Self { agents: Vec::new(), askers: Vec::new(), positions: vec![None; agents as usize] }
    }

    fn push(&mut self, agent: u32, asker: Asker) {
        self.positions[agent as usize] = Some(self.agents.len() as u32);
        self.agents.push(agent);
        self.askers.push(asker);
    }

    fn take(&mut self, position: u32) -> (u32, Asker) {
        let last = self.agents[self.agents.len() - 1];
        let taken = (self.agents.swap_remove(position as usize), self.askers.swap_remove(position as usize));
        self.positions[last as usize] = Some(position);
        self.positions[taken.0 as usize] = None;
        taken
    }
}

pub struct Fight {
    side: Side,
    /// The side's own.
    state: *mut c_void,
    game: Game,
    askers: Vec<Asker>,
    waiting: List,
    attacking: List,
    ready: Calendar,
    done: Calendar,
    dice: fastrand::Rng,
    frame: u32,
    /// Scratch space, kept from frame to frame.
    positions: Vec<u32>,
    leaving: Vec<Asker>,
}

impl Fight {
    pub unsafe fn new(side: Side, game: Game, agents: u32) -> Self {
        let mut askers = vec![Asker::default(); agents as usize];
        let state = (side.start)(game, agents, askers.as_mut_ptr());
        let (mut ready, done, mut dice) = (Calendar::new(), Calendar::new(), fastrand::Rng::with_seed(1));
        (0..agents).for_each(|agent| ready.add(agent, 0, 0..120, &mut dice));
        let (waiting, attacking, positions) = (List::new(agents), List::new(agents), vec![0; agents as usize]);
        Self { side, state, game, askers, waiting, attacking, ready, done, dice, frame: 0, positions, leaving: vec![] }
    }

    pub unsafe fn frame(&mut self) {
        let &mut Self { side, state, frame, ref mut positions, ref mut leaving, ref mut dice, .. } = self;
        // Last first, so that taking one out of its list moves none of the others.
        let mut ask = |list: &mut List, held, then: &mut dyn FnMut((u32, Asker))| {
            let found = (side.ask)(state, list.askers.as_ptr(), list.askers.len(), frame, held, positions.as_mut_ptr());
            positions[..found].iter().rev().for_each(|&position| then(list.take(position)));
        };

        for agent in self.done.on(frame).drain(..) {
            leaving.extend(self.attacking.positions[agent as usize].map(|position| self.attacking.take(position).1));
            self.ready.add(agent, frame, 10..40, dice);
        }
        if self.game != Game::Plain {
            ask(&mut self.attacking, false, &mut |(_, asker)| leaving.push(asker));
        }
        (side.release)(state, leaving.as_ptr(), leaving.len());
        leaving.clear();

        self.ready.on(frame).drain(..).for_each(|agent| self.waiting.push(agent, self.askers[agent as usize]));
        ask(&mut self.waiting, true, &mut |(agent, asker)| {
            self.attacking.push(agent, asker);
            self.done.add(agent, frame, 30..90, dice);
        });
        (side.tick)(state);
        self.frame += 1;
    }

    pub unsafe fn end(self) -> u64 {
        assert!(!self.attacking.agents.is_empty() && !self.waiting.agents.is_empty(), "the fight has stalled");
        (self.side.end)(self.state)
    }
}
