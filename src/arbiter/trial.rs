//! What calls would answer, for kits that make several of them or none.

use super::ArbiterIn;
use crate::api::ask::Ask;
use crate::api::error::Error;
use crate::api::handle::Pool;
use crate::api::rules::PoolRules;
use crate::fit;
use crate::pools::Traits;
use crate::store::storage::Storage;

impl<S: Storage> ArbiterIn<S> {
    /// What `request` would find wrong with the ask itself.
    pub(crate) fn check_ask(&self, ask: &Ask) -> Result<(), Error> {
        ask.error.map_or(Ok(()), Err)?;
        fit::check_terms(&self.fight.pools, self.fight.pools.id_of(ask.pool)?, &ask.terms)
    }

    /// The rules that `set_rules` would leave the pool with, or its error.
    pub(crate) fn check_rules(&self, pool: Pool, rules: PoolRules) -> Result<PoolRules, Error> {
        let (pools, id) = (&self.fight.pools, self.fight.pools.id_of(pool)?);
        let new = pools.resolve(pools[id].parent(), rules, self.sizes().lanes)?;
        if new.lane != pool.lane() {
            Err(Error::LaneChanged)
        } else if !new.slots.is_empty() && pools.subtree(id).skip(1).any(|below| pools[below].is(Traits::OWNS_SLOTS)) {
            Err(Error::SlotsTwice)
        } else {
            self.check_below(id, &new).map(|()| new)
        }
    }

    fn check_below(&self, id: usize, rules: &PoolRules) -> Result<(), Error> {
        let pools = &self.fight.pools;
        pools.subtree(id).filter(|&below| pools[below].parent() == Some(id)).try_for_each(|child| {
            let rules = pools.rules(child).following(rules);
            rules.check(self.sizes().lanes).and_then(|()| self.check_below(child, &rules))
        })
    }

    /// The error of `add_child`, but for a full table.
    #[cfg(feature = "serde")]
    pub(crate) fn check_child(&self, parent: Pool, rules: PoolRules) -> Result<(), Error> {
        let pools = &self.fight.pools;
        pools.resolve(Some(pools.id_of(parent)?), rules, self.sizes().lanes).map(drop)
    }

    #[cfg(feature = "serde")]
    pub(crate) fn has_cooldown(&self, cooldown: crate::Cooldown) -> bool {
        self.fight.pools.is_cooldown(cooldown)
    }
}
