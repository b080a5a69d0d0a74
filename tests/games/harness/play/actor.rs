//! One enemy's mind: rest, ask, attack, and perhaps follow up.

use std::time::Duration;

use combat_tokens::{Agent, End, Event, Status, Ticket};

use super::Stage;
use super::calls::Calls;
use super::position::Position;
use crate::harness::game::{Enemy, Via};
use crate::harness::judge::bounds::COMBO_WINDOW;
use crate::harness::record::{Deed, Ending, Stance};

/// Times are frame numbers.
pub struct Actor {
    pub who: usize,
    pub enemy: Enemy,
    pub calls: Calls,
    pub position: Option<Position>,
    pub attack: Option<Attack>,
    pub stance: Stance,
    /// What the last tick said of its attack claim.
    pub news: Option<Event>,
    pub wants_from: u32,
    pub asleep_until: u32,
    pub ready_from: u32,
    /// The last frame in which it lost a claim, and so could not join a line.
    pub barred_in: Option<u32>,
    pub finished: u32,
    wants: bool,
    think_period: u32,
    /// A lost ticket that the animation will still release, and when.
    stale: Option<(u32, Ticket)>,
}

pub struct Attack {
    ticket: Ticket,
    phase: Phase,
    locks_at: Option<u32>,
    ends_at: u32,
    pub frozen: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// A move that has a follow-up to come.
    Opener,
    /// Waiting for the follow-up, with the opener's ticket.
    Reaching,
    Last,
}

impl Actor {
    pub fn new(who: usize, agent: Agent, stage: &Stage) -> Self {
        let enemy = stage.record.roles[who].enemy.clone();
        Self {
            who,
            calls: Calls::new(agent, &enemy),
            position: Position::new(who, agent, stage),
            attack: None,
            stance: Stance::Aside,
            news: None,
            wants_from: stage.after(enemy.arrives),
            asleep_until: stage.after(enemy.arrives),
            ready_from: 0,
            barred_in: None,
            finished: 0,
            wants: false,
            think_period: stage.record.frames(enemy.thinks_every),
            stale: None,
            enemy,
        }
    }

    pub fn look(&mut self, stage: &mut Stage) {
        if let Some(attack) = &self.attack {
            let mut reason = if let Some(Event::Ended { reason, .. }) = self.news { Some(reason) } else { None };
            // While it reaches, `holds` might take up the follow-up unseen.
            let holds = if attack.phase == Phase::Reaching { reason.is_none() } else { self.calls.holds(stage) };
            // An attack that goes with its position or its pool may be reported a tick after it.
            let unreported = stage.arbiter.status(self.calls.agent, self.enemy.pool.lane()).lost();
            let unreported = unreported.filter(|&end| self.position.is_some() || end == End::PoolRemoved);
            if !holds || unreported == Some(End::PoolRemoved) {
                reason = reason.or(unreported);
                self.end(stage, Ending::Lost(reason));
            }
        }
        // As the designer asked, it has no place in line from now until it asks again.
        let gave_up = matches!(self.news, Some(Event::Ended { reason: End::GaveUp, .. }));
        if self.position.as_mut().is_some_and(|position| position.finds_it_lost(stage)) || gave_up {
            self.stand(stage, Stance::Aside);
        }
    }

    pub fn think(&mut self, stage: &mut Stage) {
        let news = self.news.take();
        if !self.wants && stage.frame >= self.wants_from && self.attack.is_none() && !self.enemy.moves.is_empty() {
            self.wants = true;
            stage.log(self.who, Deed::Wants);
        }
        if stage.frame < self.asleep_until || !(stage.frame + 7 * self.who as u32).is_multiple_of(self.think_period) {
            return;
        }
        let placed = self.position.as_mut().is_none_or(|position| position.approach(stage));
        match &self.attack {
            Some(attack) if !attack.frozen => self.calls.renew(stage),
            None if self.wants && placed => self.ask(stage, news),
            _ => {}
        }
    }

    fn ask(&mut self, stage: &mut Stage, news: Option<Event>) {
        let ready = stage.frame >= self.ready_from;
        let status = match news {
            None if self.enemy.via == Via::Events && self.stance == Stance::Asking => return,
            Some(Event::Granted { .. }) if self.enemy.via == Via::Events && ready => self.calls.take_offer(stage),
            _ => self.calls.ask(stage, ready),
        };
        match status {
            Status::Held(ticket) => self.start(stage, ticket),
            // It is in no line, so no event will come: it must ask again.
            Status::Refused(_) if self.enemy.via == Via::Events => self.stand(stage, Stance::Aside),
            _ if self.barred_in == Some(stage.frame) => self.stand(stage, Stance::Aside),
            _ => self.stand(stage, if ready { Stance::Asking } else { Stance::Aside }),
        }
    }

