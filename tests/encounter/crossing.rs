//! Files that use crossings, fallbacks to other pools, urgent attacks, groups and a squad's own cap.

use std::time::Duration;

use combat_tokens::encounter::{Design, Encounter, Owner, Problem};
use combat_tokens::{Arbiter, Ask, Error, Lane, Refusal, Status};

use crate::errors::assert_refused;
use crate::formats::in_each_format;
use crate::{FRAME, Game, agent, design, ms};

const RAID: &str = include_str!("fixtures/raid.toml");

#[track_caller]
fn edited(old: &str, new: &str) -> String {
    assert_eq!(RAID.matches(old).count(), 1, "{old}");
    RAID.replace(old, new)
}

impl Game {
    fn ask_of(&self, attack: &str, player: usize) -> Ask {
        self.encounter.ask(self.encounter.attack(attack).unwrap(), self.players[player])
    }

    /// Agents from 0 up each ask for an attack on a player. Returns what each is doing after a tick.
    fn play(&mut self, wishes: &[(&str, usize)]) -> Vec<String> {
        let ask = |game: &Self| {
            let plans = (0..).zip(wishes).map(|(index, &(name, player))| {
                let ticket = game.arbiter.request(agent(index), game.ask_of(name, player)).ticket();
                let chosen = ticket.map(|ticket| game.encounter.chosen(game.encounter.attack(name).unwrap(), ticket));
                chosen.map_or("-", |attack| game.encounter.name(attack)).to_string()
            });
            plans.collect()
        };
        let _: Vec<_> = ask(self);
        self.arbiter.tick(FRAME);
        ask(self)
    }

    /// A squad of grunts whose members fight the two players in turn.
    fn add_split_grunts(&mut self, members: std::ops::Range<u32>) -> Owner {
        let grunts = self.add_grunts(members.clone());
        let enemy = self.encounter.enemy(grunts, self.players[1]).ok();
        let squad = self.encounter.squad_mut(grunts).unwrap();
        members.skip(1).step_by(2).for_each(|at| squad.set_enemy_of(&mut self.arbiter, agent(at), enemy).unwrap());
        grunts
    }

    fn shooters(&mut self, grunts: Owner) -> usize {
        let (squad, burst) = (self.encounter.squad(grunts).unwrap(), self.ask("burst"));
        squad.members().for_each(|member| _ = squad.claim(&self.arbiter, member, burst));
        self.arbiter.tick(FRAME);
        squad.members().filter(|&member| squad.claim(&self.arbiter, member, burst).is_held()).count()
    }

    fn save_and_restore(&mut self) {
        let mut bytes = vec![0; self.arbiter.snapshot_size()];
        self.arbiter.save(&mut bytes).unwrap();
        self.arbiter = Arbiter::boxed();
        self.arbiter.restore(&bytes).unwrap();
        *self.encounter = Encounter::restore(&self.snapshot()).unwrap();
    }
}

const MAGES: [(&str, usize); 4] = [("fireball", 0), ("fireball", 1), ("fireball", 0), ("fireball", 0)];

#[test]
fn in_each_format_an_attack_is_the_ask_that_code_would_build() {
    for design in in_each_format::<Box<Design>>(&RAID.parse().unwrap()) {
        let game = Game::new(&design.unwrap());
        for (at, owner) in game.players.into_iter().enumerate() {
            let [player, fireballs, fire] =
                ["player", "fireballs", "fire"].map(|it| game.encounter.pool(it, owner).unwrap());
            assert_eq!(
                (game.arbiter.parent(fire), game.arbiter.second_parent(fire)),
                (Ok(Some(fireballs)), Ok(Some(player)))
            );
            let spent = game.encounter.cooldown("spent").unwrap();
            assert_eq!(game.ask_of("fireball", at), Ask::new(fire).cooldown(spent).fallback_to(player));
            assert_eq!(game.ask_of("riposte", at), Ask::new(player).urgent(true));
        }
    }
}

