//! Saving, restoring, copying and hashing.

use super::ArbiterIn;
use crate::api::error::Error;
use crate::envelope::{self, SnapshotError};
use crate::snapshot::{self, TAG};
use crate::store::storage::StorageMut;

/// These take `&mut self` only so that no other thread can be in the middle of a call.
impl<S: StorageMut> ArbiterIn<S> {
    /// The bytes that [`save`](Self::save) would write now.
    pub fn snapshot_size(&mut self) -> usize {
        envelope::write(TAG, &mut [], |writer| snapshot::save::write(&self.fight, writer)).0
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
        envelope::save(TAG, out, |writer| snapshot::save::write(&self.fight, writer))
    }

    /// Replaces the whole fight with exactly the bytes that [`save`](Self::save) wrote. Handles saved with it hold.
    ///
    /// Any arbiter will do that has room for the snapshot's highest agent index, pool row and lane. The bytes are
    /// checked in full before anything is written, so on an error the arbiter is as it was.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), SnapshotError> {
        let records = snapshot::Records::open(bytes)?;
        snapshot::check::check(records.clone(), self.fight.sizes(), self.sketches.all_mut())?;
        snapshot::restore::load(&mut self.fight, records);
        Ok(())
    }

    /// A hash of all that decides the fight's future, the same on every platform: the checksum of its snapshot.
    pub fn state_hash(&mut self) -> u64 {
        envelope::write(TAG, &mut [], |writer| snapshot::save::write(&self.fight, writer)).1
    }

    /// Makes this arbiter an exact copy of `source`, at the speed of `memcpy` over the live agents: the way to roll back.
    ///
    /// The two must have the same sizes. `source` is `&mut` only so that no call on it can be under way.
    pub fn copy_from(&mut self, source: &mut ArbiterIn<impl StorageMut>) -> Result<(), Error> {
        (self.sizes() == source.sizes()).then(|| self.fight.copy_from(&source.fight)).ok_or(Error::BadSizes)
    }
}
