//! A file for each rule, with its state and its checks. Its settings are in `api::rules`.

pub(crate) mod cooldown;
pub(crate) mod keys;
pub(crate) mod lease;
pub(crate) mod minimum;
pub(crate) mod offer;
pub(crate) mod pressure;
pub(crate) mod refill;
pub(crate) mod shove;
pub(crate) mod shuffle;
pub(crate) mod spread;
pub(crate) mod steal;
pub(crate) mod tie;
pub(crate) mod urgent;
