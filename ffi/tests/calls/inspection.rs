//! Queries, lists and text, on one small scene.

use std::ffi::CStr;
use std::mem::zeroed;

use combat_tokens_ffi::ct_change::*;
use combat_tokens_ffi::ct_end::*;

use super::*;

/// At 0.75 s: agent 0 has held 2 of 3 units and slot 1 for 0.5 s, locked. Agents 1 to 3 have waited for 2 units each.
fn scene() -> (Fight, ct_pool) {
    let fight = Fight::new();
    let pool = fight.pool(ct_rules { slots: 0b110, ..ct_default_rules(3) });
    for index in 0..4 {
        unsafe { ct_request(fight.0, &ct_ask { cost: 2, ..ct_default_ask(agent(index), pool) }, null_mut()) };
    }
    fight.tick(0.25);
    assert_eq!(unsafe { ct_lock(fight.0, ct_on_pool(agent(0), pool)) }, CT_OK);
    fight.tick(0.5);
    (fight, pool)
}

#[test]
fn figures_describe_the_scene() {
    let (fight, pool) = scene();
    unsafe {
        assert_eq!(get(|out| ct_get_now(fight.0, out)), 0.75);
        assert_eq!(get(|out| ct_get_sizes(fight.0, out)), SIZES);
        assert_eq!(get(|out| ct_get_parent(fight.0, pool, out)), 0);
        let free = get(|out| ct_get_availability(fight.0, pool, out));
        assert_eq!(free, ct_availability { slots: 0b100, units: 1, open: true });
        let stats = get(|out| ct_get_pool_stats(fight.0, pool, out));
        assert_eq!(stats, ct_pool_stats { capacity: 3, in_use: 2, peak: 2, idle: 0.25, waiters: 3, ..zeroed() });
        let stats = get(|out| ct_get_agent_stats(fight.0, agent(0), CT_LANE_ATTACK, out));
        assert_eq!(
            stats,
            ct_agent_stats {
                longest_wait: 0.25,
                since_last_attack: CT_UNSET,
                turns: 1,
                choices: [1, 0, 0, 0],
                lapsed: 0
            }
        );
        assert_eq!(get(|out| ct_get_line_length(fight.0, pool, out)), 3);
        assert_eq!(get(|out| ct_get_spare_pools(fight.0, out)), SIZES.pools - 1);
    }
}

#[test]
fn lists_come_in_pages() {
    let (fight, pool) = scene();
    unsafe {
        let agents = list(|skip, out, room, count| ct_list_agents(fight.0, skip, out, room, count));
        assert_eq!(agents, Vec::from_iter((0..8).map(agent)));
        assert_eq!(list(|skip, out, room, count| ct_list_pools(fight.0, skip, out, room, count)), [pool]);
        let ticket = ct_ticket { agent: agent(0), pool, serial: 1, cost: 2, slot: 1, choice: 0, bypassed: 0 };
        let holders = list(|skip, out, room, count| ct_list_holders(fight.0, pool, skip, out, room, count));
        assert_eq!(holders, [ct_holder { ticket, held_for: 0.5, locked: true, offered: false }]);
        let waiters = list(|skip, out, room, count| ct_list_waiters(fight.0, pool, skip, out, room, count));
        assert_eq!(waiters, [1, 2, 3].map(|index| ct_waiter { agent: agent(index), pool, waited: 0.75, aside: false }));

        ct_revoke(fight.0, agent(0));
        fight.tick(0.0);
        let events = list(|skip, out, room, count| ct_list_events(fight.0, skip, out, room, count));
        let event = |index, end| ct_event { agent: agent(index), pool, end };
        assert_eq!(events, [event(0, CT_END_REVOKED), event(1, CT_END_NONE)]);
        let history = list(|skip, out, room, count| ct_list_history(fight.0, skip, out, room, count));
        let own = history.iter().filter(|entry| entry.agent == agent(0)).map(|entry| (entry.change, entry.end));
        let first = [CT_CHANGE_JOINED, CT_CHANGE_OFFERED, CT_CHANGE_GRANTED, CT_CHANGE_LOCKED]
            .map(|change| (change, CT_END_NONE));
        assert!(own.eq(first.into_iter().chain([(CT_CHANGE_ENDED, CT_END_REVOKED)])));
        assert_eq!(get(|count| ct_list_agents(fight.0, usize::MAX, null_mut(), 0, count)), 0);
    }
}

