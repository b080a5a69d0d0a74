//! Random games with the rules that a fight opts into. Each game has only some of them.

use combat_tokens::{Error, Grant, Pool, PoolRules, Scope, Slots, kit};

use super::cast::{Habits, supply};
use super::{Dice, cues, empty, rules};
use crate::harness::game::{Cue, Enemy, Game, Move, Via, World, add_target};

pub fn game(bytes: &[u8]) -> Game {
    let dice = &mut Dice(bytes);
    let mut game = empty(dice);
    game.spawns_agents = dice.one_in(2);
    for _ in 0..dice.pick(&[0, 0, 1, 2]) {
        let add = if dice.one_in(3) { Game::add_cooldown } else { Game::add_cooldown_from_end };
        add(&mut game, dice.pick(&[Scope::Shared, Scope::Personal]), rules::delay(dice, 3_000));
    }
    let habits = Habits::draw(dice, &game);
    let (roams, hurries) = (dice.one_in(3), dice.one_in(3));
    let mut pools = if hurries && dice.one_in(6) {
        vec![game.arbiter.add_pool(kit::talk_gate()).unwrap()]
    } else {
        rules::tree(dice, &mut game)
    };
    let arbiter = &mut *game.arbiter;
    let crossings = crossings(dice, arbiter, &pools);
    let pincer = dice.maybe(3, |dice| pincer(dice, arbiter, &pools)).flatten();
    pools.extend(&crossings);
    pools.iter().chain(&pincer).for_each(|&pool| tune(dice, arbiter, pool, hurries));

    let asked: Vec<_> = (0..dice.between(1, 4)).map(|_| dice.pick(&pools)).chain(crossings).collect();
    let members = pincer.map(|pool| vec![pool; dice.between(1, 3)]).unwrap_or_default();
    for pool in asked.into_iter().chain(members) {
        let mut kind = habits.fighter(dice, &game.arbiter, pool);
        kind.urgent = hurries && dice.one_in(3);
        if roams && Some(pool) != pincer {
            roam(dice, &game.arbiter, &habits, &pools, &mut kind);
        }
        for _ in 0..dice.pick(&[1, 1, 2, 3]) {
            let arrives = dice.maybe(3, |dice| dice.time(0, 3_000)).unwrap_or_default();
            game.add_enemy(Enemy { arrives, ..kind.clone() });
        }
    }
    cues(dice, &mut game);
    pools.extend(pincer);
    for _ in 0..dice.pick(&[0, 0, 3, 12]) {
        let (at, pool) = (dice.time(0, game.length.as_millis() as u64), dice.pick(&pools));
        let keeps_slots = game.arbiter.parent(pool).unwrap().is_some_and(|it| supply(&game.arbiter, it).1.is_empty());
        let cue = match dice.between(0, 3) {
            0 => Cue::Clear(pool),
            1 | 2 if keeps_slots => Cue::Detour(pool),
            _ => Cue::Rewind(dice.between(0, game.cast.len() - 1)),
        };
        game.cues.push((at, cue));
    }
    comings_and_goings(dice, &mut game);
    game
}

/// Gives targets the pools that have none below them. Then targets die, pools merge and cooldowns go.
fn comings_and_goings(dice: &mut Dice, game: &mut Game) {
    let arbiter = &mut *game.arbiter;
    let parents: Vec<_> =
        arbiter.pools().flat_map(|pool| [arbiter.parent(pool), arbiter.second_parent(pool)]).collect();
    let leaves: Vec<_> = arbiter.pools().filter(|&pool| !parents.contains(&Ok(Some(pool)))).collect();
    let targets = [(); 2].map(|()| add_target(arbiter));
    leaves.iter().for_each(|&pool| arbiter.set_owner(pool, Some(dice.pick(&targets))).unwrap());
    for _ in 0..dice.pick(&[0, 0, 2, 8]) {
        let at = dice.time(0, game.length.as_millis() as u64);
        let cue = match dice.between(0, 4) {
            0 if !game.cooldowns.is_empty() => Cue::Retire(dice.pick(&game.cooldowns).0),
            0..=2 => Cue::Merge(dice.pick(&leaves)),
            _ => Cue::Orphan(dice.pick(&leaves)),
        };
        game.cues.push((at, cue));
    }
}

