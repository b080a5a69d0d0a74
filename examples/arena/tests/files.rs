//! A designer's own file, played from the command line.

use std::sync::atomic::{AtomicU32, Ordering};
use std::{env, fs, process};

use super::command_line::run;

const BOSS: &str = include_str!("../../encounters/boss.toml");

fn play(text: &str, options: &str) -> Result<String, String> {
    static FILES: AtomicU32 = AtomicU32::new(0);
    let path = env::temp_dir().join(format!("arena-{}-{}.toml", process::id(), FILES.fetch_add(1, Ordering::Relaxed)));
    fs::write(&path, text).unwrap();
    let result = run(["--rules", path.to_str().unwrap()].into_iter().chain(options.split_whitespace()));
    fs::remove_file(&path).unwrap();
    result
}

fn edited(old: &str, new: &str) -> String {
    assert_eq!(BOSS.matches(old).count(), 1, "{old}");
    BOSS.replace(old, new)
}

#[track_caller]
fn assert_has(text: &str, passages: &[&str]) {
    assert!(passages.iter().all(|passage| text.contains(passage)), "{text}");
}

#[test]
fn a_copied_file_plays_as_the_setup_does_and_a_difficulty_changes_it() {
    let fight = |text: String| text.split_once('\n').unwrap().1.split_once("Real time").unwrap().0.to_string();
    let plain = play(BOSS, "").unwrap();
    assert_has(&plain, &["4 (cap 4, never passed)", "ogre x1", "imp x5"]);
    assert!(!plain.contains("WARNING"), "{plain}");
    assert_eq!(fight(plain), fight(run(["--setup", "boss"]).unwrap()));
    assert_has(&play(BOSS, "--difficulty HARD").unwrap(), &[".toml, hard: An ogre", "6 (cap 6, never passed)"]);
}

#[test]
fn the_manual_shows_what_its_steps_print() {
    let blocks: Vec<_> = include_str!("../../../docs/encounters.md").split("```").skip(1).step_by(2).collect();
    let block = |language: &str, nth| blocks.iter().filter_map(|it| it.strip_prefix(language)).nth(nth).unwrap().trim();
    let mine = format!("{}\n{}", include_str!("../../encounters/duel.toml"), block("toml", 0));
    let stalled = mine.replace("grant = \"1s\"", "grant = \"1min\"");
    let steps = [(&mine, ""), (&mine, "--difficulty hard"), (&stalled, "--difficulty hard")];
    for (step, (text, options)) in steps.into_iter().enumerate() {
        assert_has(&play(text, &format!("--seconds 20 {options}")).unwrap(), &[block("text", step)]);
    }
}

#[test]
fn the_report_says_what_never_happened_and_which_rule_was_in_the_way() {
    let unused = BOSS.replace("[difficulty.easy]", "roar = { pool = 'player' }\n[difficulty.easy]");
    let report = play(&unused, "--difficulty easy").unwrap();
    assert_has(&report, &["leap 0", "`leap` never fired.\n  Most often, `ready` is false."]);
    assert_has(&report, &["`roar` never fired.\n  It was never asked for"]);

    let report = play(&edited("time = \"7s\"", "time = 0"), "").unwrap();
    assert_has(&report, &["`swipe` never fired.\n  Most often, it is a `fallback`, and an earlier choice fitted."]);

    let report = play(&edited("capacity = 4", "capacity = 4\ngaps.release = '1h'"), "").unwrap();
    assert_has(&report, &["The fight went silent for 2", "between attacks (pool player #0); see `gaps`."]);

    let lone = "pools.a = { capacity = 2, together = 2 }\nattacks.rush.pool = 'a'\ngame.cast = [{ kind = 'x', attack = 'rush' }]";
    assert_has(
        &play(lone, "").unwrap(),
        &["`rush` never fired.\n  Most often, waiting for partners (pool a); see `together`."],
    );

    let strict = "pools.a = { capacity = 1, order = 'strict_priority' }
        attacks = { bite = { pool = 'a', priority = '1s' }, nip = { pool = 'a' } }
        game.cast = [{ kind = 'wolf', count = 4, attack = 'bite' }, { kind = 'pup', count = 2, attack = 'nip', speed = 2 }]";
    let report = play(strict, "").unwrap();
    assert_has(&report, &["2 of 2 `pup` never got a turn.", "(pool a); see `order` and `priority`."]);
}

