//! Bad input to a kit.

use crate::Error;

/// What was wrong with a call's input. The call changed nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum KitError {
    /// The arbiter refused an agent, a pool or its rules.
    #[error(transparent)]
    Arbiter(#[from] Error),
    /// A squad's size is outside 1 to 16.
    #[error("a squad's size must be 1 to 16")]
    BadSize,
    /// A squad's recruiting radius is negative or NaN.
    #[error("a recruiting radius must be zero or more")]
    BadRadius,
    /// A ring has no positions or more than 32, or flanks have no names.
    #[error("a ring or a set of flanks needs 1 to 32 slots")]
    BadSlotCount,
    /// The squad has no room for another member.
    #[error("the squad is full")]
    SquadFull,
    /// The squad has no member to take an enemy.
    #[error("the squad has no member to take an enemy")]
    SquadEmpty,
    /// The agent is not in the squad.
    #[error("the agent is not in the squad")]
    NotAMember,
    /// Other members fight the same enemy under another cap.
    #[error("other members fight this enemy under another cap")]
    CapDiffers,
    /// A position is NaN or infinite.
    #[error("a position must be finite")]
    NotFinite,
}
