//! A pool that grants to a set number at once, or to none.

use crate::support::*;

const LEFT: Slots = Slots::only(0);
const RIGHT: Slots = Slots::only(1);

fn two_sides() -> PoolRules {
    PoolRules::slots(LEFT | RIGHT).together(2)
}

/// A player with this capacity, and a pincer on it.
fn players(capacity: u16) -> impl Iterator<Item = (Room, Pool, Pool)> {
    roots(LINES, budget(capacity)).map(|(mut room, player)| {
        let pincer = room.add_child(player, two_sides()).unwrap();
        (room, player, pincer)
    })
}

/// Both ask every frame until they hold, which must be in one frame. Returns how many frames that took.
#[track_caller]
fn close_in(room: &mut Room, pair: [(Agent, Ask); 2]) -> u32 {
    let waited = room.until(|arbiter| {
        let held = pair.map(|(agent, ask)| arbiter.request(agent, ask).is_held());
        assert_eq!(held[0], held[1], "one went alone");
        held[0]
    });
    (waited.as_nanos() / room.frame.as_nanos()) as u32
}

#[test]
fn with_one_free_side_neither_goes() {
    for (mut room, _, pincer) in players(4) {
        let ask = Ask::new(pincer);
        room.set_blocked(pincer, LEFT).unwrap();
        assert!(room.request(A, ask).is_waiting());
        room.kept_out(secs(1), B, ask);
        room.reload();
        assert!(room.request(A, ask).is_waiting());
        room.set_blocked(pincer, Slots::empty()).unwrap();
        assert_eq!(close_in(&mut room, [(A, ask), (B, ask)]), 2);
    }
}

#[test]
fn all_hold_from_the_tick_after_the_last_accepts() {
    for (mut room, _, pincer) in players(2) {
        let ask = Ask::new(pincer);
        assert!(room.request(B, ask).is_waiting());
        room.kept_out(ms(300), A, ask);
        room.reload();
        assert_eq!(room.explain(A, Lane::ATTACK).unwrap_err().reason, Refusal::Partners);
        assert!(room.request(B, ask).is_waiting() && !room.holds(A, pincer));
        room.step();
        assert_eq!(room.events().collect::<Vec<_>>(), [A, B].map(|agent| Event::Granted { agent, pool: pincer }));
        assert!(room.holds(A, pincer) && room.holds(B, pincer));
    }
}

#[test]
fn one_that_takes_either_side_leaves_the_other_its_only_one() {
    for only in [LEFT, RIGHT] {
        for (mut room, _, pincer) in players(2) {
            let picky = Ask::new(pincer).slots(only);
            assert_eq!(close_in(&mut room, [(A, Ask::new(pincer)), (B, picky)]), 2);
            assert!(room.ticket(B, picky).has_slot(only));
        }
    }
}

#[test]
fn those_who_lack_partners_block_nobody() {
    for (mut room, player, pincer) in players(2) {
        let left = Ask::new(pincer).slots(LEFT).priority(60_000);
        assert_eq!(room.would_grant(A, left).unwrap_err().reason, Refusal::Partners);
        for lonely in [A, B] {
            room.kept_out(ms(200), lonely, left);
            for _ in 0..10 {
                room.wins_at_once(C, Ask::new(player).cost(2));
                room.release(C, player);
                room.step();
            }
        }
        assert_eq!(close_in(&mut room, [(A, left), (D, Ask::new(pincer))]), 2);
    }
}

#[test]
fn when_a_partner_drops_out_the_other_waits_for_the_next() {
    let exits: [fn(&mut Room); 4] = [
        |room| _ = room.release_all(B),
        |room| _ = room.revoke(B),
        |room| room.remove_agent(B).unwrap(),
        |_| {}, // It never thinks again.
    ];
    for exit in exits {
        for (mut room, player, pincer) in players(2) {
            let ask = Ask::new(pincer);
            assert!(room.request(B, ask).is_waiting());
            room.kept_out(ms(100), A, ask);
            exit(&mut room);
            room.kept_out(secs(1), A, ask);
            assert_eq!(room.in_use(player), 0);
            assert_eq!(close_in(&mut room, [(A, ask), (C, ask)]), 2);
        }
    }
}

#[test]
fn a_pincer_is_one_attack_to_gaps_and_shared_cooldowns() {
    for (mut game, way) in games(LINES, secs(20)) {
        let player = game.arbiter.add_pool(budget(4).grant(way).gap_after_grant(ms(500))).unwrap();
        let pincer = game.arbiter.add_child(player, two_sides()).unwrap();
        let signal = game.add_cooldown(Scope::Shared, secs(2));
        let seen = watch(game, vec![fighter(pincer, 1, 600).cooling(signal); 3]);
        seen.assert_shared();
        assert!(seen.starts(0..3).len() >= 18, "{:?}", seen.finished());
    }
}

