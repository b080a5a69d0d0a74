//! Enemies that do not ask every frame.

use crate::support::*;

#[test]
fn a_slow_thinker_alone_attacks_on_every_other_think() {
    for period in [1, 3, 9] {
        for (mut game, way) in games(WAYS, secs(period * 12)) {
            let pool = game.arbiter.add_pool(budget(2).grant(way)).unwrap();
            let finished = watch(game, [Enemy { thinks_every: secs(period), ..fighter(pool, 1, 400) }]).finished();
            assert!(finished[0] >= 5, "{finished:?} in twelve thinks of {period} s");
        }
    }
}

#[test]
fn a_slow_thinker_has_its_share_beside_quick_ones() {
    for via in [Via::Requests, Via::TreeNodes] {
        for (mut game, way) in games(LINES, secs(120)) {
            let level = game.arbiter.add_pool(budget(1).grant(way)).unwrap();
            let player = game.arbiter.add_child(level, budget(1).grant(way)).unwrap();
            let slow = Enemy { via, thinks_every: ms(2_300), ..fighter(player, 1, 700) };
            watch(game, [fighter(level, 1, 700), slow, fighter(player, 1, 700), fighter(level, 1, 700)])
                .assert_shared();
        }
    }
}

#[test]
fn fifty_sleepers_cost_the_rest_three_seconds_at_most() {
    for rules in [budget(1), budget(3), PoolRules::slots(Slots::first(2)), budget(2).gap_after_grant(ms(300))] {
        for (mut room, pool) in rooms(LINES, rules) {
            room.shut(pool, Duration::MAX).unwrap();
            (1..=50).for_each(|index| assert!(room.request(agent(index), Ask::new(pool)).is_waiting()));
            room.step();
            room.reopen(pool).unwrap();
            let waited = room.win(A, Ask::new(pool));
            assert!(waited <= secs(3), "{waited:?} under {rules:?}");
        }
    }
}

#[test]
fn slow_thinkers_keep_the_spacing_that_the_designer_set() {
    for (mut game, way) in games(WAYS, secs(30)) {
        let level = game.arbiter.add_pool(budget(3).grant(way).gap_after_grant(ms(300))).unwrap();
        let player = game.arbiter.add_child(level, budget(3).grant(way)).unwrap();
        let cast = [(level, 100), (player, 200), (player, 450)]
            .map(|(pool, period)| Enemy { thinks_every: ms(period), ..fighter(pool, 1, 600) });
        let starts = watch(game, cast).starts(0..3);
        assert!(starts.len() > 30 && starts.windows(2).all(|pair| pair[1] - pair[0] > ms(299)), "{starts:?}");
    }
}

#[test]
fn enemies_that_only_hear_events_attack_as_often_as_those_that_poll() {
    for (mut game, way) in games(LINES, secs(30)) {
        let pool = game.arbiter.add_pool(budget(2).grant(way)).unwrap();
        let cast = [Via::Events, Via::Requests, Via::Events, Via::TreeNodes, Via::Events];
        let finished = watch(game, cast.map(|via| Enemy { via, ..fighter(pool, 1, 900) })).finished();
        assert!(finished.iter().all(|count| *count >= 10 && count.abs_diff(finished[1]) <= 1), "{finished:?}");
    }
}

#[test]
fn an_enemy_that_rolls_dice_and_acts_on_the_event_wastes_no_offer() {
    for (mut room, pool) in rooms(LINES, budget(2)) {
        let (mut dice, mut began) = (fastrand::Rng::with_seed(1), [None; 6]);
        let mut attacks = 0;
        while room.now() < secs(30) {
            for event in room.events() {
                let Event::Granted { agent, .. } = event else { panic!("{event:?}") };
                assert!(room.holds(agent, pool));
                began[agent.index() as usize] = Some(room.now());
            }
            for (index, began) in began.iter_mut().enumerate() {
                if began.take_if(|began| room.now() - *began >= ms(700)).is_some() {
                    room.release(agent(index), pool);
                    attacks += 1;
                } else if began.is_none() && dice.u8(..20) == 0 && room.request(agent(index), Ask::new(pool)).is_held()
                {
                    *began = Some(room.now());
                }
            }
            room.step();
        }
        assert!(attacks >= 70, "{attacks} attacks, of at most 85");
    }
}

#[test]
fn a_slow_thinker_speaks_though_its_lines_would_go_stale() {
    for (mut game, _) in games([Grant::AtTick], secs(30)) {
        let gate = game.arbiter.add_pool(kit::talk_gate()).unwrap();
        let speaker = Enemy { thinks_every: secs(1), gives_up_after: Some(secs(3)), ..fighter(gate, 1, 800) };
        assert!(watch(game, [speaker]).finished()[0] >= 5);
    }
}

#[test]
fn breathers_do_not_take_back_every_offer_to_a_slow_thinker() {
    for (mut game, way) in games(LINES, secs(30)) {
        let pool = game.arbiter.add_pool(budget(8).grant(way).pressure(4, 1, ms(200))).unwrap();
        let slow = Enemy { thinks_every: ms(2_500), arrives: secs(1), ..fighter(pool, 1, 500) };
        watch(game, [slow, fighter(pool, 4, 200), fighter(pool, 4, 200)]);
    }
}

/// At worst it takes one think to hear that it gave up, one to ask again and one to take the offer.
#[test]
fn a_slow_thinker_that_gives_up_just_before_the_gap_ends_is_back_in_three_thinks() {
    for gap in (1_500..2_400).step_by(100).map(ms) {
        for (mut game, way) in games(LINES, secs(10)) {
            let gate = game.arbiter.add_pool(budget(1).gap_after_grant(gap).grant(way)).unwrap();
            let speaker = Enemy { thinks_every: ms(200), gives_up_after: Some(ms(700)), ..fighter(gate, 1, 800) };
            let starts = watch(game, [speaker]).starts([0]);
            let silence = starts.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap();
            assert!(silence <= gap + ms(3 * 200), "{silence:?} with a gap of {gap:?}");
        }
    }
}

#[test]
fn a_very_slow_thinker_lets_at_most_two_offers_lapse() {
    for shut in (1_000..3_500).step_by(250).map(ms) {
        for (mut game, way) in games([Grant::AtTick], secs(4)) {
            let pool = game.arbiter.add_pool(budget(1).grant(way)).unwrap();
            game.cues.push((ms(0), Cue::Shut(pool, shut)));
            let start = watch(game, [Enemy { thinks_every: ms(2_500), ..fighter(pool, 1, 300) }]).starts([0])[0];
            assert!(start <= shut + ms(6_500), "it began at {start:?}, after a shut of {shut:?}");
        }
    }
}
