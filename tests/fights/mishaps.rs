//! Flinches, deaths and respawns, and the clock's small change.

use crate::support::*;

#[test]
fn a_waiter_that_flinches_keeps_its_place() {
    for stun in [0, 600] {
        for (mut room, pool) in rooms(LINES, budget(1)) {
            let ask = Ask::new(pool);
            room.win(A, ask);
            for waiter in [C, B] {
                assert!(room.request(waiter, ask).is_waiting());
                room.pass(ms(500));
            }
            room.revoke_for(C, &[Lane::ATTACK], ms(stun));
            room.pass(ms(stun + 100));
            room.until(|arbiter| arbiter.request(C, ask).is_waiting());
            room.release(A, pool);
            room.wins_at_once(C, ask);
        }
    }
}

#[test]
fn an_enemy_that_the_player_keeps_hitting_still_starts_attacks() {
    for (mut game, way) in games(LINES, secs(30)) {
        let pool = game.arbiter.add_pool(budget(1).grant(way)).unwrap();
        game.cues = (1..20).map(|hit| (ms(hit * 1_500), Cue::Enemy(0, Mishap::Flinch(ms(200))))).collect();
        let seen = watch(game, vec![fighter(pool, 1, 900); 4]);
        assert!(seen.starts([0]).len() * 2 >= seen.starts([1]).len(), "{:?}", seen.finished());
    }
}

#[test]
fn a_stagger_and_a_death_in_one_frame_are_a_death() {
    let deaths: [fn(&mut Room); 2] =
        [|room| room.remove_agent(A).unwrap(), |room| room.add_agent(Agent::new(0, 1)).unwrap()];
    for die in deaths {
        for (mut room, pool) in rooms(WAYS, budget(1).gap_after_revoke(ms(200)).gap_after_removal(secs(1))) {
            room.win(A, Ask::new(pool));
            room.pass(ms(300));
            room.revoke(A);
            die(&mut room);
            room.wins_after(secs(1), B, Ask::new(pool));
        }
    }
}

#[test]
fn a_loss_on_one_pool_does_not_refuse_an_ask_of_another() {
    let losses: [fn(&mut Room, Pool); 4] = [
        |room, _| _ = room.revoke(A),
        |room, pool| room.revoke_pool(pool).unwrap(),
        |room, pool| room.remove_pool(pool).unwrap(),
        |room, _| room.tick(secs(11)),
    ];
    for lose in losses {
        for (mut room, old) in rooms([Grant::SpotOrQueue, Grant::SpotOrRefuse], budget(1)) {
            let new = Ask::new(room.add_pool(budget(1).grant(Grant::SpotOrRefuse)).unwrap());
            room.win(A, Ask::new(old));
            lose(&mut room, old);
            room.pass(secs(1));
            assert!(room.would_grant(A, new).is_ok() && room.request(A, new).is_held());
        }
    }
}

#[test]
fn would_grant_foretells_each_request_on_the_spot() {
    let rules = budget(2).gap_after_release(ms(100)).lease(ms(700));
    for (mut room, pool) in rooms([Grant::SpotOrRefuse], rules) {
        let mut dice = fastrand::Rng::with_seed(7);
        for _ in 0..2_000 {
            let (who, ask) = (agent(dice.usize(..4)), Ask::new(pool));
            match dice.u8(..10) {
                0 => _ = room.release(who, pool),
                1 => _ = room.revoke(who),
                2..=5 => room.step(),
                _ => {
                    let (foretold, status) = (room.would_grant(who, ask), room.request(who, ask));
                    assert_eq!(foretold.is_ok(), status.is_held(), "{foretold:?}, then {status:?}");
                }
            }
        }
    }
}

#[test]
fn a_respawn_under_the_same_id_makes_old_tickets_stale() {
    for removed_first in [false, true] {
        for (mut room, pool) in rooms(WAYS, budget(1)) {
            let mut old = Vec::new();
            for _ in 0..3 {
                room.win(A, Ask::new(pool));
                for &ticket in &old {
                    room.release(A, ticket);
                    assert!(!room.holds(A, ticket) && room.lock(A, ticket).is_err() && room.holds(A, pool));
                }
                old.extend(room.status(A, pool).ticket());
                if removed_first {
                    room.remove_agent(A).unwrap();
                    room.step();
                }
                room.add_agent(A).unwrap();
            }
        }
    }
}

#[test]
fn a_delay_of_whole_frames_ends_on_that_frame() {
    let frames_of = |rate| [secs(1) / rate, Duration::from_secs_f32(1.0 / rate as f32)].map(|frame| (rate, frame));
    for (rate, frame) in [30, 60, 120, 144].into_iter().flat_map(frames_of) {
        for (way, halves, delay) in WAYS.into_iter().flat_map(|way| (0..8).map(move |it| (way, [1, 6][it % 2], it / 2)))
        {
            let time = |index| if index == delay { ms(500) * halves } else { Duration::ZERO };
            let mut room = Room::new(rate);
            room.frame = frame;
            let pool = room.add_pool(budget(1).grant(way).gap_after_release(time(0)).refill(time(1))).unwrap();
            let ask = Ask::new(pool).cooldown(room.add_cooldown(Scope::Shared, time(2)).unwrap());
            room.win(A, ask);
            room.release(A, pool);
            room.shut(pool, time(3)).unwrap();
            let frames = room.win(B, ask).div_duration_f64(frame).round() as u32;
            assert_eq!(frames, rate * halves / 2, "delay {delay}, {way:?}, frames of {frame:?}");
        }
    }
}

#[test]
fn no_swing_begins_at_a_dead_target_while_the_last_one_finishes() {
    for (mut room, pool) in roots(WAYS, budget(2)) {
        let swing = Ask::new(pool);
        room.set_owner(pool, Some(D)).unwrap();
        room.wins_at_once(A, swing);
        room.lock(A, pool).unwrap();
        room.remove_agent(D).unwrap();
        room.step();
        room.reload();
        room.kept_out(secs(1), B, swing);
        assert!(room.release(A, pool).is_done());
        room.step();
        assert_eq!(room.rules(pool), Err(Error::UnknownPool));
    }
}

#[test]
fn a_pool_that_gets_another_owner_opens_unless_the_game_has_shut_it() {
    for grace in [ms(0), secs(2)] {
        for (mut room, pool) in roots(WAYS, budget(2)) {
            room.set_owner(pool, Some(D)).unwrap();
            room.wins_at_once(A, Ask::new(pool));
            room.lock(A, pool).unwrap();
            room.remove_agent(D).unwrap();
            room.step();
            room.shut(pool, grace).unwrap();
            room.set_owner(pool, Some(C)).unwrap();
            room.wins_after(grace, B, Ask::new(pool));
        }
    }
}
