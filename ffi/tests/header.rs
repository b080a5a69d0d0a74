//! The committed header is what cbindgen makes of the source, and it keeps its own conventions.

use std::{env, fs};

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn generate() -> String {
    let config = cbindgen::Config::from_file(format!("{CRATE}/cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(format!("{CRATE}/src/lib.rs")).generate();
    let mut header = Vec::new();
    bindings.unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn the_committed_header_is_current() {
    let (path, header) = (format!("{CRATE}/include/combat_tokens.h"), generate());
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&path, &header).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap();
    assert!(committed.lines().eq(header.lines()), "run: UPDATE_HEADER=1 cargo test --test header");
}

#[test]
fn each_function_names_the_thread_rule_that_its_signature_shows() {
    let header = generate();
    let functions: Vec<&str> = header.split("\n\n").filter(|item| item.ends_with(");")).collect();
    assert!(functions.len() > 50);
    for function in functions {
        let rule = match function {
            _ if function.contains("(const struct ct_arbiter *") => "Threads: shared",
            _ if function.contains("(struct ct_arbiter *") => "Threads: exclusive",
            _ => "Threads: any",
        };
        assert!(function.contains(rule), "{function}\nshould say: {rule}");
    }
}