#[test]
fn an_offer_is_listed_and_explained_until_it_is_taken_or_lapses() {
    let fight = Fight::new();
    let pool = fight.pool(ct_default_rules(2));
    assert_eq!([0, 1, 2].map(|index| fight.request(index, pool).code), [CT_WAITING; 3]);
    fight.tick(0.25);
    unsafe {
        let claim = ct_on_pool(agent(0), pool);
        assert_eq!(ct_get_status(fight.0, claim, null_mut()), CT_WAITING);
        assert_eq!(ct_explain(fight.0, agent(0), CT_LANE_ATTACK, null_mut()), CT_REFUSED_OFFERED);
        let holders = list(|skip, out, room, count| ct_list_holders(fight.0, pool, skip, out, room, count));
        assert!(holders.iter().map(|holder| holder.offered).eq([true; 2]));
        assert!(ct_holds(fight.0, claim));
        assert_eq!(ct_get_status(fight.0, claim, null_mut()), CT_OK);
        fight.tick(1.0);
        let stats = get(|out| ct_get_agent_stats(fight.0, agent(1), CT_LANE_ATTACK, out));
        assert_eq!((stats.turns, stats.lapsed, get(|out| ct_get_pool_stats(fight.0, pool, out)).lapsed), (0, 1, 1));
    }
}

#[test]
fn a_pool_goes_with_its_last_tie() {
    let fight = Fight::new();
    let pool = fight.pool(ct_default_rules(1));
    unsafe {
        assert_eq!([0, 1].map(|index| ct_tie(fight.0, agent(index), pool)), [CT_OK; 2]);
        for (index, expected) in [(0, CT_OK), (1, CT_ERROR_UNKNOWN_POOL)] {
            assert_eq!(ct_tie(fight.0, agent(index), 0), CT_OK);
            fight.tick(0.1);
            assert_eq!(ct_get_line_length(fight.0, pool, &mut 0), expected);
        }
    }
}

#[test]
fn an_obstacle_names_the_holder_and_the_line() {
    let (fight, pool) = scene();
    unsafe {
        let mut found = zeroed();
        assert_eq!(ct_explain(fight.0, agent(0), CT_LANE_ATTACK, null_mut()), CT_OK);
        assert_eq!(ct_explain(fight.0, agent(3), CT_LANE_ATTACK, &mut found), CT_REFUSED_FULL);
        let (holder, first_in_line) = (agent(0), agent(1));
        assert_eq!(found, ct_obstacle { pool, remaining: 29.5, holder, first_in_line, ahead: 2, ..zeroed() });
        let light = ct_default_ask(agent(4), pool);
        assert_eq!(ct_would_grant(fight.0, &light, null_mut()), CT_OK);
        assert_eq!(ct_would_grant(fight.0, &ct_ask { cost: 2, ..light }, &mut found), CT_REFUSED_FULL);
        assert_eq!(found.ahead, 3);
    }
}

#[test]
fn text_is_cut_to_fit_and_always_terminated() {
    let (fight, pool) = scene();
    let write = |capacity| {
        let (mut buffer, mut size) = ([b'#'; 1_024], 0);
        let code = unsafe { ct_write_table(fight.0, pool, buffer.as_mut_ptr().cast(), capacity, &mut size) };
        assert!(buffer[capacity..].iter().all(|&byte| byte == b'#'));
        (code, size, CStr::from_bytes_until_nul(&buffer).map(|text| text.to_str().unwrap().to_owned()).ok())
    };
    let whole = write(1_024).2.unwrap();
    assert!(whole.starts_with("pool 0: 2/3 in use"), "{whole}");
    let size = whole.len() + 1;
    assert_eq!(write(0), (CT_MORE, size, None));
    for capacity in [1, 10, size - 1, size] {
        let code = if capacity == size { CT_OK } else { CT_MORE };
        assert_eq!(write(capacity), (code, size, Some(whole[..capacity - 1].to_owned())));
    }
    let mut line = [0u8; 200];
    let mut explain =
        |index| unsafe { ct_write_explanation(fight.0, agent(index), 0, line.as_mut_ptr().cast(), 200, &mut 0) };
    assert_eq!([explain(99), explain(1)], [CT_ERROR_INDEX_OUT_OF_RANGE, CT_OK]);
    assert!(line.starts_with(b"the budget has no room"));
    assert_eq!(unsafe { ct_write_audit(fight.0, line.as_mut_ptr().cast(), 200, &mut 0) }, CT_OK);
    assert_eq!(line[0], 0, "a sound arbiter has nothing to name");
}
