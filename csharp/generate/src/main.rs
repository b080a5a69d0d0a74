//! Writes `CombatTokens/Native.g.cs` from `ffi/src`, or the file that its argument names.
//!
//! `cargo run --manifest-path csharp/generate/Cargo.toml`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex::{Captures, Regex};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> Result<()> {
    let out = env::args_os().nth(1).map_or_else(|| Path::new(CRATE).join("../CombatTokens/Native.g.cs"), PathBuf::from);
    let pattern = format!("{}/../../ffi/src/**/*.rs", glob::Pattern::escape(CRATE));
    let files = glob::glob(&pattern)?.collect::<std::result::Result<Vec<_>, _>>()?;
    let source = files.iter().map(fs::read_to_string).collect::<std::io::Result<String>>()?.replace("\r\n", "\n");

    (files.iter().fold(csbindgen::Builder::new(), csbindgen::Builder::input_extern_file))
        .csharp_file_header("// To regenerate: cargo run --manifest-path csharp/generate/Cargo.toml")
        .csharp_namespace("CombatTokens")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("combat_tokens_ffi")
        .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name.starts_with("CT_"))
        // Some are only ever passed as numbers, so no signature leads to them.
        .always_included_types(Regex::new(r"pub enum (ct_\w+)")?.captures_iter(&source).map(|it| it[1].to_owned()))
        .generate_csharp_file(&out)?;
    let declarations = with_signed_constants(&with_arrays_as_fields(&fs::read_to_string(&out)?)?, &source)?;
    Ok(fs::write(out, declarations)?)
}

/// C# has no fixed array of structs, and csbindgen leaves one byte for each element. This gives each a field.
fn with_arrays_as_fields(declarations: &str) -> Result<String> {
    let array = Regex::new(r"public fixed byte/\* (\w+),.*\*/ (\w+)\[(\d+)\];")?;
    let fields = |found: &Captures| {
        let (_, [element, name, length]) = found.extract();
        let names = (0..length.parse().expect("it is digits")).map(|at: usize| format!("{name}_{at}"));
        format!("public {element} {};", Vec::from_iter(names).join(", "))
    };
    Ok(array.replace_all(declarations, fields).into_owned())
}

/// csbindgen drops negative constants, and writes a large `f64` as an integer. This takes both kinds from the source.
fn with_signed_constants(declarations: &str, source: &str) -> Result<String> {
    let mut text =
        Regex::new(r"( *///.*\n)* *public const (double|int) .*\n")?.replace_all(declarations, "").into_owned();
    text += "namespace CombatTokens\n{\n    public static partial class Native\n    {\n";
    for found in Regex::new(r"((?:///.*\n)*)pub const (CT_\w+): (f64|i32) = (.*);")?.captures_iter(source) {
        let (_, [comment, name, kind, value]) = found.extract();
        let comment = comment.replace("///", "").replace('\n', "").replace('&', "&amp;").replace('<', "&lt;");
        let kind = if kind == "f64" { "double" } else { "int" };
        text += &format!("        /// <summary>{comment} </summary>\n        public const {kind} {name} = {value};\n");
    }
    Ok(text + "    }\n}\n")
}
