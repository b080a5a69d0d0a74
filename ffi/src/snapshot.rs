//! Saving, restoring, copying and hashing.

use core::ffi::c_void;

use combat_tokens::SnapshotError;

use crate::arbiter::{ct_arbiter, ct_sizes, exclusive};
use crate::code::ct_code;
use crate::pointer::{Optional, give, inputs, output, outputs, run};

/// Runs `save` on C's buffer, and reports the size that it wrote or that it needs.
pub(crate) unsafe fn give_snapshot(
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
    save: impl FnOnce(&mut [u8]) -> Result<usize, SnapshotError>,
) -> Result<ct_code, ct_code> {
    // A save only writes, so it never sees what the buffer held.
    let (bytes, size) = (outputs(bytes.cast::<u8>(), capacity)?.assume_init_mut(), output(size)?);
    let saved = save(bytes);
    if let Ok(needed) | Err(SnapshotError::BufferTooShort { needed }) = saved {
        size.write(needed);
    }
    Ok(saved.map(drop).into())
}

/// Writes the whole fight to `bytes`, at any moment, in a form that every platform and Rust can restore.
///
/// `*size` gets the snapshot's size, with `CT_ERROR_BUFFER_TOO_SHORT` too: to learn it, pass null and 0.
/// Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_save(
    arbiter: *mut ct_arbiter,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| {
        let arbiter = exclusive(arbiter)?;
        give_snapshot(bytes, capacity, size, |bytes| arbiter.save(bytes))
    })
}

/// Replaces the whole fight with exactly the `size` bytes that `ct_save` wrote. Handles saved with it hold.
///
/// The bytes are checked in full first. Any arbiter with room will do. With `CT_ERROR_SNAPSHOT_TOO_LARGE`, `needed`,
/// or null, gets the least sizes that would hold it. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_restore(
    arbiter: *mut ct_arbiter,
    bytes: *const c_void,
    size: usize,
    needed: *mut ct_sizes,
) -> ct_code {
    run(|| {
        let (arbiter, out) = (exclusive(arbiter)?, Optional::new(needed)?);
        let restored = arbiter.restore(inputs(bytes.cast(), size)?);
        if let Err(SnapshotError::TooLarge { needed }) = restored {
            out.write(needed.into());
        }
        Ok(restored)
    })
}

/// Makes `to` an exact copy of `from`, which has the same sizes: the way to roll back. Threads: exclusive, on both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_copy(to: *mut ct_arbiter, from: *mut ct_arbiter) -> ct_code {
    run(|| {
        let target = exclusive(to)?;
        Ok(if to == from { Ok(()) } else { target.copy_from(exclusive(from)?) })
    })
}

/// A hash of all that decides the fight's future, the same on every platform. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_get_state_hash(arbiter: *mut ct_arbiter, hash: *mut u64) -> ct_code {
    give(hash, || Ok(exclusive(arbiter)?.state_hash()))
}
