//! The component that gives an entity an agent, and the hooks that keep the two in step.

use alloc::collections::VecDeque;
use alloc::format;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use combat_tokens::Agent;

use crate::Combat;

/// Beyond any arbiter's indices, so that every call refuses it.
const NOBODY: Agent = Agent::new(u32::MAX, 0);

/// Gives its entity an agent, from when it is inserted until it is removed, replaced or despawned.
///
/// If the arbiter is full, the plugin warns, and registers it after the first tick that leaves room.
/// A clone of the entity gets an agent of its own.
#[derive(Component, Clone, Debug)]
pub struct Fighter {
    agent: Agent,
    /// The agent is from a saved game, and is yet to be given to this entity.
    resumes: bool,
}

impl Default for Fighter {
    fn default() -> Self {
        Self { agent: NOBODY, resumes: false }
    }
}

impl Fighter {
    /// For a loaded game: takes over an agent of the restored arbiter, with its claims.
    ///
    /// If that agent is gone, the fighter gets a new one.
    pub fn resume(agent: Agent) -> Self {
        Self { agent, resumes: true }
    }

    /// What to pass to the arbiter's calls. Until the fighter is registered, they refuse it.
    #[inline]
    pub fn agent(&self) -> Agent {
        self.agent
    }

    /// False while it waits for room in a full arbiter.
    pub fn is_registered(&self) -> bool {
        self.agent != NOBODY && !self.resumes
    }
}

/// The fighters that found the arbiter full, oldest first.
#[derive(Resource, Default)]
pub(crate) struct Unregistered(pub VecDeque<Entity>);

/// Whether the entity has an agent afterwards.
fn register<const A: usize, const P: usize, const L: usize>(world: &mut DeferredWorld, entity: Entity) -> bool {
    let Some(Fighter { agent, resumes }) = world.get(entity).cloned() else { return false };
    let (mut combat, key) = (world.resource_mut::<Combat<A, P, L>>(), entity.to_bits());
    let is_its_own = combat.has_agent(agent) && combat.key_of(agent) == Some(key);
    let keeps_agent = is_its_own || resumes && combat.set_key(agent, key).is_ok();
    let agent = if keeps_agent { agent } else { combat.spawn_agent(key).unwrap_or(NOBODY) };
    if let Some(mut fighter) = world.get_mut(entity) {
        *fighter = Fighter { agent, resumes: false };
    }
    agent != NOBODY
}

/// It runs on `Add`, so that observers of that see the agent, and again on `Insert`, which covers a replacement.
pub(crate) fn arrive<const A: usize, const P: usize, const L: usize>(
    mut world: DeferredWorld,
    HookContext { entity, .. }: HookContext,
) {
    if world.resource::<Unregistered>().0.back() != Some(&entity) && !register::<A, P, L>(&mut world, entity) {
        world.resource_mut::<Unregistered>().0.push_back(entity);
        let warning = BevyError::warning(format!("{entity} waits for an agent: all {A} of the arbiter's are taken"));
        world.commands().queue(|_: &mut World| Err::<(), _>(warning));
    }
}

pub(crate) fn leave<const A: usize, const P: usize, const L: usize>(
    mut world: DeferredWorld,
    HookContext { entity, .. }: HookContext,
) {
    let agent = world.get(entity).map_or(NOBODY, Fighter::agent);
    let mut combat = world.resource_mut::<Combat<A, P, L>>();
    // After a restore, the same agent may be another entity's.
    if combat.entity(agent) != Some(entity) || combat.remove_agent(agent).is_err() {
        world.resource_mut::<Unregistered>().0.retain(|&waiting| waiting != entity);
    }
}

pub(crate) fn register_waiting<const A: usize, const P: usize, const L: usize>(world: &mut World) {
    while let Some(&entity) = world.resource::<Unregistered>().0.front()
        && register::<A, P, L>(&mut world.into(), entity)
    {
        world.resource_mut::<Unregistered>().0.pop_front();
    }
}
