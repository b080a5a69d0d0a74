//! Half-Life's grunts: squads with slots, an order of preference for each situation, and one bark at a time.

use combat_tokens::kit::{self, HalfLifeSlots, KitError, Squad, SquadRules, talk_gate};
use combat_tokens::{Ask, Cooldown, PoolRules, Scope, View};
use glam::Vec2;

use crate::clock::millis;
use crate::creature::{ADVANCE, Attack, BURST, GRENADE, GRUNT, LAUNCHER};
use crate::desk::Desk;
use crate::director::{Director, Limit, Orders, Post, Role, Stage, Tokens, Trouble};
use crate::enemy::{Deed, Enemy, State};
use crate::player::Player;

const SQUAD_SIZE: usize = 5;
/// However many squads there are.
const ON_THE_PLAYER: u16 = 4;

/// A cloud of smoke in the middle of the floor blocks sight, except at close quarters. In metres.
const SMOKE_RADIUS: f32 = 1.5;
const CLOSE_QUARTERS: f32 = 3.0;

fn engage_else_grenade(cooldown: Cooldown) -> Ask {
    Squad::ASK.slots(HalfLifeSlots::GRUNT_ENGAGE).fallback().slots(HalfLifeSlots::GRUNT_GRENADE).cooldown(cooldown)
}

fn grenade_else_engage(cooldown: Cooldown) -> Ask {
    Squad::ASK.slots(HalfLifeSlots::GRUNT_GRENADE).cooldown(cooldown).fallback().slots(HalfLifeSlots::GRUNT_ENGAGE)
}

pub fn stage(arbiter: &mut Tokens, seats: usize) -> Result<Stage, KitError> {
    // Squads grant as their target's pool does, so these have a fair line.
    let player = arbiter.add_pool(PoolRules::budget(ON_THE_PLAYER))?;
    let by_hand = arbiter.add_cooldown(Scope::Personal, millis(6_000))?;
    let by_launcher = arbiter.add_cooldown(Scope::Personal, millis(2_000)..=millis(5_000))?;
    let grunt = Role { creature: &GRUNT, ask: engage_else_grenade(by_hand), attacks: &[BURST, GRENADE] };
    let launcher = Role { creature: &LAUNCHER, ask: grenade_else_engage(by_launcher), attacks: &[GRENADE, BURST] };
    let cast = (0..seats).map(|seat| if has_launcher(seat) { launcher } else { grunt }).collect();

    let squads = vec![Squad::new(SquadRules::default())?; seats.div_ceil(SQUAD_SIZE)];
    let slots = |squad| [slot_limit(squad, "guns", false), slot_limit(squad, "grenades", true)];
    let limits = [Limit::attackers(ON_THE_PLAYER)].into_iter().chain((0..squads.len()).flat_map(slots)).collect();
    let bark = Ask::new(arbiter.add_pool(talk_gate())?).give_up_after(millis(1_000));
    Ok(Stage { targets: vec![player], cast, limits, director: Box::new(Squads { squads, by_hand, by_launcher, bark }) })
}

fn has_launcher(seat: usize) -> bool {
    seat.is_multiple_of(SQUAD_SIZE)
}

fn slot_limit(squad: usize, name: &str, grenades: bool) -> Limit {
    Limit::new(format!("{name}, squad {}", squad + 1), 2, move |enemy| {
        let uses_slot = |attack: &Attack| (*attack == GRENADE) == grenades;
        (enemy.seat / SQUAD_SIZE == squad && enemy.attack().is_some_and(uses_slot)).into()
    })
}

struct Squads {
    squads: Vec<Squad>,
    by_hand: Cooldown,
    by_launcher: Cooldown,
    bark: Ask,
}

impl Director for Squads {
    fn orders(&self, _: View, enemy: &Enemy, player: &Player) -> Orders<'_> {
        let squad = &self.squads[enemy.seat / SQUAD_SIZE];
        let Some(pool) = squad.pool_of(enemy.agent).filter(|_| enemy.state != State::Approaching) else {
            return Orders::usual(enemy, player);
        };
        let desk = Desk::Squad(squad);
        let warning = (enemy.attack() == Some(&GRENADE)).then(|| self.bark.priority(1));
        if sees(enemy.at, player.at) {
            let at = player.at + (enemy.at - player.at).normalize_or(Vec2::X) * enemy.role.creature.standoff;
            let post = Some(Post { name: "cover", at });
            return Orders { ask: enemy.role.ask.of(pool), desk, attacks: enemy.role.attacks, post, bark: warning };
        }
        // A grenade needs no line of fire. With neither slot, the grunt stays put and taunts.
        let cooldown = if has_launcher(enemy.seat) { self.by_launcher } else { self.by_hand };
        Orders {
            ask: grenade_else_engage(cooldown).of(pool),
            desk,
            attacks: &[GRENADE, ADVANCE],
            post: Some(Post { name: "standoff", at: enemy.at }),
            bark: warning.or((enemy.state == State::Waiting).then_some(self.bark)),
        }
    }

    fn react(&mut self, arbiter: &mut Tokens, enemy: &Enemy, player: &Player, deed: Deed) -> Result<(), Trouble> {
        let squad = &mut self.squads[enemy.seat / SQUAD_SIZE];
        match deed {
            Deed::Spawned => {
                squad.join(arbiter, enemy.agent)?;
                squad.set_enemy(arbiter, Some(kit::Enemy { id: 0, cap: Some(player.pool) }))?;
            }
            Deed::Killed => squad.update(arbiter),
            _ => {}
        }
        Ok(())
    }
}

fn sees(from: Vec2, to: Vec2) -> bool {
    let line = to - from;
    let nearest_to_smoke = || from + line * (-from.dot(line) / line.length_squared()).clamp(0.0, 1.0);
    line.length() < CLOSE_QUARTERS || nearest_to_smoke().length() > SMOKE_RADIUS
}
