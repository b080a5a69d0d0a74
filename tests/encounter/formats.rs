//! Files as people type them give the clean file's result, in each format that the manual names.

use std::fmt::Debug;

use combat_tokens::encounter::Design;
use combat_tokens::{Gaps, Grant, Lane, Order, PoolRules, Slots, Span, Steal};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use crate::{Game, SIEGE, design, ms};

/// What the same table gives as TOML, JSON, RON and YAML.
pub fn in_each_format<T: DeserializeOwned>(table: &Table) -> impl Iterator<Item = Result<T, String>> {
    type Read<T> = fn(&Table) -> Result<T, String>;
    let readers: [Read<T>; 4] = [
        |table| toml::from_str(&table.to_string()).map_err(|error| error.message().into()),
        |table| serde_json::from_str(&serde_json::to_string(table).unwrap()).map_err(|error| error.to_string()),
        |table| ron::from_str(&ron::to_string(table).unwrap()).map_err(|error| error.to_string()),
        |table| serde_yaml_ng::from_str(&serde_yaml_ng::to_string(table).unwrap()).map_err(|error| error.to_string()),
    ];
    readers.into_iter().map(|read| read(table))
}

/// One pool's rules, alone and as a pool of an encounter.
fn each_reading(text: &str) -> Vec<Result<PoolRules, String>> {
    let alone: Table = text.parse().unwrap();
    let whole = Table::from_iter([("pools".into(), Table::from_iter([("a".into(), alone.clone().into())]).into())]);
    let loaded = in_each_format::<Box<Design>>(&whole).map(|design| Ok(Game::new(&*design?).rules("a")));
    in_each_format(&alone).chain(loaded).collect()
}

#[test]
fn rules_as_people_type_them_give_the_clean_rules() {
    let two = PoolRules::budget(2);
    let ranged = two.gap_after_grant(ms(200)..=ms(500));
    for (text, rules) in [
        ("Capacity = 2\nLOCKED_LEASE = '1s'", two.locked_lease(ms(1_000))),
        (
            "capacity = 2\nlookAhead.Passes = 1\n'locked lease' = '1s'",
            two.look_ahead(u16::MAX, 1).locked_lease(ms(1_000)),
        ),
        ("capacity = 2.0\nlook-ahead = { waiters = '3', passes = ' 1.0 ' }", two.look_ahead(3, 1)),
        ("capacity = '2'\nlane = '2'", two.lane(Lane::VOICE)),
        ("slots = 8", PoolRules::slots(Slots::first(8))),
        ("slots = '32'", PoolRules::slots(Slots::all())),
        ("slots = [1.0, '3']", PoolRules::slots(Slots::only(1) | Slots::only(3))),
        ("capacity = 2\nsteal = false\npressure = 'off'\nsupports = false", two),
        ("capacity = 2\nshove = false", two.shove(0, ms(500), ms(2_000))),
        ("capacity = 2\nreissue = 0\nrefill = 0.0\ngaps.grant = '0'", two.reissue(ms(0))),
        ("capacity = 2\nsteal = { margin = 0, after = 0 }", two.steal(0, ms(0))),
        ("capacity = 2\nlease = '1min30s'\npickup = '1 min 0.5 s'", two.lease(ms(90_000)).pickup(ms(60_500))),
        ("capacity = 2\nlease = '1h'", two.lease(ms(3_600_000))),
        ("capacity = 2\nlease = '0.30000000000000004s'", two.lease(ms(300))),
        ("capacity = 2\nsteal = { margin = '0.7999999999999999s', after = 0 }", two.steal(800, ms(0))),
        ("capacity = 2\nshove.within = '1.2500000000000002m'", two.shove(1_250, ms(500), ms(2_000))),
        ("capacity = 2\nlease = '1..3s'", two.lease(ms(1_000)).lease_spread(ms(2_000))),
        ("capacity = 2\nreissue = ['200ms', '500ms']", two.reissue(ms(200)).reissue_spread(ms(300))),
        ("capacity = 2\nrefill = { min = 0, max = '1s' }", two.refill_spread(ms(1_000))),
        ("capacity = 2\ngaps.grant = '0.2..0.5s'", ranged),
        ("capacity = 2\ngaps.grant = '200-500ms'", ranged),
        ("capacity = 2\ngaps.grant = '200ms \u{2013} 0.5s'", ranged),
        ("capacity = 2\ngaps.grant = '200 to 500 ms'", ranged),
        ("capacity = 2\ngaps.grant = ['200ms', '500ms']", ranged),
        ("capacity = 2\ngaps.grant = { Min = '200ms', MAX = '500ms' }", ranged),
        ("capacity = 2\nMinimum = 1.0\nhead_room = '3'", two.minimum(1).headroom(3)),
        ("capacity = 2\ninterrupt = 'yes'\ntogether = '2'", two.interrupt(true).together(2)),
        ("capacity = 2\ninterrupt = false\ntogether = 1\nshuffle = 0", two),
        ("capacity = 2\nshuffle = '1.5s'", two.shuffle(ms(1_500))),
        ("capacity = 2\ngaps.grant = [0, '1s']", two.gap_after_grant(ms(0)..=ms(1_000))),
    ] {
        assert_eq!(each_reading(text), vec![Ok(rules); 8], "{text}");
    }
}