#[test]
fn the_level_has_one_fireball_and_each_player_two_attackers_and_room_for_a_riposte() {
    let mut game = Game::new(&design(RAID));
    assert_eq!(game.play(&MAGES), ["fireball", "punch", "punch", "-"]);
    assert_eq!(game.play(&[&MAGES[..], &[("riposte", 0)]].concat())[3..], ["-", "riposte"]);
}

#[test]
fn the_manuals_crossing_does_what_it_says() {
    let (_, block) = include_str!("../../docs/encounters.md").rsplit_once("```toml").unwrap();
    let mut game = Game::new(&design(block.split_once("```").unwrap().0));
    assert_eq!(game.play(&MAGES), ["fireball", "punch", "punch", "-"]);
}

#[test]
fn a_cooldown_from_the_end_waits_for_the_release() {
    let mut game = Game::new(&design(RAID));
    assert_eq!(game.play(&MAGES[..1]), ["fireball"]);
    game.arbiter.tick(ms(5_000));
    game.save_and_restore();
    let left = |game: &Game| game.arbiter.cooldown_left(agent(0), game.encounter.cooldown("spent").unwrap());
    assert_eq!(left(&game), Ok(Duration::MAX));
    game.arbiter.release(agent(0), Lane::ATTACK);
    assert_eq!(game.play(&MAGES[..1]), ["punch"]);
    assert!((ms(1_900)..=ms(2_000)).contains(&left(&game).unwrap()));
}

#[test]
fn a_pincer_waits_for_its_partner() {
    let mut game = Game::new(&design(RAID));
    assert_eq!(game.play(&[("rush", 0), ("rush", 1)]), ["-", "-"]);
    assert_eq!(game.arbiter.explain(agent(0), Lane::ATTACK).unwrap_err().reason, Refusal::Partners);
    let three = [("rush", 0), ("rush", 1), ("rush", 0)];
    assert_eq!([game.play(&three), game.play(&three)], [["-", "-", "-"], ["rush", "-", "rush"]]);
}

#[test]
fn each_split_squad_keeps_its_own_cap_through_a_save_and_a_difficulty() {
    let mut game = Game::new(&design(RAID));
    let [first, second] = [0..4, 4..8].map(|members| game.add_split_grunts(members));
    assert_eq!([game.shooters(first), game.shooters(second)], [1, 1]);
    game.save_and_restore();
    game.set_difficulty(Some("hard"));
    let enemy = game.encounter.enemy(first, game.players[0]).ok();
    game.encounter.squad_mut(first).unwrap().set_enemy_of(&mut game.arbiter, agent(3), enemy).unwrap();
    assert_eq!([game.shooters(first), game.shooters(second)], [3, 3]);
}

/// Every later release must open the file, so it never changes.
#[test]
fn a_raid_saved_in_format_2_opens_whole_and_goes_on() {
    const SAVED: &[u8] = include_bytes!("fixtures/raid.bin");
    let mut game = Game::new(&design(RAID));
    let grunts = game.add_split_grunts(0..4);
    let asks = |game: &Game| game.encounter.attacks().map(|it| game.encounter.ask(it, game.players[1])).collect();
    let (expected, squad): (Vec<_>, _) = (asks(&game), game.encounter.squad(grunts).cloned());
    *game.encounter = Encounter::restore(SAVED).unwrap();
    assert_eq!((asks(&game), game.encounter.squad(grunts).cloned()), (expected, squad));
    assert_eq!(game.snapshot(), SAVED);
    assert_eq!(game.shooters(grunts), 1);
    game.set_difficulty(Some("hard"));
    assert_eq!(game.shooters(grunts), 3);
}

