//! A reload or a change of difficulty in mid-fight is all or nothing, and loses nothing.

use std::time::Duration;

use combat_tokens::encounter::{Owner, Problem};
use combat_tokens::kit::KitError;
use combat_tokens::{Agent, Error, Grant, Lane, PoolRules, Refusal, Slots, Status};

use crate::siege::Siege;
use crate::{FRAME, Game, SIEGE, agent, design, edited, ms};

/// Each enemy's ticket or wait, in the two lanes that it uses.
fn claims(game: &Game) -> Vec<Status> {
    (0..16)
        .flat_map(|index| [Lane::ATTACK, Lane::POSITION].map(|lane| game.arbiter.status(agent(index), lane)))
        .collect()
}

/// Who waits in each lane, and since when.
fn waits(game: &Game) -> Vec<(Agent, Lane, Duration)> {
    let roots = game.arbiter.pools().filter(|&pool| game.arbiter.parent(pool) == Ok(None));
    let waiters = roots.flat_map(|root| game.arbiter.waiters(root));
    waiters.map(|waiter| (waiter.agent, waiter.pool.lane(), game.arbiter.now() - waiter.waited)).collect()
}

#[test]
fn two_players_lose_nothing_to_reloads_at_random_moments() {
    // Each file has what the others add, since a reload takes nothing away.
    let added = "\n[pools.aardvarks]\nparent = 'player'\ncapacity = 1\n[cooldowns.a]\ntime = '1s'\n[rings.a]\n\
                 [attacks.a]\npool = 'aardvarks'\ncooldown = 'a'";
    let good = [
        SIEGE.to_string(),
        edited("capacity = 5\nlease = \"1min\"", "capacity = 3\nlease = '30s'\ngrant = 'spot_or_queue'"),
        edited("[\"wall\", \"wall\", \"tower\"]", "['tower', 'tower', 'wall']"),
        edited("[\"engage\", \"engage\", \"grenade\"]", "['grenade', 'engage']\nreissue = '100ms'"),
        edited("cost = 3\ncooldown = \"slam\"", "cost = 2\ncooldown = ['grenade', 'slam']"),
        edited("attacks = { capacity = 3 }", "attacks = { capacity = 2, refill = '50ms' }"),
    ]
    .map(|text| design(&(text + added)));
    let bad = [
        edited("positions = 6", "positions = 5") + added,
        edited("lane = \"voice\"", "lane = 'position'").replace("capacity = 5", "capacity = 4") + added,
        edited("[attacks.taunt]", "[attacks.jeer]") + added,
    ]
    .map(|text| design(&text));

    for seed in 0..3 {
        let (mut siege, mut dice, mut kept) = (Siege::new(), fastrand::Rng::with_seed(seed), 0);
        for _ in 0..600 {
            // Before the enemies' calls, offers are out. After them, the calls have yet to be taken in.
            let (before, changes_after_calls) = (waits(&siege.game), dice.bool());
            let change = |game: &mut Game, dice: &mut fastrand::Rng| {
                let (roll, claimed) = (dice.u8(..40), claims(game));
                match roll {
                    0 | 1 => game.encounter.load(&mut game.arbiter, &good[dice.usize(..good.len())]).unwrap(),
                    2 | 3 => game.set_difficulty(dice.choice([None, Some("easy"), Some("hard")]).unwrap()),
                    4 => {
                        let state = game.state();
                        let error = game.encounter.load(&mut game.arbiter, &bad[dice.usize(..bad.len())]).unwrap_err();
                        assert!(error.problem == Problem::NeedsRestart && game.state() == state, "{error}");
                    }
                    _ => return false,
                }
                assert_eq!((claims(game), game.arbiter.audit()), (claimed, Ok(())), "seed {seed}");
                true
            };
            let mut changed = !changes_after_calls && change(&mut siege.game, &mut dice);
            siege.think();
            changed |= changes_after_calls && change(&mut siege.game, &mut dice);
            siege.tick();

            let after = waits(&siege.game);
            for (agent, lane, since) in before.into_iter().filter(|_| changed) {
                let has_turn = || match siege.game.arbiter.explain(agent, lane) {
                    Ok(_) => true,
                    Err(obstacle) => obstacle.reason == Refusal::Offered,
                };
                assert!(after.contains(&(agent, lane, since)) || has_turn(), "seed {seed}: {agent:?} lost its place");
                kept += 1;
            }
        }
        assert!(kept > 200 && siege.enemies.iter().all(|enemy| enemy.turns > 0), "seed {seed}");
    }
}

#[test]
fn the_line_keeps_its_order_when_everyones_terms_change() {
    let file = |cost| design(&format!("pools.a.capacity = {cost}\nattacks.a = {{ pool = 'a', cost = {cost} }}"));
    let (mut game, arrivals) = (Game::new(&file(1)), [7, 3, 9, 0, 5]);
    for index in arrivals {
        assert!(game.arbiter.request(agent(index), game.ask("a")).is_waiting());
        game.arbiter.tick(FRAME);
    }
    let mut turns = Vec::new();
    for cost in 2..7 {
        game.encounter.load(&mut game.arbiter, &file(cost)).unwrap();
        let waiting = || arrivals.into_iter().filter(|index| !turns.contains(index));
        waiting().for_each(|index| assert!(game.arbiter.request(agent(index), game.ask("a")).is_waiting()));
        game.arbiter.tick(FRAME);
        let granted = waiting().find(|&index| game.arbiter.holds(agent(index), Lane::ATTACK)).unwrap();
        game.arbiter.release(agent(granted), Lane::ATTACK);
        turns.push(granted);
    }
    assert_eq!(turns, arrivals);
}

