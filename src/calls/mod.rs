//! What jobs do through `&self`. A call takes effect in one swap of the row's claim word, and leaves a mark for the tick.
//!
//! With a pool that grants at the tick, that is all, which is why the order of calls cannot matter.

pub(crate) mod answer;
pub(crate) mod ask;
pub(crate) mod end;
pub(crate) mod follow_up;
pub(crate) mod jump;
pub(crate) mod keep;
pub(crate) mod publish;
pub(crate) mod repeat;
pub(crate) mod spot;
pub(crate) mod take;
pub(crate) mod turns;
