//! Kingdoms of Amalur's ring: a creature needs a weighted position before it may make a weighted attack.

use combat_tokens::kit::{Bearing, KitError, Launch, Ring, RingRules};
use combat_tokens::{Ask, Scope, View};
use glam::Vec2;

use crate::clock::millis;
use crate::creature::{CHARGE, SOLDIER, SWING, THRUST, TROLL};
use crate::director::{Director, Limit, Orders, Post, Role, Stage, Tokens};
use crate::enemy::{Deed, Enemy, State};
use crate::player::Player;

/// In metres.
const RADIUS: f32 = 3.0;
const NEAR_ENOUGH: f32 = 1.0;

pub fn stage(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    let rules = RingRules::default();
    let ring = Ring::new(arbiter, rules)?;
    let winded = arbiter.add_cooldown(Scope::Personal, millis(6_000))?;
    let or_swing = |cost| Ask::new(ring.attacks()).cost(cost).cooldown(winded).fallback().cost(SWING.cost);
    let troll = Role { creature: &TROLL, ask: or_swing(CHARGE.cost), attacks: &[CHARGE, SWING] };
    let soldier = Role { creature: &SOLDIER, ask: or_swing(THRUST.cost), attacks: &[THRUST, SWING] };
    let in_ring = |enemy: &Enemy| enemy.post.map_or(0, |_| grid_weight(enemy));
    let limits = vec![Limit::budget(rules.attacks.capacity), Limit::new("grid weight", rules.grid.capacity, in_ring)];
    Ok(Stage { targets: vec![ring.attacks()], cast: vec![troll, soldier], limits, director: Box::new(ring) })
}

fn grid_weight(enemy: &Enemy) -> u16 {
    if enemy.role.creature.name == TROLL.name { 8 } else { 4 }
}

impl Director for Ring {
    fn orders(&self, arbiter: View, enemy: &Enemy, player: &Player) -> Orders {
        let usual = Orders::usual(enemy, player);
        if !matches!(enemy.state, State::Waiting | State::Closing(_)) {
            return usual;
        }
        // The nearer creature is the better placed, and may steal a position.
        let offset = enemy.at - player.at;
        let (bearing, priority) = (Bearing::from_offset(offset.x, offset.y), (-500.0 * offset.length()) as i32);
        let status = self.approach(&arbiter, enemy.agent, grid_weight(enemy), bearing.unwrap_or_default(), priority);
        let granted = status.ticket().and_then(|ticket| self.bearing_of(ticket.slot?));
        let post = granted.map(|side| Post { name: "in the ring", at: player.at + Vec2::from(side.offset()) * RADIUS });
        let in_position = post.is_some_and(|post| post.at.distance(enemy.at) < NEAR_ENOUGH);
        Orders { ask: usual.ask.ready(in_position), post, ..usual }
    }

    fn react(&mut self, arbiter: &mut Tokens, enemy: &Enemy, _: &Player, deed: Deed) -> Result<(), KitError> {
        match deed {
            // Attackers rotate. This fails only if the player has just cut the swing short.
            Deed::Swung => _ = self.launch(arbiter, enemy.agent, Launch::HandBack),
            Deed::Staggered => _ = self.leave(arbiter, enemy.agent),
            _ => {}
        }
        Ok(())
    }
}
