//! DirectX's resource model: the types of handles, and the bindings that hold them.
//!
//! The crate `spirula` has these as `spirula::directx`, with an introduction.

#![forbid(unsafe_code)]

mod binding;
mod contents;
mod handle;
mod kinds;
mod parse;
mod resource;
#[cfg(feature = "shader")]
#[doc(hidden)]
pub mod shader;

pub use binding::{Binding, Field, Record, records};
pub use contents::Contents;
pub use handle::{Access, Family, Handle};
pub use kinds::{Class, ElementType, FeedbackType, Kind, SamplerType};
pub use resource::{Normalization, Resource};

/// Why parameters or text do not make a [`Handle`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are too few or too many parameters.
    #[error("{} takes {types} type and {integers} integer parameters", family.name())]
    Count {
        /// The type that was asked for.
        family: Family,
        /// How many types it takes.
        types: usize,
        /// How many integers it takes.
        integers: usize,
    },
    /// A parameter has a value that the type does not allow.
    #[error("{} does not allow this {parameter}", family.name())]
    Parameter {
        /// The type that was asked for.
        family: Family,
        /// The parameter's name.
        parameter: &'static str,
    },
    /// The text is not LLVM's spelling of a handle type.
    #[error("expected {expected} at byte {offset}")]
    Syntax {
        /// What would have been right.
        expected: &'static str,
        /// Where.
        offset: usize,
    },
}
