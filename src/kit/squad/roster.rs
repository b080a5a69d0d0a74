//! Who is in a squad and whom they fight, and the pools that follow from that.
//!
//! Each call does what can fail first, and then goes through `rearrange`, which cannot.

use arrayvec::ArrayVec;

use super::memory::Memory;
use super::{Enemy, Front, Member, Recruit, Squad, SquadRules};
use crate::kit::cap::add_under;
use crate::kit::error::KitError;
use crate::kit::retune;
use crate::{Agent, ArbiterIn, Error, Pool, PoolRules, Setting, Span, Storage, StorageMut};

impl Squad {
    /// Adds a member, who takes on [the squad's enemy](Self::enemy). The first leads. Joining again changes nothing.
    pub fn join(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, agent: Agent) -> Result<(), KitError> {
        if !arbiter.has_agent(agent) {
            return Err(Error::UnknownAgent.into());
        }
        if self.member(agent).is_some() {
            return Ok(());
        }
        if self.members().filter(|&member| arbiter.has_agent(member)).count() >= self.rules.size.into() {
            return Err(KitError::SquadFull);
        }
        self.update(arbiter);
        let front = self.fronts().next();
        self.members.try_push(Member { agent, front, finishing: None }).map_err(|_| KitError::SquadFull)?;
        self.rearrange(arbiter, Some);
        Ok(())
    }

    /// `recruiter` joins, then candidates of its kind within the [radius](super::SquadRules::radius), in the order
    /// given, until the squad is full. Returns how many candidates joined.
    ///
    /// Supply only monsters that are in no other squad. Those that the arbiter does not have are passed over.
    pub fn recruit(
        &mut self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        recruiter: Recruit,
        candidates: impl IntoIterator<Item = Recruit>,
    ) -> Result<usize, KitError> {
        if !super::memory::is_finite(recruiter.position) {
            return Err(KitError::NotFinite);
        }
        self.join(arbiter, recruiter.agent)?;
        let mut joined = 0;
        for candidate in candidates {
            if recruiter.suits(&candidate, self.rules.radius) && self.member(candidate.agent).is_none() {
                match self.join(arbiter, candidate.agent) {
                    Ok(()) => joined += 1,
                    Err(KitError::SquadFull) => break,
                    Err(_) => {}
                }
            }
        }
        Ok(joined)
    }

    /// Takes a member off the roster, and releases its slot. If it led, the next in order of joining leads.
    ///
    /// For a death, [remove the agent](ArbiterIn::remove_agent) and [`update`](Self::update) instead.
    pub fn leave(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, agent: Agent) -> Result<(), KitError> {
        self.member(agent).ok_or(KitError::NotAMember)?;
        self.rearrange(arbiter, |member| (member.agent != agent).then_some(member));
        Ok(())
    }

    /// Everyone leaves, and the squad's pools are removed.
    pub fn disband(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>) {
        self.rearrange(arbiter, |_| None);
    }

    /// Gives every member one enemy, or none. Those whose enemy changes release their slots, but a locked ticket stands
    /// until it is released or unlocked, and counts against the old enemy's cap.
    ///
    /// Enemies belong to members, so an empty squad cannot take one. A new enemy needs a spare row in the pool table,
    /// since its pool is added before the old ones are removed.
    pub fn set_enemy(
        &mut self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        enemy: Option<Enemy>,
    ) -> Result<(), KitError> {
        if enemy.is_some() && self.members.is_empty() {
            return Err(KitError::SquadEmpty);
        }
        self.retarget(arbiter, enemy, |_| true)
    }

    /// [`set_enemy`](Self::set_enemy) for one member, which may split the squad or reunite it.
    pub fn set_enemy_of(
        &mut self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        member: Agent,
        enemy: Option<Enemy>,
    ) -> Result<(), KitError> {
        self.member(member).ok_or(KitError::NotAMember)?;
        self.retarget(arbiter, enemy, |agent| agent == member)
    }

    /// Catches up with the arbiter: members that it no longer has leave, and an enemy whose cap is gone is forgotten.
    ///
    /// Call it after removing agents or caps, or simply once a frame. The other calls that change a squad do it too.
    pub fn update(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>) {
        // A tie shows that both the member and its pool are still there.
        let is_current = |member: &Member| match member.front {
            _ if member.finishing.is_some() => false,
            Some(front) => arbiter.is_tied(member.agent, front.pool),
            None => arbiter.has_agent(member.agent),
        };
        if !self.members.iter().all(is_current) {
            self.rearrange(arbiter, Some);
        }
    }

