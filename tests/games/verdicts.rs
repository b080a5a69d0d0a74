//! The judge can fail: each verdict fires on a made-up log, and not on its nearest honest neighbour.

use combat_tokens::{End, Grant, Order, PoolRules, Scope, Slots};

use crate::harness::game::{Enemy, Game, Move, ms};
use crate::harness::judge::{Fault, judge};
use crate::harness::record::{Deed, Ending, Entry, Fact, Record, Stance};

pub const START: Deed = Deed::Starts { choice: 0, slot: None };
pub const RELEASE: Deed = Deed::Ends(Ending::Released);
pub const ASK: Deed = Deed::Is(Stance::Asking);

/// Two enemies that ask one pool, at 100 Hz.
pub fn pair(rules: PoolRules) -> Game {
    let mut game = Game::new(100);
    let pool = game.arbiter.add_pool(rules).unwrap();
    (0..2).for_each(|_| game.add_enemy(Enemy::new(pool, [Move::new(1, ms(1_000))])));
    game
}

/// Judges a log of milliseconds, enemies and deeds.
pub fn fault(mut record: Record, log: &[(u64, usize, Deed)]) -> Option<Fault> {
    record.log.extend(log.iter().map(|&(at, role, deed)| Entry { at: ms(at), fact: Fact::Deed(role, deed) }));
    record.end = record.log.last().unwrap().at;
    judge(&record).err().map(|verdict| verdict.fault)
}

pub fn under(rules: PoolRules, log: &[(u64, usize, Deed)]) -> Option<Fault> {
    fault(Record::new(&pair(rules)), log)
}

#[test]
fn a_real_game_fails_against_stricter_rules_and_says_why() {
    let mut record = pair(PoolRules::budget(2)).play();
    assert!(judge(&record).is_ok());
    record.limits[0].rules.capacity = 1;
    let text = crate::harness::explain(&record).unwrap_err();
    assert!(text.starts_with("Overflow at 10.000ms, enemy 1: it took pool 0 to 2 of 1"), "{text}");
    assert!(text.contains("pool 0: AtTick, capacity 1") && text.contains("enemy 0: Starts"), "{text}");
}

#[test]
fn overflow() {
    assert_eq!(under(PoolRules::budget(1), &[(0, 0, START), (10, 1, START)]), Some(Fault::Overflow));
    assert_eq!(under(PoolRules::budget(1), &[(0, 0, START), (10, 0, RELEASE), (10, 1, START)]), None);
}

#[test]
fn a_slot_that_is_taken_or_missing() {
    let on = |slot| Deed::Starts { choice: 0, slot };
    let second_on = |slot| under(PoolRules::slots(Slots::first(2)), &[(0, 0, on(Some(0))), (0, 1, on(slot))]);
    assert_eq!([Some(0), Some(2), None].map(second_on), [Some(Fault::Slot); 3]);
    assert_eq!(second_on(Some(1)), None);
}

#[test]
fn a_start_in_the_gap_after_a_start() {
    let second_at = |at| under(PoolRules::budget(2).gap_after_grant(ms(200)), &[(0, 0, START), (at, 1, START)]);
    assert_eq!([0, 190, 200].map(second_at), [Some(Fault::Gap), Some(Fault::Gap), None]);
}

#[test]
fn a_start_in_the_gap_after_an_end_unless_in_the_same_frame() {
    let pool = PoolRules::budget(2);
    for (rules, ending) in [
        (pool.gap_after_release(ms(200)), Ending::Released),
        (pool.gap_after_revoke(ms(200)), Ending::Flinched),
        (pool.gap_after_removal(ms(200)), Ending::Died),
        (pool.gap_after_expiry(ms(200)).lease(ms(500)), Ending::Lost(Some(End::Expired))),
    ] {
        let second_at = |at| under(rules, &[(0, 0, START), (500, 0, Deed::Ends(ending)), (at, 1, START)]);
        assert_eq!([500, 510, 700].map(second_at), [None, Some(Fault::Gap), None], "{ending:?}");
    }
}

#[test]
fn a_start_during_grace() {
    let start_at = |at| {
        let mut record = Record::new(&pair(PoolRules::budget(1)));
        record.log.push(Entry { at: ms(0), fact: Fact::Shut(record.limits[0].pool, ms(500)) });
        fault(record, &[(at, 0, START)])
    };
    assert_eq!([0, 490, 500].map(start_at), [Some(Fault::Gap), Some(Fault::Gap), None]);
}

#[test]
fn a_start_during_a_breather() {
    let rules = PoolRules::budget(2).pressure(2, 0, ms(500));
    let third_at = |at| under(rules, &[(0, 0, START), (0, 1, START), (100, 0, RELEASE), (at, 0, START)]);
    assert_eq!([400, 1_000].map(third_at), [Some(Fault::Gap), None]);
    assert_eq!(under(rules.pressure(1, 0, ms(500)), &[(0, 0, START), (0, 1, START)]), Some(Fault::Gap));
}

#[test]
fn a_start_before_the_refill() {
    let rules = PoolRules::budget(1).refill(ms(300));
    let second_at = |at| under(rules, &[(0, 0, START), (100, 0, RELEASE), (at, 1, START)]);
    assert_eq!([390, 400].map(second_at), [Some(Fault::Refill), None]);
}

