//! The values that cross the API. Nothing here touches an arbiter.

pub(crate) mod ask;
pub(crate) mod error;
pub(crate) mod handle;
pub(crate) mod inherit;
pub(crate) mod rules;
pub(crate) mod status;
pub(crate) mod terms;
pub(crate) mod time;