#[test]
fn a_time_is_rounded_to_the_nearest_nanosecond() {
    for (text, nanos) in
        [("16.6666666666ms", 16_666_667), ("0.4999ns", 0), ("0.5ns", 1), ("0.333333333333min", 20_000_000_000)]
    {
        assert_eq!(serde_json::from_value::<Span>(text.into()).unwrap(), Span(nanos), "{text}");
    }
}

#[test]
fn what_could_be_misread_is_refused_with_the_right_form() {
    for (line, expected) in [
        ("lease = 5", r#"expected a time with its unit (h, min, s, ms, us or ns), such as "500ms""#),
        ("lease = '5'", r#""5" has a number with no unit; expected a time with its unit"#),
        ("gaps = ['200ms', '500ms']", "found a list, expected a table with keys from `grant`, `release`"),
        ("steal = ['1s', '2s']", "found a list, expected a table with keys from `margin`, `after`, or false"),
        ("look_ahead = [1, 2]", "found a list, expected a table"),
        ("pressure = [4, 2, '1s']", "found a list, expected a table"),
        ("shove = ['1m']", "found a list, expected a table"),
        ("steal = true", "found boolean `true`, expected a table"),
        ("gaps.grant = [200, 500]", "found integer `200`, expected a time with its unit"),
        ("gaps.grant = ['1s']", "a range has two times"),
        ("gaps.grant = ['1s', '2s', '3s']", "a range has two times"),
        ("gaps.grant = { min = '1s' }", "a range has two times"),
        ("gaps.grant = { min = '2s', max = '1s' }", "the range has its longer time first"),
        ("look_ahead.passes = 2.5", "found floating point `2.5`, expected a whole number from 0 to 255, for `passes`"),
        ("look_ahead.waiters = -1", "expected a whole number from 0 to 65535, for `waiters`"),
        ("look_ahead.waiters = 'many'", "expected a whole number from 0 to 65535, for `waiters`"),
        ("grant = 1", r#"expected one of "at_tick", "spot_or_queue", "spot_or_refuse", for `grant`"#),
        ("order = 'fiar'", r#"did you mean "fair"?"#),
    ] {
        for reading in each_reading(&format!("capacity = 2\n{line}")) {
            assert!(reading.as_ref().is_err_and(|message| message.contains(expected)), "{line}: {reading:?}");
        }
    }
    assert!(serde_json::from_str::<PoolRules>("[2]").is_err() && serde_json::from_str::<Gaps>(r#"["1s"]"#).is_err());
}

#[test]
fn ron_is_read_in_its_own_idiom_and_a_bare_word_is_never_dropped() {
    let text =
        r#"PoolRules(capacity: 2, reissue: Some("1s"), locked_lease: "2s", steal: None, gaps: (grant: (0, "1s")))"#;
    let rules = PoolRules::budget(2).reissue(ms(1_000)).locked_lease(ms(2_000)).gap_after_grant(ms(0)..=ms(1_000));
    assert_eq!(ron::from_str(text), Ok(rules));
    for setting in ["grant: SpotOrQueue", "supports: Voice", "locked_lease: never"] {
        let error = ron::from_str::<PoolRules>(&format!("(capacity: 2, {setting})")).unwrap_err();
        assert!(error.to_string().contains("put a word in quotes"), "{error}");
    }
    let whole = r#"(pools: { "player": (capacity: 2) }, attacks: (bite: (pool: "player", cost: 2)))"#;
    let game = Game::new(&ron::from_str(whole).unwrap());
    assert_eq!(game.encounter.cost(game.encounter.attack("bite").unwrap()), 2);
}

#[test]
fn yaml_is_read_in_its_own_idiom() {
    let text = "capacity: 2\nlease: 1.5s\nsteal: no\npressure: ~\ngaps:\n  grant: &beat 1-2s\n  release: *beat";
    let beat = ms(1_000)..=ms(2_000);
    let rules = PoolRules::budget(2).lease(ms(1_500)).gap_after_grant(beat.clone()).gap_after_release(beat);
    assert_eq!(serde_yaml_ng::from_str::<PoolRules>(text).unwrap(), rules);
}

fn assert_comes_back<T: serde::Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    assert_eq!(&ron::from_str::<T>(&ron::to_string(value).unwrap()).unwrap(), value);
    assert_eq!(&serde_yaml_ng::from_str::<T>(&serde_yaml_ng::to_string(value).unwrap()).unwrap(), value);
    assert_eq!(&serde_json::from_str::<T>(&serde_json::to_string(value).unwrap()).unwrap(), value);
    assert_eq!(&postcard::from_bytes::<T>(postcard::to_slice(value, &mut [0; 512]).unwrap()).unwrap(), value);
}

#[test]
fn rules_and_their_parts_come_back_from_ron_yaml_json_and_postcard() {
    let boss: PoolRules = toml::from_str(include_str!("../fixtures/boss_rules.toml")).unwrap();
    let drawn = PoolRules::budget(2).lease_spread(ms(1)).reissue(ms(9)).reissue_spread(ms(2)).refill_spread(ms(3));
    for rules in [boss, drawn, PoolRules::default(), PoolRules::budget(1).lane(Lane(7)).grant(Grant::SpotOrRefuse)] {
        assert_comes_back(&rules);
    }
    assert_comes_back(&(
        boss.gaps,
        boss.look_ahead,
        boss.pressure,
        boss.steal,
        boss.shove,
        boss.slots,
        Order::FirstCome,
    ));
    assert!(serde_json::from_str::<Steal>("false").is_err());
    assert!(postcard::from_bytes::<Design>(&[0; 8]).is_err());
}

/// Shouts each key, joins its words with dashes, and puts each whole number in quotes.
fn retyped(value: &Value) -> Value {
    match value {
        Value::Table(table) => {
            Table::from_iter(table.iter().map(|(key, value)| (key.to_uppercase().replace('_', "-"), retyped(value))))
                .into()
        }
        Value::Integer(number) => number.to_string().into(),
        other => other.clone(),
    }
}

/// The arbiter's hash, the asks and the kits' rules, at each difficulty.
fn effect(design: &Design) -> Vec<String> {
    let mut game = Game::new(design);
    let grunts = game.add_grunts(0..2);
    let effect = [None, Some("easy"), Some("hard")].map(|difficulty| {
        game.set_difficulty(difficulty);
        let attack = |attack| (game.encounter.ask(attack, game.players[1]), game.encounter.scoring(attack));
        let attacks: Vec<_> = game.encounter.attacks().map(attack).collect();
        format!("{:?}", (game.arbiter.state_hash(), attacks, game.encounter.squad(grunts)))
    });
    effect.into()
}

#[test]
fn a_whole_encounter_is_the_same_in_any_format_spelling_and_order() {
    let (clean, table) = (effect(&design(SIEGE)), SIEGE.parse::<Table>().unwrap());
    for table in [&table, retyped(&table.clone().into()).as_table().unwrap()] {
        for design in in_each_format::<Box<Design>>(table) {
            assert_eq!(effect(&design.unwrap()), clean);
        }
    }
    let [forwards, backwards] = [r#""a": {"slots": 1}, "b": {"slots": 2}"#, r#""b": {"slots": 2}, "a": {"slots": 1}"#]
        .map(|pools| {
            Game::new(&serde_json::from_str(&format!(r#"{{"pools": {{{pools}}}}}"#)).unwrap()).arbiter.state_hash()
        });
    assert_eq!(forwards, backwards);
}
