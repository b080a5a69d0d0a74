//! Putting a kit's pool under a cap that the game owns.

use super::retune::in_tree;
use crate::{ArbiterIn, Error, Pool, PoolRules, StorageMut};

pub(super) fn add_under(
    arbiter: &mut ArbiterIn<impl StorageMut>,
    cap: Option<Pool>,
    rules: PoolRules,
) -> Result<Pool, Error> {
    let Some(cap) = cap else { return arbiter.add_pool(rules) };
    arbiter.add_child(cap, in_tree(rules, true))
}
