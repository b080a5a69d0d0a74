//! A bad file is refused with its line, its place and the cause.

use combat_tokens::encounter::{Design, Problem};

use crate::{Game, SIEGE, design, edited, read};

/// Asserts the whole message, and that the line which the error points at has `line` in it.
#[track_caller]
pub fn assert_refused(text: &str, line: &str, message: &str) {
    let error = read(text).unwrap_err();
    assert_eq!(error.message(), message);
    let at = text[..error.span().unwrap().start].matches('\n').count();
    assert!(text.lines().nth(at).unwrap().contains(line), "{error}");
    assert_eq!(toml::from_str::<Design>(text).unwrap_err().message(), message);
}

#[track_caller]
fn assert_edit_refused(old: &str, new: &str, message: &str) {
    assert_refused(&edited(old, new), new.lines().last().unwrap(), message);
}

#[test]
fn a_typo_gets_the_near_name() {
    for (old, new, message) in [
        ("slots = \"wall\"", "slots = 'wal'", "attacks.volley.slots: there is no slot `wal`; did you mean `wall`?"),
        (
            "parent = \"level\"",
            "parent = 'levle'",
            "pools.player.parent: there is no pool `levle`; did you mean `level`?",
        ),
        ("pool = \"melee\"", "pool = 'mele'", "attacks.cut.pool: there is no pool `mele`; did you mean `melee`?"),
        (
            "fallback = \"jab\"",
            "fallback = 'jba'",
            "attacks.slam.fallback: there is no attack `jba`; did you mean `jab`?",
        ),
        (
            "scoring = \"sword\"",
            "scoring = 'swords'",
            "attacks.cut.scoring: there is no scoring `swords`; did you mean `sword`?",
        ),
        (
            "cooldown = \"slam\"",
            "cooldown = 'stomp'",
            "attacks.slam.cooldown: there is no cooldown `stomp`; choose from `grenade`, `slam`",
        ),
        (
            "pools.player.capacity = 5",
            "pools.playr.capacity = 5",
            "difficulty.hard.pools.playr: there is no pool `playr`; did you mean `player`?",
        ),
        (
            "[\"wall\", \"wall\", \"tower\"]",
            "['wall', 'wal', 'tower']",
            "pools.archers.slots: no attack accepts the slot `wal`; did you mean `wall`?",
        ),
        ("[pools.chatter]", "[pool.chatter]", "unknown field `pool`; did you mean `pools`?"),
        ("cost = 3", "cots = 3", "unknown field `cots`; did you mean `cost`?"),
    ] {
        assert_edit_refused(old, new, message);
    }
    let error = Game::new(&design(SIEGE)).encounter.attack("slan").unwrap_err();
    assert_eq!(
        (error.problem, &*error.to_string()),
        (Problem::UnknownName, "there is no attack `slan`; did you mean `slam`?")
    );
}

#[test]
fn an_attack_that_can_never_be_granted_is_an_error() {
    const NEVER: &str = "so the attack is never granted; to turn it off, set `ready = false`";
    let too_dear = format!("attacks.slam.cost: it costs 4 and `player` has a capacity of 3, {NEVER}");
    assert_edit_refused("cost = 3", "cost = 4", &too_dear);
    assert_refused(
        &edited("attacks.slam.ready = false", ""),
        "cost = 3",
        &format!("attacks.slam.cost, at difficulty `easy`: it costs 3 and `level` has a capacity of 2, {NEVER}"),
    );
    assert_refused(
        &edited("attacks.volley.ready = false", ""),
        "slots = \"wall\"",
        &format!("attacks.volley.slots, at difficulty `easy`: `archers` has none of these slots, {NEVER}"),
    );
    assert_refused(
        &edited("capacity = 1", "capacity = 0"),
        "pool = \"chatter\"",
        &format!("attacks.taunt.pool: `chatter` has a capacity of 0, {NEVER}"),
    );
    assert_refused(
        &edited("capacity = 8", "capacity = 0"),
        "pool = \"melee\"",
        &format!("attacks.cut.pool: the grid of `melee` has a capacity of 0, {NEVER}"),
    );
    for (old, new, message) in [
        ("cost = 3", "slots = 'wall'", "attacks.slam.slots: `player` has no slots, and nor has any pool above it"),
        (
            "slots = [\"tower\"]\n\n",
            "slots = [4]\n",
            "attacks.snipe.slots: the slots of `archers` have names, so give names",
        ),
        (
            "scoring = \"sword\"",
            "max_cost = 1",
            "attacks.cut.max_cost: the attack costs more than this, so it is never granted; to turn it off, set `ready = false`",
        ),
        (
            "give_up_after = \"1s\"",
            "give_up_after = 0",
            "attacks.taunt.give_up_after: with no time to wait for the tick, the attack is never granted",
        ),
        (
            "slots = \"wall\"\nfallback = \"snipe\"",
            "fallback = 'snipe'",
            "attacks.volley.fallback: `snipe` is never reached, as `volley` fits whenever it does; give `volley` a \
             cooldown, a higher cost or other slots",
        ),
    ] {
        assert_edit_refused(old, new, message);
    }
}

