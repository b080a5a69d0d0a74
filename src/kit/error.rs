//! Bad input to a kit.

use core::fmt;

use crate::Error;

/// What was wrong with a call's input. The call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KitError {
    /// The arbiter refused an agent, a pool or its rules.
    Arbiter(Error),
    /// A squad's size is outside 1 to 16.
    BadSize,
    /// A squad's recruiting radius is negative or NaN.
    BadRadius,
    /// A ring has no positions or more than 32, or flanks have no names.
    BadSlotCount,
    /// The squad has no room for another member.
    SquadFull,
    /// The squad has no member to take an enemy.
    SquadEmpty,
    /// The agent is not in the squad.
    NotAMember,
    /// Other members fight the same enemy under another cap.
    CapDiffers,
    /// A position is NaN or infinite.
    NotFinite,
}

impl From<Error> for KitError {
    #[inline]
    fn from(error: Error) -> Self {
        Self::Arbiter(error)
    }
}

impl fmt::Display for KitError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Arbiter(error) => return error.fmt(f),
            Self::BadSize => "a squad's size must be 1 to 16",
            Self::BadRadius => "a recruiting radius must be zero or more",
            Self::BadSlotCount => "a ring or a set of flanks needs 1 to 32 slots",
            Self::SquadFull => "the squad is full",
            Self::SquadEmpty => "the squad has no member to take an enemy",
            Self::NotAMember => "the agent is not in the squad",
            Self::CapDiffers => "other members fight this enemy under another cap",
            Self::NotFinite => "a position must be finite",
        })
    }
}

impl core::error::Error for KitError {}
