//! A child pool takes from its parent each setting that it leaves unset.

use crate::fight::*;

/// The settings in which a child may differ from its parent.
const FREE: [Setting; 7] = [
    Setting::LookAhead,
    Setting::Lease,
    Setting::LockedLease,
    Setting::Pickup,
    Setting::Reissue,
    Setting::Supports,
    Setting::Shove,
];
const OF_THE_TREE: [Setting; 3] = [Setting::Lane, Setting::Grant, Setting::Order];

/// Every setting that can be inherited, and none at its default.
fn all_set(capacity: u16) -> PoolRules {
    budget(capacity)
        .lane(Lane::POSITION)
        .grant(Grant::SpotOrQueue)
        .order(Order::FirstCome)
        .look_ahead(8, 2)
        .lease(ms(2_000))
        .locked_lease(ms(3_000))
        .pickup(ms(100))
        .reissue(ms(200))
        .supports(Lane::ATTACK)
        .shove(2_000, ms(100), ms(700))
}

fn set_in(rules: PoolRules) -> Vec<Setting> {
    OF_THE_TREE.into_iter().chain(FREE).filter(|&setting| rules.is_set(setting)).collect()
}

fn lease(fight: &Fight, pool: Pool) -> Duration {
    fight.rules(pool).unwrap().lease.into()
}

#[test]
fn every_setting_reaches_a_grandchild_and_no_other_rule_does() {
    let rules = all_set(9).gap_after_grant(ms(5)).refill(ms(5)).pressure(9, 1, ms(5)).steal(0, NO_TIME);
    let (mut fight, level) = fight(rules);
    let target = fight.add_child(level, budget(3)).unwrap();
    let squad = fight.add_child(target, budget(2)).unwrap();
    let inherited = fight.rules(squad).unwrap();
    assert_eq!((inherited, squad.lane()), (all_set(2), Lane::POSITION));
    assert_eq!((set_in(rules).len(), set_in(inherited)), (10, vec![]));
}

#[test]
fn a_childs_tickets_have_the_parents_lease_and_reissue_delay() {
    for (mut fight, level) in fights(WAYS, budget(2).lease(ms(700)).reissue(ms(300))) {
        let target = fight.add_child(level, budget(2)).unwrap();
        fight.attack(A, ask(target));
        fight.take_at(ms(300), A, ask(target));
        fight.ends_at(ms(1_000), A, End::Expired);
    }
}

#[test]
fn a_value_that_was_set_wins_even_if_it_is_the_default() {
    let (mut fight, level) = fight(all_set(9));
    let mut by_field = budget(1);
    by_field.lease = ms(500).into();
    for (rules, time) in [(budget(1).lease(ms(10_000)), 10_000), (by_field, 500)] {
        let target = fight.add_child(level, rules).unwrap();
        let squad = fight.add_child(target, budget(1)).unwrap();
        assert_eq!(fight.rules(squad), Ok(all_set(1).lease(ms(time))));
        assert_eq!(set_in(fight.rules(target).unwrap()), [Setting::Lease]);
    }
    assert_eq!(fight.add_child(level, budget(1).grant(Grant::AtTick)), Err(Error::DiffersFromParent));
}

#[test]
fn unset_undoes_one_setting() {
    for setting in OF_THE_TREE.into_iter().chain(FREE) {
        let left = set_in(all_set(1).unset(setting));
        assert!(left.len() == 9 && !left.contains(&setting), "{setting:?}");
    }
    assert_eq!(OF_THE_TREE.into_iter().chain(FREE).fold(all_set(1), PoolRules::unset), budget(1));
}

#[test]
fn a_parents_new_rules_reach_only_what_is_unset_before_and_after_a_load() {
    let (mut fight, level) = fight(budget(9));
    let [follows, own] = [budget(1), budget(1).lease(ms(10_000))].map(|rules| fight.add_child(level, rules).unwrap());
    let [below_follows, below_own] = [follows, own].map(|parent| fight.add_child(parent, budget(1)).unwrap());
    for (rules, time) in [(budget(9).lease(ms(700)), 700), (budget(9).lease(ms(900)), 900), (budget(9), 10_000)] {
        fight.set_rules(level, rules).unwrap();
        let leases = [follows, below_follows, own, below_own].map(|pool| lease(&fight, pool));
        assert_eq!(leases, [time, time, 10_000, 10_000].map(ms));
        fight = fight.reloaded();
    }
}

