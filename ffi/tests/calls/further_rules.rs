//! Crossings, groups, moving pools and cooldowns from the end, through their C functions.

use super::*;

fn child(fight: &Fight, parent: ct_pool, capacity: u16) -> ct_pool {
    get(|out| unsafe { ct_add_child(fight.0, parent, &ct_default_rules(capacity), out) })
}

#[test]
fn a_choice_crosses_two_limits_and_falls_back_to_another_pool() {
    let (fight, rules) = (Fight::new(), ct_default_rules(9));
    let (arbiter, level, elsewhere) = (fight.0, fight.pool(rules), fight.pool(rules));
    let (player, fireballs) = (child(&fight, level, 2), child(&fight, level, 1));
    unsafe {
        let both = get(|out| ct_add_crossing(arbiter, fireballs, player, &rules, out));
        assert_eq!([both, player].map(|pool| get(|out| ct_get_second_parent(arbiter, pool, out))), [player, 0]);
        assert_eq!(ct_add_child(arbiter, both, &rules, &mut 0), CT_ERROR_NOT_A_LEAF);
        let ask = |index, fallback| {
            let mut terms = ct_terms { fallback_count: 1, ..ct_default_terms() };
            terms.fallbacks[0].pool = fallback;
            answer(|out| ct_request(arbiter, &ct_ask { terms: &terms, ..ct_default_ask(agent(index), both) }, out))
        };
        assert_eq!([elsewhere, u64::MAX].map(|pool| ask(0, pool).code), [CT_ERROR_OTHER_TREE, CT_ERROR_UNKNOWN_POOL]);
        assert_eq!([0, 1, 2].map(|index| ask(index, player).code), [CT_WAITING; 3]);
        fight.tick(0.0);
        assert_eq!([0, 1, 2].map(|index| ask(index, player).ticket.pool), [both, player, 0]);
    }
}

#[test]
fn a_pincer_waits_for_its_partner() {
    let fight = Fight::new();
    assert_eq!(unsafe { ct_check_rules(&ct_rules { together: 2, ..ct_default_rules(1) }, 3) }, CT_ERROR_BAD_GROUP);
    let pincer = fight.pool(ct_rules { together: 2, ..ct_default_rules(2) });
    fight.request(0, pincer);
    fight.tick(0.0);
    assert_eq!(unsafe { ct_explain(fight.0, agent(0), CT_LANE_ATTACK, null_mut()) }, CT_REFUSED_PARTNERS);
    for code in [CT_WAITING, CT_WAITING, CT_OK] {
        assert_eq!([0, 1].map(|index| fight.request(index, pincer).code), [code; 2]);
        fight.tick(0.0);
    }
}

#[test]
fn a_ticket_outlasts_a_merge_and_a_move() {
    let fight = Fight::new();
    let [from, into, level] = [(); 3].map(|()| fight.pool(ct_default_rules(40_000)));
    let arbiter = fight.0;
    unsafe {
        let take = |index, pool| {
            let ask = || answer(|out| ct_request_plain(arbiter, agent(index), pool, 40_000, 0, out));
            ask();
            fight.tick(0.0);
            ct_of_ticket(ask().ticket)
        };
        let (moving, in_the_way) = (take(0, from), take(1, level));
        assert_eq!(ct_merge_pools(arbiter, from, into), CT_OK);
        assert_eq!(ct_move_pool(arbiter, into, level), CT_ERROR_TOO_MANY_UNITS);
        assert_eq!([ct_release(arbiter, in_the_way), ct_tick(arbiter, 0.0)], [CT_OK; 2]);
        assert_eq!(ct_move_pool(arbiter, into, level), CT_OK);
        assert_eq!(ct_move_pool(arbiter, level, into), CT_ERROR_OWN_ANCESTOR);
        assert_eq!(get(|out| ct_get_pool_stats(arbiter, level, out)).in_use, 40_000);
        assert_eq!(ct_move_pool(arbiter, into, 0), CT_OK);
        assert_eq!(get(|out| ct_get_parent(arbiter, into, out)), 0);
        assert_eq!(answer(|out| ct_get_status(arbiter, moving, out)).ticket.pool, into);
    }
}

#[test]
fn squads_merge_under_a_cap_of_their_own() {
    let (fight, rules) = (Fight::new(), ct_default_squad_rules());
    let (arbiter, cap) = (fight.0, fight.pool(ct_rules { grant: rules.pool.grant, ..ct_default_rules(1) }));
    unsafe {
        let mut squads = [(); 2].map(|()| get(|out| ct_squad_init(out, &rules)));
        let [squad, other] = squads.each_mut().map(std::ptr::from_mut);
        for (index, each) in [(0, squad), (1, other)] {
            assert_eq!(ct_squad_join(arbiter, each, agent(index)), CT_OK);
            assert_eq!(ct_squad_set_enemy(arbiter, each, &ct_enemy { id: 1, cap: 0 }), CT_OK);
        }
        let claim = |each, index| ct_squad_claim(arbiter, each, &ct_default_ask(agent(index), 0), null_mut());
        assert_eq!([claim(other, 1), ct_squad_set_cap(arbiter, squad, cap)], [CT_OK; 2]);
        assert_eq!([squad, other].map(|each| get(|out| ct_squad_get_cap(each, out))), [cap, 0]);
        let codes = [null_mut(), squad, other].map(|from| ct_squad_merge(arbiter, squad, from));
        assert_eq!(codes, [CT_ERROR_NULL_POINTER, CT_OK, CT_OK]);
        assert_eq!(
            [claim(squad, 0), claim(squad, 1), claim(other, 1)],
            [CT_REFUSED_FULL, CT_OK, CT_ERROR_UNKNOWN_AGENT]
        );
        assert_eq!([ct_squad_set_cap(arbiter, squad, 0), claim(squad, 0)], [CT_OK; 2]);
    }
}

#[test]
fn a_cooldown_runs_from_the_end_and_can_be_read_set_and_removed() {
    let fight = Fight::new();
    let pool = fight.pool(ct_rules { grant: ct_grant::CT_GRANT_SPOT_OR_REFUSE as u32, ..ct_default_rules(1) });
    let (arbiter, scope, time) = (fight.0, ct_scope::CT_SCOPE_PERSONAL as u32, ct_delay { min: 2.0, max: 2.0 });
    unsafe {
        let recover = get(|out| ct_add_cooldown_from_end(arbiter, scope, time, out));
        let left = || [0, 1].map(|index| get(|out| ct_get_cooldown_left(arbiter, agent(index), recover, out)));
        let terms = ct_terms { cooldowns: [recover, 0, 0], ..ct_default_terms() };
        assert_eq!(ct_request(arbiter, &ct_ask { terms: &terms, ..ct_default_ask(agent(0), pool) }, null_mut()), CT_OK);
        fight.tick(1.0);
        assert_eq!(left(), [CT_FOREVER, 0.0]);
        assert_eq!(ct_release(arbiter, ct_on_pool(agent(0), pool)), CT_OK);
        let set = |time| ct_set_cooldown_left(arbiter, agent(1), recover, time);
        assert_eq!([5.0, f64::NAN].map(set), [CT_OK, CT_ERROR_BAD_TIME]);
        assert_eq!(left(), [2.0, 5.0]);
        let codes = [recover, recover, 0].map(|cooldown| ct_remove_cooldown(arbiter, cooldown));
        assert_eq!(codes, [CT_OK, CT_ERROR_UNKNOWN_COOLDOWN, CT_ERROR_UNKNOWN_COOLDOWN]);
    }
}
