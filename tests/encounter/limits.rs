//! Each stated limit holds and is refused at once, and nothing allocates.

use std::fmt::Write;

use combat_tokens::encounter::{Design, Encounter, Problem};
use combat_tokens::kit::KitError;
use combat_tokens::{Arbiter, Error};

use crate::{Game, SIEGE, design, read};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

#[test]
fn a_file_may_reach_each_limit_and_not_pass_it() {
    type File = fn(usize) -> String;
    let files: [(usize, &str, File); 11] = [
        (64, "at most 64 pools", |count| lines(count, |at| format!("pools.p{at}.slots = 1"))),
        (8, "at most 8 rings", |count| lines(count, |at| format!("rings.r{at} = {{}}"))),
        (32, "at most 32 kinds of squad", |count| lines(count, |at| format!("squads.s{at}.slots = 1"))),
        (64, "at most 64 cooldowns", |count| lines(count, |at| format!("cooldowns.c{at}.time = 0"))),
        (32, "at most 32 kinds of scoring", |count| lines(count, |at| format!("scoring.s{at} = {{}}"))),
        (128, "at most 128 attacks", |count| {
            lines(count, |at| format!("attacks.a{at}.pool = 'p'")) + "pools.p.slots = 1"
        }),
        (8, "at most 8 difficulties", |count| lines(count, |at| format!("difficulty.d{at} = {{}}"))),
        (32, "a name is 1 to 32 bytes", |count| format!("pools.{}.slots = 1", "a".repeat(count))),
        (32, "at most 32 slots", |count| format!("pools.p.slots = [{}]", "'a',".repeat(count))),
        (8, "nest at most eight deep", |count| {
            lines(count - 1, |at| format!("pools.p{} = {{ capacity = 1, parent = 'p{at}' }}", at + 1))
                + "pools.p0.slots = 1"
        }),
        (3, "at most three fallbacks", |count| {
            let attack = |at| format!("attacks.a{} = {{ pool = 'p', cost = {}, fallback = 'a{at}' }}", at + 1, at + 2);
            lines(count, attack) + "attacks.a0.pool = 'p'\npools.p.capacity = 9"
        }),
    ];
    for (limit, message, file) in files {
        design(&file(limit));
        let error = read(&file(limit + 1)).unwrap_err();
        assert!(error.message().contains(message), "{error}");
    }
    let long = format!("pools.p.slots = [{}]", "'a',".repeat(2_047));
    assert_eq!(read(&long).unwrap_err().message(), "an encounter has at most 2048 values and tables");
}

#[test]
fn an_arbiter_or_an_encounter_that_is_too_small_is_left_as_it_was() {
    let (siege, mut encounter) = (design(SIEGE), Box::<Encounter>::default());
    let mut few_pools = Arbiter::<1, 2>::new();
    let error = encounter.load(&mut few_pools, &siege).unwrap_err();
    assert_eq!(error.to_string(), "the arbiter has room for 2 more pools and cooldowns, and this needs 3");
    assert_eq!((few_pools.spare_pools(), encounter.attacks().count()), (2, 0));

    let error = encounter.load(&mut Arbiter::<1, 8, 2>::new(), &siege).unwrap_err();
    assert_eq!(error.to_string(), "pools.chatter.lane: the lane is beyond the arbiter's number of lanes");

    let mut no_room_for_a_ring = Arbiter::<1, 6>::new();
    encounter.load(&mut no_room_for_a_ring, &siege).unwrap();
    let error = encounter.add_target(&mut no_room_for_a_ring).unwrap_err();
    assert_eq!(error.problem, Problem::Refused(KitError::Arbiter(Error::PoolTableFull)));
    assert_eq!(no_room_for_a_ring.spare_pools(), 3);

    let mut game = Game::new(&siege);
    (0..4).for_each(|index| _ = game.add_grunts([index]));
    let before = game.state();
    assert_eq!(game.encounter.add_target(&mut game.arbiter).unwrap_err().problem, Problem::TooLarge);
    assert!(game.state() == before);
}

#[test]
fn a_debug_build_loads_and_restores_on_the_megabyte_of_stack_that_windows_gives() {
    let work = || {
        let game = Game::new(&design(SIEGE));
        Encounter::<6>::restore(&game.snapshot()).is_ok()
    };
    assert!(std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap());
}

#[test]
fn reading_loading_naming_and_saving_do_not_allocate() {
    let json = serde_json::to_string(&SIEGE.parse::<toml::Table>().unwrap()).unwrap();
    let (mut game, mut bytes, mut text) = (Game::new(&design(SIEGE)), vec![0; 1 << 16], String::with_capacity(4_096));
    let allocations = allocation_counter::measure(|| {
        game.encounter.load(&mut game.arbiter, &serde_json::from_str::<Design>(&json).unwrap()).unwrap();
        game.add_grunts(0..3);
        game.set_difficulty(Some("hard"));
        let (table, typo) = (game.encounter.table(&game.arbiter, game.ask("jab").pool()), game.encounter.attack("jav"));
        write!(text, "{table}{}", typo.unwrap_err()).unwrap();
        let size = game.encounter.save(&mut bytes).unwrap();
        assert!(Encounter::<6>::restore(&bytes[..size]).is_ok());
    });
    assert_eq!(allocations.count_total, 0);
}
