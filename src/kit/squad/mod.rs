//! Half-Life's squads: what members ask of one. `roster` has the calls that change it.

mod memory;
mod merge;
mod roster;
mod rules;
mod save;

use arrayvec::ArrayVec;

use self::memory::Memory;
pub use self::memory::Sighting;
pub use self::rules::{Enemy, HalfLifeSlots, Recruit, Split, SquadRules};
use super::error::KitError;
use crate::{Agent, ArbiterIn, Ask, Error, Outcome, Pool, Refusal, Status, Storage, Ticket};

/// An enemy, and the squad's pool of slots against it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Front {
    enemy: u64,
    pool: Pool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Member {
    agent: Agent,
    front: Option<Front>,
    /// Its last enemy, if it was in the middle of a swing there when its enemy changed.
    finishing: Option<Front>,
}

/// A leader and its followers, who share slots and a memory of their enemy. A lone monster is a squad of one.
///
/// A squad takes one row of the pool table for each enemy that its members fight. The pools are the squad's and not the
/// leader's, so its death changes no lease and no cap. Members are [tied](ArbiterIn::tie) to them, so they go
/// with the last member. A squad knows nothing of others, so the game keeps each agent in one.
///
/// ```
/// use combat_tokens::kit::{Enemy, HalfLifeSlots, Squad, SquadRules};
/// # use combat_tokens::{Agent, Arbiter};
/// # let mut arbiter = Arbiter::<8, 2>::new();
/// # let grunts = [0, 1, 2, 3, 4].map(|index| Agent::new(index, 0));
///
/// let mut squad = Squad::new(SquadRules::default())?;
/// for grunt in grunts {
///     arbiter.add_agent(grunt)?;
///     squad.join(&mut arbiter, grunt)?;
/// }
/// squad.set_enemy(&mut arbiter, Some(Enemy { id: 1, cap: None }))?;
///
/// let shoot_or_throw = Squad::ASK.slots(HalfLifeSlots::GRUNT_ENGAGE).fallback().slots(HalfLifeSlots::GRUNT_GRENADE);
/// let plans = grunts.map(|grunt| squad.claim(&arbiter, grunt, shoot_or_throw).ticket().map(|ticket| ticket.choice));
/// assert_eq!(plans, [Some(0), Some(0), Some(1), Some(1), None]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, PartialEq)]
#[repr(C)]
pub struct Squad {
    /// The pool of every member, if they have one and the same: all that a repeated claim reads.
    common: Pool,
    rules: SquadRules,
    cap: Option<Pool>,
    /// In the order of joining, so the leader is first. Those with one enemy have one pool.
    members: ArrayVec<Member, { Self::MAX_SIZE }>,
    memory: Memory,
    /// With a size that is a multiple of 256, the squads of an array would crowd into a quarter of the cache.
    spacer: u64,
}

#[cfg(all(target_pointer_width = "64", not(loom)))]
const _: () = assert!(!size_of::<Squad>().is_multiple_of(128));

impl Clone for Squad {
    fn clone(&self) -> Self {
        // `ArrayVec`'s own clone can reach a panic.
        let mut members = ArrayVec::new();
        let _ = members.try_extend_from_slice(&self.members);
        Self { members, memory: self.memory.clone(), ..*self }
    }
}

impl Squad {
    /// The largest [`size`](SquadRules::size).
    pub const MAX_SIZE: usize = 16;

    /// An ask of no pool, from which to build the terms for [`claim`](Self::claim).
    pub const ASK: Ask = Ask::new(Pool::from_bits(0));

    /// A squad with no members. The arbiter checks [`SquadRules::pool`] when the squad gets an enemy.
    pub fn new(rules: SquadRules) -> Result<Self, KitError> {
        if !(1..=Self::MAX_SIZE).contains(&rules.size.into()) {
            Err(KitError::BadSize)
        } else if rules.radius.is_nan() || rules.radius < 0.0 {
            Err(KitError::BadRadius)
        } else {
            Ok(Self {
                common: Self::ASK.pool(),
                rules,
                cap: None,
                members: ArrayVec::new(),
                memory: Memory::default(),
                spacer: 0,
            })
        }
    }

