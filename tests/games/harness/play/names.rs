//! A game and its record name each pool and cooldown by its first handle. These are the handles that they have now.

use combat_tokens::{Cooldown, Pool};

use crate::harness::game::Enemy;
use crate::harness::record::Record;

pub struct Names {
    /// Each pool's first handle, and its present one.
    pub pools: Vec<(Pool, Pool)>,
    /// The present handles of the pools whose owners have died.
    pub orphans: Vec<Pool>,
    pub cooldowns: Vec<Cooldown>,
}

impl Names {
    pub fn new(record: &Record) -> Self {
        Self {
            pools: record.limits.iter().map(|limit| (limit.pool, limit.pool)).collect(),
            orphans: Vec::new(),
            cooldowns: record.cooldowns.iter().map(|&(cooldown, ..)| cooldown).collect(),
        }
    }

    pub fn pool(&self, name: Pool) -> Pool {
        self.pools.iter().find(|&&(first, _)| first == name).unwrap().1
    }

    pub fn as_now(&self, enemy: &Enemy) -> Enemy {
        let mut enemy = Enemy { pool: self.pool(enemy.pool), ..enemy.clone() };
        for choice in enemy.moves.iter_mut().chain(&mut enemy.follow_up) {
            choice.pool = choice.pool.map(|name| self.pool(name));
            choice.cooldown.take_if(|cooldown| !self.cooldowns.contains(cooldown));
        }
        enemy
    }
}
