//! With no window: a player cuts down 1,000 enemies, each replaced at once, in an arbiter that has room for 64.
//!
//! `cargo run --example respawn`

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_combat_tokens::combat_tokens::{Ask, Pool, PoolRules};
use bevy_combat_tokens::{Fighter, Granted};
use bevy_ecs::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};

type Combat = bevy_combat_tokens::Combat<64, 1>;

const ENEMIES: usize = 60;
const ATTACKERS: u16 = 3;
const SWING_FRAMES: u32 = 10;

#[derive(Resource)]
struct Melee(Pool);

#[derive(Component)]
struct Swinging {
    frames_left: u32,
}

#[derive(Resource, Default, Debug)]
struct Tally {
    respawns: u32,
    most_at_once: usize,
    highest_entity_index: u32,
}

fn begin(mut combat: ResMut<Combat>, mut commands: Commands) -> Result {
    commands.insert_resource(Melee(combat.add_pool(PoolRules::budget(ATTACKERS))?));
    commands.spawn_batch(vec![Fighter::default(); ENEMIES]);
    Ok(())
}

/// Each asks once, from any thread. The line remembers.
fn join_the_line(newcomers: Query<&Fighter, Added<Fighter>>, combat: Res<Combat>, melee: Res<Melee>) {
    newcomers.par_iter().for_each(|fighter| assert!(combat.request(fighter.agent(), Ask::new(melee.0)).is_waiting()));
}

fn start_swings(mut grants: MessageReader<Granted>, combat: Res<Combat>, mut commands: Commands) {
    for grant in grants.read().filter(|grant| combat.holds(grant.agent, grant.pool)) {
        commands.entity(grant.entity).insert(Swinging { frames_left: SWING_FRAMES });
    }
}

/// The player kills each at the end of its swing. Nothing releases the ticket: the despawn does.
fn parry(mut attackers: Query<(Entity, &mut Swinging)>, mut tally: ResMut<Tally>, mut commands: Commands) {
    tally.most_at_once = tally.most_at_once.max(attackers.iter().len());
    for (entity, mut swing) in &mut attackers {
        swing.frames_left -= 1;
        if swing.frames_left == 0 {
            commands.entity(entity).despawn();
            let heir = commands.spawn(Fighter::default()).id();
            tally.respawns += 1;
            tally.highest_entity_index = tally.highest_entity_index.max(heir.index_u32());
        }
    }
}

fn main() {
    let mut app = App::new();
    app.add_plugins((TaskPoolPlugin::default(), TimePlugin, Combat::plugin()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)))
        .init_resource::<Tally>()
        .add_systems(Startup, begin)
        .add_systems(Update, (start_swings, parry, join_the_line).chain());
    (0..3_400).for_each(|_| app.update());

    let (tally, combat) = (app.world().resource::<Tally>(), app.world().resource::<Combat>());
    println!("{tally:?}");
    assert!(tally.respawns >= 1_000 && tally.most_at_once == usize::from(ATTACKERS));
    assert_eq!((combat.agents().count(), combat.audit()), (ENEMIES, Ok(())));
}