#[test]
fn the_report_counts_each_pool_that_an_attack_draws_on() {
    let cast = "[game]\nplayers = 2\ncast = [{ kind = 'mage', count = 6, attack = 'fireball' },
        { kind = 'grunt', count = 4, attack = 'burst' }]";
    let report = play(&format!("{}\n{cast}", include_str!("../../../tests/encounter/fixtures/raid.toml")), "").unwrap();
    let words = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&words, &["fireballs 1 (cap 1, never passed)", "fireteam #2 1 (cap 1, never passed)"]);
    assert_has(&words, &["player #0 2 (cap 3, never passed)", "player #1 2 (cap 3, never passed)"]);
}

#[test]
fn combos_and_counters_play_in_rings_and_squads_and_must_stay_in_their_pool() {
    let file = |pool: &str| {
        format!(
            "{pool}\npools.b.capacity = 1
            attacks = {{ one.pool = 'a', two = {{ pool = 'a', cost = 2 }}, back.pool = 'a', stray.pool = 'b' }}
            game.cast = [{{ kind = 'x', count = 3, health = 9, attack = 'one', counter = 'back' }}]
            game.moves.one.then = 'two'"
        )
    };
    for pool in ["rings.a = {}", "squads.a.capacity = 3"] {
        let report = play(&file(pool), "").unwrap();
        assert!(report.matches("WARNING").count() == 1 && report.contains("`stray` never fired"), "{report}");
    }
    for name in ["'two'", "'back'"] {
        let error = play(&file("rings.a = {}").replace(name, "'stray'"), "").unwrap_err();
        assert_has(&error, &["`stray` must ask `a`, as `one` does", "'stray'"]);
    }
}

#[test]
fn a_bad_file_gets_its_line_and_a_reason() {
    for (old, new, reason) in [
        ("capacity = 4", "capacity = 4 4", "expected"),
        ("capacity = 4", "capacty = 4", "did you mean `capacity`?"),
        ("time = \"7s\"", "time = 7", "expected a time with its unit"),
        ("fallback = \"claw\"", "fallback = 'clwa'", "there is no attack `clwa`; did you mean `claw`?"),
        ("attack = \"leap\"", "attack = 'lep'", "did you mean `leap`?"),
        ("claw = { reach", "clw = { reach", "did you mean `claw`?"),
        ("count = 5", "count = 0", "expected a whole number from 1 to 20"),
        ("speed = 4,", "speed = nan,", "expected a number of metres"),
        ("health = 1", "helth = 1", "unknown field `helth`"),
    ] {
        let line = 1 + BOSS.lines().position(|line| line.contains(old)).unwrap();
        assert_has(&play(&edited(old, new), "").unwrap_err(), &[&format!(".toml, line {line}: "), reason, new]);
    }
    for (text, options, reason) in [
        (edited("count = 5", "count = 20"), "", "a cast has 1 to 20 enemies, and this has 21"),
        (edited("per = \"target\"", "lane = 'voice'"), "", "the arena plays attacks in the attack lane"),
        (edited("per = \"target\"", "per = 'squad'"), "", "the arena plays attacks in the attack lane"),
        ("pools.a.slots = 1".into(), "", "the arena needs a cast"),
        (BOSS.into(), "--difficulty hrad", "there is no difficulty `hrad`; did you mean `hard`?"),
        (BOSS.into(), "--setup duel", "give --setup or --rules, and not both"),
    ] {
        assert_has(&play(&text, options).unwrap_err(), &[reason]);
    }
    assert_has(&run(["--rules", "missing.toml"]).unwrap_err(), &["cannot read missing.toml"]);
}

#[test]
fn a_designers_text_stays_text_in_the_picture() {
    let path = env::temp_dir().join(format!("arena-{}-text.svg", process::id()));
    let text = edited("\"ogre\"", "'<b>&'").replace("An ogre", "</text><script>").replace("player", "p<q");
    play(&text.replace("pools.p<q", "pools.'p<q'"), &format!("--seconds 1 --svg {}", path.display())).unwrap();
    let picture = fs::read_to_string(&path).unwrap();
    fs::remove_file(&path).unwrap();
    assert_has(&picture, &["&lt;b&gt;&amp; 0", "&lt;/text&gt;&lt;script&gt;", "p&lt;q"]);
    assert!(!picture.contains("<script"));
}
