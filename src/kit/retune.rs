//! New rules for a kit's live pools. A kit checks each pool before it changes any.

use crate::{ArbiterIn, Error, Pool, PoolRules, Setting, Storage, StorageMut};

/// A tree has one line, so under a cap a pool takes the cap's lane, grant and order.
pub(crate) fn in_tree(rules: PoolRules, has_cap: bool) -> PoolRules {
    if has_cap { rules.unset(Setting::Lane).unset(Setting::Grant).unset(Setting::Order) } else { rules }
}

/// The rules that [`set`] would leave the pool with, or its error.
pub(crate) fn check(arbiter: &ArbiterIn<impl Storage>, pool: Pool, rules: PoolRules) -> Result<PoolRules, Error> {
    arbiter.check_rules(pool, in_tree(rules, arbiter.parent(pool)?.is_some()))
}

pub(super) fn set(arbiter: &mut ArbiterIn<impl StorageMut>, pool: Pool, rules: PoolRules) -> Result<(), Error> {
    arbiter.set_rules(pool, in_tree(rules, arbiter.parent(pool)?.is_some()))
}