#[test]
fn merged_squads_keep_their_tickets_and_share_one_cap() {
    let mut game = Game::new(&design(&format!("{RAID}\n[squads.others]\nslots = 1")));
    let into = game.add_split_grunts(0..2);
    let (spare, from) = (game.arbiter.spare_pools(), game.add_split_grunts(2..4));
    assert_eq!([game.shooters(into), game.shooters(from)], [1, 1]);
    let (others, Game { encounter, arbiter, .. }) =
        (game.encounter.add_squad(&mut game.arbiter, "others").unwrap(), &mut game);
    assert_eq!(
        encounter.merge_squads(arbiter, from, others).unwrap_err().to_string(),
        "only squads of one kind can merge"
    );
    encounter.remove(arbiter, others).unwrap();
    encounter.merge_squads(arbiter, into, into).unwrap();
    encounter.merge_squads(arbiter, from, into).unwrap();

    assert_eq!(
        (game.encounter.squad(from).is_none(), game.arbiter.spare_pools(), game.shooters(into)),
        (true, spare, 2)
    );
    (0..4).for_each(|index| _ = game.arbiter.release(agent(index), Lane::ATTACK));
    assert_eq!((game.shooters(into), game.arbiter.audit()), (1, Ok(())));
}

#[test]
fn a_reload_adds_a_crossing_and_redirects_a_fallback_and_loses_nothing() {
    let mut game = Game::new(&design(RAID));
    let before = game.play(&MAGES);
    let text = edited("fallback = \"punch\"", "fallback = 'spark'")
        + "\n[pools.arcs]\nparent = 'level'\ncapacity = 1\n[pools.arc]\nparent = 'arcs'\nsecond_parent = 'player'\n\
           capacity = 1\n[attacks.spark]\npool = 'arc'";
    game.encounter.load(&mut game.arbiter, &design(&text)).unwrap();
    game.save_and_restore();
    let holding = (0..4).map(|index| game.arbiter.status(agent(index), Lane::ATTACK).is_held());
    assert!(holding.eq(before.iter().map(|plan| plan != "-")));

    // The waiter is still ahead of a newcomer.
    assert!(game.arbiter.request(agent(4), game.ask("punch")).is_waiting());
    game.arbiter.release(agent(2), game.ask("fireball").pool());
    assert!(game.arbiter.request(agent(3), game.ask("fireball")).is_waiting());
    game.arbiter.tick(FRAME);
    let ticket = game.arbiter.request(agent(3), game.ask("fireball")).ticket().unwrap();
    assert_eq!(Ok(ticket.pool), game.encounter.pool("arc", game.players[0]));
}

#[test]
fn a_reload_that_would_lose_a_claim_or_a_handle_is_refused() {
    for (old, new) in [
        ("second_parent = \"player\"", "second_parent = 'level'\nper = 'target'"),
        ("second_parent = \"fireteam\"", ""),
        ("from_end = true", ""),
        ("together = 2", ""),
    ] {
        let mut game = Game::new(&design(RAID));
        let before = game.state();
        let error = game.encounter.load(&mut game.arbiter, &design(&edited(old, new))).unwrap_err();
        assert!(error.problem == Problem::NeedsRestart && game.state() == before, "{error}");
    }
}

#[test]
fn a_pool_that_the_game_has_moved_stops_a_reload_and_a_spawn_and_nothing_is_left_over() {
    let mut game = Game::new(&design(RAID));
    game.players.into_iter().for_each(|player| game.encounter.remove(&mut game.arbiter, player).unwrap());
    game.arbiter.move_pool(game.encounter.pool("fireballs", Owner::NONE).unwrap(), None).unwrap();
    let error = game.encounter.set_difficulty(&mut game.arbiter, None).unwrap_err();
    assert_eq!(error.to_string(), "pools.fireballs.parent: the game has moved the pool");
    let spare = game.arbiter.spare_pools();
    assert_eq!(game.encounter.add_target(&mut game.arbiter), Err(Error::OtherTree.into()));
    assert_eq!(game.arbiter.spare_pools(), spare);
}

#[test]
fn a_fallback_of_a_target_that_has_gone_is_refused() {
    let mut game = Game::new(&design(&edited("pool = \"fire\"", "pool = 'fireballs'")));
    assert_eq!(game.play(&MAGES[..2]), ["fireball", "punch"]);
    game.encounter.remove(&mut game.arbiter, game.players[0]).unwrap();
    assert_eq!(game.arbiter.request(agent(5), game.ask("fireball")), Status::Refused(Error::UnknownPool.into()));
}

