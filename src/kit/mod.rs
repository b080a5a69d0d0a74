//! Ready-made systems, built on the public core. None has grant logic of its own.
//!
//! | System | Start at |
//! |---|---|
//! | Half-Life's squads | [`Squad`] |
//! | One bark at a time | [`talk_gate`] |
//! | Kingdoms of Amalur's ring of attackers | [`Ring`] |
//! | Flank claims for planners | [`Flanks`] |
//! | Behaviour-tree nodes | [`TreeNodes`] |
//! | Priority from view, range and rest | [`Scoring`] |
//!
//! Each is a fixed-size value with no pointers, kept beside the arbiter and always used with that one. Calls that take
//! `&` to the arbiter are lock-free, and are for parallel jobs. Save each kit at the same moment as its arbiter.

mod bearing;
mod cap;
mod error;
mod flanks;
pub(crate) mod retune;
mod ring;
mod save;
mod score;
mod squad;
mod talk;
mod tree;

pub use bearing::Bearing;
pub use error::KitError;
pub use flanks::Flanks;
pub use ring::{Launch, Ring, RingRules};
pub use score::Scoring;
pub use squad::{Enemy, HalfLifeSlots, Recruit, Sighting, Split, Squad, SquadRules};
pub use talk::talk_gate;
pub use tree::{NodeStatus, TreeNodes};
