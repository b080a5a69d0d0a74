//! Giving a squad's members other pools without ending a ticket: when squads merge, and when a squad gets its own cap.

use arrayvec::ArrayVec;

use super::memory::Memory;
use super::{Enemy, Front, Member, Squad};
use crate::kit::error::KitError;
use crate::{ArbiterIn, Error, Pool, StorageMut};

/// Each pool that members must leave, and the one that they go to.
type Moves = ArrayVec<(Pool, Pool), { Squad::MAX_SIZE }>;

impl Squad {
    /// Limits the whole squad, however it is split, beside each enemy's cap. Nobody loses a ticket.
    ///
    /// `cap` is a pool with no slots, in the tree of the enemies' caps. Members go without an enemy if it is removed.
    /// This needs a spare row in the pool table for each enemy that they fight now.
    pub fn set_cap(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, cap: Option<Pool>) -> Result<(), KitError> {
        cap.map(|cap| arbiter.parent(cap)).transpose()?;
        if cap != self.cap {
            let moves = Self { cap, ..Self::new(self.rules)? }.pools_for(arbiter, self)?;
            self.cap = cap;
            self.move_members(arbiter, &moves);
        }
        Ok(())
    }

    /// The squad's own cap.
    #[inline]
    pub const fn cap(&self) -> Option<Pool> {
        self.cap
    }

    /// Takes in all of `other`'s members, with their enemies and their tickets, and leaves it empty.
    ///
    /// A ticket whose slot a member of this squad has goes on as [bypassed](crate::Ticket::bypassed), and is not renewed.
    /// It needs a spare row in the pool table for each enemy that is new to this squad.
    pub fn merge(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, other: &mut Self) -> Result<(), KitError> {
        self.update(arbiter);
        other.update(arbiter);
        if self.members.len() + other.members.len() > self.rules.size.into() {
            return Err(KitError::SquadFull);
        }
        let (moves, own_front) = (self.pools_for(arbiter, other)?, self.fronts().next());
        for &member in &other.members {
            if self.member(member.agent).is_none() {
                let _ = self.members.try_push(Member { front: member.front.or(own_front), ..member });
            }
        }
        other.members.clear();
        other.find_common_pool();
        other.memory = Memory::default();
        if own_front.is_none() {
            self.memory = Memory::starting(arbiter.now().into());
        }
        self.move_members(arbiter, &moves);
        Ok(())
    }

    /// Finds or adds this squad's pool against each enemy of `other`, or adds none.
    fn pools_for(&self, arbiter: &mut ArbiterIn<impl StorageMut>, other: &Self) -> Result<Moves, KitError> {
        let mut moves = Moves::new();
        let found = other.fronts().try_for_each(|Front { enemy: id, pool: old }| {
            // It may have gone with its cap, or be another member's too.
            let Some(cap) = other.enemy_cap(arbiter, old).ok().filter(|_| moves.iter().all(|it| it.0 != old)) else {
                return Ok(());
            };
            let new = self.pool_against(arbiter, Enemy { id, cap }, |_| false)?;
            let _ = moves.try_push((old, new));
            if new.lane() == old.lane() { Ok(()) } else { Err(KitError::from(Error::LaneChanged)) }
        });
        if found.is_err() {
            let added = moves.iter().filter(|it| self.all_pools().all(|pool| pool != it.1));
            added.for_each(|&(_, new)| _ = arbiter.remove_pool(new));
        }
        found.map(|()| moves)
    }

    fn move_members(&mut self, arbiter: &mut ArbiterIn<impl StorageMut>, moves: &[(Pool, Pool)]) {
        let moved = |front: Front, moves: &[(Pool, Pool)]| Front {
            pool: moves.iter().find(|it| it.0 == front.pool).map_or(front.pool, |it| it.1),
            ..front
        };
        for &(old, new) in moves.iter().filter(|&&(old, new)| arbiter.merge_pools(old, new).is_ok()) {
            for member in &mut self.members {
                let fronts = member.front.iter_mut().chain(&mut member.finishing);
                fronts.for_each(|front| *front = moved(*front, &[(old, new)]));
            }
        }
        // A pool that the game has put others below cannot merge, and is left as for a new enemy.
        self.rearrange(arbiter, |member| Some(Member { front: member.front.map(|it| moved(it, moves)), ..member }));
    }
}
