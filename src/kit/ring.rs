//! Kingdoms of Amalur's stage manager: weighted positions around a target, and weighted attacks from them.

use core::num::NonZeroU8;
use core::time::Duration;

use bitflags::Flags;

use super::bearing::Bearing;
use super::cap::add_under;
use super::error::KitError;
use super::retune;
use super::save::{load, pool_in, saving};
use crate::envelope::Writer;
use crate::{
    Agent, ArbiterIn, Ask, Error, Lane, Outcome, Pool, PoolRules, Refusal, Slots, SnapshotError, Status, Storage,
    StorageMut,
};

/// A ring's size, and the rules of its two pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RingRules {
    /// How many positions there are: 1 to 32. Default 8.
    pub positions: u8,
    /// The pool of positions, whose `slots` and `supports` the ring sets. By default it is in [`Lane::POSITION`] with a
    /// capacity of 12, and a waiter whose priority is over 1,000 better may steal a position that is a second old.
    pub grid: PoolRules,
    /// The pool of attacks. By default a capacity of 10.
    pub attacks: PoolRules,
    /// A pool above the attacks, as for a level-wide limit. They take its lane, grant and order. Default none.
    pub cap: Option<Pool>,
}

impl Default for RingRules {
    fn default() -> Self {
        Self {
            positions: 8,
            grid: PoolRules::budget(12).lane(Lane::POSITION).steal(1_000, Duration::from_secs(1)),
            attacks: PoolRules::budget(10),
            cap: None,
        }
    }
}

impl RingRules {
    /// The grid's rules with what the ring sets, for attacks in this lane.
    pub(crate) fn grid_rules(&self, attacks: Lane) -> PoolRules {
        let mut grid = self.grid.supports(attacks);
        grid.slots = Slots::first(self.positions);
        grid
    }
}

/// What [launching](Ring::launch) an attack does with the attacker's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Launch {
    /// It is locked until the attack is finished or lost.
    KeepPosition,
    /// It is handed back at once, so that attackers rotate.
    HandBack,
}

/// Evenly spaced positions around one target, and the attacks made from them. It takes two rows of the pool table.
///
/// A creature holds a position and an attack at once. If the position is taken away, so is an attack that has not
/// been launched.
///
/// ```
/// use combat_tokens::kit::{Bearing, Launch, Ring, RingRules};
/// # use combat_tokens::{Agent, Arbiter, Ask};
/// # use core::time::Duration;
/// # let mut arbiter = Arbiter::<8, 2>::new();
/// # let soldier = Agent::new(0, 0);
/// # arbiter.add_agent(soldier)?;
///
/// let ring = Ring::new(&mut arbiter, RingRules::default())?;
/// let lunge_or_swing = Ask::new(ring.attacks()).cost(5).fallback().cost(3);
/// let bearing = Bearing::from_offset(0.0, 7.0).unwrap_or_default();
/// for _ in 0..3 {
///     if ring.approach(&arbiter, soldier, 4, bearing, 0).is_held()
///         && ring.attack(&arbiter, soldier, lunge_or_swing).is_held()
///     {
///         ring.launch(&arbiter, soldier, Launch::HandBack)?;
///     }
///     arbiter.tick(Duration::from_millis(16));
/// }
/// assert!(arbiter.holds(soldier, ring.attacks()));
/// ring.finish(&arbiter, soldier);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ring {
    grid: Pool,
    attacks: Pool,
    positions: NonZeroU8,
}

fn count_of(positions: u8) -> Option<NonZeroU8> {
    NonZeroU8::new(positions).filter(|_| positions <= 32)
}

impl Ring {
    /// Adds both pools, or neither.
    pub fn new(arbiter: &mut ArbiterIn<impl StorageMut>, rules: RingRules) -> Result<Self, KitError> {
        let positions = count_of(rules.positions).ok_or(KitError::BadSlotCount)?;
        let lane = rules.cap.map_or(Ok(rules.attacks), |cap| arbiter.rules(cap))?.lane;
        let grid = rules.grid_rules(lane);
        // Removing the first pool again would not undo it: the next pool's handle would differ.
        grid.check(arbiter.sizes().lanes)?;
        if arbiter.spare_pools() < 2 {
            return Err(Error::PoolTableFull.into());
        }
        let attacks = add_under(arbiter, rules.cap, rules.attacks)?;
        Ok(Self { grid: arbiter.add_pool(grid)?, attacks, positions })
    }

