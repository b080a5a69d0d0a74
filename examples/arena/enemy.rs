//! The agent: it asks, acts while it holds a ticket, and gives the ticket back. It knows no pool's rules.

use std::time::Duration;

use combat_tokens::{Agent, Ask, Lane, Status, Ticket, View};
use glam::Vec2;

use crate::clock::{FRAME, frames, millis};
use crate::creature::Attack;
use crate::director::{Orders, Post, Role};
use crate::player::Player;

const STAGGER: Duration = millis(700);
/// A combo is dropped if its next blow is not granted in this time.
const LINK: Duration = millis(300);
const CORPSE: Duration = millis(1_600);
/// An enemy starts to ask once it is this near to where it waits, in metres.
const ENGAGE: f32 = 1.5;
/// A player can dodge by this much during a swing and still be hit, in metres.
const FOLLOW_THROUGH: f32 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Approaching,
    Waiting,
    /// Running in with a ticket, which it may yet lose.
    Closing(&'static Attack),
    /// Mid-swing, with the ticket locked.
    Swinging(&'static Attack, Ticket),
    /// This blow has landed, and it asks for the next of the combo on the same ticket.
    Linking(&'static Attack, Ticket),
    Recovering,
    Dead,
}

/// Something that an enemy did or suffered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deed {
    Spawned,
    /// It went after another player.
    Turned,
    Began(&'static Attack),
    /// It went on to the next blow of a combo, in the same turn.
    Chained(&'static Attack),
    Swung,
    Hit,
    Missed,
    Shoved,
    Barked,
    Staggered,
    Killed,
    Stolen,
    Expired,
}

pub struct Enemy {
    pub agent: Agent,
    pub role: Role,
    /// Its room, and its place in that room's cast.
    pub room: usize,
    pub seat: usize,
    /// Which of the room's players it is after.
    pub target: usize,
    pub at: Vec2,
    pub health: u8,
    pub state: State,
    /// What it did since the room last looked.
    pub deeds: Vec<Deed>,
    pub post: Option<Post>,
    /// The player has hit it since its last swing began.
    pub is_provoked: bool,
    /// Frames left in a state that ends by itself.
    timer: u32,
}

impl Enemy {
    pub fn new(agent: Agent, role: Role, room: usize, seat: usize, at: Vec2) -> Self {
        let (health, state, deeds) = (role.creature.health, State::Approaching, vec![Deed::Spawned]);
        Self { agent, role, room, seat, target: 0, at, health, state, deeds, post: None, is_provoked: false, timer: 0 }
    }

    /// Every call that an agent makes is here or in its `Desk`. It runs on any thread, beside the other enemies.
    pub fn decide(&mut self, arbiter: View, orders: Orders, player: &Player) {
        let distance = self.at.distance(player.at);
        self.post = orders.post;
        match self.state {
            State::Approaching if distance < self.role.creature.standoff + ENGAGE => self.state = State::Waiting,
            State::Waiting | State::Closing(_) => {
                // Asking takes an offer. A holder asks too, to learn if the ticket is gone and to update its priority.
                self.state = match orders.desk.ask(arbiter, self.agent, orders.ask) {
                    Status::Held(ticket) => self.run_in(arbiter, ticket, &orders, distance),
                    Status::Waiting { .. } | Status::Refused(_) => State::Waiting,
                };
                if arbiter.shove(self.agent, orders.ask.pool(), (distance * 1_000.0) as u32).is_ok() {
                    self.deeds.push(Deed::Shoved);
                }
            }
            State::Swinging(_, ticket) | State::Linking(_, ticket) if !arbiter.holds(self.agent, ticket) => {
                self.state = State::Waiting
            }
            State::Swinging(attack, ticket) if self.timer == 0 => {
                let lands = distance < attack.reach + FOLLOW_THROUGH;
                self.deeds.push(if lands { Deed::Hit } else { Deed::Missed });
                if lands && attack.then.is_some() {
                    self.pause(State::Linking(attack, ticket), LINK);
                } else {
                    self.finish(arbiter, ticket, &orders);
                }
            }
            State::Linking(_, ticket) => match orders.desk.follow_up(arbiter, self.agent, orders.ask) {
                Status::Held(ticket) => {
                    let attack = &orders.attacks[usize::from(ticket.choice)];
                    self.deeds.push(Deed::Chained(attack));
                    self.state = self.swing(attack, ticket);
                }
                Status::Waiting { .. } if self.timer > 0 => {}
                Status::Waiting { .. } | Status::Refused(_) => self.finish(arbiter, ticket, &orders),
            },
            State::Recovering if self.timer == 0 => self.state = State::Waiting,
            _ => {}
        }
        self.speak(arbiter, orders.bark);
    }

    /// Runs in, and swings once in reach.
    fn run_in(&mut self, arbiter: View, ticket: Ticket, orders: &Orders, distance: f32) -> State {
        let attack = &orders.attacks[usize::from(ticket.choice)];
        if self.state == State::Waiting {
            self.deeds.push(Deed::Began(attack));
        }
        // The swing starts only if the ticket can be locked.
        if distance > attack.reach || orders.desk.commit(arbiter, ticket).is_err() {
            return State::Closing(attack);
        }
        self.swing(attack, ticket)
    }

    fn swing(&mut self, attack: &'static Attack, ticket: Ticket) -> State {
        (self.timer, self.is_provoked) = (frames(attack.swing), false);
        self.deeds.push(Deed::Swung);
        State::Swinging(attack, ticket)
    }

    fn finish(&mut self, arbiter: View, ticket: Ticket, orders: &Orders) {
        orders.desk.finish(arbiter, ticket);
        self.pause(State::Recovering, self.role.creature.recovery);
    }

    /// Speech has its own lane, so it goes on beside an attack. With nothing to say, the enemy leaves that line.
    fn speak(&mut self, arbiter: View, bark: Option<Ask>) {
        match bark.map(|bark| arbiter.request(self.agent, bark)) {
            Some(Status::Held(_)) => self.deeds.push(Deed::Barked),
            Some(_) => return,
            None => {}
        }
        arbiter.release(self.agent, Lane::VOICE);
    }

    /// Takes the player's blow. The room then tells the arbiter.
    pub fn wound(&mut self) -> Deed {
        (self.health, self.post, self.is_provoked) = (self.health - 1, None, true);
        let (state, time, deed) = if self.health == 0 {
            (State::Dead, CORPSE, Deed::Killed)
        } else {
            (State::Recovering, STAGGER, Deed::Staggered)
        };
        self.pause(state, time);
        self.deeds.push(deed);
        deed
    }

    /// The frames until it asks of its own accord, if it could be pressed to. A stagger cannot be cut short.
    pub fn rest_left(&self) -> Option<u32> {
        match self.state {
            State::Waiting => Some(0),
            State::Recovering if !self.is_provoked => Some(self.timer),
            _ => None,
        }
    }

    /// Ends its pause after an attack.
    pub fn press(&mut self) {
        self.pause(State::Waiting, Duration::ZERO);
    }

    fn pause(&mut self, state: State, time: Duration) {
        (self.state, self.timer) = (state, frames(time));
    }

    /// Moves for one frame.
    pub fn advance(&mut self, player: &Player) {
        self.timer = self.timer.saturating_sub(1);
        let (goal, pace) = match (self.state, self.post) {
            (State::Swinging(..) | State::Linking(..) | State::Dead, _) => return,
            (State::Closing(_), _) => (player.at, 1.0),
            (_, Some(post)) => (post.at, 1.0),
            (State::Approaching, None) => (player.at, 1.0),
            (State::Waiting | State::Recovering, None) => (self.next_on_circle(player.at), 0.55),
        };
        self.at = self.at.move_towards(goal, self.role.creature.speed * pace * FRAME.as_secs_f32());
    }

    fn next_on_circle(&self, centre: Vec2) -> Vec2 {
        let turn = if self.seat.is_multiple_of(2) { 0.25 } else { -0.25 };
        centre + Vec2::from_angle((self.at - centre).to_angle() + turn) * self.role.creature.standoff
    }

    /// The attack that it is making. The game counts attackers by this, and never asks the arbiter.
    pub fn attack(&self) -> Option<&'static Attack> {
        match self.state {
            State::Closing(attack) | State::Swinging(attack, _) | State::Linking(attack, _) => Some(attack),
            _ => None,
        }
    }

    pub fn is_at(&self, post: &str) -> bool {
        self.post.is_some_and(|own| own.name == post)
    }

    pub fn is_alive(&self) -> bool {
        self.state != State::Dead
    }

    pub fn is_due_to_respawn(&self) -> bool {
        !self.is_alive() && self.timer == 0
    }
}
