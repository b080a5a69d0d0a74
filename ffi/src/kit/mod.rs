//! The ready-made systems of `combat_tokens::kit`.

mod flanks;
mod opaque;
mod ring;
mod roster;
mod score;
mod squad;
mod tree;

pub use {flanks::*, ring::*, roster::*, score::*, squad::*, tree::*};
