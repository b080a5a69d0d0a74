//! Someone is always shooting.

use crate::support::*;

fn paced() -> [PoolRules; 4] {
    let pool = budget(2);
    [pool.gap_after_grant(secs(2)), pool.gap_after_release(secs(2)), pool.refill(secs(2)), pool.pressure(2, 0, secs(2))]
}

#[test]
fn pacing_leaves_no_silence_below_the_minimum() {
    for rules in paced() {
        for (mut game, way) in games(WAYS, secs(10)) {
            let frame = secs(1) / game.rate;
            let pool = game.arbiter.add_pool(rules.minimum(1).grant(way)).unwrap();
            let seen = watch(game, vec![fighter(pool, 1, 700); 4]);
            // At most a frame changes hands, for each of fifteen attacks.
            assert!(seen.silence(secs(10)) <= frame * 15, "{:?} under {rules:?}", seen.silence(secs(10)));
            seen.assert_shared();
        }
    }
}

#[test]
fn with_no_minimum_the_same_fight_falls_silent() {
    for rules in paced() {
        let (mut game, _) = games(WAYS, secs(10)).next().unwrap();
        let pool = game.arbiter.add_pool(rules).unwrap();
        assert!(watch(game, vec![fighter(pool, 1, 700); 4]).silence(secs(10)) > secs(4));
    }
}

#[test]
fn pacing_applies_again_at_the_minimum() {
    for (mut room, pool) in rooms(WAYS, budget(4).minimum(2).gap_after_grant(secs(1))) {
        [A, B].into_iter().for_each(|agent| room.wins_at_once(agent, Ask::new(pool)));
        room.reload();
        room.wins_after(secs(1), C, Ask::new(pool));
    }
}

#[test]
fn a_shut_a_cooldown_and_the_capacity_still_hold_back_a_short_pool() {
    for (mut room, pool) in rooms(WAYS, budget(3).minimum(3)) {
        let reload = room.add_cooldown(Scope::Shared, secs(2)).unwrap();
        room.shut(pool, secs(1)).unwrap();
        room.wins_after(secs(1), A, Ask::new(pool).cooldown(reload));
        room.wins_after(secs(2), B, Ask::new(pool).cooldown(reload));
        room.kept_out(ms(300), C, Ask::new(pool).cost(2));
    }
}

#[test]
fn a_gap_of_the_level_holds_back_a_short_player() {
    for (mut room, level) in roots(WAYS, budget(4).gap_after_grant(secs(1))) {
        let player = room.add_child(level, budget(2).minimum(1)).unwrap();
        room.wins_at_once(A, Ask::new(level));
        room.wins_after(secs(1), B, Ask::new(player));
    }
}

#[test]
fn the_game_hears_when_it_must_press_someone() {
    for (mut room, pool) in roots(WAYS, budget(2).minimum(1).gap_after_release(secs(5))) {
        assert_eq!(room.is_short(pool), Ok(true));
        room.wins_at_once(A, Ask::new(pool));
        assert_eq!(room.is_short(pool), Ok(false));
        room.release(A, pool);
        room.step();
        room.reload();
        assert_eq!(room.is_short(pool), Ok(true));
        room.shut(pool, secs(1)).unwrap();
        assert_eq!(room.is_short(pool), Ok(false));
        room.reopen(pool).unwrap();
        // One that is out of range is no help.
        room.kept_out(ms(100), B, Ask::new(pool).ready(false));
        assert_eq!(room.is_short(pool), Ok(true));
        room.wins_at_once(C, Ask::new(pool));
        room.remove_pool(pool).unwrap();
        assert_eq!(room.is_short(pool), Err(Error::UnknownPool));
    }
}
