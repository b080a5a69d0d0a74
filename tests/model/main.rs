//! Seeded scripts of random calls and rules, checked against a reference model, against copies, and over long runs.
//!
//! For a longer search: `MODEL_SCALE=100 cargo test --test model --config profile.dev.package.combat-tokens.opt-level=2`.
//! `MODEL_SEED=7` replays one script.

mod corners;
mod further;
mod further_regressions;
mod harness;
mod long_runs;
mod regressions;
mod seeded;

use std::collections::HashSet;
use std::hash::Hash;

use combat_tokens::{Change, End, Error, Outcome, Refusal, Status};
use harness::call::Answer;
use harness::compare::{Mirrored, Modelled};
use harness::director::{Player, Subject};
use harness::forge::Forged;
use harness::guarantees::{Counted, Drained};
use harness::palette::Palette;
use harness::reference::Reach;
use harness::script::{Die, Script};

#[test]
fn the_library_does_what_the_manual_says() {
    let (mut ends, mut refusals, mut reached, mut polled) = (HashSet::new(), HashSet::new(), HashSet::new(), 0);
    seeded::check(
        450,
        Palette::SMALL,
        || Modelled::new(Subject::boxed()),
        |run| {
            reached.extend(&run.player.model.reached);
            polled += run.player.polled;
            ends.extend(
                run.arbiter()
                    .history()
                    .filter_map(|step| if let Change::Ended(end) = step.change { Some(end) } else { None }),
            );
            refusals.extend(run.log.iter().filter_map(|(_, answer)| match answer {
                Some(Answer::Status(Status::Refused(why)) | Answer::Outcome(Outcome::Refused(why))) => Some(*why),
                Some(Answer::Set(Err(error)) | Answer::NewPool(Err(error))) => Some(Refusal::Invalid(*error)),
                _ => None,
            }));
        },
    );
    assert_eq!(never_seen(every_end(), &ends), [], "the scripts are too tame");
    assert_eq!(never_seen(every_refusal(), &refusals), [], "the scripts are too tame");
    let elsewhere = [
        &REMEDIES[..],
        &YIELDS,
        &[Reach::OverdueHeldSlot, Reach::OverdueForCooldown],
        &corners::LOCKS,
        further::reaches(),
    ]
    .concat();
    let others = Reach::ALL.iter().copied().filter(|reach| !elsewhere.contains(reach));
    assert_eq!(never_seen(others, &reached), [], "the scripts are too tame");
    assert!(polled > 0, "no poll had an answer");
}

/// What only a long wait brings about.
const REMEDIES: [Reach; 4] = {
    use Reach::*;
    [OverdueHeld, Insisted, MissedCooldown, TicketProtected]
};

const YIELDS: [Reach; 4] = [Reach::YieldedRoom, Reach::YieldedSlot, Reach::YieldedCooldown, Reach::HungerEnded];

/// Holds the library to the model, in scripts that must meet all of `wanted`.
fn check_reaching(count: u64, palettes: &[Palette], wanted: &[Reach]) {
    let mut reached = HashSet::new();
    seeded::check_in_turn(
        count,
        palettes,
        || Modelled::new(Subject::boxed()),
        |run| reached.extend(&run.player.model.reached),
    );
    assert_eq!(never_seen(wanted.iter().copied(), &reached), [], "the scripts are too tame");
}

#[test]
fn the_manual_holds_where_someone_would_starve() {
    check_reaching(100, &[Palette::SCARCE], &REMEDIES);
}

#[test]
fn the_manual_holds_where_a_waiter_needs_a_slot_and_room_above_it() {
    check_reaching(40, &[Palette::NESTED_SLOTS], &[Reach::OverdueHeldSlot]);
}

#[test]
fn the_manual_holds_with_no_line() {
    check_reaching(100, &[Palette::NO_LINE], &YIELDS);
}

#[test]
fn skipping_the_pools_that_sleep_never_shows() {
    seeded::check(50, Palette::TIGHT, || Modelled::new(Subject::boxed()), |_| {});
}

#[test]
fn the_manual_holds_at_the_edges_of_every_type() {
    seeded::check(30, Palette::EDGES, || Modelled::new(Subject::boxed()), |_| {});
}

#[test]
#[ignore = "shrinks the input of the `model` fuzz target that MODEL_INPUT names"]
fn shrink_a_fuzz_input() {
    let path = std::env::var("MODEL_INPUT").expect("MODEL_INPUT is the path of an input");
    let [palette, script @ ..] = &std::fs::read(&path).unwrap()[..] else { panic!("{path} is empty") };
    let (script, palette) = (Script::from_bytes(script), Palette::modelled(Die(*palette)));
    seeded::check_script(&path, script, palette, || Modelled::new(Subject::boxed()));
}

fn never_seen<T: Eq + Hash>(all: impl IntoIterator<Item = T>, seen: &HashSet<T>) -> Vec<T> {
    all.into_iter().filter(|item| !seen.contains(item)).collect()
}

fn every_end() -> [End; 12] {
    use End::*;
    [
        Released,
        Withdrawn,
        Switched,
        Removed,
        Revoked,
        Expired,
        Unclaimed,
        GaveUp,
        Stolen,
        Swept,
        PoolRemoved,
        Unsupported,
    ]
}

/// All that one thread can meet, with fixed delays and an arbiter that is already made.
fn every_refusal() -> impl Iterator<Item = Refusal> {
    use {Error::*, Refusal::*};
    let handles = [IndexOutOfRange, UnknownAgent, UnknownPool, UnknownCooldown, UnknownLane, IndexTaken];
    let asks = [ZeroCost, NoSuchSlot, TooManyFallbacks, TooManyCooldowns];
    let trees = [PoolTableFull, TooDeep, DiffersFromParent, SlotsTwice, BypassedParent];
    let rules = [NeedsLine, BadPressure, SupportsItself, LaneChanged];
    let errors = handles.into_iter().chain(asks).chain(trees).chain(rules).map(Invalid);
    // A swept agent is not there to hear of it.
    let losses = every_end().into_iter().skip(4).filter(|&end| end != End::Swept).map(Lost);
    errors
        .chain(losses)
        .chain([NoClaim, Busy, Locked, Barred, Full, SlotsTaken, Gap, Shut, Line, Cooling, Reissue, NotReady])
}

#[test]
fn restored_and_copied_arbiters_go_on_as_the_original_does() {
    seeded::check(60, Palette::RANGED, Mirrored::default, |_| {});
}

#[test]
fn restored_and_copied_arbiters_keep_extreme_values() {
    seeded::check(30, Palette::EXTREME, Mirrored::default, |_| {});
}

#[test]
fn no_pool_overflows_with_extreme_values() {
    seeded::check(30, Palette::EXTREME, || Counted::new(Subject::boxed()), |_| {});
}

#[test]
fn every_pool_is_full_again_after_any_fight() {
    seeded::check(60, Palette::RANGED, || Drained(Subject::boxed()), |_| {});
}

#[test]
fn a_forged_snapshot_is_refused_or_sound() {
    let (mut accepted, mut refused) = (0, 0);
    seeded::check(25, Palette::RANGED, Forged::default, |run| {
        (accepted, refused) = (accepted + run.player.accepted, refused + run.player.refused);
    });
    assert!(accepted > 50 && refused > 50, "{accepted} accepted, {refused} refused");
}
