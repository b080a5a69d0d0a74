//! Two on each player, and one fireball in the whole level.

use crate::support::*;

/// Two players that each take two attackers, and the fireballs thrown at each.
struct Level {
    players: [Pool; 2],
    fire: Pool,
    fireballs: [Pool; 2],
}

fn level<S: StorageMut>(arbiter: &mut ArbiterIn<S>, root: Pool, fire: PoolRules) -> Level {
    let players = [(); 2].map(|()| arbiter.add_child(root, budget(2)).unwrap());
    let fire = arbiter.add_child(root, fire).unwrap();
    Level { players, fire, fireballs: players.map(|player| arbiter.add_crossing(player, fire, budget(2)).unwrap()) }
}

fn levels(ways: impl IntoIterator<Item = Grant>, fire: PoolRules) -> impl Iterator<Item = (Room, Pool, Level)> {
    roots(ways, budget(8)).map(move |(mut room, root)| {
        let level = level(&mut *room, root, fire);
        (room, root, level)
    })
}

#[test]
fn a_fireball_counts_on_its_player_and_on_the_fire_and_once_on_the_level() {
    for (mut room, root, Level { players, fire, fireballs }) in levels(WAYS, budget(1)) {
        room.wins_at_once(A, Ask::new(fireballs[0]));
        room.kept_out(ms(200), B, Ask::new(fireballs[1]));
        room.reload();
        assert_eq!([players[0], players[1], fire, root].map(|pool| room.in_use(pool)), [1, 0, 1, 1]);
        assert_eq!([fireballs[0], fire].map(|pool| room.second_parent(pool)), [Ok(Some(fire)), Ok(None)]);
        assert_eq!(room.holders(fire).map(|holder| holder.ticket.agent).collect::<Vec<_>>(), [A]);
        let obstacle = room.would_grant(B, Ask::new(fireballs[1])).unwrap_err();
        assert_eq!((obstacle.reason, obstacle.pool), (Refusal::Full, Some(fire)));
        room.release(A, fireballs[0]);
        room.wins_at_once(B, Ask::new(fireballs[1]));
    }
}

#[test]
fn a_fireball_with_no_room_on_its_player_takes_no_fire() {
    for (mut room, _, Level { players, fire, fireballs }) in levels(WAYS, budget(1)) {
        room.wins_at_once(A, Ask::new(players[0]).cost(2));
        room.kept_out(ms(200), B, Ask::new(fireballs[0]));
        assert_eq!(room.in_use(fire), 0);
        room.wins_at_once(C, Ask::new(fireballs[1]));
    }
}

#[test]
fn a_mage_that_waits_for_the_fire_does_not_stop_swords() {
    for (mut room, _, Level { players, fireballs, .. }) in levels(WAYS, budget(1)) {
        room.wins_at_once(A, Ask::new(fireballs[0]));
        room.kept_out(ms(200), B, Ask::new(fireballs[1]));
        [C, D].into_iter().for_each(|sword| room.wins_at_once(sword, Ask::new(players[1])));
    }
}

#[test]
fn the_gaps_and_shuts_of_the_second_pool_apply() {
    for (mut room, _, Level { fire, fireballs, .. }) in levels(WAYS, budget(1).gap_after_release(secs(1))) {
        room.wins_at_once(A, Ask::new(fireballs[0]));
        room.release(A, fireballs[0]);
        room.wins_after(secs(1), B, Ask::new(fireballs[1]));
        room.revoke_pool(fire).unwrap();
        assert!(!room.holds(B, fireballs[1]));
        room.shut(fire, secs(2)).unwrap();
        room.wins_after(secs(2), A, Ask::new(fireballs[0]));
    }
}

#[test]
fn mages_get_their_turns_among_swords() {
    for (mut game, way) in games(WAYS, secs(20)) {
        let root = game.arbiter.add_pool(budget(8).grant(way)).unwrap();
        let Level { players, fireballs, .. } = level(&mut *game.arbiter, root, budget(1));
        let swords = players.into_iter().flat_map(|player| [700, 900, 1_100].map(|lasts| fighter(player, 1, lasts)));
        let finished = watch(game, fireballs.map(|pool| fighter(pool, 1, 800)).into_iter().chain(swords)).finished();
        assert!(finished.iter().all(|&count| count >= 4), "{finished:?}");
    }
}

#[test]
fn a_split_squad_keeps_its_cap_beside_each_targets_and_the_levels() {
    for (mut game, way) in games(WAYS, secs(20)) {
        let root = game.arbiter.add_pool(budget(3).grant(way)).unwrap();
        let [left, right, red, blue] = [(); 4].map(|()| game.arbiter.add_child(root, budget(2)).unwrap());
        let halves = [(left, red), (right, red), (left, blue), (right, blue)];
        let halves = halves.map(|(target, squad)| game.arbiter.add_crossing(target, squad, budget(2)).unwrap());
        watch(game, halves.into_iter().flat_map(|half| vec![fighter(half, 1, 700); 2])).assert_shared();
    }
}

