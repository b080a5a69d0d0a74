//! A fight goes the same way however long the arbiter has run, and across the wrap of each counter.

use core::time::Duration;

use combat_tokens::{Agent, Ask, Grant, Lane, PoolRules, Status};

use crate::harness::call::{Answer, Call};
use crate::harness::compare::{Modelled, same};
use crate::harness::director::{Checked, Player, Subject, cast};
use crate::harness::forge::{Forgery, aged};
use crate::harness::guarantees::Counted;
use crate::harness::palette::Palette;
use crate::harness::script::{Feature, bits};
use crate::seeded::{Recorded, check, scripts};

const DAY: Duration = Duration::from_secs(86_400);

/// An arbiter on which nothing is checked.
struct Plain(Box<Subject>);

impl Player for Plain {
    fn arbiter(&self) -> &Subject {
        &self.0
    }

    fn play(&mut self, call: &Call) -> Checked<Answer> {
        Ok(call.on(&mut *self.0))
    }
}

/// Runs scripts on copies of two arbiters. `blur` hides what may differ in their answers.
fn compare_runs(mut starts: [Box<Subject>; 2], palette: Palette, mut blur: impl FnMut(&mut Answer)) {
    for (seed, mut script) in scripts(20) {
        // An agent that is added again starts its serials again, and those would match old tickets in only one run.
        if starts[0].agents().next().is_some() {
            script.stage.features &= !bits(&[Feature::Deaths]);
        }
        let [young, old] = starts.each_mut().map(|start| {
            let mut arbiter = Subject::boxed();
            arbiter.copy_from(&mut **start).unwrap();
            let (recorded, result) = Recorded::of(&script, palette, Plain(arbiter));
            result.unwrap();
            recorded.log
        });
        let lengths = (young.len(), old.len());
        for ((call, mut young), (_, mut old)) in young.into_iter().zip(old) {
            young.iter_mut().chain(&mut old).for_each(&mut blur);
            same(&format!("seed {seed}: {call:?}"), &old, &young).unwrap();
        }
        assert_eq!(lengths.0, lengths.1, "seed {seed}");
    }
}

#[test]
fn a_fight_is_the_same_after_a_year() {
    let mut old = Subject::boxed();
    (0..365).for_each(|_| old.tick(DAY));
    assert_eq!(old.now(), 365 * DAY);
    compare_runs([Subject::boxed(), old], Palette::RANGED, |_| {});
}

#[test]
fn a_fight_is_the_same_after_290_years() {
    let old = aged((290 * 365 * DAY).as_nanos() as u64, 0);
    compare_runs([Subject::boxed(), old], Palette::RANGED, |_| {});
}

#[test]
fn the_manual_holds_as_pool_generations_wrap() {
    let mut wrapped = 0;
    check(
        30,
        Palette::SMALL,
        || Modelled::new(aged(0, u32::MAX - 1)),
        |run| {
            let added = run.log.iter().filter(|(_, answer)| matches!(answer, Some(Answer::NewPool(Ok(_)))));
            wrapped += u32::from(added.count() > 1);
        },
    );
    assert!(wrapped > 10);
}

/// Time stands still at the end of the clock.
#[test]
fn the_guarantees_hold_where_the_clock_stops() {
    check(30, Palette::RANGED, || Counted::new(aged(i64::MAX as u64 - 100_000_000, 0)), |_| {});
}

/// An arbiter with no pools, whose first two agents have each had `turns` attacks.
fn veterans(turns: u32) -> Box<Subject> {
    let mut arbiter = Subject::boxed();
    let pool = arbiter.add_pool(PoolRules::budget(1).grant(Grant::SpotOrQueue)).unwrap();
    for agent in cast(2) {
        arbiter.add_agent(agent).unwrap();
        for turn in 0..turns {
            if turn % 50_000 == 0 {
                arbiter.tick(Duration::ZERO);
            }
            assert!(arbiter.request(agent, Ask::new(pool)).is_held());
            arbiter.release(agent, pool);
        }
    }
    arbiter.remove_pool(pool).unwrap();
    // Turns are numbered from the time, so this puts every later turn after theirs.
    arbiter.tick(DAY);
    arbiter
}

#[test]
fn a_fight_is_the_same_as_ticket_serials_and_turn_counts_wrap() {
    const ROW: u8 = 4;
    const TURNS: usize = 2;
    let mut near_16_bits = veterans(65_534);
    let mut forgery = Forgery::of(&mut near_16_bits);
    forgery.records.iter_mut().filter(|record| record.kind == ROW).for_each(|row| row.fields[TURNS] |= 0xFFFF << 16);
    let mut near_32_bits = Subject::boxed();
    near_32_bits.restore(&forgery.bytes()).unwrap();
    assert_eq!(near_32_bits.agent_stats(Agent::new(0, 0), Lane::ATTACK).unwrap().turns, u32::MAX - 1);

    for old in [near_16_bits, near_32_bits] {
        let mut wrapped = false;
        // Ranges are left out, since a draw depends on the agent's turn.
        compare_runs([veterans(1), old], Palette::SMALL, |answer| match answer {
            Answer::Status(Status::Held(ticket)) => wrapped |= std::mem::take(&mut ticket.serial) == 0,
            Answer::Pool(Ok(sight)) => sight.holders.iter_mut().for_each(|holder| holder.ticket.serial = 0),
            Answer::Agent(status, Ok(stats)) => {
                (stats.turns, stats.choices[0]) = (0, 0);
                if let Status::Held(ticket) = status {
                    ticket.serial = 0;
                }
            }
            _ => {}
        });
        assert!(wrapped);
    }
}

#[test]
fn turns_are_counted_past_the_wrap_of_the_serial() {
    assert_eq!(veterans(65_540).agent_stats(Agent::new(0, 0), Lane::ATTACK).unwrap().turns, 65_540);
}