    /// Its rules, as last set.
    #[inline]
    pub const fn rules(&self) -> &SquadRules {
        &self.rules
    }

    /// The member that has been in it longest.
    #[inline]
    pub fn leader(&self) -> Option<Agent> {
        self.members().next()
    }

    /// The leader, then the others in the order of joining.
    #[inline]
    pub fn members(&self) -> impl ExactSizeIterator<Item = Agent> + Clone {
        self.members.iter().map(|member| member.agent)
    }

    /// The id of a member's enemy.
    #[inline]
    pub fn enemy_of(&self, member: Agent) -> Option<u64> {
        Some(self.member(member)?.front?.enemy)
    }

    /// The pool that a member claims from, for the arbiter's own calls and queries. It changes with the enemy.
    #[inline]
    pub fn pool_of(&self, member: Agent) -> Option<Pool> {
        Some(self.member(member)?.front?.pool)
    }

    /// Whether members fight different enemies. Those with none do not count.
    #[inline]
    pub fn is_split(&self) -> bool {
        let enemy = self.enemy();
        self.fronts().any(|front| Some(front.enemy) != enemy)
    }

    /// Claims a slot against the member's enemy on the terms of `ask`, whose pool is ignored. The ticket's
    /// [`choice`](crate::Ticket::choice) says which was granted; a lone or split member's has no slot.
    ///
    /// Call it on each think while the plan lasts, moving or firing. Each call starts the lease again, so a slot lapses
    /// only once its holder stops asking. A ticket that bypassed the slots is not renewed once they apply again. Other
    /// terms [`switch`](ArbiterIn::switch) the ticket.
    ///
    /// A member with no enemy is [`NotReady`](Refusal::NotReady), and a stranger is an [`Error::UnknownAgent`].
    #[inline(always)]
    pub fn claim(&self, arbiter: &ArbiterIn<impl Storage>, member: Agent, ask: Ask) -> Status {
        if let Some(status) = self.poll(arbiter, member, ask) {
            return status;
        }
        let status = match self.pool_to_claim(arbiter, member) {
            Ok(pool) => arbiter.switch(member, ask.renew(true).of(pool)),
            Err(refusal) => Status::Refused(refusal),
        };
        match status {
            Status::Refused(Refusal::Locked | Refusal::NotReady) => {
                self.last_swing(arbiter, member).map_or(status, Status::Held)
            }
            _ => status,
        }
    }

    /// What [`claim`](Self::claim) answers, if it only repeats the member's last: see [`ArbiterIn::poll`].
    #[inline(always)]
    pub fn poll(&self, arbiter: &ArbiterIn<impl Storage>, member: Agent, ask: Ask) -> Option<Status> {
        // Only a member's ask can have been stored, so a repeat needs no look at the roster.
        arbiter.poll(member, ask.renew(true).of(self.common))
    }

    /// The roster is seldom in the cache, so it is read only if the member's tie does not settle the pool.
    #[cold]
    #[inline(never)]
    fn pool_to_claim(&self, arbiter: &ArbiterIn<impl Storage>, agent: Agent) -> Result<Pool, Refusal> {
        if arbiter.is_tied(agent, self.common) {
            return Ok(self.common);
        }
        Ok(self.member(agent).ok_or(Error::UnknownAgent)?.front.ok_or(Refusal::NotReady)?.pool)
    }

    /// The locked ticket that a member still has against its last enemy. One that has been unlocked is released.
    #[cold]
    #[inline(never)]
    fn last_swing(&self, arbiter: &ArbiterIn<impl Storage>, agent: Agent) -> Option<Ticket> {
        let pool = self.member(agent)?.finishing?.pool;
        if !arbiter.is_locked(agent, pool) {
            arbiter.release(agent, pool);
        }
        arbiter.status(agent, pool).ticket()
    }

