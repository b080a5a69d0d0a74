//! The rules that a fight opts into, each alone and with the others, against the reference model.

use crate::check_reaching;
use crate::harness::palette::Palette;
use crate::harness::reference::Reach::{self, *};
use crate::harness::script::Further;

/// All that only the further rules bring about.
pub fn reaches() -> &'static [Reach] {
    &Reach::ALL[BlockedAtOpenSecondPool as usize..]
}

/// Scripts with just this rule, and then with others too, in each kind of fight.
fn check_rule(rule: Further, wanted: &[Reach]) {
    let kinds = [Palette::SMALL, Palette::SCARCE, Palette::NESTED_SLOTS, Palette::NO_LINE];
    let alone = kinds.map(|kind| Palette { further: (0, rule.bit()), ..kind });
    let combined = kinds.map(|kind| kind.and_further(rule.bit()));
    check_reaching(32, &[alone, combined].concat(), wanted);
}

#[test]
fn crossings() {
    check_rule(Further::Crossings, &[BlockedAtOpenSecondPool, BlockedAtClosedSecondPool, FollowUpMovedTicket]);
}

#[test]
fn choices_in_several_pools() {
    check_rule(Further::SeveralPools, &[OfferFromAnotherPool, AskLostAPool]);
}

#[test]
fn groups() {
    check_rule(Further::Groups, &[GroupOffered, GroupStarted, GroupBrokeUp, GroupSetAside, PartnerLeftOut]);
}

#[test]
fn a_minimum() {
    check_rule(Further::Minimum, &[OfferOutlastedGap, RefillCutShort]);
}

#[test]
fn urgent_asks() {
    let wanted =
        [JumpedAtTheTick, JumpedOnTheSpot, JumpedToTheBound, UsedHeadroom, OfferInterrupted, TicketInterrupted];
    check_rule(Further::Urgency, &wanted);
}

#[test]
fn a_shuffle() {
    check_rule(Further::Shuffle, &[Shuffled]);
}

#[test]
fn cooldowns_that_are_held_set_and_removed() {
    check_rule(Further::Timers, &[HeldCooldownStarted, OfferBackForCooldown, CooldownStruck]);
}

#[test]
fn moving_merging_and_clearing() {
    check_rule(Further::Moves, &[LineCleared, TicketMoved, ClaimMerged, SlotClashed]);
}