    /// Retunes the squad and all its pools, or nothing. Nobody loses a slot.
    ///
    /// A smaller [size](SquadRules::size) evicts nobody. While the squad is over it, its snapshot needs a squad of the old
    /// size to be restored into.
    pub fn set_rules(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, rules: SquadRules) -> Result<(), KitError> {
        Self::new(rules)?;
        self.pools(arbiter).try_for_each(|pool| retune::check(arbiter, pool, rules.pool).map(drop))?;
        self.rules = rules;
        for pool in self.all_pools() {
            // It may have gone with its cap.
            let Ok(cap) = arbiter.parent(pool) else { continue };
            retune::set(arbiter, pool, self.with_reissue(rules.pool, cap))?;
        }
        self.rearrange(arbiter, Some);
        Ok(())
    }

    /// Those that members fight or finish a swing in, with repeats.
    pub(crate) fn all_pools(&self) -> impl Iterator<Item = Pool> {
        self.members.iter().flat_map(|member| [member.front, member.finishing]).flatten().map(|front| front.pool)
    }

    /// Those of them that the arbiter still has.
    pub(crate) fn pools(&self, arbiter: &ArbiterIn<impl Storage>) -> impl Iterator<Item = Pool> {
        self.all_pools().filter(|&pool| arbiter.parent(pool).is_ok())
    }

    /// A saved squad under these rules, even if it is over their size.
    #[cfg(feature = "serde")]
    pub(crate) fn restored(rules: SquadRules, bytes: &[u8]) -> Option<Self> {
        let mut squad = Self::new(SquadRules { size: Self::MAX_SIZE as u8, ..rules }).ok()?;
        squad.restore(bytes).ok()?;
        squad.rules = rules;
        Some(squad)
    }

    fn retarget(
        &mut self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        enemy: Option<Enemy>,
        moves: impl Fn(Agent) -> bool,
    ) -> Result<(), KitError> {
        let anyone_moves = self.members().any(|agent| moves(agent) && arbiter.has_agent(agent));
        let front = match enemy.filter(|_| anyone_moves) {
            Some(enemy) => Some(Front { enemy: enemy.id, pool: self.pool_against(arbiter, enemy, &moves)? }),
            None => None,
        };
        self.rearrange(arbiter, |member| Some(if moves(member.agent) { Member { front, ..member } } else { member }));
        Ok(())
    }

    /// The pool that the squad already has against `enemy`, or a new one.
    pub(super) fn pool_against(
        &self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        enemy: Enemy,
        moves: impl Fn(Agent) -> bool,
    ) -> Result<Pool, KitError> {
        let own_cap = self.cap.filter(|&cap| arbiter.parent(cap).is_ok());
        let enemy = Enemy { cap: enemy.cap.filter(|&cap| Some(cap) != own_cap), ..enemy };
        for member in &self.members {
            let Some(Front { pool, .. }) = member.front.filter(|front| front.enemy == enemy.id) else { continue };
            match self.enemy_cap(arbiter, pool) {
                Ok(cap) if cap == enemy.cap => return Ok(pool),
                Ok(_) if !moves(member.agent) && arbiter.has_agent(member.agent) => return Err(KitError::CapDiffers),
                _ => {}
            }
        }
        // A swing that is being finished against this enemy still has its slot.
        let mut finishing = self.members.iter().filter_map(|member| member.finishing);
        match finishing.find(|old| old.enemy == enemy.id && self.enemy_cap(arbiter, old.pool) == Ok(enemy.cap)) {
            Some(old) => Ok(old.pool),
            None => Ok(match enemy.cap.zip(own_cap) {
                Some((cap, own)) => arbiter.add_crossing(cap, own, retune::in_tree(self.rules.pool, true))?,
                None => add_under(arbiter, enemy.cap.or(own_cap), self.rules.pool)?,
            }),
        }
    }

    /// The cap of the enemy that one of the squad's pools is against.
    pub(super) fn enemy_cap(&self, arbiter: &ArbiterIn<impl Storage>, pool: Pool) -> Result<Option<Pool>, Error> {
        Ok(arbiter.parent(pool)?.filter(|&parent| Some(parent) != self.cap))
    }

