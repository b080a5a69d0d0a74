//! The judge can fail under the rules that a fight opts into, and allows just what each of them allows.

use combat_tokens::{End, PoolRules, Scope};

use crate::harness::game::{Enemy, Game, Move, ms};
use crate::harness::judge::Fault;
use crate::harness::record::{Deed, Ending, Record};
use crate::verdicts::{ASK, RELEASE, START, fault, pair, under};

/// The same as `under`, but enemy 1 is urgent.
fn hurried(rules: PoolRules, log: &[(u64, usize, Deed)]) -> Option<Fault> {
    let mut record = Record::new(&pair(rules));
    record.roles[1].enemy.urgent = true;
    fault(record, log)
}

#[test]
fn overflow_of_a_second_pool() {
    let with_fire = |capacity| {
        let mut game = Game::new(100);
        let level = game.arbiter.add_pool(PoolRules::budget(4)).unwrap();
        let fire = game.arbiter.add_child(level, PoolRules::budget(capacity)).unwrap();
        let fireball = game.arbiter.add_crossing(level, fire, PoolRules::budget(4)).unwrap();
        let throw = Move { pool: Some(fireball), ..Move::new(1, ms(500)) };
        (0..2).for_each(|_| game.add_enemy(Enemy::new(level, [Move::new(4, ms(500)), throw])));
        let throws = Deed::Starts { choice: 1, slot: None };
        fault(Record::new(&game), &[(0, 0, throws), (10, 1, throws)])
    };
    assert_eq!([1, 2].map(with_fire), [Some(Fault::Overflow), None]);
}

#[test]
fn half_a_pincer() {
    let second_at = |at| under(PoolRules::budget(2).together(2), &[(0, 0, START), (at, 1, START)]);
    assert_eq!([0, 10].map(second_at), [None, Some(Fault::Alone)]);
}

#[test]
fn a_pincer_that_is_kept_waiting() {
    let rules = PoolRules::budget(2).together(2);
    let second_asks_at = |at| under(rules, &[(0, 0, ASK), (at, 1, ASK), (500, 0, START), (500, 1, START)]);
    assert_eq!([0, 480].map(second_asks_at), [Some(Fault::DeadAir), None]);
}

#[test]
fn headroom_that_an_ordinary_ask_uses() {
    let order = |rules, [first, second]: [usize; 2]| hurried(rules, &[(0, first, START), (10, second, START)]);
    let rules = PoolRules::budget(1);
    assert_eq!([order(rules, [0, 1]), order(rules.headroom(1), [1, 0])], [Some(Fault::Overflow); 2]);
    assert_eq!(order(rules.headroom(1), [0, 1]), None);
}

#[test]
fn a_start_in_a_gap_that_is_neither_urgent_nor_below_the_minimum() {
    let (rules, log) = (PoolRules::budget(2).gap_after_grant(ms(200)), [(0, 0, START), (10, 1, START)]);
    assert_eq!([1, 2].map(|minimum| under(rules.minimum(minimum), &log)), [Some(Fault::Gap), None]);
    assert_eq!(hurried(rules, &log), None);
}

#[test]
fn a_gap_is_no_excuse_for_dead_air_below_the_minimum() {
    let rules = PoolRules::budget(1).gap_after_release(ms(500));
    let log = [(0, 0, START), (0, 1, ASK), (100, 0, RELEASE), (600, 1, START)];
    assert_eq!([0, 1].map(|minimum| under(rules.minimum(minimum), &log)), [None, Some(Fault::DeadAir)]);
}

#[test]
fn an_interruption_that_no_rule_allows() {
    let robbed = |who| [(0, who, START), (100, who, Deed::Ends(Ending::Lost(Some(End::Stolen))))];
    let gate = PoolRules::budget(1).interrupt(true);
    assert_eq!([hurried(gate, &robbed(1)), under(gate, &robbed(0))], [Some(Fault::BrokenOff); 2]);
    assert_eq!([hurried(gate.interrupt(false), &robbed(0)), hurried(gate, &robbed(0))], [Some(Fault::BrokenOff), None]);
}

#[test]
fn a_start_during_a_cooldown_from_the_end() {
    let second_at = |at| {
        let mut game = pair(PoolRules::budget(2));
        let cooldown = game.add_cooldown_from_end(Scope::Shared, ms(500));
        let mut record = Record::new(&game);
        record.roles.iter_mut().for_each(|role| role.enemy.moves[0].cooldown = Some(cooldown));
        let mut log = [(0, 0, START), (1_000, 0, RELEASE), (at, 1, START)];
        log.sort_by_key(|&(at, ..)| at);
        fault(record, &log)
    };
    assert_eq!([900, 1_490, 1_500].map(second_at), [Some(Fault::Cooldown), Some(Fault::Cooldown), None]);
}
