//! A file gives the pools and asks that the same design would in code.

use combat_tokens::encounter::{Attack, Owner, Problem};
use combat_tokens::kit::{Scoring, Split, Squad, SquadRules};
use combat_tokens::{Ask, Error, Grant, Lane, Order, PoolRules, Slots, Status};

use crate::{FRAME, Game, SIEGE, agent, design, ms};

#[test]
fn each_target_has_its_own_pools_under_the_shared_ones() {
    let Game { arbiter, encounter, players } = Game::new(&design(SIEGE));
    let level = encounter.pool("level", Owner::NONE).unwrap();
    let own = players.map(|player| {
        let (own, ring) = (encounter.pool("player", player).unwrap(), encounter.ring("melee", player).unwrap());
        assert_eq!(arbiter.parent(own), Ok(Some(level)));
        assert_eq!(arbiter.rules(own), Ok(PoolRules::budget(3).lease(ms(60_000)).gap_after_grant(ms(40)..=ms(80))));
        assert_eq!(arbiter.parent(encounter.pool("archers", player).unwrap()), Ok(Some(own)));
        assert_eq!((arbiter.parent(ring.attacks()), ring.positions()), (Ok(Some(own)), 6));
        let grid = PoolRules::slots(Slots::first(6)).capacity(8).lane(Lane::POSITION).supports(Lane::ATTACK);
        assert_eq!(arbiter.rules(ring.grid()), Ok(grid.lease(ms(60_000))));
        own
    });
    assert_ne!(own[0], own[1]);
    assert_eq!(encounter.pool("player", Owner::NONE).unwrap_err().problem, Problem::UnknownOwner);
    assert_eq!(encounter.pool("chatter", players[0]).unwrap_err().problem, Problem::UnknownOwner);
}

#[test]
fn an_attack_says_all_that_an_ask_can() {
    let game = Game::new(&design(
        "pools.yard = { capacity = 9, slots = 4 }
         cooldowns = { a.time = '1s', b.time = '2s' }
         attacks.b = { pool = 'yard', cost = 2, cooldown = 'b', priority = '9s' }
         [attacks.a]
         pool = 'yard'
         cost = 5
         slots = [0, 2]
         cooldown = ['b', 'a']
         fallback = 'b'
         prefer = [2]
         near = 90
         priority = '-1.5s'
         renew = true
         lease = '3s'
         give_up_after = '4s'
         max_cost = 7",
    ));
    let [a, b] = ["a", "b"].map(|name| game.encounter.cooldown(name).unwrap());
    let first = Ask::new(game.encounter.pool("yard", Owner::NONE).unwrap()).cost(5);
    let first =
        first.slots(Slots::only(0) | Slots::only(2)).cooldown(b).cooldown(a).prefer(Slots::only(2)).near(0x4000);
    let first = first.priority(-1_500).renew(true).lease(ms(3_000)).give_up_after(ms(4_000)).max_cost(7);
    assert_eq!(game.ask("a"), first.fallback().cost(2).cooldown(b));
    assert_eq!(game.encounter.ask_alone(game.encounter.attack("A").unwrap(), Owner::NONE), first);
}

#[test]
fn squads_and_scoring_have_the_files_settings() {
    let mut game = Game::new(&design(SIEGE));
    let grunts = game.add_grunts(0..3);
    let (pool, eluded_after) = (PoolRules::slots(Slots::first(3)), ms(4_000).into());
    let rules = SquadRules { pool, size: 3, radius: 30.0, split: Split::SlotsPerEnemy, eluded_after };
    assert_eq!(game.encounter.squad(grunts).map(Squad::rules), Some(&rules));
    let sword = Scoring {
        view_above: 0.25,
        view_bonus: 3_000,
        best_range: 2.0,
        range_penalty: 500,
        max_range_penalty: 20_000,
        rest_bonus: 250,
        max_rest_bonus: 4_000,
        off_screen_cost: 1,
    };
    let scoring = |name| game.encounter.scoring(game.encounter.attack(name).unwrap());
    assert_eq!((scoring("cut"), scoring("jab")), (Some(&sword), None));
    assert_eq!(game.encounter.slots("grunts", "engage"), Ok(Slots::first(2)));

    let (other, taunt) = (game.add_grunts(3..5), game.encounter.attack("taunt").unwrap());
    let [first, second] = [grunts, other].map(|squad| game.encounter.ask(taunt, squad).pool());
    assert!(first != second && first.lane() == Lane::VOICE);
}

#[test]
fn a_squad_with_no_parent_has_no_line_and_one_with_a_parent_has_its_parents() {
    let mut game = Game::new(&design("squads.grunts.slots = 2"));
    let grunts = game.add_grunts(0..2);
    assert_eq!(game.encounter.squad(grunts).unwrap().rules().pool.grant, Grant::SpotOrRefuse);
    let mut game = Game::new(&design(SIEGE));
    let grunts = game.add_grunts(0..2);
    assert!(game.encounter.squad(grunts).unwrap().claim(&game.arbiter, agent(0), game.ask("burst")).is_waiting());
}

