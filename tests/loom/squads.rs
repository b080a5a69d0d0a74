//! Members of a squad in parallel jobs.

use combat_tokens::kit::{Enemy, HalfLifeSlots, Squad, SquadRules};
use combat_tokens::{Agent, Pool};

use crate::race::{A, B, C, SECOND, Small, answer, given, spot};

fn squad_of(arbiter: &mut Small, members: &[Agent], cap: Option<Pool>) -> Squad {
    let mut squad = Squad::new(SquadRules::default()).unwrap();
    members.iter().for_each(|&member| squad.join(arbiter, member).unwrap());
    squad.set_enemy(arbiter, Some(Enemy { id: 1, cap })).unwrap();
    squad
}

fn engage(arbiter: &Small, squad: &Squad, member: Agent) -> String {
    answer(squad.claim(arbiter, member, Squad::ASK.slots(HalfLifeSlots::GRUNT_ENGAGE)))
}

#[test]
fn two_members_race_for_the_last_slot() {
    given(|arbiter| {
        let squad = squad_of(arbiter, &[A, B, C], None);
        assert_eq!(engage(arbiter, &squad, A), "holds");
        squad
    })
    .race(
        &[|arbiter, squad| engage(arbiter, squad, B), |arbiter, squad| engage(arbiter, squad, C)],
        &[
            "holds slot 1 | SlotsTaken => A holds, B holds slot 1",
            "SlotsTaken | holds slot 1 => A holds, C holds slot 1",
        ],
    );
}

#[test]
fn a_lone_soldier_and_a_squad_race_for_the_enemys_cap() {
    given(|arbiter| {
        let cap = Some(arbiter.add_pool(spot(1)).unwrap());
        [squad_of(arbiter, &[A], cap), squad_of(arbiter, &[B, C], cap)]
    })
    .race(
        &[|arbiter, [lone, _]| engage(arbiter, lone, A), |arbiter, [_, pair]| engage(arbiter, pair, B)],
        &["holds in 1 | Full => A holds in 1", "Full | holds in 2 => B holds in 2"],
    );
}

#[test]
fn one_member_takes_the_pause() {
    given(|arbiter| {
        let squad = squad_of(arbiter, &[A, B], None);
        arbiter.tick(6 * SECOND);
        squad
    })
    .race(
        &[
            |arbiter, squad| squad.take_pause(arbiter, A, false).to_string(),
            |arbiter, squad| squad.take_pause(arbiter, B, false).to_string(),
        ],
        &["true | false => idle", "false | true => idle"],
    );
}

fn sight(arbiter: &Small, squad: &Squad, member: Agent, everywhere: f32) {
    squad.sight(arbiter, member, [everywhere; 3]).unwrap();
}

fn recall(squad: &Squad) -> String {
    let [x, y, z] = squad.last_sighting().unwrap().position;
    assert_eq!([y, z], [x, x], "two sightings were mixed");
    x.to_string()
}

fn sighted_at_zero(arbiter: &mut Small) -> Squad {
    let squad = squad_of(arbiter, &[A, B], None);
    sight(arbiter, &squad, A, 0.0);
    squad
}

#[test]
fn a_sighting_is_read_whole_while_others_replace_it() {
    given(sighted_at_zero).race(
        &[
            |arbiter, squad| {
                [1.0, 2.0].into_iter().for_each(|at| sight(arbiter, squad, A, at));
                recall(squad)
            },
            |_, squad| recall(squad),
        ],
        &["2 | 0 => idle", "2 | 1 => idle", "2 | 2 => idle"],
    );
}

#[test]
fn two_sightings_never_mix() {
    fn sight_and_recall(arbiter: &Small, squad: &Squad, member: Agent) -> String {
        sight(arbiter, squad, member, member.index() as f32 + 1.0);
        // A job that gave way may still find the old sighting.
        if recall(squad) == "0" { "old".into() } else { "new".into() }
    }
    given(sighted_at_zero).race(
        &[|arbiter, squad| sight_and_recall(arbiter, squad, A), |arbiter, squad| sight_and_recall(arbiter, squad, B)],
        &["new | new => idle", "new | old => idle", "old | new => idle"],
    );
}
