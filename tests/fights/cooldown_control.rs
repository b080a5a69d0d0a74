//! Cooldowns that run from the end of the attack, and that the game reads, sets and removes.

use crate::support::*;

/// Each scope, with someone whom `A`'s use of the cooldown holds back.
const SCOPES: [(Scope, Agent); 2] = [(Scope::Personal, A), (Scope::Shared, B)];

#[test]
fn a_cooldown_from_the_end_starts_however_the_attack_ends() {
    let endings: [fn(&mut Room); 3] = [
        |room| _ = room.release_all(A),
        |room| _ = room.revoke(A),
        |room| _ = room.until(|arbiter| !arbiter.holds(A, Lane::ATTACK)),
    ];
    for ((scope, next), ending) in SCOPES.into_iter().flat_map(|scope| endings.map(|ending| (scope, ending))) {
        for (mut room, pool) in rooms(WAYS, budget(2).lease(secs(1))) {
            let slam = room.add_cooldown_from_end(scope, ms(500)).unwrap();
            let ask = Ask::new(pool).cooldown(slam);
            room.wins_at_once(A, ask);
            room.pass(ms(800));
            room.reload();
            assert_eq!(room.cooldown_left(next, slam), Ok(Duration::MAX));
            ending(&mut room);
            room.wins_after(ms(500), next, ask);
        }
    }
}

#[test]
fn a_shared_cooldown_from_the_end_outlives_its_holder() {
    for (mut room, pool) in rooms(WAYS, budget(2)) {
        let slam = room.add_cooldown_from_end(Scope::Shared, ms(500)).unwrap();
        room.wins_at_once(A, Ask::new(pool).cooldown(slam));
        room.kept_out(secs(1), B, Ask::new(pool).cooldown(slam));
        room.remove_agent(A).unwrap();
        room.wins_after(ms(500), B, Ask::new(pool).cooldown(slam));
    }
}

#[test]
fn an_openers_cooldown_runs_from_the_end_of_the_combo() {
    for (scope, next) in SCOPES {
        for (mut room, pool) in rooms(WAYS, budget(2)) {
            let leap = room.add_cooldown_from_end(scope, ms(500)).unwrap();
            room.wins_at_once(A, Ask::new(pool).cooldown(leap));
            assert!(room.switch(A, Ask::new(pool)).is_held());
            room.pass(secs(1));
            room.release(A, pool);
            room.wins_after(ms(500), next, Ask::new(pool).cooldown(leap));
        }
    }
}

#[test]
fn a_shared_cooldown_from_the_end_goes_round() {
    for (mut game, way) in games(WAYS, secs(20)) {
        let pool = game.arbiter.add_pool(budget(3).grant(way)).unwrap();
        let slam = game.add_cooldown_from_end(Scope::Shared, ms(400));
        watch(game, [300, 700, 1_100].map(|lasts| fighter(pool, 1, lasts).cooling(slam))).assert_shared();
    }
}

/// A cooldown of two seconds that `A` has just started, and an ask that names it.
fn just_used(scope: Scope) -> impl Iterator<Item = (Room, Cooldown, Ask)> {
    rooms(WAYS, budget(2)).map(move |(mut room, pool)| {
        let slam = room.add_cooldown(scope, secs(2)).unwrap();
        assert_eq!(room.cooldown_left(A, slam), Ok(Duration::ZERO));
        room.wins_at_once(A, Ask::new(pool).cooldown(slam));
        room.release(A, pool);
        assert_eq!(room.cooldown_left(A, slam), Ok(secs(2)));
        (room, slam, Ask::new(pool).cooldown(slam))
    })
}

#[test]
fn slow_motion_on_one_enemy_leaves_the_others_alone() {
    for (mut room, slam, ask) in just_used(Scope::Personal) {
        room.wins_at_once(B, ask);
        room.release_all(B);
        let (began, half) = (room.now(), room.frame / 2);
        while !room.request(A, ask).is_held() {
            let left = room.cooldown_left(A, slam).unwrap();
            if left > half {
                room.set_cooldown_left(A, slam, left + half).unwrap();
            }
            room.step();
            let passed = room.now() - began;
            assert!(room.cooldown_left(B, slam).unwrap().abs_diff(secs(2).saturating_sub(passed)) < ms(1));
            assert!(passed < ms(4_100));
        }
        assert!(room.now() - began > ms(3_900));
    }
}

#[test]
fn a_waiter_goes_when_the_time_that_was_set_is_up() {
    for ((scope, next), left) in SCOPES.into_iter().flat_map(|scope| [0, 500, 3_000].map(|left| (scope, ms(left)))) {
        for (mut room, slam, ask) in just_used(scope) {
            room.kept_out(ms(300), next, ask);
            room.set_cooldown_left(next, slam, left).unwrap();
            room.reload();
            assert_eq!(room.cooldown_left(next, slam), Ok(left));
            room.wins_after(left, next, ask);
        }
    }
}

#[test]
fn an_offer_does_not_slip_past_a_cooldown_that_was_set() {
    for (scope, _) in SCOPES {
        for (mut room, pool) in rooms(LINES, budget(1)) {
            let slam = room.add_cooldown(scope, secs(2)).unwrap();
            room.offer(A, Ask::new(pool).cooldown(slam));
            room.set_cooldown_left(A, slam, secs(1)).unwrap();
            room.wins_after(secs(1), A, Ask::new(pool).cooldown(slam));
        }
    }
}

#[test]
fn a_removed_cooldown_frees_its_waiters_and_its_row() {
    for (scope, next) in SCOPES {
        for (mut room, slam, ask) in just_used(scope) {
            room.kept_out(ms(300), next, ask);
            let spare = room.spare_pools();
            room.remove_cooldown(slam).unwrap();
            room.reload();
            assert_eq!(room.spare_pools(), spare + 1);
            assert_eq!(room.request(C, ask), invalid(Error::UnknownCooldown));
            assert_eq!(room.cooldown_left(A, slam), Err(Error::UnknownCooldown));
            assert_eq!(room.set_cooldown_left(A, slam, secs(1)), Err(Error::UnknownCooldown));
            assert_eq!(room.remove_cooldown(slam), Err(Error::UnknownCooldown));
            let fresh = room.add_cooldown(scope, secs(9)).unwrap();
            room.wins_at_once(next, Ask::new(ask.pool()).cooldown(fresh));
        }
    }
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut room = Room::new(60);
    let [fifth, four @ ..] = [(); 5].map(|()| room.add_cooldown(Scope::Personal, secs(1)).unwrap());
    four.into_iter().for_each(|cooldown| room.set_cooldown_left(A, cooldown, secs(1)).unwrap());
    let (before, stranger) = (room.state_hash(), Agent::new(0, 7));
    assert_eq!(room.set_cooldown_left(A, fifth, secs(1)), Err(Error::TooManyCooldowns));
    assert_eq!(room.set_cooldown_left(stranger, fifth, secs(1)), Err(Error::UnknownAgent));
    assert_eq!(room.cooldown_left(stranger, fifth), Err(Error::UnknownAgent));
    assert_eq!(room.add_cooldown_from_end(Scope::Shared, secs(2)..=secs(1)), Err(Error::ReversedRange));
    assert_eq!(room.state_hash(), before);
}
