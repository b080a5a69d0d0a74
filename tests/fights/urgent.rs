//! The enemy that was hit fights back, and an alarm cuts off chatter.

use crate::support::*;

#[test]
fn an_urgent_ask_passes_the_line_and_the_gap() {
    for (mut room, pool) in rooms(WAYS, budget(2).gap_after_grant(secs(5))) {
        room.wins_at_once(A, Ask::new(pool));
        room.kept_out(ms(300), B, Ask::new(pool).priority(60_000));
        room.reload();
        room.wins_at_once(C, Ask::new(pool).urgent(true));
        assert!(room.holds(A, pool) && !room.request(B, Ask::new(pool)).is_held());
    }
}

#[test]
fn an_urgent_ask_waits_for_a_shut_a_cooldown_and_room() {
    for (mut room, pool) in rooms(WAYS, budget(2)) {
        let roar = room.add_cooldown(Scope::Shared, secs(2)).unwrap();
        let riposte = Ask::new(pool).urgent(true);
        room.shut(pool, secs(1)).unwrap();
        room.wins_after(secs(1), A, riposte.cooldown(roar));
        room.wins_after(secs(2), B, riposte.cooldown(roar));
        room.kept_out(ms(300), C, riposte);
        assert!(room.holds(A, pool) && room.holds(B, pool));
    }
}

#[test]
fn headroom_is_for_urgent_asks_and_counts_against_everyone_else() {
    for (mut room, pool) in roots(WAYS, budget(1).headroom(1)) {
        let (swing, riposte) = (Ask::new(pool), Ask::new(pool).urgent(true));
        room.wins_at_once(A, swing);
        room.kept_out(ms(200), B, swing);
        room.wins_at_once(C, riposte);
        room.kept_out(ms(200), D, riposte);
        room.release(D, pool);
        room.reload();
        assert!(room.release(A, pool).is_done());
        room.kept_out(ms(200), B, swing);
        assert!(room.release(C, pool).is_done());
        room.wins_at_once(B, swing);
    }
}

#[test]
fn headroom_does_not_open_a_pool_with_no_capacity() {
    for (mut room, pool) in roots(WAYS, budget(1).headroom(1)) {
        room.set_capacity(pool, 0).unwrap();
        room.kept_out(ms(200), A, Ask::new(pool).urgent(true));
    }
}

#[test]
fn a_waiter_that_is_hit_fights_back_at_once() {
    for (mut room, pool) in roots(WAYS, budget(1).headroom(1)) {
        room.wins_at_once(A, Ask::new(pool));
        [B, C].into_iter().for_each(|agent| room.kept_out(ms(100), agent, Ask::new(pool)));
        room.wins_at_once(C, Ask::new(pool).urgent(true));
    }
}

#[test]
fn urgent_asks_without_end_starve_nobody() {
    for rules in [budget(1), budget(1).headroom(1), budget(2).gap_after_grant(ms(900)), budget(1).interrupt(true)] {
        for (mut game, way) in games(WAYS.into_iter().filter(|way| !rules.interrupt || LINES.contains(way)), secs(20)) {
            let pool = game.arbiter.add_pool(rules.grant(way)).unwrap();
            let furious = [370, 430, 510].map(|lasts| Enemy { urgent: true, ..fighter(pool, 1, lasts) });
            let finished = watch(game, [fighter(pool, 1, 500)].into_iter().chain(furious)).finished();
            assert!(finished[0] >= 2, "{finished:?} under {rules:?}");
        }
    }
}

/// A talk gate at which `A` has been speaking for a while, and `C` waits to.
fn chatter(line: impl Fn(Ask) -> Ask) -> impl Iterator<Item = (Room, Pool)> {
    roots(LINES, kit::talk_gate()).map(move |(mut room, gate)| {
        room.wins_at_once(A, line(Ask::new(gate)));
        room.kept_out(ms(200), C, Ask::new(gate).priority(9));
        room.reload();
        (room, gate)
    })
}

#[test]
fn an_alarm_cuts_off_chatter_within_two_ticks_and_the_speaker_is_told() {
    for (mut room, gate) in chatter(|line| line.priority(5)) {
        let mut told = None;
        let waited = room.until(|arbiter| {
            told = told.or(arbiter.events().find(|event| matches!(event, Event::Ended { .. })));
            arbiter.request(B, Ask::new(gate).urgent(true)).is_held()
        });
        assert!(waited <= room.frame * 2, "{waited:?}");
        assert_eq!(told, Some(Event::Ended { agent: A, pool: gate, reason: End::Stolen }));
        assert!(!room.holds(A, gate) && !room.holds(C, gate));
    }
}

#[test]
fn an_alarm_does_not_wait_for_the_quiet_after_a_line() {
    for (mut room, gate) in chatter(|line| line) {
        room.release(A, gate);
        room.wins_at_once(B, Ask::new(gate).urgent(true));
    }
}

