//! Squads, under their default rules.

use combat_tokens::kit::{self, HalfLifeSlots, Squad, SquadRules};

use crate::support::*;

fn gunner(pool: Pool) -> Enemy {
    fighter(pool, 1, 1_000).on(Slots::of(HalfLifeSlots::GRUNT_ENGAGE))
}

fn squad_of_three(room: &mut Room, cap: Option<Pool>) -> Squad {
    let mut squad = Squad::new(SquadRules::default()).unwrap();
    [A, B, C].into_iter().for_each(|member| squad.join(&mut *room, member).unwrap());
    squad.set_enemy(&mut *room, Some(kit::Enemy { id: 1, cap })).unwrap();
    squad
}

#[test]
fn every_member_fires() {
    for size in [3, 5, 8] {
        for (mut game, _) in games([Grant::SpotOrRefuse], secs(40)) {
            game.add_squad(SquadRules { size, ..SquadRules::default() }, None, gunner);
            watch(game, []).assert_shared();
        }
    }
}

#[test]
fn every_member_of_two_squads_fires_under_one_cap() {
    for (mut game, way) in games(WAYS, secs(40)) {
        let cap = game.arbiter.add_pool(budget(3).grant(way)).unwrap();
        (0..2).for_each(|_| game.add_squad(SquadRules::default(), Some(cap), gunner));
        watch(game, []).assert_shared();
    }
}

#[test]
fn a_locked_throw_counts_against_the_old_target_until_it_is_over() {
    let turns: [fn(&mut Squad, &mut Room, Option<kit::Enemy>); 2] = [
        |squad, room, enemy| squad.set_enemy(&mut *room, enemy).unwrap(),
        |squad, room, enemy| squad.set_enemy_of(&mut *room, A, enemy).unwrap(),
    ];
    let enemies = [Some(kit::Enemy { id: 2, cap: None }), None];
    for (turn, enemy) in turns.into_iter().flat_map(|turn| enemies.map(|enemy| (turn, enemy))) {
        for (mut room, cap) in rooms(WAYS, budget(1)) {
            let mut squad = squad_of_three(&mut room, Some(cap));
            room.until(|arbiter| squad.claim(arbiter, A, Squad::ASK).is_held());
            let throw = squad.pool_of(A).unwrap();
            room.lock(A, throw).unwrap();
            turn(&mut squad, &mut room, enemy);
            let stranger = agent(9);
            for _ in 0..20 {
                squad.update(&mut *room);
                assert!(!room.request(stranger, Ask::new(cap)).is_held() && room.holds(A, throw));
                room.step();
            }
            squad.release(&*room, A);
            assert!(room.win(stranger, Ask::new(cap)) < ms(100));
        }
    }
}

#[test]
fn a_squad_that_is_wiped_out_leaves_no_pool_even_if_it_is_dropped() {
    let wipes: [fn(&mut Room); 2] = [
        |room| [A, B, C].into_iter().for_each(|member| room.remove_agent(member).unwrap()),
        |room| room.sweep(|agent| agent.index() > 2),
    ];
    for (wipe, split) in wipes.into_iter().flat_map(|wipe| [(wipe, false), (wipe, true)]) {
        for (mut room, cap) in rooms(WAYS, budget(2)) {
            let pools = room.pools().count();
            let mut squad = squad_of_three(&mut room, Some(cap));
            if split {
                squad.set_enemy_of(&mut *room, C, Some(kit::Enemy { id: 2, cap: None })).unwrap();
            }
            room.until(|arbiter| squad.claim(arbiter, A, Squad::ASK).is_held());
            wipe(&mut room);
            room.step();
            assert_eq!(room.pools().count(), pools);
        }
    }
}
