//! Designers' files from dice. Mutated text seldom gets past the parser, and these reach the checks behind it.

use arbitrary::Unstructured;
use serde_json::{Value, json};

/// A key, and the values to choose from as a JSON list.
type Setting = (&'static str, &'static str);

const RULES: &[Setting] = &[
    ("capacity", "[0, 1, 2, 3, 6, 65535]"),
    ("slots", r#"[0, 2, 32, [1, 31], ["x"], ["y", "x"], ["x", "x", "z"]]"#),
    ("lane", "[0, 1, 2, 7]"),
    ("grant", r#"["at_tick", "spot_or_queue", "spot_or_refuse"]"#),
    ("order", r#"["fair", "first_come", "strict_priority"]"#),
    ("look_ahead.passes", "[0, 1, 255]"),
    ("lease", r#"["1h", "2h", "never"]"#),
    ("pickup", r#"[0, "1h"]"#),
    ("reissue", r#"[0, "20ms", null]"#),
    ("gaps.grant", r#"[0, "10-30ms", "0..never"]"#),
    ("gaps.release", r#"[0, "10-30ms"]"#),
    ("refill", r#"[0, "20ms"]"#),
    ("pressure", r#"[false, {"high": 2, "low": 1, "decay": "20ms"}, {"low": 3}]"#),
    ("steal", r#"[false, {"margin": 0, "after": 0}, {"margin": "1s"}]"#),
    ("supports", "[false, 0, 1]"),
    ("minimum", "[0, 1, 65535]"),
    ("headroom", "[0, 1, 65535]"),
    ("interrupt", "[false, true]"),
    ("together", "[1, 2, 3]"),
    ("shuffle", r#"[0, "50ms", "never"]"#),
];
const PARENT: Setting = ("parent", r#"["a", "b", "c"]"#);
const SECOND_PARENT: Setting = ("second_parent", r#"["a", "b", "c", "d"]"#);
const ATTACK: &[Setting] = &[
    ("pool", r#"["a", "b", "c", "d", "ring", "squad"]"#),
    ("cost", "[1, 2, 3, 65534]"),
    ("slots", r#"["x", "y", ["x", "z"], [0], [31], []]"#),
    ("prefer", r#"["x", [1]]"#),
    ("cooldown", r#"[false, "a", ["a", "b"], ["b", "b"]]"#),
    ("fallback", r#"[false, "a", "b", "c"]"#),
    ("ready", "[false, true]"),
    ("max_cost", "[0, 2]"),
    ("near", "[-360, 90]"),
    ("priority", r#"["-596h", "1s"]"#),
    ("give_up_after", r#"[0, "1h"]"#),
    ("renew", "[true]"),
    ("urgent", "[false, true]"),
];
const NAMES: &[&str] = &["a", "b", "c", "d"];

/// Where it is, what may be set there, and the names that it may have.
const PLACES: &[(&str, &[Setting], &[&str])] = &[
    ("pools.*", RULES, NAMES),
    ("pools.*", RULES, NAMES),
    ("pools.*", &[PARENT, SECOND_PARENT, ("per", r#"["target", "squad"]"#)], NAMES),
    ("rings.*", &[PARENT, ("positions", "[1, 32]")], &["ring"]),
    ("rings.*.grid", RULES, &["ring"]),
    ("rings.*.attacks", RULES, &["ring"]),
    ("squads.*", RULES, &["squad"]),
    ("squads.*", &[PARENT, SECOND_PARENT, ("size", "[1, 2, 16]"), ("split", r#"["slots_per_enemy"]"#)], &["squad"]),
    ("cooldowns.*", &[("time", r#"[0, "30ms", "1-2s"]"#), ("scope", r#"["shared"]"#), ("from_end", "[true]")], NAMES),
    ("attacks.*", ATTACK, NAMES),
    ("attacks.*", ATTACK, NAMES),
];

pub fn plain() -> Value {
    json!({
        "pools": {
            "a": { "capacity": 3 },
            "b": { "parent": "a", "per": "target", "slots": ["x", "y"] },
            "d": { "parent": "a", "capacity": 2 },
        },
        "rings": { "ring": {} },
        "squads": { "squad": { "slots": 2 } },
        "cooldowns": { "a": { "time": "50ms" }, "b": { "time": "50ms", "scope": "shared" } },
        "attacks": {
            "a": { "pool": "b" },
            "b": { "pool": "b" },
            "d": { "pool": "d", "fallback": "a" },
            "r": { "pool": "ring" },
            "s": { "pool": "squad" },
        },
        "difficulty": { "easy": {}, "hard": {} },
    })
}

/// Sets one value, in the plain settings or under a difficulty.
pub fn edit(file: &mut Value, dice: &mut Unstructured<'_>) -> arbitrary::Result<()> {
    let under = dice.choose(&["", "", "difficulty.easy.", "difficulty.hard."])?;
    let (place, settings, names) = dice.choose(PLACES)?;
    let (key, values) = dice.choose(settings)?;
    let path = format!("{under}{}.{key}", place.replace('*', dice.choose(names)?));
    let values: Vec<Value> = serde_json::from_str(values).unwrap();
    *path.split('.').fold(file, |table, key| &mut table[key]) = dice.choose(&values)?.clone();
    Ok(())
}
