//! What each mishap does to an enemy.

use std::time::Duration;

use super::Stage;
use super::actor::Actor;
use super::calls::Calls;
use crate::harness::game::{Mishap, Via, admit};
use crate::harness::record::{Deed, Ending, Fact, Stance};

impl Actor {
    /// A mishap that does not apply just now is skipped.
    pub fn suffer(&mut self, stage: &mut Stage, mishap: Mishap) {
        match (mishap, &mut self.attack) {
            (Mishap::Flinch(stun), _) => {
                let lane = stage.record.asked(&stage.record.roles[self.who]).rules.lane;
                stage.arbiter.revoke_for(self.calls.agent, &[lane], Duration::ZERO);
                self.barred_in = Some(stage.frame);
                self.end(stage, Ending::Flinched);
                self.stand(stage, Stance::Aside);
                self.sleep(stage, stun);
            }
            (Mishap::Sleep(time), None) => self.sleep(stage, time),
            (Mishap::OutOfRange(time), None) => {
                self.ready_from = self.ready_from.max(stage.after(time));
                self.go_absent(stage);
            }
            (Mishap::ChangeOfMind, None) => {
                self.calls.release(stage, None);
                self.stand(stage, Stance::Aside);
            }
            (Mishap::Freeze, Some(attack)) => attack.frozen = true,
            (Mishap::Respawn, _) if !matches!(self.enemy.via, Via::Squad(_)) => self.respawn(stage),
            _ => return,
        }
        stage.log(self.who, Deed::Suffers(mishap));
    }

    fn sleep(&mut self, stage: &mut Stage, time: Duration) {
        self.asleep_until = self.asleep_until.max(stage.after(time));
        self.go_absent(stage);
        if let Some(position) = self.position.as_mut().filter(|position| position.stance == Stance::Asking) {
            position.stand(stage, Stance::Absent);
        }
    }

    fn go_absent(&mut self, stage: &mut Stage) {
        if self.stance == Stance::Asking {
            self.stand(stage, Stance::Absent);
        }
    }

    fn respawn(&mut self, stage: &mut Stage) {
        stage.arbiter.remove_agent(self.calls.agent).unwrap();
        let agent = admit(&mut stage.arbiter, self.who, stage.spawns_agents);
        self.calls = Calls::new(agent, &stage.names.as_now(&self.enemy));
        // A stagger and a death in one frame are a death.
        let now = stage.record.frame() * stage.frame;
        for entry in stage.record.log.iter_mut().rev().take_while(|entry| entry.at == now) {
            if matches!(entry.fact, Fact::Deed(role, Deed::Ends(Ending::Flinched)) if role == self.who) {
                entry.fact = Fact::Deed(self.who, Deed::Ends(Ending::Died));
            }
        }
        self.end(stage, Ending::Died);
        self.stand(stage, Stance::Aside);
        if let Some(position) = &mut self.position {
            position.agent = agent;
            position.end(stage, Ending::Died);
            position.stand(stage, Stance::Aside);
        }
    }
}
