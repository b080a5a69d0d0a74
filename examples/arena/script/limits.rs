//! The caps that a file promises, for the game to check from what its enemies are doing.

use std::iter;

use combat_tokens::Pool;

use super::Rules;
use super::director::Seat;
use crate::director::{Limit, Tokens};
use crate::enemy::Enemy;

/// A seat, its target and the name of one of its attacks.
type User = (usize, usize, String);

fn path(arbiter: &Tokens, pool: Option<Pool>) -> impl Iterator<Item = Pool> {
    iter::successors(pool, |&pool| arbiter.parent(pool).ok()?)
}

/// A pool and those above it by either parent, with repeats.
pub fn reach(arbiter: &Tokens, pool: Option<Pool>) -> impl Iterator<Item = Pool> {
    path(arbiter, pool).chain(path(arbiter, pool.and_then(|pool| arbiter.second_parent(pool).ok()?)))
}

/// One for each pool that the cast draws on, from the top down, and then for each ring's grid.
pub fn of(seats: &[Seat], rules: &Rules, arbiter: &Tokens) -> Vec<Limit> {
    let mut users = Vec::<(Pool, Vec<User>)>::new();
    for (at, seat) in seats.iter().enumerate() {
        let own_cap = seat.squad.and_then(|squad| rules.squad(squad)?.cap());
        for (target, front) in seat.fronts.iter().enumerate() {
            for &(attack, asked) in &front.pools {
                let drawn_on = reach(arbiter, Some(asked)).chain(path(arbiter, own_cap));
                for pool in drawn_on.chain(front.ring.map(|ring| ring.grid())) {
                    let user = (at, target, rules.name(attack).into());
                    match users.iter_mut().find(|(known, _)| *known == pool) {
                        Some((_, users)) => users.push(user),
                        None => users.push((pool, vec![user])),
                    }
                }
            }
        }
    }
    users.sort_by_key(|&(pool, _)| (pool.lane(), path(arbiter, Some(pool)).count(), pool.index()));
    let limits: Vec<_> = users.into_iter().map(|(pool, users)| limit(seats, rules, arbiter, pool, users)).collect();
    if limits.is_empty() { vec![Limit { cap: None, ..Limit::attackers(0) }] } else { limits }
}

/// A cap includes the pool's headroom.
fn limit(seats: &[Seat], names: &Rules, arbiter: &Tokens, pool: Pool, users: Vec<User>) -> Limit {
    let rules = arbiter.rules(pool).unwrap_or_default();
    let (has_budget, slots) = (rules.capacity != u16::MAX, rules.slots.bits().count_ones() as u16);
    let is_grid = seats.iter().flat_map(|seat| seat.rings()).any(|ring| ring.grid() == pool);
    let weights: Vec<_> = seats.iter().map(|seat| seat.part.weight.min(rules.capacity)).collect();
    let load = move |enemy: &Enemy| {
        let mut own = users.iter().filter(|&&(seat, target, _)| (seat, target) == (enemy.seat, enemy.target));
        let units = if is_grid {
            enemy.post.and_then(|_| own.next()).map(|_| weights[enemy.seat])
        } else {
            enemy.attack().filter(|attack| own.any(|(.., name)| name == attack.name)).map(|attack| attack.cost)
        };
        units.map_or(0, |units| if has_budget { units } else { 1 })
    };
    let budget = rules.capacity.saturating_add(rules.headroom);
    let cap = if has_budget { Some(budget) } else { Some(slots).filter(|&slots| slots != 0) };
    Limit { name: format!("on {}", names.pool_name(pool)), cap, load: Box::new(load) }
}