#[test]
fn a_start_during_a_cooldown() {
    let next = |scope, who, at| {
        let mut game = pair(PoolRules::budget(2));
        let cooldown = game.add_cooldown(scope, ms(500));
        let mut record = Record::new(&game);
        record.roles.iter_mut().for_each(|role| role.enemy.moves[0].cooldown = Some(cooldown));
        fault(record, &[(0, 0, START), (100, 0, RELEASE), (at, who, START)])
    };
    assert_eq!([next(Scope::Shared, 1, 490), next(Scope::Personal, 0, 490)], [Some(Fault::Cooldown); 2]);
    assert_eq!([next(Scope::Shared, 1, 500), next(Scope::Personal, 1, 490)], [None; 2]);
}

#[test]
fn an_attack_that_is_broken_off() {
    let rules = PoolRules::budget(1).steal(0, ms(500));
    let lost =
        |at, first, reason| under(rules, &[(0, 0, START), (0, 0, first), (at, 0, Deed::Ends(Ending::Lost(reason)))]);
    let broken = [
        lost(600, Deed::Wants, None),
        lost(600, Deed::Wants, Some(End::Unclaimed)),
        lost(600, Deed::Wants, Some(End::Expired)),
        lost(400, Deed::Wants, Some(End::Stolen)),
        lost(600, Deed::Locks, Some(End::Stolen)),
    ];
    assert_eq!(broken, [Some(Fault::BrokenOff); 5]);
    assert_eq!(lost(600, Deed::Wants, Some(End::Stolen)), None);
}

#[test]
fn a_dropped_combo() {
    let reaching_for = |cost| {
        let mut record = Record::new(&pair(PoolRules::budget(2)));
        record.roles[0].enemy.follow_up = Some(Move::new(cost, ms(500)));
        fault(record, &[(0, 0, START), (1_000, 0, Deed::Reaches)])
    };
    assert_eq!([1, 2].map(reaching_for), [Some(Fault::DroppedCombo), None]);
}

#[test]
fn one_enemy_takes_every_turn() {
    let hogged = |rules, seconds: u64, priority| {
        let mut record = Record::new(&pair(rules));
        record.roles[0].enemy.priority = priority;
        let turns = (0..seconds).flat_map(|at| [(at * 1_000, 0, START), (at * 1_000 + 1_000, 0, RELEASE)]);
        fault(record, &[(0, 1, Deed::Wants), (0, 1, ASK)].into_iter().chain(turns).collect::<Vec<_>>())
    };
    let pool = PoolRules::budget(1);
    assert_eq!([1, 2].map(|seconds| hogged(pool, seconds, 0)), [None, Some(Fault::Uneven)]);
    assert_eq!([5, 30].map(|seconds| hogged(pool, seconds, 1)), [None, Some(Fault::Starved)]);
    assert_eq!(hogged(pool.grant(Grant::SpotOrRefuse), 30, 0), Some(Fault::Starved));
    // The designer chose these two.
    assert_eq!(hogged(pool.order(Order::StrictPriority), 30, 1), None);
    assert_eq!(hogged(pool.grant(Grant::SpotOrRefuse).reissue(ms(0)), 30, 0), None);
}

#[test]
fn dead_air_in_an_empty_pool() {
    let start_at = |at| under(PoolRules::budget(1), &[(0, 0, ASK), (at, 0, START)]);
    assert_eq!([20, 100].map(start_at), [None, Some(Fault::DeadAir)]);
}

#[test]
fn dead_air_beyond_an_offer_to_a_sleeper() {
    let start_at = |at| under(PoolRules::budget(1), &[(0, 1, Deed::Is(Stance::Absent)), (0, 0, ASK), (at, 0, START)]);
    assert_eq!([520, 1_000].map(start_at), [None, Some(Fault::DeadAir)]);
}

#[test]
fn dead_air_beyond_the_wait_for_a_heavy_attack() {
    let start_at = |at| {
        let mut game = pair(PoolRules::budget(2));
        let pool = game.arbiter.pools().next().unwrap();
        game.add_enemy(Enemy::new(pool, [Move::new(2, ms(1_000))]));
        fault(Record::new(&game), &[(0, 0, START), (0, 2, ASK), (0, 1, ASK), (at, 1, START)])
    };
    assert_eq!([1_000, 5_000].map(start_at), [None, Some(Fault::DeadAir)]);
}

#[test]
fn dead_air_beyond_the_round_for_which_a_cooldown_is_kept() {
    let start_at = |at| {
        let mut game = Game::new(100);
        let [mine, squad] =
            [(); 2].map(|()| game.arbiter.add_pool(PoolRules::budget(1).grant(Grant::SpotOrRefuse)).unwrap());
        let grenade = Move { cooldown: Some(game.add_cooldown(Scope::Shared, ms(100))), ..Move::new(1, ms(1_000)) };
        [mine, squad].into_iter().for_each(|pool| game.add_enemy(Enemy::new(pool, [grenade])));
        (0..4).for_each(|_| game.add_enemy(Enemy::new(squad, [Move::new(1, ms(1_000))])));
        fault(Record::new(&game), &[(0, 2, START), (0, 1, ASK), (0, 0, ASK), (at, 0, START)])
    };
    assert_eq!([7_000, 9_000].map(start_at), [None, Some(Fault::DeadAir)]);
}
