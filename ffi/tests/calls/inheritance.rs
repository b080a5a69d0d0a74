//! What a child's `ct_rules` set, and what they leave to the parent.

use super::*;

/// A pool that sets everything that can be inherited.
fn parent() -> ct_rules {
    ct_rules {
        lane: CT_LANE_POSITION,
        supports: CT_LANE_VOICE,
        grant: ct_grant::CT_GRANT_SPOT_OR_QUEUE as u32,
        order: ct_order::CT_ORDER_FIRST_COME as u32,
        look_ahead_passes: 9,
        lease: 3.0,
        locked_lease: 4.0,
        pickup: 0.25,
        reissue: 0.125,
        shove_within: 700,
        shove_rest: 5.0,
        ..ct_default_rules(2)
    }
}

fn family(child: ct_rules) -> (Fight, ct_pool, ct_pool) {
    let fight = Fight::new();
    let above = fight.pool(parent());
    let below = get(|out| unsafe { ct_add_child(fight.0, above, &child, out) });
    (fight, above, below)
}

fn as_a_child(child: ct_rules) -> ct_rules {
    let (fight, _, below) = family(child);
    fight.rules(below)
}

#[test]
fn default_rules_inherit_every_setting() {
    let (fight, above, below) = family(ct_default_rules(2));
    let above = fight.rules(above);
    assert_eq!(above.inherited, 0);
    assert_eq!(fight.rules(below), ct_rules { set: 0, inherited: above.set, ..above });
}

#[test]
fn an_assigned_time_wins_even_if_it_is_the_default() {
    let child = as_a_child(ct_rules { lease: 10.0, pickup: 0.5, shove_rest: 2.0, ..ct_default_rules(2) });
    assert_eq!((child.lease, child.pickup, child.shove_rest, child.shove_within), (10.0, 0.5, 2.0, 1_000));
    assert_eq!(child.set, CT_SETTING_LEASE | CT_SETTING_PICKUP | CT_SETTING_SHOVE);
}

#[test]
fn a_default_can_be_read_and_scaled() {
    let mut rules = ct_default_rules(2);
    rules.lease *= 2.0;
    assert_eq!(as_a_child(rules).lease, 20.0);
}

#[test]
fn a_setting_that_is_named_wins_even_if_it_is_the_default() {
    let set = CT_SETTING_LOOK_AHEAD | CT_SETTING_LOCKED_LEASE | CT_SETTING_REISSUE | CT_SETTING_SUPPORTS;
    let child = as_a_child(ct_rules { set, ..ct_default_rules(2) });
    assert_eq!((child.set, child.look_ahead_passes, child.supports), (set, 4, CT_NO_LANE));
    assert_eq!((child.locked_lease, child.reissue), (CT_UNSET, CT_UNSET));
    let (fight, above, _) = family(ct_default_rules(2));
    for set in [CT_SETTING_LANE, CT_SETTING_GRANT, CT_SETTING_ORDER] {
        let code = unsafe { ct_add_child(fight.0, above, &ct_rules { set, ..ct_default_rules(2) }, &mut 0) };
        assert_eq!(code, CT_ERROR_DIFFERS_FROM_PARENT);
    }
}

#[test]
fn rules_that_are_read_and_written_back_set_only_what_was_edited() {
    let (fight, above, below) = family(ct_default_rules(2));
    let set = |pool, rules| assert_eq!(unsafe { ct_set_rules(fight.0, pool, &rules) }, CT_OK);
    let before = fight.hash();
    set(below, fight.rules(below));
    assert_eq!(fight.hash(), before);

    set(below, ct_rules { capacity: 1, pickup: 0.5, ..fight.rules(below) });
    set(above, ct_rules { lease: 6.0, pickup: 1.0, ..fight.rules(above) });
    let child = fight.rules(below);
    assert_eq!((child.set, child.capacity, child.lease, child.pickup), (CT_SETTING_PICKUP, 1, 6.0, 0.5));

    set(below, ct_default_rules(2));
    assert_eq!((fight.rules(below).set, fight.rules(below).pickup), (0, 1.0));
}
