//! What the `spirula` command shares with `spirula::build`: files, flags and messages.
//!
//! It is public only for that command, which depends on this very version. It may change in any release.

mod descriptor;
pub mod failure;
pub mod flags;
pub mod folder;
mod hlsl;
pub mod input;
mod msl;
pub mod output;
pub mod progress;
pub mod rules;
mod wgsl;
