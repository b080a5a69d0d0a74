//! A squad's snapshot: its memory, then its members, then any cap of its own.

use super::memory::Memory;
use super::{Front, Member, Squad};
use crate::SnapshotError;
use crate::envelope::{Reader, Writer};
use crate::kit::save::{agent_in, agent_word, load, pool_in, saving};

impl Squad {
    const TAG: [u8; 4] = *b"CTKS";

    saving!();

    fn write(&self, writer: &mut Writer<'_>) {
        self.memory.words().into_iter().for_each(|word| writer.put(word));
        for member in &self.members {
            let (enemy, pool) = member.front.map_or((0, 0), |front| (front.enemy, front.pool.to_bits()));
            let finishing = member.finishing.map_or(0, |old| old.pool.to_bits());
            [agent_word(member.agent), enemy, pool, finishing].into_iter().for_each(|word| writer.put(word));
            member.finishing.into_iter().for_each(|old| writer.put(old.enemy));
        }
        self.cap.into_iter().for_each(|cap| writer.put(cap.to_bits()));
    }

    /// Replaces the members, their enemies, the cap and the memory with what [`save`](Self::save) wrote.
    ///
    /// Rules are not saved, so make the squad with the same ones. More members than its size is
    /// [`Inconsistent`](SnapshotError::Inconsistent). On any error the squad is as it was.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        *self = load(Self::TAG, bytes, |version, body| self.read(version, body))?;
        self.find_common_pool();
        Ok(())
    }

    fn read(&self, version: u32, body: &mut Reader<'_>) -> Option<Self> {
        let memory = Memory::from_words([body.next()?, body.next()?, body.next()?, body.next()?])?;
        let mut squad = Self { memory, ..Self::new(self.rules).ok()? };
        while let Some(word) = body.next() {
            let Some(enemy) = body.next() else {
                squad.cap = Some(pool_in(word).filter(|_| version != 1)?);
                break;
            };
            let agent = agent_in(word);
            let front = match (enemy, body.next()?) {
                (0, 0) => None,
                (enemy, pool) => Some(Front { enemy, pool: pool_in(pool)? }),
            };
            let finishing = match if version == 1 { 0 } else { body.next()? } {
                0 => None,
                pool => Some(Front { pool: pool_in(pool)?, enemy: body.next()? }),
            };
            let clashes = |new: Front| squad.fronts().any(|old| (old.enemy == new.enemy) != (old.pool == new.pool));
            if squad.member(agent).is_some() || front.is_some_and(clashes) {
                return None;
            }
            squad.members.try_push(Member { agent, front, finishing }).ok()?;
        }
        let remembers_nobody = squad.enemy().is_none() && squad.last_sighting().is_some();
        (squad.members.len() <= self.rules.size.into() && !remembers_nobody).then_some(squad)
    }
}
