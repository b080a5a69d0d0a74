//! Every key that a file may have, and the form of its value.

use super::words::{Per, Word};
use crate::api::rules::{Grant, MAX_GROUP, Order, Scope};
use crate::kit::{Split, Squad};

/// The keys of one table, in groups that tables share.
pub(super) type Keys = &'static [&'static [Key]];

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// A whole number, from the first to the second.
    Count(u16, u16),
    /// Any number from the first to the second, as the bits of an `f32`.
    Real(f32, f32),
    Flag,
    /// In nanoseconds.
    Time,
    /// A time, or a range of times.
    Range,
    /// A time in whole milliseconds.
    Millis,
    /// The same with a sign, as the bits of an `i32`.
    SignedMillis,
    /// In millimetres.
    Distance,
    /// Read as its place in the list.
    Word(&'static [&'static str]),
    Lane,
    /// A pool's slots: a count or a list.
    Supply,
    /// Some of a pool's slots: a name or a list.
    Selection,
    /// One slot in a list that has had these so far: a name, or a number that is read as its bit.
    Slot(u64),
    Name,
    /// A name or a list of names.
    Names,
    Table(Keys),
    /// A table of such tables, each under a name of the designer's.
    Named(Keys),
    /// Anything. It is passed over.
    Any,
}

macro_rules! keys {
    ($($key:ident $name:literal $form:expr,)*) => {
        /// Saved encounters hold these by number, so a new one goes at the end.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Key { $($key,)* }

        impl Key {
            /// By number.
            pub const ALL: &[Self] = &[$(Self::$key),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$key => $name,)* }
            }

            pub(super) fn form(self) -> Form {
                match self { $(Self::$key => $form,)* }
            }
        }
    };
}

const ANY_COUNT: Form = Form::Count(0, u16::MAX);
const LENGTH: Form = Form::Real(0.0, f32::MAX);

#[rustfmt::skip]
const RULES: &[Key] = &[
    Key::Capacity, Key::Lane, Key::Grant, Key::Order, Key::LookAhead, Key::Lease, Key::LockedLease, Key::Pickup,
    Key::Reissue, Key::Gaps, Key::Refill, Key::Pressure, Key::Steal, Key::Shove, Key::Minimum, Key::Headroom,
    Key::Interrupt, Key::Together, Key::Shuffle,
];
/// A ring sets these for its grid.
const SLOTS_AND_SUPPORTS: &[Key] = &[Key::Slots, Key::Supports];
const SECTIONS: &[Key] = &[Key::Pools, Key::Rings, Key::Squads, Key::Cooldowns, Key::Scorings, Key::Attacks];

