//! Setups made of the core's rules alone.

use std::time::Duration;

use combat_tokens::kit::{KitError, Scoring};
use combat_tokens::{Ask, Pool, PoolRules, Scope, View};

use crate::clock::millis;
use crate::creature::*;
use crate::director::{Director, Limit, Orders, Role, Scene, Stage, Tokens};
use crate::enemy::{Deed, Enemy};
use crate::player::Player;

/// One player, and one kind of enemy with one attack.
fn plain(player: Pool, creature: &'static Creature, attack: &'static Attack, limit: Limit) -> Stage {
    let role = Role { creature, ask: Ask::new(player).cost(attack.cost), attacks: std::slice::from_ref(attack) };
    Stage { targets: vec![player], cast: vec![role], limits: vec![limit], director: Box::new(()) }
}

pub fn none(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    let player = arbiter.add_pool(PoolRules::default())?;
    Ok(plain(player, &WOLF, &BITE, Limit { cap: None, ..Limit::attackers(0) }))
}

pub fn pack(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    // The short lease ends a chase that gets nowhere. A wolf that is mid-bite has locked its ticket, and keeps it.
    let player = arbiter.add_pool(PoolRules::budget(2).steal(2_000, millis(400)).lease(millis(2_000)))?;
    Ok(Stage { director: Box::new(BestPlacedFirst), ..plain(player, &WOLF, &BITE, Limit::attackers(2)) })
}

/// A wolf that is in view, near and rested has the best score.
struct BestPlacedFirst;

impl Director for BestPlacedFirst {
    fn orders(&self, arbiter: View, enemy: &Enemy, player: &Player) -> Orders {
        Orders::scored(arbiter, enemy, player, Scoring::default())
    }
}

pub fn duel(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    // To stagger or kill the attacker buys the player more time than to sit the attack out.
    let rules = PoolRules::budget(1)
        .gap_after_release(millis(400)..=millis(900))
        .gap_after_revoke(millis(1_200))
        .gap_after_removal(millis(1_200));
    Ok(plain(arbiter.add_pool(rules)?, &KNIGHT, &CUT, Limit::attackers(1)))
}

pub fn boss(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    // With no look-ahead, no imp slips past while the ogre waits for room.
    let player = arbiter.add_pool(PoolRules::budget(4).look_ahead(0, 0))?;
    let slam = arbiter.add_cooldown(Scope::Personal, millis(7_000))?;
    let leap = arbiter.add_cooldown(Scope::Shared, millis(3_000)..=millis(5_000))?;
    let slam_or_swipe = Ask::new(player).cost(SLAM.cost).cooldown(slam).fallback().cost(SWIPE.cost);
    let ogre = Role { creature: &OGRE, ask: slam_or_swipe.priority(10_000), attacks: &[SLAM, SWIPE] };
    let imp = Role { creature: &IMP, ask: Ask::new(player).cooldown(leap).fallback(), attacks: &[LEAP, CLAW] };
    let limits = vec![Limit::budget(4), Limit::attackers(4)];
    Ok(Stage { targets: vec![player], cast: vec![ogre, imp], limits, director: Box::new(()) })
}

pub fn coop(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    let level = arbiter.add_pool(PoolRules::budget(3))?;
    let targets =
        vec![arbiter.add_child(level, PoolRules::budget(2))?, arbiter.add_child(level, PoolRules::budget(2))?];
    let on_player = |target: usize| {
        let load = move |enemy: &Enemy| (enemy.target == target && enemy.attack().is_some()).into();
        Limit::new(format!("on player {}", target + 1), 2, load)
    };
    let limits = vec![Limit::attackers(3), on_player(0), on_player(1)];
    let knight = Role { creature: &KNIGHT, ask: Ask::new(targets[0]), attacks: &[CUT] };
    Ok(Stage { targets, cast: vec![knight], limits, director: Box::new(Grace(millis(600))) })
}

/// No new attack on a player who has just been hit.
struct Grace(Duration);

impl Director for Grace {
    fn react(&mut self, arbiter: &mut Tokens, _: &Enemy, player: &Player, deed: Deed) -> Result<(), KitError> {
        if deed == Deed::Hit {
            arbiter.shut(player.pool, self.0)?;
        }
        Ok(())
    }
}

/// A higher level allows more at once, and more before a breather.
fn difficulty(level: u16) -> PoolRules {
    PoolRules::budget(level).pressure(2 * level, level / 2, millis(1_800) / level.into())
}

pub fn ramp(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    let player = arbiter.add_pool(difficulty(1))?;
    let lunge_or_cut = Ask::new(player).cost(LUNGE.cost).fallback().cost(CUT.cost);
    let knight = Role { creature: &KNIGHT, ask: lunge_or_cut, attacks: &[LUNGE, CUT] };
    let (limits, director) = (vec![Limit::budget(1), Limit::attackers(1)], Box::new(Ramp(player)));
    Ok(Stage { targets: vec![player], cast: vec![knight], limits, director })
}

/// Raises the level by one in each quarter of the fight. A knight that the player cannot see never lunges.
struct Ramp(Pool);

impl Director for Ramp {
    fn orders(&self, arbiter: View, enemy: &Enemy, player: &Player) -> Orders {
        Orders::scored(arbiter, enemy, player, Scoring { off_screen_cost: CUT.cost, ..Scoring::default() })
    }

    fn update(&mut self, arbiter: &mut Tokens, scene: Scene) -> Result<(), KitError> {
        let level = 1 + (scene.progress * 4.0) as u16;
        if arbiter.rules(self.0)?.capacity != level {
            // New rules on a live pool lose no ticket and no place in line.
            arbiter.set_rules(self.0, difficulty(level))?;
            scene.limits.iter_mut().for_each(|limit| limit.cap = Some(level));
        }
        Ok(())
    }
}
