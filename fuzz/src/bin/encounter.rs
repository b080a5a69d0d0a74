//! See [`combat_tokens_fuzz::encounter`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| combat_tokens_fuzz::encounter(bytes));
