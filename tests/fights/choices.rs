//! Shoot, else close in; or the best target that has room.

use combat_tokens::kit::{NodeStatus, TreeNodes};

use crate::harness::record::Deed;
use crate::support::*;

/// A level with room for one to shoot and one to close in, and an ask for either.
fn levels(ways: impl IntoIterator<Item = Grant>) -> impl Iterator<Item = (Room, [Pool; 2], Ask)> {
    roots(ways, budget(4)).map(|(mut room, root)| {
        let [shoot, melee] = [(); 2].map(|()| room.add_child(root, budget(1)).unwrap());
        (room, [shoot, melee], Ask::new(shoot).fallback_to(melee))
    })
}

#[test]
fn the_ticket_says_which_pool_had_room() {
    for (mut room, [shoot, melee], either) in levels(WAYS) {
        let tickets = [A, B].map(|agent| room.ticket(agent, either));
        assert_eq!(tickets.map(|ticket| (ticket.pool, ticket.choice)), [(shoot, 0), (melee, 1)]);
        room.kept_out(ms(200), C, either);
        room.reload();
        assert_eq!(room.request(B, either), Status::Held(tickets[1]));
        assert!(room.release(B, shoot).is_done());
        assert_eq!(room.ticket(C, either).pool, melee);
    }
}

#[test]
fn a_holder_is_not_moved_when_its_first_choice_comes_free() {
    for (mut room, [shoot, melee], either) in levels(WAYS) {
        [A, B].into_iter().for_each(|agent| room.wins_at_once(agent, either));
        room.release(A, shoot);
        room.pass(ms(200));
        assert_eq!(room.ticket(B, either).pool, melee);
    }
}

#[test]
fn a_target_that_is_shut_is_passed_over() {
    for (mut room, [near, far], either) in levels(WAYS) {
        room.shut(near, secs(5)).unwrap();
        assert_eq!(room.ticket(A, either).pool, far);
    }
}

#[test]
fn a_waiter_is_told_when_one_of_its_targets_goes() {
    for (mut room, [near, far], either) in levels(LINES) {
        [A, B].into_iter().for_each(|agent| room.wins_at_once(agent, either));
        room.kept_out(ms(100), C, either);
        room.remove_pool(far).unwrap();
        room.step();
        assert_eq!([A, B, C].map(|agent| room.told(agent)), [None, Some(End::PoolRemoved), Some(End::PoolRemoved)]);
        assert_eq!(room.request(C, either), invalid(Error::UnknownPool));
        assert!(room.request(C, Ask::new(near)).is_waiting());
    }
}

#[test]
fn tree_nodes_hold_and_release_a_fallback_in_another_pool() {
    for (mut room, [_, melee], either) in levels(WAYS) {
        room.wins_at_once(A, either);
        let mut nodes = TreeNodes::new(B);
        room.until(|arbiter| nodes.wait_for(arbiter, either) == NodeStatus::Success);
        assert_eq!(nodes.holds(&*room), NodeStatus::Success);
        nodes.release(&*room);
        room.wins_at_once(C, Ask::new(melee));
    }
}

#[test]
fn those_with_a_choice_and_those_without_all_get_turns() {
    for (mut game, way) in games(WAYS, secs(30)) {
        let root = game.arbiter.add_pool(budget(4).grant(way)).unwrap();
        let [shoot, melee] = [(); 2].map(|()| game.arbiter.add_child(root, budget(1)).unwrap());
        let close_in = Move { pool: Some(melee), ..Move::new(1, ms(700)) };
        let soldier = Enemy::new(shoot, [Move::new(1, ms(900)), close_in]);
        let seen =
            watch(game, [soldier.clone(), soldier.clone(), soldier, fighter(shoot, 1, 900), fighter(melee, 1, 700)]);
        assert!(seen.finished().iter().all(|&count| count >= 8), "{:?}", seen.finished());
        for wanted in [0, 1] {
            let is_wanted = |deed| matches!(deed, Deed::Starts { choice, .. } if choice == wanted);
            assert!((0..3).any(|soldier| seen.count(soldier, is_wanted) > 0), "nobody took choice {wanted}");
        }
    }
}

#[test]
fn a_bad_choice_is_refused_and_joins_no_line() {
    for (mut room, [shoot, melee], either) in levels(WAYS) {
        let elsewhere = room.add_pool(budget(1)).unwrap();
        for (ask, error) in [
            (either.fallback_to(elsewhere), Error::OtherTree),
            (either.fallback_to(Pool::from_bits(0)), Error::UnknownPool),
            (either.cost(0), Error::ZeroCost),
            (either.slots(Slots::only(1)), Error::NoSuchSlot),
            (either.fallback_to(shoot).fallback_to(melee).fallback_to(shoot), Error::TooManyFallbacks),
        ] {
            assert_eq!(room.request(A, ask), invalid(error));
            assert_eq!(room.status(A, Lane::ATTACK), Status::Refused(Refusal::NoClaim));
        }
    }
}
