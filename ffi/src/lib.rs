//! The C interface to combat-tokens. It checks and converts arguments, and leaves every decision to the core.
//!
//! Items have their C names. `include/combat_tokens.h` is generated from them, and opens with the conventions.
//!
//! By default this is a plain `no_std` Rust library, which tests and fuzzers call. With `--cfg static_library` it is
//! the object that `CMakeLists.txt` makes both C libraries from. With `--cfg shared_library`, cargo alone can link one.
//!
//! # Safety
//!
//! Every `unsafe` function has the same contract. Each pointer is null, misaligned, or good for its type and count.
//! What a call writes overlaps none of its other arguments. While a call has a `*mut ct_arbiter`, no other call uses
//! that arbiter.

#![no_std]
#![allow(non_camel_case_types, reason = "items have their C names")]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the exports only pass the one contract on")]

// A shared library keeps its symbols to itself, and `std` knows what each platform needs to load one.
#[cfg(shared_library)]
extern crate std;

// The header lists functions in this order.
mod arbiter;

mod agents;
mod cooldowns;
mod inherit;
mod pools;
mod rules;

mod ask;
mod claims;

mod batch;

mod inspect;
mod overlay;
mod snapshot;

mod kit;

// It has its own header, and is outside `src` so that bindings made from that folder leave it out.
/// cbindgen:ignore
#[cfg(feature = "encounter")]
#[path = "../encounter/mod.rs"]
mod encounter;

mod code;
mod handles;
mod names;
mod opaque;
mod pointer;
mod time;

#[cfg(feature = "encounter")]
pub use encounter::*;
pub use {agents::*, arbiter::*, ask::*, batch::*, claims::*, code::*, cooldowns::*, handles::*};
pub use {inherit::*, inspect::*, kit::*, names::*, overlay::*, pools::*, rules::*, snapshot::*, time::*};

/// Rust demands a handler. `checks/link` shows that nothing reaches it, by linking with no `abort`.
#[cfg(static_library)]
#[panic_handler]
fn on_panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
