//! A creature's claim on a position in its ring.

use combat_tokens::kit::{Bearing, Launch, Scoring};
use combat_tokens::{Agent, Lane};

use super::Stage;
use crate::harness::game::{Creature, Via};
use crate::harness::record::{Deed, Ending, Stance};

pub struct Position {
    role: usize,
    pub agent: Agent,
    creature: Creature,
    held: bool,
    pub stance: Stance,
}

impl Position {
    pub fn new(who: usize, agent: Agent, stage: &Stage) -> Option<Self> {
        let Via::Ring(creature) = stage.record.roles[who].enemy.via else { return None };
        let role = stage.record.roles.iter().position(|role| role.who == who && role.is_position)?;
        Some(Self { role, agent, creature, held: false, stance: Stance::Aside })
    }

    /// Asks for a position or keeps it, and says whether it has one.
    pub fn approach(&mut self, stage: &mut Stage) -> bool {
        let Creature { ring, weight, waits_at, .. } = self.creature;
        let priority = waits_at.map_or(0, |far| {
            let rested = stage.arbiter.agent_stats(self.agent, Lane::ATTACK).unwrap().since_last_attack;
            Scoring::default().priority(0.9, if self.held { 1.5 } else { far }, rested)
        });
        let bearing = Bearing((self.agent.index() * 25_000) as u16);
        match ring.approach(&*stage.arbiter, self.agent, weight, bearing, priority).ticket() {
            Some(_) if self.held => {}
            Some(ticket) => {
                (self.held, self.stance) = (true, Stance::Aside);
                stage.log(self.role, Deed::Starts { choice: 0, slot: ticket.slot });
            }
            None => {
                self.end(stage, Ending::Lost(None));
                self.stand(stage, Stance::Asking);
            }
        }
        self.held
    }

    pub fn finds_it_lost(&mut self, stage: &mut Stage) -> bool {
        let lost = self.held && !stage.arbiter.holds(self.agent, self.creature.ring.grid());
        if lost {
            self.end(stage, Ending::Lost(None));
        }
        lost
    }

    pub fn launch(&mut self, stage: &mut Stage) {
        let Creature { ring, launch, .. } = self.creature;
        if ring.launch(&*stage.arbiter, self.agent, launch).is_ok() && launch == Launch::HandBack {
            self.end(stage, Ending::Released);
        }
    }

    pub fn stand(&mut self, stage: &mut Stage, stance: Stance) {
        if std::mem::replace(&mut self.stance, stance) != stance {
            stage.log(self.role, Deed::Is(stance));
        }
    }

    pub fn end(&mut self, stage: &mut Stage, ending: Ending) {
        if std::mem::take(&mut self.held) {
            stage.log(self.role, Deed::Ends(ending));
        }
    }
}
