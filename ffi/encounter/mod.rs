//! Encounters from TOML or JSON text: the optional part of the library, with a header of its own.
//!
//! Only `ct_encounter_load` allocates, for the parsers. This file has what all the calls share.

#![allow(clippy::result_large_err, reason = "a failure carries its text")]

extern crate alloc;

// The header lists functions in this order.
mod load;

mod owners;

mod attacks;

mod names;

/// cbindgen:ignore
#[cfg(static_library)]
mod heap;

use core::ffi::{CStr, c_char};
use core::fmt::{self, Write};
use core::mem::MaybeUninit;

use arrayvec::ArrayString;
use combat_tokens::encounter::{Encounter, EncounterError, Problem};
pub use {attacks::*, load::*, names::*, owners::*};

use crate::code::ct_code;
use crate::opaque::Opaque;
use crate::pointer::{Optional, check, run};

/// The most targets and squads that an encounter has at once.
pub const CT_ENCOUNTER_OWNERS: usize = 64;

/// A designer's file at work in one arbiter. It is a kit, and holds no pointers. At 256 KB, keep it off the stack.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct ct_encounter {
    /// Not for reading or writing.
    pub opaque: [MaybeUninit<u64>; 32000],
}

impl Opaque for ct_encounter {
    type Kit = Encounter<CT_ENCOUNTER_OWNERS>;
}

/// One of an encounter's attacks. It stays good through reloads, changes of difficulty, saves and loads.
pub type ct_attack = u16;

/// A target or a squad, which has pools of its own. Zero is none, which will do for pools that all share.
pub type ct_owner = u64;

/// Why a call was refused, in words for a designer.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct ct_message {
    /// The line of the file, from 1, or 0 if no one line is at fault.
    pub line: u32,
    /// One terminated line of UTF-8: the place, the cause and any fix.
    pub text: [c_char; 512],
}

/// A code, with the words that go with it.
struct Failure {
    code: ct_code,
    line: u32,
    text: ArrayString<511>,
}

impl Failure {
    /// Text that is too long is cut short.
    fn new(code: ct_code, line: usize, why: impl fmt::Display) -> Self {
        struct Cut(ArrayString<511>);
        impl Write for Cut {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                text.chars().try_for_each(|letter| self.0.try_push(letter).or(Err(fmt::Error)))
            }
        }
        let mut text = Cut(ArrayString::new());
        let _ = write!(text, "{why}");
        Self { code, line: line as u32, text: text.0 }
    }
}

impl From<ct_code> for Failure {
    fn from(code: ct_code) -> Self {
        Self::new(code, 0, format_args!("{code:?}"))
    }
}

impl From<EncounterError> for Failure {
    fn from(error: EncounterError) -> Self {
        Self::new(error.clone().into(), 0, error)
    }
}

impl From<EncounterError> for ct_code {
    fn from(error: EncounterError) -> Self {
        match error.problem {
            Problem::UnknownName => Self::CT_ERROR_UNKNOWN_NAME,
            Problem::NeedsRestart => Self::CT_ERROR_NEEDS_RESTART,
            Problem::TooLarge => Self::CT_ERROR_ENCOUNTER_FULL,
            Problem::UnknownOwner => Self::CT_ERROR_UNKNOWN_OWNER,
            Problem::Refused(error) => error.into(),
            _ => Self::CT_ERROR_BAD_FILE,
        }
    }
}

/// Runs `call`, and if it fails, says why in `why` unless that is null.
unsafe fn explained(why: *mut ct_message, call: impl FnOnce() -> Result<(), Failure>) -> ct_code {
    run(|| {
        let out = Optional::new(why)?;
        let Err(Failure { code, line, text }) = call() else { return Ok(ct_code::CT_OK) };
        let mut bytes = text.bytes();
        out.write(ct_message { line, text: core::array::from_fn(|_| bytes.next().unwrap_or(0) as c_char) });
        Err(code)
    })
}

/// A terminated name. One that is not UTF-8 names nothing.
unsafe fn name<'a>(text: *const c_char) -> Result<&'a str, ct_code> {
    check(text)?;
    CStr::from_ptr(text).to_str().or(Err(ct_code::CT_ERROR_UNKNOWN_NAME))
}
