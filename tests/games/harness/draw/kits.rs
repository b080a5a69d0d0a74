//! Random games with each kit, mostly under its default rules.

use combat_tokens::kit::{self, Flanks, HalfLifeSlots, Launch, Ring, RingRules, SquadRules};
use combat_tokens::{PoolRules, Slots};

use super::Dice;
use super::cast::Habits;
use super::rules::{Way, paced};
use crate::harness::game::{Creature, Enemy, Game, Move, Via, ms};

pub fn squads(dice: &mut Dice, game: &mut Game, habits: &Habits) {
    let cap = dice.maybe(2, |dice| {
        let supply = PoolRules::budget(dice.between(1, 4) as u16);
        game.arbiter.add_pool(Way::draw(dice).rules(dice, supply)).unwrap()
    });
    let (engage, grenade) = (Slots::of(HalfLifeSlots::GRUNT_ENGAGE), Slots::of(HalfLifeSlots::GRUNT_GRENADE));
    for _ in 0..dice.pick(&[1, 1, 2, 3]) {
        let mut rules = SquadRules { size: dice.pick(&[5, 2, 3, 5, 6]), ..SquadRules::default() };
        if dice.one_in(4) {
            rules.pool = paced(dice, rules.pool);
        }
        let (alike, mut last) = (dice.one_in(2), None::<Enemy>);
        game.add_squad(rules, cap, |pool| {
            let member = last.take().filter(|_| alike).unwrap_or_else(|| {
                let mut member = habits.enemy(dice, pool, 1, Slots::empty());
                member.moves.truncate(2);
                member.moves.iter_mut().zip([engage, grenade]).for_each(|(choice, slots)| choice.slots = Some(slots));
                member
            });
            last.insert(member).clone()
        });
    }
}

pub fn rings(dice: &mut Dice, game: &mut Game, habits: &Habits) {
    let cap = dice.maybe(4, |dice| game.arbiter.add_pool(PoolRules::budget(dice.pick(&[10, 6, 14]))).unwrap());
    for _ in 0..if cap.is_some() { 2 } else { 1 } {
        let mut rules = RingRules { positions: dice.pick(&[8, 8, 4, 2, 1]), cap, ..RingRules::default() };
        if dice.one_in(4) {
            rules.attacks = paced(dice, rules.attacks);
        }
        let ring = Ring::new(&mut *game.arbiter, rules).unwrap();
        let is_scored = dice.one_in(2);
        for _ in 0..dice.between(2, 7) {
            let creature = Creature {
                ring,
                weight: dice.pick(&[4, 4, 2, 3, 8, 12]),
                launch: dice.pick(&[Launch::KeepPosition, Launch::HandBack]),
                waits_at: is_scored.then(|| dice.pick(&[7.0, 3.0, 20.0])),
            };
            let mut enemy = habits.enemy(dice, ring.attacks(), 6, Slots::empty());
            enemy.via = Via::Ring(creature);
            enemy.locks_after = enemy.locks_after.or(Some(ms(0)));
            if dice.one_in(8) {
                enemy.moves.clear();
            }
            game.add_enemy(enemy);
        }
    }
}

pub fn flanks(dice: &mut Dice, game: &mut Game, habits: &Habits) {
    let sides = Slots::first(dice.between(1, 4) as u8);
    let flanks = Flanks::new(&mut *game.arbiter, sides).unwrap();
    for _ in 0..dice.between(2, 7) {
        let enemy = habits.enemy(dice, flanks.pool, 1, sides);
        let plan = Move { slots: enemy.moves[0].slots.or(Some(sides)), ..Move::new(1, dice.time(300, 5_000)) };
        game.add_enemy(Enemy { via: Via::Flanks(flanks), moves: vec![plan], locks_after: None, ..enemy });
    }
}

pub fn talk(dice: &mut Dice, game: &mut Game, habits: &Habits) {
    let gate = game.arbiter.add_pool(kit::talk_gate()).unwrap();
    for _ in 0..dice.between(2, 6) {
        let speaker = habits.fighter(dice, &game.arbiter, gate);
        let gives_up_after = dice.maybe(3, |dice| dice.time(500, 3_000));
        game.add_enemy(Enemy { gives_up_after, follow_up: None, ..speaker });
    }
}
