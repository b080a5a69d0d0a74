//! A grant from a line is an offer: nothing starts until the enemy knows of it.

use combat_tokens::kit::{NodeStatus, TreeNodes};

use crate::support::*;

/// Each way in which an offer to `A` can come to nothing.
const DECLINES: [fn(&mut Room, Ask); 4] = [
    |room, ask| _ = room.release(A, ask.pool()),
    |room, ask| assert!(room.request(A, ask.ready(false)).is_waiting()),
    |room, _| _ = room.revoke(A),
    |room, _| room.remove_agent(A).unwrap(),
];

#[test]
fn an_offer_that_is_declined_starts_no_pause() {
    let long = secs(20);
    let gaps = budget(1).gap_after_grant(long).gap_after_release(long).gap_after_revoke(long).gap_after_removal(long);
    for decline in DECLINES {
        for (mut room, pool) in rooms(LINES, gaps.refill(long).pressure(1, 0, long)) {
            let slam = Ask::new(pool).cooldown(room.add_cooldown(Scope::Shared, long).unwrap());
            room.offer(A, slam);
            decline(&mut room, slam);
            room.wins_at_once(B, slam);
        }
    }
}

#[test]
fn an_offer_that_lapses_costs_its_enemy_nothing() {
    for (mut room, pool) in rooms(LINES, budget(1).reissue(secs(20)).gap_after_expiry(secs(20))) {
        let grenade = Ask::new(pool).cooldown(room.add_cooldown(Scope::Personal, secs(20)).unwrap());
        room.offer(A, grenade);
        assert!(room.win(B, grenade) < ms(600));
        room.release(B, pool);
        assert_eq!(room.agent_stats(A, Lane::ATTACK).unwrap().turns, 0);
        room.wins_at_once(A, grenade);
    }
}

#[test]
fn pauses_run_from_the_moment_that_the_offer_is_taken() {
    let cases = [(budget(2).gap_after_grant(secs(1)), 0), (budget(2).pressure(1, 0, secs(1)), 0), (budget(2), 1)];
    for (rules, cooldown) in cases {
        for (mut room, pool) in rooms(LINES, rules) {
            let ask = Ask::new(pool).cooldown(room.add_cooldown(Scope::Shared, secs(cooldown)).unwrap());
            room.offer(A, ask);
            room.pass(ms(400));
            assert!(room.request(A, ask).is_held());
            room.wins_after(secs(1), B, ask);
        }
    }
}

#[test]
fn the_lease_runs_from_the_moment_that_the_offer_is_taken() {
    for (mut room, pool) in rooms(LINES, budget(1).lease(secs(1))) {
        room.offer(A, Ask::new(pool));
        room.pass(ms(400));
        assert!(room.holds(A, pool));
        room.wins_after(secs(1), B, Ask::new(pool));
    }
}

#[test]
fn an_enemy_that_is_out_of_range_when_offered_keeps_its_place() {
    for (mut room, pool) in rooms(LINES, budget(1)) {
        let ask = Ask::new(pool);
        room.offer(A, ask);
        assert!(room.request(B, ask).is_waiting());
        room.step();
        assert!(room.request(C, ask).is_waiting());
        assert!(room.request(A, ask.ready(false)).is_waiting());
        room.wins_at_once(B, ask);
        assert!(room.request(A, ask).is_waiting());
        room.release(B, pool);
        room.wins_at_once(A, ask);
    }
}

#[test]
fn an_enemy_that_changes_its_move_when_offered_is_still_first() {
    let on = |slot| kit::Squad::ASK.slots(Slots::only(slot));
    for (before, after, cost, slot) in
        [(on(0).cost(3), on(0), 1, 0), (on(0), on(0).cost(3), 3, 0), (on(0), on(1), 1, 1)]
    {
        for (mut room, pool) in rooms(LINES, PoolRules::slots(Slots::first(2)).capacity(3)) {
            room.offer(A, before.of(pool));
            assert!(room.request(B, Ask::new(pool).cost(3)).is_waiting());
            assert!(!matches!(room.request(A, after.of(pool)), Status::Refused(_)));
            room.wins_at_once(A, after.of(pool));
            assert_eq!(room.status(A, pool).ticket().map(|it| (it.cost, it.slot)), Some((cost, Some(slot))));
        }
    }
}

#[test]
fn grace_takes_an_offer_back_and_the_enemy_is_first_afterwards() {
    for (mut room, pool) in rooms(LINES, budget(1)) {
        room.offer(B, Ask::new(pool));
        assert!(room.request(A, Ask::new(pool)).is_waiting());
        let top = room.parent(pool).unwrap().unwrap_or(pool);
        room.shut(top, secs(2)).unwrap();
        assert!(!room.holds(B, pool) && room.lock(B, pool).is_err());
        room.wins_after(secs(2), B, Ask::new(pool));
    }
}

#[test]
fn whoever_is_told_that_it_holds_holds() {
    let ways_to_learn: [fn(&Room, Pool) -> bool; 5] = [
        |room, pool| room.request(A, Ask::new(pool)).is_held(),
        |room, pool| room.holds(A, pool),
        |room, pool| room.lock(A, pool).is_ok(),
        |room, pool| room.refresh(A, pool).is_ok(),
        |room, pool| TreeNodes::new(A).wait_for(room, Ask::new(pool)) == NodeStatus::Success,
    ];
    for learn in ways_to_learn {
        for (mut room, pool) in rooms(LINES, budget(1)) {
            room.offer(A, Ask::new(pool));
            assert!(learn(&room, pool));
            assert!(room.request(B, Ask::new(pool)).is_waiting());
            room.pass(secs(3));
            assert!(room.status(A, pool).is_held() && !room.holds(B, pool));
        }
    }
}

#[test]
fn queries_neither_take_an_offer_nor_call_it_held() {
    for (mut room, pool) in rooms(LINES, budget(1)) {
        room.offer(A, Ask::new(pool));
        let before = room.state_hash();
        assert!(!room.status(A, pool).is_held() && room.explain(A, Lane::ATTACK).is_err());
        assert!(room.would_grant(A, Ask::new(pool)).is_ok());
        assert!(room.table(pool).to_string().contains("offer"));
        assert_eq!(room.state_hash(), before);
    }
}