#[test]
fn the_same_file_again_changes_nothing() {
    let mut siege = Siege::new();
    siege.game.add_grunts([15]);
    siege.play(30);
    let before = siege.game.state();
    siege.game.encounter.load(&mut siege.game.arbiter, &design(SIEGE)).unwrap();
    siege.game.set_difficulty(None);
    assert_eq!(siege.game.arbiter.state_hash(), before.0);
}

#[test]
fn a_reload_reaches_every_target_ring_and_squad_and_keeps_the_difficulty() {
    let mut game = Game::new(&design(SIEGE));
    let (grunts, jab) = (game.add_grunts(0..3), game.encounter.attack("jab").unwrap());
    game.set_difficulty(Some("hard"));
    let text =
        edited("capacity = 8", "capacity = 20").replace("\"engage\", \"engage\", \"grenade\"", "'grenade', 'engage'");
    let text = text + "\n[pools.aaa]\nparent = 'player'\ncapacity = 7\n[attacks.aaa]\npool = 'aaa'";
    game.encounter.load(&mut game.arbiter, &design(&text)).unwrap();

    assert_eq!((game.encounter.name(jab), game.rules("level").capacity), ("jab", 9));
    for player in game.players {
        let grid = game.arbiter.rules(game.encounter.ring("melee", player).unwrap().grid()).unwrap();
        assert_eq!((grid.capacity, grid.slots), (20, Slots::first(6)));
        let added = game.encounter.ask(game.encounter.attack("aaa").unwrap(), player).pool();
        assert_eq!(game.arbiter.parent(added), Ok(game.encounter.pool("player", player).ok()));
    }
    let slots = game.arbiter.rules(game.encounter.squad(grunts).unwrap().pool_of(agent(0)).unwrap()).unwrap().slots;
    assert_eq!(
        (slots, game.encounter.slots("grunts", "grenade")),
        (Slots::only(0) | Slots::only(2), Ok(Slots::only(2)))
    );
}

#[test]
fn a_holder_whose_attack_changed_keeps_its_ticket_on_the_old_terms() {
    let mut game = Game::new(&design(SIEGE));
    let _ = game.arbiter.request(agent(0), game.ask("slam"));
    game.arbiter.tick(FRAME);
    let ticket = game.arbiter.request(agent(0), game.ask("slam")).ticket().unwrap();
    game.set_difficulty(Some("hard"));
    assert_eq!(game.arbiter.request(agent(0), game.ask("slam")), Status::Refused(Refusal::Busy));
    assert!(game.arbiter.holds(agent(0), ticket));
    assert_eq!(game.arbiter.switch(agent(0), game.ask("slam")).ticket().map(|ticket| ticket.cost), Some(2));
}

#[test]
fn a_reload_that_the_arbiter_would_refuse_part_way_changes_nothing() {
    let retuned = edited("capacity = 5\nlease", "capacity = 4\nlease").replace("time = \"2s\"", "time = '9s'");
    let under_archers = retuned.clone() + "\n[pools.below]\nparent = 'archers'\ncapacity = 1";
    let many = retuned.clone() + &(0..7).map(|at| format!("\n[rings.r{at}]")).collect::<String>();
    let refused = |error| Problem::Refused(KitError::Arbiter(error));
    type Meddle = fn(&mut Game, combat_tokens::Pool);
    let cases: [(Meddle, &str, Problem); 5] = [
        (|game, archers| game.arbiter.remove_pool(archers).unwrap(), &retuned, refused(Error::UnknownPool)),
        (
            |game, archers| game.arbiter.set_bypass(archers, true).unwrap(),
            &under_archers,
            refused(Error::BypassedParent),
        ),
        (
            |game, archers| game.arbiter.set_rules(archers, PoolRules::budget(1)).unwrap(),
            &retuned,
            Problem::NeedsRestart,
        ),
        (|_, _| {}, &many, refused(Error::PoolTableFull)),
        (
            |game, _| game.set_difficulty(Some("easy")),
            &retuned.replace("difficulty.easy", "difficulty.mild"),
            Problem::UnknownName,
        ),
    ];
    for (meddle, text, problem) in cases {
        let mut game = Game::new(&design(SIEGE));
        let archers = game.encounter.pool("archers", game.players[1]).unwrap();
        meddle(&mut game, archers);
        let before = game.state();
        assert_eq!(game.encounter.load(&mut game.arbiter, &design(text)).unwrap_err().problem, problem);
        assert!(game.state() == before, "{problem:?}");
    }
}

#[test]
fn slots_may_gain_names_in_a_reload_and_not_lose_them() {
    let [numbered, named] = ["2", "['left', 'right']"].map(|slots| design(&format!("pools.a.slots = {slots}")));
    let mut game = Game::new(&numbered);
    game.encounter.load(&mut game.arbiter, &named).unwrap();
    assert_eq!(game.encounter.load(&mut game.arbiter, &numbered).unwrap_err().problem, Problem::NeedsRestart);
}

#[test]
fn a_reload_replaces_what_the_game_set_by_hand() {
    let mut game = Game::new(&design(SIEGE));
    let level = game.encounter.pool("level", Owner::NONE).unwrap();
    game.arbiter.set_rules(level, PoolRules::budget(1).grant(Grant::SpotOrQueue)).unwrap();
    game.set_difficulty(None);
    assert_eq!(game.rules("level"), PoolRules::budget(5).lease(ms(60_000)));
}
