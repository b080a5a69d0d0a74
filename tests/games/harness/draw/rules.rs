//! Random rules. Most settings are left alone in most games, as designers leave them.

use combat_tokens::{Delay, Grant, Order, Pool, PoolRules, Slots};

use super::Dice;
use crate::harness::game::{Game, ms};

/// How a whole tree grants.
#[derive(Clone, Copy)]
pub struct Way {
    grant: Grant,
    order: Order,
}

impl Way {
    pub fn draw(dice: &mut Dice) -> Self {
        let grant = dice.pick(&[Grant::AtTick, Grant::AtTick, Grant::SpotOrQueue, Grant::SpotOrRefuse]);
        let order = dice.maybe(5, |dice| dice.pick(&[Order::FirstCome, Order::StrictPriority]));
        Self { grant, order: order.filter(|_| grant != Grant::SpotOrRefuse).unwrap_or(Order::Fair) }
    }

    /// `supply` with this way to grant, and random pacing and stealing.
    pub fn rules(self, dice: &mut Dice, supply: PoolRules) -> PoolRules {
        let mut rules = paced(dice, supply).grant(self.grant);
        if self.grant != Grant::SpotOrRefuse {
            rules = rules.order(self.order);
            if self.order == Order::FirstCome && dice.one_in(2) {
                rules = rules.first_come();
            }
            if dice.one_in(5) {
                rules = rules.steal(dice.pick(&[1_000, 0, 300]), dice.time(0, 600));
            }
        }
        if dice.one_in(24) { rules.reissue(dice.time(0, 800)) } else { rules }
    }
}

pub fn delay(dice: &mut Dice, longest: u64) -> Delay {
    let least = dice.time(50, longest);
    dice.maybe(3, |dice| (least..=least + dice.time(0, 500)).into()).unwrap_or(least.into())
}

pub fn paced(dice: &mut Dice, mut rules: PoolRules) -> PoolRules {
    for _ in 0..dice.pick(&[0, 0, 0, 1, 1, 3]) {
        rules = match dice.between(0, 8) {
            0 | 1 => rules.gap_after_grant(delay(dice, 600)),
            2 | 3 => rules.gap_after_release(delay(dice, 800)),
            4 => rules.gap_after_revoke(delay(dice, 1_000)),
            5 => rules.gap_after_removal(delay(dice, 1_000)).gap_after_expiry(delay(dice, 1_000)),
            6 if rules.capacity < u16::MAX => rules.refill(dice.time(50, 400)),
            7 => rules.pressure(dice.between(3, 8) as u16, dice.between(0, 2) as u16, dice.time(100, 500)),
            _ => rules.lease(ms(dice.pick(&[6_000, 20_000]))),
        };
    }
    rules
}

/// Adds one to five pools, each below an earlier one. One pool on each path may have slots.
pub fn tree(dice: &mut Dice, game: &mut Game) -> Vec<Pool> {
    let way = Way::draw(dice);
    let mut pools: Vec<(Pool, bool)> = Vec::new();
    for _ in 0..dice.pick(&[1, 1, 1, 2, 3, 3, 5]) {
        let parent = (!pools.is_empty()).then(|| dice.pick(&pools));
        let slots_above = parent.is_some_and(|(_, slotted)| slotted);
        let capacity = dice.pick(&[2, 1, 1, 2, 3, 3, 4, 6, 10]);
        let slots = dice.maybe(3, |dice| Slots::first(dice.between(1, 4) as u8)).filter(|_| !slots_above);
        let supply = match slots {
            Some(slots) if dice.one_in(3) => PoolRules::slots(slots).capacity(capacity),
            Some(slots) => PoolRules::slots(slots),
            None => PoolRules::budget(capacity),
        };
        let rules = way.rules(dice, supply);
        let pool = match parent {
            Some((parent, _)) => game.arbiter.add_child(parent, rules),
            None => game.arbiter.add_pool(rules),
        };
        pools.push((pool.unwrap(), slots_above || slots.is_some()));
    }
    pools.into_iter().map(|(pool, _)| pool).collect()
}
