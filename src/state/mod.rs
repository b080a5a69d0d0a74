//! The arbiter's memory: packed words, flat tables, and the indexes that let a tick skip what did not change.

pub(crate) mod agent;
pub(crate) mod claim;
pub(crate) mod header;
pub(crate) mod heap;
pub(crate) mod list;
pub(crate) mod log;
pub(crate) mod lookup;
pub(crate) mod marks;
pub(crate) mod pool;
pub(crate) mod storage;
pub(crate) mod sync;
pub(crate) mod tables;
pub(crate) mod timers;
