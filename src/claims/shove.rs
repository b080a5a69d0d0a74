//! The proximity override.

use crate::state::claim::BARRED;
use crate::state::pool::SHUT;
use crate::state::storage::Storage;
use crate::state::sync::PARALLEL;
use crate::state::tables::ArbiterIn;
use crate::types::handle::{Agent, Pool};
use crate::types::status::Refusal;

impl<S: Storage> ArbiterIn<S> {
    /// Reports how far the agent is from `pool`'s owner, in millimetres. `Ok` is leave for one shove, outside the budget.
    ///
    /// An agent with no ticket in the lane gets it once it has stayed close for long enough, by the pool's
    /// [`Shove`](crate::Shove) rule. Its place in line is untouched. A report stands until the next, so report when the
    /// agent moves away too. Of several owners within reach, report the nearest. There is no shove while the agent is barred or a pool on the path is shut.
    pub fn shove(&self, agent: Agent, pool: Pool, millimetres: u32) -> Result<(), Refusal> {
        let (row, id) = (self.row_of(agent, pool.lane())?, self.id_of(pool)?);
        let (own, rule, now) = (&self.personal[agent.index() as usize], self.details[id].rules.shove, self.header.now);
        let claim = self.hot[row].claim();
        if millimetres >= rule.within || claim.is_holding() {
            // Being far from one player says nothing of the time spent beside another.
            if claim.is_holding() || own.close_to.get() == pool.generation() {
                own.close_to.set(0);
            }
            return Err(if claim.is_holding() { Refusal::Busy } else { Refusal::NotReady });
        }
        if own.close_to.get() != pool.generation() {
            own.close_since.set(now);
            own.close_to.set(pool.generation());
        }
        let next_shove = own.next_shove.get();
        if now <= rule.after.after(own.close_since.get()) {
            Err(Refusal::NotReady)
        } else if claim.has(BARRED) {
            Err(Refusal::Barred)
        } else if self.path(id).any(|id| self.pools[id].supply().has(SHUT)) {
            Err(Refusal::Shut)
        } else if now < next_shove || !own.next_shove.replace::<PARALLEL>(next_shove, rule.rest.after(now).max(now + 1))
        {
            Err(Refusal::Cooling)
        } else {
            Ok(())
        }
    }
}
