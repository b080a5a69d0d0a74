//! Why a choice cannot be granted: [`Refusal`]'s reasons, told apart as finely as the rules need.

use crate::api::status::Refusal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Why {
    // The agent rests: empty pools would not help.
    NotReady = 1,
    Reissue,
    OwnCooldown,
    SlotsBlocked,
    // It lacks a shared cooldown.
    SharedCooldown,
    YieldsCooldown,
    // A pool blocks it.
    Shut,
    Gap,
    SlotsTaken,
    YieldsSlot,
    Full,
    /// Others are in line or, with no line, have waited longer.
    Line,
    Contended,
    /// Only queries give this one.
    Partners,
}

impl Why {
    /// Undoes `as u8`.
    #[inline(always)]
    pub fn from_code(code: u8) -> Option<Self> {
        Some(match code {
            1 => Self::NotReady,
            2 => Self::Reissue,
            3 => Self::OwnCooldown,
            4 => Self::SlotsBlocked,
            5 => Self::SharedCooldown,
            6 => Self::YieldsCooldown,
            7 => Self::Shut,
            8 => Self::Gap,
            9 => Self::SlotsTaken,
            10 => Self::YieldsSlot,
            11 => Self::Full,
            12 => Self::Line,
            13 => Self::Contended,
            _ => return None,
        })
    }

    #[inline(always)]
    pub fn is_rest(self) -> bool {
        (self as u8) < Self::SharedCooldown as u8
    }

    #[inline(always)]
    pub fn is_block(self) -> bool {
        self as u8 >= Self::Shut as u8
    }

    #[inline(always)]
    pub fn is_for_cooldown(self) -> bool {
        matches!(self, Self::SharedCooldown | Self::YieldsCooldown)
    }

    #[inline(always)]
    pub fn is_for_slot(self) -> bool {
        matches!(self, Self::SlotsTaken | Self::YieldsSlot)
    }

    /// Whether a holder's leaving would help.
    #[inline(always)]
    pub fn is_lack(self) -> bool {
        matches!(self, Self::Full | Self::SlotsTaken)
    }
}

impl From<Why> for Refusal {
    #[inline(always)]
    fn from(why: Why) -> Self {
        match why {
            Why::NotReady => Self::NotReady,
            Why::Reissue => Self::Reissue,
            Why::OwnCooldown | Why::SharedCooldown => Self::Cooling,
            Why::SlotsBlocked | Why::SlotsTaken => Self::SlotsTaken,
            Why::Shut => Self::Shut,
            Why::Gap => Self::Gap,
            Why::Full => Self::Full,
            Why::Line | Why::YieldsSlot | Why::YieldsCooldown => Self::Line,
            Why::Contended => Self::Contended,
            Why::Partners => Self::Partners,
        }
    }
}