#[test]
fn a_shared_cooldown_from_the_end_waits_for_the_last_partner() {
    for [first, last] in [[A, B], [B, A]] {
        for (mut room, player, pincer) in players(4) {
            let signal = room.add_cooldown_from_end(Scope::Shared, secs(1)).unwrap();
            close_in(&mut room, [A, B].map(|agent| (agent, Ask::new(pincer).cooldown(signal))));
            let next = Ask::new(player).cooldown(signal);
            room.release(first, pincer);
            room.kept_out(ms(500), C, next);
            room.reload();
            room.release(last, pincer);
            room.wins_after(secs(1), C, next);
        }
    }
}

#[test]
fn a_pincer_gets_its_turn_though_two_units_are_never_free_together() {
    for thinks_every in [0, 100, 600].map(ms) {
        for (mut game, way) in games(LINES, secs(20)) {
            let player = game.arbiter.add_pool(budget(2).grant(way)).unwrap();
            let pincer = game.arbiter.add_child(player, two_sides()).unwrap();
            let wolves = [LEFT, RIGHT].map(|side| Enemy { thinks_every, ..fighter(pincer, 1, 600).on(side) });
            let rats = [430, 610, 770].map(|lasts| fighter(player, 1, lasts));
            let seen = watch(game, wolves.into_iter().chain(rats));
            assert_eq!(seen.starts([0]), seen.starts([1]));
            assert!(seen.finished().iter().all(|&count| count >= 3), "{:?}", seen.finished());
        }
    }
}

#[test]
fn a_bad_group_is_refused() {
    let (mut room, player, pincer) = players(4).next().unwrap();
    for (rules, error) in [
        (budget(4).together(0), Error::BadGroup),
        (budget(20).together(9), Error::BadGroup),
        (budget(1).together(2), Error::BadGroup),
        (two_sides().together(3), Error::BadGroup),
        (two_sides().grant(Grant::SpotOrRefuse), Error::NeedsLine),
    ] {
        assert_eq!(room.add_pool(rules), Err(error));
    }
    let no_line = room.add_pool(budget(4).grant(Grant::SpotOrRefuse)).unwrap();
    assert_eq!(room.add_child(no_line, two_sides()), Err(Error::NeedsLine));
    assert_eq!(room.add_child(pincer, budget(1)), Err(Error::NotALeaf));
    assert_eq!(room.add_crossing(player, pincer, budget(1)), Err(Error::NotALeaf));
    assert_eq!(room.set_rules(player, budget(4).together(2)), Err(Error::NotALeaf));
    for ask in [Ask::new(pincer).fallback_to(player), Ask::new(player).fallback_to(pincer)] {
        assert_eq!(room.request(A, ask), invalid(Error::BadGroup));
    }
}

#[test]
fn one_that_would_rather_go_left_falls_back_to_the_right_for_its_partner() {
    for (mut room, _, pincer) in players(2) {
        let left = Ask::new(pincer).slots(LEFT);
        assert_eq!(close_in(&mut room, [(A, left.fallback().slots(RIGHT)), (B, left)]), 2);
    }
}

#[test]
fn three_find_their_sides_whoever_asked_first() {
    for (mut game, way) in games(LINES, secs(5)) {
        let pool = game.arbiter.add_pool(PoolRules::slots(Slots::first(3)).together(3).grant(way)).unwrap();
        watch(game, [0b110, 0b011, 0b011].map(|sides| fighter(pool, 1, 500).on(Slots::from_bits_retain(sides))));
    }
}

#[test]
fn a_pincer_does_not_wait_out_a_gap_below_the_minimum() {
    for (mut game, way) in games(LINES, secs(5)) {
        let player = game.arbiter.add_pool(budget(2).minimum(1).gap_after_release(secs(2)).grant(way)).unwrap();
        let pincer = game.arbiter.add_child(player, two_sides()).unwrap();
        watch(game, vec![fighter(pincer, 1, 500); 2]);
    }
}

#[test]
fn a_pincer_whose_sides_take_some_sorting_out_still_becomes_overdue() {
    for (mut game, way) in games(LINES, secs(10)) {
        let player = game.arbiter.add_pool(budget(2).grant(way)).unwrap();
        let pincer = game.arbiter.add_child(player, two_sides()).unwrap();
        let (left, mut either) = (fighter(pincer, 1, 600).on(LEFT), fighter(pincer, 1, 600).on(LEFT));
        either.moves.push(Move { slots: Some(RIGHT), ..either.moves[0] });
        let rats = [410, 730].map(|lasts| Enemy { thinks_every: ms(200), ..fighter(player, 1, lasts) });
        watch(game, [either, Enemy { arrives: ms(300), ..left }].into_iter().chain(rats));
    }
}