    pub fn stand(&mut self, stage: &mut Stage, stance: Stance) {
        if std::mem::replace(&mut self.stance, stance) != stance {
            stage.log(self.who, Deed::Is(stance));
        }
    }

    fn start(&mut self, stage: &mut Stage, ticket: Ticket) {
        let choice = usize::from(ticket.choice);
        stage.log(self.who, Deed::Starts { choice, slot: ticket.slot });
        self.stance = Stance::Aside;
        let (phase, late) = match self.enemy.follow_up {
            Some(_) => (Phase::Opener, Duration::ZERO),
            None => (Phase::Last, self.enemy.releases_late),
        };
        let ends_at = stage.frame + stage.record.frames(self.enemy.moves[choice].lasts + late);
        let locks_at = self.enemy.locks_after.map(|time| stage.after(time));
        self.attack = Some(Attack { ticket, phase, locks_at, ends_at, frozen: false });
        self.lock_if_due(stage);
    }

    fn lock_if_due(&mut self, stage: &mut Stage) {
        let Some(attack) = &mut self.attack else { return };
        if attack.locks_at.take_if(|frame| stage.frame >= *frame).is_some() {
            stage.log(self.who, Deed::Locks);
            match &mut self.position {
                Some(position) => position.launch(stage),
                None => self.calls.lock(stage),
            }
        }
    }

    /// Runs the attack's animation, which goes on in every frame however seldom the enemy thinks.
    pub fn animate(&mut self, stage: &mut Stage) {
        if let Some((_, ticket)) = self.stale.take_if(|(frame, _)| stage.frame >= *frame) {
            stage.arbiter.release(ticket.agent, ticket);
        }
        self.lock_if_due(stage);
        if self.attack.as_ref().is_none_or(|attack| attack.frozen) {
            return;
        }
        self.reach(stage);
        if let Some(attack) = self.attack.as_ref().filter(|attack| stage.frame >= attack.ends_at) {
            let by_ticket = attack.phase == Phase::Last && !self.enemy.releases_late.is_zero();
            self.calls.release(stage, by_ticket.then_some(attack.ticket));
            self.finished += 1;
            self.end(stage, Ending::Released);
        }
    }

    /// Asks for the follow-up, if the opener is over.
    fn reach(&mut self, stage: &mut Stage) {
        let Some(attack) = &mut self.attack else { return };
        if attack.phase == Phase::Last || attack.phase == Phase::Opener && stage.frame < attack.ends_at {
            return;
        }
        if let Some(ticket) = self.calls.follow_up(stage).ticket() {
            stage.log(self.who, Deed::FollowsUp { slot: ticket.slot });
            let lasts = self.enemy.follow_up.unwrap().lasts + self.enemy.releases_late;
            (attack.ticket, attack.phase) = (ticket, Phase::Last);
            attack.ends_at = stage.frame + stage.record.frames(lasts);
        } else if attack.phase == Phase::Opener {
            stage.log(self.who, Deed::Reaches);
            (attack.phase, attack.ends_at) = (Phase::Reaching, stage.after(COMBO_WINDOW));
        }
    }

    /// A follow-up that the tick granted has given up the opener's slot, so the enemy moves before anyone thinks.
    /// So do the members of a group, whose tickets the tick began.
    pub fn hear_grant(&mut self, stage: &mut Stage) {
        if self.attack.as_ref().is_some_and(|attack| attack.phase == Phase::Reaching) {
            self.reach(stage);
        } else if let (None, Status::Held(ticket)) = (&self.attack, self.calls.status(stage)) {
            assert!(self.calls.holds(stage));
            self.start(stage, ticket);
        }
    }

    /// Ends the attack, if there is one. Only a finished attack satisfies the enemy.
    pub fn end(&mut self, stage: &mut Stage, ending: Ending) {
        let Some(attack) = self.attack.take() else { return };
        stage.log(self.who, Deed::Ends(ending));
        if ending == Ending::Released {
            (self.wants, self.wants_from) = (false, stage.after(self.enemy.rests));
        } else if !self.enemy.releases_late.is_zero() {
            self.stale = Some((attack.ends_at, attack.ticket));
        }
    }
}
