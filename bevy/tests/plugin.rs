//! The plugin in a headless app.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_combat_tokens::combat_tokens::{Agent, Ask, End, Grant, Pool, PoolRules};
use bevy_combat_tokens::{CombatPlugin, Ended, Fighter, Granted};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};

const ROOM: usize = 200;
const FRAME: Duration = Duration::from_millis(20);

type Combat = bevy_combat_tokens::Combat<ROOM, 4>;

struct Game(App);

impl Game {
    fn with(plugin: CombatPlugin<ROOM, 4>) -> Self {
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, plugin));
        // Bevy's first frame takes no time.
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME)).update();
        Self(app)
    }

    fn new(rules: PoolRules) -> (Self, Pool) {
        let mut game = Self::with(Combat::plugin());
        let pool = game.combat().add_pool(rules).unwrap();
        (game, pool)
    }

    fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    fn combat(&mut self) -> Mut<'_, Combat> {
        self.world().resource_mut()
    }

    fn fighter(&self, entity: Entity) -> &Fighter {
        self.0.world().get(entity).unwrap()
    }

    fn spawn(&mut self) -> (Entity, Agent) {
        let entity = self.world().spawn(Fighter::default()).id();
        (entity, self.fighter(entity).agent())
    }

    /// A new fighter that asks, and has been offered a ticket.
    fn offered(&mut self, pool: Pool) -> (Entity, Agent) {
        let (entity, agent) = self.spawn();
        assert!(self.combat().request(agent, Ask::new(pool)).is_waiting());
        assert_eq!(self.frame::<Granted>(), [Granted { entity, agent, pool }]);
        (entity, agent)
    }

    fn frame<M: Message>(&mut self) -> Vec<M> {
        self.0.update();
        self.world().resource_mut::<Messages<M>>().drain().collect()
    }
}

#[test]
fn each_way_to_lose_the_component_frees_the_ticket() {
    let losses: [fn(EntityWorldMut); 4] = [
        |entity| entity.despawn(),
        |mut entity| _ = entity.remove::<Fighter>(),
        |mut entity| _ = entity.insert(Fighter::default()),
        |mut entity| _ = entity.clear(),
    ];
    for lose in losses {
        let (mut game, pool) = Game::new(PoolRules::budget(1));
        let (entity, agent) = game.offered(pool);
        assert!(game.combat().holds(agent, pool));
        lose(game.world().entity_mut(entity));
        assert!(!game.combat().has_agent(agent));
        game.offered(pool);
    }
}

#[test]
fn a_replacement_and_a_clone_get_agents_of_their_own() {
    let (mut game, _) = Game::new(PoolRules::budget(1));
    let (original, first) = game.spawn();
    let clone = game.world().entity_mut(original).insert(Fighter::default()).clone_and_spawn();
    let agents = [first, game.fighter(original).agent(), game.fighter(clone).agent()];
    assert_eq!(agents.map(|agent| game.combat().entity(agent)), [None, Some(original), Some(clone)]);
    assert_eq!(game.combat().agents().count(), 2);
}

#[test]
fn a_target_takes_its_pool_along_and_its_attacker_is_told() {
    let (mut game, pool) = Game::new(PoolRules::budget(1));
    let (entity, agent) = game.offered(pool);
    game.0.add_observer(move |added: On<Add<Fighter>>, fighters: Query<&Fighter>, mut combat: ResMut<Combat>| {
        combat.set_owner(pool, Some(fighters.get(added.entity).unwrap().agent())).unwrap();
    });
    let (target, _) = game.spawn();
    game.world().despawn(target);
    game.0.update();
    assert_eq!(game.frame::<Ended>(), [Ended { entity, agent, pool, reason: End::PoolRemoved }]);
}

#[test]
fn a_message_names_a_despawned_fighter_and_not_its_successor() {
    let (mut game, pool) = Game::new(PoolRules::budget(1));
    let (entity, agent) = game.offered(pool);
    game.0.update();
    game.combat().remove_pool(pool).unwrap();
    game.world().despawn(entity);
    game.spawn();
    assert_eq!(game.frame::<Ended>(), [Ended { entity, agent, pool, reason: End::PoolRemoved }]);
}

