//! Dry runs, for code that must make several calls or none.

use super::ArbiterIn;
use crate::api::ask::Ask;
use crate::api::error::Error;
use crate::api::handle::Pool;
use crate::api::rules::PoolRules;
use crate::fit::{self, Want};
use crate::store::storage::Storage;
use crate::tick::retune;

impl<S: Storage> ArbiterIn<S> {
    /// What [`request`](Self::request) would find wrong with the ask itself, whoever made it.
    pub fn check_ask(&self, ask: &Ask) -> Result<(), Error> {
        ask.error.map_or(Ok(()), Err)?;
        let pool = self.fight.pools.id_of(ask.pool)?;
        fit::check_terms(&self.fight.pools, Want { row: 0, pool, terms: &ask.terms, near: None })
    }

    /// The rules that [`set_rules`](Self::set_rules) would leave the pool with, or its error.
    pub fn check_rules(&self, pool: Pool, rules: PoolRules) -> Result<PoolRules, Error> {
        let (pools, id) = (&self.fight.pools, self.fight.pools.id_of(pool)?);
        let new = pools.resolve(pools[id].parent(), rules, self.sizes().lanes)?;
        if new.lane != pool.lane() {
            Err(Error::LaneChanged)
        } else {
            retune::check_rules(pools, id, &new, self.sizes().lanes).map(|()| new)
        }
    }

    /// The error of `add_child`, but for a full table.
    #[cfg(feature = "serde")]
    pub(crate) fn check_child(&self, parent: Pool, rules: PoolRules) -> Result<(), Error> {
        let pools = &self.fight.pools;
        pools.resolve(Some(pools.id_of(parent)?), rules, self.sizes().lanes).map(drop)
    }
}