    /// The target is gone: removes both pools. The next tick reports each claim that ended.
    pub fn remove(self, arbiter: &mut ArbiterIn<impl StorageMut>) -> Result<(), Error> {
        // The attacks may have gone with their cap.
        let attacks = arbiter.remove_pool(self.attacks);
        arbiter.remove_pool(self.grid).or(attacks)
    }

    /// The pool of positions. A ticket's slot is its position. To retune it, use the ring's [`set_rules`](Self::set_rules).
    #[inline]
    pub const fn grid(self) -> Pool {
        self.grid
    }

    /// The pool of attacks.
    #[inline]
    pub const fn attacks(self) -> Pool {
        self.attacks
    }

    /// How many positions there are.
    #[inline]
    pub const fn positions(self) -> u8 {
        self.positions.get()
    }

    /// Where a position is, or `None` if the ring has no such position. Position 0 is at bearing 0.
    #[inline]
    pub fn bearing_of(self, position: u8) -> Option<Bearing> {
        let count = u32::from(self.positions());
        let steps = ((u32::from(position) << 16) + count / 2).checked_div(count)?;
        u16::try_from(steps).ok().map(Bearing)
    }

    /// The position nearest to a bearing, free or not. A tie goes to the lower, as in a grant.
    #[inline]
    pub fn position_at(self, bearing: Bearing) -> u8 {
        let count = u32::from(self.positions());
        let past_edge = u32::from(bearing.0) * count + 0x8000;
        if past_edge >= count << 16 { 0 } else { ((past_edge - 1) >> 16) as u8 }
    }

    /// Asks for the free position nearest to the creature's `bearing`, or keeps the one that it has. Call it every
    /// frame. A creature that is not held waits outside.
    ///
    /// Each call renews the position, but only while nobody waits outside. So the ring turns over within a lease, however
    /// its creatures behave.
    ///
    /// `weight` counts against the grid's capacity. `priority` says how well placed the creature is, for the line and
    /// for stealing: see [`Scoring`](super::Scoring). To change rings or weights, [`leave`](Self::leave) first.
    #[inline(always)]
    pub fn approach(
        self,
        arbiter: &ArbiterIn<impl Storage>,
        agent: Agent,
        weight: u16,
        bearing: Bearing,
        priority: i32,
    ) -> Status {
        let ask = Ask::new(self.grid).cost(weight).near(bearing.0).priority(priority);
        let status = arbiter.request(agent, ask);
        if status.is_held() && arbiter.line_length(self.grid) == Ok(0) {
            let _ = arbiter.poll(agent, ask.renew(true));
        }
        status
    }

    /// Asks the attack pool on the terms of `ask`, whose costs are attack weights, best attack first.
    ///
    /// With no position, and no attack under way, the answer is [`NoClaim`](Refusal::NoClaim), or once
    /// [`Lost`](Refusal::Lost) if an attack claim was taken away.
    #[inline(always)]
    pub fn attack(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent, ask: Ask) -> Status {
        if arbiter.status(agent, self.grid).is_held() {
            arbiter.request(agent, ask.of(self.attacks))
        } else {
            self.attack_from_outside(arbiter, agent, ask.of(self.attacks))
        }
    }

    #[cold]
    fn attack_from_outside(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent, ask: Ask) -> Status {
        if arbiter.status(agent, self.grid).is_waiting() {
            // `holds` takes the offer of a position, and a bad ask must change nothing.
            if let Err(error) = arbiter.check_ask(&ask) {
                return Status::Refused(error.into());
            }
            if arbiter.holds(agent, self.grid) {
                return arbiter.request(agent, ask);
            }
        }
        let refusal = match arbiter.status(agent, self.attacks) {
            Status::Held(_) => return arbiter.request(agent, ask),
            Status::Waiting { .. } => Refusal::NoClaim,
            Status::Refused(lost @ Refusal::Lost(_)) => {
                // Only a request uses up the news of a loss. Whatever that starts is withdrawn below.
                let _ = arbiter.request(agent, ask);
                lost
            }
            refused => return refused,
        };
        arbiter.release(agent, self.attacks);
        Status::Refused(refusal)
    }

