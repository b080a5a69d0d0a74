//! Decides which enemies in a game may attack, flank or speak, and when.

#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod claims;
mod inspect;
pub mod kit;
#[cfg(doctest)]
mod manual;
#[cfg(feature = "serde")]
mod rules_file;
mod setup;
mod snapshot;
mod state;
mod tick;
mod types;

pub use inspect::audit::Broken;
pub use inspect::explain::Obstacle;
pub use inspect::members::{Holder, Waiter};
pub use inspect::stats::{AgentStats, Availability, PoolStats};
pub use snapshot::frame::SnapshotError;
pub use state::log::{Change, Transition};
pub use state::storage::{Borrowed, Inline, Placed, Sizes, Storage, StorageMut};
pub use state::tables::{Arbiter, ArbiterIn, View};
pub use types::ask::Ask;
pub use types::error::Error;
pub use types::handle::{Agent, Cooldown, Lane, Pool, Slots, Ticket, Which};
pub use types::rules::{Gaps, Grant, LookAhead, Order, PoolRules, Pressure, Scope, Shove, Steal};
pub use types::status::{End, Event, Outcome, Refusal, Status};
pub use types::time::{Delay, Span};
