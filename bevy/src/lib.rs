//! A Bevy plugin for [`combat_tokens`], which decides which enemies may attack, flank or speak, and when.
//!
//! | Item | Is |
//! |---|---|
//! | [`Combat`] | The arbiter, as a resource. With `Res`, any number of systems may call it at once. |
//! | [`Fighter`] | A component that gives its entity an agent, until it is removed or despawned. |
//! | [`CombatPlugin`] | Ticks the arbiter on game time, in the set [`CombatTick`]. |
//! | [`Granted`], [`Ended`] | The tick's events, as messages that name the entity. |
//!
//! ```
//! use bevy_app::App;
//! use bevy_combat_tokens::Fighter;
//!
//! type Combat = bevy_combat_tokens::Combat<64, 8>; // room for 64 fighters and 8 pools
//!
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, Combat::plugin()));
//! let grunt = app.world_mut().spawn(Fighter::default()).id();
//! assert_eq!(app.world().resource::<Combat>().agents().count(), 1);
//! app.world_mut().despawn(grunt);
//! assert_eq!(app.world().resource::<Combat>().agents().count(), 0);
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod combat;
mod fighter;
mod plugin;

pub use combat::Combat;
pub use combat_tokens;
pub use fighter::Fighter;
pub use plugin::{CombatPlugin, CombatTick, Ended, Granted};