    /// Starts the swing: locks the attack, so that no steal can end it. If this fails, the swing must not start.
    pub fn launch(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent, launch: Launch) -> Result<(), Refusal> {
        arbiter.lock(agent, self.attacks)?;
        if launch == Launch::HandBack {
            arbiter.release(agent, self.grid);
        } else if arbiter.status(agent, self.grid).is_held() {
            let _ = arbiter.lock(agent, self.grid);
        }
        Ok(())
    }

    /// Ends the attack claim. A position that was kept can be stolen again.
    pub fn finish(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent) -> Outcome {
        let outcome = arbiter.release(agent, self.attacks);
        if !matches!(outcome, Outcome::Refused(Refusal::Invalid(_))) && arbiter.status(agent, self.grid).is_held() {
            let _ = arbiter.unlock(agent, self.grid);
        }
        outcome
    }

    /// Gives up the position and the attack, or the places in line for them. It is refused if there was neither.
    pub fn leave(self, arbiter: &ArbiterIn<impl Storage>, agent: Agent) -> Outcome {
        let (attack, position) = (arbiter.release(agent, self.attacks), arbiter.release(agent, self.grid));
        if attack == Outcome::Done { attack } else { position }
    }

    /// Terrain covers these positions, and no others.
    ///
    /// Their holders are revoked, locked or not.
    pub fn set_blocked(
        self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        positions: impl Flags<Bits: Into<u32>>,
    ) -> Result<(), Error> {
        let blocked = Slots::of(positions);
        arbiter.set_blocked(self.grid, blocked)?;
        for ticket in arbiter.holders(self.grid).map(|holder| holder.ticket) {
            if ticket.has_slot(blocked) && arbiter.holds(ticket.agent, ticket) {
                arbiter.revoke_for(ticket.agent, &[self.grid.lane()], Duration::ZERO);
            }
        }
        Ok(())
    }

    /// The difficulty dial: weights stay as they are. Lowering it evicts nobody.
    pub fn set_capacities(
        self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        grid: u16,
        attacks: u16,
    ) -> Result<(), Error> {
        arbiter.rules(self.attacks)?.capacity(attacks).check(arbiter.sizes().lanes)?;
        arbiter.set_capacity(self.grid, grid)?;
        arbiter.set_capacity(self.attacks, attacks)
    }

    /// Retunes both pools or neither, with rules as in [`RingRules`]. The ring keeps its positions and its cap, and
    /// nobody loses a position or an attack.
    pub fn set_rules(
        self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        grid: PoolRules,
        attacks: PoolRules,
    ) -> Result<(), Error> {
        let changes = self.changes(grid, attacks);
        changes.into_iter().try_for_each(|(pool, rules)| retune::check(arbiter, pool, rules).map(drop))?;
        changes.into_iter().try_for_each(|(pool, rules)| retune::set(arbiter, pool, rules))
    }

    /// Each pool, and the rules that `set_rules` gives it.
    pub(crate) fn changes(self, grid: PoolRules, attacks: PoolRules) -> [(Pool, PoolRules); 2] {
        let rules = RingRules { positions: self.positions(), grid, attacks, cap: None };
        [(self.grid, rules.grid_rules(self.attacks.lane())), (self.attacks, attacks)]
    }

    const TAG: [u8; 4] = *b"CTKR";

    saving!();

    fn write(&self, writer: &mut Writer<'_>) {
        for word in [self.grid.to_bits(), self.attacks.to_bits(), self.positions().into()] {
            writer.put(word);
        }
    }

    /// The ring that [`save`](Self::save) wrote.
    pub fn restore(bytes: &[u8]) -> Result<Self, SnapshotError> {
        load(Self::TAG, bytes, |_, body| {
            let (grid, attacks) = (pool_in(body.next()?)?, pool_in(body.next()?)?);
            let positions = count_of(body.next()?.try_into().ok()?)?;
            (grid.lane() != attacks.lane()).then_some(Self { grid, attacks, positions })
        })
    }
}
