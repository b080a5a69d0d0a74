//! The behaviour that answers alone do not show, so that a test can tell whether its scripts ever met it.

use super::state::Model;

macro_rules! reaches {
    ($($name:ident),* $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Reach { $($name),* }

        impl Reach {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

reaches! {
    OfferTaken,
    OfferTakenOnNewTerms,
    OfferDeclined,
    OfferLapsed,
    OfferShortened,
    OfferLengthened,
    OfferBackForNewTerms,
    OfferBackForGap,
    OfferBackForGame,
    FollowUpWithinTicket,
    FollowUpOnTheSpot,
    FollowUpAtTheTick,
    FollowUpHeld,
    FollowUpGaveWay,
    FollowUpTurnedDown,
    OverdueHeld,
    OverdueHeldSlot,
    OverdueForCooldown,
    CrowdedOut,
    Insisted,
    ParkedOnCooldown,
    MissedCooldown,
    TicketProtected,
    YieldedRoom,
    YieldedSlot,
    YieldedCooldown,
    HungerEnded,
    SeniorityKept,
    SeniorityLost,
    StaleNews,
    Renewed,
    LockOutlastedSupport,
    SupportUnlocked,
    Inherited,
    InheritedNewRules,
    SameRules,
    AbandonedPoolRemoved,
    AbandonedPoolKeptByLock,
    OwnerLeft,
    KeyOutlivedAgent,
    ForecastGrant,
    ForecastRefusal,
    BlockedAtOpenSecondPool,
    BlockedAtClosedSecondPool,
    OfferFromAnotherPool,
    FollowUpMovedTicket,
    AskLostAPool,
    GroupOffered,
    GroupStarted,
    GroupBrokeUp,
    GroupSetAside,
    GroupHeld,
    PartnerLeftOut,
    OfferOutlastedGap,
    RefillCutShort,
    JumpedAtTheTick,
    JumpedOnTheSpot,
    JumpedToTheBound,
    UsedHeadroom,
    OfferInterrupted,
    TicketInterrupted,
    Shuffled,
    HeldCooldownStarted,
    OfferBackForCooldown,
    CooldownStruck,
    LineCleared,
    TicketMoved,
    ClaimMerged,
    SlotClashed,
}

impl Model {
    pub fn reach(&mut self, what: Reach) {
        self.reached.insert(what);
    }

    pub fn reach_if(&mut self, met: bool, what: Reach) {
        self.reached.extend(met.then_some(what));
    }
}
