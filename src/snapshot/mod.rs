//! Saving an arbiter to bytes, restoring it, and hashing it.
//!
//! A snapshot holds only what cannot be worked out again. Lines, timers and the pools' counts are rebuilt from the
//! claims, so it does not depend on an arbiter's sizes, or on the order in which things happened to be linked.

mod check;
pub(crate) mod frame;
mod record;
mod restore;
mod save;

use self::frame::SnapshotError;
use crate::state::storage::StorageMut;
use crate::state::tables::ArbiterIn;

const TAG: [u8; 4] = *b"CTKA";

/// These take `&mut self` only so that no other thread can be in the middle of a call.
impl<S: StorageMut> ArbiterIn<S> {
    /// The bytes that [`save`](Self::save) would write now.
    pub fn snapshot_size(&mut self) -> usize {
        frame::write(TAG, &mut [], |writer| self.write_records(writer)).0
    }

    /// Writes the whole fight to the start of `out`, at any moment, and returns the bytes written.
    ///
    /// ```
    /// # use combat_tokens::{Arbiter, PoolRules};
    /// let mut arbiter = Arbiter::<8, 2>::new();
    /// let player = arbiter.add_pool(PoolRules::budget(2))?;
    /// let mut bytes = vec![0; arbiter.snapshot_size()];
    /// arbiter.save(&mut bytes)?;
    ///
    /// let mut larger = Arbiter::<64, 8>::new();
    /// larger.restore(&bytes)?;
    /// assert_eq!(larger.rules(player)?.capacity, 2);
    /// assert_eq!(larger.state_hash(), arbiter.state_hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&mut self, out: &mut [u8]) -> Result<usize, SnapshotError> {
        frame::save(TAG, out, |writer| self.write_records(writer))
    }

    /// Replaces the whole fight with exactly the bytes that [`save`](Self::save) wrote. Handles saved with it hold.
    ///
    /// Any arbiter will do that has room for the snapshot's highest agent index, pool row and lane. The bytes are
    /// checked in full before anything is written, so on an error the arbiter is as it was.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        let body = frame::open(TAG, bytes)?;
        self.check_records(body.clone())?;
        self.load_records(body)
    }

    /// A hash of all that decides the fight's future, the same on every platform: the checksum of its snapshot.
    pub fn state_hash(&mut self) -> u64 {
        frame::write(TAG, &mut [], |writer| self.write_records(writer)).1
    }
}
