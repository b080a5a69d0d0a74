//! Putting a kit's pool under a cap that the game owns.

use crate::{ArbiterIn, Error, Pool, PoolRules, Setting, StorageMut};

/// A tree has one line, so under a cap the pool takes the cap's lane, grant and order.
pub(super) fn add_under(
    arbiter: &mut ArbiterIn<impl StorageMut>,
    cap: Option<Pool>,
    rules: PoolRules,
) -> Result<Pool, Error> {
    let Some(cap) = cap else { return arbiter.add_pool(rules) };
    arbiter.add_child(cap, rules.unset(Setting::Lane).unset(Setting::Grant).unset(Setting::Order))
}
