//! Named claims that lapse, with the read-only queries that a planner needs.

use core::time::Duration;

use bitflags::Flags;

use super::error::KitError;
use super::save::{load, pool_in, saving};
use crate::envelope::Writer;
use crate::{
    Agent, ArbiterIn, Ask, Grant, Lane, Obstacle, Outcome, Pool, PoolRules, Slots, SnapshotError, Status, Storage,
    StorageMut,
};

const LAPSE: Duration = Duration::from_secs(3);
const CONTESTED_COST: u32 = 10;

/// The sides of one target, or any other named places. Each has one holder, and each agent holds one.
///
/// ```
/// use combat_tokens::kit::Flanks;
/// # use combat_tokens::{Agent, Arbiter};
/// # let mut arbiter = Arbiter::<8, 2>::new();
/// # let [first, second] = [0, 1].map(|index| Agent::new(index, 0));
/// # arbiter.add_agent(first)?;
/// # arbiter.add_agent(second)?;
///
/// bitflags::bitflags! {
///     #[derive(Clone, Copy)]
///     struct Side: u8 { const LEFT = 1; const RIGHT = 2; }
/// }
///
/// let flanks = Flanks::new(&mut arbiter, Side::all())?;
/// assert!(flanks.claim(&arbiter, first, Side::LEFT).is_held());
/// assert_eq!(flanks.cost(&arbiter, second, Side::LEFT, 4), 40);
/// assert_eq!(flanks.cost(&arbiter, second, Side::RIGHT, 4), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Flanks {
    /// A pool with a slot for each flank. Retune, block or remove it through the arbiter, or supply your own.
    pub pool: Pool,
}

impl Flanks {
    /// Adds a pool in [`Lane::POSITION`] that grants on the spot, so that the next planner sees each claim. A claim
    /// lapses 3 s after it was last made.
    pub fn new(arbiter: &mut ArbiterIn<impl StorageMut>, names: impl Flags<Bits: Into<u32>>) -> Result<Self, KitError> {
        let rules = PoolRules::slots(names).lane(Lane::POSITION).grant(Grant::SpotOrRefuse);
        if rules.slots.is_empty() {
            return Err(KitError::BadSlotCount);
        }
        Ok(Self { pool: arbiter.add_pool(rules.lease(LAPSE).reissue(Duration::ZERO))? })
    }

    /// Claims one of `flanks`, or refreshes the one that is held. Call it every frame while the plan lasts.
    ///
    /// It is a [`switch`](ArbiterIn::switch): the agent's old place goes only once the new one is won.
    #[inline(always)]
    pub fn claim(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent, flanks: impl Flags<Bits: Into<u32>>) -> Status {
        arbiter.switch(agent, Ask::new(self.pool).slots(flanks).renew(true))
    }

    /// Frees the agent's flank now.
    #[inline]
    pub fn release(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent) -> Outcome {
        arbiter.release(agent, self.pool)
    }

    /// The flanks that are free or the agent's own. It takes constant time: keep it, and replan when it differs.
    #[inline]
    pub fn available(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent) -> Slots {
        let free = arbiter.availability(self.pool).map_or(Slots::empty(), |free| free.slots);
        let own = arbiter.status(agent, self.pool).ticket().and_then(|ticket| ticket.slot);
        own.map_or(free, |slot| free | Slots::only(slot))
    }

    /// Whether any of `flanks` is free or the agent's own: a planner's precondition.
    #[inline]
    pub fn is_available(
        self,
        arbiter: &ArbiterIn<impl Storage>,
        agent: Agent,
        flanks: impl Flags<Bits: Into<u32>>,
    ) -> bool {
        self.available(arbiter, agent).intersects(Slots::of(flanks))
    }

    /// A planning cost: `base` if the flank [is available](Self::is_available), and otherwise ten times that.
    ///
    /// It saturates. For a planner that uses floats, pass 1 and multiply.
    #[inline]
    pub fn cost(
        self,
        arbiter: &ArbiterIn<impl Storage>,
        agent: Agent,
        flank: impl Flags<Bits: Into<u32>>,
        base: u32,
    ) -> u32 {
        if self.is_available(arbiter, agent, flank) { base } else { base.saturating_mul(CONTESTED_COST) }
    }

    /// Who holds a flank. Of the holders of several, the one with the lowest index.
    pub fn holder(self, arbiter: &ArbiterIn<impl Storage>, flank: impl Flags<Bits: Into<u32>>) -> Option<Agent> {
        let flank = Slots::of(flank);
        arbiter
            .holders(self.pool)
            .find(|holder| !holder.offered && holder.ticket.has_slot(flank))
            .map(|holder| holder.ticket.agent)
    }

    /// Whether a [`claim`](Self::claim) would be granted, or what is in its way. It claims nothing.
    pub fn would_grant(
        self,
        arbiter: &ArbiterIn<impl Storage>,
        agent: Agent,
        flanks: impl Flags<Bits: Into<u32>>,
    ) -> Result<(), Obstacle> {
        arbiter.would_grant(agent, Ask::new(self.pool).slots(flanks))
    }

    const TAG: [u8; 4] = *b"CTKF";

    saving!();

    fn write(&self, writer: &mut Writer<'_>) {
        writer.put(self.pool.to_bits());
    }

    /// The flanks that [`save`](Self::save) wrote.
    pub fn restore(bytes: &[u8]) -> Result<Self, SnapshotError> {
        load(Self::TAG, bytes, |_, body| Some(Self { pool: pool_in(body.next()?)? }))
    }
}
