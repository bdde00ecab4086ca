//! Damages modules, and runs every part of Spirula on whatever it is given.
//!
//! A part may refuse its input. It may not panic, and what it writes must be plain text.

mod damage;
mod options;
pub mod parts;

pub use damage::{damage, damage_anywhere, damage_text};