keys! {
    // What has no key of its own: a whole file, one pool's rules, or a lone value.
    File "" Form::Table(&[SECTIONS, &[Key::Difficulty, Key::Game]]),
    Rules "" Form::Table(&[RULES, SLOTS_AND_SUPPORTS]),
    Alone "" Form::Any,
    // A range that is written as a table.
    Min "min" Form::Time,
    Max "max" Form::Time,

    Capacity "capacity" ANY_COUNT,
    Slots "slots" Form::Supply,
    Lane "lane" Form::Lane,
    Grant "grant" Form::Word(Grant::WORDS),
    Order "order" Form::Word(Order::WORDS),
    LookAhead "look_ahead" Form::Table(&[&[Key::Waiters, Key::Passes]]),
    Waiters "waiters" ANY_COUNT,
    Passes "passes" Form::Count(0, 255),
    Lease "lease" Form::Range,
    LockedLease "locked_lease" Form::Time,
    Pickup "pickup" Form::Time,
    Reissue "reissue" Form::Range,
    Gaps "gaps" Form::Table(&[&[Key::GrantGap, Key::ReleaseGap, Key::RevokeGap, Key::RemovalGap, Key::ExpiryGap]]),
    GrantGap "grant" Form::Range,
    ReleaseGap "release" Form::Range,
    RevokeGap "revoke" Form::Range,
    RemovalGap "removal" Form::Range,
    ExpiryGap "expiry" Form::Range,
    Refill "refill" Form::Range,
    Pressure "pressure" Form::Table(&[&[Key::High, Key::Low, Key::Decay]]),
    High "high" ANY_COUNT,
    Low "low" ANY_COUNT,
    Decay "decay" Form::Time,
    Steal "steal" Form::Table(&[&[Key::Margin, Key::StealAfter]]),
    Margin "margin" Form::Millis,
    StealAfter "after" Form::Time,
    Shove "shove" Form::Table(&[&[Key::Within, Key::ShoveAfter, Key::Rest]]),
    Within "within" Form::Distance,
    ShoveAfter "after" Form::Time,
    Rest "rest" Form::Time,
    Supports "supports" Form::Lane,

    Pools "pools" Form::Named(&[&[Key::Parent, Key::SecondParent, Key::Per], RULES, SLOTS_AND_SUPPORTS]),
    Parent "parent" Form::Name,
    Per "per" Form::Word(Per::WORDS),

    Rings "rings" Form::Named(&[&[Key::Parent, Key::Positions, Key::Grid, Key::RingAttacks]]),
    Positions "positions" Form::Count(1, 32),
    Grid "grid" Form::Table(&[RULES]),
    RingAttacks "attacks" Form::Table(&[RULES, SLOTS_AND_SUPPORTS]),

    Squads "squads" Form::Named(&[
        &[Key::Parent, Key::SecondParent, Key::Size, Key::Radius, Key::Split, Key::EludedAfter], RULES, SLOTS_AND_SUPPORTS
    ]),
    Size "size" Form::Count(1, Squad::MAX_SIZE as u16),
    Radius "radius" LENGTH,
    Split "split" Form::Word(Split::WORDS),
    EludedAfter "eluded_after" Form::Time,

    Cooldowns "cooldowns" Form::Named(&[&[Key::Time, Key::Scope, Key::FromEnd]]),
    Time "time" Form::Range,
    Scope "scope" Form::Word(Scope::WORDS),

    Scorings "scoring" Form::Named(&[&[
        Key::ViewAbove, Key::ViewBonus, Key::BestRange, Key::RangePenalty, Key::MaxRangePenalty, Key::RestBonus,
        Key::MaxRestBonus, Key::OffScreenCost,
    ]]),
    ViewAbove "view_above" Form::Real(-1.0, 1.0),
    ViewBonus "view_bonus" Form::Millis,
    BestRange "best_range" LENGTH,
    RangePenalty "range_penalty" Form::Millis,
    MaxRangePenalty "max_range_penalty" Form::Millis,
    RestBonus "rest_bonus" Form::Millis,
    MaxRestBonus "max_rest_bonus" Form::Millis,
    OffScreenCost "off_screen_cost" ANY_COUNT,

    Attacks "attacks" Form::Named(&[&[
        Key::Pool, Key::Cost, Key::Accepts, Key::Cooldown, Key::Ready, Key::Fallback, Key::Prefer, Key::Near,
        Key::Priority, Key::Scoring, Key::Renew, Key::OwnLease, Key::GiveUpAfter, Key::MaxCost, Key::Urgent,
    ]]),
    Pool "pool" Form::Name,
    Cost "cost" Form::Count(1, u16::MAX - 1),
    Accepts "slots" Form::Selection,
    Cooldown "cooldown" Form::Names,
    Ready "ready" Form::Flag,
    Fallback "fallback" Form::Name,
    Prefer "prefer" Form::Selection,
    Near "near" Form::Real(-360.0, 360.0),
    Priority "priority" Form::SignedMillis,
    Scoring "scoring" Form::Name,
    Renew "renew" Form::Flag,
    GiveUpAfter "give_up_after" Form::Time,
    MaxCost "max_cost" ANY_COUNT,

    Difficulty "difficulty" Form::Named(&[SECTIONS]),
    Game "game" Form::Any,

    Minimum "minimum" ANY_COUNT,
    Headroom "headroom" ANY_COUNT,
    Interrupt "interrupt" Form::Flag,
    Together "together" Form::Count(1, MAX_GROUP as u16),
    Shuffle "shuffle" Form::Time,
    SecondParent "second_parent" Form::Name,
    FromEnd "from_end" Form::Flag,
    Urgent "urgent" Form::Flag,
    OwnLease "lease" Form::Time,
}

impl Key {
    /// Whether `false` turns it off.
    pub(super) fn can_be_off(self) -> bool {
        use Key::*;
        matches!(self, Pressure | Steal | Shove | Supports | Cooldown | Fallback | Scoring)
    }

    /// Whether rules that lack it are written with a null. Elsewhere a null is an error, and not an omission: exporters
    /// write one for an empty cell or a NaN.
    pub(super) fn can_be_null(self) -> bool {
        use Key::*;
        matches!(self, Pressure | Steal | Supports | LockedLease | Reissue)
    }

    /// Whether its value is a table of the designer's names.
    pub fn is_section(self) -> bool {
        matches!(self.form(), Form::Named(_))
    }
}
