//! What is wrong with a file or a call, in the designer's own words.

use core::fmt::{self, Write};

use super::design::Spot;
use crate::Error;
use crate::kit::KitError;

/// The kind of an [`EncounterError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Problem {
    /// Nothing of the right kind has that name.
    UnknownName,
    /// A setting is missing or given twice, or settings contradict each other.
    BadSetting,
    /// An attack could never be granted.
    NeverGranted,
    /// A change cannot be made in mid-fight without losing tickets or handles.
    NeedsRestart,
    /// One of the limits of a [`Design`](super::Design) or an [`Encounter`](super::Encounter) was passed.
    TooLarge,
    /// The owner was removed, or does not have such a pool, ring or squad.
    UnknownOwner,
    /// The arbiter or a kit refused.
    Refused(KitError),
}

/// Why a file or a call was refused. The call changed nothing. It prints as one line: the place, the cause and any fix.
///
/// It holds its text, in about 420 bytes, so box it to pass it far.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct EncounterError {
    /// Its kind.
    pub problem: Problem,
    /// The setting at fault, by which a second reading finds its line.
    pub(super) spot: Option<Spot>,
    message: heapless::String<400>,
}

impl EncounterError {
    /// A message that is too long is cut short.
    pub(super) fn new(problem: Problem, text: impl fmt::Display) -> Self {
        let mut message = heapless::String::new();
        let _ = write!(message, "{text}");
        Self { problem, spot: None, message }
    }

    pub(super) fn too_many(limit: usize, things: &str) -> Self {
        Self::new(Problem::TooLarge, format_args!("an encounter has at most {limit} {things}"))
    }
}

impl From<KitError> for EncounterError {
    fn from(error: KitError) -> Self {
        Self::new(Problem::Refused(error), error)
    }
}

impl From<Error> for EncounterError {
    fn from(error: Error) -> Self {
        KitError::from(error).into()
    }
}

pub(super) type Result<T> = core::result::Result<T, EncounterError>;
