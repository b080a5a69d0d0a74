//! The envelope that every saved thing travels in: a tag and a version, a length, the body, and a checksum.
//!
//! Everything is a little-endian 64-bit word.

use xxhash_rust::xxh64::xxh64;

use crate::Sizes;

const VERSION: u32 = 2;
/// The tag and version, the length, and the checksum.
const OVERHEAD: usize = 3 * 8;
/// The checksum hashes the first word, and then the body in blocks of this many words, each seeded with the hash so far.
/// A streaming hasher would bring a bounds check that the optimiser cannot remove, and so a panic into the C library.
const BLOCK: usize = 64;

/// Why a save or a restore failed. A failed restore leaves its target as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The buffer cannot hold the snapshot.
    #[error("the snapshot needs a buffer of {needed} bytes")]
    BufferTooShort {
        /// The snapshot's size in bytes.
        needed: usize,
    },
    /// The bytes do not start as this kind of snapshot does.
    #[error("the bytes are not this kind of snapshot")]
    WrongKind,
    /// A later release wrote the snapshot, in this format version.
    #[error("the snapshot has version {0}; this release reads up to {VERSION}")]
    NewerVersion(u32),
    /// The bytes end before the snapshot does.
    #[error("the snapshot is cut short")]
    Truncated,
    /// The bytes go on after the snapshot ends.
    #[error("there are bytes after the end of the snapshot")]
    TrailingBytes,
    /// The bytes were changed after they were saved.
    #[error("the snapshot's checksum does not match")]
    BadChecksum,
    /// The checksum holds, but the contents describe no possible state.
    #[error("the snapshot describes no possible state")]
    Inconsistent,
    /// The snapshot does not fit its target.
    #[error("the snapshot needs room for {} agents, {} pools and {} lanes", .needed.agents, .needed.pools, .needed.lanes)]
    TooLarge {
        /// The least sizes that would hold it.
        needed: Sizes,
    },
}

/// Takes a body word by word, and counts, hashes and stores it. Words past the end of the buffer are not stored.
pub(crate) struct Writer<'a> {
    out: &'a mut [[u8; 8]],
    words: usize,
    hash: u64,
    pending: [[u8; 8]; BLOCK],
    pending_len: usize,
}

impl Writer<'_> {
    #[inline(always)]
    pub fn put(&mut self, word: u64) {
        self.pending[self.pending_len % BLOCK] = word.to_le_bytes();
        self.pending_len += 1;
        if self.pending_len == BLOCK {
            self.flush();
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let words = self.pending.get(..core::mem::take(&mut self.pending_len)).unwrap_or_default();
        self.out.iter_mut().skip(self.words).zip(words).for_each(|(out, word)| *out = *word);
        self.hash = hash_blocks(self.hash, words);
        self.words += words.len();
    }
}

/// Frames what `body` writes, as far as `out` has room. Returns the full size in bytes, and the checksum.
pub(crate) fn write(tag: [u8; 4], out: &mut [u8], body: impl FnOnce(&mut Writer<'_>)) -> (usize, u64) {
    let mut writer = Writer { out: out.as_chunks_mut().0, words: 0, hash: 0, pending: [[0; 8]; BLOCK], pending_len: 0 };
    writer.put(u64::from(VERSION) << 32 | u64::from(u32::from_le_bytes(tag)));
    writer.flush();
    writer.words += 1;
    body(&mut writer);
    writer.flush();
    let checksum = writer.hash;
    writer.put(checksum);
    writer.flush();
    if let Some(length) = writer.out.get_mut(1) {
        *length = (writer.words as u64 * 8).to_le_bytes();
    }
    (writer.words * 8, checksum)
}

/// [`write`], failing if `out` is too short. Returns the bytes written.
pub(crate) fn save(tag: [u8; 4], out: &mut [u8], body: impl FnOnce(&mut Writer<'_>)) -> Result<usize, SnapshotError> {
    let (needed, _) = write(tag, out, body);
    if needed <= out.len() { Ok(needed) } else { Err(SnapshotError::BufferTooShort { needed }) }
}

fn checksum(version: u32, first: &[u8; 8], body: &[[u8; 8]]) -> u64 {
    if version == 1 {
        let absorb = |hash: u64, word: &[u8; 8]| {
            (hash.rotate_left(29) ^ u64::from_le_bytes(*word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
        };
        return body.iter().fold(absorb(0, first), absorb);
    }
    hash_blocks(xxh64(first, 0), body)
}

fn hash_blocks(hash: u64, words: &[[u8; 8]]) -> u64 {
    words.chunks(BLOCK).fold(hash, |hash, block| xxh64(block.as_flattened(), hash))
}

/// The words of a checked body.
#[derive(Clone)]
pub(crate) struct Reader<'a>(core::slice::Iter<'a, [u8; 8]>);

impl Iterator for Reader<'_> {
    type Item = u64;

    #[inline(always)]
    fn next(&mut self) -> Option<u64> {
        self.0.next().copied().map(u64::from_le_bytes)
    }
}

/// Checks the envelope, and returns the format version and the body.
pub(crate) fn open(tag: [u8; 4], bytes: &[u8]) -> Result<(u32, Reader<'_>), SnapshotError> {
    if bytes.iter().zip(tag).any(|(&byte, expected)| byte != expected) {
        return Err(SnapshotError::WrongKind);
    }
    let [first, length, body @ .., last] = bytes.as_chunks().0 else { return Err(SnapshotError::Truncated) };
    let (version, length) = ((u64::from_le_bytes(*first) >> 32) as u32, u64::from_le_bytes(*length));
    if version > VERSION {
        Err(SnapshotError::NewerVersion(version))
    } else if length > bytes.len() as u64 {
        Err(SnapshotError::Truncated)
    } else if length != (OVERHEAD + 8 * body.len()) as u64 || !bytes.len().is_multiple_of(8) {
        Err(SnapshotError::TrailingBytes)
    } else if checksum(version, first, body) != u64::from_le_bytes(*last) {
        Err(SnapshotError::BadChecksum)
    } else if version == 0 {
        Err(SnapshotError::Inconsistent)
    } else {
        Ok((version, Reader(body.iter())))
    }
}
