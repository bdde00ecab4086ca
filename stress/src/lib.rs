//! Damages modules, and runs every part of Spirula on whatever it is given.
//!
//! A part may refuse its input. It may not panic, and what it writes must be plain text.

#[cfg(feature = "commands")]
pub mod commands;
mod damage;
mod options;
pub mod parts;

// The command line has no library to link with.
#[cfg(feature = "commands")]
#[path = "../../crates/spirula-cli/src/diff/mod.rs"]
mod diff;
#[cfg(feature = "commands")]
#[path = "../../crates/spirula-cli/src/graph/mod.rs"]
mod graph;

pub use damage::{damage, damage_anywhere, damage_text};
