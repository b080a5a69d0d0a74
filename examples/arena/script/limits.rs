//! The caps that a file promises, for the game to check from what its enemies are doing.

use std::iter;

use combat_tokens::Pool;

use super::director::Scripted;
use crate::director::{Limit, Tokens};
use crate::enemy::Enemy;

/// A pool and those above it.
pub fn path(arbiter: &Tokens, pool: Option<Pool>) -> impl Iterator<Item = Pool> {
    iter::successors(pool, |&pool| arbiter.parent(pool).ok()?)
}

/// One for each pool that the cast draws on, from the top down, and then for each ring's grid.
pub fn of(script: &Scripted, arbiter: &Tokens) -> Vec<Limit> {
    // Each pool, and the seats and targets that draw on it.
    let mut users = Vec::<(Pool, Vec<(usize, usize)>)>::new();
    for (at, seat) in script.seats.iter().enumerate() {
        for target in 0..script.targets.len() {
            for pool in path(arbiter, script.pool(seat, target)).chain(seat.rings.get(target).map(|ring| ring.grid())) {
                match users.iter_mut().find(|(known, _)| *known == pool) {
                    Some((_, users)) => users.push((at, target)),
                    None => users.push((pool, vec![(at, target)])),
                }
            }
        }
    }
    users.sort_by_key(|&(pool, _)| (pool.lane(), path(arbiter, Some(pool)).count(), pool.index()));
    let limits: Vec<_> = users.into_iter().map(|(pool, users)| limit(script, arbiter, pool, users)).collect();
    if limits.is_empty() { vec![Limit { cap: None, ..Limit::attackers(0) }] } else { limits }
}

fn limit(script: &Scripted, arbiter: &Tokens, pool: Pool, users: Vec<(usize, usize)>) -> Limit {
    let rules = arbiter.rules(pool).unwrap_or_default();
    let (has_budget, slots) = (rules.capacity != u16::MAX, rules.slots.bits().count_ones() as u16);
    let is_grid = script.seats.iter().flat_map(|seat| &seat.rings).any(|ring| ring.grid() == pool);
    let weights: Vec<_> = script.seats.iter().map(|seat| seat.part.weight.min(rules.capacity)).collect();
    let load = move |enemy: &Enemy| {
        let units = if is_grid { enemy.post.map(|_| weights[enemy.seat]) } else { enemy.attack().map(|it| it.cost) };
        let units = units.filter(|_| users.contains(&(enemy.seat, enemy.target)));
        units.map_or(0, |units| if has_budget { units } else { 1 })
    };
    let cap = if has_budget { Some(rules.capacity) } else { Some(slots).filter(|&slots| slots != 0) };
    Limit { name: format!("on {}", script.rules.pool_name(pool)), cap, load: Box::new(load) }
}
