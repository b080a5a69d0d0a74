//! Fails unless the scene reaches the golden hash on this platform.

use std::sync::Mutex;

use portable::{Fight, GOLDEN_HASH};

/// `checks/platforms` looks for this in `.bss`.
static ARBITER: Mutex<Fight> = Mutex::new(Fight::new());

fn main() {
    assert_eq!(portable::play(&mut ARBITER.lock().unwrap()), GOLDEN_HASH);
}
