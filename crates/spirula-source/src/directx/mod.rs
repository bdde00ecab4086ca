//! A module's resources as Direct3D 12 sees them: their types, and their registers.

mod derive;
mod packing;
mod registers;

pub(crate) use derive::Uses;
pub(crate) use packing::Packer;
pub(crate) use registers::{Assignment, SUPPLIED_REGISTER, assign};
pub use registers::{Bound, Register, SPECIAL_SPACE};
