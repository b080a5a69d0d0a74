//! The siege, played by enemies that hold only handles, which they looked up once.

use combat_tokens::encounter::{Attack, Owner};
use combat_tokens::kit::{Bearing, Ring};
use combat_tokens::{Event, Lane, Status, Ticket};

use crate::{FRAME, Game, SIEGE, agent, design};

enum Way {
    Alone,
    InRing(Ring),
    InSquad(Owner),
}

pub struct Enemy {
    attack: Attack,
    target: Owner,
    way: Way,
    /// The ticket that it swings on, and the frames left.
    swing: Option<(Ticket, u32)>,
    pub turns: u32,
}

pub struct Siege {
    pub game: Game,
    pub enemies: Vec<Enemy>,
}

impl Siege {
    pub fn new() -> Self {
        let mut game = Game::new(&design(SIEGE));
        let grunts = game.add_grunts(0..3);
        let cast = [("grenade", 0); 3].into_iter().chain(
            ["slam", "jab", "volley", "volley", "cut", "cut"].into_iter().flat_map(|attack| [(attack, 0), (attack, 1)]),
        );
        let enemies = cast.map(|(name, player)| {
            let target = game.players[player];
            let way = match name {
                "grenade" => Way::InSquad(grunts),
                "cut" => Way::InRing(game.encounter.ring("melee", target).unwrap()),
                _ => Way::Alone,
            };
            Enemy { attack: game.encounter.attack(name).unwrap(), target, way, swing: None, turns: 0 }
        });
        Self { enemies: enemies.collect(), game }
    }

    /// Every enemy's calls for one frame. It panics if a swing is cut short, or an ask is refused as bad.
    pub fn think(&mut self) {
        let Game { arbiter, encounter, .. } = &self.game;
        for (me, enemy) in (0..).map(agent).zip(&mut self.enemies) {
            if let Some((ticket, frames_left)) = enemy.swing {
                assert!(arbiter.holds(me, ticket), "{me:?} lost {ticket:?}");
                enemy.swing = (frames_left > 0).then(|| (ticket, frames_left - 1));
                if enemy.swing.is_none() {
                    assert!(arbiter.release(me, ticket).is_done());
                    arbiter.release(me, Lane::POSITION);
                    enemy.turns += 1;
                }
                continue;
            }
            let ask = encounter.ask(enemy.attack, enemy.target);
            let status = match enemy.way {
                Way::Alone => arbiter.request(me, ask),
                Way::InSquad(squad) => encounter.squad(squad).unwrap().claim(arbiter, me, ask),
                Way::InRing(ring) => match ring.approach(arbiter, me, 4, Bearing(0), 0) {
                    Status::Held(_) => ring.attack(arbiter, me, ask),
                    outside => outside,
                },
            };
            assert!(status.is_held() || status == Status::Waiting { lost: None }, "{me:?}: {status:?}");
            enemy.swing = status.ticket().map(|ticket| (ticket, 4 + me.index() % 5));
        }
    }

    /// It panics if the tick reports that anyone lost anything.
    pub fn tick(&mut self) {
        self.game.arbiter.tick(FRAME);
        assert_eq!(self.game.arbiter.events().find(|event| matches!(event, Event::Ended { .. })), None);
    }

    pub fn play(&mut self, frames: u32) {
        for _ in 0..frames {
            self.think();
            self.tick();
        }
    }
}
