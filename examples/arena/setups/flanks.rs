//! Flank claims: each raider plans alone, and a flank that another holds costs it ten times as much.
//!
//! Flanks are granted on the spot. When two threads want one in the same frame, either may win.

use combat_tokens::kit::{Flanks, KitError};
use combat_tokens::{Ask, PoolRules, Slots, View};
use glam::Vec2;

use crate::creature::{CUT, RAIDER, SHOT};
use crate::director::{Director, Limit, Orders, Post, Role, Stage, Tokens};
use crate::enemy::Enemy;
use crate::player::Player;

/// Each flank's name, slot and offset from the player.
const SIDES: [(&str, Slots, Vec2); 2] =
    [("left flank", Slots::only(0), Vec2::new(0.0, 3.0)), ("right flank", Slots::only(1), Vec2::new(0.0, -3.0))];

/// A plan costs this much, and one more for each metre of the way.
const PLAN_COST: u32 = 10;

pub fn stage(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    let player = arbiter.add_pool(PoolRules::budget(2))?;
    let flanks = Flanks::new(arbiter, Slots::first(2))?;
    let raider = Role { creature: &RAIDER, ask: Ask::new(player), attacks: &[SHOT] };
    let [left, right] =
        SIDES.map(|(name, ..)| Limit::new(format!("on {name}"), 1, move |enemy| enemy.is_at(name).into()));
    let limits = vec![Limit::attackers(2), left, right];
    Ok(Stage { targets: vec![player], cast: vec![raider], limits, director: Box::new(flanks) })
}

impl Director for Flanks {
    fn orders(&self, arbiter: View, enemy: &Enemy, player: &Player) -> Orders<'_> {
        let support = Orders::usual(enemy, player);
        // A badly wounded raider falls back and releases nothing. Its claim lapses 3 s later.
        if enemy.health == 1 {
            return support;
        }
        let cost = |&(name, slot, offset): &(&str, Slots, Vec2)| {
            let metres = enemy.at.distance(player.at + offset) as u32;
            if enemy.is_at(name) { 0 } else { self.cost(&arbiter, enemy.agent, slot, PLAN_COST + metres) }
        };
        match SIDES.into_iter().min_by_key(cost) {
            Some((name, slot, offset)) if self.claim(&arbiter, enemy.agent, slot).is_held() => {
                Orders { attacks: &[CUT], post: Some(Post { name, at: player.at + offset }), ..support }
            }
            _ => support,
        }
    }
}
