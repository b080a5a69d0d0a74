//! Decides which enemies in a game may attack, flank or speak, and when.
//!
//! Five enemies, one player, and at most two may attack. An [`Arbiter`] owns that rule. Agents ask, act while they hold
//! a ticket, and give it back. They never learn the policy, so a change of [`PoolRules`] turns the same agents into a
//! duel, a pack or a boss fight.
//!
//! ```
//! use combat_tokens::{Agent, Arbiter, Ask, PoolRules};
//! use core::time::Duration;
//!
//! let mut arbiter = Arbiter::<64, 8>::new(); // room for 64 entity indices and 8 pools
//! let player = arbiter.add_pool(PoolRules::budget(2))?;
//! let grunts = [0, 1, 2].map(|index| Agent::new(index, 0));
//! for grunt in grunts {
//!     arbiter.add_agent(grunt)?;
//!     assert!(arbiter.request(grunt, Ask::new(player)).is_waiting());
//! }
//! arbiter.tick(Duration::from_millis(16));
//!
//! let attacking = grunts.map(|grunt| arbiter.request(grunt, Ask::new(player)).is_held());
//! assert_eq!(attacking, [true, true, false]); // the third circles, or takes cover
//!
//! arbiter.release(grunts[0], player);
//! arbiter.tick(Duration::from_millis(16));
//! assert!(arbiter.holds(grunts[2], player));
//! # Ok::<(), combat_tokens::Error>(())
//! ```
//!
//! # The words
//!
//! | Word | Meaning |
//! |---|---|
//! | line | The agents that wait for a [`Pool`]. |
//! | offer | Room that a tick sets aside for a waiter. Its next `request` or `holds` takes it, and its *turn* starts. |
//! | lease | How long a [`Ticket`] lasts if nobody releases it. |
//! | claim | An agent's place in line, offer or ticket. It has at most one in each [`Lane`]. |
//! | choice | An [`Ask`]'s first terms, or one of its fallbacks. |
//! | on the spot | In the call, and not at the next tick: see [`Grant`]. |
//! | tree, path | Pools that nest under one root; a pool and all above it. |
//! | pool table | The arbiter's room for pools and cooldowns, at one *row* each. |
//!
//! # The real-time contract
//!
//! - No call allocates, takes a lock or panics, on any input. Bad input gets a typed reason and changes nothing.
//! - Sizes are fixed when the arbiter is built. A full pool table is an [`Error`]; lines and events cannot fill up.
//! - Methods that take `&self` may be called from any number of jobs at once. The rest run between the jobs.
//! - A repeated request costs a few instructions, and a tick costs only what changed or fell due.
//!
//! # Where to look
//!
//! Every method is on [`ArbiterIn`], of which [`Arbiter`] and [`View`] are aliases.
//!
//! | To | Call |
//! |---|---|
//! | act, from a job | [`request`](ArbiterIn::request), [`holds`](ArbiterIn::holds), [`release`](ArbiterIn::release), [`switch`](ArbiterIn::switch), [`lock`](ArbiterIn::lock), [`refresh`](ArbiterIn::refresh), [`revoke`](ArbiterIn::revoke), [`shove`](ArbiterIn::shove) |
//! | end a frame | [`tick`](ArbiterIn::tick), then [`events`](ArbiterIn::events) |
//! | spawn and despawn | [`add_agent`](ArbiterIn::add_agent) or [`spawn_agent`](ArbiterIn::spawn_agent), [`remove_agent`](ArbiterIn::remove_agent), [`sweep`](ArbiterIn::sweep) |
//! | set the rules | [`add_pool`](ArbiterIn::add_pool), [`add_child`](ArbiterIn::add_child), [`add_crossing`](ArbiterIn::add_crossing), [`add_cooldown`](ArbiterIn::add_cooldown), [`set_rules`](ArbiterIn::set_rules) |
//! | direct a fight | [`set_capacity`](ArbiterIn::set_capacity), [`shut`](ArbiterIn::shut), [`revoke_pool`](ArbiterIn::revoke_pool), [`clear_line`](ArbiterIn::clear_line), [`move_pool`](ArbiterIn::move_pool), [`merge_pools`](ArbiterIn::merge_pools), [`is_short`](ArbiterIn::is_short) |
//! | plan and debug | [`would_grant`](ArbiterIn::would_grant), [`explain`](ArbiterIn::explain), [`table`](ArbiterIn::table), [`audit`](ArbiterIn::audit) |
//! | save and roll back | [`save`](ArbiterIn::save), [`restore`](ArbiterIn::restore), [`copy_from`](ArbiterIn::copy_from), [`state_hash`](ArbiterIn::state_hash) |
//! | use squads, rings, flanks or behaviour trees | [`kit`] |
//!
//! # Features
//!
//! The crate is always `no_std`. `alloc` adds `Arbiter::boxed`, and `serde` reads designers' files: one pool's
//! rules, or a whole fight's with the `encounter` module.

#![no_std]

#[cfg(any(feature = "alloc", test))]
extern crate alloc;

mod api;
mod arbiter;
mod calls;
mod clock;
#[cfg(feature = "serde")]
pub mod encounter;
mod envelope;
mod fight;
mod fit;
mod history;
mod inspect;
pub mod kit;
mod lines;
mod log;
#[cfg(all(doctest, feature = "serde"))]
mod manual;
mod pools;
mod rows;
mod rules;
#[cfg(feature = "serde")]
mod rules_file;
mod shape;
mod snapshot;
mod store;
mod tick;
mod why;

pub use api::ask::Ask;
pub use api::error::Error;
pub use api::handle::{Agent, Cooldown, Lane, Pool, Slots, Ticket, Which};
pub use api::inherit::Setting;
pub use api::rules::{Gaps, Grant, LookAhead, Order, PoolRules, Pressure, Scope, Shove, Steal};
pub use api::status::{End, Event, Outcome, Refusal, Status};
pub use api::time::{Delay, Span};
pub use arbiter::{Arbiter, ArbiterIn, View};
pub use envelope::SnapshotError;
pub use history::{Change, Transition};
pub use inspect::audit::Broken;
pub use inspect::explain::Obstacle;
pub use inspect::members::{Holder, Waiter};
pub use inspect::stats::{AgentStats, Availability, PoolStats};
pub use store::extent::Sizes;
pub use store::storage::{Borrowed, Inline, Placed, Storage, StorageMut};