    /// The member's plan has changed: gives its slot back, or leaves the line.
    #[inline]
    pub fn release(&self, arbiter: &ArbiterIn<impl Storage>, member: Agent) -> Outcome {
        if arbiter.is_tied(member, self.common) && arbiter.release(member, self.common).is_done() {
            return Outcome::Done;
        }
        let Some(&Member { front, finishing, .. }) = self.member(member) else {
            return Outcome::Refused(Error::UnknownAgent.into());
        };
        if finishing.is_some_and(|old| arbiter.release(member, old.pool).is_done()) {
            return Outcome::Done;
        }
        front.map_or(Outcome::Refused(Refusal::NotReady), |front| arbiter.release(member, front.pool))
    }

    /// The enemy that the squad's memory is about: that of the first member, from the leader down, who has one.
    ///
    /// When it changes, the memory starts afresh.
    #[inline]
    pub fn enemy(&self) -> Option<u64> {
        self.fronts().next().map(|front| front.enemy)
    }

    /// A member sees its enemy at `position`. The squad remembers, if that is [its enemy](Self::enemy) too.
    ///
    /// Of sightings from parallel jobs in one frame, any one may stand.
    pub fn sight(&self, arbiter: &ArbiterIn<impl Storage>, member: Agent, position: [f32; 3]) -> Result<(), KitError> {
        self.member(member).ok_or(KitError::NotAMember)?;
        if !memory::is_finite(position) {
            return Err(KitError::NotFinite);
        }
        if self.shares_enemy(member) {
            let now = arbiter.now().into();
            self.memory.make_contact(now, self.rules.eluded_after, false);
            self.memory.record(now, position);
        }
        Ok(())
    }

    /// Where and when any member last saw [the squad's enemy](Self::enemy).
    #[inline]
    pub fn last_sighting(&self) -> Option<Sighting> {
        self.memory.sighting()
    }

    /// Whether the enemy has been unseen for too long, and no member has [paused](Self::take_pause) since.
    #[inline]
    pub fn is_eluded(&self, arbiter: &ArbiterIn<impl Storage>) -> bool {
        self.enemy().is_some() && self.memory.is_eluded(arbiter.now().into(), self.rules.eluded_after)
    }

    /// Call this when a member could fire. If it is true, the member signals instead, so that the enemy can turn.
    ///
    /// Each time that the squad is eluded, it is true once: for the first member that the enemy is not facing.
    #[must_use]
    pub fn take_pause(&self, arbiter: &ArbiterIn<impl Storage>, member: Agent, enemy_faces_member: bool) -> bool {
        self.shares_enemy(member)
            && self.memory.make_contact(arbiter.now().into(), self.rules.eluded_after, !enemy_faces_member)
    }

    #[inline]
    fn member(&self, agent: Agent) -> Option<&Member> {
        self.members.iter().find(|member| member.agent == agent)
    }

    fn find_common_pool(&mut self) {
        let mut pools = self.members.iter().map(|member| member.front.map(|front| front.pool));
        let common = pools.next().flatten().filter(|&first| pools.all(|pool| pool == Some(first)));
        self.common = common.unwrap_or(Self::ASK.pool());
    }

    /// Each member's, so with repeats.
    #[inline]
    fn fronts(&self) -> impl Iterator<Item = Front> {
        self.members.iter().filter_map(|member| member.front)
    }

    fn shares_enemy(&self, agent: Agent) -> bool {
        self.enemy_of(agent).is_some_and(|enemy| Some(enemy) == self.enemy())
    }

    fn is_lone(&self) -> bool {
        self.members.len() == 1
    }

    fn bypasses_slots(&self) -> bool {
        self.rules.split == Split::BypassSlots && (self.is_lone() || self.is_split())
    }
}
