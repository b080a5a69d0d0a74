//! Rules read from designers' files, and written back.

use serde::de::DeserializeOwned;
use serde_json::json;

use crate::fight::*;

fn boss() -> PoolRules {
    PoolRules::slots(Slots::first(3) | Slots::only(31))
        .capacity(6)
        .lane(Lane::POSITION)
        .grant(Grant::SpotOrQueue)
        .order(Order::StrictPriority)
        .lease(ms(2_500))
        .locked_lease(FOREVER)
        .pickup(ms(250))
        .reissue(NO_TIME)
        .refill(ms(200))
        .supports(Lane::ATTACK)
        .minimum(1)
        .headroom(2)
        .interrupt(true)
        .together(3)
        .shuffle(ms(1_500))
        .look_ahead(8, 2)
        .pressure(12, 4, ms(750))
        .steal(1_500, ms(400))
        .shove(1_250, ms(600), ms(60_000))
        .gap_after_grant(ms(1_500)..=ms(2_000))
        .gap_after_release(ms(100))
        .gap_after_revoke(ms(200))
        .gap_after_removal(ms(300))
        .gap_after_expiry(ms(400)..=FOREVER)
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_value(json!(text)).map_err(|error| error.to_string())
}

/// Asserts that these rules are refused, as TOML and as JSON, with a message that has `expected` in it.
#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let as_json = serde_json::to_string(&text.parse::<toml::Table>().unwrap()).unwrap();
    let toml_error = toml::from_str::<PoolRules>(text).expect_err(text);
    let json_error = serde_json::from_str::<PoolRules>(&as_json).expect_err(text);
    for message in [toml_error.message(), &json_error.to_string()] {
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn a_file_can_set_every_field() {
    assert_eq!(toml::from_str(include_str!("../fixtures/boss_rules.toml")), Ok(boss()));
}

#[test]
fn omitted_fields_take_their_defaults() {
    for (text, rules) in [
        ("capacity = 2", budget(2)),
        ("capacity = 0", budget(0)),
        ("slots = [1, 0]", slots(2)),
        ("capacity = 2\nlook_ahead.passes = 1", budget(2).look_ahead(u16::MAX, 1)),
        ("capacity = 2\nshove.rest = '3s'", budget(2).shove(1_000, ms(500), ms(3_000))),
        ("capacity = 2\ngaps.revoke = '1s'", budget(2).gap_after_revoke(ms(1_000))),
    ] {
        assert_eq!(toml::from_str(text), Ok(rules));
    }
}

#[test]
fn a_file_with_no_capacity_and_no_slots_does_not_mean_no_limit() {
    for text in ["", "lease = '5s'", "slots = []"] {
        assert_refused(text, "a pool needs `capacity` or `slots`");
    }
    let error = serde_json::from_value::<PoolRules>(json!({ "capacity": null, "slots": [0] })).unwrap_err();
    assert_eq!(error.to_string(), "found no value, expected a whole number from 0 to 65535, for `capacity`");
}

#[test]
fn rules_come_back_as_they_were_written() {
    let largest = slots(32).lane(Lane(7)).supports(Lane(3)).steal(u32::MAX, FOREVER).shove(u32::MAX, INSTANT, NO_TIME);
    let ways = WAYS.map(|way| budget(1).grant(way));
    for rules in [boss(), PoolRules::default(), slots(0), budget(1).first_come(), largest].into_iter().chain(ways) {
        assert_eq!(toml::from_str(&toml::to_string(&rules).unwrap()), Ok(rules));
        assert_eq!(serde_json::from_str::<PoolRules>(&serde_json::to_string(&rules).unwrap()).unwrap(), rules);
    }
}

#[test]
fn any_time_comes_back_to_the_nanosecond() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2_000 {
        let nanos = random.u64(..) >> random.u32(0..64);
        let span = Span(nanos - nanos % 10u64.pow(random.u32(0..12)));
        assert_eq!(read(json!(span).as_str().unwrap()), Ok(span));
        assert_eq!(read(&format!("{}.{:09}s", span.0 / 1_000_000_000, span.0 % 1_000_000_000)), Ok(span));
    }
}

#[test]
fn what_is_written_is_readable() {
    let written = json!(boss());
    assert_eq!([&written["lane"], &written["grant"], &written["locked_lease"]], ["position", "spot_or_queue", "never"]);
    assert_eq!(
        [&written["reissue"], &written["gaps"]["grant"], &written["gaps"]["revoke"]],
        ["0s", "1500ms..2s", "200ms"]
    );
    assert_eq!(written["shove"], json!({ "within": "125cm", "after": "600ms", "rest": "1min" }));
    assert_eq!(json!((boss().slots, Lane(5), Scope::Shared)), json!([[0, 1, 2, 31], 5, "shared"]));
}