#[test]
fn a_parents_shorter_lease_starts_a_childs_leases_again() {
    for (mut fight, level) in fights(WAYS, budget(1)) {
        let target = fight.add_child(level, budget(1)).unwrap();
        fight.take(A, ask(target));
        fight.step(ms(5_000));
        let rules = fight.rules(level).unwrap().lease(ms(1_000));
        fight.set_rules(level, rules).unwrap();
        fight.ends_at(ms(6_000), A, End::Expired);
    }
}

#[test]
fn a_child_can_pin_a_setting_and_let_it_go_again() {
    let (mut fight, level) = fight(budget(9).lease(ms(700)));
    let target = fight.add_child(level, budget(1)).unwrap();
    fight.set_rules(target, budget(1).lease(ms(700))).unwrap();
    fight.set_rules(level, budget(9).lease(ms(900))).unwrap();
    let pinned = fight.rules(target).unwrap();
    assert_eq!(lease(&fight, target), ms(700));
    fight.set_rules(target, pinned.unset(Setting::Lease)).unwrap();
    assert_eq!(lease(&fight, target), ms(900));
}

#[test]
fn rules_that_are_read_edited_and_put_back_pin_only_what_was_edited() {
    let (mut fight, level) = fight(all_set(9));
    let target = fight.add_child(level, budget(1)).unwrap();
    let mut rules = fight.rules(target).unwrap();
    fight.unchanged_by(|fight| fight.set_rules(target, rules).unwrap());
    rules.pickup = ms(50).into();
    fight.set_rules(target, rules.capacity(2)).unwrap();
    fight.set_rules(level, all_set(9).lease(ms(700)).pickup(ms(900))).unwrap();
    assert_eq!(fight.rules(target), Ok(all_set(2).lease(ms(700)).pickup(ms(50))));
}

#[test]
fn a_file_sets_only_what_it_names() {
    let (mut fight, level) = fight(all_set(9));
    for (text, expected) in [
        ("capacity = 1", all_set(1)),
        ("capacity = 1\nlease = '10s'", all_set(1).lease(ms(10_000))),
        ("capacity = 1\npickup = '500ms'\nreissue = '0s'", all_set(1).pickup(ms(500)).reissue(NO_TIME)),
    ] {
        let target = fight.add_child(level, toml::from_str(text).unwrap()).unwrap();
        assert_eq!(fight.rules(target), Ok(expected), "{text}");
    }
}

#[test]
fn what_is_set_and_what_is_not_comes_back_from_a_file() {
    let defaults = budget(1).lane(Lane::ATTACK).grant(Grant::AtTick).order(Order::Fair).lease(ms(10_000));
    let defaults = defaults.look_ahead(u16::MAX, 4).pickup(ms(500)).shove(1_000, ms(500), ms(2_000));
    let all_but_one = OF_THE_TREE.into_iter().chain(FREE).map(|setting| all_set(1).unset(setting));
    for rules in [budget(1), defaults, all_set(1)].into_iter().chain(all_but_one) {
        let text = toml::to_string(&rules).unwrap();
        let json = serde_json::to_string(&rules).unwrap();
        for read in [toml::from_str(&text).unwrap(), serde_json::from_str(&json).unwrap()] {
            assert_eq!((read, set_in(read)), (rules, set_in(rules)), "{text}");
        }
    }
}

#[test]
fn a_childs_rules_are_written_without_what_it_inherits() {
    let (mut fight, level) = fight(all_set(9));
    let target = fight.add_child(level, budget(1).pickup(ms(50))).unwrap();
    let read: PoolRules = toml::from_str(&toml::to_string(&fight.rules(target).unwrap()).unwrap()).unwrap();
    assert_eq!((read, set_in(read)), (budget(1).pickup(ms(50)), vec![Setting::Pickup]));
}

#[test]
fn a_file_may_support_the_attack_lane_and_leave_its_own_to_the_parent() {
    let (mut fight, grid) = fight(budget(9).lane(Lane::POSITION));
    let rules = toml::from_str("capacity = 1\nsupports = 'attack'").unwrap();
    assert_eq!(fight.add_child(grid, rules).map(Pool::lane), Ok(Lane::POSITION));
    assert_eq!(fight.add_pool(rules), Err(Error::SupportsItself));
}
