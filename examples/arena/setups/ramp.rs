//! New rules in mid-fight, made by the game's own code.

use combat_tokens::kit::{KitError, Scoring};
use combat_tokens::{Ask, Pool, PoolRules, View};

use crate::clock::millis;
use crate::creature::{CUT, KNIGHT, LUNGE};
use crate::director::{Director, Limit, Orders, Role, Scene, Stage, Tokens, Trouble};
use crate::enemy::Enemy;
use crate::player::Player;

/// A higher level allows more at once, and more before a breather.
fn difficulty(level: u16) -> PoolRules {
    PoolRules::budget(level).pressure(2 * level, level / 2, millis(1_800) / level.into())
}

pub fn stage(arbiter: &mut Tokens, _: usize) -> Result<Stage, KitError> {
    let player = arbiter.add_pool(difficulty(1))?;
    let lunge_or_cut = Ask::new(player).cost(LUNGE.cost).fallback().cost(CUT.cost);
    let knight = Role { creature: &KNIGHT, ask: lunge_or_cut, attacks: &[LUNGE, CUT] };
    let (limits, director) = (vec![Limit::budget(1), Limit::attackers(1)], Box::new(Ramp(player)));
    Ok(Stage { targets: vec![player], cast: vec![knight], limits, director })
}

/// Raises the level by one in each quarter of the fight. A knight that the player cannot see never lunges.
struct Ramp(Pool);

impl Director for Ramp {
    fn orders(&self, arbiter: View, enemy: &Enemy, player: &Player) -> Orders<'_> {
        let (usual, scoring) =
            (Orders::usual(enemy, player), Scoring { off_screen_cost: CUT.cost, ..Scoring::default() });
        Orders { ask: player.score(&scoring, arbiter, enemy, usual.ask), ..usual }
    }

    fn update(&mut self, arbiter: &mut Tokens, scene: Scene) -> Result<(), Trouble> {
        let level = 1 + (scene.progress * 4.0) as u16;
        if arbiter.rules(self.0)?.capacity != level {
            // New rules on a live pool lose no ticket and no place in line.
            arbiter.set_rules(self.0, difficulty(level))?;
            scene.limits.iter_mut().for_each(|limit| limit.cap = Some(level));
        }
        Ok(())
    }
}
