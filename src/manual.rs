//! Compiles and runs the Rust code in the manual.

macro_rules! page {
    ($name:ident, $path:literal) => {
        #[doc = include_str!($path)]
        mod $name {}
    };
}

page!(semantics, "../docs/semantics.md");
page!(semantics_tick, "../docs/semantics-tick.md");
page!(semantics_further, "../docs/semantics-further.md");
page!(recipes, "../docs/recipes.md");
page!(getting_started, "../docs/getting-started.md");
page!(entity_ids, "../docs/entity-ids.md");
page!(rules, "../docs/rules.md");
page!(rules_further, "../docs/rules-further.md");
page!(rules_in_files, "../docs/rules-in-files.md");
page!(encounters, "../docs/encounters.md");
page!(debugging, "../docs/debugging.md");
page!(snapshots, "../docs/snapshots.md");
page!(threads, "../docs/threads.md");
page!(fuzzing, "../docs/fuzzing.md");
page!(c, "../docs/c.md");
page!(readme, "../README.md");
