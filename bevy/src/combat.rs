//! The arbiter as a resource.

use alloc::boxed::Box;
use core::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use combat_tokens::{Agent, Arbiter};

use crate::CombatPlugin;

/// An [`Arbiter`] with room for `AGENTS` fighters at once, and `POOLS` pools and cooldowns. Name it once, with `type`.
///
/// Calls that take `&self`, such as `request`, need only `Res`. Those that change the rules need `ResMut`.
#[derive(Resource, Debug)]
pub struct Combat<const AGENTS: usize, const POOLS: usize, const LANES: usize = 3>(Box<Arbiter<AGENTS, POOLS, LANES>>);

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> Combat<AGENTS, POOLS, LANES> {
    /// The plugin that adds this resource.
    pub fn plugin() -> CombatPlugin<AGENTS, POOLS, LANES> {
        CombatPlugin::default()
    }

    /// The entity of a [`Fighter`](crate::Fighter)'s agent, for the answers of queries such as `holders`.
    pub fn entity(&self, agent: Agent) -> Option<Entity> {
        self.key_of(agent).and_then(Entity::try_from_bits)
    }
}

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> Default for Combat<AGENTS, POOLS, LANES> {
    fn default() -> Self {
        Self(Arbiter::boxed())
    }
}

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> Deref for Combat<AGENTS, POOLS, LANES> {
    type Target = Arbiter<AGENTS, POOLS, LANES>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<const AGENTS: usize, const POOLS: usize, const LANES: usize> DerefMut for Combat<AGENTS, POOLS, LANES> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
