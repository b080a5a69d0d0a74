//! Saving an arbiter to bytes, and restoring it.
//!
//! A snapshot holds only what cannot be worked out again. Lines, timers and the pools' counts are rebuilt from the
//! claims, so it does not depend on an arbiter's sizes or layout, or on the order in which things happened to be linked.

pub(crate) mod check;
mod claims;
mod format_1;
mod record;
pub(crate) mod restore;
mod rules;
pub(crate) mod save;

use self::record::Record;
use crate::envelope::{self, Reader, SnapshotError};

pub(crate) const TAG: [u8; 4] = *b"CTKA";

/// A snapshot's records, each in today's form. An item is `None` if it cannot be read.
#[derive(Clone)]
pub(crate) struct Records<'a> {
    body: Reader<'a>,
    migration: Option<format_1::Migration>,
}

impl<'a> Records<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, SnapshotError> {
        let (version, body) = envelope::open(TAG, bytes)?;
        Ok(Self { body, migration: (version == 1).then(Default::default) })
    }

    /// Stops with `None` at a record that cannot be read, or that `visit` refuses. It lends each, since they are large.
    #[inline(always)]
    fn visit(self, mut visit: impl FnMut(&Record) -> Option<()>) -> Option<()> {
        for record in self {
            visit(record.as_ref()?)?;
        }
        Some(())
    }
}

impl Iterator for Records<'_> {
    type Item = Option<Record>;

    /// Not inlined: it is large, and there are ten loops over it.
    #[inline(never)]
    fn next(&mut self) -> Option<Self::Item> {
        let head = self.body.next()?;
        Some(match &mut self.migration {
            Some(migration) => migration.read(head, &mut self.body),
            None => Record::read(head, &mut self.body),
        })
    }
}
