//! What the plugin adds to a frame, against the same app with an arbiter that is wired by hand and sends no messages.
//!
//! `cargo bench`. The two apps take turns in one process, on one thread, and must end with the same holders.

use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_combat_tokens::Fighter;
use bevy_combat_tokens::combat_tokens::{Agent, Ask, Pool, PoolRules};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};

type Combat = bevy_combat_tokens::Combat<100_000, 20_000, 1>;

const GROUP: u32 = 5;
const ROUNDS: usize = 41;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Game {
    /// Two in each pool hold a ticket for good, the others wait, and nobody calls.
    Still,
    /// Two attackers in each pool. Waiters ask every frame.
    Plain,
}

#[derive(Component)]
struct Enemy {
    agent: Agent,
    pool: Pool,
    frames_left: u32,
}

fn think(mut enemies: Query<&mut Enemy>, combat: Res<Combat>) {
    for mut enemy in &mut enemies {
        if enemy.frames_left > 0 {
            enemy.frames_left -= 1;
            if enemy.frames_left == 0 {
                combat.release(enemy.agent, enemy.pool);
            }
        } else if combat.request(enemy.agent, Ask::new(enemy.pool)).is_held() {
            enemy.frames_left = 30 + enemy.agent.index() * 7 % 60;
        }
    }
}

fn app(game: Game, agents: u32, has_plugin: bool) -> App {
    let mut app = App::new();
    app.add_plugins(TimePlugin).insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(16_666_667)));
    if has_plugin {
        app.add_plugins(Combat::plugin());
    } else {
        let tick = |mut combat: ResMut<Combat>, time: Res<Time>| combat.tick(time.delta());
        app.init_resource::<Combat>().add_systems(PostUpdate, tick);
    }
    let world = app.world_mut();
    for _ in 0..agents / GROUP {
        let pool = world.resource_mut::<Combat>().add_pool(PoolRules::budget(2).lease(Duration::MAX)).unwrap();
        for _ in 0..GROUP {
            let mut entity = world.spawn(Fighter::default());
            let agent = match entity.get::<Fighter>().filter(|fighter| fighter.is_registered()) {
                Some(fighter) => fighter.agent(),
                None => entity.resource_mut::<Combat>().spawn_agent(0).unwrap(),
            };
            entity.insert(Enemy { agent, pool, frames_left: 0 });
        }
    }
    for _ in 0..2 {
        app.world_mut().run_system_cached(think).unwrap();
        app.update();
    }
    if game == Game::Plain {
        app.add_systems(Update, think);
    }
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    app
}

fn micros_a_frame(app: &mut App, frames: u32) -> f64 {
    let start = Instant::now();
    (0..frames).for_each(|_| app.update());
    start.elapsed().as_secs_f64() * 1e6 / f64::from(frames)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    println!("| Game | Agents | By hand | The plugin adds | Ratio |\n|---|---|---|---|---|");
    for game in [Game::Still, Game::Plain] {
        for agents in [1_000, 10_000, 100_000] {
            let mut apps = [false, true].map(|has_plugin| app(game, agents, has_plugin));
            let frames = if game == Game::Still { 500 } else { 500_000 / agents };
            let mut round = |frames| apps.each_mut().map(|app| micros_a_frame(app, frames));
            round(300);
            let times = [(); ROUNDS].map(|()| round(frames));
            let of = |figure: fn(f64, f64) -> f64| median(times.iter().map(|&[hand, plugin]| figure(hand, plugin)));
            let (by_hand, added) = (of(|hand, _| hand), of(|hand, plugin| plugin - hand));
            let ratio = of(|hand, plugin| plugin / hand);
            println!("| {game:?} | {agents} | {by_hand:.1} µs | {added:.2} µs | {ratio:.2} |");

            // The state hash would differ, since only the plugin's keys are entities.
            let [hand, plugin] = apps.map(|app| {
                let combat = app.world().resource::<Combat>();
                Vec::from_iter(combat.pools().flat_map(|pool| combat.holders(pool)))
            });
            assert!(hand == plugin && hand.len() > agents as usize / 3);
        }
    }
}
