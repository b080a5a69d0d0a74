//! The plugin, the tick and its messages.

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::Time;
use combat_tokens::{Agent, End, Event, Pool};

use crate::fighter::{Unregistered, arrive, leave, register_waiting};
use crate::{Combat, Fighter};

/// Adds [`Combat`], registers each [`Fighter`], and ticks in `PostUpdate`. [`Combat::plugin`] makes one.
///
/// An app has one. It needs Bevy's `TimePlugin`, and must be added before any fighter is spawned.
#[derive(Debug)]
pub struct CombatPlugin<const AGENTS: usize, const POOLS: usize, const LANES: usize = 3> {
    schedule: InternedScheduleLabel,
}

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> Default for CombatPlugin<AGENTS, POOLS, LANES> {
    fn default() -> Self {
        Self { schedule: PostUpdate.intern() }
    }
}

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> CombatPlugin<AGENTS, POOLS, LANES> {
    /// Ticks in another schedule, by its clock. Use `FixedPostUpdate` if enemies think in `FixedUpdate`.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl<const A: usize, const P: usize, const L: usize> Plugin for CombatPlugin<A, P, L> {
    fn build(&self, app: &mut App) {
        app.init_resource::<Combat<A, P, L>>()
            .init_resource::<Unregistered>()
            .add_message::<Granted>()
            .add_message::<Ended>()
            .add_systems(self.schedule, tick::<A, P, L>.in_set(CombatTick));
        let hooks = app.world_mut().register_component_hooks::<Fighter>();
        hooks.on_add(arrive::<A, P, L>).on_insert(arrive::<A, P, L>).on_discard(leave::<A, P, L>);
    }

    /// Without the sizes, so that Bevy refuses a second plugin whatever its own are.
    fn name(&self) -> &str {
        "bevy_combat_tokens::CombatPlugin"
    }
}

/// The system that ticks the arbiter and writes its messages. Order against it, or give it a run condition.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct CombatTick;

/// A fighter that waited has an offer, which `holds` or `request` takes. Or it has the follow-up that it waited for.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Granted {
    /// The fighter. It may have been despawned since the tick.
    pub entity: Entity,
    /// Its agent.
    pub agent: Agent,
    /// The pool that it asked.
    pub pool: Pool,
}

/// A fighter's ticket or place in line was taken away.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ended {
    /// The fighter. It may have been despawned.
    pub entity: Entity,
    /// Its agent.
    pub agent: Agent,
    /// The pool that it asked, which may be gone by now.
    pub pool: Pool,
    /// Why.
    pub reason: End,
}

fn tick<const A: usize, const P: usize, const L: usize>(
    mut combat: ResMut<Combat<A, P, L>>,
    time: Res<Time>,
    unregistered: Res<Unregistered>,
    mut grants: MessageWriter<Granted>,
    mut ends: MessageWriter<Ended>,
    mut commands: Commands,
) {
    combat.tick(time.delta());
    for event in combat.events() {
        let (Event::Granted { agent, .. } | Event::Ended { agent, .. }) = event;
        let Some(entity) = combat.entity(agent) else { continue };
        match event {
            Event::Granted { pool, .. } => _ = grants.write(Granted { entity, agent, pool }),
            Event::Ended { pool, reason, .. } => _ = ends.write(Ended { entity, agent, pool, reason }),
        }
    }
    if !unregistered.0.is_empty() {
        commands.queue(register_waiting::<A, P, L>);
    }
}