#[test]
fn fighters_that_find_no_room_get_it_in_order_when_there_is_some() {
    static WARNINGS: AtomicUsize = AtomicUsize::new(0);
    let (mut game, pool) = Game::new(PoolRules::budget(1));
    let count = |_, _| _ = WARNINGS.fetch_add(1, Ordering::Relaxed);
    game.world().insert_resource(bevy_ecs::error::FallbackErrorHandler(count));
    let (fallen, _) = game.offered(pool);
    (1..ROOM).for_each(|_| _ = game.spawn());
    // The last tick's event names it, so its index is not free yet.
    game.world().despawn(fallen);
    let [(gone, _), (first, nobody), (second, _)] = [(); 3].map(|()| game.spawn());
    game.world().despawn(gone);
    assert!(!game.fighter(first).is_registered() && !game.combat().request(nobody, Ask::new(pool)).is_waiting());
    game.0.update();
    assert_eq!([first, second].map(|entity| game.fighter(entity).is_registered()), [true, false]);
    game.world().despawn(first);
    game.0.update();
    assert!(game.fighter(second).is_registered());
    assert_eq!((WARNINGS.load(Ordering::Relaxed), game.combat().agents().count()), (3, ROOM));
}

#[test]
fn a_full_arbiter_is_only_a_warning_by_default() {
    let (mut game, _) = Game::new(PoolRules::budget(1));
    (0..=ROOM).for_each(|_| _ = game.spawn());
    game.0.update();
    assert_eq!(game.combat().agents().count(), ROOM);
}

#[test]
fn the_tick_follows_game_time() {
    let (mut game, _) = Game::new(PoolRules::budget(1));
    let changes: [fn(&mut Time<Virtual>); 3] = [|_| {}, |time| time.set_relative_speed(0.5), |time| time.pause()];
    let times = changes.map(|change| {
        change(&mut game.world().resource_mut());
        game.0.update();
        game.combat().now()
    });
    assert_eq!(times, [FRAME, FRAME * 3 / 2, FRAME * 3 / 2]);
}

#[test]
fn in_a_fixed_schedule_it_ticks_by_the_fixed_step() {
    let mut game = Game::with(Combat::plugin().in_schedule(FixedPostUpdate));
    game.0.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(6))).update();
    assert_eq!(game.combat().now(), Duration::from_millis(18));
}

#[test]
fn parallel_systems_never_pass_the_cap() {
    static HELD: AtomicUsize = AtomicUsize::new(0);
    let (mut game, pool) = Game::new(PoolRules::budget(7).grant(Grant::SpotOrRefuse));
    let half = move |parity| {
        move |fighters: Query<&Fighter>, combat: Res<Combat>| {
            fighters.par_iter().for_each(|fighter| {
                if fighter.agent().index() % 2 == parity && combat.request(fighter.agent(), Ask::new(pool)).is_held() {
                    HELD.fetch_add(1, Ordering::Relaxed);
                }
            });
        }
    };
    game.world().spawn_batch(vec![Fighter::default(); ROOM]);
    // An ambiguity would mean that the two conflict, and so could not run at once.
    let settings = bevy_ecs::schedule::ScheduleBuildSettings {
        ambiguity_detection: bevy_ecs::schedule::LogLevel::Error,
        ..Default::default()
    };
    game.0
        .add_systems(Update, (half(0), half(1)))
        .edit_schedule(Update, |it| _ = it.set_build_settings(settings.clone()));
    game.0.update();
    assert_eq!((HELD.load(Ordering::Relaxed), game.combat().audit()), (7, Ok(())));
}

#[test]
fn a_loaded_game_gives_its_claims_to_new_entities() {
    let (mut game, pool) = Game::new(PoolRules::budget(1));
    let (_, agent) = game.offered(pool);
    let mut bytes = vec![0; game.combat().snapshot_size()];
    game.combat().save(&mut bytes).unwrap();

    let mut loaded = Game::with(Combat::plugin());
    loaded.world().spawn_empty();
    // Its agent has the saved one's id.
    let (leftover, _) = loaded.spawn();
    loaded.combat().restore(&bytes).unwrap();
    let entity = loaded.world().spawn(Fighter::resume(agent)).id();
    loaded.world().despawn(leftover);
    assert!(loaded.fighter(entity).agent() == agent && loaded.combat().holds(agent, pool));
    loaded.combat().revoke(agent);
    assert_eq!(loaded.frame::<Ended>(), [Ended { entity, agent, pool, reason: End::Revoked }]);
}

#[test]
#[should_panic = "plugin was already added"]
fn a_second_plugin_is_refused() {
    Game::with(Combat::plugin()).0.add_plugins(bevy_combat_tokens::Combat::<8, 8>::plugin());
}