#[test]
fn settings_that_cannot_stand_together_are_named() {
    for (old, new, message) in [
        (
            "per = \"target\"",
            "order = 'first_come'",
            "pools.player.order: a child pool's lane, grant and order must be its parent's",
        ),
        ("lane = \"voice\"", "pressure.high = 2", "pools.chatter.pressure: missing field `low`"),
        ("steal = false", "lane = 'attack'", "rings.melee.grid.lane: positions and attacks need different lanes"),
        ("fallback = \"jab\"", "fallback = 'slam'", "attacks.slam.fallback: `slam` falls back on itself"),
        (
            "fallback = \"jab\"",
            "fallback = 'cut'",
            "attacks.slam.fallback: `cut` asks another pool, and no fallback leads into or out of a ring or a squad",
        ),
        (
            "[\"wall\", \"wall\", \"tower\"]",
            "['wall', 1, 'tower']",
            "pools.archers.slots: once any of a pool's slots has a name, list them all by name",
        ),
    ] {
        assert_edit_refused(old, new, message);
    }
    for (text, message) in [
        ("[pools.a]", "pools.a.capacity: a pool needs `capacity` or `slots`; for no limit, give a capacity of 65535"),
        ("pools.a = { slots = 1, parent = 'a' }", "pools.a.parent: the pool is below itself"),
        (
            "pools.a = { capacity = 1, per = 'squad' }\nrings.b.parent = 'a'",
            "rings.b.parent: it has one for each target, so its parent cannot have one for each squad",
        ),
        (
            "pools.a.slots = 4\nattacks.a = { pool = 'a', slots = [4] }",
            "attacks.a.slots: `a` has no slot 4; they count from 0",
        ),
        ("[attacks.a]", "attacks.a: an attack needs a `pool`"),
        ("[cooldowns.a]", "cooldowns.a: a cooldown needs a `time`"),
        (
            "pools.a = { slots = 1 }\npools.b = { slots = 1, parent = 'a' }",
            "pools.b.slots: only one pool on a path may have slots",
        ),
        (
            "pools.a.slots = 1\nsquads.a.slots = 1",
            "squads.a: another pool, ring or squad has this name, so an attack could not tell them apart",
        ),
        ("pools.A.slots = 1\npools.a.slots = 1", "`a` is given twice; names match in any case and with any separator"),
        ("pools.a.Slots = 1\npools.a.slots = 1", "`slots` is given twice"),
        ("pools.' '.slots = 1", "a name is 1 to 32 bytes of text on one line, and \" \" is not"),
    ] {
        assert_refused(text, text.lines().last().unwrap(), message);
    }
}

#[test]
fn a_difficulty_that_could_not_be_entered_in_mid_fight_is_refused_at_load() {
    for (setting, what) in [
        ("pools.archers.parent = 'level'", "a pool's parent"),
        ("pools.chatter.per = 'target'", "who has a pool of their own"),
        ("pools.chatter.lane = 'position'", "a pool's lane"),
        ("pools.chatter.grant = 'spot_or_refuse'", "whether a pool has a line"),
        ("pools.chatter.slots = 2", "whether a pool has slots"),
        ("rings.melee.positions = 4", "a ring's number of positions"),
        ("rings.melee.grid.lane = 'voice'", "a pool's lane"),
        ("cooldowns.slam.scope = 'personal'", "a cooldown's scope"),
        ("attacks.taunt.pool = 'level'", "the pool that an attack asks"),
    ] {
        let place = setting.split_once(' ').unwrap().0;
        let message = format!(
            "difficulty.odd.{place}: a difficulty cannot change {what}, since a fight under way would lose by it"
        );
        assert_refused(&format!("{SIEGE}\n[difficulty.odd]\n{setting}"), setting, &message);
    }
}

#[test]
fn an_empty_file_is_not_an_encounter() {
    assert_eq!(read("# Nothing").unwrap_err().message(), "the file names no pool, ring, squad or attack");
}

#[test]
fn json_and_yaml_give_the_line_of_an_unknown_name_too() {
    let json = "{\"pools\": {\"player\": {\"capacity\": 2}},\n\"attacks\": {\"bite\": {\n\"pool\": \"palyer\",\n\"cost\": 1}}}";
    let [mut first, mut again] = [(); 2].map(|()| serde_json::Deserializer::from_str(json));
    assert_eq!(Design::read(&mut first, &mut again).unwrap_err().line(), 3);

    let yaml =
        || serde_yaml_ng::Deserializer::from_str("pools:\n  player: {capacity: 2}\nattacks:\n  bite:\n    pool: x");
    assert_eq!(Design::read(yaml(), yaml()).unwrap_err().location().unwrap().line(), 5);
}