    /// Replaces or drops each member as `change` says, and brings claims, pools and memory into step.
    pub(super) fn rearrange(
        &mut self,
        arbiter: &mut ArbiterIn<impl StorageMut>,
        change: impl Fn(Member) -> Option<Member>,
    ) {
        // `take` would copy the room for sixteen.
        let (old_enemy, mut before) = (self.enemy(), ArrayVec::<_, { Self::MAX_SIZE }>::new());
        let _ = before.try_extend_from_slice(&self.members);
        self.members.clear();
        for new in before.iter().copied().filter_map(change).filter(|new| arbiter.has_agent(new.agent)) {
            let front = new.front.filter(|front| arbiter.parent(front.pool).is_ok());
            let finishing =
                new.finishing.filter(|&old| arbiter.status(new.agent, old.pool).is_held() && Some(old) != front);
            let _ = self.members.try_push(Member { front, finishing, ..new });
        }
        // Before the releases, so that a member who splits the squad has no reissue delay to sit out.
        let mut tuned = None;
        for Front { pool, .. } in self.fronts() {
            if tuned.replace(pool) != Some(pool) {
                // It fails only if the game has put pools below the squad's, and then the slots stay in force.
                let _ = self.tune(arbiter, pool);
            }
        }
        if self.members != before {
            self.let_go(arbiter, &before);
        }
        for member in &self.members {
            let pool = member.front.map(|front| front.pool);
            if !pool.is_some_and(|pool| arbiter.is_tied(member.agent, pool)) {
                let _ = arbiter.tie(member.agent, pool);
            }
        }
        self.find_common_pool();
        if self.enemy() != old_enemy {
            self.memory = Memory::starting(arbiter.now().into());
        }
    }

    /// Releases the slots and removes the pools that were in use `before`, and are no longer.
    fn let_go(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, before: &[Member]) {
        for old in before {
            let pool = old.front.map(|front| front.pool);
            match self.members.iter_mut().find(|new| new.agent == old.agent) {
                Some(new) if new.front.map(|front| front.pool) == pool => {}
                Some(new) if pool.is_some_and(|pool| arbiter.is_locked(old.agent, pool)) => new.finishing = old.front,
                Some(_) => pool.into_iter().for_each(|pool| _ = arbiter.release(old.agent, pool)),
                None => {
                    pool.into_iter()
                        .chain(old.finishing.map(|front| front.pool))
                        .for_each(|pool| _ = arbiter.release(old.agent, pool));
                    let _ = arbiter.tie(old.agent, None);
                }
            }
        }
        // One in which a swing is being finished has lost its ties, and a tick will remove it afterwards.
        let is_in_use =
            |pool| self.members.iter().any(|it| it.finishing.iter().chain(&it.front).any(|front| front.pool == pool));
        for front in before.iter().filter_map(|member| member.front).filter(|front| !is_in_use(front.pool)) {
            // Cutting a pool's ties takes a look at every agent, so they are undone first.
            before.iter().filter(|it| it.front == Some(front)).for_each(|it| _ = arbiter.tie(it.agent, None));
            // It may have gone with its cap, or for an earlier member.
            let _ = arbiter.remove_pool(front.pool);
        }
    }

    fn tune(&self, arbiter: &mut ArbiterIn<impl StorageMut>, pool: Pool) -> Result<(), Error> {
        arbiter.set_bypass(pool, self.bypasses_slots())?;
        let (old, cap) = (arbiter.rules(pool)?, arbiter.parent(pool)?);
        let reissue = self.reissue(cap);
        if old.reissue.filter(|_| old.is_set(Setting::Reissue)) == reissue {
            return Ok(());
        }
        arbiter.set_rules(pool, self.with_reissue(old, cap))
    }

    /// With no squadmate to take turns with, a member waits only as those who ask the enemy's cap do.
    fn reissue(&self, cap: Option<Pool>) -> Option<Span> {
        match cap {
            _ if !self.bypasses_slots() && !self.is_lone() => self.rules.pool.reissue,
            Some(_) => None,
            None => Some(Span::ZERO),
        }
    }

    fn with_reissue(&self, rules: PoolRules, cap: Option<Pool>) -> PoolRules {
        let rules = rules.unset(Setting::Reissue);
        let spread = if self.bypasses_slots() || self.is_lone() { Span::ZERO } else { self.rules.pool.reissue_spread };
        self.reissue(cap).map_or(rules, |time| rules.reissue(time.into()).reissue_spread(spread.into()))
    }
}