#[test]
fn mistakes_get_their_place_and_cause() {
    let (second, fallback) = ("second_parent = \"player\"", "fallback = \"punch\"");
    let apart = "attacks.fireball.fallback: `other` asks";
    #[rustfmt::skip]
    let cases = [
        (second, "second_parent = 'playr'", "pools.fire.second_parent: there is no pool `playr`; did you mean `player`?"),
        (second, "second_parent = 'chatter'", "pools.fire.second_parent: `chatter` is not in the tree of the `parent`; put both below one pool"),
        (second, "second_parent = 'fire'", "pools.fire.second_parent: `fire` has a `second_parent`, so no pool can be below it"),
        (second, "second_parent = 'pincer'", "pools.fire.second_parent: `pincer` grants to several `together`, so no pool can be below it"),
        (second, "per = 'squad'\nsecond_parent = 'player'", "pools.fire.second_parent: it has one for each squad, so its parent cannot have one for each target"),
        ("lane = \"voice\"", "second_parent = 'level'", "pools.chatter.second_parent: `level` is the only parent, so give it as `parent`"),
        ("lane = \"voice\"", "parent = 'fire'", "pools.chatter.parent: `fire` has a `second_parent`, so no pool can be below it"),
        ("second_parent = \"fireteam\"", "second_parent = 'player'", "squads.grunts.second_parent: a squad has this cap against all its targets, so it cannot be a pool that each target has"),
        ("together = 2", "together = 3", "pools.pincer.together: together must be 1 to 8, within the capacity and slots, in an ask of that pool alone"),
    ];
    for (old, new, message) in cases {
        assert_refused(&edited(old, new), new.lines().last().unwrap(), message);
    }
    for (pool, cause) in [
        ("chatter", "a pool in another tree; put both pools below one `parent`"),
        ("fireteam", "a pool with another `per`, and an attack is asked of a target or of a squad, not both"),
        ("grunts", "another pool, and no fallback leads into or out of a ring or a squad"),
        ("pincer", "another pool, and no fallback leads into or out of one that grants to several `together`"),
    ] {
        let text = edited(fallback, "fallback = 'other'") + &format!("\n[attacks.other]\npool = '{pool}'");
        assert_refused(&text, "'other'", &format!("{apart} {cause}"));
    }
    let two_with_slots = "[pools]\ntop.capacity = 1\na = { parent = 'top', slots = 1 }\nb = { parent = 'top', slots = 1 }\n\
                          c = { parent = 'a', second_parent = 'b', capacity = 1 }";
    assert_refused(two_with_slots, "c =", "pools.c.second_parent: only one pool on a path may have slots");
}

#[test]
fn an_attack_that_a_second_parent_or_a_group_rules_out_is_an_error() {
    let never = "so the attack is never granted; to turn it off, set `ready = false`";
    #[rustfmt::skip]
    let cases = [
        ("attacks.fireball.cost = 3\npools.fireballs.capacity = 3\npools.fire.capacity = 3", "difficulty.odd.attacks.fireball.cost: it costs 3 and `player` has a capacity of 2"),
        ("pools.fireteam.capacity = 0", "attacks.burst.pool, at difficulty `odd`: `fireteam` has a capacity of 0"),
        ("pools.player.capacity = 1", "attacks.rush.pool, at difficulty `odd`: `player` has a capacity of 1 for 2 together"),
        ("attacks.rush.slots = [0]", "difficulty.odd.attacks.rush.slots: the ready attacks accept too few slots of `pincer` for 2 together"),
    ];
    for (settings, cause) in cases {
        assert_refused(&format!("{RAID}\n[difficulty.odd]\n{settings}"), "", &format!("{cause}, {never}"));
    }
    let text = format!("{RAID}\n[attacks.slap]\npool = 'player'\nfallback = 'fireball'");
    let cause = "`fireball` is never reached, as `slap` fits whenever it does; give `slap` a cooldown, a higher cost or other slots";
    assert_refused(&text, "'fireball'", &format!("attacks.slap.fallback: {cause}"));
}