fn crossings(dice: &mut Dice, arbiter: &mut World, pools: &[Pool]) -> Vec<Pool> {
    let mut crossings = Vec::new();
    for _ in 0..dice.pick(&[0, 0, 1, 2, 3]) {
        // Often it is a new cap on one kind of attack, as for fireballs.
        let second = if dice.one_in(2) {
            let cap = PoolRules::budget(dice.between(1, 2) as u16);
            arbiter.add_child(pools[0], rules::paced(dice, cap)).unwrap()
        } else {
            dice.pick(pools)
        };
        for _ in 0..dice.between(1, 2) {
            match arbiter.add_crossing(dice.pick(pools), second, PoolRules::budget(dice.pick(&[10, 10, 1, 2]))) {
                Err(Error::SlotsTwice) => {}
                added => crossings.push(added.unwrap()),
            }
        }
    }
    crossings
}

/// A pool that grants to groups, if the parent drawn has a line, and room for one.
fn pincer(dice: &mut Dice, arbiter: &mut World, pools: &[Pool]) -> Option<Pool> {
    let (parent, together) = (dice.pick(pools), dice.pick(&[2, 2, 2, 3]));
    let (room, slots) = supply(arbiter, parent);
    let places = if slots.is_empty() { room } else { room.min(slots.bits().count_ones() as u16) };
    if places < together.into() || arbiter.rules(parent).unwrap().grant == Grant::SpotOrRefuse {
        return None;
    }
    let own = if slots.is_empty() && dice.one_in(2) {
        PoolRules::slots(Slots::first(together + dice.between(0, 1) as u8))
    } else {
        PoolRules::budget(u16::from(together) + dice.pick(&[0, 0, 1, 2]))
    };
    Some(arbiter.add_child(parent, rules::paced(dice, own).together(together)).unwrap())
}

fn tune(dice: &mut Dice, arbiter: &mut World, pool: Pool, hurries: bool) {
    let mut rules = arbiter.rules(pool).unwrap();
    let has_line = rules.grant != Grant::SpotOrRefuse;
    if dice.one_in(4) {
        rules = rules::paced(dice, rules).minimum(dice.pick(&[1, 1, 2]).min(rules.capacity));
    }
    if hurries && rules.capacity < u16::MAX && dice.one_in(2) {
        rules = rules.headroom(dice.pick(&[1, 1, 3]));
    }
    if hurries && has_line && dice.one_in(4) {
        rules = rules.interrupt(true);
    }
    if has_line && dice.one_in(6) {
        rules = rules.shuffle(dice.time(100, 5_000));
    }
    arbiter.set_rules(pool, rules).unwrap();
}

/// Gives an enemy fallbacks in other pools, or a follow-up that enters or leaves a crossing.
fn roam(dice: &mut Dice, arbiter: &World, habits: &Habits, pools: &[Pool], enemy: &mut Enemy) {
    let move_in = |dice: &mut Dice, pool| {
        let (room, slots) = supply(arbiter, pool);
        Move { pool: Some(pool), ..habits.choice(dice, room, slots) }
    };
    let crosses = |crossing, parent| {
        let parents = [arbiter.parent(crossing), arbiter.second_parent(crossing)].map(Result::unwrap);
        parents[1].is_some() && parents.contains(&Some(parent))
    };
    let near: Vec<_> = pools.iter().copied().filter(|&it| crosses(it, enemy.pool) || crosses(enemy.pool, it)).collect();
    if !near.is_empty() && enemy.via != Via::TreeNodes && dice.one_in(3) {
        let pool = dice.pick(&near);
        enemy.follow_up = Some(move_in(dice, pool));
        return;
    }
    enemy.follow_up = None;
    enemy.moves.truncate(2);
    for _ in 0..dice.between(1, 2) {
        let pool = dice.pick(pools);
        enemy.moves.push(move_in(dice, pool));
    }
}
