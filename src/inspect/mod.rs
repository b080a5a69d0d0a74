//! The answers to queries. Nothing here changes anything.
//!
//! A pool that grants at the tick answers as of the last tick, so that its answers do not depend on call order.

pub(crate) mod audit;
pub(crate) mod explain;
pub(crate) mod members;
pub(crate) mod stats;
pub(crate) mod table;
