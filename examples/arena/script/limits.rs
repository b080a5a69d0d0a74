//! The caps that a file promises, for the game to check from what its enemies are doing.

use std::fmt::Display;
use std::iter;

use combat_tokens::Pool;

use super::Rules;
use super::director::Seat;
use crate::director::{Limit, Tokens};
use crate::enemy::Enemy;

/// A pool and those above it.
pub fn path(arbiter: &Tokens, pool: Option<Pool>) -> impl Iterator<Item = Pool> {
    iter::successors(pool, |&pool| arbiter.parent(pool).ok()?)
}

/// One for each pool that the cast draws on, from the top down, and then for each ring's grid.
pub fn of(seats: &[Seat], rules: &Rules, arbiter: &Tokens) -> Vec<Limit> {
    // Each pool, and the seats and targets that draw on it.
    let mut users = Vec::<(Pool, Vec<(usize, usize)>)>::new();
    for (at, seat) in seats.iter().enumerate() {
        for (target, front) in seat.fronts.iter().enumerate() {
            for pool in path(arbiter, front.pool).chain(front.ring.map(|ring| ring.grid())) {
                match users.iter_mut().find(|(known, _)| *known == pool) {
                    Some((_, users)) => users.push((at, target)),
                    None => users.push((pool, vec![(at, target)])),
                }
            }
        }
    }
    users.sort_by_key(|&(pool, _)| (pool.lane(), path(arbiter, Some(pool)).count(), pool.index()));
    let limits: Vec<_> =
        users.into_iter().map(|(pool, users)| limit(seats, rules.pool_name(pool), arbiter, pool, users)).collect();
    if limits.is_empty() { vec![Limit { cap: None, ..Limit::attackers(0) }] } else { limits }
}

fn limit(seats: &[Seat], name: impl Display, arbiter: &Tokens, pool: Pool, users: Vec<(usize, usize)>) -> Limit {
    let rules = arbiter.rules(pool).unwrap_or_default();
    let (has_budget, slots) = (rules.capacity != u16::MAX, rules.slots.bits().count_ones() as u16);
    let is_grid = seats.iter().flat_map(|seat| seat.rings()).any(|ring| ring.grid() == pool);
    let weights: Vec<_> = seats.iter().map(|seat| seat.part.weight.min(rules.capacity)).collect();
    let load = move |enemy: &Enemy| {
        let units = if is_grid { enemy.post.map(|_| weights[enemy.seat]) } else { enemy.attack().map(|it| it.cost) };
        let units = units.filter(|_| users.contains(&(enemy.seat, enemy.target)));
        units.map_or(0, |units| if has_budget { units } else { 1 })
    };
    let cap = if has_budget { Some(rules.capacity) } else { Some(slots).filter(|&slots| slots != 0) };
    Limit { name: format!("on {name}"), cap, load: Box::new(load) }
}
