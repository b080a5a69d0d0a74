//! Loading, reloading, difficulty and saving.

use core::ffi::{c_char, c_void};

use combat_tokens::encounter::{Design, Encounter};

use super::alloc::boxed::Box;
use super::{Failure, ct_encounter, ct_message, explained, name};
use crate::arbiter::{ct_arbiter, exclusive};
use crate::code::ct_code;
use crate::opaque::{copy_kit, kit, kit_mut};
use crate::pointer::{inputs, run};
use crate::rules::variant;
use crate::snapshot::give_snapshot;

/// The most bytes of text in a file.
pub const CT_ENCOUNTER_TEXT_SIZE: usize = 1048576;

/// How a file is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ct_format {
    /// TOML.
    CT_FORMAT_TOML,
    /// JSON.
    CT_FORMAT_JSON,
}

/// Makes an encounter with nothing in it. There is nothing to destroy. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_init(encounter: *mut ct_encounter) -> ct_code {
    run(|| copy_kit(encounter, &Encounter::new()))
}

fn bad_file(line: usize, why: impl core::fmt::Display) -> Failure {
    Failure::new(ct_code::CT_ERROR_BAD_FILE, line, why)
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count()
}

fn from_toml(text: &str) -> Result<Box<Design>, Failure> {
    let parse = || toml::Deserializer::parse(text);
    let read = || Design::read(parse()?, parse()?).map(Box::new);
    read().map_err(|error| bad_file(error.span().map_or(0, |at| line_at(text.as_bytes(), at.start)), error.message()))
}

fn from_json(text: &str) -> Result<Box<Design>, Failure> {
    // Windows editors may put a byte-order mark first.
    let [mut file, mut again] = [text.trim_start_matches('\u{feff}'); 2].map(serde_json::Deserializer::from_str);
    let design = Design::read(&mut file, &mut again).map(Box::new).and_then(|design| file.end().map(|()| design));
    design.map_err(|error| bad_file(error.line(), error))
}

/// Reads and checks `size` bytes of UTF-8, then adds the file's pools or, on a later call, retunes them in mid-fight.
///
/// It is all or nothing. No ticket or place in line is lost, and handles and the difficulty are kept. `format` is a
/// `ct_format`. It allocates, and frees all before it returns. With an error, `why`, or null, gets the reason.
/// Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_load(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    text: *const c_char,
    size: usize,
    format: u32,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        let (arbiter, encounter, bytes) = (exclusive(arbiter)?, kit_mut(encounter)?, inputs(text.cast::<u8>(), size)?);
        let format = variant(format, &[ct_format::CT_FORMAT_TOML, ct_format::CT_FORMAT_JSON], |it| it as u32)?;
        if size > CT_ENCOUNTER_TEXT_SIZE {
            return Err(bad_file(0, format_args!("a file has at most {CT_ENCOUNTER_TEXT_SIZE} bytes")));
        }
        let not_utf8 =
            |error: core::str::Utf8Error| bad_file(line_at(bytes, error.valid_up_to()), "the text is not UTF-8");
        let text = str::from_utf8(bytes).map_err(not_utf8)?;
        let design = if format == ct_format::CT_FORMAT_TOML { from_toml(text) } else { from_json(text) }?;
        Ok(encounter.load(arbiter, &design)?)
    })
}

/// Retunes the fight to a difficulty, or with null to the file's plain settings. As in a reload, nothing is lost.
///
/// With an error, `why`, or null, gets the reason. Threads: exclusive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_set_difficulty(
    arbiter: *mut ct_arbiter,
    encounter: *mut ct_encounter,
    difficulty: *const c_char,
    why: *mut ct_message,
) -> ct_code {
    explained(why, || {
        let difficulty = if difficulty.is_null() { None } else { Some(name(difficulty)?) };
        Ok(kit_mut(encounter)?.set_difficulty(exclusive(arbiter)?, difficulty)?)
    })
}

/// Writes the encounter, with its file, difficulty, rings and squads, to `bytes`, as `ct_save` does. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_save(
    encounter: *const ct_encounter,
    bytes: *mut c_void,
    capacity: usize,
    size: *mut usize,
) -> ct_code {
    run(|| {
        let encounter = kit(encounter)?;
        give_snapshot(bytes, capacity, size, |bytes| encounter.save(bytes))
    })
}

/// Makes the encounter that `ct_encounter_save` wrote. Handles saved with it hold. Threads: any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ct_encounter_restore(
    encounter: *mut ct_encounter,
    bytes: *const c_void,
    size: usize,
) -> ct_code {
    run(|| copy_kit(encounter, Encounter::restore(inputs(bytes.cast(), size)?).as_ref().map_err(|&error| error)?))
}
