//! The core's enums are non-exhaustive, so the compiler no longer says when one gains a variant that C lacks.

use std::fs;

fn source(path: &str) -> String {
    fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// The capitalised words that begin a line, one level inside the item that starts with `opening`.
fn variants<'a>(source: &'a str, opening: &str) -> Vec<&'a str> {
    let body = source.split_once(opening).unwrap().1.lines().take_while(|&line| line != "}");
    let words = body.filter_map(|line| line.strip_prefix("    ")?.split(|c: char| !c.is_alphanumeric()).next());
    words.filter(|word| word.starts_with(char::is_uppercase)).collect()
}

#[test]
fn every_variant_has_a_c_name() {
    for (name, defined_in, converted_in) in [
        ("Refusal", "api/status.rs", "code.rs"),
        ("End", "api/status.rs", "code.rs"),
        ("Error", "api/error.rs", "code.rs"),
        ("SnapshotError", "envelope.rs", "code.rs"),
        ("KitError", "kit/error.rs", "code.rs"),
        ("Change", "history.rs", "overlay.rs"),
        ("Setting", "api/inherit.rs", "inherit.rs"),
    ] {
        let (core, c) = (source(&format!("../src/{defined_in}")), source(&format!("src/{converted_in}")));
        let opening = if name == "Setting" { "\nsettings! {".into() } else { format!("pub enum {name} {{") };
        let variants = variants(&core, &opening);
        assert!(variants.len() > 5, "{name} was not understood: {variants:?}");
        let paths: Vec<_> = c.split(|c: char| !c.is_alphanumeric() && c != ':').collect();
        for path in variants.iter().map(|variant| format!("{name}::{variant}")) {
            assert!(paths.contains(&path.as_str()), "ffi/src/{converted_in} does not convert {path}");
        }
    }
}