#[test]
fn an_alarm_goes_before_a_line_that_has_yet_to_begin() {
    for (mut room, gate) in roots(LINES, kit::talk_gate()) {
        room.offer(A, Ask::new(gate));
        room.wins_at_once(B, Ask::new(gate).urgent(true));
        assert!(room.request(A, Ask::new(gate)).is_waiting());
    }
}

#[test]
fn an_alarm_cuts_off_neither_an_alarm_nor_a_locked_line() {
    for locked in [false, true] {
        for (mut room, gate) in chatter(|line| line.urgent(!locked)) {
            assert!(!locked || room.lock(A, gate).is_ok());
            room.kept_out(ms(300), B, Ask::new(gate).urgent(true));
            assert!(room.release(A, gate).is_done());
            room.wins_at_once(B, Ask::new(gate).urgent(true));
        }
    }
}

#[test]
fn a_speaker_that_alarms_have_cut_off_four_times_gets_to_finish() {
    for (mut room, gate) in chatter(|line| line) {
        let alarm = Ask::new(gate).urgent(true);
        for _ in 0..5 {
            room.wins_at_once(B, alarm);
            room.release_all(C);
            room.pass(ms(300));
            room.release(B, gate);
            room.win(C, Ask::new(gate));
            room.pass(ms(100));
        }
        room.kept_out(secs(1), B, alarm);
        assert!(room.release(C, gate).is_done());
        room.wins_at_once(B, alarm);
    }
}

#[test]
fn to_interrupt_needs_a_line() {
    assert_eq!(Room::new(60).add_pool(budget(1).interrupt(true).grant(Grant::SpotOrRefuse)), Err(Error::NeedsLine));
}

#[test]
fn a_slow_thinker_gets_to_take_its_offer_among_urgent_asks() {
    for rules in [budget(1).interrupt(true), budget(2).gap_after_grant(ms(900)).headroom(1)] {
        for (mut game, way) in games(LINES, secs(10)) {
            let pool = game.arbiter.add_pool(rules.grant(way)).unwrap();
            let furious = Enemy { urgent: true, ..fighter(pool, 1, 300) };
            watch(game, [furious, Enemy { thinks_every: secs(1), ..fighter(pool, 1, 500) }]);
        }
    }
}

#[test]
fn a_bystanders_turns_do_not_let_an_urgent_ask_keep_a_slot() {
    let [side, front] = [0, 1].map(Slots::only);
    for (mut game, way) in games(WAYS, secs(10)) {
        let pool = game.arbiter.add_pool(PoolRules::slots(side | front).grant(way)).unwrap();
        let furious = Enemy { urgent: true, ..fighter(pool, 1, 430).on(front) };
        watch(game, [furious, fighter(pool, 1, 270).on(side), fighter(pool, 1, 500).on(front)]);
    }
}

#[test]
fn an_urgent_ask_and_a_thief_do_not_keep_a_pool_between_them() {
    for (mut game, way) in games(LINES, secs(10)) {
        let pool = game.arbiter.add_pool(budget(1).steal(0, ms(100)).grant(way)).unwrap();
        let (furious, boss) =
            (Enemy { urgent: true, ..fighter(pool, 1, 300) }, Enemy { priority: 5_000, ..fighter(pool, 1, 400) });
        watch(game, [fighter(pool, 1, 1_300), furious, boss]);
    }
}

#[test]
fn an_urgent_ask_does_not_keep_a_shared_cooldown_from_a_waiter() {
    for lasts in [500, 700, 900] {
        for (mut game, way) in games(LINES, secs(30)) {
            let player =
                game.arbiter.add_pool(budget(3).gap_after_release(ms(700)).steal(0, ms(50)).grant(way)).unwrap();
            let elites = game.arbiter.add_child(player, budget(1)).unwrap();
            let roar = game.add_cooldown(Scope::Shared, ms(2_750));
            let furious = Enemy { urgent: true, ..fighter(elites, 1, 1_100).cooling(roar) };
            watch(
                game,
                [furious, fighter(player, 1, 500).cooling(roar), Enemy { priority: 500, ..fighter(elites, 1, lasts) }],
            );
        }
    }
}

#[test]
fn urgent_asks_do_not_interrupt_every_offer_that_names_a_shared_cooldown() {
    for (mut game, way) in games(LINES, secs(10)) {
        let player = game.arbiter.add_pool(budget(1).interrupt(true).grant(way)).unwrap();
        let roar = game.add_cooldown(Scope::Shared, ms(2_900));
        let moves = [Move { cooldown: Some(roar), ..Move::new(1, ms(600)) }, Move::new(1, ms(350))];
        let furious = Enemy { urgent: true, locks_after: Some(ms(0)), ..Enemy::new(player, moves) };
        let slow = Enemy { thinks_every: ms(200), locks_after: Some(ms(0)), ..fighter(player, 1, 650).cooling(roar) };
        watch(game, [furious.clone(), furious, slow]);
    }
}
