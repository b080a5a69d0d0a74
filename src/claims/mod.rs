//! The calls that jobs make through `&self`, and the logic of fitting, drawing and refunding that the tick shares.
//!
//! A call takes effect in one swap of the row's claim word. On the spot it first draws on each pool, leaf first, and
//! rolls back if a pool or the swap fails. So a pool's count is never below its live leases, and it cannot overflow.

pub(crate) mod attempt;
pub(crate) mod block;
mod cooldown;
mod draw;
mod end;
pub(crate) mod fit;
mod lease;
mod pacing;
mod request;
mod shortcuts;
mod shove;
mod wind_up;
