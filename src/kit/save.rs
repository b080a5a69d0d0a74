//! What all kits' snapshots share. They travel in the arbiter's envelope, each kind under its own tag.

use crate::envelope::{self, Reader};
use crate::{Agent, Pool, SnapshotError};

/// Gives a kit with `const TAG` and `fn write(&self, &mut Writer)` its `snapshot_size` and `save`.
macro_rules! saving {
    () => {
        /// The bytes that [`save`](Self::save) would write now.
        pub fn snapshot_size(&self) -> usize {
            crate::envelope::write(Self::TAG, &mut [], |writer| self.write(writer)).0
        }

        /// Writes a snapshot to the start of `out`, and returns the bytes written. Its pools are saved by the arbiter.
        pub fn save(&self, out: &mut [u8]) -> Result<usize, crate::SnapshotError> {
            crate::envelope::save(Self::TAG, out, |writer| self.write(writer))
        }
    };
}

pub(super) use saving;

/// Checks the envelope, then has `read` make a value of the format version and the whole body.
pub(super) fn load<T>(
    tag: [u8; 4],
    bytes: &[u8],
    read: impl FnOnce(u32, &mut Reader<'_>) -> Option<T>,
) -> Result<T, SnapshotError> {
    let (version, mut body) = envelope::open(tag, bytes)?;
    read(version, &mut body).filter(|_| body.next().is_none()).ok_or(SnapshotError::Inconsistent)
}

pub(super) fn join_halves(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

pub(super) fn halves(word: u64) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}

pub(super) fn agent_word(agent: Agent) -> u64 {
    join_halves(agent.index(), agent.generation())
}

pub(super) fn agent_in(word: u64) -> Agent {
    let (index, generation) = halves(word);
    Agent::new(index, generation)
}

/// `None` unless the word could be a pool's handle.
pub(super) fn pool_in(word: u64) -> Option<Pool> {
    Some(Pool::from_bits(word)).filter(|pool| pool.to_bits() != 0)
}