#[test]
fn a_difficulty_overrides_only_what_it_names() {
    let mut game = Game::new(&design(SIEGE));
    let (plain, plain_slam) = (game.rules("player"), game.ask("slam"));
    game.set_difficulty(Some("Easy"));
    assert_eq!(game.rules("player"), plain.gap_after_release(ms(100)));
    assert_eq!((game.rules("level").capacity, game.rules("archers").slots), (2, Slots::only(2)));
    game.set_difficulty(Some("hard"));
    assert_eq!(game.rules("player"), plain.capacity(5).order(Order::FirstCome));
    assert_eq!(game.encounter.slots("archers", "wall"), Ok(Slots::first(2) | Slots::only(3)));
    assert_eq!(game.encounter.cost(game.encounter.attack("slam").unwrap()), 2);
    assert_eq!(game.encounter.difficulty(), Some("hard"));
    game.set_difficulty(None);
    assert_eq!((game.rules("player"), game.ask("slam")), (plain, plain_slam));
    assert!(game.encounter.difficulties().eq(["easy", "hard"]));
}

#[test]
fn a_difficulty_changes_one_part_of_a_rule_or_turns_it_off() {
    let mut game = Game::new(&design(
        "pools.a = { capacity = 2, steal = { margin = '1s', after = '2s' } }
         difficulty.keen.pools.a.steal.margin = 0
         difficulty.tame.pools.a.steal = false",
    ));
    game.set_difficulty(Some("keen"));
    assert_eq!(game.rules("a"), PoolRules::budget(2).steal(0, ms(2_000)));
    game.set_difficulty(Some("tame"));
    assert_eq!(game.rules("a"), PoolRules::budget(2));
}

#[test]
fn an_attack_that_is_not_ready_gives_way_to_its_fallback() {
    for (difficulty, expected) in [(None, "slam"), (Some("easy"), "jab")] {
        let mut game = Game::new(&design(SIEGE));
        game.set_difficulty(difficulty);
        assert!(game.arbiter.request(agent(0), game.ask("slam")).is_waiting());
        game.arbiter.tick(FRAME);
        let ticket = game.arbiter.request(agent(0), game.ask("slam")).ticket().unwrap();
        assert_eq!(
            game.encounter.name(game.encounter.chosen(game.encounter.attack("slam").unwrap(), ticket)),
            expected
        );
    }
}

#[test]
fn a_removed_owner_leaves_no_pool_and_its_handle_stays_dead() {
    let mut game = Game::new(&design(SIEGE));
    let (spare, jab) = (game.arbiter.spare_pools(), game.encounter.attack("jab").unwrap());
    let (grunts, third) = (game.add_grunts(0..2), game.encounter.add_target(&mut game.arbiter).unwrap());
    for owner in [grunts, third] {
        game.encounter.remove(&mut game.arbiter, owner).unwrap();
    }
    assert_eq!(game.arbiter.spare_pools(), spare);

    let successors = [(); 2].map(|()| game.encounter.add_target(&mut game.arbiter).unwrap());
    assert_eq!(successors.map(Owner::index), [grunts.index(), third.index()]);
    for ask in [game.encounter.ask(jab, third), game.encounter.ask(Attack(99), successors[0])] {
        assert_eq!(game.arbiter.request(agent(5), ask), Status::Refused(Error::UnknownPool.into()));
    }
    assert_eq!(game.encounter.remove(&mut game.arbiter, third).unwrap_err().problem, Problem::UnknownOwner);
}

#[test]
fn explanations_and_tables_have_the_designers_names() {
    let mut game = Game::new(&design(SIEGE));
    for _ in 0..12 {
        for (index, attack) in [(0, "snipe"), (1, "snipe")] {
            let _ = game.arbiter.request(agent(index), game.ask(attack));
        }
        game.arbiter.tick(FRAME);
    }
    let obstacle = game.arbiter.explain(agent(1), Lane::ATTACK).unwrap_err();
    let why = "every acceptable slot is taken (pool archers #0), held by agent 0, for up to 59780 ms";
    assert_eq!(game.encounter.describe(obstacle).to_string(), why);
    let table = game.encounter.table(&game.arbiter, game.encounter.pool("level", Owner::NONE).unwrap()).to_string();
    let lines: Vec<_> = table.lines().collect();
    assert!(lines[0].starts_with("pool level: 1/5 in use"), "{table}");
    assert_eq!(lines[1], "   agent                 pool  state         ms  detail");
    assert_eq!(lines[2], "       0           archers #0  held         220  cost 1, slot tower");
    assert!(lines[3].ends_with(why), "{table}");

    let slam = game.encounter.ask_alone(game.encounter.attack("slam").unwrap(), game.players[1]);
    let _ = game.arbiter.request(agent(2), slam);
    game.arbiter.tick(FRAME);
    assert!(game.arbiter.holds(agent(2), slam.pool()));
    let cooling = game.encounter.describe(game.arbiter.would_grant(agent(3), slam).unwrap_err()).to_string();
    assert!(cooling.starts_with("a cooldown is running (cooldown slam)"), "{cooling}");

    let (grunts, stranger) = (game.add_grunts(4..6), game.arbiter.add_pool(PoolRules::budget(1)).unwrap());
    let grid = game.encounter.ring("melee", game.players[1]).unwrap().grid();
    let pools = [grid, game.encounter.squad(grunts).unwrap().pool_of(agent(4)).unwrap(), stranger];
    let names = pools.map(|pool| game.encounter.pool_name(pool).to_string());
    assert_eq!(names, ["melee grid #1", "grunts #2", &stranger.index().to_string()]);
}
