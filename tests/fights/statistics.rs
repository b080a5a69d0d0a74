//! The figures that a designer reads agree with the fight.

use crate::support::*;

#[test]
fn offers_that_lapse_are_counted_and_are_not_turns() {
    for (mut room, pool) in rooms(LINES, budget(1)) {
        room.offer(A, Ask::new(pool));
        room.win(B, Ask::new(pool));
        room.step();
        let counts = [A, B].map(|agent| room.agent_stats(agent, Lane::ATTACK).unwrap()).map(|it| (it.turns, it.lapsed));
        assert_eq!(counts, [(0, 1), (1, 0)]);
        assert!(room.pools().all(|pool| room.pool_stats(pool).unwrap().lapsed == 1));
    }
}

#[test]
fn waiters_are_counted_in_each_pool_above() {
    for (mut room, pool) in rooms(LINES, budget(1)) {
        room.win(A, Ask::new(pool));
        [B, C].into_iter().for_each(|agent| assert!(room.request(agent, Ask::new(pool)).is_waiting()));
        room.step();
        assert!(room.pools().all(|pool| room.pool_stats(pool).unwrap().waiters == 2));
    }
}

#[test]
fn each_choice_is_counted() {
    for (mut room, pool) in rooms(WAYS, budget(1)) {
        let grenade_or_rifle =
            Ask::new(pool).cooldown(room.add_cooldown(Scope::Personal, secs(60)).unwrap()).fallback();
        for _ in 0..3 {
            room.win(A, grenade_or_rifle);
            room.release(A, pool);
        }
        room.step();
        assert_eq!(room.agent_stats(A, Lane::ATTACK).unwrap().choices, [1, 2, 0, 0]);
    }
}

#[test]
fn holders_tell_an_offer_from_a_ticket() {
    for (mut room, pool) in rooms(LINES, budget(1)) {
        room.offer(A, Ask::new(pool));
        assert!(room.holders(pool).map(|holder| holder.offered).eq([true]));
        assert!(room.holds(A, pool));
        room.step();
        assert!(room.holders(pool).map(|holder| holder.offered).eq([false]));
    }
}