#[test]
fn times_are_read_exactly_however_they_are_spaced_or_cased() {
    for text in ["1.5s", " 1.5 s ", "1.5\u{a0}S", "1.50 Seconds", "1500MS", "01500.000ms", ".025min", "1500000 \u{b5}s"]
    {
        assert_eq!(read(text), Ok(Span::new(ms(1_500))), "{text}");
    }
    for (text, nanos) in [("16.666667ms", 16_666_667), ("0.000000001s", 1), ("18446744073.709551614s", u64::MAX - 1)] {
        assert_eq!(read(text), Ok(Span(nanos)));
    }
    assert_eq!(["never", " Never", "FOREVER"].map(read), [const { Ok(Span::FOREVER) }; 3]);
    for text in ["1.5s..2s", "1500 ms .. 2 s", "1.5s..=2s"] {
        assert_eq!(read(text), Ok(Delay::from(ms(1_500)..=ms(2_000))), "{text}");
    }
}

#[test]
fn words_are_read_however_they_are_joined_or_cased() {
    for text in ["spot_or_queue", "SpotOrQueue", "spot-or-queue", " Spot or queue "] {
        assert_eq!(read(text), Ok(Grant::SpotOrQueue));
    }
    assert_eq!((read("VOICE"), read("Personal")), (Ok(Lane::VOICE), Ok(Scope::Personal)));
}

#[test]
fn a_bad_time_is_quoted_with_what_is_wrong() {
    for (text, fault) in [
        ("500", "has a number with no unit"),
        ("1.5..2", "has a number with no unit"),
        ("1min30", "has a number with no unit"),
        ("1..1min30s", "has a number with no unit"),
        ("1 500ms", "has a number with no unit"),
        ("1e3ms", "has an unknown unit"),
        ("30s1min", "does not have each unit once, largest first"),
        ("1s1s", "does not have each unit once, largest first"),
        ("500..2s", "has its longer time first"),
        ("1,5s", "has a comma"),
        ("1,500ms", "has a comma"),
        ("5m", "has an unknown unit"),
        ("30 frames", "has an unknown unit"),
        ("18446744073.709551616s", "is too large"),
        ("99999999999999999999ns", "is too large"),
        ("2s..1s", "has its longer time first"),
        ("0s...5s", "has three dots"),
        ("1s..2s..3s", "is a range"),
    ] {
        assert_refused(&format!("capacity = 1\ngaps.grant = {text:?}"), &format!("{text:?} {fault}"));
    }
    for text in ["", "s", ".s", "none", "NaN", "inf s", "-1s", "1.2.3s", "1s..", "..1s", "1s!"] {
        assert_refused(
            &format!("capacity = 1\ngaps.grant = {text:?}"),
            &format!("{text:?} is not a number with a unit"),
        );
    }
}

#[test]
fn a_bad_value_or_an_unknown_field_is_named() {
    for (line, expected) in [
        ("lease = 500", "integer `500`, expected a time with its unit"),
        ("lease = 1.5", "floating point `1.5`, expected a time with its unit"),
        ("pickup = '1s..2s'", "\"1s..2s\" is a range, where one value is needed"),
        ("pickup = ['1s', '2s']", "found a list, where one value is needed"),
        ("slots = 33", "integer `33`, expected a count of up to 32, or a list"),
        ("slots = ['left']", "slots have names only in an encounter"),
        ("slots = [0, 32]", "integer `32`, expected a list of different slots from 0 to 31"),
        ("slots = [1, 1]", "integer `1`, expected a list of different slots"),
        (
            "lane = 'melee'",
            "\"melee\", expected one of \"attack\", \"position\", \"voice\", or a lane's number below 8",
        ),
        ("lane = 8", "integer `8`"),
        ("supports = -1", "integer `-1`"),
        ("order = 'fifo'", "\"fifo\", expected one of \"fair\", \"first_come\", \"strict_priority\""),
        ("look_ahead.passes = 256", "integer `256`"),
        ("look_ahead = 4", "integer `4`, expected a table with keys from `waiters`, `passes`"),
        ("shove.within = 1", "integer `1`, expected a distance with its unit"),
        ("shove.within = '0.5mm'", "\"0.5mm\" is not a whole number of millimetres"),
        ("shove.within = '4294967296mm'", "is too large"),
        ("steal = { margin = '0.5ms', after = '1s' }", "\"0.5ms\" is not a whole number of milliseconds"),
        ("steal = { margin = '4294967296ms', after = '1s' }", "is too large"),
        ("steal.margin = '1s'", "missing field `after`"),
        ("leese = '1s'", "unknown field `leese`; did you mean `lease`?"),
    ] {
        assert_refused(&format!("capacity = 1\n{line}"), expected);
    }
    for part in ["look_ahead", "gaps", "pressure", "steal", "shove"] {
        assert_refused(&format!("capacity = 1\n{part}.typo = 1"), "unknown field `typo`");
    }
    assert_refused("capacity = 65536", "integer `65536`");
}

#[test]
fn values_that_contradict_each_other_are_named() {
    for (lines, expected) in [
        ("grant = 'spot_or_refuse'\norder = 'first_come'", "`grant` is \"spot_or_refuse\": order,"),
        ("pressure = { high = 2, low = 2, decay = '1s' }", "`pressure`: "),
        ("grant = 'spot_or_refuse'\ninterrupt = true", "together and interrupt need a pool with a line"),
        ("together = 2", "`together`: "),
        ("lane = 'voice'\nsupports = 2", "`supports`: "),
    ] {
        assert_refused(&format!("capacity = 1\n{lines}"), expected);
    }
    assert_refused("slots = [0, 1]\nrefill = '1s'", "`refill`: ");
}
