//! What a user types, and what comes out.

use std::{env, fs, process};

use crate::setups::SETUPS;

pub fn run<'a>(args: impl IntoIterator<Item = &'a str>) -> Result<String, String> {
    let mut out = Vec::new();
    crate::run(args, &mut out).map_err(|error| error.to_string())?;
    Ok(String::from_utf8(out).unwrap())
}

fn output(command: &str) -> String {
    run(command.split(' ')).unwrap()
}

#[test]
fn bad_arguments_say_what_is_wrong() {
    for (command, complaint) in [
        ("--agents 100001", "--agents takes a whole number from 1 to 100000, not \"100001\""),
        ("--agents 0", "--agents takes a whole number from 1 to 100000, not \"0\""),
        ("--agents -3", "--agents takes a whole number"),
        ("--agents many", "--agents takes a whole number"),
        ("--agents", "missing argument for option '--agents'"),
        ("--seed 18446744073709551616", "--seed takes a whole number"),
        ("--seconds 0", "--seconds takes a whole number from 1 to 3600"),
        ("--seconds 1.5", "--seconds takes a whole number from 1 to 3600"),
        ("--setup brawl", "there is no setup \"brawl\"; choose from pack, none, duel"),
        ("--fast", "invalid option '--fast'"),
        ("duel", "unexpected argument \"duel\""),
    ] {
        let error = run(command.split(' ')).unwrap_err();
        assert!(error.contains(complaint) && error.ends_with("Try --help."), "{command}: {error}");
    }
}

#[test]
fn help_lists_every_setup() {
    let help = output("--help");
    assert!(SETUPS.iter().all(|setup| help.contains(setup.name) && help.contains(&setup.setup(None).unwrap().about)));
}

#[test]
fn one_room_gets_a_timeline_and_thousands_get_a_summary() {
    let (few, thousands) = (output("--seconds 6"), output("--agents 2000 --seconds 1"));
    for text in [&few, &thousands] {
        assert!(text.contains("2 (cap 2, never passed)") && text.contains("Longest wait"), "{text}");
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    }
    assert_eq!(few.lines().filter(|line| line.starts_with("wolf") && line.contains(['▒', '█'])).count(), 5, "{few}");
    assert!(thousands.lines().count() < 20, "{thousands}");
}

#[test]
fn the_picture_has_a_row_for_each_enemy_and_the_cap() {
    let path = env::temp_dir().join(format!("arena-{}.svg", process::id()));
    run(["--setup", "duel", "--seconds", "6", "--svg", path.to_str().unwrap()]).unwrap();
    let picture = fs::read_to_string(&path).unwrap();
    fs::remove_file(&path).unwrap();
    assert!(picture.starts_with("<svg") && picture.ends_with("</svg>\n"));
    assert_eq!(picture.matches(">knight ").count(), 4);
    assert!(picture.contains(">cap 1<"));
    // The legend has one of each.
    for state in ["waiting", "attacking", "locked"] {
        assert!(picture.matches(&format!("<rect class=\"{state}\"")).count() > 1, "{state}");
    }
}

#[test]
fn a_picture_that_cannot_be_written_is_an_error_that_names_the_file() {
    let path = env::temp_dir().join(format!("arena-{}-missing", process::id())).join("fight.svg");
    let error = run(["--seconds", "1", "--svg", path.to_str().unwrap()]).unwrap_err();
    assert!(error.starts_with("cannot write") && error.contains("fight.svg"), "{error}");
}
