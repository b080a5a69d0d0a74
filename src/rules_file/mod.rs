//! Rules as designers write them.
//!
//! `keys` lists every key and the form of its value. `read` walks any text format by that list, and hands each value to
//! a sink: a `Draft` of one pool's rules, or a whole encounter's design. Nothing is buffered.

mod draft;
mod impls;
mod keys;
mod labels;
mod read;
mod scalar;
mod units;
mod values;
mod words;

pub(crate) use draft::{Draft, key_at_fault};
pub(crate) use keys::Key;
pub(crate) use read::{Sink, Value, read};
pub(crate) use words::{Per, Word, letters, same, suggest};
