//! The ready-made systems of `combat_tokens::kit`.

mod flanks;
mod ring;
mod roster;
mod score;
mod squad;
mod squad_claims;
mod tree;

pub use {flanks::*, ring::*, roster::*, score::*, squad::*, squad_claims::*, tree::*};