#[test]
fn a_swing_follows_up_with_a_fireball_and_keeps_its_ticket() {
    for (mut room, _, Level { players, fire, fireballs }) in levels(WAYS, budget(1)) {
        room.wins_at_once(B, Ask::new(fireballs[1]));
        let swing = room.ticket(A, Ask::new(players[0]));
        room.lock(A, swing).unwrap();
        assert!(!room.switch(A, Ask::new(fireballs[0])).is_held());
        room.step();
        room.reload();
        assert!(room.holds(A, swing));
        room.release(B, fireballs[1]);
        assert!(room.until(|arbiter| arbiter.switch(A, Ask::new(fireballs[0])).is_held()) <= room.frame * 2);
        room.step();
        assert_eq!([players[0], fire].map(|pool| room.in_use(pool)), [1, 1]);
        assert!(room.is_locked(A, fireballs[0]) && room.release(A, swing).is_done());
        room.step();
        assert_eq!([players[0], fire].map(|pool| room.in_use(pool)), [0, 0]);
    }
}

#[test]
fn a_crossing_goes_with_either_parent() {
    for second in [false, true] {
        for (mut room, root, Level { players, fire, fireballs }) in levels(WAYS, budget(1)) {
            room.wins_at_once(A, Ask::new(fireballs[0]));
            let (removed, kept) = if second { (fire, players[0]) } else { (players[0], fire) };
            room.remove_pool(removed).unwrap();
            room.step();
            room.reload();
            assert_eq!(room.second_parent(fireballs[0]), Err(Error::UnknownPool));
            assert_eq!(room.status(A, Lane::ATTACK).lost(), Some(End::PoolRemoved));
            assert_eq!([kept, root].map(|pool| room.in_use(pool)), [0, 0]);
        }
    }
}

#[test]
fn a_bad_crossing_is_refused_and_changes_nothing() {
    let (mut room, root, Level { players, fire, fireballs }) = levels(WAYS, budget(1)).next().unwrap();
    let [elsewhere, gone] = [(); 2].map(|()| room.add_pool(budget(1)).unwrap());
    let sides = [(); 2].map(|()| room.add_child(root, PoolRules::slots(Slots::first(2))).unwrap());
    room.remove_pool(gone).unwrap();
    let before = room.state_hash();
    for (parent, second, error) in [
        (players[0], elsewhere, Error::OtherTree),
        (players[0], gone, Error::UnknownPool),
        (gone, fire, Error::UnknownPool),
        (fireballs[0], fire, Error::NotALeaf),
        (players[1], fireballs[0], Error::NotALeaf),
        (sides[0], sides[1], Error::SlotsTwice),
    ] {
        assert_eq!(room.add_crossing(parent, second, budget(1)), Err(error));
    }
    assert_eq!(room.add_child(fireballs[0], budget(1)), Err(Error::NotALeaf));
    assert_eq!(room.state_hash(), before);
}

#[test]
fn finishers_do_not_keep_the_fire_from_a_mage() {
    for fire in [budget(1), budget(2).gap_after_release(ms(700))] {
        for (mut game, way) in games(WAYS, secs(10)) {
            let root = game.arbiter.add_pool(budget(8).grant(way)).unwrap();
            let Level { players, fireballs, .. } = level(&mut *game.arbiter, root, fire);
            let finisher = Move { pool: Some(fireballs[0]), ..Move::new(1, ms(500)) };
            let duellist = |arrives| Enemy { follow_up: Some(finisher), arrives, ..fighter(players[0], 1, 300) };
            watch(
                game,
                [duellist(ms(0)), duellist(ms(400)), Enemy { arrives: secs(2), ..fighter(fireballs[1], 1, 500) }],
            );
        }
    }
}

#[test]
fn a_waiter_whose_second_pool_has_no_capacity_holds_nobody_up() {
    let mut arbiter = combat_tokens::Arbiter::<2, 4>::boxed();
    let level = arbiter.add_pool(budget(10)).unwrap();
    let [player, fire] = [1, 0].map(|capacity| arbiter.add_child(level, budget(capacity)).unwrap());
    let fireball = arbiter.add_crossing(player, fire, budget(1)).unwrap();
    let [mage, grunt] = [0, 1].map(|index| Agent::new(index, 0));
    [mage, grunt].into_iter().for_each(|agent| arbiter.add_agent(agent).unwrap());
    assert!(arbiter.request(mage, Ask::new(fireball)).is_waiting());
    for turn in 0..20 {
        assert!(arbiter.request(grunt, Ask::new(player)).is_waiting());
        arbiter.tick(ms(16));
        assert!(arbiter.holds(grunt, player), "turn {turn}");
        arbiter.release(grunt, player);
    }
}

#[test]
fn finishers_do_not_keep_the_fire_from_a_mage_that_lacks_room_above_it() {
    for (mut game, way) in games(WAYS, secs(10)) {
        let player = game.arbiter.add_pool(budget(1).grant(way)).unwrap();
        let fire = game.arbiter.add_child(player, budget(1)).unwrap();
        let fireball = game.arbiter.add_crossing(player, fire, budget(2)).unwrap();
        let finisher = Move { pool: Some(fireball), ..Move::new(1, ms(500)) };
        let duellist = Enemy { follow_up: Some(finisher), rests: ms(400), ..fighter(player, 1, 500) };
        let mage = Enemy { arrives: secs(2), ..fighter(fireball, 1, 500) };
        watch(game, vec![duellist; 3].into_iter().chain([mage]));
    }
}
